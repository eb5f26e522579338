//! Parquet as a table: each leaf of the schema is a column, and a list is a cell's text, as in JSON.
//!
//! A record holds eight bytes for each column of numbers, and then each other cell after its length.

use std::{borrow::Cow, cell::Cell, fmt::Display, fs::File, io::Write, panic, process};

use half::f16;
use labelmeter::ScoreType;
use parquet::{
    basic::{ConvertedType, LogicalType, Type as Physical},
    column::reader::{ColumnReader, ColumnReaderImpl},
    data_type::DataType,
    errors::{ParquetError, Result as ParquetResult},
    file::reader::{FileReader, SerializedFileReader},
    schema::types::{ColumnDescPtr, ColumnDescriptor},
};

use crate::{
    failure::{Failure, Result, tell},
    read::{
        lines::{Chunk, MAX_LINE_BYTES, SAMPLE_LINES},
        sample::Sample,
    },
};

pub const MAGIC: &[u8] = b"PAR1";
/// How many cells are turned from columns into rows at once.
const WINDOW_CELLS: usize = 1 << 17;
const NULL_INTEGER: i64 = i64::MIN;

/// Where a column is in a record.
#[derive(Clone, Copy)]
enum Slot {
    /// Null is NaN.
    Float(usize),
    Integer(usize),
    Text(usize),
}

#[derive(Clone)]
pub struct Parquet {
    slots: Vec<Slot>,
    /// How many slots hold numbers.
    numbers: usize,
    score_types: Vec<ScoreType>,
}

pub struct ParquetRows {
    file: String,
    layout: Parquet,
    reader: SerializedFileReader<File>,
    next_group: usize,
    columns: Vec<(ColumnDescPtr, ColumnReader)>,
    left_in_group: usize,
    rows_read: u64,
    window: Chunk,
    next: usize,
}

fn damaged(file: &str, error: impl Display) -> Failure {
    Failure::in_file(file, format!("cannot read it as Parquet: {error}"))
}

thread_local! {
    /// The file that this thread has handed to the library.
    static IN_LIBRARY: Cell<Option<String>> = const { Cell::new(None) };
}

/// The library panics on some damaged files, and a release build cannot unwind. This makes such a
/// panic end the process as any other refusal does.
pub fn refuse_on_parquet_panic() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| match IN_LIBRARY.take() {
        Some(file) => {
            let failure = damaged(&file, info.payload_as_str().unwrap_or("it is damaged"));
            tell(format_args!("error: {failure}"));
            process::exit(failure.exit_code().into());
        }
        None => usual(info),
    }));
}

fn in_library<T>(file: &str, call: impl FnOnce() -> ParquetResult<T>) -> Result<T> {
    IN_LIBRARY.set(Some(file.into()));
    let result = call();
    IN_LIBRARY.set(None);
    result.map_err(|error| damaged(file, error))
}

fn is_decimal(column: &ColumnDescriptor) -> bool {
    column.converted_type() == ConvertedType::DECIMAL
}

fn is_half(column: &ColumnDescriptor) -> bool {
    column.logical_type_ref() == Some(&LogicalType::Float16)
}

/// Without the levels that Parquet puts around the items of a list.
fn name(column: &ColumnDescriptor) -> String {
    let (first, inner) = column
        .path()
        .parts()
        .split_first()
        .expect("a leaf has a name");
    let is_level = |part: &&String| {
        ["list", "element", "item", "array", "bag", "key_value"].contains(&part.as_str())
    };
    let inner = inner
        .iter()
        .filter(|part| column.max_rep_level() == 0 || !is_level(part));
    match first.strip_prefix("__index_level_") {
        // pandas' unnamed index, as it comes back from CSV.
        Some(level) => format!("Unnamed: {}", level.trim_end_matches('_')),
        None => inner.fold(first.clone(), |name, part| format!("{name}.{part}")),
    }
}

