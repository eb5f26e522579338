//! Files that say something of each label: thresholds, propensities, or a training set's counts.

use std::path::Path;

use super::{
    cell::Role,
    columns::Kind,
    detector::Expected,
    matrix::{Matrix, Request},
    names::{find_all, is_counting},
    options::{Header, ReadOptions, TextForm},
    paired::Paired,
    pairing::select_by_name,
    source::{Source, decode},
    values::Numbers,
};
use crate::{
    failure::{Result, counted},
    output::table::FORMULA_SIGNS,
};

fn open(source: &Source, role: Role, options: &ReadOptions, paired: &Paired) -> Result<Matrix> {
    let names = paired.names.as_deref();
    let request = Request {
        role,
        form: TextForm::Auto,
        options,
        names: names.filter(|_| role == Role::Truth),
        bfloat16: false,
    };
    Matrix::open(
        source,
        request,
        &Expected {
            names,
            ..Expected::default()
        },
    )
}

fn match_names(matrix: &mut Matrix, paired: &Paired, is_choice: bool) -> Result<()> {
    match &paired.names {
        Some(names) if matrix.decoder.has_names() => {
            select_by_name(&mut matrix.decoder, names, "the truth", is_choice)
        }
        _ => Ok(()),
    }
}

/// A number for each label: in one row, perhaps below their names, or in one column, perhaps
/// beside them.
pub fn read_values(path: &Path, options: &ReadOptions, paired: &Paired) -> Result<Vec<f64>> {
    let source = Source::open(path)?;
    let options = ReadOptions {
        header: Header::Auto,
        decimal: options.decimal,
        id_column: vec!["label".into()],
        ..ReadOptions::default()
    };
    let mut matrix = open(&source, Role::Numbers, &options, paired)?;
    let columns = matrix.decoder.labels.unwrap_or(0);
    if columns > 1 {
        match_names(&mut matrix, paired, false)?;
    } else if let Some(&place) = matrix.decoder.places(Kind::Id).first() {
        matrix.decoder.keep_id(place);
    }
    let (mut values, mut row_names) = (Vec::new(), Vec::<String>::new());
    matrix.for_each_chunk(|_, cells| {
        if let Numbers::F64(numbers) = cells.values
            && values.len() <= paired.labels
        {
            values.extend(numbers);
            let ids = cells.ids.iter().flat_map(|ids| ids.rows());
            row_names.extend(ids.map(|(_, name)| decode(name).into()));
        }
    })?;
    if values.len() != paired.labels || (columns != 1 && columns != paired.labels) {
        let wanted = counted(paired.labels, "number");
        return Err(source.failure(format!(
            "expected {wanted} in one row or one column: one for each label"
        )));
    }
    // CSV output puts a quote before a name that a spreadsheet would take for a formula.
    let row_names = row_names.iter().map(|name| {
        name.strip_prefix('\'')
            .filter(|rest| rest.starts_with(FORMULA_SIGNS))
            .unwrap_or(name)
    });
    let row_names: Vec<_> = row_names.collect();
    let names = paired.names.as_deref().unwrap_or_default();
    let found = find_all(names, &row_names);
    match found.iter().position(Option::is_none) {
        None if !names.is_empty() => {
            Ok(found.into_iter().flatten().map(|row| values[row]).collect())
        }
        // Rows that are unnamed, or merely numbered, are in the labels' order.
        Some(absent) if !is_counting(&row_names) => Err(source.failure(format!(
            "expected one row for the label '{}'",
            names[absent]
        ))),
        _ => Ok(values),
    }
}

/// How many rows of a truth file have each label, and how many rows it has.
pub fn count_labels(
    path: &Path,
    options: &ReadOptions,
    paired: &Paired,
) -> Result<(Vec<u64>, u64)> {
    let source = Source::open(path)?;
    let mut matrix = open(&source, Role::Truth, options, paired)?;
    match_names(&mut matrix, paired, options.labels.is_some())?;
    let labels = *matrix.decoder.labels.get_or_insert(paired.labels);
    if labels != paired.labels {
        return Err(source.failure(format!(
            "it has {}, but the truth has {}",
            counted(labels, "label"),
            paired.labels
        )));
    }
    let (mut counts, mut all_rows) = (vec![0; labels], 0);
    matrix.for_each_chunk(|rows, cells| {
        all_rows += rows as u64;
        match (cells.lists, cells.values) {
            (Some(lists), _) => lists
                .labels
                .iter()
                .for_each(|&label| counts[label as usize] += 1),
            (None, Numbers::U8(truth)) => {
                let cells = (0..labels).cycle().zip(truth);
                cells.for_each(|(label, cell)| counts[label] += u64::from(cell == 1));
            }
            _ => {}
        }
    })?;
    Ok((counts, all_rows))
}
