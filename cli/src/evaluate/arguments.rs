//! The flags of `evaluate`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use labelmeter::{Aim, Convention, Goal, OptionField, ScoreType, Ties, ZeroDivision};

use crate::{
    choice::{integer_option, number, one_of, real_option, size},
    read::{
        format::arff::with_companions,
        options::{Form, ReadOptions, UnknownLabels, Unmatched},
    },
    report::ReportOptions,
};

const EXAMPLES: &str = "\
Examples:
  labelmeter evaluate --truth truth.csv --scores scores.csv
  labelmeter evaluate --truth y.npy --scores logits.npy --logits --convention mulan --json
  labelmeter evaluate --truth truth.csv --scores scores.csv --all --interval 0.95 --by site
  labelmeter evaluate --truth birds-test.arff --scores scores.csv.gz --report birds.html
  labelmeter evaluate --truth test.txt --scores top.txt --top-k 1,5 --propensities-from train.txt
  predict | labelmeter evaluate --truth truth.csv --predictions - --min micro_f1=0.8";

/// Score a model's output against the truth
///
/// Files may be CSV, TSV, space-separated text, JSON Lines, Parquet, NumPy .npy, ARFF, fastText or
/// LIBSVM-style label lists, gzipped or not. '-' is standard input.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("output").required(true).args(["scores", "predictions"])))]
#[command(group(ArgGroup::new("choice").args(["choose_threshold", "choose_thresholds"])))]
#[command(group(ArgGroup::new("decision").args(["threshold", "thresholds", "choose_threshold", "choose_thresholds"]).conflicts_with("predictions")))]
pub struct Arguments {
    /// Each row's relevant labels: 0/1, -1/+1, true/false, or lists of names or indices
    #[arg(long, value_name = "FILE")]
    pub truth: PathBuf,

    /// Each row's scores: one for every label, or label:score pairs
    #[arg(long, value_name = "FILE")]
    pub scores: Option<PathBuf>,

    /// Each row's predicted labels, in any form that the truth can have
    #[arg(long, value_name = "FILE")]
    pub predictions: Option<PathBuf>,

    /// One column with each row's weight
    #[arg(long, value_name = "FILE")]
    pub weights: Option<PathBuf>,

    /// Predict the labels that score at least this [default: 0.5]
    #[arg(long, value_name = "X", allow_hyphen_values = true, help_heading = "Deciding", value_parser = real_option(OptionField::Threshold, "a number"))]
    pub threshold: Option<f64>,

    /// A threshold for each label, in one row or one column
    #[arg(long, value_name = "FILE", help_heading = "Deciding")]
    pub thresholds: Option<PathBuf>,

    /// The scores are logits: thresholds, log loss, Brier score and calibration take their sigmoid
    #[arg(long, help_heading = "Deciding", conflicts_with = "predictions")]
    pub logits: bool,

    /// Predict each row's K best labels; with a threshold, those of them that meet it
    #[arg(long, value_name = "K", help_heading = "Deciding", conflicts_with_all = ["choice", "predictions"], value_parser = integer_option::<u32>(OptionField::PredictTop))]
    pub predict_top: Option<u32>,

    /// Choose the one threshold that serves a goal best on these rows, and apply it: f1, fbeta, cardinality, precision=X or recall=X
    #[arg(long, value_name = "GOAL", help_heading = "Deciding", value_parser = aim, hide_short_help = true)]
    pub choose_threshold: Option<Aim>,

    /// The same, for each label on its own
    #[arg(long, value_name = "GOAL", help_heading = "Deciding", value_parser = aim)]
    pub choose_thresholds: Option<Aim>,

    /// A label with fewer relevant rows, by weight, takes the threshold that is best for all labels together
    #[arg(long, value_name = "N", help_heading = "Deciding", requires = "choose_thresholds", conflicts_with_all = ["choose_threshold", "threshold", "thresholds"], value_parser = number("a number of 0 or more", |it| it >= 0.0), hide_short_help = true)]
    pub least_support: Option<f64>,

