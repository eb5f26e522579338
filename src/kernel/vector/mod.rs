//! The vector kernels, each written once over [`Vector`]. A back end is one thin file.
//!
//! Everything here is `#[inline(always)]`: code is compiled for AVX2 only if it ends up inside
//! the function that enables it.

mod buffer;
#[cfg_attr(target_arch = "x86_64", path = "avx2.rs")]
#[cfg_attr(target_arch = "aarch64", path = "neon.rs")]
mod cpu;
mod keys;
mod narrow;
mod outcomes;
mod passes;
mod standings;
mod wide;

use super::{DenseRows, Overlap, Prediction, RankedRow, Standing, Tally, portable};
use crate::{Score, ScoreType};
use cpu::Native;

/// Whether this target has a back end, though the CPU may yet lack its instructions.
pub(crate) const HAS_VECTORS: bool = true;

const LANES: usize = 8;

/// The keys that one pass ranks.
const PIVOTS: usize = 4;

/// Eight `i32`s. Arithmetic wraps, and a comparison gives -1 for true and 0 for false.
trait Vector: Copy {
    fn splat(value: i32) -> Self;
    /// Sign-extends eight integers of 1, 2 or 4 bytes; the length of `bytes` says which.
    fn load(bytes: &[u8]) -> Self;
    /// The high and the low halves of eight 8-byte integers.
    fn load_halves(bytes: &[u8; 64]) -> (Self, Self);
    fn to_array(self) -> [u32; LANES];

    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn gt(self, other: Self) -> Self;
    fn eq(self, other: Self) -> Self;
    fn shift_right<const BITS: i32>(self) -> Self;
    /// Negates the lanes where `signs` is negative. Where `signs` is 0, `self` must be too.
    fn with_signs(self, signs: Self) -> Self;
    /// Indexes `table` by the low four bits of each lane.
    fn look_up(self, table: &[u32; 16]) -> Self;
    fn transpose(rows: [Self; LANES]) -> [Self; LANES];

    /// The sum of each vector, in each half of the result.
    fn sums(vectors: [Self; PIVOTS]) -> Self;
    /// Orders the lanes by [`parted_lanes`].
    fn part(self, marks: u8) -> Self;
    /// The low byte of each lane of four masks, in order.
    fn to_bytes(masks: [Self; 4]) -> Self;
    /// A bit for each lane that is negative.
    fn signs(self) -> u8;
    /// Runs `work` in a function of its own, which has the same CPU features.
    fn outlined<T>(work: impl FnOnce() -> T) -> T;
    /// Asks for a cache line. Any address will do.
    fn prefetch<T>(address: *const T);

    #[inline(always)]
    fn new(lanes: [i32; LANES]) -> Self {
        Self::load(bytemuck::bytes_of(&lanes))
    }

    /// Asks for the lines of `count` cells.
    #[inline(always)]
    fn prefetch_cells<T>(first: *const T, count: usize) {
        for line in 0..(count * size_of::<T>()).div_ceil(64) {
            Self::prefetch(first.wrapping_byte_add(64 * line));
        }
    }

    /// Asks for the lines that lie `distance` cells after `cells`.
    #[inline(always)]
    fn prefetch_after<T, const N: usize>(cells: &[T; N], distance: usize) {
        Self::prefetch_cells(cells.as_ptr().wrapping_add(distance), N);
    }

    /// -1 in the first `count` lanes, and 0 in the rest.
    #[inline(always)]
    fn first_lanes(count: usize) -> Self {
        Self::splat(count as i32).gt(Self::new([0, 1, 2, 3, 4, 5, 6, 7]))
    }

    #[inline(always)]
    fn sum(self) -> u32 {
        self.to_array().into_iter().fold(0, u32::wrapping_add)
    }
}

/// The lanes whose bits are set in `marks`, upwards, and then the others, downwards.
#[inline(always)]
#[allow(
    clippy::indexing_slicing,
    reason = "the table is built at compile time, for every byte"
)]
fn parted_lanes(marks: u8) -> &'static [u8; LANES] {
    static TABLE: [[u8; LANES]; 256] = {
        let mut table = [[0; LANES]; 256];
        let mut marks = 0;
        while marks < table.len() {
            let (mut lane, mut marked) = (0, 0);
            while lane < LANES {
                let is_marked = marks >> lane & 1 == 1;
                let place = if is_marked {
                    marked
                } else {
                    LANES - 1 - (lane - marked)
                };
                table[marks][place] = lane as u8;
                (lane, marked) = (lane + 1, marked + is_marked as usize);
            }
            marks += 1;
        }
        table
    };
    &TABLE[usize::from(marks)]
}

