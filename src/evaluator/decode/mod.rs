//! Checks one row of any layout and score type, and turns it into the cells and keys of a [`Row`].

mod decide;
mod plain;

use bytemuck::cast_slice_mut;

use super::layout::Config;
use crate::ErrorKind::{
    self, DuplicateIndex, InvalidPrediction, InvalidTruth, LabelOutOfRange, NanScore,
};
use crate::input::batch::{ScoreLayout, SetLayout};
use crate::input::score::Keyed;
use crate::kernel::Overlap;
use crate::metrics::row::{PREDICTED, RELEVANT, Row, UNKNOWN, UNKNOWN_KEY, UNLISTED_KEY, label_of};
use crate::metrics::totals::split_mut;
use crate::num::heap::sort_by_key;
use crate::{Batch, LabelSets, MISSING, Result, Score, ScoreType, kernel};

/// The scratch of a [`Decoder`] that leaves `spare` words for ranking the row.
pub(super) fn scratch_words(labels: usize, spare: usize) -> usize {
    labels + labels.div_ceil(2) + spare.max(labels.div_ceil(2))
}

/// Refuses the first byte that is neither 0 nor 1, nor `MISSING` where that is allowed.
#[inline(always)]
pub(super) fn check_bytes(bytes: &[u8], allow_missing: bool, kind: ErrorKind) -> Result<()> {
    let is_bad = |&byte: &u8| byte > 1 && !(allow_missing && byte == MISSING);
    first_fault(bytes, is_bad, kind)
}

/// Refuses the first NaN.
#[inline(always)]
pub(super) fn check_scores<S: Score>(scores: &[S]) -> Result<()> {
    first_fault(scores, |&score| Keyed::is_nan(score), NanScore)
}

#[inline(always)]
fn first_fault<T>(cells: &[T], is_bad: impl Fn(&T) -> bool, kind: ErrorKind) -> Result<()> {
    // The fold has no early exit, so it vectorises.
    if cells.iter().fold(false, |any, cell| any | is_bad(cell)) {
        return Err(kind.in_column(cells.iter().position(is_bad).unwrap_or(0)));
    }
    Ok(())
}

/// A row under construction. A dense row has a cell for every label, in order; a sparse one has
/// cells only for the labels that its lists name.
pub(super) struct Decoder<'a> {
    config: Config<'a>,
    keys: &'a mut [i64],
    cells: &'a mut [u32],
    /// In a sparse row, each label's index in `cells`. It is never cleared: an entry counts only
    /// if its cell points back at it (Briggs and Torczon). Later steps reuse the words.
    spare: &'a mut [u64],
    length: usize,
    sparse: bool,
    score_type: Option<ScoreType>,
    unknown: u32,
    overlap: Overlap,
}

impl<'a> Decoder<'a> {
    pub fn new(config: Config<'a>, scratch: &'a mut [u64]) -> Self {
        let labels = config.settings.labels();
        let spare = scratch.len().saturating_sub(labels + labels.div_ceil(2));
        let [keys, cells, spare] = split_mut(scratch, [labels, labels.div_ceil(2), spare]);
        let cells = cast_slice_mut(cells).get_mut(..labels).unwrap_or_default();
        Self {
            config,
            keys: cast_slice_mut(keys),
            cells,
            spare,
            length: 0,
            sparse: false,
            score_type: None,
            unknown: 0,
            overlap: Overlap::default(),
        }
    }

    /// Decodes a row of truth bytes and dense scores.
    pub fn dense<S: Score>(&mut self, truth: &[u8], scores: &[S]) -> Result<()> {
        if const { kernel::HAS_VECTORS } && self.try_plain(truth, scores) {
            return Ok(());
        }
        kernel::vectorized(
            #[inline(always)]
            || {
                self.start_dense();
                self.mark_bytes(truth, RELEVANT)?;
                self.dense_scores(scores)
            },
        )?;
        self.finish(true);
        Ok(())
    }

