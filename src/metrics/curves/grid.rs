//! The bins of real-valued scores: one fixed grid, so that evaluators can be merged.
//!
//! It is fine where probabilities and logits are, and logarithmic towards 0, 1 and both
//! infinities. 0 and 1 have a bin each to themselves, since many models emit them exactly.

use crate::input::units::Units;

const ONE: i64 = 1_f64.to_bits() as i64;
const INFINITY: i64 = f64::INFINITY.to_bits() as i64;

/// Each octave is cut into 2^`FINE_BITS` equal parts, of which bins are made.
const FINE_BITS: u32 = 16;

/// How a range of magnitudes is divided: each octave from 2^`edges[i]` up to 2^`edges[i + 1]`
/// gets `shares[i]`. Two shares make about one bin of the default 2048.
struct Region {
    edges: [i32; 5],
    shares: [i32; 4],
}

/// In the order of the scores, each with the magnitude that it divides.
const REGIONS: [Region; 4] = [
    // Below 0: -x.
    Region {
        edges: [-32, -10, -2, 5, 32],
        shares: [2, 24, 96, 4],
    },
    // Below 1/2: x.
    Region {
        edges: [-160, -29, -20, -4, -1],
        shares: [1, 96, 40, 96],
    },
    // Below 1: 1 - x.
    Region {
        edges: [-53, -28, -12, -4, -1],
        shares: [2, 20, 24, 80],
    },
    // From 1: x.
    Region {
        edges: [0, 3, 5, 8, 32],
        shares: [112, 56, 16, 2],
    },
];

impl Region {
    /// The shares below a [`place`].
    #[inline(always)]
    const fn shares_below(&self, place: i32) -> i32 {
        /// `shares` for each place from this edge up to `top`.
        const fn from(edge: i32, top: i32, shares: i32) -> i32 {
            let edge = (edge + 1023) << FINE_BITS;
            shares
                .wrapping_mul(if top > edge { top } else { edge })
                .wrapping_sub(shares.wrapping_mul(edge))
        }
        let ([a, b, c, d, e], [ab, bc, cd, de]) = (self.edges, self.shares);
        let top = if place < (e + 1023) << FINE_BITS {
            place
        } else {
            (e + 1023) << FINE_BITS
        };
        from(a, top, ab) + from(b, top, bc - ab) + from(c, top, cd - bc) + from(d, top, de - cd)
    }
}

/// The exponent and the first `FINE_BITS` of a number's magnitude.
#[inline(always)]
const fn place(number: f64) -> i32 {
    (number.to_bits() << 1 >> (53 - FINE_BITS)) as i32
}

const LAST_PLACE: i32 = place(f64::INFINITY);
const BELOW_ZERO: i32 = REGIONS[0].shares_below(LAST_PLACE);
const BELOW_ONE: i32 =
    BELOW_ZERO + REGIONS[1].shares_below(LAST_PLACE) + REGIONS[2].shares_below(LAST_PLACE);
const ALL: u64 = (BELOW_ONE + REGIONS[3].shares_below(LAST_PLACE)) as u64 + 1;

/// The fraction bits of [`Grid::per_share`], which then errs upwards by less than 1 / `ALL`².
const BITS: u32 = 57;
const _: () = assert!(ALL * ALL < 1 << BITS);

#[derive(Clone, Copy)]
pub(super) struct Grid {
    per_share: u64,
}

impl Grid {
    /// Of at least 5 bins.
    #[inline]
    pub fn new(bins: usize) -> Self {
        Self {
            per_share: ((bins as u128 - 4) << BITS).div_ceil(ALL.into()) as u64,
        }
    }

