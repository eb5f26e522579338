//! Scores and label sets as CSV, with a column for each label.

use std::fmt::{Debug, Write};

use crate::{output::table::csv_cells, read::names::is_counting};

type Ids = [(String, Vec<String>)];

/// Labels that are only numbered get no header, since it would pass for a row, unless ids begin it.
pub fn header(ids: &Ids, labels: &[String]) -> String {
    if ids.is_empty() && is_counting(labels) {
        return String::new();
    }
    let is_alone = |name: &str| name.is_empty() && ids.len() == 1 && is_counting(labels);
    let ids = ids
        .iter()
        .map(|(name, _)| if is_alone(name) { "id" } else { name });
    csv_cells(ids.chain(labels.iter().map(String::as_str))) + "\n"
}

pub fn append(text: &mut String, ids: &Ids, rows: &[usize], cells: &[impl Debug], labels: usize) {
    for (&row, cells) in rows.iter().zip(cells.chunks(labels)) {
        if !ids.is_empty() {
            // The empty cell leaves a comma after the ids.
            *text += &csv_cells(ids.iter().map(|(_, ids)| ids[row].as_str()).chain([""]));
        }
        for (label, cell) in cells.iter().enumerate() {
            let end = if label + 1 == labels { '\n' } else { ',' };
            // `Debug` gives the fewest digits that tell floats apart, with an exponent for tiny ones.
            _ = write!(text, "{cell:?}{end}");
        }
    }
}
