//! A blocked Cholesky factorisation in a packed triangle, and the solves that go with it.
//!
//! The triangle is a series of bands of [`BLOCK`] rows. Band b holds its columns up to the
//! diagonal block, one [`Line`] each. Right-hand sides have the same form, so one step of
//! substitution serves to factor, to solve and to invert.

use core::ops::Range;

use super::executor::Team;
use super::memory::{at, first, first_mut, from, from_mut, grid, groups, row_mut, set, take};
use super::vector::{add_multiple, apply};
use crate::ErrorKind;
use crate::kernel::cpu::vectorized;
use crate::kernel::similarity::{BLOCK, LANES, Product, SUBTRACT};
use crate::num::sure::Sure;

/// One column of a band, or one row of [`BLOCK`] right-hand sides.
pub(super) type Line = [f32; BLOCK];

/// The bytes of a triangle with this many bands.
pub(super) fn size(bands: usize) -> usize {
    grid::<Line>(bands.saturating_mul(bands + 1), BLOCK / 2)
}

/// The lines before band `band`.
fn start(band: usize) -> usize {
    band * (band + 1) / 2 * BLOCK
}

fn band(triangle: &[Line], index: usize) -> &[Line] {
    first(from(triangle, start(index)), (index + 1) * BLOCK)
}

/// Cuts `lines`, which begin with the first of `bands`, into those bands.
pub(super) fn bands_mut(
    mut lines: &mut [Line],
    bands: Range<usize>,
) -> impl Iterator<Item = (usize, &mut [Line])> {
    bands.map(move |index| (index, take(&mut lines, (index + 1) * BLOCK)))
}

/// `out[i]` -= Σ over k of `left[k][i]` x `right[k]`, or of `left[i][k]` x `right[k]` if `across`.
fn subtract_product(out: &mut [Line], left: &[Line], across: bool, right: &[Line]) {
    let (left_row, left_step) = if across { (BLOCK, 1) } else { (1, BLOCK) };
    let product = Product {
        rows: out.len(),
        columns: BLOCK,
        depth: right.len(),
        left: left.as_flattened(),
        left_row,
        left_step,
        right: right.as_flattened(),
        right_panel: LANES,
        right_step: BLOCK,
    };
    product.compute::<SUBTRACT>(out.as_flattened_mut(), BLOCK);
}

/// Solves the last block of `sides`, given those before it, with as many last columns of `band`.
fn substitute(band: &[Line], sides: &mut [Line]) {
    let band = from(band, band.len().saturating_sub(sides.len()));
    let mut block = sides;
    let known = block.len().saturating_sub(BLOCK);
    let solved = take(&mut block, known);
    subtract_product(block, band, false, solved);
    vectorized(
        #[inline(always)]
        || {
            for (index, column) in from(band, known).iter().enumerate() {
                let (line, below) = from_mut(block, index).split_first_mut()?;
                let inverse = 1.0 / at(column, index);
                let solution = line.map(|value| flush(value * inverse));
                *line = solution;
                for (line, &factor) in below.iter_mut().zip(from(column, index + 1)) {
                    add_multiple(line, -factor, &solution);
                }
            }
            Some(())
        },
    )
    .sure();
}

/// The factor of a nearly diagonal matrix decays into denormal numbers, which are slow.
#[inline(always)]
fn flush(value: f32) -> f32 {
    if value.abs() < 1e-18 { 0.0 } else { value }
}

/// Factors a band's diagonal block, once the rest of it is done. False at a pivot that is not positive.
fn factor_diagonal(mut band: &mut [Line]) -> Option<bool> {
    let known = band.len().saturating_sub(BLOCK);
    let done = take(&mut band, known);
    subtract_product(band, done, false, done);
    for index in 0..BLOCK {
        let (column, later) = from_mut(band, index).split_first_mut()?;
        let pivot = at(column, index);
        if !(f32::MIN_POSITIVE..=f32::MAX).contains(&pivot) {
            return Some(false);
        }
        let root = libm::sqrtf(pivot);
        first_mut(column, index).fill(0.0);
        apply(column, |value| flush(value / root));
        set(column, index, root);
        for (line, &factor) in later.iter_mut().zip(from(column, index + 1)) {
            add_multiple(line, -factor, column);
        }
    }
    Some(true)
}

/// Replaces a symmetric matrix by L, where L Lᵀ is the matrix, as this `share` of the training.
/// False if it is not positive definite in single precision.
pub(super) fn factor(
    team: &mut Team,
    share: f32,
    triangle: &mut [Line],
    bands: usize,
) -> Result<bool, ErrorKind> {
    let mut later = triangle;
    for index in 0..bands {
        let width = (index + 1) * BLOCK;
        let current = take(&mut later, width);
        if !factor_diagonal(current).sure() {
            return Ok(false);
        }
        // Each later band has the same work to do. A job gets enough to be worth handing over.
        let run = groups(bands - index - 1, team.workers)
            .max(64 / (index + 1))
            .max(1);
        let jobs = groups(bands - index - 1, run);
        let mut rest = &mut *later;
        let parts = (0..jobs).map(|job| {
            let first = index + 1 + job * run;
            let part = first..bands.min(first + run);
            (take(&mut rest, start(part.end) - start(first)), part)
        });
        team.stage(share / bands as f32);
        team.each(jobs, parts, |(lines, part), _| {
            bands_mut(lines, part)
                .for_each(|(_, band)| substitute(current, first_mut(band, width)));
        })?;
    }
    Ok(true)
}

/// Multiplies by L⁻¹ sides that begin at band `first_band`, and are 0 above it.
fn solve_lower(triangle: &[Line], first_band: usize, sides: &mut [Line]) {
    for block in 0..sides.len() / BLOCK {
        substitute(
            band(triangle, first_band + block),
            first_mut(sides, (block + 1) * BLOCK),
        );
    }
}

/// Multiplies `sides` by (L Lᵀ)⁻¹.
pub(super) fn solve(triangle: &[Line], sides: &mut [Line]) {
    solve_lower(triangle, 0, sides);
    solve_upper(triangle, sides).sure();
}

/// Multiplies `sides` by L⁻ᵀ.
fn solve_upper(triangle: &[Line], sides: &mut [Line]) -> Option<()> {
    for index in (0..sides.len() / BLOCK).rev() {
        let band = band(triangle, index);
        let mut block = first_mut(sides, band.len());
        let above = take(&mut block, index * BLOCK);
        for (position, column) in from(band, above.len()).iter().enumerate().rev() {
            let (line, below) = from_mut(block, position).split_first_mut()?;
            for (solution, &factor) in below.iter().zip(from(column, position + 1)) {
                add_multiple(line, -factor, solution);
            }
            let inverse = 1.0 / at(column, position);
            apply(line, |value| flush(value * inverse));
        }
        subtract_product(above, band, true, block);
    }
    Some(())
}

/// One band's part of the diagonal of (L Lᵀ)⁻¹. `scratch` has a line for each row from it on.
pub(super) fn inverse_diagonal(triangle: &[Line], band: usize, scratch: &mut [Line]) -> Line {
    scratch.fill([0.0; BLOCK]);
    for (index, line) in row_mut(scratch, BLOCK, 0).iter_mut().enumerate() {
        set(line, index, 1.0);
    }
    solve_lower(triangle, band, scratch);
    let mut sums = [0.0; BLOCK];
    for line in scratch.iter().rev() {
        sums.iter_mut()
            .zip(line)
            .for_each(|(sum, value)| *sum += value * value);
    }
    sums
}
