//! The learned threshold of SMLC and Rank-SVM: t(x) = ⟨w, f(x)⟩ + b.

use super::format::{Word, floats, write_floats};
use super::memory::{at, carve, cast, column, fill, grid, room_for, rows, take};
use super::vector::{dot, saturate};
use super::{Examples, Info};
use crate::ErrorKind;
use crate::input::score::Keyed;

/// The threshold for a row with these scores.
pub(super) fn value(section: &[Word], scores: &[f32]) -> f32 {
    let terms = floats(section).zip(scores.iter().chain(&[1.0]));
    terms.fold(0.0, |sum, (weight, score)| sum + weight * score)
}

/// A label's score, and 1 if it is relevant.
type Cell = [f32; 2];

fn sizes(info: &Info) -> [usize; 3] {
    [
        grid::<f64>(1, info.rows),
        grid::<Cell>(1, info.labels),
        grid::<f64>(5, info.labels),
    ]
}

/// The bytes that [`fit`] needs.
pub(super) fn size(info: &Info) -> usize {
    room_for(sizes(info))
}

/// Fits the threshold by ridge regression to each training row's best cut.
pub(super) fn fit(
    info: &Info,
    examples: &Examples,
    scores: &[f32],
    memory: &mut [u8],
    section: &mut [Word],
) -> Result<(), ErrorKind> {
    let [cuts, cells, vectors] = carve(memory, sizes(info))?;
    let (cuts, cells, mut vectors) = (cast::<f64>(cuts), cast::<Cell>(cells), cast::<f64>(vectors));
    let (labels, count) = (info.labels, info.rows as f64);
    let [means, weights, residual, direction, image] = [(); 5].map(|()| take(&mut vectors, labels));

    fill(
        means,
        (0..labels).map(|label| column(scores, labels, label).map(f64::from).sum::<f64>() / count),
    );
    let means = &*means;
    let design = || {
        rows(scores, labels).map(|row| {
            row.iter()
                .zip(means)
                .map(|(&score, mean)| f64::from(score) - mean)
        })
    };
    let ridge = design().map(|row| dot(row.clone(), row)).sum::<f64>() / labels as f64;

    // A cut beyond all of a row's scores has no gap to halve, so it keeps a score's usual spread.
    let margin = libm::sqrt(ridge / count).max(1e-3);
    for ((cut, scores), truth) in cuts
        .iter_mut()
        .zip(rows(scores, labels))
        .zip(rows(examples.truth, labels))
    {
        fill(
            cells,
            scores
                .iter()
                .zip(truth)
                .map(|(&score, &relevant)| [score, relevant.into()]),
        );
        *cut = best_cut(cells, margin);
    }
    let mean_cut = cuts.iter().sum::<f64>() / count;

    // Conjugate gradients need no matrix of labels by labels. This ridge keeps the condition number
    // below labels + 1, and leaves few eigenvalues large.
    let add = |sums: &mut [f64], factor: f64, values: &mut dyn Iterator<Item = f64>| {
        sums.iter_mut()
            .zip(values)
            .for_each(|(sum, value)| *sum += factor * value);
    };
    weights.fill(0.0);
    residual.fill(0.0);
    design()
        .zip(&*cuts)
        .for_each(|(mut row, cut)| add(residual, cut - mean_cut, &mut row));
    fill(direction, residual.iter().copied());
    let squared = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>();
    let mut error = squared(residual);
    let enough = error * 1e-16;
    for _ in 0..100 {
        if error <= enough {
            break;
        }
        fill(image, direction.iter().map(|value| ridge * value));
        design()
            .for_each(|mut row| add(image, dot(row.clone(), direction.iter().copied()), &mut row));
        let step = error / dot(direction.iter().copied(), image.iter().copied());
        add(weights, step, &mut direction.iter().copied());
        add(residual, -step, &mut image.iter().copied());
        let previous = core::mem::replace(&mut error, squared(residual));
        direction
            .iter_mut()
            .zip(&*residual)
            .for_each(|(value, residual)| *value = residual + error / previous * *value);
    }
    let constant = mean_cut - dot(weights.iter().copied(), means.iter().copied());
    write_floats(
        section,
        weights
            .iter()
            .chain([&constant])
            .map(|&value| saturate(value as f32, f32::MAX)),
    );
    Ok(())
}

/// The middle of the highest gap between scores at which the fewest labels are misclassified.
fn best_cut(cells: &mut [Cell], margin: f64) -> f64 {
    crate::num::heap::sort_by_key(cells, |&[score, _]| -score.key());
    let [highest, _] = at(cells, 0);
    let (mut best, mut best_gain, mut gain) = (f64::from(highest) + margin, 0, 0);
    for (index, &[score, relevant]) in cells.iter().enumerate() {
        gain += if relevant > 0.0 { 1 } else { -1 };
        let next = cells.get(index + 1).map(|&[next, _]| next);
        if gain > best_gain && next != Some(score) {
            let score = f64::from(score);
            best = next.map_or(score - margin, |next| (score + f64::from(next)) / 2.0);
            best_gain = gain;
        }
    }
    best
}
