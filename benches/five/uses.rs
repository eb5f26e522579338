//! The evaluator under each common option, layout and family. `uses/five` has the same rows as the
//! others of its group, so it is the unit to read them in. Only the updates are timed.

use std::f32::consts::TAU;

use criterion::Criterion;
use labelmeter::Family::{Curves, Five, Probabilities, Ranking, Sets, StandardErrors, TopK};
use labelmeter::{
    Batch, Bf16, Convention, Decision, Evaluator, LabelSets, MISSING, Options, Result, Score,
    Scores, Ties,
};

use crate::harness::{self, evaluator, time};

/// Labels, and the mean number of relevant ones.
const SHAPES: [(usize, usize); 4] = [(14, 4), (80, 3), (174, 26), (527, 3)];

const CELLS: usize = 8_000_000;

type Update<'a> = Box<dyn Fn(&mut Evaluator<Vec<u64>>) -> Result<()> + 'a>;

/// The same rows, in every form that a use takes.
struct Rows {
    labels: usize,
    truth: Vec<u8>,
    /// The truth, less one cell in twenty.
    partial: Vec<u8>,
    bits: Vec<u8>,
    offsets: Vec<u32>,
    listed: Vec<u32>,
    floats: Vec<f32>,
    halves: Vec<Bf16>,
    bytes: Vec<i8>,
    weights: Vec<f64>,
    thresholds: Vec<f64>,
}

/// A classifier's output. Most lie near 0, so ties are common once they have 8 bits.
fn probability(random: &mut fastrand::Rng, truth: u8) -> f32 {
    let normal = (-2.0 * (1.0 - random.f32()).ln()).sqrt() * (TAU * random.f32()).cos();
    let logit = 1.5 * normal - 3.0 * f32::from(1 - truth);
    1.0 / (1.0 + (-logit).exp())
}

impl Rows {
    fn generate(labels: usize, relevant: usize) -> Self {
        let (rows, mut random) = (CELLS / labels, fastrand::Rng::with_seed(labels as u64));
        let truth: Vec<u8> = (0..rows * labels)
            .map(|_| u8::from(random.usize(..labels) < relevant))
            .collect();
        let floats: Vec<f32> = truth
            .iter()
            .map(|&cell| probability(&mut random, cell))
            .collect();
        let pack = |cells: &[u8]| cells.iter().rfold(0, |byte, cell| byte << 1 | cell);
        let (mut bits, mut offsets, mut listed) = (Vec::new(), vec![0], Vec::new());
        for row in truth.chunks(labels) {
            bits.extend(row.chunks(8).map(pack));
            listed.extend((0..labels as u32).filter(|&label| row[label as usize] == 1));
            offsets.push(listed.len() as u32);
        }
        Self {
            partial: truth
                .iter()
                .map(|&cell| if random.u8(..20) == 0 { MISSING } else { cell })
                .collect(),
            halves: floats
                .iter()
                .map(|score| Bf16((score.to_bits() >> 16) as u16))
                .collect(),
            bytes: floats
                .iter()
                .map(|score| (score * 256.0 - 128.0).floor() as i8)
                .collect(),
            weights: (0..rows).map(|_| 0.5 + random.f64()).collect(),
            thresholds: (0..labels).map(|_| 0.2 + 0.5 * random.f64()).collect(),
            labels,
            truth,
            bits,
            offsets,
            listed,
            floats,
        }
    }

    fn len(&self) -> usize {
        self.truth.len() / self.labels
    }

    /// Each use's name, its options, and how it adds all the rows.
    #[rustfmt::skip]
    fn uses(&self) -> [(&'static str, Options<'_>, Update<'_>); 19] {
        let truth = LabelSets::bytes(&self.truth);
        let with_truth = |truth| Batch::new(self.len(), truth).scores(Scores::dense(&self.floats));
        let floats = with_truth(truth);
        let bytes = floats.scores(Scores::dense(&self.bytes));
        let weighted = floats.weights(&self.weights);
        let five = Options::new();
        let top = five.families(TopK).cutoffs(&[1, 3, 5]);
        let four_families = top.families(Five | Sets | Ranking | TopK);
        [
            ("five", five, at_once(floats)),
            ("int8", five, at_once(bytes)),
            ("bf16", five, at_once(floats.scores(Scores::dense(&self.halves)))),
            ("int8-mulan", five.convention(Convention::Mulan), at_once(bytes)),
            ("int8-expected-ties", five.ties(Ties::Expected), at_once(bytes)),
            ("weights", five.weighted(true), at_once(weighted)),
            ("missing-truth", five.missing_truth(true), at_once(with_truth(LabelSets::bytes(&self.partial)))),
            ("label-thresholds", five.decision(Decision::Thresholds(&self.thresholds)), at_once(floats)),
            ("predictions", five, at_once(floats.predictions(truth))),
            ("truth-bits", five, at_once(with_truth(LabelSets::bits(&self.bits)))),
            ("truth-lists", five, at_once(with_truth(LabelSets::sparse(&self.offsets, &self.listed)))),
            ("standard-errors", five.families(Five | StandardErrors), at_once(floats)),
            ("row-a-call", five, self.one_by_one()),
            ("top-1-3-5", top, at_once(floats)),
            ("four-families", four_families, at_once(floats)),
            ("four-families-weights", four_families.weighted(true), at_once(weighted)),
            ("probabilities", five.families(Probabilities), at_once(floats)),
            ("curves-int8", five.families(Curves).bins(256), at_once(bytes)),
            ("curves-f32", five.families(Curves), at_once(floats)),
        ]
    }

    fn one_by_one(&self) -> Update<'_> {
        Box::new(|evaluator| {
            let truth = self.truth.chunks_exact(self.labels);
            let mut rows = truth.zip(self.floats.chunks_exact(self.labels));
            rows.try_for_each(|(truth, scores)| evaluator.update(truth, scores))
        })
    }
}

fn at_once<S: Score>(batch: Batch<'_, S>) -> Update<'_> {
    Box::new(move |evaluator| evaluator.update_batch(&batch))
}

pub fn bench(criterion: &mut Criterion) {
    for (labels, relevant) in SHAPES {
        let rows = Rows::generate(labels, relevant);
        let group = &mut harness::group(criterion, labels, relevant);
        for (name, options, update) in rows.uses() {
            let mut evaluator = evaluator(labels, &options);
            time(group, &format!("uses/{name}"), rows.len(), || {
                update(&mut evaluator).unwrap()
            });
        }
    }
}
