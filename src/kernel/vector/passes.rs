//! Ranks a row from its lists of relevant and irrelevant keys.
//!
//! Nothing is sorted: a pass over the keys counts those below each of four relevant keys. Where
//! that would take many passes, both lists are first split at a relevant key, as in quicksort.

use super::buffer::KeyBuffer;
use super::keys::Keys;
use super::{AtTie, PIVOTS, Vector};
use crate::input::score::Key;
use crate::kernel::row::RowSums;
use crate::num::fraction;
use core::ops::Range;

/// Splits that go deeper than this have met an order made to defeat them.
const DEEPEST: usize = 64;

/// Where the keys within some span of values lie in the buffer. Greater keys lie behind them.
#[derive(Clone)]
pub(super) struct Lists {
    pub relevant: Range<usize>,
    pub irrelevant: Range<usize>,
}

/// Ranks a row that is not [worth splitting](is_worth_splitting), and whose lists are padded.
///
/// # Safety
/// As for [`rank`].
#[inline(always)]
pub(super) unsafe fn rank_unsplit<V: Vector, K: Key>(
    row: Lists,
    keys: &KeyBuffer<V, K>,
    before_pass: impl FnMut(),
) -> RowSums {
    let mut sums = VectorSums::new();
    // SAFETY: the caller's promise.
    unsafe { sums.add_passes(keys, &row, 0, 0, before_pass) };
    sums.finish(RowSums::default())
}

/// Whether a relevant key of padded lists equals any other key.
///
/// # Safety
/// As for [`rank`].
#[inline(always)]
pub(super) unsafe fn has_tie<V: Vector, K: Key>(lists: &Lists, keys: &KeyBuffer<V, K>) -> bool {
    let (mut first, mut tied) = (lists.relevant.start, V::splat(0));
    while first < lists.relevant.end {
        let mut equal = [V::splat(0); PIVOTS];
        // SAFETY: the caller's promise.
        unsafe {
            let pivots = keys.splats(first);
            keys.count_equal(lists.relevant.clone(), &pivots, &mut equal);
            keys.count_equal(lists.irrelevant.clone(), &pivots, &mut equal);
        }
        let is_pivot = V::first_lanes(PIVOTS.min(lists.relevant.end - first));
        tied = tied.or(V::sums(equal).gt(V::splat(1)).and(is_pivot));
        first += PIVOTS;
    }
    tied.signs() != 0
}

/// Ranks any row, in code that all score types with this key share. Gives up if the splits go
/// too deep, or where `at_tie` says so.
///
/// # Safety
/// The lists are a vector apart, and end within the capacity of both buffers.
#[inline(always)]
pub(super) unsafe fn rank<V: Vector, K: Key>(
    row: Lists,
    at_tie: AtTie,
    mut keys: KeyBuffer<V, K>,
    mut spare: KeyBuffer<V, K>,
) -> Option<RowSums> {
    V::outlined(
        #[inline(always)]
        // SAFETY: the caller's promise.
        move || unsafe { split_and_rank(row, at_tie, &mut keys, &mut spare) },
    )
}

/// Goes from the greatest keys down. What lies behind the lists in hand is then spent, so they may
/// be padded there.
#[inline(always)]
unsafe fn split_and_rank<V: Vector, K: Key>(
    row: Lists,
    at_tie: AtTie,
    keys: &mut KeyBuffer<V, K>,
    spare: &mut KeyBuffer<V, K>,
) -> Option<RowSums> {
    let mut sums = VectorSums::new();
    let mut waiting = heapless::Vec::<(Lists, usize), DEEPEST>::new();
    let (mut lists, mut depth) = (row.clone(), 0);
    let mut ties = RowSums::default();
    loop {
        let Lists {
            relevant,
            irrelevant,
        } = lists.clone();
        // SAFETY: lists only ever shrink.
        unsafe {
            if !is_worth_splitting(relevant.len(), relevant.len() + irrelevant.len()) {
                let hits = row.relevant.end - relevant.end;
                let misses = row.irrelevant.end - irrelevant.end;
                keys.store(relevant.end, Keys::greatest());
                keys.store(irrelevant.end, Keys::greatest());
                if at_tie == AtTie::Stop && has_tie(&lists, keys) {
                    return None;
                }
                sums.add_passes(keys, &lists, hits, misses, || ());
                let Some(next) = waiting.pop() else {
                    return Some(sums.finish(ties));
                };
                (lists, depth) = next;
                continue;
            }
            depth += 1;
            if depth > DEEPEST {
                return None;
            }
            let middle = keys.median_of_three(relevant.clone());
            lists.relevant.start = keys.split(relevant.clone(), middle, spare);
            lists.irrelevant.start = keys.split(irrelevant.clone(), middle, spare);
            if lists.relevant.start > relevant.start {
                let lower = Lists {
                    relevant: relevant.start..lists.relevant.start,
                    irrelevant: irrelevant.start..lists.irrelevant.start,
                };
                waiting.push((lower, depth)).ok()?;
            } else if at_tie == AtTie::Stop {
                return None;
            } else {
                // No relevant key is less, so those that are equal are ranked now, and leave.
                let next = K::narrow(middle.into() + 1);
                lists.relevant.start = keys.split(relevant.clone(), next, spare);
                let hits = row.relevant.end - relevant.start;
                let rank = hits + row.irrelevant.end - lists.irrelevant.start;
                ties.add(
                    rank as u32,
                    hits as u32,
                    (lists.relevant.start - relevant.start) as u32,
                );
            }
        }
    }
}

