//! Similarity-based multi-label classification: a label's score is the share of a row's similarity
//! that goes to training rows with that label.

use super::format::{HEADER_SIZE, Word, integer, write_floats};
use super::memory::{addressable, carve, cast, fill, first_mut, from_mut, grid, rows, sum};
use super::model::{Scratch, scratch_sizes};
use super::scaling::Scaler;
use super::train::{Fit, block};
use super::{Examples, Info, Kernel, Model, Rule, stored, threshold};
use crate::ErrorKind::{self, *};
use crate::Result;
use crate::config::error::require;
use crate::kernel::{self, DenseRows, Tally};

const GAMMAS: [f32; 8] = [1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0];
const DEGREES: [u32; 8] = [2, 4, 6, 8, 12, 16, 24, 32];

/// The leave-one-out scores, and scratch to judge them and to fit the threshold.
pub(super) fn sizes(info: &Info) -> [usize; 3] {
    [
        grid::<f32>(info.rows, info.labels),
        grid::<u64>(1, kernel::tally_words(info.labels)),
        threshold::size(info),
    ]
}

pub(super) fn train(fit: &mut Fit, memory: &mut [u8]) -> Result<(), ErrorKind> {
    let [scores, ranking, regression] = carve(memory, sizes(&fit.info))?;
    let scores = cast(scores);
    append_labels(&fit.info, fit.examples, fit.bytes);

    let polynomial = fit.info.kernel == Kernel::Polynomial;
    let tuned = if polynomial {
        fit.options.degree.is_none()
    } else {
        fit.options.gamma.is_none()
    };
    let share = if tuned {
        1.0 / (GAMMAS.len() + 1) as f32
    } else {
        1.0
    };
    if tuned {
        let mut best = (None, fit.info);
        for (gamma, degree) in GAMMAS.into_iter().zip(DEGREES) {
            if polynomial {
                fit.info.degree = degree;
            } else {
                fit.info.gamma = gamma;
            }
            leave_one_out(fit, share, scores)?;
            let precision = Some(total_average_precision(fit.examples, scores, cast(ranking)));
            if precision > best.0 {
                best = (precision, fit.info);
            }
        }
        fit.info = best.1;
    }
    if fit.info.rule == Rule::Threshold {
        leave_one_out(fit, share, scores)?;
        let section = fit.info.sections_mut(fit.bytes).threshold;
        threshold::fit(&fit.info, fit.examples, scores, regression, section)?;
    }
    Ok(())
}

/// Scores each training row by all the others.
fn leave_one_out(fit: &mut Fit, share: f32, scores: &mut [f32]) -> Result<(), ErrorKind> {
    let (info, sections) = (&fit.info, fit.info.sections(fit.bytes));
    fit.team.stage(share);
    fit.team.each_block(
        &fit.examples.features,
        scores,
        info.labels,
        |start, queries, scores, memory| {
            if let Ok(mut scratch) = Scratch::new(info, block(info), memory) {
                scratch.score(info, &sections, queries, Some(start));
                fill(scores, scratch.scores.iter().copied());
            }
        },
    )
}

fn total_average_precision(examples: &Examples, scores: &[f32], scratch: &mut [u64]) -> u128 {
    let labels = examples.labels;
    let rows = DenseRows {
        rows: examples.features.rows(),
        labels,
        truth: examples.truth,
        truth_stride: labels,
        scores,
        score_stride: labels,
    };
    let mut tally = Tally::default();
    kernel::tally(&rows, 0, scratch, &mut tally);
    tally.average_precision
}

/// Writes the labels of the last rows of the model `info`.
fn append_labels(info: &Info, examples: &Examples, model: &mut [u8]) {
    let sections = info.sections_mut(model);
    let start = info.rows - examples.features.rows();
    write_floats(
        from_mut(sections.weights, start * info.labels),
        examples.truth.iter().map(|&cell| cell.into()),
    );
    let size = |truth: &[u8]| {
        truth
            .iter()
            .map(|&cell| u32::from(cell))
            .sum::<u32>()
            .to_le_bytes()
    };
    fill(
        from_mut(sections.tags, start),
        rows(examples.truth, info.labels).map(size),
    );
}

