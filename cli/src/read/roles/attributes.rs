//! Settles the roles of ARFF attributes, whose names and types are declared.

use std::path::Path;

use super::{
    evidence::Evidence,
    identifiers::{are_whole, counts_up, is_id_name},
    outcome::{Column, Kind},
};
use crate::{
    failure::Result,
    read::{
        cell::Role,
        format::arff::{Arff, Type},
    },
};

impl Evidence<'_> {
    pub fn attributes(&self, arff: &Arff, path: &Path) -> Result<Vec<Column>> {
        let stated = self
            .known
            .names
            .filter(|_| self.known.are_stated)
            .map(|names| names.names());
        let labels = match self.role {
            Role::Weights | Role::Numbers => None,
            Role::Features => Some(Vec::new()),
            _ => arff.labels(path, stated)?,
        };
        let count = arff.attributes.len();
        let last = self
            .options
            .label_count
            .filter(|_| self.role == Role::Dataset);
        let labels = labels.or_else(|| Some((count.checked_sub(last? as usize)?..count).collect()));
        let mut columns = Vec::new();
        for (place, attribute) in arff.attributes.iter().enumerate() {
            let mut column = Column::new(attribute.name.clone(), Kind::Ignored);
            let name = &attribute.name;
            let is_feature = self
                .known
                .features
                .is_some_and(|features| features.names.find(name.as_bytes()).is_some());
            let mut is_id = || {
                let cells = self.attribute_cells(arff, place);
                let cells: Vec<&[u8]> = cells.iter().map(Vec::as_slice).collect();
                column.counts_rows = counts_up(&cells);
                let is_bit = |cell: &&[u8]| matches!(cell, [b'0' | b'1']);
                attribute.kind != Type::Numeric
                    || are_whole(&cells) && (column.counts_rows || !cells.iter().all(is_bit))
            };
            let flag = |flags: &[String]| flags.iter().find(|&flag| flag == name).cloned();
            let (ignored, id) = (
                flag(&self.options.ignore_column),
                flag(&self.options.id_column),
            );
            let kind = match &labels {
                _ if ignored.is_some() => Kind::Ignored,
                Some(labels) if labels.binary_search(&place).is_ok() => Kind::Values,
                _ if id.is_some()
                    || (is_id_name(name) && !is_feature && !attribute.is_binary() && is_id()) =>
                {
                    Kind::Id
                }
                Some(_) if attribute.kind == Type::Text => Kind::Ignored,
                Some(_) => Kind::Feature,
                None if attribute.kind == Type::Text => Kind::Text,
                None if self.role != Role::Dataset
                    && (attribute.is_binary() || !self.role.is_binary()) =>
                {
                    Kind::Values
                }
                None => {
                    return Err(self.failure(
                        "nothing says which attributes are labels; pass Mulan's XML with --labels",
                    ));
                }
            };
            (column.kind, column.flag) = (kind, ignored.or(id));
            columns.push(column);
        }
        if columns.is_empty() {
            return Err(self.failure("it has no @attribute"));
        }
        Ok(columns)
    }

    /// A faulty row gives none, and is reported when it is read.
    fn attribute_cells(&self, arff: &Arff, place: usize) -> Vec<Vec<u8>> {
        let mut cells = Vec::new();
        for row in &self.sample.rows {
            _ = arff.for_each_cell(
                self.file,
                (row.line, &row.cells[0]),
                |index| index == place,
                |index, word| {
                    cells.extend((index == place).then(|| word.text.to_vec()));
                    Ok(())
                },
            );
        }
        cells
    }
}
