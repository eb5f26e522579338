//! A whole data set in memory: each row's features and labels, from ARFF, a table or LIBSVM.

use std::{collections::HashMap, path::Path};

use labelmeter::MAX_LABELS;

use super::{
    arff::{Arff, Attribute, Type},
    cell::{Decimal, Role, boolean, is_missing, shown},
    columns::Kind,
    decoder::{Decoder, Format},
    detector::Expected,
    fields::Fields,
    layout::Layout,
    lines::Chunk,
    lists::{Entry, Lists},
    matrix::{Matrix, Request},
    names::read_names,
    options::{ReadOptions, TextForm},
    pairing::{own_names, select_by_name},
    source::{Source, decode},
    values::Numbers,
};
use crate::failure::{Failure, Result};

/// Which columns are labels.
#[derive(Clone, Copy)]
pub enum LabelColumns<'a> {
    /// Those that `--labels`, Mulan's XML or MEKA's `-C` name; in a table, or else the last
    /// `--label-count` columns.
    Stated,
    /// These, as in another file of the same data.
    Named(&'a [String]),
    /// None: the rows are yet to be predicted.
    None,
}

#[derive(Default)]
pub struct Dataset {
    /// Numeric or nominal. Ids, strings and dates are left out.
    pub features: Vec<Attribute>,
    /// Each row's features that are not 0, by index. A nominal feature's value is its place in
    /// the attribute's list, and a missing value is NaN.
    pub rows: Vec<Vec<(u32, f64)>>,
    pub label_names: Vec<String>,
    /// Each row's relevant labels, in order.
    pub relevant: Vec<Vec<u32>>,
    /// The truth cells that are missing, which `relevant` leaves out.
    pub missing_truth: u64,
    /// Whether it is LIBSVM, whose features and labels end with the last that the file lists.
    pub is_lists: bool,
}

impl Dataset {
    pub fn read(path: &Path, options: &ReadOptions, labels: LabelColumns) -> Result<Self> {
        let source = Source::open(path)?;
        let listed = match labels {
            LabelColumns::Stated => options.labels.as_deref().map(read_names).transpose()?,
            LabelColumns::Named(names) => Some(names.to_vec()),
            LabelColumns::None => Some(Vec::new()),
        };
        let request = Request {
            role: Role::Dataset,
            form: TextForm::Auto,
            options,
            names: listed.as_deref(),
            bfloat16: false,
        };
        let Matrix {
            mut reader,
            mut decoder,
        } = Matrix::open(&source, request, &Expected::default())?;
        let mut chunk = Chunk::default();
        while reader.append(&mut chunk)? {}
        if chunk.lines.is_empty() {
            return Err(source.failure("it has no rows"));
        }

        let stated = options.label_count.map(|count| count as usize);
        let mut set = Self {
            label_names: choose_labels(&mut decoder, listed, stated)?,
            is_lists: matches!(decoder.format, Format::Lists(_)),
            ..Self::default()
        };
        match &decoder.format {
            Format::Arff(arff) => set.read_arff(arff, &decoder, &chunk)?,
            Format::Table(layout) => set.read_table(layout, &decoder, &chunk)?,
            Format::Lists(lists) => set.read_lists(lists, &decoder, &chunk)?,
            Format::Npy(_) => {
                return Err(source.failure("expected ARFF, a table or LIBSVM, found a .npy array"));
            }
        }
        set.read_labels(&decoder, &chunk)?;
        Ok(set)
    }

    fn read_arff(&mut self, arff: &Arff, decoder: &Decoder, chunk: &Chunk) -> Result<()> {
        let mut targets = HashMap::new();
        for (place, attribute) in arff.attributes.iter().enumerate() {
            if decoder.columns[place].kind == Kind::Feature {
                let values = match &attribute.kind {
                    Type::Nominal(values) => values.iter().map(String::as_str).zip(0..).collect(),
                    _ => HashMap::<_, u32>::new(),
                };
                targets.insert(place, (self.features.len() as u32, values));
                self.features.push(attribute.clone());
            }
        }
        for row in chunk.rows() {
            let mut entries = Vec::new();
            arff.for_each_cell(
                &decoder.file,
                row,
                |_| false,
                |place, cell| {
                    let Some((feature, values)) = targets.get(&place) else {
                        return Ok(());
                    };
                    let value = match values.get(&*decode(cell)) {
                        _ if cell == b"?" => f64::NAN,
                        Some(&index) => index.into(),
                        None if values.is_empty() => feature_value(cell, Decimal::Point)?,
                        None => {
                            return Err(format!(
                                "expected a declared value, found {}",
                                shown(cell)
                            ));
                        }
                    };
                    entries.push((*feature, value));
                    Ok(())
                },
            )?;
            self.push(entries);
        }
        Ok(())
    }