/// The number of labels whose training rows have the most similarity in total; the least on a tie.
pub(super) fn set_size(similarities: &[f32], sizes: &[Word], totals: &mut [f32]) -> usize {
    totals.fill(0.0);
    for (similarity, &size) in similarities.iter().zip(sizes) {
        if let Some(total) = totals.get_mut(integer(size)) {
            *total += similarity;
        }
    }
    first_highest(totals.iter().enumerate()).unwrap_or(0)
}

/// Predicts the `count` labels that score highest; the lower index on a tie.
pub(super) fn predict_top(scores: &[f32], count: usize, predictions: &mut [u8]) {
    predictions.fill(0);
    for _ in 0..count {
        let open = scores
            .iter()
            .enumerate()
            .zip(&*predictions)
            .filter(|cell| *cell.1 == 0);
        if let Some(cell) =
            first_highest(open.map(|cell| cell.0)).and_then(|label| predictions.get_mut(label))
        {
            *cell = 1;
        }
    }
}

fn first_highest<'a>(values: impl Iterator<Item = (usize, &'a f32)>) -> Option<usize> {
    Some(
        values
            .reduce(|best, next| if next.1 > best.1 { next } else { best })?
            .0,
    )
}

impl<'a> Model<'a> {
    /// The bytes that this SMLC model takes once [`add`](Self::add) has given it `examples`.
    pub fn size_with(&self, examples: &Examples) -> Result<usize> {
        Ok(grown(self.info(), examples)?.size())
    }

    /// Adds examples to the SMLC model at the start of `buffer`, which grows in place. Its scaling,
    /// similarity and threshold stay as they were trained. The workspace is that of predicting one
    /// row. Predicting with the grown model needs a larger one.
    pub fn add(buffer: &'a mut [u8], examples: &Examples, workspace: &mut [u8]) -> Result<Self> {
        let old = *Model::open(buffer)?.info();
        let new = grown(&old, examples)?;
        require(buffer.len() >= new.size(), OutputTooSmall)?;
        let [scaled, ..] = carve(workspace, scratch_sizes(&old, 1))?;

        // Each section moves up by what those before it gain, so the last one goes first.
        let (old_sizes, new_sizes) = (old.section_sizes(), new.section_sizes());
        let (mut old_start, mut new_start) =
            (HEADER_SIZE + sum(old_sizes), HEADER_SIZE + sum(new_sizes));
        for (old_size, new_size) in old_sizes.into_iter().rev().zip(new_sizes.into_iter().rev()) {
            old_start -= old_size;
            new_start -= new_size;
            move_up(from_mut(buffer, old_start), old_size, new_start - old_start);
            from_mut(
                first_mut(buffer, new_start + new_size),
                new_start + old_size,
            )
            .fill(0);
        }
        append_labels(&new, examples, buffer);
        let sections = new.sections_mut(buffer);
        stored::append(
            &new,
            Scaler::new(&new, sections.scaling),
            &examples.features,
            cast(scaled),
            sections.rows,
        );
        Ok(Self::trusted(new, new.seal(buffer)))
    }
}

fn grown(old: &Info, examples: &Examples) -> Result<Info, ErrorKind> {
    require(old.is_smlc(), NotIncremental)?;
    require(examples.features.columns() == old.features, FeaturesDiffer)?;
    require(examples.labels == old.labels, ShapeMismatch)?;
    let new = Info {
        rows: old.rows.saturating_add(examples.features.rows()),
        entries: old
            .entries
            .map(|entries| entries.saturating_add(stored::count_entries(&examples.features))),
        ..*old
    };
    require(new.counts_fit(), SizeOverflow)?;
    addressable(new.size())?;
    Ok(new)
}

/// Moves the first `count` bytes `distance` further on.
#[inline]
fn move_up(bytes: &mut [u8], count: usize, distance: usize) {
    if count <= bytes.len() && distance <= bytes.len() - count {
        bytes.copy_within(..count, distance);
    }
}
