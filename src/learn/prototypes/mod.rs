//! Prototypes: f(x) = Σ Φ(x, c_j) A_j + b over a few learned centres c_j, with the RBF kernel.
//!
//! Training minimises ‖Y - KA - b‖² + λ tr(Aᵀ Φ(C, C) A), where K = Φ(X, C):
//!
//! 1. k-means places the centres.
//! 2. γ and λ are chosen by the closed-form leave-one-out error of the best A and b.
//! 3. Adam moves the centres down the objective's gradient, and A follows every few steps.
//! 4. The centres are rounded to bytes, A is solved once more, and rounded to 16 bits.
//!
//! Each step is a pass that sums something over the rows, so no memory grows with them.

mod block;
pub(super) mod packed;
mod system;
mod training;

pub(super) use training::{sizes, train, worker_size};
