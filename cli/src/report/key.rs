//! Names one value of an evaluation.

use std::fmt;

use labelmeter::{Argument, Direction, Family, HierarchicalMetric, MAX_LABELS, Metric, Options};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    /// With its cut-off, if it takes one.
    Metric(Metric, Option<u32>),
    Hierarchical(HierarchicalMetric),
}

const HIERARCHICAL: &str = "hierarchical_";

impl From<Metric> for Key {
    fn from(metric: Metric) -> Self {
        Self::Metric(metric, None)
    }
}

impl Key {
    pub fn parse(name: &str) -> Result<Self, String> {
        let taking =
            |argument, name: &str| Metric::from_name(name).filter(|it| it.argument() == argument);
        let key = if let Some(rest) = name.strip_prefix(HIERARCHICAL) {
            HierarchicalMetric::from_name(rest).map(Self::Hierarchical)
        } else if let Some((stem, k)) = name.rsplit_once("_at_") {
            let cutoff = (k.parse().ok()).filter(|k| (1..=MAX_LABELS as u32).contains(k));
            let metric = cutoff.and(taking(Argument::Cutoff, &format!("{stem}_at_k")));
            metric.map(|metric| Self::Metric(metric, cutoff))
        } else {
            taking(Argument::None, name).map(Self::from)
        };
        key.ok_or_else(|| match name.to_lowercase().as_str() {
            "map" | "mean_average_precision" => format!(
                "'{name}' is called macro_ap; average_precision, which ranks each row's labels, is another metric"
            ),
            _ => format!("there is no metric '{name}'; --all shows their names"),
        })
    }

    /// Each of `metrics` that takes no label, at each cut-off of `options` if it takes one.
    pub fn all(metrics: impl Iterator<Item = Metric>, options: &Options) -> Vec<Self> {
        let mut keys = Vec::new();
        for metric in metrics {
            let is_scored = matches!(metric, Metric::PspAtK | Metric::PsndcgAtK);
            match metric.argument() {
                Argument::None => keys.push(metric.into()),
                Argument::Cutoff if !is_scored || !options.propensities.is_empty() => {
                    keys.extend(
                        options
                            .cutoffs
                            .iter()
                            .map(|&k| Self::Metric(metric, Some(k))),
                    );
                }
                _ => {}
            }
        }
        keys
    }

    /// The metric and what it is read at, unless it is hierarchical.
    pub fn question(self) -> Option<(Metric, Option<usize>)> {
        match self {
            Self::Metric(metric, cutoff) => Some((metric, cutoff.map(|k| k as usize))),
            Self::Hierarchical(_) => None,
        }
    }

    pub fn family(self) -> Option<Family> {
        self.question().map(|(metric, _)| metric.family())
    }

    pub fn cutoff(self) -> Option<u32> {
        self.question()?.1.map(|k| k as u32)
    }

    pub fn direction(self) -> Direction {
        match self {
            Self::Metric(metric, _) => metric.direction(),
            Self::Hierarchical(metric) => metric.direction(),
        }
    }

    /// How much worse `to` is than `from`.
    pub fn loss(self, from: f64, to: f64) -> f64 {
        match self.direction() {
            Direction::Lower => to - from,
            _ => from - to,
        }
    }

    /// The same, if it is more than rounding.
    pub fn clear_loss(self, from: f64, to: f64) -> Option<f64> {
        Some(self.loss(from, to)).filter(|&loss| loss > 1e-12 * from.abs())
    }

    pub fn needs_scores(self) -> bool {
        self != Metric::HammingLoss.into() && self.family().is_some_and(|it| it != Family::Sets)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Metric(metric, None) => write!(f, "{metric}"),
            Self::Metric(metric, Some(k)) => {
                write!(f, "{}{k}", metric.name().trim_end_matches('k'))
            }
            Self::Hierarchical(metric) => write!(f, "{HIERARCHICAL}{metric}"),
        }
    }
}

/// Parses a flag's `METRIC=NUMBER`.
pub fn with_number(text: &str) -> Result<(Key, f64), String> {
    let parts = text
        .split_once('=')
        .and_then(|(name, value)| Some((name.trim(), value.trim().parse::<f64>().ok()?)));
    match parts.filter(|(_, value)| !value.is_nan()) {
        Some((name, value)) => Ok((Key::parse(name)?, value)),
        None => Err("expected a metric and a number, such as micro_f1=0.8".into()),
    }
}
