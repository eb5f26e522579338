//! The `predict` command.

use std::{
    fmt::{Debug, Write},
    path::{Path, PathBuf},
};

use clap::Args;
use labelmeter::learn::Model;

use super::{fit, model_file::ModelFile};
use crate::{
    failure::{Failure, Result},
    output::{
        self,
        file::{StagedFile, check_destination},
        progress,
    },
    printable::printable,
    read::{
        dataset::{Dataset, LabelColumns},
        names::is_counting,
        options::ReadOptions,
    },
};

const EXAMPLES: &str = "\
Examples:
  labelmeter predict songs.model new.csv --scores scores.csv --predictions labels.csv
  labelmeter predict emotions.model test.arff | labelmeter evaluate --truth test.arff --scores -";

/// Score and label rows with a model
///
/// Features are found by name, or in order where there are no names. Any labels in the data are
/// passed over. Both outputs are CSV with a row for each row of the data; '-' is standard output.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// From `train`, or from the library
    model: PathBuf,

    /// Each row's features
    data: PathBuf,

    /// Where to write each label's score [default: '-', without --predictions]
    #[arg(long, value_name = "FILE")]
    scores: Option<PathBuf>,

    /// Where to write 0 or 1 for each label, by the model's own rule
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,

    #[command(flatten)]
    reading: ReadOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let predictions = arguments.predictions.as_deref();
    let scores = arguments
        .scores
        .as_deref()
        .or(predictions.is_none().then_some(Path::new("-")));
    if scores == predictions {
        return Err(Failure::Usage(
            "--scores and --predictions each need a place of their own".into(),
        ));
    }
    for path in scores
        .into_iter()
        .chain(predictions)
        .filter(|&path| path != "-")
    {
        check_destination(path, [&*arguments.model, &arguments.data])?;
    }
    let file = ModelFile::read(&arguments.model)?;
    let set = Dataset::read(&arguments.data, &arguments.reading, LabelColumns::None)?;
    let (model, encoder) = (
        Model::open(&file.bytes)?,
        file.encoding.encoder(&set, &arguments.data, &file.labels)?,
    );

    let mut tables =
        [scores, predictions].map(|path| path.map(|path| (path, header(&file.labels))));
    let (rows, labels) = (Vec::from_iter(0..set.rows.len()), file.labels.len());
    let bar = progress::bar(Some(rows.len() as u64));
    fit::predict(
        &model,
        &encoder,
        &rows,
        rayon::current_num_threads(),
        |output| {
            let [scores, predictions] = &mut tables;
            scores
                .iter_mut()
                .for_each(|(_, text)| append(text, &output.scores, labels));
            predictions
                .iter_mut()
                .for_each(|(_, text)| append(text, &output.predictions, labels));
            bar.inc(output.rows.len() as u64);
            Ok(())
        },
    )?;
    drop(bar);

    let (printed, stored): (Vec<_>, Vec<_>) =
        tables.iter().flatten().partition(|&&(path, _)| path == "-");
    let files = stored
        .iter()
        .map(|(path, text)| StagedFile::new(path, text.as_bytes()));
    files
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .try_for_each(StagedFile::commit)?;
    printed.iter().try_for_each(|(_, text)| output::print(text))
}

/// Labels that are only numbered get no header, since it would pass for a row.
fn header(labels: &[String]) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    if !is_counting(labels) {
        writer
            .write_record(labels.iter().map(|label| printable(label)))
            .expect("writing to memory cannot fail");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("writing to memory cannot fail")).into()
}

fn append(text: &mut String, cells: &[impl Debug], labels: usize) {
    for (index, cell) in cells.iter().enumerate() {
        let end = if (index + 1) % labels == 0 { '\n' } else { ',' };
        // `Debug` gives the fewest digits that tell floats apart, with an exponent for tiny ones.
        _ = write!(text, "{cell:?}{end}");
    }
}
