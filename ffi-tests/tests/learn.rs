//! The learners from C: on the host, on every device, and in firmware with a model in flash.

#[allow(dead_code)]
#[path = "../../tests/learn/support.rs"]
mod support;

use std::fmt::Debug;
use std::fs;

use labelmeter::learn::{Learner, Model, Options};
use labelmeter_ffi_tests::Features::{Full, Only};
use labelmeter_ffi_tests::Platform::{self, CortexM4f};
use labelmeter_ffi_tests::budgets::is_forbidden;
use labelmeter_ffi_tests::{Library, Program, scratch};
use support::{five_metrics, load, predict, train};

#[test]
fn the_documented_example_runs() {
    let image = Program::new("examples/learn.c").link(&Library::raw());
    assert_eq!(image.run(), "calm 0, lively 1, angry 1\n");
}

#[test]
fn every_device_trains_and_predicts_the_hosts_bits() {
    let program = || Program::new("ffi-tests/c/learn.c");
    let on_host = program().link(&Library::raw()).run();
    assert_eq!(program().link_sanitized().run(), on_host);
    assert_eq!(on_host.lines().count(), 14);
    for platform in Platform::DEVICES.into_iter().chain([Platform::Aarch64]) {
        let image = program().link(&Library::sealed(platform, Full));
        assert_eq!(image.run(), on_host, "{platform:?}");
        let symbols = image.symbols("--defined-only");
        let panics: Vec<_> = symbols
            .iter()
            .filter(|name| name.contains("panic"))
            .collect();
        assert!(panics.is_empty(), "{platform:?} {panics:?}");
    }
}

/// Rust prints the shortest digits that give the number back, and C reads them as a double.
fn array(declaration: &str, values: &[impl Debug]) -> String {
    let cells = format!("{values:?}");
    format!(
        "const {declaration}[] = {{{}}};\n",
        cells.trim_matches(['[', ']'])
    )
}

/// `--nocapture` shows the table of `docs/learners.md`.
#[test]
fn a_cortex_m4f_predicts_emotions_from_flash_and_scores_itself() {
    let Some(data) = load("emotions", 6) else {
        return;
    };
    let [training, test] = data.fold(0);
    let library = Library::sealed(CortexM4f, Only("learn"));
    let folder = scratch("emotions");
    let program = || Program::new("ffi-tests/c/emotions.c").flag(format!("-I{}", folder.display()));

    let weigh = |entry: &str| {
        let entry = format!("-Wl,--entry={entry},--defsym=__stack_size=0");
        let flags = [
            "-DWEIGH",
            "-nostartfiles",
            "-ffunction-sections",
            "-fdata-sections",
            &entry,
        ];
        let image = flags
            .into_iter()
            .fold(program(), Program::flag)
            .link(&library);
        let training = ["train", "cholesky", "ridge", "ranksvm", "executor", "::fit"];
        let unwanted = |name: &String| training.iter().any(|sign| name.contains(sign));
        assert_eq!(
            image.symbols("--defined-only").into_iter().find(unwanted),
            None
        );
        image
    };

    println!("| learner | model | code to predict | and to evaluate | static RAM | stack |");
    for learner in [
        Learner::Smlc,
        Learner::SmlcPoly,
        Learner::MlKnn,
        Learner::RankSvm,
        Learner::Ridge,
    ] {
        let model = train(&Options::new(learner), &training.examples());
        let (scores, predictions) = predict(&model, &test.dense());
        let workspace = Model::open(&model).unwrap().workspace_size(1);
        let header = [
            format!(
                "enum {{ ROWS = {}, FEATURES = {}, LABELS = {}, WORKSPACE_SIZE = {workspace} }};\n",
                test.rows(),
                test.features,
                test.labels
            ),
            array("uint8_t model_bytes", &model),
            array(
                "float features",
                &test
                    .values
                    .iter()
                    .map(|&value| f64::from(value))
                    .collect::<Vec<_>>(),
            ),
            array("uint8_t truth", &test.truth),
            array(
                "float host_scores",
                &scores
                    .iter()
                    .map(|&value| f64::from(value))
                    .collect::<Vec<_>>(),
            ),
            array(
                "double host_values",
                &five_metrics(&test, &scores, &predictions),
            ),
        ];
        fs::write(folder.join("emotions.h"), header.concat()).unwrap();
        let stack: u64 = program().link(&library).run().trim().parse().unwrap();

        // No initialised data: the model is read-only, so it stays in flash.
        let [flash, 0, ram] = weigh("self_test").sizes() else {
            panic!("{learner} has data in RAM")
        };
        let code = flash - (model.len() + 4 * test.values.len() + test.truth.len()) as u64;
        let predictor = weigh("predict_only");
        assert_eq!(
            predictor
                .symbols("--defined-only")
                .iter()
                .find(|name| is_forbidden(name)),
            None
        );
        let [predictor, ..] = predictor.sizes();
        println!(
            "| {learner} | {} | {predictor} | {code} | {ram} | {stack} |",
            model.len()
        );
    }
}
