//! Walks down the sorted entries of one label, or of several at once, a score at a time.

use super::entry::Entry;
use super::layout::{Cursor, Parts, Sum};
use crate::metrics::curves::trace::{Cells, Step};
use crate::num::heap::{heapify, sift_down};
use crate::num::sure::Sure;

/// Takes the entries that tie with the first off the front. Without `weights`, each weighs 1.
#[inline(always)]
pub(super) fn take_step<const W: usize>(
    entries: &mut &[u32],
    width: usize,
    weights: &[[u64; 2]],
) -> Option<Step<W>> {
    let mut entry = Entry::read(entries, width)?;
    let (place, mut cells) = (entry.key, Cells::NONE);
    loop {
        let weight = match weights {
            [] => &[1, 0],
            _ => weights.get(entry.row()).sure_or(&[0, 0]),
        };
        // Masks, since no branch predictor knows the truth.
        let relevant = u64::from(entry.is_relevant()).wrapping_neg();
        cells = cells.plus(&Cells::new(
            &weight.map(|word| word & relevant),
            &weight.map(|word| word & !relevant),
        ));
        *entries = entries.get(width..).sure();
        match Entry::read(entries, width) {
            Some(next) if next.key == place => entry = next,
            _ => return Some(Step { place, cells }),
        }
    }
}

/// All the cells of a label with these sums, in rows of this weight.
pub(super) fn cells<const W: usize>(weight: &Sum, [relevant, missing]: &[Sum; 2]) -> Cells<W> {
    Cells::of_label(weight, relevant, missing)
}

/// The steps of some labels' cells together.
pub(super) struct Merge<'a> {
    /// The label with the greatest next key comes first.
    heap: &'a mut [Cursor],
    entries: &'a [u32],
    width: usize,
    weights: &'a [[u64; 2]],
}

fn next_key(&[key, ..]: &Cursor) -> i64 {
    key
}

impl<'a> Parts<'a> {
    /// All the cells of one label, or of all for `None`, and the steps of those with a score.
    pub fn curve(self, label: Option<usize>) -> (Cells, Merge<'a>) {
        let labels = label.map_or(0..self.spans.len(), |label| label..label + 1);
        let sums = self.sums.get(labels.clone()).sure();
        let all = sums
            .iter()
            .fold(Cells::NONE, |all, sums| all.plus(&cells(self.weight, sums)));

        let (width, entries) = (self.width(), &*self.entries);
        let cursors = self
            .spans
            .get(labels)
            .sure()
            .iter()
            .filter_map(|&[start, end]| {
                // A label without entries has no cursor.
                let first = Entry::read(entries.get(start as usize..end as usize).sure(), width)?;
                Some([first.key, start as i64, end as i64])
            });
        let room: &mut [Cursor] = bytemuck::cast_slice_mut(self.scratch).as_chunks_mut().0;
        let length = room
            .iter_mut()
            .zip(cursors)
            .map(|(slot, cursor)| *slot = cursor)
            .count();
        let heap = room.get_mut(..length).sure();
        heapify(heap, &next_key);
        (
            all,
            Merge {
                heap,
                entries,
                width,
                weights: self.weights,
            },
        )
    }
}

impl Merge<'_> {
    /// Lets `take` take entries off the front of the label that comes first, if its key is `place`.
    #[inline(always)]
    fn advance<T>(&mut self, place: i64, take: impl FnOnce(&mut &[u32]) -> T) -> Option<T> {
        let [key, start, end] = self.heap.first_mut().filter(|it| next_key(it) == place)?;
        let mut rest = self.entries.get(*start as usize..*end as usize).sure();
        let taken = take(&mut rest);
        if let Some(next) = Entry::read(rest, self.width) {
            (*key, *start) = (next.key, *end - rest.len() as i64);
        } else if let Some(&mut last) = self.heap.split_off_last_mut()
            && let Some(first) = self.heap.first_mut()
        {
            // The label is done. If it was the only one, so is the heap.
            *first = last;
        }
        sift_down(self.heap, 0, &next_key);
        Some(taken)
    }

    /// A single entry, with its row's weight if the rows have weights.
    #[cfg(feature = "analysis")]
    #[inline(always)]
    pub fn next_entry(&mut self) -> Option<(Entry, Option<[u64; 2]>)> {
        let (place, width) = (next_key(self.heap.first()?), self.width);
        let entry = self.advance(place, |rest| Entry::read(rest.split_off(..width)?, width))??;
        Some((entry, self.weights.get(entry.row()).copied()))
    }
}

impl Iterator for Merge<'_> {
    type Item = Step;

    #[inline]
    fn next(&mut self) -> Option<Step> {
        let (place, mut cells) = (next_key(self.heap.first()?), Cells::NONE);
        let (width, weights) = (self.width, self.weights);
        while let Some(step) = self.advance(place, |rest| take_step(rest, width, weights)) {
            cells = cells.plus(&step.map(|step| step.cells).sure_or(Cells::NONE));
        }
        Some(Step { place, cells })
    }
}
