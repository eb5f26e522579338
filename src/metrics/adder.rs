//! Adds one row to every family, from one ranking of it.

use super::ranks::Ranks;
use super::row::{Row, UNLISTED_KEY, label_of};
use super::ties::Rules;
use super::totals::{self, Sink, Weight};
use super::{
    STORED, Setup, curves, five, overall, plan, plans, probabilities, ranking, sets, top_k,
};
use crate::config::settings::Settings;
use crate::kernel::{self, RankedRow, Standing};
use crate::{Family, ScoreType};

/// The scratch that [`Adder`] needs, in words.
pub(crate) fn scratch_words(settings: Settings) -> usize {
    kernel::standing_words(settings.labels()) + entry_words(settings)
}

fn entry_words(settings: Settings) -> usize {
    if settings.has(Family::TopK) {
        settings.labels() * size_of::<top_k::Entry>() / 8
    } else {
        0
    }
}

/// Adds rows to all of an evaluator's totals, ranking each row once.
pub(crate) struct Adder<'a> {
    setup: &'a Setup<'a>,
    rules: Rules,
    /// The words of the overall totals, then of each of `STORED`.
    lengths: [usize; STORED.len() + 1],
}

impl<'a> Adder<'a> {
    pub fn new(setup: &'a Setup<'a>) -> Self {
        let mut lengths = [0; STORED.len() + 1];
        lengths
            .iter_mut()
            .zip(plans(setup.settings))
            .for_each(|(length, plan)| *length = plan.words());
        Self {
            setup,
            rules: Rules::of(setup.settings),
            lengths,
        }
    }

    pub fn add(&self, totals: &mut [u64], row: &Row, weight: Weight, scratch: &mut [u64]) {
        let settings = self.setup.settings;
        let [
            overall_words,
            five,
            sets,
            ranking,
            top_k,
            probabilities,
            curves,
        ] = totals::split_mut(totals, self.lengths);
        let sink = |family, words| {
            settings.has(family).then(|| Sink {
                words,
                plan: plan(family, settings),
                weight,
            })
        };

        let mut overall = Sink {
            words: overall_words,
            plan: overall(settings),
            weight,
        };
        overall.add_tally(0, 1);
        if settings.weighted() {
            overall.counts().add(0);
        }
        if let Some(mut sink) = sink(Family::Sets, sets) {
            sets::add_cells(&mut sink, row, settings);
            if row.known > 0 {
                sets::add(&mut sink, row, settings);
            }
        }
        if let Some((mut sink, score_type)) = sink(Family::Curves, curves).zip(row.score_type) {
            curves::add(&mut sink, row, score_type, settings);
        }
        if row.known == 0 {
            return;
        }
        let mut ranks = Ranks::default();
        let entries = self.rank(row, &mut ranks, scratch);
        if let Some(mut sink) = sink(Family::Five, five) {
            five::add(&mut sink, row, &ranks, settings);
        }
        let Some(score_type) = row.score_type else {
            return;
        };
        if let Some(mut sink) = sink(Family::Ranking, ranking) {
            ranking::add(&mut sink, row, &ranks, settings);
        }
        if let Some(mut sink) = sink(Family::TopK, top_k) {
            top_k::add(&mut sink, entries, row.relevant, self.rules, self.setup);
        }
        if let Some(mut sink) = sink(Family::Probabilities, probabilities) {
            probabilities::add(&mut sink, row, score_type, settings);
        }
    }

    /// Ranks the row, if any family needs that. Returns the entries for the top-k family.
    fn rank<'s>(
        &self,
        row: &Row,
        ranks: &mut Ranks,
        mut scratch: &'s mut [u64],
    ) -> &'s mut [top_k::Entry] {
        let settings = self.setup.settings;
        let needs_ranks = settings.has(Family::Five) || settings.has(Family::Ranking);
        if row.score_type.is_none()
            || row.relevant == 0
            || !(needs_ranks || settings.has(Family::TopK))
        {
            return &mut [];
        }
        let entries = scratch
            .split_off_mut(..entry_words(settings))
            .unwrap_or_default();
        let entries = bytemuck::cast_slice_mut::<_, u32>(entries)
            .as_chunks_mut()
            .0;
        let mut free = entries.iter_mut();
        let ranked = RankedRow {
            keys: row.keys,
            cells: row.cells,
            is_wide: row.score_type == Some(ScoreType::F64),
            depth: if needs_ranks {
                usize::MAX
            } else {
                top_k::depth(self.setup)
            },
        };
        kernel::for_each_standing(&ranked, scratch, &mut |standing| {
            let standing = self.among_all_labels(standing, row);
            if needs_ranks {
                ranks.add(&standing, self.rules);
            }
            if let Some(slot) = free.next() {
                *slot = top_k::entry(&standing, row);
            }
        });
        let unused = free.len();
        let used = entries.len() - unused;
        entries.get_mut(..used).unwrap_or_default()
    }

    /// An unlisted label also ties with the labels that have no cell.
    #[inline]
    fn among_all_labels(&self, standing: &Standing, row: &Row) -> Standing {
        let (mut standing, index) = (*standing, standing.index as usize);
        if row.absent > 0 && row.keys.get(index) == Some(&UNLISTED_KEY) {
            standing.tied += row.absent;
            if self.rules.need_label_order() {
                standing.before += row
                    .cells
                    .get(index)
                    .map_or(0, |&cell| label_of(cell).saturating_sub(index) as u32);
            }
        }
        standing
    }
}
