//! Makes an update add all its rows or none.

use crate::config::error::require;
use crate::metrics::all;
use crate::num::sure::Sure;
use crate::{Error, ErrorKind, MAX_ROWS, Result};

#[inline(always)]
pub(super) fn check_room(totals: &[u64], rows: usize) -> Result<(), ErrorKind> {
    let fits = (rows as u64) <= MAX_ROWS && all::rows(totals) <= MAX_ROWS - rows as u64;
    require(fits, ErrorKind::TooManyRows)
}

/// `add` adds the batch's first so many rows, or at a fault says how many it has added.
///
/// Since !(total + x) + x = !total, adding those again to the inverted totals takes them out. That
/// needs no second copy of the totals, and no code that subtracts.
#[inline(always)]
pub(super) fn all_or_none(
    totals: &mut [u64],
    mut rows: usize,
    mut add: impl FnMut(&mut [u64], usize) -> Result<(), (usize, Error)>,
) -> Result<()> {
    // A loop, so that `add` is inlined once.
    let mut refusal = None;
    loop {
        let outcome = add(totals, rows);
        if let Some(error) = refusal {
            outcome.sure();
            invert(totals);
            return Err(error);
        }
        match outcome {
            Ok(()) => return Ok(()),
            Err((0, error)) => return Err(error),
            Err((added, error)) => (rows, refusal) = (added, Some(error)),
        }
        invert(totals);
    }
}

#[cold]
#[inline(never)]
fn invert(totals: &mut [u64]) {
    totals.iter_mut().for_each(|word| *word = !*word);
}
