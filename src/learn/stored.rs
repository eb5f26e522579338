//! The training rows that a model keeps, and how near other rows are to them.
//!
//! Dense rows lie in panels of [`LANES`]: feature 0 of each, feature 1 of each, and so on, and
//! last minus half their squared lengths. Sparse rows lie one after another, as a [`Record`] each.

use super::format::{RECORD_HEAD, Sections, Word, integer};
use super::memory::{
    fill, first, first_mut, from_mut, grid, round_up, row_mut, rows_mut, set, take, update,
};
use super::scaling::{Implied, Scaler};
use super::vector::{apply, larger, squared_length};
use super::{Features, Info, Kernel};
use crate::kernel::cpu::vectorized;
use crate::kernel::similarity::{DOT, LANES, MANHATTAN, Product};
use crate::num::sure::Sure;

/// The entries that `features` take when they are stored as sparse rows.
pub(super) fn count_entries(scaler: Scaler, features: &Features) -> usize {
    features.iter().map(|row| scaler.entries(row).count()).sum()
}

pub(super) struct Record<'a> {
    implied: Implied,
    /// An index and a value each.
    pub entries: &'a [[Word; 2]],
}

pub(super) fn records(mut words: &[Word]) -> impl Iterator<Item = Record<'_>> {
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
        let added = features.rows() * RECORD_HEAD + 2 * count_entries(scaler, features);
        let mut rest = from_mut(words, words.len().checked_sub(added).sure());
        for row in features.iter() {
            let (count, implied) = (
                scaler.entries(row).count(),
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

/// The queries that share one walk over sparse rows, while their features fit a cache.
const TOGETHER: usize = 8;
const MOST_FEATURES_TOGETHER: usize = 1 << 16;

/// The bytes of scratch and of output that [`Stored::measure`] needs for `block` rows.
pub(super) fn measure_sizes(info: &Info, block: usize) -> [usize; 2] {
    let queries = match info.entries {
        Some(_) if block >= TOGETHER && info.features <= MOST_FEATURES_TOGETHER => TOGETHER,
        Some(_) => 1,
        None => block,
    };
    [
        grid::<f32>(queries, info.features + 1),
        grid::<f32>(block, round_up::<LANES>(info.rows)),
    ]
}

impl<'a> Stored<'a> {
    /// Of a model that keeps its rows.
    pub fn of(info: &Info, sections: &Sections<&'a [Word]>) -> Self {
        Self {
            info: *info,
            scaler: Scaler::new(info, sections.scaling),
            words: sections.rows,
        }
    }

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
            return match scratch.as_chunks_mut::<TOGETHER>().0.get_mut(..features) {
                Some(spread) if cfg!(has_vectors) => {
                    self.measure_sparse(queries, count, dot, spread, out)
                }
                _ => {
                    let spread = first_mut(scratch.as_chunks_mut::<1>().0, features);
                    self.measure_sparse(queries, count, dot, spread, out)
                }
            };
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

    /// Spreads `N` queries out side by side, and walks the stored rows once for all of them. Each
    /// has a sum of its own, so `N` changes no bit.
    fn measure_sparse<const N: usize>(
        &self,
        queries: &Features,
        count: usize,
        dot: bool,
        spread: &mut [[f32; N]],
        out: &mut [f32],
    ) {
        let (stride, centre_squared) = (self.stride(), self.info.centre_squared);
        spread.fill([0.0; N]);
        let groups = rows_mut(first_mut(out, queries.rows() * stride), N * stride);
        for (group, out) in groups.enumerate() {
            let queries = queries.slice(group * N..(group + 1) * N);
            let mut own = [Implied::default(); N];
            for ((lane, query), own) in queries.iter().enumerate().zip(&mut own) {
                *own = self.scaler.implied(query, centre_squared);
                for (index, value) in self.scaler.entries(query) {
                    update(spread, index, |lanes| set(lanes, lane, value));
                }
            }
            vectorized(
                #[inline(always)]
                || {
                    for (place, record) in records(self.words).take(count).enumerate() {
                        let shared = record.dot_products(spread);
                        for ((out, own), shared) in rows_mut(out, stride).zip(&own).zip(shared) {
                            let other = record.implied;
                            let shifted = (shared - own.overlap) + (centre_squared - other.overlap);
                            let product = shifted as f32 * own.stretch * other.stretch;
                            let squares = own.squared_length + other.squared_length;
                            let distance = larger(squares - 2.0 * product, 0.0);
                            set(out, place, if dot { product } else { distance });
                        }
                    }
                },
            );
            for (index, _) in queries.iter().flat_map(|query| self.scaler.entries(query)) {
                set(spread, index, [0.0; N]);
            }
        }
    }
}

impl Record<'_> {
    #[inline(always)]
    fn dot_products<const N: usize>(&self, spread: &[[f32; N]]) -> [f64; N] {
        let mut sums = [-0.0; N];
        for &[index, value] in self.entries {
            let value = f64::from(f32::from_le_bytes(value));
            let lanes = spread.get(integer(index)).sure_or(&[0.0; N]);
            for (sum, &lane) in sums.iter_mut().zip(lanes) {
                *sum += f64::from(lane) * value;
            }
        }
        sums
    }
}
