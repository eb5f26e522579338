//! Prediction from a model's bytes.

use super::expansion::{Expansion, apply_kernel, apply_relative_kernel};
use super::format::{Sections, Word};
use super::memory::{
    addressable, carve, cast, fill, first, first_mut, grid, groups, room_for, round_up, row,
    row_mut, rows, rows_mut,
};
use super::scaling::Scaler;
use super::stored::{Stored, is_well_formed, measure_sizes};
use super::{Features, Info, Kernel, Learner, Rule, mlknn, set_size, threshold};
use crate::ErrorKind::{Corrupted, FeaturesDiffer, MemoryTooSmall, ShapeMismatch};
use crate::Result;
use crate::config::error::require;
use crate::kernel::similarity::{BLOCK, LANES};

/// A trained model, read in place from bytes of any alignment: in RAM, in flash or in a mapped file.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    info: Info,
    bytes: &'a [u8],
}

impl core::fmt::Debug for Model<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("Model").field(&self.info).finish()
    }
}

impl<'a> Model<'a> {
    /// Checks the model that `bytes` begin with, checksum included. What follows it is ignored.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let info = Info::read(bytes)?;
        info.verify(bytes)?;
        require(is_well_formed(&info, info.sections(bytes).rows), Corrupted)?;
        Ok(Self::trusted(info, bytes))
    }

    /// Damaged bytes give wrong scores here, and nothing worse.
    pub(crate) fn trusted(info: Info, bytes: &'a [u8]) -> Self {
        Self {
            info,
            bytes: first(bytes, info.size()),
        }
    }

    /// What the model is.
    pub fn info(&self) -> &Info {
        &self.info
    }

    /// The whole model, to store or send.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The bytes of workspace in which [`predict`](Self::predict) takes `rows` rows at full speed.
    /// It stops growing at 48 rows, and the size for one row serves for any number, more slowly.
    pub fn workspace_size(&self, rows: usize) -> usize {
        let size = |block| room_for(scratch_sizes(&self.info, block));
        // A block that no memory could hold gives way to single rows.
        addressable(size(rows.clamp(1, BLOCK))).unwrap_or_else(|_| size(1))
    }

    /// Every check of [`predict`](Self::predict), from the lengths of its buffers. Returns the
    /// rows that it will take at a time, in their [`workspace_size`](Self::workspace_size).
    pub(crate) fn check(
        &self,
        features: &Features,
        workspace: usize,
        outputs: [usize; 2],
    ) -> Result<usize> {
        let info = &self.info;
        require(features.columns() == info.features, FeaturesDiffer)?;
        let fits = |length| length == 0 || features.rows().checked_mul(info.labels) == Some(length);
        require(outputs.into_iter().all(fits), ShapeMismatch)?;
        let has_room = |&block: &usize| room_for(scratch_sizes(info, block)) <= workspace;
        let blocks = 1..features.rows().clamp(1, BLOCK) + 1;
        Ok(blocks.rev().find(has_room).ok_or(MemoryTooSmall)?)
    }

    /// Writes a score and a prediction (0 or 1) for each label of each row, as an evaluator takes
    /// them. Either output may be empty. Scores are finite, and higher means more relevant.
    pub fn predict(
        &self,
        features: &Features,
        workspace: &mut [u8],
        scores: &mut [f32],
        predictions: &mut [u8],
    ) -> Result<()> {
        let (info, labels) = (&self.info, self.info.labels);
        let block = self.check(features, workspace.len(), [scores.len(), predictions.len()])?;
        let mut scratch = Scratch::new(info, block, workspace)?;

        let sections = info.sections(self.bytes);
        // An output that is not wanted has no blocks.
        let mut score_blocks = rows_mut(scores, block * labels);
        let mut prediction_blocks = rows_mut(predictions, block * labels);
        for index in 0..groups(features.rows(), block) {
            let queries = features.slice(index * block..(index + 1) * block);
            scratch.score(info, &sections, &queries, None);
            let own_scores = first(scratch.scores, queries.rows() * labels);
            if let Some(scores) = score_blocks.next() {
                fill(scores, own_scores.iter().copied());
            }
            let Some(predictions) = prediction_blocks.next() else {
                continue;
            };
            let predictions = rows_mut(predictions, labels);
            for (query, (predictions, scores)) in
                predictions.zip(rows(own_scores, labels)).enumerate()
            {
                let cut = match info.rule {
                    Rule::SetSize => {
                        let similarities = row(scratch.terms, round_up::<LANES>(info.rows), query);
                        let size = set_size::vote(similarities, sections.tags, cast(scratch.votes));
                        set_size::predict_top(scores, size, predictions);
                        continue;
                    }
                    Rule::Threshold => threshold::value(sections.threshold, scores),
                    _ => 0.5,
                };
                fill(
                    predictions,
                    scores.iter().map(|&score| u8::from(score > cut)),
                );
            }
        }
        Ok(())
    }
}

