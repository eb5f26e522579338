//! The training rows that a model keeps, and how near other rows are to them.
//!
//! Dense rows lie in panels of [`LANES`]: feature 0 of each, feature 1 of each, and so on, and
//! last minus half their squared lengths. Sparse rows lie one after another, as a [`Record`] each.

use super::data::Row;
use super::format::{RECORD_HEAD, Word, integer};
use super::memory::{
    at, fill, first, first_mut, from_mut, grid, round_up, row_mut, rows_mut, set, take,
};
use super::scaling::{Implied, Scaler};
use super::vector::{apply, larger, squared_length};
use super::{Features, Info, Kernel};
use crate::kernel::cpu::vectorized;
use crate::kernel::similarity::{DOT, LANES, MANHATTAN, Product};
use crate::num::sure::Sure;

/// The entries that `features` take when they are stored as sparse rows.
pub(super) fn count_entries(features: &Features) -> usize {
    features.iter().map(|row| row.nonzeros().count()).sum()
}

struct Record<'a> {
    implied: Implied,
    /// An index and a value each.
    entries: &'a [[Word; 2]],
}

fn records(mut words: &[Word]) -> impl Iterator<Item = Record<'_>> {
    core::iter::from_fn(move || {
        let (&[count, low, high, stretch, squared_length], rest) = words.split_first_chunk()?;
        words = rest;
        let bits = |word| u64::from(u32::from_le_bytes(word));
        let implied = Implied {
            overlap: f64::from_bits(bits(high) << 32 | bits(low)),
            stretch: f32::from_le_bytes(stretch),
            squared_length: f32::from_le_bytes(squared_length),
        };
        let entries = words
            .split_off(..integer(count).checked_mul(2)?)?
            .as_chunks()
            .0;
        Some(Record { implied, entries })
    })
}

/// Whether sparse records fill their section exactly, and name only the model's features.
pub(super) fn is_well_formed(info: &Info, words: &[Word]) -> bool {
    // Dense rows have no structure to check.
    let Some(entries) = info.entries.filter(|_| info.stores_rows()) else {
        return true;
    };
    let in_range = |record: &Record| {
        record
            .entries
            .iter()
            .all(|&[index, _]| integer(index) < info.features)
    };
    let count = |(rows, entries), record: Record| (rows + 1, entries + record.entries.len());
    records(words).take_while(in_range).fold((0, 0), count) == (info.rows, entries)
}

/// Writes the last rows of the model `info` into its zeroed `words`. `scratch` holds one row.
pub(super) fn append(
    info: &Info,
    scaler: Scaler,
    features: &Features,
    scratch: &mut [f32],
    words: &mut [Word],
) {
    if info.entries.is_some() {
        let added = features.rows() * RECORD_HEAD + 2 * count_entries(features);
        let mut rest = from_mut(words, words.len().checked_sub(added).sure());
        for row in features.iter() {
            let (count, implied) = (
                row.nonzeros().count(),
                scaler.implied(row, info.centre_squared),
            );
            let overlap = implied.overlap.to_bits();
            let head = [
                count as u32,
                overlap as u32,
                (overlap >> 32) as u32,
                implied.stretch.to_bits(),
                implied.squared_length.to_bits(),
            ];
            fill(take(&mut rest, RECORD_HEAD), head.map(u32::to_le_bytes));
            let entries = scaler
                .entries(row)
                .map(|(index, value)| [(index as u32).to_le_bytes(), value.to_le_bytes()]);
            fill(take(&mut rest, 2 * count).as_chunks_mut().0, entries);
        }
        return;
    }
    let scaled = first_mut(scratch, info.features);
    for (index, row) in (info.rows - features.rows()..info.rows).zip(features.iter()) {
        scaler.scale(row, scaled);
        let panel = row_mut(
            words.as_chunks_mut::<LANES>().0,
            info.features + 1,
            index / LANES,
        );
        let values = scaled
            .iter()
            .copied()
            .chain([-0.5 * squared_length(scaled)]);
        for (lanes, value) in panel.iter_mut().zip(values) {
            set(lanes, index % LANES, value.to_le_bytes());
        }
    }
}

