//! A column of the truth that says which group each row is in.

use std::collections::HashMap;

use super::{
    blocks::RawBlock,
    cell::{Role, text},
    options::{Form, ReadOptions},
    paired::Paired,
    records::{Records, Request},
    roles::{Kind, Known, Roles, settle},
    source::Source,
    vocabulary::Vocabulary,
};
use crate::failure::{Failure, Result};

/// By its name, or else by its number.
fn find(roles: &Roles, column: &str) -> Option<usize> {
    let named = roles.columns.iter().position(|it| it.name == column);
    let number = column
        .parse::<usize>()
        .ok()
        .and_then(|it| it.checked_sub(1));
    named.or(number.filter(|&place| place < roles.columns.len()))
}

fn holds_labels(roles: &Roles, place: usize) -> bool {
    matches!(roles.columns[place].kind, Kind::Values | Kind::Listed)
}

/// The options under which none of `columns` is a label. One that is none anyway keeps its role,
/// since it may be what pairs the rows.
pub fn set_aside<'a>(
    columns: impl IntoIterator<Item = &'a String>,
    (truth, form): (&Source, Form),
    names: Option<&Vocabulary>,
    options: &ReadOptions,
) -> Result<ReadOptions> {
    let mut changed = options.clone();
    for column in columns {
        let request = Request {
            form,
            ..Request::new(Role::Truth, options)
        };
        let known = Known {
            names,
            are_stated: true,
            ..Known::default()
        };
        let roles = settle(&Records::open(truth, request)?, known);
        if roles.map_or(true, |it| {
            find(&it, column).is_some_and(|place| holds_labels(&it, place))
        }) {
            changed.ignore_column.push(column.clone());
        }
    }
    Ok(changed)
}

/// Numbers a column's values in the order in which they appear.
#[derive(Clone)]
pub struct Grouping {
    place: usize,
    numbers: HashMap<Box<[u8]>, usize>,
}

impl Grouping {
    pub fn new(paired: &Paired, flag: &str, column: &str) -> Result<Self> {
        let truth = &paired.decoders[0];
        let problem = match find(&truth.roles, column) {
            Some(place) if !holds_labels(&truth.roles, place) => {
                return Ok(Self {
                    place,
                    numbers: HashMap::new(),
                });
            }
            Some(_) => format!(
                "the column '{column}' of {flag} is read as labels; name it with --ignore-column too"
            ),
            None => format!("it has no column '{column}' for {flag}"),
        };
        Err(Failure::in_file(&truth.file, problem))
    }

    /// Whether the column is all that seems to name the rows, as a first one of text does.
    pub fn is_taken_for_ids(&self, paired: &Paired) -> bool {
        paired.links[0].ours.is_empty() && paired.decoders[0].roles.places(Kind::Id) == [self.place]
    }

    /// The number of each row's value. A row that the truth lacks has the empty one.
    pub fn number(&mut self, paired: &Paired, raw: &RawBlock) -> Result<Vec<usize>> {
        let place = [self.place];
        let cells = raw[0].rows().map(|row| paired.decoders[0].id(row, &place));
        let cells = cells.chain(raw[0].absent.iter().map(|_| Ok(Default::default())));
        let numbers = cells.map(|cell| {
            let (cell, next) = (cell?, self.numbers.len());
            let known = self.numbers.get(&*cell).copied();
            Ok(known.unwrap_or_else(|| *self.numbers.entry(cell.into()).or_insert(next)))
        });
        numbers.collect()
    }

    /// The values, by their numbers.
    pub fn values(&self) -> Vec<String> {
        let mut values = vec![String::new(); self.numbers.len()];
        for (value, &number) in &self.numbers {
            values[number] = text(value).into();
        }
        values
    }
}
