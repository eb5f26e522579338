//! Deals rows out to the folds of a cross-validation. The folds' sizes differ by 1 at most.

use std::{cmp::Reverse, collections::BTreeSet};

use clap::ValueEnum;
use fastrand::Rng;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Split {
    /// At random, from --seed
    #[default]
    Shuffle,
    /// Iterative stratification, from --seed: spreads each label evenly
    Stratified,
    /// Row i is in fold i mod k
    Interleaved,
}

impl Split {
    pub fn name(self) -> String {
        let value = self.to_possible_value().expect("no split is hidden");
        value.get_name().into()
    }

    /// Each row's fold, given each row's relevant labels.
    pub fn assign(self, relevant: &[Vec<u32>], folds: usize, seed: u64) -> Vec<usize> {
        let mut order: Vec<_> = (0..relevant.len()).collect();
        if self != Self::Interleaved {
            // Whole words are drawn, so that the order is the same on every machine.
            let mut random = Rng::with_seed(seed);
            order.sort_by_cached_key(|_| random.u64(..));
        }
        if self == Self::Stratified {
            return stratify(relevant, &order, folds);
        }
        let mut assigned = vec![0; order.len()];
        for (place, row) in order.into_iter().enumerate() {
            assigned[row] = place % folds;
        }
        assigned
    }
}

/// Sechidis, Tsoumakas and Vlahavas (2011): the label with the fewest rows left goes first, and each
/// of its rows goes to the fold that has least of it. Here a fold that is full takes no more.
fn stratify(relevant: &[Vec<u32>], order: &[usize], folds: usize) -> Vec<usize> {
    let labels = relevant
        .iter()
        .flatten()
        .max()
        .map_or(0, |&label| label as usize + 1);
    let mut rows_of = vec![Vec::new(); labels];
    for &row in order {
        relevant[row]
            .iter()
            .for_each(|&label| rows_of[label as usize].push(row));
    }
    let mut left: Vec<_> = rows_of.iter().map(Vec::len).collect();
    let mut waiting: BTreeSet<_> = left
        .iter()
        .copied()
        .zip(0..labels)
        .filter(|&(rows, _)| rows > 0)
        .collect();
    let mut room: Vec<_> = (0..folds)
        .map(|fold| (order.len() - fold).div_ceil(folds))
        .collect();
    let mut assigned: Vec<Option<usize>> = vec![None; order.len()];

    // Rows without a label come last, and fill what room is left.
    let mut unlabelled = Some(order);
    while let Some(rows) = waiting
        .pop_first()
        .map(|(_, label)| &rows_of[label][..])
        .or_else(|| unlabelled.take())
    {
        let mut held = vec![0_usize; folds];
        rows.iter()
            .filter_map(|&row| assigned[row])
            .for_each(|fold| held[fold] += 1);
        for &row in rows {
            if assigned[row].is_some() {
                continue;
            }
            let open = (0..folds).filter(|&fold| room[fold] > 0);
            let fold = open
                .min_by_key(|&fold| (held[fold], Reverse(room[fold])))
                .expect("there is room for every row");
            (assigned[row], held[fold], room[fold]) = (Some(fold), held[fold] + 1, room[fold] - 1);
            for label in relevant[row].iter().map(|&label| label as usize) {
                if waiting.remove(&(left[label], label)) && left[label] > 1 {
                    left[label] -= 1;
                    waiting.insert((left[label], label));
                }
            }
        }
    }
    assigned.into_iter().flatten().collect()
}
