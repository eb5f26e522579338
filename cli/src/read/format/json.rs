//! JSON Lines as a table: each key is a column, and a list or an object is a cell's text.

use std::{borrow::Cow, collections::HashMap};

use serde_json::{Value, value::RawValue};

use crate::{
    failure::{Failure, Result},
    read::{lines::Chunk, sample::Sample},
};

pub struct Json {
    /// Each key's column. Empty if each line is a list, and so one cell.
    places: HashMap<String, usize>,
}

const NOT_LINES: &str = "expected JSON Lines, with one object or one list of labels or scores a line; save it so, or as CSV or .npy";

/// Whether a line begins as JSON does, and not as a title or a printed list.
pub fn begins(line: &[u8]) -> bool {
    match line.trim_ascii() {
        [b'{', rest @ ..] => matches!(rest.trim_ascii(), [] | [b'"', ..] | b"}"),
        [b'[', rest @ ..] => matches!(rest.trim_ascii(), [] | [b'[' | b'{', ..]),
        _ => false,
    }
}

/// Whether each line is one list, in JSON or as Python prints it.
pub fn are_lists(sample: &Chunk) -> bool {
    let is_list = |(_, line): (u64, &[u8])| matches!(line.trim_ascii(), [b'[', .., b']']);
    // One line of nested lists is a whole file's rows.
    sample.rows().all(is_list)
        && sample
            .rows()
            .next()
            .is_some_and(|(_, first)| sample.lines.len() > 1 || !begins(first))
}

impl Json {
    pub fn open(file: &str, lines: &Chunk) -> Result<(Self, Sample)> {
        let (mut json, mut names) = (
            Self {
                places: HashMap::new(),
            },
            Vec::new(),
        );
        if are_lists(lines) {
            names.push(String::new());
        } else {
            for (line, text) in lines.rows() {
                let fields = match serde_json::from_slice(text) {
                    Ok(Value::Object(fields)) => fields,
                    Err(error) if !names.is_empty() => {
                        return Err(Failure::in_line(file, line, malformed(&error)));
                    }
                    _ => return Err(Failure::in_line(file, line, NOT_LINES)),
                };
                for (key, _) in fields {
                    json.places.entry(key).or_insert_with_key(|key| {
                        names.push(key.clone());
                        names.len() - 1
                    });
                }
            }
        }
        let rows = lines.rows().map(|(line, text)| match json.cells(text) {
            Ok(cells) => Ok((line, cells.into_iter().map(Vec::from).collect())),
            Err(problem) => Err(Failure::in_line(file, line, problem)),
        });
        let rows = rows.collect::<Result<Vec<_>>>()?;
        Ok((json, Sample::declared(names, rows.into_iter())))
    }

    /// `null` and an absent key are an empty cell.
    pub fn cells<'a>(&self, row: &'a [u8]) -> Result<Vec<Cow<'a, [u8]>>, String> {
        if self.places.is_empty() {
            return match row.trim_ascii() {
                list @ [b'[', .., b']'] => Ok(vec![list.into()]),
                _ => Err("expected a list, as in the first lines".into()),
            };
        }
        let fields: HashMap<String, &RawValue> =
            serde_json::from_slice(row).map_err(|error| malformed(&error))?;
        let mut cells = vec![Cow::default(); self.places.len()];
        let unknown = fields
            .keys()
            .filter(|key| !self.places.contains_key(*key))
            .min();
        if let Some(key) = unknown {
            return Err(format!("the key '{key}' is in none of the first lines"));
        }
        for (key, value) in fields {
            cells[self.places[&key]] = match value.get() {
                "null" => continue,
                text if text.starts_with('"') => {
                    let text: String =
                        serde_json::from_str(text).map_err(|error| malformed(&error))?;
                    text.trim().as_bytes().to_vec().into()
                }
                other => other.as_bytes().into(),
            };
        }
        Ok(cells)
    }
}

fn malformed(error: &serde_json::Error) -> String {
    // Its own line number counts within the one line.
    format!(
        "expected a JSON object: {}",
        error.to_string().replace("line 1 ", "")
    )
}
