//! The operands of a product, as every back end takes them.

/// The columns in a panel.
pub(crate) const LANES: usize = 16;

/// Rows or columns that every back end covers with whole tiles.
pub(crate) const BLOCK: usize = 48;

/// `out` = Σ left x right.
pub(crate) const DOT: u8 = 0;
/// `out` -= Σ left x right.
pub(crate) const SUBTRACT: u8 = 1;
/// `out` = Σ |left - right|.
pub(crate) const MANHATTAN: u8 = 2;

/// An `f32` in memory: native, or little-endian bytes of any alignment.
pub(crate) trait Float: bytemuck::Pod {
    fn get(self) -> f32;
}

impl Float for f32 {
    #[inline(always)]
    fn get(self) -> f32 {
        self
    }
}

impl Float for [u8; 4] {
    #[inline(always)]
    fn get(self) -> f32 {
        f32::from_le_bytes(self)
    }
}

/// A `rows` x `depth` matrix and a `depth` x `columns` one.
///
/// The right one comes in panels of [`LANES`] adjacent columns. Its last panel must be readable in
/// full, and the output must have room for it; what lands there beyond `columns` is unspecified.
#[derive(Clone, Copy)]
pub(crate) struct Product<'a, F> {
    pub rows: usize,
    pub columns: usize,
    pub depth: usize,
    /// Cell (i, k) is at `i * left_row + k * left_step`.
    pub left: &'a [f32],
    pub left_row: usize,
    pub left_step: usize,
    /// Lane 0 of panel p at depth k is at `p * right_panel + k * right_step`.
    pub right: &'a [F],
    pub right_panel: usize,
    pub right_step: usize,
}

impl<'a> Product<'a, f32> {
    /// Of two matrices that lie row after row, each with the distance between its rows.
    pub fn of(
        [rows, depth, columns]: [usize; 3],
        (left, left_row): (&'a [f32], usize),
        (right, right_step): (&'a [f32], usize),
    ) -> Self {
        Self {
            rows,
            columns,
            depth,
            left,
            left_row,
            left_step: 1,
            right,
            right_panel: LANES,
            right_step,
        }
    }

    /// The same, if the left matrix lies column after column.
    pub fn with_left_transposed(self) -> Self {
        Self {
            left_row: self.left_step,
            left_step: self.left_row,
            ..self
        }
    }
}
