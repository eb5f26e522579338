//! Hamming loss, one-error, coverage, ranking loss and average precision.

use super::ranks::{DEPTH_UNIT, Ranks, share_of_pairs};
use super::row::Row;
use super::totals::{Mean, PlainMean, Reading, Section, Shape, Sink, Total, add_rows};
use crate::Convention;
use crate::config::settings::Settings;
use crate::kernel::{Overlap, Tally};
use crate::num::big::product;
use crate::num::fraction::{self, WHOLE};

/// In the order of their totals.
#[derive(Clone, Copy)]
pub(crate) enum Measure {
    HammingLoss,
    OneError,
    Coverage,
    RankingLoss,
    AveragePrecision,
}
pub(crate) use Measure::*;

/// A sixth mean, kept where cells can be missing.
const KNOWN_CELLS: usize = 5;

/// The four that need scores.
const RANKED: [Measure; 4] = [OneError, Coverage, RankingLoss, AveragePrecision];

pub(super) fn shape(settings: Settings) -> Shape {
    Shape {
        means: 5 + usize::from(settings.missing_truth()),
        ..Shape::default()
    }
}

/// What a row without a relevant label is worth in each of `RANKED`; `None` leaves it out.
pub(super) fn empty_row(convention: Convention) -> [Option<u64>; 4] {
    match convention {
        Convention::Default => [Some(WHOLE), None, None, None],
        Convention::ScikitLearn => [Some(WHOLE), Some(0), Some(0), Some(WHOLE)],
        Convention::Mulan => [Some(WHOLE), Some(DEPTH_UNIT), Some(0), None],
        Convention::Zhang => [None, Some(0), None, None],
    }
}

/// The same for a row whose `labels` labels are all relevant.
fn full_row(convention: Convention, labels: u32) -> [Option<u64>; 4] {
    let depth = Some(DEPTH_UNIT * u64::from(labels));
    match convention {
        Convention::Default => [Some(0), depth, None, Some(WHOLE)],
        Convention::ScikitLearn | Convention::Mulan => [Some(0), depth, Some(0), Some(WHOLE)],
        Convention::Zhang => [None, depth, None, None],
    }
}

pub(super) fn add(sink: &mut Sink, row: &Row, ranks: &Ranks, settings: Settings) {
    sink.add(HammingLoss as usize, Some(row.wrong().into()));
    if settings.missing_truth() {
        sink.add(KNOWN_CELLS, Some(row.known.into()));
    }
    let values = match (row.score_type, row.relevant, row.irrelevant()) {
        (None, ..) => return,
        (_, 0, _) => empty_row(settings.convention()),
        (_, _, 0) => full_row(settings.convention(), row.known),
        _ => [
            Some(WHOLE - ranks.top_is_relevant),
            Some(ranks.depth),
            Some(share_of_pairs(ranks.half_pairs, row)),
            Some(fraction::mean(ranks.precisions, row.relevant)),
        ],
    };
    for (measure, value) in RANKED.into_iter().zip(values) {
        sink.add(measure as usize, value);
    }
}

/// Adds rows that have predictions alone, with the same result as [`add`] for each of them.
pub(super) fn add_unscored([hamming_loss, ..]: &mut [PlainMean; 5], rows: &[Overlap]) {
    let wrong: u64 = rows.iter().map(|row| u64::from(row.wrong())).sum();
    add_rows(hamming_loss, rows.len(), wrong.into());
}

/// Adds a kernel's tally of `rows` rows, with the same result as [`add`] for each of them.
#[inline(always)]
pub(super) fn add_tally(
    means: &mut [PlainMean; 5],
    tally: &Tally,
    rows: usize,
    labels: usize,
    convention: Convention,
) {
    let [hamming_loss, ranked @ ..] = means;
    let [one_error, coverage, ranking_loss, average_precision] = ranked;
    let mixed = rows.wrapping_sub(tally.empty_rows + tally.full_rows);
    // Neither exceeds the cells in memory, and saying so spares a 32-bit core the upper halves.
    let (wrong_cells, depth) = (tally.wrong_cells as usize, tally.depth as usize);
    add_rows(hamming_loss, rows, wrong_cells as u128);
    add_rows(one_error, mixed, product(tally.one_errors as u64, WHOLE));
    add_rows(coverage, mixed, product(depth as u64, DEPTH_UNIT));
    add_rows(ranking_loss, mixed, tally.ranking_loss);
    add_rows(average_precision, mixed, tally.average_precision);
    if mixed != rows {
        add_unmixed(ranked, tally, labels, convention);
    }
}

/// Adds the empty and the full rows. Out of line, so that other rows do not pay for its registers.
#[cfg_attr(feature = "options", inline(never))]
fn add_unmixed(ranked: &mut [PlainMean; 4], tally: &Tally, labels: usize, convention: Convention) {
    if tally.empty_rows > 0 {
        add_alike(ranked, tally.empty_rows, &empty_row(convention));
    }
    if tally.full_rows > 0 {
        let values = full_row(convention, labels as u32);
        add_alike(ranked, tally.full_rows, &values);
    }
}

/// Adds `rows` rows that all have these values in `RANKED`.
#[inline(never)]
fn add_alike(means: &mut [PlainMean], rows: usize, values: &[Option<u64>]) {
    for (mean, value) in means.iter_mut().zip(values) {
        if let Some(value) = *value {
            add_rows(mean, rows, product(rows as u64, value));
        }
    }
}

/// The total that stands for a row value of 1.
fn unit(measure: Measure, settings: Settings) -> u64 {
    match measure {
        HammingLoss => settings.labels() as u64,
        Coverage => DEPTH_UNIT,
        _ => WHOLE,
    }
}

fn is_less_one(measure: Measure, settings: Settings) -> bool {
    matches!(measure, Coverage) && settings.convention() != Convention::ScikitLearn
}

/// [`read`] where there are no weights, squares or missing cells.
#[inline(always)]
pub(super) fn read_plain<'a>(
    measure: Measure,
    means: &'a [PlainMean; 5],
    settings: Settings,
) -> Mean<'a> {
    let totals = means.get(measure as usize).unwrap_or(&[0; 3]);
    let mut mean = Mean::plain(totals, unit(measure, settings));
    mean.less_one = is_less_one(measure, settings);
    mean
}

pub(super) fn read<'a>(measure: Measure, section: Section<'a>, settings: Settings) -> Reading<'a> {
    let labels = settings.labels() as u64;
    let mut mean = section.mean(measure as usize, unit(measure, settings));
    mean.less_one = is_less_one(measure, settings);
    if matches!(measure, HammingLoss) && settings.missing_truth() {
        let known = Total::from(section.mean(KNOWN_CELLS, 1).sum);
        // Once a cell is missing, rows no longer weigh alike.
        if known != Total::product(&[labels], mean.weights) {
            return Reading::Other {
                value: Total::from(mean.sum).over(known),
                counted: mean.rows,
            };
        }
    }
    Reading::Mean(mean)
}
