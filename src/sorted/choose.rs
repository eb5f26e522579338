//! Chooses the threshold that serves a goal best.

use crate::config::settings::Settings;
use crate::input::units::Units;
use crate::metrics::curves::trace::{Cells, Step};
use crate::metrics::sets::rates::{Rate, rate_of};
use crate::num::big::{self, Big};
use crate::num::logistic::probability_met_by;
use crate::{Caveat, Goal};

/// What thresholds are chosen for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Aim {
    /// The goal.
    pub goal: Goal,
    /// For [`Goal::Precision`] and [`Goal::Recall`], the least that will do: above 0 and at most 1.
    /// For the others, 0.
    pub level: f64,
    /// A label whose relevant rows number, or weigh, less than this takes the threshold of all
    /// cells together. Default: 0.
    pub least_support: f64,
}

impl Aim {
    /// With no level and no least support.
    pub const fn new(goal: Goal) -> Self {
        Self {
            goal,
            level: 0.0,
            least_support: 0.0,
        }
    }

    /// Sets [`level`](#structfield.level).
    #[must_use]
    pub const fn level(self, level: f64) -> Self {
        Self { level, ..self }
    }

    /// Sets [`least_support`](#structfield.least_support).
    #[must_use]
    pub const fn least_support(self, least_support: f64) -> Self {
        Self {
            least_support,
            ..self
        }
    }

    /// Whether its numbers are in range, and it has a level just if its goal takes one.
    pub fn is_valid(&self) -> bool {
        let has_its_level = match self.goal {
            Goal::Precision | Goal::Recall => self.level > 0.0 && self.level <= 1.0,
            _ => self.level == 0.0,
        };
        has_its_level && self.least_support >= 0.0
    }
}

/// A threshold, and what it achieves on the rows that it was chosen from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChosenThreshold {
    /// In real units, for [`Decision`](crate::Decision): the lowest score to predict, or +∞ for none.
    /// With logits, it is that score's probability.
    pub threshold: f64,
    /// The F1 or F-beta, to the bit as an evaluator with the same options reports it; `None` where
    /// that is undefined. For [`Goal::Cardinality`], the predicted labels per row. For a level of
    /// precision, the recall, and for one of recall, the precision.
    pub value: Option<f64>,
    /// Whether it should be looked at before it is used.
    pub caveat: Caveat,
}

impl ChosenThreshold {
    pub(super) const UNREACHABLE: Self = Self {
        threshold: f64::INFINITY,
        value: None,
        caveat: Caveat::Unreachable,
    };
}

/// A threshold, and the cells that meet it.
type Candidate = (f64, Cells);

/// Each threshold that an evaluator can apply, from the top.
fn candidates(
    steps: impl Iterator<Item = Step>,
    units: Units,
    settings: Settings,
) -> impl Iterator<Item = Candidate> {
    let mut steps = steps.peekable();
    let infinity = units.cut(f64::INFINITY);
    // A score of +∞ meets every threshold.
    let nothing = steps
        .peek()
        .is_none_or(|top| top.place < infinity)
        .then_some((f64::INFINITY, Cells::NONE));
    let mut above = Cells::NONE;
    nothing.into_iter().chain(core::iter::from_fn(move || {
        loop {
            let step = steps.next()?;
            above = above.plus(&step.cells);
            let mut threshold = units.real(step.place);
            // Under a huge scale, several integers mean the same infinity.
            let mut is_its_own = threshold.is_finite() || units.cut(threshold) == step.place;
            if settings.logits() {
                // Large logits mean the same probability.
                threshold = probability_met_by(threshold);
                let cut = units.cut(settings.as_score(threshold));
                is_its_own = steps.peek().is_none_or(|next| next.place < cut);
            }
            if is_its_own {
                return Some((threshold, above));
            }
        }
    }))
}

/// The highest of the best thresholds for `all` cells, in rows that weigh `rows`.
pub(super) fn choose(
    aim: &Aim,
    (all, steps): (Cells, impl Iterator<Item = Step>),
    rows: &[u64],
    units: Units,
    settings: Settings,
) -> ChosenThreshold {
    let candidates = candidates(steps, units, settings);
    let rates = match aim.goal {
        Goal::F1 => Some((Rate::F1, None)),
        Goal::Fbeta => Some((Rate::Fbeta, None)),
        Goal::Precision => Some((Rate::Recall, Some((Rate::Precision, aim.level)))),
        Goal::Recall => Some((Rate::Precision, Some((Rate::Recall, aim.level)))),
        Goal::Cardinality => None,
    };
    let found = match rates {
        _ if all == Cells::NONE => None,
        Some((rate, demand)) => best_rate(rate, demand, all, settings, candidates),
        None => nearest_count(all, candidates).map(|it| (it, it.1.total().over(Big::from(rows)))),
    };
    let Some(((threshold, predicted), value)) = found else {
        return ChosenThreshold::UNREACHABLE;
    };
    let [hits, guesses, cells] =
        [predicted.positive, predicted.total(), all.total()].map(Big::to_f64);
    let is_indiscriminate = 2.0 * guesses > cells && 10.0 * hits < guesses;
    ChosenThreshold {
        threshold,
        value,
        caveat: if is_indiscriminate {
            Caveat::Indiscriminate
        } else {
            Caveat::None
        },
    }
}

/// The best by `rate` of the candidates that reach the level of any `demand`, and that rate.
fn best_rate(
    rate: Rate,
    demand: Option<(Rate, f64)>,
    all: Cells,
    settings: Settings,
    candidates: impl Iterator<Item = Candidate>,
) -> Option<(Candidate, Option<f64>)> {
    let mut hits = None;
    // Without a further hit, a lower threshold is no better.
    let gains = candidates
        .filter(|(_, predicted)| hits.replace(predicted.positive) != Some(predicted.positive));
    let values = gains.filter_map(|candidate @ (_, predicted)| {
        let rest = all.minus(&predicted);
        let confusion = [
            predicted.positive,
            predicted.negative,
            rest.positive,
            rest.negative,
        ];
        let value = |rate| rate_of(rate, &confusion.map(Big::to_f64), settings);
        let reaches = |(rate, level)| !predicted.positive.is_zero() && value(rate) >= Some(level);
        demand.is_none_or(reaches).then(|| (candidate, value(rate)))
    });
    values.reduce(|best, next| if next.1 > best.1 { next } else { best })
}

fn nearest_count(all: Cells, candidates: impl Iterator<Item = Candidate>) -> Option<Candidate> {
    let mut short = None;
    for candidate @ (_, predicted) in candidates {
        let Some(excess) = predicted.total().minus(&all.positive) else {
            short = Some(candidate);
            continue;
        };
        let is_as_near =
            |(_, short): &Candidate| !big::less(&short.total().plus(&excess.0).0, &all.positive.0);
        return short.filter(is_as_near).or(Some(candidate));
    }
    short
}
