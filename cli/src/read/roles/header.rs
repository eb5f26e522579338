//! Tells a table's header from a title above it, and from its data.

use std::collections::HashSet;

use super::{
    evidence::Evidence,
    identifiers::{are_ids, counts_up, is_id_name},
};
use crate::{
    failure::{Failure, Result, counted},
    read::{
        cell::{Role, is_binary, is_value, is_whole},
        names::{are_distinct, is_counting},
        options::Header,
        sample::{Row, column},
    },
};

impl Evidence<'_> {
    /// The places among the rows of the header, if there is one, and of the first row of data.
    pub fn wide_header(&self) -> Result<(Option<usize>, usize)> {
        let rows = &self.sample.rows;
        if let Some(header) = self
            .header_with_features()
            .filter(|_| self.options.header != Header::No)
        {
            return Ok((Some(header), header + 1));
        }
        let first_values = rows.iter().position(|row| self.is_data(row));
        // Without numbers, only the model or a flag can say that there is data.
        let is_vouched_for = self.role == Role::Features || self.options.blank_is_zero();
        let first_full = || {
            rows.iter()
                .position(|row| row.cells.len() == self.sample.width)
                .filter(|_| is_vouched_for)
        };
        let Some(first_values) = first_values.or_else(first_full) else {
            return Err(self.failure(match rows.last() {
                None => "it is empty".into(),
                Some(row) if self.role.is_binary() => format!("found no row of numbers in lines 1 to {}; if a column lists the labels, name it with --label-column", row.line),
                Some(row) if self.role != Role::Scores => format!("found no row of numbers in lines 1 to {}", row.line),
                Some(row) => format!("found no row of numbers in lines 1 to {}; if it lists predicted labels, give it with --predictions", row.line),
            }));
        };
        let header = self.header_above(first_values)?;
        Ok((header, header.map_or(first_values, |header| header + 1)))
    }

    /// The row that names most of the model's features, whatever those names look like.
    fn header_with_features(&self) -> Option<usize> {
        let features = self
            .known
            .features
            .filter(|features| !features.are_numbered)?;
        let names_most =
            |row: &Row| 2 * self.known_among(&row.names()) > features.are_nominal.len();
        let mut rows = self.sample.rows.iter();
        let first_data = rows.clone().position(|row| self.is_data(row));
        rows.position(names_most)
            .filter(|&header| first_data.is_none_or(|first| header <= first))
    }

    /// The header's place, given that of the first row that is mostly values.
    fn header_above(&self, first_values: usize) -> Result<Option<usize>> {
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
            let is_prose = self.separator == Some(b' ') && self.known_among(&row.names()) < 2;
            if names >= 2 && 2 * names > width && !is_prose {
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
            || self.lacks_row_names(row, &body);
        let named = names.iter().filter(|name| !name.is_empty());
        if !fits || 2 * named.clone().count() < covered {
            return None;
        }
        let texts: HashSet<_> = named.filter(|name| !is_value(name.as_bytes())).collect();
        Some((self.known_among(&names), texts.len()))
    }

    /// R leaves the column of row names out of its header.
    pub fn lacks_row_names(&self, header: &Row, body: &[&Row]) -> bool {
        let (first, width) = (column(body, 0), self.sample.width);
        let are_row_names = !self.numeric[0]
            || (counts_up(&first) && (first.len() > 2 || (first.len() > 1 && width > 2)))
            || (are_ids(&first)
                && first.len() > 1
                && !first.iter().all(|cell| is_binary(cell))
                && (self.separator != Some(b' ') || header.names().len() > 1));
        // A separator that ends each line makes the header look short too.
        header.filled_width() + 1 == width
            && are_row_names
            && body.iter().any(|row| row.filled_width() == width)
    }

    /// Whether a row of mostly numbers names a data set's features, if its labels or the model tell.
    fn heads_features(&self, first: &Row, below: &[Row]) -> Result<Option<bool>> {
        let (names, last) = (first.names(), self.sample.width - 1);
        let is_named = |name: &String| !is_value(name.as_bytes());
        let has_bits = |row: &Row| row.cells.get(last).is_some_and(|cell| is_binary(cell));
        if names.get(last).is_some_and(is_named)
            && are_distinct(&names)
            && below.iter().all(has_bits)
        {
            return Ok(Some(true));
        }
        let is_numbered = self
            .known
            .features
            .is_some_and(|features| features.are_numbered);
        let has_fractions = below
            .iter()
            .flat_map(|row| &row.cells)
            .any(|cell| cell.contains(&b'.'));
        if is_numbered && has_fractions && names == ["0", "1"] {
            let problem =
                "'0,1' may be a header or a row of data; pass --header yes or --header no";
            return Err(Failure::in_line(self.file, first.line, problem));
        }
        Ok(None)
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
        if self.role.has_features()
            && let Some(is_header) = self.heads_features(first, below)?
        {
            return Ok(is_header);
        }
        let corner = all_names.first().map_or("", String::as_str);
        let leading: Vec<&[u8]> = below
            .iter()
            .filter_map(|row| Some(&**row.cells.first()?))
            .collect();
        let is_index = are_ids(&leading) && leading != [b"1"] && leading != [b"1", b"0"];
        let has_ids = is_id_name(corner) || (corner.is_empty() && is_index);
        let names = all_names.get(usize::from(has_ids)..).unwrap_or_default();
        let is_expected = self
            .known
            .names
            .is_some_and(|known| self.known_among(names) == known.names().len());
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
        let begins_both = self.known.doubtful_row == Some(names);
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
            // A lone 0 is a likely score, unless it is the only one without a point.
            let stands_out = || {
                below.len() > 1
                    && !below
                        .iter()
                        .any(|row| row.cells.iter().any(|cell| is_whole(cell)))
            };
            if begins_both && (is_0_1 || stands_out()) {
                let problem = format!(
                    "'{}' begins both files, and may be a header or a row of data; pass --header yes or --header no",
                    names.join(",")
                );
                return Err(Failure::in_line(self.file, first.line, problem));
            }
            return Ok(is_expected
                || (is_counting(names) && names.len() > 2)
                || (is_0_1 && self.known.names.is_some()));
        }
        if is_0_1 && begins_both {
            self.note(
                "'0,1' begins both files, and is read as data; if it is a header, pass --header yes",
            );
        }
        Ok(is_counting(names) && names.len() > 5)
    }
}
