//! Dense rows under the options of a monitor, on a core without vectors: the engine's steps on the
//! caller's own bytes and scores, which need no tile. That halves a microcontroller's instructions.

use bytemuck::must_cast_slice_mut;

use super::layout;
use super::undo::{all_or_none, check_room};
use crate::config::settings::Policy;
use crate::input::decode::DenseRows;
use crate::input::dense::first_fault;
use crate::input::score::Key;
use crate::kernel::portable;
use crate::kernel::standing::{Overlap, Ranking, Scanned};
use crate::metrics::all::{self, Sinks};
use crate::metrics::block::Block;
use crate::metrics::family::Setup;
use crate::metrics::ranks::{Absent, MaxFold};
use crate::num::sure::Sure;
use crate::{Error, ErrorKind, Result, Score};

#[inline(always)]
pub(super) fn add<P: Policy, S: Score>(
    state: &mut [u64],
    rows: usize,
    cells: DenseRows<S>,
    predictions: Option<&[u8]>,
) -> Result<()> {
    let (config, totals, scratch) =
        layout::open_mut::<P>(state).ok_or(ErrorKind::NotInitialized)?;
    check_room(totals, rows)?;
    let (own_scratch, scratch) = scratch
        .split_at_mut_checked(all::scratch_words(config.settings))
        .sure();
    let (setup, labels) = (config.setup(), config.settings.labels());
    let cut = S::Key::of(config.cut::<S::Key>(S::TYPE));
    all_or_none(
        totals,
        rows,
        #[inline(always)]
        |totals, rows| {
            let DenseRows {
                mut truth,
                mut scores,
            } = cells;
            for row in 0..rows {
                let cells = truth.split_off(..labels).zip(scores.split_off(..labels));
                let (truth, scores) = cells.ok_or((row, ErrorKind::ShapeMismatch.into()))?;
                let (mut sinks, list) = (
                    Sinks::new(totals, own_scratch, config.settings),
                    must_cast_slice_mut(scratch),
                );
                let overlap = if let Some(predictions) = predictions {
                    let given = predictions.get(row * labels..(row + 1) * labels).sure();
                    check_predictions(truth, given).map_err(|fault| (row, fault.in_row(row)))?;
                    let is_given = |_, cell: u8| cell != 0;
                    scan((truth, scores, given), is_given, list, &mut sinks, &setup)
                } else if config.settings.has_thresholds() {
                    let cuts = config.label_cuts::<S::Key>(S::TYPE);
                    let reaches = |score: S, cut| score.key() >= S::Key::of_cut(cut);
                    scan((truth, scores, cuts), reaches, list, &mut sinks, &setup)
                } else {
                    let reaches = |score: S, _| score.key() >= cut;
                    scan((truth, scores, scores), reaches, list, &mut sinks, &setup)
                };
                let Some(overlap) = overlap else {
                    return Err((row, first_fault(truth, scores).in_row(row)));
                };
                let mut block = Block::<1> {
                    is_scored: true,
                    ..Block::default()
                };
                block.set_overlap(0, labels, overlap);
                let relevant = overlap.relevant as usize;
                let scanned = Scanned {
                    keys: scores,
                    truth,
                    relevant,
                    spare: scratch,
                    byte_limit: S::TYPE.byte_limit(),
                };
                scanned
                    .fold(MaxFold::new(Absent::NONE))
                    .map(|fold| fold.write(&mut block, 0))
                    .sure();
                sinks.add_block(&block, &[], &setup);
            }
            Ok(())
        },
    )
}

/// As in the engine, a row's fault of the truth comes before one of its predictions.
#[inline(always)]
fn check_predictions(truth: &[u8], predictions: &[u8]) -> Result<(), Error> {
    let fault = |cells: &[u8], kind: ErrorKind| {
        Some(kind.in_column(cells.iter().position(|&cell| cell > 1)?))
    };
    match fault(predictions, ErrorKind::InvalidPrediction) {
        Some(own) => Err(fault(truth, ErrorKind::InvalidTruth).unwrap_or(own)),
        None => Ok(()),
    }
}

/// [`portable::scan`], and then the cells of a row that has passed it.
#[inline(always)]
fn scan<P: Policy, S: Score, C: Copy>(
    cells @ (truth, scores, cuts): (&[u8], &[S], &[C]),
    reaches: impl Fn(S, C) -> bool + Copy,
    relevant: &mut [S::Key],
    sinks: &mut Sinks,
    setup: &Setup<P>,
) -> Option<Overlap> {
    let overlap = portable::scan::<S, C, false>(cells, reaches, relevant)?;
    let predicted = scores
        .iter()
        .zip(cuts)
        .map(move |(&score, &cut)| reaches(score, cut));
    sinks.add_cells(truth.iter().map(|&truth| truth != 0).zip(predicted), setup);
    Some(overlap)
}
