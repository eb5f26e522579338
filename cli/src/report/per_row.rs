//! Prints every row's values, a few rows at a time, since their text is far larger than they are.

use super::{findings::Rows, json, key::Key, tables};
use crate::{failure::Result, output::print};

const ROWS_AT_ONCE: usize = 4096;

pub fn print_csv(rows: &Rows) -> Result<()> {
    for (index, some) in rows.rows.chunks(ROWS_AT_ONCE).enumerate() {
        let csv = tables::rows(some, &rows.keys).csv();
        let body = csv.split_once('\n').filter(|_| index > 0);
        print(body.map_or(&csv, |(_, body)| body))?;
    }
    Ok(())
}

/// Prints the text of a JSON object, with the rows as its last member.
pub fn print_json(object: &str, rows: &Rows) -> Result<()> {
    let names: Vec<_> = rows.keys.iter().map(Key::to_string).collect();
    let members = object.trim_end().strip_suffix('}').expect("an object");
    print(&format!("{},\n  \"per_row\": [", members.trim_end()))?;
    for (index, some) in rows.rows.chunks(ROWS_AT_ONCE).enumerate() {
        let lines: Vec<_> = some
            .iter()
            .map(|row| format!("\n    {}", json::row(row, &names)))
            .collect();
        print(&format!(
            "{}{}",
            if index > 0 { "," } else { "" },
            lines.join(",")
        ))?;
    }
    print("\n  ]\n}\n")
}
