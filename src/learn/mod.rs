//! Multi-label learners that train and predict in the caller's memory.
//!
//! A [`Trainer`] turns [`Examples`] into a block of bytes, and a [`Model`] predicts from those
//! bytes where they lie. Both give the same bits on every CPU and with any number of threads.
//! Buffers of bytes may have any alignment, and a workspace keeps nothing between calls.
//!
//! ```
//! use labelmeter::learn::{Examples, Features, Learner, Model, Options, Serial, Trainer};
//!
//! let features = Features::dense(&[0.0, 0.1, 0.1, 0.0, 1.0, 0.9, 0.9, 1.0], 2)?;
//! let examples = Examples::new(features, &[1, 0, 1, 0, 0, 1, 0, 1], 2)?;
//! let trainer = Trainer::new(&Options::new(Learner::Smlc), examples.shape())?;
//! let mut bytes = vec![0; trainer.model_size()];
//! let mut workspace = vec![0; trainer.workspace_size()];
//! trainer.train(&examples, &mut Serial, &mut workspace, &mut bytes)?;
//!
//! let model = Model::open(&bytes)?;
//! let mut workspace = vec![0; model.workspace_size(1)];
//! let (mut scores, mut labels) = ([0.0; 2], [0; 2]);
//! model.predict(&Features::dense(&[0.8, 0.9], 2)?, &mut workspace, &mut scores, &mut labels)?;
//! assert_eq!(labels, [0, 1]);
//! # Ok::<(), labelmeter::Error>(())
//! ```

mod cholesky;
mod data;
mod executor;
mod expansion;
mod exponential;
mod fit;
mod format;
mod grow;
mod logistic;
mod memory;
mod mlknn;
mod model;
mod neighbours;
mod options;
mod prototypes;
mod rank_test;
mod ranksvm;
mod ridge;
mod scaling;
mod set_size;
mod smlc;
mod stored;
#[cfg(test)]
mod tests;
mod threshold;
mod train;
mod vector;

pub use crate::config::ids::{Kernel, Learner, Rule, Scaling};
pub use data::{Examples, Features, Shape};
pub use executor::{Executor, Job, MAX_THREADS, Serial};
pub use format::{Info, prototypes_size};
pub use model::Model;
pub use options::Options;
pub use rank_test::RankTest;
pub use train::Trainer;

#[cfg(feature = "ffi")]
pub(crate) use {format::HEADER_SIZE, model::predictor};
