//! Rows that list their labels: `1,4`, LIBSVM's `1,4 7:0.5 9:2`, and `4:0.9 1:0.3`.

use crate::failure::{Failure, Result, counted};
use crate::read::{
    cell::{Decimal, Meaning, Role, shown},
    lines::{Chunk, Lines},
    names::are_distinct,
    values::{Decoded, Entries},
};

pub struct Lists {
    /// Whether each `index:value` belongs to a label, rather than to a feature.
    pub pairs_are_labels: bool,
    /// What the first label is called: 0 or 1.
    pub first_label: usize,
    /// From the first line that the Extreme Classification Repository's files have.
    pub claimed: Option<Claim>,
    /// Whether each row's first word is its id.
    pub has_ids: bool,
}

#[derive(Clone, Copy)]
pub struct Claim {
    pub rows: u64,
    pub features: Option<usize>,
    pub labels: usize,
}

/// An entry of a row.
pub enum Entry<'a> {
    Label(usize),
    Pair(usize, &'a [u8]),
}

/// The words of a row, without its comment.
fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let text = text.split(|&byte| byte == b'#').next().unwrap_or_default();
    let words = text.split(|byte| b" \t,".contains(byte));
    words.filter(|word| !word.is_empty() && !word.starts_with(b"qid:"))
}

fn index(word: &[u8]) -> Option<usize> {
    let digit = |&byte: &u8| char::from(byte).to_digit(10).map(|digit| digit as usize);
    let mut digits = word.iter().map(digit);
    let first = digits.next()??;
    digits.try_fold(first, |number, digit| {
        number.checked_mul(10)?.checked_add(digit?)
    })
}

fn entry(word: &[u8]) -> Option<Entry<'_>> {
    match word.iter().position(|&byte| byte == b':') {
        Some(at) => Some(Entry::Pair(index(&word[..at])?, &word[at + 1..])),
        None => index(word).map(Entry::Label),
    }
}

fn is_pair(word: &[u8]) -> bool {
    matches!(entry(word), Some(Entry::Pair(_, value)) if Decimal::Point.number(value).is_some())
}

fn is_label(word: &[u8]) -> bool {
    index(word).is_some()
}

pub fn is_comment(text: &[u8]) -> bool {
    text.starts_with(b"#")
}

/// Whether the sample is lists rather than a table.
pub fn begins(sample: &Chunk, role: Role) -> bool {
    let rows = sample.rows().filter(|(_, text)| !is_comment(text));
    let rows: Vec<Vec<&[u8]>> = rows
        .map(|(_, text)| words(text).take(1 << 16).collect())
        .collect();
    // In a table, `12:30` is a time, and it has values to its right.
    let ends_in_pairs = |row: &&Vec<&[u8]>| {
        let mut rest = row.iter().skip_while(|word| is_label(word)).peekable();
        rest.peek().is_some_and(|word| is_pair(word)) && rest.all(|word| word.contains(&b':'))
    };
    let is_bare = |row: &&Vec<&[u8]>| row.iter().all(|word| is_label(word));
    let starts_as_list = rows
        .first()
        .is_some_and(|row| is_bare(&row) || row.iter().any(|word| is_pair(word)));
    if role != Role::Weights && starts_as_list && rows.iter().any(|row| ends_in_pairs(&row)) {
        return true;
    }
    let has_empty_cell = |(_, text): (u64, &[u8])| {
        text.starts_with(b",") || text.windows(2).any(|pair| pair == b",,")
    };
    if !role.is_binary()
        || sample.rows().any(has_empty_cell)
        || !rows.iter().all(|row| is_bare(&row))
    {
        return false;
    }
    // A table of 0 and 1 repeats its cells within a row; a list does not.
    let repeats = |row: &&Vec<&[u8]>| {
        let mut sorted = row.to_vec();
        sorted.sort_unstable();
        sorted.windows(2).any(|pair| pair[0] == pair[1])
    };
    let repeating = rows.iter().filter(repeats).count();
    let is_ragged = rows.iter().any(|row| row.len() != rows[0].len());
    let is_large = |word: &&[u8]| index(word) > Some(1);
    let large = rows.iter().filter(|row| row.iter().any(is_large)).count();
    // With one width, a header of numbers or a column of ids explains large numbers as well.
    let large_inside = rows
        .iter()
        .skip(1)
        .any(|row| row.iter().skip(1).any(is_large));
    if has_two_columns(sample.rows().map(|(_, text)| text)) {
        true
    } else if is_ragged {
        large > 0 && 2 * repeating < rows.len()
    } else {
        repeating == 0 && large > 0 && (large_inside || rows[0].len() == 1 || rows.len() == 1)
    }
}

/// A row's first word.
pub fn id(text: &[u8]) -> &[u8] {
    words(text).next().unwrap_or_default()
}

