//! From cells in order of falling score to a curve's points and areas.
//!
//! Bins and sorted scores both come through here, which is why they agree to the bit.

use crate::Convention;
use crate::config::settings::Settings;
use crate::metrics::average::{self, Average, Sum};
use crate::metrics::totals::section::Reading;
use crate::num::big::{self, Big};
use crate::num::distribution::d_prime;
use crate::num::sure::Sure;

/// The words that hold the weight of any number of cells.
pub(crate) const ANY_WEIGHT: usize = 4;

/// The weights of some cells, by their truth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Cells<const W: usize = ANY_WEIGHT> {
    pub positive: Big<W>,
    pub negative: Big<W>,
}

impl<const W: usize> Cells<W> {
    pub const NONE: Self = Self {
        positive: Big::ZERO,
        negative: Big::ZERO,
    };

    #[inline(always)]
    pub fn new(positive: &[u64], negative: &[u64]) -> Self {
        Self {
            positive: Big::from(positive),
            negative: Big::from(negative),
        }
    }

    /// A label's cells in rows of weight `rows`: those that are neither positive nor missing are negative.
    pub fn of_label(rows: &[u64], positive: &[u64], missing: &[u64]) -> Self {
        Self::new(positive, rows).minus(&Self {
            positive: Big::ZERO,
            negative: Big::from(positive).plus(missing),
        })
    }

    #[inline(always)]
    pub fn plus(self, other: &Self) -> Self {
        Self {
            positive: self.positive.plus(&other.positive.0),
            negative: self.negative.plus(&other.negative.0),
        }
    }

    /// Stops at 0.
    pub fn minus(self, other: &Self) -> Self {
        Self {
            positive: self.positive.minus(&other.positive).unwrap_or(Big::ZERO),
            negative: self.negative.minus(&other.negative).unwrap_or(Big::ZERO),
        }
    }

    #[inline(always)]
    pub fn total(self) -> Big<W> {
        self.positive.plus(&self.negative.0)
    }
}

/// The cells that share a score, or a bin.
#[derive(Clone, Copy)]
pub(crate) struct Step<const W: usize = ANY_WEIGHT> {
    /// The score's key, or the bin's index.
    pub place: i64,
    pub cells: Cells<W>,
}

/// Which order the cells of a bin are taken in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    /// They all have one score.
    Tied,
    /// The one that gives the least value.
    Worst,
    /// The one that gives the greatest.
    Best,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Area {
    RocAuc,
    Ap,
    /// Made from the labels' mean ROC AUC.
    DPrime,
}

/// What one curve comes to.
#[derive(Clone, Copy)]
pub(crate) struct Areas {
    pub roc_auc: Option<f64>,
    pub ap: Option<f64>,
    /// The weight of the positive cells.
    pub support: f64,
    pub has_cells: bool,
}

/// More than the roundings in an average precision and in its bound can come to.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// Holds twice the product of any two weights.
type Pairs = Big<{ 2 * ANY_WEIGHT }>;

impl Areas {
    /// Of the curve over `all` cells, of which `steps` give those with a score, highest first.
    #[inline(always)]
    pub fn of<const W: usize>(
        all: Cells<W>,
        steps: impl Iterator<Item = Step<W>>,
        order: impl Fn(i64) -> Order,
    ) -> Self {
        let mut tracer = Tracer::new();
        for step in steps {
            tracer.add(step.cells, order(step.place));
        }
        tracer.add(all.minus(&tracer.above), Order::Tied);
        tracer.finish()
    }

    /// With `support` and `has_cells` of these cells.
    pub fn new<const W: usize>(all: Cells<W>, roc_auc: Option<f64>, ap: Option<f64>) -> Self {
        Self {
            roc_auc,
            ap,
            support: all.positive.to_f64(),
            has_cells: all != Cells::NONE,
        }
    }

