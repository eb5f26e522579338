//! The five without vectors: integer-only, and small enough for a microcontroller.

mod long;
mod short;

use super::{DenseRows, Tally};
use crate::Score;
use crate::num::fraction::EXACT_LABELS;

/// See [`super::tally`].
#[allow(dead_code, reason = "a vector back end calls `add_row` instead")]
#[inline]
pub(crate) fn tally<S: Score>(
    rows: &DenseRows<S>,
    cut: S::Key,
    scratch: &mut [u64],
    tally: &mut Tally,
) -> Option<()> {
    (0..rows.rows).try_for_each(|index| add_row(rows, index, cut, scratch, tally))
}

#[inline(never)]
pub(super) fn add_row<S: Score>(
    rows: &DenseRows<S>,
    index: usize,
    cut: S::Key,
    scratch: &mut [u64],
    tally: &mut Tally,
) -> Option<()> {
    let (truth, scores) = rows.row(index)?;
    let row = if scores.len() <= EXACT_LABELS {
        short::rank(truth, scores, cut, scratch)?
    } else {
        long::rank(truth, scores, cut, scratch)?
    };
    tally.add(&row, scores.len() as u32);
    Some(())
}

/// Keeps the loop that it stands in from being unrolled, which costs a Cortex-M too much flash.
#[inline(always)]
fn keep_rolled() {
    #[cfg(target_arch = "arm")]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}
