//! The most that the library takes.

/// The most labels that an evaluator or a model can have.
pub const MAX_LABELS: usize = 1 << 24;

/// The most rows that an evaluator's totals can cover.
pub const MAX_ROWS: u64 = 1 << 48;

/// The most groups that an interval deals the rows to.
#[cfg(feature = "analysis")]
pub const MAX_GROUPS: usize = 100;
