//! Rows of up to 16 labels, eight at a time: a row in each lane, a label in each vector.
//!
//! Every label is compared with every other, so no branch depends on the data. With so few labels
//! each fraction is a whole multiple of 1 / `LCM`, which fits a lane.

use super::keys::{Bits, Keys, Nans};
use super::{AtTie, LANES, Vector};
use crate::Score;
use crate::input::score::Key;
use crate::kernel::{DenseRows, Tally};
use crate::num::fraction::{self, SHARES};

pub(super) const MOST_LABELS: usize = fraction::EXACT_LABELS;

/// One sum counts labels in its low half and relevant labels in its high half.
const HALF: i32 = 16;

/// How far ahead to fetch, in rows.
const AHEAD: usize = 8 * LANES;

/// Adds as many whole blocks of rows as can be loaded and `at_tie` allows, and says how many rows that was.
#[inline(always)]
pub(super) fn tally<V: Vector, S: Score>(
    rows: &DenseRows<S>,
    cut: S::Key,
    at_tie: AtTie,
    tally: &mut Tally,
) -> Option<usize> {
    let zero = V::splat(0);
    let mut block = Block::<V, S> {
        truth: [Bits {
            high: zero,
            low: zero,
        }; MOST_LABELS],
        scores: [Bits {
            high: zero,
            low: zero,
        }; MOST_LABELS],
        cells: [Cell {
            key: Keys::splat(cut),
            weight: zero,
        }; MOST_LABELS],
    };
    let mut done = 0;
    while done + LANES <= rows.rows && block.load(rows, done).is_some() {
        if !block.add(rows.labels, cut, at_tie, tally)? {
            break;
        }
        done += LANES;
    }
    Some(done)
}

#[derive(Clone, Copy)]
struct Cell<V, K> {
    key: Keys<V, K>,
    /// 1, plus the truth in the high half; 0 past the last label.
    weight: V,
}

struct Block<V, S: Score> {
    truth: [Bits<V>; MOST_LABELS],
    scores: [Bits<V>; MOST_LABELS],
    cells: [Cell<V, S::Key>; MOST_LABELS],
}

impl<V: Vector, S: Score> Block<V, S> {
    /// Fails if rows shorter than a vector are too near the end of their buffer.
    #[inline(always)]
    fn load(&mut self, rows: &DenseRows<S>, first: usize) -> Option<()> {
        let truth = rows.truth.get(first * rows.truth_stride..)?;
        let scores = rows.scores.get(first * rows.score_stride..)?;
        let mut label = 0;
        loop {
            load_columns(truth, rows.truth_stride, label, &mut self.truth)?;
            load_columns(scores, rows.score_stride, label, &mut self.scores)?;
            if label + LANES >= rows.labels {
                return Some(());
            }
            label = rows.labels - LANES;
        }
    }

