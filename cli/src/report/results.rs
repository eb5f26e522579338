//! Everything that an evaluation has to say, read from the library.

use std::{
    borrow::Cow,
    sync::{Mutex, MutexGuard},
};

use labelmeter::{
    Argument, CurvePoint, Decision, ErrorKind, Families, Family, Metric, ScoreType, SortedScores,
    Ties, ZeroDivision,
};
use rayon::prelude::*;

use crate::{
    failure::{Result, counted},
    heap::Evaluator,
    output::table::range,
};

/// The short table, where there are no scores to rank.
const WITHOUT_SCORES: [Metric; 7] = [
    Metric::HammingLoss,
    Metric::SubsetAccuracy,
    Metric::SamplesF1,
    Metric::MicroPrecision,
    Metric::MicroRecall,
    Metric::MicroF1,
    Metric::MacroF1,
];

pub struct Results {
    pub title: String,
    pub names: Option<Vec<String>>,
    pub evaluator: Evaluator,
    /// The same rows with the worst and the best order of tied labels.
    pub tie_bounds: Option<[Evaluator; 2]>,
    pub curves: Curves,
    pub shown: Shown,
    pub origin: Origin,
}

/// What the table of metrics holds, beside any metric that has a limit.
#[derive(Clone, Copy)]
pub struct Shown {
    pub families: Families,
    /// Nothing was asked for, so without scores a few metrics of sets stand in for the five.
    pub is_default: bool,
}

/// Where ROC AUC and AP come from.
pub enum Curves {
    /// The evaluator's histograms, if it has any.
    Binned,
    Exact(Mutex<SortedScores<Vec<u64>>>),
    /// As `Binned`, since the scores were too many to sort.
    OverBudget,
}

#[derive(Clone, Copy)]
pub enum Origin {
    Files {
        /// `None` for predictions.
        score_type: Option<ScoreType>,
        /// Those of weight 0 too.
        rows: u64,
        missing_cells: u64,
    },
    Snapshots(u64),
}

/// A metric's value over all labels, and what qualifies it.
pub struct Reading {
    pub metric: Metric,
    pub cutoff: Option<u32>,
    pub name: String,
    pub value: Option<f64>,
    pub standard_error: Option<f64>,
    /// How many rows or labels, as `unit` says, it does not count.
    pub left_out: u64,
    pub unit: &'static str,
    /// The lowest and highest value over all orders of tied labels, if ties move it.
    pub tie_range: Option<[f64; 2]>,
    /// Where the exact value lies, if this is an estimate.
    pub bounds: Option<[f64; 2]>,
    /// Why there is no value, or how far it can be trusted.
    pub remark: Option<String>,
}

pub fn needs_scores(metric: Metric) -> bool {
    metric != Metric::HammingLoss && metric.family() != Family::Sets
}

fn value_of(evaluator: &Evaluator, metric: Metric, at: Option<usize>) -> labelmeter::Result<f64> {
    at.map_or_else(
        || evaluator.value(metric),
        |at| evaluator.value_at(metric, at),
    )
}

impl Results {
    pub fn has_scores(&self) -> bool {
        !matches!(
            self.origin,
            Origin::Files {
                score_type: None,
                ..
            }
        )
    }

