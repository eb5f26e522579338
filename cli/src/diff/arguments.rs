//! The flags of `diff`, and what they mean for each model.

use std::path::{Path, PathBuf};

use clap::Args;
use labelmeter::{Family, OptionField, ScoreType};

use crate::{
    choice::{integer_option, one_of, real_option},
    evaluate::{
        self,
        arguments::{InputOptions, Measuring, level},
        setup::DEFAULT_CUTOFFS,
    },
    read::options::Form,
    report::{
        ReportOptions,
        key::{Key, with_number},
    },
};

const EXAMPLES: &str = "\
Examples:
  labelmeter diff --truth truth.csv float.csv int8.csv --b-score-type i8 --max-drop macro_ap=0.005
  labelmeter diff --truth y.npy old.npy new.npy --logits --b-thresholds new.csv --report diff.html
  labelmeter diff --truth visits.csv a.csv b.csv --cluster patient --json";

/// Tell whether model B is better or worse than model A on the same rows
///
/// Each difference is B's value less A's, with a confidence interval and a p-value. The files are
/// those that `evaluate` reads. Tied labels count as the mean over all their orders, so that
/// coarser scores are not punished for their ties alone.
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("ties", |ties| ties.default_value("expected")))]
pub struct Arguments {
    /// Each row's relevant labels
    #[arg(long, value_name = "FILE")]
    truth: PathBuf,

    /// The scores of the model to compare with
    #[arg(value_name = "A")]
    pub a: PathBuf,

    /// The scores of the model in question
    #[arg(value_name = "B")]
    pub b: PathBuf,

    /// A and B hold predicted labels, and not scores
    #[arg(long)]
    pub predictions: bool,

    /// One column with each row's weight
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,

    #[command(flatten)]
    both: Model<0>,

    #[command(flatten)]
    of_a: Model<1>,

    #[command(flatten)]
    of_b: Model<2>,

    #[command(flatten)]
    pub report: Reporting,

    #[command(flatten)]
    measuring: Measuring,

    #[command(flatten)]
    input: InputOptions,
}

/// A flag's name for both models, for A or for B.
macro_rules! flag {
    ($name:literal, $side:ident) => {
        [$name, concat!("a-", $name), concat!("b-", $name)][$side]
    };
}

#[derive(Args)]
#[group(skip)]
#[command(
    next_help_heading = "Both models (for one, write --a-threshold, --b-score-type and so on)"
)]
struct Model<const SIDE: usize> {
    /// Read the scores as this type [default: f64 for text, an array's own type]
    #[arg(id = flag!("score-type", SIDE), long = flag!("score-type", SIDE), hide = SIDE > 0, value_name = "TYPE", conflicts_with = "predictions", value_parser = one_of!(ScoreType))]
    score_type: Option<ScoreType>,

    /// An i8, u8 or i16 score q means (q - zero point) x scale [default: by type]
    #[arg(id = flag!("scale", SIDE), long = flag!("scale", SIDE), hide = SIDE > 0, value_name = "X", conflicts_with = "predictions", value_parser = real_option(OptionField::Scale, "a finite number above 0"))]
    scale: Option<f64>,

    /// See --scale [default: by type]
    #[arg(id = flag!("zero-point", SIDE), long = flag!("zero-point", SIDE), hide = SIDE > 0, value_name = "Q", conflicts_with = "predictions", allow_negative_numbers = true)]
    zero_point: Option<i16>,

    /// The scores are logits
    #[arg(id = flag!("logits", SIDE), long = flag!("logits", SIDE), hide = SIDE > 0, conflicts_with = "predictions")]
    logits: bool,

    /// Predict the labels that score at least this [default: 0.5]
    #[arg(id = flag!("threshold", SIDE), long = flag!("threshold", SIDE), hide = SIDE > 0, value_name = "X", conflicts_with_all = ["predictions", flag!("thresholds", SIDE)], allow_hyphen_values = true, value_parser = real_option(OptionField::Threshold, "a number"))]
    threshold: Option<f64>,

    /// A threshold for each label, in one row or one column
    #[arg(id = flag!("thresholds", SIDE), long = flag!("thresholds", SIDE), hide = SIDE > 0, value_name = "FILE", conflicts_with = "predictions")]
    thresholds: Option<PathBuf>,

