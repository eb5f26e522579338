//! ROC AUC and average precision over the rows, from a histogram of each label's scores.
//!
//! An 8-bit score is its own bin, so nothing is lost. All other types share one grid of real values.

mod grid;
pub(crate) mod trace;

use core::ops::Range;

use super::average::Average;
use super::row::{RELEVANT, Row, UNKNOWN, UNKNOWN_KEY, UNLISTED_KEY, label_of};
use super::totals::{Reading, Section, Shape, Sink};
use crate::config::error::require;
use crate::config::settings::Settings;
use crate::input::units::Units;
use crate::{ErrorKind, ScoreType};
use grid::Grid;
pub(crate) use trace::Area::{self, *};
use trace::{Areas, Cells, CurvePoint, Order, Step};

/// The types whose rows are tallied apart, since their bins mean different things. `F64` stands
/// for every type that goes by the grid.
const BINNINGS: [ScoreType; 3] = [ScoreType::F64, ScoreType::I8, ScoreType::U8];

const BYTE_VALUES: usize = 256;

/// The first count: the weight of the rows with scores. Each label's counts follow.
const SCORED: usize = 0;

/// A label's counts. Its unlisted cells are what the bins leave, so sparse rows need not visit them.
const POSITIVE: usize = 0;
const MISSING: usize = 1;
/// A negative and a positive count for each bin.
const BINS: usize = 2;

fn counts_per_label(settings: Settings) -> usize {
    BINS + 2 * settings.bins()
}

pub(super) fn shape(settings: Settings) -> Shape {
    Shape {
        tallies: BINNINGS.len(),
        counts: settings
            .labels()
            .saturating_mul(counts_per_label(settings))
            .saturating_add(1),
        ..Shape::default()
    }
}

/// The key of bin 0, where each key has a bin.
fn lowest_key(score_type: ScoreType) -> Option<i64> {
    match score_type {
        ScoreType::I8 => Some(i8::MIN.into()),
        ScoreType::U8 => Some(0),
        _ => None,
    }
}

pub(super) fn add(sink: &mut Sink, row: &Row, score_type: ScoreType, settings: Settings) {
    #[inline(always)]
    fn add_cells(sink: &mut Sink, row: &Row, per_label: usize, bin: impl Fn(i64) -> usize) {
        let mut counts = sink.counts();
        counts.add(SCORED);
        for (&key, &cell) in row.keys.iter().zip(row.cells) {
            let first = 1 + label_of(cell) * per_label;
            if cell & (RELEVANT | UNKNOWN) != 0 {
                counts.add(
                    first
                        + if key == UNKNOWN_KEY {
                            MISSING
                        } else {
                            POSITIVE
                        },
                );
            }
            if key > UNLISTED_KEY {
                counts.add(first + BINS + 2 * bin(key) + usize::from(cell & RELEVANT != 0));
            }
        }
    }
    let binning = BINNINGS.iter().position(|&own| own == score_type);
    sink.add_tally(binning.unwrap_or(0), 1);
    let (per_label, grid) = (counts_per_label(settings), Grid(settings.bins()));
    let units = settings.quantization().units(score_type);
    match lowest_key(score_type) {
        Some(lowest) => add_cells(sink, row, per_label, |key| (key - lowest) as usize),
        None => add_cells(sink, row, per_label, |key| grid.bin(units.real(key))),
    }
}

/// The family's totals, once it is known what their bins mean.
#[derive(Clone, Copy)]
pub(crate) struct Histograms<'a> {
    section: Section<'a>,
    settings: Settings<'a>,
    rows: u64,
    /// For 8-bit scores, the key of bin 0 and what keys mean.
    bytes: Option<(i64, Units)>,
}

impl<'a> Histograms<'a> {
    pub(super) fn open(section: Section<'a>, settings: Settings<'a>) -> Result<Self, ErrorKind> {
        let tallies = BINNINGS
            .into_iter()
            .zip((0..).map(|index| section.tally(index)));
        let mut used = tallies.filter(|&(_, rows)| rows > 0);
        let (score_type, rows) = used.next().unwrap_or((ScoreType::F64, 0));
        require(used.next().is_none(), ErrorKind::MixedScoreTypes)?;
        let bytes = lowest_key(score_type)
            .map(|lowest| (lowest, settings.quantization().units(score_type)));
        Ok(Self {
            section,
            settings,
            rows,
            bytes,
        })
    }

    fn count(self, label: usize, count: usize) -> &'a [u64] {
        self.section
            .count(1 + label * counts_per_label(self.settings) + count)
    }

    /// All the cells of one label, or of all for `None`, and their occupied bins from the top.
    fn curve(self, label: Option<usize>) -> (Cells, impl Iterator<Item = Step> + use<'a>) {
        fn pool(labels: Range<usize>, cells: impl Fn(usize) -> Cells) -> Cells {
            labels.fold(Cells::NONE, |sum, label| sum.plus(&cells(label)))
        }
        let labels = label.map_or(0..self.settings.labels(), |label| label..label + 1);
        let all = pool(labels.clone(), |label| {
            Cells::of_label(
                self.section.count(SCORED),
                self.count(label, POSITIVE),
                self.count(label, MISSING),
            )
        });
        let bins = self.bytes.map_or(self.settings.bins(), |_| BYTE_VALUES);
        let steps = (0..bins).rev().map(move |bin| Step {
            place: bin as i64,
            cells: pool(labels.clone(), |label| {
                Cells::new(
                    self.count(label, BINS + 2 * bin + 1),
                    self.count(label, BINS + 2 * bin),
                )
            }),
        });
        (all, steps.filter(|step| step.cells != Cells::NONE))
    }

    fn areas(self, label: Option<usize>, order: Order) -> Areas {
        let single_scores = Grid(self.settings.bins()).single_scores();
        let is_one_score = |bin| self.bytes.is_some() || single_scores.contains(&(bin as usize));
        let (all, steps) = self.curve(label);
        Areas::of(all, steps, |bin| {
            if is_one_score(bin) {
                Order::Tied
            } else {
                order
            }
        })
    }

    /// The value if each bin's cells were in this order. `label` is in range.
    pub fn read(
        self,
        average: Average,
        area: Area,
        label: usize,
        order: Order,
    ) -> Reading<'static> {
        let convention = self.settings.convention();
        let label = match average {
            Average::Label => Some(label),
            Average::Micro => None,
            _ => {
                let labels =
                    (0..self.settings.labels()).map(|label| self.areas(Some(label), order));
                return trace::over_labels(average, area, convention, labels);
            }
        };
        Reading::Other {
            value: self.areas(label, order).value(area, convention),
            counted: self.rows,
        }
    }

    /// `label` is in range.
    pub fn points(self, label: Option<usize>) -> impl Iterator<Item = CurvePoint> + use<'a> {
        let threshold = move |bin: i64| match self.bytes {
            Some((lowest, units)) => units.real(lowest + bin),
            None => Grid(self.settings.bins()).lower_edge(bin as usize),
        };
        let (all, steps) = self.curve(label);
        trace::points(all, steps, threshold, self.settings)
    }
}
