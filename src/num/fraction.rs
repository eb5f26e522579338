//! How a row's fractions become integers. Every kernel and every stored snapshot follows this.
//!
//! To divide by `d`, multiply by `reciprocal(d)` = ⌈`PART` / `d`⌉. A row's value is a mean of
//! fractions, so it takes two such steps; the product is cut to units of 1 / `WHOLE` and capped
//! at 1. Three things follow:
//!
//! - `PART` is a multiple of 1 to 16, so nothing is rounded in rows of up to 16 labels.
//! - 0 and 1 are always exact: reciprocals err upwards, and the cap takes that back.
//! - Otherwise the error is below 2^-62 plus `labels` x 2^-58 of the value: 6e-11 at most.

/// The least common multiple of 1 to 16.
pub(crate) const LCM: u64 = 720_720;

/// The most labels of a row in which every fraction is a whole multiple of 1 / `LCM`.
pub(crate) const EXACT_LABELS: usize = 16;

/// 1, as a term of a row's sum.
pub(crate) const PART: u64 = LCM << 40;

/// 1, as a row's value: `PART` squared, less `DROPPED_BITS`.
pub(crate) const WHOLE: u64 = (LCM * LCM) << 24;

const DROPPED_BITS: u32 = 56;

/// ⌈`PART` / `divisor`⌉ for a divisor of up to 2^25, and 0 for 0.
#[cfg(target_pointer_width = "64")]
#[inline]
pub(crate) fn reciprocal(divisor: u32) -> u64 {
    static SMALL: [u64; 1025] = {
        let mut table = [0; 1025];
        let mut rest = table.as_mut_slice();
        while let [smaller @ .., last] = rest {
            *last = reciprocal_by_division(smaller.len() as u32);
            rest = smaller;
        }
        table
    };
    match SMALL.get(divisor as usize) {
        Some(&known) => known,
        None => reciprocal_by_division(divisor),
    }
}

#[cfg(not(target_pointer_width = "64"))]
pub(crate) use reciprocal_by_digits as reciprocal;

#[cfg(any(test, target_pointer_width = "64"))]
const fn reciprocal_by_division(divisor: u32) -> u64 {
    match (PART - 1).checked_div(divisor as u64) {
        Some(floor) => floor + 1,
        None => 0,
    }
}

/// Long division in 32-bit steps, which spares a small core the 64-bit division routine.
#[cfg(any(test, not(target_pointer_width = "64")))]
#[inline(never)]
pub(crate) fn reciprocal_by_digits(divisor: u32) -> u64 {
    const DIGIT_BITS: u32 = 7;
    const LOW_BITS: u32 = 4 * DIGIT_BITS;
    const HIGH: u32 = (PART >> LOW_BITS) as u32;
    if divisor == 0 {
        return 0;
    }
    let (high, mut rest, mut low) = (HIGH / divisor, HIGH % divisor, 0);
    if rest != 0 {
        for _ in 0..LOW_BITS / DIGIT_BITS {
            rest <<= DIGIT_BITS;
            low = (low << DIGIT_BITS) | (rest / divisor);
            rest %= divisor;
        }
        low += u32::from(rest != 0);
    }
    (u64::from(high) << LOW_BITS) + u64::from(low)
}

/// `numerator` / `divisor`, in units of 1 / `PART`.
#[inline]
pub(crate) fn term(numerator: u64, divisor: u32) -> u128 {
    u128::from(numerator) * u128::from(reciprocal(divisor))
}

/// The mean of `count` terms of at most 1 each, from their `sum`, in units of 1 / `WHOLE`.
#[cfg_attr(target_pointer_width = "64", inline)]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn mean(sum: u128, count: u32) -> u64 {
    ((sum.wrapping_mul(reciprocal(count).into()) >> DROPPED_BITS) as u64).min(WHOLE)
}

/// A single fraction of at most 1 as a row's value: the [`mean`] of one [`term`].
#[inline]
pub(crate) fn share(numerator: u32, divisor: u32) -> u64 {
    // The term leaves four bits free, so the product can be cut at a word's edge.
    const FREE_BITS: u32 = 4;
    let term = (u64::from(numerator) << FREE_BITS) * reciprocal(divisor);
    let product = u128::from(term) * u128::from(PART << (u64::BITS - DROPPED_BITS - FREE_BITS));
    // Only a fraction of 1 can need the cap.
    core::hint::select_unpredictable(numerator == divisor, WHOLE, (product >> u64::BITS) as u64)
}

/// `LCM` / n, for n from 1 to 16, at n modulo 16.
pub(crate) const SHARES: [u32; 16] = {
    let mut shares = [LCM as u32 / 16; 16];
    let mut rest = shares.as_mut_slice();
    while let [smaller @ .., last] = rest
        && !smaller.is_empty()
    {
        *last = LCM as u32 / smaller.len() as u32;
        rest = smaller;
    }
    shares
};

/// 1 / `divisor` in units of 1 / `LCM`, for a divisor from 1 to `EXACT_LABELS`.
#[inline]
pub(crate) fn exact_share(divisor: u32) -> u32 {
    SHARES
        .get(divisor as usize % SHARES.len())
        .map_or(0, |&share| share)
}

/// What [`mean`] gives where nothing is rounded, from the same value in units of 1 / `LCM`².
#[inline]
pub(crate) fn from_exact(value: u64) -> u64 {
    value * (WHOLE / (LCM * LCM))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_a_reciprocal_rounds_up() {
        let sparse = (1 << 16..1 << 25).step_by(997);
        for divisor in (1..1 << 16).chain(sparse).chain((1 << 25) - 999..=1 << 25) {
            let wanted = PART.div_ceil(divisor.into());
            assert_eq!(reciprocal(divisor), wanted, "{divisor}");
            assert_eq!(reciprocal_by_digits(divisor), wanted, "{divisor}");
        }
        assert_eq!((reciprocal(0), reciprocal_by_digits(0)), (0, 0));
    }

    #[test]
    fn a_share_is_the_mean_of_one_term() {
        for divisor in (1..2000).chain((1 << 25) - 99..=1 << 25) {
            for numerator in [0, 1, divisor / 3, divisor - 1, divisor] {
                assert_eq!(
                    share(numerator, divisor),
                    mean(term(numerator.into(), divisor), 1)
                );
            }
        }
    }
}
