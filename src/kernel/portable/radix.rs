//! Ranks any row in full detail, in time linear in its cells.
//!
//! The columns are sorted by falling key, a digit at a time from the lowest. That keeps equal keys
//! in the order of their columns, so one walk down the list finds every standing.

use crate::input::score::{Key, Keyed};
use crate::kernel::route::{self, Leg};
use crate::kernel::standing::{Fold, Scanned, Standing};
use crate::num::words::carve;

/// The counters lie on the stack, where a small core can spare few.
const DIGIT_BITS: usize = if usize::BITS == 64 { 8 } else { 4 };

#[inline(always)]
pub(crate) fn rank<T: Keyed>(row: &mut Scanned<T>, fold: &mut impl Fold) -> Option<()> {
    route::note(Leg::Sort);
    let keys = row.keys;
    let is_relevant = |column: u32| row.truth.get(column as usize) == Some(&1);
    let key = |&column: &u32| keys.get(column as usize).map(|own| own.key());
    let (mut rest, mut standing) = (sorted_columns(keys, row.spare)?, Standing::default());
    while let Some(first) = rest.first() {
        (
            standing.tied,
            standing.relevant_tied,
            standing.relevant_before,
        ) = (0, 0, 0);
        for &column in rest.iter().take_while(|column| key(column) == key(first)) {
            standing.tied += 1;
            standing.relevant_tied += u32::from(is_relevant(column));
        }
        for (before, &column) in (0..).zip(rest.split_off(..standing.tied as usize)?) {
            if is_relevant(column) {
                (standing.column, standing.before) = (column, before);
                fold.add(&standing);
                standing.relevant_before += 1;
            }
        }
        standing.above += standing.tied;
        standing.relevant_above += standing.relevant_tied;
    }
    Some(())
}

#[inline(never)]
fn sorted_columns<'a, T: Keyed>(keys: &[T], mut spare: &'a mut [u64]) -> Option<&'a [u32]> {
    let columns = carve::<u32>(&mut spare, 2 * keys.len())?;
    let (mut from, mut to) = columns.split_at_mut_checked(keys.len())?;
    let (first, mut varying) = (keys.first()?.key().into(), 0);
    for ((slot, column), &key) in from.iter_mut().zip(0..).zip(keys) {
        *slot = column;
        varying |= key.key().into() ^ first;
    }
    let bits = 8 * size_of::<T::Key>();
    for shift in (0..bits / DIGIT_BITS).map(|digit| digit * DIGIT_BITS) {
        let digit_of = |key: i64| match bits {
            32 => (key as u32 >> shift) as usize % (1 << DIGIT_BITS),
            _ => (key >> shift) as usize % (1 << DIGIT_BITS),
        };
        if digit_of(varying) == 0 {
            continue;
        }
        // With all bits but the sign flipped, digits rise as keys fall.
        let digit = |key: T| digit_of(key.key().into() ^ !T::Key::UNKNOWN.into());
        let mut starts = [0_u32; 1 << DIGIT_BITS];
        for &key in keys {
            *starts.get_mut(digit(key))? += 1;
        }
        let mut sum = 0;
        for start in &mut starts {
            sum += core::mem::replace(start, sum);
        }
        for &column in &*from {
            let start = starts.get_mut(digit(*keys.get(column as usize)?))?;
            *to.get_mut(*start as usize)? = column;
            *start += 1;
        }
        (from, to) = (to, from);
    }
    Some(from)
}