    /// Decodes one row of any batch.
    pub fn any<S: Score>(&mut self, batch: &Batch<S>, row: usize) -> Result<()> {
        let sparse = batch.truth.is_sparse()
            && batch.scores.is_none_or(|scores| scores.is_sparse())
            && batch.predictions.is_none_or(|sets| sets.is_sparse());
        self.mark(batch.truth, batch.predictions, row, sparse)?;
        match batch.scores.map(|scores| scores.0) {
            Some(ScoreLayout::Dense(grid)) => kernel::vectorized(
                #[inline(always)]
                || self.dense_scores(grid.row(row, self.keys.len())),
            )?,
            Some(ScoreLayout::Sparse(lists, values)) => {
                self.sparse_scores(lists.row(row, lists.labels)?, lists.row(row, values)?)?
            }
            None => {}
        }
        self.finish(batch.predictions.is_none());
        Ok(())
    }

    #[inline(always)]
    fn start_dense(&mut self) {
        (self.length, self.sparse, self.score_type) = (self.cells.len(), false, None);
        self.cells
            .iter_mut()
            .zip(0..)
            .for_each(|(cell, label)| *cell = label);
    }

    /// Starts a row with its truth and predictions.
    fn mark(
        &mut self,
        truth: LabelSets,
        predictions: Option<LabelSets>,
        row: usize,
        sparse: bool,
    ) -> Result<()> {
        kernel::vectorized(
            #[inline(always)]
            || {
                if sparse {
                    (self.length, self.sparse, self.score_type) = (0, true, None);
                } else {
                    self.start_dense();
                }
                let labels = self.cells.len();
                for (sets, flag) in [(Some(truth), RELEVANT), (predictions, PREDICTED)] {
                    match sets.map(|sets| sets.0) {
                        Some(SetLayout::Bytes(grid)) => {
                            self.mark_bytes(grid.row(row, labels), flag)?
                        }
                        Some(SetLayout::Bits(grid)) => {
                            self.mark_bits(grid.row(row, labels.div_ceil(8)), flag)
                        }
                        Some(SetLayout::Lists(lists)) => {
                            self.mark_listed(lists.row(row, lists.labels)?, flag)?
                        }
                        None => {}
                    }
                }
                Ok(())
            },
        )
    }

    #[inline(always)]
    fn mark_bytes(&mut self, bytes: &[u8], flag: u32) -> Result<()> {
        match flag {
            RELEVANT => check_bytes(bytes, self.config.settings.missing_truth(), InvalidTruth)?,
            _ => check_bytes(bytes, false, InvalidPrediction)?,
        }
        for (cell, &byte) in self.cells.iter_mut().zip(bytes) {
            *cell |= if byte == 1 { flag } else { 0 } | if byte == MISSING { UNKNOWN } else { 0 };
        }
        Ok(())
    }

    #[inline(always)]
    fn mark_bits(&mut self, bytes: &[u8], flag: u32) {
        for (cells, &byte) in self.cells.chunks_mut(8).zip(bytes) {
            for (bit, cell) in cells.iter_mut().enumerate() {
                *cell |= flag * (u32::from(byte) >> bit & 1);
            }
        }
    }

    fn mark_listed(&mut self, labels: &[u32], flag: u32) -> Result<()> {
        for &label in labels {
            match self.cell(label) {
                Some((cell, _)) if *cell & flag == 0 => *cell |= flag,
                Some(_) => return Err(DuplicateIndex.in_column(label as usize)),
                None => return Err(LabelOutOfRange.in_column(label as usize)),
            }
        }
        Ok(())
    }

    /// A label's cell and key, which a sparse row creates on first use. `None` if out of range.
    #[inline]
    fn cell(&mut self, label: u32) -> Option<(&mut u32, &mut i64)> {
        let mut index = label as usize;
        if self.sparse && index < self.cells.len() {
            let slot: &mut u32 = cast_slice_mut(self.spare).get_mut(index)?;
            let cell = self.cells.get(..self.length)?.get(*slot as usize);
            if cell.is_none_or(|&cell| label_of(cell) != index) {
                *self.cells.get_mut(self.length)? = label;
                *self.keys.get_mut(self.length)? = UNLISTED_KEY;
                *slot = self.length as u32;
                self.length += 1;
            }
            index = *slot as usize;
        }
        self.cells.get_mut(index).zip(self.keys.get_mut(index))
    }

