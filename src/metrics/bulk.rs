//! Adds what the kernels say of many rows at once, for the settings that allow it.

use super::catalog::Source;
use super::ties::Rules;
use super::totals::{Plan, Reading, Sink};
use super::{five, overall, plan, sets};
use crate::config::error::require;
use crate::config::settings::{HAS_OPTIONS, Settings};
use crate::kernel::{Overlap, Tally};
use crate::{Convention, ErrorKind, Family, Metric};

/// Whether a kernel's tally says all that these settings ask of dense rows.
#[inline]
pub(crate) fn tally_suffices(settings: Settings) -> bool {
    // Out of line, so that the default options do not pay for its stack.
    #[inline(never)]
    fn in_general(settings: Settings) -> bool {
        tally_suffices_untied(settings) && Rules::of(settings).all_max()
    }
    !HAS_OPTIONS || settings.is_basic() || in_general(settings)
}

/// The same of rows in which no relevant label ties, where all tie rules agree.
#[inline]
pub(crate) fn tally_suffices_untied(settings: Settings) -> bool {
    settings.families() == Family::Five.into()
        && !(settings.weighted() || settings.missing_truth())
        && settings.has_one_threshold()
}

/// The words of the totals where a tally suffices: the rows, and five means.
pub(crate) const TALLIED_WORDS: usize = 16;

/// Adds a kernel's tally of `rows` rows, where that suffices.
#[cfg_attr(target_arch = "arm", inline(never))]
#[cfg_attr(not(target_arch = "arm"), inline(always))]
pub(crate) fn add_tally(
    totals: &mut [u64; TALLIED_WORDS],
    tally: &Tally,
    rows: usize,
    labels: usize,
    convention: Convention,
) {
    let [all_rows, words @ ..] = totals;
    *all_rows = all_rows.wrapping_add(rows as u64);
    five::add_tally(bytemuck::cast_mut(words), tally, rows, labels, convention);
}

/// [`read`](super::read) where [`tally_suffices`], which links nothing of the other families.
#[inline(always)]
pub(crate) fn read_tallied<'a>(
    metric: Metric,
    at: Option<usize>,
    totals: &'a [u64; TALLIED_WORDS],
    settings: Settings,
) -> Result<Reading<'a>, ErrorKind> {
    let Source::Five(measure) = metric.details().1 else {
        return Err(ErrorKind::FamilyNotEnabled);
    };
    require(at.is_none(), ErrorKind::WrongArgument)?;
    let [_, words @ ..] = totals;
    let mean = five::read_plain(measure, bytemuck::cast_ref(words), settings);
    Ok(Reading::Mean(mean))
}

/// Whether a [`BlockAdder`] adds all that these settings ask of dense scores, or of predictions.
#[inline]
pub(crate) fn blocks_suffice(settings: Settings, has_scores: bool) -> bool {
    let five_are_tallied = !has_scores || Rules::of(settings).all_max();
    !(settings.weighted() || settings.missing_truth())
        && (!has_scores || settings.has_one_threshold())
        && (settings.families() == Family::Sets.into()
            || (settings.families() == Family::Five | Family::Sets && five_are_tallied))
}

/// Adds what the kernels say of a block of rows, where [`blocks_suffice`].
pub(crate) struct BlockAdder<'a> {
    settings: Settings<'a>,
    overall: Sink<'a>,
    five: Sink<'a>,
    sets: Sink<'a>,
}

impl<'a> BlockAdder<'a> {
    pub fn new(mut totals: &'a mut [u64], settings: Settings<'a>) -> Self {
        let mut sink = |plan: Plan| Sink {
            words: totals.split_off_mut(..plan.words()).unwrap_or_default(),
            plan,
            weight: 1,
        };
        Self {
            settings,
            overall: sink(overall(settings)),
            five: sink(plan(Family::Five, settings)),
            sets: sink(plan(Family::Sets, settings)),
        }
    }

    /// Each label's true positives, false positives and false negatives.
    pub fn outcomes_by_label(&mut self) -> &mut [[u64; 3]] {
        self.sets.counts().words.as_chunks_mut().0
    }

    /// Adds all but [`Self::outcomes_by_label`]. Rows without scores have no `tally`.
    pub fn add(mut self, rows: &[Overlap], tally: Option<&Tally>) {
        self.overall.add_tally(0, rows.len() as u64);
        sets::add_block(&mut self.sets, rows, self.settings);
        // Without the five, there are no words for them.
        let Some(means) = self.five.words.as_chunks_mut().0.first_chunk_mut() else {
            return;
        };
        let (labels, convention) = (self.settings.labels(), self.settings.convention());
        match tally {
            Some(tally) => five::add_tally(means, tally, rows.len(), labels, convention),
            None => five::add_unscored(means, rows),
        }
    }
}
