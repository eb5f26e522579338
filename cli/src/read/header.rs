//! Tells a table's header from a title above it, and from its data.

use std::collections::HashSet;

use super::{
    cell::{Role, is_value},
    columns::{are_distinct, are_ids, counts_up, is_binary, is_id_name, is_whole},
    detector::Detector,
    dialect::Row,
    fields::Syntax,
    names::{is_counting, loose},
    options::Header,
};
use crate::failure::{Failure, Result, counted, note};

impl Detector<'_> {
    /// The header's place among the rows, given that of the first row that is mostly values.
    pub fn header(&self, first_values: usize) -> Result<Option<usize>> {
        let (rows, width) = (&self.sample.rows, self.sample.width);
        let stated = match self.role {
            Role::Weights => Header::Auto,
            _ => self.options.header,
        };
        if stated == Header::No {
            return Ok(None);
        }
        let above = rows[..first_values].iter().enumerate();
        let ranked = above.filter_map(|(index, row)| Some((self.header_rank(row)?, index)));
        if let Some((_, index)) = ranked.max() {
            return Ok(Some(index));
        }
        if stated == Header::Yes || self.is_numeric_header(&rows[first_values..])? {
            return Ok(Some(first_values));
        }
        // A header of the wrong width must not pass for a title.
        if let Some(row) = rows[..first_values].last().filter(|row| !row.is_comment) {
            let names = row.cells.iter().filter(|cell| !cell.is_empty()).count();
            if names >= 2 && 2 * names > width && self.sample.syntax != Syntax::Delimited(b' ') {
                let (names, width) = (counted(names, "name"), counted(width, "column"));
                let problem = format!(
                    "the header has {names}, but the rows below have {width}; \
                     if it is a title, pass --header no"
                );
                return Err(Failure::in_line(self.file, row.line, problem));
            }
        }
        Ok(None)
    }

    /// How much a row above the data looks like the header, if it can be one.
    fn header_rank(&self, row: &Row) -> Option<(usize, usize)> {
        let (names, width) = (row.names(), self.sample.width);
        let below = self
            .sample
            .rows
            .iter()
            .filter(|below| below.line > row.line);
        let body: Vec<_> = below.filter(|row| row.cells.len() == width).collect();
        let covered = body
            .iter()
            .map(|row| row.filled_width())
            .max()
            .unwrap_or(width);
        let fits = row.cells.len() == width
            || (covered..=width).contains(&names.len())
            || (names.len() + 1 == width && self.has_row_names(&body));
        let named = names.iter().filter(|name| !name.is_empty());
        if !fits || 2 * named.clone().count() < covered {
            return None;
        }
        let texts: HashSet<_> = named.filter(|name| !is_value(name.as_bytes())).collect();
        Some((self.expected_among(&names), texts.len()))
    }

    /// R leaves the column of row names out of its header.
    pub fn has_row_names(&self, body: &[&Row]) -> bool {
        let first: Vec<&[u8]> = body.iter().map(|row| &*row.cells[0]).collect();
        !self.numeric[0]
            || (counts_up(&first)
                && (first.len() > 2 || (first.len() > 1 && self.sample.width > 2)))
    }

    fn expected_among(&self, names: &[String]) -> usize {
        let names: HashSet<_> = names.iter().map(|name| loose(name)).collect();
        let expected = self.expected.names.unwrap_or_default().iter();
        expected.filter(|name| names.contains(&loose(name))).count()
    }

    /// Whether the first of these rows names the columns with numbers, as pandas does by default.
    ///
    /// A wrong guess in one file cannot go unnoticed: the files would differ by a row.
    fn is_numeric_header(&self, rows: &[Row]) -> Result<bool> {
        let [first, below @ ..] = rows else {
            return Ok(false);
        };
        let (all_names, Some(next)) = (first.names(), below.first()) else {
            return Ok(false);
        };
        let corner = all_names.first().map_or("", String::as_str);
        let leading: Vec<&[u8]> = below
            .iter()
            .filter_map(|row| Some(&**row.cells.first()?))
            .collect();
        let is_index = are_ids(&leading) && leading != [b"1"] && leading != [b"1", b"0"];
        let has_ids = is_id_name(corner) || (corner.is_empty() && is_index);
        let names = all_names.get(usize::from(has_ids)..).unwrap_or_default();
        let is_expected = self
            .expected
            .names
            .is_some_and(|expected| self.expected_among(names) == expected.len());
        if names.is_empty() || !are_distinct(names) {
            return Ok(false);
        } else if is_id_name(corner)
            || (has_ids && is_counting(names))
            || (is_expected && names.len() > 1)
        {
            return Ok(true);
        }

        let mut cells_below = below.iter().flat_map(|row| &row.cells);
        let is_0_1 = names == ["0", "1"];
        if self.role.is_binary() {
            let odd = names
                .iter()
                .filter(|name| !is_binary(name.as_bytes()))
                .count();
            // Above cells such as `1.0` or `True`, bare numbers stand out.
            let stands_out = !cells_below.any(|cell| is_whole(cell)) && is_value(&next.cells[0]);
            let is_odd = odd >= 2
                || (is_counting(names) && (names.len() > 2 || (stands_out && names[0] == "0")));
            if is_odd && next.cells.iter().skip(1).all(|cell| is_binary(cell)) {
                return Ok(true);
            }
        } else if self.role == Role::Weights && names == ["0"] {
            // pandas calls an unnamed series 0, and writes a weight of nothing as 0.0.
            let is_by_pandas = |cell: &[u8]| cell.ends_with(b".0") || cell.len() > 12;
            return Ok(cells_below.clone().any(|cell| is_by_pandas(cell))
                && !cells_below.any(|cell| is_whole(cell)));
        } else if cells_below.any(|cell| cell.iter().any(|byte| b".,".contains(byte))) {
            if is_0_1 && self.expected.starts_with_0_1 {
                let problem = "'0,1' begins both files, and may be a header or a row of data; \
                               pass --header yes or --header no";
                return Err(Failure::in_line(self.file, first.line, problem));
            }
            return Ok(is_expected
                || (is_counting(names) && names.len() > 2)
                || (is_0_1 && self.expected.names.is_some()));
        }
        if is_0_1 && self.expected.starts_with_0_1 {
            note(
                "'0,1' begins both files, and is read as data; if it is a header, pass --header yes",
            );
        }
        Ok(is_counting(names) && names.len() > 5)
    }
}
