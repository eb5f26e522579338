//! Sums and quotients of `f64`s for a build that has no other floating point. A core without
//! doubles would link 2 KB of routines for them; these give the same bits in a fifth of that.

use core::ops::{Add, Div, Sub};

use super::big::Big;
use super::float::{self, Format};
use super::sure::Sure;

/// Whether the build has the CPU's or the compiler's own operations anyway.
const IS_NATIVE: bool = cfg!(any(feature = "options", has_vectors));

const SIGN: u64 = 1 << 63;

/// A number between 2^-500 and 2^500 in magnitude, or 0; with native operations, any.
#[derive(Clone, Copy, Default)]
pub(crate) struct Real(pub f64);

impl Real {
    /// Its bits without the sign, which order as magnitudes do.
    #[inline(always)]
    pub fn magnitude(self) -> u64 {
        self.0.to_bits() & !SIGN
    }

    /// Where all tiny numbers are 0, it asks that: a test for 0 alone compiles to a float comparison.
    #[inline(always)]
    pub fn is_zero(self) -> bool {
        const LEAST: u64 = (1023 - 500) << 52;
        self.magnitude() < if IS_NATIVE { 1 } else { LEAST }
    }

    /// The nearest to an integer.
    #[inline]
    pub fn of<const N: usize>(integer: &Big<N>) -> Self {
        match (IS_NATIVE, integer.0.as_slice()) {
            (false, &[low, high]) => Self(of_two_words(low, high)),
            _ => Self(integer.to_f64()),
        }
    }
}

impl Add for Real {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        if IS_NATIVE {
            Self(self.0 + other.0)
        } else {
            sum(self, other)
        }
    }
}

impl Sub for Real {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.add(Self(-other.0))
    }
}

/// Neither may be negative, nor the divisor 0.
impl Div for Real {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        if IS_NATIVE {
            Self(self.0 / other.0)
        } else {
            quotient(self, other)
        }
    }
}

#[inline(never)]
fn of_two_words(mut low: u64, mut high: u64) -> f64 {
    let mut exponent = 0;
    while high != 0 {
        // The last bit stands for all that are dropped.
        (low, high, exponent) = (low >> 1 | high << 63 | low & 1, high >> 1, exponent + 1);
    }
    f64::from_bits(Format::F64.nearest(low, exponent))
}

#[inline(never)]
fn sum(left: Real, right: Real) -> Real {
    const GUARD_BITS: i32 = 3;
    let (large, small) = if left.magnitude() >= right.magnitude() {
        (left, right)
    } else {
        (right, left)
    };
    let ((mantissa, exponent), (other, other_exponent)) =
        (float::split(large.0), float::split(small.0));
    let (mantissa, mut other) = (mantissa << GUARD_BITS, other << GUARD_BITS);
    for _ in 0..(exponent - other_exponent).min(64) {
        other = other >> 1 | other & 1;
    }
    let sign = large.0.to_bits() & SIGN;
    let exact = if sign == small.0.to_bits() & SIGN {
        mantissa + other
    } else {
        mantissa - other
    };
    let sign = if exact == 0 {
        sign & small.0.to_bits()
    } else {
        sign
    };
    Real(f64::from_bits(
        Format::F64.nearest(exact, exponent - GUARD_BITS) | sign,
    ))
}

#[inline(never)]
fn quotient(dividend: Real, divisor: Real) -> Real {
    let ((mantissa, exponent), (other, other_exponent)) =
        (float::split(dividend.0), float::split(divisor.0));
    let bits = Big([mantissa, 0]).over(Big([other, 0])).sure().to_bits();
    let shift = if mantissa == 0 {
        0
    } else {
        exponent - other_exponent
    };
    Real(f64::from_bits(
        bits.wrapping_add_signed(i64::from(shift) << 52),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_bits_of_the_hardware() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..100_000 {
            // Few set bits make ties and cancellation common.
            let [a, b] = [(); 2].map(|()| {
                let fraction = random.u64(..1 << 52) & (!0 << random.u32(..53));
                let spread = [1, 60, 400][random.usize(..3)];
                let number =
                    f64::from_bits(random.u64(1023 - spread..=1023 + spread) << 52 | fraction);
                [0.0, number, number, -number, -number][random.usize(..5)]
            });
            assert_eq!(
                sum(Real(a), Real(b)).0.to_bits(),
                (a + b).to_bits(),
                "{a} + {b}"
            );
            if b != 0.0 {
                assert_eq!(quotient(Real(a.abs()), Real(b.abs())).0, a.abs() / b.abs());
            }
            let integer = random.u128(..) >> random.u32(..128) << random.u32(..64);
            assert_eq!(
                of_two_words(integer as u64, (integer >> 64) as u64),
                integer as f64
            );
        }
    }
}
