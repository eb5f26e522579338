//! What is settled about a file.

use crate::read::cell::Decimal;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// A label's own column, or a feature that is a number.
    Values,
    Id,
    Text,
    /// Belongs to the [`Listing`].
    Listed,
    /// Has neither a name nor values, as after a separator that ends each line.
    Empty,
    Ignored,
    /// An ARFF attribute beside the labels.
    Feature,
}

#[derive(Clone, Debug)]
pub struct Column {
    /// Empty if it has none.
    pub name: String,
    pub kind: Kind,
    /// The value of the flag that gave it its kind.
    pub flag: Option<String>,
    /// Whether its first cells are 0, 1, 2, ... or 1, 2, 3, ...
    pub counts_rows: bool,
    /// Whether it is text, and yet holds only Y and N.
    pub has_letters: bool,
}

impl Column {
    pub fn new(name: String, kind: Kind) -> Self {
        Self {
            name,
            kind,
            flag: None,
            counts_rows: false,
            has_letters: false,
        }
    }

    /// Whether it has no name, or the one that pandas makes up.
    pub fn is_unnamed(&self) -> bool {
        self.name.is_empty() || self.name.starts_with("Unnamed: ")
    }
}

/// What the items of a list are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Items {
    Names,
    Indices,
    /// One value for each of so many labels, in order.
    Values(usize),
}

/// How a file lists each row's labels, where it has no column for each.
#[derive(Clone, Copy)]
pub struct Listing {
    pub items: Items,
    pub place: usize,
    /// The column with a value for each item.
    pub values: Option<usize>,
    pub separator: Option<u8>,
    /// Whether each record has one label of a row.
    pub is_long: bool,
}

pub struct Roles {
    /// Empty for `.npy`, fastText and lists without ids.
    pub columns: Vec<Column>,
    pub listing: Option<Listing>,
    pub has_names: bool,
    pub header_line: Option<u64>,
    pub first_data_line: u64,
    pub decimal: Decimal,
    /// The first row, if it is read as data and yet is pandas' header for one or two columns.
    pub doubtful_row: Option<Vec<String>>,
    /// What was guessed, to be said if these roles stand.
    pub notes: Vec<String>,
}

impl Roles {
    /// For a format that leaves nothing to settle but its columns.
    pub fn of(columns: Vec<Column>, has_names: bool) -> Self {
        Self {
            columns,
            listing: None,
            has_names,
            header_line: None,
            first_data_line: 0,
            decimal: Decimal::Point,
            doubtful_row: None,
            notes: Vec::new(),
        }
    }

    /// The places of the columns of one kind.
    pub fn places(&self, kind: Kind) -> Vec<usize> {
        let places = 0..self.columns.len();
        places
            .filter(|&place| self.columns[place].kind == kind)
            .collect()
    }

    /// The names of the labels' own columns, if there are such and they have names.
    pub fn label_names(&self) -> Option<Vec<String>> {
        let names = self
            .places(Kind::Values)
            .into_iter()
            .map(|place| self.columns[place].name.clone());
        (self.has_names && self.listing.is_none()).then(|| names.collect())
    }

    /// The columns of a data set that can be labels: numbers, and Y and N.
    pub fn possible_labels(&self) -> Vec<usize> {
        let places = 0..self.columns.len();
        places
            .filter(|&place| {
                self.columns[place].kind == Kind::Values || self.columns[place].has_letters
            })
            .collect()
    }

    /// Whether each line is just a list of labels, so that an empty one is a row.
    pub fn is_one_list(&self) -> bool {
        self.columns.len() == 1
            && self
                .listing
                .is_some_and(|it| !matches!(it.items, Items::Values(_)))
    }

    pub fn id_names(&self) -> Vec<String> {
        self.places(Kind::Id)
            .into_iter()
            .map(|place| self.columns[place].name.clone())
            .collect()
    }

    /// What messages call a column.
    pub fn title(&self, place: usize) -> String {
        match self.columns[place].name.as_str() {
            "" => (place + 1).to_string(),
            name => name.into(),
        }
    }
}
