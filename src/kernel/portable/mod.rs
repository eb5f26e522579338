//! The kernels without vectors: integer-only, and small enough for a microcontroller. They take a
//! tile's keys, or scores as they are.
//!
//! Nothing is sorted if it can be helped. With few relevant keys, a pass over the row counts the
//! keys below each. With many, 8-bit scores go into a histogram. A radix sort takes what is left,
//! so no row costs more than O(cells x bits of a key).

mod group;
pub(super) mod histogram;
mod passes;
pub(super) mod radix;

use super::standing::{Detail, Fold, Overlap, Ranking, Scanned};
use crate::MISSING;
use crate::input::score::{Key, Keyed};
use group::GROUP;

/// With more relevant cells than these, a histogram and a sort are cheaper than passes.
const MOST_WITHOUT_HISTOGRAM: usize = 8;
const MOST_WITHOUT_SORT: usize = 32;

/// Counts a row's sets, and lists its relevant keys. A cell is predicted if `is_predicted` holds of
/// its score and its entry in `signs`. Fails at a cell that is not valid.
#[inline(always)]
pub(crate) fn scan<T: Keyed, P: Copy, const ALLOWS_MISSING: bool>(
    (truth, scores, signs): (&[u8], &[T], &[P]),
    is_predicted: impl Fn(T, P) -> bool,
    relevant: &mut [T::Key],
) -> Option<Overlap> {
    let (mut overlap, mut free) = (Overlap::default(), relevant.iter_mut());
    let mut unpredicted = 0;
    let mut count = inlined(
        #[inline(always)]
        |truth: u8, score: T, sign: P| {
            unpredicted += u32::from(!is_predicted(score, sign));
            if ALLOWS_MISSING && truth == MISSING {
                overlap.missing += 1;
            } else if truth != 0 {
                *free.next().filter(|_| truth == 1)? = score.key();
                overlap.relevant += 1;
                overlap.hits += u32::from(is_predicted(score, sign));
            }
            (!score.is_nan()).then_some(())
        },
    );
    let (cells, whole) = (
        truth.len() as u32,
        if GROUP == 4 { truth.len() / 4 * 4 } else { 0 },
    );
    let (truth, scores, signs) = (
        truth.split_at_checked(whole)?,
        scores.split_at_checked(whole)?,
        signs.split_at_checked(whole)?,
    );
    let groups = truth
        .0
        .as_chunks::<4>()
        .0
        .iter()
        .zip(scores.0.as_chunks::<4>().0);
    for ((truth, scores), signs) in groups.zip(signs.0.as_chunks::<4>().0) {
        count(truth[0], scores[0], signs[0])?;
        count(truth[1], scores[1], signs[1])?;
        count(truth[2], scores[2], signs[2])?;
        count(truth[3], scores[3], signs[3])?;
    }
    for ((&truth, &score), &sign) in truth.1.iter().zip(scores.1).zip(signs.1) {
        count(truth, score, sign)?;
    }
    Some(Overlap {
        predicted: cells - unpredicted,
        ..overlap
    })
}

/// Gives a closure back. Only an argument may have an attribute.
#[inline(always)]
fn inlined<F>(closure: F) -> F {
    closure
}

impl<T: Keyed> Ranking for Scanned<'_, T> {
    #[inline(always)]
    fn has_unlisted(&self) -> bool {
        let keys: &[T::Key] = bytemuck::must_cast_slice(self.spare);
        keys.iter()
            .take(self.relevant)
            .any(|&key| key == Key::UNLISTED)
    }

    #[inline(always)]
    fn fold<F: Fold>(mut self, mut fold: F) -> Option<F> {
        let is_many = self.relevant > MOST_WITHOUT_HISTOGRAM && fold.detail() < Detail::Order;
        if is_many && histogram::try_rank(&mut self, &mut fold) {
            return Some(fold);
        }
        // An 8-bit row that has no room for a histogram is short.
        let is_short = const { size_of::<T>() == 1 };
        match self.relevant <= MOST_WITHOUT_SORT || is_short {
            true => passes::rank(&self, &mut fold)?,
            false => radix::rank(&mut self, &mut fold)?,
        }
        Some(fold)
    }
}
