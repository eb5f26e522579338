//! Reads the data sets that learners train and are tested on.

use std::path::Path;

use crate::{
    failure::{Failure, Result, counted},
    read::{
        dataset::{Dataset, Purpose},
        options::ReadOptions,
    },
};

/// A data set whose truth is complete.
pub fn read_examples(path: &Path, options: &ReadOptions, purpose: Purpose) -> Result<Dataset> {
    let set = Dataset::read(path, options, purpose)?;
    let problem = match set.missing_truth {
        0 if set.features.is_empty() => "it has no features".into(),
        0 if set.label_names.is_empty() => "it has no labels".into(),
        0 => return Ok(set),
        cells => format!(
            "it lacks the truth of {}, and the learners need all of it",
            counted(cells, "cell")
        ),
    };
    Err(Failure::in_file(path.display(), problem))
}