    /// Predict each row's K best labels; with a threshold, those of them that meet it
    #[arg(id = flag!("predict-top", SIDE), long = flag!("predict-top", SIDE), hide = SIDE > 0, value_name = "K", conflicts_with = "predictions", value_parser = integer_option::<u32>(OptionField::PredictTop))]
    predict_top: Option<u32>,

    /// How the file holds its rows [default: auto]
    #[arg(id = flag!("format", SIDE), long = flag!("format", SIDE), hide = SIDE > 0, value_name = "FORMAT", value_enum)]
    format: Option<Form>,
}

#[derive(Args)]
#[command(next_help_heading = "Reporting")]
pub struct Reporting {
    /// Print every metric that the inputs allow as JSON, at full precision
    #[arg(long)]
    pub json: bool,

    /// Put every metric that the inputs allow in the table
    #[arg(long, conflicts_with = "families")]
    pub all: bool,

    /// Report just these families of metrics
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', value_parser = one_of!(Family))]
    pub families: Vec<Family>,

    /// The confidence level of the intervals, and so of the verdicts
    #[arg(long, value_name = "LEVEL", default_value = "0.95", value_parser = level)]
    interval: f64,

    /// Write a self-contained web page with tables and plots
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,

    /// The title of that page
    #[arg(long, value_name = "TEXT", requires = "report", hide_short_help = true)]
    pub title: Option<String>,

    /// Exit with 1 if B is worse than A by more than this in a metric, or either has no value
    #[arg(long, value_name = "METRIC=X", value_delimiter = ',', value_parser = with_number)]
    pub max_drop: Vec<(Key, f64)>,
}

impl Arguments {
    /// What `evaluate` would be given for A and for B.
    pub fn models(&self) -> [evaluate::Arguments; 2] {
        [
            self.model(&self.a, &self.of_a),
            self.model(&self.b, &self.of_b),
        ]
    }

    /// Whether the table has the metrics at cut-offs.
    pub fn shows_top_k(&self) -> bool {
        let Measuring {
            top_k,
            propensities,
            propensities_from,
            ..
        } = &self.measuring;
        !top_k.is_empty() || propensities.is_some() || propensities_from.is_some()
    }

    fn families(&self) -> Vec<Family> {
        let report = &self.report;
        let mut families = match &report.families[..] {
            [] if self.predictions => vec![Family::Five, Family::Sets],
            [] if report.json || report.all || report.report.is_some() => Family::ALL.into(),
            [] => vec![Family::Five, Family::Sets, Family::Curves],
            chosen => chosen.into(),
        };
        families.extend(report.max_drop.iter().filter_map(|(key, _)| key.family()));
        // The intervals take their place.
        if families != [Family::StandardErrors] {
            families.retain(|&family| family != Family::StandardErrors);
        }
        families
    }

    fn model<const SIDE: usize>(&self, file: &Path, own: &Model<SIDE>) -> evaluate::Arguments {
        let (both, mut measuring) = (&self.both, self.measuring.clone());
        for cutoff in self
            .report
            .max_drop
            .iter()
            .filter_map(|(key, _)| key.cutoff())
        {
            if measuring.top_k.is_empty() {
                measuring.top_k.extend(DEFAULT_CUTOFFS);
            }
            measuring.top_k.push(cutoff);
        }
        let (threshold, thresholds) = match (own.threshold, &own.thresholds) {
            (None, None) => (both.threshold, &both.thresholds),
            own => own,
        };
        let format = own.format.or(both.format).unwrap_or_default();
        evaluate::Arguments {
            truth: self.truth.clone(),
            scores: (!self.predictions).then(|| file.into()),
            predictions: self.predictions.then(|| file.into()),
            weights: self.weights.clone(),
            threshold,
            thresholds: thresholds.clone(),
            logits: own.logits || both.logits,
            predict_top: own.predict_top.or(both.predict_top),
            choose_threshold: None,
            choose_thresholds: None,
            least_support: None,
            save_thresholds: None,
            measuring,
            report: ReportOptions::everything(self.families()),
            interval: Some(self.report.interval),
            by: None,
            per_row: false,
            confusions: false,
            input: self.input.clone(),
            scores_format: format,
            predictions_format: format,
            score_type: own.score_type.or(both.score_type),
            scale: own.scale.or(both.scale),
            zero_point: own.zero_point.or(both.zero_point),
        }
    }
}
