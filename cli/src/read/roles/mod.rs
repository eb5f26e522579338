//! The one place that settles what each column of a file is.
//!
//! The flags come first, then what is [`Known`] from `--labels`, the other file or the model, and
//! only then the look of the first rows. What that leaves open is refused, with the flag that
//! settles it. Settling has no effects, so a file can be asked what it says before it is known what
//! the other says of it.

mod attributes;
mod columns;
mod decimal;
mod evidence;
mod header;
mod identifiers;
mod list_header;
mod listing;
mod long;
mod outcome;

use evidence::{Evidence, numeric_columns};
pub use evidence::{Features, Known};
use identifiers::{are_ids, counts_up, is_id_name};
pub use outcome::{Column, Items, Kind, Listing, Roles};

use super::{
    cell::{Role, is_binary, is_value},
    format::{Format, fasttext, lists},
    names::is_counting,
    options::Form,
    records::Records,
    sample::{Row, column},
};
use crate::failure::{Result, counted};

pub fn settle(records: &Records, known: Known) -> Result<Roles> {
    let Records {
        file,
        request,
        format,
        sample,
        ..
    } = records;
    let evidence = Evidence {
        file,
        role: request.role,
        form: request.form,
        options: request.options,
        known,
        sample,
        separator: match format {
            Format::Table(separator) => Some(*separator),
            _ => None,
        },
        numeric: numeric_columns(sample),
        headings: Default::default(),
        notes: Default::default(),
    };
    let mut roles = match format {
        Format::Table(_) | Format::Json(_) | Format::Parquet(_) => evidence.table()?,
        Format::Arff(arff) => Roles::of(evidence.attributes(arff, &records.path)?, true),
        Format::Lists(_) => Roles::of(evidence.ids_of_lists(), false),
        Format::Npy(_) => Roles::of(Vec::new(), false),
        Format::FastText => evidence.fasttext(),
    };
    roles.notes = evidence.notes.take();
    Ok(roles)
}

