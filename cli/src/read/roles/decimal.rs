//! Tells a table's decimal mark.

use super::evidence::Evidence;
use crate::{
    failure::{Failure, Result},
    read::{
        cell::{Decimal, ambiguous_comma, is_value, may_be_grouped},
        sample::Row,
    },
};

impl Evidence<'_> {
    /// The mark that most cells of these columns use.
    pub fn decimal(&self, body: &[&Row], places: &[usize]) -> Result<Decimal> {
        let Some(separator) = self.separator else {
            return Ok(Decimal::Point);
        };
        if let Some(stated) = self.options.decimal {
            return Ok(stated);
        }
        let cells = body.iter().flat_map(|row| {
            places
                .iter()
                .map(|&place| (row.line, place, &*row.cells[place]))
        });
        let (mut points, mut commas, mut grouped) = (0, 0, Vec::new());
        for (line, place, cell) in cells.filter(|(.., cell)| is_value(cell)) {
            points += usize::from(cell.contains(&b'.'));
            commas += usize::from(cell.contains(&b','));
            grouped.extend(may_be_grouped(cell).then_some((line, place, cell)));
        }
        match grouped.first() {
            _ if points > 0 && points >= commas => Ok(Decimal::Point),
            // Semicolons go with decimal commas.
            Some(&(line, place, cell)) if grouped.len() == commas && separator != b';' => Err(
                Failure::in_cell(self.file, line, place, ambiguous_comma(cell)),
            ),
            _ if commas > 0 => Ok(Decimal::Comma),
            _ if separator == b',' => Ok(Decimal::Point),
            _ => Ok(Decimal::Either),
        }
    }
}
