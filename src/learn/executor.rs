//! How training borrows the caller's threads, reports progress and gets cancelled.

use core::ops::ControlFlow;

use super::Features;
use super::memory::{first, groups, rows, rows_mut, take};
use crate::ErrorKind::{self, Cancelled};
use crate::config::error::require;
use crate::kernel::similarity::BLOCK;
use crate::num::sure::Sure;

/// The most jobs that an [`Executor`] gets at a time.
pub const MAX_THREADS: usize = 64;

/// A piece of training that may run on any thread, beside the others of its slice.
pub struct Job<'a>(&'a mut (dyn FnMut() + Send));

impl Job<'_> {
    /// Does the work, the first time that it is called.
    pub fn run(&mut self) {
        (self.0)();
    }
}

/// The caller's side of training. Both methods are called on the thread that trains.
///
/// ```
/// use labelmeter::learn::{Executor, Job};
///
/// struct Threads;
///
/// impl Executor for Threads {
///     fn run(&mut self, jobs: &mut [Job<'_>]) {
///         std::thread::scope(|scope| {
///             if let Some((own, others)) = jobs.split_first_mut() {
///                 for job in others {
///                     scope.spawn(|| job.run());
///                 }
///                 own.run();
///             }
///         });
///     }
/// }
/// ```
pub trait Executor {
    /// Runs the jobs, in any order or all at once. There are at most
    /// [`Options::threads`](super::Options::threads), and any that it leaves are run afterwards.
    fn run(&mut self, jobs: &mut [Job<'_>]) {
        jobs.iter_mut().for_each(Job::run);
    }

    /// Hears what share of the training is done, often and in ascending order up to 1. `Break`
    /// ends the training with [`Cancelled`].
    fn progress(&mut self, _done: f32) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// Trains on the calling thread, to the end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Serial;

impl Executor for Serial {}

/// The executor, with scratch for each of its workers.
pub(super) struct Team<'a> {
    executor: &'a mut dyn Executor,
    pub workers: usize,
    scratch: &'a mut [u8],
    /// The shares of the training at which the current stage begins and ends.
    stage: [f32; 2],
    done: f32,
}

impl<'a> Team<'a> {
    pub fn new(executor: &'a mut dyn Executor, workers: usize, scratch: &'a mut [u8]) -> Self {
        Self {
            executor,
            workers,
            scratch,
            stage: [0.0; 2],
            done: 0.0,
        }
    }

    /// Begins a stage that takes this `share` of the training.
    pub fn stage(&mut self, share: f32) {
        let [_, start] = self.stage;
        self.stage = [start, start + share];
    }

    /// Reports that this share of the stage is done.
    pub fn report(&mut self, share: f32) -> Result<(), ErrorKind> {
        let [start, end] = self.stage;
        self.done = (start + (end - start) * share).max(self.done).min(1.0);
        require(self.executor.progress(self.done).is_continue(), Cancelled)
    }

    /// All workers' scratch, for use between jobs.
    pub fn scratch(&mut self) -> &mut [u8] {
        self.scratch
    }

    /// Calls `work` on each of `count` parts, with a worker's scratch, as the whole of a stage.
    pub fn each<P: Send>(
        &mut self,
        count: usize,
        mut parts: impl Iterator<Item = P>,
        work: impl Fn(P, &mut [u8]) + Sync,
    ) -> Result<(), ErrorKind> {
        let mut finished = 0;
        while finished < count {
            if self.workers > 1 && count - finished > 1 {
                self.round(&mut parts, &work);
            } else {
                parts.next().map(|part| work(part, self.scratch)).sure();
            }
            finished = count.min(finished + self.workers);
            self.report(finished as f32 / count as f32)?;
        }
        Ok(())
    }

    /// Not inlined, so that training on one thread does without this stack frame.
    #[inline(never)]
    fn round<P: Send>(
        &mut self,
        parts: &mut impl Iterator<Item = P>,
        work: &(impl Fn(P, &mut [u8]) + Sync),
    ) {
        let share = self.scratch.len().checked_div(self.workers).sure();
        let mut rest = &mut *self.scratch;
        let mut closures = heapless::Vec::<_, MAX_THREADS>::new();
        for part in parts.take(self.workers) {
            let mut input = Some((part, take(&mut rest, share)));
            closures
                .push(move || {
                    // A job that has run does nothing.
                    if let Some((part, scratch)) = input.take() {
                        work(part, scratch);
                    }
                })
                .sure();
        }
        let mut jobs = heapless::Vec::<_, MAX_THREADS>::new();
        for closure in &mut closures {
            jobs.push(Job(closure)).sure();
        }
        self.executor.run(&mut jobs);
        jobs.iter_mut().for_each(Job::run);
    }

    /// Calls `work` on blocks of rows, with the first one's index and `width` cells of `out` each.
    pub fn each_block<T: Send>(
        &mut self,
        features: &Features,
        out: &mut [T],
        width: usize,
        work: impl Fn(usize, &Features, &mut [T], &mut [u8]) + Sync,
    ) -> Result<(), ErrorKind> {
        // Several blocks to a job make up for the cost of handing it over.
        let blocks = features.rows().div_ceil(BLOCK);
        let run = groups(blocks, self.workers).clamp(1, 8);
        let parts = rows_mut(out, width.saturating_mul(run * BLOCK)).enumerate();
        self.each(groups(blocks, run), parts, |(part, out), scratch| {
            for (block, out) in rows_mut(out, width.saturating_mul(BLOCK)).enumerate() {
                let start = (part * run + block) * BLOCK;
                work(start, &features.slice(start..start + BLOCK), out, scratch);
            }
        })
    }

    /// Has `work` add blocks of rows to sums, as this `share` of the training. `partial` has room for
    /// each worker's sums. `gather` gets those of each run of blocks in turn, and the runs do not
    /// depend on the number of workers.
    pub fn sum_blocks<T: Send + Copy + Default>(
        &mut self,
        share: f32,
        features: &Features,
        partial: &mut [T],
        work: impl Fn(usize, &Features, &mut [T], &mut [u8]) + Sync,
        mut gather: impl FnMut(&[T]),
    ) -> Result<(), ErrorKind> {
        let blocks = features.rows().div_ceil(BLOCK);
        let run = (blocks / 8).clamp(1, 8);
        let (runs, width) = (groups(blocks, run), groups(partial.len(), self.workers));
        let mut done = 0;
        while done < runs {
            let count = self.workers.min(runs - done);
            self.stage(share * count as f32 / runs as f32);
            let parts = (done..runs).zip(rows_mut(partial, width));
            self.each(count, parts, |(index, sums), scratch| {
                sums.fill(T::default());
                for block in index * run..blocks.min((index + 1) * run) {
                    let start = block * BLOCK;
                    work(start, &features.slice(start..start + BLOCK), sums, scratch);
                }
            })?;
            rows(first(partial, count * width), width).for_each(&mut gather);
            done += count;
        }
        Ok(())
    }
}
