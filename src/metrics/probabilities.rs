//! Log loss and Brier score: means over cells of scores that are probabilities.

use super::row::{RELEVANT, Row, UNKNOWN_KEY, UNLISTED_KEY};
use super::totals::{Reading, Section, Shape, Sink};
use crate::config::error::require;
use crate::config::settings::Settings;
use crate::{ErrorKind, ScoreType};

/// In the order of their totals.
#[derive(Clone, Copy)]
pub(crate) enum Measure {
    LogLoss,
    Brier,
}
pub(crate) use Measure::*;

/// The tally of rows with a score outside [0, 1].
const OUTSIDE: usize = 0;

/// 1, as a cell's loss. The greatest log loss, 745, fits 63 bits.
const UNIT: u64 = 1 << 53;

pub(super) fn shape() -> Shape {
    Shape {
        ratios: 2,
        tallies: 1,
        ..Shape::default()
    }
}

/// A cell's two losses. Each is rounded on its own, so that the order of cells cannot matter.
#[inline]
fn losses(probability: f64, relevant: bool, epsilon: f64) -> [u128; 2] {
    let (right, wrong) = if relevant {
        (probability, 1.0 - probability)
    } else {
        (1.0 - probability, probability)
    };
    let log_loss = -libm::log(right.max(epsilon).min(1.0 - epsilon));
    [log_loss, wrong * wrong].map(|loss| u128::from((loss * UNIT as f64) as i64 as u64))
}

pub(super) fn add(sink: &mut Sink, row: &Row, score_type: ScoreType, settings: Settings) {
    let (units, epsilon) = (
        settings.quantization().units(score_type),
        settings.epsilon(),
    );
    let [mut log_loss, mut brier] =
        losses(0.0, false, epsilon).map(|loss| loss * u128::from(row.absent));
    for (&key, &cell) in row.keys.iter().zip(row.cells) {
        let probability = match key {
            UNKNOWN_KEY => continue,
            UNLISTED_KEY => 0.0,
            _ => units.real(key),
        };
        if !(0.0..=1.0).contains(&probability) {
            return sink.add_tally(OUTSIDE, 1);
        }
        let losses = losses(probability, cell & RELEVANT != 0, epsilon);
        log_loss += losses[0];
        brier += losses[1];
    }
    let cells = u128::from(row.known) * u128::from(UNIT);
    sink.add_ratio(LogLoss as usize, log_loss, cells);
    sink.add_ratio(Brier as usize, brier, cells);
}

pub(super) fn read(measure: Measure, section: Section) -> Result<Reading, ErrorKind> {
    require(section.tally(OUTSIDE) == 0, ErrorKind::NotProbabilities)?;
    Ok(section.ratio(measure as usize))
}
