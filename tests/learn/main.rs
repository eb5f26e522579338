//! The learners, through their public interface.
#![cfg(feature = "learn")]

mod accuracy;
mod bytes;
mod definitions;
mod execution;
mod input;
mod logistic;
mod neighbours;
mod plain;
mod prototypes;
mod rank_test;
mod support;
