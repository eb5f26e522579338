//! Reads the files that people have.
//!
//! [`source`] undoes compression and encodings. [`matrix`] tells the format, and cuts a file into
//! chunks of rows that any thread can decode. [`files`] lines up truth, scores and weights, and
//! [`dataset`] loads features and labels whole.

pub mod arff;
pub mod blocks;
pub mod cell;
mod columns;
pub mod dataset;
pub mod decoder;
mod dialect;
mod fields;
pub mod files;
mod header;
mod layout;
pub mod lines;
mod lists;
pub mod matrix;
pub mod names;
mod npy;
pub mod number;
pub mod paired;
mod pairing;
pub mod per_label;
pub mod snapshots;
pub mod source;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use labelmeter::{Bf16, F16};

use cell::Decimal;
use lines::Chunk;

/// The flags that settle what a file leaves open.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Reading files")]
pub struct ReadOptions {
    /// The labels' names: Mulan's XML, or one name a line. Picks these columns, or names unnamed ones
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,

    /// The number of labels: of label lists that do not state it, or in a data set's last columns
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=labelmeter::MAX_LABELS as i64))]
    pub label_count: Option<u32>,

    /// The index of the first label in label lists [default: 0]
    #[arg(long, value_name = "0|1", value_parser = clap::value_parser!(u8).range(0..=1))]
    pub first_label: Option<u8>,

    /// Whether tables begin with a row of names
    #[arg(long, value_enum, default_value_t, value_name = "WHETHER")]
    pub header: Header,

    /// What separates a table's cells: one character, 'tab' or 'space' [default: detected]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    pub delimiter: Option<u8>,

    /// The decimal mark in tables [default: detected]
    #[arg(long, value_enum, value_name = "MARK")]
    pub decimal: Option<Decimal>,

    /// A column that identifies rows: its name, or its number if there is no header
    #[arg(long, value_name = "COLUMN")]
    pub id_column: Vec<String>,

    /// A column to leave out: its name ('' if it has none), or its number if there is no header
    #[arg(long, value_name = "COLUMN")]
    pub ignore_column: Vec<String>,

    /// A number that marks an unknown truth cell, as '?', 'NA' and an empty cell always do
    #[arg(long, value_name = "NUMBER", allow_hyphen_values = true)]
    pub missing: Option<f64>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Header {
    #[default]
    Auto,
    Yes,
    No,
}

/// How a text file holds its rows. ARFF and `.npy` always show what they are.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Shape {
    #[default]
    Auto,
    Table,
    Lists,
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte @ (b',' | b';' | b'\t' | b'|' | b' ' | b':')] => Ok(byte),
        _ => Err("expected one of , ; | : tab space"),
    }
}

/// The decoded rows of a chunk.
pub struct Cells {
    /// Which labels each row lists, unless the rows are dense.
    pub lists: Option<Indices>,
    /// One for each cell or each listed score. Truth and predictions are `U8`.
    pub values: Numbers,
    /// For each id column that is compared, its cells.
    pub ids: Vec<Chunk>,
}

/// Row `r` lists `labels[offsets[r]..offsets[r + 1]]`.
pub struct Indices {
    pub offsets: Vec<u32>,
    pub labels: Vec<u32>,
}

pub enum Numbers {
    F64(Vec<f64>),
    F32(Vec<f32>),
    F16(Vec<F16>),
    Bf16(Vec<Bf16>),
    I16(Vec<i16>),
    I8(Vec<i8>),
    U8(Vec<u8>),
}

/// Evaluates an expression with the vector inside [`Numbers`], whatever its type.
macro_rules! with_numbers {
    ($numbers:expr, $values:ident => $result:expr) => {
        match $numbers {
            $crate::read::Numbers::F64($values) => $result,
            $crate::read::Numbers::F32($values) => $result,
            $crate::read::Numbers::F16($values) => $result,
            $crate::read::Numbers::Bf16($values) => $result,
            $crate::read::Numbers::I16($values) => $result,
            $crate::read::Numbers::I8($values) => $result,
            $crate::read::Numbers::U8($values) => $result,
        }
    };
}
pub(crate) use with_numbers;
