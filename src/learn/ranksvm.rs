//! Rank-SVM (Elisseeff and Weston, 2001), solved by block-coordinate Frank-Wolfe.
//!
//! The dual has a multiplier for each pair of a relevant and an irrelevant label of each row. Only
//! their signed sums per label (β) and their total per row (a) are kept.

use core::convert::identity;

use super::expansion::apply_kernel;
use super::fit::{Fit, stored};
use super::format::write_floats;
use super::memory::{
    at, carve, cast, column, fill, first, grid, row, row_mut, rows, rows_mut, take, update,
};
use super::scaling::Scaler;
use super::vector::{add_multiple, apply, dot, inner_product, squared_length};
use super::{Features, Info, Kernel, Options, threshold};
use crate::ErrorKind::{self, IllConditioned};
use crate::config::error::require;
use crate::kernel::cpu::vectorized;
use crate::num::sure::Sure;

/// Whether to keep each label's weight vector, and no kernel values: an epoch then takes time in
/// proportion to the rows, not to their square.
fn keeps_weights(info: &Info) -> bool {
    info.kernel == Kernel::Linear && info.features < info.rows
}

/// The rows of the kernel matrix that are computed only once.
fn cached_rows(info: &Info, options: &Options) -> usize {
    if keeps_weights(info) {
        return 0;
    }
    options
        .cache_size
        .checked_div(grid::<f32>(1, info.rows))
        .sure()
        .min(info.rows)
}

pub(super) fn sizes(info: &Info, options: &Options) -> [usize; 9] {
    let per_label = grid::<f32>(info.rows, info.labels);
    let cache = grid::<f32>(cached_rows(info, options), info.rows);
    [
        cache,
        per_label,
        per_label,
        per_label,
        grid::<f64>(1, info.rows),
        grid::<u32>(1, info.rows),
        grid::<f32>(4, info.labels),
        grid::<f32>(keeps_weights(info).into(), info.features + 1),
        threshold::size(info),
    ]
}

