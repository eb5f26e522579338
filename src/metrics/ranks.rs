//! One row's ranking, summed over its relevant labels: what the five and the other ranking
//! metrics are made of.

use super::row::Row;
use super::ties::{Rules, chance_of_none};
use crate::kernel::Standing;
use crate::num::fraction::{self, LCM, WHOLE};

/// 1, as a depth. A depth of 2^24 fits 64 bits, and an expected one keeps its fraction.
pub(crate) const DEPTH_UNIT: u64 = LCM << 20;

#[derive(Default)]
pub(crate) struct Ranks {
    /// The chance that the top label is relevant, as a row's value.
    pub top_is_relevant: u64,
    /// The last relevant label's rank, in `DEPTH_UNIT`.
    pub depth: u64,
    /// Twice the number of wrongly ordered pairs.
    pub half_pairs: u64,
    /// The same with every tied pair as half, whatever the tie rule.
    pub expected_half_pairs: u64,
    /// The chance that some pair is wrongly ordered, as a row's value.
    pub any_pair: u64,
    /// The sum of the precisions at the relevant labels' ranks, as terms.
    pub precisions: u128,
}

impl Ranks {
    #[inline]
    pub fn add(&mut self, standing: &Standing, rules: Rules) {
        let top_is_relevant = match standing.place(rules.one_error) {
            Some(place) => WHOLE * u64::from(place.hits == place.rank),
            None if standing.above == 0 => fraction::mean(
                fraction::term(standing.relevant_tied.into(), standing.tied),
                1,
            ),
            None => 0,
        };
        self.top_is_relevant = self.top_is_relevant.max(top_is_relevant);

        let depth = standing
            .place(rules.coverage)
            .map(|place| DEPTH_UNIT * u64::from(place.rank));
        self.depth = self
            .depth
            .max(depth.unwrap_or_else(|| expected_depth(standing)));

        let expected_half_pairs = 2 * standing.irrelevant_above() + standing.irrelevant_tied();
        let (half_pairs, any_pair) = match standing.place(rules.ranking_loss) {
            Some(place) => (
                2 * (place.rank - place.hits),
                WHOLE * u64::from(place.rank > place.hits),
            ),
            None => (expected_half_pairs, expected_any_pair(standing)),
        };
        self.expected_half_pairs += u64::from(expected_half_pairs);
        self.half_pairs += u64::from(half_pairs);
        self.any_pair = self.any_pair.max(any_pair);

        self.precisions += match standing.place(rules.average_precision) {
            Some(place) => fraction::term(place.hits.into(), place.rank),
            None if standing.relevant_before == 0 => expected_precisions(standing),
            None => 0,
        };
    }
}

/// The share of a row's relevant-irrelevant pairs that `half_pairs` halves make.
pub(crate) fn share_of_pairs(half_pairs: u64, row: &Row) -> u64 {
    fraction::mean(
        fraction::term(half_pairs, row.irrelevant()) / 2,
        row.relevant,
    )
}

/// The last of m relevant labels among n tied ones comes, on average, at m (n + 1) / (m + 1).
fn expected_depth(group: &Standing) -> u64 {
    let (n, m) = (u128::from(group.tied), u128::from(group.relevant_tied));
    DEPTH_UNIT * u64::from(group.above) + (u128::from(DEPTH_UNIT) * m * (n + 1) / (m + 1)) as u64
}

/// A group is in order only if nothing irrelevant is above it or among its first places.
/// Its first relevant label answers for it.
fn expected_any_pair(group: &Standing) -> u64 {
    match (group.irrelevant_above(), group.relevant_before) {
        (0, 0) => WHOLE - chance_of_none(group.tied, group.irrelevant_tied(), group.relevant_tied),
        (0, _) => 0,
        _ => WHOLE,
    }
}

/// The precisions of a whole group of n tied labels, m of them relevant. Each place holds a
/// relevant label with chance m / n; if it does, so does each earlier place of the group with
/// chance (m - 1) / (n - 1).
fn expected_precisions(group: &Standing) -> u128 {
    let (mut own, mut earlier) = (0, 0);
    for place in 0..group.tied {
        let reciprocal = u128::from(fraction::reciprocal(group.above + place + 1));
        own += reciprocal;
        earlier += reciprocal * u128::from(place);
    }
    let (n, m) = (
        u128::from(group.tied).max(1),
        u128::from(group.relevant_tied),
    );
    let if_relevant =
        own * u128::from(group.relevant_above + 1) + (earlier * (m - 1)).div_ceil((n - 1).max(1));
    (if_relevant * m).div_ceil(n)
}
