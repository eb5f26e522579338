//! Turns the flags and what the files are into the library's options.

use labelmeter::{
    DEFAULT_BINS, Decision, Evaluator, Families, Family, MAX_CUTOFFS, OptionField, Options,
    ScoreType, affordable_groups, estimate_propensities,
};

use super::arguments::Arguments;
use crate::{
    failure::{Failure, Result},
    read::{paired::Paired, per_label},
    report::{Shown, key::Key},
};

pub const DEFAULT_CUTOFFS: [u32; 3] = [1, 3, 5];

/// What `--save` keeps unless `--families` says otherwise. Only equal families merge, so a family
/// that the library gains must not join these.
const SAVED_FAMILIES: [Family; 7] = [
    Family::Five,
    Family::Sets,
    Family::Ranking,
    Family::TopK,
    Family::Curves,
    Family::Probabilities,
    Family::StandardErrors,
];

/// What the curves' histograms may take in each thread, unless `--bins` says otherwise.
const HISTOGRAM_BYTES: usize = 128 << 20;

pub struct Setup<'a> {
    arguments: &'a Arguments,
    pub families: Families,
    pub shown: Shown,
    pub wants_curves: bool,
    /// Whether curves are reported that histograms would not give exactly.
    pub wants_exact_curves: bool,
    /// Whether to keep the rows and sort them.
    pub sorts: bool,
    pub labels: usize,
    pub threshold: Option<f64>,
    pub thresholds: Vec<f64>,
    cutoffs: Vec<u32>,
    bins: Option<u32>,
    has_8_bits: bool,
    propensities: Vec<f64>,
    is_weighted: bool,
    weight_exponent: i16,
}

/// Refuses flags that contradict each other, before any file is read.
pub fn check(arguments: &Arguments) -> Result<()> {
    let usage = |problem: String| Err(Failure::Usage(problem));
    if cutoffs(arguments).len() > MAX_CUTOFFS {
        return usage(format!("there can be at most {MAX_CUTOFFS} cut-offs"));
    }
    if arguments.input.reading.label_column.len() > 2 {
        return usage("--label-column names at most the truth's column and one other".into());
    }
    let report = &arguments.report;
    if report.families == [Family::StandardErrors] {
        return usage("--families needs a family of metrics beside standard-errors".into());
    }
    if arguments
        .inputs()
        .iter()
        .filter(|&path| path == "-")
        .count()
        > 1
    {
        return usage("only one file can be standard input".into());
    }
    if report.csv
        && [
            report.per_label,
            arguments.per_row,
            arguments.by.is_some() || arguments.interval.is_some(),
        ]
        .iter()
        .filter(|&&it| it)
        .count()
            > 1
    {
        return usage("--csv prints one table: that of --per-label, of --per-row, or of the metrics with --by and --interval".into());
    }
    if arguments.measuring.cluster.is_some()
        && arguments.interval.is_none()
        && report.report.is_none()
    {
        return usage("--cluster is for intervals; pass --interval 0.95".into());
    }
    report
        .limits()
        .try_for_each(|limit| check_key(arguments, limit.key))?;
    match report
        .families
        .iter()
        .find(|&&family| !allows(arguments, family))
    {
        Some(family) => usage(format!("the family {family} needs --scores")),
        None => Ok(()),
    }
}

/// Refuses a metric that these inputs cannot give.
pub fn check_key(arguments: &Arguments, key: Key) -> Result<()> {
    if arguments.scores.is_none() && key.needs_scores() {
        Err(Failure::Usage(format!("{key} needs --scores")))
    } else if key.family().is_none() && arguments.measuring.hierarchy.is_none() {
        Err(Failure::Usage(format!("{key} needs --hierarchy")))
    } else {
        Ok(())
    }
}

fn allows(arguments: &Arguments, family: Family) -> bool {
    arguments.scores.is_some()
        || matches!(family, Family::Five | Family::Sets | Family::StandardErrors)
}

fn cutoffs(arguments: &Arguments) -> Vec<u32> {
    let mut cutoffs = arguments.measuring.top_k.clone();
    if cutoffs.is_empty() {
        cutoffs.extend(DEFAULT_CUTOFFS);
    }
    cutoffs.extend(
        arguments
            .report
            .limits()
            .filter_map(|limit| limit.key.cutoff()),
    );
    cutoffs.sort_unstable();
    cutoffs.dedup();
    cutoffs
}

