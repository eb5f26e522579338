//! A sliding window: one evaluator, and a ring of marks.
//!
//! A block's *mark* is the sum of all totals since the window was made, as it stood when the block
//! began. It wraps as one long number, so the difference of two marks is exactly the rows between
//! them. The evaluator holds the rows since the oldest mark, and a block costs only its mark.

use core::fmt;

use super::{Blueprint, Evaluator, layout};
use crate::ErrorKind::{self, InvalidOption, MemoryTooSmall, SizeOverflow};
use crate::config::error::require;
use crate::config::settings::Settings;
use crate::num::big;
use crate::num::sure::Sure;
use crate::{Batch, Options, Result, Score};

/// Between the evaluator and the marks: the number of blocks, and the oldest one's place.
const RING_WORDS: usize = 2;

/// The totals of the latest few blocks of rows, in the words of `M`. New rows join the newest
/// block, and the caller says when the next one begins: after so many rows, or so many seconds.
///
/// ```
/// use labelmeter::{Metric, Options, Window};
///
/// let mut window = Window::new([0; 128], 2, &Options::new(), 2)?;
/// window.update(&[1, 0], &[0.1, 0.9])?;
/// window.advance();
/// window.update(&[1, 0], &[0.9, 0.1])?;
/// assert_eq!(window.evaluator().value(Metric::OneError)?, 0.5);
/// window.advance(); // The first row's block leaves.
/// assert_eq!(window.evaluator().value(Metric::OneError)?, 0.0);
/// # Ok::<(), labelmeter::Error>(())
/// ```
#[derive(Clone)]
pub struct Window<M> {
    memory: M,
}

impl Blueprint<'_> {
    pub(crate) fn window_words(&self, blocks: usize) -> Result<usize, ErrorKind> {
        require(blocks > 0, InvalidOption)?;
        let others = self.words()? + RING_WORDS;
        let words = (self.total_words().saturating_mul(blocks)).saturating_add(others);
        require(words < isize::MAX as usize / 8, SizeOverflow)?;
        Ok(words)
    }

    /// Makes `memory` a window without rows, unless it is too small.
    #[inline(always)]
    pub(crate) fn create_window(&self, memory: &mut [u64], blocks: usize) -> Result<(), ErrorKind> {
        let state = memory.get_mut(..self.window_words(blocks)?);
        let (evaluator, ring) = (state
            .ok_or(MemoryTooSmall)?
            .split_at_mut_checked(self.words()?))
        .sure();
        ring.fill(0);
        ring.first_mut().map(|count| *count = blocks as u64).sure();
        self.create(evaluator)
    }
}

/// The size query, which is the same for every kind of memory.
impl Window<&mut [u64]> {
    /// The words that [`Window::new`] needs: an evaluator's, and its totals again for each block.
    pub fn words(labels: usize, options: &Options, blocks: usize) -> Result<usize> {
        Ok(Blueprint::new(labels, options)?.window_words(blocks)?)
    }
}

impl<M: AsRef<[u64]> + AsMut<[u64]>> Window<M> {
    /// A window without rows, in at least [`Window::words`] words. `blocks` is at least 1, and
    /// counts the newest.
    pub fn new(mut memory: M, labels: usize, options: &Options, blocks: usize) -> Result<Self> {
        Blueprint::new(labels, options)?.create_window(memory.as_mut(), blocks)?;
        Ok(Self { memory })
    }

    /// Opens memory that [`Window::new`] has prepared.
    #[cfg(feature = "ffi")]
    pub(crate) fn resume(memory: M) -> Self {
        Self { memory }
    }

    /// [`Evaluator::update`], into the newest block.
    pub fn update<S: Score>(&mut self, truth: &[u8], scores: &[S]) -> Result<()> {
        Parts::of(self.memory.as_mut())
            .evaluator
            .update(truth, scores)
    }

    /// [`Evaluator::update_batch`], into the newest block.
    pub fn update_batch<S: Score>(&mut self, batch: &Batch<S>) -> Result<()> {
        Parts::of(self.memory.as_mut())
            .evaluator
            .update_batch(batch)
    }

