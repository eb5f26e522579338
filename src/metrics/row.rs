//! One row, as the metrics see it whatever its layout and score type were.

use crate::ScoreType;
pub(crate) use crate::kernel::RELEVANT;

/// A cell is a label's index and flags, of which the kernels know `RELEVANT`.
pub(crate) const LABEL_BITS: u32 = RELEVANT - 1;
pub(crate) const PREDICTED: u32 = RELEVANT << 1;
/// Its truth is unknown. It is then neither relevant nor predicted, and has `UNKNOWN_KEY`.
pub(crate) const UNKNOWN: u32 = RELEVANT << 2;

/// Below all others, so that it moves no label's rank.
pub(crate) const UNKNOWN_KEY: i64 = i64::MIN;
/// The key of a label that sparse scores do not list.
pub(crate) const UNLISTED_KEY: i64 = i64::MIN + 1;

pub(crate) const fn label_of(cell: u32) -> usize {
    (cell & LABEL_BITS) as usize
}

pub(crate) struct Row<'a> {
    /// In label order wherever a tie rule depends on it.
    pub cells: &'a [u32],
    /// Each cell's key; meaningless without `score_type`.
    pub keys: &'a [i64],
    /// `None` if the row came without scores.
    pub score_type: Option<ScoreType>,
    /// The labels without a cell: irrelevant, not predicted and unlisted.
    pub absent: u32,
    /// The labels whose truth is known, the absent ones included.
    pub known: u32,
    pub relevant: u32,
    pub predicted: u32,
    /// The labels that are both relevant and predicted.
    pub hits: u32,
}

impl Row<'_> {
    pub fn irrelevant(&self) -> u32 {
        self.known - self.relevant
    }

    /// The labels where prediction and truth differ.
    pub fn wrong(&self) -> u32 {
        self.relevant + self.predicted - 2 * self.hits
    }
}
