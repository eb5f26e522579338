//! The flags of reading.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::cell::Decimal;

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
pub enum TextForm {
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
