//! Tells a table's separator from its first lines.

use std::{cmp::Reverse, collections::BTreeMap};

use crate::{
    failure::{Failure, Result},
    read::{
        cell::{Decimal, is_value},
        fields::{Fields, NO_SEPARATOR},
        lines::{Chunk, Lines},
        options::ReadOptions,
        sample::{Row, Sample},
    },
};

/// On a draw the earlier wins: a comma may be a decimal mark, and a space may be padding.
const SEPARATORS: [u8; 5] = *b";\t,| ";

/// The separator, which `lines` then follows, and the first rows. `plain` is the first lines,
/// whatever their quotes.
pub fn sample(
    lines: &mut Lines,
    plain: &Chunk,
    may_be_one_number: bool,
    options: &ReadOptions,
) -> Result<(u8, Sample)> {
    let first = plain
        .rows()
        .next()
        .map_or(&[][..], |(_, text)| text.trim_ascii());
    let heads_labels = |name: &String| name.as_bytes() == first && !is_value(first);
    let stated = match first {
        _ if may_be_one_number && is_one_column_with_commas(plain, options) => Some(NO_SEPARATOR),
        _ if options.delimiter.is_some() => options.delimiter,
        &[b's', b'e', b'p', b'=', declared] => Some(declared),
        _ => options
            .label_column
            .iter()
            .any(heads_labels)
            .then_some(NO_SEPARATOR),
    };
    let has_quotes = plain.bytes.contains(&b'"');
    let mut follow = |separator: u8| {
        // Between spaces, a lone quote is too common to let it join lines.
        lines.separator = Some(separator).filter(|&it| it != b' ');
        lines.sample()
    };
    let separator = stated.unwrap_or_else(|| {
        let fits = SEPARATORS.map(|separator| {
            let records = has_quotes.then(|| follow(separator).ok()).flatten();
            (fit(records.as_ref().unwrap_or(plain), separator), separator)
        });
        let best = fits
            .into_iter()
            .min_by(|(ours, _), (theirs, _)| theirs.cmp(ours));
        best.filter(|(fit, _)| fit.width > 1)
            .map_or(NO_SEPARATOR, |(_, separator)| separator)
    });
    let records = follow(separator)?;
    let width = fit(&records, separator).width;
    if width > labelmeter::MAX_LABELS {
        return Err(Failure::in_file(
            &lines.file,
            "it has more than the limit of 2^24 columns",
        ));
    }
    let rows = records
        .rows()
        .filter(|(_, text)| !text.starts_with(b"sep="));
    let rows = rows.map(|(line, text)| {
        // NumPy writes its header as a comment.
        let comment = text.strip_prefix(b"# ");
        let cells = Fields::new(comment.unwrap_or(text), separator).take(2 * width + 2);
        Row {
            line,
            is_comment: comment.is_some(),
            cells: cells.map(Vec::from).collect(),
        }
    });
    let rows = rows.filter(|row| !row.cells.is_empty()).collect();
    Ok((
        separator,
        Sample {
            declared: None,
            width,
            rows,
        },
    ))
}

/// How well a separator explains the lines. The greater, the better.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// Whether it gives all lines below any title the same columns. It decides tables of text.
    is_regular: bool,
    /// Whether that holds from the first line on.
    has_no_title: bool,
    values: usize,
    texts: Reverse<usize>,
    rows: usize,
    /// Text has spaces of its own.
    is_sign: bool,
    width: usize,
}

fn fit(lines: &Chunk, separator: u8) -> Fit {
    let (mut by_width, mut widths) = (BTreeMap::<usize, Fit>::new(), Vec::new());
    for (_, text) in lines.rows() {
        let (mut width, mut values, mut texts) = (0, 0, 0);
        for cell in Fields::new(text, separator).take(labelmeter::MAX_LABELS + 1) {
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
        if !text.starts_with(b"# ") {
            widths.push(width);
        }
    }
    if let Some(&width) = widths.last().filter(|&&width| width > 1) {
        let body = widths
            .iter()
            .rev()
            .take_while(|&&other| other == width)
            .count();
        let titles = &widths[..widths.len() - body];
        let fit = by_width.entry(width).or_default();
        fit.is_regular = body > 2 * titles.len() && !titles.contains(&width);
        fit.has_no_title = titles.is_empty();
        fit.is_sign = fit.is_regular && separator != b' ';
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
