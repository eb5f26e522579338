//! Runs a few jobs at a time.

use std::{
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
};

use crate::failure::Result;

/// The results of `jobs` jobs, `lanes` of which run at once. They get threads of their own, since
/// in the pool a job that waits would take up another, and count its time and its memory.
pub fn in_lanes<T: Send>(
    lanes: usize,
    jobs: usize,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let lane = || {
        let claimed =
            std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&job| job < jobs);
        claimed
            .map(|job| (job, work(job).inspect_err(|_| next.store(jobs, Relaxed))))
            .collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        // A lane that cannot start leaves its jobs to the others.
        let others: Vec<_> = (1..lanes)
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, lane).ok())
            .collect();
        let mut results = lane();
        results.extend(
            others
                .into_iter()
                .flat_map(|lane| lane.join().expect("no job panics")),
        );
        results
    });
    results.sort_by_key(|&(job, _)| job);
    results.into_iter().map(|(_, result)| result).collect()
}
