//! Counts true and false predictions by row and by label, 32 cells at a time.
//!
//! A vector is taken as 32 counters of a byte each. None passes 255, so none carries.

use super::keys::{Bits, Keys, Nans};
use super::{LANES, Vector};
use crate::Score;
use crate::kernel::{DenseRows, Overlap, Prediction, carve};

const CHUNK: usize = 4 * LANES;

/// The chunks whose counts still fit a byte when eight lanes are added up.
const CHUNKS_PER_SUM: usize = 255 / LANES;

/// The least distance to fetch ahead, in cells.
const AHEAD: usize = 1024;

/// How often each label of a chunk was relevant, predicted, and both.
type Columns = [[u8; CHUNK]; 3];

/// See [`crate::kernel::count_outcomes`].
#[inline(always)]
pub(super) fn count<V: Vector, S: Score>(
    rows: &DenseRows<S>,
    decision: Prediction<S::Key>,
    mut scratch: &mut [u64],
    by_row: &mut [Overlap],
    by_label: &mut [[u64; 3]],
) -> Option<()> {
    let (labels, mut own_columns) = (rows.labels, [[[0; CHUNK]; 3]]);
    let columns: &mut [Columns] = if labels > CHUNK {
        carve(&mut scratch, labels.div_ceil(CHUNK))?
    } else {
        &mut own_columns
    };
    columns.fill([[0; CHUNK]; 3]);
    let (last_columns, columns) = columns.split_last_mut()?;

    // The last chunk of a long row overlaps the one before, and that of a short row runs on.
    let last_start = labels.saturating_sub(CHUNK);
    let fresh = CHUNK * columns.len() - last_start..labels - last_start;
    let mask = V::load(&core::array::from_fn::<_, CHUNK, _>(|cell| {
        u8::from(fresh.contains(&cell))
    }));

    let mut counter = Counter::<V, S>::new(decision);
    let (mut own_truth, mut own_scores) = ([0; CHUNK], [*rows.scores.first()?; CHUNK]);
    for (index, overlap) in by_row.iter_mut().enumerate() {
        let (truth, scores) = rows.row(index)?;
        let mut chunks = truth
            .as_chunks()
            .0
            .iter()
            .zip(scores.as_chunks().0)
            .zip(&mut *columns);
        let mut counts = V::splat(0);
        for _ in 0..(labels - 1) / (CHUNK * CHUNKS_PER_SUM) {
            for ((truth, scores), columns) in chunks.by_ref().take(CHUNKS_PER_SUM) {
                counter.add(truth, scores, None, columns);
            }
            counts = counts.add(counter.take_sums());
        }
        for ((truth, scores), columns) in chunks {
            counter.add(truth, scores, None, columns);
        }
        let truth = last_chunk(rows.truth, index, rows.truth_stride, labels, &mut own_truth)?;
        let scores = last_chunk(
            rows.scores,
            index,
            rows.score_stride,
            labels,
            &mut own_scores,
        )?;
        counter.add(truth, scores, Some(mask), last_columns);
        let [relevant, predicted, hits, ..] = counts.add(counter.take_sums()).to_array();
        *overlap = Overlap {
            relevant,
            predicted,
            hits,
        };
    }
    counter.check()?;

    let (whole, last) = by_label.split_at_mut_checked(CHUNK * columns.len())?;
    for (totals, columns) in whole.as_chunks_mut::<CHUNK>().0.iter_mut().zip(columns) {
        add_columns(totals, columns, 0);
    }
    add_columns(last, last_columns, fresh.start);
    Some(())
}

