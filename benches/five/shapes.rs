//! The five metrics beside a sort of each row, and beside a plain read of the same generated rows.
//! Then the set metrics, beside that read.

use std::hint::black_box;

use criterion::Criterion;
use labelmeter::{Batch, Evaluator, Family, LabelSets, Metric, Options, Score, Scores};

use crate::harness::{self, evaluator, time};

/// Labels, and the mean number of relevant ones.
const SHAPES: [(usize, usize); 8] = [
    (6, 2),
    (14, 4),
    (80, 3),
    (174, 26),
    (527, 3),
    (1000, 19),
    (4000, 5),
    (4000, 2000),
];

/// 100 MB with `f32` scores, so that no cache holds them.
const CELLS: usize = 20_000_000;

/// The sort takes this share of the rows. Throughput is per row, so it compares.
const SLOW_SHARE: usize = 20;

struct Rows {
    labels: usize,
    truth: Vec<u8>,
    scores: Vec<f32>,
}

impl Rows {
    fn generate(labels: usize, relevant: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(labels as u64);
        let cells = CELLS / labels * labels;
        let truth: Vec<u8> = (0..cells)
            .map(|_| u8::from(random.usize(..labels) < relevant))
            .collect();
        let scores = truth
            .iter()
            .map(|&truth| 0.8 * random.f32() + 0.2 * f32::from(truth))
            .collect();
        Self {
            labels,
            truth,
            scores,
        }
    }

    fn len(&self) -> usize {
        self.truth.len() / self.labels
    }

    fn sample(&self) -> Self {
        let cells = self.len() / SLOW_SHARE * self.labels;
        Self {
            labels: self.labels,
            truth: self.truth[..cells].into(),
            scores: self.scores[..cells].into(),
        }
    }

    fn batch<'a, S: Score>(&'a self, scores: &'a [S]) -> Batch<'a, S> {
        Batch::new(self.len(), LabelSets::bytes(&self.truth)).scores(Scores::dense(scores))
    }

    fn evaluate<S: Score>(&self, options: Options, batch: &Batch<S>) -> Evaluator<Vec<u64>> {
        let mut evaluator = evaluator(self.labels, &options);
        evaluator.update_batch(batch).unwrap();
        evaluator
    }

    fn five<S: Score>(&self, scores: &[S]) -> [f64; 5] {
        use Metric::{AveragePrecision, Coverage, HammingLoss, OneError, RankingLoss};
        let evaluator = self.evaluate(Options::new(), &self.batch(scores));
        [
            HammingLoss,
            OneError,
            Coverage,
            RankingLoss,
            AveragePrecision,
        ]
        .map(|metric| evaluator.value(metric).unwrap())
    }

    /// The five as one would write them with the standard library's sort.
    fn five_by_sorting(&self) -> [f64; 5] {
        let mut means = [(0.0, 0.0); 5];
        let mut add = |metric: usize, value: f64| {
            means[metric] = (means[metric].0 + value, means[metric].1 + 1.0)
        };
        let (labels, mut cells) = (self.labels as f64, Vec::new());
        for (truth, scores) in self
            .truth
            .chunks(self.labels)
            .zip(self.scores.chunks(self.labels))
        {
            cells.clear();
            cells.extend(
                scores
                    .iter()
                    .copied()
                    .zip(truth.iter().map(|&truth| truth == 1)),
            );
            add(
                0,
                cells
                    .iter()
                    .filter(|cell| (cell.0 >= 0.5) != cell.1)
                    .count() as f64
                    / labels,
            );
            cells.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
            let [mut rank, mut hits, mut depth, mut pairs, mut precisions] = [0.0; 5];
            for tied in cells.chunk_by(|a, b| a.0 == b.0) {
                let relevant = tied.iter().filter(|cell| cell.1).count() as f64;
                if rank == 0.0 {
                    add(1, f64::from(relevant < tied.len() as f64));
                }
                (rank, hits) = (rank + tied.len() as f64, hits + relevant);
                if relevant > 0.0 {
                    depth = rank;
                    pairs += relevant * (rank - hits);
                    precisions += relevant * hits / rank;
                }
            }
            if hits > 0.0 {
                add(2, depth - 1.0);
                add(4, precisions / hits);
            }
            if hits > 0.0 && hits < labels {
                add(3, pairs / (hits * (labels - hits)));
            }
        }
        means.map(|(sum, rows)| sum / rows)
    }
}

fn read(buffers: [&[u8]; 2]) -> u64 {
    let sum = |bytes: &[u8]| {
        let words = bytes.as_chunks().0.iter();
        words.fold(0, |sum, &word| u64::from_ne_bytes(word).wrapping_add(sum))
    };
    buffers
        .map(black_box)
        .map(sum)
        .into_iter()
        .fold(0, u64::wrapping_add)
}

pub fn bench(criterion: &mut Criterion) {
    for (labels, relevant) in SHAPES {
        let rows = Rows::generate(labels, relevant);
        let sample = rows.sample();
        for (ours, sorted) in sample
            .five(&sample.scores)
            .into_iter()
            .zip(sample.five_by_sorting())
        {
            assert!(
                (ours - sorted).abs() <= 1e-9 * sorted.max(1.0),
                "{ours} is not {sorted}"
            );
        }
        let doubles: Vec<f64> = rows.scores.iter().map(|&score| score.into()).collect();
        let bytes: Vec<i8> = rows
            .scores
            .iter()
            .map(|score| (score * 256.0 - 128.0).floor() as i8)
            .collect();
        let predicted: Vec<u8> = rows
            .scores
            .iter()
            .map(|&score| u8::from(score >= 0.5))
            .collect();

        let group = &mut harness::group(criterion, labels, relevant);
        time(group, "five/sort", sample.len(), || {
            sample.five_by_sorting()
        });
        time(group, "five/f32", rows.len(), || rows.five(&rows.scores));
        time(group, "five/f64", rows.len(), || rows.five(&doubles));
        time(group, "five/int8", rows.len(), || rows.five(&bytes));
        time(group, "read/f32", rows.len(), || {
            read([&rows.truth, bytemuck::cast_slice(&rows.scores)])
        });
        time(group, "read/predictions", rows.len(), || {
            read([&rows.truth, &predicted])
        });

        let sets = Options::new().families(Family::Sets);
        let decided = Batch::new(rows.len(), LabelSets::bytes(&rows.truth))
            .predictions(LabelSets::bytes(&predicted));
        time(group, "sets/f32", rows.len(), || {
            rows.evaluate(sets, &rows.batch(&rows.scores))
        });
        time(group, "sets/predictions", rows.len(), || {
            rows.evaluate(sets, &decided)
        });
    }
}
