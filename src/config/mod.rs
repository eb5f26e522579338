//! What a caller can ask for, and what it can be told: ids and names, options, and errors.

pub(crate) mod error;
pub(crate) mod features;
pub(crate) mod fields;
pub(crate) mod ids;
pub(crate) mod limits;
pub(crate) mod options;
pub(crate) mod ranges;
pub(crate) mod settings;
pub(crate) mod weights;
