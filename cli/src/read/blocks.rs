//! Takes the same rows from several files, a block at a time.

use super::{
    decoder::{Decoder, Format},
    lines::Chunk,
    matrix::{Matrix, RowReader},
    values::Decoded,
};
use crate::failure::{Failure, Result, counted};

/// Small enough that a block and its decoded cells stay in a core's cache.
const BLOCK_BYTES: usize = 256 << 10;

/// The same rows of each file, unparsed.
pub type RawBlock = Vec<Chunk>;

pub struct Blocks {
    readers: Vec<RowReader>,
    /// Each file's name, and what to add if it has a row too few or too many.
    descriptions: Vec<(String, String)>,
    /// What a decoded row takes beyond its text, which a sparse ARFF row may hardly have.
    row_overhead: usize,
    rows: u64,
    ended: bool,
    last_word: Option<Failure>,
    spare: RawBlock,
}

fn describe(decoder: &Decoder) -> (String, String) {
    let header = match &decoder.format {
        Format::Table(layout) => match layout.header_line {
            Some(line) => format!(" below its header in line {line}"),
            None => " and no header".into(),
        },
        _ => String::new(),
    };
    (decoder.file.clone(), header)
}

impl Blocks {
    pub fn new(readers: Vec<RowReader>, decoders: &[Decoder], labels: usize) -> Self {
        let is_arff = |decoder: &Decoder| matches!(decoder.format, Format::Arff(_));
        Self {
            readers,
            descriptions: decoders.iter().map(describe).collect(),
            row_overhead: 16
                + if decoders.iter().any(is_arff) {
                    labels
                } else {
                    0
                },
            rows: 0,
            ended: false,
            last_word: None,
            spare: RawBlock::new(),
        }
    }

    /// Has the next block reuse this one's memory, which would otherwise go back to the system.
    pub fn recycle(&mut self, block: RawBlock) {
        self.spare = block;
    }

    fn read(&mut self) -> Result<RawBlock> {
        let mut block = std::mem::take(&mut self.spare);
        block.resize_with(self.readers.len(), Chunk::default);
        block.iter_mut().for_each(|chunk| chunk.truncate(0));
        let mut rows = 0;
        let size = |block: &RawBlock| block.iter().map(|chunk| chunk.bytes.len()).sum::<usize>();
        while !self.ended && size(&block) + rows * self.row_overhead < BLOCK_BYTES {
            for (reader, chunk) in self.readers.iter_mut().zip(&mut block) {
                self.ended |= !reader.append(chunk)?;
            }
            rows += usize::from(!self.ended);
        }
        self.rows += rows as u64;
        if self.ended {
            // The last rows go out first: a fault in them may be why the counts differ.
            self.last_word = self.check_row_counts(&mut block).err();
        }
        Ok(block)
    }

    /// Takes the rows that not every file has out of `block`, and refuses if there are any.
    fn check_row_counts(&mut self, block: &mut RawBlock) -> Result<()> {
        let rows = block
            .iter()
            .map(|chunk| chunk.lines.len())
            .min()
            .unwrap_or(0);
        let mut counts = Vec::new();
        for (reader, chunk) in self.readers.iter_mut().zip(block) {
            let mut surplus = Chunk::default();
            chunk
                .rows()
                .skip(rows)
                .for_each(|(line, text)| surplus.push(line, text));
            chunk.truncate(rows);
            counts.push(self.rows + reader.count_rest(surplus)?);
        }
        let Some(other) = counts.iter().position(|&count| count != counts[0]) else {
            return Ok(());
        };
        let is_close = counts[0].abs_diff(counts[other]) == 1;
        let has = |index: usize| {
            let (file, header) = &self.descriptions[index];

            format!(
                "{file} has {}{}",
                counted(counts[index], "row"),
                if is_close { header } else { "" }
            )
        };
        let has_table = [0, other]
            .iter()
            .any(|&index| !self.descriptions[index].1.is_empty());
        let hint = if is_close && has_table && other == 1 {
            "; see --header"
        } else {
            ""
        };
        Err(Failure::Data(format!(
            "{}, but {}{hint}",
            has(0),
            has(other)
        )))
    }
}

impl Iterator for Blocks {
    type Item = Result<RawBlock>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return self.last_word.take().map(Err);
        }
        let block = self.read();
        self.ended |= block.is_err();
        Some(block)
    }
}

impl Matrix {
    /// Decodes the whole file, and calls `visit` with the rows and cells of each part.
    pub fn for_each_chunk(&mut self, mut visit: impl FnMut(usize, Decoded)) -> Result<()> {
        loop {
            let mut chunk = Chunk::default();
            while chunk.bytes.len() < BLOCK_BYTES
                && chunk.lines.len() < 4096
                && self.reader.append(&mut chunk)?
            {}
            if chunk.lines.is_empty() {
                return Ok(());
            }
            visit(chunk.lines.len(), self.decoder.decode(&chunk)?);
        }
    }
}
