//! The hot loops: rows in, ranks and counts out.
#![allow(unsafe_code)]

mod portable;
#[cfg(test)]
mod reference;
mod row;
#[cfg(feature = "learn")]
pub(crate) mod similarity;
mod standing;
#[cfg(test)]
mod tests;
#[cfg(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(
        target_arch = "aarch64",
        target_feature = "neon",
        target_endian = "little"
    )
))]
mod vector;

/// Where there is no vector back end, the portable code stands in.
#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(
        target_arch = "aarch64",
        target_feature = "neon",
        target_endian = "little"
    )
)))]
mod vector {
    pub(crate) use super::portable::tally;

    pub(crate) const HAS_VECTORS: bool = false;

    pub(crate) fn count_outcomes<S: crate::Score>(
        _: &super::DenseRows<S>,
        _: super::Prediction<S::Key>,
        _: &mut [u64],
        _: &mut [super::Overlap],
        _: &mut [[u64; 3]],
    ) -> Option<()> {
        None
    }

    pub(crate) fn tally_untied<S: crate::Score>(
        _: &super::DenseRows<S>,
        _: S::Key,
        _: &mut [u64],
        _: &mut super::Tally,
    ) -> Option<usize> {
        Some(0)
    }

    pub(crate) fn standings(
        _: &super::RankedRow,
        _: &mut [u64],
        _: &mut dyn FnMut(&super::Standing),
    ) -> Option<()> {
        None
    }

    #[inline(always)]
    pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}

use crate::Score;
pub(crate) use standing::{RankedRow, for_each_flagged, for_each_standing};
pub(crate) use vector::{HAS_VECTORS, count_outcomes, tally_untied};

/// Adds the rows to `tally`; a cell is predicted if its key is at least `cut`.
///
/// False if a score is NaN or a truth byte is neither 0 nor 1, and `tally` then means nothing.
/// Takes at most 2^32 cells, and [`tally_words`] of `scratch`, whatever they hold.
#[inline]
pub(crate) fn tally<S: Score>(
    rows: &DenseRows<S>,
    cut: S::Key,
    scratch: &mut [u64],
    tally: &mut Tally,
) -> bool {
    vector::tally(rows, cut, scratch, tally).is_some()
}

/// The scratch that [`tally`] needs, in words.
pub(crate) const fn tally_words(labels: usize) -> usize {
    if labels <= 16 {
        labels
    } else {
        2 * labels + labels / 2 + 144
    }
}

/// The scratch that [`for_each_standing`] needs for up to `labels` cells, in words.
pub(crate) const fn standing_words(labels: usize) -> usize {
    if labels <= 16 { 0 } else { labels + 144 }
}

/// Runs `work` compiled for the widest vectors that this CPU has. Mark it `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    vector::vectorized(work)
}

/// Rows of truth bytes and scores. Each slice ends with the last row's last label.
#[derive(Clone, Copy)]
pub(crate) struct DenseRows<'a, S> {
    pub rows: usize,
    pub labels: usize,
    pub truth: &'a [u8],
    pub truth_stride: usize,
    pub scores: &'a [S],
    pub score_stride: usize,
}

impl<'a, S> DenseRows<'a, S> {
    /// One row's truth and scores.
    #[inline(always)]
    fn row(&self, index: usize) -> Option<(&'a [u8], &'a [S])> {
        let truth = self.truth.get(index * self.truth_stride..)?;
        let scores = self.scores.get(index * self.score_stride..)?;
        Some((truth.get(..self.labels)?, scores.get(..self.labels)?))
    }
}

/// Takes room for `count` values off the front of `scratch`.
#[inline(always)]
fn carve<'a, T: bytemuck::Pod>(scratch: &mut &'a mut [u64], count: usize) -> Option<&'a mut [T]> {
    let words = scratch.split_off_mut(..(count * size_of::<T>()).div_ceil(8))?;
    bytemuck::try_cast_slice_mut(words).ok()?.get_mut(..count)
}

/// What a run of rows adds to the five metrics under the `max` tie rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub wrong_cells: u64,
    /// Rows without a relevant label. They add to none of the fields below.
    pub empty_rows: usize,
    /// Rows without an irrelevant label. They add to none of the fields below.
    pub full_rows: usize,
    pub one_errors: usize,
    /// The sum of the last relevant label's rank.
    pub depth: u64,
    /// In units of 1 / `WHOLE`.
    pub ranking_loss: u128,
    /// In units of 1 / `WHOLE`.
    pub average_precision: u128,
}

/// The most rows that one call of [`count_outcomes`] takes.
pub(crate) const BLOCK_ROWS: usize = 255;

/// What makes a cell predicted.
#[derive(Clone, Copy)]
pub(crate) enum Prediction<K> {
    /// Its key is this or more.
    AtLeast(K),
    /// Its "score" is a byte of 0 or 1.
    Given,
}

/// The sizes of one row's relevant set, its predicted set, and what they share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Overlap {
    pub relevant: u32,
    pub predicted: u32,
    pub hits: u32,
}

impl Overlap {
    #[inline(always)]
    pub fn count(&mut self, is_relevant: bool, is_predicted: bool) {
        self.relevant += u32::from(is_relevant);
        self.predicted += u32::from(is_predicted);
        self.hits += u32::from(is_relevant & is_predicted);
    }

    /// The labels where prediction and truth differ.
    pub fn wrong(self) -> u32 {
        self.relevant + self.predicted - 2 * self.hits
    }
}

/// The bit of a cell that marks it relevant.
pub(crate) const RELEVANT: u32 = 1 << 24;

/// Where one relevant cell stands in its row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Standing {
    /// The cell's index.
    pub index: u32,
    /// The cells with a greater key.
    pub above: u32,
    /// The cells with an equal key, itself included.
    pub tied: u32,
    /// Those of `tied` with a lower index.
    pub before: u32,
    /// The same three counts, of relevant cells alone.
    pub relevant_above: u32,
    pub relevant_tied: u32,
    pub relevant_before: u32,
}
