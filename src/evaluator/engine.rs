//! Adds a batch to the totals, all of it or none. It serves every option and layout.
//!
//! 1. *Decode:* a few rows are checked, and become a tile of keys and bytes.
//! 2. *Decide:* its predicted sets are made, unless one threshold or the batch has made them.
//! 3. *Rank:* each row's sets are counted and its relevant labels ranked, into a block of facts.
//! 4. *Add:* each family turns a block into row values, and adds those to its totals.
//! 5. *Strips:* once every row has passed, the families with large totals for each label see the
//!    batch again, a few labels at a time.
//!
//! The body is compiled for each [`Policy`], and for blocks of one row and of many. On a
//! microcontroller a tile and a block are always one row.

use core::ops::Range;

use super::feed::{Feed, Source};
use super::layout::{self, Config};
use super::rank::{Output, Ranker, UNRANKED_CELLS};
use super::undo::{all_or_none, check_room};
use crate::config::error::require;
use crate::config::settings::Policy;
use crate::input::decide;
use crate::input::decode::Request;
use crate::input::score::Key;
use crate::input::tile::{SHORT_ROW, Tile};
use crate::input::weights::{Weight, row_weight};
use crate::kernel::cpu::Cpu;
use crate::kernel::route::{self, Leg};
use crate::kernel::standing::{Detail, Standing};
use crate::metrics::all::{self, Sinks};
use crate::metrics::block::Block;
use crate::metrics::family::Setup;
use crate::num::fraction::EXACT_LABELS;
use crate::num::sure::Sure;
use crate::num::words::{carve, runs};
use crate::{Error, ErrorKind, Result, ScoreType};

/// Stack for a tile, in words: for a whole block of short rows, and for one such row. The size
/// macros leave those no room for a vector's slack.
#[cfg(has_vectors)]
pub(super) const BLOCK_ROOM: usize = 2600;
#[cfg(has_vectors)]
const _: () = assert!(Tile::capacity::<i64>(BLOCK_ROOM, EXACT_LABELS) >= 64 * EXACT_LABELS);
pub(super) const fn row_room<K>() -> usize {
    if cfg!(has_vectors) {
        Tile::short_words::<K>()
    } else {
        0
    }
}

/// The labels of a strip, and twice as many with 8-bit scores. Their histograms' busy parts fit a
/// second-level cache.
const STRIP_LABELS: usize = 64;

#[inline(always)]
pub(super) fn add<P: Policy, K: Key, const ROWS: usize>(
    cpu: impl Cpu,
    state: &mut [u64],
    feed: &Feed<impl Source>,
    room: &mut [u64],
) -> Result<()> {
    let (config, totals, scratch) =
        layout::open_mut::<P>(state).ok_or(ErrorKind::NotInitialized)?;
    let (settings, setup) = (config.settings, config.setup());
    require(
        settings.weighted() || feed.weights.is_none(),
        ErrorKind::NotWeighted,
    )?;
    check_room(totals, feed.rows)?;
    if P::FAMILIES.is_power_of_two() {
        route::note(Leg::PlainPolicy);
    }

    let (own_scratch, mut scratch) = scratch
        .split_at_mut_checked(all::scratch_words(settings))
        .sure();
    const FIELDS: usize = size_of::<Standing>() / 4;
    let kept = carve::<u32>(&mut scratch, FIELDS * all::kept_standings(settings)).sure();
    let kept = bytemuck::must_cast_slice_mut(kept.as_chunks_mut::<FIELDS>().0);
    let labels = settings.labels();
    let is_sparse = feed.is_sparse && labels > SHORT_ROW;
    let (words, tile_rows) = match Tile::capacity::<K>(room.len(), labels).checked_div(labels) {
        Some(rows @ 1..) if ROWS > 1 && !is_sparse => (room, rows.min(ROWS)),
        _ if cfg!(has_vectors) && labels <= SHORT_ROW => (room, 1),
        _ => (scratch, 1),
    };
    let mut tile =
        Tile::new::<K>(words, tile_rows * labels, is_sparse).ok_or(ErrorKind::NotInitialized)?;
    (tile.score_type, tile.has_listed_scores) = (feed.score_type, feed.has_listed_scores);
    let mut engine = Engine::<_, _, P, ROWS> {
        cpu,
        config,
        setup,
        feed,
        tile,
        tile_rows,
        kept,
    };

    all_or_none(
        totals,
        feed.rows,
        #[inline(always)]
        |totals, rows| engine.add_rows::<K>(&mut Sinks::new(totals, own_scratch, settings), rows),
    )?;
    // As a constant, this spares the compiler the strips of every plain form.
    if const { !P::FAMILIES.is_power_of_two() }
        && all::needs(&setup).strips
        && feed.score_type.is_some()
    {
        engine
            .add_strips::<K>(&mut Sinks::new(totals, own_scratch, settings))
            .sure();
    }
    Ok(())
}

