//! Puts signals off while a temporary file exists.

/// Runs `work`, and only then lets a signal end the process. Threads that it starts never take one.
#[cfg(unix)]
pub fn held<T>(work: impl FnOnce() -> T) -> T {
    use nix::sys::signal::{SigSet, SigmaskHow, Signal::*};
    let signals = SigSet::from_iter([
        SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ,
    ]);
    let before = signals
        .thread_swap_mask(SigmaskHow::SIG_BLOCK)
        .expect("the signals are valid");
    let result = work();
    before.thread_set_mask().expect("the signals are valid");
    result
}

#[cfg(not(unix))]
pub fn held<T>(work: impl FnOnce() -> T) -> T {
    work()
}
