//! Floats taken apart and put together with integers, so that evaluating needs no FPU, no
//! soft-float library and no particular rounding mode.

/// An IEEE 754 binary format.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    fraction_bits: u8,
    exponent_bits: u8,
}

impl Format {
    pub const F64: Self = Self {
        fraction_bits: 52,
        exponent_bits: 11,
    };
    pub const F32: Self = Self {
        fraction_bits: 23,
        exponent_bits: 8,
    };
    pub const F16: Self = Self {
        fraction_bits: 10,
        exponent_bits: 5,
    };
    pub const BF16: Self = Self {
        fraction_bits: 7,
        exponent_bits: 8,
    };

    fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The mantissa and exponent of the number whose bits, less the sign, are `magnitude`.
    pub fn split(self, magnitude: u64) -> (u64, i32) {
        let biased = ((magnitude >> self.fraction_bits) as i32).max(1);
        let mantissa = magnitude - ((biased as u64 - 1) << self.fraction_bits);
        (
            mantissa,
            biased - self.bias() - i32::from(self.fraction_bits),
        )
    }

    /// The number whose bits, less the sign, are `magnitude`.
    #[inline]
    pub fn widen(self, magnitude: u64) -> f64 {
        let biased = (magnitude >> self.fraction_bits) as i32;
        if biased > 2 * self.bias() {
            return f64::INFINITY;
        }
        if biased == 0 {
            let (mantissa, exponent) = self.split(magnitude);
            return f64::from_bits(Self::F64.nearest(mantissa, exponent));
        }
        let bias_change = ((Self::F64.bias() - self.bias()) as u64) << 52;
        f64::from_bits((magnitude << (52 - self.fraction_bits)) + bias_change)
    }

    /// The bits of the number nearest to `mantissa` x 2^`exponent`, ties to even.
    pub fn nearest(self, mut mantissa: u64, exponent: i32) -> u64 {
        if mantissa == 0 {
            return 0;
        }
        let one = 1 << self.fraction_bits;
        let mut biased = exponent + i32::from(self.fraction_bits) + self.bias();
        while mantissa < one && biased > 1 {
            mantissa <<= 1;
            biased -= 1;
        }
        let (mut half, mut beyond_half) = (false, false);
        while mantissa >> 1 >= one || biased < 1 {
            beyond_half |= half;
            half = mantissa & 1 == 1;
            mantissa >>= 1;
            biased += 1;
        }
        mantissa += u64::from(half & (beyond_half | (mantissa & 1 == 1)));
        let infinite = 2 * self.bias() + 1;
        if biased >= infinite {
            (biased, mantissa) = (infinite, one);
        }
        // The mantissa's leading 1 carries into the exponent field.
        (u64::from(biased as u32 - 1) << self.fraction_bits) + mantissa
    }
}

/// The mantissa and exponent of `value`'s magnitude.
pub(crate) fn split(value: f64) -> (u64, i32) {
    Format::F64.split(value.abs().to_bits())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounds_as_the_hardware_does() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..100_000 {
            // Few set bits make exact ties common; the exponents pass both ends of an f32.
            let fraction = random.u64(..1 << 52) & (!0 << random.u32(..52));
            let value = f64::from_bits(random.u64(860..1160) << 52 | fraction);
            let (mantissa, exponent) = split(value);
            assert_eq!(Format::F64.nearest(mantissa, exponent), value.to_bits());
            assert_eq!(
                Format::F32.nearest(mantissa, exponent),
                (value as f32).to_bits().into()
            );
            let integer = random.u64(..) >> random.u32(..64);
            assert_eq!(Format::F64.nearest(integer, 0), (integer as f64).to_bits());
        }
    }

    #[test]
    fn keeps_the_ends_of_the_range() {
        for value in [0.0, 5e-324, f64::MIN_POSITIVE, f64::MAX, f64::INFINITY] {
            let (mantissa, exponent) = split(value);
            assert_eq!(Format::F64.nearest(mantissa, exponent), value.to_bits());
        }
        assert_eq!(Format::F16.nearest(65_519, 0), 0x7bff);
        assert_eq!(Format::F16.nearest(65_520, 0), 0x7c00);
        assert_eq!(Format::BF16.nearest(1, 0), 0x3f80);
    }
}
