//! Copies runs of dense cells into a tile. No loop here has an early exit, so all vectorise.

use super::batch::MISSING;
use super::score::{Key, Score};
use super::tile::SLACK;
use crate::num::sure::Sure;
use crate::{Error, ErrorKind};

/// Copies bytes, and gives the bits that any of them has.
#[inline(always)]
pub(super) fn copy_bytes(bytes: &[u8], copy: &mut [u8]) -> u8 {
    const STEP: usize = 32;
    if let (1.., Some(last), Some(copy)) = (
        SLACK,
        bytes.last_chunk::<STEP>(),
        copy.get_mut(..bytes.len()),
    ) {
        // The last step overlaps the one before.
        let mut bits = *last;
        for (slot, &step) in copy
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(bytes.as_chunks::<STEP>().0)
        {
            *slot = step;
            bits.iter_mut()
                .zip(step)
                .for_each(|(bits, byte)| *bits |= byte);
        }
        copy.last_chunk_mut().map(|slot| *slot = *last).sure();
        return bits.iter().fold(0, |all, bits| all | bits);
    }
    let mut bits = 0;
    for (slot, &byte) in copy.iter_mut().zip(bytes) {
        *slot = byte;
        bits |= byte;
    }
    bits
}

/// Writes a byte for each of `count` bits. It may write into the slack.
#[inline(always)]
pub(super) fn spread_bits(bits: &[u8], count: usize, bytes: &mut [u8]) {
    if SLACK < 8 {
        for (index, byte) in bytes.iter_mut().take(count).enumerate() {
            *byte = bits.get(index / 8).copied().sure() >> (index % 8) & 1;
        }
        return;
    }
    for (bytes, &bits) in bytes.as_chunks_mut().0.iter_mut().zip(bits) {
        // Each copy of the byte lies one bit further, so another of its bits tops each byte.
        let copies = u64::from(bits).wrapping_mul(0x8040_2010_0804_0201);
        *bytes = (copies >> 7 & 0x0101_0101_0101_0101).to_be_bytes();
    }
}

/// The steps of decoding that a vector back end does for itself.
pub(crate) trait ReadScores: Copy {
    /// Writes each score's key, and whether that meets `cut`. False if a score is NaN. It may write
    /// into the slack.
    #[inline(always)]
    fn read<S: Score>(
        self,
        scores: &[S],
        cut: S::Key,
        keys: &mut [S::Key],
        predicted: &mut [u8],
    ) -> bool {
        let mut greatest = S::Key::of(0);
        for ((score, key), predicted) in scores.iter().zip(keys).zip(predicted) {
            *key = score.key();
            *predicted = u8::from(*key >= cut);
            greatest = greatest.max(score.magnitude());
        }
        greatest <= S::INFINITY
    }

    /// Takes the cells whose truth is missing out of the ranking and the predictions. `truth`
    /// includes the slack.
    #[inline(always)]
    fn hide_missing<K: Key>(self, truth: &[u8], keys: &mut [K], predicted: &mut [u8]) {
        for ((&truth, key), predicted) in truth.iter().zip(keys).zip(predicted) {
            if truth == MISSING {
                (*key, *predicted) = (K::UNKNOWN, 0);
            }
        }
    }
}

/// Whether every byte is 0, 1 or `MISSING`.
#[inline(always)]
pub(super) fn are_truth(bytes: &[u8]) -> bool {
    const _: () = assert!(MISSING.wrapping_add(1) == 0);
    bytes
        .iter()
        .fold(0, |greatest, byte| byte.wrapping_add(1).max(greatest))
        <= 2
}

/// Refuses the first of `bytes` that is neither 0 nor 1, nor `MISSING` where that is allowed.
#[cold]
pub(super) fn refuse_byte(bytes: &[u8], allows_missing: bool, kind: ErrorKind) -> Error {
    let is_bad = |&byte: &u8| byte > 1 && !(allows_missing && byte == MISSING);
    kind.in_column(bytes.iter().position(is_bad).sure())
}

/// The fault of a dense row that has one: its first bad truth byte, or else its first NaN.
#[cold]
pub(crate) fn first_fault<S: Score>(truth: &[u8], scores: &[S]) -> Error {
    if let Some(column) = truth.iter().position(|&byte| byte > 1) {
        return ErrorKind::InvalidTruth.in_column(column);
    }
    // Another thread may have mended the caller's buffers meanwhile.
    let column = scores.iter().position(|score| score.is_nan());
    ErrorKind::NanScore.in_column(column.unwrap_or(usize::MAX))
}
