//! Log loss and Brier score: means over cells of scores that are probabilities.

use super::family::{Meter, Question, Setup};
use super::totals::ledger::Inventory;
use super::totals::section::Reading;
use super::totals::sink::Sink;
use crate::ErrorKind;
use crate::config::error::require;
use crate::config::settings::{Policy, Settings};
use crate::input::score::Key;
use crate::input::tile::Tile;
use crate::input::units::Units;
use crate::num::float::truncate;
use crate::num::log;
use crate::num::logistic::sigmoid;
use crate::num::sure::Sure;

pub(super) struct Probabilities;

/// In the order of their totals.
#[derive(Clone, Copy)]
pub(crate) enum Measure {
    LogLoss,
    Brier,
}

pub(super) mod names {
    pub(crate) use super::Measure::*;
}
use names::*;

/// The tally of rows with a score outside [0, 1].
const OUTSIDE: usize = 0;

/// 1, as a cell's loss, is 2 to this power. The greatest log loss, 745, fits 63 bits.
const UNIT_BITS: u32 = 53;

/// The cells whose losses are worked out together, whichever rows they belong to.
const RUN: usize = if cfg!(has_vectors) { 144 } else { 1 };

/// The losses of a run of cells. Each is rounded on its own, so that their order cannot matter.
struct Losses {
    /// The probabilities, then a step on the way, and at last the bits of the log losses.
    cells: [f64; RUN],
    brier: [u64; RUN],
    reduced: [[f64; RUN]; 2],
}

impl Losses {
    /// A missing cell counts as an irrelevant one of probability 0 here.
    #[inline(always)]
    fn work_out<K: Key>(
        &mut self,
        keys: &[K],
        truth: &[u8],
        units: Units,
        (epsilon, logits): (f64, bool),
    ) {
        match units.shift_to_f32() {
            _ if logits => {
                // That of the right answer, since 1 less a probability near 1 has few digits.
                units.reals(keys, &mut self.cells);
                for ((cell, &key), &truth) in self.cells.iter_mut().zip(keys).zip(truth) {
                    let logit = if key > K::UNLISTED {
                        *cell
                    } else {
                        f64::NEG_INFINITY
                    };
                    *cell = sigmoid(if truth == 1 { logit } else { -logit });
                }
                self.reduce(keys, &[1; RUN], epsilon, |right, _| right);
            }
            // Such an epsilon hides whether a subnormal score was taken as 0.
            Some(shift) if size_of::<K>() == 4 && epsilon >= f32::MIN_POSITIVE.into() => {
                self.reduce(keys, truth, epsilon, |_, key| {
                    f32::from_bits(((key.into() as i32).max(0) as u32) << shift).into()
                });
            }
            _ => {
                units.reals(keys, &mut self.cells);
                self.reduce(keys, truth, epsilon, |probability, _| probability);
            }
        }
        let ([exponents, quotients], count) = (&self.reduced, keys.len());
        for (cell, (&k, &s)) in self
            .cells
            .iter_mut()
            .zip(exponents.iter().zip(quotients))
            .take(count)
        {
            *cell = f64::from_bits(truncate(log::finish([k, *cell, s]), UNIT_BITS));
        }
    }

    #[inline(always)]
    fn reduce<K: Key>(
        &mut self,
        keys: &[K],
        truth: &[u8],
        epsilon: f64,
        probability: impl Fn(f64, K) -> f64,
    ) {
        let [exponents, quotients] = &mut self.reduced;
        let outputs = exponents
            .iter_mut()
            .zip(quotients.iter_mut())
            .zip(&mut self.brier);
        let inputs = self.cells.iter_mut().zip(keys.iter().zip(truth));
        for ((cell, (&key, &truth)), ((k, s), brier)) in inputs.zip(outputs) {
            let own = probability(*cell, key);
            let (right, wrong) = if truth == 1 {
                (own, 1.0 - own)
            } else {
                (1.0 - own, own)
            };
            let right = if right > epsilon { right } else { epsilon };
            [*k, *cell, *s] = log::reduce(if right < 1.0 - epsilon {
                right
            } else {
                1.0 - epsilon
            });
            *brier = truncate(wrong * wrong, UNIT_BITS);
        }
    }
}

