//! Sums a row's standings under the tie rules, and writes the result into a block.

use super::block::Block;
use super::family::{Needs, Setup};
use super::ties::{
    DEPTH_UNIT, Place, Rules, detail_of, exact_means, expected_any_pair, expected_depth,
    expected_precisions, share_of_pairs,
};
use crate::Ties;
use crate::config::settings::Policy;
use crate::kernel::standing::{Detail, Fold, Standing, Sums};
use crate::num::fraction::{self, EXACT_LABELS, WHOLE};
use crate::num::sure::Sure;

/// How the rows of an update are to be ranked.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    pub needs: Needs,
    pub rules: Rules,
    pub detail: Detail,
}

impl Demand {
    #[inline(always)]
    pub fn of<P: Policy>(setup: &Setup<P>, needs: Needs) -> Self {
        let (rules, mut detail) = (Rules::of(setup.settings), Detail::Ranks);
        // Every family that needs more is built with the tie rules.
        if !P::HAS_CONVENTIONS {
            return Self {
                needs,
                rules,
                detail,
            };
        }
        let mut raise = |is_needed: bool, to: Detail| {
            detail = detail.max(if is_needed { to } else { Detail::Ranks })
        };
        for rule in rules.of_sums() {
            raise(needs.sums, detail_of(rule));
        }
        raise(
            needs.top_places > 0,
            detail_of(rules.top_k).max(detail_of(rules.ndcg)),
        );
        raise(needs.pairs, Detail::Ties);
        raise(needs.labels, Detail::Columns);
        Self {
            needs,
            rules,
            detail,
        }
    }

    /// The detail of a [`RuleFold`], in a row that may have labels without a cell.
    #[inline(always)]
    pub fn detail_with(&self, has_absent: bool) -> Detail {
        match self.detail {
            Detail::Order if has_absent => Detail::Columns,
            detail => detail,
        }
    }

    /// Whether it asks for anything.
    #[inline(always)]
    pub fn is_any(&self) -> bool {
        self.needs.sums || self.needs.top_places > 0
    }

    /// Whether some metric takes the mean over all orders of tied labels.
    #[inline(always)]
    pub fn has_expected(&self) -> bool {
        self.rules.coverage == Ties::Expected
            || (self.needs.top_places > 0 && self.rules.ndcg == Ties::Expected)
    }
}

/// The labels that a sparse row has no cell for. They tie with its unlisted cells.
#[derive(Clone, Copy)]
pub(crate) struct Absent {
    /// The rank of the row's unlisted cells among its cells, or `u32::MAX` if none of them is relevant.
    pub rank: u32,
    pub labels: u32,
}

impl Absent {
    pub const NONE: Self = Self {
        rank: u32::MAX,
        labels: 0,
    };
}

impl Sums {
    /// Adds a label that has one place for all of them.
    #[cfg_attr(not(target_arch = "arm"), inline(always))]
    #[cfg_attr(target_arch = "arm", inline(never))]
    fn add_at(&mut self, rank: u32, hits: u32) {
        let place = Place { rank, hits };
        self.add(&place, &place, &place, &place);
    }

    #[inline(always)]
    fn add(&mut self, top: &Place, last: &Place, pairs: &Place, precision: &Place) {
        self.top_is_relevant |= top.rank == top.hits;
        self.depth = self.depth.max(last.rank);
        self.misordered += u64::from(pairs.rank - pairs.hits);
        // At most 1, so it fits 64 bits.
        self.precisions +=
            u128::from(u64::from(precision.hits) * fraction::reciprocal(precision.rank));
    }

