//! The `compare` command.

use std::{
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
    time::Instant,
};

use clap::{Args, value_parser};
use indicatif::ProgressBar;
use labelmeter::{
    Batch, Convention, ErrorKind, LabelSets, Options, Scores, Ties,
    learn::{Examples, Model},
};

use super::{
    arguments::{Candidate, Parameters},
    comparison::{Comparison, Design, FIVE, Trial},
    encoding::{Encoding, truth},
    examples::read_examples,
    fit::{self, Schedule, TICKS},
    folds::Split,
    memory::MemoryLimit,
};
use crate::{
    choice::one_of,
    failure::{Failure, Result, counted},
    heap::{Evaluator, allocate},
    output::{self, destination::check_destinations, file::write_files, progress},
    read::{
        dataset::{Dataset, Purpose},
        format::arff::with_companions,
        names::find_all,
        options::ReadOptions,
    },
};

const EXAMPLES: &str = "\
Examples:
  labelmeter compare emotions.arff
  labelmeter compare birds-train.arff --test birds-test.arff --labels birds.xml --json
  labelmeter compare songs.csv --label-count 6 --split stratified --report songs.html
  labelmeter compare yeast.arff --learners smlc-poly,smlc-poly:rule=set-size,mlknn:neighbours=5";

/// Compare learners on a data set, by cross-validation or on a test file
///
/// The data may be ARFF, a table such as CSV, or LIBSVM, gzipped or not. Nominal features become a
/// column for each value, and a missing value becomes the training rows' mean.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Each row's features and labels
    data: PathBuf,

    /// Train on all of DATA and test on this, in place of cross-validation
    #[arg(long, value_name = "FILE", conflicts_with = "folds")]
    test: Option<PathBuf>,

    /// Of smlc, smlc-poly, mlknn, ranksvm, ridge and prior; each may have parameters of its own, as in ranksvm:kernel=linear:cost=1
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', default_value = "smlc,mlknn,ranksvm,ridge,prior", value_parser = Candidate::parse)]
    learners: Vec<Candidate>,

    /// The folds of the cross-validation
    #[arg(long, value_name = "K", default_value_t = 10, value_parser = value_parser!(u32).range(2..))]
    folds: u32,

    /// How rows are dealt out to the folds
    #[arg(long, value_enum, default_value_t, value_name = "HOW")]
    split: Split,

    /// For the shuffled and stratified splits
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Whose numbers to reproduce
    #[arg(long, value_name = "NAME", default_value = "default", value_parser = one_of!(Convention))]
    convention: Convention,

    /// How to rank labels with equal scores
    #[arg(long, value_name = "RULE", default_value = "convention", value_parser = one_of!(Ties))]
    ties: Ties,

    /// Print JSON at full precision, with each fold's values and tuned parameters
    #[arg(long, help_heading = "Reporting")]
    json: bool,

    /// Print Markdown
    #[arg(long, conflicts_with = "json", help_heading = "Reporting")]
    markdown: bool,

    /// Write a self-contained web page with tables and plots
    #[arg(long, value_name = "FILE.html", help_heading = "Reporting")]
    report: Option<PathBuf>,

    #[command(flatten)]
    parameters: Parameters,

    #[command(flatten)]
    reading: ReadOptions,

    #[command(flatten)]
    memory: MemoryLimit,
}

