//! Adds dense rows to the sets family, and to the five beside it, a block of rows at a time.

use super::layout;
use super::update::{check_room, dense_rows, subtracting};
use crate::config::settings::Settings;
use crate::input::batch::Grid;
use crate::input::score::Key;
use crate::kernel::{self, BLOCK_ROWS, Overlap, Prediction, Tally};
use crate::metrics::{self, BlockAdder};
use crate::{Family, Score};

/// What a batch has beside its truth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cells {
    Scores,
    Predictions,
}

/// Adds all the rows if it can. If not, nothing has changed, and the row-by-row path will either
/// add them or say what is wrong.
#[inline(always)]
pub(super) fn try_add<S: Score>(
    state: &mut [u64],
    rows: usize,
    truth: Grid<u8>,
    cells: Grid<S>,
    kind: Cells,
) -> bool {
    (const { cfg!(feature = "sets") && kernel::HAS_VECTORS })
        && metrics::blocks_suffice(Settings::of(state), kind == Cells::Scores)
        && add_all(state, rows, truth, cells, kind)
}

#[inline(never)]
fn add_all<S: Score>(
    state: &mut [u64],
    rows: usize,
    truth: Grid<u8>,
    cells: Grid<S>,
    kind: Cells,
) -> bool {
    let (config, totals, scratch) = layout::open_mut(state);
    let (settings, labels) = (config.settings, config.settings.labels());
    let cut = S::Key::narrow(config.cut(S::TYPE));
    let decision = match kind {
        Cells::Scores => Prediction::AtLeast(cut),
        Cells::Predictions => Prediction::Given,
    };
    let mut overlaps = [Overlap::default(); BLOCK_ROWS];
    let mut add_block = |totals: &mut [u64], start: usize| {
        let range = start..rows.min(start.saturating_add(BLOCK_ROWS));
        let overlaps = overlaps.get_mut(..range.len())?;
        let block = dense_rows(truth, cells, labels, range);
        let mut tally = (kind == Cells::Scores && settings.has(Family::Five)).then(Tally::default);
        if let Some(tally) = &mut tally {
            kernel::tally(&block, cut, scratch, tally).then_some(())?;
        }
        let mut adder = BlockAdder::new(totals, settings);
        kernel::count_outcomes(
            &block,
            decision,
            scratch,
            overlaps,
            adder.outcomes_by_label(),
        )?;
        adder.add(overlaps, tally.as_ref());
        Some(())
    };
    let starts = |end| (0..end).step_by(BLOCK_ROWS);
    if check_room(totals, rows).is_err() {
        return false;
    }
    let Some(added) = starts(rows).find(|&start| add_block(totals, start).is_none()) else {
        return true;
    };
    if added > 0 {
        subtracting(totals, |totals| {
            starts(added).try_for_each(|start| add_block(totals, start))
        });
    }
    false
}