    /// The bin of each of `scores`, none of which is -0. It never falls as the score rises.
    ///
    /// Each region's term is constant outside it, so that no branch depends on a single score.
    #[inline(always)]
    pub fn bins(self, scores: &[f64], bins: &mut [u32], spare: &mut [u32]) {
        let ([negative, small, near_one, large], one) = (&REGIONS, (ONE >> 32) as i32);
        let mut greatest = 0;
        // The floats first, so that the later loops have only narrow lanes.
        for ((top, shares), &score) in bins.iter_mut().zip(spare.iter_mut()).zip(scores) {
            let at_least_half = if score > 0.5 { score } else { 0.5 };
            *shares = place(
                1.0 - if at_least_half < 1.0 {
                    at_least_half
                } else {
                    1.0
                },
            ) as u32;
            // Its sign and place, and a last bit for any beyond those.
            *top = (score.to_bits() >> 32) as u32 | u32::from(score.to_bits() as u32 != 0);
        }
        for (&top, shares) in bins.iter().zip(spare.iter_mut()) {
            let below_one = small.shares_below(top as i32 >> (20 - FINE_BITS))
                - near_one.shares_below(*shares as i32);
            *shares = (BELOW_ONE - small.shares_below(LAST_PLACE) + below_one) as u32;
            greatest = greatest.max(top);
        }
        // Probabilities need no more.
        for (&top, shares) in bins
            .iter()
            .zip(spare.iter_mut())
            .take(if greatest > one as u32 { usize::MAX } else { 0 })
        {
            let (above, below) = (
                top as i32 >> (20 - FINE_BITS),
                (top ^ 1 << 31) as i32 >> (20 - FINE_BITS),
            );
            *shares = shares
                .wrapping_add_signed(large.shares_below(above) - negative.shares_below(below));
        }
        let (high, low) = (
            u64::from((self.per_share >> 32) as u32),
            self.per_share & 0xffff_ffff,
        );
        for (bin, &shares) in bins.iter_mut().zip(&*spare) {
            let (shares, top) = (u64::from(shares), *bin as i32);
            let passed = u32::from(top >= 0)
                + u32::from(top > 0)
                + u32::from(top >= one)
                + u32::from(top > one);
            *bin = ((shares * high + ((shares * low) >> 32)) >> (BITS - 32)) as u32 + passed;
        }
    }

    fn bin(self, score: f64) -> usize {
        let (score, mut bin) = (
            if score.abs().to_bits() == 0 {
                0.0
            } else {
                score
            },
            0,
        );
        self.bins(&[score], core::slice::from_mut(&mut bin), &mut [0]);
        bin as usize
    }

    /// The bins that hold a single score.
    pub fn single_scores(self) -> [usize; 2] {
        [self.bin(0.0), self.bin(1.0)]
    }

    /// The lowest score of a bin.
    pub fn lower_edge(self, bin: usize) -> f64 {
        let real = |key| Units::Float(crate::num::float::Format::F64).real(key);
        let (mut low, mut high) = (-INFINITY, INFINITY);
        while low < high {
            let middle = (low & high) + ((low ^ high) >> 1);
            if self.bin(real(middle)) >= bin {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        real(low)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bin_begins_where_the_one_before_ends() {
        for (bins, grid) in [256, 1000, 2048].map(|bins| (bins, Grid::new(bins))) {
            assert_eq!(grid.bin(f64::NEG_INFINITY), 0);
            assert_eq!(grid.bin(f64::INFINITY), bins - 1);
            for bin in 1..bins {
                let edge = grid.lower_edge(bin);
                assert!(grid.bin(edge.next_down()) < bin && grid.bin(edge) >= bin);
            }
            for (score, bin) in [0_f64, 1.0].into_iter().zip(grid.single_scores()) {
                assert_eq!(grid.lower_edge(bin), score);
                assert!(grid.bin(score.next_up()) > bin);
            }
        }
    }

    /// Stored snapshots count by these bins. The checksum is that of format version 1.
    #[test]
    fn no_bin_has_moved() {
        let mut checksum = crc32fast::Hasher::new();
        for (bins, grid) in [256, 2048, 5000].map(|bins| (bins, Grid::new(bins))) {
            for bin in 0..bins {
                checksum.update(&grid.lower_edge(bin).to_le_bytes());
            }
        }
        assert_eq!(checksum.finalize(), 3_144_693_169);
    }

    #[test]
    fn never_falls_as_the_score_rises() {
        let (mut random, grid) = (fastrand::Rng::with_seed(5), Grid::new(1 << 20));
        let mut scores = std::vec![0.0, 0.5, 1.0];
        for _ in 0..20_000 {
            let magnitude = f64::from_bits(random.u64(850 << 52..1070 << 52));
            scores.extend([magnitude, -magnitude, 1.0 - magnitude]);
        }
        scores.sort_by(f64::total_cmp);
        assert!(scores.iter().map(|&score| grid.bin(score)).is_sorted());
    }
}
