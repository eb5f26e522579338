//! The values that each numeric option may have. Both ends are allowed.

use core::ops::RangeInclusive;

use crate::MAX_LABELS;

/// The least positive `f64`.
const ABOVE_ZERO: f64 = f64::from_bits(1);

pub(crate) const THRESHOLD: RangeInclusive<f64> = f64::NEG_INFINITY..=f64::INFINITY;
pub(crate) const PREDICT_TOP: RangeInclusive<u32> = 1..=u32::MAX;
pub(crate) const SCALE: RangeInclusive<f64> = ABOVE_ZERO..=f64::MAX;
pub(crate) const ZERO_POINT: RangeInclusive<i16> = i16::MIN..=i16::MAX;
pub(crate) const WEIGHT_EXPONENT: RangeInclusive<i16> = -1100..=1100;
/// Every 8-bit score has a bin of its own.
pub(crate) const BINS: RangeInclusive<u32> = 256..=1 << 20;
pub(crate) const CUTOFF: RangeInclusive<u32> = 1..=MAX_LABELS as u32;
pub(crate) const PROPENSITY: RangeInclusive<f64> = 1.0 / (1 << 20) as f64..=1.0;
pub(crate) const BETA: RangeInclusive<f64> = 0.0..=1e100;
pub(crate) const EPSILON: RangeInclusive<f64> = ABOVE_ZERO..=0.5_f64.next_down();

/// Whether a range without negative numbers holds the `f64` with these bits. Such floats order as
/// their bits do, and comparing bits needs no soft-float call.
#[inline(always)]
pub(crate) fn holds_bits(range: RangeInclusive<f64>, bits: u64) -> bool {
    (range.start().to_bits()..=range.end().to_bits()).contains(&bits)
}
