//! Rows of 8 labels and more, one at a time, with the labels across the lanes.
//!
//! One scan checks a row and parts its keys into the relevant and the irrelevant ones, which
//! [`super::passes`] then ranks.

use super::buffer::KeyBuffer;
use super::keys::{Bits, Keys, Nans};
use super::passes::{self, Lists};
use super::{AtTie, LANES, Vector};
use crate::Score;
use crate::input::score::Key;
use crate::kernel::row::RowSums;
use crate::kernel::{DenseRows, Tally};

pub(super) const FEWEST_LABELS: usize = LANES;

/// The cells that the scan takes in one step.
const BLOCK: usize = 4 * LANES;

/// The least distance to fetch ahead, in cells.
const AHEAD: usize = 512;

/// A row of up to this many labels is ranked only after the next one is scanned. By then its keys
/// have reached the cache and its branches are known, so the CPU waits for neither.
const LONGEST_TO_DEFER: usize = 1024;

/// With more relevant labels than this, 8-bit scores are better off in a histogram.
const MOST_WITHOUT_HISTOGRAM: usize = 250;

/// The scratch that [`tally`] needs, in words.
pub(super) const fn words(labels: usize) -> usize {
    2 * (capacity(labels) + LANES)
}

/// The lists grow towards each other, and each may be written a vector past its end.
const fn capacity(labels: usize) -> usize {
    labels + 2 * LANES
}

/// Adds rows from `first` on, up to one that is better left to other code. Gives its index.
#[inline(always)]
pub(super) fn tally<V: Vector, S: Score>(
    rows: &DenseRows<S>,
    first: usize,
    cut: S::Key,
    at_tie: AtTie,
    mut scratch: &mut [u64],
    tally: &mut Tally,
) -> Option<usize> {
    let (rows, labels) = (*rows, rows.labels);
    let rows_ahead = if rows.rows > 1 {
        AHEAD.div_ceil(labels.max(1))
    } else {
        0
    };
    let ahead = (
        rows.truth_stride.wrapping_mul(rows_ahead),
        rows.score_stride.wrapping_mul(rows_ahead),
    );
    let mut keys = KeyBuffer::<V, _>::new(&mut scratch, capacity(labels))?;
    let mut spare = KeyBuffer::new(&mut scratch, capacity(labels))?;
    let (mut index, mut is_sparse) = (first, true);
    let mut deferred: Option<Scanned<V>> = None;
    loop {
        let mut scanned = None;
        if index < rows.rows {
            let (truth, scores) = rows.row(index)?;
            scanned = Some(scan(truth, scores, ahead, is_sparse, cut, &mut keys)?);
        }
        if let Some(row) = deferred.take() {
            let fetch = fetch_by_quarters::<V, S>(&rows, index + 1 + rows_ahead);
            // SAFETY: `scan` left this row in what is now `spare`.
            unsafe {
                if at_tie == AtTie::Stop && passes::has_tie(&row.lists(labels), &spare) {
                    return Some(index - 1);
                }
                let wrong = row.wrong(labels, cut, &spare);
                let sums = passes::rank_unsplit(row.lists(labels), &spare, fetch);
                row.add(labels, wrong, &sums, tally);
            }
        }
        let Some(row) = scanned else {
            return Some(index);
        };
        // This row is the best guess at how sparse the next one is.
        is_sparse = (row.relevant + 1) * 2 * BLOCK < labels;
        if labels <= LONGEST_TO_DEFER && !passes::is_worth_splitting(row.relevant, labels) {
            deferred = Some(row);
            core::mem::swap(&mut keys, &mut spare);
        } else if size_of::<S>() == 1 && row.relevant > MOST_WITHOUT_HISTOGRAM {
            return Some(index);
        } else {
            // SAFETY: `scan` left this row in `keys`, and `spare` is as large.
            unsafe {
                let wrong = row.wrong(labels, cut, &keys);
                match passes::rank(row.lists(labels), at_tie, keys.reborrow(), spare.reborrow()) {
                    Some(sums) => row.add(labels, wrong, &sums, tally),
                    None => return Some(index),
                }
            }
        }
        index += 1;
    }
}

/// Each call asks for the next quarter of the row at `index`, which need not exist. Memory would
/// otherwise stand idle during the passes, and the next scan would wait for it.
#[inline(always)]
fn fetch_by_quarters<V: Vector, S>(rows: &DenseRows<S>, index: usize) -> impl FnMut() {
    const CELLS: usize = 64;
    let (truth, scores) = (rows.truth.as_ptr(), rows.scores.as_ptr());
    let mut truth = truth.wrapping_add(index.wrapping_mul(rows.truth_stride));
    let mut scores = scores.wrapping_add(index.wrapping_mul(rows.score_stride));
    let steps = rows.labels / (4 * CELLS);
    move || {
        for _ in 0..steps {
            V::prefetch_cells(truth, CELLS);
            V::prefetch_cells(scores, CELLS);
            (truth, scores) = (truth.wrapping_add(CELLS), scores.wrapping_add(CELLS));
        }
    }
}

