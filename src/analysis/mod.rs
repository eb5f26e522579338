//! What lies behind a value: how sure it is, and where a model fails.

pub(crate) mod interval;