/// A model's scaling and rows.
#[derive(Clone, Copy)]
pub(super) struct Stored<'a> {
    pub info: Info,
    pub scaler: Scaler<'a>,
    pub words: &'a [Word],
}

/// The bytes of scratch and of output that [`Stored::measure`] needs for `block` rows.
pub(super) fn measure_sizes(info: &Info, block: usize) -> [usize; 2] {
    let queries = if info.entries.is_some() { 1 } else { block };
    [
        grid::<f32>(queries, info.features + 1),
        grid::<f32>(block, round_up::<LANES>(info.rows)),
    ]
}

impl Stored<'_> {
    /// The distance between rows in the output of [`Self::measure`].
    pub fn stride(&self) -> usize {
        round_up::<LANES>(self.info.rows)
    }

    /// The rows in the output of [`Self::measure`], without their padding.
    pub fn rows_of<'m>(
        &self,
        measures: &'m mut [f32],
        queries: usize,
    ) -> impl Iterator<Item = &'m mut [f32]> + use<'m> {
        let count = self.info.rows;
        rows_mut(measures, self.stride())
            .take(queries)
            .map(move |row| first_mut(row, count))
    }

    /// Compares each query with the first `count` rows, as the kernel needs it: by dot product, by
    /// Manhattan distance, or by squared Euclidean distance.
    pub fn measure(&self, queries: &Features, count: usize, scratch: &mut [f32], out: &mut [f32]) {
        let (features, stride) = (self.info.features, self.stride());
        let dot = matches!(self.info.kernel, Kernel::Linear | Kernel::Polynomial);
        if self.info.entries.is_some() {
            let spread = first_mut(scratch, features);
            spread.fill(0.0);
            for (query, out) in queries.iter().zip(rows_mut(out, stride)) {
                self.measure_sparse(query, dot, spread, first_mut(out, count));
            }
            return;
        }

        for (query, scaled) in queries.iter().zip(rows_mut(scratch, features + 1)) {
            self.scaler.scale(query, first_mut(scaled, features));
            set(scaled, features, 1.0);
        }
        let euclidean = !dot && self.info.kernel != Kernel::Laplacian;
        let product = Product {
            rows: queries.rows(),
            columns: count,
            depth: features + usize::from(euclidean),
            left: scratch,
            left_row: features + 1,
            left_step: 1,
            right: self.words,
            right_panel: (features + 1) * LANES,
            right_step: LANES,
        };
        if self.info.kernel == Kernel::Laplacian {
            return product.compute::<MANHATTAN>(out, stride);
        }
        product.compute::<DOT>(out, stride);
        if euclidean {
            for (scaled, out) in rows_mut(scratch, features + 1)
                .zip(rows_mut(out, stride))
                .take(queries.rows())
            {
                let own = squared_length(first(scaled, features));
                vectorized(
                    #[inline(always)]
                    || apply(first_mut(out, count), |half| larger(own - 2.0 * half, 0.0)),
                );
            }
        }
    }

    /// `spread` is a row of zeros, before and after.
    fn measure_sparse(&self, query: Row, dot: bool, spread: &mut [f32], out: &mut [f32]) {
        let own = self.scaler.implied(query, self.info.centre_squared);
        self.scaler
            .entries(query)
            .for_each(|(index, value)| set(spread, index, value));
        for (cell, Record { implied, entries }) in out.iter_mut().zip(records(self.words)) {
            let term = |&[index, value]: &[Word; 2]| {
                f64::from(at(spread, integer(index))) * f64::from(f32::from_le_bytes(value))
            };
            let shared: f64 = entries.iter().map(term).sum();
            let shifted = (shared - own.overlap) + (self.info.centre_squared - implied.overlap);
            let product = shifted as f32 * own.stretch * implied.stretch;
            *cell = if dot {
                product
            } else {
                larger(
                    own.squared_length + implied.squared_length - 2.0 * product,
                    0.0,
                )
            };
        }
        query
            .nonzeros()
            .for_each(|(index, _)| set(spread, index, 0.0));
    }
}
