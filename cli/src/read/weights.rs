//! Opens the rows' weights: a file of them, or the instance weights of an ARFF truth.

use labelmeter::WeightRange;

use super::{
    cell::Role,
    decoder::Decoder,
    format::{Format, arff::may_have_weight},
    matrix::Matrix,
    options::{Form, ReadOptions},
    records::Request,
    roles::Known,
    source::Source,
    values::Numbers,
};
use crate::failure::{Result, note};

/// The weights, unread, and their range. `None` if there are none.
pub fn open(
    file: Option<&Source>,
    truth_file: &Source,
    truth: &Decoder,
    options: &ReadOptions,
) -> Result<Option<(Matrix, WeightRange)>> {
    let request = Request {
        form: Form::Table,
        ..Request::new(Role::Weights, options)
    };
    let known = Known {
        labels: Some(1),
        ids: &truth.roles.id_names(),
        ..Known::default()
    };
    let open_instances = || -> Result<Matrix> {
        let mut matrix = Matrix::open(truth_file, request, known)?;
        // These are the truth's own rows, so there is nothing to match or to note.
        matrix.decoder.roles.columns.clear();
        matrix.decoder.reads_instance_weights = true;
        Ok(matrix)
    };
    let has_instance_weights =
        matches!(truth.format, Format::Arff(_)) && has_any(open_instances()?)?;
    let open = || match file {
        Some(source) if has_instance_weights => Err(source.failure(format_args!(
            "{} has instance weights too; give the weights in one place",
            truth.file
        ))),
        Some(source) => one_column(source, Matrix::open(source, request, known)?),
        None => open_instances(),
    };
    if file.is_none() && !has_instance_weights {
        return Ok(None);
    } else if file.is_none() {
        note(format_args!(
            "{}: its instance weights are applied",
            truth.file
        ));
    }
    let mut range = WeightRange::default();
    open()?.for_each_chunk(|_, cells| {
        if let Numbers::F64(weights) = cells.values {
            range = range.join(WeightRange::of(&weights));
        }
    })?;
    Ok(Some((open()?, range)))
}

fn has_any(mut instances: Matrix) -> Result<bool> {
    let mut found = false;
    instances.for_each_record(|decoder, row| {
        if let Format::Arff(arff) = &decoder.format
            && !found
            && may_have_weight(row.1)
        {
            found = arff
                .for_each_cell(&decoder.file, row, |_| false, |_, _| Ok(()))?
                .is_some();
        }
        Ok(())
    })?;
    Ok(found)
}

fn one_column(source: &Source, matrix: Matrix) -> Result<Matrix> {
    match matrix.decoder.labels {
        Some(1) => Ok(matrix),
        columns => Err(source.failure(format!(
            "expected one column of weights, found {}; name any ids with --id-column, or pass --decimal comma",
            columns.unwrap_or(0)
        ))),
    }
}