impl Meter for Probabilities {
    type Measure = Measure;

    #[inline(always)]
    fn inventory<P: Policy>(_: Settings<P>) -> Inventory {
        Inventory {
            ratios: 2,
            tallies: 1,
            ..Inventory::default()
        }
    }

    #[inline(always)]
    fn add_tile<P: Policy, K: Key, const ROWS: usize>(
        sink: &mut Sink,
        tile: &Tile,
        setup: &Setup<P>,
    ) {
        let Some(score_type) = tile.score_type else {
            return;
        };
        let (settings, epsilon) = (setup.settings, setup.settings.epsilon());
        let units = settings.quantization().units(score_type);
        let mut losses = Losses {
            cells: [0.0; RUN],
            brier: [0; RUN],
            reduced: [[0.0; RUN]; 2],
        };
        let (absent, mut of_zero) = (settings.labels() - tile.width, 0);
        if absent > 0 || tile.has_missing {
            let right = log::reduce(1.0 - epsilon);
            of_zero = u128::from(truncate(log::finish(right), UNIT_BITS));
        }
        let keys = tile.keys_from::<K>(0).get(..tile.cells()).sure();
        let all_inside = settings.logits() || are_probabilities(keys, units);
        let (mut next, mut unread) = (0, 0..0);
        for row in 0..tile.rows {
            let (mut log_loss, mut brier, mut left) = (of_zero * absent as u128, 0, tile.width);
            while left > 0 {
                if unread.is_empty() {
                    let count = RUN.min(keys.len() - next).max(1);
                    losses.work_out(
                        keys.get(next..next + count).sure(),
                        tile.truth.get(next..).sure(),
                        units,
                        (epsilon, settings.logits()),
                    );
                    (next, unread) = (next + count, 0..count);
                }
                let cells = unread.start..unread.end.min(unread.start + left);
                (unread.start, left) = (cells.end, left - (cells.end - cells.start));
                // A vector has no carry, so the upper halves are summed once more.
                let (mut wrapped, mut high, mut squares) = (0_u64, 0, 0_u64);
                let own = losses.cells.get(cells.clone()).sure();
                for (loss, &square) in own
                    .iter()
                    .map(|loss| loss.to_bits())
                    .zip(losses.brier.get(cells).sure())
                {
                    (wrapped, high) = (wrapped.wrapping_add(loss), high + (loss >> 32));
                    squares = squares.wrapping_add(square);
                }
                log_loss += u128::from(wrapped.wrapping_sub(high << 32)) + (u128::from(high) << 32);
                brier += u128::from(squares);
            }
            let missing = tile.missing_in(row);
            let cells = ((settings.labels() - missing) as u128) << UNIT_BITS;
            if cells == 0 || sink.weight(row) == 0 {
                continue;
            }
            if all_inside
                || are_probabilities(
                    keys.get(row * tile.width..(row + 1) * tile.width).sure(),
                    units,
                )
            {
                sink.add_ratio(
                    LogLoss as usize,
                    row,
                    log_loss - of_zero * missing as u128,
                    cells,
                );
                sink.add_ratio(Brier as usize, row, brier, cells);
            } else {
                sink.add_tally(OUTSIDE, 1);
            }
        }
    }

    fn read<'a>(measure: Measure, question: Question<'a, '_>) -> Result<Reading<'a>, ErrorKind> {
        require(
            question.section.tally(OUTSIDE) == 0,
            ErrorKind::NotProbabilities,
        )?;
        Ok(question.section.ratio(measure as usize))
    }
}

/// Whether all the scores among `keys` lie from 0 to 1.
#[inline(always)]
fn are_probabilities<K: Key>(keys: &[K], units: Units) -> bool {
    // This wraps the keys that are no scores round to the top.
    let lower = |key: K| K::of(key.into().wrapping_sub(2));
    let (mut least, mut greatest) = (lower(K::UNLISTED), K::UNLISTED);
    for &key in keys {
        (least, greatest) = (least.min(lower(key)), greatest.max(key));
    }
    greatest == K::UNLISTED
        || (units.real(least.into() + 2) >= 0.0 && units.real(greatest.into()) <= 1.0)
}
