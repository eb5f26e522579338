//! A user's project, outside the checkout.

use std::path::Path;
use std::process::Command;

use labelmeter_ffi_tests::Features::Full;
use labelmeter_ffi_tests::Platform::Host;
use labelmeter_ffi_tests::{Library, Program, root, run};
use tempfile::TempDir;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What the definitions give for the rows of `examples/quickstart.c`.
pub const QUICKSTART: &str = "ranking loss 0.2500\n";

/// A folder outside the checkout. Its name has a space, as users' folders do.
pub struct Outside(pub TempDir);

impl Outside {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("labelmeter user ").unwrap())
    }

    /// Runs a script there. `$CHECKOUT` and `$VERSION` are set, and `"$@"` is `arguments`.
    #[track_caller]
    pub fn shell(&self, script: &str, arguments: &[String]) -> String {
        run(Command::new("bash")
            .args(["-euo", "pipefail", "-c", script, "bash"])
            .args(arguments)
            .env("CHECKOUT", root())
            .env("VERSION", VERSION)
            .current_dir(&self.0))
    }
}

/// Links and runs a program with labelmeter and `other`, a second Rust archive.
pub fn links_beside(other: &Path) {
    let program = Program::new("ffi-tests/c/neighbours.c").flag("-DOTHER_RUST");
    let program = program
        .flag("-lm")
        .flag(other.display().to_string())
        .flag("-lpthread");
    program
        .flag("-ldl")
        .link(&Library::sealed(Host, Full))
        .run();
}
