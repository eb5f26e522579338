//! The tables of metrics and of labels.

use labelmeter::{Family, Metric};

use super::results::{Reading, Results};
use crate::{
    failure::counted,
    output::table::{Cell, Table, range, rounded},
};

/// The columns of the table of labels that people read.
const LABEL_COLUMNS: [(&str, Metric); 8] = [
    ("tp", Metric::LabelTruePositives),
    ("fp", Metric::LabelFalsePositives),
    ("fn", Metric::LabelFalseNegatives),
    ("precision", Metric::LabelPrecision),
    ("recall", Metric::LabelRecall),
    ("f1", Metric::LabelF1),
    ("roc_auc", Metric::LabelRocAuc),
    ("ap", Metric::LabelAp),
];

pub fn summary<'a>(results: &Results, readings: impl Iterator<Item = &'a Reading>) -> Table {
    let has_errors = results.shown.families.contains(Family::StandardErrors);
    let mut table = Table::new([
        "metric",
        "value",
        "std error",
        "better",
        "left out",
        "tie range",
        "note",
    ]);
    for reading in readings {
        let error = reading.standard_error.filter(|_| has_errors).map(rounded);
        let left_out = (reading.left_out > 0).then(|| counted(reading.left_out, reading.unit));
        table.rows.push(vec![
            reading.name.as_str().into(),
            Cell::Number(reading.value),
            Cell::Figures(error.unwrap_or_default()),
            reading.metric.direction().name().into(),
            Cell::Figures(left_out.unwrap_or_default()),
            Cell::Figures(reading.tie_range.map(range).unwrap_or_default()),
            reading.remark.clone().unwrap_or_default().into(),
        ]);
    }
    table.drop_empty_columns();
    table
}

/// For programs: always the same columns.
pub fn every_metric(readings: &[Reading]) -> Table {
    let mut table = Table::new([
        "metric",
        "value",
        "standard_error",
        "better",
        "left_out",
        "tie_low",
        "tie_high",
        "bound_low",
        "bound_high",
    ]);
    for reading in readings {
        let bound = |end: usize| Cell::Number(reading.bounds.map(|bounds| bounds[end]));
        let tie_end = |end: usize| Cell::Number(reading.tie_range.map(|range| range[end]));
        table.rows.push(vec![
            reading.name.as_str().into(),
            Cell::Number(reading.value),
            Cell::Number(reading.standard_error),
            reading.metric.direction().name().into(),
            Cell::Count(reading.left_out as f64),
            tie_end(0),
            tie_end(1),
            bound(0),
            bound(1),
        ]);
    }
    table
}

/// A label's metric without the prefix that the context makes needless.
pub fn short_name(metric: Metric) -> &'static str {
    metric.name().trim_start_matches("label_")
}

pub fn per_label(results: &Results, labels: impl IntoIterator<Item = usize>) -> Table {
    let available = results.label_metrics();
    let columns = LABEL_COLUMNS
        .into_iter()
        .filter(|(_, metric)| available.contains(metric));
    label_table(results, labels, &columns.collect::<Vec<_>>())
}

pub fn every_label_metric(results: &Results) -> Table {
    let columns = results
        .label_metrics()
        .into_iter()
        .map(|metric| (short_name(metric), metric));
    label_table(
        results,
        0..results.evaluator.labels(),
        &columns.collect::<Vec<_>>(),
    )
}

fn label_table(
    results: &Results,
    labels: impl IntoIterator<Item = usize>,
    columns: &[(&str, Metric)],
) -> Table {
    let mut table = Table::new(
        ["label"]
            .into_iter()
            .chain(columns.iter().map(|&(name, _)| name)),
    );
    for label in labels {
        let cells = columns
            .iter()
            .map(|&(_, metric)| match results.label_value(metric, label) {
                Some(count) if is_count(metric) => Cell::Count(count),
                value => Cell::Number(value),
            });
        let name = results.label_name(label).into();
        table.rows.push([name].into_iter().chain(cells).collect());
    }
    table
}

fn is_count(metric: Metric) -> bool {
    ["_positives", "_negatives"]
        .iter()
        .any(|end| metric.name().ends_with(end))
}
