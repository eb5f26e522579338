//! One file of rows, in whatever format: a reader of raw rows, and their decoder.

use super::{
    arff::{self, Arff, Type},
    cell::{Decimal, Meaning, Role},
    columns::{Column, Kind, is_id_name},
    decoder::{Decoder, Format},
    detector::Expected,
    layout::Layout,
    lines::{Chunk, Lines, is_blank},
    lists::{self, Lists},
    npy::{self, NpyRows},
    options::{ReadOptions, TextForm},
    source::Source,
};
use crate::failure::{Failure, Result};

pub struct Matrix {
    pub reader: RowReader,
    pub decoder: Decoder,
}

/// What to read a file as.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub role: Role,
    pub form: TextForm,
    pub options: &'a ReadOptions,
    /// The content of `--labels`.
    pub names: Option<&'a [String]>,
    pub bfloat16: bool,
}

pub enum RowReader {
    Table(Lines),
    Arff(Lines),
    /// With the number of rows that the file's first line still promises.
    Lists(Lines, Option<u64>),
    Npy(NpyRows),
}

impl Matrix {
    pub fn open(source: &Source, request: Request, expected: &Expected) -> Result<Self> {
        let Request { role, options, .. } = request;
        let (file, content) = (source.name(), source.content()?);
        let (reader, mut format) = if content.start.starts_with(npy::MAGIC) {
            let (array, rows) = npy::open(&file, content, request.bfloat16)?;
            (RowReader::Npy(rows), Format::Npy(array))
        } else {
            let text = content.text().map_err(|problem| source.failure(problem))?;
            open_text(Lines::new(file.clone(), text), request, expected)?
        };
        let (mut columns, mut labels, mut decimal) = (Vec::new(), None, Decimal::Point);
        match &mut format {
            Format::Table(layout) => {
                (columns, decimal) = (std::mem::take(&mut layout.columns), layout.decimal)
            }
            Format::Arff(arff) => columns = arff_columns(arff, source, request)?,
            Format::Lists(lists) => labels = lists.claimed.map(|claim| claim.labels),
            Format::Npy(array) => labels = Some(array.columns),
        }
        let meaning = Meaning::new(role, decimal, options.missing);
        let decoder = Decoder::new(file, format, meaning, columns, labels);
        Ok(Self { reader, decoder })
    }
}

fn open_text(
    mut lines: Lines,
    request: Request,
    expected: &Expected,
) -> Result<(RowReader, Format)> {
    let Request {
        role,
        options,
        form,
        ..
    } = request;
    let sample = lines.sample()?;
    if let Some((line, text)) = sample.rows().next() {
        if text.contains(&0) {
            return Err(Failure::in_file(
                &lines.file,
                "it is neither text nor a .npy array",
            ));
        } else if matches!(
            text,
            [b'[', b'[' | b'{' | b'0'..=b'9', ..] | [b'{', b'"', ..] | [b'[' | b'{']
        ) {
            return Err(Failure::in_line(
                &lines.file,
                line,
                "expected a table, found JSON or a printed array; save it as CSV or .npy",
            ));
        }
    }
    if arff::begins(&sample) {
        let arff = Arff::read(&mut lines)?;
        return Ok((RowReader::Arff(lines), Format::Arff(arff)));
    }
    if form == TextForm::Lists || (form == TextForm::Auto && lists::begins(&sample, role)) {
        let lists = Lists::read(
            &mut lines,
            &sample,
            role,
            options.first_label.unwrap_or(0).into(),
        )?;
        let rows = lists.claimed.map(|claim| claim.rows);
        return Ok((RowReader::Lists(lines, rows), Format::Lists(lists)));
    }
    lines.quoting = true;
    let sample = lines.sample()?;
    let layout = Layout::detect(&lines.file, &sample, role, options, expected)?;
    lines.skip_to(layout.first_data_line)?;
    Ok((RowReader::Table(lines), Format::Table(layout)))
}

fn arff_columns(arff: &Arff, source: &Source, request: Request) -> Result<Vec<Column>> {
    let labels = match request.role {
        Role::Weights | Role::Numbers => None,
        _ => arff.labels(source.path(), request.names)?,
    };
    let options = request.options;
    let mut columns = Vec::new();
    for (place, attribute) in arff.attributes.iter().enumerate() {
        let name = attribute.name.clone();
        let kind = match &labels {
            _ if options.ignore_column.contains(&name) => Kind::Ignored,
            Some(labels) if labels.binary_search(&place).is_ok() => Kind::Values,
            _ if options.id_column.contains(&name)
                || (is_id_name(&name) && !attribute.is_binary()) =>
            {
                Kind::Id
            }
            Some(_) if attribute.kind == Type::Text => Kind::Ignored,
            Some(_) => Kind::Feature,
            None if attribute.kind == Type::Text => Kind::Text,
            None if request.role != Role::Dataset
                && (attribute.is_binary() || !request.role.is_binary()) =>
            {
                Kind::Values
            }
            None => {
                let problem =
                    "nothing says which attributes are labels; pass Mulan's XML with --labels";
                return Err(source.failure(problem));
            }
        };
        columns.push(Column { name, kind });
    }
    if columns.is_empty() {
        return Err(source.failure("it has no @attribute"));
    }
    Ok(columns)
}

impl RowReader {
    /// Adds the next row to `chunk`, if there is one.
    pub fn append(&mut self, chunk: &mut Chunk) -> Result<bool> {
        let (lines, skips): (_, fn(&[u8]) -> bool) = match self {
            Self::Npy(rows) => return rows.append(chunk),
            Self::Table(lines) => (lines, is_blank),
            Self::Arff(lines) => (lines, |text| is_blank(text) || arff::is_comment(text)),
            Self::Lists(lines, Some(0)) => {
                (lines, |text| is_blank(text) || lists::is_comment(text))
            }
            // In lists, an empty line is a row without labels.
            Self::Lists(lines, _) => (lines, lists::is_comment),
        };
        let found = loop {
            match lines.next_line()? {
                Some((_, text)) if skips(text) => {}
                Some((line, text)) => {
                    chunk.push(line, text);
                    break true;
                }
                None => break false,
            }
        };
        if let Self::Lists(lines, Some(promised)) = self {
            if found != (*promised > 0) {
                let which = if found { "more" } else { "fewer" };
                return Err(Failure::in_file(
                    &lines.file,
                    format!("it has {which} rows than its first line claims"),
                ));
            }
            *promised -= u64::from(found);
        }
        Ok(found)
    }

    /// Counts the remaining rows, without blank lines at the end of lists.
    pub fn count_rest(&mut self, mut chunk: Chunk) -> Result<u64> {
        let (mut rows, mut blank) = (0, 0);
        while !chunk.lines.is_empty() || self.append(&mut chunk)? {
            blank += 1;
            if !matches!(self, Self::Lists(_, None)) || !is_blank(&chunk.bytes) {
                (rows, blank) = (rows + blank, 0);
            }
            chunk.truncate(0);
        }
        Ok(rows)
    }
}
