//! How an evaluator's words are laid out: settings, cuts, tables, totals, scratch.
//!
//! The settings alone decide the layout, and nothing in it is a pointer, so the words can move.

use core::ops::Range;

use bytemuck::{must_cast_slice, must_cast_slice_mut};

use crate::ErrorKind::{self, InvalidOption, SizeOverflow};
use crate::config::error::require;
use crate::config::ranges;
use crate::config::settings::{Built, Policy, SETTINGS_WORDS, Settings};
use crate::input::score::{Key, Keyed};
use crate::input::tile::{SHORT_ROW, Tile};
use crate::input::units::{SHORT_KEY_TYPES, short_key_index};
use crate::kernel::standing::Standing;
use crate::metrics::family::Setup;
use crate::metrics::{all, top_k};
use crate::num::sure::Sure;
use crate::num::words::{split, split_mut, words_for};
use crate::{Family, Options, ScoreType};

/// The cuts of one threshold: an `i32` for each of `SHORT_KEY_TYPES`.
const CUT_WORDS: usize = SHORT_KEY_TYPES.len() / 2;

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

/// The words of the tables that the options give, and of those that follow from them.
struct Tables {
    cutoffs: Range<usize>,
    thresholds: Range<usize>,
    propensities: Range<usize>,
    label_cuts: Range<usize>,
    /// The cuts of `f64` logits. Any other `f64` is cut at its threshold.
    logit_cuts: Range<usize>,
    discount_sums: Range<usize>,
}

impl Tables {
    #[inline(always)]
    fn of<P: Policy>(settings: Settings<P>) -> Self {
        let per_label = |present: bool| settings.labels() * usize::from(present);
        let mut end = HEAD_WORDS;
        let mut next = |length| {
            end += length;
            end - length..end
        };
        Self {
            cutoffs: next(settings.cutoff_count().div_ceil(2)),
            thresholds: next(per_label(settings.has_thresholds())),
            propensities: next(per_label(settings.has_propensities())),
            label_cuts: next(per_label(settings.has_thresholds()) * CUT_WORDS),
            logit_cuts: next(per_label(settings.has_thresholds() && settings.logits())),
            discount_sums: next(per_label(settings.has(Family::TopK))),
        }
    }
}

/// The words of the head and the tables.
#[inline(always)]
fn config_words<P: Policy>(settings: Settings<P>) -> usize {
    Tables::of(settings).discount_sums.end
}

/// The families' own, the kept standings, and a tile of one row unless the stack holds that.
#[inline(always)]
fn scratch_words(settings: Settings) -> usize {
    let is_on_stack = cfg!(has_vectors) && settings.labels() <= SHORT_ROW;
    all::scratch_words(settings)
        + words_for::<Standing>(all::kept_standings(settings))
        + if is_on_stack {
            0
        } else {
            Tile::words(settings.labels())
        }
}

/// The words that an evaluator needs.
#[inline]
pub(super) fn words(settings: Settings) -> Result<usize, ErrorKind> {
    let others = config_words(settings) + scratch_words(settings);
    let words = all::total_words(settings).saturating_add(others);
    require(words < isize::MAX as usize / 8, SizeOverflow)?;
    Ok(words)
}

pub(super) fn check_cutoffs(cutoffs: &[u32]) -> Result<(), ErrorKind> {
    let mut rest = cutoffs;
    while let Some(cutoff) = rest.split_off_first() {
        require(
            ranges::CUTOFF.contains(cutoff) && !rest.contains(cutoff),
            InvalidOption,
        )?;
    }
    Ok(())
}

pub(super) fn is_threshold(threshold: f64) -> bool {
    !Keyed::is_nan(threshold)
}

pub(super) fn is_propensity(propensity: f64) -> bool {
    ranges::holds_bits(ranges::PROPENSITY, propensity.to_bits())
}

/// The parts of an evaluator that never change.
#[derive(Clone, Copy)]
pub(super) struct Config<'a, P = Built> {
    pub settings: Settings<'a, P>,
    /// The head and the tables.
    pub words: &'a [u64],
}

