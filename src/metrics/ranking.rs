//! The ranking metrics beyond the five.

use super::block::{Block, or_left_out};
use super::family::{Meter, Needs, Question, Setup};
use super::five;
use super::ties::share_of_pairs;
use super::totals::ledger::Inventory;
use super::totals::section::Reading;
use super::totals::sink::{LEFT_OUT, Sink};
use crate::ErrorKind;
use crate::config::settings::{Policy, Settings};
use crate::num::fraction::{PART, WHOLE};

pub(super) struct Ranking;

/// The means in the order of their totals, then the one ratio.
#[derive(Clone, Copy)]
pub(crate) enum Measure {
    IsError,
    ErrorSetSize,
    SamplesRocAuc,
    LabelWeightedPrecision,
}

pub(super) mod names {
    pub(crate) use super::Measure::*;
}
use names::*;

impl Meter for Ranking {
    type Measure = Measure;

    #[inline(always)]
    fn inventory<P: Policy>(_: Settings<P>) -> Inventory {
        Inventory {
            means: 3,
            ratios: 1,
            ..Inventory::default()
        }
    }

    #[inline(always)]
    fn declare<P: Policy>(_: &Setup<P>, needs: &mut Needs) {
        (needs.sums, needs.pairs) = (true, true);
    }

    #[inline(always)]
    fn add_block<P: Policy, const ROWS: usize>(
        sink: &mut Sink,
        block: &Block<ROWS>,
        setup: &Setup<P>,
    ) {
        if !block.is_scored {
            return;
        }
        let irrelevant = |row| block.known.at(row).saturating_sub(block.relevant.at(row));
        let has_pairs = |row| (block.relevant.at(row) > 0) & (irrelevant(row) > 0);
        // A row without pairs counts here wherever it counts in ranking loss.
        let [_, _, ranking_loss, _] = five::empty_row(setup.settings.convention());
        let without_pairs = if ranking_loss == LEFT_OUT {
            LEFT_OUT
        } else {
            0
        };
        for (measure, values) in [
            (IsError, &block.any_pair),
            (ErrorSetSize, &block.half_pairs),
        ] {
            block.add_mean(sink, measure as usize, |row| {
                core::hint::select_unpredictable(has_pairs(row), values.at(row), without_pairs)
            });
        }
        block.add_mean(
            sink,
            SamplesRocAuc as usize,
            #[inline(always)]
            |row| {
                let half_pairs = block.expected_half_pairs.at(row);
                let wrong = share_of_pairs(half_pairs, block.relevant.at(row), irrelevant(row));
                or_left_out(has_pairs(row), WHOLE - wrong)
            },
        );
        for row in
            (0..block.len()).filter(|&row| block.known.at(row) > 0 && block.relevant.at(row) > 0)
        {
            let perfect = u128::from(PART) * u128::from(block.relevant.at(row));
            sink.add_ratio(0, row, block.precisions.at(row).min(perfect), perfect);
        }
    }

    fn read<'a>(measure: Measure, question: Question<'a, '_>) -> Result<Reading<'a>, ErrorKind> {
        let section = question.section;
        Ok(match measure {
            IsError | SamplesRocAuc => Reading::Mean(section.mean(measure as usize, WHOLE)),
            ErrorSetSize => Reading::Mean(section.mean(measure as usize, 2)),
            LabelWeightedPrecision => section.ratio(0),
        })
    }
}
