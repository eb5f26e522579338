//! The files of `--save`: what another program needs to run on the same folds, and what `evaluate`
//! and `diff` need to look closer.

use std::{
    fmt::Debug,
    path::{Path, PathBuf},
};

use crate::learn::cells;

/// Text as the name of one file, on any system.
pub fn file_name(text: &str) -> String {
    let safe = |(place, sign): (usize, char)| match sign {
        '.' if place == 0 => '_',
        '/' | '\\' | ':' | '*' | '?' | '"' | '<' | '>' | '|' => '_',
        _ if sign.is_control() => '_',
        _ => sign,
    };
    text.char_indices().map(safe).collect()
}

/// One data set's folder. Repeats count from 0 here, and from 1 in the names.
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn new(parent: &Path, set: &str) -> Self {
        Self(parent.join(file_name(set)))
    }

    pub fn truth(&self) -> PathBuf {
        self.0.join("truth.csv")
    }

    pub fn folds(&self, repeat: usize) -> PathBuf {
        self.0.join(format!("folds-{}.csv", repeat + 1))
    }

    /// The scores, and the predictions.
    pub fn outputs(&self, learner: &str, repeat: usize) -> [PathBuf; 2] {
        let name = |what| format!("{}-{what}-{}.csv", file_name(learner), repeat + 1);
        ["scores", "predictions"].map(|what| self.0.join(name(what)))
    }
}

pub fn folds_table(folds: &[usize]) -> Vec<u8> {
    let line = |(row, fold)| format!("{row},{fold}\n");
    let lines: String = folds.iter().enumerate().map(line).collect();
    format!("row,fold\n{lines}").into()
}

/// A column for each label, as `predict` writes it.
pub fn labels_table(labels: &[String], values: &[impl Debug]) -> Vec<u8> {
    let mut text = cells::header(&[], labels);
    let rows = Vec::from_iter(0..values.len() / labels.len());
    cells::append(&mut text, &[], &rows, values, labels.len());
    text.into()
}
