//! Rows of more than 16 labels: the labels are counted into bins, and the bins are walked from
//! the greatest keys down. Each bin's relevant labels have its least key, and so share a rank.

use super::keep_rolled;
use crate::input::score::Key;
use crate::kernel::row::{RowSums, RowValues};
use crate::kernel::{carve, tally_words};
use crate::num::heap::sort_by_key;
use crate::{Score, ScoreType};
use core::cmp::Reverse;
use core::ptr::write_volatile;

/// A number of labels, and the relevant ones among them.
type Bin = [u32; 2];

/// Bins are cleared this many at a time.
const GROUP: usize = 4;

/// The shortest row whose scratch has a bin for each 8-bit value.
const FEWEST_FOR_HISTOGRAM: usize = 45;
const _: () = assert!(tally_words(FEWEST_FOR_HISTOGRAM) >= 256);

#[inline(always)]
pub(super) fn rank<S: Score>(
    truth: &[u8],
    scores: &[S],
    cut: S::Key,
    mut scratch: &mut [u64],
) -> Option<RowValues> {
    let truth = truth.get(..scores.len())?;
    let (bins, cut_bin);
    if const { size_of::<S>() == 1 } && scores.len() >= FEWEST_FOR_HISTOGRAM {
        let highest = if S::TYPE == ScoreType::I8 { 127 } else { 255 };
        let bin_of = |key: S::Key| (highest - key.into()) as usize;
        bins = empty_bins(scratch, 256)?.get_mut(..256)?;
        fill(bins, truth, scores, bin_of)?;
        cut_bin = bin_of(cut);
    } else {
        let bounds = carve(&mut scratch, scores.len() + 1)?;
        let bounds = list_bounds(truth, scores, cut, bounds)?;
        // An 8-bit row is short here, and a sort would only cost flash.
        if const { size_of::<S>() > 1 } {
            sort_by_key(bounds, |&key| Reverse(key));
        }
        let bin_of = |key| {
            if const { size_of::<S>() > 1 } {
                bounds.partition_point(|&bound| bound > key)
            } else {
                count_above(bounds, key)
            }
        };
        bins = empty_bins(scratch, bounds.len() + 1)?;
        fill(bins, truth, scores, bin_of)?;
        cut_bin = bin_of(cut);
    }

    // A cut above every 8-bit value is in bin -1.
    let (predicted, others) = bins.split_at_checked(cut_bin.wrapping_add(1))?;
    let (mut sums, mut above) = (RowSums::default(), [0; 2]);
    walk(predicted, &mut above, &mut sums);
    let [predicted, right] = above;
    walk(others, &mut above, &mut sums);
    let [labels, relevant] = above;
    Some(sums.values(labels, relevant, predicted + relevant - 2 * right))
}

/// The relevant keys and the cut.
#[inline(always)]
fn list_bounds<'a, S: Score>(
    truth: &[u8],
    scores: &[S],
    cut: S::Key,
    bounds: &'a mut [S::Key],
) -> Option<&'a mut [S::Key]> {
    let mut count = 0;
    for (&truth, score) in truth.iter().zip(scores) {
        keep_rolled();
        *bounds.get_mut(count)? = score.key();
        count += usize::from(truth != 0);
    }
    *bounds.get_mut(count)? = cut;
    bounds.get_mut(..=count)
}

#[inline(always)]
fn count_above<K: Key>(bounds: &[K], key: K) -> usize {
    let mut above = 0;
    for &bound in bounds {
        keep_rolled();
        above += usize::from(bound > key);
    }
    above
}

#[inline(never)]
fn empty_bins(mut scratch: &mut [u64], count: usize) -> Option<&mut [Bin]> {
    let groups = carve::<[Bin; GROUP]>(&mut scratch, count.div_ceil(GROUP))?;
    for [[a, b], [c, d], [e, f], [g, h]] in groups.iter_mut() {
        keep_rolled();
        // A small core's `memset` would spend three instructions on each word.
        // SAFETY: references are valid for writing.
        unsafe {
            write_volatile(a, 0);
            write_volatile(b, 0);
            write_volatile(c, 0);
            write_volatile(d, 0);
            write_volatile(e, 0);
            write_volatile(f, 0);
            write_volatile(g, 0);
            write_volatile(h, 0);
        }
    }
    Some(groups.as_flattened_mut())
}

/// Checks a row, and counts its labels.
#[inline(always)]
fn fill<S: Score>(
    bins: &mut [Bin],
    truth: &[u8],
    scores: &[S],
    bin_of: impl Fn(S::Key) -> usize,
) -> Option<()> {
    let mut all_truth = 0;
    for (&truth, score) in truth.iter().zip(scores) {
        keep_rolled();
        if score.is_nan() {
            return None;
        }
        let [all, relevant] = bins.get_mut(bin_of(score.key()))?;
        *all += 1;
        // A branch saves a small core instructions, and costs a large one wrong guesses.
        if usize::BITS == 64 || truth != 0 {
            all_truth |= truth;
            *relevant += u32::from(truth != 0);
        }
    }
    (all_truth <= 1).then_some(())
}

/// Adds the relevant labels of `bins` to `sums`, and all their labels to those `above`.
#[inline(never)]
fn walk(mut bins: &[Bin], above: &mut Bin, sums: &mut RowSums) {
    let [mut rank, mut hits] = *above;
    while let Some(&[all, relevant]) = bins.split_off_first() {
        rank += all;
        if relevant != 0 {
            hits += relevant;
            sums.add(rank, hits, relevant);
        }
    }
    *above = [rank, hits];
}
