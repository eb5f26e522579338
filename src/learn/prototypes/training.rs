//! The passes over the rows, in the order in which they train a model.

use super::block::{self, Block, Parameters, label_width, sum_rows, width};
use super::{packed, system};
use crate::ErrorKind;
use crate::learn::fit::{Fit, block};
use crate::learn::format::write_floats;
use crate::learn::memory::{
    at, carve, cast, column, fill, first, first_mut, from, from_mut, grid, groups, room_for, row,
    row_mut, rows, rows_mut, set, update,
};
use crate::learn::ridge::{LAMBDAS, RBF_GAMMAS, candidates};
use crate::learn::scaling::Scaler;
use crate::learn::vector::{dot, saturate, squared_length};
use crate::learn::{Info, Scaling};
use crate::num::sure::Sure;

const CLUSTERING_ROUNDS: usize = 10;
const SOLUTIONS: usize = 12;
const STEPS_PER_SOLUTION: usize = 5;
/// About how far a step moves a centre, among rows of length 1.
const RATE: f32 = 0.1;

/// The share of the training that a pass takes, at least.
const PASS: f32 = 1.0
    / (CLUSTERING_ROUNDS
        + RBF_GAMMAS.len() * (1 + LAMBDAS.len())
        + SOLUTIONS * (1 + STEPS_PER_SOLUTION)
        + 1) as f32;

pub(in crate::learn) fn sizes(info: &Info, workers: usize) -> [usize; 10] {
    let (width, columns) = (width(info), info.centres + 1);
    let sums = grid::<f64>(sum_rows(info), width);
    [
        grid::<f32>(info.features + 1, width),
        grid::<f32>(columns, label_width(info)),
        grid::<f32>(info.labels, width),
        grid::<f32>(columns, width),
        grid::<f32>(info.centres, width),
        grid::<f32>(1, info.features),
        grid::<[f32; 2]>(info.features, info.centres),
        grid::<f64>(columns + 1, columns),
        sums,
        sums.saturating_mul(workers),
    ]
}

pub(in crate::learn) fn worker_size(info: &Info) -> usize {
    room_for(block::sizes(info))
}

pub(in crate::learn) fn train(fit: &mut Fit, memory: &mut [u8]) -> Result<(), ErrorKind> {
    let mut training = Training::new(fit, memory)?;
    let spread = training.spread();
    training.cluster()?;
    training.tune(spread)?;
    training.descend(spread)?;
    training.pack()
}

/// Adds something of a block to the sums.
type Work = fn(&mut Block, &mut [f64]);

/// One pass over the examples.
fn sum(
    fit: &mut Fit,
    parameters: &Parameters,
    partial_sums: &mut [f64],
    sums: &mut [f64],
    work: Work,
) -> Result<(), ErrorKind> {
    let (info, examples) = (&fit.info, fit.examples);
    let scaler = Scaler::new(info, info.sections(fit.bytes).scaling);
    sums.fill(0.0);
    fit.team.sum_blocks(
        PASS,
        &examples.features,
        first_mut(partial_sums, sums.len() * fit.team.workers),
        |start, features, sums, scratch| {
            let mut block = Block::new(info, parameters, scratch);
            block.load(scaler, features, from(examples.truth, start * info.labels));
            work(&mut block, sums);
        },
        |part| sums.iter_mut().zip(part).for_each(|(sum, it)| *sum += it),
    )
}

struct Training<'a, 'f> {
    fit: &'a mut Fit<'f>,
    parameters: Parameters<'a>,
    /// Φ(C, C).
    similarities: &'a mut [f32],
    /// Scratch for one row or centre.
    point: &'a mut [f32],
    /// Adam's running means of the gradient and of its square.
    moments: &'a mut [[f32; 2]],
    factor: &'a mut [f64],
    /// Of the latest pass.
    sums: &'a mut [f64],
    partial_sums: &'a mut [f64],
}

impl<'a, 'f> Training<'a, 'f> {
    fn new(fit: &'a mut Fit<'f>, memory: &'a mut [u8]) -> Result<Self, ErrorKind> {
        let mut parts = carve(memory, sizes(&fit.info, fit.team.workers))?;
        parts.iter_mut().for_each(|part| part.fill(0));
        let [singles @ .., moments, factor, sums, partial_sums] = parts;
        let [centres, by_centre, by_label, whitening, similarities, point] = singles.map(cast);
        Ok(Self {
            fit,
            parameters: Parameters {
                centres,
                by_centre,
                by_label,
                whitening,
            },
            similarities,
            point,
            moments: cast(moments),
            factor: cast(factor),
            sums: cast(sums),
            partial_sums: cast(partial_sums),
        })
    }

