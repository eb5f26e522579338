//! Checked options, from which an evaluator can be sized and made.
//!
//! All of it is inlined, so that a C caller's options go straight into the packed settings, with no
//! copy on the way. On a Cortex-M0 those copies cost a third of the flash budget.

use super::layout;
use crate::config::settings::{self, Built, Policy, SETTINGS_WORDS, Settings};
use crate::metrics::all;
use crate::{ErrorKind, Options, Result};

/// Packed settings, and the tables that go with them.
pub(crate) struct Blueprint<'a> {
    settings: [u64; SETTINGS_WORDS],
    cutoffs: &'a [u32],
    thresholds: &'a [f64],
    propensities: &'a [f64],
}

impl<'a> Blueprint<'a> {
    #[inline(always)]
    pub fn new(labels: usize, options: &Options<'a>) -> Result<Self> {
        let blueprint = Self {
            settings: settings::pack(labels, options)?,
            cutoffs: options.cutoffs,
            thresholds: options.decision.parts().1.unwrap_or_default(),
            propensities: options.propensities,
        };
        if Built::HAS_THRESHOLDS {
            blueprint.check_tables()?;
        }
        Ok(blueprint)
    }

    fn check_tables(&self) -> Result<()> {
        let first_bad = |table: &[f64], is_good: fn(f64) -> bool| {
            table.iter().position(|&value| !is_good(value))
        };
        layout::check_cutoffs(self.cutoffs)?;
        first_bad(self.thresholds, layout::is_threshold)
            .or(first_bad(self.propensities, layout::is_propensity))
            .map_or(Ok(()), |label| {
                Err(ErrorKind::InvalidOption.in_column(label))
            })
    }

    #[inline(always)]
    pub fn words(&self) -> Result<usize, ErrorKind> {
        layout::words(Settings::new(&self.settings))
    }

    #[inline(always)]
    pub(super) fn total_words(&self) -> usize {
        all::total_words(Settings::new(&self.settings))
    }

    /// Makes `memory` an evaluator without rows, unless it is too small.
    #[inline(always)]
    pub fn create(&self, memory: &mut [u64]) -> Result<(), ErrorKind> {
        fn copy<T: Copy>(to: &mut [T], from: &[T]) {
            to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
        }
        layout::create(
            memory,
            Settings::new(&self.settings),
            |cutoffs, thresholds, propensities| {
                copy(cutoffs, self.cutoffs);
                copy(thresholds, self.thresholds);
                copy(propensities, self.propensities);
            },
        )
    }
}
