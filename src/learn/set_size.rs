//! SMLC's set-size rule: vote on how many labels a row has, and predict that many.

use super::format::{Word, integer};
use super::memory::set;
use crate::num::sure::Sure;

/// The number of labels whose training rows have the most similarity in total; the least on a tie.
pub(super) fn vote(similarities: &[f32], sizes: &[Word], totals: &mut [f32]) -> usize {
    totals.fill(0.0);
    for (similarity, &size) in similarities.iter().zip(sizes) {
        // Opening a model does not check its sizes, and an impossible one gets no vote.
        if let Some(total) = totals.get_mut(integer(size)) {
            *total += similarity;
        }
    }
    first_highest(totals.iter().enumerate()).sure()
}

/// Predicts the `count` labels that score highest; the lower index on a tie.
pub(super) fn predict_top(scores: &[f32], count: usize, predictions: &mut [u8]) {
    predictions.fill(0);
    for _ in 0..count {
        let open = scores
            .iter()
            .enumerate()
            .zip(&*predictions)
            .filter(|cell| *cell.1 == 0);
        let label = first_highest(open.map(|cell| cell.0)).sure();
        set(predictions, label, 1);
    }
}

fn first_highest<'a>(values: impl Iterator<Item = (usize, &'a f32)>) -> Option<usize> {
    Some(
        values
            .reduce(|best, next| if next.1 > best.1 { next } else { best })?
            .0,
    )
}
