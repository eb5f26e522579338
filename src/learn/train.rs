//! Sizes a training, and hands it to its learner.

use super::data::Row;
use super::executor::Team;
use super::fit::{Fit, block};
use super::format::write_floats;
use super::memory::{addressable, carve, first_mut, grid, room_for};
use super::stored::measure_sizes;
use super::{
    Examples, Executor, Info, Learner, Model, Options, Shape, logistic, mlknn, prototypes, ranksvm,
    ridge, scaling, smlc,
};
use crate::ErrorKind::*;
use crate::config::error::require;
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
        let (measuring, workers) = (room_for(measure_sizes(info, block)), self.options.workers());
        let (worker, own) = match info.learner {
            Learner::Prior => return [0; 3],
            Learner::Smlc | Learner::SmlcPoly => (
                smlc::worker_size(info),
                room_for(smlc::sizes(info, workers)),
            ),
            Learner::Prototypes => (
                prototypes::worker_size(info),
                room_for(prototypes::sizes(info, workers)),
            ),
            Learner::Logistic => (logistic::worker_size(info), room_for(logistic::sizes(info))),
            Learner::MlKnn => (measuring, room_for(mlknn::sizes(info))),
            Learner::RankSvm => (measuring, room_for(ranksvm::sizes(info, &self.options))),
            Learner::Ridge => (
                measuring.max(ridge::worker_size(info)),
                room_for(ridge::sizes(info)),
            ),
        };
        let team = worker.saturating_mul(workers);
        let distances = grid::<f64>(info.measures_rows().into(), info.rows);
        let preparation = grid::<f64>(info.features, scaling::FIT_WORDS).max(distances);
        [team, own.max(preparation), spare_size(info)]
    }

    /// Fits the scaling, tunes what the options leave open, and writes the model at the start of
    /// `buffer`. The examples must have this trainer's shape. [`Info::converged`] tells whether
    /// Rank-SVM or logistic regression met its tolerance.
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
        let info = self.check(examples, workspace.len(), buffer.len())?;
        self.train_checked(info, examples, executor, workspace, buffer)
    }

    /// Every check of [`train`](Self::train), from the lengths of its buffers. Returns the model
    /// that it will start from, which has the final size.
    pub(crate) fn check(
        &self,
        examples: &Examples,
        workspace: usize,
        capacity: usize,
    ) -> Result<Info> {
        require(examples.shape() == self.shape, ShapeMismatch)?;
        require(capacity >= self.model_size(), OutputTooSmall)?;
        require(workspace >= self.workspace_size(), MemoryTooSmall)?;
        let stored_entries = |_| examples.features.iter().flat_map(Row::nonzeros).count();
        Ok(Info {
            entries: self.info.entries.map(stored_entries),
            ..self.info
        })
    }

    /// [`train`](Self::train), with what [`check`](Self::check) gave.
    pub(crate) fn train_checked<'m>(
        &self,
        info: Info,
        examples: &Examples,
        executor: &mut dyn Executor,
        workspace: &mut [u8],
        buffer: &'m mut [u8],
    ) -> Result<Model<'m>> {
        let [scratch, own, spare_rows] = carve(workspace, self.workspace_parts())?;
        let bytes = first_mut(buffer, info.size());
        bytes.fill(0);

        let mut fit = Fit {
            options: &self.options,
            examples,
            info,
            team: Team::new(executor, self.options.workers(), scratch),
            bytes,
            spare_rows: first_mut(spare_rows, spare_size(&info)).as_chunks_mut().0,
        };
        if info.learner != Learner::Prior {
            fit.prepare(own)?;
        }
        match info.learner {
            Learner::Smlc | Learner::SmlcPoly => smlc::train(&mut fit, own)?,
            Learner::MlKnn => mlknn::train(&mut fit, own)?,
            Learner::RankSvm => ranksvm::train(&mut fit, own)?,
            Learner::Ridge => ridge::train(&mut fit, own)?,
            Learner::Prototypes => prototypes::train(&mut fit, own)?,
            Learner::Logistic => logistic::train(&mut fit, own)?,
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

/// The bytes of the scaled rows, if the model will not keep them.
fn spare_size(info: &Info) -> usize {
    if info.stores_rows() || !info.measures_rows() {
        0
    } else {
        info.rows_size()
    }
}
