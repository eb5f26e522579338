//! The area under the start of a ROC curve.

use super::SortedScores;
use crate::config::error::require;
use crate::{ErrorKind, Result};

impl<M: AsMut<[u64]>> SortedScores<M> {
    /// The area under the ROC curve of one label, or of all cells, up to the false positive rate
    /// `max_fpr`, which is above 0 and at most 1. It is standardised after McClish, so that chance
    /// gives 0.5 and a perfect order 1. [`ErrorKind::Undefined`] without both classes.
    pub fn partial_roc_auc(&mut self, label: Option<usize>, max_fpr: f64) -> Result<f64> {
        require(max_fpr > 0.0 && max_fpr <= 1.0, ErrorKind::InvalidOption)?;
        // Rates are in units of `max_fpr`, so that a tiny one does not underflow.
        let (mut left, mut height, mut area) = (0.0, 0.0, 0.0);
        for point in self.curve(label)? {
            let (rate, recall) =
                (point.false_positive_rate.zip(point.recall)).ok_or(ErrorKind::Undefined)?;
            let right = rate / max_fpr;
            if right >= 1.0 {
                let reached = height + (recall - height) * (1.0 - left) / (right - left);
                area += (1.0 - left) * (height + reached) / 2.0;
                let chance = max_fpr / 2.0;
                return Ok((1.0 + (area - chance) / (1.0 - chance)) / 2.0);
            }
            area += (right - left) * (height + recall) / 2.0;
            (left, height) = (right, recall);
        }
        Err(ErrorKind::Undefined.into())
    }
}
