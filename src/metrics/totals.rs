//! The integer totals that rows are added to, and the values that they stand for.
//!
//! Each total is wide enough for 2^48 rows at the greatest weight, so none can overflow.

use core::iter::repeat_n;
use core::ops::Range;
use core::sync::atomic::{Ordering, compiler_fence};

use crate::config::error::require;
use crate::config::settings::{HAS_OPTIONS, Settings};
use crate::num::big::{self, Big};
use crate::num::float;
use crate::{ErrorKind, Family};

/// Holds any one total, or a sum of counts over all labels, with bits to spare.
pub(crate) type Total = Big<{ if HAS_OPTIONS { 5 } else { 2 } }>;

/// A row's weight, in units of 2^(`weight_exponent` - 64); 1 in an unweighted evaluator.
pub(crate) type Weight = u128;

/// `weight`, rounded up to whole units so that no positive weight vanishes.
fn weight_units(weight: f64, weight_exponent: i16) -> Result<Weight, ErrorKind> {
    let (mantissa, exponent) = float::split(weight);
    if mantissa == 0 {
        return Ok(0);
    }
    if weight.to_bits() >= f64::INFINITY.to_bits() {
        return Err(ErrorKind::InvalidWeight);
    }
    let (mantissa, shift) = (
        u128::from(mantissa),
        exponent + 64 - i32::from(weight_exponent),
    );
    if shift > mantissa.leading_zeros() as i32 {
        return Err(ErrorKind::WeightTooLarge);
    }
    Ok(if shift >= 0 {
        mantissa << shift
    } else {
        ((mantissa - 1) >> (-shift).min(127)) + 1
    })
}

/// The weight of one of a batch's rows.
#[inline]
pub(crate) fn row_weight(
    weights: Option<&[f64]>,
    row: usize,
    settings: Settings,
) -> Result<Weight, ErrorKind> {
    if !settings.weighted() {
        return Ok(1);
    }
    let weight = weights.and_then(|weights| weights.get(row));
    weight_units(
        weight.map_or(1.0, |&weight| weight),
        settings.weight_exponent(),
    )
}

/// The `sum` of `rows` rounded weights, if the rounding cannot have changed it much.
pub(crate) fn accurate_weight(sum: &[u64], rows: u64) -> Result<Total, ErrorKind> {
    let sum = Total::from(sum);
    // Each weight was rounded by less than a unit: 2^-32 of the sum at most, if this holds.
    require(
        !big::less(&sum.0, &Total::product(&[rows], &[1 << 32]).0),
        ErrorKind::WeightsTooSmall,
    )?;
    Ok(sum)
}

/// How many totals of each kind a family keeps, in the order in which they are stored.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shape {
    /// Means over rows of a 64-bit value.
    pub means: usize,
    /// Ratios of two sums of 128-bit values.
    pub ratios: usize,
    /// Numbers of rows, whatever their weights.
    pub tallies: usize,
    /// Sums of row weights.
    pub counts: usize,
}

/// Where each of a family's totals lies among its words.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    shape: Shape,
    weighted: bool,
    squares: bool,
}

impl Plan {
    pub fn new(shape: Shape, settings: Settings) -> Self {
        Self {
            shape,
            weighted: settings.weighted(),
            squares: settings.has(Family::StandardErrors),
        }
    }

    /// The widths of a mean's rows, Σ w·v, Σ w, Σ w·v² and Σ w².
    fn mean_widths(self) -> [usize; 5] {
        match (HAS_OPTIONS && self.weighted, HAS_OPTIONS && self.squares) {
            (false, false) => [1, 2, 0, 0, 0],
            (false, true) => [1, 2, 0, 3, 0],
            (true, false) => [1, 4, 3, 0, 0],
            (true, true) => [1, 4, 3, 5, 5],
        }
    }

    /// The widths of a ratio's rows, numerator and denominator.
    fn ratio_widths(self) -> [usize; 3] {
        if self.weighted { [1, 5, 5] } else { [1, 3, 3] }
    }

    fn count_width(self) -> usize {
        if self.weighted { 3 } else { 1 }
    }

    /// The width of every total, in order.
    pub fn widths(self) -> impl Iterator<Item = usize> {
        let means = repeat_n(self.mean_widths(), self.shape.means).flatten();
        let ratios = repeat_n(self.ratio_widths(), self.shape.ratios).flatten();
        let counts = repeat_n(self.count_width(), self.shape.counts);
        means
            .chain(ratios)
            .chain(repeat_n(1, self.shape.tallies))
            .chain(counts)
    }

    /// Saturates where the address space is too small.
    pub fn words(self) -> usize {
        let counts = self.shape.counts.saturating_mul(self.count_width());
        counts.saturating_add(self.count(0).start)
    }

    fn mean(self, index: usize) -> Range<usize> {
        slot(0, index, self.mean_widths().iter().sum())
    }