    /// Sums what `work` adds for each block of examples, into the first `count` rows of the sums.
    fn pass(&mut self, count: usize, work: Work) -> Result<(), ErrorKind> {
        let sums = first_mut(self.sums, count * width(&self.fit.info));
        sum(self.fit, &self.parameters, self.partial_sums, sums, work)
    }

    /// Scales row `index` into `self.point`.
    fn scale(&mut self, index: usize) {
        let (info, features) = (&self.fit.info, &self.fit.examples.features);
        Scaler::new(info, info.sections(self.fit.bytes).scaling)
            .scale(features.row(index), self.point);
    }

    /// The rows' mean squared distance from their mean. γ and the rate are relative to it.
    fn spread(&mut self) -> f32 {
        let info = self.fit.info;
        if info.scaling == Scaling::Unit {
            return 1.0;
        }
        let mut squares = 0.0;
        self.sums.fill(0.0);
        for index in 0..info.rows {
            self.scale(index);
            for (sum, &value) in self.sums.iter_mut().zip(&*self.point) {
                *sum += f64::from(value);
                squares += f64::from(value) * f64::from(value);
            }
        }
        let (sums, count) = (self.sums.iter().copied(), info.rows as f64);
        let spread = ((squares - dot(sums.clone(), sums) / count) / count) as f32;
        if spread > 1e-30 { spread } else { 1.0 }
    }

    /// Makes `self.point` centre `index`.
    fn place(&mut self, index: usize) {
        let last = -0.5 * squared_length(self.point);
        let cells = rows_mut(self.parameters.centres, width(&self.fit.info));
        for (cells, &value) in cells.zip(self.point.iter().chain([&last])) {
            set(cells, index, value);
        }
    }

    fn cluster(&mut self) -> Result<(), ErrorKind> {
        let (info, width) = (self.fit.info, width(&self.fit.info));
        // One row from each stretch of the rows, at a place that no period in them can follow.
        for index in 0..info.centres {
            let within = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48;
            let place = (((index as u64) << 16 | within) * info.rows as u64) >> 16;
            self.scale(place.checked_div(info.centres as u64).sure() as usize);
            self.place(index);
        }
        for _ in 0..CLUSTERING_ROUNDS {
            self.pass(info.features + 1, |block, sums| block.add_to_nearest(sums))?;
            for index in 0..info.centres {
                let members = at(self.sums, info.features * width + index);
                if members > 0.0 {
                    let sums = column(self.sums, width, index);
                    fill(self.point, sums.map(|sum| (sum / members) as f32));
                    self.place(index);
                }
            }
        }
        Ok(())
    }

    /// Calls `work` on each block of centres, with the first one's index.
    fn each_centre_block(&mut self, mut work: impl FnMut(&mut Block, usize, &mut [f64])) {
        let info = &self.fit.info;
        let mut centres = Block::new(info, &self.parameters, self.fit.team.scratch());
        for index in 0..groups(info.centres, block(info)) {
            work(&mut centres, index * block(info), self.sums);
        }
    }

    fn sum_normal_equations(&mut self) -> Result<(), ErrorKind> {
        let (info, similarities) = (self.fit.info, core::mem::take(&mut self.similarities));
        self.each_centre_block(|centres, start, _| {
            let values = centres.load_centres(start).iter().copied();
            fill(from_mut(similarities, start * width(&info)), values);
        });
        self.similarities = similarities;
        self.pass(info.centres + 1 + info.labels, |block, sums| {
            block.apply_kernel();
            block.add_normal_equations(sums);
        })
    }

    fn solve(&mut self) -> Result<(), ErrorKind> {
        let (info, parameters) = (&self.fit.info, &mut self.parameters);
        system::solve(info, self.sums, self.similarities, self.factor, parameters)
    }

    /// The leave-one-out error of the latest solution. The normal equations stay in the sums.
    fn left_out_error(&mut self) -> Result<f64, ErrorKind> {
        let work: Work = |block, sums| {
            block.apply_kernel();
            block.subtract_scores();
            update(sums, 0, |sum| *sum += block.left_out_error());
        };
        let mut error = [0.0];
        sum(
            self.fit,
            &self.parameters,
            self.partial_sums,
            &mut error,
            work,
        )?;
        Ok(error[0])
    }

