//! The numbered, named constants that Rust, C, the command line and Python share.
//!
//! Each other file here is a single `ids!` table, which `build.rs` also reads for the C header.

use core::{ffi::CStr, fmt};

use crate::num::sure::Sure;

// The words of the metric table's last column.
use crate::metrics::average::Average::*;
use crate::metrics::catalog::Source::{self, *};
use crate::metrics::sets::{Outcome::*, Rate::*};
use crate::metrics::{curves, five, probabilities, ranking, sets, top_k};
use Direction::{Higher, Lower};

macro_rules! ids {
    ($(
        $(#[doc = $about:literal])+
        pub enum $set:ident as $prefix:literal $(with $detail_type:ty)? {
            $($(#[doc = $doc:literal])+ $variant:ident = $id:literal, $name:literal $(=> $detail:expr)?;)+
        }
    )+) => {$(
        $(#[doc = $about])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[allow(dead_code, reason = "only C sees some of the sets")]
        pub enum $set {
            $($(#[doc = $doc])+ $variant = $id,)+
        }

        #[allow(dead_code, reason = "only C sees some of the sets")]
        impl $set {
            /// Every value, in the order of the documentation.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The number that stands for this value in C and in stored data.
            pub const fn id(self) -> u32 {
                self as u32
            }

            /// The value with this id, if there is one.
            pub const fn from_id(id: u32) -> Option<Self> {
                match id {
                    $($id => Some(Self::$variant),)+
                    _ => None,
                }
            }

            /// The name that the command line and Python use.
            pub fn name(self) -> &'static str {
                self.c_name().to_str().sure()
            }

            /// The value with this name, if there is one.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.name() == name)
            }

            /// What this value means, in a sentence.
            pub fn description(self) -> &'static str {
                self.c_description().to_str().sure()
            }

            pub(crate) const fn c_name(self) -> &'static CStr {
                match self {
                    $(Self::$variant => const { c_text(concat!($name, "\0\0")) },)+
                }
            }

            pub(crate) const fn c_description(self) -> &'static CStr {
                match self {
                    $(Self::$variant => const { c_text(concat!($($doc,)+ "\0\0")) },)+
                }
            }
        }

        impl fmt::Display for $set {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        details! { $set $(with $detail_type)? { $($variant $(=> $detail)?;)+ } }
    )+};
}

/// The table's last column, where it has one.
macro_rules! details {
    ($set:ident { $($variant:ident;)+ }) => {};
    ($set:ident with $detail_type:ty { $($variant:ident => $detail:expr;)+ }) => {
        impl $set {
            // Inlined, it shrinks to the rows that a minimal build asks about.
            #[cfg_attr(not(feature = "options"), inline(always))]
            pub(crate) const fn details(self) -> $detail_type {
                match self {
                    $(Self::$variant => $detail,)+
                }
            }
        }
    };
}

/// Runs at compile time only. Doc comments begin with a space, hence the trim.
///
/// `text` ends in two NULs. With one, all texts would share a section, and be linked together.
const fn c_text(text: &'static str) -> &'static CStr {
    match CStr::from_bytes_until_nul(text.trim_ascii_start().as_bytes()) {
        Ok(text) => text,
        Err(_) => c"",
    }
}

include!("status.rs");
include!("choice.rs");
include!("metric.rs");
#[cfg(feature = "learn")]
include!("learn.rs");