impl Evidence<'_> {
    fn table(&self) -> Result<Roles> {
        self.refuse_if_long()?;
        let long = (self.form == Form::Long)
            .then(|| self.long_columns())
            .transpose()?;
        let place = match &long {
            Some((_, listing)) => Some(listing.place),
            None => self.list_place()?,
        };
        let (header, first) = match place {
            _ if self.sample.declared.is_some() => (None, 0),
            Some(place)
                if self
                    .known
                    .features
                    .is_none_or(|features| features.are_numbered) =>
            {
                self.list_header(place)?
            }
            _ => self.wide_header()?,
        };
        let (rows, body) = (&self.sample.rows, self.sample.body(first));
        let header = header.map(|header| &rows[header]);
        if header.is_none() && first > 0 {
            self.note(format_args!(
                "skipped {} above the data",
                counted(rows[first].line - 1, "line")
            ));
        }
        let names = self
            .sample
            .declared
            .clone()
            .or_else(|| Some(self.names(header?, &body)));
        let listing = match &long {
            Some((_, listing)) => Some(*listing),
            None => place.map(|place| self.listing(place, &body)).transpose()?,
        };

        let mut columns = Vec::new();
        for place in 0..self.sample.width {
            let (name, cells) = (
                names.as_ref().map(|names| names[place].as_str()),
                column(&body, place),
            );
            let is_listed = listing.is_some_and(|it| it.place == place || it.values == Some(place));
            let (kind, flag) = match (self.stated(place, name, &cells), &long) {
                _ if is_listed => (
                    Kind::Listed,
                    self.label_flag()
                        .filter(|_| self.flagged_place() == Some(place))
                        .cloned(),
                ),
                (Some((kind, flag)), _) => (kind, Some(flag)),
                (None, Some((ids, _))) if ids.contains(&place) => (Kind::Id, None),
                (None, Some(_)) => (Kind::Ignored, None),
                (None, None) if listing.is_some() && !self.role.has_features() => {
                    (self.kind_beside_list(place, name, &cells), None)
                }
                (None, None) => (self.kind(place, name, &cells), None),
            };
            let has_letters = kind == Kind::Text
                && self.numeric[place]
                && cells.iter().all(|cell| is_binary(cell));
            let counts_rows = kind == Kind::Id && counts_up(&cells);
            columns.push(Column {
                name: name.unwrap_or_default().into(),
                kind,
                flag,
                counts_rows,
                has_letters,
            });
        }
        let is_numbered = names.as_ref().is_none_or(|names| is_counting(names));
        self.type_by_position(&mut columns, is_numbered);

        let mut roles = Roles::of(columns, names.is_some());
        let numbers = listing
            .filter(|it| it.is_long)
            .and_then(|it| it.values)
            .map_or_else(|| roles.places(Kind::Values), |place| vec![place]);
        roles.decimal = self.decimal(&body, &numbers)?;
        roles.listing = listing;
        if self.separator.is_some() {
            roles.header_line = header.map(|row| row.line);
            // Lines of bare separators are not among the rows, and may be data.
            let below_header = header.map(|row| {
                row.line
                    + 1
                    + row
                        .cells
                        .iter()
                        .flatten()
                        .filter(|&&byte| byte == b'\n')
                        .count() as u64
            });
            let begins_file = first == 0
                && (roles.is_one_list()
                    || self.role.keeps_empty_rows(self.options.blank_is_zero()));
            roles.first_data_line =
                below_header.unwrap_or_else(|| if begins_file { 0 } else { rows[first].line });
            let first_row = rows.get(first).filter(|_| header.is_none()).map(Row::names);
            roles.doubtful_row = first_row.filter(|row| row == &["0"] || row == &["0", "1"]);
        }
        self.note_blanks(&roles, &body);
        Ok(roles)
    }

    fn names(&self, header: &Row, body: &[&Row]) -> Vec<String> {
        let mut names = header.names();
        if self.lacks_row_names(header, body) {
            names.insert(0, String::new());
        }
        names.resize(self.sample.width, String::new());
        names
    }

    fn kind_beside_list(&self, place: usize, name: Option<&str>, cells: &[&[u8]]) -> Kind {
        let is_named = name.is_some_and(|name| is_id_name(name) || self.is_known_id(name));
        let is_only_other =
            self.sample.width == 2 && !cells.iter().any(|cell| cell.contains(&b' '));
        if name.is_none_or(str::is_empty) && cells.iter().all(|cell| cell.is_empty()) {
            Kind::Empty
        } else if is_named || (place == 0 && (is_only_other || are_ids(cells)) && !is_prose(cells))
        {
            Kind::Id
        } else if self.numeric[place] {
            Kind::Ignored
        } else {
            Kind::Text
        }
    }

    /// Features that cannot be found by name take their types from the model in order.
    fn type_by_position(&self, columns: &mut [Column], is_numbered: bool) {
        let Some(features) = self
            .known
            .features
            .filter(|features| is_numbered || features.are_numbered)
        else {
            return;
        };
        let mut free: Vec<_> = columns
            .iter_mut()
            .filter(|column| {
                column.flag.is_none() && !matches!(column.kind, Kind::Empty | Kind::Listed)
            })
            .collect();
        let count = features.are_nominal.len();
        let fits = |width: usize| {
            width == count
                || Some(width)
                    == self
                        .known
                        .labels_after_features
                        .map(|labels| count + labels)
        };
        if !fits(free.len()) || (free.len() > count && !is_numbered) {
            free.retain(|column| column.kind != Kind::Id);
        }
        if fits(free.len()) {
            for (column, &is_nominal) in free.into_iter().zip(&features.are_nominal) {
                column.kind = if is_nominal { Kind::Text } else { Kind::Values };
            }
        }
    }

    fn note_blanks(&self, roles: &Roles, body: &[&Row]) {
        let is_blank = |&place: &usize| body.iter().any(|row| row.cells[place].is_empty());
        if self.role == Role::Truth
            && self.options.blank.is_none()
            && roles.places(Kind::Values).iter().any(is_blank)
        {
            self.note("empty cells are read as unknown; if they mean no, pass --blank 0");
        }
    }

    /// A first word is an id if a tab sets it apart. `--id-column 1` may be meant for a table beside
    /// the lists, so it says so only where there is none.
    fn ids_of_lists(&self) -> Vec<Column> {
        let rows = self.sample.rows.iter().map(|row| &*row.cells[0]);
        let flag = self.options.id_column.iter().find(|flag| *flag == "1");
        let has_tabs = rows
            .clone()
            .all(|row| row.contains(&b'\t') || !row.iter().any(|byte| b" ,".contains(byte)))
            && rows.clone().any(|row| row.contains(&b'\t'));
        let is_stated = flag.is_some() && (has_tabs || self.known.is_beside_lists);
        let lists_features = rows.clone().any(|row| row.contains(&b':')) && !self.role.is_scores();
        let is_apparent = lists::has_two_columns(rows.clone())
            && !lists_features
            && lists::may_have_ids(rows.clone());
        if !is_stated && !is_apparent {
            return Vec::new();
        }
        let ids: Vec<_> = rows.map(lists::id).collect();
        let id = Column {
            flag: flag.cloned(),
            counts_rows: counts_up(&ids),
            ..Column::new(String::new(), Kind::Id)
        };
        vec![id, Column::new(String::new(), Kind::Listed)]
    }

    fn fasttext(&self) -> Roles {
        let tags = self
            .sample
            .rows
            .iter()
            .flat_map(|row| fasttext::tags(&row.cells[0], false));
        let words: Vec<_> = tags.map(|tag| tag.word).collect();
        // Numbers are names here, unless the other file has none like them.
        let are_indices = self.known.labels.is_some() && words.iter().all(|word| is_value(word));
        let items = if are_indices {
            self.items(&words.iter().map(|word| &**word).collect::<Vec<_>>())
        } else {
            Items::Names
        };
        let listing = Listing {
            items,
            place: 0,
            values: None,
            separator: None,
            is_long: false,
        };
        Roles {
            listing: Some(listing),
            ..Roles::of(Vec::new(), false)
        }
    }
}

/// Sentences are compared only with a column of the same name.
fn is_prose(cells: &[&[u8]]) -> bool {
    cells
        .iter()
        .any(|cell| cell.split(|&byte| byte == b' ').count() > 2)
}
