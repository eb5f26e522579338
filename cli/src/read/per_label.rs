//! Files that say something of each label: thresholds, propensities, or a training set's counts.

use std::path::Path;

use super::{
    cell::{Role, text},
    lines::Chunk,
    matrix::Matrix,
    names::{find_all, is_counting},
    options::{Form, ReadOptions},
    paired::Paired,
    pairing::select_by_name,
    records::Request,
    roles::{Kind, Known},
    source::Source,
    values::Numbers,
};
use crate::failure::{Result, counted};

fn open(source: &Source, request: Request, paired: &Paired) -> Result<Matrix> {
    let known = Known {
        names: paired.names.as_deref(),
        are_stated: true,
        ..Known::default()
    };
    Matrix::open(source, request, known)
}

fn match_names(matrix: &mut Matrix, paired: &Paired, is_choice: bool) -> Result<()> {
    match &paired.names {
        Some(names) if matrix.decoder.roles.label_names().is_some() => {
            select_by_name(&mut matrix.decoder, names, "the truth", is_choice)
        }
        _ => Ok(()),
    }
}

/// A number for each label: in one row, perhaps below their names, or in one column, perhaps
/// beside them.
pub fn read_values(path: &Path, options: &ReadOptions, paired: &Paired) -> Result<Vec<f64>> {
    let source = Source::open_once(path)?;
    let options = ReadOptions {
        decimal: options.decimal,
        encoding: options.encoding,
        id_column: vec!["label".into()],
        ..ReadOptions::default()
    };
    let mut matrix = open(&source, Request::new(Role::Numbers, &options), paired)?;
    let columns = matrix.decoder.labels.unwrap_or(0);
    if columns > 1 {
        match_names(&mut matrix, paired, false)?;
    }
    let Matrix {
        mut reader,
        decoder,
    } = matrix;
    let mut rows = Chunk::default();
    while rows.lines.len() * columns.max(1) <= paired.labels && reader.append(&mut rows)? {}
    let values = match decoder.decode(&rows)?.values {
        Numbers::F64(values)
            if values.len() == paired.labels && (columns == 1 || columns == paired.labels) =>
        {
            values
        }
        _ => {
            let wanted = counted(paired.labels, "number");
            return Err(source.failure(format!(
                "expected {wanted} in one row or one column: one for each label"
            )));
        }
    };
    let Some(known) = paired.names.as_deref().filter(|_| columns == 1) else {
        return Ok(values);
    };
    // Any column beside the numbers may name them. One that merely counts says nothing.
    let mut absent = None;
    let mut places = [Kind::Text, Kind::Id]
        .map(|kind| decoder.roles.places(kind))
        .concat();
    places.sort_by_key(|&place| decoder.roles.columns[place].counts_rows);
    for place in places {
        let cells = rows
            .rows()
            .map(|row| Ok(text(&decoder.format.cell(&decoder.file, row, place)?).into_owned()));
        let cells = cells.collect::<Result<Vec<_>>>()?;
        let names: Vec<_> = cells.iter().map(String::as_str).collect();
        for spelling in known
            .spellings
            .iter()
            .filter(|_| absent.is_none() || !is_counting(&names))
            .collect::<Vec<_>>()
        {
            let found = find_all(spelling, &names);
            match found.iter().position(Option::is_none) {
                None => return Ok(found.into_iter().flatten().map(|row| values[row]).collect()),
                Some(label) if !is_counting(&names) => absent = absent.or(Some(&spelling[label])),
                Some(_) => {}
            }
        }
    }
    match absent {
        Some(name) => Err(source.failure(format!("expected one row for the label '{name}'"))),
        None => Ok(values),
    }
}

/// How many rows of a truth file have each label, and how many rows it has.
pub fn count_labels(
    path: &Path,
    form: Form,
    options: &ReadOptions,
    paired: &Paired,
) -> Result<(Vec<u64>, u64)> {
    let source = Source::open_once(path)?;
    let form = if form == Form::Long { form } else { Form::Auto };
    let mut matrix = open(
        &source,
        Request {
            form,
            ..Request::new(Role::Truth, options)
        },
        paired,
    )?;
    match_names(&mut matrix, paired, options.labels.is_some())?;
    // Training rows may have labels that the test rows lack.
    (matrix.decoder.names, matrix.decoder.ignores_unknown_names) =
        (paired.names.clone(), paired.names.is_some());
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
