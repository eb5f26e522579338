//! Feeds the files to evaluators on all cores, and merges them.
//!
//! The library's totals are integers, so it does not matter which thread gets which block.

use std::sync::{Mutex, MutexGuard};

use labelmeter::{MISSING, Options, Ties};

use super::{
    batch::{bytes, with_batch, with_predictions},
    kept::Kept,
    setup::Setup,
    signs::Signs,
};
use crate::{
    failure::{Failure, Result},
    heap::{Evaluator, allocate},
    output::progress,
    read::{
        blocks::{Blocks, RawBlock},
        files::Files,
        paired::{Block, Paired},
        source::Source,
    },
};

/// With very many labels, fewer threads work, so that their evaluators stay within 1 GiB.
const ALL_THREADS_WORDS: usize = 1 << 27;

pub struct Totals {
    pub evaluator: Evaluator,
    /// The same rows with the worst and the best order of tied labels.
    pub tie_bounds: Option<[Evaluator; 2]>,
    pub rows: u64,
    pub missing_cells: u64,
    pub signs: Signs,
    words: usize,
}

/// The blocks not yet taken, and the earliest fault so far.
struct Queue {
    blocks: Blocks,
    taken: usize,
    fault: Option<(usize, Failure)>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics")
}

pub fn run(
    files: &Files,
    paired: &Paired,
    mut blocks: Blocks,
    setup: &Setup,
) -> Result<(Totals, Kept)> {
    let bar = progress::bar(files.sources().map(Source::size).sum());
    let kept = Mutex::new(Kept::new(setup.sort_bytes(), paired.labels));
    let add = |totals: &mut Totals, raw: Result<RawBlock>| -> Result<RawBlock> {
        let raw = raw?;
        let block = totals.add(paired, &raw, setup)?;
        lock(&kept).add(block);
        bar.set_position(files.sources().map(Source::consumed).sum());
        Ok(raw)
    };
    // The first block goes alone, since it settles whether "no" is 0 or -1.
    let mut first = Totals::new(paired.labels, setup)?;
    first.signs.expects_first_block = true;
    blocks.next().map(|raw| add(&mut first, raw)).transpose()?;

    let threads = (ALL_THREADS_WORDS / first.words).max(1);
    let queue = Mutex::new(Queue {
        blocks,
        taken: 0,
        fault: None,
    });
    let spare = Mutex::new(Some(first));
    let parts = rayon::broadcast(|thread| {
        let (mut own, mut used) = (None, None);
        while thread.index() < threads
            && let Some((index, raw)) = { lock(&queue).take(used.take()) }
        {
            let totals = own.take().or_else(|| lock(&spare).take());
            let totals = totals.map_or_else(|| Totals::new(paired.labels, setup), Ok);
            match totals.and_then(|totals| add(own.insert(totals), raw)) {
                Ok(raw) => used = Some(raw),
                Err(failure) => lock(&queue).fail(index, failure),
            }
        }
        own
    });
    if let Some((_, failure)) = lock(&queue).fault.take() {
        return Err(failure);
    }
    let mut parts = parts.into_iter().flatten().chain(lock(&spare).take());
    let first = parts.next().expect("the first totals are among them");
    let totals = parts.try_fold(first, Totals::merge)?;
    Ok((totals, kept.into_inner().expect("no thread panics")))
}

impl Queue {
    fn take(&mut self, used: Option<RawBlock>) -> Option<(usize, Result<RawBlock>)> {
        if self.fault.is_some() {
            return None;
        }
        self.blocks.recycle(used.unwrap_or_default());
        self.taken += 1;
        Some((self.taken, self.blocks.next()?))
    }

    /// Every earlier block is still finished, so the same fault wins at any thread count.
    fn fail(&mut self, index: usize, failure: Failure) {
        if self
            .fault
            .as_ref()
            .is_none_or(|(earliest, _)| index < *earliest)
        {
            self.fault = Some((index, failure));
        }
    }
}

impl Totals {
    fn new(labels: usize, setup: &Setup) -> Result<Self> {
        let mut words = 0;
        let mut create = |options: Options| -> Result<Evaluator> {
            let memory = allocate(labelmeter::Evaluator::words(labels, &options)?)?;
            words += memory.len();
            Ok(Evaluator::new(memory, labels, &options)?)
        };
        let evaluator = create(setup.options(setup.families))?;
        let tie_bounds = match setup.tie_families().map(|families| setup.options(families)) {
            Some(options) => Some([
                create(options.ties(Ties::Worst))?,
                create(options.ties(Ties::Best))?,
            ]),
            None => None,
        };
        Ok(Self {
            evaluator,
            tie_bounds,
            rows: 0,
            missing_cells: 0,
            signs: Signs::default(),
            words,
        })
    }

    fn evaluators(&mut self) -> impl Iterator<Item = &mut Evaluator> {
        self.tie_bounds
            .iter_mut()
            .flatten()
            .chain([&mut self.evaluator])
    }

    fn add(&mut self, paired: &Paired, raw: &RawBlock, setup: &Setup) -> Result<Block> {
        let block = paired.decode(raw)?;
        let truth = bytes(&block.truth);
        if let Some(index) = memchr::memchr(MISSING, truth) {
            if !setup.allows_missing_truth() {
                let problem = "the cell is missing, which --complete-truth forbids";
                return Err(paired.bad_truth(raw, index, problem));
            }
            self.missing_cells += memchr::memchr_iter(MISSING, truth).count() as u64;
        }
        self.rows += block.rows as u64;
        self.signs.look_at(&block, paired, setup);
        for evaluator in self.evaluators() {
            match paired.score_type {
                Some(_) => with_batch!(&block, batch => evaluator.update_batch(&batch))?,
                None => evaluator.update_batch(&with_predictions(&block))?,
            }
        }
        Ok(block)
    }

    fn merge(mut self, mut other: Self) -> Result<Self> {
        for (ours, theirs) in self.evaluators().zip(other.evaluators()) {
            ours.merge(theirs)?;
        }
        self.rows += other.rows;
        self.missing_cells += other.missing_cells;
        self.signs.merge(other.signs);
        Ok(self)
    }
}
