//! The header of a `.npy` file: a version, a length, and a Python dict.

use std::io::{self, Read};

use py_literal::Value;

const MAX_HEADER_BYTES: usize = 4096;

pub struct NpyHeader {
    /// NumPy's name of the element type, such as `<f4`.
    pub element: String,
    pub by_column: bool,
    pub shape: Vec<u64>,
    /// Where the elements begin.
    pub size: u64,
}

impl NpyHeader {
    pub fn read(stream: &mut impl Read) -> io::Result<Self> {
        let (text, size) = read_text(stream)?;
        // The parser backtracks, so deep nesting would cost it exponential time.
        if text.matches(['(', '[', '{']).count() > 2 {
            return Err(io::Error::other(
                "expected a plain array, without named fields",
            ));
        }
        let Ok(Value::Dict(entries)) = text.trim().parse() else {
            return Err(io::Error::other("expected a Python dict"));
        };
        let entry = |name: &str| {
            let is_named = |key: &Value| key.as_string().is_some_and(|key| key == name);
            let found = entries.iter().find(|(key, _)| is_named(key));
            found.map(|(_, value)| value)
        };
        let expected = |what: &str| io::Error::other(format!("expected {what}"));
        let element = entry("descr").and_then(Value::as_string);
        let by_column = entry("fortran_order").and_then(Value::as_boolean);
        let Some(written @ (Value::Tuple(sizes) | Value::List(sizes))) = entry("shape") else {
            return Err(expected("a tuple as 'shape'"));
        };
        Ok(Self {
            element: element.ok_or(expected("a string as 'descr'"))?.clone(),
            by_column: by_column.ok_or(expected("True or False as 'fortran_order'"))?,
            shape: shape(sizes)
                .ok_or_else(|| io::Error::other(format!("the shape {written} is impossible")))?,
            size,
        })
    }
}

/// The dict's text, and the size of the whole header.
fn read_text(stream: &mut impl Read) -> io::Result<(String, u64)> {
    let mut start = [0; 8];
    stream.read_exact(&mut start)?;
    let length_bytes = match start {
        [.., 1, 0] => 2,
        [.., 2 | 3, 0] => 4,
        [.., major, minor] => {
            return Err(io::Error::other(format!(
                "expected version 1.0, 2.0 or 3.0, found {major}.{minor}"
            )));
        }
    };
    let mut length = [0; 4];
    stream.read_exact(&mut length[..length_bytes])?;
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_HEADER_BYTES {
        return Err(io::Error::other(format!(
            "it claims {length} bytes, and the limit is {MAX_HEADER_BYTES}"
        )));
    }
    let mut text = vec![0; length];
    stream.read_exact(&mut text)?;
    let size = start.len() + length_bytes + length;
    Ok((String::from_utf8_lossy(&text).into(), size as u64))
}

/// `None` unless the sizes are counts whose product can be counted too.
fn shape(sizes: &[Value]) -> Option<Vec<u64>> {
    let count = |size: &Value| u64::try_from(size.as_integer()?).ok();
    let shape: Vec<u64> = sizes.iter().map(count).collect::<Option<_>>()?;
    let mut factors = shape.iter();
    factors.try_fold(1_u64, |product, &size| product.checked_mul(size.max(1)))?;
    Some(shape)
}