pub(super) fn scratch_sizes(info: &Info, block: usize) -> [usize; 5] {
    let [queries, terms] = match (info.learner, info.kernel) {
        (Learner::Prior, _) => [0, 0],
        (_, Kernel::Linear) => [0, grid::<f32>(block, info.features)],
        _ => measure_sizes(info, block),
    };
    let votes = match info.rule {
        Rule::SetSize => grid::<f32>(1, info.labels + 1),
        _ => grid::<mlknn::Neighbour>(1, info.neighbours),
    };
    let sums = grid::<f32>(block, round_up::<LANES>(info.labels));
    [queries, terms, sums, grid::<f32>(block, info.labels), votes]
}

/// Where a block of rows becomes scores.
#[derive(Default)]
pub(super) struct Scratch<'a> {
    pub queries: &'a mut [f32],
    pub terms: &'a mut [f32],
    sums: &'a mut [f32],
    pub scores: &'a mut [f32],
    /// ML-kNN's neighbours, or the set-size rule's totals.
    votes: &'a mut [u8],
}

impl<'a> Scratch<'a> {
    pub fn new(info: &Info, block: usize, memory: &'a mut [u8]) -> Result<Self> {
        let [queries, terms, sums, scores, votes] = carve(memory, scratch_sizes(info, block))?;
        Ok(Self {
            queries: cast(queries),
            terms: cast(terms),
            sums: cast(sums),
            scores: cast(scores),
            votes,
        })
    }

    /// Fills `self.scores`. If the queries are SMLC's own rows from `first_row` on, each is scored
    /// without itself.
    pub fn score(
        &mut self,
        info: &Info,
        sections: &Sections<&[Word]>,
        queries: &Features,
        first_row: Option<usize>,
    ) {
        let scores = first_mut(self.scores, queries.rows() * info.labels);
        let scaler = Scaler::new(info, sections.scaling);
        let stored = Stored {
            info: *info,
            scaler,
            words: sections.rows,
        };
        let mut stride = info.terms();
        if info.stores_rows() {
            stride = stored.stride();
            stored.measure(queries, info.rows, self.queries, self.terms);
            for (index, measures) in stored.rows_of(self.terms, queries.rows()).enumerate() {
                if info.learner == Learner::MlKnn {
                    let (neighbours, sums) =
                        (cast(self.votes), bytemuck::cast_slice_mut(self.sums));
                    mlknn::score(
                        info,
                        sections,
                        measures,
                        neighbours,
                        sums,
                        row_mut(scores, info.labels, index),
                    );
                } else if info.is_smlc() {
                    apply_relative_kernel(info, measures, first_row.map(|first| first + index));
                } else {
                    apply_kernel(info, measures);
                }
            }
        } else {
            for (query, terms) in queries.iter().zip(rows_mut(self.terms, stride)) {
                scaler.scale(query, terms);
            }
        }
        if info.learner != Learner::MlKnn {
            let expansion = Expansion {
                info,
                weights: sections.weights,
                bias: sections.bias,
            };
            expansion.score(self.terms, stride, self.sums, scores);
        }
    }
}
