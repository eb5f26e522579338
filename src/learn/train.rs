//! The steps of training that every learner shares.

use super::executor::Team;
use super::format::{Word, write_floats};
use super::memory::{addressable, carve, cast, first_mut, grid, room_for, rows, rows_mut};
use super::scaling::{self, Scaler};
use super::stored::{self, Stored, measure_sizes};
use super::vector::{saturate, total};
use super::{
    Examples, Executor, Features, Info, Kernel, Learner, Model, Options, Shape, mlknn, model,
    ranksvm, ridge, smlc,
};
use crate::ErrorKind::{self, *};
use crate::config::error::require;
use crate::kernel::similarity::BLOCK;
use crate::{MAX_LABELS, Result};

/// Options that have been checked against a shape of examples, with the memory that they need.
#[derive(Clone, Copy, Debug)]
pub struct Trainer {
    options: Options,
    shape: Shape,
    info: Info,
}

impl Trainer {
    /// Checks the options and the shape, before there is any need for data or memory.
    pub fn new(options: &Options, shape: Shape) -> Result<Self> {
        require(shape.rows > 0, NoRows)?;
        require(shape.features > 0, NoFeatures)?;
        require(shape.labels > 0, NoLabels)?;
        require(shape.labels <= MAX_LABELS, TooManyLabels)?;
        let trainer = Self {
            options: *options,
            shape,
            info: options.resolve(shape)?,
        };
        require(trainer.info.counts_fit(), SizeOverflow)?;
        addressable(trainer.model_size())?;
        addressable(trainer.workspace_size())?;
        Ok(trainer)
    }

    /// The most bytes that the model takes. It takes fewer only if sparse rows list zeros.
    pub fn model_size(&self) -> usize {
        self.info.size()
    }

    /// The bytes of workspace that [`train`](Self::train) needs.
    pub fn workspace_size(&self) -> usize {
        room_for(self.workspace_parts())
    }

    /// The workers' scratch, the learner's own memory, and rows that the model will not keep.
    pub(super) fn workspace_parts(&self) -> [usize; 3] {
        let (info, block) = (&self.info, block(&self.info));
        let measuring = room_for(measure_sizes(info, block));
        let (worker, own) = match info.learner {
            Learner::Prior => return [0; 3],
            Learner::Smlc | Learner::SmlcPoly => (
                room_for(model::scratch_sizes(info, block)),
                room_for(smlc::sizes(info)),
            ),
            Learner::MlKnn => (measuring, room_for(mlknn::sizes(info))),
            Learner::RankSvm => (measuring, room_for(ranksvm::sizes(info, &self.options))),
            Learner::Ridge => (
                measuring.max(ridge::worker_size(info)),
                room_for(ridge::sizes(info)),
            ),
        };
        let team = worker.saturating_mul(self.options.workers());
        let preparation =
            grid::<f64>(info.features, scaling::FIT_WORDS).max(grid::<f64>(1, info.rows));
        [
            team,
            own.max(preparation),
            if info.stores_rows() {
                0
            } else {
                stored::size(info)
            },
        ]
    }

    /// Fits the scaling, tunes what the options leave open, and writes the model at the start of
    /// `buffer`. The examples must have this trainer's shape. [`Info::converged`] tells whether
    /// Rank-SVM met its tolerance.
    ///
    /// Bad input is refused before `buffer` is touched. After [`Cancelled`] or [`IllConditioned`]
    /// it holds no model.
    pub fn train<'m>(
        &self,
        examples: &Examples,
        executor: &mut dyn Executor,
        workspace: &mut [u8],
        buffer: &'m mut [u8],
    ) -> Result<Model<'m>> {
        require(examples.shape() == self.shape, ShapeMismatch)?;
        require(buffer.len() >= self.model_size(), OutputTooSmall)?;
        let [scratch, own, spare_rows] = carve(workspace, self.workspace_parts())?;
        let mut info = self.info;
        info.entries = info
            .entries
            .map(|_| stored::count_entries(&examples.features));
        let bytes = first_mut(buffer, info.size());
        bytes.fill(0);

        let mut fit = Fit {
            options: &self.options,
            examples,
            info,
            team: Team::new(executor, self.options.workers(), scratch),
            bytes,
            spare_rows: first_mut(spare_rows, stored::size(&info)).as_chunks_mut().0,
        };
        if info.learner != Learner::Prior {
            fit.prepare(own)?;
        }
        match info.learner {
            Learner::Smlc | Learner::SmlcPoly => smlc::train(&mut fit, own)?,
            Learner::MlKnn => mlknn::train(&mut fit, own)?,
            Learner::RankSvm => ranksvm::train(&mut fit, own)?,
            Learner::Ridge => ridge::train(&mut fit, own)?,
            Learner::Prior => {
                let frequency = |label| (examples.count(label) as f64 / info.rows as f64) as f32;
                write_floats(
                    info.sections_mut(fit.bytes).bias,
                    (0..info.labels).map(frequency),
                );
            }
        }
        fit.team.stage(1.0);
        fit.team.report(1.0)?;
        let info = fit.info;
        Ok(Model::trusted(info, info.seal(buffer)))
    }
}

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
        let [scaled, out] =
            carve(scratch, measure_sizes(&self.info, queries.rows())).unwrap_or_default();
        let out = cast(out);
        self.measure(queries, count, cast(scaled), out);
        self.rows_of(out, queries.rows())
            .map(move |row| first_mut(row, count))
    }
}

impl Fit<'_> {
    /// Fits the scaling, and stores the scaled rows.
    fn prepare(&mut self, memory: &mut [u8]) -> Result<(), ErrorKind> {
        let features = &self.examples.features;
        let sections = self.info.sections_mut(self.bytes);
        let summaries = first_mut(memory, grid::<f64>(self.info.features, scaling::FIT_WORDS));
        scaling::fit(&self.info, features, cast(summaries), sections.scaling);
        let scaler = Scaler::new(&self.info, sections.scaling);
        if self.info.entries.is_some() {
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
        let [scaled] =
            carve(self.team.scratch(), [grid::<f32>(1, info.features)]).unwrap_or_default();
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
