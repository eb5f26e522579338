//! A model in the making, and the steps that every learner shares.

use super::executor::Team;
use super::format::{Word, write_floats};
use super::memory::{carve, cast, first_mut, grid, rows, rows_mut};
use super::scaling::{self, Scaler};
use super::stored::{self, Stored, measure_sizes};
use super::vector::{saturate, total};
use super::{Examples, Features, Info, Kernel, Options};
use crate::ErrorKind;
use crate::kernel::similarity::BLOCK;
use crate::num::sure::Sure;

/// The rows that a worker takes at a time.
pub(super) fn block(info: &Info) -> usize {
    info.rows.min(BLOCK)
}

/// A model in the making.
pub(super) struct Fit<'a> {
    pub options: &'a Options,
    pub examples: &'a Examples<'a>,
    pub info: Info,
    pub team: Team<'a>,
    pub bytes: &'a mut [u8],
    /// The scaled rows, if the model will not keep them.
    pub spare_rows: &'a mut [Word],
}

/// The scaled rows of a model in the making.
pub(super) fn stored<'a>(info: &Info, bytes: &'a [u8], spare_rows: &'a [Word]) -> Stored<'a> {
    let sections = info.sections(bytes);
    Stored {
        info: *info,
        scaler: Scaler::new(info, sections.scaling),
        words: if info.stores_rows() {
            sections.rows
        } else {
            spare_rows
        },
    }
}

impl Stored<'_> {
    /// Measures `queries` against the first `count` rows in a worker's scratch.
    pub(super) fn measure_in<'s>(
        &self,
        queries: &Features,
        count: usize,
        scratch: &'s mut [u8],
    ) -> impl Iterator<Item = &'s mut [f32]> + use<'s> {
        let [scaled, out] = carve(scratch, measure_sizes(&self.info, queries.rows())).sure();
        let out = cast(out);
        self.measure(queries, count, cast(scaled), out);
        self.rows_of(out, queries.rows())
            .map(move |row| first_mut(row, count))
    }
}

impl Fit<'_> {
    /// Fits the scaling, and stores the scaled rows if the learner measures them.
    pub fn prepare(&mut self, memory: &mut [u8]) -> Result<(), ErrorKind> {
        let features = &self.examples.features;
        let sections = self.info.sections_mut(self.bytes);
        let summaries = first_mut(memory, grid::<f64>(self.info.features, scaling::FIT_WORDS));
        scaling::fit(&self.info, features, cast(summaries), sections.scaling);
        if !self.info.measures_rows() {
            return Ok(());
        }
        let mut scaler = Scaler::new(&self.info, sections.scaling);
        if self.info.entries.is_some() {
            scaler = scaler.shifting_far_features();
            self.info.far_features = scaler.far_features;
            self.info.centre_squared = scaler.centre_squared();
        }
        let words = if self.info.stores_rows() {
            sections.rows
        } else {
            &mut *self.spare_rows
        };
        words.fill([0; 4]);
        stored::append(&self.info, scaler, features, cast(summaries), words);
        if self.info.kernel == Kernel::Laplacian {
            self.find_mean_distance(cast(first_mut(memory, grid::<f32>(1, self.info.rows))))?;
        }
        Ok(())
    }

    fn find_mean_distance(&mut self, sums: &mut [f32]) -> Result<(), ErrorKind> {
        let stored = stored(&self.info, self.bytes, self.spare_rows);
        self.team.stage(0.0);
        self.team.each_block(
            &self.examples.features,
            sums,
            1,
            |start, queries, sums, scratch| {
                let distances = stored.measure_in(queries, start + queries.rows(), scratch);
                for (index, (sum, distances)) in sums.iter_mut().zip(distances).enumerate() {
                    *sum = total(first_mut(distances, start + index));
                }
            },
        )?;
        let rows = self.info.rows as f64;
        let mean = sums.iter().copied().map(f64::from).sum::<f64>() / (rows * (rows - 1.0) / 2.0);
        self.info.mean_distance = if (mean as f32).is_normal() {
            mean as f32
        } else {
            1.0
        };
        Ok(())
    }

    /// Writes each row's coefficients into the model. A linear kernel's sum to a vector per label.
    pub fn write_weights(&mut self, coefficients: &[f32]) {
        let (info, labels) = (&self.info, self.info.labels);
        let sections = info.sections_mut(self.bytes);
        if info.stores_rows() {
            return write_floats(sections.weights, coefficients.iter().copied());
        }
        let scaler = Scaler::new(info, sections.scaling);
        let [scaled] = carve(self.team.scratch(), [grid::<f32>(1, info.features)]).sure();
        let scaled = cast(scaled);
        for (row, coefficients) in self
            .examples
            .features
            .iter()
            .zip(rows(coefficients, labels))
        {
            scaler.scale(row, scaled);
            for (weights, value) in rows_mut(sections.weights, labels).zip(&*scaled) {
                for (weight, coefficient) in weights.iter_mut().zip(coefficients) {
                    *weight = saturate(f32::from_le_bytes(*weight) + value * coefficient, f32::MAX)
                        .to_le_bytes();
                }
            }
        }
    }
}
