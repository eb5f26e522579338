//! Finds the column that lists each row's labels, and tells what its items are.

use std::collections::HashSet;

use super::{
    evidence::{Evidence, narrow},
    identifiers::is_id_name,
    list_header::{is_label_heading, is_named_for},
    outcome::{Items, Listing},
};
use crate::{
    failure::Result,
    read::{
        cell::{Role, is_binary, is_letter, is_value, is_whole, without_zero_fraction},
        names::{are_distinct, some_of},
        options::{Form, Header},
        sample::{Row, column},
        tags::{SEPARATORS, Tag, inside},
    },
};

impl Evidence<'_> {
    /// What each column may be called, before it is known whether there is a header.
    pub fn headings(&self) -> &[Vec<String>] {
        self.headings.get_or_init(|| match &self.sample.declared {
            Some(names) => vec![names.clone()],
            None if self.options.header == Header::No => Vec::new(),
            None => self
                .heading_rows()
                .map(|index| self.sample.rows[index].names())
                .collect(),
        })
    }

    pub fn is_headed(&self, place: usize, is_it: impl Fn(&str) -> bool) -> bool {
        self.headings()
            .iter()
            .filter_map(|names| names.get(place))
            .any(|name| is_it(name))
    }

    /// The rows that are data whether or not the first is a header.
    pub fn sure_rows(&self) -> Vec<&Row> {
        let mut rows = self.sample.body(self.first_full_row());
        let is_number = |cell: &Vec<u8>| is_value(cell) && !is_letter(cell);
        let is_data = |row: &&Row| self.form == Form::Long && row.cells.iter().any(is_number);
        if self.sample.declared.is_none() && rows.len() > 1 && !is_data(&rows[0]) {
            rows.remove(0);
        }
        rows
    }

    /// The value of `--label-column` that is meant for this file.
    pub fn label_flag(&self) -> Option<&String> {
        match self.role {
            Role::Truth | Role::Dataset | Role::Features => self.options.label_column.first(),
            _ => self.options.label_column.last(),
        }
    }

    pub fn flagged_place(&self) -> Option<usize> {
        let flag = self.label_flag()?;
        let named = self
            .headings()
            .iter()
            .find_map(|names| names.iter().position(|name| name == flag));
        named.or_else(|| {
            flag.parse::<usize>()
                .ok()?
                .checked_sub(1)
                .filter(|&place| place < self.sample.width)
        })
    }

    /// The column of labels, unless each label has its own.
    pub fn list_place(&self) -> Result<Option<usize>> {
        let rows = self.sure_rows();
        if rows.is_empty() || matches!(self.role, Role::Weights | Role::Numbers) {
            return Ok(None);
        }
        let is_cell = if self.role.is_scores() {
            is_value
        } else {
            is_binary
        };
        let is_plain = |place: usize| {
            column(&rows, place)
                .iter()
                .all(|cell| cell.is_empty() || is_cell(cell))
        };
        let is_free = |&place: &usize| {
            let cells = column(&rows, place);
            let is_stated = |name: &str| self.stated(place, Some(name), &cells).is_some();
            !self.is_headed(place, |name| {
                is_id_name(name) || self.is_known_id(name) || is_stated(name)
            }) && self.stated(place, None, &cells).is_none()
        };
        let (plain, others): (Vec<_>, Vec<_>) = (0..self.sample.width)
            .filter(is_free)
            .partition(|&place| is_plain(place));
        let plain = plain
            .into_iter()
            .filter(|&place| rows.iter().any(|row| !row.cells[place].is_empty()))
            .count();
        let is_wide = self.known.words().is_some_and(|known| {
            let labels = known.names().len();
            self.sample
                .declared
                .iter()
                .cloned()
                .chain(
                    self.sample
                        .rows
                        .iter()
                        .take(self.first_full_row() + 1)
                        .map(Row::names),
                )
                .any(|names| 2 * self.known_among(&names) > labels && plain >= labels)
        }) || (self
            .known
            .labels
            .or(self.known.offered.map(|names| names.names().len()))
            == Some(plain)
            && self.sample.declared.is_none());

        // One flag serves both files, so it passes over one that plainly has no such column.
        let holds_lists = |&place: &usize| match self.role {
            _ if self.role.is_scores() => self.holds_scores(&column(&rows, place)),
            Role::Predictions => !is_plain(place) && !is_wide || plain <= 1,
            _ => {
                !is_plain(place)
                    || plain <= 1
                    || self.is_headed(place, |name| {
                        Some(name) == self.label_flag().map(String::as_str)
                    })
            }
        };
        if let Some(place) = self.flagged_place().filter(holds_lists) {
            let is_rival = |&other: &usize| {
                other != place && self.is_headed(other, |name| is_named_for(self.role, name))
            };
            if self.role == Role::Predictions
                && self.options.label_column.len() == 1
                && others.iter().any(is_rival)
            {
                return Err(self.failure("it has a column of predictions beside the one that --label-column names; pass the flag twice, for the truth and then for the predictions"));
            }
            return Ok(Some(place));
        } else if is_wide || self.role == Role::Features {
            return Ok(None);
        }
        let is_table = self.sample.declared.is_none();
        let candidates = if self.role.is_scores() {
            others
                .into_iter()
                .filter(|&place| self.holds_scores(&column(&rows, place)))
                .collect()
        } else if self.role == Role::Dataset && (is_table || self.options.label_count.is_some()) {
            Vec::new()
        } else {
            self.label_candidates(&rows, others, plain > 0 && (is_table || plain > 1))
        };
        self.only_one(candidates)
    }

    /// Whether the cells are lists of numbers, or of names with numbers.
    fn holds_scores(&self, cells: &[&[u8]]) -> bool {
        let is_list = |cell: &&[u8]| {
            let tags = self.splitter().split(cell).unwrap_or_default();
            let are_numbers =
                inside(cell).is_some() || tags.len() > 1 && !is_value(cell) && cell.contains(&b'.');
            let is_score = |tag: &Tag| match &tag.value {
                Some(_) => inside(cell).is_some() || !is_whole(&tag.word) || cell.contains(&b'.'),
                None => are_numbers && is_value(&tag.word),
            };
            !tags.is_empty() && tags.iter().all(is_score)
        };
        let filled = cells
            .iter()
            .filter(|cell| !inside(cell).unwrap_or(cell).is_empty());
        2 * filled.clone().filter(|cell| is_list(cell)).count() > filled.count()
    }

    /// The columns with the best evidence. Beside columns of 0 and 1, only known names are any.
    fn label_candidates(
        &self,
        rows: &[&Row],
        mut places: Vec<usize>,
        has_bits: bool,
    ) -> Vec<usize> {
        let mostly = |place: usize, is_it: &dyn Fn(&[u8]) -> bool| {
            let cells = column(rows, place)
                .into_iter()
                .filter(|cell| !cell.is_empty());
            2 * cells.clone().filter(|cell| is_it(cell)).count() > cells.count()
        };
        let has_known = |cell: &[u8]| {
            let words = self.words(cell);
            2 * words
                .iter()
                .filter(|word| !is_value(word) && self.is_known(word))
                .count()
                >= words.len().max(1)
        };
        let is_printed = |cell: &[u8]| {
            inside(cell).is_some()
                && self
                    .words(cell)
                    .iter()
                    .all(|word| !is_value(word) || is_whole(without_zero_fraction(word)))
        };
        let is_last_of_two = |place: usize| {
            let lists_several = |cell: &[u8]| !is_value(cell) || cell.contains(&b',');
            self.sample.width <= 2
                && place + 1 == self.sample.width
                && column(rows, place).into_iter().any(lists_several)
                && !mostly(place, &|cell| is_value(cell) && cell.contains(&b'.'))
        };
        let tests: [&dyn Fn(usize) -> bool; 4] = [
            &|place| {
                !has_bits
                    && self.is_headed(place, |name| is_named_for(self.role, name))
                    && !mostly(place, &|cell| {
                        is_value(cell) && !is_whole(cell) && !cell.contains(&b',')
                    })
            },
            &|place| mostly(place, &has_known),
            &|place| !has_bits && self.is_headed(place, is_label_heading),
            &|place| !has_bits && mostly(place, &is_printed),
        ];
        let passes = |place: usize| tests.iter().any(|test| test(place));
        if !places.iter().any(|&place| passes(place)) {
            places.retain(|&place| !has_bits && is_last_of_two(place));
            return places;
        }
        places.retain(|&place| passes(place));
        // One file may hold the truth and the predictions.
        let is_predicted = |name: &str| is_named_for(Role::Predictions, name);
        narrow(&mut places, &|place| {
            self.role == Role::Predictions || !self.is_headed(place, is_predicted)
        });
        for test in tests {
            narrow(&mut places, test);
        }
        places
    }

    fn only_one(&self, mut places: Vec<usize>) -> Result<Option<usize>> {
        narrow(&mut places, &|place| {
            self.is_headed(place, |name| is_named_for(self.role, name))
        });
        if places.len() > 1 {
            let names = self
                .headings()
                .first()
                .filter(|_| self.sample.declared.is_some());
            let title = |&place: &usize| {
                names
                    .as_ref()
                    .map_or_else(|| (place + 1).to_string(), |names| names[place].clone())
            };
            return Err(self.failure(format_args!(
                "the columns {} may each list the labels; name one with --label-column",
                some_of(places.iter().map(title))
            )));
        }
        Ok(places.pop())
    }

    /// How the column at `place` lists labels.
    pub fn listing(&self, place: usize, body: &[&Row]) -> Result<Listing> {
        let cells = column(body, place);
        let bare: Vec<_> = cells.iter().filter(|cell| inside(cell).is_none()).collect();
        // Known names settle each cell. Without them, a space in a name must not split it.
        let in_any = |separator: &u8| bare.iter().any(|cell| cell.contains(separator));
        let detected = SEPARATORS
            .into_iter()
            .find(in_any)
            .filter(|_| self.known.words().is_none());
        let mut listing = Listing {
            items: Items::Names,
            place,
            values: None,
            separator: self.options.label_separator.or(detected),
            is_long: false,
        };
        let tags: Vec<_> = cells
            .iter()
            .map(|cell| self.splitter().split(cell).unwrap_or_default())
            .collect();
        let width = tags.iter().map(Vec::len).max().unwrap_or(0);
        let all = || tags.iter().flatten();
        let are_bare = all().all(|tag| tag.value.is_none());
        if self.role.is_scores() && are_bare {
            // Scores beside a list of their names, as a zero-shot classifier gives them.
            if let Some(names) = self.names_beside(place, body) {
                (listing.place, listing.values, listing.separator) = (names, Some(place), None);
                listing.items = self.items(&column(body, names));
            } else {
                listing.items = Items::Values(tags.first().map_or(0, Vec::len));
            }
            return Ok(listing);
        }
        let are_bits = are_bare
            && all().all(|tag| is_binary(&tag.word) && !self.is_named(&tag.word))
            && tags.iter().all(|row| row.len() == width);
        listing.items = if are_bits && (width > 1 || self.known.labels == Some(1)) {
            Items::Values(width)
        } else {
            self.items(&cells)
        };
        if detected == Some(b' ')
            && listing.items == Items::Names
            && self.options.label_separator.is_none()
        {
            if are_phrases(&cells) {
                return Err(self.failure("its spaces may separate labels or belong to names; pass --label-separator space or --label-separator '|'"));
            }
            self.note("spaces are taken to separate its labels; if names have spaces, pass --label-separator or --labels");
        }
        Ok(listing)
    }

    fn is_named(&self, word: &[u8]) -> bool {
        !is_whole(word) && self.is_known(word)
    }

    /// Whole numbers are indices, unless labels have such names.
    pub fn items(&self, cells: &[&[u8]]) -> Items {
        let mut words = cells.iter().flat_map(|cell| self.words(cell)).peekable();
        let are_numbers =
            words.peek().is_some() && words.all(|word| is_whole(without_zero_fraction(&word)));
        let are_names = self.options.first_label.is_none()
            && self
                .known
                .words()
                .is_some_and(|names| names.names_by_number());
        if are_numbers && !are_names {
            Items::Indices
        } else {
            Items::Names
        }
    }

    /// The column whose lists name the scores at `scores`.
    fn names_beside(&self, scores: usize, body: &[&Row]) -> Option<usize> {
        let names_them = |&place: &usize| {
            let fits = |row: &&Row| {
                let words = self.words(&row.cells[place]);
                let is_name = |word: &Vec<u8>| !is_value(word) || is_whole(word);
                inside(&row.cells[place]).is_some()
                    && words.len() == self.words(&row.cells[scores]).len()
                    && are_distinct(&words)
                    && words.iter().all(is_name)
            };
            place != scores && body.iter().all(fits)
        };
        (0..self.sample.width).find(names_them)
    }
}

/// Whether words recur only as one whole cell, as those of "science fiction" do.
fn are_phrases(cells: &[&[u8]]) -> bool {
    let spaced: Vec<_> = cells.iter().filter(|cell| cell.contains(&b' ')).collect();
    let different: HashSet<_> = cells.iter().collect();
    let words = different
        .into_iter()
        .flat_map(|cell| cell.split(|&byte| byte == b' '));
    !are_distinct(&spaced)
        && are_distinct(&words.filter(|word| !word.is_empty()).collect::<Vec<_>>())
}