/// See [`super::vectorized`].
#[inline(always)]
pub(super) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    cpu::run(work).unwrap_or_else(|work| work())
}

/// Fills `by_row` for up to [`super::BLOCK_ROWS`] rows, and adds each label's true positives, false
/// positives and false negatives to `by_label`. Takes [`super::tally_words`] of `scratch`.
///
/// Fails, with `by_label` as it was, if a cell is invalid or the CPU has no vectors.
pub(crate) fn count_outcomes<S: Score>(
    rows: &DenseRows<S>,
    decision: Prediction<S::Key>,
    scratch: &mut [u64],
    by_row: &mut [Overlap],
    by_label: &mut [[u64; 3]],
) -> Option<()> {
    let counted = cpu::run(
        #[inline(always)]
        || match decision {
            Prediction::AtLeast(_) => {
                outcomes::count::<Native, S>(rows, decision, scratch, by_row, by_label)
            }
            Prediction::Given if const { matches!(S::TYPE, ScoreType::U8) } => {
                outcomes::count::<Native, S>(rows, Prediction::Given, scratch, by_row, by_label)
            }
            Prediction::Given => None,
        },
    );
    counted.ok()?
}

/// See [`super::for_each_standing`]. Fails, having visited nothing, if too many cells are relevant
/// or the CPU has no vectors.
pub(super) fn standings(
    row: &RankedRow,
    scratch: &mut [u64],
    visit: &mut dyn FnMut(&Standing),
) -> Option<()> {
    let visited = cpu::run(
        #[inline(always)]
        || standings::visit_all::<Native>(row, scratch, visit),
    );
    visited.ok()?
}

/// What a kernel does with a row in which a relevant label may tie with another.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AtTie {
    /// Ranks it by the rule `max`.
    Rank,
    Stop,
}

/// See [`super::tally`].
pub(super) fn tally<S: Score>(
    rows: &DenseRows<S>,
    cut: S::Key,
    scratch: &mut [u64],
    tally: &mut Tally,
) -> Option<()> {
    tally_until(rows, cut, AtTie::Rank, scratch, tally).map(drop)
}

/// [`super::tally`] for the first rows, up to one in which a relevant label ties with another, or
/// fewer. Gives their number, or `None` if it met a fault.
pub(crate) fn tally_untied<S: Score>(
    rows: &DenseRows<S>,
    cut: S::Key,
    scratch: &mut [u64],
    tally: &mut Tally,
) -> Option<usize> {
    tally_until(rows, cut, AtTie::Stop, scratch, tally)
}

fn tally_until<S: Score>(
    rows: &DenseRows<S>,
    cut: S::Key,
    at_tie: AtTie,
    scratch: &mut [u64],
    tally: &mut Tally,
) -> Option<usize> {
    let (mut next, mut scratch, mut own_scratch) = (0, scratch, None);
    if rows.labels <= narrow::MOST_LABELS {
        if rows.rows >= LANES {
            let done = cpu::run(
                #[inline(always)]
                || narrow::tally::<Native, S>(rows, cut, at_tie, tally),
            );
            next = done.unwrap_or(Some(0))?;
        }
        if rows.labels >= wide::FEWEST_LABELS && next < rows.rows {
            scratch = own_scratch.insert([0; wide::words(narrow::MOST_LABELS)]);
        }
    }
    while next < rows.rows {
        if rows.labels >= wide::FEWEST_LABELS {
            let done = cpu::run(
                #[inline(always)]
                || wide::tally::<Native, S>(rows, next, cut, at_tie, scratch, tally),
            );
            next = done.unwrap_or(Some(next))?;
        }
        if next == rows.rows || at_tie == AtTie::Stop {
            break;
        }
        portable::add_row(rows, next, cut, scratch, tally)?;
        next += 1;
    }
    Some(next)
}
