//! Each row's own values: all of them, the worst, or those where a second model lost most.

use std::{
    io::{self, Read, Seek, SeekFrom, Write},
    sync::{Mutex, MutexGuard},
};

use tempfile::SpooledTempFile;

use super::{batch::with_batch, setup::Setup};
use crate::{
    failure::{Failure, Result},
    heap::{Evaluator, allocate},
    read::paired::Block,
    report::{
        findings::{Row, Rows, WORST_ROWS},
        key::Key,
    },
};

pub struct RowRequest<'a> {
    /// The first tells how bad a row is.
    pub keys: Vec<Key>,
    pub purpose: RowUse<'a>,
}

#[derive(Clone, Copy)]
pub enum RowUse<'a> {
    Worst,
    Every,
    /// Of the first of two models, which has one key.
    Record(&'a Baseline),
    /// Of the second. A row's values are then the first's, its own, and their difference.
    Compare(&'a Baseline),
}

/// A value for each row, which past 4 MiB lie in a temporary file.
pub struct Baseline(Mutex<SpooledTempFile>);

impl Baseline {
    pub fn new() -> Self {
        Self(Mutex::new(tempfile::spooled_tempfile(4 << 20)))
    }

    fn at(&self, row: u64) -> io::Result<MutexGuard<'_, SpooledTempFile>> {
        let mut file = self.0.lock().expect("no thread panics");
        file.seek(SeekFrom::Start(8 * row))?;
        Ok(file)
    }

    fn write(&self, first: u64, values: &[f64]) -> io::Result<()> {
        let bytes: Vec<_> = values.iter().flat_map(|it| it.to_ne_bytes()).collect();
        self.at(first)?.write_all(&bytes)
    }

    /// Fewer, if the first model had fewer rows.
    fn read(&self, first: u64, rows: usize) -> io::Result<Vec<f64>> {
        let mut bytes = Vec::with_capacity(8 * rows);
        (&mut *self.at(first)?)
            .take(8 * rows as u64)
            .read_to_end(&mut bytes)?;
        Ok(bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(f64::from_ne_bytes)
            .collect())
    }
}

/// One thread's.
pub struct RowValues<'a> {
    request: &'a RowRequest<'a>,
    scratch: Evaluator,
    /// Unless every row is wanted, the worst come first.
    rows: Vec<Row>,
}

impl<'a> RowValues<'a> {
    pub fn new(request: &'a RowRequest<'a>, setup: &Setup) -> Result<Self> {
        let families = request.keys.iter().filter_map(|key| key.family()).collect();
        let options = setup.options(families).weighted(false).weight_exponent(0);
        let memory = allocate(labelmeter::Evaluator::words(setup.labels, &options)?)?;
        Ok(Self {
            request,
            scratch: Evaluator::new(memory, setup.labels, &options)?,
            rows: Vec::new(),
        })
    }

    /// `first` rows came before the block.
    pub fn add(
        &mut self,
        block: &Block,
        first: u64,
        id: impl Fn(usize) -> Result<Option<String>>,
    ) -> Result<()> {
        let RowRequest { keys, purpose } = self.request;
        let questions: Vec<_> = keys.iter().filter_map(|key| key.question()).collect();
        let mut values = Vec::with_capacity(block.rows * keys.len());
        with_batch!(block, batch => {
            self.scratch.row_values(&batch, questions.iter().copied(), |value| values.push(value))?
        });
        let in_file = |error| Failure::in_file("a temporary file", error);
        let earlier = match purpose {
            RowUse::Record(baseline) => return baseline.write(first, &values).map_err(in_file),
            RowUse::Compare(baseline) => baseline.read(first, block.rows).map_err(in_file)?,
            RowUse::Worst | RowUse::Every => Vec::new(),
        };
        let keeps_all = matches!(purpose, RowUse::Every);
        for (index, values) in values.chunks(keys.len()).enumerate() {
            let earlier = earlier.get(index);
            let badness = match earlier {
                _ if block.weights.as_ref().is_some_and(|it| it[index] == 0.0) => None,
                Some(&earlier) => keys[0].clear_loss(earlier, values[0]),
                None => Some(keys[0].loss(0.0, values[0])),
            };
            let mut row = Row {
                number: first + index as u64 + 1,
                id: None,
                values: Vec::new(),
                badness: badness.unwrap_or(f64::NAN),
            };
            let place = if keeps_all {
                self.rows.len()
            } else {
                self.rows.partition_point(|it| it.worse_first(&row).is_lt())
            };
            if keeps_all || (place < WORST_ROWS && !row.badness.is_nan()) {
                row.id = id(index)?;
                row.values = earlier
                    .map_or_else(|| values.into(), |&it| vec![it, values[0], values[0] - it]);
                self.rows.insert(place, row);
                self.rows
                    .truncate(if keeps_all { usize::MAX } else { WORST_ROWS });
            }
        }
        Ok(())
    }

    /// Only [`Self::finish`] may follow.
    pub fn merge(&mut self, other: Self) {
        self.rows.extend(other.rows);
    }

    pub fn finish(mut self) -> Rows {
        self.rows.sort_by_key(|row| row.number);
        Rows {
            keys: self.request.keys.clone(),
            rows: self.rows,
        }
    }
}
