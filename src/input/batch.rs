//! Descriptions of the caller's buffers: rows of truth, scores, predictions and weights.

use core::ops::Range;

use crate::ErrorKind::{self, InvalidOffsets, ShapeMismatch, SizeOverflow, StrideTooSmall};
use crate::Score;
use crate::config::error::require;
use crate::num::sure::Sure;

/// The truth byte of a cell whose truth is unknown, under [`crate::Options::missing_truth`].
/// That label then does not exist in that row.
pub const MISSING: u8 = 255;

/// A set of labels for each row: the truth, or predictions.
#[derive(Clone, Copy, Debug)]
pub struct LabelSets<'a>(pub(crate) SetLayout<'a>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum SetLayout<'a> {
    Bytes(Matrix<'a, u8>),
    Bits(Matrix<'a, u8>),
    Lists(Lists<'a>),
}

impl<'a> LabelSets<'a> {
    /// A byte for each cell, 0 or 1, row after row.
    pub const fn bytes(cells: &'a [u8]) -> Self {
        Self(SetLayout::Bytes(Matrix { cells, stride: 0 }))
    }

    /// A bit for each cell: label `l` is bit `l % 8` of its row's byte `l / 8`. Each row starts
    /// on a new byte, and the bits past the last label are ignored.
    pub const fn bits(cells: &'a [u8]) -> Self {
        Self(SetLayout::Bits(Matrix { cells, stride: 0 }))
    }

    /// Index lists (CSR): row `r` has `labels[offsets[r]..offsets[r + 1]]`, in any order.
    pub const fn sparse(offsets: &'a [u32], labels: &'a [u32]) -> Self {
        Self(SetLayout::Lists(Lists { offsets, labels }))
    }

    /// Has each row start `stride` bytes after the one before. Index lists have no use for it.
    #[must_use]
    pub const fn stride(mut self, stride: usize) -> Self {
        if let SetLayout::Bytes(matrix) | SetLayout::Bits(matrix) = &mut self.0 {
            matrix.stride = stride;
        }
        self
    }

    pub(crate) fn is_sparse(&self) -> bool {
        matches!(self.0, SetLayout::Lists(_))
    }

    fn check(&self, rows: usize, labels: usize) -> Result<(), ErrorKind> {
        match self.0 {
            SetLayout::Bytes(matrix) => matrix.check(rows, labels),
            SetLayout::Bits(matrix) => matrix.check(rows, labels.div_ceil(8)),
            SetLayout::Lists(lists) => lists.check(rows),
        }
    }
}

/// Each row's scores.
#[derive(Clone, Copy, Debug)]
pub struct Scores<'a, S>(pub(crate) ScoreLayout<'a, S>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum ScoreLayout<'a, S> {
    Dense(Matrix<'a, S>),
    Sparse(Lists<'a>, &'a [S]),
}

impl<'a, S: Score> Scores<'a, S> {
    /// A score for each cell, row after row.
    pub const fn dense(cells: &'a [S]) -> Self {
        Self(ScoreLayout::Dense(Matrix { cells, stride: 0 }))
    }

    /// Scores for some labels (CSR): `values[i]` belongs to `labels[i]`, and row `r` has the
    /// entries `offsets[r]..offsets[r + 1]`, in any order. Unlisted labels tie for last place,
    /// below -∞, meet no threshold, and have probability 0.
    pub const fn sparse(offsets: &'a [u32], labels: &'a [u32], values: &'a [S]) -> Self {
        Self(ScoreLayout::Sparse(Lists { offsets, labels }, values))
    }

    /// Has each row start `stride` scores after the one before. Sparse scores have no use for it.
    #[must_use]
    pub const fn stride(mut self, stride: usize) -> Self {
        if let ScoreLayout::Dense(matrix) = &mut self.0 {
            matrix.stride = stride;
        }
        self
    }

    pub(crate) fn is_sparse(&self) -> bool {
        matches!(self.0, ScoreLayout::Sparse(..))
    }

    fn check(&self, rows: usize, labels: usize) -> Result<(), ErrorKind> {
        match self.0 {
            ScoreLayout::Dense(matrix) => matrix.check(rows, labels),
            ScoreLayout::Sparse(lists, values) => {
                require(values.len() == lists.labels.len(), ShapeMismatch)?;
                lists.check(rows)
            }
        }
    }
}

/// Rows to evaluate, in any mix of layouts: their truth, and scores, predictions or both.
///
/// Without predictions, [`crate::Options::decision`] makes them from the scores. Without scores,
/// the rows count only in the metrics of predicted sets.
///
/// ```
/// use labelmeter::{Batch, FixedEvaluator, LabelSets, Metric, Options, Scores, default_words};
///
/// // One row of 100 labels: 7 and 42 are relevant, and the model scored 42 and 3.
/// let batch = Batch::new(1, LabelSets::sparse(&[0, 2], &[7, 42]))
///     .scores(Scores::sparse(&[0, 2], &[42, 3], &[0.9_f32, 0.6]));
/// let mut evaluator = FixedEvaluator::<{ default_words(100) }>::owned(100, &Options::new())?;
/// evaluator.update_batch(&batch)?;
/// assert_eq!(evaluator.value(Metric::HammingLoss)?, 0.02);
/// # Ok::<(), labelmeter::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a, S = f32> {
    pub(crate) rows: usize,
    pub(crate) truth: LabelSets<'a>,
    pub(crate) scores: Option<Scores<'a, S>>,
    pub(crate) predictions: Option<LabelSets<'a>>,
    pub(crate) weights: Option<&'a [f64]>,
}

impl<'a> Batch<'a> {
    /// A batch of `rows` rows with this truth.
    pub const fn new(rows: usize, truth: LabelSets<'a>) -> Self {
        Self {
            rows,
            truth,
            scores: None,
            predictions: None,
            weights: None,
        }
    }
}

impl<'a, S: Score> Batch<'a, S> {
    /// Adds scores.
    #[must_use]
    pub const fn scores<T: Score>(self, scores: Scores<'a, T>) -> Batch<'a, T> {
        let Self {
            rows,
            truth,
            predictions,
            weights,
            ..
        } = self;
        Batch {
            rows,
            truth,
            scores: Some(scores),
            predictions,
            weights,
        }
    }

    /// Adds predicted sets.
    #[must_use]
    pub const fn predictions(mut self, predictions: LabelSets<'a>) -> Self {
        self.predictions = Some(predictions);
        self
    }

    /// Adds a weight for each row, under [`crate::Options::weighted`]. Without them each row
    /// weighs 1. A row of weight 0 is checked, and leaves no trace.
    #[must_use]
    pub const fn weights(mut self, weights: &'a [f64]) -> Self {
        self.weights = Some(weights);
        self
    }

    /// Whether some of its matrices are index lists.
    pub(crate) fn has_lists(&self) -> bool {
        self.truth.is_sparse()
            || self.scores.is_some_and(|scores| scores.is_sparse())
            || self.predictions.is_some_and(|sets| sets.is_sparse())
    }

    /// Whether all its matrices are index lists.
    pub(crate) fn is_sparse(&self) -> bool {
        self.truth.is_sparse()
            && self.scores.is_none_or(|scores| scores.is_sparse())
            && self.predictions.is_none_or(|sets| sets.is_sparse())
    }

    /// Whether every buffer has the length that `labels` labels need.
    pub(crate) fn check(&self, labels: usize) -> Result<(), ErrorKind> {
        require(
            self.scores.is_some() || self.predictions.is_some(),
            ErrorKind::NoScores,
        )?;
        self.truth.check(self.rows, labels)?;
        self.scores
            .map_or(Ok(()), |scores| scores.check(self.rows, labels))?;
        self.predictions
            .map_or(Ok(()), |sets| sets.check(self.rows, labels))?;
        require(
            self.weights
                .is_none_or(|weights| weights.len() == self.rows),
            ShapeMismatch,
        )
    }
}

/// Where a matrix lies, for fetching it early. Nothing is read through it.
#[derive(Clone, Copy)]
#[cfg(has_vectors)]
pub(crate) struct Stream {
    pub start: *const u8,
    /// In bytes.
    pub stride: usize,
    pub cell_bits: usize,
}

#[cfg(has_vectors)]
impl Stream {
    /// For index lists, and a matrix that is not there.
    pub const NONE: Self = Self {
        start: core::ptr::null(),
        stride: 0,
        cell_bits: 0,
    };
}

/// Rows of equal width. A stride of 0 stands for that width.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Matrix<'a, T> {
    pub cells: &'a [T],
    pub stride: usize,
}

impl<'a, T> Matrix<'a, T> {
    pub fn stride(&self, width: usize) -> usize {
        self.stride.max(width)
    }

    #[cfg(has_vectors)]
    pub fn stream(&self, width: usize) -> Stream {
        Stream {
            start: self.cells.as_ptr().cast(),
            stride: self.stride(width).wrapping_mul(size_of::<T>()),
            cell_bits: 8 * size_of::<T>(),
        }
    }

    fn check(&self, rows: usize, width: usize) -> Result<(), ErrorKind> {
        require(self.stride == 0 || self.stride >= width, StrideTooSmall)?;
        let Some(last) = rows.checked_sub(1) else {
            return require(self.stride != 0 || self.cells.is_empty(), ShapeMismatch);
        };
        let start = last.checked_mul(self.stride(width));
        let end = start
            .and_then(|start| start.checked_add(width))
            .ok_or(SizeOverflow)?;
        // Only a view into wider rows has a reason to go on past its last cell.
        require(
            self.cells.len() == end || (self.stride != 0 && self.cells.len() > end),
            ShapeMismatch,
        )
    }

    /// From the first cell of the first of `rows` to the last cell of the last.
    pub fn span(&self, rows: Range<usize>, width: usize) -> &'a [T] {
        let stride = self.stride(width);
        let end = rows.end.saturating_sub(1) * stride + width;
        self.cells.get(rows.start * stride..end).sure()
    }

    /// Some of the cells of one row.
    #[inline(always)]
    pub fn part(&self, row: usize, width: usize, columns: Range<usize>) -> &'a [T] {
        let start = row * self.stride(width);
        self.cells
            .get(start + columns.start..start + columns.end)
            .sure()
    }
}

/// Rows of label indices.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lists<'a> {
    pub offsets: &'a [u32],
    pub labels: &'a [u32],
}

impl Lists<'_> {
    fn check(&self, rows: usize) -> Result<(), ErrorKind> {
        require(self.offsets.len().saturating_sub(1) == rows, ShapeMismatch)
    }

    /// One row's part of `entries`: the labels, or what lies beside them.
    pub fn row<'e, T>(&self, row: usize, entries: &'e [T]) -> Result<&'e [T], ErrorKind> {
        match self.offsets.get(row..) {
            Some(&[start, end, ..]) => entries
                .get(start as usize..end as usize)
                .ok_or(InvalidOffsets),
            _ => Err(InvalidOffsets),
        }
    }
}
