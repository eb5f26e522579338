//! Adds one evaluator's totals to another's, or takes them away.

use super::{MAX_ROWS, layout};
use crate::ErrorKind::{self, LabelsDiffer, NotASubset, OptionsDiffer, TooManyRows};
use crate::config::error::require;
use crate::config::settings::Settings;
use crate::metrics::{self, totals::Plan};
use crate::num::big;

/// The two evaluators' totals, if they measure the same thing.
fn open_both<'a>(
    state: &'a mut [u64],
    other: &'a [u64],
) -> Result<(Settings<'a>, &'a mut [u64], &'a [u64]), ErrorKind> {
    let ((config, totals, _), (other_config, other_totals)) =
        (layout::open_mut(state), layout::open(other));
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
        metrics::rows(totals).saturating_add(metrics::rows(other)) <= MAX_ROWS,
        TooManyRows,
    )?;
    // No total overflows into the next, so they can be added as one long number.
    big::add(totals, other);
    Ok(())
}

pub(super) fn subtract(state: &mut [u64], other: &[u64]) -> Result<(), ErrorKind> {
    let (settings, totals, other) = open_both(state, other)?;
    let (mut own, mut taken) = (&*totals, other);
    for width in metrics::plans(settings).flat_map(Plan::widths) {
        let pair = own.split_off(..width).zip(taken.split_off(..width));
        require(
            pair.is_some_and(|(own, taken)| !big::less(own, taken)),
            NotASubset,
        )?;
    }
    // Taking every row away must leave nothing.
    require(
        metrics::rows(totals) > metrics::rows(other) || totals.iter().eq(other),
        NotASubset,
    )?;
    big::subtract(totals, other);
    Ok(())
}
