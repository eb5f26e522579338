//! Reads another program's out-of-fold scores and predictions.

use std::{borrow::Cow, collections::HashMap, path::PathBuf, sync::Arc};

use crate::{
    failure::{Failure, Result, counted, note},
    read::{
        cell::{Role, shown},
        decoder::Decoder,
        ids,
        lines::Chunk,
        matrix::Matrix,
        options::ReadOptions,
        pairing::select_by_name,
        records::Request,
        roles::{Kind, Known},
        source::Source,
        values::{Decoded, Numbers},
        vocabulary::Vocabulary,
    },
};

/// A row of the table, and where its files are.
#[derive(Clone)]
pub struct Named {
    pub name: String,
    pub pattern: String,
}

impl Named {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let parts = text.split_once('=');
        let (name, pattern) = parts
            .filter(|(name, pattern)| !name.is_empty() && !pattern.is_empty())
            .ok_or("expected a name and a file, such as mine=scores.csv")?;
        Ok(Self {
            name: name.into(),
            pattern: pattern.into(),
        })
    }

    /// `repeat` counts from 0 here, and from 1 in the path.
    pub fn path(&self, set: &str, repeat: usize) -> PathBuf {
        let numbered = self.pattern.replace("{repeat}", &(repeat + 1).to_string());
        numbered.replace("{set}", set).into()
    }
}

/// What a file must cover.
pub struct Expected<'a> {
    pub labels: &'a [String],
    pub rows: usize,
    /// Each of the data's columns of ids: its name, and its cells.
    pub ids: &'a [(String, Vec<String>)],
    /// Each row's fold, in a cross-validation.
    pub folds: Option<&'a [usize]>,
}

