//! The `evaluate` command.

mod arguments;
mod batch;
mod kept;
mod setup;
mod stream;

use std::{
    path::{Path, PathBuf},
    sync::Mutex,
};

pub use arguments::Arguments;
use labelmeter::{Decision, ErrorKind, SortedScores};
use setup::Setup;
use stream::Totals;

use crate::{
    failure::{Failure, Result, note},
    output::{
        file::{StagedFile, check_destination},
        table::{Cell, Table},
    },
    read::{blocks::Blocks, files::Files, names::read_names, paired::Paired, source::Source},
    report::{Curves, Origin, Results},
};

type Sorted = SortedScores<Vec<u64>>;

pub fn run(arguments: &Arguments) -> Result<()> {
    let inputs = inputs(arguments);
    if inputs.iter().filter(|&&path| path == "-").count() > 1 {
        return Err(Failure::Usage("only one file can be standard input".into()));
    }
    setup::check(arguments)?;
    arguments.report.check_destinations(&inputs)?;
    arguments
        .save_thresholds
        .iter()
        .try_for_each(|path| check_destination(path, inputs.iter().copied()))?;
    let files = open(arguments)?;
    let (paired, blocks) = files.open()?;
    let mut setup = Setup::new(arguments, &paired)?;

    let (mut totals, mut sorted) = pass(&files, &paired, blocks, &setup)?;
    if let Some((goal, per_label)) = arguments.choice() {
        let Some(mut scores) = sorted else {
            return Err(Failure::Data(
                "choosing thresholds takes more than --sort-memory allows; raise it".into(),
            ));
        };
        let mut choose = |label| match scores.choose_threshold(goal, label) {
            Ok(chosen) => Ok(chosen.threshold),
            Err(error) if error.kind() == ErrorKind::Undefined => Ok(f64::INFINITY),
            Err(error) => Err(error),
        };
        if per_label {
            setup.thresholds = (0..paired.labels)
                .map(|label| choose(Some(label)))
                .collect::<Result<_, _>>()?;
        } else {
            setup.threshold = Some(choose(None)?);
        }
        note("thresholds that are chosen on these rows do better here than they will on new ones");
        setup.sorts = false;
        (totals, _) = pass(&files, &paired, files.open()?.1, &setup)?;
        sorted = Some(scores);
    }
    let has_one_list = paired.truth_is_lists() != paired.output_is_lists();
    if has_one_list && !totals.lists_first_label && arguments.reading.first_label.is_none() {
        note("no list has the label 0; if they count from 1, pass --first-label 1");
    }

    let Paired {
        names, score_type, ..
    } = paired;
    let results = Results {
        title: format!("{} against {}", files.output.0.name(), files.truth.0.name()),
        names,
        evaluator: totals.evaluator,
        tie_bounds: totals.tie_bounds,
        curves: match sorted {
            _ if !setup.wants_exact_curves => Curves::Binned,
            Some(sorted) => Curves::Exact(Mutex::new(sorted)),
            None => Curves::OverBudget,
        },
        shown: setup.shown,
        origin: Origin::Files {
            score_type,
            rows: totals.rows,
            missing_cells: totals.missing_cells,
        },
    };
    let thresholds = arguments.save_thresholds.as_deref();
    let thresholds =
        thresholds.map(|path| StagedFile::new(path, thresholds_csv(&results).as_bytes()));
    arguments.report.deliver(&results, thresholds.transpose()?)
}

/// Reads the files through.
fn pass(
    files: &Files,
    paired: &Paired,
    blocks: Blocks,
    setup: &Setup,
) -> Result<(Totals, Option<Sorted>)> {
    let (totals, kept) = stream::run(files, paired, blocks, setup)?;
    if totals.rows == 0 {
        return Err(files.truth.0.failure("it has no rows"));
    }
    let sorted = kept.sort(paired.labels, &setup.options(setup.families))?;
    Ok((totals, sorted))
}

/// In the form that `--thresholds` reads.
fn thresholds_csv(results: &Results) -> String {
    let mut table = Table::new(["label", "threshold"]);
    for label in 0..results.evaluator.labels() {
        let threshold = match results.evaluator.options().decision {
            Decision::Thresholds(thresholds) => Some(thresholds[label]),
            Decision::Threshold(threshold) => Some(threshold),
            _ => None,
        };
        table.rows.push(vec![
            results.label_name(label).into(),
            Cell::Number(threshold),
        ]);
    }
    table.csv()
}

fn inputs(arguments: &Arguments) -> Vec<&Path> {
    let Arguments {
        scores,
        predictions,
        weights,
        thresholds,
        measuring,
        reading,
        ..
    } = arguments;
    let optional = [
        scores,
        predictions,
        weights,
        thresholds,
        &measuring.propensities,
        &measuring.propensities_from,
        &reading.labels,
    ];
    let paths = optional.into_iter().flatten().chain([&arguments.truth]);
    paths.map(PathBuf::as_path).collect()
}

fn open(arguments: &Arguments) -> Result<Files<'_>> {
    let open = |path: &Path, is_read_twice: bool| -> Result<Source> {
        let mut source = Source::open(path)?;
        if is_read_twice {
            source.make_rereadable()?;
        }
        Ok(source)
    };
    let output = arguments.scores.as_ref().or(arguments.predictions.as_ref());
    let output = output.expect("the parser requires one of them");
    let chooses = arguments.choice().is_some();
    Ok(Files {
        truth: (open(&arguments.truth, chooses)?, arguments.truth_format),
        output: (open(output, chooses)?, arguments.predictions_format),
        has_scores: arguments.scores.is_some(),
        weights: arguments
            .weights
            .as_deref()
            .map(|path| open(path, true))
            .transpose()?,
        names: arguments
            .reading
            .labels
            .as_deref()
            .map(read_names)
            .transpose()?,
        score_type: arguments.score_type,
        by_position: arguments.by_position,
        options: &arguments.reading,
    })
}