impl<'a, P: Policy> Config<'a, P> {
    #[inline(always)]
    fn table(self, words: Range<usize>) -> &'a [u64] {
        // So that a table that the policy rules out is a constant.
        if words.is_empty() {
            return &[];
        }
        self.words.get(words).sure()
    }

    #[inline(always)]
    pub fn setup(self) -> Setup<'a, P> {
        let tables = Tables::of(self.settings);
        Setup {
            settings: self.settings,
            cutoffs: must_cast_slice(self.table(tables.cutoffs))
                .get(..self.settings.cutoff_count())
                .sure(),
            propensities: must_cast_slice(self.table(tables.propensities)),
            discount_sums: self.table(tables.discount_sums),
        }
    }

    #[inline(always)]
    pub fn thresholds(self) -> &'a [f64] {
        must_cast_slice(self.table(Tables::of(self.settings).thresholds))
    }

    /// The single threshold's cut for scores of this type, whose keys are `K`.
    #[inline(always)]
    pub fn cut<K: Key>(self, score_type: ScoreType) -> i64 {
        if size_of::<K>() == 8 {
            return self.settings.as_score(self.settings.threshold()).key();
        }
        let cuts: &[i32] = must_cast_slice(self.words.get(SETTINGS_WORDS..HEAD_WORDS).sure());
        cuts.get(short_key_index(score_type)).copied().sure().into()
    }

    /// The same for each label.
    #[inline(always)]
    pub fn label_cuts<K: Key>(self, score_type: ScoreType) -> &'a [K::Cut] {
        let (tables, labels) = (Tables::of(self.settings), self.settings.labels());
        if size_of::<K>() == 8 && self.settings.logits() {
            return must_cast_slice(self.table(tables.logit_cuts));
        } else if size_of::<K>() == 8 {
            return must_cast_slice(self.table(tables.thresholds));
        }
        let start = 2 * tables.label_cuts.start + short_key_index(score_type) * labels;
        must_cast_slice(self.words)
            .get(start..start + labels)
            .sure()
    }
}

impl<'a> Config<'a> {
    pub fn options(self) -> Options<'a> {
        let setup = self.setup();
        self.settings
            .unpack(setup.cutoffs, self.thresholds(), setup.propensities)
    }
}

/// An evaluator's configuration and totals.
#[cfg_attr(any(feature = "counts", feature = "options"), inline(never))]
#[cfg_attr(not(any(feature = "counts", feature = "options")), inline(always))]
pub(super) fn open(state: &[u64]) -> (Config<'_>, &[u64]) {
    let settings = Settings::of(state);
    let [words, totals] = split(state, [config_words(settings), all::total_words(settings)]);
    (Config { settings, words }, totals)
}

/// An evaluator's configuration, totals and scratch.
#[inline(always)]
pub(super) fn open_mut<P: Policy>(
    state: &mut [u64],
) -> Option<(Config<'_, P>, &mut [u64], &mut [u64])> {
    let settings = Settings::<P>::of(state.get(..HEAD_WORDS)?);
    let (config_words, total_words) = (config_words(settings), all::total_words(settings));
    let (words, rest) = state.split_at_mut_checked(config_words)?;
    let (totals, scratch) = rest.split_at_mut_checked(total_words)?;
    Some((
        Config {
            settings: Settings::of(words),
            words,
        },
        totals,
        scratch,
    ))
}

/// [`open`], for changing the totals.
#[inline]
pub(super) fn open_totals(state: &mut [u64]) -> (Config<'_>, &mut [u64]) {
    let (config, totals) = open(state);
    let lengths = [config.words.len(), totals.len()];
    let [words, totals] = split_mut(state, lengths);
    (
        Config {
            settings: Settings::of(words),
            words,
        },
        totals,
    )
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
    let (cuts, mut tables) = rest
        .split_first_chunk_mut::<CUT_WORDS>()
        .ok_or(ErrorKind::MemoryTooSmall)?;
    *packed = *settings.0;
    write_cuts(cuts, &[settings.threshold()], settings);
    if Built::HAS_THRESHOLDS {
        let places = Tables::of(settings);
        let mut take = |words: Range<usize>| tables.split_off_mut(..words.end - words.start).sure();
        let (cutoffs, thresholds) = (take(places.cutoffs), take(places.thresholds));
        let (propensities, label_cuts) = (take(places.propensities), take(places.label_cuts));
        let cutoffs = must_cast_slice_mut(cutoffs)
            .get_mut(..settings.cutoff_count())
            .sure();
        fill(
            cutoffs,
            must_cast_slice_mut(thresholds),
            must_cast_slice_mut(propensities),
        );
        write_cuts(label_cuts, must_cast_slice(thresholds), settings);
        if settings.logits() {
            for (cut, &threshold) in take(places.logit_cuts).iter_mut().zip(&*thresholds) {
                *cut = settings.as_score(f64::from_bits(threshold)).to_bits();
            }
        }
        if settings.has(Family::TopK) {
            let discount_sums = take(places.discount_sums);
            let deepest = cutoffs
                .iter()
                .max()
                .map_or(0, |&k| k as usize)
                .min(discount_sums.len());
            top_k::sum_discounts(discount_sums.get_mut(..deepest).sure());
        }
    }
    Ok(())
}

/// Writes the cuts of all `thresholds` for one type after another.
#[cfg_attr(not(feature = "options"), inline(always))]
fn write_cuts(cuts: &mut [u64], thresholds: &[f64], settings: Settings) {
    let mut cuts = must_cast_slice_mut::<_, i32>(cuts).iter_mut();
    for &score_type in &SHORT_KEY_TYPES {
        let units = settings.quantization().units(score_type);
        for (&threshold, cut) in thresholds.iter().zip(&mut cuts) {
            *cut = units.cut(settings.as_score(threshold)) as i32;
        }
    }
}