/// The end of a long row, or a short row and anything valid after it.
#[inline(always)]
fn last_chunk<'a, T: Copy>(
    cells: &'a [T],
    row: usize,
    stride: usize,
    labels: usize,
    copy: &'a mut [T; CHUNK],
) -> Option<&'a [T; CHUNK]> {
    let cells = cells.get(row * stride + labels.saturating_sub(CHUNK)..)?;
    match cells.first_chunk() {
        Some(chunk) if labels >= CHUNK || stride == labels => Some(chunk),
        _ => {
            copy.iter_mut()
                .zip(cells.get(..labels)?)
                .for_each(|(copy, cell)| *copy = *cell);
            Some(copy)
        }
    }
}

#[inline(always)]
fn add_columns(totals: &mut [[u64; 3]], [relevant, predicted, hits]: &Columns, first: usize) {
    let columns = relevant.iter().zip(predicted).zip(hits).skip(first);
    for (totals, ((relevant, predicted), &hits)) in totals.iter_mut().zip(columns) {
        for (total, count) in totals
            .iter_mut()
            .zip([hits, predicted - hits, relevant - hits])
        {
            *total = total.wrapping_add(count.into());
        }
    }
}

struct Counter<V, S: Score> {
    /// `None` where the cells are predictions.
    cut: Option<Keys<V, S::Key>>,
    nans: Nans<V>,
    all_bytes: V,
    /// As in [`Columns`], but along the row.
    sums: [V; 3],
}

impl<V: Vector, S: Score> Counter<V, S> {
    #[inline(always)]
    fn new(decision: Prediction<S::Key>) -> Self {
        let cut = match decision {
            Prediction::AtLeast(cut) => Some(Keys::splat(cut)),
            Prediction::Given => None,
        };
        Self {
            cut,
            nans: Nans::new(),
            all_bytes: V::splat(0),
            sums: [V::splat(0); 3],
        }
    }

    #[inline(always)]
    fn add(
        &mut self,
        truth: &[u8; CHUNK],
        scores: &[S; CHUNK],
        mask: Option<V>,
        columns: &mut Columns,
    ) {
        V::prefetch_after(truth, AHEAD);
        V::prefetch_after(scores, AHEAD);
        let (mut relevant, mut predicted) = (V::load(truth), self.predict(scores));
        self.all_bytes = self.all_bytes.or(relevant).or(predicted);
        if let Some(mask) = mask {
            (relevant, predicted) = (relevant.and(mask), predicted.and(mask));
        }
        let counts = [relevant, predicted, relevant.and(predicted)];
        for ((sum, column), count) in self.sums.iter_mut().zip(columns).zip(counts) {
            *sum = sum.add(count);
            *column = bytemuck::cast(V::load(column).add(count).to_array());
        }
    }

    /// A byte of 0 or 1 for each cell.
    #[inline(always)]
    fn predict(&mut self, scores: &[S; CHUNK]) -> V {
        let Some(cut) = self.cut else {
            return V::load(super::keys::bytes_of(scores));
        };
        let mut below = [V::splat(0); 4];
        for (below, scores) in below.iter_mut().zip(scores.as_chunks().0) {
            *below = cut.gt(Bits::load(scores).keys::<S>(&mut self.nans));
        }
        let ones = V::splat(0x0101_0101);
        V::to_bytes(below).and(ones).xor(ones)
    }

    /// The three sums, in the first three lanes. They start again at 0.
    #[inline(always)]
    fn take_sums(&mut self) -> V {
        let [relevant, predicted, hits] = core::mem::replace(&mut self.sums, [V::splat(0); 3]);
        let (bytes, even) = (
            V::sums([relevant, predicted, hits, hits]),
            V::splat(0x00ff_00ff),
        );
        let halves = bytes.and(even).add(bytes.shift_right::<8>().and(even));
        halves.add(halves.shift_right::<16>()).and(V::splat(0xffff))
    }

    #[inline(always)]
    fn check(&self) -> Option<()> {
        let is_clean = self.all_bytes.and(V::splat(!0x0101_0101)).eq(V::splat(0));
        (is_clean.signs() == u8::MAX && !self.nans.any::<S>()).then_some(())
    }
}
