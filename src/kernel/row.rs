//! From the ranks of one row's relevant labels to its share of a [`Tally`].

use super::Tally;
use crate::num::fraction;

/// Sums over a row's relevant labels.
///
/// A label's *rank* is the number of labels that score at least as high, and its *hits* are the
/// relevant ones among those.
#[derive(Default)]
pub(super) struct RowSums {
    pub top_is_relevant: bool,
    pub depth: u32,
    pub misordered: u64,
    pub precisions: u128,
}

impl RowSums {
    /// Adds `count` relevant labels with the same score.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn add(&mut self, rank: u32, hits: u32, count: u32) {
        self.top_is_relevant |= rank == hits;
        self.depth = self.depth.max(rank);
        self.misordered += u64::from(rank - hits) * u64::from(count);
        // At most 1, so it fits 64 bits.
        let precision = u64::from(hits) * fraction::reciprocal(rank);
        self.precisions += u128::from(precision) * u128::from(count);
    }

    #[inline(always)]
    pub fn values(&self, labels: u32, relevant: u32, wrong: u32) -> RowValues {
        let losses = fraction::term(self.misordered, labels - relevant);
        RowValues {
            relevant,
            wrong,
            top_is_relevant: self.top_is_relevant,
            depth: self.depth,
            ranking_loss: fraction::mean(losses, relevant),
            average_precision: fraction::mean(self.precisions, relevant),
        }
    }
}

/// One row's share of a [`Tally`]. In an empty or a full row only the first two mean anything.
pub(super) struct RowValues {
    pub relevant: u32,
    pub wrong: u32,
    pub top_is_relevant: bool,
    pub depth: u32,
    pub ranking_loss: u64,
    pub average_precision: u64,
}

impl Tally {
    #[inline(always)]
    pub(super) fn add(&mut self, row: &RowValues, labels: u32) {
        self.wrong_cells += u64::from(row.wrong);
        if row.relevant == 0 {
            self.empty_rows += 1;
        } else if row.relevant == labels {
            self.full_rows += 1;
        } else {
            self.one_errors += usize::from(!row.top_is_relevant);
            self.depth += u64::from(row.depth);
            self.ranking_loss += u128::from(row.ranking_loss);
            self.average_precision += u128::from(row.average_precision);
        }
    }
}
