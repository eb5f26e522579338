//! Metrics of predicted sets: precision, recall and their kin, by row and by label.

use super::average::{self, Average};
use super::row::{PREDICTED, RELEVANT, Row, UNKNOWN, label_of};
use super::totals::{Reading, Section, Shape, Sink, Total};
use crate::config::settings::Settings;
use crate::kernel::{self, Overlap};
use crate::num::fraction::{self, WHOLE};
use crate::{Convention, ZeroDivision};

#[derive(Clone, Copy)]
pub(crate) enum Measure {
    SubsetAccuracy,
    Samples(Rate),
    Labels(Average, Rate),
    Count(Outcome),
}
pub(crate) use Measure::*;

/// A function of confusion counts. The first six have a mean over rows, in this order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rate {
    Precision,
    Recall,
    F1,
    Fbeta,
    Jaccard,
    Specificity,
    Mcc,
    BalancedAccuracy,
}
use Rate::*;

/// In the order of a [`Confusion`].
#[derive(Clone, Copy)]
pub(crate) enum Outcome {
    TruePositives,
    FalsePositives,
    FalseNegatives,
    TrueNegatives,
}

type Confusion<T> = [T; 4];

const SUBSET_ACCURACY: usize = 6;
const MEANS: usize = 7;

/// A label keeps its first three outcomes, and its missing cells if there can be any. True
/// negatives are what is left, so a sparse row touches only the labels that it lists.
fn counts_per_label(settings: Settings) -> usize {
    3 + usize::from(settings.missing_truth())
}

pub(super) fn shape(settings: Settings) -> Shape {
    Shape {
        means: MEANS,
        counts: settings.labels() * counts_per_label(settings),
        ..Shape::default()
    }
}

/// Counts a row's cells for their labels.
pub(super) fn add_cells(sink: &mut Sink, row: &Row, settings: Settings) {
    let (mut counts, per_label) = (sink.counts(), counts_per_label(settings));
    let mut add = |index| {
        let cell = *row.cells.get(index)?;
        let lacks = |flag| usize::from(cell & flag == 0);
        // In the order of `Outcome`; a missing cell lacks both.
        let outcome = lacks(RELEVANT) + 2 * lacks(PREDICTED);
        counts.add(label_of(cell) * per_label + outcome);
        Some(())
    };
    kernel::vectorized(
        #[inline(always)]
        || kernel::for_each_flagged(row.cells, RELEVANT | PREDICTED | UNKNOWN, &mut add),
    );
}

/// Adds a row to the means over rows.
pub(super) fn add(sink: &mut Sink, row: &Row, settings: Settings) {
    let overlap = Overlap {
        relevant: row.relevant,
        predicted: row.predicted,
        hits: row.hits,
    };
    row_values(overlap, row.known, settings, |mean, value| {
        sink.add(mean, value)
    });
}

/// Does as [`add`] for each of `rows`, where there are no weights, squares or missing cells.
pub(super) fn add_block(sink: &mut Sink, rows: &[Overlap], settings: Settings) {
    let mut means = [(rows.len(), 0); MEANS];
    for &row in rows {
        row_values(
            row,
            settings.labels() as u32,
            settings,
            |mean, value| match (means.get_mut(mean), value) {
                (Some((_, sum)), Some(value)) => *sum += u128::from(value),
                (Some((counted, _)), None) => *counted -= 1,
                (None, _) => {}
            },
        );
    }
    for (mean, (counted, sum)) in means.into_iter().enumerate() {
        sink.add_rows(mean, counted, sum);
    }
}

/// Gives `add` the index of each mean over rows, and this row's value in it.
#[inline(always)]
fn row_values(
    row: Overlap,
    known: u32,
    settings: Settings,
    mut add: impl FnMut(usize, Option<u64>),
) {
    let (tp, fp, fn_) = (row.hits, row.predicted - row.hits, row.relevant - row.hits);
    let tn = known - row.relevant - fp;
    let value = |rate, numerator: u32, denominator| match denominator {
        0 => zero_over_zero(rate, [tp, fp, fn_, tn].map(|count| count > 0), settings)
            .map(|one| WHOLE * u64::from(one)),
        _ => Some(fraction::share(numerator, denominator)),
    };
    let f1 = value(F1, 2 * tp, 2 * tp + fp + fn_);
    // The default beta costs no floating point.
    let fbeta = if settings.beta().to_bits() == 1_f64.to_bits() {
        f1
    } else {
        rate_of(Fbeta, [tp, fp, fn_, tn].map(f64::from), settings)
            .map(|fbeta| (fbeta * WHOLE as f64) as u64)
    };
    add(Precision as usize, value(Precision, tp, tp + fp));
    add(Recall as usize, value(Recall, tp, tp + fn_));
    add(F1 as usize, f1);
    add(Fbeta as usize, fbeta);
    add(Jaccard as usize, value(Jaccard, tp, tp + fp + fn_));
    add(Specificity as usize, value(Specificity, tn, tn + fp));
    add(SUBSET_ACCURACY, Some(WHOLE * u64::from(row.wrong() == 0)));
}

