//! The ranking metrics beyond the five.

use super::five;
use super::ranks::{Ranks, share_of_pairs};
use super::row::Row;
use super::totals::{Reading, Section, Shape, Sink};
use crate::config::settings::Settings;
use crate::num::fraction::{PART, WHOLE};

/// The means in the order of their totals, then the one ratio.
#[derive(Clone, Copy)]
pub(crate) enum Measure {
    IsError,
    ErrorSetSize,
    SamplesRocAuc,
    LabelWeightedPrecision,
}
pub(crate) use Measure::*;

pub(super) fn shape() -> Shape {
    Shape {
        means: 3,
        ratios: 1,
        ..Shape::default()
    }
}

pub(super) fn add(sink: &mut Sink, row: &Row, ranks: &Ranks, settings: Settings) {
    let has_pairs = row.relevant > 0 && row.irrelevant() > 0;
    // A row without pairs counts here wherever it counts in ranking loss.
    let [_, _, ranking_loss, _] = five::empty_row(settings.convention());
    if has_pairs || ranking_loss.is_some() {
        sink.add(IsError as usize, Some(ranks.any_pair));
        sink.add(ErrorSetSize as usize, Some(ranks.half_pairs));
    }
    if has_pairs {
        sink.add(
            SamplesRocAuc as usize,
            Some(WHOLE - share_of_pairs(ranks.expected_half_pairs, row)),
        );
    }
    if row.relevant > 0 {
        let perfect = u128::from(PART) * u128::from(row.relevant);
        sink.add_ratio(0, ranks.precisions.min(perfect), perfect);
    }
}

pub(super) fn read(measure: Measure, section: Section) -> Reading {
    match measure {
        IsError | SamplesRocAuc => Reading::Mean(section.mean(measure as usize, WHOLE)),
        ErrorSetSize => Reading::Mean(section.mean(measure as usize, 2)),
        LabelWeightedPrecision => section.ratio(0),
    }
}