/// What [`scan`] knows of a row, beside the keys that it left in a buffer.
#[derive(Clone, Copy)]
struct Scanned<V> {
    relevant: usize,
    /// Its lanes add up to minus the number of keys below the cut.
    minus_below: V,
}

impl<V: Vector> Scanned<V> {
    #[inline(always)]
    fn lists(self, labels: usize) -> Lists {
        Lists {
            relevant: 0..self.relevant,
            irrelevant: self.relevant + 2 * LANES..capacity(labels),
        }
    }

    /// The irrelevant keys that are not below the cut, and the relevant ones that are.
    ///
    /// # Safety
    /// `keys` is the buffer that this row was scanned into.
    #[inline(always)]
    unsafe fn wrong<K: Key>(self, labels: usize, cut: K, keys: &KeyBuffer<V, K>) -> u32 {
        // SAFETY: the caller's promise.
        let [minus_missed] =
            unsafe { keys.count_below(0..self.relevant, &[Keys::splat(cut)], [V::splat(0)]) };
        let balance = self.minus_below.sub(minus_missed.add(minus_missed)).sum();
        ((labels - self.relevant) as u32).wrapping_add(balance)
    }

    #[inline(always)]
    fn add(self, labels: usize, wrong: u32, sums: &RowSums, tally: &mut Tally) {
        tally.add(
            &sums.values(labels as u32, self.relevant as u32, wrong),
            labels as u32,
        );
    }
}

/// Checks a row, and puts its relevant keys at the front of `buffer` and the others at the back.
#[inline(always)]
fn scan<V: Vector, S: Score>(
    truth: &[u8],
    scores: &[S],
    (truth_ahead, scores_ahead): (usize, usize),
    is_sparse: bool,
    cut: S::Key,
    buffer: &mut KeyBuffer<V, S::Key>,
) -> Option<Scanned<V>> {
    const BYTE_ONES: u64 = u64::MAX / 255;
    let labels = truth.len();
    let (cut, mut nans, mut minus_below) = (Keys::<V, _>::splat(cut), Nans::new(), V::splat(0));
    let (mut all_truth, mut front, mut back) = (0, 0, capacity(labels));

    let (truth_blocks, truth_rest) = truth.as_chunks::<BLOCK>();
    let (score_blocks, score_rest) = scores.as_chunks::<BLOCK>();
    for (truth, scores) in truth_blocks.iter().zip(score_blocks) {
        V::prefetch_after(truth, truth_ahead);
        V::prefetch_after(scores, scores_ahead);
        let mut block = [cut; BLOCK / LANES];
        for (keys, scores) in block.iter_mut().zip(scores.as_chunks().0) {
            *keys = Bits::load(scores).keys::<S>(&mut nans);
            minus_below = minus_below.add(cut.gt(*keys));
        }
        let truth: [u64; BLOCK / LANES] = bytemuck::cast(*truth);
        let any_truth = truth.iter().fold(0, |any, word| any | word);
        all_truth |= any_truth;
        // SAFETY: `front` and `back` start two vectors more than the row apart, within capacity.
        unsafe {
            if is_sparse && any_truth == 0 {
                for keys in block {
                    back -= LANES;
                    buffer.store(back, keys);
                }
            } else {
                for (keys, truth) in block.into_iter().zip(truth) {
                    buffer.deal(keys, marks(truth), &mut front, &mut back);
                }
            }
        }
    }
    let (truth_vectors, tail) = truth_rest.as_chunks::<LANES>();
    for (truth, scores) in truth_vectors.iter().zip(score_rest.as_chunks().0) {
        V::prefetch(scores.as_ptr().wrapping_add(scores_ahead));
        let keys = Bits::load(scores).keys::<S>(&mut nans);
        minus_below = minus_below.add(cut.gt(keys));
        all_truth |= u64::from_le_bytes(*truth);
        // SAFETY: as above.
        unsafe {
            buffer.deal(
                keys,
                marks(u64::from_le_bytes(*truth)),
                &mut front,
                &mut back,
            )
        };
    }
    if !tail.is_empty() {
        // The last vector overlaps the one before, and the lanes seen already must go nowhere.
        let seen = u8::MAX >> tail.len();
        let keys = Bits::load(scores.last_chunk()?).keys::<S>(&mut nans);
        let truth = u64::from_le_bytes(*truth.last_chunk()?);
        minus_below = minus_below.add(V::first_lanes(LANES - tail.len()).gt(cut.gt(keys)));
        all_truth |= truth;
        // SAFETY: as above.
        unsafe {
            buffer.store(front, keys.part(marks(truth) & !seen));
            buffer.store(back - LANES, keys.part(marks(truth) | seen));
        }
        front += (marks(truth) & !seen).count_ones() as usize;
    }
    if all_truth & !BYTE_ONES != 0 || nans.any::<S>() {
        return None;
    }
    // SAFETY: both are within capacity.
    unsafe {
        buffer.store(front, Keys::greatest());
        buffer.store(capacity(labels), Keys::greatest());
    }
    Some(Scanned {
        relevant: front,
        minus_below,
    })
}

/// Packs eight bytes of 0 or 1 into a bit each.
#[inline(always)]
fn marks(truth: u64) -> u8 {
    (truth.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}
