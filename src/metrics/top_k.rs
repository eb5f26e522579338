//! Metrics of the k best-scored labels, at several cut-offs at once.

use core::cmp::Reverse;
use core::hint::select_unpredictable;

use super::block::{Block, Column, or_left_out};
use super::family::{Meter, Needs, Question, Setup};
use super::ties::{Rules, chance_of_none};
use super::totals::ledger::Inventory;
use super::totals::section::Reading;
use super::totals::sink::{LEFT_OUT, Sink};
use crate::config::error::require;
use crate::config::settings::{Policy, Settings};
use crate::kernel::standing::Standing;
use crate::num::float::{from_small, truncate};
use crate::num::fraction::{self, PART, WHOLE};
use crate::num::heap::sort_by_key;
use crate::num::sure::Sure;
use crate::{Convention, ErrorKind, Ties};

pub(super) struct TopK;

/// The means in the order of a cut-off's totals, then its ratios.
#[derive(Clone, Copy)]
pub(crate) enum Measure {
    Precision,
    Recall,
    Ndcg,
    Hit,
    RPrecision,
    Psp,
    Psndcg,
}

pub(super) mod names {
    pub(crate) use super::Measure::*;
}
use names::*;

const MEANS: usize = 5;
const RATIOS: usize = 2;

/// With the least propensity, a gain fits 60 bits.
const GAIN_UNIT: f64 = (1_u64 << 40) as f64;
/// The discounts of 2^24 ranks add up to less than 2^20, so their sums fit 64 bits.
const DISCOUNT_UNIT: f64 = (1_u64 << 43) as f64;
/// Further bits, for a discount that is shared among tied places.
const SHARED_BITS: u32 = 20;

/// Fills `sums[n - 1]` with the sum of the first n ranks' discounts, so that rows need no logarithm.
pub(crate) fn sum_discounts(sums: &mut [u64]) {
    let mut sum = 0;
    for (rank, slot) in (1..).zip(sums) {
        sum += (DISCOUNT_UNIT / libm::log2(f64::from(rank + 1)) + 0.5) as u64;
        *slot = sum;
    }
}

/// The equally likely places of a relevant label: one, or under `expected` its whole group.
struct Places {
    /// The places before them.
    start: u32,
    count: u32,
    /// How many of them are in the top k.
    inside: u32,
}

impl Places {
    fn new(standing: &Standing, rule: Ties, k: u32) -> Self {
        let (start, count) = match rule {
            Ties::Expected => (standing.above, standing.tied),
            _ => (standing.place(rule).rank - 1, 1),
        };
        Self {
            start,
            count,
            inside: k.saturating_sub(start).min(count),
        }
    }

    /// The chance of being in the top k, as a term.
    fn chance(&self) -> u128 {
        if self.inside == self.count {
            PART.into()
        } else {
            fraction::term(self.inside.into(), self.count)
        }
    }

    /// The expected discount, with `SHARED_BITS` further bits.
    fn discount(&self, sums: &[u64]) -> u128 {
        if self.inside == 0 {
            return 0;
        }
        let sum = ideal(sums, self.start + self.inside) - ideal(sums, self.start);
        if self.count > 1 {
            sum.div_ceil(self.count.into())
        } else {
            sum
        }
    }
}

/// The discounted gain of `hits` hits in the first places, with `SHARED_BITS` further bits.
fn ideal(sums: &[u64], hits: u32) -> u128 {
    u128::from(discount_sum(sums, hits)) << SHARED_BITS
}

#[inline(always)]
fn discount_sum(sums: &[u64], places: u32) -> u64 {
    match places.checked_sub(1) {
        Some(last) => sums.get(last as usize).copied().sure(),
        None => 0,
    }
}

/// A discounted gain over the best possible, as a row's value.
#[inline(always)]
fn normalized(gain: f64, best: f64) -> u64 {
    WHOLE.min(truncate(gain / best * WHOLE as f64, 0))
}

/// What a row without a relevant label is worth in nDCG.
#[inline(always)]
fn empty_ndcg<P: Policy>(settings: Settings<P>) -> u64 {
    if settings.convention() == Convention::ScikitLearn {
        0
    } else {
        LEFT_OUT
    }
}

