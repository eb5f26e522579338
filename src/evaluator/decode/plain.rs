//! Decodes the commonest kind of row in one pass: truth bytes of 0 and 1, dense scores, and one
//! threshold.

use super::Decoder;
use crate::Score;
use crate::input::score::Key;
use crate::kernel::{self, Overlap};
use crate::metrics::row::{PREDICTED, RELEVANT};

impl Decoder<'_> {
    /// False if the row is of another kind, or has a fault.
    pub(super) fn try_plain<S: Score>(&mut self, truth: &[u8], scores: &[S]) -> bool {
        if !self.config.settings.has_one_threshold() {
            return false;
        }
        let cut = S::Key::narrow(self.config.cut(S::TYPE));
        let Some(overlap) = kernel::vectorized(
            #[inline(always)]
            || fill(truth, scores, cut, self.cells, self.keys),
        ) else {
            return false;
        };
        (self.length, self.sparse, self.score_type) = (self.cells.len(), false, Some(S::TYPE));
        (self.unknown, self.overlap) = (0, overlap);
        true
    }
}

#[inline(always)]
fn fill<S: Score>(
    truth: &[u8],
    scores: &[S],
    cut: S::Key,
    cells: &mut [u32],
    keys: &mut [i64],
) -> Option<Overlap> {
    let (mut overlap, mut faults) = (Overlap::default(), 0);
    for (label, ((&truth, score), cell)) in truth.iter().zip(scores).zip(cells).enumerate() {
        let (truth, is_predicted) = (u32::from(truth), score.key() >= cut);
        faults |= truth >> 1 | u32::from(score.is_nan());
        overlap.count(truth & 1 == 1, is_predicted);
        *cell = label as u32 | (RELEVANT * (truth & 1)) | (PREDICTED * u32::from(is_predicted));
    }
    // In the same loop, the wider keys would halve the cells of a step.
    for (key, score) in keys.iter_mut().zip(scores) {
        *key = score.key().into();
    }
    (faults == 0).then_some(overlap)
}
