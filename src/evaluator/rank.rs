//! Takes a tile's rows through the kernels that suit them, and writes what they find into a block.

use super::feed::{Feed, Source};
use crate::ScoreType;
use crate::config::settings::Policy;
use crate::input::score::Key;
use crate::input::tile::Tile;
use crate::input::weights::Weight;
use crate::kernel::cpu::Cpu;
use crate::kernel::route::{self, Leg};
use crate::kernel::row;
use crate::kernel::standing::{Detail, Ranking, Standing, Visitor};
use crate::metrics::all::{self, Sinks};
use crate::metrics::block::Block;
use crate::metrics::family::Setup;
use crate::metrics::ranks::{Absent, Demand, MaxFold, RuleFold};
use crate::num::sure::Sure;

/// The cells of a tile that is not ranked: as many as can be fetched at once beforehand.
pub(super) const UNRANKED_CELLS: usize = 576;

/// How an update's rows are ranked.
pub(super) struct Ranker<'a, C, P> {
    cpu: C,
    setup: Setup<'a, P>,
    demand: Demand,
    is_scored: bool,
    byte_limit: Option<u8>,
    #[cfg(has_vectors)]
    vectors: super::vectors::Shortcuts,
}

/// Where the findings about a tile go.
pub(super) struct Output<'a, 's, const ROWS: usize> {
    /// The tile's rows come after its own.
    pub block: &'a mut Block<ROWS>,
    /// Those of the tile's rows.
    pub weights: &'a [Weight],
    pub kept: &'a mut [Standing],
    pub sinks: &'a mut Sinks<'s>,
}

impl<'a, C: Cpu, P: Policy> Ranker<'a, C, P> {
    #[inline(always)]
    #[cfg_attr(not(has_vectors), allow(unused_variables))]
    pub fn new(cpu: C, setup: Setup<'a, P>, feed: &Feed<impl Source>, tile_rows: usize) -> Self {
        let demand = Demand::of(&setup, all::needs(&setup));
        Self {
            cpu,
            setup,
            demand,
            is_scored: feed.score_type.is_some(),
            byte_limit: feed.score_type.and_then(ScoreType::byte_limit),
            #[cfg(has_vectors)]
            vectors: super::vectors::Shortcuts::new(
                &demand,
                feed,
                setup.settings.labels(),
                tile_rows,
            ),
        }
    }

    /// Without tie rules it is a constant, wherever this is inlined.
    #[inline(always)]
    pub fn demand(&self) -> Demand {
        match P::HAS_CONVENTIONS {
            true => self.demand,
            false => Demand::of(&self.setup, all::needs(&self.setup)),
        }
    }

    /// `first` is the index of the tile's first row in the batch.
    #[inline(always)]
    pub fn rank<K: Key, const ROWS: usize>(
        &self,
        tile: &mut Tile,
        first: usize,
        out: &mut Output<ROWS>,
    ) {
        let start = out.start();
        let rows = self.scan::<K, ROWS>(tile, first, out);
        if rows != 0 {
            self.rank_scanned::<K, ROWS>(tile, first, rows, out);
        }
        if self.setup.settings.weighted() {
            for (row, &weight) in (start..).zip(out.weights) {
                out.block
                    .known
                    .set(row, out.block.known.at(row) * u32::from(weight > 0));
            }
        }
    }

    /// Gives a bit for each row that is yet to be ranked.
    #[inline(always)]
    #[cfg_attr(not(has_vectors), allow(unused_variables))]
    fn scan<K: Key, const ROWS: usize>(
        &self,
        tile: &mut Tile,
        first: usize,
        out: &mut Output<ROWS>,
    ) -> u64 {
        let (start, labels) = (out.start(), self.setup.settings.labels());
        let (all, ranks) = (
            u64::MAX >> (64 - tile.rows.clamp(1, ROWS)),
            self.is_scored && self.demand().is_any(),
        );
        #[cfg(has_vectors)]
        if let Some(cpu) = self.cpu.vectors().filter(|_| ROWS > 1) {
            if self.vectors.takes_patterns {
                return all
                    & cpu.run(
                        #[inline(always)]
                        || {
                            self.vectors
                                .by_patterns::<K, ROWS>(
                                    cpu,
                                    tile,
                                    first,
                                    ranks.then_some(&self.demand()),
                                    out.block,
                                )
                                .sure()
                        },
                    );
            } else if !ranks {
                let mut ahead = self.vectors.ahead(tile, first);
                ahead.steps(cpu, UNRANKED_CELLS / 64);
            }
        }
        self.cpu.stage::<ROWS, _>(
            #[inline(always)]
            || {
                let block = &mut *out.block;
                row::scan::<K>(
                    self.cpu,
                    tile,
                    #[inline(always)]
                    |row, overlap| block.set_overlap((start + row) % ROWS, labels, overlap),
                )
                .sure();
            },
        );
        if ranks { all } else { 0 }
    }

    #[inline(always)]
    #[cfg_attr(not(has_vectors), allow(unused_mut))]
    fn rank_scanned<K: Key, const ROWS: usize>(
        &self,
        tile: &mut Tile,
        first: usize,
        rows: u64,
        out: &mut Output<ROWS>,
    ) {
        let (mut is_max, mut byte_limit) = (self.demand().detail == Detail::Ranks, self.byte_limit);
        #[cfg(has_vectors)]
        if P::HAS_CONVENTIONS
            && let (Some(cpu), Some(rule)) = (self.cpu.vectors(), self.vectors.unties)
        {
            cpu.stage::<ROWS, _>(
                #[inline(always)]
                || super::vectors::untie(tile, rule),
            );
            (is_max, byte_limit) = (true, None);
        }
        if !P::HAS_CONVENTIONS || is_max {
            self.rank_rows::<K, ROWS, true>(tile, first, rows, byte_limit, out);
        } else {
            route::note(Leg::Ties);
            self.rank_rows::<K, ROWS, false>(tile, first, rows, byte_limit, out);
        }
    }