impl Meter for TopK {
    type Measure = Measure;

    const TAKES_STANDINGS: bool = true;

    #[inline(always)]
    fn inventory<P: Policy>(settings: Settings<P>) -> Inventory {
        Inventory {
            means: MEANS * settings.cutoff_count(),
            ratios: RATIOS * settings.cutoff_count() * usize::from(settings.has_propensities()),
            ..Inventory::default()
        }
    }

    #[inline(always)]
    fn declare<P: Policy>(setup: &Setup<P>, needs: &mut Needs) {
        needs.top_places = setup
            .cutoffs
            .iter()
            .fold(needs.top_places, |most, &k| most.max(k));
        // The best propensity-scored sum takes every label.
        needs.labels |= setup.settings.has_propensities();
    }

    #[inline(never)]
    fn add_standings<P: Policy>(
        sink: &mut Sink,
        standings: &mut [Standing],
        relevant: u32,
        setup: &Setup<P>,
    ) {
        let rules = Rules::of(setup.settings);
        for (index, &k) in setup.cutoffs.iter().enumerate() {
            let (mut hits, mut gain, mut any_hit) = (0, 0, 0);
            for standing in standings.iter().filter(|standing| standing.above < k) {
                let places = Places::new(standing, rules.top_k, k);
                hits += places.chance();
                gain += Places::new(standing, rules.ndcg, k).discount(setup.discount_sums);
                any_hit = any_hit.max(match places.count {
                    1 => WHOLE * u64::from(places.inside),
                    _ if standing.relevant_before > 0 => 0,
                    _ => {
                        WHOLE - chance_of_none(standing.tied, standing.relevant_tied, places.inside)
                    }
                });
            }
            let (possible, is_empty) = (relevant.min(k), relevant == 0);
            let ndcg = match is_empty {
                true => empty_ndcg(setup.settings),
                false => normalized(gain as f64, ideal(setup.discount_sums, possible) as f64),
            };
            let share = |count| or_left_out(count > 0, fraction::mean(hits, count));
            for (mean, value) in
                (index * MEANS..).zip([share(k), share(relevant), ndcg, any_hit, share(possible)])
            {
                sink.add(mean, &[value]);
            }
        }
        if setup.settings.has_propensities() && relevant > 0 {
            add_propensity_scored(sink, standings, rules.top_k, setup);
        }
    }

    /// The same values as `add_standings` gives, for rows in which each label has one place.
    #[inline(always)]
    fn add_block<P: Policy, const ROWS: usize>(
        sink: &mut Sink,
        block: &Block<ROWS>,
        setup: &Setup<P>,
    ) {
        if ROWS == 1 || !block.is_scored {
            return;
        }
        let (sums, if_empty) = (setup.discount_sums, empty_ndcg(setup.settings));
        let (mut hits, mut gains) = (
            Column::<u32, ROWS>::default(),
            Column::<u64, ROWS>::default(),
        );
        let deepest = setup
            .cutoffs
            .iter()
            .fold(1, |most, &k| k.max(most))
            .min(sums.len() as u32);
        let over_relevant = block.column(|row| fraction::reciprocal(block.relevant.at(row)));
        let at_best = block.column(|row| {
            discount_sum(sums, block.relevant.at(row).max(1).min(deepest)) as i64 as f64
        });
        let mut seen = 0;
        for (index, &k) in setup.cutoffs.iter().enumerate() {
            let places = k.min(u64::BITS).min(deepest);
            if places < seen {
                (hits, gains, seen) = Default::default();
            }
            for place in seen..places {
                let discount = discount_sum(sums, place + 1) - discount_sum(sums, place);
                for row in 0..block.len() {
                    let is_hit = block.top.at(row) << place >> 63;
                    hits.set(row, hits.at(row) + is_hit as u32);
                    gains.set(row, gains.at(row) + (discount & is_hit.wrapping_neg()));
                }
            }
            seen = places;
            let (first, over_k) = (index * MEANS, fraction::reciprocal(k));
            let share = |row, reciprocal: u64| {
                or_left_out(
                    block.has_top.at(row) & (reciprocal != 0),
                    fraction::share_by(hits.at(row), reciprocal),
                )
            };
            block.add_mean(sink, first + Precision as usize, |row| share(row, over_k));
            block.add_mean(sink, first + Recall as usize, |row| {
                share(row, over_relevant.at(row))
            });
            block.add_mean(sink, first + RPrecision as usize, |row| {
                share(
                    row,
                    select_unpredictable(block.relevant.at(row) < k, over_relevant.at(row), over_k),
                )
            });
            block.add_mean(sink, first + Hit as usize, |row| {
                or_left_out(block.has_top.at(row), WHOLE * u64::from(hits.at(row) > 0))
            });
            let at_k = discount_sum(sums, k.min(deepest)) as f64;
            block.add_mean(
                sink,
                first + Ndcg as usize,
                #[inline(always)]
                |row| {
                    let best =
                        select_unpredictable(block.relevant.at(row) < k, at_best.at(row), at_k);
                    let ndcg = normalized(from_small(gains.at(row)), best);
                    or_left_out(
                        block.has_top.at(row),
                        select_unpredictable(block.relevant.at(row) == 0, if_empty, ndcg),
                    )
                },
            );
        }
    }