impl<'a> Setup<'a> {
    pub fn new(arguments: &'a Arguments, paired: &Paired) -> Result<Self> {
        let (measuring, report) = (&arguments.measuring, &arguments.report);
        let is_quantized = matches!(
            paired.score_type,
            Some(ScoreType::I8 | ScoreType::U8 | ScoreType::I16)
        );
        if !is_quantized && (arguments.scale.is_some() || arguments.zero_point.is_some()) {
            return Err(Failure::Usage(
                "--scale and --zero-point are for integer scores; pass --score-type i8, u8 or i16"
                    .into(),
            ));
        }
        if is_quantized && arguments.logits && arguments.scale.is_none() {
            return Err(Failure::Usage(
                "integer scores are probabilities by default; for --logits, pass their --scale and --zero-point".into(),
            ));
        }
        let thresholds = arguments.thresholds.as_deref();
        let thresholds =
            thresholds.map(|path| per_label::read_values(path, &arguments.input.reading, paired));
        // Beside a top k, the library takes only a threshold for each label.
        let beside_top = arguments.predict_top.and(arguments.threshold);
        let thresholds = thresholds.or(beside_top.map(|it| Ok(vec![it; paired.labels])));
        let propensities = propensities(arguments, paired)?;

        let wants_top_k = !measuring.top_k.is_empty() || !propensities.is_empty();
        let shown = report.shown(wants_top_k);
        let is_needed = |family: Family| {
            let for_labels = (report.lists_labels() || report.report.is_some())
                && matches!(family, Family::Sets | Family::Curves);
            let for_output = report.families.is_empty()
                && (report.is_complete() || (family == Family::Sets && arguments.scores.is_none()));
            let is_pinned_out = report.save.is_some()
                && report.families.is_empty()
                && !SAVED_FAMILIES.contains(&family);
            (!is_pinned_out && (shown.families.contains(family) || for_labels || for_output))
                || report
                    .limits()
                    .any(|limit| limit.key.family() == Some(family))
        };
        let is_wanted = |family| allows(arguments, family) && is_needed(family);
        let bins = measuring.bins.or(affordable_bins(
            paired.labels,
            paired.weight_range.is_some(),
        ));
        let families = Family::ALL.iter().copied();
        let mut families: Vec<_> = families
            .filter(|&family| is_wanted(family) && (family != Family::Curves || bins.is_some()))
            .collect();
        if families
            .iter()
            .all(|&family| family == Family::StandardErrors)
        {
            // An evaluator needs some family.
            families.push(Family::Five);
        }
        let has_8_bits = matches!(paired.score_type, Some(ScoreType::I8 | ScoreType::U8));
        let has_exact_bins = bins.is_some() && has_8_bits;
        let wants_exact_curves = is_wanted(Family::Curves) && !has_exact_bins;
        Ok(Self {
            arguments,
            families: families.into_iter().collect(),
            wants_curves: is_wanted(Family::Curves),
            wants_exact_curves,
            labels: paired.labels,
            has_8_bits,
            sorts: wants_exact_curves || arguments.choice().is_some(),
            threshold: arguments.threshold,
            bins,
            shown,
            cutoffs: cutoffs(arguments),
            thresholds: thresholds.transpose()?.unwrap_or_default(),
            propensities,
            is_weighted: paired.weight_range.is_some(),
            weight_exponent: arguments
                .input
                .weight_exponent
                .unwrap_or(paired.weight_range.unwrap_or_default().exponent()),
        })
    }

