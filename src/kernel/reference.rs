//! The kernels as their definitions read: the standard that the fast ones are tested against.

use super::{DenseRows, Overlap, RELEVANT, Standing, Tally};
use crate::Score;
use crate::num::fraction;
use std::{vec, vec::Vec};

/// Adds the rows to `tally`. False if a score is NaN or a truth byte is neither 0 nor 1.
pub(crate) fn tally<S: Score>(rows: &DenseRows<S>, cut: S::Key, tally: &mut Tally) -> bool {
    let truth = rows.truth.chunks(rows.truth_stride);
    for (truth, scores) in truth.zip(rows.scores.chunks(rows.score_stride)) {
        let cells = || truth.iter().zip(scores).take(rows.labels);
        if cells().any(|(&truth, score)| truth > 1 || score.is_nan()) {
            return false;
        }
        let relevant_keys = || cells().filter(|cell| *cell.0 == 1).map(|cell| cell.1.key());
        let (labels, relevant) = (rows.labels as u32, relevant_keys().count() as u32);
        tally.wrong_cells += cells()
            .filter(|cell| (cell.1.key() >= cut) != (*cell.0 == 1))
            .count() as u64;
        tally.empty_rows += usize::from(relevant == 0);
        tally.full_rows += usize::from(relevant == labels);
        if relevant == 0 || relevant == labels {
            continue;
        }
        let (mut top_is_relevant, mut depth, mut misordered, mut precisions) = (false, 0, 0, 0);
        for key in relevant_keys() {
            let rank = cells().filter(|cell| cell.1.key() >= key).count() as u32;
            let hits = relevant_keys().filter(|&other| other >= key).count() as u32;
            top_is_relevant |= hits == rank;
            depth = depth.max(rank);
            misordered += u64::from(rank - hits);
            precisions += fraction::term(hits.into(), rank);
        }
        tally.one_errors += usize::from(!top_is_relevant);
        tally.depth += u64::from(depth);
        tally.ranking_loss += u128::from(fraction::mean(
            fraction::term(misordered, labels - relevant),
            relevant,
        ));
        tally.average_precision += u128::from(fraction::mean(precisions, relevant));
    }
    true
}

/// Each valid row's overlap, and each label's true positives, false positives and false negatives.
pub(crate) fn outcomes<S: Score>(
    rows: &DenseRows<S>,
    cut: S::Key,
) -> (Vec<Overlap>, Vec<[u64; 3]>) {
    let mut by_row = vec![Overlap::default(); rows.rows];
    let mut by_label = vec![[0; 3]; rows.labels];
    for (row, overlap) in by_row.iter_mut().enumerate() {
        for (label, [tp, fp, fn_]) in by_label.iter_mut().enumerate() {
            let relevant = rows.truth[row * rows.truth_stride + label] == 1;
            let predicted = rows.scores[row * rows.score_stride + label].key() >= cut;
            overlap.relevant += u32::from(relevant);
            overlap.predicted += u32::from(predicted);
            overlap.hits += u32::from(relevant && predicted);
            *tp += u64::from(relevant && predicted);
            *fp += u64::from(!relevant && predicted);
            *fn_ += u64::from(relevant && !predicted);
        }
    }
    (by_row, by_label)
}

/// Calls `visit` once for each cell with the [`RELEVANT`] bit, in order.
pub(crate) fn for_each_standing(keys: &[i64], cells: &[u32], visit: &mut dyn FnMut(&Standing)) {
    let row = || {
        (0..).zip(
            keys.iter()
                .zip(cells.iter().map(|cell| cell & RELEVANT != 0)),
        )
    };
    for (index, (key, _)) in row().filter(|(_, (_, relevant))| *relevant) {
        let mut standing = Standing {
            index,
            ..Standing::default()
        };
        for (other_index, (other, relevant)) in row() {
            let before = other == key && other_index < index;
            standing.above += u32::from(other > key);
            standing.tied += u32::from(other == key);
            standing.before += u32::from(before);
            standing.relevant_above += u32::from(relevant && other > key);
            standing.relevant_tied += u32::from(relevant && other == key);
            standing.relevant_before += u32::from(relevant && before);
        }
        visit(&standing);
    }
}