    /// Begins a new block. If the window has all its blocks, the oldest one's rows leave it.
    /// The time does not depend on the number of blocks.
    pub fn advance(&mut self) {
        Parts::of(self.memory.as_mut()).advance().sure();
    }

    /// Forgets all rows, and keeps the options.
    pub fn reset(&mut self) {
        let mut parts = Parts::of(self.memory.as_mut());
        parts.evaluator.reset();
        parts.marks().fill(0);
    }

    /// The bytes that [`Window::save_block`] would write now.
    pub fn block_snapshot_size(&mut self) -> usize {
        self.with_block(|block| block.snapshot_size())
    }

    /// [`Evaluator::save`] of the newest block alone. Send one before each [`Window::advance`], and
    /// their merge counts every row once.
    pub fn save_block<'b>(&mut self, buffer: &'b mut [u8]) -> Result<&'b [u8]> {
        self.with_block(|block| block.save(buffer))
    }

    /// Takes the earlier blocks out of the evaluator while `read` runs.
    #[inline(always)]
    pub(crate) fn with_block<T>(&mut self, read: impl FnOnce(&Evaluator<&[u64]>) -> T) -> T {
        let mut parts = Parts::of(self.memory.as_mut());
        let (oldest, newest) = (0, parts.blocks().saturating_sub(1));
        parts.rebase(oldest, newest).sure();
        let answer = read(&Evaluator {
            memory: parts.evaluator.memory,
        });
        parts.rebase(newest, oldest).sure();
        answer
    }
}

impl<M: AsRef<[u64]>> Window<M> {
    /// The totals of all its blocks, to read, save or merge into an evaluator.
    pub fn evaluator(&self) -> Evaluator<&[u64]> {
        let state = self.memory.as_ref();
        Evaluator {
            memory: state.get(..evaluator_words(state)).sure(),
        }
    }
}

impl<M: AsRef<[u64]>> fmt::Debug for Window<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Window").field(&self.evaluator()).finish()
    }
}

#[inline(never)]
fn evaluator_words(state: &[u64]) -> usize {
    layout::words(Settings::of(state)).sure()
}

/// A window's words. Blocks are counted from the oldest, which is 0.
struct Parts<'a> {
    evaluator: Evaluator<&'a mut [u64]>,
    ring: &'a mut [u64],
}

impl<'a> Parts<'a> {
    fn of(state: &'a mut [u64]) -> Self {
        let (memory, ring) = state.split_at_mut_checked(evaluator_words(state)).sure();
        Self {
            evaluator: Evaluator { memory },
            ring,
        }
    }

    fn blocks(&self) -> usize {
        self.ring.first().copied().sure() as usize
    }

    fn marks(&mut self) -> &mut [u64] {
        let words = self.blocks() * layout::open(self.evaluator.memory).1.len();
        self.ring.get_mut(RING_WORDS..RING_WORDS + words).sure()
    }

    /// The evaluator's totals, and the mark of the block that is so many after the oldest.
    #[inline(never)]
    fn open(&mut self, later: usize) -> Option<(&mut [u64], &mut [u64])> {
        let totals = layout::open_totals(self.evaluator.memory).1;
        let (&mut [blocks, oldest], marks) = self.ring.split_first_chunk_mut()?;
        let place = (oldest as usize + later).checked_rem(blocks as usize)?;
        let mark = marks
            .get_mut(place * totals.len()..)?
            .get_mut(..totals.len())?;
        Some((totals, mark))
    }

    /// Makes totals that count from one block's mark count from another's.
    #[inline(never)]
    fn rebase(&mut self, from: usize, to: usize) -> Option<()> {
        let (totals, mark) = self.open(from)?;
        big::add(totals, mark);
        let (totals, mark) = self.open(to)?;
        big::subtract(totals, mark);
        Some(())
    }

    /// The oldest mark, plus the rows since, is the new block's.
    fn advance(&mut self) -> Option<()> {
        let (totals, mark) = self.open(0)?;
        big::add(mark, totals);
        totals.fill(0);
        self.rebase(0, 1)?;
        let [blocks, oldest] = self.ring.first_chunk_mut()?;
        *oldest = if *oldest + 1 < *blocks {
            *oldest + 1
        } else {
            0
        };
        Some(())
    }
}
