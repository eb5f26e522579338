//! Every kernel against the reference, bit for bit.

use super::*;
use crate::input::score::Key;
use crate::{Bf16, F16};
use fastrand::Rng;
use std::vec::Vec;

/// Memory that ends, or begins, at a page which faults when touched.
struct Fenced<T> {
    mapping: *mut libc::c_void,
    bytes: usize,
    values: *mut [T],
}

impl<T: Copy> Fenced<T> {
    fn new(values: &[T], at_end: bool) -> Self {
        const PAGE: usize = 1 << 16;
        let room = size_of_val(values).max(1).next_multiple_of(PAGE);
        let bytes = room + 2 * PAGE;
        // SAFETY: the values are copied into the middle of a fresh mapping, once it is writable.
        unsafe {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANON;
            let mapping = libc::mmap(std::ptr::null_mut(), bytes, libc::PROT_NONE, flags, -1, 0);
            assert_ne!(mapping, libc::MAP_FAILED);
            let open = mapping.byte_add(PAGE);
            assert_eq!(
                libc::mprotect(open, room, libc::PROT_READ | libc::PROT_WRITE),
                0
            );
            let gap = if at_end {
                room - size_of_val(values)
            } else {
                0
            };
            let start = open.byte_add(gap).cast::<T>();
            start.copy_from(values.as_ptr(), values.len());
            let values = std::ptr::slice_from_raw_parts_mut(start, values.len());
            Self {
                mapping,
                bytes,
                values,
            }
        }
    }

    fn get(&mut self) -> &mut [T] {
        // SAFETY: the values live as long as the mapping.
        unsafe { &mut *self.values }
    }
}

impl<T> Drop for Fenced<T> {
    fn drop(&mut self) {
        // SAFETY: nothing borrows from the mapping any more.
        unsafe { libc::munmap(self.mapping, self.bytes) };
    }
}

fn has_vectors() -> bool {
    #[cfg(target_arch = "x86_64")]
    return std::is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    return HAS_VECTORS;
}

fn rubbish(rng: &mut Rng, words: usize) -> Fenced<u64> {
    Fenced::new(&(0..words).map(|_| rng.u64(..)).collect::<Vec<_>>(), true)
}

trait Sample: Score {
    /// The bits of infinity, for a float.
    const INFINITY: Option<u64>;
    fn from_bits(bits: u64) -> Self;

    /// Any number, and often one at an edge: zeros, denormals, infinities, a half of all ones.
    fn number(rng: &mut Rng) -> Self {
        let sign = 1 << (8 * size_of::<Self>() - 1);
        let top = Self::INFINITY.unwrap_or(sign - 1);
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
        let least = Self::INFINITY? + 1;
        let magnitude = [least, sign - 1, rng.u64(least..sign)][rng.usize(..3)];
        Some(Self::from_bits(
            magnitude | if rng.bool() { sign } else { 0 },
        ))
    }
}

#[derive(Clone, Copy, Debug)]
struct Shape {
    rows: usize,
    labels: usize,
    /// The chance that a cell is relevant.
    density: f64,
}

struct Case<S: Score> {
    shape: Shape,
    truth: Fenced<u8>,
    truth_stride: usize,
    scores: Fenced<S>,
    score_stride: usize,
    cut: S::Key,
    scratch: Fenced<u64>,
}

impl<S: Sample> Case<S> {
    fn new(rng: &mut Rng, shape: Shape) -> Self {
        let Shape {
            rows,
            labels,
            density,
        } = shape;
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
        let near = if rng.bool() { pool[0] } else { S::number(rng) };
        let at_end = rng.u8(..4) != 0;
        Self {
            shape,
            truth: Fenced::new(&truth, at_end),
            truth_stride,
            scores: Fenced::new(&scores, at_end),
            score_stride,
            cut: S::Key::narrow(near.key().into() + rng.i64(..).rem_euclid(2)),
            scratch: rubbish(rng, tally_words(labels)),
        }
    }

    /// What the reference gives, once the other kernels have given the same.
    fn check(&mut self) -> Option<Tally> {
        let rows = DenseRows {
            rows: self.shape.rows,
            labels: self.shape.labels,
            truth: self.truth.get(),
            truth_stride: self.truth_stride,
            scores: self.scores.get(),
            score_stride: self.score_stride,
        };
        let (cut, scratch) = (self.cut, self.scratch.get());
        let [mut wanted, mut fastest, mut plain] = [Tally::default(); 3];
        let wanted = reference::tally(&rows, cut, &mut wanted).then_some(wanted);
        let fastest = tally(&rows, cut, scratch, &mut fastest).then_some(fastest);
        let plain = portable::tally(&rows, cut, scratch, &mut plain).map(|()| plain);
        assert_eq!(fastest, wanted, "{:?}", self.shape);
        assert_eq!(plain, wanted, "portable, {:?}", self.shape);

        let mut by_row = std::vec![Overlap::default(); rows.rows];
        let mut by_label = std::vec![[0; 3]; rows.labels];
        let counted = count_outcomes(
            &rows,
            Prediction::AtLeast(cut),
            scratch,
            &mut by_row,
            &mut by_label,
        );
        if wanted.is_some() && has_vectors() {
            assert_eq!(counted, Some(()));
            assert_eq!(
                (by_row, by_label),
                reference::outcomes(&rows, cut),
                "{:?}",
                self.shape
            );
        } else {
            assert_eq!((counted, by_label), (None, std::vec![[0; 3]; rows.labels]));
        }
        wanted
    }
}