    fn ratio(self, index: usize) -> Range<usize> {
        slot(
            self.mean(self.shape.means).start,
            index,
            self.ratio_widths().iter().sum(),
        )
    }

    fn tally(self, index: usize) -> usize {
        self.ratio(self.shape.ratios).start + index
    }

    fn count(self, index: usize) -> Range<usize> {
        slot(self.tally(self.shape.tallies), index, self.count_width())
    }
}

fn slot(first: usize, index: usize, width: usize) -> Range<usize> {
    let start = first + index * width;
    start..start + width
}

/// A mean without weights or squares: its rows, and the sum of their values.
pub(crate) type PlainMean = [u64; 3];

#[cfg_attr(target_arch = "arm", inline(never))]
#[cfg_attr(not(target_arch = "arm"), inline(always))]
pub(crate) fn add_rows([counted, total @ ..]: &mut PlainMean, rows: usize, sum: u128) {
    *counted = counted.wrapping_add(rows as u64);
    *total = big::words((u128::from(total[1]) << 64 | u128::from(total[0])).wrapping_add(sum));
    if cfg!(target_arch = "riscv32") {
        // Otherwise all five means are loaded at once, and spill to the stack.
        compiler_fence(Ordering::SeqCst);
    }
}

/// A family's totals, open for adding rows of one weight.
pub(crate) struct Sink<'a> {
    pub words: &'a mut [u64],
    pub plan: Plan,
    pub weight: Weight,
}

impl Sink<'_> {
    /// Adds one row's value to a mean. `None` leaves the row out of it.
    #[inline]
    pub fn add(&mut self, mean: usize, value: Option<u64>) {
        let Some(value) = value else { return };
        if self.plan.weighted || self.plan.squares {
            self.add_moments(mean, value);
        } else {
            self.add_rows(mean, 1, value.into());
        }
    }

    /// Adds rows by the sum of their values, where there are neither weights nor squares.
    #[inline]
    pub fn add_rows(&mut self, mean: usize, rows: usize, sum: u128) {
        if let Some(mean) = self.words.as_chunks_mut().0.get_mut(mean) {
            add_rows(mean, rows, sum);
        }
    }

    fn add_moments(&mut self, mean: usize, value: u64) {
        let words = self.words.get_mut(self.plan.mean(mean)).unwrap_or_default();
        let [rows, sum, weights, squares, weight_squares] =
            split_mut(words, self.plan.mean_widths());
        let weight = big::words(self.weight);
        big::add(rows, &[1]);
        big::add_product(sum, &[value], &weight);
        big::add(weights, &weight);
        big::add_product(squares, &big::words(u128::from(value).pow(2)), &weight);
        big::add_product(weight_squares, &weight, &weight);
    }

    pub fn add_ratio(&mut self, ratio: usize, numerator: u128, denominator: u128) {
        let words = self
            .words
            .get_mut(self.plan.ratio(ratio))
            .unwrap_or_default();
        let [rows, numerators, denominators] = split_mut(words, self.plan.ratio_widths());
        let weight = big::words(self.weight);
        big::add(rows, &[1]);
        big::add_product(numerators, &big::words(numerator), &weight);
        big::add_product(denominators, &big::words(denominator), &weight);
    }

    pub fn add_tally(&mut self, tally: usize, rows: u64) {
        if let Some(word) = self.words.get_mut(self.plan.tally(tally)) {
            *word = word.wrapping_add(rows);
        }
    }

    /// The counts alone, for adding to many of them.
    pub fn counts(&mut self) -> Counts<'_> {
        Counts {
            words: self
                .words
                .get_mut(self.plan.count(0).start..)
                .unwrap_or_default(),
            weight: self.plan.weighted.then_some(big::words(self.weight)),
        }
    }
}

/// A family's counts, open for adding a row's weight.
pub(crate) struct Counts<'a> {
    pub words: &'a mut [u64],
    weight: Option<[u64; 2]>,
}

impl Counts<'_> {
    #[inline]
    pub fn add(&mut self, count: usize) {
        match self.weight {
            None => self
                .words
                .get_mut(count)
                .into_iter()
                .for_each(|word| *word = word.wrapping_add(1)),
            Some(weight) => {
                if let Some(words) = self.words.as_chunks_mut::<3>().0.get_mut(count) {
                    big::add(words, &weight);
                }
            }
        }
    }
}

pub(crate) fn split<const N: usize>(mut words: &[u64], widths: [usize; N]) -> [&[u64]; N] {
    widths.map(|width| words.split_off(..width).unwrap_or_default())
}

pub(crate) fn split_mut<const N: usize>(
    mut words: &mut [u64],
    widths: [usize; N],
) -> [&mut [u64]; N] {
    widths.map(|width| words.split_off_mut(..width).unwrap_or_default())
}

/// A family's totals, open for reading.
#[derive(Clone, Copy)]
pub(crate) struct Section<'a> {
    pub words: &'a [u64],
    pub plan: Plan,
}

