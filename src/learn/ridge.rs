//! Kernel ridge regression with an unpenalised bias, tuned by its closed-form leave-one-out error.
//!
//! With G = (K + λI)⁻¹ and u = G1, the bias is b = Yᵀu / 1ᵀu and the coefficients are A = GY - ubᵀ.
//! Row i misses its labels by A_i / (G_ii - u_i² / 1ᵀu) when it is left out.

use super::cholesky::{self, Line};
use super::executor::Team;
use super::expansion::apply_kernel;
use super::fit::{Fit, stored};
use super::format::write_floats;
use super::memory::{
    at, carve, cast, column, fill, grid, room_for, round_up, row, rows, rows_mut, set,
};
use super::vector::dot;
use super::{Info, Kernel};
use crate::ErrorKind::{self, IllConditioned};
use crate::config::error::require;
use crate::kernel::similarity::BLOCK;
use crate::num::sure::Sure;

pub(super) const LAMBDAS: [f32; 5] = [0.01, 0.1, 0.3, 1.0, 3.0];
const LAPLACIAN_GAMMAS: [f32; 3] = [1.0, 2.0, 4.0];
/// The same multiples of the mean squared distance, which is 2 between rows of unit length.
pub(super) const RBF_GAMMAS: [f32; 3] = [0.5, 1.0, 2.0];

/// The value that was given, or else all that tuning tries.
pub(super) fn candidates<'a>(given: &'a Option<f32>, all: &'a [f32]) -> &'a [f32] {
    given.as_ref().map_or(all, core::slice::from_ref)
}

pub(super) fn sizes(info: &Info) -> [usize; 5] {
    let bands = info.rows.div_ceil(BLOCK);
    let sides = grid::<Line>(
        round_up::<BLOCK>(info.rows),
        (info.labels + 1).div_ceil(BLOCK),
    );
    [
        cholesky::size(bands),
        sides,
        grid::<Line>(1, bands),
        grid::<f32>(info.rows, info.labels),
        grid::<f32>(1, info.labels),
    ]
}

/// The bytes in which a worker inverts one band.
pub(super) fn worker_size(info: &Info) -> usize {
    room_for([grid::<Line>(1, round_up::<BLOCK>(info.rows))])
}

pub(super) fn train(fit: &mut Fit, memory: &mut [u8]) -> Result<(), ErrorKind> {
    let mut system = System::new(&fit.info, memory)?;
    let (given_gamma, given_lambda) = ([fit.info.gamma], fit.options.lambda);
    let gammas: &[f32] = match (fit.options.gamma, fit.info.kernel) {
        (None, Kernel::Laplacian) => &LAPLACIAN_GAMMAS,
        (None, Kernel::Rbf) => &RBF_GAMMAS,
        _ => &given_gamma,
    };
    let lambdas = candidates(&given_lambda, &LAMBDAS);
    let candidates = gammas.len() * lambdas.len();
    let share = if candidates > 1 {
        1.0 / (2 * candidates + 1) as f32
    } else {
        1.0
    };

    let mut best = None;
    for (&gamma, &lambda) in gammas
        .iter()
        .flat_map(|gamma| lambdas.iter().map(move |lambda| (gamma, lambda)))
    {
        (fit.info.gamma, fit.info.lambda) = (gamma, lambda);
        if candidates > 1 && system.solve(fit, share)? {
            system.invert_diagonal(&mut fit.team, share)?;
            // A single row has no leave-one-out error, but any candidate fits it.
            let error = system
                .misses(fit.info.labels)
                .map(|miss| miss * miss)
                .sum::<f64>()
                .min(f64::MAX);
            if best.is_none_or(|(least, _)| error < least) {
                best = Some((error, fit.info));
            }
        }
    }
    // A single candidate is not tried; if all failed, the last one fails again below.
    if let Some((_, info)) = best {
        fit.info = info;
    }
    require(system.solve(fit, share)?, IllConditioned)?;
    fit.write_weights(system.coefficients);
    write_floats(
        fit.info.sections_mut(fit.bytes).bias,
        system.bias.iter().copied(),
    );
    Ok(())
}

struct System<'a> {
    triangle: &'a mut [Line],
    /// The columns of [1 Y], and then of G [1 Y], [`BLOCK`] at a time.
    sides: &'a mut [Line],
    /// Of G.
    diagonal: &'a mut [Line],
    coefficients: &'a mut [f32],
    bias: &'a mut [f32],
}

impl<'a> System<'a> {
    fn new(info: &Info, memory: &'a mut [u8]) -> Result<Self, ErrorKind> {
        let [triangle, sides, diagonal, coefficients, bias] = carve(memory, sizes(info))?;
        Ok(Self {
            triangle: cast(triangle),
            sides: cast(sides),
            diagonal: cast(diagonal),
            coefficients: cast(coefficients),
            bias: cast(bias),
        })
    }

