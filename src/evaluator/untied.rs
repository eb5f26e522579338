//! Adds dense rows to the five under any tie rule. The rules differ only where a relevant label
//! ties, so the kernel takes the rows between those, and the row-by-row path the rest.

use super::layout;
use super::update::{KERNEL_CELLS, add_dense_rows, check_room, dense_rows};
use crate::config::settings::Settings;
use crate::input::batch::Grid;
use crate::input::score::Key;
use crate::kernel::{self, DenseRows, Tally};
use crate::metrics::{self, TALLIED_WORDS};
use crate::{ErrorKind, Result, Score};

/// A run of fewer untied rows than this was not worth the attempt.
const SHORT_RUN: usize = 4;

/// The most rows that go one by one before the kernel is tried again.
const LONGEST_PAUSE: usize = 256;

/// Adds `rows` rows, all of them or none, where [`metrics::tally_suffices_untied`].
#[inline(never)]
pub(super) fn add<S: Score>(
    state: &mut [u64],
    rows: usize,
    truth: Grid<u8>,
    scores: Grid<S>,
) -> Result<()> {
    let labels = Settings::of(state).labels();
    let block_of = |rows| dense_rows(truth, scores, labels, rows);
    let most = KERNEL_CELLS / labels.max(1) as u64;
    let before = *totals(state)?;
    check_room(&before, rows)?;
    let (mut next, mut pause) = (0, 1);
    while next < rows {
        let end = next + most.min((rows - next) as u64) as usize;
        let run = add_run(state, &block_of(next..end));
        pause = match run {
            Some(SHORT_RUN..) => 1,
            Some(_) => LONGEST_PAUSE.min(2 * pause),
            // There is a fault ahead, and only single rows can say where.
            None => rows - next,
        };
        next += run.unwrap_or(0);
        if next == rows {
            break;
        }
        let tied = next..rows.min(next + pause);
        if let Err(error) = add_dense_rows(state, &block_of(tied.clone())) {
            *totals(state)? = before;
            return Err(error.in_row(next + error.row().unwrap_or(0)));
        }
        next = tied.end;
    }
    Ok(())
}

fn totals(state: &mut [u64]) -> Result<&mut [u64; TALLIED_WORDS], ErrorKind> {
    let (_, totals, _) = layout::open_mut(state);
    totals.first_chunk_mut().ok_or(ErrorKind::NotInitialized)
}

/// Adds the untied rows that `block` begins with, and gives their number. Adds none at a fault.
fn add_run<S: Score>(state: &mut [u64], block: &DenseRows<S>) -> Option<usize> {
    let (config, totals, scratch) = layout::open_mut(state);
    let (settings, cut) = (config.settings, S::Key::narrow(config.cut(S::TYPE)));
    let mut tally = Tally::default();
    let run = kernel::tally_untied(block, cut, scratch, &mut tally)?;
    let totals = totals.first_chunk_mut()?;
    metrics::add_tally(totals, &tally, run, block.labels, settings.convention());
    Some(run)
}
