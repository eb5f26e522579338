//! Turns a chunk of one file's raw rows into cells, on any thread.

use super::{
    arff::Arff,
    cell::{Decimal, Meaning, shown},
    columns::{Column, Kind},
    fields::Fields,
    layout::Layout,
    lines::Chunk,
    lists::Lists,
    npy::Npy,
    number::leading_number,
    values::{Decoded, Numbers},
};
use crate::failure::{Failure, Result, counted};

pub enum Format {
    Table(Layout),
    Arff(Arff),
    Lists(Lists),
    Npy(Npy),
}

pub struct Decoder {
    pub file: String,
    pub format: Format,
    pub meaning: Meaning,
    /// Empty for lists and `.npy`.
    pub columns: Vec<Column>,
    /// Only lists may leave it open.
    pub labels: Option<usize>,
    /// Where each of `columns` goes.
    slots: Vec<Slot>,
    id_count: usize,
    /// The place from which the columns are just the labels, in order, if there is one.
    ordered_tail: Option<usize>,
}

#[derive(Clone, Copy)]
enum Slot {
    Label(usize),
    Id(usize),
    Skip,
    Empty,
}

impl Decoder {
    /// Every column of values is a label, until others are selected.
    pub fn new(
        file: String,
        format: Format,
        meaning: Meaning,
        columns: Vec<Column>,
        labels: Option<usize>,
    ) -> Self {
        let mut decoder = Self {
            file,
            format,
            meaning,
            columns,
            labels,
            slots: Vec::new(),
            id_count: 0,
            ordered_tail: None,
        };
        if !decoder.columns.is_empty() {
            decoder.select_labels(&decoder.places(Kind::Values));
        }
        decoder
    }

    /// The places of the columns of one kind.
    pub fn places(&self, kind: Kind) -> Vec<usize> {
        let places = 0..self.columns.len();
        places
            .filter(|&place| self.columns[place].kind == kind)
            .collect()
    }

    pub fn has_names(&self) -> bool {
        match &self.format {
            Format::Table(layout) => layout.header_line.is_some(),
            Format::Arff(_) => true,
            Format::Lists(_) | Format::Npy(_) => false,
        }
    }

    pub fn is_lists(&self) -> bool {
        matches!(self.format, Format::Lists(_))
    }

    /// Makes these columns the labels, in this order, and skips the others.
    pub fn select_labels(&mut self, places: &[usize]) {
        let slot = |column: &Column| {
            if column.kind == Kind::Empty {
                Slot::Empty
            } else {
                Slot::Skip
            }
        };
        self.slots = self.columns.iter().map(slot).collect();
        for (label, &place) in places.iter().enumerate() {
            self.slots[place] = Slot::Label(label);
        }
        (self.labels, self.id_count) = (Some(places.len()), 0);
        let is_tail = |&first: &usize| places.iter().copied().eq(first..self.columns.len());
        self.ordered_tail = places.first().copied().filter(is_tail);
    }

    pub fn label_at(&self, place: usize) -> Option<usize> {
        match self.slots.get(place) {
            Some(&Slot::Label(label)) => Some(label),
            _ => None,
        }
    }

    /// Keeps a column's text, and returns its index in [`Decoded::ids`].
    pub fn keep_id(&mut self, place: usize) -> usize {
        if let Slot::Id(index) = self.slots[place] {
            return index;
        }
        self.slots[place] = Slot::Id(self.id_count);
        self.id_count += 1;
        self.id_count - 1
    }

