//! The predictor that SMLC, Rank-SVM, kernel ridge and logistic regression share:
//! f(x) = Σ Φ(x, x_j) A_j + b.

use super::exponential::falling;
use super::format::{Word, floats};
use super::memory::{fill, first, round_up, row, rows, rows_mut, set};
use super::vector::{apply, larger, reduce, saturate, smaller};
use super::{Info, Kernel, Learner};
use crate::kernel::cpu::vectorized;
use crate::kernel::similarity::{DOT, LANES, Product};
use crate::num::sure::Sure;

/// Smaller similarities count as 0, which keeps slow denormal numbers out of the products.
const NEGLIGIBLE: f32 = 1e-18;

/// Turns what [`Stored::measure`](super::stored::Stored::measure) gives into kernel values.
pub(super) fn apply_kernel(info: &Info, measures: &mut [f32]) {
    match info.kernel {
        Kernel::Polynomial => power(measures, info.coef0, 1.0, info.degree),
        Kernel::Rbf | Kernel::Laplacian => decay(info, measures, 0.0),
        _ => {}
    }
}

/// Turns measures into SMLC's similarities, scaled to a largest magnitude of 1: as they are, the
/// polynomial would overflow and the exponential vanish. The row `left_out` gets none.
pub(super) fn apply_relative_kernel(info: &Info, measures: &mut [f32], left_out: Option<usize>) {
    let leave_out = |measures: &mut [f32], value| {
        if let Some(row) = left_out {
            set(measures, row, value);
        }
    };
    if info.kernel == Kernel::Polynomial {
        leave_out(measures, -info.coef0);
        let largest = reduce(
            measures,
            f32::MIN_POSITIVE,
            |dot| (dot + info.coef0).abs(),
            larger,
        );
        power(measures, info.coef0, largest, info.degree);
    } else {
        leave_out(measures, f32::MAX);
        let nearest = reduce(measures, f32::MAX, |distance| distance, smaller);
        decay(info, measures, nearest);
    }
    leave_out(measures, 0.0);
}

/// Turns distances beyond `origin` into the RBF or Laplacian kernel's values.
pub(super) fn decay(info: &Info, distances: &mut [f32], origin: f32) {
    let rate = smaller(info.gamma / info.mean_distance, f32::MAX);
    vectorized(
        #[inline(always)]
        || {
            for distance in distances {
                *distance = falling(rate * (*distance - origin));
            }
        },
    );
}

/// ((dot + `constant`) / `unit`) ^ `degree`, by squaring a panel at a time.
fn power(dots: &mut [f32], constant: f32, unit: f32, degree: u32) {
    let flush = |value: f32| if value.abs() < NEGLIGIBLE { 0.0 } else { value };
    for dots in rows_mut(dots, LANES) {
        let mut bases = [0.0; LANES];
        fill(
            &mut bases,
            dots.iter().map(|dot| flush((dot + constant) / unit)),
        );
        let mut powers = bases;
        // Only a forged model has degree 0, which counts as 1.
        for bit in (0..degree.max(1).ilog2()).rev() {
            powers = powers.map(|power| flush(power * power));
            if degree >> bit & 1 == 1 {
                powers
                    .iter_mut()
                    .zip(bases)
                    .for_each(|(power, base)| *power = flush(*power * base));
            }
        }
        fill(dots, powers);
    }
}

/// A model's coefficients.
#[derive(Clone, Copy)]
pub(super) struct Expansion<'a> {
    pub info: &'a Info,
    pub weights: &'a [Word],
    pub bias: &'a [Word],
}

impl Expansion<'_> {
    /// Fills `scores` from rows of terms that are `stride` apart. `sums` has as many rows, of whole
    /// panels of labels.
    pub fn score(&self, terms: &[f32], stride: usize, sums: &mut [f32], scores: &mut [f32]) {
        let (labels, depth) = (self.info.labels, self.info.terms());
        let width = round_up::<LANES>(labels);
        let product = Product {
            rows: scores.len().checked_div(labels).sure(),
            columns: labels,
            depth,
            left: terms,
            left_row: stride,
            left_step: 1,
            right: self.weights,
            right_panel: LANES,
            right_step: labels,
        };
        product.compute::<DOT>(sums, width);
        for (index, (scores, sums)) in rows_mut(scores, labels).zip(rows(sums, width)).enumerate() {
            let divisor = if self.info.is_smlc() {
                similarity_total(first(row(terms, stride, index), depth))
            } else {
                1.0
            };
            let values = sums.iter().zip(floats(self.bias));
            fill(
                scores,
                values.map(|(sum, bias)| saturate(sum / divisor + bias, f32::MAX)),
            );
            if self.info.learner == Learner::Logistic {
                apply(scores, |margin| 1.0 / (1.0 + libm::expf(-margin)));
            }
        }
    }
}

/// An odd power can be negative. Dividing by magnitudes keeps the labels' order even then.
fn similarity_total(similarities: &[f32]) -> f32 {
    larger(reduce(similarities, 0.0, f32::abs, |a, b| a + b), 1.0)
}
