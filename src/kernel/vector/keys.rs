//! Eight scores or keys of any type, in 32-bit lanes.

use super::{LANES, Vector};
use crate::input::score::Key;
use crate::{Score, ScoreType};
use core::marker::PhantomData;

#[inline(always)]
pub(super) fn bytes_of<S: Score>(scores: &[S]) -> &[u8] {
    // SAFETY: every score type is a plain number without padding.
    unsafe { core::slice::from_raw_parts(scores.as_ptr().cast(), size_of_val(scores)) }
}

/// The bits of eight scores, sign-extended. Only 64-bit scores use `low`.
#[derive(Clone, Copy)]
pub(super) struct Bits<V> {
    pub high: V,
    pub low: V,
}

impl<V: Vector> Bits<V> {
    #[inline(always)]
    pub fn load<S: Score>(scores: &[S; LANES]) -> Self {
        let bytes = bytes_of(scores);
        let (high, low) = match bytes.first_chunk() {
            Some(bytes) => V::load_halves(bytes),
            None => (V::load(bytes), V::splat(0)),
        };
        Self { high, low }
    }

    /// What `key` gives for each score.
    #[inline(always)]
    pub fn keys<S: Score>(self, nans: &mut Nans<V>) -> Keys<V, S::Key> {
        let Self { high, low } = self;
        if infinity::<S>().is_none() {
            let mask = if S::TYPE == ScoreType::U8 { 0xff } else { -1 };
            return Keys::new(high.and(V::splat(mask)), low);
        }
        let magnitude = high.and(V::splat(if size_of::<S>() == 2 {
            0x7fff
        } else {
            i32::MAX
        }));
        if size_of::<S>() < 8 {
            nans.0 = nans.0.max(magnitude);
            return Keys::new(magnitude.with_signs(high), low);
        }
        let (negative, low_is_zero) = (high.shift_right::<31>(), low.eq(V::splat(0)));
        nans.0 = nans.0.max(magnitude.or(low_is_zero.add(V::splat(1))));
        let carry = negative.and(low_is_zero);
        Keys::new(
            magnitude.xor(negative).sub(carry),
            low.xor(negative).sub(negative),
        )
    }
}

/// The high half of a float type's infinity.
const fn infinity<S: Score>() -> Option<i32> {
    match S::TYPE {
        ScoreType::F32 => Some(0x7f80_0000),
        ScoreType::F64 => Some(0x7ff0_0000),
        ScoreType::F16 => Some(0x7c00),
        ScoreType::Bf16 => Some(0x7f80),
        ScoreType::I8 | ScoreType::U8 | ScoreType::I16 => None,
    }
}

/// Watches for NaN, as the greatest magnitude seen.
pub(super) struct Nans<V>(V);

impl<V: Vector> Nans<V> {
    #[inline(always)]
    pub fn new() -> Self {
        Self(V::splat(0))
    }

    #[inline(always)]
    pub fn any<S: Score>(&self) -> bool {
        match infinity::<S>() {
            Some(infinity) => self.0.gt(V::splat(infinity)).signs() != 0,
            None => false,
        }
    }
}

/// Eight keys. A 64-bit key is split over two vectors, and its low half is offset so that it
/// compares as a signed number.
#[derive(Clone, Copy)]
pub(super) struct Keys<V, K> {
    pub high: V,
    pub low: V,
    key: PhantomData<K>,
}

impl<V: Vector, K: Key> Keys<V, K> {
    pub const SPLIT: bool = size_of::<K>() == 8;

    #[inline(always)]
    fn new(high: V, low: V) -> Self {
        Self::from_halves(high, low.xor(V::splat(i32::MIN)))
    }

    #[inline(always)]
    pub fn from_halves(high: V, low: V) -> Self {
        Self {
            high,
            low,
            key: PhantomData,
        }
    }

    /// The key that a lane's halves stand for.
    #[inline(always)]
    pub fn join(high: i32, low: i32) -> i64 {
        let low = i64::from((low ^ i32::MIN) as u32);
        if Self::SPLIT {
            (i64::from(high) << 32) | low
        } else {
            high.into()
        }
    }

    #[inline(always)]
    pub fn splat(key: K) -> Self {
        let key: i64 = key.into();
        let high = if Self::SPLIT { key >> 32 } else { key };
        Self::new(V::splat(high as i32), V::splat(key as i32))
    }

    /// A key above that of every number.
    #[inline(always)]
    pub fn greatest() -> Self {
        Self::new(V::splat(i32::MAX), V::splat(-1))
    }

    /// See [`Vector::part`].
    #[inline(always)]
    pub fn part(self, marks: u8) -> Self {
        Self {
            high: self.high.part(marks),
            low: self.low.part(marks),
            ..self
        }
    }

    #[inline(always)]
    pub fn eq(self, other: Self) -> V {
        if Self::SPLIT {
            self.high.eq(other.high).and(self.low.eq(other.low))
        } else {
            self.high.eq(other.high)
        }
    }

    /// Compares. The high half of `other` must not be `i32::MIN`, and no number's is.
    #[inline(always)]
    pub fn gt(self, other: Self) -> V {
        if Self::SPLIT {
            self.high.gt(other.high.add(self.low.gt(other.low)))
        } else {
            self.high.gt(other.high)
        }
    }
}
