//! The score types, and the integer keys that rank them.
//!
//! No score is ever compared as a float. Keys give the same order on every CPU, whatever its
//! denormal mode, and cost no soft-float call on a core without an FPU.

use crate::ScoreType;

/// A type that scores can have: `f32`, `f64`, `i8`, `u8`, `i16`, [`F16`] or [`Bf16`].
pub trait Score: Keyed {
    /// This type's id.
    const TYPE: ScoreType;
}

/// The bits of an IEEE 754 binary16 score.
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct F16(pub u16);

/// The bits of a bfloat16 score: the upper half of an `f32`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct Bf16(pub u16);

/// The private half of [`Score`], which also seals it.
pub trait Keyed: Copy + 'static {
    /// `i64` for `f64`, and `i32` for the rest.
    type Key: Key;

    /// An integer that orders as the score does: a float's magnitude bits with its sign (so -0
    /// equals +0), or an integer's own value.
    fn key(self) -> Self::Key;

    fn is_nan(self) -> bool;
}

/// A score's place in its type's order. The keys of numbers stay clear of both ends of the type.
pub trait Key: bytemuck::Pod + Ord + Into<i64> {
    /// Undoes `into`.
    fn narrow(key: i64) -> Self;
}

impl Key for i32 {
    fn narrow(key: i64) -> Self {
        key as i32
    }
}

impl Key for i64 {
    fn narrow(key: i64) -> Self {
        key
    }
}

macro_rules! float_score {
    ($score:ty, $id:ident, $key:ty, |$value:ident| $bits:expr, infinity = $infinity:literal) => {
        impl Score for $score {
            const TYPE: ScoreType = ScoreType::$id;
        }

        impl Keyed for $score {
            type Key = $key;

            #[inline(always)]
            fn key(self) -> $key {
                let $value = self;
                let magnitude = ($bits << 1 >> 1) as $key;
                if $bits.cast_signed() < 0 {
                    -magnitude
                } else {
                    magnitude
                }
            }

            #[inline(always)]
            fn is_nan(self) -> bool {
                let $value = self;
                ($bits << 1 >> 1) as $key > $infinity
            }
        }
    };
}

macro_rules! integer_score {
    ($score:ty, $id:ident) => {
        impl Score for $score {
            const TYPE: ScoreType = ScoreType::$id;
        }

        impl Keyed for $score {
            type Key = i32;

            #[inline(always)]
            fn key(self) -> i32 {
                self.into()
            }

            #[inline(always)]
            fn is_nan(self) -> bool {
                false
            }
        }
    };
}

float_score!(
    f32,
    F32,
    i32,
    |score| score.to_bits(),
    infinity = 0x7f80_0000
);
float_score!(
    f64,
    F64,
    i64,
    |score| score.to_bits(),
    infinity = 0x7ff0_0000_0000_0000
);
float_score!(F16, F16, i32, |score| score.0, infinity = 0x7c00);
float_score!(Bf16, Bf16, i32, |score| score.0, infinity = 0x7f80);
integer_score!(i8, I8);
integer_score!(u8, U8);
integer_score!(i16, I16);