    /// Write each label's threshold, for --thresholds
    #[arg(long, value_name = "FILE", help_heading = "Deciding", conflicts_with_all = ["predict_top", "predictions"], hide_short_help = true)]
    pub save_thresholds: Option<PathBuf>,

    #[command(flatten)]
    pub measuring: Measuring,

    #[command(flatten)]
    pub report: ReportOptions,

    /// Add each value's confidence interval at this level [default: 0.95]
    #[arg(long, value_name = "LEVEL", num_args = 0..=1, default_missing_value = "0.95", value_parser = level)]
    pub interval: Option<f64>,

    /// Add the metrics of each group of rows, by this column of the truth
    #[arg(long, value_name = "COLUMN")]
    pub by: Option<String>,

    /// List the worst rows; with --csv or --json, every row's own values
    #[arg(long)]
    pub per_row: bool,

    /// Add which labels are predicted in place of which
    #[arg(long, conflicts_with = "csv")]
    pub confusions: bool,

    #[command(flatten)]
    pub input: InputOptions,

    /// How the scores hold theirs
    #[arg(
        long,
        value_enum,
        default_value_t,
        value_name = "FORMAT",
        hide_possible_values = true,
        conflicts_with = "predictions",
        hide_short_help = true
    )]
    pub scores_format: Form,

    /// How the predictions hold theirs
    #[arg(
        long,
        value_enum,
        default_value_t,
        value_name = "FORMAT",
        hide_possible_values = true,
        conflicts_with = "scores",
        hide_short_help = true
    )]
    pub predictions_format: Form,

    /// Read the scores as this type [default: f64 for text, an array's own type]
    #[arg(long, value_name = "TYPE", value_parser = one_of!(ScoreType), conflicts_with = "predictions")]
    pub score_type: Option<ScoreType>,

    /// An i8, u8 or i16 score q means (q - zero point) x scale [default: by type]
    #[arg(long, value_name = "X", conflicts_with = "predictions", value_parser = real_option(OptionField::Scale, "a finite number above 0"))]
    pub scale: Option<f64>,

    /// See --scale [default: by type]
    #[arg(
        long,
        value_name = "Q",
        allow_negative_numbers = true,
        conflicts_with = "predictions"
    )]
    pub zero_point: Option<i16>,
}

impl Arguments {
    /// What to choose thresholds for, and whether each label gets its own.
    pub fn choice(&self) -> Option<(Aim, bool)> {
        let aim = self.choose_threshold.or(self.choose_thresholds)?;
        Some((
            aim.least_support(self.least_support.unwrap_or(0.0)),
            self.choose_thresholds.is_some(),
        ))
    }

    /// Every file that is read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let optional = [
            &self.scores,
            &self.predictions,
            &self.weights,
            &self.thresholds,
            &self.measuring.propensities,
            &self.measuring.propensities_from,
            &self.measuring.hierarchy,
            &self.input.reading.labels,
        ];
        with_companions(optional.into_iter().flatten().chain([&self.truth]))
    }
}

fn aim(text: &str) -> Result<Aim, &'static str> {
    let (goal, level) = text.split_once('=').unwrap_or((text, "0"));
    let parts = Goal::from_name(goal.trim()).zip(level.trim().parse().ok());
    let aim = parts.map(|(goal, level)| Aim::new(goal).level(level));
    aim.filter(Aim::is_valid).ok_or(
        "expected f1, fbeta, cardinality, or precision=X or recall=X with X above 0 and at most 1",
    )
}

pub fn level(text: &str) -> Result<f64, String> {
    number("a number between 0 and 1, such as 0.95", |it| {
        it > 0.0 && it < 1.0
    })(text)
}

// How the truth is read, and paired with any model's output.
#[derive(Args, Clone)]
pub struct InputOptions {
    #[command(flatten)]
    pub reading: ReadOptions,

    /// Pair the files' columns in order, whatever their names
    #[arg(long, hide_short_help = true)]
    pub by_position: bool,

