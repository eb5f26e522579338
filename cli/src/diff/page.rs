//! The comparison as a web page.

use labelmeter::{Metric, Verdict};

use super::{
    comparison::{Change, Comparison},
    tables,
};
use crate::{
    output::{
        chart::{Axis, Chart},
        html,
        parts::{Card, cards, details, lead, paragraph, section, warnings},
        table::rounded,
    },
    report::{
        headline::{CARDS, HEADLINE, caption},
        labels::{FEW_RELEVANT, frequency},
        plot::MAX_DOTS,
    },
};

pub fn render(comparison: &Comparison, is_shown: impl Fn(&Change) -> bool, title: &str) -> String {
    let leading = HEADLINE
        .iter()
        .filter_map(|&(metric, _)| comparison.change(metric.into()));
    let leading: Vec<_> = leading
        .filter(|it| it.difference().is_some())
        .take(CARDS)
        .collect();
    let mut body: String = comparison.facts().iter().map(|it| paragraph(it)).collect();
    body += &lead(&summary(&leading));
    body += &cards(leading.iter().map(|change| card(change)));
    let heading = comparison.replicates().heading();
    body += &paragraph(&format!(
        "Each is B's value less A's, with its {heading}. A difference is clear if that interval does not hold 0."
    ));
    body += &warnings(&comparison.warnings);

    let (shown, others): (Vec<_>, Vec<_>) = comparison.changes.iter().partition(|it| is_shown(it));
    body += &section(
        "Metrics",
        "",
        &tables::metrics(comparison, shown.into_iter()),
    );
    if !others.is_empty() {
        let summary = format!("{} more metrics", others.len());
        body += &details(&summary, &tables::metrics(comparison, others.into_iter()));
    }
    let plots = comparison.label_metrics().into_iter();
    let plots: String = plots.map(|metric| plot(comparison, metric)).collect();
    if !plots.is_empty() {
        body += &format!("<h2>Labels</h2>\n<div class=plots>\n{plots}</div>\n");
    }
    for (noun, metric, table) in tables::losses(comparison) {
        body += &match table.rows.len() {
            0 => paragraph(&format!("No {noun} lost in {metric}.")),
            _ => section(
                &format!("The {noun}s that lost most in {metric}"),
                "",
                &table,
            ),
        };
    }
    html::page(title, &body)
}

fn summary(leading: &[&Change]) -> String {
    let sentence = |(verdict, start)| {
        let names = leading.iter().filter(|it| it.verdict == Some(verdict));
        let names: Vec<_> = names.map(|it| caption(it.key)).collect();
        let (last, others) = names.split_last()?;
        let and = if others.is_empty() { "" } else { " and " };
        Some(format!("{start} {}{and}{last}.", others.join(", ")))
    };
    let starts = [
        (Verdict::Worse, "B is worse in"),
        (Verdict::Better, "B is better in"),
        (Verdict::Unclear, "These rows show no clear difference in"),
        (Verdict::Same, "The models are the same in"),
    ];
    starts
        .into_iter()
        .filter_map(sentence)
        .collect::<Vec<_>>()
        .join(" ")
}

fn card(change: &Change) -> Card {
    let [difference, interval] = tables::figures(change);
    let [a, b] = change
        .values
        .map(|value| value.map(rounded).unwrap_or_default());
    Card {
        name: caption(change.key),
        value: difference,
        lines: vec![
            interval,
            format!("A {a}, B {b}"),
            tables::verdict(change).into(),
        ],
        class: match change.verdict {
            Some(Verdict::Worse) => "worse",
            Some(Verdict::Better) => "better",
            _ => "",
        },
    }
}

/// Each label's value in B against that in A.
fn plot(comparison: &Comparison, metric: Metric) -> String {
    let (name, model) = (
        if metric == Metric::LabelAp {
            "AP"
        } else {
            "F1"
        },
        &comparison.models[0],
    );
    let mut chart = Chart::new(
        Axis::unit(&format!("{name} of A")),
        Axis::unit(&format!("{name} of B")),
    );
    chart.diagonal("no change");
    let mut labels: Vec<_> = comparison.labels(metric).collect();
    let which = if labels.len() > MAX_DOTS {
        format!("the {MAX_DOTS} labels that changed most")
    } else {
        "each label".into()
    };
    let change = |(_, [a, b]): &(usize, [f64; 2])| (b - a).abs();
    labels.sort_by(|ours, theirs| change(theirs).total_cmp(&change(ours)));
    for &(label, [a, b]) in labels.iter().take(MAX_DOTS).rev() {
        let class = if frequency(model, label).is_rare {
            "rare"
        } else {
            "label"
        };
        let about = format!(
            "{}: A {}, B {}",
            model.label_name(label),
            rounded(a),
            rounded(b)
        );
        chart.dot((a, b), 4.0, class, &about);
    }
    let caption = format!(
        "A dot for {which}, hollow with under {FEW_RELEVANT} relevant rows. Below the diagonal, B is worse."
    );
    chart.figure(&format!("Each label's {name}"), &caption)
}
