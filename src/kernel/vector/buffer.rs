//! Keys in memory, laid out as vectors hold them.

use super::keys::Keys;
use super::{LANES, Vector};
use crate::input::score::Key;
use crate::kernel::carve;
use core::marker::PhantomData;
use core::ops::Range;

/// Room for keys. A vector may be loaded or stored at any index up to the *capacity*, and each
/// unsafe method needs its indices and ranges to be within that.
pub(super) struct KeyBuffer<'a, V, K> {
    high: &'a mut [i32],
    /// Empty unless keys are split.
    low: &'a mut [i32],
    keys: PhantomData<Keys<V, K>>,
}

impl<'a, V: Vector, K: Key> KeyBuffer<'a, V, K> {
    const SPLIT: bool = Keys::<V, K>::SPLIT;

    #[inline(always)]
    pub fn new(scratch: &mut &'a mut [u64], capacity: usize) -> Option<Self> {
        let high = carve(scratch, capacity + LANES)?;
        let low = carve(scratch, if Self::SPLIT { high.len() } else { 0 })?;
        Some(Self {
            high,
            low,
            keys: PhantomData,
        })
    }

    #[inline(always)]
    pub fn reborrow(&mut self) -> KeyBuffer<'_, V, K> {
        KeyBuffer {
            high: self.high,
            low: self.low,
            keys: PhantomData,
        }
    }

    /// The halves of `N` keys, for `N` up to a vector's lanes.
    #[inline(always)]
    unsafe fn read<const N: usize>(&self, index: usize) -> ([i32; N], [i32; N]) {
        debug_assert!(index + N <= self.high.len());
        let low = if Self::SPLIT { &self.low } else { &self.high };
        // SAFETY: each half in use reaches a vector past the capacity.
        unsafe {
            (
                *self.high.as_ptr().add(index).cast(),
                *low.as_ptr().add(index).cast(),
            )
        }
    }

    #[inline(always)]
    unsafe fn load(&self, index: usize) -> Keys<V, K> {
        // SAFETY: the caller's promise.
        let (high, low) = unsafe { self.read(index) };
        Keys::from_halves(V::new(high), V::new(low))
    }

    #[inline(always)]
    pub unsafe fn store(&mut self, index: usize, keys: Keys<V, K>) {
        debug_assert!(index + LANES <= self.high.len());
        // SAFETY: each half in use reaches a vector past the capacity.
        unsafe {
            *self.high.as_mut_ptr().add(index).cast() = keys.high.to_array();
            if Self::SPLIT {
                *self.low.as_mut_ptr().add(index).cast() = keys.low.to_array();
            }
        }
    }

    /// Each of `N` keys in all lanes.
    #[inline(always)]
    pub unsafe fn splats<const N: usize>(&self, index: usize) -> [Keys<V, K>; N] {
        let mut splats = [Keys::greatest(); N];
        for (offset, splat) in splats.iter_mut().enumerate() {
            // SAFETY: the caller's promise.
            let ([high], [low]) = unsafe { self.read(index + offset) };
            *splat = Keys::from_halves(V::splat(high), V::splat(low));
        }
        splats
    }

    #[inline(always)]
    pub unsafe fn median_of_three(&self, list: Range<usize>) -> K {
        let mut keys = [1, 2, 3];
        for key in &mut keys {
            // SAFETY: the caller's promise.
            let ([high], [low]) = unsafe { self.read(list.start + list.len() / 4 * *key as usize) };
            *key = Keys::<V, K>::join(high, low);
        }
        let [a, b, c] = keys;
        K::narrow(a.min(b).max(a.max(b).min(c)))
    }

    /// Appends the marked keys at `front` and the others before `back`, and moves both on. Writes
    /// a whole vector at each.
    #[inline(always)]
    pub unsafe fn deal(
        &mut self,
        keys: Keys<V, K>,
        marks: u8,
        front: &mut usize,
        back: &mut usize,
    ) {
        let (keys, marked) = (keys.part(marks), marks.count_ones() as usize);
        // SAFETY: the caller's promise.
        unsafe {
            self.store(*front, keys);
            self.store(*back - LANES, keys);
        }
        *front += marked;
        *back -= LANES - marked;
    }

    /// Takes 1 off a lane of each of `counts` for each key that is below its pivot. The list must
    /// be padded with [`Keys::greatest`].
    #[inline(always)]
    pub unsafe fn count_below<const N: usize>(
        &self,
        list: Range<usize>,
        pivots: &[Keys<V, K>; N],
        mut counts: [V; N],
    ) -> [V; N] {
        let mut index = list.start;
        loop {
            // SAFETY: the caller's promise.
            unsafe { self.count_vector(index, pivots, &mut counts) };
            index += LANES;
            if index >= list.end {
                return counts;
            }
        }
    }

    /// [`Self::count_below`], unrolled for a list that is likely to be long.
    #[inline(always)]
    pub unsafe fn count_many_below<const N: usize>(
        &self,
        mut list: Range<usize>,
        pivots: &[Keys<V, K>; N],
        mut counts: [V; N],
    ) -> [V; N] {
        // SAFETY: the caller's promise; the list only shrinks.
        unsafe {
            while list.start + 4 * LANES < list.end {
                for _ in 0..4 {
                    self.count_vector(list.start, pivots, &mut counts);
                    list.start += LANES;
                }
            }
            self.count_below(list, pivots, counts)
        }
    }

    #[inline(always)]
    unsafe fn count_vector<const N: usize>(
        &self,
        index: usize,
        pivots: &[Keys<V, K>; N],
        counts: &mut [V; N],
    ) {
        // SAFETY: the caller's promise.
        let keys = unsafe { self.load(index) };
        for (count, pivot) in counts.iter_mut().zip(pivots) {
            *count = count.add(pivot.gt(keys));
        }
    }

    /// Adds 1 to a lane of each of `counts` for each key of a padded list that equals its pivot.
    #[inline(always)]
    pub unsafe fn count_equal<const N: usize>(
        &self,
        list: Range<usize>,
        pivots: &[Keys<V, K>; N],
        counts: &mut [V; N],
    ) {
        let mut index = list.start;
        while index < list.end {
            // SAFETY: the caller's promise.
            let keys = unsafe { self.load(index) };
            for (count, pivot) in counts.iter_mut().zip(pivots) {
                *count = count.sub(pivot.eq(keys));
            }
            index += LANES;
        }
    }

    /// Moves the keys below `middle` to the front of a list, and gives the index of the rest.
    /// Spoils a vector past the list. `spare` must have a vector's capacity more than its length.
    #[inline(always)]
    pub unsafe fn split(
        &mut self,
        list: Range<usize>,
        middle: K,
        spare: &mut KeyBuffer<V, K>,
    ) -> usize {
        let middle = Keys::splat(middle);
        let top = list.len() + LANES;
        let (mut front, mut back) = (list.start, top);
        // SAFETY: `front` stays within the list, and `back` within `LANES..=top` at each store.
        unsafe {
            self.store(list.end, Keys::greatest());
            for index in (0..list.len().div_ceil(LANES)).map(|vector| list.start + LANES * vector) {
                let keys = self.load(index);
                let marks = middle.gt(keys).signs();
                let (keys, marked) = (keys.part(marks), marks.count_ones() as usize);
                self.store(front, keys);
                spare.store(back - LANES, keys);
                front += marked;
                back -= LANES - marked;
            }
            // The padding came last, so it lies in front of these.
            let rest = list.end - front;
            let mut offset = 0;
            while offset < rest {
                self.store(front + offset, spare.load(top - rest + offset));
                offset += LANES;
            }
        }
        front
    }
}
