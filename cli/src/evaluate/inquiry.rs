//! What a pass over the rows finds out beyond one evaluator's totals.

use labelmeter::{Families, Hierarchy, Metric};

use super::{
    arguments::Arguments,
    rows::{RowRequest, RowUse},
    setup::Setup,
};
use crate::{
    failure::{Failure, Result, note},
    read::{grouping::Grouping, hierarchy, paired::Paired},
    report::key::Key,
};

/// Each thread has a count for every pair of labels.
const MAX_CONFUSED_LABELS: usize = 2048;

/// The level of the intervals on a web page.
const DEFAULT_LEVEL: f64 = 0.95;

#[derive(Default)]
pub struct Inquiry<'a> {
    /// That of the intervals.
    pub level: Option<f64>,
    pub cluster: Option<Grouping>,
    pub by: Option<Grouping>,
    pub rows: Option<RowRequest<'a>>,
    /// Whether any ids name the rows, and not their groups.
    pub has_ids: bool,
    pub has_confusions: bool,
    pub hierarchy: Option<Hierarchy<Vec<u64>>>,
    /// The families whose tie range is reported.
    pub tie_families: Option<Families>,
}

impl<'a> Inquiry<'a> {
    /// `paired_rows` is given if the model is one of two.
    pub fn new(
        arguments: &Arguments,
        paired: &Paired,
        setup: &Setup,
        paired_rows: Option<RowRequest<'a>>,
    ) -> Result<Self> {
        let (measuring, report) = (&arguments.measuring, &arguments.report);
        let (has_page, labels) = (report.report.is_some(), paired.labels);
        if arguments.confusions && labels > MAX_CONFUSED_LABELS {
            return Err(Failure::Data(format!(
                "--confusions takes at most {MAX_CONFUSED_LABELS} labels, and there are {labels}"
            )));
        }
        let grouping = |flag, column: &Option<String>| {
            column
                .as_deref()
                .map(|column| Grouping::new(paired, flag, column))
                .transpose()
        };
        let (names, reading) = (paired.names.as_deref(), &arguments.input.reading);
        let links = measuring.hierarchy.as_deref();
        let links = links.map(|path| hierarchy::read(path, labels, names, reading, note));
        let lists_every_row = arguments.per_row && (report.json || report.csv);
        let own_rows = (arguments.per_row || has_page).then(|| RowRequest {
            keys: row_keys(arguments, setup),
            purpose: if lists_every_row {
                RowUse::Every
            } else {
                RowUse::Worst
            },
        });
        let cluster = grouping("--cluster", &measuring.cluster)?;
        let by = grouping("--by", &arguments.by)?;
        Ok(Self {
            has_ids: !cluster
                .iter()
                .chain(&by)
                .any(|it| it.is_taken_for_ids(paired)),
            level: arguments.interval.or(has_page.then_some(DEFAULT_LEVEL)),
            cluster,
            by,
            has_confusions: arguments.confusions || (has_page && labels <= MAX_CONFUSED_LABELS),
            hierarchy: links.transpose()?,
            tie_families: setup.tie_families().filter(|_| paired_rows.is_none()),
            rows: paired_rows.or(own_rows),
        })
    }

    /// Whether curves are wanted of some of the rows, which must then be kept.
    pub fn needs_rows(&self, setup: &Setup) -> bool {
        setup.wants_curves && (self.level.is_some() || self.by.is_some())
    }
}

/// What tells how bad a row is.
pub fn leading_row_key(has_scores: bool) -> Key {
    if has_scores {
        Metric::AveragePrecision
    } else {
        Metric::SamplesF1
    }
    .into()
}

/// The leading one, F1, and those of the table of metrics.
fn row_keys(arguments: &Arguments, setup: &Setup) -> Vec<Key> {
    let has_scores = arguments.scores.is_some();
    let (mut keys, shown) = (vec![leading_row_key(has_scores)], setup.shown.families);
    let is_shown = |it: &Metric| it.has_row_values() && shown.contains(it.family());
    let metrics = Metric::ALL.iter().copied().filter(is_shown);
    let metrics = [Metric::SamplesF1].into_iter().chain(metrics);
    for key in Key::all(metrics, &setup.options(shown)) {
        if !keys.contains(&key) && (has_scores || !key.needs_scores()) {
            keys.push(key);
        }
    }
    keys
}
