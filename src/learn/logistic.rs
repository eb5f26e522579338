//! Binary relevance: for each label, the w and b that minimise λ/2 ‖w‖² + the rows' log loss.
//!
//! 1. A job takes [`GROUP`] labels, which share each look at a feature and nothing else.
//! 2. Newton's method finds each step by conjugate gradients, so it needs no matrix: only products
//!    with the rows, which cost their non-zeros. The scaling is applied around those products.
//! 3. A step is halved until the objective falls enough.

use core::array::from_fn;

use super::fit::Fit;
use super::format::write_floats;
use super::memory::{at, carve, cast, column, fill, first, grid, room_for, rows, rows_mut, update};
use super::scaling::Scaler;
use super::{Examples, Info, Scaling};
use crate::ErrorKind::{self, IllConditioned};
use crate::config::error::require;
use crate::kernel::cpu::vectorized;
use crate::num::sure::Sure;

const GROUP: usize = 8;

/// A number for each label of a group.
type Lanes = [f64; GROUP];

/// A label is done once a step promises less than this share of its objective.
const TOLERANCE: f64 = 1e-8;
/// Conjugate gradients stop at this share of the squared residual, or after so many rounds.
const FORCING: f64 = 1e-2;
const MAX_ROUNDS: usize = 250;
const MAX_HALVINGS: usize = 40;
/// The bias of a label that every row has. No finite one is best.
const CERTAIN: f64 = 30.0;

/// Each row's factor to unit length, and each group's weights and outcome.
pub(super) fn sizes(info: &Info) -> [usize; 3] {
    let groups = info.labels.div_ceil(GROUP);
    [
        grid::<f32>(1, info.rows),
        grid::<[f32; GROUP]>(groups, info.features + 1),
        grid::<[u32; 2]>(1, groups),
    ]
}

fn solver_sizes(info: &Info) -> [usize; 9] {
    let vectors = |place| {
        if place < 6 {
            info.features + 1
        } else {
            info.rows
        }
    };
    from_fn(|place| grid::<Lanes>(1, vectors(place)))
}

pub(super) fn worker_size(info: &Info) -> usize {
    room_for(solver_sizes(info))
}

pub(super) fn train(fit: &mut Fit, memory: &mut [u8]) -> Result<(), ErrorKind> {
    let (info, examples, max_steps) = (fit.info, fit.examples, fit.options.max_epochs);
    let [stretches, weights, outcomes] = carve(memory, sizes(&info))?;
    let (stretches, weights) = (cast::<f32>(stretches), cast::<[f32; GROUP]>(weights));
    let outcomes = cast::<[u32; 2]>(outcomes);
    let scaler = Scaler::new(&info, info.sections(fit.bytes).scaling).shifting_far_features();
    let centre_squared = scaler.centre_squared();
    let stretch = |row| match info.scaling {
        Scaling::Unit => scaler.implied(row, centre_squared).stretch,
        _ => 1.0,
    };
    fill(stretches, examples.features.iter().map(stretch));
    let design = Design {
        examples,
        scaler,
        stretches,
        lambda: info.lambda.into(),
    };

    fit.team.stage(1.0);
    let count = outcomes.len();
    let groups = rows_mut(weights, info.features + 1).zip(&mut *outcomes);
    let work = |(group, (weights, outcome)): (usize, (&mut [_], &mut _)), scratch: &mut [u8]| {
        let mut solver = Solver::new(&info, &design, group * GROUP, scratch);
        let (steps, converged) = solver.run(max_steps);
        *outcome = [steps, converged.into()];
        let found = solver.weights.iter();
        fill(weights, found.map(|lanes| lanes.map(|value| value as f32)));
    };
    fit.team.each(count, groups.enumerate(), work)?;

    let is_finite = weights.as_flattened().iter().all(|value| value.is_finite());
    require(is_finite, IllConditioned)?;
    fit.info.epochs = outcomes.iter().fold(0, |most, it| it[0].max(most));
    fit.info.converged = outcomes.iter().all(|it| it[1] == 1);
    let sections = info.sections_mut(fit.bytes);
    let of_term = |term| column(weights, info.features + 1, term).flatten();
    let outputs = rows_mut(sections.weights, info.labels).take(info.features);
    for (term, words) in outputs.chain([sections.bias]).enumerate() {
        write_floats(words, of_term(term));
    }
    Ok(())
}

