//! Takes a file's records one at a time, unparsed.

use super::{
    format::{arff, lists, npy::NpyRows, parquet::ParquetRows},
    lines::{Chunk, Lines, is_blank},
};
use crate::failure::{Failure, Result};

/// Which of a table's blank lines are rows.
#[derive(Clone, Copy)]
pub enum Blanks {
    None,
    /// Those of bare separators.
    WithCells,
    All,
}

pub enum RowReader {
    Table {
        lines: Lines,
        blanks: Blanks,
    },
    Arff(Lines),
    /// An empty line is a row without labels.
    Lists {
        lines: Lines,
        /// The number of rows that the file's first line still promises.
        promised: Option<u64>,
    },
    Npy(NpyRows),
    Parquet(Box<ParquetRows>),
    /// Rows in memory, and the place of the next.
    Held(Chunk, usize),
}

impl RowReader {
    /// Adds the next row to `chunk`, if there is one.
    pub fn append(&mut self, chunk: &mut Chunk) -> Result<bool> {
        let (lines, skips): (_, fn(&[u8]) -> bool) = match self {
            Self::Npy(rows) => return rows.append(chunk),
            Self::Parquet(rows) => return rows.append(chunk),
            Self::Held(rows, next) if *next == rows.lines.len() => return Ok(false),
            Self::Held(rows, next) => {
                let (line, row) = rows.row(*next);
                chunk.push(line, row);
                *next += 1;
                return Ok(true);
            }
            Self::Table {
                lines,
                blanks: Blanks::None,
            } => (lines, is_blank),
            Self::Table {
                lines,
                blanks: Blanks::All,
            } => (lines, |_| false),
            Self::Table { lines, .. } => (lines, |text| {
                is_blank(text) && !text.iter().any(|byte| b",;|\t\"".contains(byte))
            }),
            Self::Arff(lines) => (lines, |text| is_blank(text) || arff::is_comment(text)),
            Self::Lists {
                lines,
                promised: Some(0),
            } => (lines, |text| is_blank(text) || lists::is_comment(text)),
            Self::Lists { lines, .. } => (lines, lists::is_comment),
        };
        let found = loop {
            match lines.next_line()? {
                Some((_, text)) if skips(text) => {}
                Some((line, text)) => {
                    chunk.push(line, text);
                    break true;
                }
                None => break false,
            }
        };
        if let Self::Lists {
            lines,
            promised: Some(promised),
        } = self
        {
            if found != (*promised > 0) {
                let which = if found { "more" } else { "fewer" };
                return Err(Failure::in_file(
                    &lines.file,
                    format!("it has {which} rows than its first line claims"),
                ));
            }
            *promised -= u64::from(found);
        }
        Ok(found)
    }

    /// Whether an empty line at the end is a row only if another file has one there.
    fn may_end_in_blanks(&self) -> bool {
        matches!(
            self,
            Self::Lists { promised: None, .. }
                | Self::Table {
                    blanks: Blanks::All,
                    ..
                }
        )
    }

    /// The remaining rows, without blank lines at the end of lists.
    pub fn read_rest(&mut self) -> Result<Chunk> {
        let mut chunk = Chunk::default();
        while self.append(&mut chunk)? {}
        if self.may_end_in_blanks() {
            // pandas writes a lone empty cell as `""`, to make it a row.
            let is_row = |text: &[u8]| !is_blank(text) || text == b"\"\"";
            let last = (0..chunk.lines.len()).rfind(|&row| is_row(chunk.row(row).1));
            chunk.truncate(last.map_or(0, |last| last + 1));
        }
        Ok(chunk)
    }

    /// Counts the row in `chunk`, if any, and those that [`Self::read_rest`] would give.
    pub fn count_rest(&mut self, mut chunk: Chunk) -> Result<u64> {
        let (mut rows, mut blank) = (0, 0);
        while !chunk.lines.is_empty() || self.append(&mut chunk)? {
            blank += 1;
            if !self.may_end_in_blanks() || !is_blank(&chunk.bytes) {
                (rows, blank) = (rows + blank, 0);
            }
            chunk.clear();
        }
        Ok(rows)
    }
}
