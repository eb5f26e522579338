//! Checks rows of any layout and score type, and turns them into a tile.

use core::ops::Range;

use bytemuck::must_cast_slice_mut;

#[cfg(has_vectors)]
use super::batch::Stream;
use super::batch::{Batch, LabelSets, Matrix, ScoreLayout, SetLayout};
use super::dense::{ReadScores, are_truth, copy_bytes, first_fault, refuse_byte, spread_bits};
use super::lists::{Columns, gather_labels};
use super::score::{Key, Score};
use super::tile::{SLACK, Tile};
use crate::ErrorKind::{self, InvalidPrediction, InvalidTruth};
use crate::Result;
use crate::config::settings::{Built, Policy};
use crate::num::sure::Sure;

/// Which cells to decode, and how.
pub(crate) struct Request {
    pub rows: Range<usize>,
    pub labels: usize,
    /// All the labels; or, where no matrix is a list, a strip that starts at a multiple of 8.
    pub columns: Range<usize>,
    /// A cell is predicted if its key is at least this, unless the batch has predictions.
    pub cut: i64,
    pub allows_missing: bool,
    /// Whether a sparse row's cells must be in the order of their labels.
    pub in_label_order: bool,
    /// A sparse row gets cells for this many of the lowest labels, listed or not.
    pub lowest_labels: u32,
}

/// `Range::len` would link a panic.
impl Request {
    #[inline(always)]
    pub fn row_count(&self) -> usize {
        self.rows.end - self.rows.start
    }

    #[inline(always)]
    fn width(&self) -> usize {
        self.columns.end - self.columns.start
    }
}

/// Rows that can be decoded.
pub(crate) trait Decode {
    /// Fills `tile`. A refusal names no row, and its column is right only for a single row.
    fn decode(&self, reader: impl ReadScores, request: &Request, tile: &mut Tile) -> Result<()>;

    /// Where the truth, scores and predictions lie.
    #[cfg(has_vectors)]
    fn streams(&self, labels: usize) -> [Stream; 3];
}

/// Truth bytes and scores, row after row: a [`Batch`] that links no code for other layouts.
#[derive(Clone, Copy)]
pub(crate) struct DenseRows<'a, S> {
    pub truth: &'a [u8],
    pub scores: &'a [S],
}

impl<S: Score> Decode for DenseRows<'_, S> {
    #[cfg(has_vectors)]
    fn streams(&self, labels: usize) -> [Stream; 3] {
        let truth = Matrix {
            cells: self.truth,
            stride: 0,
        };
        let scores = Matrix {
            cells: self.scores,
            stride: 0,
        };
        [truth.stream(labels), scores.stream(labels), Stream::NONE]
    }

    #[inline(always)]
    fn decode(&self, reader: impl ReadScores, request: &Request, tile: &mut Tile) -> Result<()> {
        if cfg!(has_vectors) && request.width() < request.labels {
            let strip = Batch::new(request.rows.end, LabelSets::bytes(self.truth));
            return strip
                .scores(crate::Scores::dense(self.scores))
                .decode(reader, request, tile);
        }
        debug_assert_eq!(request.columns, 0..request.labels);
        let cells = request.rows.start * request.labels..request.rows.end * request.labels;
        (tile.rows, tile.width) = (request.row_count(), request.labels);
        let (truth, scores) = (self.truth.get(cells.clone()), self.scores.get(cells));
        let (truth, scores) = truth.zip(scores).ok_or(ErrorKind::ShapeMismatch)?;
        tile.has_missing = copy_bytes(truth, tile.truth) > 1;
        check_truth(request, tile)?;
        let keys = must_cast_slice_mut(tile.keys);
        if !reader.read(scores, Key::of(request.cut), keys, tile.predicted) {
            return Err(first_fault(&[], scores));
        }
        finish::<S::Key>(reader, tile);
        Ok(())
    }
}

