//! In a table with a column for each label, tells those from ids, text and features.

use super::{
    evidence::Evidence,
    identifiers::{are_ids, are_whole, counts_up, is_id_name},
    outcome::Kind,
};
use crate::read::{
    cell::{Decimal, is_binary, is_letter},
    names::are_distinct,
    sample::Row,
};

impl Evidence<'_> {
    /// What a column is where no flag says, given its first cells. `name` is `None` in a file
    /// without a header.
    pub fn kind(&self, index: usize, name: Option<&str>, cells: &[&[u8]]) -> Kind {
        let text = name.unwrap_or_default();
        let is_blank = text.is_empty() && cells.iter().all(|cell| cell.is_empty());
        let is_first = index == 0 && self.sample.width > 1;
        let has_id_name = is_id_name(text) || (is_first && name == Some(""));
        // Under --blank 0, a last column may be a label that the first rows lack.
        let ends_lines = index + 1 == self.sample.width && !self.options.blank_is_zero();
        if let Some(kind) = name.and_then(|name| self.kind_by_name(name)) {
            return kind;
        } else if is_blank && (name.is_some() || ends_lines) {
            return Kind::Empty;
        } else if !self.numeric[index] {
            // In a data set, text that repeats is a nominal feature.
            let leads = is_first && (!self.role.has_features() || are_distinct(cells));
            return if leads || has_id_name {
                Kind::Id
            } else {
                Kind::Text
            };
        } else if self.role.has_features() && cells.iter().any(|cell| is_letter(cell)) {
            return Kind::Text;
        }
        let is_id = if self.role.is_binary() {
            is_id_among_bits(cells, has_id_name, is_first)
        } else if self.role.has_features() && cells.iter().all(|cell| is_binary(cell)) {
            // A label or a feature, whatever its name, unless it may count two rows.
            has_id_name && is_first && are_ids(cells)
        } else {
            self.is_id_among_numbers(cells, name, has_id_name, is_first)
        };
        if is_id {
            return Kind::Id;
        }
        // With a third row, the truth's first column would settle it.
        let may_be_index = is_first && name.is_none() && self.role.is_scores();
        if may_be_index && matches!(cells, [b"0"] | [b"0", b"1"]) && self.has_fractions() {
            self.note("the first column counts the rows, and is read as scores; if it is an index, pass --id-column 1");
        }
        Kind::Values
    }

    /// A feature has the type that it had in training, and a known label is no id.
    fn kind_by_name(&self, name: &str) -> Option<Kind> {
        let features = self
            .known
            .features
            .filter(|features| !features.are_numbered);
        match features
            .and_then(|features| Some(features.are_nominal[features.names.find(name.as_bytes())?]))
        {
            Some(true) => Some(Kind::Text),
            Some(false) => Some(Kind::Values),
            None => {
                let is_label = self.known.names.is_some_and(|known| {
                    is_id_name(name) && known.names().iter().any(|label| label == name)
                });
                (is_label && !self.is_known_id(name)).then_some(Kind::Values)
            }
        }
    }

    /// Whether the last sampled row has a fraction after its first cell.
    fn has_fractions(&self) -> bool {
        let last_row = self.sample.rows.last().into_iter();
        let mut others = last_row.flat_map(|row| row.cells.iter().skip(1));
        others.any(|cell| cell.iter().any(|byte| b".,".contains(byte)))
    }

    /// Any number can be a score, so it takes a name or the truth's shape to tell an id.
    fn is_id_among_numbers(
        &self,
        cells: &[&[u8]],
        name: Option<&str>,
        has_id_name: bool,
        is_first: bool,
    ) -> bool {
        let expected = self.known;
        let last_row = self.sample.rows.last();
        let is_extra = expected
            .labels
            .map(|labels| last_row.map_or(0, Row::filled_width) > labels);
        if name.is_some_and(|name| self.is_known_id(name))
            || (has_id_name && (is_extra == Some(true) || are_whole(cells)))
        {
            return true;
        } else if !is_first || !self.role.is_scores() || is_extra == Some(false) {
            return is_first
                && is_extra == Some(true)
                && name.is_none()
                && !expected.ids.is_empty();
        }
        // Beside lists nothing says how many labels there are, so a name must do.
        let is_large = |cell: &&[u8]| {
            Decimal::Either
                .number(cell)
                .is_some_and(|number| number > 1.0)
        };
        if has_id_name && is_extra.is_none() && are_distinct(cells) && cells.iter().all(is_large) {
            return true;
        }
        let stands_out = cells.len() > 2
            && are_ids(cells)
            && (self.has_fractions()
                || (counts_up(cells) && (is_extra.is_some() || name.is_some() || cells.len() > 5)));
        stands_out || (is_extra.is_some() && name.is_none() && !expected.ids.is_empty())
    }
}

/// `id` is also a language code and a likely label, so the cells must agree with the name.
fn is_id_among_bits(cells: &[&[u8]], has_id_name: bool, is_first: bool) -> bool {
    if !has_id_name && !is_first {
        return false;
    }
    let odd = cells.iter().filter(|cell| !is_binary(cell)).count();
    match has_id_name {
        true => odd > 0 || are_ids(cells),
        false => are_ids(cells) && (odd > 1 || (cells.len() > 2 && counts_up(cells))),
    }
}
