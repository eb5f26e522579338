//! What decoding gives.

use labelmeter::{Bf16, F16};

use super::lines::Chunk;

/// The decoded rows of a chunk.
pub struct Decoded {
    /// Which labels each row lists, unless the rows are dense.
    pub lists: Option<Indices>,
    /// One for each cell or each listed score. Truth and predictions are `U8`.
    pub values: Numbers,
    /// For each id column that is compared, its cells.
    pub ids: Vec<Chunk>,
}

/// Row `r` lists `labels[offsets[r]..offsets[r + 1]]`.
pub struct Indices {
    pub offsets: Vec<u32>,
    pub labels: Vec<u32>,
}

pub enum Numbers {
    F64(Vec<f64>),
    F32(Vec<f32>),
    F16(Vec<F16>),
    Bf16(Vec<Bf16>),
    I16(Vec<i16>),
    I8(Vec<i8>),
    U8(Vec<u8>),
}

/// Evaluates an expression with the vector inside [`Numbers`], whatever its type.
macro_rules! with_numbers {
    ($numbers:expr, $values:ident => $result:expr) => {
        match $numbers {
            $crate::read::values::Numbers::F64($values) => $result,
            $crate::read::values::Numbers::F32($values) => $result,
            $crate::read::values::Numbers::F16($values) => $result,
            $crate::read::values::Numbers::Bf16($values) => $result,
            $crate::read::values::Numbers::I16($values) => $result,
            $crate::read::values::Numbers::I8($values) => $result,
            $crate::read::values::Numbers::U8($values) => $result,
        }
    };
}
pub(crate) use with_numbers;