pub fn open(name_of_file: &str, file: File) -> Result<(Parquet, ParquetRows, Sample)> {
    let reader = in_library(name_of_file, || SerializedFileReader::new(file))?;
    let schema = reader.metadata().file_metadata().schema_descr_ptr();
    let mut layout = Parquet {
        slots: Vec::new(),
        numbers: 0,
        score_types: Vec::new(),
    };
    for column in schema.columns() {
        let is_plain = column.max_rep_level() == 0
            && !is_decimal(column)
            && column.converted_type() != ConvertedType::UINT_64;
        let score_type = match column.physical_type() {
            Physical::FLOAT => ScoreType::F32,
            _ if is_half(column) => ScoreType::F16,
            _ => ScoreType::F64,
        };
        let slot = match column.physical_type() {
            Physical::BOOLEAN | Physical::INT32 | Physical::INT64 if is_plain => {
                Slot::Integer(layout.numbers)
            }
            Physical::FLOAT | Physical::DOUBLE if is_plain => Slot::Float(layout.numbers),
            _ => Slot::Text(layout.slots.len() - layout.numbers),
        };
        layout.numbers += usize::from(!matches!(slot, Slot::Text(_)));
        layout.slots.push(slot);
        layout.score_types.push(score_type);
    }
    if layout.slots.is_empty() {
        return Err(Failure::in_file(name_of_file, "it has no columns"));
    }
    let mut rows = ParquetRows {
        file: name_of_file.into(),
        layout: layout.clone(),
        reader,
        next_group: 0,
        columns: Vec::new(),
        left_in_group: 0,
        rows_read: 0,
        window: Chunk::default(),
        next: 0,
    };
    // The first row groups may be small.
    while rows.window.lines.len() < SAMPLE_LINES && rows.extend_window(SAMPLE_LINES)? {}
    let names = schema.columns().iter().map(|column| name(column)).collect();
    let first = rows.window.rows().take(SAMPLE_LINES);
    let first = first.map(|(row, record)| {
        (
            row,
            layout.cells(record).into_iter().map(Vec::from).collect(),
        )
    });
    let sample = Sample::declared(names, first);
    Ok((layout, rows, sample))
}

impl Parquet {
    /// The type that all of these columns have, or else `f64`.
    pub fn score_type(&self, mut places: impl Iterator<Item = usize>) -> ScoreType {
        let first = places.next().map(|place| self.score_types[place]);
        first
            .filter(|&first| places.all(|place| self.score_types[place] == first))
            .unwrap_or(ScoreType::F64)
    }

    /// A cell, if it is stored as a number that an `f64` holds.
    #[inline(always)]
    pub fn number(&self, record: &[u8], place: usize) -> Option<f64> {
        match self.slots[place] {
            Slot::Float(index) => {
                Some(f64::from_le_bytes(word(record, index))).filter(|it| !it.is_nan())
            }
            Slot::Integer(index) => {
                let integer = i64::from_le_bytes(word(record, index));
                (integer.unsigned_abs() < 1 << 53).then_some(integer as f64)
            }
            Slot::Text(_) => None,
        }
    }

    pub fn cell<'a>(&self, record: &'a [u8], place: usize) -> Cow<'a, [u8]> {
        let written = match self.slots[place] {
            Slot::Text(index) => {
                return self
                    .texts(record)
                    .nth(index)
                    .expect("a record has every cell")
                    .into();
            }
            Slot::Float(_) => self
                .number(record, place)
                .map(|number| format!("{number:?}")),
            Slot::Integer(index) => {
                let integer = i64::from_le_bytes(word(record, index));
                (integer != NULL_INTEGER).then(|| integer.to_string())
            }
        };
        written.unwrap_or_default().into_bytes().into()
    }

    pub fn cells<'a>(&self, record: &'a [u8]) -> Vec<Cow<'a, [u8]>> {
        let mut texts = self.texts(record);
        let cell = |(place, slot): (usize, &Slot)| match slot {
            Slot::Text(_) => texts.next().expect("a record has every cell").into(),
            _ => self.cell(record, place),
        };
        self.slots.iter().enumerate().map(cell).collect()
    }

    fn texts<'a>(&self, record: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let mut rest = &record[8 * self.numbers..];
        std::iter::from_fn(move || {
            let (length, after) = rest.split_first_chunk()?;
            let (text, after) = after.split_at(u32::from_le_bytes(*length) as usize);
            rest = after;
            Some(text.trim_ascii())
        })
    }
}

#[inline(always)]
fn word(record: &[u8], index: usize) -> [u8; 8] {
    record.as_chunks().0[index]
}