#[inline(always)]
fn lanes(value: impl Fn(usize) -> f64) -> Lanes {
    from_fn(value)
}

/// `a` + `b` x `c`.
#[inline(always)]
fn plus_product(a: &Lanes, b: &Lanes, c: &Lanes) -> Lanes {
    lanes(|lane| at(a, lane) + at(b, lane) * at(c, lane))
}

#[inline(always)]
fn times(a: &Lanes, b: &Lanes) -> Lanes {
    lanes(|lane| at(a, lane) * at(b, lane))
}

/// `a` / `b`, or 0 for a label that has nothing left to do.
fn ratio(a: &Lanes, b: &Lanes) -> Lanes {
    lanes(|lane| match at(b, lane) {
        divisor if divisor > 0.0 => at(a, lane) / divisor,
        _ => 0.0,
    })
}

fn inner_products(a: &[Lanes], b: &[Lanes]) -> Lanes {
    let add = |sums, (a, b)| plus_product(&sums, a, b);
    a.iter().zip(b).fold([0.0; GROUP], add)
}

/// `sums` += `factors` x `values`.
fn add_multiples(sums: &mut [Lanes], factors: &Lanes, values: &[Lanes]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum = plus_product(sum, factors, value);
    }
}

/// The scaled rows, each followed by a 1 for the bias: X.
struct Design<'a> {
    examples: &'a Examples<'a>,
    scaler: Scaler<'a>,
    stretches: &'a [f32],
    lambda: f64,
}

impl Design<'_> {
    /// `out` = X `vector`.
    fn multiply(&self, vector: &[Lanes], out: &mut [Lanes]) {
        let (bias, weights) = vector.split_last().sure_or((&[0.0; GROUP], &[]));
        let mut origin = [0.0; GROUP];
        for (index, weight) in weights.iter().enumerate() {
            let [offset, factor] = self.scaler.of_feature(index);
            origin = plus_product(&origin, &[-offset * factor; GROUP], weight);
        }
        let rows = self.examples.features.iter().zip(self.stretches);
        vectorized(
            #[inline(always)]
            || {
                for ((row, &stretch), out) in rows.zip(out) {
                    let mut sum = origin;
                    for (index, value) in row.nonzeros() {
                        let value = f64::from(value) * self.scaler.of_feature(index)[1];
                        sum = plus_product(&sum, &[value; GROUP], &at(weights, index));
                    }
                    *out = plus_product(bias, &[stretch.into(); GROUP], &sum);
                }
            },
        );
    }

    /// `out` = Xᵀ `vector`, with each cell of X squared if `SQUARED`.
    fn multiply_transposed<const SQUARED: bool>(&self, vector: &[Lanes], out: &mut [Lanes]) {
        let power = |value: f64| if SQUARED { value * value } else { value };
        out.fill([0.0; GROUP]);
        let (mut plain, mut stretched) = ([0.0; GROUP], [0.0; GROUP]);
        let rows = self.examples.features.iter().zip(self.stretches);
        vectorized(
            #[inline(always)]
            || {
                for ((row, &stretch), weight) in rows.zip(vector) {
                    plain = plus_product(&plain, &[1.0; GROUP], weight);
                    let weight = times(&[power(stretch.into()); GROUP], weight);
                    stretched = plus_product(&stretched, &[1.0; GROUP], &weight);
                    for (index, value) in row.nonzeros() {
                        // Beyond what a 0 adds, which all rows get below.
                        let mut beyond = f64::from(value);
                        if SQUARED {
                            beyond *= beyond - 2.0 * self.scaler.of_feature(index)[0];
                        }
                        update(out, index, |sum| {
                            *sum = plus_product(sum, &[beyond; GROUP], &weight)
                        });
                    }
                }
            },
        );
        if let Some((bias, weights)) = out.split_last_mut() {
            *bias = plain;
            for (index, sum) in weights.iter_mut().enumerate() {
                let [offset, factor] = self.scaler.of_feature(index);
                let shifted = plus_product(sum, &[power(-offset); GROUP], &stretched);
                *sum = times(&[power(factor); GROUP], &shifted);
            }
        }
    }

    /// The part of a vector that is penalised.
    fn penalised<'v>(&self, vector: &'v [Lanes]) -> &'v [Lanes] {
        first(vector, self.examples.features.columns())
    }
}