impl<'a> Section<'a> {
    /// The mean of row values in which 1 is `unit`.
    pub fn mean(self, mean: usize, unit: u64) -> Mean<'a> {
        let words = self.words.get(self.plan.mean(mean)).unwrap_or_default();
        let [rows, sum, weights, squares, weight_squares] = split(words, self.plan.mean_widths());
        // With weights of 1, both their sum and the sum of their squares is the number of rows.
        let (weights, weight_squares) = if self.plan.weighted {
            (weights, weight_squares)
        } else {
            (rows, rows)
        };
        Mean {
            rows: rows.first().copied().unwrap_or(0),
            sum,
            weights,
            squares,
            weight_squares,
            unit,
            less_one: false,
        }
    }

    pub fn ratio(self, ratio: usize) -> Reading<'a> {
        let words = self.words.get(self.plan.ratio(ratio)).unwrap_or_default();
        let [rows, numerator, denominator] = split(words, self.plan.ratio_widths());
        let value = Total::from(numerator).over(Total::from(denominator));
        Reading::Other {
            value,
            counted: rows.first().copied().unwrap_or(0),
        }
    }

    pub fn tally(self, tally: usize) -> u64 {
        self.words.get(self.plan.tally(tally)).copied().unwrap_or(0)
    }

    pub fn count(self, count: usize) -> &'a [u64] {
        self.words.get(self.plan.count(count)).unwrap_or_default()
    }
}

/// What the totals say of one metric.
pub(crate) enum Reading<'a> {
    Mean(Mean<'a>),
    Other { value: Option<f64>, counted: u64 },
}

impl Reading<'_> {
    #[inline(always)]
    pub fn value(&self) -> Option<f64> {
        match self {
            Self::Mean(mean) => mean.value(),
            Self::Other { value, .. } => *value,
        }
    }

    /// The rows, or for an average over labels the labels, that the value is made of.
    pub fn counted(&self) -> u64 {
        match self {
            Self::Mean(mean) => mean.rows,
            Self::Other { counted, .. } => *counted,
        }
    }
}

/// The totals of a mean over rows.
pub(crate) struct Mean<'a> {
    pub rows: u64,
    pub sum: &'a [u64],
    pub weights: &'a [u64],
    squares: &'a [u64],
    weight_squares: &'a [u64],
    unit: u64,
    /// Whether the metric is the mean less 1, which lets unsigned totals stand for -1.
    pub less_one: bool,
}

impl<'a> Mean<'a> {
    pub fn plain([rows, sum @ ..]: &'a PlainMean, unit: u64) -> Self {
        let weights = core::slice::from_ref(rows);
        Self {
            rows: *rows,
            sum,
            weights,
            squares: &[],
            weight_squares: weights,
            unit,
            less_one: false,
        }
    }

    /// The `f64` nearest to the exact quotient of the totals.
    #[cfg_attr(not(feature = "options"), inline(always))]
    fn value(&self) -> Option<f64> {
        let (mut sum, one) = (
            Total::from(self.sum),
            Total::product(&[self.unit], self.weights),
        );
        if self.less_one {
            sum = match sum.minus(&one) {
                Some(rest) => rest,
                None if HAS_OPTIONS => return one.minus(&sum)?.over(one).map(|value| -value),
                None => return None,
            };
        }
        sum.over(one)
    }

    /// √(variance / (n - 1)), where n = (Σ w)² / Σ w² is the effective number of rows.
    /// The differences are taken exactly, so they lose nothing to cancellation.
    pub fn standard_error(&self) -> Option<f64> {
        type Square = Big<8>;
        let weight_squared = Square::product(self.weights, self.weights);
        let spread = Square::product(self.weights, self.squares)
            .minus(&Square::product(self.sum, self.sum))?;
        let weight_squares = Square::from(self.weight_squares);
        let per_row = weight_squares.over(weight_squared.minus(&weight_squares)?)?;
        Some(libm::sqrt(spread.over(weight_squared)? * per_row) / self.unit as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_round_up_to_whole_units() {
        let unit = 2_f64.powi(-64);
        for (units, rounded) in [
            (1e-200, 1),
            (0.5, 1),
            (1.0, 1),
            (1.5, 2),
            (4.0, 4),
            (4_f64.next_up(), 5),
        ] {
            assert_eq!(weight_units(units * unit, 0), Ok(rounded), "{units}");
        }
        assert_eq!(weight_units(5e-324, -1074), Ok(1 << 64));
    }

    #[test]
    fn the_greatest_weight_fills_all_128_bits() {
        let limit = 2_f64.powi(64);
        assert_eq!(weight_units(limit.next_down(), 0), Ok(u128::MAX << 75));
        assert_eq!(weight_units(limit, 0), Err(ErrorKind::WeightTooLarge));
    }
}
