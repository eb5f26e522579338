//! Tells a table's separator and decimal mark from its first lines.

use std::{borrow::Cow, cmp::Reverse, collections::BTreeMap};

use super::{
    cell::{Decimal, is_value, shown},
    fields::{Fields, Syntax},
    lines::Chunk,
    options::ReadOptions,
    source::decode,
};
use crate::failure::{Failure, Result};

/// On a draw the earlier wins: a comma may be a decimal mark, and a space may be padding.
const SEPARATORS: [u8; 5] = *b";\t,| ";

/// A line of the sample, split.
pub struct Row<'a> {
    pub line: u64,
    pub is_comment: bool,
    pub cells: Vec<Cow<'a, [u8]>>,
}

impl Row<'_> {
    /// The number of cells up to the last that is not empty.
    pub fn filled_width(&self) -> usize {
        let last = self.cells.iter().rposition(|cell| !cell.is_empty());
        last.map_or(0, |last| last + 1)
    }

    pub fn names(&self) -> Vec<String> {
        let cells = self.cells[..self.filled_width()].iter();
        cells.map(|cell| decode(cell).trim().into()).collect()
    }
}

/// The first rows of a table.
pub struct Sample<'a> {
    pub syntax: Syntax,
    /// The number of cells in a typical row of data.
    pub width: usize,
    pub rows: Vec<Row<'a>>,
}

impl<'a> Sample<'a> {
    pub fn split(
        file: &str,
        lines: &'a Chunk,
        may_be_one_column: bool,
        options: &ReadOptions,
    ) -> Result<Self> {
        let mut separator = options.delimiter;
        if let Some((_, [b's', b'e', b'p', b'=', declared])) = lines.rows().next() {
            separator = separator.or(Some(*declared));
        }
        if may_be_one_column && is_one_column_with_commas(lines, options) {
            separator = Some(b';');
        }
        let separator = separator.or_else(|| {
            let candidates = SEPARATORS.into_iter();
            candidates.min_by_key(|&separator| Reverse(fit(lines, separator)))
        });
        let separator = separator.unwrap_or(b',');
        let (syntax, width) = (Syntax::Delimited(separator), fit(lines, separator).width);
        if width > labelmeter::MAX_LABELS {
            let problem = "it has more than the limit of 2^24 columns";
            return Err(Failure::in_file(file, problem));
        }
        let rows = lines.rows().filter(|(_, text)| !text.starts_with(b"sep="));
        let rows = rows.map(|(line, text)| {
            // NumPy writes its header as a comment.
            let comment = text.strip_prefix(b"# ");
            let cells = Fields::new(comment.unwrap_or(text), syntax);
            Row {
                line,
                is_comment: comment.is_some(),
                cells: cells.take(2 * width + 2).collect(),
            }
        });
        let rows = rows.filter(|row| !row.cells.is_empty()).collect();
        Ok(Self {
            syntax,
            width,
            rows,
        })
    }
}

/// How well a separator explains the lines. The greater, the better.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    values: usize,
    texts: Reverse<usize>,
    rows: usize,
    width: usize,
}

fn fit(lines: &Chunk, separator: u8) -> Fit {
    let mut by_width = BTreeMap::<usize, Fit>::new();
    for (_, text) in lines.rows() {
        let (mut width, mut values, mut texts) = (0, 0, 0);
        let cells = Fields::new(text, Syntax::Delimited(separator));
        for cell in cells.take(labelmeter::MAX_LABELS + 1) {
            let is_value = is_value(&cell);
            width += 1;
            values += usize::from(is_value);
            texts += usize::from(!is_value && !cell.is_empty());
        }
        // A row of names adds to its width's weight, but not against its separator.
        let fit = by_width.entry(width).or_default();
        fit.values += values;
        fit.texts.0 += if values > 0 { texts } else { 0 };
        fit.rows += 1;
        fit.width = width;
    }
    by_width.into_values().max().unwrap_or_default()
}

/// Whether lines such as `1,5` are one number each: so said, or under a header of one name.
fn is_one_column_with_commas(lines: &Chunk, options: &ReadOptions) -> bool {
    let mut rows = lines.rows().map(|(_, text)| text.trim_ascii()).peekable();
    let header = rows.next_if(|text| !is_value(text));
    let is_single = |text: &[u8]| !text.contains(&b',');
    let comma_is_mark = match header {
        Some(header) => is_single(header),
        None => rows.clone().any(is_single),
    };
    (comma_is_mark || options.decimal == Some(Decimal::Comma)) && rows.all(is_value)
}

/// The mark that most of these cells use. Each comes with its line and column.
pub fn decimal_mark<'a>(
    file: &str,
    syntax: Syntax,
    cells: impl Iterator<Item = (u64, usize, &'a [u8])>,
) -> Result<Decimal> {
    let (mut points, mut commas, mut grouped) = (0, 0, Vec::new());
    for (line, column, cell) in cells.filter(|(.., cell)| is_value(cell)) {
        points += usize::from(cell.contains(&b'.'));
        commas += usize::from(cell.contains(&b','));
        if let [b'1'..=b'9', .., b',', _, _, _] = cell
            && cell.len() <= 7
        {
            grouped.push((line, column, cell));
        }
    }
    match grouped.first() {
        _ if points > 0 && points >= commas => Ok(Decimal::Point),
        Some(&(line, column, cell))
            if grouped.len() == commas && syntax != Syntax::Delimited(b';') =>
        {
            let problem = format!(
                "the comma in {} may mark decimals or thousands; \
                 pass --decimal comma, or save without thousands separators",
                shown(cell)
            );
            Err(Failure::in_cell(file, line, column, problem))
        }
        _ if commas > 0 => Ok(Decimal::Comma),
        _ if syntax == Syntax::Delimited(b',') => Ok(Decimal::Point),
        _ => Ok(Decimal::Either),
    }
}
