//! Generated scores of every type and layout, and shorthands for reading curves.

use fastrand::Rng;
use labelmeter::{
    Argument, Batch, Bf16, Convention, ErrorKind, F16, Family, LabelSets, Metric, Options, Score,
    Scores, SortedScores, ZeroDivision,
};

use crate::rows::{Rows, pick};

pub type Sorted = SortedScores<Vec<u64>>;

pub fn curves() -> Options<'static> {
    Options::new().families(Family::Curves)
}

pub fn try_sort<S: Score>(
    labels: usize,
    options: &Options,
    batch: &Batch<S>,
) -> labelmeter::Result<Sorted> {
    // Dirty memory shows any reliance on zeros.
    let workspace = vec![0xa5a5_a5a5_a5a5_a5a5; SortedScores::words(labels, options, batch)?];
    SortedScores::new(workspace, labels, options, batch)
}

pub fn sort<S: Score>(labels: usize, options: &Options, batch: &Batch<S>) -> Sorted {
    try_sort(labels, options, batch).unwrap()
}

/// `None` where it is undefined.
pub fn defined<T>(result: labelmeter::Result<T>) -> Option<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::Undefined => None,
        other => Some(other.unwrap()),
    }
}

pub fn exact(sorted: &mut Sorted, metric: Metric, at: Option<usize>) -> Option<f64> {
    defined(match at {
        Some(label) => sorted.value_at(metric, label),
        None => sorted.value(metric),
    })
}

/// Each label, and all together.
pub fn scopes(labels: usize) -> impl Iterator<Item = Option<usize>> {
    (0..labels).map(Some).chain([None])
}

/// The areas. d′ follows from one of them, and has a test of its own.
pub fn curve_questions(labels: usize) -> impl Iterator<Item = (Metric, Option<usize>)> {
    let metrics = Metric::ALL
        .iter()
        .filter(|&&metric| metric.family() == Family::Curves && metric != Metric::DPrime);
    metrics.flat_map(move |&metric| {
        scopes(labels)
            .filter(move |at| at.is_some() == (metric.argument() == Argument::Label))
            .map(move |at| (metric, at))
    })
}

/// A score type, with its own way of drawing scores and of reading them as real numbers.
pub trait Drawn: Score {
    fn draw(random: &mut Rng) -> Self;
    fn real(self, options: &Options) -> f64;
}

impl Drawn for f64 {
    fn draw(random: &mut Rng) -> Self {
        let unit = random.f64();
        let extremes = [
            0.0,
            -0.0,
            1.0,
            0.5,
            f64::INFINITY,
            f64::NEG_INFINITY,
            f64::MAX,
            5e-324,
            -5e-324,
        ];
        let extreme = pick(random, &extremes);
        pick(
            random,
            &[
                unit,
                0.3 + unit / 100.0,
                0.3 + unit * 1e-9,
                40.0 * (unit - 0.5),
                unit * 1e-7,
                1.0 - unit * 1e-7,
                extreme,
            ],
        )
    }

    fn real(self, _: &Options) -> f64 {
        self
    }
}

impl Drawn for f32 {
    fn draw(random: &mut Rng) -> Self {
        f64::draw(random) as f32
    }

    fn real(self, _: &Options) -> f64 {
        self.into()
    }
}

impl Drawn for Bf16 {
    fn draw(random: &mut Rng) -> Self {
        Self((f32::draw(random).to_bits() >> 16) as u16)
    }

    fn real(self, _: &Options) -> f64 {
        f32::from_bits(u32::from(self.0) << 16).into()
    }
}

impl Drawn for F16 {
    fn draw(random: &mut Rng) -> Self {
        let magnitudes = [
            random.u16(..0x7c00),
            random.u16(0x3400..0x3440),
            0,
            0x3c00,
            0x7c00,
        ];
        Self(pick(random, &magnitudes) | u16::from(random.bool()) << 15)
    }

    fn real(self, _: &Options) -> f64 {
        let (exponent, fraction) = (i32::from(self.0 >> 10 & 31), f64::from(self.0 & 1023));
        let magnitude = match exponent {
            0 => fraction * 2_f64.powi(-24),
            31 => f64::INFINITY,
            _ => (1024.0 + fraction) * 2_f64.powi(exponent - 25),
        };
        if self.0 >> 15 == 1 {
            -magnitude
        } else {
            magnitude
        }
    }
}

macro_rules! integer {
    ($($type:ty: $scale:expr, $zero_point:expr;)+) => {$(
        impl Drawn for $type {
            fn draw(random: &mut Rng) -> Self {
                let choices = [random.u16(..) as Self, random.u16(..) as Self, Self::MIN, Self::MAX];
                pick(random, &choices)
            }

            fn real(self, options: &Options) -> f64 {
                (f64::from(self) - f64::from(options.zero_point.unwrap_or($zero_point))) * options.scale.unwrap_or($scale)
            }
        }
    )+};
}

integer! {
    i8: 1.0 / 256.0, -128;
    u8: 1.0 / 256.0, 0;
    i16: 1.0 / 32768.0, 0;
}