pub(super) fn train(fit: &mut Fit, memory: &mut [u8]) -> Result<(), ErrorKind> {
    let (info, examples, options) = (fit.info, fit.examples, fit.options);
    let [cache, beta, outputs, training_scores, rest @ ..] = carve(memory, sizes(&info, options))?;
    let [totals, order, vectors, scaled, regression] = rest;
    let (cache, order) = (cast::<f32>(cache), cast::<u32>(order));
    let (beta, mut vectors) = (cast(beta), cast(vectors));
    let [scores, corner, rivals, beaten] = [(); 4].map(|()| take(&mut vectors, info.labels));
    let stored = stored(&info, fit.bytes, fit.spare_rows);
    let mut dual = Dual {
        rows: info.rows,
        features: &examples.features,
        scaler: stored.scaler,
        scaled: cast(scaled),

        truth: examples.truth,
        cost: options.cost.into(),
        beta,
        outputs: cast(outputs),
        totals: cast(totals),
        scores,
        corner,
        rivals,
        beaten: bytemuck::cast_slice_mut(beaten),
    };
    dual.beta.fill(0.0);
    dual.outputs.fill(0.0);
    dual.totals.fill(0.0);

    // Adding 1 to the kernel gives each label a bias.
    let finish_row = |measures: &mut [f32]| {
        apply_kernel(&info, measures);
        apply(measures, |value| value + 1.0);
    };
    let cached = examples.features.slice(0..cached_rows(&info, options));
    fit.team.stage(0.1);
    fit.team
        .each_block(&cached, cache, info.rows, |_, queries, cache, scratch| {
            for (measures, cache) in stored
                .measure_in(queries, info.rows, scratch)
                .zip(rows_mut(cache, info.rows))
            {
                finish_row(measures);
                fill(cache, measures.iter().copied());
            }
        })?;

    fit.team.stage(0.9);
    fill(order, 0..u32::MAX);
    let (mut random, tolerance) = (0, f64::from(options.tolerance));
    fit.info.converged = false;
    let mut done = 0.0;
    while !fit.info.converged && fit.info.epochs < options.max_epochs {
        shuffle(order, &mut random);
        for (visited, &index) in order.iter().enumerate() {
            let index = index as usize;
            if visited % 256 == 0 {
                fit.team.report(done)?;
            }
            let Some(slope) = dual.aim(index) else {
                continue;
            };
            if keeps_weights(&info) {
                dual.step(index, slope, None);
            } else if index < cached.rows() {
                dual.step(index, slope, Some(row(cache, info.rows, index)));
            } else {
                for measures in stored.measure_in(
                    &examples.features.slice(index..index + 1),
                    info.rows,
                    fit.team.scratch(),
                ) {
                    finish_row(measures);
                    dual.step(index, slope, Some(measures));
                }
            }
        }
        let (objective, gap) = dual.objective_and_gap();
        require(objective.is_finite() && gap.is_finite(), IllConditioned)?;
        let duality_gap = if objective > 0.0 && gap > 0.0 {
            gap / objective
        } else {
            0.0
        };
        fit.info.converged = duality_gap <= tolerance;
        fit.info.epochs += 1;
        (fit.info.objective, fit.info.duality_gap) = (objective as f32, duality_gap as f32);
        // The gap shrinks about as 1 / epochs.
        done = (tolerance / duality_gap)
            .min(1.0)
            .max(f64::from(fit.info.epochs) / f64::from(options.max_epochs)) as f32;
    }

    let scores = cast(training_scores);
    for (index, scores) in rows_mut(scores, info.labels).enumerate() {
        dual.load_scores(index);
        fill(scores, dual.scores.iter().copied());
    }

    fit.write_weights(beta);
    let sections = info.sections_mut(fit.bytes);
    let bias = |label| column(beta, info.labels, label).map(f64::from).sum::<f64>() as f32;
    write_floats(sections.bias, (0..info.labels).map(bias));

    threshold::fit(&info, examples, scores, regression, sections.threshold)
}

/// Fisher-Yates on a fixed generator, so that training repeats exactly.
fn shuffle(order: &mut [u32], state: &mut u64) {
    let mut rest = order;
    while let Some((last, others)) = rest.split_last_mut() {
        *state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        let pick = ((*state >> 32) * (others.len() as u64 + 1)) >> 32;
        // The last one may pick itself.
        if let Some(other) = others.get_mut(pick as usize) {
            core::mem::swap(last, other);
        }
        rest = others;
    }
}

struct Dual<'a> {
    rows: usize,
    truth: &'a [u8],
    cost: f64,
    features: &'a Features<'a>,
    scaler: Scaler<'a>,
    /// If weights are kept: the current row's scaled features, and a 1 for the bias.
    scaled: &'a mut [f32],
    /// Row by row.
    beta: &'a mut [f32],
    /// Kβ or the weights, label by label, so that a step updates them with whole vectors.
    outputs: &'a mut [f32],
    /// Each row's a.
    totals: &'a mut [f64],
    /// The current row's outputs.
    scores: &'a mut [f32],
    /// The current row's β at the best corner of its feasible set.
    corner: &'a mut [f32],
    /// The current row's irrelevant scores, and how many relevant ones each comes too near.
    rivals: &'a mut [f32],
    beaten: &'a mut [u32],
}

/// How a row's a changes on the way to its corner, and how fast the dual objective starts to rise.
#[derive(Clone, Copy)]
struct Slope {
    total_change: f64,
    gain: f64,
}

