//! Adds rows to the totals, all of them or none.
//!
//! Dense rows under plain options go through a kernel in bulk. Everything else goes row by row.
//! Every way gives the same totals.

use core::ops::Range;

use super::blocks::{self, Cells};
use super::decode::Decoder;
use super::{MAX_ROWS, layout, untied};
use crate::config::error::require;
use crate::config::settings::{HAS_OPTIONS, Settings};
use crate::input::batch::{Grid, ScoreLayout, SetLayout};
use crate::input::score::Key;
use crate::kernel::{self, DenseRows, Tally};
use crate::metrics::ties::Rules;
use crate::metrics::totals::row_weight;
use crate::metrics::{self, Adder};
use crate::{Batch, Error, ErrorKind, LabelSets, Result, Score};

/// The most cells that one call of a kernel takes, so that its counters can be narrow.
pub(super) const KERNEL_CELLS: u64 = 1 << 32;

/// Adds a batch of any form.
pub(super) fn add_batch<S: Score>(state: &mut [u64], batch: &Batch<S>) -> Result<()> {
    batch.check(Settings::of(state).labels())?;
    match (
        batch.truth.0,
        batch.scores.map(|scores| scores.0),
        batch.predictions,
        batch.weights,
    ) {
        (SetLayout::Bytes(truth), Some(ScoreLayout::Dense(scores)), None, None) => {
            add_dense(state, batch.rows, truth, scores)
        }
        (SetLayout::Bytes(truth), None, Some(LabelSets(SetLayout::Bytes(predictions))), None)
            if blocks::try_add(state, batch.rows, truth, predictions, Cells::Predictions) =>
        {
            Ok(())
        }
        _ => add_rows(state, batch.rows, batch.weights, &|decoder, row| {
            decoder.any(batch, row)
        }),
    }
}

/// Adds truth bytes and dense scores, whose lengths fit `rows`.
#[inline(always)]
pub(super) fn add_dense<S: Score>(
    state: &mut [u64],
    rows: usize,
    truth: Grid<u8>,
    scores: Grid<S>,
) -> Result<()> {
    let labels = Settings::of(state).labels();
    let block_of = |rows| dense_rows(truth, scores, labels, rows);
    let Some((config, totals, scratch)) = layout::open_tallied(state) else {
        require(HAS_OPTIONS, ErrorKind::NotInitialized)?;
        if blocks::try_add(state, rows, truth, scores, Cells::Scores) {
            return Ok(());
        }
        if const { HAS_OPTIONS && kernel::HAS_VECTORS }
            && metrics::tally_suffices_untied(Settings::of(state))
        {
            return untied::add(state, rows, truth, scores);
        }
        return add_dense_rows(state, &block_of(0..rows));
    };
    if rows == 0 {
        return Ok(());
    }
    check_room(totals, rows)?;
    let cut = S::Key::narrow(config.cut(S::TYPE));
    let (mut tally, mut start) = (empty_tally(), 0);
    while start < rows {
        let end = if usize::BITS <= 32 || ((rows - start) * labels) as u64 <= KERNEL_CELLS {
            rows
        } else {
            start + (KERNEL_CELLS / labels.max(1) as u64) as usize
        };
        let block = block_of(start..end);
        if !kernel::tally(&block, cut, scratch, &mut tally) {
            return Err(find_fault(&block, start));
        }
        start = end;
    }
    metrics::add_tally(totals, &tally, rows, labels, config.settings.convention());
    Ok(())
}

/// Some of a batch's rows, as the kernels take them.
#[inline(always)]
pub(super) fn dense_rows<'a, S>(
    truth: Grid<'a, u8>,
    scores: Grid<'a, S>,
    labels: usize,
    rows: Range<usize>,
) -> DenseRows<'a, S> {
    DenseRows {
        rows: rows.len(),
        labels,
        truth: truth.span(rows.clone(), labels),
        truth_stride: truth.stride(labels),
        scores: scores.span(rows, labels),
        score_stride: scores.stride(labels),
    }
}