    pub fn decode(&self, chunk: &Chunk) -> Result<Decoded> {
        let (file, meaning) = (&self.file, &self.meaning);
        let mut ids = Vec::new();
        ids.resize_with(self.id_count, Chunk::default);
        let values = match &self.format {
            Format::Lists(lists) => {
                return lists.decode(
                    file,
                    chunk,
                    self.labels.unwrap_or(labelmeter::MAX_LABELS),
                    meaning,
                );
            }
            Format::Npy(array) => array.decode(file, chunk, meaning)?,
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
                Numbers::U8(self.dense(chunk, &mut ids, all, plain, |cell| meaning.binary(cell))?)
            }
            _ => {
                let has_points = meaning.decimal != Decimal::Comma;
                let plain = |text: &[u8]| {
                    leading_number(text)
                        .filter(|&(number, _)| has_points && meaning.accepts(number))
                };
                Numbers::F64(self.dense(
                    chunk,
                    &mut ids,
                    |_, _| false,
                    plain,
                    |cell| meaning.real(cell),
                )?)
            }
        };
        Ok(Decoded {
            lists: None,
            values,
            ids,
        })
    }

    /// Decodes a table or ARFF. `all` may read all labels of a row at once, `plain` the usual cell
    /// in place, and `parse` any cell.
    fn dense<T: Copy + Default>(
        &self,
        chunk: &Chunk,
        ids: &mut [Chunk],
        all: impl Fn(&mut Fields, &mut [T]) -> bool,
        plain: impl Fn(&[u8]) -> Option<(T, usize)>,
        parse: impl Fn(&[u8]) -> Result<T, String>,
    ) -> Result<Vec<T>> {
        let labels = self.labels.unwrap_or(0);
        let mut values = vec![T::default(); chunk.lines.len() * labels];
        for (index, (line, text)) in chunk.rows().enumerate() {
            let row = &mut values[index * labels..][..labels];
            let mut store = |row: &mut [T], place: usize, cell: &[u8]| {
                match self.slots[place] {
                    Slot::Label(label) => row[label] = parse(cell)?,
                    Slot::Id(id) => ids[id].push(line, cell),
                    Slot::Empty if !cell.is_empty() => {
                        return Err(format!(
                            "expected an empty cell, as in the first rows, found {}",
                            shown(cell)
                        ));
                    }
                    Slot::Skip | Slot::Empty => {}
                }
                Ok(())
            };
            let syntax = match &self.format {
                Format::Table(layout) => layout.syntax,
                Format::Arff(arff) => {
                    let wanted = |place: usize| !matches!(self.slots[place], Slot::Skip);
                    arff.for_each_cell(&self.file, (line, text), wanted, |place, cell| {
                        store(row, place, cell)
                    })?;
                    continue;
                }
                Format::Lists(_) | Format::Npy(_) => continue,
            };
            let mut fields = Fields::new(text, syntax);
            for (place, &slot) in self.slots.iter().enumerate() {
                if self.ordered_tail == Some(place) && all(&mut fields, row) {
                    break;
                } else if let Slot::Label(label) = slot
                    && let Some(value) = fields.take_plain(&plain)
                {
                    row[label] = value;
                } else if let Some(cell) = fields.next() {
                    store(row, place, &cell)
                        .map_err(|problem| self.bad_cell(line, place, problem))?;
                } else if !matches!(slot, Slot::Empty) {
                    return Err(self.bad_width(line, place));
                }
            }
            self.check_end(line, fields)?;
        }
        Ok(values)
    }

    /// Refuses cells past a table's last column.
    fn check_end(&self, line: u64, mut fields: Fields) -> Result<()> {
        match fields.next() {
            None => Ok(()),
            Some(_) => Err(self.bad_width(line, self.columns.len() + 1 + fields.count())),
        }
    }

    pub(super) fn bad_cell(&self, line: u64, place: usize, problem: String) -> Failure {
        match self.columns[place].name.as_str() {
            "" => Failure::in_cell(&self.file, line, place, problem),
            name => Failure::in_cell(&self.file, line, place, format!("{problem} (in '{name}')")),
        }
    }

    fn bad_width(&self, line: u64, found: usize) -> Failure {
        let width = self.columns.len();
        let problem = format!("expected {}, found {found}", counted(width, "cell"));
        Failure::in_cell(&self.file, line, found.min(width), problem)
    }
}
