//! Averages over labels.

use super::totals::Reading;
use crate::Convention;

/// How the labels' counts become one value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Average {
    /// All labels' counts are pooled.
    Micro,
    /// The mean of the labels' values.
    Macro,
    /// The same, with each label weighted by its relevant rows.
    Weighted,
    /// One label's own value.
    Label,
}

/// A sum that keeps what each addition rounds away (Neumaier), so 2^24 terms lose nothing.
#[derive(Default)]
pub(crate) struct Sum {
    sum: f64,
    lost: f64,
}

impl Sum {
    pub fn add(&mut self, term: f64) {
        let (large, small) = if self.sum.abs() >= term.abs() {
            (self.sum, term)
        } else {
            (term, self.sum)
        };
        self.sum = large + small;
        self.lost += (large - self.sum) + small;
    }

    pub fn total(&self) -> f64 {
        self.sum + self.lost
    }
}

/// The `Macro` or `Weighted` average of the labels that count, each a value and a support.
pub(crate) fn over_labels(
    average: Average,
    convention: Convention,
    labels: impl Iterator<Item = (f64, f64)>,
) -> Reading<'static> {
    let [mut plain, mut weighted, mut supports] = [(); 3].map(|()| Sum::default());
    let mut counted = 0;
    for (value, support) in labels {
        counted += 1;
        plain.add(value);
        weighted.add(value * support);
        supports.add(support);
    }
    let value = match average {
        Average::Weighted if supports.total() > 0.0 => Some(weighted.total() / supports.total()),
        // Without any support, scikit-learn falls back to the plain mean.
        Average::Weighted if convention != Convention::ScikitLearn => None,
        _ => (counted > 0).then(|| plain.total() / counted as f64),
    };
    Reading::Other { value, counted }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_sum_keeps_what_its_additions_round_away() {
        let mut sum = super::Sum::default();
        for term in [1.0, 1e100, 2.0, -1e100, 4.0] {
            sum.add(term);
        }
        assert_eq!(sum.total(), 7.0);
    }
}
