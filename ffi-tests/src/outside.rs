//! A user's project, outside the checkout.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::{Features, Library, Platform, Program, root, run};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What the definitions give for the rows of `examples/quickstart.c`.
pub const QUICKSTART: &str = "ranking loss 0.2500\n";

/// A folder outside the checkout. Its name has a space, as users' folders do.
pub struct Outside {
    folder: TempDir,
    search_path: OsString,
}

impl Outside {
    #[expect(clippy::new_without_default, reason = "it creates a folder")]
    pub fn new() -> Self {
        Self {
            folder: TempDir::with_prefix("labelmeter user ").unwrap(),
            search_path: env::var_os("PATH").unwrap(),
        }
    }

    /// With a copy of `ffi-tests/user`, and this file of the checkout as its `main.c`.
    pub fn with_project(main: &str) -> Self {
        let outside = Self::new();
        outside.shell(
            r#"cp "$CHECKOUT"/ffi-tests/{user/*,c/*.h,../examples/firmware/vectors.c} ."#,
            &[],
        );
        fs::copy(root().join(main), outside.path().join("main.c")).unwrap();
        outside
    }

    /// Unpacks as `labelmeter` the SDK that `scripts/dist` left in a folder, and takes Rust away.
    pub fn with_sdk(mut self, dist: &Path) -> Self {
        let folders = env::split_paths(&self.search_path);
        let folders = folders.filter(|folder| !folder.join("cargo").exists());
        self.search_path = env::join_paths(folders).unwrap();
        let unpack = r#"
            if command -v cargo rustc; then exit 1; fi
            (cd "$1" && sha256sum --check "labelmeter-$VERSION.tar.gz.sha256")
            tar xf "$1/labelmeter-$VERSION.tar.gz" && mv "labelmeter-$VERSION" labelmeter"#;
        self.shell(unpack, &[dist.display().to_string()]);
        self
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Runs a script there. `$CHECKOUT` and `$VERSION` are set, and `"$@"` is `arguments`.
    #[track_caller]
    pub fn shell(&self, script: &str, arguments: &[String]) -> String {
        run(Command::new("bash")
            .args(["-euo", "pipefail", "-c", script, "bash"])
            .args(arguments)
            .env("CHECKOUT", root())
            .env("PATH", &self.search_path)
            .env("VERSION", VERSION)
            .current_dir(self.path()))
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
        .link(&Library::sealed(Platform::Host, Features::Full))
        .run();
}
