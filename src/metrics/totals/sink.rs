//! Adding rows to a family's totals.

use super::ledger::Ledger;
use crate::input::weights::{ShortWeights, Weight};
use crate::num::big::{self, LongSum};
use crate::num::sure::Sure;
use crate::num::words::split_mut;

/// In place of a row's value: the row does not count in that mean.
pub(crate) const LEFT_OUT: u64 = u64::MAX;

/// A family's totals, open for adding some rows.
pub(crate) struct Sink<'a> {
    pub words: &'a mut [u64],
    pub ledger: Ledger,
    /// Those of the rows, if the totals are weighted.
    pub weights: &'a [Weight],
    /// The same in less, if they are those of a block of many rows and allow it.
    #[cfg_attr(not(has_vectors), allow(dead_code))]
    pub short_weights: Option<&'a ShortWeights>,
    /// The family's own. It is zero in a new evaluator, and lasts from one call to the next.
    pub scratch: &'a mut [u64],
}

impl Sink<'_> {
    #[inline(always)]
    pub fn weight(&self, row: usize) -> Weight {
        match self.ledger.is_weighted() {
            true => self.weights.get(row).copied().sure(),
            false => 1,
        }
    }

    /// Adds a value of each row to a mean. A row of weight 0 must be [`LEFT_OUT`].
    #[inline(always)]
    pub fn add(&mut self, mean: usize, values: &[u64]) {
        if self.ledger.is_weighted() || self.ledger.has_squares() {
            let words = self.words.get_mut(self.ledger.mean(mean)).sure();
            #[cfg(has_vectors)]
            if let Some(weights) = self.short_weights.filter(|_| !self.ledger.has_squares()) {
                return add_with_short_weights(words, self.ledger, values, weights);
            }
            return add_moments(words, self.ledger, values, self.weights);
        }
        let totals = self
            .words
            .get_mut(3 * mean..)
            .and_then(<[u64]>::first_chunk_mut);
        if let &[value] = values {
            return totals.map(|mean| add_one(mean, value)).sure();
        }
        // In halves, since a vector has no carry.
        let (mut rows, mut low, mut high) = (0, 0, 0);
        for &value in values {
            let kept = u64::from(value != LEFT_OUT).wrapping_neg();
            rows += kept & 1;
            low += value & kept & 0xffff_ffff;
            high += (value & kept) >> 32;
        }
        totals
            .map(|mean| add_sum(mean, rows, u128::from(low) + (u128::from(high) << 32)))
            .sure();
    }

    #[inline(always)]
    pub fn add_ratio(&mut self, ratio: usize, row: usize, numerator: u128, denominator: u128) {
        let weight = big::words(self.weight(row));
        let words = self.words.get_mut(self.ledger.ratio(ratio)).sure();
        let (rows, sums) = words.split_at_mut_checked(1).sure();
        rows.first_chunk_mut::<1>()
            .map(|rows| big::add(rows, &[1]))
            .sure();
        let terms = [numerator, denominator].map(big::words);
        if self.ledger.is_weighted() {
            for (sum, term) in sums.as_chunks_mut::<5>().0.iter_mut().zip(terms) {
                let mut product = [0; 4];
                big::add_product(&mut product, &term, &weight);
                big::add(sum, &product);
            }
        } else {
            for (sum, term) in sums.as_chunks_mut::<3>().0.iter_mut().zip(terms) {
                big::add(sum, &term);
            }
        }
    }

    #[inline(always)]
    pub fn add_tally(&mut self, tally: usize, rows: u64) {
        let word = self.words.get_mut(self.ledger.tally(tally));
        word.map(|word| *word = word.wrapping_add(rows)).sure();
    }

    /// Adds the first `rows` rows to a tally and, if there is one, to a count.
    #[inline(always)]
    pub fn add_rows(&mut self, rows: usize, tally: usize, count: Option<usize>) {
        let (mut weighing, mut weight) = (rows as u64, [rows as u64, 0, 0]);
        if self.ledger.is_weighted() {
            let (weights, mut sum) = (self.weights.get(..rows).sure(), LongSum::default());
            weights.iter().for_each(|&weight| sum.add(weight));
            weighing = weights.iter().filter(|&&weight| weight > 0).count() as u64;
            weight = sum.words();
        }
        self.add_tally(tally, weighing);
        if let Some(count) = count {
            big::add(self.words.get_mut(self.ledger.count(count)).sure(), &weight);
        }
    }

    /// The words of the counts: one each, or three if they are weighted.
    #[inline(always)]
    pub fn counts(&mut self) -> &mut [u64] {
        self.words.get_mut(self.ledger.count(0).start..).sure()
    }
}

/// Adds a row's weight to one of [`Sink::counts`].
#[inline(always)]
pub(crate) fn add_to_count(counts: &mut [u64], is_weighted: bool, count: usize, weight: Weight) {
    if is_weighted {
        let words = counts.as_chunks_mut::<3>().0.get_mut(count);
        words
            .map(|words| big::add(words, &big::words(weight)))
            .sure();
    } else {
        let word = counts.get_mut(count);
        word.map(|word| *word = word.wrapping_add(weight as u64))
            .sure();
    }
}