    /// False if it stopped at a tie, and `None` at a fault.
    #[inline(always)]
    fn add(
        &mut self,
        labels: usize,
        cut: S::Key,
        at_tie: AtTie,
        tally: &mut Tally,
    ) -> Option<bool> {
        let (zero, one, low_half) = (V::splat(0), V::splat(1), V::splat((1 << HALF) - 1));
        let (mut nans, mut all_truth, mut total, mut right) = (Nans::new(), zero, zero, zero);
        let cut = Keys::splat(cut);
        let columns = self.truth.iter().zip(&self.scores);
        for (cell, (truth, score)) in self.cells.get_mut(..labels)?.iter_mut().zip(columns) {
            cell.key = score.keys::<S>(&mut nans);
            cell.weight = truth.high.mul(V::splat(1 << HALF)).or(one);
            all_truth = all_truth.or(truth.high);
            total = total.add(cell.weight);
            right = right.add(cut.gt(cell.key).and(one).xor(truth.high));
        }
        if nans.any::<S>() || all_truth.and(V::splat(0xfe)).sum() != 0 {
            return None;
        }

        let (mut counts, mut depth, mut precisions, mut top_is_relevant) = (zero, zero, zero, zero);
        let cells = self.cells.get(..labels)?;
        if at_tie == AtTie::Stop && has_tie(cells) {
            return Some(false);
        }
        for pivots in self.cells.as_chunks::<2>().0.get(..labels.div_ceil(2))? {
            let mut at_least = [total; 2];
            for cell in cells {
                for (count, pivot) in at_least.iter_mut().zip(pivots) {
                    *count = count.sub(pivot.key.gt(cell.key).and(cell.weight));
                }
            }
            for (count, pivot) in at_least.into_iter().zip(pivots) {
                let is_relevant = pivot.weight.gt(one);
                let count = count.and(is_relevant);
                let (rank, hits) = (count.and(low_half), count.shift_right::<HALF>());
                counts = counts.add(count);
                depth = depth.max(rank);
                precisions = precisions.add(hits.mul(rank.look_up(&SHARES)));
                top_is_relevant = top_is_relevant.or(rank.eq(hits).and(is_relevant));
            }
        }

        let relevant = total.shift_right::<HALF>();
        let irrelevant = total.and(low_half).sub(relevant);
        let (empty, full) = (relevant.eq(zero), irrelevant.eq(zero));
        let mixed = empty.or(full).eq(zero);
        let misordered = counts.and(low_half).sub(counts.shift_right::<HALF>());
        let losses = misordered.mul(irrelevant.look_up(&SHARES));
        let share = relevant.look_up(&SHARES).and(mixed);
        tally.wrong_cells += (labels * LANES) as u64 - u64::from(right.sum());
        tally.empty_rows += empty.sum().wrapping_neg() as usize;
        tally.full_rows += full.sum().wrapping_neg() as usize;
        tally.one_errors += top_is_relevant.gt(mixed).sum().wrapping_neg() as usize;
        tally.depth += u64::from(depth.and(mixed).sum());
        tally.ranking_loss += sum_of_means(losses, share);
        tally.average_precision += sum_of_means(precisions, share);
        Some(true)
    }
}

/// Whether any two labels of a row have the same key.
#[inline(always)]
fn has_tie<V: Vector, K: Key>(mut cells: &[Cell<V, K>]) -> bool {
    let mut tied = V::splat(0);
    while let Some(first) = cells.split_off_first() {
        for other in cells {
            tied = tied.or(first.key.eq(other.key));
        }
    }
    tied.signs() != 0
}

/// Turns eight labels, from `label` on, of the first eight rows into a vector each.
#[inline(always)]
fn load_columns<V: Vector, S: Score>(
    cells: &[S],
    stride: usize,
    label: usize,
    columns: &mut [Bits<V>],
) -> Option<()> {
    let cells = cells.get(label..)?.get(..(LANES - 1) * stride + LANES)?;
    let (mut high, mut low) = ([V::splat(0); LANES], [V::splat(0); LANES]);
    for (row, (high, low)) in high.iter_mut().zip(&mut low).enumerate() {
        // SAFETY: `cells` reaches `LANES` values past the start of the last row.
        let values = unsafe { &*cells.as_ptr().add(row * stride).cast::<[S; LANES]>() };
        if row % (8 / size_of::<S>()) == 0 {
            V::prefetch(values.as_ptr().wrapping_add(stride.wrapping_mul(AHEAD)));
        }
        Bits {
            high: *high,
            low: *low,
        } = Bits::load(values);
    }
    let columns = columns.get_mut(label..)?.first_chunk_mut::<LANES>()?;
    for (column, high) in columns.iter_mut().zip(V::transpose(high)) {
        column.high = high;
    }
    if size_of::<S>() == 8 {
        for (column, low) in columns.iter_mut().zip(V::transpose(low)) {
            column.low = low;
        }
    }
    Some(())
}

/// What `fraction::mean` adds up to over the lanes, given sums and shares in units of 1 / `LCM`.
#[inline(always)]
fn sum_of_means<V: Vector>(sums: V, shares: V) -> u128 {
    let mut total = 0;
    for (sum, share) in sums.to_array().into_iter().zip(shares.to_array()) {
        total += u64::from(sum) * u64::from(share);
    }
    u128::from(total) * u128::from(fraction::from_exact(1))
}
