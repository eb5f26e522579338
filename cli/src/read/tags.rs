//! Splits a cell that lists labels: `cat|dog`, `['cat', 'dog']`, `{"cat": 0.9}` or `[0.9, 0.2]`.

use std::borrow::Cow;

use serde_json::Value;

use super::{
    cell::{is_value, shown, text},
    vocabulary::{FASTTEXT_PREFIX, Vocabulary},
    words::Words,
};

/// The first of these that a column has is its separator: names often have spaces, and some commas.
pub const SEPARATORS: [u8; 5] = *b"|;\t, ";

/// A listed name, index or number, with the value that the list gives it.
pub struct Tag<'a> {
    pub word: Cow<'a, [u8]>,
    pub value: Option<Cow<'a, [u8]>>,
}

impl<'a> Tag<'a> {
    pub fn bare(word: impl Into<Cow<'a, [u8]>>) -> Self {
        Self {
            word: word.into(),
            value: None,
        }
    }
}

/// How to split the cells of one column.
#[derive(Clone, Copy)]
pub struct Splitter<'a> {
    /// `None` leaves it to each cell.
    pub separator: Option<u8>,
    /// Whether `cat:0.9` is a name and its score.
    pub has_scores: bool,
    pub names: Option<&'a Vocabulary>,
}

/// What a printed list, tuple or set holds.
pub fn inside(cell: &[u8]) -> Option<&[u8]> {
    match cell {
        [b'[', inner @ .., b']'] | [b'(', inner @ .., b')'] | [b'{', inner @ .., b'}'] => {
            Some(inner)
        }
        b"set()" => Some(b""),
        _ => None,
    }
}

fn parts(text: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let parts = text.split(move |&byte| byte == separator || byte == b'\n');
    parts
        .map(<[u8]>::trim_ascii)
        .filter(|part| !part.is_empty())
}

impl Splitter<'_> {
    pub fn split<'a>(&self, cell: &'a [u8]) -> Result<Vec<Tag<'a>>, String> {
        let is_name = |word: &[u8]| self.names.is_some_and(|names| names.find(word).is_some());
        let inner = inside(cell).filter(|_| !is_name(cell));
        if let Some(inner) = inner.filter(|inner| inner.iter().any(|byte| b"'\"".contains(byte))) {
            return match serde_json::from_slice(cell) {
                Ok(json) => from_json(json),
                Err(_) => from_printed(inner),
            }
            .ok_or_else(|| {
                format!(
                    "expected a list of labels, or their scores by name, found {}",
                    shown(cell)
                )
            });
        }
        let list = inner.unwrap_or(cell);
        let mut present = SEPARATORS
            .into_iter()
            .filter(|separator| list.contains(separator));
        let separator = match (inner, self.separator) {
            (None, Some(separator)) => Some(separator),
            _ if is_name(list) => None,
            _ => {
                let gives_names = |&separator: &u8| parts(list, separator).all(is_name);
                present.clone().find(gives_names).or(present.next())
            }
        };
        Ok(parts(list, separator.unwrap_or(b'\n'))
            .map(|part| self.tag(part))
            .collect())
    }

    fn tag<'a>(&self, part: &'a [u8]) -> Tag<'a> {
        let part = part
            .strip_prefix(FASTTEXT_PREFIX.as_bytes())
            .unwrap_or(part);
        let colon = part
            .iter()
            .rposition(|&byte| byte == b':')
            .filter(|_| self.has_scores);
        match colon.map(|at| (part[..at].trim_ascii(), part[at + 1..].trim_ascii())) {
            Some((word, score)) if is_value(score) => Tag {
                word: word.into(),
                value: Some(score.into()),
            },
            _ => Tag::bare(part),
        }
    }
}

/// Python's and NumPy's quoted names.
fn from_printed(inner: &[u8]) -> Option<Vec<Tag<'static>>> {
    let mut inner = text(inner);
    if inner.starts_with("np.str_(") {
        inner = inner.replace("np.str_(", "").replace("')", "'").into();
    }
    let words = Words::new(inner.as_bytes());
    words
        .map(|word| word.is_quoted.then(|| Tag::bare(word.text.into_owned())))
        .collect()
}

fn from_json(json: Value) -> Option<Vec<Tag<'static>>> {
    let scalar = |value: &Value| -> Option<Cow<'static, [u8]>> {
        match value {
            Value::String(text) => Some(text.trim().as_bytes().to_vec().into()),
            Value::Array(_) | Value::Object(_) => None,
            other => Some(other.to_string().into_bytes().into()),
        }
    };
    let pair = |name: &Value, value: Option<&Value>| {
        let value = match value {
            Some(value) => Some(scalar(value)?),
            None => None,
        };
        Some(Tag {
            word: scalar(name)?,
            value,
        })
    };
    let item = |item: &Value| match item {
        Value::Array(both) if both.len() == 2 => pair(&both[0], Some(&both[1])),
        // As Hugging Face's pipelines give them.
        Value::Object(fields) => pair(
            fields.get("label").or(fields.get("name"))?,
            fields.get("score"),
        ),
        name => pair(name, None),
    };
    match json {
        Value::Array(items) => items.iter().map(item).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .map(|(name, value)| pair(&name.into(), Some(&value)))
            .collect(),
        _ => None,
    }
}