/// A mean without weights or squares: its rows, and the sum of their values.
type PlainMean = [u64; 3];

#[cfg_attr(not(target_arch = "arm"), inline(always))]
#[cfg_attr(target_arch = "arm", inline(never))]
fn add_one(mean: &mut PlainMean, value: u64) {
    if value != LEFT_OUT {
        add_sum(mean, 1, value.into());
    }
}

#[inline(always)]
fn add_sum([counted, low, high]: &mut PlainMean, rows: u64, sum: u128) {
    *counted = counted.wrapping_add(rows);
    [*low, *high] = big::words((u128::from(*high) << 64 | u128::from(*low)).wrapping_add(sum));
}

/// Takes one product for each row of a block. Those that are left out count like the others at first,
/// since vectors can find them but cannot multiply, and are then taken out together.
#[cfg(has_vectors)]
#[inline(never)]
fn add_with_short_weights(
    words: &mut [u64],
    ledger: Ledger,
    values: &[u64],
    weights: &ShortWeights,
) {
    use crate::kernel::{cpu, route};
    route::note(route::Leg::ShortWeights);
    let weighed = values.iter().zip(&weights.words);
    let (products, left_out, [low, high]) = cpu::vectorized(
        #[inline(always)]
        || {
            let (mut sum, mut rows, mut halves) = (LongSum::default(), 0, [0, 0]);
            for (&value, &weight) in weighed.clone() {
                sum.add(big::product(value, weight));
            }
            for (&value, &weight) in weighed {
                let is_out = u64::from(value == LEFT_OUT).wrapping_neg();
                rows += is_out & 1;
                halves[0] += weight & is_out & 0xffff_ffff;
                halves[1] += (weight & is_out) >> 32;
            }
            (sum, rows, halves)
        },
    );
    let (out, mut excess, mut products) = (
        u128::from(low) + (u128::from(high) << 32),
        [0; 3],
        products.words(),
    );
    big::add_product(&mut excess, &[LEFT_OUT], &big::words(out));
    big::subtract(&mut products, &excess);
    let ([rows, sum, weight_sum, ..], factor) = (
        split_mut(words, ledger.mean_widths()),
        big::words(weights.factor),
    );
    big::add(rows, &[values.len() as u64 - left_out]);
    big::add_product(sum, &factor, &products);
    big::add_product(weight_sum, &factor, &big::words(weights.sum - out));
}

/// The rows' terms are summed apart for each word's place in their products, so that no carry
/// ripples until the end.
#[inline(never)]
fn add_moments(words: &mut [u64], ledger: Ledger, values: &[u64], weights: &[Weight]) {
    fn commit<const N: usize>(total: &mut [u64], sums: [LongSum; N]) {
        for (place, sum) in sums.iter().enumerate() {
            big::add(total.get_mut(place..).sure(), &sum.words());
        }
    }
    let [rows, sum, weight_sum, square_sum, weight_square_sum] =
        split_mut(words, ledger.mean_widths());
    // Masks, since no branch predictor knows which rows are left out.
    let kept = |value: u64| u64::from(value != LEFT_OUT).wrapping_neg();
    let (zero, mut counted) = (LongSum::default(), 0);
    if !ledger.is_weighted() {
        let (mut plain, mut squares) = (0, zero);
        for &value in values {
            counted += kept(value) & 1;
            let value = value & kept(value);
            plain += u128::from(value);
            squares.add(big::product(value, value));
        }
        big::add(rows, &[counted]);
        big::add(sum, &big::words(plain));
        return commit(square_sum, [squares]);
    }
    let weighed = values.iter().zip(weights).map(|(&value, &weight)| {
        let [low, high] = big::words(weight);
        (value, low & kept(value), high & kept(value))
    });
    let [mut by_low, mut by_high, mut total_weight] = [zero; 3];
    for (value, low, high) in weighed.clone() {
        counted += kept(value) & 1;
        by_low.add(big::product(value, low));
        by_high.add(big::product(value, high));
        total_weight.add(u128::from(high) << 64 | u128::from(low));
    }
    big::add(rows, &[counted]);
    commit(sum, [by_low, by_high]);
    commit(weight_sum, [total_weight]);
    if ledger.has_squares() {
        let [mut squares, mut weight_squares] = [[zero; 3]; 2];
        for (value, low, high) in weighed {
            let square = big::words(big::product(value, value));
            for ([first, second, third], [a, b]) in
                [(&mut squares, square), (&mut weight_squares, [low, high])]
            {
                first.add(big::product(a, low));
                second.add(big::product(a, high));
                second.add(big::product(b, low));
                third.add(big::product(b, high));
            }
        }
        commit(square_sum, squares);
        commit(weight_square_sum, weight_squares);
    }
}
