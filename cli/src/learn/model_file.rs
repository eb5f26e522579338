//! A model file: the library's model, and after it, where the library does not look, the names and
//! the encoding. docs/command-line.md describes the format.

use std::{io::Read, path::Path};

use labelmeter::learn::Model;
use serde_json::{Value, json};

use super::encoding::{Encoding, Input};
use crate::{failure::Result, read::source::Source};

const MAGIC: &[u8] = b"LMNM";
const VERSION: u8 = 1;

pub struct ModelFile {
    /// The library's model, and no more.
    pub bytes: Vec<u8>,
    pub encoding: Encoding,
    pub labels: Vec<String>,
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

impl ModelFile {
    pub fn to_bytes(&self) -> Vec<u8> {
        let input = |input: &Input| json!({ "name": input.name, "values": input.values, "means": input.means });
        let inputs: Value = self.encoding.inputs.iter().map(input).collect();
        let names =
            json!({ "labels": self.labels, "inputs": inputs, "sparse": self.encoding.is_sparse });
        let mut bytes = [&self.bytes, MAGIC, &[VERSION], names.to_string().as_bytes()].concat();
        bytes.extend(checksum(&bytes));
        bytes
    }

    /// Also reads a bare model, as C and Python write it. Its features and labels are numbered.
    pub fn read(path: &Path) -> Result<Self> {
        let (source, mut bytes) = (Source::open_once(path)?, Vec::new());
        source
            .content()?
            .stream
            .read_to_end(&mut bytes)
            .map_err(|error| source.failure(error))?;
        let model = Model::open(&bytes)
            .map_err(|error| source.failure(format!("it is no usable model: {error}")))?;
        let (info, size) = (*model.info(), model.as_bytes().len());
        let (encoding, labels) = if bytes.len() == size {
            (
                Encoding::numbered(info.features),
                (0..info.labels).map(|label| label.to_string()).collect(),
            )
        } else {
            let names = bytes[size..].strip_prefix(MAGIC);
            if names.and_then(<[u8]>::first) > Some(&VERSION) {
                return Err(source.failure("its names were written by a newer version"));
            }
            let is_intact = bytes
                .split_last_chunk()
                .is_some_and(|(checked, sum)| checksum(checked) == *sum);
            let names = names
                .and_then(|names| names.get(1..names.len().checked_sub(4)?))
                .filter(|_| is_intact);
            let fits = |(encoding, labels): &(Encoding, Vec<_>)| {
                (encoding.columns(), labels.len()) == (info.features, info.labels)
            };
            names
                .and_then(parse)
                .filter(fits)
                .ok_or_else(|| source.failure("the names that follow its model are damaged"))?
        };
        bytes.truncate(size);
        Ok(Self {
            bytes,
            encoding,
            labels,
        })
    }
}

fn parse(text: &[u8]) -> Option<(Encoding, Vec<String>)> {
    let json: Value = serde_json::from_slice(text).ok()?;
    let input = |json: &Value| {
        let input = Input {
            name: json["name"].as_str()?.into(),
            values: serde_json::from_value(json["values"].clone()).ok()?,
            means: serde_json::from_value(json["means"].clone()).ok()?,
        };
        (input.means.len() == input.columns()).then_some(input)
    };
    let inputs = json["inputs"]
        .as_array()?
        .iter()
        .map(input)
        .collect::<Option<_>>()?;
    let encoding = Encoding {
        inputs,
        is_sparse: json["sparse"].as_bool()?,
    };
    Some((
        encoding,
        serde_json::from_value(json["labels"].clone()).ok()?,
    ))
}
