//! What a row adds to each family's totals, and how totals become a value.
//!
//! This file lays out the families' totals and hands questions to them. Rows come in through
//! `adder` or `bulk`, and each family has a file of its own.

mod adder;
pub(crate) mod average;
mod bulk;
pub(crate) mod catalog;
#[cfg_attr(not(feature = "curves"), allow(dead_code))]
pub(crate) mod curves;
pub(crate) mod five;
pub(crate) mod probabilities;
#[cfg(feature = "top-k")]
pub(crate) mod propensity;
pub(crate) mod ranking;
mod ranks;
pub(crate) mod row;
pub(crate) mod sets;
pub(crate) mod ties;
pub(crate) mod top_k;
pub(crate) mod totals;

use crate::config::error::require;
use crate::config::settings::{HAS_OPTIONS, Settings};
use crate::{Argument, ErrorKind, Families, Family, Metric};
pub(crate) use adder::{Adder, scratch_words};
pub(crate) use bulk::{
    BlockAdder, TALLIED_WORDS, add_tally, blocks_suffice, read_tallied, tally_suffices,
    tally_suffices_untied,
};
use catalog::Source;
use curves::{Histograms, trace::Order};
use totals::{Plan, Reading, Section, Shape, Total};

/// An evaluator's options, as the metrics read them.
pub(crate) struct Setup<'a> {
    pub settings: Settings<'a>,
    pub cutoffs: &'a [u32],
    pub propensities: &'a [f64],
    pub discount_sums: &'a [u64],
}

/// The families with totals of their own, in the order in which those are stored.
const STORED: [Family; 6] = [
    Family::Five,
    Family::Sets,
    Family::Ranking,
    Family::TopK,
    Family::Probabilities,
    Family::Curves,
];

fn plan(family: Family, settings: Settings) -> Plan {
    let shape = match family {
        _ if !settings.has(family) => Shape::default(),
        Family::Five => five::shape(settings),
        Family::Sets => sets::shape(settings),
        Family::Ranking => ranking::shape(),
        Family::TopK => top_k::shape(settings),
        Family::Probabilities => probabilities::shape(),
        Family::Curves => curves::shape(settings),
        Family::StandardErrors => Shape::default(),
    };
    Plan::new(shape, settings)
}

/// The totals begin with the number of rows and, where they have weights, the sum of those.
fn overall(settings: Settings) -> Plan {
    Plan::new(
        Shape {
            tallies: 1,
            counts: settings.weighted().into(),
            ..Shape::default()
        },
        settings,
    )
}

/// The plans of all the totals, in order.
pub(crate) fn plans(settings: Settings) -> impl Iterator<Item = Plan> {
    let stored = STORED
        .iter()
        .take(if HAS_OPTIONS { STORED.len() } else { 1 });
    core::iter::once(overall(settings)).chain(stored.map(move |&family| plan(family, settings)))
}

/// The words of all the totals. Saturates where the address space is too small.
pub(crate) fn total_words(settings: Settings) -> usize {
    plans(settings)
        .map(Plan::words)
        .fold(0, usize::saturating_add)
}

/// The rows that `totals` cover.
pub(crate) fn rows(totals: &[u64]) -> u64 {
    totals.first().copied().unwrap_or(0)
}

/// The weight of all rows, unless it is too small to read anything by.
fn weight(totals: &[u64], settings: Settings) -> Result<Total, ErrorKind> {
    if !settings.weighted() {
        return Ok(Total::from(&[rows(totals)]));
    }
    let overall = Section {
        words: totals,
        plan: overall(settings),
    };
    totals::accurate_weight(overall.count(0), rows(totals))
}

#[inline(always)]
fn section<'a>(family: Family, totals: &'a [u64], settings: Settings) -> Section<'a> {
    let earlier = 1 + STORED
        .iter()
        .take_while(|&&stored| stored != family)
        .count();
    let start: usize = plans(settings).take(earlier).map(Plan::words).sum();
    Section {
        words: totals.get(start..).unwrap_or_default(),
        plan: plan(family, settings),
    }
}

/// The totals of the curves family.
#[cfg(feature = "curves")]
pub(crate) fn histograms<'a>(
    totals: &'a [u64],
    settings: Settings<'a>,
) -> Result<Histograms<'a>, ErrorKind> {
    require(settings.has(Family::Curves), ErrorKind::FamilyNotEnabled)?;
    weight(totals, settings)?;
    Histograms::open(section(Family::Curves, totals, settings), settings)
}

/// What `totals` say of `metric`, at a label or cut-off if it takes one.
pub(crate) fn read<'a>(
    metric: Metric,
    at: Option<usize>,
    totals: &'a [u64],
    setup: &Setup,
) -> Result<Reading<'a>, ErrorKind> {
    let (settings, family) = (setup.settings, metric.family());
    require(settings.has(family), ErrorKind::FamilyNotEnabled)?;
    require(
        at.is_some() == (metric.argument() != Argument::None),
        ErrorKind::WrongArgument,
    )?;
    let at = at.unwrap_or(0);
    require(
        metric.argument() != Argument::Label || at < settings.labels(),
        ErrorKind::LabelOutOfRange,
    )?;

    let (rows, weight) = (rows(totals), weight(totals, settings)?);
    let section = section(family, totals, settings);

    let built = |family| Families::BUILT.contains(family);
    match metric.details().1 {
        Source::Five(measure) => Ok(five::read(measure, section, settings)),
        Source::Sets(measure) if built(Family::Sets) => {
            Ok(sets::read(measure, at, section, (rows, weight), settings))
        }
        Source::Ranking(measure) if built(Family::Ranking) => Ok(ranking::read(measure, section)),
        Source::TopK(measure) if built(Family::TopK) => top_k::read(measure, at, section, setup),
        Source::Probabilities(measure) if built(Family::Probabilities) => {
            probabilities::read(measure, section)
        }
        Source::Curves(average, area) if built(Family::Curves) => {
            Ok(Histograms::open(section, settings)?.read(average, area, at, Order::Tied))
        }
        _ => Err(ErrorKind::FamilyNotEnabled),
    }
}
