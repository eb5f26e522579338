//! What is known of a table while its roles are settled. The files beside this one each add the
//! questions that they answer.

use std::{
    cell::{OnceCell, RefCell},
    collections::HashSet,
    fmt::Display,
};

use super::outcome::Kind;
use crate::{
    failure::Failure,
    read::{
        cell::{Role, is_letter, is_missing, is_value},
        names::{is_counting, loose},
        options::{Form, ReadOptions},
        sample::{Row, Sample},
        vocabulary::Vocabulary,
    },
};

/// What `--labels`, the other file or the model says of a file.
#[derive(Clone, Copy, Default)]
pub struct Known<'a> {
    pub names: Option<&'a Vocabulary>,
    /// The names of the other file's columns, which this file's words may be. They say nothing of
    /// its header, since that file may be the one that is misread.
    pub offered: Option<&'a Vocabulary>,
    /// Whether `names` pick an ARFF file's labels.
    pub are_stated: bool,
    pub labels: Option<usize>,
    /// The names of the truth's ids.
    pub ids: &'a [String],
    /// The truth's first row, where that may as well be pandas' header.
    pub doubtful_row: Option<&'a [String]>,
    /// Whether every file of the job is lists of indices.
    pub is_beside_lists: bool,
    pub features: Option<&'a Features>,
    /// How many labels may follow them, in a file without names.
    pub labels_after_features: Option<usize>,
}

impl<'a> Known<'a> {
    /// What listed words are looked up in.
    pub fn words(&self) -> Option<&'a Vocabulary> {
        self.names.or(self.offered)
    }
}

/// The features that training had.
pub struct Features {
    pub names: Vocabulary,
    pub are_nominal: Vec<bool>,
    /// Whether their names are only their places.
    pub are_numbered: bool,
    /// Each name with a nominal value that would otherwise pass for missing, such as NA.
    missing_like: HashSet<(usize, Vec<u8>)>,
}

impl Features {
    /// From each one's name, and its values if it is nominal.
    pub fn new(features: impl Iterator<Item = (String, Option<Vec<String>>)>) -> Self {
        let (mut names, mut are_nominal, mut missing_like) =
            (Vec::new(), Vec::new(), HashSet::new());
        for (place, (name, values)) in features.enumerate() {
            names.push(name);
            are_nominal.push(values.is_some());
            let values = values.into_iter().flatten().map(String::into_bytes);
            missing_like.extend(
                values
                    .filter(|value| is_missing(value))
                    .map(|value| (place, value)),
            );
        }
        let are_numbered = is_counting(&names);
        let names = Vocabulary::of(if are_numbered { Vec::new() } else { names });
        Self {
            names,
            are_nominal,
            are_numbered,
            missing_like,
        }
    }

    /// Whether a cell that reads as missing was one of a feature's values in training.
    pub fn has_value(&self, name: &str, cell: &[u8]) -> bool {
        self.names
            .find(name.as_bytes())
            .is_some_and(|place| self.missing_like.contains(&(place, cell.into())))
    }
}

pub struct Evidence<'a> {
    pub file: &'a str,
    pub role: Role,
    pub form: Form,
    pub options: &'a ReadOptions,
    pub known: Known<'a>,
    pub sample: &'a Sample,
    /// A table's.
    pub separator: Option<u8>,
    /// Whether each column holds mostly values.
    pub numeric: Vec<bool>,
    /// Asked of for every column, and so kept: a table may have millions.
    pub headings: OnceCell<Vec<Vec<String>>>,
    pub notes: RefCell<Vec<String>>,
}

impl Evidence<'_> {
    pub fn note(&self, message: impl Display) {
        self.notes
            .borrow_mut()
            .push(format!("{}: {message}", self.file));
    }

    pub fn failure(&self, problem: impl Display) -> Failure {
        Failure::in_file(self.file, problem)
    }

    /// Whether values outnumber text, where values belong.
    pub fn is_data(&self, row: &Row) -> bool {
        let fits = row.cells.len() == self.sample.width;
        // Y and N are names, unless other rows have them too.
        let has_letters = |row: &Row| row.cells.iter().any(|cell| is_letter(cell));
        let letters_are_values = has_letters(row)
            && self
                .sample
                .rows
                .iter()
                .any(|other| other.line != row.line && has_letters(other));
        let cells = row.cells.iter().enumerate();
        let cells =
            cells.filter(|(index, cell)| !cell.is_empty() && (!fits || self.numeric[*index]));
        let (values, texts): (Vec<_>, Vec<_>) =
            cells.partition(|(_, cell)| is_value(cell) && (letters_are_values || !is_letter(cell)));
        !row.is_comment && values.len() > texts.len()
    }

    /// How many of these are the names of known labels, or of the model's features.
    pub fn known_among(&self, names: &[String]) -> usize {
        let features = self
            .known
            .features
            .filter(|features| !features.are_numbered);
        let known = features
            .map(|features| &features.names)
            .or(self.known.words());
        let found = names.iter().filter_map(|name| known?.find(name.as_bytes()));
        found.collect::<HashSet<_>>().len()
    }

    pub fn is_known_id(&self, name: &str) -> bool {
        let mut ids = self.known.ids.iter();
        ids.any(|id| !id.is_empty() && loose(id) == loose(name))
    }

    /// The kind that a flag gives a column, and that flag's value. `name` is `None` without a
    /// header. A number counts there, unless the column plainly holds scores, and elsewhere only
    /// for text: it may be meant for the other file.
    pub fn stated(
        &self,
        place: usize,
        name: Option<&str>,
        cells: &[&[u8]],
    ) -> Option<(Kind, String)> {
        let is_it = |item: &&String| match name {
            Some(name) if *item == name => true,
            Some(_) if self.numeric[place] && self.form != Form::Long => false,
            _ => item.parse() == Ok(place + 1),
        };
        let is_score =
            |cell: &&[u8]| is_value(cell) && cell.contains(&b'.') && !cell.ends_with(b".0");
        let holds_scores = self.role.is_scores()
            && name.is_none()
            && self
                .known
                .labels
                .is_none_or(|labels| labels == self.sample.width)
            && cells.iter().any(is_score);
        let ignored = self
            .options
            .ignore_column
            .iter()
            .find(is_it)
            .map(|flag| (Kind::Ignored, flag.clone()));
        let id = self
            .options
            .id_column
            .iter()
            .find(is_it)
            .filter(|_| !holds_scores);
        ignored.or(id.map(|flag| (Kind::Id, flag.clone())))
    }
}

/// Whether each column holds mostly values.
pub fn numeric_columns(sample: &Sample) -> Vec<bool> {
    let mut lead = vec![0_isize; sample.width];
    let is_number = |cell: &Vec<u8>| is_value(cell) && !is_letter(cell);
    let rows = sample.body(0);
    // Rows of nothing but text are a title or a header, unless all rows are such.
    let has_numbers = rows.iter().any(|row| row.cells.iter().any(is_number));
    for row in rows {
        if !has_numbers || sample.declared.is_some() || row.cells.iter().any(|cell| is_value(cell))
        {
            let cells = lead.iter_mut().zip(&row.cells);
            for (lead, cell) in cells.filter(|(_, cell)| !cell.is_empty()) {
                *lead += if is_value(cell) { 1 } else { -1 };
            }
        }
    }
    lead.into_iter().map(|lead| lead >= 0).collect()
}

/// Keeps the places that pass a test, unless none does.
pub fn narrow(places: &mut Vec<usize>, test: &dyn Fn(usize) -> bool) {
    if places.iter().any(|&place| test(place)) {
        places.retain(|&place| test(place));
    }
}
