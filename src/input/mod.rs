//! What a caller hands in: batches in any layout, score types, and the keys that stand for scores.

pub(crate) mod batch;
pub(crate) mod score;
pub(crate) mod units;
