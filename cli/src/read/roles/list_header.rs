//! Finds the header of a table that lists its labels, in which names and data are both text.

use super::{evidence::Evidence, identifiers::is_id_name};
use crate::{
    failure::{Failure, Result},
    read::{
        cell::{Role, is_letter, is_value, is_whole},
        names::loose,
        options::Header,
        sample::{Row, column},
        tags::{Splitter, inside},
    },
};

const ANY_LABELS: [&str; 12] = [
    "label",
    "labels",
    "tag",
    "tags",
    "class",
    "classes",
    "categories",
    "genres",
    "topics",
    "term",
    "findinglabels",
    "positivelabels",
];
const TRUTH: [&str; 7] = [
    "truth",
    "target",
    "targets",
    "gold",
    "truelabels",
    "ytrue",
    "groundtruth",
];
const PREDICTIONS: [&str; 7] = [
    "prediction",
    "predictions",
    "predicted",
    "pred",
    "preds",
    "predictedlabels",
    "ypred",
];
const SCORES: [&str; 9] = [
    "score",
    "scores",
    "prob",
    "probs",
    "probability",
    "probabilities",
    "confidence",
    "logits",
    "yscore",
];

/// Whether a column of this name is meant for just this role.
pub fn is_named_for(role: Role, name: &str) -> bool {
    let names: &[&str] = match role {
        Role::Predictions => &PREDICTIONS,
        _ if role.is_scores() => &SCORES,
        _ => &TRUTH,
    };
    names.contains(&loose(name).as_str())
}

pub fn is_label_heading(name: &str) -> bool {
    [&ANY_LABELS[..], &TRUTH, &PREDICTIONS]
        .concat()
        .contains(&loose(name).as_str())
}

fn is_usual_heading(name: &str) -> bool {
    is_id_name(name) && !name.contains(|it: char| it.is_ascii_digit()) || is_label_heading(name)
}

impl Evidence<'_> {
    pub fn splitter(&self) -> Splitter<'_> {
        Splitter {
            separator: self.options.label_separator,
            has_scores: self.role.is_scores(),
            names: self.known.words(),
        }
    }

    /// The words that a cell lists.
    pub fn words(&self, cell: &[u8]) -> Vec<Vec<u8>> {
        let tags = self.splitter().split(cell).unwrap_or_default();
        tags.into_iter().map(|tag| tag.word.into()).collect()
    }

    pub fn is_known(&self, word: &[u8]) -> bool {
        self.known
            .words()
            .is_some_and(|names| names.find(word).is_some())
    }

    /// The first row that has all cells and is neither a comment nor a title padded to that width.
    pub fn first_full_row(&self) -> usize {
        const MOST_TITLES: usize = 8;
        let rows = self.sample.rows.iter().enumerate();
        let mut full =
            rows.filter(|(_, row)| !row.is_comment && row.cells.len() == self.sample.width);
        let is_header = |(_, row): &(usize, &Row)| {
            self.sample.declared.is_none()
                && row
                    .names()
                    .iter()
                    .filter(|name| is_usual_heading(name))
                    .count()
                    > 1
        };
        let header = full.clone().take(MOST_TITLES).find(is_header);
        header.or(full.next()).map_or(0, |(index, _)| index)
    }

    /// The row that may be the header: the first full one, or a comment of its width above it.
    pub fn heading_rows(&self) -> impl Iterator<Item = usize> {
        let first = self.first_full_row();
        let fits = |&index: &usize| {
            self.sample
                .rows
                .get(index)
                .is_some_and(|row| row.cells.len() == self.sample.width)
        };
        [Some(first), first.checked_sub(1)]
            .into_iter()
            .flatten()
            .filter(fits)
    }

    /// The places of the header and of the first row of data, given the column of labels.
    pub fn list_header(&self, place: usize) -> Result<(Option<usize>, usize)> {
        let (first, options) = (self.first_full_row(), self.options);
        let flags = [
            &options.label_column,
            &options.id_column,
            &options.ignore_column,
        ];
        let is_flagged = |name: &String| {
            !is_whole(name.as_bytes())
                && !name.is_empty()
                && flags.iter().any(|flag| flag.contains(name))
        };
        let flagged = self
            .heading_rows()
            .find(|&index| self.sample.rows[index].names().iter().any(is_flagged));
        let header = match options.header {
            Header::No => None,
            _ if flagged.is_some() => flagged,
            Header::Auto if !self.is_heading(first, place)? => self.heading_rows().nth(1),
            _ => Some(first),
        };
        Ok((header, header.map_or(first, |header| header + 1)))
    }

    fn is_heading(&self, index: usize, place: usize) -> Result<bool> {
        let (row, below) = (&self.sample.rows[index], self.sample.body(index + 1));
        let (names, words) = (row.names(), self.words(&row.cells[place]));
        let is_plain = |cell: &[u8]| {
            inside(cell).is_some()
                || self
                    .words(cell)
                    .iter()
                    .all(|word| is_value(word) && !is_letter(word))
        };
        let plain_columns = (0..self.sample.width).filter(|&place| {
            let cells = column(&below, place);
            cells.iter().any(|cell| !cell.is_empty()) && cells.iter().all(|cell| is_plain(cell))
        });
        let mut over_plain = plain_columns
            .map(|place| &row.cells[place])
            .filter(|cell| !cell.is_empty());
        let has_digits = |cell: &Vec<u8>| cell.iter().any(u8::is_ascii_digit);
        let recurs = |word: &Vec<u8>| {
            below
                .iter()
                .any(|row| self.words(&row.cells[place]).contains(word))
        };
        if words
            .iter()
            .any(|word| !is_whole(word) && self.is_known(word))
        {
            Ok(false)
        } else if let Some(cell) = over_plain.next() {
            // pandas calls the index nothing, and a series 0.
            Ok(!is_plain(cell) || names == ["", "0"])
        } else if names.iter().any(|name| is_usual_heading(name)) && !words.iter().any(recurs) {
            Ok(true)
        } else if words.len() != 1 && !row.cells[place].contains(&b' ')
            || words.iter().any(recurs)
            || row.cells.iter().any(has_digits)
        {
            Ok(false)
        } else if self.known.words().is_some()
            || below.iter().all(|row| has_digits(&row.cells[0])) && !below.is_empty()
        {
            self.note(format_args!(
                "line {} is read as the header; if it is data, pass --header no",
                row.line
            ));
            Ok(true)
        } else {
            Err(Failure::in_line(
                self.file,
                row.line,
                "this may be a header or a row of data; pass --header yes or --header no",
            ))
        }
    }
}