    /// A column of text is nominal, with its values in the order in which they appear.
    fn read_table(&mut self, layout: &Layout, decoder: &Decoder, chunk: &Chunk) -> Result<()> {
        let mut targets = HashMap::new();
        for (place, column) in decoder.columns.iter().enumerate() {
            let kind = match column.kind {
                _ if decoder.label_at(place).is_some() => continue,
                Kind::Values => Type::Numeric,
                Kind::Text => Type::Nominal(Vec::new()),
                _ => continue,
            };
            targets.insert(place, (self.features.len(), HashMap::new()));
            let name = if column.name.is_empty() {
                (place + 1).to_string()
            } else {
                column.name.clone()
            };
            self.features.push(Attribute { name, kind });
        }
        for (line, text) in chunk.rows() {
            let mut entries = Vec::new();
            for (place, cell) in Fields::new(text, layout.syntax).enumerate() {
                let Some((feature, seen)) = targets.get_mut(&place) else {
                    continue;
                };
                let value = match &mut self.features[*feature].kind {
                    Type::Nominal(values) if !is_missing(&cell) => {
                        *seen.entry(cell).or_insert_with_key(|cell| {
                            values.push(decode(cell).into());
                            (values.len() - 1) as f64
                        })
                    }
                    _ => feature_value(&cell, layout.decimal)
                        .map_err(|problem| decoder.bad_cell(line, place, problem))?,
                };
                entries.push((*feature as u32, value));
            }
            self.push(entries);
        }
        Ok(())
    }

    /// Features keep their indices, so a file that counts from 1 has an empty feature 0.
    fn read_lists(&mut self, lists: &Lists, decoder: &Decoder, chunk: &Chunk) -> Result<()> {
        let mut count = lists.claimed.and_then(|claim| claim.features).unwrap_or(0);
        for row in chunk.rows() {
            let mut entries = Vec::new();
            lists.for_each_entry(&decoder.file, row, MAX_LABELS, |entry| {
                if let Entry::Pair(feature, value) = entry {
                    count = count.max(feature.saturating_add(1));
                    entries.push((feature as u32, feature_value(value, Decimal::Point)?));
                }
                if count > MAX_LABELS {
                    Err("there are more than the limit of 2^24 features".into())
                } else {
                    Ok(())
                }
            })?;
            entries.sort_unstable_by_key(|&(feature, _)| feature);
            if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(Failure::in_line(
                    &decoder.file,
                    row.0,
                    format!("feature {} is listed twice", pair[0].0),
                ));
            }
            self.push(entries);
        }
        let numeric = |index: usize| Attribute {
            name: index.to_string(),
            kind: Type::Numeric,
        };
        self.features = (0..count.min(MAX_LABELS)).map(numeric).collect();
        Ok(())
    }

    fn push(&mut self, mut entries: Vec<(u32, f64)>) {
        entries.retain(|&(_, value)| value != 0.0);
        entries.sort_unstable_by_key(|&(feature, _)| feature);
        self.rows.push(entries);
    }

    fn read_labels(&mut self, decoder: &Decoder, chunk: &Chunk) -> Result<()> {
        let cells = decoder.decode(chunk)?;
        let labels = self.label_names.len();
        if let Some(lists) = cells.lists {
            let rows = lists.offsets.windows(2);
            self.relevant = rows
                .map(|row| lists.labels[row[0] as usize..row[1] as usize].to_vec())
                .collect();
            let highest = lists
                .labels
                .iter()
                .max()
                .map_or(0, |&label| label as usize + 1);
            let numbers =
                (labels..decoder.labels.unwrap_or(highest)).map(|label| label.to_string());
            self.label_names.extend(numbers);
        } else if let Numbers::U8(truth) = cells.values {
            self.missing_truth = truth.iter().filter(|&&cell| cell > 1).count() as u64;
            let relevant = |row: usize| {
                (0..labels as u32)
                    .filter(|&label| truth[row * labels + label as usize] == 1)
                    .collect()
            };
            self.relevant = (0..self.rows.len()).map(relevant).collect();
        }
        Ok(())
    }
}

/// Selects the label columns, and returns the names that are known.
fn choose_labels(
    decoder: &mut Decoder,
    listed: Option<Vec<String>>,
    stated: Option<usize>,
) -> Result<Vec<String>> {
    let count = listed.as_ref().map(Vec::len).or(stated);
    match (&decoder.format, listed) {
        (Format::Arff(_), _) => Ok(own_names(decoder).unwrap_or_default()),
        (Format::Table(_), Some(names)) if decoder.has_names() => {
            select_by_name(decoder, &names, "the list of labels", true)?;
            Ok(names)
        }
        (Format::Table(_), listed) => {
            let values = decoder.places(Kind::Values);
            let Some(first) = count.and_then(|count| values.len().checked_sub(count)) else {
                let problem = "nothing says which columns are labels; name them with --labels, or pass --label-count if they come last";
                return Err(Failure::in_file(&decoder.file, problem));
            };
            decoder.select_labels(&values[first..]);
            let own = own_names(decoder).map(|names| names[first..].to_vec());
            let numbers = || {
                (0..values.len() - first)
                    .map(|label| label.to_string())
                    .collect()
            };
            Ok(listed.or(own).unwrap_or_else(numbers))
        }
        (_, listed) => {
            decoder.labels = count.filter(|&count| count > 0).or(decoder.labels);
            Ok(listed.unwrap_or_default())
        }
    }
}

fn feature_value(cell: &[u8], decimal: Decimal) -> Result<f64, String> {
    match (decimal.number(cell), boolean(cell)) {
        (Some(number), _) if !number.is_infinite() => Ok(number),
        (_, Some(value)) => Ok(value.into()),
        _ if is_missing(cell) => Ok(f64::NAN),
        _ => Err(format!("expected a finite number, found {}", shown(cell))),
    }
}
