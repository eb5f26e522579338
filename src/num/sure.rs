//! The one way to handle what cannot happen.
//!
//! The core has no path to a panic, so a step that earlier checks have made safe still returns an
//! `Option` or a `Result`. Debug builds, which the tests and fuzzers run, stop if it fails after
//! all. Release builds go on with a value that keeps memory safe.

/// A step that cannot fail.
pub(crate) trait Sure<T>: Sized {
    /// Its value, or `fallback`.
    fn sure_or(self, fallback: T) -> T;

    /// Its value, or the type's default: 0, an empty slice, `()`.
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    fn sure(self) -> T
    where
        T: Default,
    {
        self.sure_or(T::default())
    }
}

impl<T> Sure<T> for Option<T> {
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    fn sure_or(self, fallback: T) -> T {
        debug_assert!(self.is_some(), "a step failed that cannot fail");
        self.unwrap_or(fallback)
    }
}

impl<T, E> Sure<T> for Result<T, E> {
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    fn sure_or(self, fallback: T) -> T {
        self.ok().sure_or(fallback)
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::Sure;

    #[test]
    #[should_panic = "cannot fail"]
    fn a_debug_build_stops() {
        [1, 2].get(1..3).sure();
    }
}
