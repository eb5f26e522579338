//! The bins of real-valued scores: one fixed grid, so that evaluators can be merged.
//!
//! It is fine where probabilities and logits are, and logarithmic towards 0, 1 and both
//! infinities. 0 and 1 have a bin each to themselves, since many models emit them exactly.

use crate::input::score::Keyed;
use crate::input::units::Units;

const ONE: i64 = 1_f64.to_bits() as i64;
const HALF: i64 = 0.5_f64.to_bits() as i64;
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
    /// The shares below the `f64` with these bits.
    #[inline(always)]
    const fn shares_below(&self, magnitude: i64) -> i32 {
        const fn beyond(place: i32, edge: i32) -> i32 {
            let distance = place - ((edge + 1023) << FINE_BITS);
            if distance > 0 { distance } else { 0 }
        }
        let place = (magnitude >> (52 - FINE_BITS)) as i32;
        let ([a, b, c, d, e], [ab, bc, cd, de]) = (self.edges, self.shares);
        let top = place - beyond(place, e);
        ab * beyond(top, a)
            + (bc - ab) * beyond(top, b)
            + (cd - bc) * beyond(top, c)
            + (de - cd) * beyond(top, d)
    }
}

const BELOW_ZERO: i32 = REGIONS[0].shares_below(INFINITY);
const BELOW_ONE: i32 =
    BELOW_ZERO + REGIONS[1].shares_below(INFINITY) + REGIONS[2].shares_below(INFINITY);
const ALL: u64 = (BELOW_ONE + REGIONS[3].shares_below(INFINITY)) as u64 + 1;

/// A number of bins, at least 5.
#[derive(Clone, Copy)]
pub(super) struct Grid(pub usize);

impl Grid {
    /// The bin of `score`. It never falls as the score rises.
    #[inline(always)]
    pub fn bin(self, score: f64) -> usize {
        let key = score.key();
        let [negative, small, near_one, large] = &REGIONS;
        // Each region's term is constant outside it, so that no branch depends on the score.
        let to_one = 1.0 - f64::from_bits(key.clamp(HALF, ONE) as u64);
        let shares = BELOW_ONE
            - negative.shares_below(-key.min(0))
            - (REGIONS[1].shares_below(INFINITY) - small.shares_below(key.max(0)))
            - near_one.shares_below(to_one.to_bits() as i64)
            + large.shares_below(key.max(0));
        let passed = [key >= 0, key > 0, key >= ONE, key > ONE].map(usize::from);
        (shares as u64 * (self.0 as u64 - 4) / ALL) as usize + passed.iter().sum::<usize>()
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
        for grid in [256, 1000, 2048].map(Grid) {
            assert_eq!(grid.bin(f64::NEG_INFINITY), 0);
            assert_eq!(grid.bin(f64::INFINITY), grid.0 - 1);
            for bin in 1..grid.0 {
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
        for grid in [256, 2048, 5000].map(Grid) {
            for bin in 0..grid.0 {
                checksum.update(&grid.lower_edge(bin).to_le_bytes());
            }
        }
        assert_eq!(checksum.finalize(), 3_144_693_169);
    }

    #[test]
    fn never_falls_as_the_score_rises() {
        let (mut random, grid) = (fastrand::Rng::with_seed(5), Grid(1 << 20));
        let mut scores = std::vec![0.0, 0.5, 1.0];
        for _ in 0..20_000 {
            let magnitude = f64::from_bits(random.u64(850 << 52..1070 << 52));
            scores.extend([magnitude, -magnitude, 1.0 - magnitude]);
        }
        scores.sort_by(f64::total_cmp);
        assert!(scores.iter().map(|&score| grid.bin(score)).is_sorted());
    }
}
