//! What each tie rule makes of a relevant label's standing.

use crate::config::settings::Settings;
use crate::kernel::Standing;
use crate::num::fraction::WHOLE;
use crate::{Convention, Ties};

/// The tie rule of each group of metrics. None is `Ties::Convention`.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub one_error: Ties,
    pub coverage: Ties,
    pub ranking_loss: Ties,
    pub average_precision: Ties,
    pub top_k: Ties,
    pub ndcg: Ties,
}

impl Rules {
    #[inline]
    pub fn of(settings: Settings) -> Self {
        use Ties::{Best, Expected, Last, Max, Worst};
        let [
            one_error,
            coverage,
            ranking_loss,
            average_precision,
            top_k,
            ndcg,
        ] = match (settings.ties(), settings.convention()) {
            (Ties::Convention, Convention::Default) => [Max, Max, Max, Max, Worst, Worst],
            (Ties::Convention, Convention::ScikitLearn) => [Max, Max, Max, Max, Worst, Expected],
            (Ties::Convention, Convention::Mulan) => [Last, Last, Last, Last, Worst, Worst],
            (Ties::Convention, Convention::Zhang) => [Best, Last, Max, Last, Worst, Worst],
            // A cut-off needs an ordering, which `max` is not.
            (Max, _) => [Max, Max, Max, Max, Worst, Worst],
            (rule, _) => [rule; 6],
        };
        Self {
            one_error,
            coverage,
            ranking_loss,
            average_precision,
            top_k,
            ndcg,
        }
    }

    /// Whether the five all take `max`, as the kernels' tally does.
    #[inline]
    pub fn all_max(self) -> bool {
        [
            self.one_error,
            self.coverage,
            self.ranking_loss,
            self.average_precision,
        ] == [Ties::Max; 4]
    }

    /// Whether a rule looks at label indices.
    pub fn need_label_order(self) -> bool {
        matches!(self.coverage, Ties::First | Ties::Last)
    }
}

/// A relevant label's place in a ranking.
pub(crate) struct Place {
    /// From 1.
    pub rank: u32,
    /// The relevant labels with this rank or a better one.
    pub hits: u32,
}

impl Standing {
    pub(crate) fn irrelevant_above(&self) -> u32 {
        self.above - self.relevant_above
    }

    pub(crate) fn irrelevant_tied(&self) -> u32 {
        self.tied - self.relevant_tied
    }

    /// `None` under `expected`, which has no single ranking.
    #[inline]
    pub(crate) fn place(&self, rule: Ties) -> Option<Place> {
        let in_order = self.relevant_before + 1;
        let (rank, hits) = match rule {
            Ties::Max | Ties::Convention => (self.tied, self.relevant_tied),
            Ties::Worst => (self.irrelevant_tied() + in_order, in_order),
            Ties::Best => (in_order, in_order),
            Ties::First => (self.before + 1, in_order),
            Ties::Last => (
                self.tied - self.before,
                self.relevant_tied - self.relevant_before,
            ),
            Ties::Expected => return None,
        };
        Some(Place {
            rank: self.above + rank,
            hits: self.relevant_above + hits,
        })
    }
}

/// The chance that `drawn` of `size` items include none of the `marked` ones, as a row's value.
pub(crate) fn chance_of_none(size: u32, marked: u32, drawn: u32) -> u64 {
    // The roles can be swapped, which makes the product short.
    let (few, many) = (marked.min(drawn), marked.max(drawn));
    let mut chance = u128::from(WHOLE);
    for left in (size - few + 1..=size).rev() {
        chance = (chance * u128::from(left.saturating_sub(many)))
            .checked_div(left.into())
            .unwrap_or(0);
        if chance == 0 {
            break;
        }
    }
    chance as u64
}