    fn tune(&mut self, spread: f32) -> Result<(), ErrorKind> {
        let (given_gamma, given_lambda) = (self.fit.options.gamma, self.fit.options.lambda);
        let gammas = RBF_GAMMAS.map(|gamma| gamma / spread);
        let mut best = None;
        for &gamma in candidates(&given_gamma, &gammas) {
            self.fit.info.gamma = gamma;
            self.sum_normal_equations()?;
            for &lambda in candidates(&given_lambda, &LAMBDAS) {
                self.fit.info.lambda = lambda;
                self.solve()?;
                let error = self.left_out_error()?;
                if best.is_none_or(|(least, _)| error < least) {
                    best = Some((error, self.fit.info));
                }
            }
        }
        best.map(|(_, info)| self.fit.info = info).sure();
        Ok(())
    }

    fn descend(&mut self, spread: f32) -> Result<(), ErrorKind> {
        const DECAYS: [f32; 2] = [0.9, 0.999];
        let (info, width) = (self.fit.info, width(&self.fit.info));
        let rate = RATE * libm::sqrtf(spread / info.features as f32);
        // Adam ignores the gradient's scale, but this keeps its square within range.
        let unit = info.rows as f64 * libm::sqrt(spread.into());
        let mut powers = [1.0_f32; 2];
        for step in 0..SOLUTIONS * STEPS_PER_SOLUTION {
            if step % STEPS_PER_SOLUTION == 0 {
                self.sum_normal_equations()?;
                self.solve()?;
            }
            self.sum_pulls()?;
            powers = [powers[0] * DECAYS[0], powers[1] * DECAYS[1]];
            for index in 0..info.centres {
                fill(self.point, column(self.parameters.centres, width, index));
                let total = at(self.sums, info.features * width + index);
                let moments = row_mut(self.moments, info.features, index);
                let cells = self.point.iter_mut().zip(moments);
                for ((value, [mean, square]), sum) in cells.zip(column(self.sums, width, index)) {
                    let downhill = (sum - total * f64::from(*value)) / unit;
                    let downhill = saturate(downhill as f32, 1e15);
                    *mean = DECAYS[0] * *mean + (1.0 - DECAYS[0]) * downhill;
                    *square = DECAYS[1] * *square + (1.0 - DECAYS[1]) * downhill * downhill;
                    let size = libm::sqrtf(*square / (1.0 - powers[1])) + 1e-10;
                    *value += rate * (*mean / (1.0 - powers[0]) / size);
                }
                self.place(index);
            }
        }
        Ok(())
    }

    /// Sums the pulls on each centre: of the rows, and through the penalty of the other centres.
    fn sum_pulls(&mut self) -> Result<(), ErrorKind> {
        self.pass(self.fit.info.features + 1, |block, sums| {
            block.apply_kernel();
            block.subtract_scores();
            block.add_pulls(sums);
        })?;
        self.each_centre_block(|centres, start, sums| {
            centres.load_centres(start);
            centres.add_pulls(sums);
        });
        Ok(())
    }

    fn pack(&mut self) -> Result<(), ErrorKind> {
        let (info, width) = (self.fit.info, width(&self.fit.info));
        for index in 0..info.centres {
            fill(self.point, column(self.parameters.centres, width, index));
            let sections = info.sections_mut(self.fit.bytes);
            let bytes = row_mut(sections.rows.as_flattened_mut(), info.features, index);
            let tag = packed::round_centre(self.point, bytes);
            write_floats(row_mut(sections.tags, tag.len(), index), tag);
            self.place(index);
        }
        self.sum_normal_equations()?;
        self.solve()?;

        let sections = info.sections_mut(self.fit.bytes);
        let halves = sections.weights.as_flattened_mut().as_chunks_mut().0;
        let weights = rows(self.parameters.by_centre, label_width(&info)).take(info.centres);
        let weights = weights.flat_map(|weights| first(weights, info.labels));
        fill(halves, weights.map(|&weight| packed::to_half(weight)));
        // The bias makes up for what that rounding does to the mean score.
        let totals = first(row(self.sums, width, info.centres), info.centres);
        let bias = |label| {
            let relevant = at(
                row(self.sums, width, info.centres + 1 + label),
                info.centres,
            );
            let weights = column(
                first(halves, info.centres * info.labels),
                info.labels,
                label,
            );
            let scored = dot(weights.map(packed::from_half), totals.iter().copied());
            ((relevant - scored) / info.rows as f64) as f32
        };
        write_floats(sections.bias, (0..info.labels).map(bias));
        Ok(())
    }
}
