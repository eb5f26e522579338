//! Metrics of the k best-scored labels, at several cut-offs at once.

use core::cmp::Reverse;

use super::Setup;
use super::row::{Row, label_of};
use super::ties::{Rules, chance_of_none};
use super::totals::{Reading, Section, Shape, Sink};
use crate::config::error::require;
use crate::config::settings::Settings;
use crate::kernel::Standing;
use crate::num::fraction::{self, PART, WHOLE};
use crate::num::heap::sort_by_key;
use crate::{Convention, ErrorKind, Result, Ties};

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
pub(crate) use Measure::*;

const MEANS: usize = 5;
const RATIOS: usize = 2;

/// The least propensity, which keeps a gain within 60 bits.
pub(crate) const MIN_PROPENSITY: f64 = 1.0 / (1 << 20) as f64;
const GAIN_UNIT: f64 = (1_u64 << 40) as f64;
/// The discounts of 2^24 ranks add up to less than 2^20, so their sums fit 64 bits.
const DISCOUNT_UNIT: f64 = (1_u64 << 43) as f64;
/// Further bits, for a discount that is shared among tied places.
const SHARED_BITS: u32 = 20;

pub(super) fn shape(settings: Settings) -> Shape {
    let ratios = if settings.has_propensities() {
        RATIOS
    } else {
        0
    };
    Shape {
        means: MEANS * settings.cutoff_count(),
        ratios: ratios * settings.cutoff_count(),
        ..Shape::default()
    }
}

/// Fills `sums[n - 1]` with the sum of the first n ranks' discounts, so that rows need no logarithm.
pub(crate) fn sum_discounts(sums: &mut [u64]) {
    let mut sum = 0;
    for (rank, slot) in (1..).zip(sums) {
        sum += (DISCOUNT_UNIT / libm::log2(f64::from(rank + 1)) + 0.5) as u64;
        *slot = sum;
    }
}

/// A relevant label, kept in scratch until the whole row is ranked: its standing, with the
/// label in place of the index, and a word of padding.
pub(crate) type Entry = [u32; 8];

pub(super) fn entry(standing: &Standing, row: &Row) -> Entry {
    let Standing {
        index,
        above,
        tied,
        before,
        relevant_above,
        relevant_tied,
        relevant_before,
    } = *standing;
    let label = row
        .cells
        .get(index as usize)
        .map_or(0, |&cell| label_of(cell) as u32);
    [
        label,
        above,
        tied,
        before,
        relevant_above,
        relevant_tied,
        relevant_before,
        0,
    ]
}

