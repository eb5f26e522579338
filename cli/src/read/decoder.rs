//! Turns a chunk of one file's records into cells, on any thread.

use std::{borrow::Cow, sync::Arc};

use labelmeter::MAX_LABELS;

use super::{
    cell::{Decimal, Meaning, Role, is_missing, is_whole, shown, text, without_zero_fraction},
    fields::Fields,
    format::{Format, arff, fasttext, long},
    ids,
    lines::Chunk,
    roles::{Items, Kind, Listing, Roles},
    tags::{Splitter, Tag},
    values::{Decoded, Entries, Numbers},
    vocabulary::Vocabulary,
};
use crate::failure::{Failure, Result, counted, note};

pub struct Decoder {
    pub file: String,
    pub format: Format,
    pub roles: Roles,
    pub meaning: Meaning,
    /// How many labels the file has, unless it lists them and leaves that open.
    pub labels: Option<usize>,
    /// What listed names are looked up in.
    pub names: Option<Arc<Vocabulary>>,
    pub ignores_unknown_names: bool,
    pub first_label: usize,
    /// Whether the values are an ARFF file's instance weights.
    pub reads_instance_weights: bool,
    /// Each column's label.
    slots: Vec<Option<usize>>,
    /// The place from which the columns are just the labels, in order, if there is one.
    ordered_tail: Option<usize>,
}

impl Decoder {
    /// Every column of values is a label, until others are selected.
    pub fn new(
        file: String,
        format: Format,
        roles: Roles,
        meaning: Meaning,
        first_label: usize,
    ) -> Self {
        let mut decoder = Self {
            file,
            labels: label_count(&format, &roles),
            slots: vec![None; roles.columns.len()],
            format,
            roles,
            meaning,
            names: None,
            ignores_unknown_names: false,
            first_label,
            reads_instance_weights: false,
            ordered_tail: None,
        };
        if decoder.is_wide() {
            decoder.select_labels(&decoder.roles.places(Kind::Values));
        }
        decoder
    }

    /// Whether each label has a column of the file.
    pub fn is_wide(&self) -> bool {
        self.roles.listing.is_none() && !matches!(self.format, Format::Lists(_) | Format::Npy(_))
    }

    pub fn lists(&self, items: Items) -> bool {
        let of_format = matches!(self.format, Format::Lists(_)).then_some(Items::Indices);
        self.roles.listing.map(|it| it.items).or(of_format) == Some(items)
    }

    /// Makes these columns the labels, in this order, and skips the others.
    pub fn select_labels(&mut self, places: &[usize]) {
        self.slots.fill(None);
        for (label, &place) in places.iter().enumerate() {
            self.slots[place] = Some(label);
            self.roles.columns[place].kind = Kind::Values;
        }
        self.labels = Some(places.len());
        let is_tail = |&first: &usize| places.iter().copied().eq(first..self.slots.len());
        self.ordered_tail = places.first().copied().filter(is_tail);
    }

    pub fn label_at(&self, place: usize) -> Option<usize> {
        self.slots.get(place).copied().flatten()
    }

