//! How an evaluator's words are laid out: settings, cuts, tables, totals, scratch.
//!
//! The settings alone decide the layout, and nothing in it is a pointer, so the words can move.

use bytemuck::{cast_slice, cast_slice_mut};

use super::decode;
use crate::ErrorKind::{self, InvalidOption, SizeOverflow};
use crate::config::error::require;
use crate::config::settings::{HAS_OPTIONS, SETTINGS_WORDS, Settings};
use crate::input::score::Keyed;
use crate::input::units::NARROW_TYPES;
use crate::metrics::totals::{split, split_mut};
use crate::metrics::{self, Setup, TALLIED_WORDS, top_k};
use crate::{Family, MAX_LABELS, Options, ScoreType, kernel};

/// The cuts of one threshold: an `i32` for each of `NARROW_TYPES`.
const CUT_WORDS: usize = NARROW_TYPES.len() / 2;

const HEAD_WORDS: usize = SETTINGS_WORDS + CUT_WORDS;

/// The words that an evaluator of `labels` labels needs with the default options, as a constant
/// for sizing arrays. It is a little generous, and will suffice in every later version.
pub const fn default_words(labels: usize) -> usize {
    if labels <= 16 {
        31 + 2 * labels
    } else {
        labels.saturating_mul(3).saturating_add(187)
    }
}

/// The lengths of the tables: the cut-offs, thresholds and propensities that the options give,
/// then the cuts and discount sums that follow from them.
fn table_lengths(settings: Settings) -> [usize; 5] {
    let per_label = |present: bool| settings.labels() * usize::from(present);
    let thresholds = per_label(settings.has_thresholds());
    [
        settings.cutoff_count().div_ceil(2),
        thresholds,
        per_label(settings.has_propensities()),
        thresholds * CUT_WORDS,
        per_label(settings.has(Family::TopK)),
    ]
}

/// The lengths of the head and tables together, the totals, and the scratch.
#[inline]
fn lengths(settings: Settings) -> [usize; 3] {
    let labels = settings.labels();
    [
        HEAD_WORDS + table_lengths(settings).iter().sum::<usize>(),
        if HAS_OPTIONS {
            metrics::total_words(settings)
        } else {
            TALLIED_WORDS
        },
        kernel::tally_words(labels).max(decode::scratch_words(
            labels,
            metrics::scratch_words(settings),
        )),
    ]
}

/// The words that an evaluator needs.
#[inline]
pub(super) fn words(settings: Settings) -> Result<usize, ErrorKind> {
    let [fixed, totals, scratch] = lengths(settings);
    let words = totals.saturating_add(fixed + scratch);
    require(words < isize::MAX as usize / 8, SizeOverflow)?;
    Ok(words)
}

pub(super) fn check_cutoffs(cutoffs: &[u32]) -> Result<(), ErrorKind> {
    let mut rest = cutoffs;
    while let Some(cutoff) = rest.split_off_first() {
        require(
            (1..=MAX_LABELS as u32).contains(cutoff) && !rest.contains(cutoff),
            InvalidOption,
        )?;
    }
    Ok(())
}

pub(super) fn is_threshold(threshold: f64) -> bool {
    !Keyed::is_nan(threshold)
}

pub(super) fn is_propensity(propensity: f64) -> bool {
    (top_k::MIN_PROPENSITY.to_bits()..=1_f64.to_bits()).contains(&propensity.to_bits())
}

/// The parts of an evaluator that never change.
#[derive(Clone, Copy)]
pub(super) struct Config<'a> {
    pub settings: Settings<'a>,
    /// The head and the tables.
    pub words: &'a [u64],
}

impl<'a> Config<'a> {
    fn tables(self) -> [&'a [u64]; 5] {
        split(
            self.words.get(HEAD_WORDS..).unwrap_or_default(),
            table_lengths(self.settings),
        )
    }

    pub fn setup(self) -> Setup<'a> {
        let [cutoffs, _, propensities, _, discount_sums] = self.tables();
        Setup {
            settings: self.settings,
            cutoffs: cast_slice(cutoffs)
                .get(..self.settings.cutoff_count())
                .unwrap_or_default(),
            propensities: cast_slice(propensities),
            discount_sums,
        }
    }

    pub fn thresholds(self) -> &'a [f64] {
        cast_slice(self.tables()[1])
    }

    pub fn options(self) -> Options<'a> {
        let setup = self.setup();
        self.settings
            .unpack(setup.cutoffs, self.thresholds(), setup.propensities)
    }

    /// The single threshold's cut for scores of this type.
    #[inline]
    pub fn cut(self, score_type: ScoreType) -> i64 {
        let cuts: &[i32] = cast_slice(
            self.words
                .get(SETTINGS_WORDS..HEAD_WORDS)
                .unwrap_or_default(),
        );
        match NARROW_TYPES.iter().position(|&narrow| narrow == score_type) {
            Some(index) => cuts.get(index).map_or(0, |&cut| cut.into()),
            None => self.settings.threshold().key(),
        }
    }

    /// Each label's cut for scores of this type; `None` for `f64`, whose cuts are the thresholds.
    pub fn label_cuts(self, score_type: ScoreType) -> Option<&'a [i32]> {
        let (index, labels) = (
            NARROW_TYPES
                .iter()
                .position(|&narrow| narrow == score_type)?,
            self.settings.labels(),
        );
        cast_slice(self.tables()[3]).get(index * labels..(index + 1) * labels)
    }
}