/// Whether a rate of 0/0 counts as 1 or as 0, given which outcomes occur. `None` skips it.
fn zero_over_zero(rate: Rate, occurs: Confusion<bool>, settings: Settings) -> Option<bool> {
    let [tp, fp, fn_, _] = occurs;
    let vacuous = !(tp || fp || fn_);
    match (settings.zero_division(), rate, settings.convention()) {
        (ZeroDivision::Zero, ..) => Some(false),
        (ZeroDivision::One, ..) => Some(true),
        (ZeroDivision::Skip, ..) => None,
        (_, Specificity, Convention::Mulan) => Some(!fn_),
        (_, Mcc, Convention::ScikitLearn) => Some(false),
        (_, Specificity | Mcc | BalancedAccuracy, _) => None,
        (_, _, Convention::ScikitLearn) => Some(false),
        (_, _, Convention::Mulan) => Some(vacuous),
        (_, _, Convention::Default | Convention::Zhang) => (!vacuous).then_some(false),
    }
}

pub(crate) fn rate_of(rate: Rate, confusion: Confusion<f64>, settings: Settings) -> Option<f64> {
    let [tp, fp, fn_, tn] = confusion;
    let (positives, negatives) = (tp + fn_, tn + fp);
    let f_measure = |beta: f64| {
        let hits = (1.0 + beta * beta) * tp;
        (hits, hits + beta * beta * fn_ + fp)
    };
    let lacks_a_class_under = |convention| {
        positives * negatives == 0.0
            && settings.convention() == convention
            && settings.zero_division() == ZeroDivision::Convention
    };
    let (numerator, denominator) = match rate {
        Precision => (tp, tp + fp),
        Recall => (tp, positives),
        F1 => f_measure(1.0),
        Fbeta => f_measure(settings.beta()),
        Jaccard => (tp, positives + fp),
        Specificity => (tn, negatives),
        Mcc => (
            tp * tn - fp * fn_,
            libm::sqrt((positives * negatives) * ((tp + fp) * (tn + fn_))),
        ),
        // scikit-learn averages over the classes that occur.
        BalancedAccuracy if lacks_a_class_under(Convention::ScikitLearn) => {
            (tp + tn, positives + negatives)
        }
        // Mulan gives the absent class a recall of 1 if no cell is wrong, and else of 0.
        BalancedAccuracy if lacks_a_class_under(Convention::Mulan) => {
            let cells = positives + negatives;
            let absent = if fp + fn_ == 0.0 { cells } else { 0.0 };
            (tp + tn + absent, 2.0 * cells)
        }
        BalancedAccuracy => (tp * negatives + tn * positives, 2.0 * positives * negatives),
    };
    if denominator > 0.0 {
        return Some(numerator / denominator);
    }
    zero_over_zero(rate, confusion.map(|count| count > 0.0), settings).map(f64::from)
}

/// `rows` and `weight` are those of all the evaluator's rows; `label` is in range.
pub(super) fn read<'a>(
    measure: Measure,
    label: usize,
    section: Section<'a>,
    (rows, weight): (u64, Total),
    settings: Settings,
) -> Reading<'a> {
    let per_label = counts_per_label(settings);
    let confusion = |label: usize| -> Confusion<Total> {
        let count = |outcome| Total::from(section.count(label * per_label + outcome));
        let kept = (0..per_label).fold(Total::ZERO, |sum, outcome| sum.plus(&count(outcome).0));
        [
            count(0),
            count(1),
            count(2),
            weight.minus(&kept).unwrap_or(Total::ZERO),
        ]
    };
    let rate = |rate, confusion: Confusion<Total>| {
        let confusion = confusion.map(Total::to_f64);
        // With no cell at all there is nothing for a convention to fill in.
        rate_of(rate, confusion, settings).filter(|_| confusion != [0.0; 4])
    };
    let labels = (0..settings.labels()).map(confusion);
    let value = match measure {
        SubsetAccuracy => return Reading::Mean(section.mean(SUBSET_ACCURACY, WHOLE)),
        Samples(which) => return Reading::Mean(section.mean(which as usize, WHOLE)),
        Count(outcome) => confusion(label)
            .get(outcome as usize)
            .map(|count| libm::scalbn(count.to_f64(), settings.unit_exponent())),
        Labels(Average::Label, which) => rate(which, confusion(label)),
        Labels(Average::Micro, which) => {
            let mut pooled = [Total::ZERO; 4];
            for confusion in labels {
                pooled
                    .iter_mut()
                    .zip(confusion)
                    .for_each(|(sum, count)| *sum = sum.plus(&count.0));
            }
            rate(which, pooled)
        }
        Labels(average, which) => {
            let values = labels.filter_map(|confusion @ [tp, _, fn_, _]| {
                Some((rate(which, confusion)?, tp.plus(&fn_.0).to_f64()))
            });
            return average::over_labels(average, settings.convention(), values);
        }
    };
    Reading::Other {
        value,
        counted: rows,
    }
}
