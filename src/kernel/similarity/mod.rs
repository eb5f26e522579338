//! The matrix product behind every learner: similarities, label scores and Cholesky updates.
//!
//! Each output is one chain of fused multiply-adds in the order of `depth`. Vectors run across
//! outputs, never along a chain, so every back end and every tiling gives the same bits.

#[cfg(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
))]
mod neon;
mod portable;
mod product;
#[cfg(test)]
mod tests;
#[cfg(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(
        target_arch = "aarch64",
        target_feature = "neon",
        target_endian = "little"
    )
))]
mod tiles;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub(crate) mod x86;

pub(crate) use product::{BLOCK, DOT, Float, LANES, MANHATTAN, Product, SUBTRACT};

impl<F: Float> Product<'_, F> {
    /// Applies `OPERATION` to `out`, whose rows are `out_row` apart.
    pub fn compute<const OPERATION: u8>(&self, out: &mut [f32], out_row: usize) {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        if x86::avx512::<OPERATION, F>(self, out, out_row)
            || x86::avx2::<OPERATION, F>(self, out, out_row)
        {
            return;
        }
        #[cfg(all(
            target_arch = "aarch64",
            target_feature = "neon",
            target_endian = "little"
        ))]
        if neon::compute::<OPERATION, F>(self, out, out_row) {
            return;
        }
        portable::compute::<OPERATION, F>(self, out, out_row);
    }
}
