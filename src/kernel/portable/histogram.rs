//! Ranks 8-bit scores in linear time.
//!
//! 1. Each value from the greatest down to the least relevant one gets a bin.
//! 2. A pass over the row counts its cells into them, and one over the relevant keys counts those.
//! 3. A walk down the bins adds up what lies above each.

use super::group::{GROUP, in_groups};
use crate::input::score::Keyed;
use crate::kernel::route::{self, Leg};
use crate::kernel::standing::{Fold, Scanned, Standing};
use crate::num::words::carve;

/// A bin: its cells, and one more than its relevant cells. Zeros would be left to a `memset` that
/// takes a loop's turn for each word.
const EMPTY: [u32; 2] = [0, 1];

/// Gives all but `before` and `column`. False, with nothing done, if the row does not suit it.
#[inline(always)]
pub(crate) fn try_rank<T: Keyed>(row: &mut Scanned<T>, fold: &mut impl Fold) -> bool {
    let Some(bins) = (size_of::<T::Key>() == 4)
        .then(
            #[inline(always)]
            || fill(row),
        )
        .flatten()
    else {
        return false;
    };
    route::note(Leg::Histogram);
    let (mut rank, mut hits) = (0, 0);
    let mut rest = bins.iter();
    while let Some(&[cells, relevant]) = next_relevant(&mut rest, &mut rank) {
        let above = (rank - cells, hits);
        hits += relevant - EMPTY[1];
        Standing::new((rank, hits), above).add_group(fold);
    }
    true
}

/// Walks on to a bin with a relevant key, and adds the cells of all that it meets to `rank`.
#[inline(always)]
fn next_relevant<'a>(
    bins: &mut core::slice::Iter<'a, [u32; 2]>,
    rank: &mut u32,
) -> Option<&'a [u32; 2]> {
    while let Some((group, rest)) = bins
        .as_slice()
        .split_first_chunk::<GROUP>()
        .filter(|_| GROUP > 1)
    {
        for (index, bin) in group.iter().enumerate() {
            *rank += bin[0];
            if bin[1] != EMPTY[1] {
                bins.nth(index);
                return Some(bin);
            }
        }
        *bins = rest.iter();
    }
    bins.find(|[cells, relevant]| {
        *rank += cells;
        *relevant != EMPTY[1]
    })
}

#[inline(always)]
fn fill<'a, T: Keyed>(row: &'a mut Scanned<T>) -> Option<&'a [[u32; 2]]> {
    let limit = i32::from(row.byte_limit?);
    // An unlisted or unknown key is far past the last bin.
    let bin_of = |key: T::Key| limit.wrapping_sub(key.into() as i32) as u32 as usize;
    let mut spare = &mut *row.spare;
    let relevant = &*carve::<T::Key>(&mut spare, row.relevant)?;
    let last = relevant.iter().fold(0, |last, &key| last.max(bin_of(key)));
    let bins = carve::<[u32; 2]>(&mut spare, usize::from(u8::try_from(last).ok()?) + 1)?;
    let (groups, rest) = bins.as_chunks_mut::<GROUP>();
    groups.iter_mut().for_each(|group| *group = [EMPTY; GROUP]);
    rest.fill(EMPTY);
    in_groups(
        row.keys,
        #[inline(always)]
        |key| {
            if let Some([cells, _]) = bins.get_mut(bin_of(key.key())) {
                *cells += 1;
            }
        },
    );
    for &key in relevant {
        let [_, relevant] = bins.get_mut(bin_of(key))?;
        *relevant += 1;
    }
    Some(bins)
}