/// The data, and how it is divided.
struct Experiment<'a> {
    training: (&'a Dataset, &'a Path),
    /// The same as `training` in a cross-validation.
    testing: (&'a Dataset, &'a Path),
    /// Each row's fold, in a cross-validation.
    folds: Option<Vec<usize>>,
    measuring: Options<'static>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let learners = &arguments.learners;
    if let Some(index) = (1..learners.len()).find(|&index| {
        learners[..index]
            .iter()
            .any(|other| other.name == learners[index].name)
    }) {
        return Err(Failure::Usage(format!(
            "--learners has {} twice",
            learners[index].name
        )));
    }
    if let Some(path) = &arguments.report {
        let inputs = [&arguments.data]
            .into_iter()
            .chain(&arguments.test)
            .chain(&arguments.reading.labels);
        check_destinations(&[path, Path::new("-")], &with_companions(inputs))?;
    }
    let mut set = read_examples(&arguments.data, &arguments.reading, Purpose::Training)?;
    let test = arguments
        .test
        .as_deref()
        .map(|path| read_test(path, &arguments.reading, &mut set))
        .transpose()?;
    let (rows, folds) = (
        set.rows.len(),
        if test.is_some() {
            1
        } else {
            arguments.folds as usize
        },
    );
    if folds > rows {
        return Err(Failure::in_file(
            arguments.data.display(),
            format!(
                "it has {}, too few for {folds} --folds",
                counted(rows, "row")
            ),
        ));
    }
    let training = (&set, arguments.data.as_path());
    let experiment = Experiment {
        training,
        testing: test
            .as_ref()
            .zip(arguments.test.as_deref())
            .unwrap_or(training),
        folds: test
            .is_none()
            .then(|| arguments.split.assign(&set.relevant, folds, arguments.seed)),
        measuring: Options::new()
            .convention(arguments.convention)
            .ties(arguments.ties),
    };
    let schedules = experiment.schedule(arguments, folds)?;

    let bar = progress::bar(Some(TICKS * (folds * schedules.len()) as u64));
    let mut results = Vec::new();
    for (candidate, schedule) in learners.iter().zip(&schedules) {
        bar.set_message(candidate.name.clone());
        results.push((
            candidate.name.as_str(),
            in_lanes(schedule.lanes, folds, |fold| {
                experiment.trial(schedule, fold, &bar)
            })?,
        ));
    }
    drop(bar);

    let design = match &test {
        Some(test) => Design::Test {
            rows: test.rows.len(),
        },
        None => Design::Folds {
            folds,
            split: arguments.split,
            seed: arguments.seed,
        },
    };
    let comparison = Comparison {
        file: &arguments.data,
        set: &set,
        design,
        measuring: experiment.measuring,
        results,
    };
    if let Some(path) = &arguments.report {
        write_files(&[(path, comparison.page().into())])?;
    }
    output::print(&match (arguments.json, arguments.markdown) {
        (true, _) => output::json(&comparison.json()),
        (_, true) => comparison.markdown(),
        _ => comparison.text(),
    })
}

/// The test rows, with their labels numbered as those of `training`.
fn read_test(path: &Path, options: &ReadOptions, training: &mut Dataset) -> Result<Dataset> {
    let features = training.known_features();
    if training.is_lists {
        // Each file ends with the last label that occurs in it.
        let test = read_examples(path, options, Purpose::Testing(&features, None))?;
        training.label_names.extend(
            test.label_names
                .iter()
                .skip(training.label_names.len())
                .cloned(),
        );
        return Ok(test);
    }
    let mut test = read_examples(
        path,
        options,
        Purpose::Testing(&features, Some(&training.label_names)),
    )?;
    if test.label_names != training.label_names {
        let names: Vec<_> = training.label_names.iter().map(String::as_str).collect();
        let places: Option<Vec<_>> = find_all(&test.label_names, &names).into_iter().collect();
        let places = places.ok_or_else(|| {
            Failure::in_file(
                path.display(),
                "its labels are not those of the training rows",
            )
        })?;
        test.relevant
            .iter_mut()
            .flatten()
            .for_each(|label| *label = places[*label as usize] as u32);
    }
    Ok(test)
}

