use labelmeter::learn::*;
use labelmeter::{Batch, Evaluator, LabelSets, Metric, Result, Scores};

/// Dense examples that own their cells.
#[derive(Clone, Default)]
pub struct Data {
    pub values: Vec<f32>,
    pub truth: Vec<u8>,
    pub features: usize,
    pub labels: usize,
}

impl Data {
    /// Generated rows, half of whose cells are 0, with labels that are noisy linear rules.
    pub fn generated(rows: usize, features: usize, labels: usize, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut data = Self {
            features,
            labels,
            ..Self::default()
        };
        for _ in 0..rows {
            let row: Vec<f32> = (0..features)
                .map(|_| {
                    if rng.bool() {
                        0.0
                    } else {
                        4.0 * rng.f32() - 1.0
                    }
                })
                .collect();
            let rule =
                |label| row[label % features] - 0.5 * row[(label + 1) % features] + rng.f32() > 0.9;
            data.truth.extend((0..labels).map(rule).map(u8::from));
            data.values.extend(row);
        }
        data
    }

    pub fn rows(&self) -> usize {
        self.truth.len() / self.labels
    }

    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut part = Self {
            features: self.features,
            labels: self.labels,
            ..Self::default()
        };
        for row in rows {
            part.values
                .extend(&self.values[row * self.features..][..self.features]);
            part.truth
                .extend(&self.truth[row * self.labels..][..self.labels]);
        }
        part
    }

    /// The training and the test rows, with row i in fold i mod 10.
    pub fn fold(&self, fold: usize) -> [Self; 2] {
        [false, true]
            .map(|test| self.select((0..self.rows()).filter(|row| (row % 10 == fold) == test)))
    }

    pub fn dense(&self) -> Features<'_> {
        Features::dense(&self.values, self.features).unwrap()
    }

    pub fn examples(&self) -> Examples<'_> {
        Examples::new(self.dense(), &self.truth, self.labels).unwrap()
    }

    pub fn sparse(&self) -> Sparse {
        let mut sparse = Sparse {
            offsets: vec![0],
            indices: vec![],
            values: vec![],
            dense: self.clone(),
        };
        for row in self.values.chunks(self.features) {
            for (index, &value) in row.iter().enumerate().filter(|cell| *cell.1 != 0.0) {
                sparse.indices.push(index as u32);
                sparse.values.push(value);
            }
            sparse.offsets.push(sparse.values.len() as u32);
        }
        sparse
    }
}

pub struct Sparse {
    offsets: Vec<u32>,
    indices: Vec<u32>,
    values: Vec<f32>,
    dense: Data,
}

impl Sparse {
    pub fn features(&self) -> Features<'_> {
        Features::sparse(
            &self.offsets,
            &self.indices,
            &self.values,
            self.dense.features,
        )
        .unwrap()
    }

    pub fn examples(&self) -> Examples<'_> {
        Examples::new(self.features(), &self.dense.truth, self.dense.labels).unwrap()
    }
}

pub struct Threads;