fn agrees_on_every_shape<S: Sample>() {
    let mut rng = Rng::with_seed(1);
    for labels in (1..=70).chain([79, 80, 96, 127, 128, 129, 130, 174, 192, 257, 527, 1100]) {
        for density in [0.0, 3.0 / labels as f64, 0.1, 0.3, 0.5, 0.8, 0.97, 1.0] {
            for _ in 0..if labels <= 17 { 8 } else { 2 } {
                let rows = rng.usize(1..=(600 / labels).clamp(2, 40));
                let shape = Shape {
                    rows,
                    labels,
                    density,
                };
                assert!(Case::<S>::new(&mut rng, shape).check().is_some());
            }
        }
    }
    for density in [0.0002, 0.003] {
        let shape = Shape {
            rows: 1,
            labels: 70_001,
            density,
        };
        assert!(Case::<S>::new(&mut rng, shape).check().is_some());
    }
}

fn finds_a_fault_in_any_cell<S: Sample>() {
    let mut rng = Rng::with_seed(2);
    let narrow = [1, 5, 8, 9, 16].map(|labels| (17, labels, 0.3));
    let wide = [
        (2, 17, 0.0),
        (2, 45, 0.2),
        (2, 64, 1.0),
        (2, 83, 0.05),
        (1, 203, 0.9),
    ];
    for (rows, labels, density) in narrow.into_iter().chain(wide) {
        let mut case = Case::<S>::new(
            &mut rng,
            Shape {
                rows,
                labels,
                density,
            },
        );
        for (row, label) in (0..rows * labels).map(|cell| (cell / labels, cell % labels)) {
            let place = row * case.truth_stride + label;
            let fault = [2, 128, 255, rng.u8(2..)][rng.usize(..4)];
            let truth = core::mem::replace(&mut case.truth.get()[place], fault);
            assert_eq!(case.check(), None);
            case.truth.get()[place] = truth;

            let Some(nan) = S::nan(&mut rng) else {
                continue;
            };
            let place = row * case.score_stride + label;
            let score = core::mem::replace(&mut case.scores.get()[place], nan);
            assert_eq!(case.check(), None);
            case.scores.get()[place] = score;
        }
        assert!(case.check().is_some());
    }
}

/// Each split is offered the three greatest keys that are left, and so parts with only two.
#[test]
fn tally_survives_an_order_made_to_defeat_its_splits() {
    let shape = Shape {
        rows: 1,
        labels: 800,
        density: 1.0,
    };
    let mut case = Case::<f32>::new(&mut Rng::with_seed(4), shape);
    case.truth.get()[792..].fill(0);
    let (scores, mut next) = (case.scores.get(), 1000.0);
    scores.fill(0.0);
    scores[792..].copy_from_slice(&[-1.0, 0.0, 500.5, 700.0, 900.0, 950.5, 999.0, 2000.0]);
    let mut left: Vec<usize> = (0..792).collect();
    while left.len() > 4 {
        let mut offered = [1, 2, 3].map(|quarter| {
            let score = &mut scores[left[left.len() / 4 * quarter]];
            if *score == 0.0 {
                next -= 1.0;
                *score = next;
            }
            *score
        });
        offered.sort_by(f32::total_cmp);
        left.retain(|&label| scores[label] < offered[1]);
    }
    assert!(case.check().is_some());
}

/// All scores differ, except perhaps a relevant one and another in one row.
fn stops_at_the_first_tie<S: Score>(score: impl Fn(usize) -> S) {
    let mut rng = Rng::with_seed(5);
    for labels in (2..=40).chain([174, 1000, 1100]) {
        for density in [0.0, 0.02, 0.15, 0.5, 1.0] {
            for _ in 0..4 {
                let count = rng.usize(1..=(1000 / labels).clamp(3, 40));
                let cells = 0..count * labels;
                let mut truth: Vec<u8> = cells
                    .clone()
                    .map(|_| u8::from(rng.f64() < density))
                    .collect();
                let mut scores: Vec<S> = cells.map(&score).collect();
                rng.shuffle(&mut scores);
                let (tied, label) = (rng.usize(..=count), rng.usize(..labels));
                if tied < count {
                    let other = (label + rng.usize(1..labels)) % labels;
                    truth[tied * labels + label] = 1;
                    scores[tied * labels + other] = scores[tied * labels + label];
                }
                let (mut truth, mut scores) =
                    (Fenced::new(&truth, true), Fenced::new(&scores, true));
                let mut rows = DenseRows {
                    rows: count,
                    labels,
                    truth: truth.get(),
                    truth_stride: labels,
                    scores: scores.get(),
                    score_stride: labels,
                };
                let (cut, mut scratch) =
                    (score(labels).key(), rubbish(&mut rng, tally_words(labels)));
                let [mut found, mut wanted] = [Tally::default(); 2];
                let run = tally_untied(&rows, cut, scratch.get(), &mut found).unwrap();
                // Rows shorter than a vector go eight at a time, and not up to the buffer's end.
                let slack = if labels < 8 { 7 + 8 / labels } else { 0 };
                let least = if has_vectors() {
                    tied.saturating_sub(slack)
                } else {
                    0
                };
                assert!(
                    (least..=tied).contains(&run),
                    "{labels} labels: {run}, {tied}"
                );
                rows.truth = &rows.truth[..run * labels];
                assert!(reference::tally(&rows, cut, &mut wanted));
                assert_eq!(found, wanted, "{labels} labels");
            }
        }
    }
}

