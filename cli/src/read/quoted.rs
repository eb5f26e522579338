//! A CSV cell in double quotes, as the `csv` crate's parser reads it.

use std::cell::RefCell;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

thread_local! {
    /// A parser for each separator: building one takes as long as reading many cells.
    static PARSERS: RefCell<Vec<(u8, Reader)>> = const { RefCell::new(Vec::new()) };
}

/// Passes the content of the cell that `text` begins with to `content`, in pieces. Returns the
/// cell's length in `text`, or `None` if its quotes are still open at the end.
pub fn read(text: &[u8], separator: u8, mut content: impl FnMut(&[u8])) -> Option<usize> {
    PARSERS.with_borrow_mut(|parsers| {
        let place = parsers.iter().position(|(own, _)| *own == separator);
        let place = place.unwrap_or_else(|| {
            parsers.push((separator, ReaderBuilder::new().delimiter(separator).build()));
            parsers.len() - 1
        });
        let parser = &mut parsers[place].1;
        parser.reset();
        let (mut length, mut piece) = (0, [0; 128]);
        while length < text.len() {
            let (result, read, written) = parser.read_field(&text[length..], &mut piece);
            content(&piece[..written]);
            length += read;
            if matches!(result, ReadFieldResult::Field { .. }) {
                return Some(length - 1);
            }
        }
        // Only within quotes does a line break not end the cell.
        let (result, ..) = parser.read_field(b"\n", &mut piece);
        matches!(result, ReadFieldResult::Field { .. }).then_some(length)
    })
}