fn standing(entry: &Entry) -> Standing {
    let [
        index,
        above,
        tied,
        before,
        relevant_above,
        relevant_tied,
        relevant_before,
        _,
    ] = *entry;
    Standing {
        index,
        above,
        tied,
        before,
        relevant_above,
        relevant_tied,
        relevant_before,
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
        let (start, count) = standing
            .place(rule)
            .map_or((standing.above, standing.tied), |place| (place.rank - 1, 1));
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
    fn discount(&self, setup: &Setup) -> u128 {
        if self.inside == 0 {
            return 0;
        }
        let sum = ideal(setup, self.start + self.inside) - ideal(setup, self.start);
        if self.count > 1 {
            sum.div_ceil(self.count.into())
        } else {
            sum
        }
    }
}

/// The discounted gain of `hits` hits in the first places, with `SHARED_BITS` further bits.
fn ideal(setup: &Setup, hits: u32) -> u128 {
    let sum = setup.discount_sums.get((hits as usize).wrapping_sub(1));
    u128::from(sum.copied().unwrap_or(0)) << SHARED_BITS
}

/// How far down a row's ranking this family looks. The best propensity-scored sum takes every label.
pub(super) fn depth(setup: &Setup) -> usize {
    let deepest = setup
        .cutoffs
        .iter()
        .max()
        .filter(|_| !setup.settings.has_propensities());
    deepest.map_or(usize::MAX, |&k| k as usize)
}

/// `entries` are those of the row's `relevant` labels that lie within [`depth`], or more.
pub(super) fn add(
    sink: &mut Sink,
    entries: &mut [Entry],
    relevant: u32,
    rules: Rules,
    setup: &Setup,
) {
    for (index, &k) in setup.cutoffs.iter().enumerate() {
        let (mut hits, mut gain, mut any_hit) = (0, 0, 0);
        for standing in entries
            .iter()
            .map(standing)
            .filter(|standing| standing.above < k)
        {
            let places = Places::new(&standing, rules.top_k, k);
            hits += places.chance();
            gain += Places::new(&standing, rules.ndcg, k).discount(setup);
            any_hit = any_hit.max(match places.count {
                1 => WHOLE * u64::from(places.inside),
                _ if standing.relevant_before > 0 => 0,
                _ => WHOLE - chance_of_none(standing.tied, standing.relevant_tied, places.inside),
            });
        }
        let mut add =
            |measure: Measure, value| sink.add(index * MEANS + measure as usize, Some(value));
        add(Precision, fraction::mean(hits, k));
        add(Hit, any_hit);
        if relevant > 0 {
            let possible = relevant.min(k);
            add(Recall, fraction::mean(hits, relevant));
            add(RPrecision, fraction::mean(hits, possible));
            add(
                Ndcg,
                WHOLE.min((gain as f64 / ideal(setup, possible) as f64 * WHOLE as f64) as u64),
            );
        } else if setup.settings.convention() == Convention::ScikitLearn {
            add(Ndcg, 0);
        }
    }
    if setup.settings.has_propensities() && relevant > 0 {
        add_propensity_scored(sink, entries, rules.top_k, setup);
    }
}

fn add_propensity_scored(sink: &mut Sink, entries: &mut [Entry], rule: Ties, setup: &Setup) {
    let gain = |&[label, ..]: &Entry| {
        setup
            .propensities
            .get(label as usize)
            .map_or(0, |propensity| (GAIN_UNIT / propensity) as u64)
    };
    if matches!(rule, Ties::Worst | Ties::Best) {
        // These two bound every ordering, so among tied relevant labels they go by gain.
        sort_by_key(entries, |entry| {
            (
                standing(entry).above,
                if rule == Ties::Worst {
                    gain(entry)
                } else {
                    !gain(entry)
                },
            )
        });
        for (position, [.., relevant_above, _, relevant_before, _]) in (0..).zip(entries.iter_mut())
        {
            *relevant_before = position - *relevant_above;
        }
    }
    sort_by_key(entries, |entry| Reverse(gain(entry)));

    for (index, &k) in setup.cutoffs.iter().enumerate() {
        let (mut achieved, mut best) = ([0; RATIOS], [0; RATIOS]);
        for (position, entry) in (0..).zip(entries.iter()) {
            let gain = u128::from(gain(entry));
            let at_best = Places {
                start: position,
                count: 1,
                inside: u32::from(position < k),
            };
            for ([plain, discounted], places) in [
                (&mut achieved, Places::new(&standing(entry), rule, k)),
                (&mut best, at_best),
            ] {
                // Without 24 of their bits, 2^24 of these fit a sum.
                *plain += (gain * places.chance()) >> 24;
                *discounted += (gain * places.discount(setup)) >> 24;
            }
        }
        let ideal = ideal(setup, k.min(entries.len() as u32)) as f64
            / (DISCOUNT_UNIT * f64::from(1 << SHARED_BITS));
        let normalized = |sum: u128| (sum as f64 / ideal) as u128;
        sink.add_ratio(index * RATIOS, achieved[0].min(best[0]), best[0]);
        sink.add_ratio(
            index * RATIOS + 1,
            normalized(achieved[1].min(best[1])),
            normalized(best[1]),
        );
    }
}

pub(super) fn read<'a>(
    measure: Measure,
    k: usize,
    section: Section<'a>,
    setup: &Setup,
) -> Result<Reading<'a>, ErrorKind> {
    let index = setup
        .cutoffs
        .iter()
        .position(|&cutoff| cutoff as usize == k)
        .ok_or(ErrorKind::UnknownCutoff)?;
    let Some(ratio) = (measure as usize).checked_sub(MEANS) else {
        return Ok(Reading::Mean(
            section.mean(index * MEANS + measure as usize, WHOLE),
        ));
    };
    require(setup.settings.has_propensities(), ErrorKind::NoPropensities)?;
    Ok(section.ratio(index * RATIOS + ratio))
}
