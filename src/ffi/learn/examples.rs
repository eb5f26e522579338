//! Rows of features and labels, as C describes them.

use core::mem::offset_of;
use core::ptr;

use crate::ErrorKind::{ShapeMismatch, SizeOverflow, UnknownOption};
use crate::Result;
use crate::config::error::require;
use crate::ffi::checked::{Growable, input, pinned};
use crate::ffi::status::{labelmeter_status, status};
use crate::learn::{Examples, Features, Shape};

/// Rows of finite features, with their labels where a call learns from them.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct labelmeter_examples {
    /// Set by labelmeter_examples_init.
    pub size: usize,
    /// The number of rows.
    pub rows: usize,
    /// The number of features in a row.
    pub features: usize,
    /// 0: `values` has rows x features cells, row-major. 1: row r has the entries from offsets[r] up
    /// to offsets[r + 1] of `indices` and `values`, and its other features are 0.
    pub sparse: u32,
    /// The features' values.
    pub values: *const f32,
    /// The length of `values`.
    pub value_count: usize,
    /// For sparse rows: each value's feature, ascending within a row; as long as `values`.
    pub indices: *const u32,
    /// For sparse rows: rows + 1 positions in `values`.
    pub offsets: *const u32,
    /// The number of labels. Prediction ignores this and the two fields below.
    pub labels: usize,
    /// rows x labels cells, row-major, each 0 or 1.
    pub truth: *const u8,
    /// The length of `truth`.
    pub truth_count: usize,
}

// SAFETY: `repr(C)`, begins with its size, and holds only integers and raw pointers.
unsafe impl Growable for labelmeter_examples {
    const FIRST_SIZE: usize = pinned(offset_of!(Self, truth_count) + size_of::<usize>(), 44, 88);
    const DEFAULT: Self = Self {
        size: size_of::<Self>(),
        rows: 0,
        features: 0,
        sparse: 0,
        values: ptr::null(),
        value_count: 0,
        indices: ptr::null(),
        offsets: ptr::null(),
        labels: 0,
        truth: ptr::null(),
        truth_count: 0,
    };
}

impl labelmeter_examples {
    fn is_sparse(&self) -> Result<bool> {
        require(self.sparse <= 1, UnknownOption)?;
        Ok(self.sparse == 1)
    }

    pub(super) fn shape(&self) -> Result<Shape> {
        let entries = self.is_sparse()?.then_some(self.value_count);
        Ok(Shape {
            entries,
            ..Shape::dense(self.rows, self.features, self.labels)
        })
    }

    /// # Safety
    /// As for [`input`], for the buffers of features.
    pub(super) unsafe fn features<'a>(&self) -> Result<Features<'a>> {
        // SAFETY: the caller's promise.
        let values = unsafe { input(self.values, self.value_count) }?;
        if !self.is_sparse()? {
            require(
                self.rows.checked_mul(self.features) == Some(values.len()),
                ShapeMismatch,
            )?;
            return Features::dense(values, self.features);
        }
        let bounds = self.rows.checked_add(1).ok_or(SizeOverflow)?;
        // SAFETY: the caller's promise.
        let (offsets, indices) = unsafe {
            (
                input(self.offsets, bounds)?,
                input(self.indices, values.len())?,
            )
        };
        Features::sparse(offsets, indices, values, self.features)
    }

    /// # Safety
    /// As for [`input`], for every buffer.
    pub(super) unsafe fn labelled<'a>(&self) -> Result<Examples<'a>> {
        // SAFETY: the caller's promise.
        unsafe {
            Examples::new(
                self.features()?,
                input(self.truth, self.truth_count)?,
                self.labels,
            )
        }
    }
}

/// Describes no rows. `size` is sizeof *examples.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_examples_init(
    examples: *mut labelmeter_examples,
    size: usize,
) -> labelmeter_status {
    // SAFETY: the header's rules.
    status(|| Ok(unsafe { labelmeter_examples::DEFAULT.write(examples, size) }?))
}
