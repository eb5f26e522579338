//! Scans a tile, and ranks single rows of it: any row without vectors, and with them one that has
//! many relevant cells.

use bytemuck::{must_cast_slice, must_cast_slice_mut};

use super::cpu::Cpu;
use super::portable;
use super::standing::{Overlap, Scanned, Visitor};
#[cfg(has_vectors)]
use super::{standing::Cells, vector};
use crate::config::settings::{Built, Policy};
use crate::input::score::Key;
use crate::input::tile::Tile;

/// Gives `visit` the overlap of each of a tile's rows. Without vectors the tile has one row, and
/// this also lists its relevant keys.
#[inline(always)]
pub(crate) fn scan<K: Key>(
    cpu: impl Cpu,
    tile: &mut Tile,
    mut visit: impl FnMut(usize, Overlap),
) -> Option<()> {
    match cpu.vectors() {
        #[cfg(has_vectors)]
        Some(cpu) => vector::scan::count_sets(cpu, Cells::<K>::of(tile)?, tile.rows, visit),
        _ => {
            let keys: &[K] = must_cast_slice(tile.keys).get(..tile.width)?;
            let cells = (
                tile.truth.get(..tile.width)?,
                keys,
                tile.predicted.get(..tile.width)?,
            );
            let relevant = must_cast_slice_mut(tile.spare);
            portable::scan::<K, u8, { Built::HAS_MISSING_TRUTH }>(
                cells,
                |_, byte| byte != 0,
                relevant,
            )
            .map(|overlap| visit(0, overlap))
        }
    }
}

/// Ranks one of a scanned tile's rows, and may spoil its keys. Where scores have 8 bits,
/// `byte_limit` is the greatest key that one can have.
#[inline(always)]
pub(crate) fn rank<K: Key>(
    cpu: impl Cpu,
    tile: &mut Tile,
    (row, relevant): (usize, usize),
    byte_limit: Option<u8>,
    visitor: &mut impl Visitor,
) -> Option<()> {
    match cpu.vectors() {
        #[cfg(has_vectors)]
        Some(cpu) => visitor.rank(
            row,
            vector::split::Row::<K>::new(cpu, tile, (row, relevant), byte_limit)?,
        ),
        _ => {
            let keys: &[K] = must_cast_slice(tile.keys).get(..tile.width)?;
            visitor.rank(
                row,
                Scanned {
                    keys,
                    truth: tile.truth,
                    relevant,
                    spare: tile.spare,
                    byte_limit,
                },
            )
        }
    }
}