/// Calls a generic function for every score type.
macro_rules! for_every_type {
    ($test:ident) => {
        $test::<f32>();
        $test::<f64>();
        $test::<i8>();
        $test::<u8>();
        $test::<i16>();
        $test::<labelmeter::F16>();
        $test::<labelmeter::Bf16>();
    };
}
pub(crate) use for_every_type;

/// The cells that `keep` picks, as index lists in no particular order.
fn lists(random: &mut Rng, rows: &Rows, keep: impl Fn(usize) -> bool) -> [Vec<u32>; 3] {
    let (mut offsets, mut cells) = (vec![0], Vec::new());
    for row in 0..rows.len() {
        let mut own: Vec<_> = (row * rows.labels..(row + 1) * rows.labels)
            .filter(|&cell| keep(cell))
            .map(|cell| cell as u32)
            .collect();
        random.shuffle(&mut own);
        cells.extend(own);
        offsets.push(cells.len() as u32);
    }
    [
        offsets,
        cells.iter().map(|cell| cell % rows.labels as u32).collect(),
        cells,
    ]
}

/// Generated rows with options to match, in one of the layouts.
pub struct Sample<S> {
    pub options: Options<'static>,
    /// Its scores are in real units, and NaN where unlisted.
    pub rows: Rows,
    scores: Vec<S>,
    score_lists: Option<[Vec<u32>; 3]>,
    truth_lists: Option<[Vec<u32>; 3]>,
}

impl<S: Drawn> Sample<S> {
    pub fn generate(random: &mut Rng) -> Self {
        let mut options = curves()
            .convention(pick(random, Convention::ALL))
            .zero_division(pick(random, ZeroDivision::ALL))
            .beta(pick(random, &[1.0, 0.5, 2.0, 0.0]))
            .bins(pick(random, &[256, 777, 2048]))
            .missing_truth(random.u8(..3) == 0)
            .weighted(random.u8(..3) == 0);
        if random.bool() {
            options = options.scale(0.047).zero_point(13);
        }
        let (count, labels) = (pick(random, &[0, 1, 2, 3, 9, 40, 140]), random.usize(1..5));
        let mut rows = Rows::generate(random, count, labels, &options);
        let pool: Vec<_> = (0..pick(random, &[1, 3, 20, 1000]))
            .map(|_| S::draw(random))
            .collect();
        let mut scores: Vec<_> = rows.truth.iter().map(|_| pick(random, &pool)).collect();
        rows.scores = scores.iter().map(|score| score.real(&options)).collect();

        let score_lists = (random.u8(..3) == 0).then(|| {
            let unlisted = pick(random, &[0.0, 0.5, 0.9]);
            rows.scores
                .iter_mut()
                .filter(|_| random.f64() < unlisted)
                .for_each(|score| *score = f64::NAN);
            let lists = lists(random, &rows, |cell| !rows.scores[cell].is_nan());
            scores = lists[2].iter().map(|&cell| scores[cell as usize]).collect();
            lists
        });
        let truth_lists = (!options.missing_truth && random.bool())
            .then(|| lists(random, &rows, |cell| rows.truth[cell] == 1));
        Self {
            options,
            rows,
            scores,
            score_lists,
            truth_lists,
        }
    }

    pub fn batch(&self) -> Batch<'_, S> {
        let truth = match &self.truth_lists {
            Some([offsets, labels, _]) => LabelSets::sparse(offsets, labels),
            None => LabelSets::bytes(&self.rows.truth),
        };
        let scores = match &self.score_lists {
            Some([offsets, labels, _]) => Scores::sparse(offsets, labels, &self.scores),
            None => Scores::dense(&self.scores),
        };
        self.rows.batch_of(truth, scores)
    }

    pub fn sort(&self) -> Sorted {
        sort(self.rows.labels, &self.options, &self.batch())
    }
}

/// A cell that counts. Its score is `None`, which is below all others, where it is unlisted.
#[derive(Clone, Copy)]
pub struct Cell {
    pub relevant: bool,
    pub score: Option<f64>,
    pub weight: f64,
}

/// The cells of one label, or of all.
pub fn cells(rows: &Rows, label: Option<usize>) -> Vec<Cell> {
    (0..rows.truth.len())
        .filter(|&cell| {
            rows.truth[cell] <= 1 && label.is_none_or(|label| cell % rows.labels == label)
        })
        .map(|cell| Cell {
            relevant: rows.truth[cell] == 1,
            score: Some(rows.scores[cell]).filter(|score| !score.is_nan()),
            weight: rows
                .weights
                .as_ref()
                .map_or(1.0, |weights| weights[cell / rows.labels]),
        })
        .filter(|cell| cell.weight > 0.0)
        .collect()
}

pub fn weigh(cells: &[Cell], keep: impl Fn(&Cell) -> bool) -> f64 {
    cells
        .iter()
        .filter(|cell| keep(cell))
        .map(|cell| cell.weight)
        .sum()
}

/// Their distinct scores, from the top.
pub fn levels(cells: &[Cell]) -> Vec<Option<f64>> {
    let mut levels: Vec<_> = cells.iter().map(|cell| cell.score).collect();
    levels.sort_by(|left, right| right.partial_cmp(left).unwrap());
    levels.dedup();
    levels
}
