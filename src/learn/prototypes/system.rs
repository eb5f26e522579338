//! Solves the normal equations (KᵀK + λ Φ(C, C)) A = KᵀY, with b as the last row of A.
//!
//! KᵀK has the square of K's condition number, so this is in double precision, unlike the
//! factorisation of kernel ridge. It is also small: a row for each centre.

use super::block::{Parameters, label_width, width};
use crate::ErrorKind::{self, IllConditioned};
use crate::config::error::require;
use crate::learn::Info;
use crate::learn::memory::{at, fill, first, from, row, row_mut, rows, rows_mut, set, update};
use crate::learn::vector::dot;

/// The share by which the diagonal grows. That outweighs the rounding of the sums, and keeps the
/// coefficients of like centres too small to cancel in 16 bits. A later one serves if one fails.
const JITTERS: [f64; 3] = [4e-6, 1e-4, 1e-2];

/// `sums` has the rows of KᵀK and of YᵀK. `factor` is scratch, with two rows more than centres.
pub(super) fn solve(
    info: &Info,
    sums: &[f64],
    similarities: &[f32],
    factor: &mut [f64],
    parameters: &mut Parameters,
) -> Result<(), ErrorKind> {
    let (size, width) = (info.centres + 1, width(info));
    let (factor, solution) = factor
        .split_at_mut_checked(size * size)
        .ok_or(IllConditioned)?;
    let mut jitters = JITTERS.into_iter();
    loop {
        let jitter = jitters.next().ok_or(IllConditioned)?;
        for (index, cells) in rows_mut(factor, size).enumerate() {
            fill(cells, row(sums, width, index).iter().copied());
            if index < info.centres {
                for (cell, &similarity) in cells.iter_mut().zip(row(similarities, width, index)) {
                    *cell += f64::from(info.lambda) * f64::from(similarity);
                }
                update(cells, index, |cell| *cell += jitter * (*cell + 1.0));
            }
        }
        if factorise(factor, size).is_some() {
            break;
        }
    }

    for (index, whitening) in rows_mut(parameters.whitening, width).enumerate() {
        solution.fill(0.0);
        set(solution, index, 1.0);
        solve_lower(factor, solution);
        fill(whitening, solution.iter().map(|&value| value as f32));
    }
    let sides = rows(from(sums, size * width), width);
    let outputs = rows_mut(parameters.by_label, width);
    for (label, (weights, side)) in outputs.zip(sides).enumerate() {
        fill(solution, side.iter().copied());
        solve_lower(factor, solution);
        solve_upper(factor, solution);
        fill(weights, solution.iter().map(|&value| value as f32));
        require(weights.iter().all(|it| it.is_finite()), IllConditioned)?;
        for (cells, &weight) in rows_mut(parameters.by_centre, label_width(info)).zip(&*weights) {
            set(cells, label, weight);
        }
    }
    Ok(())
}

/// Replaces the lower triangle by L, where L Lᵀ is the matrix. `None` unless it is positive definite.
fn factorise(matrix: &mut [f64], size: usize) -> Option<()> {
    for index in 0..size {
        let (done, rest) = matrix.split_at_mut_checked(index * size)?;
        let (known, rest) = row_mut(rest, size, 0).split_at_mut_checked(index)?;
        for (place, above) in rows(done, size).enumerate() {
            eliminate(above, known, place);
        }
        let pivot = at(rest, 0) - dot(known.iter().copied(), known.iter().copied());
        (pivot > 0.0).then(|| set(rest, 0, libm::sqrt(pivot)))?;
    }
    Some(())
}

/// One step of forward substitution, with row `index` of L.
fn eliminate(factors: &[f64], values: &mut [f64], index: usize) {
    let known = first(values, index).iter().copied();
    let rest = at(values, index) - dot(known, factors.iter().copied());
    set(values, index, rest / at(factors, index));
}

fn solve_lower(factor: &[f64], values: &mut [f64]) {
    for (index, factors) in rows(factor, values.len()).enumerate() {
        eliminate(factors, values, index);
    }
}

fn solve_upper(factor: &[f64], values: &mut [f64]) {
    for index in (0..values.len()).rev() {
        let factors = row(factor, values.len(), index);
        let solved = at(values, index) / at(factors, index);
        set(values, index, solved);
        for (value, factor) in values.iter_mut().zip(first(factors, index)) {
            *value -= factor * solved;
        }
    }
}
