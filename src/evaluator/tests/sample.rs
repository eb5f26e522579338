//! Generated rows of every score type, with the values and orders that trouble a kernel.

use std::vec::Vec;

use fastrand::Rng;

use super::fenced::Fenced;
use crate::{Batch, Bf16, F16, LabelSets, Score, Scores};

pub trait Sample: Score {
    /// The bits of infinity, for a float.
    const INFINITE: Option<u64>;
    fn from_bits(bits: u64) -> Self;

    /// Any number, and often one at an edge: zeros, denormals, infinities, a half of all ones.
    fn number(rng: &mut Rng) -> Self {
        let sign = 1 << (8 * size_of::<Self>() - 1);
        let top = Self::INFINITE.unwrap_or(sign - 1);
        let magnitude = match rng.u8(..8) {
            0 => rng.u64(..3),
            1 => top - rng.u64(..3),
            2 => ((rng.u64(1..5) << 31) + rng.u64(..3) - 1) % top,
            _ => rng.u64(..=top),
        };
        Self::from_bits(magnitude | if rng.bool() { sign } else { 0 })
    }

    fn nan(rng: &mut Rng) -> Option<Self> {
        let sign = 1 << (8 * size_of::<Self>() - 1);
        let least = Self::INFINITE? + 1;
        let magnitude = [least, sign - 1, rng.u64(least..sign)][rng.usize(..3)];
        Some(Self::from_bits(
            magnitude | if rng.bool() { sign } else { 0 },
        ))
    }
}

macro_rules! samples {
    ($($score:ty, $infinite:expr, |$bits:ident| $from_bits:expr;)*) => {$(
        impl Sample for $score {
            const INFINITE: Option<u64> = $infinite;
            fn from_bits($bits: u64) -> Self {
                $from_bits
            }
        }
    )*};
}

samples! {
    f32, Some(0x7f80_0000), |bits| f32::from_bits(bits as u32);
    f64, Some(0x7ff << 52), |bits| f64::from_bits(bits);
    F16, Some(0x7c00), |bits| F16(bits as u16);
    Bf16, Some(0x7f80), |bits| Bf16(bits as u16);
    i8, None, |bits| bits as i8;
    u8, None, |bits| bits as u8;
    i16, None, |bits| bits as i16;
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub rows: usize,
    pub labels: usize,
}

pub struct Case<S> {
    pub shape: Shape,
    pub truth: Fenced<u8>,
    pub truth_stride: usize,
    pub scores: Fenced<S>,
    pub score_stride: usize,
}

impl<S: Sample> Case<S> {
    /// `density` is the chance that a cell is relevant.
    pub fn new(rng: &mut Rng, rows: usize, labels: usize, density: f64) -> Self {
        let distinct = [1, 2, 5, 40, 4 * labels, 4 * labels][rng.usize(..6)];
        let pool: Vec<S> = (0..distinct).map(|_| S::number(rng)).collect();
        let [truth_stride, score_stride] =
            [(); 2].map(|()| labels + rng.usize(..2) * rng.usize(..11));
        // What lies between rows would be a fault inside one.
        let mut truth = std::vec![7; (rows - 1) * truth_stride + labels];
        let mut scores =
            std::vec![S::nan(rng).unwrap_or(pool[0]); (rows - 1) * score_stride + labels];
        for row in 0..rows {
            truth[row * truth_stride..][..labels].fill_with(|| u8::from(rng.f64() < density));
            let scores = &mut scores[row * score_stride..][..labels];
            scores.fill_with(|| pool[rng.usize(..distinct)]);
            match rng.u8(..8) {
                0 => scores.sort_by_key(|score| score.key()),
                1 => scores.sort_by_key(|score| core::cmp::Reverse(score.key())),
                _ => {}
            }
        }
        let at_end = rng.u8(..4) != 0;
        Self {
            shape: Shape { rows, labels },
            truth: Fenced::new(&truth, at_end),
            truth_stride,
            scores: Fenced::new(&scores, at_end),
            score_stride,
        }
    }

    pub fn batch(&mut self) -> Batch<'_, S> {
        let truth = LabelSets::bytes(self.truth.get()).stride(self.truth_stride);
        Batch::new(self.shape.rows, truth)
            .scores(Scores::dense(self.scores.get()).stride(self.score_stride))
    }

    /// The truth and the scores, with no gap between rows.
    pub fn packed(&mut self) -> (Vec<u8>, Vec<S>) {
        fn pack<T: Copy>(cells: &[T], stride: usize, labels: usize) -> Vec<T> {
            cells
                .chunks(stride)
                .flat_map(|row| &row[..labels])
                .copied()
                .collect()
        }
        let labels = self.shape.labels;
        (
            pack(self.truth.get(), self.truth_stride, labels),
            pack(self.scores.get(), self.score_stride, labels),
        )
    }
}