impl Expected<'_> {
    /// A score for each label of each row, in the data's order.
    pub fn scores(&self, source: &Source) -> Result<Vec<f64>> {
        let (cells, places) = self.read(source, Role::Scores)?;
        let scores = match (cells.lists, cells.values) {
            (None, Numbers::F64(scores)) => scores,
            (None, Numbers::F32(scores)) => scores.into_iter().map(f64::from).collect(),
            _ => return Err(source.failure("expected a 32- or 64-bit float for every label")),
        };
        let width = self.labels.len();
        if let Some(cell) = scores.iter().position(|score| score.is_nan()) {
            return Err(source.failure(format!("its row {} has a NaN", cell / width + 1)));
        }
        Ok(rows_at(&scores, width, &places))
    }

    /// The same of predictions.
    pub fn predictions(&self, source: &Source) -> Result<Vec<u8>> {
        let (cells, places) = self.read(source, Role::Predictions)?;
        match (cells.lists, cells.values) {
            (None, Numbers::U8(sets)) => Ok(rows_at(&sets, self.labels.len(), &places)),
            _ => Err(source.failure("expected a 0 or a 1 for every label")),
        }
    }

    /// The file's cells, and the place in it of each of the data's rows.
    fn read(&self, source: &Source, role: Role) -> Result<(Decoded, Vec<usize>)> {
        let (names, options) = (Vocabulary::of(self.labels.into()), ReadOptions::default());
        let known = Known {
            names: Some(&names),
            are_stated: true,
            labels: Some(self.labels.len()),
            ..Known::default()
        };
        let Matrix {
            mut reader,
            mut decoder,
        } = Matrix::open(source, Request::new(role, &options), known)?;
        let [row_column, fold_column] = ["row", "fold"].map(|name| {
            let mut columns = decoder.roles.columns.iter();
            let place = columns.position(|column| column.name.eq_ignore_ascii_case(name));
            place.filter(|_| names.find(name.as_bytes()).is_none())
        });
        for place in row_column.into_iter().chain(fold_column) {
            decoder.roles.columns[place].kind = Kind::Ignored;
        }
        if decoder.is_wide() {
            decoder.select_labels(&decoder.roles.places(Kind::Values));
        }
        if decoder.roles.label_names().is_some() {
            select_by_name(&mut decoder, &names, "the data", true)?;
        }
        decoder.names = Some(Arc::new(names));
        let labels = *decoder.labels.get_or_insert(self.labels.len());
        let chunk = reader.read_rest()?;
        let counts = [
            ("label", labels, self.labels.len()),
            ("row", chunk.lines.len(), self.rows),
        ];
        if let Some((what, own, wanted)) = counts.into_iter().find(|it| it.1 != it.2) {
            let own = counted(own, what);
            return Err(source.failure(format!("it has {own}, and the data has {wanted}")));
        }
        let places = self.places(&decoder, &chunk, row_column)?;
        if let Some((column, folds)) = fold_column.zip(self.folds) {
            let stated = whole_numbers(&decoder, &chunk, column)?;
            if let Some(row) = (0..self.rows).find(|&row| stated[places[row]] != folds[row]) {
                let problem = format!(
                    "its fold is {}, but row {row} is in fold {} here; use the --folds, --split and --seed that made the folds",
                    stated[places[row]], folds[row]
                );
                let line = chunk.row(places[row]).0;
                return Err(Failure::in_line(&decoder.file, line, problem));
            }
        }
        Ok((decoder.decode(&chunk)?, places))
    }

    /// By the column `row`; or by the data's own ids; or by an id that numbers the rows, as pandas'
    /// index does; or in order.
    fn places(
        &self,
        decoder: &Decoder,
        chunk: &Chunk,
        row_column: Option<usize>,
    ) -> Result<Vec<usize>> {
        let by_number = |column| {
            let numbers = whole_numbers(decoder, chunk, column)?;
            let first = usize::from(!numbers.contains(&0));
            let rows = numbers.iter().map(|number| Some(number - first));
            self.invert(rows).map_err(|place| {
                let problem = format!("expected each row's number once, found {}", numbers[place]);
                Failure::in_line(&decoder.file, chunk.row(place).0, problem)
            })
        };
        let columns = decoder.roles.places(Kind::Id);
        if let Some(column) = row_column {
            return by_number(column);
        } else if let Some(places) = self.by_id(decoder, chunk, &columns)? {
            return Ok(places);
        }
        let numbered = columns.iter().find_map(|&column| by_number(column).ok());
        if numbered.is_none() && !columns.is_empty() {
            note(format!(
                "{}: its ids neither number the rows nor name the data's, so its rows are taken in order",
                decoder.file
            ));
        }
        Ok(numbered.unwrap_or_else(|| (0..self.rows).collect()))
    }

    /// `None` unless one of `columns` has the name of a column that tells the data's rows apart.
    fn by_id(
        &self,
        decoder: &Decoder,
        chunk: &Chunk,
        columns: &[usize],
    ) -> Result<Option<Vec<usize>>> {
        for (name, cells) in self.ids {
            let rows: HashMap<_, _> = cells
                .iter()
                .map(|id| ids::normal(id.as_bytes()))
                .zip(0..)
                .collect();
            let is_namesake = |&&column: &&usize| {
                decoder.roles.columns[column]
                    .name
                    .eq_ignore_ascii_case(name)
            };
            let Some(&column) = columns
                .iter()
                .find(is_namesake)
                .filter(|_| rows.len() == self.rows)
            else {
                continue;
            };
            let own = chunk.rows().map(|row| decoder.id(row, &[column]));
            let own: Vec<_> = own.collect::<Result<_>>()?;
            // pandas counts the rows of any new table in a column without a name.
            let is_counted = |(id, row): (&Cow<[u8]>, usize)| **id == *row.to_string().as_bytes();
            if name.is_empty() && own.iter().zip(0..).all(is_counted) {
                continue;
            }
            let places = self.invert(own.iter().map(|id| rows.get(&**id).copied()));
            return places.map(Some).map_err(|place| {
                let problem = format!(
                    "expected each of the data's ids once, found {}",
                    shown(&own[place])
                );
                Failure::in_line(&decoder.file, chunk.row(place).0, problem)
            });
        }
        Ok(None)
    }

    /// Each row's place, from the row at each place. Fails with the first place that names no new row.
    fn invert(&self, rows: impl Iterator<Item = Option<usize>>) -> Result<Vec<usize>, usize> {
        let mut places = vec![None; self.rows];
        for (place, row) in rows.enumerate() {
            let slot = row.and_then(|row| places.get_mut(row));
            *slot.filter(|it| it.is_none()).ok_or(place)? = Some(place);
        }
        Ok(places.into_iter().flatten().collect())
    }
}

fn whole_numbers(decoder: &Decoder, chunk: &Chunk, column: usize) -> Result<Vec<usize>> {
    let number = |row| {
        let cell = decoder.id(row, &[column])?;
        let number = str::from_utf8(&cell).ok().and_then(|it| it.parse().ok());
        number.ok_or_else(|| {
            let problem = format!("expected a whole number, found {}", shown(&cell));
            Failure::in_cell(&decoder.file, row.0, column, problem)
        })
    };
    chunk.rows().map(number).collect()
}

/// Some rows of a matrix, in this order.
pub fn rows_at<T: Copy>(cells: &[T], width: usize, rows: &[usize]) -> Vec<T> {
    let row = |&row: &usize| &cells[row * width..][..width];
    rows.iter().flat_map(row).copied().collect()
}
