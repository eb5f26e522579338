//! Takes the same rows from several files, a block at a time.

use super::{
    decoder::Decoder, format::Format, join::Join, lines::Chunk, matrix::BLOCK_BYTES,
    rows::RowReader,
};
use crate::failure::{Failure, Result, counted};

/// The same rows of each file, unparsed.
pub type RawBlock = Vec<Chunk>;

pub struct Blocks {
    readers: Vec<RowReader>,
    /// Supplies the rows of the files that it holds.
    join: Option<Join>,
    /// A bit for each of the other files.
    streamed: u8,
    /// Each file's name, and what to add if it has a row too few or too many.
    descriptions: Vec<(String, String)>,
    /// What a decoded row takes beyond its text, which a sparse ARFF row or an absent one hardly has.
    row_overhead: usize,
    rows: u64,
    ended: bool,
    last_word: Option<Failure>,
    spare: RawBlock,
}

fn describe(decoder: &Decoder) -> (String, String) {
    let header = match &decoder.format {
        Format::Table(_) => match decoder.roles.header_line {
            Some(line) => format!(" below its header in line {line}"),
            None => " and no header".into(),
        },
        _ => String::new(),
    };
    (decoder.file.clone(), header)
}

impl Blocks {
    pub fn new(
        readers: Vec<RowReader>,
        join: Option<Join>,
        decoders: &[Decoder],
        labels: usize,
    ) -> Self {
        let is_arff = |decoder: &Decoder| matches!(decoder.format, Format::Arff(_));
        let fills_in = decoders.iter().any(is_arff)
            || (join.is_some() && decoders.iter().any(Decoder::is_wide));
        let streamed =
            (0..readers.len()).filter(|&file| join.as_ref().is_none_or(|join| !join.holds(file)));
        Self {
            streamed: streamed.fold(0, |bits, file| bits | 1 << file),
            readers,
            join,
            descriptions: decoders.iter().map(describe).collect(),
            row_overhead: 16 + if fills_in { labels } else { 0 },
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
        block.iter_mut().for_each(Chunk::clear);
        let mut rows = 0;
        let size = |block: &RawBlock| block.iter().map(|chunk| chunk.bytes.len()).sum::<usize>();
        while !self.ended && size(&block) + rows * self.row_overhead < BLOCK_BYTES {
            self.ended = !self.add_row(&mut block)?;
            rows += 1;
        }
        Ok(block)
    }

    /// Whether there may be more rows.
    fn add_row(&mut self, block: &mut RawBlock) -> Result<bool> {
        if let Some(join) = self
            .join
            .as_mut()
            .filter(|join| join.has_begun_spare_rows())
        {
            return join.add_spare_row(block);
        }
        let (streamed, mut advanced) = (self.streamed, 0);
        for (file, (reader, chunk)) in self.readers.iter_mut().zip(&mut *block).enumerate() {
            advanced |= u8::from(streamed >> file & 1 == 1 && reader.append(chunk)?) << file;
        }
        if advanced != streamed {
            // The last rows go out first: a fault in them may be why the counts differ.
            self.last_word = self.check_row_counts(block, advanced).err();
            return match &mut self.join {
                Some(join) if self.last_word.is_none() => join.add_spare_row(block),
                _ => Ok(false),
            };
        }
        self.rows += 1;
        if let Some(join) = &mut self.join
            && !join.complete_row(block)?
        {
            let chunks = block
                .iter_mut()
                .enumerate()
                .filter(|(file, _)| streamed >> file & 1 == 1);
            chunks.for_each(|(_, chunk)| drop(chunk.pop()));
        }
        Ok(true)
    }

    /// Takes the row that only the `advanced` files have out of `block`, and refuses if it counts.
    fn check_row_counts(&mut self, block: &mut RawBlock, advanced: u8) -> Result<()> {
        let mut counts = Vec::new();
        for (file, (reader, chunk)) in self.readers.iter_mut().zip(block).enumerate() {
            let surplus = if advanced >> file & 1 == 1 {
                chunk.pop()
            } else {
                Chunk::default()
            };
            let own = self.rows + reader.count_rest(surplus)?;
            counts.push(if self.streamed >> file & 1 == 1 {
                own
            } else {
                counts[0]
            });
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
        Err(Failure::Unaligned(format!(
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
