//! Each metric's value without each group of rows, from which the library makes intervals.

use labelmeter::{Family, MAX_GROUPS, SortedScores, affordable_groups, group_of};
use rayon::prelude::*;

use super::{
    batch::with_batch,
    division::{Divided, Part, Parts},
    kept::Sorted,
    marks::Marked,
};
use crate::{
    failure::{Result, counted},
    heap::allocate,
    report::{Results, findings::Replicates, key::Key, labels::bias, value_in},
};

/// With fewer groups, an interval holds the truth less often than its level says.
const FEW_GROUPS: usize = 30;

type Values = Vec<(Key, Vec<f64>)>;

pub struct Jackknife {
    pub level: f64,
    /// What is dealt to the groups.
    pub unit: &'static str,
    pub parts: Divided,
    pub kept: Option<Marked>,
}

impl Jackknife {
    pub fn curve_groups(&self, labels: usize) -> usize {
        let of_sorted = SortedScores::words_to_leave_out(labels, MAX_GROUPS);
        let of_sorted = of_sorted.map_or(2, |words| affordable_groups(8 * words / MAX_GROUPS));
        self.parts.curves.as_ref().map_or(of_sorted, Vec::len)
    }

    pub fn add_to(self, results: &mut Results, curve_groups: usize) -> Result<()> {
        let Self {
            level,
            unit,
            parts: Divided { rest, curves },
            kept,
        } = self;
        let is_curve = |key: &Key| key.family() == Some(Family::Curves);
        let (curve_keys, keys): (Vec<_>, Vec<_>) = results.keys().into_iter().partition(is_curve);
        let (labels, offered) = (results.evaluator.labels(), rest.len());
        let rest = with_rows(rest);
        let (groups, mut values) = (rest.len(), from_parts(rest, &keys)?);
        match (curves, kept, results.sorted(Family::Curves)) {
            (Some(parts), ..) => values.extend(from_parts(with_rows(parts), &curve_keys)?),
            (_, Some(kept), Some(mut sorted)) => {
                values.extend(from_sorted(
                    &mut sorted,
                    &kept,
                    labels,
                    curve_groups,
                    &curve_keys,
                )?);
            }
            _ => {}
        }

        let mut warnings = Vec::new();
        if groups < 2 {
            warnings.push(format!(
                "there are too few {unit}s for an interval, which takes at least 2"
            ));
        } else if groups < FEW_GROUPS.min(offered) {
            warnings.push(format!(
                "with only {}, the intervals are rough",
                counted(groups, unit)
            ));
        }
        for (which, count) in [("", offered), (" of ROC AUC and AP", curve_groups)] {
            if count < MAX_GROUPS && groups >= count && (which.is_empty() || !curve_keys.is_empty())
            {
                warnings.push(format!(
                    "to save memory, the intervals{which} rest on {count} groups of rows in place of {MAX_GROUPS}, and are wider"
                ));
            }
        }
        warnings.extend(bias(results).filter(|_| groups >= 2));
        results.findings.warnings.extend(warnings);
        results.findings.replicates = Some(Replicates {
            level,
            groups,
            values,
        });
        Ok(())
    }
}

fn with_rows(parts: Parts) -> Vec<Part> {
    parts
        .into_iter()
        .flatten()
        .filter(|part| part.evaluator.rows() > 0)
        .collect()
}

fn from_parts(parts: Vec<Part>, keys: &[Key]) -> Result<Values> {
    let Some(mut all) = parts.first().cloned() else {
        return Ok(Values::new());
    };
    for part in &parts[1..] {
        all.evaluator.merge(&part.evaluator)?;
        all.hierarchy.merge(&part.hierarchy);
    }
    let without = |part: Part| -> Result<Vec<f64>> {
        let mut rest = all.clone();
        rest.evaluator.subtract(&part.evaluator)?;
        rest.hierarchy.subtract(&part.hierarchy)?;
        let values = keys
            .iter()
            .map(|&key| value_in(&rest.evaluator, Some(&rest.hierarchy), key));
        Ok(values.map(|value| value.unwrap_or(f64::NAN)).collect())
    };
    let by_group: Vec<_> = parts.into_par_iter().map(without).collect::<Result<_>>()?;
    let of_key =
        |(index, &key): (usize, &Key)| (key, by_group.iter().map(|it| it[index]).collect());
    Ok(keys.iter().enumerate().map(of_key).collect())
}

fn from_sorted(
    sorted: &mut Sorted,
    (block, marks): &Marked,
    labels: usize,
    groups: usize,
    keys: &[Key],
) -> Result<Values> {
    let group_of_row: Vec<_> = marks
        .units
        .iter()
        .map(|&it| group_of(it, groups) as u8)
        .collect();
    let mut has_rows = vec![false; groups];
    for (row, &group) in group_of_row.iter().enumerate() {
        has_rows[usize::from(group)] |= block.weights.as_ref().is_none_or(|it| it[row] > 0.0);
    }
    let metrics: Vec<_> = keys
        .iter()
        .filter_map(|key| Some(key.question()?.0))
        .collect();
    let mut scratch = allocate(SortedScores::words_to_leave_out(labels, groups)?)?;
    let values: Vec<_> = with_batch!(block, batch => {
        sorted.leave_out(&batch, (&group_of_row, groups), &metrics, &mut scratch)?.collect()
    });
    let of_key = |(&key, values): (&Key, &[f64])| {
        let values = values.iter().zip(&has_rows).filter(|it| *it.1);
        (key, values.map(|it| *it.0).collect())
    };
    Ok(keys.iter().zip(values.chunks(groups)).map(of_key).collect())
}
