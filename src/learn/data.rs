//! The caller's rows of features and labels.

use core::iter::Peekable;
use core::ops::Range;

use super::memory::{at, row, rows};
use crate::ErrorKind::*;
use crate::config::error::require;
use crate::num::sure::Sure;
use crate::{MAX_LABELS, Result};

/// Rows of finite features, dense or sparse. The constructors check every cell.
#[derive(Clone, Copy, Debug)]
pub struct Features<'a> {
    rows: usize,
    columns: usize,
    values: &'a [f32],
    /// Empty for dense rows.
    offsets: &'a [u32],
    indices: &'a [u32],
}

impl<'a> Features<'a> {
    /// Rows of `columns` values each, one after another.
    pub fn dense(values: &'a [f32], columns: usize) -> Result<Self> {
        let count = values.len().checked_div(columns).ok_or(NoFeatures)?;
        require(count * columns == values.len(), ShapeMismatch)?;
        for (index, row) in rows(values, columns).enumerate() {
            // The first test has no early exit, so it vectorises.
            if row
                .iter()
                .fold(false, |found, value| found | !value.is_finite())
            {
                let column = row.iter().take_while(|value| value.is_finite()).count();
                return Err(NonFiniteFeature.in_column(column).in_row(index));
            }
        }
        Ok(Self {
            rows: count,
            columns,
            values,
            offsets: &[],
            indices: &[],
        })
    }

    /// Compressed sparse rows: row `i` has the entries `offsets[i]..offsets[i + 1]` of `indices`
    /// and `values`, with ascending indices. Its other features are 0.
    pub fn sparse(
        offsets: &'a [u32],
        indices: &'a [u32],
        values: &'a [f32],
        columns: usize,
    ) -> Result<Self> {
        require(columns > 0, NoFeatures)?;
        let rows = offsets.len().checked_sub(1).ok_or(ShapeMismatch)?;
        require(indices.len() == values.len(), ShapeMismatch)?;
        for (row, &[start, end]) in offsets.array_windows().enumerate() {
            let entries = start as usize..end as usize;
            check_sparse_row(
                indices.get(entries.clone()).zip(values.get(entries)),
                columns,
            )
            .map_err(|error| error.in_row(row))?;
        }
        Ok(Self {
            rows,
            columns,
            values,
            offsets,
            indices,
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of features in a row.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The rows in `range`, as far as there are any. Threads can predict such parts side by side.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let end = range.end.min(self.rows);
        let start = range.start.min(end);
        let mut part = Self {
            rows: end - start,
            ..*self
        };
        match self.offsets.get(start..end + 1) {
            Some(offsets) => part.offsets = offsets,
            None => {
                let cells = start * self.columns..end * self.columns;
                part.values = self.values.get(cells).sure();
            }
        }
        part
    }

    /// The entries of sparse rows.
    fn entries(&self) -> Option<usize> {
        Some((self.offsets.last()? - self.offsets.first()?) as usize)
    }

    pub(super) fn row(&self, index: usize) -> Row<'a> {
        if self.offsets.is_empty() {
            return Row {
                indices: None,
                values: row(self.values, self.columns, index),
            };
        }
        let entries = at(self.offsets, index) as usize..at(self.offsets, index + 1) as usize;
        Row {
            indices: Some(self.indices.get(entries.clone()).sure()),
            values: self.values.get(entries).sure(),
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Row<'a>> {
        (0..self.rows).map(|index| self.row(index))
    }
}

fn check_sparse_row(entries: Option<(&[u32], &[f32])>, columns: usize) -> Result<()> {
    let (indices, values) = entries.ok_or(InvalidOffsets)?;
    let mut previous = None;
    for (&index, value) in indices.iter().zip(values) {
        require((index as usize) < columns, FeatureOutOfRange)
            .and(require(previous != Some(index), DuplicateIndex))
            .and(require(previous <= Some(index), UnsortedIndices))
            .and(require(value.is_finite(), NonFiniteFeature))
            .map_err(|kind| kind.in_column(index as usize))?;
        previous = Some(index);
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    /// `None` for a dense row.
    pub indices: Option<&'a [u32]>,
    pub values: &'a [f32],
}

impl Row<'_> {
    /// The features that are not 0, in ascending order.
    pub fn nonzeros(self) -> impl Iterator<Item = (usize, f32)> {
        let index = move |entry| {
            self.indices
                .map_or(entry, |indices| at(indices, entry) as usize)
        };
        let entries = self
            .values
            .iter()
            .enumerate()
            .filter(|entry| *entry.1 != 0.0);
        entries.map(move |(entry, &value)| (index(entry), value))
    }

    /// The same, and the zeros among the first `count` features too.
    pub fn nonzeros_and_first(self, count: usize) -> impl Iterator<Item = (usize, f32)> {
        let (mut nonzeros, mut indices) = (self.nonzeros().peekable(), 0..count);
        core::iter::from_fn(move || match indices.next() {
            Some(index) => Some((index, take_entry(&mut nonzeros, index))),
            None => nonzeros.next(),
        })
    }
}

/// Takes the next entry if it has this index, and otherwise gives 0. `next_if` would link a panic.
pub(super) fn take_entry(
    entries: &mut Peekable<impl Iterator<Item = (usize, f32)>>,
    index: usize,
) -> f32 {
    let value = entries.peek().filter(|it| it.0 == index).map(|it| it.1);
    if value.is_some() {
        entries.next();
    }
    value.unwrap_or(0.0)
}

/// Rows of features with their true labels.
#[derive(Clone, Copy, Debug)]
pub struct Examples<'a> {
    pub(super) features: Features<'a>,
    pub(super) truth: &'a [u8],
    pub(super) labels: usize,
}

impl<'a> Examples<'a> {
    /// `truth` has `labels` bytes for each row, each 0 or 1.
    pub fn new(features: Features<'a>, truth: &'a [u8], labels: usize) -> Result<Self> {
        require(labels > 0, NoLabels)?;
        require(labels <= MAX_LABELS, TooManyLabels)?;
        require(
            features.rows.checked_mul(labels) == Some(truth.len()),
            ShapeMismatch,
        )?;
        for (index, row) in rows(truth, labels).enumerate() {
            if let Some(column) = row.iter().position(|&cell| cell > 1) {
                return Err(InvalidTruth.in_column(column).in_row(index));
            }
        }
        Ok(Self {
            features,
            truth,
            labels,
        })
    }

    /// What the size queries need to know of these examples.
    pub fn shape(&self) -> Shape {
        Shape {
            entries: self.features.entries(),
            ..Shape::dense(self.features.rows, self.features.columns, self.labels)
        }
    }

    /// How many rows have `label`.
    pub(super) fn count(&self, label: usize) -> usize {
        rows(self.truth, self.labels)
            .filter(|row| at(row, label) == 1)
            .count()
    }
}

/// The dimensions of a set of examples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shape {
    /// The number of rows.
    pub rows: usize,
    /// The number of features in a row.
    pub features: usize,
    /// The number of labels.
    pub labels: usize,
    /// The entries of all rows together, if the rows are sparse.
    pub entries: Option<usize>,
}

impl Shape {
    /// The shape of dense examples.
    pub const fn dense(rows: usize, features: usize, labels: usize) -> Self {
        Self {
            rows,
            features,
            labels,
            entries: None,
        }
    }

    /// The shape of sparse examples, with `entries` entries in all.
    pub const fn sparse(rows: usize, features: usize, labels: usize, entries: usize) -> Self {
        Self {
            rows,
            features,
            labels,
            entries: Some(entries),
        }
    }
}
