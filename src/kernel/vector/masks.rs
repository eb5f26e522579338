//! Ranks a row of up to 32 labels on its own.
//!
//! Each relevant key is compared with the whole row at once, which gives a bit for each cell that
//! is below it, and another for each that is above. Every count is then one of bits.

use super::backend::{Native, V};
use super::lanes::{Vector, lanes_per, per_vector};
use super::scan::ones;
use crate::input::score::Key;
use crate::kernel::route::{self, Leg};
use crate::kernel::standing::{Cells, Detail, Fold, Ranking, Standing};

pub(crate) const MOST_LABELS: usize = 32;

pub(super) struct Row<'a, K> {
    cpu: Native,
    keys: &'a [K; MOST_LABELS],
    /// A bit for each cell, and for each relevant one.
    cells: u32,
    relevant: u32,
}

impl<'a, K: Key> Row<'a, K> {
    #[inline(always)]
    pub fn new(cpu: Native, row: Cells<'a, K>) -> Option<Self> {
        let cells = !(u64::MAX << row.width.min(MOST_LABELS)) as u32;
        let relevant = ones(cpu, *row.truth.first_chunk()?) & cells;
        Some(Self {
            cpu,
            keys: row.keys.first_chunk()?,
            cells,
            relevant,
        })
    }
}

/// A bit for each of 32 keys that is above `key`, or else below it.
#[inline(always)]
pub(super) fn compare<K: Key, const ABOVE: bool>(
    cpu: Native,
    keys: &[K; 32],
    key: K,
) -> Option<u32> {
    #[inline(always)]
    fn one<K: Key, const ABOVE: bool>(cpu: Native, keys: &[K], key: V) -> Option<V> {
        let keys = V::load(cpu, keys)?;
        Some(if ABOVE {
            keys.gt::<K>(key)
        } else {
            key.gt::<K>(keys)
        })
    }
    let key = V::splat_key(cpu, key);
    let mut masks = [key; 4];
    for (mask, keys) in masks.iter_mut().zip(keys.as_chunks::<8>().0) {
        *mask = one::<K, ABOVE>(cpu, keys, key)?;
        if lanes_per::<K>() == 2 {
            *mask = mask.evens(one::<K, ABOVE>(cpu, keys.get(per_vector::<K>()..)?, key)?);
        }
    }
    Some(V::to_bytes(masks).byte_signs())
}

impl<K: Key> Ranking for Row<'_, K> {
    #[inline(always)]
    fn has_unlisted(&self) -> bool {
        (0..)
            .zip(self.keys)
            .any(|(column, &key)| key == K::UNLISTED && self.relevant >> column & 1 == 1)
    }

    #[inline(always)]
    fn fold<F: Fold>(self, mut fold: F) -> Option<F> {
        route::note(Leg::Masks);
        let count = |cells: u32| (cells.count_ones(), (cells & self.relevant).count_ones());
        let mut left = self.relevant;
        while left != 0 {
            let column = left.trailing_zeros();
            let key = *self.keys.get(column as usize % MOST_LABELS)?;
            let at_least = !compare::<K, false>(self.cpu, self.keys, key)? & self.cells;
            let mut standing = Standing::new(count(at_least), (0, 0));
            if fold.detail() > Detail::Ranks {
                let above = compare::<K, true>(self.cpu, self.keys, key)? & self.cells;
                let (before, relevant_before) = count(at_least & !above & ((1 << column) - 1));
                standing = Standing {
                    column,
                    before,
                    relevant_before,
                    ..Standing::new(count(at_least), count(above))
                };
            }
            fold.add(&standing);
            left &= left - 1;
        }
        Some(fold)
    }
}