/// Whether the rows' first words differ, as ids do.
pub fn may_have_ids<'a>(rows: impl Iterator<Item = &'a [u8]>) -> bool {
    let ids: Vec<_> = rows.map(id).collect();
    are_distinct(&ids) && !ids.iter().any(|id| id.is_empty() || is_pair(id))
}

/// Whether a tab sets each row's first word apart from a list, which has other separators.
pub fn has_two_columns<'a>(mut rows: impl Iterator<Item = &'a [u8]> + Clone) -> bool {
    let is_split = |text: &[u8]| {
        let mut parts = text.split(|&byte| byte == b'\t');
        parts.next().is_some_and(is_label) && parts.count() <= 1
    };
    rows.clone().all(is_split) && rows.any(|text| words(text).count() > 2)
}

impl Lists {
    /// Leaves `lines` at the first row of data.
    pub fn read(lines: &mut Lines, sample: &Chunk, role: Role, first_label: usize) -> Result<Self> {
        let mut rows = sample.rows().filter(|(_, text)| !is_comment(text));
        let mut claimed = None;
        if let Some((line, text)) = rows.clone().next()
            && !text.contains(&b',')
            && rows
                .clone()
                .skip(1)
                .any(|(_, text)| text.iter().any(|byte| b":,".contains(byte)))
            && !has_two_columns(rows.clone().map(|(_, text)| text))
            && let Some(sizes) = words(text).take(4).map(index).collect::<Option<Vec<_>>>()
            && let [count, .., labels] = sizes[..]
            && sizes.len() <= 3
        {
            if labels > labelmeter::MAX_LABELS {
                let problem = format!("it claims {labels} labels, more than the limit of 2^24");
                return Err(Failure::in_line(&lines.file, line, problem));
            }
            claimed = Some(Claim {
                rows: count as u64,
                features: (sizes.len() == 3).then_some(sizes[1]),
                labels,
            });
            rows.next();
            lines.skip_to(line + 1)?;
        }
        let has_features = claimed.is_some_and(|claim| claim.features.is_some());
        let mut words = rows.flat_map(|(_, text)| words(text));
        let only_pairs = words.clone().next().is_some() && !words.any(is_label);
        Ok(Self {
            pairs_are_labels: role.is_scores() || (role.is_binary() && only_pairs && !has_features),
            first_label,
            claimed,
            has_ids: false,
        })
    }

    /// Calls `visit` with each entry of a row. Its labels count from 0 and are below `labels`.
    pub fn for_each_entry(
        &self,
        file: &str,
        (line, text): (u64, &[u8]),
        labels: usize,
        mut visit: impl FnMut(Entry) -> Result<(), String>,
    ) -> Result<()> {
        let label = |number: usize| {
            let label = number
                .checked_sub(self.first_label)
                .filter(|&label| label < labels);
            label.ok_or_else(|| {
                let (first, count) = (self.first_label, counted(labels, "label"));
                let hint = if first == 0 && number == labels {
                    "; if they count from 1, pass --first-label 1"
                } else {
                    ""
                };
                format!("expected one of {count}, counted from {first}, found {number}{hint}")
            })
        };
        let mut in_pairs = self.pairs_are_labels;
        for (column, word) in words(text).enumerate().skip(self.has_ids.into()) {
            let entry = match entry(word) {
                Some(Entry::Label(number)) if !in_pairs => label(number).map(Entry::Label),
                Some(Entry::Pair(number, value)) if self.pairs_are_labels => {
                    label(number).map(|label| Entry::Pair(label, value))
                }
                Some(pair @ Entry::Pair(..)) => {
                    in_pairs = true;
                    Ok(pair)
                }
                _ if in_pairs => Err(format!("expected index:value, found {}", shown(word))),
                _ => Err(format!("expected a label's index, found {}", shown(word))),
            };
            entry
                .and_then(&mut visit)
                .map_err(|problem| Failure::in_cell(file, line, column, problem))?;
        }
        Ok(())
    }

    pub fn decode(
        &self,
        file: &str,
        chunk: &Chunk,
        labels: usize,
        meaning: &Meaning,
    ) -> Result<Decoded> {
        let mut entries = Entries::new(meaning.role.is_scores());
        for row in chunk.rows() {
            self.for_each_entry(file, row, labels, |entry| {
                match entry {
                    Entry::Label(label) => entries.push(label, 1.0),
                    Entry::Pair(..) if !self.pairs_are_labels => {}
                    Entry::Pair(label, value) => entries.push(label, meaning.listed(value)?),
                }
                Ok(())
            })?;
            entries.end_row(false).map_err(|label| {
                let label = label + self.first_label;
                Failure::in_line(file, row.0, format!("label {label} is listed twice"))
            })?;
        }
        Ok(entries.finish())
    }
}
