//! Chooses thresholds, says which of them to distrust, and writes them.

use labelmeter::{Aim, Caveat};

use super::{kept::Sorted, setup::Setup};
use crate::{
    failure::{Result, counted},
    output::table::{Cell, Table},
    read::paired::Paired,
    report::Results,
};

/// A warning names this many labels.
const NAMED: usize = 20;

/// Puts the thresholds into `setup`, and returns the warnings.
pub fn choose(
    sorted: &mut Sorted,
    (aim, per_label): (Aim, bool),
    paired: &Paired,
    setup: &mut Setup,
) -> Result<Vec<String>> {
    let mut chosen = Vec::new();
    sorted.choose_thresholds(&aim, per_label, |it| chosen.push(it))?;
    if per_label {
        setup.thresholds = chosen.iter().map(|it| it.threshold).collect();
    } else {
        setup.threshold = Some(chosen[0].threshold);
    }

    let which = |caveat| {
        let labels: Vec<_> = (0..chosen.len())
            .filter(|&it| chosen[it].caveat == caveat)
            .collect();
        let names = labels
            .iter()
            .take(NAMED)
            .map(|&it| format!("'{}'", paired.label_name(it)));
        let names = names.collect::<Vec<_>>().join(", ");
        let more = if labels.len() > NAMED { ", ..." } else { "" };
        match labels.len() {
            0 => None,
            _ if !per_label => Some("all labels together".into()),
            count => Some(format!("{} ({names}{more})", counted(count, "label"))),
        }
    };
    let (goal, level, least) = (aim.goal, aim.level, aim.least_support);
    let advice = if per_label {
        "; for rare labels, pass --least-support 10"
    } else {
        ""
    };
    let warnings = [
        which(Caveat::Unreachable).filter(|_| level > 0.0).map(|it| {
            format!("no threshold reaches a {goal} of {level} for {it}, so nothing is predicted there")
        }),
        which(Caveat::Indiscriminate).map(|it| {
            format!("for {it}, the threshold predicts most rows, and over nine in ten of them wrongly{advice}")
        }),
        which(Caveat::Shared).map(|it| {
            format!("the threshold of all labels together serves {it} with a support below {least}")
        }),
    ];
    Ok(warnings.into_iter().flatten().collect())
}

/// In the form that `--thresholds` reads.
pub fn csv(results: &Results) -> String {
    let (one, each, _) = results.decision_parts();
    let mut table = Table::new(["label", "threshold"]);
    for label in 0..results.evaluator.labels() {
        let threshold = one.or(each.map(|each| each[label]));
        table.rows.push(vec![
            results.label_name(label).into(),
            Cell::Number(threshold),
        ]);
    }
    table.csv()
}
