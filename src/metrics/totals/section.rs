//! Reading a family's totals.

use super::ledger::Ledger;
use crate::ErrorKind;
use crate::config::error::require;
use crate::config::settings::{Built, Policy};
use crate::num::big::{self, Big};
use crate::num::sure::Sure;
use crate::num::words::split;

/// Holds any one total, or a sum of counts over all labels, with bits to spare. Every family with
/// ratios is built with weights.
pub(crate) type Total = Big<{ if Built::HAS_WEIGHTS { 5 } else { 2 } }>;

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

/// A family's totals, open for reading.
#[derive(Clone, Copy)]
pub(crate) struct Section<'a> {
    pub words: &'a [u64],
    pub ledger: Ledger,
}

impl<'a> Section<'a> {
    /// The mean of row values in which 1 is `unit`.
    #[inline(always)]
    pub fn mean(self, mean: usize, unit: u64) -> Mean<'a> {
        Mean {
            words: self.words.get(self.ledger.mean(mean)).sure(),
            ledger: self.ledger,
            unit,
            less_one: false,
        }
    }

    pub fn ratio(self, ratio: usize) -> Reading<'a> {
        let words = self.words.get(self.ledger.ratio(ratio)).sure();
        let [rows, numerator, denominator] = split(words, self.ledger.ratio_widths());
        let value = Total::from(numerator).over(Total::from(denominator));
        Reading::Other {
            value,
            counted: rows.first().copied().sure(),
        }
    }

    pub fn tally(self, tally: usize) -> u64 {
        self.words.get(self.ledger.tally(tally)).copied().sure()
    }

    #[inline(always)]
    pub fn count(self, count: usize) -> &'a [u64] {
        self.words.get(self.ledger.count(count)).sure()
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
            Self::Mean(mean) => mean.rows(),
            Self::Other { counted, .. } => *counted,
        }
    }
}

/// The totals of a mean over rows.
pub(crate) struct Mean<'a> {
    words: &'a [u64],
    ledger: Ledger,
    unit: u64,
    /// Whether the metric is the mean less 1, which lets unsigned totals stand for -1.
    pub less_one: bool,
}

impl<'a> Mean<'a> {
    /// Its rows, Σ w·v, Σ w, Σ w·v² and Σ w².
    #[inline(always)]
    fn totals(&self) -> [&'a [u64]; 5] {
        let [rows, sum, weights, squares, weight_squares] =
            split(self.words, self.ledger.mean_widths());
        // With weights of 1, both their sum and the sum of their squares is the number of rows.
        match self.ledger.is_weighted() {
            false => [rows, sum, rows, squares, rows],
            true => [rows, sum, weights, squares, weight_squares],
        }
    }

    pub fn rows(&self) -> u64 {
        self.words.first().copied().sure()
    }

    #[inline(always)]
    pub fn sum(&self) -> &'a [u64] {
        self.totals()[1]
    }

    #[inline(always)]
    pub fn weights(&self) -> &'a [u64] {
        self.totals()[2]
    }

    /// The `f64` nearest to the exact quotient of the totals.
    #[inline(always)]
    fn value(&self) -> Option<f64> {
        let (mut sum, one) = (
            Total::from(self.sum()),
            Total::product(&[self.unit], self.weights()),
        );
        if self.less_one {
            sum = match sum.minus(&one) {
                Some(rest) => rest,
                None if Built::HAS_CONVENTIONS => {
                    return one.minus(&sum)?.over(one).map(|value| -value);
                }
                None => return None,
            };
        }
        sum.over(one)
    }

    /// √(variance / (n - 1)), where n = (Σ w)² / Σ w² is the effective number of rows.
    /// The differences are taken exactly, so they lose nothing to cancellation.
    pub fn standard_error(&self) -> Option<f64> {
        type Square = Big<8>;
        let [_, sum, weights, squares, weight_squares] = self.totals();
        let weight_squared = Square::product(weights, weights);
        let spread = Square::product(weights, squares).minus(&Square::product(sum, sum))?;
        let weight_squares = Square::from(weight_squares);
        let per_row = weight_squares.over(weight_squared.minus(&weight_squares)?)?;
        Some(libm::sqrt(spread.over(weight_squared)? * per_row) / self.unit as f64)
    }
}
