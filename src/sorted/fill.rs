//! Checks a batch, and deals its scored cells out to their labels.

use super::entry::{self, Entry};
use super::layout::Parts;
use crate::input::batch::{Grid, ScoreLayout, SetLayout};
use crate::metrics::row::{RELEVANT, UNKNOWN, UNKNOWN_KEY, UNLISTED_KEY, label_of};
use crate::num::big;
use crate::{Batch, Evaluator, Options, Result, Score};

/// `options` are those of an evaluator that fits the scratch, and `batch` has passed its check.
pub(super) fn fill<S: Score>(parts: &mut Parts, batch: &Batch<S>, options: &Options) -> Result<()> {
    match (batch.truth.0, batch.scores.map(|scores| scores.0)) {
        (SetLayout::Bytes(truth), Some(ScoreLayout::Dense(scores)))
            if !options.weighted && transpose(parts, batch.rows, truth, scores) =>
        {
            return Ok(());
        }
        (_, Some(ScoreLayout::Sparse(lists, _))) => {
            parts.spans.fill([0; 2]);
            // A faulty row ends the count, as it will end the filling.
            for &label in (0..batch.rows)
                .map_while(|row| lists.row(row, lists.labels).ok())
                .flatten()
            {
                if let Some([_, room]) = parts.spans.get_mut(label as usize) {
                    *room += 1;
                }
            }
        }
        _ => parts.spans.fill([0, batch.rows as u64]),
    }
    let width = parts.width();
    parts
        .spans
        .iter_mut()
        .fold(0, |start: u64, span @ &mut [_, room]| {
            *span = [start; 2];
            start.wrapping_add(room.wrapping_mul(width as u64))
        });
    parts.sums.fill(Default::default());

    let mut decoder = Evaluator::new(&mut *parts.scratch, parts.spans.len(), options)?;
    decoder.for_each_row(batch, &mut |index, row, weight| {
        if weight == 0 {
            return;
        }
        let weight = big::words(weight);
        *parts.rows += 1;
        big::add(parts.weight, &weight);
        parts
            .weights
            .get_mut(index)
            .into_iter()
            .for_each(|slot| *slot = weight);
        for (&key, &cell) in row.keys.iter().zip(row.cells) {
            if cell & (RELEVANT | UNKNOWN) != 0
                && let Some([relevant, missing]) = parts.sums.get_mut(label_of(cell))
            {
                big::add(
                    if key == UNKNOWN_KEY {
                        missing
                    } else {
                        relevant
                    },
                    &weight,
                );
            }
            if key > UNLISTED_KEY
                && let Some([_, end]) = parts.spans.get_mut(label_of(cell))
                && let Some(slot) = parts
                    .entries
                    .get_mut(*end as usize..(*end as usize).wrapping_add(width))
            {
                Entry::new(key, index, cell & RELEVANT != 0).write(slot);
                *end += width as u64;
            }
        }
    })
}

/// The rows of a tile: few enough for the cache lines that it reads to stay, and enough to write
/// whole ones.
const TILE_ROWS: usize = 128;

/// [`fill`] for dense rows of weight 1. False if a cell is missing or faulty.
fn transpose<S: Score>(parts: &mut Parts, rows: usize, truth: Grid<u8>, scores: Grid<S>) -> bool {
    let (labels, width) = (parts.spans.len(), const { entry::width(S::TYPE) });
    let (truth_stride, score_stride) = (truth.stride(labels), scores.stride(labels));
    for first in (0..rows).step_by(TILE_ROWS) {
        let tile = first..rows.min(first + TILE_ROWS);
        let (truth, scores) = (
            truth.span(tile.clone(), labels),
            scores.span(tile.clone(), labels),
        );
        for (label, [[relevant, ..], _]) in parts.sums.iter_mut().enumerate() {
            let slots = (label * rows + tile.start) * width..(label * rows + tile.end) * width;
            let (mut count, mut bytes, mut any_nan) = (0, 0, false);
            for (row, slot) in parts
                .entries
                .get_mut(slots)
                .unwrap_or_default()
                .chunks_exact_mut(width)
                .enumerate()
            {
                let (Some(&truth), Some(&score)) = (
                    truth.get(row * truth_stride + label),
                    scores.get(row * score_stride + label),
                ) else {
                    return false;
                };
                Entry::new(score.key().into(), first + row, truth & 1 == 1).write(slot);
                (count, bytes, any_nan) = (
                    count + u64::from(truth),
                    bytes | truth,
                    any_nan | score.is_nan(),
                );
            }
            if bytes > 1 || any_nan {
                return false;
            }
            *relevant += count;
        }
    }
    for (label, span) in parts.spans.iter_mut().enumerate() {
        *span = [label, label + 1].map(|label| (label * rows * width) as u64);
    }
    (*parts.rows, *parts.weight) = (rows as u64, [rows as u64, 0, 0]);
    true
}