impl ParquetRows {
    /// Adds the next row to `chunk`, if there is one.
    pub fn append(&mut self, chunk: &mut Chunk) -> Result<bool> {
        if self.next == self.window.lines.len() {
            self.window.clear();
            self.next = 0;
            if !self.extend_window((WINDOW_CELLS / self.layout.slots.len()).clamp(16, 1024))? {
                return Ok(false);
            }
        }
        let (row, record) = self.window.row(self.next);
        chunk.push(row, record);
        self.next += 1;
        Ok(true)
    }

    /// Whether there were more rows.
    fn extend_window(&mut self, most: usize) -> Result<bool> {
        in_library(&self.file.clone(), || self.read_rows(most))
    }

    fn read_rows(&mut self, most: usize) -> ParquetResult<bool> {
        while self.left_in_group == 0 {
            if self.next_group == self.reader.num_row_groups() {
                return Ok(false);
            }
            let group = self.reader.get_row_group(self.next_group)?;
            let schema = group.metadata().schema_descr_ptr();
            let column = |place| Ok((schema.column(place), group.get_column_reader(place)?));
            self.columns = (0..self.layout.slots.len())
                .map(column)
                .collect::<ParquetResult<_>>()?;
            self.left_in_group = group.metadata().num_rows().try_into()?;
            self.next_group += 1;
        }
        let (rows, width) = (most.min(self.left_in_group), self.layout.numbers);
        let (mut numbers, mut texts) = (vec![[0; 8]; rows * width], Vec::new());
        for ((column, reader), slot) in self.columns.iter_mut().zip(&self.layout.slots) {
            match *slot {
                Slot::Float(index) | Slot::Integer(index) => {
                    read_numbers(
                        column,
                        reader,
                        rows,
                        numbers[index..].iter_mut().step_by(width),
                    )?;
                }
                Slot::Text(_) => texts.push(read_texts(column, reader, rows)?),
            }
        }
        let mut record = Vec::new();
        for row in 0..rows {
            record.clear();
            record.extend(numbers[row * width..][..width].as_flattened());
            for (_, text) in texts.iter().map(|cells| cells.row(row)) {
                record.extend((text.len() as u32).to_le_bytes());
                record.extend(text);
            }
            self.rows_read += 1;
            self.window.push(self.rows_read, &record);
        }
        self.left_in_group -= rows;
        Ok(true)
    }
}

/// Calls `visit` with each level of the next `rows`: whether it begins a row, how much of the
/// column's nesting it defines, and its value unless that is null.
#[inline(always)]
fn for_each_level<T: DataType>(
    column: &ColumnDescriptor,
    reader: &mut ColumnReaderImpl<T>,
    rows: usize,
    mut visit: impl FnMut(bool, i16, Option<&T::T>),
) -> ParquetResult<()> {
    let (mut defined, mut repeated, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let (found, _, levels) =
        reader.read_records(rows, Some(&mut defined), Some(&mut repeated), &mut values)?;
    let starts = repeated.iter().filter(|&&level| level == 0).count();
    if found != rows || (column.max_rep_level() > 0 && (starts != rows || repeated[0] != 0)) {
        return Err(ParquetError::General(
            "a column has fewer rows than its group".into(),
        ));
    }
    let (mut values, full) = (values.iter(), column.max_def_level());
    for level in 0..levels {
        let depth = defined.get(level).copied().unwrap_or(full);
        let value = if depth == full { values.next() } else { None };
        visit(
            repeated.get(level).is_none_or(|&level| level == 0),
            depth,
            value,
        );
    }
    Ok(())
}

fn widened(column: &ColumnDescriptor, value: i32) -> i64 {
    match column.converted_type() {
        ConvertedType::UINT_32 => value.cast_unsigned().into(),
        _ => value.into(),
    }
}

fn read_numbers<'a>(
    column: &ColumnDescriptor,
    reader: &mut ColumnReader,
    rows: usize,
    mut cells: impl Iterator<Item = &'a mut [u8; 8]>,
) -> ParquetResult<()> {
    macro_rules! read {
        ($reader:expr, $null:expr, $convert:expr) => {
            for_each_level(column, $reader, rows, |_, _, value| {
                if let Some(cell) = cells.next() {
                    *cell = value.copied().map_or($null, $convert).to_le_bytes();
                }
            })
        };
    }
    match reader {
        ColumnReader::BoolColumnReader(reader) => read!(reader, NULL_INTEGER, i64::from),
        ColumnReader::Int32ColumnReader(reader) => {
            read!(reader, NULL_INTEGER, |value| widened(column, value))
        }
        ColumnReader::Int64ColumnReader(reader) => read!(reader, NULL_INTEGER, i64::from),
        ColumnReader::FloatColumnReader(reader) => read!(reader, f64::NAN, f64::from),
        ColumnReader::DoubleColumnReader(reader) => read!(reader, f64::NAN, f64::from),
        _ => unreachable!("other types are text"),
    }
}

