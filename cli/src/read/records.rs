//! Opens a file as plain records: tells its format, and takes a sample of it.

use std::path::PathBuf;

use super::{
    cell::Role,
    format::{
        Format,
        arff::{self, Arff},
        dialect, fasttext,
        json::{self, Json},
        lists::{self, Lists},
        npy, parquet,
    },
    lines::{Chunk, Lines},
    options::{Form, ReadOptions},
    rows::{Blanks, RowReader},
    sample::{Row, Sample},
    source::Source,
};
use crate::failure::{Failure, Result};

/// What to read a file as.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub role: Role,
    pub form: Form,
    pub options: &'a ReadOptions,
    /// Whether a line such as `1,5` may be one number.
    pub may_be_one_number: bool,
    pub bfloat16: bool,
}

impl<'a> Request<'a> {
    pub fn new(role: Role, options: &'a ReadOptions) -> Self {
        Self {
            role,
            form: Form::Auto,
            options,
            may_be_one_number: matches!(role, Role::Weights | Role::Numbers),
            bfloat16: false,
        }
    }
}

pub struct Records<'a> {
    pub file: String,
    pub path: PathBuf,
    pub request: Request<'a>,
    pub format: Format,
    /// Lists and fastText have each line in one cell, and `.npy` has no sample.
    pub sample: Sample,
    pub reader: RowReader,
}

impl<'a> Records<'a> {
    pub fn open(source: &Source, request: Request<'a>) -> Result<Self> {
        let (file, content) = (source.name(), source.content()?);
        let (format, reader, sample) = if content.start.starts_with(npy::MAGIC) {
            let (array, rows) = npy::open(&file, content, request.bfloat16)?;
            (Format::Npy(array), RowReader::Npy(rows), Sample::default())
        } else if content
            .start
            .strip_prefix(parquet::MAGIC)
            .is_some_and(|rest| {
                rest.first()
                    .is_some_and(|byte| matches!(byte, 0x15 | 0x19 | 0x26))
            })
        {
            let seekable = content.into_file().and_then(|file| file.try_clone());
            let (layout, rows, sample) =
                parquet::open(&file, seekable.map_err(|error| source.failure(error))?)?;
            (
                Format::Parquet(layout),
                RowReader::Parquet(rows.into()),
                sample,
            )
        } else {
            let text = content
                .text(request.options.encoding)
                .map_err(|problem| source.failure(problem))?;
            open_text(Lines::new(file.clone(), text), request)?
        };
        let fits = match request.form {
            Form::Lists => !matches!(format, Format::Json(_) | Format::Parquet(_)),
            Form::Auto | Form::Table => true,
            Form::Long => matches!(
                format,
                Format::Table(_) | Format::Json(_) | Format::Parquet(_)
            ),
        };
        if !fits {
            return Err(source.failure("its format cannot have the form that the flags give it"));
        }
        Ok(Self {
            file,
            path: source.path().into(),
            request,
            format,
            sample,
            reader,
        })
    }
}

fn open_text(mut lines: Lines, request: Request) -> Result<(Format, RowReader, Sample)> {
    let Request {
        role,
        form,
        options,
        ..
    } = request;
    let plain = lines.sample()?;
    let first = plain.rows().next().map_or(&[][..], |(_, text)| text);
    if first.contains(&0) {
        return Err(Failure::in_file(
            &lines.file,
            "it is neither text, Parquet nor a .npy array",
        ));
    } else if json::begins(first) || json::are_lists(&plain) {
        let (json, sample) = Json::open(&lines.file, &plain)?;
        return Ok((
            Format::Json(json),
            RowReader::Table {
                lines,
                blanks: Blanks::None,
            },
            sample,
        ));
    } else if arff::begins(&plain) {
        let arff = Arff::read(&mut lines)?;
        let sample = whole_lines(&lines.sample()?, arff::is_comment);
        return Ok((Format::Arff(arff), RowReader::Arff(lines), sample));
    } else if form == Form::Auto && fasttext::begins(&plain) {
        let reader = RowReader::Lists {
            lines,
            promised: None,
        };
        return Ok((Format::FastText, reader, whole_lines(&plain, |_| false)));
    }
    // Lists have one column, so a flag that counts on to another one means a table.
    let names_later_column =
        options.label_column.iter().any(|it| it != "1") && first.contains(&b'\t');
    if form == Form::Lists
        || (form == Form::Auto && !names_later_column && lists::begins(&plain, role))
    {
        let first_label = options.first_label.unwrap_or(0).into();
        let lists = Lists::read(&mut lines, &plain, role, first_label)?;
        let (promised, sample) = (
            lists.claimed.map(|claim| claim.rows),
            whole_lines(&lines.sample()?, lists::is_comment),
        );
        return Ok((
            Format::Lists(lists),
            RowReader::Lists { lines, promised },
            sample,
        ));
    }
    let (separator, sample) =
        dialect::sample(&mut lines, &plain, request.may_be_one_number, options)?;
    Ok((
        Format::Table(separator),
        RowReader::Table {
            lines,
            blanks: Blanks::None,
        },
        sample,
    ))
}

fn whole_lines(lines: &Chunk, is_comment: fn(&[u8]) -> bool) -> Sample {
    let rows = lines.rows().filter(|(_, text)| !is_comment(text));
    let rows = rows.map(|(line, text)| Row {
        line,
        is_comment: false,
        cells: vec![text.into()],
    });
    Sample {
        declared: None,
        width: 1,
        rows: rows.collect(),
    }
}
