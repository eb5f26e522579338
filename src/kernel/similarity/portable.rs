//! The product without vectors, which also defines its result.

use super::{Float, LANES, MANHATTAN, Product, SUBTRACT};
use crate::num::sure::Sure;

pub(super) fn compute<const OPERATION: u8, F: Float>(
    product: &Product<F>,
    out: &mut [f32],
    out_row: usize,
) {
    for row in 0..product.rows {
        // Four chains at a time fit any register file, and share each load of `left`.
        for column in (0..product.columns.div_ceil(4)).map(|group| group * 4) {
            let sums = four_sums::<OPERATION, F>(product, row, column).sure();
            let cells = out.get_mut(row * out_row + column..).sure();
            for (cell, sum) in cells.iter_mut().zip(sums) {
                *cell = if OPERATION == SUBTRACT {
                    *cell - sum
                } else {
                    sum
                };
            }
        }
    }
}

fn four_sums<const OPERATION: u8, F: Float>(
    product: &Product<F>,
    row: usize,
    column: usize,
) -> Option<[f32; 4]> {
    let mut sums = [0.0; 4];
    let mut left_at = row * product.left_row;
    let mut right_at = column / LANES * product.right_panel + column % LANES;
    for _ in 0..product.depth {
        let left = *product.left.get(left_at)?;
        let right = product.right.get(right_at..)?.first_chunk::<4>()?;
        for (sum, right) in sums.iter_mut().zip(right) {
            *sum = if OPERATION == MANHATTAN {
                *sum + (left - right.get()).abs()
            } else {
                multiply_add(left, right.get(), *sum)
            };
        }
        left_at += product.left_step;
        right_at += product.right_step;
    }
    Some(sums)
}

#[cfg(not(cortex_m_fpu))]
use libm::fmaf as multiply_add;

/// `libm` would emulate this instruction in software double precision.
#[cfg(cortex_m_fpu)]
#[inline(always)]
fn multiply_add(a: f32, b: f32, mut sum: f32) -> f32 {
    // Rust offers no float operands for a single-precision FPU, hence the moves.
    // SAFETY: every Cortex-M FPU has these instructions, and they touch only the named registers.
    unsafe {
        core::arch::asm!(
            "vmov s0, s1, {a}, {b}",
            "vmov s2, {sum}",
            "vfma.f32 s2, s0, s1",
            "vmov {sum}, s2",
            a = in(reg) a,
            b = in(reg) b,
            sum = inout(reg) sum,
            out("s0") _,
            out("s1") _,
            out("s2") _,
            options(pure, nomem, nostack),
        );
    }
    sum
}
