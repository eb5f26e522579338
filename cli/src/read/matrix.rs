//! One file of rows whose roles are settled: a reader of its records, and their decoder.

use std::collections::BTreeSet;

use super::{
    cell::{Meaning, Role, shown},
    decoder::Decoder,
    format::{Format, long::Groups},
    lines::Chunk,
    records::{Records, Request},
    roles::{Kind, Known, settle},
    rows::{Blanks, RowReader},
    source::Source,
    values::Decoded,
};
use crate::failure::{Result, note};

/// Small enough that a block and its decoded cells stay in a core's cache.
pub const BLOCK_BYTES: usize = 256 << 10;

pub struct Matrix {
    pub reader: RowReader,
    pub decoder: Decoder,
}

impl Matrix {
    pub fn open(source: &Source, request: Request, known: Known) -> Result<Self> {
        Self::new(Records::open(source, request)?, known)
    }

    pub fn new(records: Records, known: Known) -> Result<Self> {
        let mut roles = settle(&records, known)?;
        roles.notes.drain(..).for_each(note);
        let Records {
            file,
            request,
            mut format,
            mut reader,
            ..
        } = records;
        let Request { role, options, .. } = request;
        match (&mut reader, &mut format) {
            (RowReader::Table { lines, blanks }, Format::Table(_)) => {
                lines.skip_to(roles.first_data_line)?;
                if roles.is_one_list() || (role == Role::Features && roles.columns.len() == 1) {
                    *blanks = Blanks::All;
                } else if role.keeps_empty_rows(options.blank_is_zero()) {
                    *blanks = Blanks::WithCells;
                }
            }
            (_, Format::Lists(lists)) => lists.has_ids = !roles.columns.is_empty(),
            _ => {}
        }
        let role = if role == Role::Features {
            Role::Truth
        } else {
            role
        };
        let meaning = Meaning::new(
            role,
            roles.decimal,
            options.missing,
            options.blank_is_zero(),
        );
        let decoder = Decoder::new(
            file,
            format,
            roles,
            meaning,
            options.first_label.unwrap_or(0).into(),
        );
        let mut matrix = Self { reader, decoder };
        if matrix.decoder.roles.listing.is_some_and(|it| it.is_long) {
            matrix.gather_by_id()?;
        }
        Ok(matrix)
    }

    fn gather_by_id(&mut self) -> Result<()> {
        let (ids, mut groups) = (self.decoder.roles.places(Kind::Id), Groups::default());
        self.for_each_record(|decoder, record| {
            groups.add(decoder.id_of_record(record, &ids)?.into(), record);
            Ok(())
        })?;
        self.reader = RowReader::Held(groups.into_rows(), 0);
        Ok(())
    }

    pub fn for_each_record(
        &mut self,
        mut visit: impl FnMut(&Decoder, (u64, &[u8])) -> Result<()>,
    ) -> Result<()> {
        let mut chunk = Chunk::default();
        while self.reader.append(&mut chunk)? {
            visit(&self.decoder, chunk.row(0))?;
            chunk.clear();
        }
        Ok(())
    }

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

    /// Reads the file through, for all the names that it lists.
    pub fn listed_names(&mut self) -> Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        self.for_each_record(|decoder, row| add_listed_names(decoder, row, &mut names))?;
        Ok(names)
    }
}

pub fn add_listed_names(
    decoder: &Decoder,
    row: (u64, &[u8]),
    names: &mut BTreeSet<String>,
) -> Result<()> {
    decoder.for_each_tag(row, |tag| {
        let name = str::from_utf8(&tag.word)
            .map_err(|_| format!("expected a name, found {}", shown(&tag.word)))?;
        if !names.contains(name) {
            names.insert(name.into());
        }
        Ok(())
    })
}
