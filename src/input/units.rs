//! Between real units and keys: what a score means, and the cut that a threshold makes.
//!
//! A cut is the lowest key that meets a threshold. Updates compare keys with cuts alone.

use crate::ScoreType;
use crate::config::settings::Quantization;
use crate::input::score::{Key, Keyed};
use crate::num::big;
use crate::num::float::{self, Format};

/// The types with 32-bit keys, in the order in which an evaluator stores their cuts.
/// An `f64`'s cut is the threshold's own key.
pub(crate) const SHORT_KEY_TYPES: [ScoreType; 6] = [
    ScoreType::F32,
    ScoreType::I8,
    ScoreType::U8,
    ScoreType::I16,
    ScoreType::F16,
    ScoreType::Bf16,
];

/// A type's place among those.
#[inline(always)]
pub(crate) const fn short_key_index(score_type: ScoreType) -> usize {
    (score_type.id() as usize).saturating_sub(2)
}

/// How the keys of one score type map to real values.
#[derive(Clone, Copy)]
pub(crate) enum Units {
    Float(Format),
    Integer { scale: f64, zero_point: i32 },
}

impl Quantization {
    pub fn units(self, score_type: ScoreType) -> Units {
        let (scale, zero_point) = match score_type {
            ScoreType::F32 => return Units::Float(Format::F32),
            ScoreType::F64 => return Units::Float(Format::F64),
            ScoreType::F16 => return Units::Float(Format::F16),
            ScoreType::Bf16 => return Units::Float(Format::BF16),
            ScoreType::I8 => (1.0 / 256.0, -128),
            ScoreType::U8 => (1.0 / 256.0, 0),
            ScoreType::I16 => (1.0 / 32768.0, 0),
        };
        Units::Integer {
            scale: self.scale.unwrap_or(scale),
            zero_point: self.zero_point.unwrap_or(zero_point).into(),
        }
    }
}

impl Units {
    /// The real value of the score with this key.
    #[inline]
    pub fn real(self, key: i64) -> f64 {
        match self {
            Self::Float(format) => {
                let magnitude = match format {
                    Format::F64 => f64::from_bits(key.unsigned_abs()),
                    _ => format.widen_short(key.unsigned_abs() as u32),
                };
                if key < 0 { -magnitude } else { magnitude }
            }
            Self::Integer { scale, zero_point } => f64::from(key as i32 - zero_point) * scale,
        }
    }

    /// [`Units::real`] of many keys, in loops without a branch. A key below those of all scores gives 0.
    #[inline(always)]
    pub fn reals<K: Key>(self, keys: &[K], reals: &mut [f64]) {
        #[inline(always)]
        fn convert<K: Key>(keys: &[K], reals: &mut [f64], zero: i32, real: impl Fn(i64) -> f64) {
            for (slot, &key) in reals.iter_mut().zip(keys) {
                *slot = real(
                    if key > K::UNLISTED {
                        key
                    } else {
                        K::of(zero.into())
                    }
                    .into(),
                );
            }
        }
        let with_sign = |magnitude: u64, key: i64| f64::from_bits(magnitude | key as u64 & 1 << 63);
        let is_subnormal = |key: &K| {
            let magnitude =
                ((*key).into() as i32).unsigned_abs() << self.shift_to_f32().unwrap_or(0);
            (*key > K::UNLISTED) & (1..f32::MIN_POSITIVE.to_bits()).contains(&magnitude)
        };
        match (self, self.shift_to_f32()) {
            _ if size_of::<K>() == 8 => {
                convert(keys, reals, 0, |key| with_sign(key.unsigned_abs(), key))
            }
            (_, Some(shift)) if !keys.iter().fold(false, |any, key| any | is_subnormal(key)) => {
                convert(keys, reals, 0, |key| {
                    f32::from_bits((key as i32).unsigned_abs() << shift | key as u32 & 1 << 31)
                        .into()
                })
            }
            (Self::Float(format), _) => convert(keys, reals, 0, |key| {
                with_sign(
                    format.widen_short((key as i32).unsigned_abs()).to_bits(),
                    key,
                )
            }),
            (Self::Integer { scale, zero_point }, _) => convert(keys, reals, zero_point, |key| {
                f64::from(key as i32 - zero_point) * scale
            }),
        }
    }

    /// The shift that makes a key's magnitude that of an `f32`, if there is one and vectors can
    /// widen those. A CPU may have been told to take a subnormal one as 0.
    #[inline(always)]
    pub fn shift_to_f32(self) -> Option<u32> {
        match self {
            Self::Float(Format::F32) if cfg!(has_vectors) => Some(0),
            Self::Float(Format::BF16) if cfg!(has_vectors) => Some(16),
            _ => None,
        }
    }

    /// The lowest key that meets `threshold`.
    pub fn cut(self, threshold: f64) -> i64 {
        match self {
            Self::Float(format) => {
                let (mantissa, exponent) = float::split(threshold);
                signed(
                    format.nearest(mantissa, exponent),
                    threshold.is_sign_negative(),
                )
            }
            Self::Integer { scale, zero_point } => {
                let (mut low, mut high) = (i32::from(i16::MIN), i32::from(i16::MAX) + 1);
                while low < high {
                    let middle = (low + high) >> 1;
                    if product_key(middle - zero_point, scale) >= threshold.key() {
                        high = middle;
                    } else {
                        low = middle + 1;
                    }
                }
                low.into()
            }
        }
    }
}

fn signed(magnitude: u64, negative: bool) -> i64 {
    if negative {
        -(magnitude as i64)
    } else {
        magnitude as i64
    }
}

/// The key of the `f64` product `steps` x `scale`, without a floating-point multiplication.
fn product_key(steps: i32, scale: f64) -> i64 {
    let (mantissa, exponent) = float::split(scale);
    let [low, high] = big::words(big::product(mantissa, steps.unsigned_abs().into()));
    let (product, exponent) = match high {
        0 => (low, exponent),
        // At least 57 bits stay, so one set bit can stand for all that are dropped.
        _ => (
            high << 56 | low >> 8 | u64::from(low as u8 != 0),
            exponent + 8,
        ),
    };
    signed(Format::F64.nearest(product, exponent), steps < 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_meets_a_threshold_exactly_when_its_real_value_does() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..5_000 {
            let (scale, zero_point) = (1.0 / f64::from(random.u32(1..5000)), random.i16(..).into());
            let units = Units::Integer { scale, zero_point };
            let key = random.i16(..).into();
            let real = units.real(key);
            assert_eq!(units.cut(real), key);
            assert_eq!(units.cut(real.next_down()), key);
            assert_eq!(units.cut(real.next_up()), key + 1);
        }
    }

    #[test]
    fn every_half_float_is_its_own_cut() {
        for (format, infinity) in [(Format::F16, 0x7c00), (Format::BF16, 0x7f80)] {
            let units = Units::Float(format);
            for key in -infinity..=infinity {
                assert_eq!(units.cut(units.real(key)), key);
            }
            assert_eq!(units.real(infinity), f64::INFINITY);
        }
        assert_eq!(
            Units::Float(Format::F32).real(0.7_f32.key().into()),
            f64::from(0.7_f32)
        );
    }
}
