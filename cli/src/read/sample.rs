//! The first records of a file, split into cells: all that is known when roles are settled.

use super::cell::text;

pub struct Row {
    pub line: u64,
    pub is_comment: bool,
    pub cells: Vec<Vec<u8>>,
}

impl Row {
    /// The number of cells up to the last that is not empty.
    pub fn filled_width(&self) -> usize {
        let last = self.cells.iter().rposition(|cell| !cell.is_empty());
        last.map_or(0, |last| last + 1)
    }

    pub fn names(&self) -> Vec<String> {
        let cells = self.cells[..self.filled_width()].iter();
        cells.map(|cell| text(cell).trim().into()).collect()
    }
}

#[derive(Default)]
pub struct Sample {
    /// The columns' names, in a format that declares them. A table's may be among its rows.
    pub declared: Option<Vec<String>>,
    /// The number of cells in a typical row of data.
    pub width: usize,
    pub rows: Vec<Row>,
}

impl Sample {
    pub fn declared(names: Vec<String>, rows: impl Iterator<Item = (u64, Vec<Vec<u8>>)>) -> Self {
        let rows = rows.map(|(line, cells)| Row {
            line,
            is_comment: false,
            cells,
        });
        Self {
            width: names.len(),
            declared: Some(names),
            rows: rows.collect(),
        }
    }

    /// The rows from `first` on that have all cells.
    pub fn body(&self, first: usize) -> Vec<&Row> {
        let rows = self.rows.iter().skip(first);
        rows.filter(|row| row.cells.len() == self.width).collect()
    }
}

pub fn column<'a>(rows: &[&'a Row], place: usize) -> Vec<&'a [u8]> {
    rows.iter().map(|row| &*row.cells[place]).collect()
}
