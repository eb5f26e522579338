//! The formats. Each splits a record into plain cells, and leaves their meaning to others.

pub mod arff;
pub(super) mod dialect;
pub(super) mod fasttext;
pub(super) mod json;
pub(super) mod lists;
pub(super) mod long;
pub(super) mod npy;
pub(super) mod parquet;

use std::borrow::Cow;

pub use parquet::refuse_on_parquet_panic;

use super::fields::Fields;
use crate::failure::{Failure, Result};

pub enum Format {
    /// With its separator.
    Table(u8),
    Json(json::Json),
    Parquet(parquet::Parquet),
    FastText,
    Arff(arff::Arff),
    Lists(lists::Lists),
    Npy(npy::Npy),
}

impl Format {
    /// A record's cells, in the formats that are tables of some kind.
    pub fn cells<'a>(
        &self,
        file: &str,
        (line, record): (u64, &'a [u8]),
    ) -> Result<Vec<Cow<'a, [u8]>>> {
        match self {
            Self::Table(separator) => Ok(Fields::new(record, *separator).collect()),
            Self::Json(json) => json
                .cells(record)
                .map_err(|problem| Failure::in_line(file, line, problem)),
            Self::Parquet(parquet) => Ok(parquet.cells(record)),
            _ => Ok(Vec::new()),
        }
    }

    /// One cell of a record, which is empty if the record ends before it.
    pub fn cell<'a>(
        &self,
        file: &str,
        row: (u64, &'a [u8]),
        place: usize,
    ) -> Result<Cow<'a, [u8]>> {
        let found = match self {
            Self::Table(separator) => Fields::new(row.1, *separator).nth(place),
            Self::Parquet(parquet) => Some(parquet.cell(row.1, place)),
            Self::Lists(_) => Some(lists::id(row.1).into()),
            Self::Arff(arff) => {
                let mut found = None;
                arff.for_each_cell(
                    file,
                    row,
                    |index| index == place,
                    |index, word| {
                        if index == place {
                            found = Some(word.text.to_vec().into());
                        }
                        Ok(())
                    },
                )?;
                found
            }
            _ => self.cells(file, row)?.into_iter().nth(place),
        };
        Ok(found.unwrap_or_default())
    }
}
