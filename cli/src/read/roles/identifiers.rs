//! What an id looks like.

use crate::read::{
    cell::{is_value, is_whole, text, without_zero_fraction},
    names::{are_distinct, is_counting},
};

pub fn is_id_name(name: &str) -> bool {
    const NAMES: [&str; 8] = ["id", "ids", "idx", "index", "row", "#", "fname", "filename"];
    let lower = name.to_lowercase();
    NAMES.contains(&lower.as_str())
        || lower.starts_with("unnamed: ")
        || ["_id", " id", "-id", ".id"]
            .iter()
            .any(|end| lower.ends_with(end))
        || name.ends_with("Id")
}

/// Distinct, and whole numbers if they are numbers.
pub fn are_ids(cells: &[&[u8]]) -> bool {
    let is_id = |cell: &&[u8]| is_whole(cell) || !(cell.is_empty() || is_value(cell));
    cells.iter().all(is_id) && are_distinct(cells)
}

/// Whole numbers, or distinct ones beyond 0 and 1 that are written as floats.
pub fn are_whole(cells: &[&[u8]]) -> bool {
    let whole: Vec<_> = cells
        .iter()
        .map(|cell| without_zero_fraction(cell))
        .collect();
    whole.iter().all(|cell| is_whole(cell))
        && (whole == cells
            || (are_distinct(&whole) && whole.iter().any(|cell| !matches!(cell, [b'0' | b'1']))))
}

pub fn counts_up(cells: &[&[u8]]) -> bool {
    let numbers = cells.iter().map(|cell| text(without_zero_fraction(cell)));
    is_counting(&numbers.collect::<Vec<_>>())
}
