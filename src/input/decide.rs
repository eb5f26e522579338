//! Makes a tile's predicted sets from its keys, where one threshold does not.

use bytemuck::must_cast_slice;

use super::score::Key;
use super::tile::{SLACK, Tile};
use crate::num::sure::Sure;

/// The cells that are compared in one step. The last step of a row runs on into the next.
const STEP: usize = if SLACK > 0 { 16 } else { 1 };

/// Predicts the cells that meet their label's cut.
#[inline(always)]
pub(crate) fn by_label_cuts<K: Key>(tile: &mut Tile, cuts: &[K::Cut]) {
    let keys: &[K] = must_cast_slice(tile.keys);
    if tile.is_sparse() {
        let cells = tile.predicted.iter_mut().zip(keys).zip(&*tile.labels);
        for ((predicted, &key), &label) in cells.take(tile.width) {
            let cut = cuts.get(label as usize);
            *predicted = cut.map(|&cut| u8::from(key >= K::of_cut(cut))).sure();
        }
        return;
    }
    let (whole, rest) = cuts.as_chunks::<STEP>();
    let mut last = [bytemuck::Zeroable::zeroed(); STEP];
    last.iter_mut()
        .zip(rest)
        .for_each(|(last, &cut)| *last = cut);
    let compare = |keys: &[K; STEP], cuts: &[K::Cut; STEP]| {
        let mut predicted = [0; STEP];
        for ((predicted, &key), &cut) in predicted.iter_mut().zip(keys).zip(cuts) {
            *predicted = u8::from(key >= K::of_cut(cut));
        }
        predicted
    };
    for start in (0..tile.rows).map(|row| row * tile.width) {
        let keys = keys.get(start..).sure().as_chunks().0;
        let predicted = tile.predicted.get_mut(start..).sure().as_chunks_mut().0;
        for ((predicted, keys), cuts) in predicted.iter_mut().zip(keys).zip(whole) {
            *predicted = compare(keys, cuts);
        }
        if !rest.is_empty() {
            let step = predicted.get_mut(whole.len()).zip(keys.get(whole.len()));
            step.map(|(predicted, keys)| *predicted = compare(keys, &last))
                .sure();
        }
    }
}

/// Predicts each row's `k` greatest keys; among equals, the first.
#[inline(always)]
pub(crate) fn by_top<K: Key>(tile: &mut Tile, k: u32) {
    for row in 0..tile.rows {
        let cells = row * tile.width..(row + 1) * tile.width;
        let keys: &[K] = must_cast_slice(tile.keys).get(cells.clone()).sure();
        let predicted = tile.predicted.get_mut(cells).sure();
        let (cut, count) = cut_for_top(keys, k);
        for (predicted, &key) in predicted.iter_mut().zip(keys) {
            *predicted = u8::from(key >= cut);
        }
        if count > k {
            let tied = predicted
                .iter_mut()
                .zip(keys)
                .filter(|(_, key)| **key == cut);
            for (predicted, _) in tied.rev().take((count - k) as usize) {
                *predicted = 0;
            }
        }
    }
}

/// Takes back the predictions that do not meet their label's cut.
#[inline(never)]
pub(crate) fn keep_meeting<K: Key>(tile: &mut Tile, cuts: &[K::Cut]) {
    for row in 0..tile.rows {
        for column in 0..tile.width {
            let (cell, cut) = (row * tile.width + column, cuts.get(tile.label(column)));
            let key = tile.keys_from::<K>(cell).first();
            let meets = key.zip(cut).map(|(&key, &cut)| key >= K::of_cut(cut));
            (tile
                .predicted
                .get_mut(cell)
                .map(|it| *it &= u8::from(meets.sure())))
            .sure();
        }
    }
}

/// A cut that exactly `k` known cells meet, and that number. Where there is none, the greatest that
/// more meet, or else one that all meet.
///
/// It bisects the span of the keys, so it takes at most a pass for each of their bits.
#[inline(always)]
fn cut_for_top<K: Key>(keys: &[K], k: u32) -> (K, u32) {
    let count = |cut: K| keys.iter().map(|&key| u32::from(key >= cut)).sum::<u32>();
    let greatest = keys.iter().fold(K::UNLISTED, |most, &key| most.max(key));
    let scored = keys
        .iter()
        .map(|&key| if key > K::UNLISTED { key } else { greatest });
    let (mut low, mut high) = (scored.fold(greatest, K::min).into(), greatest.into());
    let mut met = count(K::of(low));
    if met < k {
        return (K::UNLISTED, count(K::UNLISTED));
    }
    while met > k && low < high {
        let middle = (low | high) - ((low ^ high) >> 1);
        match count(K::of(middle)) {
            fewer if fewer < k => high = middle - 1,
            enough => (low, met) = (middle, enough),
        }
    }
    (K::of(low), met)
}