    #[inline(always)]
    fn write<const ROWS: usize>(&self, block: &mut Block<ROWS>, row: usize) {
        let (known, relevant) = (block.known.at(row), block.relevant.at(row));
        // Both ways agree. Arm has flash for only one.
        let (misordered, precision) = if !cfg!(target_arch = "arm") && known <= EXACT_LABELS as u32
        {
            let precisions = fraction::to_exact(self.precisions);
            exact_means(
                self.misordered as u32,
                precisions,
                relevant,
                known - relevant,
            )
        } else {
            (
                fraction::mean(fraction::term(self.misordered, known - relevant), relevant),
                fraction::mean(self.precisions, relevant),
            )
        };
        block
            .top_is_wrong
            .set(row, WHOLE * u64::from(!self.top_is_relevant));
        block.depth.set(row, DEPTH_UNIT * u64::from(self.depth));
        block.misordered.set(row, misordered);
        block.precision.set(row, precision);
    }
}

/// All that the five need under the rule `max`.
pub(crate) struct MaxFold {
    absent: Absent,
    sums: Sums,
}

impl MaxFold {
    #[inline(always)]
    pub fn new(absent: Absent) -> Self {
        Self {
            absent,
            sums: Sums::default(),
        }
    }

    #[inline(always)]
    pub fn write<const ROWS: usize>(&self, block: &mut Block<ROWS>, row: usize) {
        self.sums.write(block, row);
    }
}

impl Fold for MaxFold {
    #[inline(always)]
    fn detail(&self) -> Detail {
        Detail::Ranks
    }

    #[inline(always)]
    fn add(&mut self, standing: &Standing) {
        let Place { rank, hits } = standing.place(Ties::Max);
        self.sums.add_at(
            rank + self.absent.labels * u32::from(rank == self.absent.rank),
            hits,
        );
    }

    #[inline(always)]
    fn max_sums(&mut self) -> Option<&mut Sums> {
        (self.absent.rank == u32::MAX).then_some(&mut self.sums)
    }
}

/// What the tied labels add under `expected`, each as in [`Block`].
#[derive(Clone, Copy, Default)]
struct Chances {
    top_is_relevant: u64,
    depth: u64,
    any_pair: u64,
    precisions: u128,
}

impl Chances {
    /// A group's first relevant label answers for it.
    #[inline(never)]
    fn add(&mut self, group: Standing) {
        if group.above == 0 {
            self.top_is_relevant = fraction::share(group.relevant_tied, group.tied);
        }
        self.depth = self.depth.max(expected_depth(&group));
        self.any_pair = self.any_pair.max(expected_any_pair(&group));
        self.precisions += expected_precisions(&group);
    }
}

/// All that any family needs, under any rules.
pub(crate) struct RuleFold<'a> {
    demand: Demand,
    absent: Absent,
    /// Those of a sparse row's cells.
    labels: &'a [u32],
    sums: Sums,
    expected_half_pairs: u64,
    chances: &'a mut Option<TiedSums>,
    top: u64,
    /// Whether `top` says all that is needed of the first places.
    has_top: bool,
    /// Empty unless that may not be so.
    kept: &'a mut [Standing],
    kept_count: usize,
}

/// Room for what a [`RuleFold`] seldom needs, so that the rest of it stays in registers.
#[derive(Default)]
pub(crate) struct TiedSums(Chances);

impl<'a> RuleFold<'a> {
    /// `kept` has room for a standing of each label, if the demand has top places.
    #[inline(always)]
    pub fn new<const ROWS: usize>(
        demand: Demand,
        absent: Absent,
        labels: &'a [u32],
        chances: &'a mut Option<TiedSums>,
        kept: &'a mut [Standing],
    ) -> Self {
        let has_top = ROWS > 1 && !demand.needs.labels;
        let may_lose_it = !has_top || demand.needs.top_places > u64::BITS || demand.has_expected();
        let kept = if may_lose_it { kept } else { &mut [] };
        let sums = Sums::default();
        Self {
            demand,
            absent,
            labels,
            sums,
            expected_half_pairs: 0,
            chances,
            top: 0,
            has_top,
            kept,
            kept_count: 0,
        }
    }

