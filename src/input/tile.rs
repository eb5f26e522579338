//! A few rows in the one form that the engine knows, whatever their layout and score type were.

use bytemuck::{must_cast_slice, must_cast_slice_mut};

use super::score::Key;
use crate::num::sure::Sure;
use crate::num::words::words_for;
use crate::{MISSING, ScoreType};

/// How many cells past a tile's last one may be read and written, so that vector code needs no
/// loop for the end of a row. What they hold means nothing, but no truth there is 1.
pub(crate) const SLACK: usize = if cfg!(has_vectors) { 64 } else { 0 };

/// The bytes that a tile's arrays are aligned to.
const ALIGNMENT: usize = if cfg!(has_vectors) { 32 } else { 1 };

/// Rows of `width` cells, with no gap between them. A cell has a key and two bytes.
///
/// A dense row has a cell for every label. A sparse one has cells only for the labels that its
/// lists name, and a tile to itself.
pub(crate) struct Tile<'a> {
    pub rows: usize,
    pub width: usize,
    /// The label of a dense row's first cell.
    pub first_label: usize,
    /// `None` in a batch without scores, whose keys mean nothing.
    pub score_type: Option<ScoreType>,
    /// Whether a key may be `UNLISTED`.
    pub has_listed_scores: bool,
    /// Whether some truth byte is `MISSING`. Such a cell is not predicted, and its key is `UNKNOWN`.
    pub has_missing: bool,
    pub keys: &'a mut [u64],
    /// 0, 1 or `MISSING`.
    pub truth: &'a mut [u8],
    /// 0 or 1.
    pub predicted: &'a mut [u8],
    /// Each cell's label in a sparse row, and otherwise empty.
    pub labels: &'a mut [u32],
    /// For any step to use: a word for each cell of a row, or a key for each of the tile.
    pub spare: &'a mut [u64],
}

/// A row of up to this many labels is never sparse, since it would gain nothing, and never sorted.
pub(crate) const SHORT_ROW: usize = 32;

/// The words of the keys of `cells` cells, with their slack.
const fn key_words<K>(cells: usize) -> usize {
    words_for::<K>(cells + SLACK).next_multiple_of(ALIGNMENT.div_ceil(8))
}

impl<'a> Tile<'a> {
    /// The words of a tile of one row of any kind.
    pub const fn words(labels: usize) -> usize {
        let cells = (labels + SLACK).next_multiple_of(ALIGNMENT);
        let sparse = if labels > SHORT_ROW { labels } else { 0 };
        let (keys, spare) = (key_words::<i64>(labels), labels + SLACK);
        ALIGNMENT / 8 + keys + 2 * words_for::<u8>(cells) + words_for::<u32>(sparse) + spare
    }

    /// The same for a short row.
    pub const fn short_words<K>() -> usize {
        let cells = (SHORT_ROW + SLACK).next_multiple_of(ALIGNMENT);
        ALIGNMENT / 8 + words_for::<K>(cells + SHORT_ROW) + 2 * words_for::<u8>(cells)
    }

    /// The most cells of dense rows that `words` words hold, if a row has `labels` labels.
    #[inline(always)]
    pub const fn capacity<K>(words: usize, labels: usize) -> usize {
        const fn cells(bytes: usize, each: usize) -> usize {
            (bytes / each).saturating_sub(SLACK + ALIGNMENT)
        }
        let bytes = 8 * words.saturating_sub(ALIGNMENT / 8 + SLACK);
        // The spare words hold a key for each cell, and a word for each label.
        let by_keys = cells(bytes, 2 * size_of::<K>() + 2);
        let by_labels = cells(bytes.saturating_sub(8 * labels), size_of::<K>() + 2);
        if by_keys < by_labels {
            by_keys
        } else {
            by_labels
        }
    }