struct Engine<'a, C, S, P, const ROWS: usize> {
    cpu: C,
    config: Config<'a, P>,
    setup: Setup<'a, P>,
    feed: &'a Feed<'a, S>,
    tile: Tile<'a>,
    /// The whole rows that the tile holds.
    tile_rows: usize,
    kept: &'a mut [Standing],
}

impl<C: Cpu, S: Source, P: Policy, const ROWS: usize> Engine<'_, C, S, P, ROWS> {
    /// Adds the first `rows` rows. At a fault it also says how many it has added.
    #[inline(always)]
    fn add_rows<K: Key>(&mut self, sinks: &mut Sinks, rows: usize) -> Result<(), (usize, Error)> {
        let (cpu, setup) = (self.cpu, self.setup);
        let ranker = Ranker::new(cpu, setup, self.feed, self.tile_rows);
        let tile_rows = match setup.settings.labels() {
            labels if labels > EXACT_LABELS && !ranker.demand().is_any() => {
                (UNRANKED_CELLS / labels).min(self.tile_rows).max(1)
            }
            _ => self.tile_rows,
        };
        let mut request = self.request::<K>(ranker.demand().detail >= Detail::Order);
        let (mut block, mut weights) = (Block::<ROWS>::default(), [0; ROWS]);
        block.is_scored = self.feed.score_type.is_some();
        let mut next = 0;
        while next < rows {
            let (end, mut fault) = (next + ROWS.min(rows - next), None);
            block.rows = 0;
            while next < end && block.rows < ROWS {
                let count = if ROWS == 1 {
                    1
                } else {
                    tile_rows.min(end - next)
                };
                let weights = weights.get_mut(block.rows..block.rows + count).sure();
                request.rows = next..next + count;
                if let Err(error) = self.decode(&request, weights) {
                    fault = Some(self.first_fault(&mut request, weights, error));
                    break;
                }
                let (tile, config, feed) =
                    (&mut self.tile.with_rows(count), self.config, self.feed);
                if !P::FAMILIES.is_power_of_two() || P::HAS_THRESHOLDS || P::PREDICTS_TOP {
                    cpu.stage::<ROWS, _>(
                        #[inline(always)]
                        || {
                            decide::<P, K>(tile, config, feed);
                            sinks.add_tile::<P, K, ROWS>(tile, weights, &setup);
                        },
                    );
                }
                ranker.rank::<K, ROWS>(
                    tile,
                    next,
                    &mut Output {
                        block: &mut block,
                        weights,
                        kept: self.kept,
                        sinks,
                    },
                );
                (next, block.rows) = (next + count, block.rows + count);
            }
            if block.rows > 0 {
                add_block(cpu, sinks, &block, &weights, &setup);
            }
            if let Some(error) = fault {
                return Err((next, error));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn request<K: Key>(&self, needs_order: bool) -> Request {
        let (settings, feed) = (self.setup.settings, self.feed);
        let top = settings.top().filter(|_| !feed.has_predictions);
        Request {
            rows: 0..0,
            labels: settings.labels(),
            columns: 0..settings.labels(),
            cut: feed
                .score_type
                .map_or(0, |score_type| self.config.cut::<K>(score_type)),
            allows_missing: settings.missing_truth(),
            in_label_order: needs_order || top.is_some(),
            // Where fewer labels are listed, the lowest unlisted ones make up the number.
            lowest_labels: top.unwrap_or(0),
        }
    }

    #[inline(always)]
    fn decode(&mut self, request: &Request, weights: &mut [Weight]) -> Result<()> {
        let settings = self.setup.settings;
        if settings.weighted() {
            for (weight, row) in weights.iter_mut().zip(request.rows.clone()) {
                *weight = row_weight(self.feed.weights, row, settings)?;
            }
        }
        self.feed.source.fill(self.cpu, request, &mut self.tile)
    }

    /// Decodes the rows of a refused tile one by one, to find the first at fault.
    #[inline(always)]
    fn first_fault(
        &mut self,
        request: &mut Request,
        weights: &mut [Weight],
        of_tile: Error,
    ) -> Error {
        let Range { start, end } = request.rows;
        for row in (start..end).filter(|_| ROWS > 1) {
            request.rows = row..row + 1;
            if let Err(error) = self.decode(request, weights) {
                return error.in_row(row);
            }
        }
        of_tile.in_row(start)
    }

    #[inline(never)]
    fn add_strips<K: Key>(&mut self, sinks: &mut Sinks) -> Result<()> {
        let (cpu, setup, feed) = (self.cpu, self.setup, self.feed);
        let (mut request, mut weights, labels) =
            (self.request::<K>(false), [0; ROWS], setup.settings.labels());
        let strip = if matches!(feed.score_type, Some(ScoreType::I8 | ScoreType::U8)) {
            2 * STRIP_LABELS
        } else {
            STRIP_LABELS
        };
        let is_cut = ROWS > 1 && !feed.has_lists && labels > strip + strip / 2;
        let width = if is_cut { strip } else { labels.max(1) };
        let tile_rows = (self.tile_rows * labels / width).clamp(1, ROWS);
        if is_cut {
            route::note(Leg::Strips);
        }
        for columns in runs(labels, width) {
            request.columns = columns;
            for rows in runs(feed.rows, tile_rows) {
                request.rows = rows;
                let weights = weights.get_mut(..request.row_count()).sure();
                self.decode(&request, weights)?;
                #[cfg(has_vectors)]
                if let Some(cpu) = cpu.vectors().filter(|_| is_cut) {
                    let streams = feed.source.streams(labels);
                    for row in request.rows.clone() {
                        let mut ahead = crate::kernel::ahead::Ahead::new(
                            &streams,
                            row.wrapping_add(tile_rows),
                            request.columns.start,
                            width + 1,
                        );
                        ahead.steps(cpu, width / 64 + 1);
                    }
                }
                cpu.run(
                    #[inline(always)]
                    || sinks.add_strip::<P, K>(&self.tile, weights, &setup),
                );
            }
        }
        Ok(())
    }
}

/// Apart from the engine, so that its forms for each width of keys share the code.
#[inline(always)]
fn add_block<P: Policy, const ROWS: usize>(
    cpu: impl Cpu,
    sinks: &mut Sinks,
    block: &Block<ROWS>,
    weights: &[Weight],
    setup: &Setup<P>,
) {
    #[inline(never)]
    fn add_row<P: Policy, const ROWS: usize>(
        sinks: &mut Sinks,
        block: &Block<ROWS>,
        weights: &[Weight],
        setup: &Setup<P>,
    ) {
        sinks.add_block(block, weights, setup);
    }
    if ROWS == 1 && P::HAS_CONVENTIONS {
        return add_row(sinks, block, weights, setup);
    }
    cpu.stage::<ROWS, _>(
        #[inline(always)]
        || sinks.add_block(block, weights, setup),
    );
}

#[inline(always)]
fn decide<P: Policy, K: Key>(tile: &mut Tile, config: Config<P>, feed: &Feed<impl Source>) {
    let Some(score_type) = feed.score_type.filter(|_| !feed.has_predictions) else {
        return;
    };
    if let Some(k) = config.settings.top() {
        decide::by_top::<K>(tile, k);
        if config.settings.has_thresholds() {
            decide::keep_meeting::<K>(tile, config.label_cuts::<K>(score_type));
        }
    } else if config.settings.has_thresholds() {
        decide::by_label_cuts::<K>(tile, config.label_cuts::<K>(score_type));
    }
}