    /// Gives the standings for `add_standings`, if the row must go there.
    #[inline(always)]
    pub fn write<const ROWS: usize>(
        self,
        block: &mut Block<ROWS>,
        row: usize,
    ) -> Option<&'a mut [Standing]> {
        let Demand { needs, rules, .. } = self.demand;
        let (mut sums, mut any_pair) = (self.sums, WHOLE * u64::from(self.sums.misordered > 0));
        let half_pairs = match rules.ranking_loss {
            Ties::Expected => self.expected_half_pairs,
            _ => 2 * sums.misordered,
        };
        if needs.sums {
            sums.write(block, row);
        }
        if let Some(TiedSums(tied)) = self.chances {
            let (known, relevant) = (block.known.at(row), block.relevant.at(row));
            sums.precisions += tied.precisions;
            any_pair = any_pair.max(tied.any_pair);
            block.top_is_wrong.set(
                row,
                block.top_is_wrong.at(row).min(WHOLE - tied.top_is_relevant),
            );
            block.depth.set(row, block.depth.at(row).max(tied.depth));
            block
                .misordered
                .set(row, share_of_pairs(half_pairs, relevant, known - relevant));
            block
                .precision
                .set(row, fraction::mean(sums.precisions, relevant));
        }
        if needs.pairs {
            block.precisions.set(row, sums.precisions);
            block.half_pairs.set(row, half_pairs);
            block.expected_half_pairs.set(row, self.expected_half_pairs);
            block.any_pair.set(row, any_pair);
        }
        block.top.set(row, self.top);
        block.has_top.set(row, self.has_top);
        (needs.top_places > 0 && !self.has_top).then(|| self.kept.get_mut(..self.kept_count).sure())
    }

    #[inline(always)]
    fn add_to_sums(&mut self, standing: &Standing) {
        let [one_error, coverage, ranking_loss, average_precision] = self.demand.rules.of_sums();
        self.expected_half_pairs +=
            u64::from(2 * standing.irrelevant_above() + standing.irrelevant_tied());
        if coverage == Ties::Expected && standing.tied > 1 {
            if standing.relevant_before == 0 {
                self.chances.get_or_insert_default().0.add(*standing);
            }
        } else if one_error == coverage {
            let place = standing.place(coverage);
            self.sums.add_at(place.rank, place.hits);
        } else {
            let [top, last, pairs, precision] =
                [one_error, coverage, ranking_loss, average_precision]
                    .map(|rule| standing.place(rule));
            self.sums.add(&top, &last, &pairs, &precision);
        }
    }

    #[inline(always)]
    fn add_to_top(&mut self, standing: &Standing) {
        let Demand { needs, rules, .. } = self.demand;
        let place = standing.place(rules.top_k).rank - 1;
        self.top |= (1_u64 << 63).checked_shr(place).unwrap_or(0);
        if let Some(slot) = self.kept.get_mut(self.kept_count) {
            let is_near = standing.above < needs.top_places;
            let is_shared = (rules.ndcg == Ties::Expected) & (standing.tied > 1) & is_near;
            self.has_top &= !is_shared & !(u64::BITS..needs.top_places).contains(&place);
            let label = self.labels.get(standing.column as usize);
            *slot = Standing {
                column: *label.unwrap_or(&standing.column),
                ..*standing
            };
            self.kept_count += usize::from(is_near | needs.labels);
        }
    }
}

impl Fold for RuleFold<'_> {
    #[inline(always)]
    fn detail(&self) -> Detail {
        self.demand.detail_with(self.absent.labels > 0)
    }

    #[cfg_attr(has_vectors, inline(always))]
    #[cfg_attr(not(has_vectors), inline(never))]
    fn add(&mut self, standing: &Standing) {
        let mut standing = *standing;
        if standing.above + standing.tied == self.absent.rank {
            standing.tied += self.absent.labels;
            if self.demand.detail >= Detail::Order {
                let label = self.labels.get(standing.column as usize).copied().sure();
                standing.before += label.saturating_sub(standing.column);
            }
        }
        if self.demand.needs.sums {
            self.add_to_sums(&standing);
        }
        if self.demand.needs.top_places > 0 {
            self.add_to_top(&standing);
        }
    }
}