    /// One curve's value, as the convention has it.
    pub fn value(&self, area: Area, convention: Convention) -> Option<f64> {
        match area {
            Area::RocAuc | Area::DPrime => self.roc_auc,
            Area::Ap if convention == Convention::ScikitLearn && self.has_cells => {
                self.ap.or(Some(0.0))
            }
            Area::Ap => self.ap,
        }
    }
}

/// The running sums of a curve.
struct Tracer<const W: usize> {
    above: Cells<W>,
    /// Twice the weight of the pairs whose negative comes first.
    misordered: Pairs,
    precisions: Sum,
    /// Summed as `precisions` is, so that a perfect ranking comes to exactly 1.
    positives: Sum,
    /// `Tied` for as long as no bin's order has mattered to the precisions.
    bound: Order,
}

impl<const W: usize> Tracer<W> {
    fn new() -> Self {
        Self {
            above: Cells::NONE,
            misordered: Pairs::ZERO,
            precisions: Sum::default(),
            positives: Sum::default(),
            bound: Order::Tied,
        }
    }

    #[inline(always)]
    fn add(&mut self, cells: Cells<W>, order: Order) {
        let (above, through) = (self.above, self.above.plus(&cells));
        self.above = through;
        if cells.positive.is_zero() {
            return;
        }
        let [first, last] = match order {
            Order::Tied => [above, through],
            Order::Worst => [through; 2],
            Order::Best => [above; 2],
        };
        // A tie counts half: the negatives above once, and those above or tied once more.
        let negatives = first.negative.plus(&last.negative.0);
        let misordered = self.misordered.0.get_mut(..2 * W).sure();
        big::add_product(misordered, &cells.positive.0, &negatives.0);

        let mut precision = precision(through.positive, last.negative);
        if order != Order::Tied && cells.total() != Big::from(&[1]) {
            self.bound = order;
            if order == Order::Worst {
                precision = least_precision(above.positive, cells.positive, last.negative);
            }
        }
        let weight = cells.positive.to_f64();
        self.precisions.add(weight * precision);
        self.positives.add(weight);
    }

    fn finish(&self) -> Areas {
        let Cells { positive, negative } = self.above;
        let pairs = Pairs::product(&positive.0, &negative.plus(&negative.0).0);
        let roc_auc = pairs
            .minus(&self.misordered)
            .and_then(|ordered| quotient(ordered, pairs));
        let margin = match self.bound {
            Order::Tied => 1.0,
            Order::Worst => 1.0 - ROUNDING,
            Order::Best => 1.0 + ROUNDING,
        };
        let ap = (!positive.is_zero())
            .then(|| (self.precisions.total() / self.positives.total() * margin).min(1.0));
        Areas::new(self.above, roc_auc, ap)
    }
}

#[inline(always)]
fn precision<const W: usize>(positive: Big<W>, negative: Big<W>) -> f64 {
    positive.to_f64() / positive.plus(&negative.0).to_f64()
}

/// A lower bound on the mean precision of `own` positives that follow `earlier` ones and `negative`s.
fn least_precision<const W: usize>(earlier: Big<W>, own: Big<W>, negative: Big<W>) -> f64 {
    // Precision is concave in the positives passed, so their mean lies above the chord.
    let chord =
        (precision(earlier.plus(&[1]), negative) + precision(earlier.plus(&own.0), negative)) / 2.0;
    // It also rises, so their mean lies above the integral, which is nearer where there are many.
    let (before, own) = (earlier.plus(&negative.0).to_f64(), own.to_f64());
    let integral = 1.0 - negative.to_f64() / own * libm::log1p(own / before.max(1.0));
    chord.max(integral - ROUNDING)
}

/// [`Big::over`] for `part` <= `whole`, by a single division where both are exact as floats.
fn quotient(part: Pairs, whole: Pairs) -> Option<f64> {
    match whole.0 {
        [small @ 1..0x20_0000_0000_0000, 0, 0, 0, 0, 0, 0, 0] => Some(part.to_f64() / small as f64),
        _ => part.over(whole),
    }
}

