//! Status codes, faults and the version.

use core::ffi::c_char;

use crate::{Error, ErrorKind, Result};

/// LABELMETER_OK, or a LABELMETER_ERROR_*.
pub type labelmeter_status = i32;

/// Where in a call's input a fault lies. A field that does not apply is SIZE_MAX.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct labelmeter_fault {
    /// The row's index in the call's input.
    pub row: usize,
    /// The index of the label (or feature).
    pub column: usize,
}

impl labelmeter_fault {
    pub(super) const NONE: Self = Self {
        row: usize::MAX,
        column: usize::MAX,
    };
}

impl From<Error> for labelmeter_fault {
    fn from(error: Error) -> Self {
        Self {
            row: error.row().unwrap_or(usize::MAX),
            column: error.column().unwrap_or(usize::MAX),
        }
    }
}

/// Runs a function's body, so that it can use `?`.
#[inline(always)]
pub(super) fn status(body: impl FnOnce() -> Result<()>) -> labelmeter_status {
    body().map_or_else(|error| error.kind().id() as i32, |()| 0)
}

/// Like [`status`], and on failure also fills `fault` unless it is NULL.
///
/// # Safety
/// As for [`output`](super::checked::output).
#[inline(always)]
#[cfg(any(feature = "curves", feature = "learn"))]
pub(super) unsafe fn status_with_fault(
    fault: *mut labelmeter_fault,
    body: impl FnOnce() -> Result<()>,
) -> labelmeter_status {
    status(|| {
        body().inspect_err(|&error| {
            // SAFETY: the caller's promise.
            if let Ok(fault) = unsafe { super::checked::output(fault) } {
                fault.write(error.into());
            }
        })
    })
}

/// A fixed text that explains a status. Never NULL. That of LABELMETER_ERROR_NOT_BUILT names the
/// features that this build lacks.
#[unsafe(no_mangle)]
pub extern "C" fn labelmeter_status_message(status: labelmeter_status) -> *const c_char {
    let other = if status == 0 {
        c"Success."
    } else {
        c"Unknown status."
    };
    ErrorKind::from_id(status as u32)
        .map_or(other, ErrorKind::message)
        .as_ptr()
}

/// The linked library's version, as "major.minor.patch".
#[unsafe(no_mangle)]
pub extern "C" fn labelmeter_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
