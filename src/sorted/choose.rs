//! Chooses the threshold that serves a goal best.

use crate::Goal;
use crate::config::settings::Settings;
use crate::input::units::Units;
use crate::metrics::curves::trace::{Cells, Step};
use crate::metrics::sets::rates::{Rate, rate_of};
use crate::num::big::{self, Big};

/// A threshold, and what it achieves on the rows that it was chosen from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChosenThreshold {
    /// In real units, for [`Decision`](crate::Decision): the lowest score to predict, or +∞ for none.
    pub threshold: f64,
    /// The F1 or F-beta, to the bit as an evaluator with the same options reports it; `None` where
    /// that is undefined. For [`Goal::Cardinality`], the predicted labels per row.
    pub value: Option<f64>,
}

/// Each threshold that an evaluator can apply, from the top, with the cells that meet it.
fn candidates(
    steps: impl Iterator<Item = Step>,
    units: Units,
) -> impl Iterator<Item = (f64, Cells)> {
    let mut steps = steps.peekable();
    let infinity = units.cut(f64::INFINITY);
    // A score of +∞ meets every threshold.
    let nothing = steps
        .peek()
        .is_none_or(|top| top.place < infinity)
        .then_some((f64::INFINITY, Cells::NONE));
    let mut above = Cells::NONE;
    nothing.into_iter().chain(steps.filter_map(move |step| {
        above = above.plus(&step.cells);
        let threshold = units.real(step.place);
        // Under a huge scale, several integers mean the same infinity.
        (threshold.is_finite() || units.cut(threshold) == step.place).then_some((threshold, above))
    }))
}

/// The highest of the best thresholds for `all` cells, in rows that weigh `rows`.
pub(super) fn choose(
    goal: Goal,
    (all, steps): (Cells, impl Iterator<Item = Step>),
    rows: &[u64],
    units: Units,
    settings: Settings,
) -> Option<ChosenThreshold> {
    if all == Cells::NONE {
        return None;
    }
    let candidates = candidates(steps, units);
    let (threshold, value) = match goal {
        Goal::F1 => best_rate(Rate::F1, all, candidates, settings)?,
        Goal::Fbeta => best_rate(Rate::Fbeta, all, candidates, settings)?,
        Goal::Cardinality => {
            let (threshold, predicted) = nearest_count(all, candidates)?;
            (threshold, predicted.total().over(Big::from(rows)))
        }
    };
    Some(ChosenThreshold { threshold, value })
}

fn best_rate(
    rate: Rate,
    all: Cells,
    candidates: impl Iterator<Item = (f64, Cells)>,
    settings: Settings,
) -> Option<(f64, Option<f64>)> {
    let mut hits = None;
    // Without a further hit, a lower threshold is no better.
    let gains = candidates
        .filter(|(_, predicted)| hits.replace(predicted.positive) != Some(predicted.positive));
    let values = gains.map(|(threshold, predicted)| {
        let rest = all.minus(&predicted);
        let confusion = [
            predicted.positive,
            predicted.negative,
            rest.positive,
            rest.negative,
        ];
        (
            threshold,
            rate_of(rate, &confusion.map(Big::to_f64), settings),
        )
    });
    values.reduce(|best, next| if next.1 > best.1 { next } else { best })
}

fn nearest_count(
    all: Cells,
    candidates: impl Iterator<Item = (f64, Cells)>,
) -> Option<(f64, Cells)> {
    let mut short = None;
    for candidate @ (_, predicted) in candidates {
        let Some(excess) = predicted.total().minus(&all.positive) else {
            short = Some(candidate);
            continue;
        };
        let is_as_near = |(_, short): &(f64, Cells)| {
            !big::less(&short.total().plus(&excess.0).0, &all.positive.0)
        };
        return short.filter(is_as_near).or(Some(candidate));
    }
    short
}
