//! Tells a table's labels from its ids and its text.

use std::collections::HashSet;

use super::{
    cell::{Decimal, Role, boolean, is_missing, is_value},
    detector::Detector,
    dialect::{Row, Sample},
    names::{is_counting, loose},
    source::decode,
};
use crate::failure::note;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Values,
    Id,
    Text,
    /// Has neither a name nor values, as after a separator that ends each line.
    Empty,
    Ignored,
    /// An ARFF attribute beside the labels.
    Feature,
}

#[derive(Clone, Debug)]
pub struct Column {
    /// Empty if it has none.
    pub name: String,
    pub kind: Kind,
}

impl Detector<'_> {
    /// What a column is, given its first cells. `name` is `None` in a file without a header.
    pub fn kind(&self, index: usize, name: Option<&str>, cells: &[&[u8]]) -> Kind {
        let text = name.unwrap_or_default();
        let is_it =
            |item: &String| name.map_or_else(|| item.parse() == Ok(index + 1), |name| item == name);
        let is_blank = text.is_empty() && cells.iter().all(|cell| cell.is_empty());
        let is_first = index == 0 && self.sample.width > 1;
        let has_id_name = is_id_name(text) || (is_first && name == Some(""));
        if self.options.ignore_column.iter().any(is_it) {
            return Kind::Ignored;
        } else if self.options.id_column.iter().any(is_it) {
            return Kind::Id;
        } else if is_blank && (name.is_some() || index + 1 == self.sample.width) {
            return Kind::Empty;
        } else if !self.numeric[index] {
            // In a data set, text that repeats is a nominal feature.
            let leads = is_first && (self.role != Role::Dataset || are_distinct(cells));
            return if leads || has_id_name {
                Kind::Id
            } else {
                Kind::Text
            };
        }
        let is_id = if self.role.is_binary() {
            is_id_among_bits(cells, has_id_name, is_first)
        } else {
            self.is_id_among_numbers(cells, name, has_id_name, is_first)
        };
        if is_id {
            return Kind::Id;
        }
        // With a third row, the truth's first column would settle it.
        let may_be_index = is_first && name.is_none() && self.role.is_scores();
        if may_be_index && matches!(cells, [b"0"] | [b"0", b"1"]) && self.has_fractions() {
            note(format_args!(
                "{}: the first column counts the rows, and is read as scores; \
                 if it is an index, pass --id-column 1",
                self.file
            ));
        }
        Kind::Values
    }

    /// Whether the last sampled row has a fraction after its first cell.
    fn has_fractions(&self) -> bool {
        let last_row = self.sample.rows.last().into_iter();
        let mut others = last_row.flat_map(|row| row.cells.iter().skip(1));
        others.any(|cell| cell.iter().any(|byte| b".,".contains(byte)))
    }

    /// Any number can be a score, so it takes a name or the truth's shape to tell an id.
    fn is_id_among_numbers(
        &self,
        cells: &[&[u8]],
        name: Option<&str>,
        has_id_name: bool,
        is_first: bool,
    ) -> bool {
        let expected = self.expected;
        let last_row = self.sample.rows.last();
        let is_extra = expected
            .labels
            .map(|labels| last_row.map_or(0, Row::filled_width) > labels);
        let is_in_truth = |name: &str| {
            expected
                .ids
                .iter()
                .any(|id| !id.is_empty() && loose(id) == loose(name))
        };
        if name.is_some_and(is_in_truth)
            || (has_id_name && (is_extra == Some(true) || cells.iter().all(|cell| is_whole(cell))))
        {
            return true;
        } else if !is_first || !self.role.is_scores() || is_extra == Some(false) {
            return is_first
                && is_extra == Some(true)
                && name.is_none()
                && !expected.ids.is_empty();
        }
        let stands_out = cells.len() > 2
            && are_ids(cells)
            && (self.has_fractions()
                || (counts_up(cells) && (is_extra.is_some() || cells.len() > 5)));
        stands_out || (is_extra.is_some() && name.is_none() && !expected.ids.is_empty())
    }
}

/// `id` is also a language code and a likely label, so the cells must agree with the name.
fn is_id_among_bits(cells: &[&[u8]], has_id_name: bool, is_first: bool) -> bool {
    if !has_id_name && !is_first {
        return false;
    }
    let odd = cells.iter().filter(|cell| !is_binary(cell)).count();
    match has_id_name {
        true => odd > 0 || are_ids(cells),
        false => are_ids(cells) && (odd > 1 || (cells.len() > 2 && counts_up(cells))),
    }
}

/// Whether each column holds mostly values.
pub fn numeric_columns(sample: &Sample) -> Vec<bool> {
    let mut lead = vec![0_isize; sample.width];
    for row in sample
        .rows
        .iter()
        .filter(|row| row.cells.len() == sample.width)
    {
        if row.cells.iter().any(|cell| is_value(cell)) {
            for (lead, cell) in lead
                .iter_mut()
                .zip(&row.cells)
                .filter(|(_, cell)| !cell.is_empty())
            {
                *lead += if is_value(cell) { 1 } else { -1 };
            }
        }
    }
    lead.into_iter().map(|lead| lead >= 0).collect()
}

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

pub fn is_binary(cell: &[u8]) -> bool {
    let number = Decimal::Either.number(cell);
    matches!(number, Some(0.0 | 1.0 | -1.0)) || boolean(cell).is_some() || is_missing(cell)
}

pub fn is_whole(cell: &[u8]) -> bool {
    !cell.is_empty() && cell.iter().all(u8::is_ascii_digit)
}

pub fn are_distinct<T: Eq + std::hash::Hash>(items: &[T]) -> bool {
    items.iter().collect::<HashSet<_>>().len() == items.len()
}

/// Distinct, and whole numbers if they are numbers.
pub fn are_ids(cells: &[&[u8]]) -> bool {
    let is_id = |cell: &&[u8]| is_whole(cell) || !(cell.is_empty() || is_value(cell));
    cells.iter().all(is_id) && are_distinct(cells)
}

pub fn counts_up(cells: &[&[u8]]) -> bool {
    is_counting(&cells.iter().map(|cell| decode(cell)).collect::<Vec<_>>())
}
