//! Moving totals: between evaluators, and through snapshots.

use core::ffi::c_void;

use super::checked::{buffer, input, output, zeroed};
use super::handle::{self, labelmeter_evaluator};
use super::read::answer;
use super::status::{labelmeter_status, status};
use crate::config::error::require;
use crate::{ErrorKind, Evaluator, Result};

type Pair<'a> = (Evaluator<&'a mut [u64]>, Evaluator<&'a [u64]>);

/// # Safety
/// The header's rules, less the one on overlap.
unsafe fn open_both<'a>(
    evaluator: *mut labelmeter_evaluator,
    other: *const labelmeter_evaluator,
) -> Result<Pair<'a>, ErrorKind> {
    require(
        other.is_null() || other != evaluator,
        ErrorKind::SameEvaluator,
    )?;
    // SAFETY: the caller's promise, and two evaluators share no memory.
    unsafe { Ok((handle::open_mut(evaluator)?, handle::open(other)?)) }
}

/// Adds the rows of `other`, which has the same labels and options, exactly.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_merge(
    evaluator: *mut labelmeter_evaluator,
    other: *const labelmeter_evaluator,
) -> labelmeter_status {
    status(|| {
        // SAFETY: the header's rules.
        let (mut evaluator, other) = unsafe { open_both(evaluator, other) }?;
        evaluator.merge(&other)
    })
}

/// Takes out the rows of `other`, which were added before, exactly. It is refused if any total
/// would fall below 0. Totals cannot tell rows apart, so other rows than the added ones may pass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_subtract(
    evaluator: *mut labelmeter_evaluator,
    other: *const labelmeter_evaluator,
) -> labelmeter_status {
    status(|| {
        // SAFETY: the header's rules.
        let (mut evaluator, other) = unsafe { open_both(evaluator, other) }?;
        evaluator.subtract(&other)
    })
}

/// The bytes that `labelmeter_save` would write now. They grow a little with the totals.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_snapshot_size(
    evaluator: *const labelmeter_evaluator,
    size: *mut usize,
) -> labelmeter_status {
    // SAFETY: the header's rules.
    unsafe { answer(evaluator, size, |evaluator| Ok(evaluator.snapshot_size())) }
}

/// Writes the options and totals as `*snapshot_size` bytes that any machine and any later version loads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_save(
    evaluator: *const labelmeter_evaluator,
    snapshot: *mut c_void,
    capacity: usize,
    snapshot_size: *mut usize,
) -> labelmeter_status {
    // SAFETY: the header's rules.
    unsafe {
        answer(evaluator, snapshot_size, |evaluator| {
            save(evaluator, snapshot, capacity)
        })
    }
}

/// # Safety
/// As for [`buffer`].
#[inline(always)]
pub(super) unsafe fn save(
    evaluator: &Evaluator<&[u64]>,
    snapshot: *mut c_void,
    capacity: usize,
) -> Result<usize> {
    // SAFETY: the caller's promise.
    let (snapshot, size) = (
        unsafe { buffer(snapshot.cast(), capacity) }?,
        evaluator.snapshot_size(),
    );
    require(size <= capacity, ErrorKind::OutputTooSmall)?;
    Ok(evaluator.save(zeroed(snapshot, size))?.len())
}

/// The bytes that `labelmeter_load` needs for this snapshot, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_load_size(
    snapshot: *const c_void,
    snapshot_size: usize,
    size: *mut usize,
) -> labelmeter_status {
    status(|| {
        // SAFETY: the header's rules.
        let (snapshot, size) = unsafe { (input(snapshot.cast(), snapshot_size)?, output(size)?) };
        size.write(handle::bytes_for(Evaluator::words_to_load(snapshot)?)?);
        Ok(())
    })
}

/// Creates the evaluator that wrote `snapshot`, with its options and totals, in `memory` of any
/// alignment, which must outlive `*evaluator`; `snapshot` need not. A refusal leaves `memory`
/// untouched.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_load(
    memory: *mut c_void,
    size: usize,
    snapshot: *const c_void,
    snapshot_size: usize,
    evaluator: *mut *mut labelmeter_evaluator,
) -> labelmeter_status {
    status(|| {
        // SAFETY: the header's rules.
        let (snapshot, evaluator) =
            unsafe { (input(snapshot.cast(), snapshot_size)?, output(evaluator)?) };
        let words = Evaluator::words_to_load(snapshot)?;
        let fill = |memory: &mut [u64]| Evaluator::load(memory, snapshot).map(drop);
        // SAFETY: the header's rules.
        evaluator.write(unsafe { handle::create(memory, size, words, fill) }?);
        Ok(())
    })
}
