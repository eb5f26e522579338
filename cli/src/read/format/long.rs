//! A row of a long file: all the records of one id, each after its line number and length.

use std::collections::HashMap;

use crate::read::lines::Chunk;

/// Gathers records, wherever in the file they are. Rows keep the order of their first records.
#[derive(Default)]
pub struct Groups {
    places: HashMap<Vec<u8>, usize>,
    rows: Vec<(u64, Vec<u8>)>,
}

impl Groups {
    pub fn add(&mut self, id: Vec<u8>, (line, record): (u64, &[u8])) {
        let place = *self.places.entry(id).or_insert_with(|| {
            self.rows.push((line, Vec::new()));
            self.rows.len() - 1
        });
        let row = &mut self.rows[place].1;
        row.extend(line.to_le_bytes());
        row.extend((record.len() as u32).to_le_bytes());
        row.extend(record);
    }

    pub fn into_rows(self) -> Chunk {
        let mut chunk = Chunk::default();
        self.rows
            .into_iter()
            .for_each(|(line, row)| chunk.push(line, &row));
        chunk
    }
}

pub fn records(mut row: &[u8]) -> impl Iterator<Item = (u64, &[u8])> {
    std::iter::from_fn(move || {
        let (line, rest) = row.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (record, rest) = rest.split_at(u32::from_le_bytes(*length) as usize);
        row = rest;
        Some((u64::from_le_bytes(*line), record))
    })
}
