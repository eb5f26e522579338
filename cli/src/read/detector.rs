//! What is known of a table while its layout is worked out. [`super::header`] and
//! [`super::columns`] each add the questions that they answer.

use super::{
    cell::{Role, is_value},
    dialect::{Row, Sample},
    options::ReadOptions,
};

/// What the truth file says of the file that goes with it.
#[derive(Default)]
pub struct Expected<'a> {
    pub names: Option<&'a [String]>,
    pub labels: Option<usize>,
    pub ids: Vec<&'a str>,
    /// The truth's first row is `0,1`, which is both a row of data and pandas' header.
    pub starts_with_0_1: bool,
}

pub struct Detector<'a> {
    pub file: &'a str,
    pub role: Role,
    pub options: &'a ReadOptions,
    pub expected: &'a Expected<'a>,
    pub sample: Sample<'a>,
    /// Whether each column holds mostly values.
    pub numeric: Vec<bool>,
}

impl Detector<'_> {
    /// Whether values outnumber text, where values belong.
    pub fn is_data(&self, row: &Row) -> bool {
        let fits = row.cells.len() == self.sample.width;
        let cells = row.cells.iter().enumerate();
        let cells =
            cells.filter(|(index, cell)| !cell.is_empty() && (!fits || self.numeric[*index]));
        let (values, texts): (Vec<_>, Vec<_>) = cells.partition(|(_, cell)| is_value(cell));
        !row.is_comment && values.len() > texts.len()
    }
}
