//! What only a vector back end does with a tile before, or in place of, ranking its rows one by one.

use bytemuck::must_cast_slice_mut;

use super::feed::{Feed, Source};
use crate::input::batch::Stream;
use crate::input::score::Key;
use crate::input::tile::Tile;
use crate::kernel::ahead::Ahead;
use crate::kernel::cpu::Native;
use crate::kernel::standing::Cells;
use crate::kernel::vector::patterns::{Places, ROWS as GROUP, Sets};
use crate::metrics::block::Block;
use crate::metrics::patterns;
use crate::metrics::ranks::Demand;
use crate::num::fraction::EXACT_LABELS;
use crate::{ScoreType, Ties};

/// The bits that a column takes below a 16-bit score's key.
const COLUMN_BITS: u32 = 15;

pub(super) struct Shortcuts {
    pub takes_patterns: bool,
    /// The one tie rule that counts, if it goes by label and a key has room for its column.
    pub unties: Option<Ties>,
    /// Unless the batch fits one tile.
    streams: Option<[Stream; 3]>,
}

impl Shortcuts {
    #[inline(always)]
    pub fn new(demand: &Demand, feed: &Feed<impl Source>, labels: usize, tile_rows: usize) -> Self {
        let Demand { needs, rules, .. } = *demand;
        let takes_patterns = labels <= EXACT_LABELS && !needs.labels;
        let unties = matches!(rules.one_error, Ties::First | Ties::Last)
            && !(needs.pairs || needs.top_places > 0 || feed.has_listed_scores)
            && !matches!(
                feed.score_type,
                Some(ScoreType::F32 | ScoreType::F64) | None
            )
            && labels <= 1 << COLUMN_BITS;
        Self {
            takes_patterns,
            unties: unties.then_some(rules.one_error),
            streams: (feed.rows > tile_rows).then(|| feed.source.streams(labels)),
        }
    }

    /// The tile after this one, whose first row is `first`.
    #[inline(always)]
    pub fn ahead(&self, tile: &Tile, first: usize) -> Ahead {
        match &self.streams {
            Some(streams) if !tile.is_sparse() => {
                Ahead::new(streams, first + tile.rows, 0, tile.cells())
            }
            _ => Ahead::NOWHERE,
        }
    }

    /// Scans and ranks a whole block of short rows. Gives a bit for each that needs its standings after all.
    #[inline(always)]
    pub fn by_patterns<K: Key, const ROWS: usize>(
        &self,
        cpu: Native,
        tile: &Tile,
        first: usize,
        demand: Option<&Demand>,
        block: &mut Block<ROWS>,
    ) -> Option<u64> {
        const { assert!(ROWS == 1 || (ROWS.is_multiple_of(GROUP) && ROWS <= 64)) };
        let (cells, mut ahead, mut left) = (Cells::<K>::of(tile)?, self.ahead(tile, first), 0);
        let width = Some(tile.width).filter(|width| (1..=EXACT_LABELS).contains(width))?;
        for row in (0..tile.rows.min(ROWS).div_ceil(GROUP)).map(|group| group * GROUP) {
            ahead.steps(cpu, 2);
            let cells = Cells { width, ..cells }.row(row)?;
            let sets = Sets::count(cpu, cells)?;
            patterns::write_sets(&sets, width, block, row);
            if let Some(demand) = demand {
                let places = Places::new(cpu, width, cells.keys, &sets)?;
                left |=
                    u64::from(patterns::write(&places, &sets, width, demand, block, row)?) << row;
            }
        }
        Some(left)
    }
}

/// Gives each key its column as a last digit, in the order of `rule`. No two keys then tie.
#[inline(always)]
pub(super) fn untie(tile: &mut Tile, rule: Ties) {
    let keys: &mut [i32] = must_cast_slice_mut(tile.keys);
    let flip = ((1 << COLUMN_BITS) - 1) * i32::from(rule == Ties::First);
    for row in keys.chunks_exact_mut(tile.width.max(1)).take(tile.rows) {
        for (column, key) in row.iter_mut().enumerate() {
            // A missing cell stays below the least score.
            *key = (*key).max(i32::from(i16::MIN) - 1) << COLUMN_BITS | (column as i32 ^ flip);
        }
    }
}