    /// Writes K + λI, and the identity in the rows that fill up the last band.
    fn fill_triangle(&mut self, fit: &mut Fit) -> Result<(), ErrorKind> {
        let (info, features, bands) = (&fit.info, &fit.examples.features, self.diagonal.len());
        let stored = stored(info, fit.bytes, fit.spare_rows);
        fit.team.each(
            bands,
            cholesky::bands_mut(self.triangle, 0..bands),
            |(index, band), scratch| {
                let start = index * BLOCK;
                let queries = features.slice(start..start + BLOCK);
                band.fill([0.0; BLOCK]);
                for (lane, values) in stored
                    .measure_in(&queries, start + queries.rows(), scratch)
                    .enumerate()
                {
                    apply_kernel(info, values);
                    band.iter_mut()
                        .zip(values)
                        .for_each(|(line, value)| set(line, lane, *value));
                }
                for (lane, line) in band.iter_mut().skip(start).enumerate() {
                    let added = if lane < queries.rows() {
                        info.lambda
                    } else {
                        1.0
                    };
                    let sum = at(line, lane) + added;
                    set(line, lane, sum);
                }
            },
        )
    }

    /// Finds the coefficients and the bias. False if single precision cannot.
    fn solve(&mut self, fit: &mut Fit, share: f32) -> Result<bool, ErrorKind> {
        let (labels, truth, bands) = (fit.info.labels, fit.examples.truth, self.diagonal.len());
        fit.team.stage(share / 2.0);
        self.fill_triangle(fit)?;
        if !cholesky::factor(&mut fit.team, share / 2.0, self.triangle, bands)? {
            return Ok(false);
        }
        let (triangle, groups) = (&*self.triangle, rows_mut(self.sides, bands * BLOCK));
        fit.team.stage(0.0);
        fit.team.each(
            (labels + 1).div_ceil(BLOCK),
            groups.enumerate(),
            |(group, sides), _| {
                sides.fill([0.0; BLOCK]);
                for (line, truth) in sides.iter_mut().zip(rows(truth, labels)) {
                    fill(
                        line,
                        [1].iter()
                            .chain(truth)
                            .skip(group * BLOCK)
                            .map(|&cell| cell.into()),
                    );
                }
                cholesky::solve(triangle, sides);
            },
        )?;

        let sides = &*self.sides;
        let solution = |index: usize| solution(sides, bands, index);
        let total: f64 = solution(0).sum();
        for (label, bias) in self.bias.iter_mut().enumerate() {
            let exact = dot(column(truth, labels, label), solution(0)) / total;
            *bias = exact as f32;
            let values = solution(label + 1)
                .zip(solution(0))
                .map(|(gy, u)| (gy - u * exact) as f32);
            rows_mut(self.coefficients, labels)
                .zip(values)
                .for_each(|(row, value)| set(row, label, value));
        }
        Ok(self
            .coefficients
            .iter()
            .chain(&*self.bias)
            .all(|value| value.is_finite()))
    }

    fn invert_diagonal(&mut self, team: &mut Team, share: f32) -> Result<(), ErrorKind> {
        let (triangle, bands) = (&*self.triangle, self.diagonal.len());
        team.stage(share);
        team.each(
            bands,
            self.diagonal.iter_mut().enumerate(),
            |(band, diagonal), scratch| {
                let [scratch] = carve(scratch, [grid::<Line>(bands - band, BLOCK)]).sure();
                *diagonal = cholesky::inverse_diagonal(triangle, band, cast(scratch));
            },
        )
    }

    /// Each cell's truth minus its leave-one-out score.
    fn misses(&self, labels: usize) -> impl Iterator<Item = f64> {
        let ones = solution(self.sides, self.diagonal.len(), 0);
        let total: f64 = ones.clone().sum();
        let divisors = self
            .diagonal
            .as_flattened()
            .iter()
            .zip(ones)
            .map(move |(&g, u)| f64::from(g) - u * u / total);
        rows(self.coefficients, labels)
            .zip(divisors)
            .flat_map(|(row, divisor)| row.iter().map(move |&a| f64::from(a) / divisor))
    }
}

/// One column of G [1 Y].
fn solution(sides: &[Line], bands: usize, index: usize) -> impl Iterator<Item = f64> + Clone {
    let group = row(sides, bands * BLOCK, index / BLOCK);
    group.iter().map(move |line| at(line, index % BLOCK).into())
}

/// The leave-one-out misses of the system that training left in `memory`.
#[cfg(test)]
pub(super) fn final_misses(info: &Info, memory: &mut [u8]) -> std::vec::Vec<f32> {
    let (system, mut executor) = (&mut System::new(info, memory).unwrap(), super::Serial);
    let mut scratch = std::vec![0; worker_size(info)];
    system
        .invert_diagonal(&mut Team::new(&mut executor, 1, &mut scratch), 1.0)
        .unwrap();
    system.misses(info.labels).map(|miss| miss as f32).collect()
}