impl Experiment<'_> {
    /// Refuses, before any training, data and learners that would fail later.
    fn schedule<'a>(&self, arguments: &'a Arguments, folds: usize) -> Result<Vec<Schedule<'a>>> {
        let ((set, file), (test, test_file)) = (self.training, self.testing);
        let (rows, labels) = (set.rows.len(), set.label_names.len());
        let all: Vec<_> = (0..rows).collect();
        // This encoding gives sizes and finds faults. Each trial fits one of its own.
        let encoding = Encoding::fit(set, &all);
        let mut largest = encoding.encoder(set, file, &[])?.shape(&all, labels)?;
        let mut smallest = largest;
        if self.folds.is_some() {
            (largest.rows, smallest.rows) = (rows - rows / folds, rows - rows.div_ceil(folds));
        } else {
            encoding
                .encoder(test, test_file, &[])?
                .shape(&Vec::from_iter(0..test.rows.len()), labels)?;
        }
        let limit = arguments.memory.bytes();
        let schedule = |candidate: &'a Candidate| {
            let schedule = Schedule::new(
                &candidate.name,
                candidate.options(&arguments.parameters),
                largest,
                folds,
                limit,
            )?;
            schedule.trainer(smallest).map(|_| schedule)
        };
        arguments.learners.iter().map(schedule).collect()
    }

    /// Trains without a fold, and tests on it.
    fn trial(&self, schedule: &Schedule, fold: usize, bar: &ProgressBar) -> Result<Trial> {
        let ((set, file), (test, test_file)) = (self.training, self.testing);
        let labels = set.label_names.len();
        let (test_rows, rows): (Vec<_>, Vec<_>) = match &self.folds {
            Some(folds) => (0..folds.len()).partition(|&row| folds[row] == fold),
            None => (
                (0..test.rows.len()).collect(),
                (0..set.rows.len()).collect(),
            ),
        };
        let encoding = Encoding::fit(set, &rows);
        let (encoded, relevant) = (
            encoding.encoder(set, file, &[])?.encode(&rows)?,
            truth(set, &rows, labels),
        );
        let start = Instant::now();
        let bytes = schedule.train(&Examples::new(encoded.features()?, &relevant, labels)?, bar)?;
        let train_seconds = start.elapsed().as_secs_f64();

        let (model, encoder) = (
            Model::open(&bytes)?,
            encoding.encoder(test, test_file, &[])?,
        );
        let mut evaluator = Evaluator::new(
            allocate(labelmeter::Evaluator::words(labels, &self.measuring)?)?,
            labels,
            &self.measuring,
        )?;
        let (start, mut measuring_seconds) = (Instant::now(), 0.0);
        fit::predict(&model, &encoder, &test_rows, schedule.threads(), |output| {
            let (start, truth) = (Instant::now(), truth(test, output.rows, labels));
            let batch = Batch::new(output.rows.len(), LabelSets::bytes(&truth))
                .scores(Scores::dense(&output.scores));
            evaluator.update_batch(&batch.predictions(LabelSets::bytes(&output.predictions)))?;
            measuring_seconds += start.elapsed().as_secs_f64();
            Ok(())
        })?;
        let predict_seconds = start.elapsed().as_secs_f64() - measuring_seconds;

        let mut values = [None; FIVE.len()];
        for (value, metric) in values.iter_mut().zip(FIVE) {
            *value = match evaluator.value(metric) {
                Err(error) if error.kind() == ErrorKind::Undefined => None,
                other => Some(other?),
            };
        }
        Ok(Trial {
            rows: test_rows.len(),
            values,
            train_seconds,
            predict_seconds,
            model: fit::describe(&model),
        })
    }
}

/// The results of `jobs` jobs, `lanes` of which run at once. They get threads of their own, since
/// in the pool a job that waits would take up another, and count its time and its memory.
fn in_lanes<T: Send>(
    lanes: usize,
    jobs: usize,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let lane = || {
        let claimed =
            std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&job| job < jobs);
        claimed
            .map(|job| (job, work(job).inspect_err(|_| next.store(jobs, Relaxed))))
            .collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        // A lane that cannot start leaves its jobs to the others.
        let others: Vec<_> = (1..lanes)
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, lane).ok())
            .collect();
        let mut results = lane();
        results.extend(
            others
                .into_iter()
                .flat_map(|lane| lane.join().expect("no job panics")),
        );
        results
    });
    results.sort_by_key(|&(job, _)| job);
    results.into_iter().map(|(_, result)| result).collect()
}
