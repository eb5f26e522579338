//! The plain five of dense rows, on a core without vectors: the engine's steps on the caller's own
//! bytes and scores, which need no tile. That halves a microcontroller's instructions.

use bytemuck::must_cast_slice_mut;

use super::layout;
use super::undo::{all_or_none, check_room};
use crate::config::settings::Plain;
use crate::input::decode::DenseRows;
use crate::input::dense::first_fault;
use crate::input::score::Key;
use crate::kernel::portable;
use crate::kernel::standing::{Ranking, Scanned};
use crate::metrics::all::Sinks;
use crate::metrics::block::Block;
use crate::metrics::ranks::{Absent, MaxFold};
use crate::num::sure::Sure;
use crate::{ErrorKind, Result, Score};

#[inline(always)]
pub(super) fn add<S: Score>(state: &mut [u64], rows: usize, cells: DenseRows<S>) -> Result<()> {
    let (config, totals, scratch) =
        layout::open_mut::<Plain>(state).ok_or(ErrorKind::NotInitialized)?;
    check_room(totals, rows)?;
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
                let (cells, reaches) = ((truth, scores, scores), |score: S| score.key() >= cut);
                let Some(overlap) =
                    portable::scan::<S, S, false>(cells, reaches, must_cast_slice_mut(scratch))
                else {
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
                Sinks::new(totals, &mut [], config.settings).add_block(&block, &[], &setup);
            }
            Ok(())
        },
    )
}