/// An evaluator's configuration and totals.
pub(super) fn open(state: &[u64]) -> (Config<'_>, &[u64]) {
    let settings = Settings::of(state);
    let [words, totals, _] = split(state, lengths(settings));
    (Config { settings, words }, totals)
}

/// An evaluator's configuration, totals and scratch.
pub(super) fn open_mut(state: &mut [u64]) -> (Config<'_>, &mut [u64], &mut [u64]) {
    let [words, totals, scratch] = split_mut(state, lengths(Settings::of(state)));
    (
        Config {
            settings: Settings::of(words),
            words,
        },
        totals,
        scratch,
    )
}

/// [`open_mut`] without its arithmetic, where [`metrics::tally_suffices`]: there are no tables.
#[inline]
pub(super) fn open_tallied(
    state: &mut [u64],
) -> Option<(Config<'_>, &mut [u64; TALLIED_WORDS], &mut [u64])> {
    let (words, rest) = state.split_first_chunk_mut::<HEAD_WORDS>()?;
    let (totals, scratch) = rest.split_first_chunk_mut()?;
    let settings = Settings::of(words);
    metrics::tally_suffices(settings).then_some((Config { settings, words }, totals, scratch))
}

/// [`open`] without its arithmetic, for a build in which [`metrics::tally_suffices`] always holds.
#[inline]
pub(super) fn read_tallied(
    state: &[u64],
) -> Result<(Settings<'_>, &[u64; TALLIED_WORDS]), ErrorKind> {
    let totals = state.get(HEAD_WORDS..).and_then(<[u64]>::first_chunk);
    Ok((
        Settings::of(state),
        totals.ok_or(ErrorKind::NotInitialized)?,
    ))
}

/// Makes `memory` an evaluator without rows, unless it is too small. `fill` writes the cut-offs,
/// thresholds and propensities.
#[inline(always)]
pub(super) fn create(
    memory: &mut [u64],
    settings: Settings,
    fill: impl FnOnce(&mut [u32], &mut [f64], &mut [f64]),
) -> Result<(), ErrorKind> {
    let state = memory
        .get_mut(..words(settings)?)
        .ok_or(ErrorKind::MemoryTooSmall)?;
    state.fill(0);
    let (packed, rest) = state
        .split_first_chunk_mut()
        .ok_or(ErrorKind::MemoryTooSmall)?;
    let (cuts, tables) = rest
        .split_first_chunk_mut::<CUT_WORDS>()
        .ok_or(ErrorKind::MemoryTooSmall)?;
    *packed = *settings.0;
    write_cuts(cuts, &[settings.threshold()], settings);
    if HAS_OPTIONS {
        let [cutoffs, thresholds, propensities, label_cuts, discount_sums] =
            split_mut(tables, table_lengths(settings));
        let cutoffs = cast_slice_mut(cutoffs)
            .get_mut(..settings.cutoff_count())
            .unwrap_or_default();
        fill(
            cutoffs,
            cast_slice_mut(thresholds),
            cast_slice_mut(propensities),
        );
        write_cuts(label_cuts, cast_slice(thresholds), settings);
        if settings.has(Family::TopK) {
            let deepest = cutoffs
                .iter()
                .max()
                .map_or(0, |&k| k as usize)
                .min(discount_sums.len());
            top_k::sum_discounts(discount_sums.get_mut(..deepest).unwrap_or_default());
        }
    }
    Ok(())
}

/// Writes the cuts of all `thresholds` for one type after another.
#[cfg_attr(not(feature = "options"), inline(always))]
fn write_cuts(cuts: &mut [u64], thresholds: &[f64], settings: Settings) {
    let mut cuts = cast_slice_mut::<_, i32>(cuts).iter_mut();
    for &score_type in &NARROW_TYPES {
        let units = settings.quantization().units(score_type);
        for (&threshold, cut) in thresholds.iter().zip(&mut cuts) {
            *cut = units.cut(threshold) as i32;
        }
    }
}
