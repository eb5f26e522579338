//! Rows of up to 16 labels: a pass for every four relevant ones, and sums that fit 32 bits.

use super::keep_rolled;
use crate::Score;
use crate::kernel::carve;
use crate::kernel::row::RowValues;
use crate::num::fraction::{exact_share, from_exact};

const PIVOTS: usize = 4;

#[inline(always)]
pub(super) fn rank<S: Score>(
    truth: &[u8],
    scores: &[S],
    cut: S::Key,
    mut scratch: &mut [u64],
) -> Option<RowValues> {
    let truth = truth.get(..scores.len())?;
    let pivots = carve::<S::Key>(&mut scratch, scores.len())?;
    let (mut relevant, mut right, mut faults) = (0, 0, 0);
    for (&truth, score) in truth.iter().zip(scores) {
        keep_rolled();
        right += u32::from(truth ^ u8::from(score.key() < cut));
        faults |= u8::from(score.is_nan()) << 1;
        // A branch saves a small core instructions, and costs a large one wrong guesses.
        if usize::BITS == 64 || truth != 0 {
            faults |= truth;
            *pivots.get_mut(relevant)? = score.key();
            relevant += usize::from(truth != 0);
        }
    }
    if faults > 1 {
        return None;
    }

    let pivots = pivots.get(..relevant)?;
    let (labels, relevant) = (scores.len() as u32, relevant as u32);
    let (mut top_is_relevant, mut depth, mut misordered, mut precisions) = (false, 0, 0, 0);
    let mut rest = pivots;
    while let [first, ..] = *rest {
        let group = core::array::from_fn(|index| *rest.get(index).unwrap_or(&first));
        let ranks = count_at_least(scores, S::key, group);
        let hits = count_at_least(pivots, |key| key, group);
        for (&rank, &hits) in ranks.iter().zip(&hits).take(rest.len()) {
            keep_rolled();
            top_is_relevant |= rank == hits;
            depth = depth.max(rank);
            misordered += rank - hits;
            precisions += hits * exact_share(rank);
        }
        rest = rest.get(PIVOTS..).unwrap_or_default();
    }
    let mean = |sum| from_exact(u64::from(sum) * u64::from(exact_share(relevant)));
    Some(RowValues {
        relevant,
        wrong: labels - right,
        top_is_relevant,
        depth,
        ranking_loss: mean(misordered * exact_share(labels - relevant)),
        average_precision: mean(precisions),
    })
}

#[inline(always)]
fn count_at_least<T: Copy, K: Ord>(
    items: &[T],
    key: impl Fn(T) -> K,
    pivots: [K; PIVOTS],
) -> [u32; PIVOTS] {
    let [mut a, mut b, mut c, mut d] = [items.len() as u32; PIVOTS];
    for &item in items {
        keep_rolled();
        a -= u32::from(key(item) < pivots[0]);
        b -= u32::from(key(item) < pivots[1]);
        c -= u32::from(key(item) < pivots[2]);
        d -= u32::from(key(item) < pivots[3]);
    }
    [a, b, c, d]
}