    pub fn label_name(&self, label: usize) -> Cow<'_, str> {
        match &self.names {
            Some(names) if !names[label].is_empty() => (&names[label]).into(),
            _ => label.to_string().into(),
        }
    }

    fn has(&self, family: Family) -> bool {
        self.evaluator.options().families.contains(family) || self.is_sorted(family)
    }

    fn is_sorted(&self, family: Family) -> bool {
        family == Family::Curves && matches!(self.curves, Curves::Exact(_))
    }

    fn sorted(&self, family: Family) -> Option<MutexGuard<'_, SortedScores<Vec<u64>>>> {
        match &self.curves {
            Curves::Exact(sorted) if family == Family::Curves => {
                Some(sorted.lock().expect("no thread panics"))
            }
            _ => None,
        }
    }

    fn metrics(&self) -> impl Iterator<Item = Metric> {
        let is_over_budget = matches!(self.curves, Curves::OverBudget);
        let is_known =
            move |family| self.has(family) || (family == Family::Curves && is_over_budget);
        let metrics = Metric::ALL.iter().copied();
        metrics.filter(move |&metric| {
            is_known(metric.family()) && (self.has_scores() || !needs_scores(metric))
        })
    }

    pub fn label_metrics(&self) -> Vec<Metric> {
        let metrics = self.metrics().filter(|metric| self.has(metric.family()));
        metrics
            .filter(|metric| metric.argument() == Argument::Label)
            .collect()
    }

    pub fn label_value(&self, metric: Metric, label: usize) -> Option<f64> {
        match self.sorted(metric.family()) {
            Some(mut sorted) => sorted.value_at(metric, label).ok(),
            None => self.evaluator.value_at(metric, label).ok(),
        }
    }

    /// Visits the curve of one label, or of all cells together.
    pub fn for_each_point(&self, label: Option<usize>, visit: impl FnMut(CurvePoint)) {
        match self.sorted(Family::Curves) {
            Some(mut sorted) => sorted.curve(label).into_iter().flatten().for_each(visit),
            None => self
                .evaluator
                .curve(label)
                .into_iter()
                .flatten()
                .for_each(visit),
        }
    }

    /// Where a metric's exact value lies, if the bins leave that open.
    pub fn bounds(&self, metric: Metric, at: Option<usize>) -> Option<[f64; 2]> {
        // Asking costs three passes over the bins, and each 8-bit score has one of its own.
        let has_exact_bins = matches!(
            self.origin,
            Origin::Files {
                score_type: Some(ScoreType::I8 | ScoreType::U8),
                ..
            }
        );
        let is_binned =
            metric.family() == Family::Curves && !self.is_sorted(Family::Curves) && !has_exact_bins;
        let (low, high) = is_binned.then(|| self.evaluator.bounds(metric, at).ok())??;
        (low < high).then_some([low, high])
    }

    /// Every metric over all labels that the totals give.
    pub fn readings(&self) -> Result<Vec<Reading>> {
        let mut wanted = Vec::new();
        for metric in self.metrics() {
            let cutoffs = match metric.argument() {
                Argument::None => vec![None],
                Argument::Cutoff => self
                    .evaluator
                    .options()
                    .cutoffs
                    .iter()
                    .copied()
                    .map(Some)
                    .collect(),
                _ => continue,
            };
            wanted.extend(cutoffs.into_iter().map(|cutoff| (metric, cutoff)));
        }
        // With many labels, reading the curves takes longer than filling them.
        let readings: Vec<_> = (wanted.into_par_iter().with_max_len(1))
            .map(|(metric, cutoff)| self.read(metric, cutoff))
            .collect();
        readings.into_iter().filter_map(Result::transpose).collect()
    }

    fn read(&self, metric: Metric, cutoff: Option<u32>) -> Result<Option<Reading>> {
        let (evaluator, at) = (&self.evaluator, cutoff.map(|cutoff| cutoff as usize));
        let value = match self.sorted(metric.family()) {
            Some(mut sorted) => sorted.value(metric),
            None => value_of(evaluator, metric, at),
        };
        let bounds = self.bounds(metric, at);
        let (value, remark) = match value {
            Ok(value) => (
                Some(value),
                bounds.map(|bounds| format!("estimate; the exact value is {}", range(bounds))),
            ),
            Err(error) => match error.kind() {
                ErrorKind::NoPropensities => return Ok(None),
                ErrorKind::Undefined => (None, None),
                ErrorKind::FamilyNotEnabled => (
                    None,
                    Some("too many labels for bins; raise --sort-memory".into()),
                ),
                ErrorKind::MixedScoreTypes => {
                    (None, Some("the scores were of different types".into()))
                }
                ErrorKind::NotProbabilities => {
                    (None, Some("the scores are not all in [0, 1]".into()))
                }
                _ => return Err(error.into()),
            },
        };
        let name = match cutoff {
            Some(cutoff) => format!("{}{cutoff}", metric.name().trim_end_matches('k')),
            None => metric.name().into(),
        };
        // Each question costs the library a pass over the labels, so none is asked in vain.
        let left_out_of = |total: u64| {
            let count = match self.sorted(metric.family()) {
                Some(mut sorted) => sorted.counted(metric, at),
                None => evaluator.counted(metric, at),
            };
            count.map_or(0, |count| total.saturating_sub(count))
        };
        let (left_out, unit, standard_error) = match name.split('_').next() {
            Some("macro" | "weighted") => (left_out_of(evaluator.labels() as u64), "label", None),
            Some("micro") => (0, "row", None),
            _ => (
                left_out_of(evaluator.rows()),
                "row",
                evaluator.standard_error(metric, at).ok(),
            ),
        };
        Ok(Some(Reading {
            metric,
            cutoff,
            name,
            value,
            standard_error,
            left_out,
            unit,
            tie_range: value.and_then(|value| self.tie_range(metric, at, value)),
            bounds,
            remark,
        }))
    }

    fn tie_range(&self, metric: Metric, at: Option<usize>, value: f64) -> Option<[f64; 2]> {
        let [worst, best] = self
            .tie_bounds
            .as_ref()?
            .each_ref()
            .map(|bound| value_of(bound, metric, at).ok());
        let (worst, best) = (worst?, best?);
        // Without ties, two rules may still round differently.
        let is_moved = [worst, best]
            .iter()
            .any(|bound| (bound - value).abs() > 1e-12 * value.abs());
        is_moved.then(|| [worst.min(best), worst.max(best)])
    }

    /// Whether a reading belongs in the table on the terminal.
    pub fn shows(&self, reading: &Reading) -> bool {
        let families = self.evaluator.options().families;
        match self.shown {
            Shown {
                is_default: true, ..
            } if !self.has_scores() => WITHOUT_SCORES.contains(&reading.metric),
            Shown {
                is_default: true, ..
            } if !families.contains(Family::Five) => true,
            shown => shown.families.contains(reading.metric.family()),
        }
    }

    /// What was evaluated and how, in a few lines.
    pub fn facts(&self, with_curves: bool) -> Vec<String> {
        let (evaluator, options) = (&self.evaluator, self.evaluator.options());
        let row = if options.weighted {
            "weighted row"
        } else {
            "row"
        };
        let mut what = vec![
            counted(evaluator.rows(), row),
            counted(evaluator.labels(), "label"),
        ];
        let mut how = vec![format!("convention: {}", options.convention)];
        match self.origin {
            Origin::Snapshots(count) => what.push(format!("from {}", counted(count, "snapshot"))),
            Origin::Files {
                rows,
                missing_cells,
                score_type,
            } => {
                let weightless = rows - evaluator.rows();
                what.extend(
                    (weightless > 0)
                        .then(|| format!("{} of weight 0 left out", counted(weightless, "row"))),
                );
                what.extend(
                    (missing_cells > 0).then(|| counted(missing_cells, "missing truth cell")),
                );
                if let Some(integer @ (ScoreType::I8 | ScoreType::U8 | ScoreType::I16)) = score_type
                {
                    what.push(format!("{integer} scores, dequantised (see --scale)"));
                }
            }
        }
        how.extend((options.ties != Ties::Convention).then(|| format!("ties: {}", options.ties)));
        how.extend(
            (options.zero_division != ZeroDivision::Convention)
                .then(|| format!("0/0: {}", options.zero_division)),
        );
        how.extend(match options.decision {
            _ if !self.has_scores() => None,
            Decision::Threshold(threshold) => Some(format!("threshold: {threshold:?}")),
            Decision::Top(k) => Some(format!("predicted: top {k}")),
            _ => Some("threshold: per label".into()),
        });
        let mut facts = vec![what.join(", "), how.join(", ")];
        if !with_curves || !self.has(Family::Curves) {
            return facts;
        }
        if matches!(self.curves, Curves::OverBudget) {
            facts.push(format!(
                "ROC AUC and AP are estimated from {} bins, since the scores exceed --sort-memory",
                options.bins
            ));
        } else if self.bounds(Metric::MicroRocAuc, None).is_some() {
            facts.push(format!(
                "ROC AUC and AP are estimated from {} bins",
                options.bins
            ));
        }
        facts
    }
}