#[inline(always)]
fn empty_tally() -> Tally {
    let mut tally = Tally::default();
    if cfg!(target_arch = "riscv32") {
        // One opaque field turns a `memset` of 60 instructions into 15 stores.
        tally.wrong_cells = core::hint::black_box(0_u32).into();
    }
    tally
}

#[inline(always)]
fn row_of<'a, S>(block: &DenseRows<'a, S>, row: usize) -> (&'a [u8], &'a [S]) {
    fn cut<T>(cells: &[T], stride: usize, row: usize, labels: usize) -> &[T] {
        Grid { cells, stride }.row(row, labels)
    }
    (
        cut(block.truth, block.truth_stride, row, block.labels),
        cut(block.scores, block.score_stride, row, block.labels),
    )
}

/// Out of line, so that the kernel's path does not pay for its stack.
#[inline(never)]
pub(super) fn add_dense_rows<S: Score>(state: &mut [u64], block: &DenseRows<S>) -> Result<()> {
    add_rows(state, block.rows, None, &|decoder, row| {
        let (truth, scores) = row_of(block, row);
        decoder.dense(truth, scores)
    })
}

/// The first fault in a block that a kernel has refused, and that begins at row `start`.
#[cold]
#[inline(never)]
fn find_fault<S: Score>(block: &DenseRows<S>, start: usize) -> Error {
    for row in 0..block.rows {
        let (truth, scores) = row_of(block, row);
        if let Some(label) = truth.iter().position(|&byte| byte > 1) {
            return ErrorKind::InvalidTruth.in_column(label).in_row(start + row);
        }
        if let Some(label) = scores.iter().position(|score| score.is_nan()) {
            return ErrorKind::NanScore.in_column(label).in_row(start + row);
        }
    }
    // The fault is gone: another thread has changed the input.
    ErrorKind::InvalidTruth.into()
}

pub(super) fn check_room(totals: &[u64], rows: usize) -> Result<(), ErrorKind> {
    require(
        (rows as u64) <= MAX_ROWS && metrics::rows(totals) <= MAX_ROWS - rows as u64,
        ErrorKind::TooManyRows,
    )
}

/// Adds the rows that `decode` gives, in one pass.
#[inline(never)]
fn add_rows(
    state: &mut [u64],
    rows: usize,
    weights: Option<&[f64]>,
    decode: &dyn Fn(&mut Decoder, usize) -> Result<()>,
) -> Result<()> {
    let (config, totals, scratch) = layout::open_mut(state);
    let (settings, setup) = (config.settings, config.setup());
    require(
        settings.weighted() || weights.is_none(),
        ErrorKind::NotWeighted,
    )?;
    check_room(totals, rows)?;
    let (adder, mut decoder) = (Adder::new(&setup), Decoder::new(config, scratch));
    let need_label_order = Rules::of(settings).need_label_order();

    let mut add_row = |totals: &mut [u64], row: usize| -> Result<()> {
        let weight = row_weight(weights, row, settings)?;
        decode(&mut decoder, row)?;
        if need_label_order {
            decoder.sort_by_label();
        }
        if weight > 0 {
            let (row, scratch) = decoder.row();
            adder.add(totals, &row, weight, scratch);
        }
        Ok(())
    };
    let Some(error) =
        (0..rows).find_map(|row| add_row(totals, row).err().map(|error| error.in_row(row)))
    else {
        return Ok(());
    };
    if let Some(added @ 1..) = error.row() {
        subtracting(totals, |totals| {
            (0..added).try_for_each(|row| add_row(totals, row))
        })?;
    }
    Err(error)
}

/// Makes `add` take its rows out again. Since !(total + x) + x = !total, adding them to the
/// inverted totals does that, with no second copy of the totals and no code that subtracts.
#[inline]
pub(super) fn subtracting<T>(totals: &mut [u64], add: impl FnOnce(&mut [u64]) -> T) -> T {
    totals.iter_mut().for_each(|word| *word = !*word);
    let result = add(totals);
    totals.iter_mut().for_each(|word| *word = !*word);
    result
}
