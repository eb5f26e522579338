//! The back ends that an update can run on.

use crate::input::dense::ReadScores;

#[cfg(has_vectors)]
pub(crate) use super::vector::Native;

/// Where the target has no vector back end, there is no such value.
#[cfg(not(has_vectors))]
#[derive(Clone, Copy)]
pub(crate) enum Native {}

/// A back end. Having one proves that this CPU can run it.
pub(crate) trait Cpu: ReadScores {
    fn vectors(self) -> Option<Native>;

    /// Runs `work` in a function of its own, compiled for this back end. Mark it `#[inline(always)]`.
    fn run<T>(self, work: impl FnOnce() -> T) -> T;

    /// Runs one stage of an engine whose blocks have `ROWS` rows. With many, each stage gets the
    /// registers to itself. For one row the calls would cost more, so the whole engine is `run`.
    #[inline(always)]
    fn stage<const ROWS: usize, T>(self, work: impl FnOnce() -> T) -> T {
        if ROWS == 1 { work() } else { self.run(work) }
    }
}

/// Plain integer code, for any CPU.
#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl ReadScores for Portable {}

impl Cpu for Portable {
    #[inline(always)]
    fn vectors(self) -> Option<Native> {
        None
    }

    #[inline]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }
}

#[cfg(has_vectors)]
impl Cpu for Native {
    #[inline(always)]
    fn vectors(self) -> Option<Native> {
        Some(self)
    }

    #[inline(always)]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        self.enter(work)
    }
}

/// The vector back end, if this CPU can run it.
#[inline(always)]
pub(crate) fn detect() -> Option<Native> {
    #[cfg(has_vectors)]
    return Native::detect();
    #[cfg(not(has_vectors))]
    None
}

/// Runs `work` compiled for the widest vectors that this CPU has. Mark it `#[inline(always)]`.
#[cfg(any(has_vectors, feature = "curves", feature = "learn"))]
#[inline(always)]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    match detect() {
        #[cfg(has_vectors)]
        Some(cpu) => cpu.run(work),
        _ => work(),
    }
}
