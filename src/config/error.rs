//! The error that every fallible call returns.

use core::{ffi::CStr, fmt};

use crate::ErrorKind;
use crate::num::sure::Sure;

/// The result of a call that can be refused. A refused call changes nothing.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Why a call was refused, and where in its input the fault lies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    // Sentinels in place of `Option` keep a `Result` small on a microcontroller's stack.
    column: u32,
    row: usize,
}

impl Error {
    /// Why the call was refused.
    pub const fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The faulty row's index in the call's input, if a row is at fault.
    pub fn row(&self) -> Option<usize> {
        (self.row != usize::MAX).then_some(self.row)
    }

    /// The index of the faulty label (or feature), if a single one is at fault.
    pub fn column(&self) -> Option<usize> {
        (self.column != u32::MAX).then_some(self.column as usize)
    }

    pub(crate) const fn in_row(self, row: usize) -> Self {
        Self { row, ..self }
    }
}

impl ErrorKind {
    /// Its description, with what only this build can add.
    pub(crate) fn message(self) -> &'static CStr {
        match self {
            Self::NotBuilt => super::features::NOT_BUILT,
            _ => self.c_description(),
        }
    }

    pub(crate) fn in_column(self, column: usize) -> Error {
        Error {
            column: u32::try_from(column).unwrap_or(u32::MAX),
            ..self.into()
        }
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self {
            kind,
            column: u32::MAX,
            row: usize::MAX,
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Error")
            .field("kind", &self.kind)
            .field("row", &self.row())
            .field("column", &self.column())
            .finish()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.row(), self.column()) {
            (Some(row), Some(column)) => write!(f, "row {row}, column {column}: ")?,
            (Some(row), None) => write!(f, "row {row}: ")?,
            (None, Some(column)) => write!(f, "column {column}: ")?,
            (None, None) => {}
        }
        f.write_str(self.kind.message().to_str().sure())
    }
}

impl core::error::Error for Error {}

/// Refuses with `kind` unless `condition` holds.
pub(crate) fn require(condition: bool, kind: ErrorKind) -> Result<(), ErrorKind> {
    if condition { Ok(()) } else { Err(kind) }
}
