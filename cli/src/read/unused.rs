//! Says which flags of reading no file gave a use.

use super::{
    decoder::Decoder,
    format::Format,
    options::{Header, ReadOptions},
    roles::Items,
};
use crate::failure::{Failure, Result, note};

pub fn check(options: &ReadOptions, decoders: &[&Decoder]) -> Result<()> {
    let any = |test: &dyn Fn(&Decoder) -> bool| decoders.iter().any(|decoder| test(decoder));
    let is_used = |value: &String| {
        any(&|decoder| {
            decoder
                .roles
                .columns
                .iter()
                .any(|column| column.flag.as_ref() == Some(value))
        })
    };
    if let Some(value) = options.label_column.iter().find(|value| !is_used(value)) {
        return Err(Failure::Data(format!(
            "--label-column {value} names no column that lists labels"
        )));
    }
    for (flag, values) in [
        ("--id-column", &options.id_column),
        ("--ignore-column", &options.ignore_column),
    ] {
        for value in values.iter().filter(|value| !is_used(value)) {
            note(format_args!(
                "{flag} {value} has no effect: no file has such a column"
            ));
        }
    }
    let has_table = any(&|decoder| matches!(decoder.format, Format::Table(_)));
    let has_text = any(&|decoder| !matches!(decoder.format, Format::Npy(_) | Format::Parquet(_)));
    let has_cells =
        any(&|decoder| decoder.is_wide() || decoder.roles.listing.is_some_and(|it| it.is_long));
    let has_list_column = any(&|decoder| decoder.roles.listing.is_some_and(|it| !it.is_long));
    let has_dense_truth = decoders
        .first()
        .is_some_and(|truth| !truth.lists(Items::Names) && !truth.lists(Items::Indices));
    for (flag, is_given, has_use, what) in [
        (
            "--header",
            options.header != Header::Auto,
            has_table,
            "is a table of text",
        ),
        (
            "--delimiter",
            options.delimiter.is_some(),
            has_table,
            "is a table of text",
        ),
        (
            "--decimal",
            options.decimal.is_some(),
            has_table,
            "is a table of text",
        ),
        (
            "--encoding",
            options.encoding.is_some(),
            has_text || options.labels.is_some(),
            "is text",
        ),
        (
            "--blank",
            options.blank.is_some(),
            has_cells,
            "has a cell for each label",
        ),
        (
            "--missing",
            options.missing.is_some(),
            has_dense_truth,
            "has a truth cell for each label",
        ),
        (
            "--label-separator",
            options.label_separator.is_some(),
            has_list_column,
            "has a column of labels",
        ),
        (
            "--first-label",
            options.first_label.is_some(),
            any(&|decoder| decoder.lists(Items::Indices)),
            "lists indices",
        ),
    ] {
        note_unless(has_use || !is_given, flag, what);
    }
    Ok(())
}

/// `what` is what some file would have to be or do.
pub fn note_unless(has_use: bool, flag: &str, what: &str) {
    if !has_use {
        note(format_args!("{flag} has no effect: no file {what}"));
    }
}
