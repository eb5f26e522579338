//! Makes a row's predicted set from its scores.

use core::cmp::Reverse;

use bytemuck::cast_slice_mut;

use super::Decoder;
use crate::ScoreType;
use crate::input::score::Keyed;
use crate::metrics::row::{PREDICTED, UNKNOWN, UNLISTED_KEY, label_of};
use crate::num::heap::{heapify, sift_down};

impl Decoder<'_> {
    #[inline(always)]
    pub(super) fn predict_by_threshold(&mut self, score_type: ScoreType) {
        let config = self.config;
        if !config.settings.has_thresholds() {
            let cut = config.cut(score_type);
            return self.predict_from(|_| Some(cut));
        }
        let thresholds = config.thresholds();
        match config.label_cuts(score_type) {
            Some(cuts) => self.predict_from(|label| cuts.get(label).map(|&cut| cut.into())),
            None => {
                self.predict_from(|label| thresholds.get(label).map(|threshold| threshold.key()))
            }
        }
    }

    #[inline(always)]
    fn predict_from(&mut self, cut: impl Fn(usize) -> Option<i64>) {
        for (cell, &key) in self
            .cells
            .get_mut(..self.length)
            .unwrap_or_default()
            .iter_mut()
            .zip(self.keys.iter())
        {
            *cell |= if cut(label_of(*cell)).is_some_and(|cut| key >= cut) {
                PREDICTED
            } else {
                0
            };
        }
    }

    #[inline(never)]
    pub(super) fn predict_top(&mut self, k: usize) {
        if self.sparse {
            // Where fewer than k labels are listed, the lowest unlisted ones make up the number.
            let listed = self
                .keys
                .iter()
                .take(self.length)
                .filter(|&&key| key != UNLISTED_KEY)
                .count();
            let (mut lacking, mut label) = (k.saturating_sub(listed), 0);
            while lacking > 0
                && let Some((_, key)) = self.cell(label)
            {
                lacking -= usize::from(*key == UNLISTED_KEY);
                label += 1;
            }
        }
        let (cells, keys) = (&*self.cells, &*self.keys);
        let place = |&index: &u32| {
            let index = index as usize;
            (
                Reverse(keys.get(index).copied()),
                cells.get(index).map(|&cell| label_of(cell)),
            )
        };
        // The best so far, with the worst of them first.
        let k = k.min(self.length);
        let best: &mut [u32] = cast_slice_mut(self.spare).get_mut(..k).unwrap_or_default();
        best.iter_mut()
            .zip(0..)
            .for_each(|(slot, index)| *slot = index);
        heapify(best, &place);
        // Most keys are turned away by one comparison.
        let mut least = i64::MIN;
        for (index, &key) in (0..self.length as u32).zip(keys).skip(k) {
            if key >= least
                && let Some(worst) = best.first_mut()
            {
                if place(&index) < place(worst) {
                    *worst = index;
                    sift_down(best, 0, &place);
                }
                least = best
                    .first()
                    .and_then(|worst| place(worst).0.0)
                    .unwrap_or(least);
            }
        }
        for &index in best.iter() {
            if let Some(cell) = self
                .cells
                .get_mut(index as usize)
                .filter(|cell| **cell & UNKNOWN == 0)
            {
                *cell |= PREDICTED;
            }
        }
    }
}