    pub fn options(&self, families: Families) -> Options<'_> {
        let Arguments {
            measuring,
            predict_top,
            ..
        } = self.arguments;
        let mut options = Options::new()
            .families(families)
            .convention(measuring.convention)
            .ties(measuring.ties)
            .zero_division(measuring.zero_division)
            .missing_truth(self.allows_missing_truth())
            .weighted(self.is_weighted)
            .weight_exponent(self.weight_exponent)
            .logits(self.arguments.logits)
            .beta(measuring.beta);
        options.decision = match (self.threshold, predict_top) {
            (_, Some(k)) if self.thresholds.is_empty() => Decision::Top(*k),
            (_, Some(k)) => Decision::TopWithThresholds(*k, &self.thresholds),
            (Some(threshold), _) => Decision::Threshold(threshold),
            _ if self.thresholds.is_empty() => options.decision,
            _ => Decision::Thresholds(&self.thresholds),
        };
        options.epsilon = measuring.epsilon.unwrap_or(options.epsilon);
        (options.scale, options.zero_point) = (self.arguments.scale, self.arguments.zero_point);
        if let Some(bins) = self.bins.filter(|_| families.contains(Family::Curves)) {
            options = options.bins(bins);
        }
        if families.contains(Family::TopK) {
            options = options
                .cutoffs(&self.cutoffs)
                .propensities(&self.propensities);
        }
        options
    }

    /// For totals of some of the rows: every family but the curves and these.
    pub fn options_without(&self, left_out: &[Family]) -> Options<'_> {
        let is_kept = |it: &Family| {
            self.families.contains(*it) && *it != Family::Curves && !left_out.contains(it)
        };
        let mut kept: Vec<_> = Family::ALL.iter().copied().filter(is_kept).collect();
        if kept.iter().all(|&family| family == Family::StandardErrors) {
            kept.push(Family::Five);
        }
        self.options(kept.into_iter().collect())
    }

    /// For the curves of some of the rows, if there are bins.
    pub fn curve_options(&self) -> Option<Options<'_>> {
        let options = self.options(Family::Curves.into());
        let options = if self.has_8_bits {
            options.bins(256)
        } else {
            options
        };
        self.families.contains(Family::Curves).then_some(options)
    }

    /// How many groups with totals of these options an interval may have. It does not depend on
    /// the model, so that two models' groups pair up.
    pub fn groups(&self, options: &Options) -> Result<usize> {
        let options = self.options(options.families).decision(Decision::Top(1));
        Ok(affordable_groups(
            Evaluator::words(self.labels, &options)?.saturating_mul(8),
        ))
    }

    pub fn has_logits(&self) -> bool {
        self.arguments.logits
    }

    pub fn has_default_threshold(&self) -> bool {
        let arguments = self.arguments;
        self.threshold.is_none()
            && self.thresholds.is_empty()
            && arguments.predict_top.is_none()
            && arguments.choice().is_none()
    }

    /// The k of a top k that no threshold cuts short.
    pub fn predict_top(&self) -> Option<u32> {
        self.arguments
            .predict_top
            .filter(|_| self.thresholds.is_empty())
    }

    pub fn allows_missing_truth(&self) -> bool {
        !self.arguments.input.complete_truth
    }

    pub fn sort_bytes(&self) -> usize {
        // Within this, the kept rows and their indices fit the library's 32-bit counts.
        const MOST: u64 = 16 << 30;
        let bytes = self.arguments.measuring.sort_memory.min(MOST);
        bytes.try_into().unwrap_or(usize::MAX)
    }

    /// The families whose tie range is reported, if there are any.
    pub fn tie_families(&self) -> Option<Families> {
        let report = &self.arguments.report;
        let is_reported =
            |family| report.lists_every_metric() || self.shown.families.contains(family);
        let ranked = [Family::Five, Family::Ranking, Family::TopK].into_iter();
        let ranked: Vec<_> = ranked
            .filter(|&family| self.families.contains(family) && is_reported(family))
            .collect();
        (self.arguments.scores.is_some() && !ranked.is_empty())
            .then(|| ranked.into_iter().collect())
    }
}

fn affordable_bins(labels: usize, weighted: bool) -> Option<u32> {
    let bin_bytes = labels * if weighted { 48 } else { 16 };
    let mut halved = (0..4).map(|halvings| DEFAULT_BINS >> halvings);
    halved.find(|&bins| bin_bytes.saturating_mul(bins as usize) <= HISTOGRAM_BYTES)
}

fn propensities(arguments: &Arguments, paired: &Paired) -> Result<Vec<f64>> {
    let measuring = &arguments.measuring;
    if let Some(path) = &measuring.propensities {
        let values = per_label::read_values(path, &arguments.input.reading, paired)?;
        return match values
            .iter()
            .position(|&value| !OptionField::Propensities.accepts(value))
        {
            None => Ok(values),
            Some(label) => {
                let problem = format!(
                    "expected propensities from 2^-20 to 1, found {} for label {label}; are they inverses?",
                    values[label]
                );
                Err(Failure::in_file(path.display(), problem))
            }
        };
    }
    let Some(path) = &measuring.propensities_from else {
        return Ok(Vec::new());
    };
    let (counts, rows) = per_label::count_labels(
        path,
        arguments.input.truth_format,
        &arguments.input.reading,
        paired,
    )?;
    let mut values = vec![0.0; counts.len()];
    match estimate_propensities(
        &counts,
        rows,
        measuring.propensity_a,
        measuring.propensity_b,
        &mut values,
    ) {
        Ok(()) => Ok(values),
        Err(_) => Err(Failure::in_file(
            path.display(),
            "it takes 3 rows to estimate propensities",
        )),
    }
}