    #[inline(always)]
    fn dense_scores<S: Score>(&mut self, scores: &[S]) -> Result<()> {
        self.score_type = Some(S::TYPE);
        self.keys
            .iter_mut()
            .zip(scores)
            .for_each(|(key, score)| *key = score.key().into());
        check_scores(scores)
    }

    fn sparse_scores<S: Score>(&mut self, labels: &[u32], scores: &[S]) -> Result<()> {
        self.score_type = Some(S::TYPE);
        if !self.sparse {
            self.keys.fill(UNLISTED_KEY);
        }
        for (&label, &score) in labels.iter().zip(scores) {
            match self.cell(label) {
                Some(_) if Keyed::is_nan(score) => return Err(NanScore.in_column(label as usize)),
                Some((_, key @ &mut UNLISTED_KEY)) => *key = score.key().into(),
                Some(_) => return Err(DuplicateIndex.in_column(label as usize)),
                None => return Err(LabelOutOfRange.in_column(label as usize)),
            }
        }
        Ok(())
    }

    /// Removes the labels without truth from the row, predicts if asked to, and counts the cells.
    fn finish(&mut self, predict: bool) {
        let settings = self.config.settings;
        kernel::vectorized(
            #[inline(always)]
            || {
                if settings.missing_truth() && !self.sparse {
                    for (cell, key) in self.cells.iter_mut().zip(self.keys.iter_mut()) {
                        let unknown = *cell & UNKNOWN != 0;
                        *key = if unknown { UNKNOWN_KEY } else { *key };
                        *cell &= if unknown { !PREDICTED } else { !0 };
                    }
                }
                match (self.score_type.filter(|_| predict), settings.top()) {
                    (Some(score_type), None) => self.predict_by_threshold(score_type),
                    (Some(_), Some(k)) => self.predict_top(k as usize),
                    (None, _) => {}
                }
                self.count();
            },
        );
    }

    #[inline(always)]
    fn count(&mut self) {
        let (mut unknown, mut overlap) = (0, Overlap::default());
        for &cell in self.cells.get(..self.length).unwrap_or_default() {
            unknown += u32::from(cell & UNKNOWN != 0);
            overlap.count(cell & RELEVANT != 0, cell & PREDICTED != 0);
        }
        (self.unknown, self.overlap) = (unknown, overlap);
    }

    /// Puts a sparse row's cells in label order, as a dense row's are.
    pub fn sort_by_label(&mut self) {
        if !self.sparse {
            return;
        }
        let (Some(cells), Some(keys)) = (
            self.cells.get_mut(..self.length),
            self.keys.get_mut(..self.length),
        ) else {
            return;
        };
        let origins: &mut [u32] = cast_slice_mut(self.spare)
            .get_mut(..cells.len())
            .unwrap_or_default();
        origins
            .iter_mut()
            .zip(0..)
            .for_each(|(origin, index)| *origin = index);
        sort_by_key(origins, |&index| {
            cells.get(index as usize).map(|&cell| label_of(cell))
        });
        // Follows each cycle of the permutation, and marks the places that it has settled.
        for start in 0..cells.len() {
            let mut place = start;
            while let Some(origin) = origins.get_mut(place) {
                let origin = core::mem::replace(origin, place as u32) as usize;
                let pair = [place, origin];
                match (cells.get_disjoint_mut(pair), keys.get_disjoint_mut(pair)) {
                    (Ok([cell, other_cell]), Ok([key, other_key])) if origin != start => {
                        core::mem::swap(cell, other_cell);
                        core::mem::swap(key, other_key);
                    }
                    _ => break,
                }
                place = origin;
            }
        }
    }

    /// The row, and scratch for ranking it.
    pub fn row(&mut self) -> (Row<'_>, &mut [u64]) {
        let cells = self.cells.get(..self.length).unwrap_or_default();
        let labels = self.cells.len() as u32;
        let row = Row {
            cells,
            keys: self.keys.get(..self.length).unwrap_or_default(),
            score_type: self.score_type,
            absent: labels - cells.len() as u32,
            known: labels - self.unknown,
            relevant: self.overlap.relevant,
            predicted: self.overlap.predicted,
            hits: self.overlap.hits,
        };
        (row, self.spare)
    }
}