    /// An empty tile with room for `cells` cells.
    #[inline(always)]
    pub fn new<K: Key>(words: &'a mut [u64], cells: usize, is_sparse: bool) -> Option<Self> {
        let padded = (cells + SLACK).next_multiple_of(ALIGNMENT);
        let words = words.get_mut(words.as_ptr().addr().wrapping_neg() % ALIGNMENT / 8..)?;
        let (keys, words) = words.split_at_mut_checked(key_words::<K>(cells))?;
        let (truth, words) = words.split_at_mut_checked(words_for::<u8>(padded))?;
        let (predicted, words) = words.split_at_mut_checked(words_for::<u8>(padded))?;
        let labels = if is_sparse { cells } else { 0 };
        let (labels, spare) = words.split_at_mut_checked(words_for::<u32>(labels))?;
        Some(Self {
            rows: 0,
            width: 0,
            first_label: 0,
            score_type: None,
            has_listed_scores: false,
            has_missing: false,
            keys,
            truth: must_cast_slice_mut(truth),
            predicted: must_cast_slice_mut(predicted),
            labels: must_cast_slice_mut(labels),
            spare,
        })
    }

    /// The same tile, which has `rows` rows. No other code can reach this view of it, so the
    /// optimiser may keep its fields in registers.
    #[inline(always)]
    pub fn with_rows(&mut self, rows: usize) -> Tile<'_> {
        debug_assert_eq!(rows, self.rows);
        Tile {
            rows,
            keys: self.keys,
            truth: self.truth,
            predicted: self.predicted,
            labels: self.labels,
            spare: self.spare,
            ..*self
        }
    }

    #[inline(always)]
    pub fn cells(&self) -> usize {
        self.rows * self.width
    }

    #[inline(always)]
    pub fn is_sparse(&self) -> bool {
        !self.labels.is_empty()
    }

    /// The label of the cell in this column of a row.
    #[inline(always)]
    pub fn label(&self, column: usize) -> usize {
        self.labels
            .get(column)
            .map_or(self.first_label + column, |&label| label as usize)
    }

    /// The keys from the cell `start` on.
    #[inline(always)]
    pub fn keys_from<K: Key>(&self, start: usize) -> &[K] {
        must_cast_slice(self.keys).get(start..).sure()
    }

    /// How many of a row's cells are missing.
    #[inline(always)]
    pub fn missing_in(&self, row: usize) -> usize {
        if !self.has_missing {
            return 0;
        }
        let truth = self
            .truth
            .get(row * self.width..(row + 1) * self.width)
            .sure();
        truth
            .iter()
            .map(|&truth| u32::from(truth == MISSING))
            .sum::<u32>() as usize
    }

    /// Gives `visit` the column and both bytes of each cell of a row that has one other than 0.
    #[inline(always)]
    pub fn for_each_marked(&self, row: usize, mut visit: impl FnMut(usize, u8, u8)) {
        let start = row * self.width;
        let (truth, predicted) = (
            self.truth.get(start..).sure(),
            self.predicted.get(start..).sure(),
        );
        if SLACK < 64 {
            for (column, (&truth, &predicted)) in (0..self.width).zip(truth.iter().zip(predicted)) {
                if truth | predicted != 0 {
                    visit(column, truth, predicted);
                }
            }
            return;
        }
        // A large core would guess wrong at many of the cells, so it gathers their answers first.
        let steps = truth
            .as_chunks::<64>()
            .0
            .iter()
            .zip(predicted.as_chunks::<64>().0);
        for (first, (truth, predicted)) in (0..self.width).step_by(64).zip(steps) {
            let (cells, mut marks) = ((self.width - first).min(64), 0);
            let words = truth.as_chunks().0.iter().zip(predicted.as_chunks().0);
            for (shift, (&truth, &predicted)) in (0..cells).step_by(8).zip(words) {
                let odd =
                    (u64::from_le_bytes(truth) | u64::from_le_bytes(predicted)) & (u64::MAX / 255);
                marks |= odd.wrapping_mul(0x0102_0408_1020_4080) >> 56 << shift;
            }
            marks &= u64::MAX >> (64 - cells);
            while marks != 0 {
                let index = marks.trailing_zeros() as usize % 64;
                visit(
                    first + index,
                    truth.get(index).copied().sure(),
                    predicted.get(index).copied().sure(),
                );
                marks &= marks - 1;
            }
        }
    }
}