impl<S: Score> Decode for Batch<'_, S> {
    #[cfg(has_vectors)]
    fn streams(&self, labels: usize) -> [Stream; 3] {
        let of_sets = |sets: Option<LabelSets>| match sets.map(|sets| sets.0) {
            Some(SetLayout::Bytes(matrix)) => matrix.stream(labels),
            Some(SetLayout::Bits(matrix)) => Stream {
                cell_bits: 1,
                ..matrix.stream(labels.div_ceil(8))
            },
            _ => Stream::NONE,
        };
        let scores = match self.scores.map(|scores| scores.0) {
            Some(ScoreLayout::Dense(matrix)) => matrix.stream(labels),
            _ => Stream::NONE,
        };
        [of_sets(Some(self.truth)), scores, of_sets(self.predictions)]
    }

    #[inline(always)]
    fn decode(&self, reader: impl ReadScores, request: &Request, tile: &mut Tile) -> Result<()> {
        (tile.rows, tile.width) = (request.row_count(), request.width());
        tile.first_label = request.columns.start;
        if tile.is_sparse() {
            gather(self, request, tile);
        }
        let (width, cells) = (tile.width, tile.cells());
        let by_label = tile.is_sparse().then_some(&*tile.spare);
        let columns = Columns {
            labels: request.labels,
            by_label: by_label.map(bytemuck::must_cast_slice),
        };
        let truth_bits = decode_sets(self.truth, request, columns, width, tile.truth)?;
        tile.has_missing = truth_bits > 1;
        check_truth(request, tile)?;

        // Given predictions overwrite those of the cut, though their faults come first.
        let keys = must_cast_slice_mut(tile.keys);
        let scored = match self.scores {
            Some(scores) => decode_scores(
                reader,
                scores.0,
                request,
                columns,
                width,
                keys,
                tile.predicted,
            ),
            None => Ok(()),
        };
        if let Some(sets) = self.predictions
            && decode_sets(sets, request, columns, width, tile.predicted)? > 1
        {
            return Err(refuse_byte(
                tile.predicted.get(..cells).sure(),
                false,
                InvalidPrediction,
            ));
        }
        scored?;
        finish::<S::Key>(reader, tile);
        Ok(())
    }
}

#[inline(always)]
fn check_truth(request: &Request, tile: &Tile) -> Result<()> {
    if !tile.has_missing {
        return Ok(());
    }
    let truth = tile.truth.get(..tile.cells()).sure();
    let allows_missing = Built::HAS_MISSING_TRUTH && request.allows_missing;
    if allows_missing && are_truth(truth) {
        return Ok(());
    }
    Err(refuse_byte(truth, allows_missing, InvalidTruth))
}

#[inline(always)]
fn finish<K: Key>(reader: impl ReadScores, tile: &mut Tile) {
    let slack = tile.cells()..tile.cells() + SLACK;
    if SLACK > 0 {
        tile.truth.get_mut(slack).sure().fill(0);
    }
    if Built::HAS_MISSING_TRUTH && tile.has_missing {
        let truth = tile.truth.get(..tile.cells() + SLACK).sure();
        reader.hide_missing::<K>(truth, must_cast_slice_mut(tile.keys), tile.predicted);
    }
}

/// Chooses the cells of a sparse row.
#[inline(always)]
fn gather<'a, S: Score>(batch: &Batch<'a, S>, request: &Request, tile: &mut Tile) {
    let of_sets = |sets: LabelSets<'a>| match sets.0 {
        SetLayout::Lists(lists) => Some(lists),
        _ => None,
    };
    let of_scores = batch.scores.and_then(|scores| match scores.0 {
        ScoreLayout::Sparse(lists, _) => Some(lists),
        ScoreLayout::Dense(_) => None,
    });
    let lists = [
        of_scores,
        of_sets(batch.truth),
        batch.predictions.and_then(of_sets),
    ];
    // Faulty offsets are refused when their list is decoded.
    let lists = lists.map(|lists| {
        let listed = lists.and_then(|lists| lists.row(request.rows.start, lists.labels).ok());
        listed.unwrap_or(&[])
    });
    let (lowest, in_order) = (request.lowest_labels, request.in_label_order);
    gather_labels(tile, request.labels, lists, lowest, in_order);
}