impl Executor for Threads {
    fn run(&mut self, jobs: &mut [Job<'_>]) {
        std::thread::scope(|scope| {
            for job in jobs {
                scope.spawn(|| job.run());
            }
        });
    }
}

pub fn options(learner: Learner, change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::new(learner);
    change(&mut options);
    options
}

/// Every learner with its defaults, and every other kernel, scaling and rule at least once.
pub fn variants() -> Vec<Options> {
    let (first, later) = Learner::ALL.split_at(6);
    let mut all: Vec<_> = first.iter().copied().map(Options::new).collect();
    all.extend([
        options(Learner::SmlcPoly, |o| o.rule = Rule::SetSize),
        options(Learner::Smlc, |o| {
            (o.kernel, o.rule) = (Kernel::Laplacian, Rule::Half)
        }),
        options(Learner::Smlc, |o| o.scaling = Scaling::None),
        options(Learner::MlKnn, |o| {
            (o.scaling, o.neighbours) = (Scaling::Unit, 3)
        }),
        options(Learner::RankSvm, |o| o.kernel = Kernel::Linear),
        options(Learner::RankSvm, |o| o.kernel = Kernel::Polynomial),
        options(Learner::Ridge, |o| {
            (o.kernel, o.scaling) = (Kernel::Linear, Scaling::MinMax)
        }),
        options(Learner::Ridge, |o| o.kernel = Kernel::Rbf),
    ]);
    // The fixtures of the format follow this order.
    all.extend(later.iter().copied().map(Options::new));
    all.extend([
        options(Learner::Prototypes, |o| {
            (o.scaling, o.gamma) = (Scaling::MinMax, Some(1.0))
        }),
        options(Learner::Logistic, |o| {
            (o.scaling, o.lambda) = (Scaling::MinMax, Some(0.1))
        }),
    ]);
    all
}

/// Trains in buffers of exactly the stated sizes, misaligned and full of rubbish.
pub fn try_train(
    options: &Options,
    examples: &Examples,
    executor: &mut dyn Executor,
) -> Result<Vec<u8>> {
    let trainer = Trainer::new(options, examples.shape())?;
    let mut workspace = vec![0xff; trainer.workspace_size() + 1];
    let mut bytes = vec![0xff; trainer.model_size() + 1];
    Ok(trainer
        .train(examples, executor, &mut workspace[1..], &mut bytes[1..])?
        .as_bytes()
        .to_vec())
}

pub fn train(options: &Options, examples: &Examples) -> Vec<u8> {
    try_train(options, examples, &mut Threads).unwrap_or_else(|error| panic!("{error} {options:?}"))
}

pub fn info(model: &[u8]) -> Info {
    *Model::open(model).unwrap().info()
}

pub fn predict(model: &[u8], features: &Features) -> (Vec<f32>, Vec<u8>) {
    let model = Model::open(model).unwrap();
    let cells = features.rows() * model.info().labels;
    let (mut scores, mut predictions) = (vec![f32::NAN; cells], vec![9; cells]);
    let mut workspace = vec![0xff; model.workspace_size(features.rows()) + 1];
    model
        .predict(features, &mut workspace[1..], &mut scores, &mut predictions)
        .unwrap();
    assert!(scores.iter().all(|score| score.is_finite()), "{model:?}");
    assert!(predictions.iter().all(|&cell| cell <= 1), "{model:?}");
    (scores, predictions)
}

#[track_caller]
pub fn assert_close(actual: &[f32], expected: &[f32], tolerance: f32, what: impl std::fmt::Debug) {
    assert_eq!(actual.len(), expected.len());
    for (actual, expected) in actual.iter().zip(expected) {
        assert!(
            (actual - expected).abs() <= tolerance,
            "{actual} is not {expected}: {what:?}"
        );
    }
}

/// Reads a dense, numeric ARFF file whose last columns are the labels.
pub fn load(name: &str, labels: usize) -> Option<Data> {
    let Some(folder) = std::env::var_os("LABELMETER_DATA") else {
        assert!(
            std::env::var_os("CI").is_none(),
            "CI must set LABELMETER_DATA"
        );
        eprintln!("skipped: LABELMETER_DATA is not set");
        return None;
    };
    let text =
        std::fs::read_to_string(std::path::Path::new(&folder).join(format!("sets/{name}.arff")))
            .unwrap();
    let mut data = Data {
        labels,
        ..Data::default()
    };
    for line in text.split_once("@data").unwrap().1.split_whitespace() {
        let cells: Vec<f32> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        data.features = cells.len() - labels;
        data.values.extend(&cells[..data.features]);
        data.truth
            .extend(cells[data.features..].iter().map(|&cell| cell as u8));
    }
    Some(data)
}

/// Hamming loss, one-error, coverage, ranking loss and average precision.
pub fn five_metrics(data: &Data, scores: &[f32], predictions: &[u8]) -> [f64; 5] {
    let options = labelmeter::Options::new();
    let words = Evaluator::words(data.labels, &options).unwrap();
    let mut evaluator = Evaluator::new(vec![0; words], data.labels, &options).unwrap();
    let batch = Batch::new(data.rows(), LabelSets::bytes(&data.truth))
        .scores(Scores::dense(scores))
        .predictions(LabelSets::bytes(predictions));
    evaluator.update_batch(&batch).unwrap();
    [
        Metric::HammingLoss,
        Metric::OneError,
        Metric::Coverage,
        Metric::RankingLoss,
        Metric::AveragePrecision,
    ]
    .map(|metric| evaluator.value(metric).unwrap())
}