    fn read<'a>(measure: Measure, question: Question<'a, '_>) -> Result<Reading<'a>, ErrorKind> {
        let Question {
            at: k,
            section,
            setup,
            ..
        } = question;
        let index = setup
            .cutoffs
            .iter()
            .position(|&cutoff| cutoff as usize == k);
        let index = index.ok_or(ErrorKind::UnknownCutoff)?;
        let Some(ratio) = (measure as usize).checked_sub(MEANS) else {
            return Ok(Reading::Mean(
                section.mean(index * MEANS + measure as usize, WHOLE),
            ));
        };
        require(setup.settings.has_propensities(), ErrorKind::NoPropensities)?;
        Ok(section.ratio(index * RATIOS + ratio))
    }
}

fn add_propensity_scored<P>(
    sink: &mut Sink,
    standings: &mut [Standing],
    rule: Ties,
    setup: &Setup<P>,
) {
    let gain = |standing: &Standing| {
        let propensity = setup.propensities.get(standing.column as usize);
        propensity
            .map(|propensity| (GAIN_UNIT / propensity) as u64)
            .sure()
    };
    if matches!(rule, Ties::Worst | Ties::Best) {
        // These two bound every ordering, so among tied relevant labels they go by gain.
        sort_by_key(standings, |standing| {
            (
                standing.above,
                if rule == Ties::Worst {
                    gain(standing)
                } else {
                    !gain(standing)
                },
            )
        });
        for (position, standing) in (0..).zip(standings.iter_mut()) {
            standing.relevant_before = position - standing.relevant_above;
        }
    }
    sort_by_key(standings, |standing| Reverse(gain(standing)));

    for (index, &k) in setup.cutoffs.iter().enumerate() {
        let (mut achieved, mut best) = ([0; RATIOS], [0; RATIOS]);
        for (position, standing) in (0..).zip(standings.iter()) {
            let gain = u128::from(gain(standing));
            let at_best = Places {
                start: position,
                count: 1,
                inside: u32::from(position < k),
            };
            for ([plain, discounted], places) in [
                (&mut achieved, Places::new(standing, rule, k)),
                (&mut best, at_best),
            ] {
                // Without 24 of their bits, 2^24 of these fit a sum.
                *plain += (gain * places.chance()) >> 24;
                *discounted += (gain * places.discount(setup.discount_sums)) >> 24;
            }
        }
        let ideal = ideal(setup.discount_sums, k.min(standings.len() as u32)) as f64
            / (DISCOUNT_UNIT * f64::from(1 << SHARED_BITS));
        let scaled = |sum: u128| (sum as f64 / ideal) as u128;
        sink.add_ratio(index * RATIOS, 0, achieved[0].min(best[0]), best[0]);
        sink.add_ratio(
            index * RATIOS + 1,
            0,
            scaled(achieved[1].min(best[1])),
            scaled(best[1]),
        );
    }
}