#[test]
fn untied_rows_end_at_the_first_tie() {
    stops_at_the_first_tie(|index| index as f32 - 100.0);
    // These differ in their lower halves alone, and those in their upper ones.
    stops_at_the_first_tie(|index| 1.0 + index as f64 * f64::EPSILON);
    stops_at_the_first_tie(|index| index as f64 - 100.0);
}

#[test]
fn standings_agree() {
    let mut rng = Rng::with_seed(3);
    for length in (0..=70).chain([95, 96, 97, 104, 105, 174, 300, 1000]) {
        for density in [0.0, 0.05, 0.3, 0.9, 1.0] {
            for bits in [1, 4, 8, 20, 32, 36, 64] {
                let keys: Vec<i64> = (0..length)
                    .map(|_| match rng.u8(..if bits % 8 == 0 { 40 } else { 255 }) {
                        0 => i64::MIN + rng.i64(0..2),
                        1 => i64::MAX,
                        _ => rng.i64(..) >> (64 - bits),
                    })
                    .collect();
                let cells: Vec<u32> = (0..length)
                    .map(|_| rng.u32(..) & !RELEVANT | (RELEVANT * u32::from(rng.f64() < density)))
                    .collect();
                for depth in [usize::MAX, rng.usize(1..8)] {
                    let (mut wanted, mut found) = (Vec::new(), Vec::new());
                    reference::for_each_standing(&keys, &cells, &mut |standing| {
                        wanted.push(*standing)
                    });
                    let (mut keys, mut cells) =
                        (Fenced::new(&keys, true), Fenced::new(&cells, true));
                    let row = RankedRow {
                        keys: keys.get(),
                        cells: cells.get(),
                        is_wide: rng.bool(),
                        depth,
                    };
                    let mut scratch = rubbish(&mut rng, standing_words(length));
                    standing::portable_standings(&row, scratch.get(), &mut |standing| {
                        found.push(*standing)
                    });
                    found.sort_by_key(|standing| standing.index);
                    assert_eq!(
                        found, wanted,
                        "portable, {length} cells, {density}, {bits} bits"
                    );

                    // A back end that gave up would hide behind the portable code.
                    let is_taken = vector::standings(&row, scratch.get(), &mut |_| ()).is_some();
                    let are_few = wanted.len() <= standing::MOST_FOR_PASSES;
                    assert_eq!(is_taken, has_vectors() && are_few);

                    found.clear();
                    for_each_standing(&row, scratch.get(), &mut |standing| found.push(*standing));
                    found.sort_by_key(|standing| standing.index);
                    wanted.retain(|standing| {
                        (standing.above as usize) < depth || found.contains(standing)
                    });
                    assert_eq!(found, wanted, "{length} cells, {density}, {bits} bits");
                }
            }
        }
    }
}

macro_rules! test_score_types {
    ($($module:ident: $score:ty, $infinity:expr, |$bits:ident| $from_bits:expr;)*) => {$(
        impl Sample for $score {
            const INFINITY: Option<u64> = $infinity;
            fn from_bits($bits: u64) -> Self {
                $from_bits
            }
        }

        mod $module {
            #[test]
            fn tally_agrees_on_every_shape() {
                use super::*;
                agrees_on_every_shape::<$score>();
            }

            #[test]
            fn tally_finds_a_fault_in_any_cell() {
                use super::*;
                finds_a_fault_in_any_cell::<$score>();
            }
        }
    )*};
}

test_score_types! {
    float32: f32, Some(0x7f80_0000), |bits| f32::from_bits(bits as u32);
    float64: f64, Some(0x7ff << 52), |bits| f64::from_bits(bits);
    float16: F16, Some(0x7c00), |bits| F16(bits as u16);
    bfloat16: Bf16, Some(0x7f80), |bits| Bf16(bits as u16);
    int8: i8, None, |bits| bits as i8;
    uint8: u8, None, |bits| bits as u8;
    int16: i16, None, |bits| bits as i16;
}
