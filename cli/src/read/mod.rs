//! Reads the files that people have.
//!
//! [`source`] undoes compression and encodings. [`matrix`] tells the format, and cuts a file into
//! chunks of rows that any thread can decode. [`files`] lines up truth, scores and weights, and
//! [`dataset`] loads features and labels whole.

pub mod arff;
pub mod blocks;
pub mod cell;
mod columns;
pub mod dataset;
pub mod decoder;
mod detector;
mod dialect;
mod fields;
pub mod files;
mod header;
mod layout;
pub mod lines;
mod lists;
pub mod matrix;
pub mod names;
mod npy;
pub mod number;
pub mod options;
pub mod paired;
mod pairing;
pub mod per_label;
pub mod snapshots;
pub mod source;
pub mod values;
