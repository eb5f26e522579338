//! The centres and coefficients as a model keeps them, and the scores that they give.
//!
//! Nothing here is fused or in double precision, so a core without an FPU links little.

use crate::kernel::cpu::vectorized;
use crate::learn::Info;
use crate::learn::expansion::decay;
use crate::learn::format::{Sections, Word, floats};
use crate::learn::memory::{fill, rows};
use crate::learn::vector::{apply, inner_product, larger, saturate, squared_length};
use crate::num::float::{Format, split};

/// An IEEE 754 binary16 number that is 0 or normal.
pub(super) type Half = [u8; 2];

const SIGN: u16 = 1 << 15;
const LEAST_NORMAL: u16 = 1 << 10;
const GREATEST: u16 = 0x7bff;

pub(super) fn to_half(value: f32) -> Half {
    let (mantissa, exponent) = split(value.into());
    let bits = match Format::F16.nearest(mantissa, exponent) as u16 {
        ..LEAST_NORMAL => 0,
        magnitude if value < 0.0 => magnitude.min(GREATEST) | SIGN,
        magnitude => magnitude.min(GREATEST),
    };
    bits.to_le_bytes()
}

#[inline(always)]
pub(super) fn from_half(half: Half) -> f32 {
    const BIAS_CHANGE: u32 = (127 - 15) << 23;
    let bits = u16::from_le_bytes(half);
    let magnitude = match bits & !SIGN {
        ..LEAST_NORMAL => 0,
        magnitude => (u32::from(magnitude) << 13) + BIAS_CHANGE,
    };
    f32::from_bits(u32::from(bits & SIGN) << 16 | magnitude)
}

/// Rounds `centre` to multiples of one step, in place and into `bytes`. Returns the centre's tag:
/// that step, and its squared length.
pub(super) fn round_centre(centre: &mut [f32], bytes: &mut [u8]) -> [f32; 2] {
    let reach = centre.iter().fold(0.0, |most, it| larger(it.abs(), most));
    let step = larger(reach / 127.0, f32::MIN_POSITIVE);
    for (value, byte) in centre.iter_mut().zip(bytes) {
        let steps = libm::roundf(*value / step) as i8;
        (*value, *byte) = (f32::from(steps) * step, steps.cast_unsigned());
    }
    [step, squared_length(centre)]
}

/// Scores one scaled row. `similarities` is scratch, with a cell for each centre.
pub(in crate::learn) fn score(
    info: &Info,
    sections: &Sections<&[Word]>,
    row: &[f32],
    similarities: &mut [f32],
    scores: &mut [f32],
) {
    vectorized(
        #[inline(always)]
        || {
            let own = squared_length(row);
            let centres = rows(sections.rows.as_flattened(), info.features);
            let centres = centres.zip(sections.tags.as_chunks::<2>().0);
            for (distance, (steps, tag)) in similarities.iter_mut().zip(centres) {
                let [step, length] = tag.map(f32::from_le_bytes);
                let dot = inner_product(row, steps, |byte| byte.cast_signed().into()) * step;
                *distance = larger(own + length - 2.0 * dot, 0.0);
            }
            decay(info, similarities, 0.0);

            fill(scores, floats(sections.bias));
            let weights = rows(sections.weights.as_flattened().as_chunks().0, info.labels);
            for (similarity, weights) in similarities.iter().zip(weights) {
                for (score, &weight) in scores.iter_mut().zip(weights) {
                    *score += similarity * from_half(weight);
                }
            }
            apply(scores, |score| saturate(score, f32::MAX));
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_normal_half_comes_back() {
        for magnitude in LEAST_NORMAL..=GREATEST {
            let value = Format::F16.widen_short(magnitude.into()) as f32;
            for (bits, value) in [(magnitude, value), (magnitude | SIGN, -value)] {
                assert_eq!(from_half(bits.to_le_bytes()), value);
                assert_eq!(to_half(value * 1.0001), bits.to_le_bytes());
            }
        }
        let rounded = [1e-5, -0.0, 1e9, f32::MIN].map(|value| from_half(to_half(value)));
        assert_eq!(rounded, [0.0, 0.0, 65504.0, -65504.0]);
    }
}