/// A split costs a few passes and some wrong guesses, and halves the passes that follow. Lists
/// that are not worth it have at most 88 relevant keys.
#[inline(always)]
pub(super) fn is_worth_splitting(relevant: usize, all: usize) -> bool {
    relevant > 20 && (relevant - 20) * all > 6000
}

/// A pass keeps its count of relevant keys in this many bits, below its count of the others.
const HIT_BITS: i32 = 7;

/// [`RowSums`], with a share in each of the first [`PIVOTS`] lanes.
struct VectorSums<V> {
    top_is_relevant: V,
    depth: V,
    misordered: u64,
    precisions: u128,
}

impl<V: Vector> VectorSums<V> {
    #[inline(always)]
    fn new() -> Self {
        Self {
            top_is_relevant: V::splat(0),
            depth: V::splat(0),
            misordered: 0,
            precisions: 0,
        }
    }

    /// Adds the relevant keys of padded `lists`, which lie below `hits` relevant keys and
    /// `misses` others.
    ///
    /// # Safety
    /// As for [`rank`].
    #[inline(always)]
    unsafe fn add_passes<K: Key>(
        &mut self,
        keys: &KeyBuffer<V, K>,
        lists: &Lists,
        hits: usize,
        misses: usize,
        mut before_pass: impl FnMut(),
    ) {
        let Lists {
            relevant,
            irrelevant,
        } = lists;
        let zero = V::splat(0);
        let all = V::splat(((irrelevant.len() << HIT_BITS) + relevant.len()) as i32);
        let (hits_above, misses_above) = (V::splat(hits as i32), V::splat(misses as i32));
        let mut misordered = zero;
        let mut first = relevant.start;
        while first < relevant.end {
            before_pass();
            // SAFETY: as above.
            let minus_below = unsafe {
                let pivots = keys.splats(first);
                let mut counts = keys.count_many_below(irrelevant.clone(), &pivots, [zero; PIVOTS]);
                for count in &mut counts {
                    *count = count.mul(V::splat(1 << HIT_BITS));
                }
                keys.count_below(relevant.clone(), &pivots, counts)
            };
            // Nothing is at or above a pivot that is only padding.
            let counts = all.add(V::sums(minus_below));
            let is_pivot = counts.gt(zero);
            let hits = counts
                .and(V::splat((1 << HIT_BITS) - 1))
                .add(hits_above)
                .and(is_pivot);
            let misses = counts
                .shift_right::<HIT_BITS>()
                .add(misses_above)
                .and(is_pivot);
            let ranks = hits.add(misses);
            self.top_is_relevant = self.top_is_relevant.or(misses.eq(zero).and(is_pivot));
            self.depth = self.depth.max(ranks);
            misordered = misordered.add(misses);
            let mut precisions = 0;
            for (rank, hits) in ranks
                .to_array()
                .into_iter()
                .zip(hits.to_array())
                .take(PIVOTS)
            {
                precisions += u64::from(hits) * fraction::reciprocal(rank);
            }
            self.precisions += u128::from(precisions);
            first += PIVOTS;
        }
        self.misordered += u64::from(misordered.to_array().into_iter().take(PIVOTS).sum::<u32>());
    }

    #[inline(always)]
    fn finish(self, others: RowSums) -> RowSums {
        let depths = self.depth.to_array().into_iter().take(PIVOTS);
        RowSums {
            top_is_relevant: others.top_is_relevant | (self.top_is_relevant.signs() != 0),
            depth: depths.fold(others.depth, u32::max),
            misordered: others.misordered + self.misordered,
            precisions: others.precisions + self.precisions,
        }
    }
}
