//! Generated rows, and shorthands for evaluating them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use fastrand::Rng;
use labelmeter::{
    Argument, Batch, ErrorKind, Evaluator, Families, Family, LabelSets, MISSING, Metric, Options,
    Score, Scores,
};

pub type Owned = Evaluator<Vec<u64>>;

pub fn evaluator(labels: usize, options: &Options) -> Owned {
    // Dirty memory shows any reliance on zeros.
    let memory = vec![0xa5a5_a5a5_a5a5_a5a5; Evaluator::words(labels, options).unwrap()];
    Evaluator::new(memory, labels, options).unwrap()
}

/// Every family but the curves, which have tests of their own.
pub fn families() -> Families {
    Family::ALL
        .iter()
        .copied()
        .filter(|&family| family != Family::Curves)
        .collect()
}

pub fn everything() -> Options<'static> {
    Options::new().families(families()).cutoffs(&[1, 3, 5])
}

/// The options and every total: equal snapshots mean equal bits in every value.
pub fn snapshot(evaluator: &Owned) -> Vec<u8> {
    evaluator
        .save(&mut vec![0; evaluator.snapshot_size()])
        .unwrap()
        .to_vec()
}

/// Every metric that the evaluator has, at each of its labels or cut-offs.
pub fn questions(evaluator: &Owned) -> Vec<(Metric, Option<usize>)> {
    let options = evaluator.options();
    let arguments = |metric: Metric| match metric.argument() {
        Argument::Label => (0..evaluator.labels()).map(Some).collect(),
        Argument::Cutoff => options.cutoffs.iter().map(|&k| Some(k as usize)).collect(),
        _ => vec![None],
    };
    let needs_propensities = |metric| matches!(metric, Metric::PspAtK | Metric::PsndcgAtK);
    (Metric::ALL.iter().copied())
        .filter(|metric| options.families.contains(metric.family()))
        .filter(|&metric| !needs_propensities(metric) || !options.propensities.is_empty())
        .flat_map(|metric| arguments(metric).into_iter().map(move |at| (metric, at)))
        .collect()
}

/// `None` where the metric is undefined.
pub fn value(evaluator: &Owned, metric: Metric, at: Option<usize>) -> Option<f64> {
    match at.map_or_else(
        || evaluator.value(metric),
        |at| evaluator.value_at(metric, at),
    ) {
        Err(error) if error.kind() == ErrorKind::Undefined => None,
        other => Some(other.unwrap()),
    }
}

#[track_caller]
pub fn assert_close(
    got: Option<f64>,
    expected: Option<f64>,
    tolerance: f64,
    what: impl std::fmt::Debug,
) {
    let close = match (got, expected) {
        (Some(got), Some(expected)) => {
            (got - expected).abs() <= tolerance * expected.abs().max(1.0)
        }
        _ => got == expected,
    };
    assert!(close, "{got:?}, expected {expected:?}: {what:?}");
}

pub fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

#[derive(Clone, Debug)]
pub struct Rows {
    pub labels: usize,
    pub truth: Vec<u8>,
    /// Multiples of 1/256 below 1, which every score type holds exactly.
    pub scores: Vec<f64>,
    pub weights: Option<Vec<f64>>,
}

impl Rows {
    /// Rows that are empty, full or in between, with few ties or many.
    pub fn generate(random: &mut Rng, rows: usize, labels: usize, options: &Options) -> Self {
        let (mut truth, mut scores) = (Vec::new(), Vec::new());
        for _ in 0..rows {
            let density = pick(random, &[0.0, 0.1, 0.3, 0.3, 0.6, 0.9, 1.0]);
            let missing = if options.missing_truth {
                pick(random, &[0.0, 0.2, 0.2, 0.7])
            } else {
                0.0
            };
            let levels = pick(random, &[1, 2, 4, 8, 256]);
            for _ in 0..labels {
                truth.push(if random.f64() < missing {
                    MISSING
                } else {
                    u8::from(random.f64() < density)
                });
                scores.push(f64::from(random.u32(..levels)) / f64::from(levels));
            }
        }
        let mut weight = || {
            if random.u8(..6) == 0 {
                0.0
            } else {
                0.01 + 5.0 * random.f64()
            }
        };
        let weights = options
            .weighted
            .then(|| (0..rows).map(|_| weight()).collect());
        Self {
            labels,
            truth,
            scores,
            weights,
        }
    }