    /// The cells at `places` as one id.
    pub fn id<'a>(&self, row: (u64, &'a [u8]), places: &[usize]) -> Result<Cow<'a, [u8]>> {
        let is_long = self.roles.listing.is_some_and(|it| it.is_long);
        let record = if is_long {
            long::records(row.1).next().unwrap_or(row)
        } else {
            row
        };
        self.id_of_record(record, places)
    }

    pub fn id_of_record<'a>(
        &self,
        record: (u64, &'a [u8]),
        places: &[usize],
    ) -> Result<Cow<'a, [u8]>> {
        let part = |&place: &usize| {
            Ok(match self.format.cell(&self.file, record, place)? {
                Cow::Borrowed(cell) => ids::normal(cell),
                Cow::Owned(cell) => ids::normal(&cell).into_owned().into(),
            })
        };
        match places {
            [place] => part(place),
            // No normal id has a tab.
            _ => Ok(places
                .iter()
                .map(part)
                .collect::<Result<Vec<_>>>()?
                .join(&b'\t')
                .into()),
        }
    }

    pub fn decode(&self, chunk: &Chunk) -> Result<Decoded> {
        let (file, meaning) = (&self.file, &self.meaning);
        let values = match (&self.format, self.roles.listing) {
            (Format::Lists(lists), _) => {
                return lists.decode(file, chunk, self.labels.unwrap_or(MAX_LABELS), meaning);
            }
            (Format::Npy(array), _) => array.decode(file, chunk, meaning)?,
            (Format::Arff(arff), _) if self.reads_instance_weights => {
                let weight = |row: (u64, &[u8])| match arff::may_have_weight(row.1) {
                    true => Ok(arff
                        .for_each_cell(file, row, |_| false, |_, _| Ok(()))?
                        .unwrap_or(1.0)),
                    false => Ok(1.0),
                };
                Numbers::F64(chunk.rows().map(weight).collect::<Result<_>>()?)
            }
            (
                _,
                Some(Listing {
                    items: Items::Values(_),
                    ..
                }),
            ) if meaning.role.is_binary() => {
                Numbers::U8(self.vectors(chunk, |cell| meaning.binary(cell))?)
            }
            (
                _,
                Some(Listing {
                    items: Items::Values(_),
                    ..
                }),
            ) => Numbers::F64(self.vectors(chunk, |cell| meaning.real(cell))?),
            (_, Some(listing)) => return self.listed(chunk, listing.items),
            _ if meaning.role.is_binary() => {
                let plain = |text: &[u8]| match text.first() {
                    Some(digit @ (b'0' | b'1')) if meaning.is_plain_binary() => {
                        Some((digit - b'0', 1))
                    }
                    _ => None,
                };
                let all = |fields: &mut Fields, row: &mut [u8]| {
                    meaning.is_plain_binary() && fields.take_bits(row)
                };
                let stored = |number: f64| meaning.binary_number(number).ok();
                Numbers::U8(self.wide(chunk, all, plain, stored, |cell| meaning.binary(cell))?)
            }
            _ => {
                let has_points = meaning.decimal != Decimal::Comma;
                let plain = |text: &[u8]| {
                    fast_float2::parse_partial(text)
                        .ok()
                        .filter(|&(number, _)| has_points && meaning.accepts(number))
                };
                let stored = |number: f64| meaning.accepts(number).then_some(number);
                Numbers::F64(self.wide(
                    chunk,
                    |_, _| false,
                    plain,
                    stored,
                    |cell| meaning.real(cell),
                )?)
            }
        };
        Ok(Decoded::dense(values))
    }

    /// Decodes a column for each label. `parse` reads any cell. The rest are shortcuts that may
    /// decline: `all` for all labels of a line, `plain` for the usual cell in place, and `stored`
    /// for a number that needs no parsing.
    fn wide<T: Copy + Default>(
        &self,
        chunk: &Chunk,
        all: impl Fn(&mut Fields, &mut [T]) -> bool,
        plain: impl Fn(&[u8]) -> Option<(T, usize)>,
        stored: impl Fn(f64) -> Option<T>,
        parse: impl Fn(&[u8]) -> Result<T, String>,
    ) -> Result<Vec<T>> {
        let labels = self.labels.unwrap_or(0);
        let mut values = vec![T::default(); chunk.lines.len() * labels];
        for (index, (line, record)) in chunk.rows().enumerate() {
            let row = &mut values[index * labels..][..labels];
            let store = |row: &mut [T], place: usize, cell: &[u8]| {
                match self.slots[place] {
                    Some(label) => row[label] = parse(cell)?,
                    None => self.check_unused(place, cell)?,
                }
                Ok(())
            };
            let store_or_fail = |row: &mut [T], place: usize, cell: &[u8]| {
                store(row, place, cell).map_err(|problem| self.bad_cell(line, place, problem))
            };
            match &self.format {
                Format::Table(separator) => {
                    let mut fields = Fields::new(record, *separator);
                    for (place, &slot) in self.slots.iter().enumerate() {
                        if self.ordered_tail == Some(place) && all(&mut fields, row) {
                            break;
                        } else if let Some(label) = slot
                            && let Some(value) = fields.take_plain(&plain)
                        {
                            row[label] = value;
                        } else if let Some(cell) = fields.next() {
                            store_or_fail(row, place, &cell)?;
                        } else if self.roles.columns[place].kind != Kind::Empty {
                            return Err(self.bad_width(line, place));
                        }
                    }
                    if fields.next().is_some() {
                        return Err(self.bad_width(line, self.slots.len() + 1 + fields.count()));
                    }
                }
                Format::Parquet(parquet) => {
                    for (place, label) in self
                        .slots
                        .iter()
                        .enumerate()
                        .filter_map(|(place, slot)| Some((place, (*slot)?)))
                    {
                        match parquet.number(record, place).and_then(&stored) {
                            Some(value) => row[label] = value,
                            None => store_or_fail(row, place, &parquet.cell(record, place))?,
                        }
                    }
                }
                Format::Arff(arff) => {
                    let wanted = |place: usize| self.slots[place].is_some();
                    arff.for_each_cell(&self.file, (line, record), wanted, |place, word| {
                        store(row, place, &word.text)
                    })?;
                }
                _ => {
                    for (place, cell) in self.cells((line, record))?.iter().enumerate() {
                        store_or_fail(row, place, cell)?;
                    }
                }
            }
        }
        Ok(values)
    }

    /// All cells of a record.
    pub fn cells<'a>(&self, record: (u64, &'a [u8])) -> Result<Vec<Cow<'a, [u8]>>> {
        let (mut cells, columns) = (self.format.cells(&self.file, record)?, &self.roles.columns);
        let mut absent = columns.iter().skip(cells.len());
        if cells.len() > columns.len() || absent.any(|column| column.kind != Kind::Empty) {
            return Err(self.bad_width(record.0, cells.len()));
        }
        cells.resize(columns.len(), Cow::default());
        for (place, cell) in cells.iter().enumerate() {
            self.check_unused(place, cell)
                .map_err(|problem| self.bad_cell(record.0, place, problem))?;
        }
        Ok(cells)
    }

    fn check_unused(&self, place: usize, cell: &[u8]) -> Result<(), String> {
        if self.roles.columns[place].kind == Kind::Empty && !cell.is_empty() {
            return Err(format!(
                "expected an empty cell, as in the first rows, found {}",
                shown(cell)
            ));
        }
        Ok(())
    }

    /// Calls `visit` with each item that a row lists.
    pub fn for_each_tag(
        &self,
        row: (u64, &[u8]),
        mut visit: impl FnMut(Tag) -> Result<(), String>,
    ) -> Result<()> {
        let Some(Listing {
            place,
            values,
            separator,
            is_long,
            ..
        }) = self.roles.listing
        else {
            return Ok(());
        };
        let has_scores = self.meaning.role.is_scores();
        if matches!(self.format, Format::FastText) {
            let mut tags = fasttext::tags(row.1, has_scores).into_iter();
            return tags
                .try_for_each(visit)
                .map_err(|problem| Failure::in_line(&self.file, row.0, problem));
        } else if is_long {
            return long::records(row.1).try_for_each(|record| {
                let cells = self.cells(record)?;
                let tag = Tag {
                    word: (*cells[place]).into(),
                    value: values.map(|values| (*cells[values]).into()),
                };
                // An id without a label is a row that has none.
                let visited = if tag.word.is_empty() {
                    Ok(())
                } else {
                    visit(tag)
                };
                visited.map_err(|problem| Failure::in_line(&self.file, record.0, problem))
            });
        }
        let (cells, splitter) = (
            self.cells(row)?,
            Splitter {
                separator,
                has_scores,
                names: self.names.as_deref(),
            },
        );
        let mut visit_all = || {
            let mut tags = splitter.split(&cells[place])?;
            if let Some(values) = values {
                let scores = splitter.split(&cells[values])?;
                if scores.len() != tags.len() {
                    return Err(format!(
                        "it lists {} and {}",
                        counted(tags.len(), "label"),
                        counted(scores.len(), "score")
                    ));
                }
                tags.iter_mut()
                    .zip(scores)
                    .for_each(|(tag, score)| tag.value = Some(score.word));
            }
            tags.into_iter().try_for_each(&mut visit)
        };
        visit_all().map_err(|problem| self.bad_cell(row.0, place, problem))
    }

    /// Decodes lists that have a value for each label.
    fn vectors<T>(
        &self,
        chunk: &Chunk,
        parse: impl Fn(&[u8]) -> Result<T, String>,
    ) -> Result<Vec<T>> {
        let (mut values, labels) = (Vec::new(), self.labels.unwrap_or(0));
        for row in chunk.rows() {
            let start = values.len();
            self.for_each_tag(row, |tag| match tag.value {
                None => parse(&tag.word).map(|value| values.push(value)),
                Some(_) => Err("expected a list of numbers, as in the first rows".into()),
            })?;
            if values.len() - start != labels {
                let problem = format!(
                    "expected a list of {}, found {}",
                    counted(labels, "value"),
                    values.len() - start
                );
                return Err(Failure::in_line(&self.file, row.0, problem));
            }
        }
        Ok(values)
    }

    /// Decodes lists of names or indices.
    fn listed(&self, chunk: &Chunk, items: Items) -> Result<Decoded> {
        let has_scores = self.meaning.role.is_scores();
        let mut entries = Entries::new(has_scores);
        for row in chunk.rows() {
            self.for_each_tag(row, |tag| {
                let value = match &tag.value {
                    Some(value) => self.meaning.listed(value)?,
                    None if has_scores => return Err(format!("expected a label and its score, found {}; give labels alone with --predictions", shown(&tag.word))),
                    None => 1.0,
                };
                self.label(&tag.word, items).map(|label| label.into_iter().for_each(|label| entries.push(label, value)))
            })?;
            entries.end_row(true).map_err(|label| {
                let name = self.names.as_ref().map_or_else(
                    || (label + self.first_label).to_string(),
                    |names| names.names()[label].clone(),
                );
                Failure::in_line(
                    &self.file,
                    row.0,
                    format!("the row gives the label '{name}' two values"),
                )
            })?;
        }
        Ok(entries.finish())
    }

    /// `None` for a word that is no label, and is to be ignored.
    fn label(&self, word: &[u8], items: Items) -> Result<Option<usize>, String> {
        let labels = self.labels.unwrap_or(MAX_LABELS);
        let index = Some(without_zero_fraction(word)).filter(|word| is_whole(word));
        let index = index
            .and_then(|index| text(index).parse::<usize>().ok())
            .filter(|_| items == Items::Indices);
        let found = match index {
            Some(index) => index
                .checked_sub(self.first_label)
                .filter(|&label| label < labels),
            None => self.names.as_ref().and_then(|names| names.find(word)),
        };
        match index {
            _ if found.is_some() => Ok(found),
            // Leaving it out would hide that every other index is off by one.
            Some(index) if self.first_label == 0 && index == labels => Err(format!(
                "expected one of {}, counted from 0, found {index}; if they count from 1, pass --first-label 1",
                counted(labels, "label")
            )),
            _ if is_missing(word) && self.meaning.role == Role::Truth => Err(format!(
                "expected a label, found {}; a row without labels has an empty cell",
                shown(word)
            )),
            _ if self.ignores_unknown_names => {
                note(format_args!(
                    "{}: names that are no label are left out",
                    self.file
                ));
                Ok(None)
            }
            Some(index) => Err(format!(
                "expected one of {}, counted from {}, found {index}",
                counted(labels, "label"),
                self.first_label
            )),
            None if self.meaning.role == Role::Truth => Err(format!(
                "{} is no label; if it stands for none, pass --unknown-labels ignore",
                shown(word)
            )),
            None => Err(format!(
                "{} is no label; pass --unknown-labels count to hold it against the model, or --unknown-labels ignore",
                shown(word)
            )),
        }
    }

    pub(super) fn bad_cell(&self, line: u64, place: usize, problem: String) -> Failure {
        let problem = match self.roles.columns[place].name.as_str() {
            "" => problem,
            name => format!("{problem} (in '{name}')"),
        };
        match self.format {
            Format::Parquet(_) => {
                Failure::in_file(format_args!("{}, row {line}", self.file), problem)
            }
            Format::Json(_) => Failure::in_line(&self.file, line, problem),
            _ => Failure::in_cell(&self.file, line, place, problem),
        }
    }

    fn bad_width(&self, line: u64, found: usize) -> Failure {
        let width = self.slots.len();
        let problem = format!("expected {}, found {found}", counted(width, "cell"));
        Failure::in_cell(&self.file, line, found.min(width), problem)
    }
}

/// How many labels a file has by its own account.
pub fn label_count(format: &Format, roles: &Roles) -> Option<usize> {
    match (format, roles.listing.map(|it| it.items)) {
        (Format::Lists(lists), _) => lists.claimed.map(|claim| claim.labels),
        (Format::Npy(array), _) => Some(array.columns),
        (_, Some(Items::Values(labels))) => Some(labels),
        (_, Some(_)) => None,
        (_, None) => Some(roles.places(Kind::Values).len()),
    }
}
