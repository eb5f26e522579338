//! The commands that learn: `compare`, `train`, `predict` and `export`.
//!
//! [`encoding`] turns a data set's attributes into the numbers that the library takes, [`fit`]
//! trains and predicts on the command's threads, and [`model_file`] stores what was learned.

mod arguments;
mod cells;
pub mod compare;
mod encoding;
mod examples;
pub mod export;
mod fit;
mod memory;
mod model_file;
pub mod predict;
pub mod train;
