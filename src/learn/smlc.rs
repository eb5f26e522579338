//! Similarity-based multi-label classification: a label's score is the share of a row's similarity
//! that goes to training rows with that label.

use super::fit::{Fit, block};
use super::format::write_floats;
use super::memory::{carve, cast, fill, from_mut, grid, rows};
use super::model::Scratch;
use super::{Examples, Info, Kernel, Rule, threshold};
use crate::ErrorKind;
use crate::metrics::totals::section::Reading;
use crate::num::sure::Sure;
use crate::{Evaluator, Metric, default_words};

const GAMMAS: [f32; 8] = [1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0];
const DEGREES: [u32; 8] = [2, 4, 6, 8, 12, 16, 24, 32];

/// The leave-one-out scores, and scratch to judge them and to fit the threshold.
pub(super) fn sizes(info: &Info) -> [usize; 3] {
    [
        grid::<f32>(info.rows, info.labels),
        grid::<u64>(1, default_words(info.labels)),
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
            let mut scratch = Scratch::new(info, block(info), memory).sure();
            scratch.score(info, &sections, queries, Some(start));
            fill(scores, scratch.scores.iter().copied());
        },
    )
}

/// The exact sum over the rows, as an evaluator keeps it.
fn total_average_precision(examples: &Examples, scores: &[f32], memory: &mut [u64]) -> u128 {
    let mut total = || {
        let mut evaluator =
            Evaluator::new(&mut *memory, examples.labels, &crate::Options::new()).ok()?;
        // The truth has been checked, and scores are finite.
        evaluator.update(examples.truth, scores).ok()?;
        match evaluator.read(Metric::AveragePrecision, None).ok()? {
            Reading::Mean(mean) => mean
                .sum()
                .first_chunk()
                .map(|&[low, high]| u128::from(high) << 64 | u128::from(low)),
            Reading::Other { .. } => None,
        }
    };
    total().sure()
}

/// Writes the labels of the last rows of the model `info`.
pub(super) fn append_labels(info: &Info, examples: &Examples, model: &mut [u8]) {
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
    if info.rule == Rule::SetSize {
        fill(
            from_mut(sections.tags, start),
            rows(examples.truth, info.labels).map(size),
        );
    }
}
