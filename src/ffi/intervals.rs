//! Intervals of values and of differences.

use core::ffi::c_void;
use core::mem::{MaybeUninit, offset_of};

use super::batch::{BatchJob, labelmeter_batch, with_batch};
use super::checked::{self, Growable, buffer, input, known, output, pinned};
use super::curves::sorted;
use super::read::metric_from;
use super::status::{labelmeter_status, status};
use crate::{Batch, Direction, ErrorKind, Interval, Metric, Result, Score, SortedScores};

/// The most groups that an interval deals the rows to.
pub const LABELMETER_MAX_GROUPS: u32 = 100;

const _: () = assert!(LABELMETER_MAX_GROUPS as usize == crate::MAX_GROUPS);

/// How far a value, or the difference of two, would move on other rows from the same source.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct labelmeter_interval {
    /// Set by the function that fills it.
    pub size: usize,
    /// For a difference, a LABELMETER_VERDICT_* on model B. Otherwise 0.
    pub verdict: u32,
    /// The value, or the difference, in the middle of the interval.
    pub value: f64,
    /// Its standard error.
    pub standard_error: f64,
    /// The lower end. It may lie outside the metric's range.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The two-sided p-value of the hypothesis that the true value is 0.
    pub p: f64,
}

// SAFETY: a C struct of integers and floats that begins with its size.
unsafe impl Growable for labelmeter_interval {
    const FIRST_SIZE: usize = pinned(offset_of!(Self, p) + size_of::<f64>(), 48, 56);
    const DEFAULT: Self = Self {
        size: 0,
        verdict: 0,
        value: 0.0,
        standard_error: 0.0,
        low: 0.0,
        high: 0.0,
        p: 1.0,
    };
}

impl labelmeter_interval {
    fn of(interval: Interval, verdict: u32) -> Self {
        Self {
            size: 0,
            verdict,
            value: interval.value,
            standard_error: interval.standard_error,
            low: interval.low,
            high: interval.high,
            p: interval.p,
        }
    }
}

/// How many groups the command and Python deal the rows to, if each group's totals take `size`
/// bytes: LABELMETER_MAX_GROUPS within 256 MiB, then ten within 1 GiB, and never fewer than two.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_affordable_groups(
    size: usize,
    groups: *mut usize,
) -> labelmeter_status {
    status(|| {
        // SAFETY: the header's rules.
        unsafe { output(groups) }?.write(crate::affordable_groups(size));
        Ok(())
    })
}

/// The interval that holds a metric's true value with the chance `level`, between 0 and 1, by the
/// grouped jackknife. `size` is `sizeof *interval`.
///
/// Give row i to evaluator i % K, for up to LABELMETER_MAX_GROUPS of them, and merge those for
/// `value`. A replicate is the value without one group that has rows: subtract it, read, and merge
/// it back. It takes two replicates, or returns LABELMETER_ERROR_TOO_FEW_GROUPS, and finite
/// numbers, or returns LABELMETER_ERROR_UNDEFINED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_jackknife(
    value: f64,
    replicates: *const f64,
    groups: usize,
    level: f64,
    interval: *mut labelmeter_interval,
    size: usize,
) -> labelmeter_status {
    // SAFETY: the header's rules.
    status(|| unsafe {
        let found = Interval::of(value, input(replicates, groups)?, level)?;
        Ok(labelmeter_interval::of(found, 0).write(interval, size)?)
    })
}

/// `labelmeter_jackknife` of B's value less A's, where both models saw the same rows in the same
/// groups. `direction` is the metric's LABELMETER_DIRECTION_*.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_jackknife_difference(
    a: f64,
    b: f64,
    replicates_a: *const f64,
    replicates_b: *const f64,
    groups: usize,
    direction: u32,
    level: f64,
    interval: *mut labelmeter_interval,
    size: usize,
) -> labelmeter_status {
    // SAFETY: the header's rules.
    status(|| unsafe {
        let (a, b) = (
            (a, input(replicates_a, groups)?),
            (b, input(replicates_b, groups)?),
        );
        let found = Interval::of_difference(a, b, level)?;
        let verdict = found.verdict(known(Direction::from_id(direction))?);
        Ok(labelmeter_interval::of(found, verdict.id()).write(interval, size)?)
    })
}

/// The bytes of scratch that `labelmeter_sorted_leave_out` needs, at any alignment: about 24 for
/// each label and group.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_leave_out_size(
    labels: usize,
    groups: usize,
    size: *mut usize,
) -> labelmeter_status {
    status(|| {
        let words = SortedScores::words_to_leave_out(labels, groups)?;
        // SAFETY: the header's rules.
        unsafe { output(size) }?.write(checked::bytes_for(words)?);
        Ok(())
    })
}

struct LeaveOut<'a> {
    sorted: SortedScores<&'a mut [u64]>,
    groups: (&'a [u8], usize),
    metrics: &'a [Metric],
    scratch: &'a mut [u64],
    replicates: &'a mut [MaybeUninit<f64>],
}

impl BatchJob for LeaveOut<'_> {
    fn run<S: Score>(mut self, batch: &Batch<S>) -> Result<()> {
        let (groups, metrics) = (self.groups, self.metrics);
        self.sorted
            .leave_out(batch, groups, metrics, self.scratch)?
            .zip(self.replicates)
            .for_each(|(value, slot)| _ = slot.write(value));
        Ok(())
    }
}

/// From the workspace of `labelmeter_sort`, the replicates of up to 16 metrics of
/// LABELMETER_FAMILY_CURVES that take no label: each one's exact value without each group, or NaN.
/// `replicates` has `metric_count` x `groups` elements, all of one metric after another.
///
/// `batch` is the one that was sorted. `group_of_row` has a number below `groups` for each of its
/// `rows` rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_sorted_leave_out(
    workspace: *mut c_void,
    size: usize,
    batch: *const labelmeter_batch,
    group_of_row: *const u8,
    rows: usize,
    groups: usize,
    metrics: *const u32,
    metric_count: usize,
    scratch: *mut c_void,
    scratch_size: usize,
    replicates: *mut f64,
) -> labelmeter_status {
    // SAFETY: the header's rules.
    status(|| unsafe {
        let mut sorted = sorted(workspace, size)?;
        let words = SortedScores::words_to_leave_out(sorted.labels()?, groups)?;
        let mut wanted = heapless::Vec::<Metric, 16>::new();
        for &id in input(metrics, metric_count)? {
            (wanted.push(metric_from(id)?)).or(Err(ErrorKind::InvalidOption))?;
        }
        let job = LeaveOut {
            sorted,
            groups: (input(group_of_row, rows)?, groups),
            metrics: &wanted,
            replicates: buffer(replicates, metric_count * groups)?,
            scratch: checked::scratch(scratch, scratch_size, words)?,
        };
        with_batch(batch, job)
    })
}