    pub fn len(&self) -> usize {
        self.truth.len() / self.labels
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let cells = || {
            rows.iter()
                .flat_map(|row| row * self.labels..(row + 1) * self.labels)
        };
        Self {
            labels: self.labels,
            truth: cells().map(|cell| self.truth[cell]).collect(),
            scores: cells().map(|cell| self.scores[cell]).collect(),
            weights: self
                .weights
                .as_ref()
                .map(|weights| rows.iter().map(|&row| weights[row]).collect()),
        }
    }

    /// A batch with these rows' weights.
    pub fn batch_of<'a, S: Score>(
        &'a self,
        truth: LabelSets<'a>,
        scores: Scores<'a, S>,
    ) -> Batch<'a, S> {
        let batch = Batch::new(self.len(), truth).scores(scores);
        self.weights
            .as_ref()
            .map_or(batch, |weights| batch.weights(weights))
    }

    pub fn batch(&self) -> Batch<'_, f64> {
        self.batch_of(LabelSets::bytes(&self.truth), Scores::dense(&self.scores))
    }

    pub fn evaluate(&self, options: &Options) -> Owned {
        evaluate(self.labels, options, &self.batch())
    }
}

pub fn evaluate<S: Score>(labels: usize, options: &Options, batch: &Batch<S>) -> Owned {
    let mut evaluator = evaluator(labels, options);
    evaluator.update_batch(batch).unwrap();
    evaluator
}

/// Per-label tables for [`random_options`] to borrow.
pub struct Tables {
    thresholds: Vec<f64>,
    propensities: Vec<f64>,
}

impl Tables {
    pub fn generate(random: &mut Rng, labels: usize) -> Self {
        Self {
            thresholds: (0..labels)
                .map(|_| f64::from(random.u8(..=8)) / 8.0)
                .collect(),
            propensities: (0..labels).map(|_| 0.02 + 0.98 * random.f64()).collect(),
        }
    }
}

/// Any mix of options, with all of [`families`].
pub fn random_options<'a>(random: &mut Rng, tables: &'a Tables) -> Options<'a> {
    use labelmeter::{Convention, Decision, Ties, ZeroDivision};
    let decisions = [
        Decision::Threshold(0.5),
        Decision::Threshold(0.25),
        Decision::Thresholds(&tables.thresholds),
        Decision::Top(random.u32(1..8)),
        Decision::TopWithThresholds(random.u32(1..8), &tables.thresholds),
    ];
    everything()
        .convention(pick(random, Convention::ALL))
        .ties(if random.u8(..4) == 0 {
            Ties::Convention
        } else {
            pick(random, Ties::ALL)
        })
        .zero_division(if random.bool() {
            ZeroDivision::Convention
        } else {
            pick(random, ZeroDivision::ALL)
        })
        .decision(pick(random, &decisions))
        .missing_truth(random.u8(..3) == 0)
        .weighted(random.u8(..3) == 0)
        .propensities(&tables.propensities)
        .beta(pick(random, &[1.0, 0.5, 2.0, 0.0]))
        .epsilon(pick(random, &[f64::EPSILON, 1e-3]))
}

fn read_cells(path: &Path) -> Vec<f64> {
    let text = fs::read_to_string(path).unwrap();
    text.lines()
        .skip(1)
        .flat_map(|line| line.split(','))
        .map(|cell| cell.parse().unwrap())
        .collect()
}

/// Each folder of real predictions, with its rows and the peers' values; `None` without the data.
pub fn predictions() -> Option<impl Iterator<Item = (PathBuf, Rows, serde_json::Value)>> {
    let Some(data) = env::var_os("LABELMETER_DATA") else {
        assert!(env::var_os("CI").is_none(), "LABELMETER_DATA is not set");
        eprintln!("skipped: LABELMETER_DATA is not set");
        return None;
    };
    let folders = fs::read_dir(Path::new(&data).join("predictions")).unwrap();
    Some(folders.map(|entry| {
        let folder = entry.unwrap().path();
        let expected: serde_json::Value =
            serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
        let rows = Rows {
            labels: expected["labels"].as_u64().unwrap() as usize,
            truth: read_cells(&folder.join("truth.csv"))
                .into_iter()
                .map(|cell| cell as u8)
                .collect(),
            scores: read_cells(&folder.join("scores.csv")),
            weights: None,
        };
        (folder, rows, expected)
    }))
}
