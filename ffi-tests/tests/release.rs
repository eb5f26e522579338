//! The release build at the root, and what is too slow for a debug build.

use std::path::PathBuf;
use std::process::Command;

use labelmeter_ffi_tests::{Library, Program, data_folder, root, run, target_folder};

/// Builds everything at once, so that Cargo unifies the command's features with the library's.
fn build() -> PathBuf {
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--release", "--locked", "--target-dir"]);
    run(cargo.arg(target_folder()).current_dir(root()));
    target_folder().join("release")
}

#[test]
fn the_root_build_leaves_both_libraries_and_the_command() {
    let folder = build();
    assert!(folder.join("liblabelmeter.so").is_file());
    let version = run(Command::new(folder.join("labelmeter")).arg("--version"));
    assert!(version.contains(env!("CARGO_PKG_VERSION")), "{version}");
    let library = Library::unsealed("root", folder.join("liblabelmeter.a"));
    let image = Program::new("examples/quickstart.c").link(&library);
    assert_eq!(image.run(), "ranking loss 0.2500\n");
}

/// Here, since it takes minutes in a debug build. `tests/learn` has the smaller sets.
#[test]
fn every_learner_meets_the_reference_on_yeast() {
    let Some(data) = data_folder() else { return };
    let mut compare = Command::new(build().join("labelmeter"));
    compare.arg("compare").arg(data.join("sets/yeast.arff"));
    let printed = run(compare.args(["--split", "interleaved", "--json"]));
    let results: serde_json::Value = serde_json::from_str(&printed).unwrap();
    for (learner, hamming_loss, average_precision) in [
        ("prior", 0.232, 0.703),
        ("mlknn", 0.191, 0.768),
        ("smlc", 0.187, 0.777),
        ("ranksvm", 0.193, 0.776),
        ("ridge", 0.183, 0.782),
    ] {
        let mean = |metric: &str| {
            results["learners"][learner]["metrics"][metric]["mean"]
                .as_f64()
                .unwrap()
        };
        assert!(mean("hamming_loss") <= hamming_loss + 0.005, "{learner}");
        assert!(
            mean("average_precision") >= average_precision - 0.005,
            "{learner}"
        );
    }
}
