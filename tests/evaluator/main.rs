//! The evaluator through its public API. One program, so that it links once.

mod blocks;
mod cases;
mod choosing;
mod formulas;
mod inputs;
mod limits;
mod peers;
mod properties;
mod refusals;
mod rows;
mod snapshots;
mod totals;
mod untied;
