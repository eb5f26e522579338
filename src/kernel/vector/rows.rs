//! Takes a tile's rows through masks or passes, where those suit them.

use bytemuck::must_cast_slice_mut;

use super::backend::Native;
use super::passes::{Frame, Passes};
use super::{masks, scan, split};
use crate::input::score::Key;
use crate::input::tile::Tile;
use crate::kernel::ahead::Ahead;
use crate::kernel::standing::{Cells, Detail, Fold, Ranking, Visitor};

/// With more relevant cells than this, even the portable sort finds their order sooner.
const MOST_IN_ORDER: usize = 160;

/// Ranks the rows whose bits are set in `rows`, of a tile that [`masks`] can take.
#[inline(always)]
pub(crate) fn by_masks<K: Key, const ROWS: usize>(
    cpu: Native,
    tile: &Tile,
    mut rows: u64,
    mut ahead: Ahead,
    visitor: &mut impl Visitor,
) -> Option<()> {
    let all = Cells::<K>::of(tile)?;
    while rows != 0 {
        let row = rows.trailing_zeros() as usize % ROWS;
        rows = if ROWS == 1 { 0 } else { rows & (rows - 1) };
        ahead.step(cpu);
        visitor.rank(row, masks::Row::new(cpu, all.row(row)?)?)?;
    }
    Some(())
}

/// Ranks a tile's rows, which have so many `relevant` cells. Gives a bit for each that has too many.
#[inline(always)]
pub(crate) fn by_passes<K: Key>(
    cpu: Native,
    tile: &mut Tile,
    relevant: &[u32],
    ahead: Ahead,
    visitor: &mut impl Visitor,
) -> Option<u64> {
    let spare = core::mem::take(&mut tile.spare);
    let (all, width, lists) = (
        Cells::<K>::of(tile)?,
        tile.width,
        must_cast_slice_mut(spare),
    );
    let counts = (tile.cells(), relevant.iter().sum::<u32>() as usize);
    let mut ahead = cpu.enter(
        #[inline(always)]
        || {
            let mut ahead = ahead;
            scan::list_relevant(cpu, all, counts, lists, &mut ahead).map(|()| ahead)
        },
    )?;
    let most = if visitor.detail() >= Detail::Order {
        MOST_IN_ORDER
    } else {
        split::most_for_passes(width)
    };
    let (mut lists, mut left, frame) = (&*lists, 0, Frame::new::<K>(cpu, width));
    for (row, &count) in relevant.iter().enumerate() {
        let count = count as usize;
        if count > most {
            left |= 1 << (row % 64);
        } else {
            let others = frame.list(cpu, all.keys.get(row * width..)?)?;
            let passes = Passes {
                cpu,
                relevant: lists,
                count,
                others,
                higher: None,
            };
            visitor.rank(
                row,
                Row {
                    passes,
                    all,
                    row,
                    ahead: &mut ahead,
                },
            )?;
        }
        lists = lists.get(count..)?;
    }
    tile.spare = spare;
    Some(left)
}

struct Row<'a, K> {
    passes: Passes<'a, K>,
    all: Cells<'a, K>,
    row: usize,
    ahead: &'a mut Ahead,
}

impl<K: Key> Ranking for Row<'_, K> {
    #[inline(always)]
    fn has_unlisted(&self) -> bool {
        self.passes
            .relevant
            .iter()
            .take(self.passes.count)
            .any(|&key| key == K::UNLISTED)
    }

    #[inline(always)]
    fn fold<F: Fold>(self, mut fold: F) -> Option<F> {
        let cells = if fold.detail() >= Detail::Order {
            self.all.row(self.row)
        } else {
            None
        };
        self.passes.rank(cells, self.ahead, &mut fold)?;
        Some(fold)
    }
}