/// Calls `visit` with each unbroken run of the requested cells, and its place in the tile.
#[inline(always)]
fn for_each_run<T>(matrix: Matrix<T>, request: &Request, mut visit: impl FnMut(&[T], usize)) {
    let (labels, width) = (request.labels, request.width());
    let is_unbroken = matrix.stride(labels) == width;
    let (runs, length) = if is_unbroken {
        (1, request.row_count() * width)
    } else {
        (request.row_count(), width)
    };
    let columns = request.columns.start..request.columns.start + length;
    for run in 0..runs {
        visit(
            matrix.part(request.rows.start + run, labels, columns.clone()),
            run * width,
        );
    }
}

/// Writes a byte for each cell, and gives the bits that any of them has.
#[inline(always)]
fn decode_sets(
    sets: LabelSets,
    request: &Request,
    columns: Columns,
    width: usize,
    bytes: &mut [u8],
) -> Result<u8> {
    let (mut bits, rows) = (0, request.rows.clone().enumerate());
    match sets.0 {
        SetLayout::Bytes(matrix) => for_each_run(
            matrix,
            request,
            #[inline(always)]
            |run, at| bits |= copy_bytes(run, bytes.get_mut(at..).sure()),
        ),
        SetLayout::Bits(matrix) => {
            let part = request.columns.start / 8..request.columns.end.div_ceil(8);
            for (index, row) in rows {
                let packed = matrix.part(row, request.labels.div_ceil(8), part.clone());
                spread_bits(packed, width, bytes.get_mut(index * width..).sure());
            }
        }
        SetLayout::Lists(lists) => {
            bytes.get_mut(..request.row_count() * width).sure().fill(0);
            for (index, row) in rows {
                let bytes = bytes.get_mut(index * width..).sure();
                let listed = lists.row(row, lists.labels)?;
                // What this writes past the row is 0.
                if SLACK > 0
                    && let Some(&start) = lists.offsets.get(row)
                    && let Some(bits) =
                        columns.bits(lists.labels.get(start as usize..).sure(), listed.len())
                {
                    spread_bits(&bits.to_le_bytes(), width, bytes.get_mut(..32).sure());
                } else {
                    columns.mark(listed, bytes)?;
                }
            }
        }
    }
    Ok(bits)
}

#[inline(always)]
fn decode_scores<S: Score>(
    reader: impl ReadScores,
    scores: ScoreLayout<S>,
    request: &Request,
    columns: Columns,
    width: usize,
    keys: &mut [S::Key],
    predicted: &mut [u8],
) -> Result<()> {
    let cut = Key::of(request.cut);
    match scores {
        ScoreLayout::Dense(matrix) => {
            let mut are_numbers = true;
            for_each_run(
                matrix,
                request,
                #[inline(always)]
                |run, at| {
                    let (keys, predicted) = (keys.get_mut(at..), predicted.get_mut(at..));
                    are_numbers &= reader.read(run, cut, keys.sure(), predicted.sure());
                },
            );
            if !are_numbers {
                return Err(first_fault(
                    &[],
                    matrix.span(request.rows.clone(), request.labels),
                ));
            }
        }
        ScoreLayout::Sparse(lists, values) => {
            let cells = request.row_count() * width;
            keys.get_mut(..cells).sure().fill(Key::UNLISTED);
            predicted.get_mut(..cells).sure().fill(0);
            for (index, row) in request.rows.clone().enumerate() {
                let entries = (lists.row(row, lists.labels)?, lists.row(row, values)?);
                let keys = keys.get_mut(index * width..).sure();
                columns.score(
                    entries,
                    cut,
                    keys,
                    predicted.get_mut(index * width..).sure(),
                )?;
            }
        }
    }
    Ok(())
}
