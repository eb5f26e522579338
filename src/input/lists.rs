//! Scatters index lists into a row of a tile.

use bytemuck::must_cast_slice_mut;

use super::score::{Key, Score};
use super::tile::{SHORT_ROW, Tile};
use crate::ErrorKind::{DuplicateIndex, LabelOutOfRange, NanScore};
use crate::Result;
use crate::num::heap::sort_by_key;
use crate::num::sure::Sure;

/// Which column of a row each label has.
#[derive(Clone, Copy)]
pub(super) struct Columns<'a> {
    pub labels: usize,
    /// For a sparse row, what [`gather_labels`] left. In a dense one, a label is its own column.
    pub by_label: Option<&'a [u32]>,
}

impl Columns<'_> {
    #[inline(always)]
    fn cell<T>(self, label: u32, row: &mut [T]) -> Result<&mut T> {
        let label = label as usize;
        let column = match self.by_label {
            _ if label >= self.labels => None,
            Some(columns) => columns.get(label).map(|&column| column as usize),
            None => Some(label),
        };
        let cell = column.and_then(|column| row.get_mut(column));
        cell.ok_or_else(|| LabelOutOfRange.in_column(label))
    }

    /// Sets the bytes of the `listed` labels, in a row of zeros.
    #[inline(always)]
    pub fn mark(self, listed: &[u32], row: &mut [u8]) -> Result<()> {
        for &label in listed {
            if core::mem::replace(self.cell(label, row)?, 1) != 0 {
                return Err(DuplicateIndex.in_column(label as usize));
            }
        }
        Ok(())
    }

    /// A bit for each label of a short list in a short dense row, found without a branch on its length.
    /// `entries` begin with the list. `None` leaves the row, and any fault, to [`Columns::mark`].
    #[inline(always)]
    pub fn bits(self, entries: &[u32], count: usize) -> Option<u32> {
        let (mut bits, labels) = (0, (self.labels <= SHORT_ROW).then_some(self.labels as u32)?);
        for (place, &label) in (0..).zip(entries.first_chunk::<8>()?) {
            bits |= u32::from((place < count as u32) & (label < labels)) << (label % 32);
        }
        (bits.count_ones() as usize == count).then_some(bits)
    }

    /// Writes the keys of the `listed` labels and whether they meet `cut`, in a row of `UNLISTED`.
    #[inline(always)]
    pub fn score<S: Score>(
        self,
        (listed, scores): (&[u32], &[S]),
        cut: S::Key,
        keys: &mut [S::Key],
        predicted: &mut [u8],
    ) -> Result<()> {
        for (&label, score) in listed.iter().zip(scores) {
            let key = self.cell(label, keys)?;
            if score.is_nan() {
                return Err(NanScore.in_column(label as usize));
            }
            if core::mem::replace(key, score.key()) != S::Key::UNLISTED {
                return Err(DuplicateIndex.in_column(label as usize));
            }
            *self.cell(label, predicted)? = u8::from(score.key() >= cut);
        }
        Ok(())
    }
}

/// Gives a sparse row a cell for each label that is in `lists` or below `lowest`, and leaves each
/// one's column in the tile's spare words. Labels out of range are left for later steps to refuse.
///
/// Those words are never cleared: an entry counts only if its cell points back at it (Briggs and
/// Torczon), so a row costs only its entries.
#[inline(never)]
pub(super) fn gather_labels(
    tile: &mut Tile,
    labels: usize,
    lists: [&[u32]; 3],
    lowest: u32,
    in_order: bool,
) {
    let columns: &mut [u32] = must_cast_slice_mut(tile.spare).get_mut(..labels).sure();
    let mut width = 0;
    let mut add = |label: u32| {
        if let Some(column) = columns.get_mut(label as usize)
            && tile.labels.get(..width).sure().get(*column as usize) != Some(&label)
        {
            tile.labels.get_mut(width).map(|slot| *slot = label).sure();
            *column = width as u32;
            width += 1;
        }
    };
    lists.into_iter().flatten().for_each(|&label| add(label));
    (0..lowest.min(labels as u32)).for_each(add);
    let gathered = tile.labels.get_mut(..width).sure();
    // `is_sorted` would link a panic.
    if in_order && gathered.array_windows().any(|[left, right]| left > right) {
        sort_by_key(gathered, |&label| label);
        for (column, &label) in (0..).zip(&*gathered) {
            columns
                .get_mut(label as usize)
                .map(|slot| *slot = column)
                .sure();
        }
    }
    tile.width = width;
}
