//! Finds the id, the label and the value in a file with a line for each id and label.

use super::{
    evidence::{Evidence, narrow},
    identifiers::is_id_name,
    list_header::{is_label_heading, is_named_for},
    outcome::Listing,
};
use crate::{
    failure::{Failure, Result},
    read::{
        cell::{Role, is_binary, is_letter, is_value, is_whole},
        names::are_distinct,
        options::Form,
        sample::{Row, column},
        tags::inside,
    },
};

fn is_constant(cells: &[&[u8]]) -> bool {
    cells.iter().all(|cell| *cell == cells[0])
}

impl Evidence<'_> {
    fn format_flag(&self) -> &'static str {
        match self.role {
            Role::Truth => "--truth-format",
            Role::Predictions => "--predictions-format",
            _ => "--scores-format",
        }
    }

    /// Whether a flag says what a column is.
    fn is_stated(&self, place: usize, flag: &[String]) -> bool {
        flag.iter()
            .any(|item| item.parse() == Ok(place + 1) || self.is_headed(place, |name| name == item))
    }

    /// The places of the ids, and how the rest list the labels.
    pub fn long_columns(&self) -> Result<(Vec<usize>, Listing)> {
        let (rows, options) = (self.sure_rows(), self.options);
        let flagged = self.flagged_place();
        let mut free: Vec<_> = (0..self.sample.width).collect();
        free.retain(|&place| {
            Some(place) != flagged && !self.is_stated(place, &options.ignore_column)
        });
        let mut ids = free.clone();
        ids.retain(|&place| self.is_stated(place, &options.id_column));
        if ids.is_empty() {
            // pandas' index numbers the lines, and not the rows.
            free.retain(|&place| {
                self.sample.width < 3
                    || !self.is_headed(place, |name| {
                        name.is_empty() || name.starts_with("Unnamed: ")
                    })
            });
            let is_id = |&place: &usize| {
                self.is_headed(place, |name| {
                    self.is_known_id(name)
                        || is_id_name(name) && !name.to_lowercase().starts_with("label")
                })
            };
            let first = free.first().copied().filter(|&first| {
                !self.is_headed(first, is_label_heading)
                    && !column(&rows, first)
                        .iter()
                        .any(|cell| !is_value(cell) && self.is_known(cell))
            });
            ids.extend(
                first
                    .or(free.iter().copied().find(is_id))
                    .or(free.get(1).copied()),
            );
        }
        free.retain(|place| !ids.contains(place));

        // TREC's files have a constant second column.
        let varies = |&place: &usize| self.sample.width < 4 || !is_constant(&column(&rows, place));
        let is_known = |&place: &usize| {
            column(&rows, place)
                .iter()
                .any(|cell| !is_value(cell) && self.is_known(cell))
        };
        let is_headed = |&place: &usize| {
            self.is_headed(place, is_label_heading)
                && !column(&rows, place).iter().all(|cell| is_binary(cell))
        };
        let find = |test: &dyn Fn(&usize) -> bool| free.iter().copied().find(test);
        let place = flagged
            .or_else(|| find(&is_known))
            .or_else(|| find(&is_headed))
            .or_else(|| find(&varies))
            .or(free.first().copied());
        let Some(place) = place.filter(|_| !ids.is_empty() && !rows.is_empty()) else {
            return Err(self.failure("expected lines with an id and a label"));
        };
        free.retain(|&other| {
            other != place
                && self.numeric[other]
                && rows.iter().any(|row| !row.cells[other].is_empty())
        });
        let listing = Listing {
            items: self.items(&column(&rows, place)),
            place,
            values: self.long_values(&rows, free, place)?,
            separator: None,
            is_long: true,
        };
        Ok((ids, listing))
    }

    /// Which of the columns of numbers has the scores, or says whether a label applies.
    fn long_values(
        &self,
        rows: &[&Row],
        mut places: Vec<usize>,
        labels: usize,
    ) -> Result<Option<usize>> {
        let has_fractions = |place: usize| {
            column(rows, place)
                .iter()
                .any(|cell| cell.iter().any(|byte| b".,eE".contains(byte)))
        };
        places.retain(|&place| {
            place > labels || self.sample.width < 4 || !is_constant(&column(rows, place))
        });
        let tests: [&dyn Fn(usize) -> bool; 2] = [
            &|place| self.is_headed(place, |name| is_named_for(self.role, name)),
            &|place| {
                if self.role.is_scores() {
                    has_fractions(place)
                } else {
                    column(rows, place).iter().all(|cell| is_binary(cell))
                }
            },
        ];
        for test in tests {
            narrow(&mut places, test);
        }
        match places[..] {
            [] if self.role.is_scores() => Err(self.failure("expected a score beside each id and label; give labels alone with --predictions")),
            [] => Ok(None),
            [place] => Ok(Some(place)),
            [first, second, ..] => Err(self.failure(format_args!("columns {} and {} may each hold the labels' values; leave one out with --ignore-column", first + 1, second + 1))),
        }
    }

    /// Refuses a file that looks long where no flag says so: each of its lines would pass for a row.
    pub fn refuse_if_long(&self) -> Result<()> {
        let rows = self.sure_rows();
        let is_paired = self.role.is_binary() || self.role.is_scores();
        if self.form != Form::Auto
            || !is_paired
            || !(2..=3).contains(&self.sample.width)
            || rows.len() < 2
        {
            return Ok(());
        }
        let (ids, labels) = (column(&rows, 0), column(&rows, 1));
        let pairs: Vec<_> = ids.iter().zip(&labels).collect();
        let may_be_indices = !labels.iter().all(|cell| is_binary(cell))
            && (self.is_headed(1, is_label_heading)
                || self.role.is_binary() && self.sample.width == 2);
        let is_one_name = |cell: &&[u8]| {
            (!is_value(cell) || is_letter(cell) || may_be_indices && is_whole(cell))
                && inside(cell).is_none()
                && self.words(cell).len() == 1
        };
        let are_labels = !are_distinct(&labels)
            || self.sample.width == 2
            || labels.iter().all(|cell| self.is_known(cell));
        if !are_distinct(&ids)
            && !ids.iter().all(|cell| is_binary(cell))
            && are_distinct(&pairs)
            && labels.iter().all(is_one_name)
            && are_labels
        {
            let flag = self.format_flag();
            return Err(Failure::in_file(
                self.file,
                format!(
                    "its ids repeat, each time with another label; pass {flag} long to gather them, or {flag} table if each line is a row"
                ),
            ));
        }
        Ok(())
    }
}
