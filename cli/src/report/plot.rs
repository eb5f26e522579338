//! The plots of the web page.

use labelmeter::Metric::{
    self, LabelAp, LabelPrecision, LabelRecall, LabelSpecificity, MicroPrecision, MicroRecall,
    MicroSpecificity,
};

use super::{
    labels::{FEW_RELEVANT, Frequency},
    results::Results,
};
use crate::output::{
    chart::{Axis, Chart, Line},
    html::escape,
    table::rounded,
};

/// As many as the style sheet has.
const COLOURS: usize = 8;

/// A browser copes with this many dots.
pub const MAX_DOTS: usize = 2000;

/// The precision-recall and ROC plots, and their legend. Of many labels in `worst_first`, they show
/// a few from each end.
pub fn curves(results: &Results, worst_first: &[usize]) -> String {
    let (labels, selection) = match worst_first.len() {
        ..=COLOURS => (worst_first.to_vec(), ""),
        count => (
            [&worst_first[..3], &worst_first[count - 3..]].concat(),
            " Beside all cells together are the three worst labels and the three best.",
        ),
    };
    let mut curves = vec![(None, "all".to_owned(), "all cells together".into())];
    for (colour, &label) in labels.iter().enumerate() {
        curves.push((Some(label), format!("c{colour}"), results.label_name(label)));
    }

    let mut precisions = Chart::new(Axis::unit("recall"), Axis::unit("precision"));
    let mut roc = Chart::new(
        Axis::unit("false positive rate"),
        Axis::unit("true positive rate"),
    );
    roc.diagonal("chance");
    for (label, class, name) in curves.iter().rev() {
        let (mut steps, mut slopes, mut recalled) = (Line::default(), Line::default(), 0.0);
        slopes.to(0.0, 0.0);
        results.for_each_point(*label, |point| {
            if let Some(recall) = point.recall.filter(|&recall| recall > recalled) {
                // The steps whose area is the average precision.
                steps.to(recalled, point.precision);
                steps.to(recall, point.precision);
                recalled = recall;
            }
            if let Some((x, y)) = point.false_positive_rate.zip(point.recall) {
                slopes.to(x, y);
            }
        });
        precisions.line(&steps, class, name);
        roc.line(&slopes, class, name);

        let rate = |of_label: Metric, of_all: Metric| match label {
            Some(label) => results.label_value(of_label, *label),
            None => results.evaluator.value(of_all).ok(),
        };
        let (recall, name) = (
            rate(LabelRecall, MicroRecall),
            format!("{name}, as predicted"),
        );
        let precision = rate(LabelPrecision, MicroPrecision);
        // Without a hit, the predictions lie on no precision-recall curve.
        if let Some(point) = recall.filter(|&it| it > 0.0).zip(precision) {
            precisions.dot(point, 5.0, class, &name);
        }
        if let Some((specificity, recall)) = rate(LabelSpecificity, MicroSpecificity).zip(recall) {
            roc.dot((1.0 - specificity, recall), 5.0, class, &name);
        }
    }
    let legend = curves
        .iter()
        .map(|(_, class, name)| format!("<li class={class}>{}</li>", escape(name)));
    format!(
        "<div class=plots>\n{}{}</div>\n<ul class=legend>{}</ul>\n",
        precisions.figure(
            "Precision and recall",
            &format!("A dot marks the threshold in use.{selection}")
        ),
        roc.figure("ROC", "The diagonal is chance."),
        legend.collect::<String>()
    )
}

/// Each label's AP against its frequency.
pub fn against_frequency(results: &Results, frequencies: &[Frequency]) -> String {
    let labels = frequencies
        .iter()
        .enumerate()
        .filter(|(_, it)| it.chance > 0.0);
    let least = labels.clone().map(|(_, it)| it.chance).fold(1.0, f64::min);
    let step = labels.clone().count().div_ceil(MAX_DOTS).max(1);
    let name = "share of rows that have the label";
    let x = if least < 0.05 {
        Axis::logarithmic(name, least)
    } else {
        Axis::unit(name)
    };
    let mut chart = Chart::new(x, Axis::unit("average precision"));
    let chance = (0..=50).map(|step| chart.x.value_at(f64::from(step) / 50.0));
    chart.line(&Line::through(chance.map(|it| (it, it))), "guide", "chance");
    for (label, frequency) in labels.step_by(step) {
        if let Some(ap) = results.label_value(LabelAp, label) {
            let name = format!(
                "{}: AP {}, chance {}",
                results.label_name(label),
                rounded(ap),
                rounded(frequency.chance)
            );
            let class = if frequency.is_rare { "rare" } else { "label" };
            chart.dot((frequency.chance, ap), 4.0, class, &name);
        }
    }
    let which = if step == 1 {
        "each label".into()
    } else {
        format!("one label in {step}")
    };
    let caption = format!(
        "A dot for {which}, hollow with under {FEW_RELEVANT} relevant rows. The dashed line is chance."
    );
    chart.figure("Each label's AP and frequency", &caption)
}

/// Empty unless the scores are probabilities.
pub fn reliability(results: &Results) -> String {
    let bins = results.evaluator.reliability().into_iter().flatten();
    let bins: Vec<_> = bins.collect();
    if bins.is_empty() {
        return String::new();
    }
    let mut chart = Chart::new(
        Axis::unit("predicted probability"),
        Axis::unit("share that is relevant"),
    );
    chart.diagonal("calibrated");
    let points = bins.iter().map(|bin| (bin.probability, bin.frequency));
    chart.line(&Line::through(points.clone()), "label", "the model");
    for (point, bin) in points.zip(&bins) {
        let name = format!("{:.2}% of the cells", 100.0 * bin.share);
        chart.dot(point, 2.5 + 12.0 * bin.share.sqrt(), "label", &name);
    }
    let error = results
        .evaluator
        .value(Metric::CalibrationError)
        .map_or(String::new(), rounded);
    let caption = format!(
        "Below the diagonal, the probabilities are too high. A larger dot holds more cells. The calibration error is {error}."
    );
    chart.figure("Calibration", &caption)
}
