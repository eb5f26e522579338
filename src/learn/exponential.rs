//! e to a negative power, without a branch, so that a loop of them vectorises.
//!
//! These are the steps of `libm::expf`, whose bits stored models have always predicted with:
//!
//! 1. The power is split into -k ln 2 + r, where r is small.
//! 2. A rational function gives e to the r.
//! 3. That is halved k times.

use core::f32::consts::LOG2_E;

/// e to the minus this is negligible, and counts as 0.
const FAR: f32 = 41.0;

/// ln 2 in two parts, the first of which is exact when it is multiplied by k.
const LN_2: [f32; 2] = [f32::from_bits(0x3f31_7200), f32::from_bits(0x35bf_be8e)];
const SERIES: [f32; 2] = [0.166_666_25, -0.002_766_733_3];
/// Up to these, the result is 1 - x; k is 0; and k is 1.
const BOUNDS: [f32; 3] = [
    f32::from_bits(0x3900_0000),
    f32::from_bits(0x3eb1_7218),
    f32::from_bits(0x3f85_1592),
];
/// Adding this rounds a small number to a whole one, which is then the sum's lowest bits.
const WHOLE: f32 = (1 << 23) as f32;

/// e to the minus `x`, which is not negative. NaN gives 0.
#[inline(always)]
pub(super) fn falling(x: f32) -> f32 {
    let either = |first: bool, a: f32, b: f32| if first { a } else { b };
    let halvings = LOG2_E * x + 0.5;
    let nearest = (halvings + WHOLE) - WHOLE;
    let k = nearest - either(nearest > halvings, 1.0, 0.0);
    let k = either(x > BOUNDS[2], k, either(x > BOUNDS[1], 1.0, 0.0));

    let (high, low) = (k * LN_2[0] - x, -k * LN_2[1]);
    let r = high - low;
    let c = r - r * r * (SERIES[0] + r * r * SERIES[1]);
    let grown = 1.0 + (r * c / (2.0 - c) - low + high);
    let factor = f32::from_bits(127_u32.wrapping_sub((k + WHOLE).to_bits()) << 23);
    either(x < FAR, either(x > BOUNDS[0], grown * factor, 1.0 - x), 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_has_the_bits_of_libm() {
        let edges = BOUNDS
            .into_iter()
            .flat_map(|bound| bound.to_bits() - 2..bound.to_bits() + 3);
        for x in (0..FAR.to_bits())
            .step_by(499)
            .chain(edges)
            .map(f32::from_bits)
        {
            assert_eq!(falling(x), libm::expf(-x), "{x}");
        }
        assert_eq!(
            [FAR, f32::MAX, f32::INFINITY, f32::NAN].map(falling),
            [0.0; 4]
        );
    }
}
