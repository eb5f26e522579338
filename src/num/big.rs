//! Unsigned integers of several words, least significant first. All arithmetic wraps.
//!
//! On 32-bit Arm even the small operations are long, so each stays out of line to save flash.

use crate::num::float::Format;

/// Adds `addend` to `total`.
#[cfg_attr(target_arch = "arm", inline(never))]
#[cfg_attr(not(target_arch = "arm"), inline)]
pub(crate) fn add(total: &mut [u64], addend: &[u64]) {
    let mut carry = false;
    for (index, word) in total.iter_mut().enumerate() {
        (*word, carry) = word.carrying_add(addend.get(index).copied().unwrap_or(0), carry);
    }
}

/// Takes `subtrahend`, of the same length, from `total`.
#[cfg_attr(target_arch = "arm", inline(never))]
pub(crate) fn subtract(total: &mut [u64], subtrahend: &[u64]) {
    let mut borrow = false;
    for (word, &other) in total.iter_mut().zip(subtrahend) {
        (*word, borrow) = word.borrowing_sub(other, borrow);
    }
}

/// Whether `left` is below `right`, of the same length.
#[cfg_attr(target_arch = "arm", inline(never))]
pub(crate) fn less(left: &[u64], right: &[u64]) -> bool {
    let pairs = left.iter().zip(right);
    pairs.fold(
        false,
        |less, (left, right)| if left == right { less } else { left < right },
    )
}

/// Adds `left` x `right` to `total`.
#[inline]
pub(crate) fn add_product(total: &mut [u64], left: &[u64], right: &[u64]) {
    for (shift, &factor) in left.iter().enumerate() {
        let mut carry = 0;
        for (index, word) in total.iter_mut().skip(shift).enumerate() {
            (*word, carry) =
                factor.carrying_mul_add(right.get(index).copied().unwrap_or(0), carry, *word);
        }
    }
}

/// The whole product.
#[cfg_attr(target_arch = "arm", inline(never))]
#[cfg_attr(not(target_arch = "arm"), inline(always))]
pub(crate) fn product(left: u64, right: u64) -> u128 {
    u128::from(left) * u128::from(right)
}

/// The two words of `value`.
pub(crate) const fn words(value: u128) -> [u64; 2] {
    [value as u64, (value >> 64) as u64]
}

/// A sum of up to 2^64 numbers of two words.
#[derive(Clone, Copy, Default)]
pub(crate) struct LongSum {
    low: u128,
    carries: u64,
}

impl LongSum {
    #[inline(always)]
    pub fn add(&mut self, term: u128) {
        let carry;
        (self.low, carry) = self.low.overflowing_add(term);
        self.carries += u64::from(carry);
    }

    #[inline(always)]
    pub fn words(self) -> [u64; 3] {
        let [low, high] = words(self.low);
        [low, high, self.carries]
    }
}

/// An integer of `N` words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Big<const N: usize>(pub [u64; N]);

impl<const N: usize> Big<N> {
    pub const ZERO: Self = Self([0; N]);

    #[inline]
    pub fn from(words: &[u64]) -> Self {
        Self(core::array::from_fn(|index| {
            words.get(index).copied().unwrap_or(0)
        }))
    }

    #[inline]
    pub fn product(left: &[u64], right: &[u64]) -> Self {
        if let (&[left], &[right]) = (left, right) {
            return Self::from(&words(product(left, right)));
        }
        let mut product = Self::ZERO;
        add_product(&mut product.0, left, right);
        product
    }

    pub fn plus(mut self, words: &[u64]) -> Self {
        add(&mut self.0, words);
        self
    }

    /// The difference, or `None` if it would be negative.
    #[inline(always)]
    pub fn minus(mut self, other: &Self) -> Option<Self> {
        (!less(&self.0, &other.0)).then(|| {
            subtract(&mut self.0, &other.0);
            self
        })
    }

    #[cfg_attr(target_arch = "arm", inline(never))]
    pub fn is_zero(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    #[cfg_attr(target_arch = "arm", inline(never))]
    fn double(&mut self) {
        let mut carry = 0;
        for word in &mut self.0 {
            (*word, carry) = (*word << 1 | carry, *word >> 63);
        }
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        let length = self
            .0
            .iter()
            .rposition(|&word| word != 0)
            .map_or(0, |top| top + 1);
        match self.0.get(..length) {
            Some([lower @ .., low, high]) => {
                let inexact = lower.iter().any(|&word| word != 0);
                let top = u128::from(*high) << 64 | u128::from(low | u64::from(inexact));
                libm::scalbn(top as f64, 64 * lower.len() as i32)
            }
            Some([word]) => *word as f64,
            _ => 0.0,
        }
    }

    /// The `f64` nearest to `self` / `divisor`, by long division; `None` if `divisor` is 0.
    /// Both need their top bit clear.
    pub fn over(mut self, mut divisor: Self) -> Option<f64> {
        let mut exponent = 0;
        while !less(&self.0, &divisor.0) {
            if divisor.is_zero() {
                return None;
            }
            divisor.double();
            exponent += 1;
        }
        let mut quotient = 0;
        while quotient >> 56 == 0 && !self.is_zero() {
            self.double();
            quotient <<= 1;
            exponent -= 1;
            if !less(&self.0, &divisor.0) {
                subtract(&mut self.0, &divisor.0);
                quotient |= 1;
            }
        }
        // A remainder sets the last bit, which lies below the ones that are kept.
        Some(f64::from_bits(
            Format::F64.nearest(quotient | u64::from(!self.is_zero()), exponent),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_native_arithmetic() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5_000 {
            let [a, b] = [(); 2].map(|()| random.u64(..1 << 53) >> random.u32(..53));
            let scale = words(random.u128(1..));
            let (left, right) = (Big::<4>::product(&[a], &scale), Big::product(&scale, &[b]));
            assert_eq!(left.over(right), (b != 0).then(|| a as f64 / b as f64));
            assert_eq!(
                left.minus(&right),
                a.checked_sub(b).map(|d| Big::product(&[d], &scale))
            );
            assert_eq!(left.plus(&right.0), Big::product(&[a + b], &scale));
            let product = u128::from(a) * u128::from(b);
            assert_eq!(
                Big::<4>::product(&[0, a], &[b]).to_f64(),
                product as f64 * 2f64.powi(64)
            );
        }
    }
}