    /// Ranks the rows whose bits are set in `rows`.
    #[inline(always)]
    #[cfg_attr(not(has_vectors), allow(unused_variables))]
    fn rank_rows<K: Key, const ROWS: usize, const MAX: bool>(
        &self,
        tile: &mut Tile,
        first: usize,
        mut rows: u64,
        byte_limit: Option<u8>,
        out: &mut Output<ROWS>,
    ) {
        // No kernel reads them, and the visitor needs them meanwhile.
        let labels = core::mem::take(&mut tile.labels);
        let (width, start) = (tile.width, out.start());
        #[cfg(has_vectors)]
        if let Some(cpu) = self.cpu.vectors() {
            use crate::kernel::vector::{masks, rows};
            let (ahead, relevant) = (
                if ROWS > 1 {
                    self.vectors.ahead(tile, first)
                } else {
                    crate::kernel::ahead::Ahead::NOWHERE
                },
                out.block.relevant.0,
            );
            let relevant = relevant.get(start..start + tile.rows).sure();
            rows = if width <= masks::MOST_LABELS {
                cpu.stage::<ROWS, _>(
                    #[inline(always)]
                    || {
                        let writer = &mut Writer::<P, ROWS, MAX>::new(self, out, labels, width);
                        rows::by_masks::<K, ROWS>(cpu, tile, rows, ahead, writer).sure();
                    },
                );
                0
            } else {
                cpu.stage::<ROWS, _>(
                    #[inline(always)]
                    || {
                        let writer = &mut Writer::<P, ROWS, MAX>::new(self, out, labels, width);
                        rows::by_passes::<K>(cpu, tile, relevant, ahead, writer).sure()
                    },
                )
            };
        }
        while rows != 0 {
            let row = if ROWS == 1 {
                0
            } else {
                rows.trailing_zeros() as usize
            };
            rows = if ROWS == 1 { 0 } else { rows & (rows - 1) };
            let relevant = out.block.relevant.at(start + row) as usize;
            self.cpu.stage::<ROWS, _>(
                #[inline(always)]
                || {
                    let writer = &mut Writer::<P, ROWS, MAX>::new(self, out, labels, width);
                    row::rank::<K>(self.cpu, tile, (row, relevant), byte_limit, writer).sure();
                },
            );
        }
        tile.labels = labels;
    }
}

impl<const ROWS: usize> Output<'_, '_, ROWS> {
    /// The block's row that the tile's first becomes.
    #[inline(always)]
    fn start(&self) -> usize {
        if ROWS == 1 { 0 } else { self.block.rows }
    }
}

/// Folds each ranked row into a block: with `MAX`, only the five's sums under that rule.
struct Writer<'a, 's, P, const ROWS: usize, const MAX: bool> {
    setup: &'a Setup<'a, P>,
    demand: Demand,
    out: Output<'a, 's, ROWS>,
    start: usize,
    label_count: usize,
    /// Of a sparse row's cells.
    labels: &'a [u32],
    width: usize,
}

impl<'a, 's, P: Policy, const ROWS: usize, const MAX: bool> Writer<'a, 's, P, ROWS, MAX> {
    #[inline(always)]
    fn new(
        ranker: &'a Ranker<impl Cpu, P>,
        out: &'a mut Output<'_, 's, ROWS>,
        labels: &'a [u32],
        width: usize,
    ) -> Self {
        Self {
            setup: &ranker.setup,
            demand: ranker.demand(),
            start: out.start(),
            out: Output {
                block: out.block,
                weights: out.weights,
                kept: out.kept,
                sinks: out.sinks,
            },
            label_count: ranker.setup.settings.labels(),
            labels,
            width,
        }
    }
}

impl<P: Policy, const ROWS: usize, const MAX: bool> Visitor for Writer<'_, '_, P, ROWS, MAX> {
    #[cfg(has_vectors)]
    #[inline(always)]
    fn detail(&self) -> Detail {
        if MAX {
            Detail::Ranks
        } else {
            self.demand.detail_with(self.width < self.label_count)
        }
    }

    #[inline(always)]
    fn rank(&mut self, row: usize, ranking: impl Ranking) -> Option<()> {
        let (block, place) = (&mut *self.out.block, (self.start + row) % ROWS);
        let mut absent = Absent {
            labels: (self.label_count - self.width) as u32,
            ..Absent::NONE
        };
        if absent.labels > 0 && ranking.has_unlisted() {
            absent.rank = self.width as u32;
        }
        if MAX {
            ranking.fold(MaxFold::new(absent))?.write(block, place);
            return Some(());
        }
        let mut tied = None;
        let fold =
            RuleFold::new::<ROWS>(self.demand, absent, self.labels, &mut tied, self.out.kept);
        if let Some(standings) = ranking.fold(fold)?.write(block, place) {
            let weights = self.out.weights.get(row..=row)?;
            if block.known.at(place) > 0 && !(self.setup.settings.weighted() && weights == [0]) {
                route::note(Leg::KeptStandings);
                self.out.sinks.add_standings(
                    standings,
                    block.relevant.at(place),
                    weights,
                    self.setup,
                );
            }
        }
        Some(())
    }
}
