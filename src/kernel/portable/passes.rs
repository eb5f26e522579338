//! Ranks a few relevant keys at a time, by counting the keys below them in a pass over the row.

use super::group::GROUP;
use bytemuck::must_cast_slice;

use crate::input::score::{Key, Keyed};
use crate::kernel::route::{self, Leg};
use crate::kernel::standing::{Detail, Fold, Scanned, Standing};
use crate::num::fraction::{self, EXACT_LABELS};

/// The keys that one pass ranks.
const PIVOTS: usize = GROUP;

#[inline(always)]
pub(super) fn rank<T: Keyed>(row: &Scanned<T>, fold: &mut impl Fold) -> Option<()> {
    route::note(Leg::PortablePasses);
    let (keys, detail) = (row.keys, fold.detail());
    let relevant: &[T::Key] = must_cast_slice(row.spare).get(..row.relevant)?;
    let (mut rest, mut place) = (relevant, 0);
    // In a short row nothing is rounded, so the sums fit 32 bits.
    let (mut depth, mut misordered, mut precisions, mut is_top) = (0, 0, 0, false);
    let is_exact = PIVOTS > 1 && keys.len() <= EXACT_LABELS && fold.max_sums().is_some();
    while let [first, ..] = *rest {
        let pivots = core::array::from_fn(|lane| *rest.get(lane).unwrap_or(&first));
        let (ranks, hits) = (
            count_at_least(keys, pivots),
            count_at_least(relevant, pivots),
        );
        let (mut above, mut relevant_above) = ([0; PIVOTS], [0; PIVOTS]);
        if detail > Detail::Ranks {
            let next = pivots.map(|pivot| Key::of(pivot.into() + 1));
            (above, relevant_above) = (count_at_least(keys, next), count_at_least(relevant, next));
        }
        let counts = ranks
            .iter()
            .zip(&hits)
            .zip(above.iter().zip(&relevant_above));
        for ((&rank, &hits), (&above, &relevant_above)) in counts.take(rest.len()) {
            if is_exact {
                (depth, misordered, is_top) = (
                    rank.max(depth),
                    misordered + (rank - hits),
                    is_top | (rank == hits),
                );
                precisions += hits * fraction::exact_share(rank);
                continue;
            }
            let mut standing = Standing::new((rank, hits), (above, relevant_above));
            if detail > Detail::Ranks {
                standing.complete(detail, relevant, place, |key, earlier| {
                    locate(row, key, earlier)
                })?;
            }
            fold.add(&standing);
            place += 1;
        }
        rest = rest.get(PIVOTS..).unwrap_or(&[]);
    }
    if let Some(sums) = fold.max_sums().filter(|_| is_exact) {
        (sums.top_is_relevant, sums.depth) = (is_top, depth);
        (sums.misordered, sums.precisions) =
            (misordered.into(), fraction::term_of_exact(precisions));
    }
    Some(())
}

#[inline(always)]
fn count_at_least<T: Keyed>(keys: &[T], pivots: [T::Key; PIVOTS]) -> [u32; PIVOTS] {
    let mut counts = [keys.len() as u32; PIVOTS];
    for key in keys {
        for (count, &pivot) in counts.iter_mut().zip(&pivots) {
            *count -= u32::from(key.key() < pivot);
        }
    }
    counts
}

/// The column of the relevant cell with this key that `earlier` such cells precede, and how many
/// cells with this key precede it.
fn locate<T: Keyed>(row: &Scanned<T>, key: T::Key, mut earlier: u32) -> Option<(u32, u32)> {
    let mut before = 0;
    for ((column, own), &truth) in (0..).zip(row.keys).zip(row.truth) {
        if own.key() == key {
            if truth == 1 && earlier == 0 {
                return Some((column, before));
            }
            (before, earlier) = (before + 1, earlier - u32::from(truth == 1));
        }
    }
    None
}
