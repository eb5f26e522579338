//! How a table is laid out, as its first rows show: where the data begins, and what the columns are.

use super::{
    cell::{Decimal, Role},
    columns::{Column, Kind, numeric_columns},
    detector::{Detector, Expected},
    dialect::{Row, Sample, decimal_mark},
    fields::Syntax,
    lines::Chunk,
    options::ReadOptions,
};
use crate::failure::{Failure, Result, counted, note};

pub struct Layout {
    pub syntax: Syntax,
    pub decimal: Decimal,
    pub columns: Vec<Column>,
    pub header_line: Option<u64>,
    pub first_data_line: u64,
    pub starts_with_0_1: bool,
}

impl Layout {
    pub fn detect(
        file: &str,
        lines: &Chunk,
        role: Role,
        options: &ReadOptions,
        expected: &Expected,
    ) -> Result<Self> {
        let sample = Sample::split(
            file,
            lines,
            role == Role::Numbers || expected.labels == Some(1),
            options,
        )?;
        let numeric = numeric_columns(&sample);
        let detector = Detector {
            file,
            role,
            options,
            expected,
            sample,
            numeric,
        };
        detector.layout()
    }
}

impl Detector<'_> {
    fn layout(&self) -> Result<Layout> {
        let (rows, width) = (&self.sample.rows, self.sample.width);
        let Some(first_values) = rows.iter().position(|row| self.is_data(row)) else {
            let problem = match rows.last() {
                None => "it is empty".into(),
                Some(row) => format!("found no row of numbers in lines 1 to {}", row.line),
            };
            return Err(Failure::in_file(self.file, problem));
        };
        let header = self.header(first_values)?;
        let data = &rows[header.map_or(first_values, |header| header + 1)..];
        let header = header.map(|header| &rows[header]);
        if header.is_none() && first_values > 0 {
            let skipped = counted(data[0].line - 1, "line");
            note(format!("{}: skipped {skipped} above the data", self.file));
        }

        let body: Vec<_> = data.iter().filter(|row| row.cells.len() == width).collect();
        let mut names = header.map_or_else(Vec::new, Row::names);
        if header.is_some() && names.len() + 1 == width && self.has_row_names(&body) {
            names.insert(0, String::new());
        }
        names.resize(width, String::new());
        let columns = names.into_iter().enumerate().map(|(index, name)| {
            let cells: Vec<&[u8]> = body.iter().map(|row| &*row.cells[index]).collect();
            let kind = self.kind(index, header.map(|_| name.as_str()), &cells);
            Column { name, kind }
        });
        let columns: Vec<_> = columns.collect();

        let values = body.iter().flat_map(|row| {
            let cells = row.cells.iter().enumerate();
            let cells = cells.filter(|&(index, _)| columns[index].kind == Kind::Values);
            cells.map(|(index, cell)| (row.line, index, &**cell))
        });
        let decimal = match self.options.decimal {
            Some(decimal) => decimal,
            None => decimal_mark(self.file, self.sample.syntax, values)?,
        };
        Ok(Layout {
            syntax: self.sample.syntax,
            decimal,
            header_line: header.map(|row| row.line),
            first_data_line: data.first().map_or(u64::MAX, |row| row.line),
            starts_with_0_1: header.is_none() && data[0].names() == ["0", "1"],
            columns,
        })
    }
}
