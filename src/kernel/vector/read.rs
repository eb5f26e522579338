//! Turns scores into keys and predicted bytes, 32 at a time.

use super::backend::{Native, V};
use super::lanes::{LANES, Vector, lanes_per, per_vector};
use crate::ScoreType;
use crate::input::dense::ReadScores;
use crate::input::score::{Key, Score};
use crate::num::sure::Sure;

const STEP: usize = 32;

impl ReadScores for Native {
    #[inline(always)]
    fn read<S: Score>(
        self,
        scores: &[S],
        cut: S::Key,
        keys: &mut [S::Key],
        predicted: &mut [u8],
    ) -> bool {
        read(self, scores, cut, keys, predicted).sure()
    }

    /// The compiler would use masked stores, which AMD's cores are slow at.
    #[inline(always)]
    fn hide_missing<K: Key>(self, truth: &[u8], keys: &mut [K], predicted: &mut [u8]) {
        let cells = (keys.as_chunks_mut().0.iter_mut()).zip(predicted.as_chunks_mut().0);
        for (truth, (keys, predicted)) in truth.as_chunks().0.iter().zip(cells) {
            hide(self, truth, keys, predicted).sure();
        }
    }
}

#[inline(always)]
fn hide<K: Key>(
    cpu: Native,
    truth: &[u8; STEP],
    keys: &mut [K; STEP],
    predicted: &mut [u8; STEP],
) -> Option<()> {
    let (all_ones, unknown) = (V::splat(cpu, u32::MAX), V::splat_key(cpu, K::UNKNOWN));
    let is_known = V::new(cpu, *truth).eq_bytes(all_ones).xor(all_ones);
    V::new(cpu, *predicted).and(is_known).store(predicted)?;
    for vector in 0..STEP / per_vector::<K>() {
        let start = vector * per_vector::<K>();
        let bytes: [u8; LANES] = match *truth.get(start..)? {
            [a, b, c, d, ..] if lanes_per::<K>() == 2 => [a, a, b, b, c, c, d, d],
            ref rest => *rest.first_chunk()?,
        };
        let (is_missing, keys) = (V::extend(cpu, &bytes)?.eq(all_ones), keys.get_mut(start..)?);
        unknown
            .or_else(is_missing, V::load(cpu, keys)?)
            .store(keys)?;
    }
    Some(())
}

#[inline(always)]
fn read<S: Score>(
    cpu: Native,
    scores: &[S],
    cut: S::Key,
    keys: &mut [S::Key],
    predicted: &mut [u8],
) -> Option<bool> {
    let (mut reader, (whole, rest)) = (Reader::<S>::new(cpu, cut), scores.as_chunks::<STEP>());
    let outputs = keys
        .as_chunks_mut()
        .0
        .iter_mut()
        .zip(predicted.as_chunks_mut().0);
    for (scores, (keys, predicted)) in whole.iter().zip(outputs) {
        reader.step(scores, keys, predicted)?;
    }
    if let Some(&first) = rest.first() {
        // The last step overlaps the one before, or else runs on into the slack.
        let (start, mut padded) = (scores.len().saturating_sub(STEP), [first; STEP]);
        if whole.is_empty() {
            padded.get_mut(..rest.len())?.copy_from_slice(rest);
        }
        let (keys, predicted) = (
            keys.get_mut(start..)?.first_chunk_mut()?,
            predicted.get_mut(start..)?.first_chunk_mut()?,
        );
        reader.step(scores.last_chunk().unwrap_or(&padded), keys, predicted)?;
    }
    Some(reader.faults().signs() == 0)
}

struct Reader<S: Score> {
    cpu: Native,
    cut: S::Key,
    /// The greatest magnitude so far; for 64-bit scores, all ones where one was NaN.
    watch: V,
}

impl<S: Score> Reader<S> {
    #[inline(always)]
    fn new(cpu: Native, cut: S::Key) -> Self {
        Self {
            cpu,
            cut,
            watch: V::splat(cpu, 0),
        }
    }

    #[inline(always)]
    fn faults(&self) -> V {
        match lanes_per::<S::Key>() {
            1 => self.watch.gt::<S::Key>(V::splat_key(self.cpu, S::INFINITY)),
            _ => self.watch,
        }
    }

    #[inline(always)]
    fn step(
        &mut self,
        scores: &[S; STEP],
        keys: &mut [S::Key; STEP],
        predicted: &mut [u8; STEP],
    ) -> Option<()> {
        let (cut, count) = (V::splat_key(self.cpu, self.cut), per_vector::<S::Key>());
        let mut below = [cut; 4];
        for (quarter, below) in below.iter_mut().enumerate() {
            let start = STEP / 4 * quarter;
            let first = self.keys(scores.get(start..start + count)?)?;
            first.store(keys.get_mut(start..)?)?;
            *below = cut.gt::<S::Key>(first);
            if lanes_per::<S::Key>() == 2 {
                let second = self.keys(scores.get(start + count..start + 2 * count)?)?;
                second.store(keys.get_mut(start + count..)?)?;
                *below = below.evens(cut.gt::<S::Key>(second));
            }
        }
        let ones = V::splat(self.cpu, 0x0101_0101);
        V::to_bytes(below).and(ones).xor(ones).store(predicted)
    }

    /// What `key` gives for each of a vector's scores.
    #[inline(always)]
    fn keys(&mut self, scores: &[S]) -> Option<V> {
        // SAFETY: every score type is a plain number without padding.
        let bytes = unsafe {
            core::slice::from_raw_parts(scores.as_ptr().cast::<u8>(), size_of_val(scores))
        };
        let (cpu, bits) = (self.cpu, V::extend(self.cpu, bytes)?);
        match S::TYPE {
            ScoreType::I8 | ScoreType::I16 => return Some(bits),
            ScoreType::U8 => return Some(bits.and(V::splat(cpu, 0xff))),
            _ => {}
        }
        let magnitude = bits.and(V::splat_key(
            cpu,
            S::Key::of(i64::MAX >> (64 - 8 * size_of::<S>())),
        ));
        self.watch = match lanes_per::<S::Key>() {
            1 => self.watch.max(magnitude),
            _ => self
                .watch
                .or(magnitude.gt::<S::Key>(V::splat_key(cpu, S::INFINITY))),
        };
        Some(magnitude.with_signs::<S::Key>(bits))
    }
}
