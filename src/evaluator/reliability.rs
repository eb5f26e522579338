//! What the calibration family tells beyond its value.

use super::{Evaluator, layout};
use crate::config::error::require;
use crate::metrics::all;
use crate::metrics::calibration::{BINS, Bins};
use crate::{ErrorKind, Family, Result};

/// A point of a reliability plot: the cells whose probability lies in one fifteenth of 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReliabilityBin {
    /// Its share of all known cells.
    pub share: f64,
    /// Their mean probability.
    pub probability: f64,
    /// The share of them that are relevant.
    pub frequency: f64,
}

impl<M: AsRef<[u64]>> Evaluator<M> {
    /// The occupied bins of [`Family::Calibration`], by rising probability. There are at most 15.
    ///
    /// ```
    /// use labelmeter::{Evaluator, Family, Options};
    ///
    /// let mut evaluator = Evaluator::new([0; 300], 2, &Options::new().families(Family::Calibration))?;
    /// evaluator.update(&[1, 0], &[0.75, 0.75])?;
    /// let bins = evaluator.reliability()?.map(|bin| (bin.probability, bin.frequency));
    /// assert!(bins.eq([(0.75, 0.5)]));
    /// # Ok::<(), labelmeter::Error>(())
    /// ```
    pub fn reliability(&self) -> Result<impl Iterator<Item = ReliabilityBin>> {
        let (config, totals) = layout::open(self.memory.as_ref());
        require(
            config.settings.has(Family::Calibration),
            ErrorKind::FamilyNotEnabled,
        )?;
        all::weight(totals, config.settings)?;
        let bins = Bins::open(all::section(Family::Calibration, totals, config.settings))?;
        let all_cells = bins.cells();
        Ok((0..BINS).filter_map(move |bin| {
            let [cells, relevant, scores] = bins.sums(bin);
            Some(ReliabilityBin {
                share: cells.over(all_cells)?,
                probability: scores.over(cells)?,
                frequency: relevant.over(cells)?,
            })
        }))
    }
}