/// One group's vectors: six with a cell for each feature and the bias, three with one for each row.
struct Solver<'a> {
    design: &'a Design<'a>,
    first_label: usize,
    weights: &'a mut [Lanes],
    step: &'a mut [Lanes],
    /// Minus the gradient, less what the step so far accounts for.
    residual: &'a mut [Lanes],
    direction: &'a mut [Lanes],
    image: &'a mut [Lanes],
    /// Of the Hessian, as the preconditioner.
    diagonal: &'a mut [Lanes],
    margins: &'a mut [Lanes],
    curvatures: &'a mut [Lanes],
    changes: &'a mut [Lanes],
}

impl<'a> Solver<'a> {
    fn new(info: &Info, design: &'a Design, first_label: usize, scratch: &'a mut [u8]) -> Self {
        let parts = carve(scratch, solver_sizes(info)).sure().map(cast);
        let [
            weights,
            step,
            residual,
            direction,
            image,
            diagonal,
            rest @ ..,
        ] = parts;
        let [margins, curvatures, changes] = rest;
        Self {
            design,
            first_label,
            weights,
            step,
            residual,
            direction,
            image,
            diagonal,
            margins,
            curvatures,
            changes,
        }
    }

    /// Each row's truth. Lanes past the last label have 0.
    fn truth(&self) -> impl Iterator<Item = Lanes> + use<'a> {
        let (examples, first_label) = (self.design.examples, self.first_label);
        rows(examples.truth, examples.labels).map(move |truth| {
            lanes(|lane| truth.get(first_label + lane).map_or(0.0, |&it| it.into()))
        })
    }

    /// Returns the steps that it took, and whether every label met the tolerance.
    fn run(&mut self, max_steps: u32) -> (u32, bool) {
        let (count, ones) = (self.margins.len() as f64, [1.0; GROUP]);
        let add = |sums, truth| plus_product(&sums, &ones, &truth);
        let relevant = self.truth().fold([0.0; GROUP], add);
        // 1 for a label that is still being fitted, else 0.
        let mut open = relevant.map(|relevant| f64::from(0.0 < relevant && relevant < count));
        let log_odds = |relevant: f64| libm::log(relevant / (count - relevant));
        let bias = relevant.map(|relevant| libm::fmin(log_odds(relevant).max(-CERTAIN), CERTAIN));
        self.weights.fill([0.0; GROUP]);
        self.weights.last_mut().map(|last| *last = bias).sure();
        self.margins.fill(bias);

        self.step.fill([0.0; GROUP]);
        self.changes.fill([0.0; GROUP]);
        let (mut objective, mut steps) = (self.objective(&[0.0; GROUP]), 0);
        while open != [0.0; GROUP] && steps < max_steps {
            steps += 1;
            let promise = self.find_step(&open);
            let length = self.search(&promise, &mut objective);
            add_multiples(self.weights, &length, self.step);
            add_multiples(self.margins, &length, self.changes);
            open = lanes(|lane| {
                let is_worthwhile = at(&promise, lane) > TOLERANCE * at(&objective, lane);
                f64::from(is_worthwhile && at(&length, lane) > 0.0)
            });
        }
        (steps, open == [0.0; GROUP])
    }

    /// The objective after `length` times the step.
    fn objective(&self, length: &Lanes) -> Lanes {
        let mut sums = [0.0; GROUP];
        for (weight, step) in self.design.penalised(self.weights).iter().zip(&*self.step) {
            let weight = plus_product(weight, length, step);
            sums = plus_product(&sums, &weight, &weight);
        }
        sums = times(&sums, &[self.design.lambda / 2.0; GROUP]);
        for ((margin, change), truth) in self.margins.iter().zip(&*self.changes).zip(self.truth()) {
            let margins = plus_product(margin, length, change);
            for ((sum, margin), truth) in sums.iter_mut().zip(margins).zip(truth) {
                *sum += margin.max(0.0) - truth * margin + libm::log1p(libm::exp(-margin.abs()));
            }
        }
        sums
    }

    /// Solves Hessian x step = -gradient for the `open` labels. Returns -⟨gradient, step⟩.
    fn find_step(&mut self, open: &Lanes) -> Lanes {
        let (design, lambda) = (self.design, self.design.lambda);
        let rows = self.truth().zip(&*self.margins);
        let outputs = self.changes.iter_mut().zip(&mut *self.curvatures);
        for ((truth, margins), (miss, curvature)) in rows.zip(outputs) {
            let chances = margins.map(|margin| 1.0 / (1.0 + libm::exp(-margin)));
            *miss = times(open, &plus_product(&truth, &[-1.0; GROUP], &chances));
            *curvature = chances.map(|chance| chance * (1.0 - chance));
        }
        design.multiply_transposed::<false>(self.changes, self.residual);
        let shrinking = times(open, &[-lambda; GROUP]);
        add_multiples(self.residual, &shrinking, design.penalised(self.weights));
        design.multiply_transposed::<true>(self.curvatures, self.diagonal);
        for cell in self.diagonal.as_flattened_mut() {
            *cell = 1.0 / (cell.max(0.0) + lambda);
        }

        self.step.fill([0.0; GROUP]);
        self.direction.fill([0.0; GROUP]);
        let (mut promise, mut previous, mut enough) = ([0.0; GROUP], [0.0; GROUP], [0.0; GROUP]);
        for round in 0..MAX_ROUNDS {
            let preconditioned = self.residual.iter().zip(&*self.diagonal);
            fill(self.image, preconditioned.map(|(a, b)| times(a, b)));
            let error = inner_products(self.residual, self.image);
            if round == 0 {
                enough = times(&error, &[FORCING; GROUP]);
            }
            // A label that is done stays as it is, whatever the others of its group still need.
            let is_open = lanes(|lane| f64::from(at(&error, lane) > at(&enough, lane)));
            if is_open == [0.0; GROUP] {
                break;
            }
            let (error, kept) = (times(&error, &is_open), ratio(&error, &previous));
            for (direction, fresh) in self.direction.iter_mut().zip(&*self.image) {
                *direction = plus_product(fresh, &kept, direction);
            }
            design.multiply(self.direction, self.changes);
            for (change, curvature) in self.changes.iter_mut().zip(&*self.curvatures) {
                *change = times(change, curvature);
            }
            design.multiply_transposed::<false>(self.changes, self.image);
            add_multiples(
                self.image,
                &[lambda; GROUP],
                design.penalised(self.direction),
            );
            let length = ratio(&error, &inner_products(self.direction, self.image));
            add_multiples(self.step, &length, self.direction);
            add_multiples(self.residual, &length.map(|it| -it), self.image);
            (promise, previous) = (plus_product(&promise, &length, &error), error);
        }
        design.multiply(self.step, self.changes);
        promise
    }

    /// The share of the step to take, which is 0 where rounding leaves nothing to gain.
    fn search(&self, promise: &Lanes, objective: &mut Lanes) -> Lanes {
        let (mut length, before) = ([1.0; GROUP], *objective);
        for halvings in 0..=MAX_HALVINGS + 1 {
            *objective = self.objective(&length);
            let tried = length;
            length = lanes(|lane| {
                let (length, before) = (at(&tried, lane), at(&before, lane));
                let wanted = before - 1e-4 * length * at(promise, lane) + 1e-12 * before;
                match at(objective, lane) <= wanted {
                    true => length,
                    false if halvings < MAX_HALVINGS => length / 2.0,
                    false => 0.0,
                }
            });
            if length == tried {
                break;
            }
        }
        length
    }
}