impl Dual<'_> {
    fn load_scores(&mut self, index: usize) {
        // Without weights, the outputs are the scores.
        let Some((one, features)) = self.scaled.split_last_mut() else {
            return fill(self.scores, column(self.outputs, self.rows, index));
        };
        self.scaler.scale(self.features.row(index), features);
        *one = 1.0;
        let score = |weights: &[f32]| inner_product(weights, self.scaled, identity);
        fill(
            self.scores,
            rows(self.outputs, self.scaled.len()).map(score),
        );
    }

    /// Sets every pair of the row whose margin is below 1 to its bound. Returns that corner's a.
    fn find_corner(&mut self, index: usize) -> f64 {
        let truth = row(self.truth, self.scores.len(), index);
        self.load_scores(index);
        let irrelevant = truth.iter().filter(|&&cell| cell == 0).count();
        let pairs = irrelevant as f64 * (truth.len() - irrelevant) as f64;
        let bound = if pairs > 0.0 { self.cost / pairs } else { 0.0 };
        fill(
            self.rivals,
            self.scores
                .iter()
                .zip(truth)
                .filter(|cell| *cell.1 == 0)
                .map(|cell| *cell.0),
        );
        self.beaten.fill(0);

        let mut violations = 0.0;
        for ((corner, score), _) in self
            .corner
            .iter_mut()
            .zip(&*self.scores)
            .zip(truth)
            .filter(|cell| *cell.1 == 1)
        {
            let mut count = 0_u32;
            for (beaten, rival) in self.beaten.iter_mut().zip(first(self.rivals, irrelevant)) {
                let violated = u32::from(score - rival < 1.0);
                *beaten += violated;
                count += violated;
            }
            *corner = (bound * f64::from(count)) as f32;
            violations += f64::from(count);
        }
        let rival_corners = self
            .corner
            .iter_mut()
            .zip(truth)
            .filter(|cell| *cell.1 == 0);
        for ((corner, _), &count) in rival_corners.zip(&*self.beaten) {
            *corner = (-bound * f64::from(count)) as f32;
        }
        bound * violations
    }

    /// Leaves the way from the row's β to its corner in `self.corner`. `None` if it leads downhill.
    fn aim(&mut self, index: usize) -> Option<Slope> {
        let total_change = self.find_corner(index) - at(self.totals, index);
        add_multiple(self.corner, -1.0, row(self.beta, self.scores.len(), index));
        let gain = total_change - dot(self.corner.iter().copied(), self.scores.iter().copied());
        (gain > 0.0).then_some(Slope { total_change, gain })
    }

    /// Goes as far along the way that [`Self::aim`] found as the dual objective rises.
    fn step(&mut self, index: usize, slope: Slope, kernel_row: Option<&[f32]>) {
        let (basis, own_similarity) = match kernel_row {
            Some(values) => (values, at(values, index)),
            None => (&*self.scaled, squared_length(self.scaled)),
        };
        let way = self.corner.iter().copied();
        let curvature = f64::from(own_similarity) * dot(way.clone(), way);
        let length = if slope.gain < curvature {
            (slope.gain / curvature) as f32
        } else {
            1.0
        };
        update(self.totals, index, |total| {
            *total += f64::from(length) * slope.total_change
        });
        add_multiple(
            row_mut(self.beta, self.scores.len(), index),
            length,
            self.corner,
        );
        vectorized(
            #[inline(always)]
            || {
                for (outputs, &change) in rows_mut(self.outputs, basis.len()).zip(&*self.corner) {
                    if change != 0.0 {
                        add_multiple(outputs, length * change, basis);
                    }
                }
            },
        );
    }

    /// The primal objective, and how far the dual one is below it.
    fn objective_and_gap(&mut self) -> (f64, f64) {
        let (mut squared_norm, mut loss) = (0.0, 0.0);
        for index in 0..self.rows {
            loss += self.find_corner(index);
            let scores = self.scores.iter().copied();
            loss -= dot(self.corner.iter().copied(), scores.clone());
            squared_norm += dot(
                row(self.beta, self.scores.len(), index).iter().copied(),
                scores,
            );
        }
        (
            squared_norm / 2.0 + loss,
            squared_norm + loss - self.totals.iter().sum::<f64>(),
        )
    }
}