fn read_texts(
    column: &ColumnDescriptor,
    reader: &mut ColumnReader,
    rows: usize,
) -> ParquetResult<Chunk> {
    let is_list = column.max_rep_level() > 0;
    let integer = |out: &mut Vec<u8>, value: i128| match column.converted_type() {
        ConvertedType::DECIMAL if column.type_scale() > 0 => {
            write!(out, "{value}e-{}", column.type_scale())
        }
        ConvertedType::UINT_64 => write!(out, "{}", value as u64),
        _ => write!(out, "{value}"),
    };
    let bytes = |out: &mut Vec<u8>, value: &[u8]| match value {
        &[low, high] if is_half(column) => {
            write!(out, "{:?}", f16::from_le_bytes([low, high]).to_f64())
        }
        [first, rest @ ..] if is_decimal(column) => integer(
            out,
            rest.iter()
                .fold(first.cast_signed().into(), |sum: i128, &byte| {
                    sum << 8 | i128::from(byte)
                }),
        ),
        _ => match str::from_utf8(value) {
            Ok(text) if is_list => Ok(serde_json::to_writer(out, text)?),
            Ok(_) => out.write_all(value),
            Err(_) => out.write_all(hex::encode(value).as_bytes()),
        },
    };
    match reader {
        ColumnReader::BoolColumnReader(reader) => written(column, reader, rows, |out, &value| {
            integer(out, value.into())
        }),
        ColumnReader::Int32ColumnReader(reader) => written(column, reader, rows, |out, &value| {
            integer(out, widened(column, value).into())
        }),
        ColumnReader::Int64ColumnReader(reader) => written(column, reader, rows, |out, &value| {
            integer(out, value.into())
        }),
        ColumnReader::Int96ColumnReader(reader) => written(column, reader, rows, |out, value| {
            integer(out, value.to_nanos().into())
        }),
        ColumnReader::FloatColumnReader(reader) => {
            written(column, reader, rows, |out, value| write!(out, "{value:?}"))
        }
        ColumnReader::DoubleColumnReader(reader) => {
            written(column, reader, rows, |out, value| write!(out, "{value:?}"))
        }
        ColumnReader::ByteArrayColumnReader(reader) => {
            written(column, reader, rows, |out, value| bytes(out, value.data()))
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            written(column, reader, rows, |out, value| bytes(out, value.data()))
        }
    }
}

/// The next cells as text, with lists in brackets.
fn written<T: DataType>(
    column: &ColumnDescriptor,
    reader: &mut ColumnReaderImpl<T>,
    rows: usize,
    write: impl Fn(&mut Vec<u8>, &T::T) -> std::io::Result<()>,
) -> ParquetResult<Chunk> {
    let (is_list, item_depth) = (
        column.max_rep_level() > 0,
        column.repeated_ancestor_def_level(),
    );
    let (mut cells, mut cell, mut is_too_long) = (Chunk::default(), None::<Vec<u8>>, false);
    let mut close = |cell: Option<Vec<u8>>| {
        if let Some(mut text) = cell {
            text.extend(is_list.then_some(b']'));
            cells.push(0, &text);
        }
    };
    for_each_level(column, reader, rows, |begins, depth, value| {
        if begins {
            close(cell.take());
        }
        let text = cell.get_or_insert_default();
        is_too_long |= text.len() > MAX_LINE_BYTES;
        if is_too_long {
            return;
        }
        text.extend(is_list.then_some(if begins { b'[' } else { b',' }));
        match value {
            Some(value) => write(text, value).expect("writing to memory cannot fail"),
            None if is_list && depth >= item_depth => text.extend(b"null"),
            None => {}
        }
    })?;
    close(cell);
    if is_too_long {
        return Err(ParquetError::General(
            "a list is longer than the limit of 64 MiB".into(),
        ));
    }
    Ok(cells)
}
