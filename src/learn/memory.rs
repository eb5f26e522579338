//! Sizes that cannot overflow, and ways to cut memory up that cannot panic.
//!
//! An index or a count beyond its slice is a bug, at which a debug build stops. Only [`rows`],
//! [`rows_mut`] and [`fill`] make do with what there is.

use core::iter;

use bytemuck::Pod;

use crate::ErrorKind::{self, MemoryTooSmall, SizeOverflow};
use crate::config::error::require;
use crate::num::sure::Sure;

/// A cache line where there is a cache.
const ALIGNMENT: usize = if cfg!(target_pointer_width = "64") {
    64
} else {
    8
};

/// The bytes in a grid of `T`. Like every size here, it sticks at `usize::MAX`.
pub(super) fn grid<T>(rows: usize, columns: usize) -> usize {
    rows.saturating_mul(columns).saturating_mul(size_of::<T>())
}

pub(super) fn round_up<const MULTIPLE: usize>(count: usize) -> usize {
    count.div_ceil(MULTIPLE).saturating_mul(MULTIPLE)
}

/// Like `div_ceil`; 0 if `size` is.
pub(super) fn groups(count: usize, size: usize) -> usize {
    count
        .checked_div(size)
        .map_or(0, |whole| whole + usize::from(whole * size < count))
}

pub(super) fn sum<const N: usize>(sizes: [usize; N]) -> usize {
    sizes.into_iter().fold(0, usize::saturating_add)
}

/// Refuses a size that no slice can have. Its terms can then be computed without overflow.
pub(super) fn addressable(size: usize) -> Result<usize, ErrorKind> {
    require(size <= isize::MAX as usize, SizeOverflow).map(|()| size)
}

/// The bytes in which [`carve`] finds parts of these sizes, at any alignment.
pub(super) fn room_for<const N: usize>(sizes: [usize; N]) -> usize {
    sum(sizes.map(round_up::<ALIGNMENT>)).saturating_add(ALIGNMENT)
}

/// Cuts aligned parts out of `memory`.
pub(super) fn carve<const N: usize>(
    memory: &mut [u8],
    sizes: [usize; N],
) -> Result<[&mut [u8]; N], ErrorKind> {
    require(memory.len() >= room_for(sizes), MemoryTooSmall)?;
    let mut rest = memory;
    Ok(sizes.map(|size| {
        let gap = rest.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        take(&mut rest, gap);
        take(&mut rest, size)
    }))
}

/// A part from [`carve`], as its elements.
pub(super) fn cast<T: Pod>(part: &mut [u8]) -> &mut [T] {
    bytemuck::try_cast_slice_mut(part).sure()
}

/// Removes the first `count` elements of `rest`.
pub(super) fn take<'a, T>(rest: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    rest.split_off_mut(..count).sure()
}

/// Like `chunks`; nothing if `width` is 0.
pub(super) fn rows<T>(mut cells: &[T], width: usize) -> impl Iterator<Item = &[T]> + Clone {
    iter::from_fn(move || {
        cells
            .split_off(..width.min(cells.len()))
            .filter(|row| !row.is_empty())
    })
}

/// Like `chunks_mut`; nothing if `width` is 0.
pub(super) fn rows_mut<T>(mut cells: &mut [T], width: usize) -> impl Iterator<Item = &mut [T]> {
    iter::from_fn(move || {
        cells
            .split_off_mut(..width.min(cells.len()))
            .filter(|row| !row.is_empty())
    })
}

pub(super) fn row<T>(cells: &[T], width: usize, index: usize) -> &[T] {
    first(from(cells, index * width), width)
}

pub(super) fn row_mut<T>(cells: &mut [T], width: usize, index: usize) -> &mut [T] {
    first_mut(from_mut(cells, index * width), width)
}

pub(super) fn first<T>(cells: &[T], count: usize) -> &[T] {
    cells.get(..count).sure_or(cells)
}

pub(super) fn first_mut<T>(mut cells: &mut [T], count: usize) -> &mut [T] {
    take(&mut cells, count)
}

pub(super) fn from<T>(cells: &[T], start: usize) -> &[T] {
    cells.get(start..).sure()
}

pub(super) fn from_mut<T>(cells: &mut [T], start: usize) -> &mut [T] {
    cells.get_mut(start..).sure()
}

/// Writes `values` over the start of `cells`.
#[inline(always)]
pub(super) fn fill<T>(cells: &mut [T], values: impl IntoIterator<Item = T>) {
    for (cell, value) in cells.iter_mut().zip(values) {
        *cell = value;
    }
}

pub(super) fn set<T>(cells: &mut [T], index: usize, value: T) {
    update(cells, index, |cell| *cell = value);
}

#[inline(always)]
pub(super) fn update<T>(cells: &mut [T], index: usize, change: impl FnOnce(&mut T)) {
    cells.get_mut(index).map(change).sure();
}

pub(super) fn at<T: Copy + Default>(cells: &[T], index: usize) -> T {
    cells.get(index).copied().sure()
}

/// One column of a grid.
pub(super) fn column<T: Copy + Default>(
    cells: &[T],
    width: usize,
    index: usize,
) -> impl Iterator<Item = T> + Clone {
    rows(cells, width).map(move |row| at(row, index))
}
