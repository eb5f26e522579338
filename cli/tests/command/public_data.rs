//! The Mulan data sets, and real predictions with the peers' results.

use std::fs;

use labelmeter_cli::read::{
    dataset::{Dataset, Purpose},
    options::ReadOptions,
};
use serde_json::Value;

use crate::support::*;

fn copy_of(folder: &std::path::Path) -> Folder {
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap);
    files.fold(Folder::new(), |copy, file| {
        copy.with(
            file.file_name().to_str().unwrap(),
            fs::read(file.path()).unwrap(),
        )
    })
}

#[test]
fn every_expected_value_of_every_peer() {
    let Some(data) = public_data() else { return };
    let mut checked = 0;
    for entry in fs::read_dir(data.join("predictions")).unwrap() {
        let path = entry.unwrap().path();
        let folder = copy_of(&path);
        let expected: Value = serde_json::from_slice(&folder.read("expected.json")).unwrap();
        for convention in ["default", "scikit-learn", "mulan", "zhang"] {
            let threshold = &expected["threshold"];
            let json = folder.json(&format!("evaluate --truth truth.csv --scores scores.csv --threshold {threshold} --convention {convention}"));
            assert_eq!(
                [&json["rows"], &json["labels"]],
                [&expected["rows"], &expected["labels"]]
            );
            for (name, value) in expected[convention].as_object().unwrap() {
                assert_near(
                    &json["metrics"][name],
                    value.as_f64().unwrap(),
                    &format!("{path:?} {convention} {name}"),
                );
                checked += 1;
            }
        }
    }
    assert!(checked > 250, "{checked}");
}

#[test]
fn every_data_set_is_read() {
    let Some(data) = public_data() else { return };
    let folder = copy_of(&data.join("sets"));
    for (name, rows, features, labels, same_truth) in [
        ("emotions", 593, 72, 6, Some("emotions-logistic")),
        ("cal500", 502, 68, 174, Some("cal500-logistic")),
        ("yeast", 2417, 103, 14, Some("yeast-knn")),
        ("birds-train", 322, 260, 19, None),
        ("birds-test", 323, 260, 19, None),
        ("medical", 978, 1449, 45, None),
        ("flags", 194, 19, 7, None),
    ] {
        let arff = format!("{name}.arff");
        let set = Dataset::read(
            &folder.path(&arff),
            &ReadOptions::default(),
            Purpose::Training,
        )
        .unwrap();
        assert_eq!(
            (set.rows.len(), set.features.len(), set.label_names.len()),
            (rows, features, labels),
            "{name}"
        );
        let other = same_truth.map_or(folder.path(&arff), |set| {
            data.join(format!("predictions/{set}/truth.csv"))
        });
        let run = match same_truth {
            Some(_) => folder.pipe(
                &format!("evaluate --truth {arff} --predictions - --json"),
                &fs::read(other).unwrap(),
            ),
            None => folder.run(&format!(
                "evaluate --truth {arff} --predictions {arff} --json"
            )),
        };
        let json = run.json();
        assert_eq!([&json["rows"], &json["labels"]], [rows, labels], "{name}");
        assert_eq!(json["metrics"]["subset_accuracy"], 1.0, "{name}");
    }
}

#[test]
fn int8_text_is_dequantised_on_request() {
    let Some(data) = public_data() else { return };
    let folder = copy_of(&data.join("predictions/cal500-int8"));
    let pair = "evaluate --truth truth.csv --scores scores.csv";
    let (plain, quantised) = (
        folder.metrics(&format!("{pair} --threshold 0")),
        folder.metrics(&format!("{pair} --score-type i8")),
    );
    assert_eq!(plain["micro_f1"], quantised["micro_f1"]);
    assert!(plain["brier"].is_null() && quantised["brier"].is_f64());
}