/// The `Macro` or `Weighted` average of the labels' areas.
pub(crate) fn over_labels(
    average: Average,
    area: Area,
    convention: Convention,
    labels: impl Iterator<Item = Areas>,
) -> Reading<'static> {
    let mut spoilt = false;
    let values = labels.filter_map(|label| {
        let mut value = label.value(area, convention);
        // In scikit-learn an undefined AUC spoils the average, unless it weighs nothing.
        if value.is_none() && label.has_cells && convention == Convention::ScikitLearn {
            value = (average == Average::Weighted && label.support == 0.0).then_some(0.0);
            spoilt |= value.is_none();
        }
        // Mulan's plain mean of AUCs is spoilt too, while its mAP passes over such a label.
        if (convention, average) == (Convention::Mulan, Average::Macro) && area != Area::Ap {
            spoilt |= value.is_none() && label.has_cells;
        }
        Some((value?, label.support))
    });
    let reading = average::over_labels(average, convention, values);
    let mean = reading.value().filter(|_| !spoilt);
    Reading::Other {
        value: match area {
            Area::DPrime => mean.and_then(d_prime),
            _ => mean,
        },
        counted: reading.counted(),
    }
}

/// What one threshold makes of the scores: a point of both the ROC and the precision-recall curve.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurvePoint {
    /// The cells whose score is at least this are predicted. It is in real units. The cells that
    /// sparse scores do not list make a last point of their own, at -∞.
    pub threshold: f64,
    /// The number, or the weight, of the relevant cells that are predicted.
    pub true_positives: f64,
    /// The same of the irrelevant ones.
    pub false_positives: f64,
    /// The share of the predicted cells that are relevant.
    pub precision: f64,
    /// The true positive rate; `None` without a relevant cell.
    pub recall: Option<f64>,
    /// `None` without an irrelevant cell.
    pub false_positive_rate: Option<f64>,
}

/// The points of the curve that [`Areas::of`] measures.
pub(crate) fn points<I: Iterator<Item = Step>, F: Fn(i64) -> f64>(
    all: Cells,
    steps: I,
    threshold: F,
    settings: Settings,
) -> impl Iterator<Item = CurvePoint> + use<I, F> {
    let exponent = settings.unit_exponent();
    let (mut steps, mut above) = (steps.fuse(), Cells::NONE);
    core::iter::from_fn(move || {
        let (threshold, cells) = match steps.next() {
            Some(step) => (threshold(step.place), step.cells),
            None => (
                f64::NEG_INFINITY,
                Some(all.minus(&above)).filter(|&rest| rest != Cells::NONE)?,
            ),
        };
        above = above.plus(&cells);
        let (positive, negative) = (above.positive.to_f64(), above.negative.to_f64());
        let share =
            |part, whole: Big<ANY_WEIGHT>| (!whole.is_zero()).then(|| part / whole.to_f64());
        Some(CurvePoint {
            threshold,
            true_positives: libm::scalbn(positive, exponent),
            false_positives: libm::scalbn(negative, exponent),
            precision: positive / above.total().to_f64(),
            recall: share(positive, all.positive),
            false_positive_rate: share(negative, all.negative),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_precision_is_a_close_lower_bound() {
        let counts = [0, 1, 2, 7, 100, 5000];
        for (earlier, negative) in counts.map(|a| counts.map(|b| (a, b))).concat() {
            for own in [1, 2, 3, 50, 5000] {
                let at =
                    |passed: u64| (earlier + passed) as f64 / (earlier + passed + negative) as f64;
                let mean = (1..=own).map(at).sum::<f64>() / own as f64;
                let [earlier, own_count, negative] =
                    [earlier, own, negative].map(|count| Big([count]));
                let gap = mean - least_precision(earlier, own_count, negative);
                // The chord is exact for two, and the integral lags by less than one of many.
                let most = if own <= 2 { 1e-12 } else { 1.0 / own as f64 };
                assert!((-1e-12..=most).contains(&gap), "{gap} of {own}");
            }
        }
    }
}
