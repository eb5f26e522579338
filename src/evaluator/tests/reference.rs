//! The five as their definitions read: the standard that every kernel is tested against.

use crate::num::fraction::{self, WHOLE};
use crate::{Metric, Score};

pub const FIVE: [Metric; 5] = [
    Metric::HammingLoss,
    Metric::OneError,
    Metric::Coverage,
    Metric::RankingLoss,
    Metric::AveragePrecision,
];

/// The sums of [`FIVE`] under the default options, each in the unit that it is kept in. `Err` has
/// the first row with a NaN, or with a truth byte that is neither 0 nor 1.
pub fn sums<S: Score>(
    truth: &[u8],
    scores: &[S],
    labels: usize,
    cut: i64,
) -> Result<[u128; 5], usize> {
    let mut sums = [0; 5];
    for (row, (truth, scores)) in truth.chunks(labels).zip(scores.chunks(labels)).enumerate() {
        let cells = || truth.iter().zip(scores);
        if cells().any(|(&truth, score)| truth > 1 || score.is_nan()) {
            return Err(row);
        }
        let relevant_keys = || cells().filter(|cell| *cell.0 == 1).map(|cell| cell.1.key());
        let (labels, relevant) = (labels as u32, relevant_keys().count() as u32);
        let wrong = cells().filter(|cell| (cell.1.key().into() >= cut) != (*cell.0 == 1));
        let (mut top_is_relevant, mut depth, mut misordered, mut precisions) = (false, 0, 0, 0);
        for key in relevant_keys() {
            let rank = cells().filter(|cell| cell.1.key() >= key).count() as u32;
            let hits = relevant_keys().filter(|&other| other >= key).count() as u32;
            top_is_relevant |= hits == rank;
            depth = depth.max(rank);
            misordered += u64::from(rank - hits);
            precisions += fraction::term(hits.into(), rank);
        }
        let values = [
            wrong.count() as u64,
            WHOLE * u64::from(!top_is_relevant),
            crate::metrics::ties::DEPTH_UNIT * u64::from(depth),
            fraction::mean(fraction::term(misordered, labels - relevant), relevant),
            fraction::mean(precisions, relevant),
        ];
        for (sum, value) in sums.iter_mut().zip(values) {
            *sum += u128::from(value);
        }
    }
    Ok(sums)
}
