//! What the kernels have found in a run of rows, as a column for each kind of fact.

use super::totals::sink::{LEFT_OUT, Sink};
use crate::kernel::standing::Overlap;
use crate::num::sure::Sure;

/// A fact of each row.
#[derive(Clone, Copy)]
pub(crate) struct Column<T, const ROWS: usize>(pub [T; ROWS]);

impl<T: Copy + Default, const ROWS: usize> Default for Column<T, ROWS> {
    #[inline(always)]
    fn default() -> Self {
        Self([T::default(); ROWS])
    }
}

impl<T: Copy + Default, const ROWS: usize> Column<T, ROWS> {
    #[inline(always)]
    pub fn at(&self, row: usize) -> T {
        self.0.get(row).copied().sure()
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, value: T) {
        self.0.get_mut(row).map(|slot| *slot = value).sure();
    }
}

/// Up to `ROWS` rows. The facts of a ranking mean something only in scored rows that have a
/// relevant label, and only as far as some family needs them.
#[derive(Default)]
pub(crate) struct Block<const ROWS: usize> {
    pub rows: usize,
    pub is_scored: bool,
    /// The labels whose truth is known; 0 in a row of weight 0. Such rows count in no mean.
    pub known: Column<u32, ROWS>,
    pub relevant: Column<u32, ROWS>,
    pub predicted: Column<u32, ROWS>,
    /// The labels that are both relevant and predicted.
    pub hits: Column<u32, ROWS>,

    /// The chance that the top label is irrelevant, as a row's value.
    pub top_is_wrong: Column<u64, ROWS>,
    /// The last relevant label's rank, in `DEPTH_UNIT`.
    pub depth: Column<u64, ROWS>,
    /// The share of relevant-irrelevant pairs that are wrongly ordered, as a row's value.
    pub misordered: Column<u64, ROWS>,
    /// The mean of the precisions at the relevant labels' ranks, as a row's value.
    pub precision: Column<u64, ROWS>,

    /// The sum of those precisions, as terms.
    pub precisions: Column<u128, ROWS>,
    /// Twice the number of wrongly ordered pairs.
    pub half_pairs: Column<u64, ROWS>,
    /// The same with every tied pair as half, whatever the tie rule.
    pub expected_half_pairs: Column<u64, ROWS>,
    /// The chance that some pair is wrongly ordered, as a row's value.
    pub any_pair: Column<u64, ROWS>,

    /// A bit for each of the first 64 places that has a relevant label, the first place highest.
    /// It is there in every scored row that did not go to `add_standings`.
    pub top: Column<u64, ROWS>,
    pub has_top: Column<bool, ROWS>,
}

impl<const ROWS: usize> Block<ROWS> {
    /// Its rows, in a form that spares loops their bounds checks.
    #[inline(always)]
    pub fn len(&self) -> usize {
        if ROWS == 1 { 1 } else { self.rows.min(ROWS) }
    }

    #[inline(always)]
    pub fn set_overlap(&mut self, row: usize, labels: usize, overlap: Overlap) {
        self.known.set(row, labels as u32 - overlap.missing);
        self.relevant.set(row, overlap.relevant);
        self.predicted.set(row, overlap.predicted);
        self.hits.set(row, overlap.hits);
    }

    /// The labels where prediction and truth differ.
    #[inline(always)]
    pub fn wrong(&self, row: usize) -> u32 {
        self.relevant.at(row) + self.predicted.at(row) - 2 * self.hits.at(row)
    }

    /// A further column. Work that vectors cannot do goes here, so that the rest of a value's can be.
    #[inline(always)]
    pub fn column<T: Copy + Default>(&self, value: impl Fn(usize) -> T) -> Column<T, ROWS> {
        let mut values = Column::default();
        for row in 0..self.len() {
            values.set(row, value(row));
        }
        values
    }

    /// Adds each row's `value` to a mean. It may be [`LEFT_OUT`].
    #[inline(always)]
    pub fn add_mean(&self, sink: &mut Sink, mean: usize, value: impl Fn(usize) -> u64) {
        let values = self.column(
            #[inline(always)]
            |row| or_left_out(self.known.at(row) > 0, value(row)),
        );
        sink.add(mean, values.0.get(..self.len()).sure());
    }
}

/// `value` if it `counts`, without a branch.
#[inline(always)]
pub(crate) fn or_left_out(counts: bool, value: u64) -> u64 {
    core::hint::select_unpredictable(counts, value, LEFT_OUT)
}