    /// How the truth holds its rows
    #[arg(
        long,
        value_enum,
        default_value_t,
        value_name = "FORMAT",
        hide_short_help = true
    )]
    pub truth_format: Form,

    /// What becomes of a row whose id only one file has
    #[arg(
        long,
        value_enum,
        default_value_t,
        value_name = "RULE",
        hide_short_help = true
    )]
    pub unmatched: Unmatched,

    /// What becomes of a listed name that is no label [default: error, if anything states the labels]
    #[arg(long, value_enum, value_name = "RULE", hide_short_help = true)]
    pub unknown_labels: Option<UnknownLabels>,

    /// Refuse missing truth cells, as the library does by default; then --save can merge with such a device's snapshots
    #[arg(long, conflicts_with = "missing", hide_short_help = true)]
    pub complete_truth: bool,

    /// Keep weights to multiples of 2^(E - 64), below 2^(E + 64) [default: fitted to the weights]
    #[arg(long, value_name = "E", requires = "weights", allow_negative_numbers = true, value_parser = integer_option::<i16>(OptionField::WeightExponent), hide_short_help = true)]
    pub weight_exponent: Option<i16>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Measuring")]
pub struct Measuring {
    /// Whose numbers to reproduce
    #[arg(long, value_name = "NAME", default_value = "default", value_parser = one_of!(Convention))]
    pub convention: Convention,

    /// How to rank labels with equal scores
    #[arg(long, value_name = "RULE", default_value = "convention", value_parser = one_of!(Ties))]
    pub ties: Ties,

    /// What 0/0 counts as in precision, recall and their kin
    #[arg(long, value_name = "VALUE", default_value = "convention", value_parser = one_of!(ZeroDivision), hide_short_help = true)]
    pub zero_division: ZeroDivision,

    /// The cut-offs of the _at_K metrics [default: 1,3,5]
    #[arg(long, value_name = "K,...", value_delimiter = ',', conflicts_with = "predictions", value_parser = integer_option::<u32>(OptionField::Cutoffs))]
    pub top_k: Vec<u32>,

    /// Each label's propensity, in one row or one column, for psp_at_K and psndcg_at_K
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "predictions",
        hide_short_help = true
    )]
    pub propensities: Option<PathBuf>,

    /// Estimate the propensities from the training set's truth
    #[arg(long, value_name = "FILE", conflicts_with_all = ["propensities", "predictions"], hide_short_help = true)]
    pub propensities_from: Option<PathBuf>,

    /// The parameter A of that estimate
    #[arg(long, value_name = "A", default_value = "0.55", requires = "propensities_from", value_parser = number("a finite number of 0 or more", |it| it >= 0.0 && it.is_finite()), hide_short_help = true)]
    pub propensity_a: f64,

    /// The parameter B of that estimate
    #[arg(long, value_name = "B", default_value = "1.5", requires = "propensities_from", value_parser = number("a finite number above 0", |it| it > 0.0 && it.is_finite()), hide_short_help = true)]
    pub propensity_b: f64,

    /// Lines of child,parent or Mulan's nested XML, for the hierarchical_ metrics
    #[arg(long, value_name = "FILE")]
    pub hierarchy: Option<PathBuf>,

    /// A column of the truth whose equal values mark rows that belong together, such as a patient's, for intervals
    #[arg(long, value_name = "COLUMN", hide_short_help = true)]
    pub cluster: Option<String>,

    /// The beta of F-beta
    #[arg(long, value_name = "X", default_value = "1", value_parser = real_option(OptionField::Beta, "a number from 0 to 1e100"), hide_short_help = true)]
    pub beta: f64,

    /// How far from 0 and 1 log loss clips probabilities [default: 2^-52]
    #[arg(long, value_name = "X", value_parser = real_option(OptionField::Epsilon, "a number between 0 and 0.5"), hide_short_help = true)]
    pub epsilon: Option<f64>,

    /// The memory for exact ROC AUC and AP, up to 16G. Past it they are estimated from bins, within bounds
    #[arg(long, value_name = "SIZE", default_value = "256M", value_parser = size, hide_short_help = true)]
    pub sort_memory: u64,

    /// The bins of each label in that estimate [default: 2048; fewer past 4096 labels]
    #[arg(long, value_name = "N", value_parser = integer_option::<u32>(OptionField::Bins), hide_short_help = true)]
    pub bins: Option<u32>,
}
