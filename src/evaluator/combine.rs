//! Adds one evaluator's totals to another's, or takes them away.

use super::layout;
use crate::ErrorKind::{self, LabelsDiffer, NotASubset, OptionsDiffer, TooManyRows};
use crate::MAX_ROWS;
use crate::config::error::require;
use crate::config::settings::Settings;
use crate::metrics::all;
use crate::num::big;
use crate::num::sure::Sure;

/// The two evaluators' totals, if they measure the same thing.
fn open_both<'a>(
    state: &'a mut [u64],
    other: &'a [u64],
) -> Result<(Settings<'a>, &'a mut [u64], &'a [u64]), ErrorKind> {
    let ((config, totals), (other_config, other_totals)) =
        (layout::open_totals(state), layout::open(other));
    require(
        config.settings.labels() == other_config.settings.labels(),
        LabelsDiffer,
    )?;
    require(config.words.iter().eq(other_config.words), OptionsDiffer)?;
    Ok((config.settings, totals, other_totals))
}

pub(super) fn merge(state: &mut [u64], other: &[u64]) -> Result<(), ErrorKind> {
    let (_, totals, other) = open_both(state, other)?;
    require(
        all::rows(totals).saturating_add(all::rows(other)) <= MAX_ROWS,
        TooManyRows,
    )?;
    // No total overflows into the next, so they can be added as one long number.
    big::add(totals, other);
    Ok(())
}

pub(super) fn subtract(state: &mut [u64], other: &[u64]) -> Result<(), ErrorKind> {
    let (settings, totals, other) = open_both(state, other)?;
    let (mut own, mut taken) = (&*totals, other);
    let mut is_within = |width| {
        let pair = own.split_off(..width).zip(taken.split_off(..width));
        pair.map(|(own, taken)| !big::less(own, taken)).sure()
    };
    require(
        all::all_ledgers(settings, |_, ledger| ledger.all_widths(&mut is_within)),
        NotASubset,
    )?;
    // Taking every row away must leave nothing.
    require(
        all::rows(totals) > all::rows(other) || totals.iter().eq(other),
        NotASubset,
    )?;
    big::subtract(totals, other);
    Ok(())
}
