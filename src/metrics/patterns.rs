//! Chooses, for each tie rule, the pattern of a short row that has its sums, and writes those into
//! a block.
//!
//! `max` and `worst` agree on all but the precisions of tied relevant labels, so they share one.

use super::block::Block;
use super::ranks::Demand;
use super::ties::{DEPTH_UNIT, exact_means};
use crate::Ties::{self, Best, First, Last, Max};
use crate::kernel::vector::patterns::{Lanes, Places, ROWS as GROUP, Sets};
use crate::num::fraction::{self, WHOLE};
use crate::num::sure::Sure;

/// Writes the sets of eight rows, from `first` on.
#[inline(always)]
pub(crate) fn write_sets<const ROWS: usize>(
    sets: &Sets,
    width: usize,
    block: &mut Block<ROWS>,
    first: usize,
) {
    put(&mut block.known.0, first, sets.missing, |missing| {
        width as u32 - missing
    });
    put(&mut block.relevant.0, first, sets.relevant, |count| count);
    put(&mut block.predicted.0, first, sets.predicted, |count| count);
    put(&mut block.hits.0, first, sets.hits, |count| count);
}

/// Writes their rankings. Gives a bit for each that needs its standings instead.
#[inline(always)]
pub(crate) fn write<const ROWS: usize>(
    places: &Places,
    sets: &Sets,
    width: usize,
    demand: &Demand,
    block: &mut Block<ROWS>,
    first: usize,
) -> Option<u32> {
    let Demand { needs, rules, .. } = *demand;
    let relevant = sets.relevant;
    let by_label = matches!(rules.coverage, First | Last).then(
        #[inline(always)]
        || places.by_label(rules.coverage == First),
    );
    let needs_best = rules.one_error == Best || needs.pairs || demand.has_expected();
    let best = if needs_best {
        places.best()
    } else {
        [0; GROUP]
    };
    let (worst, groups) = places.worst();
    let pattern = |rule: Ties| match (rule, by_label) {
        (Best, _) => best,
        (First | Last, Some(pattern)) => pattern,
        _ => worst,
    };
    let groups_of = |rule| {
        if rule == Max {
            groups
        } else {
            [u32::MAX; GROUP]
        }
    };

    if needs.sums {
        // No convention has one rule for coverage and another for average precision.
        let sums = places.sums(pattern(rules.coverage), groups_of(rules.coverage), relevant);
        let misordered = match rules.ranking_loss == rules.coverage {
            true => sums.misordered,
            false => places.misordered(pattern(rules.ranking_loss)),
        };
        put(
            &mut block.top_is_wrong.0,
            first,
            pattern(rules.one_error),
            |pattern| WHOLE * u64::from(pattern >> (width - 1) == 0),
        );
        put(&mut block.depth.0, first, sums.depth, |depth| {
            DEPTH_UNIT * u64::from(depth)
        });
        let rows = sets
            .missing
            .into_iter()
            .zip(relevant)
            .zip(misordered.into_iter().zip(sums.precisions));
        let shares = block.misordered.0.get_mut(first..first + GROUP)?;
        let slots = shares
            .iter_mut()
            .zip(block.precision.0.get_mut(first..first + GROUP)?);
        for ((share, precision), ((missing, relevant), (pairs, precisions))) in slots.zip(rows) {
            (*share, *precision) = exact_means(
                pairs,
                precisions,
                relevant,
                (width as u32).wrapping_sub(missing + relevant),
            );
        }
        if needs.pairs {
            let mut both = places.misordered(best);
            let at_worst = if rules.ranking_loss == Max {
                misordered
            } else {
                places.misordered(worst)
            };
            both.iter_mut()
                .zip(at_worst)
                .for_each(|(both, at_worst)| *both += at_worst);
            put(&mut block.expected_half_pairs.0, first, both, u64::from);
            put(&mut block.half_pairs.0, first, misordered, |pairs| {
                2 * u64::from(pairs)
            });
            put(&mut block.any_pair.0, first, misordered, |pairs| {
                WHOLE * u64::from(pairs > 0)
            });
            put(
                &mut block.precisions.0,
                first,
                sums.precisions,
                fraction::term_of_exact,
            );
        }
    }
    if needs.top_places > 0 {
        put(&mut block.top.0, first, pattern(rules.top_k), |pattern| {
            u64::from(pattern) << (64 - width)
        });
        put(&mut block.has_top.0, first, worst, |_| true);
    }

    let mut tied = 0;
    if demand.has_expected() {
        for (row, ((worst, best), groups)) in worst.into_iter().zip(best).zip(groups).enumerate() {
            tied |= u32::from((worst != best) | (worst & !groups != 0)) << row;
        }
    }
    Some(tied)
}

#[inline(always)]
fn put<T>(column: &mut [T], first: usize, lanes: Lanes, convert: impl Fn(u32) -> T) {
    for (slot, lane) in column
        .get_mut(first..first + GROUP)
        .sure()
        .iter_mut()
        .zip(lanes)
    {
        *slot = convert(lane);
    }
}
