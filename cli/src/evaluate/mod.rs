//! The `evaluate` command.

mod arguments;
mod batch;
mod kept;
mod setup;
mod signs;
mod stream;

use std::{path::PathBuf, sync::Mutex};

pub use arguments::Arguments;
use labelmeter::{Decision, ErrorKind, SortedScores};
use setup::Setup;
use stream::Totals;

use crate::{
    failure::{Failure, Result, note},
    output::table::{Cell, Table},
    read::{
        blocks::Blocks, files::Files, format::arff::with_companions, name_list::read_spellings,
        paired::Paired, source::Source, vocabulary::Vocabulary,
    },
    report::{Curves, Origin, Results},
};

type Sorted = SortedScores<Vec<u64>>;

pub fn run(arguments: &Arguments) -> Result<()> {
    let inputs = inputs(arguments);
    if inputs.iter().filter(|&path| path == "-").count() > 1 {
        return Err(Failure::Usage("only one file can be standard input".into()));
    }
    setup::check(arguments)?;
    arguments
        .report
        .check_destinations(&inputs, arguments.save_thresholds.as_deref())?;
    let files = open(arguments)?;
    let (mut paired, blocks) = files.open(false)?;
    let mut setup = Setup::new(arguments, &paired)?;
    if !paired.can_join() && arguments.choice().is_none() {
        files.sources().for_each(Source::read_no_more_than_once);
    }

    // Files in the same order never need a join, so it is made only once they prove not to be.
    let mut joins = false;
    let (mut totals, mut sorted) = match pass(&files, &paired, blocks, &setup) {
        Err(Failure::Unaligned(_)) if paired.can_join() => {
            joins = true;
            let blocks;
            (paired, blocks) = files.open(joins)?;
            pass(&files, &paired, blocks, &setup)
        }
        outcome => outcome,
    }?;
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
        (totals, _) = pass(&files, &paired, files.open(joins)?.1, &setup)?;
        sorted = Some(scores);
    }
    totals
        .signs
        .note(&paired, arguments.reading.first_label.is_some());

    let Paired {
        names, score_type, ..
    } = paired;
    let results = Results {
        title: format!("{} against {}", files.output.0.name(), files.truth.0.name()),
        names: names.map(|names| names.names().into()),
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
    let thresholds = thresholds.map(|path| (path, thresholds_csv(&results).into()));
    arguments.report.deliver(&results, thresholds)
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

fn inputs(arguments: &Arguments) -> Vec<PathBuf> {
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
    with_companions(paths)
}

fn open(arguments: &Arguments) -> Result<Files<'_>> {
    let output = arguments
        .scores
        .as_ref()
        .map(|path| (path, arguments.scores_format));
    let output = output.or(arguments
        .predictions
        .as_ref()
        .map(|path| (path, arguments.predictions_format)));
    let (output, form) = output.expect("the parser requires one of them");
    let reading = &arguments.reading;
    let names = reading
        .labels
        .as_deref()
        .map(|path| read_spellings(path, reading.encoding));
    Ok(Files {
        truth: (Source::open(&arguments.truth)?, arguments.truth_format),
        output: (Source::open(output)?, form),
        has_scores: arguments.scores.is_some(),
        weights: arguments.weights.as_deref().map(Source::open).transpose()?,
        names: names
            .transpose()?
            .map(|spellings| Vocabulary::new(spellings).into()),
        score_type: arguments.score_type,
        by_position: arguments.by_position,
        unmatched: arguments.unmatched,
        unknown_labels: arguments.unknown_labels,
        options: reading,
    })
}
