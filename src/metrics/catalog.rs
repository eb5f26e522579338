//! What programs can ask about a metric. The table itself is `ids/metric.rs`.

use super::average::Average;
use super::{curves, five, probabilities, ranking, sets, top_k};
use crate::{Argument, Direction, Family, Metric};

/// The family that computes a metric, and what that family calls it.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Five(five::Measure),
    Sets(sets::Measure),
    Ranking(ranking::Measure),
    TopK(top_k::Measure),
    Curves(Average, curves::Area),
    Probabilities(probabilities::Measure),
}

impl Metric {
    /// Which way it improves.
    pub const fn direction(self) -> Direction {
        self.details().0
    }

    /// The family that an evaluator needs for it.
    pub const fn family(self) -> Family {
        match self.details().1 {
            Source::Five(_) => Family::Five,
            Source::Sets(_) => Family::Sets,
            Source::Ranking(_) => Family::Ranking,
            Source::TopK(_) => Family::TopK,
            Source::Curves(..) => Family::Curves,
            Source::Probabilities(_) => Family::Probabilities,
        }
    }

    /// What [`Evaluator::value_at`](crate::Evaluator::value_at) takes for it.
    pub const fn argument(self) -> Argument {
        match self.details().1 {
            Source::Sets(sets::Count(_) | sets::Labels(Average::Label, _))
            | Source::Curves(Average::Label, _) => Argument::Label,
            Source::TopK(_) => Argument::Cutoff,
            _ => Argument::None,
        }
    }
}
