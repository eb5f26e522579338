//! A whole data set in memory: each row's features and labels, from ARFF, any table or LIBSVM.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
    sync::Arc,
};

use labelmeter::MAX_LABELS;

use super::{
    cell::{self, Decimal, Role, boolean, is_missing, shown},
    decoder::Decoder,
    format::{
        Format,
        arff::{Arff, Attribute, Type},
        lists::{Entry, Lists},
    },
    lines::Chunk,
    matrix::{Matrix, add_listed_names},
    name_list::read_spellings,
    options::ReadOptions,
    pairing::{note_other_columns, select_by_name},
    records::Request,
    roles::{Features, Items, Kind, Known},
    source::Source,
    unused,
    values::Numbers,
    vocabulary::Vocabulary,
};
use crate::failure::{Failure, Result};

/// Each feature and label of LIBSVM costs memory, listed or not. Beyond this many, there must be an
/// entry for every [`INDICES_PER_ENTRY`].
const FREE_INDICES: usize = (1 << 20) + 1;
const INDICES_PER_ENTRY: usize = 256;

/// What a data set is read for.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// Its labels are those that `--labels`, `--label-column`, Mulan's XML or MEKA's `-C` name, or
    /// else the last `--label-count` columns.
    Training,
    /// It has the features of another file, and its labels unless that is LIBSVM.
    Testing(&'a Features, Option<&'a [String]>),
    /// It has a model's features, and perhaps so many labels, which are passed over.
    Predicting(&'a Features, usize),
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
    /// Each column of ids: its name, and its cells.
    pub ids: Vec<(String, Vec<String>)>,
}

impl Dataset {
    pub fn read(path: &Path, options: &ReadOptions, purpose: Purpose) -> Result<Self> {
        let source = Source::open_once(path)?;
        let stated = options
            .labels
            .as_deref()
            .map(|path| read_spellings(path, options.encoding));
        let (role, listed, features, labels) = match purpose {
            Purpose::Training => (Role::Dataset, stated.transpose()?, None, None),
            Purpose::Testing(features, None) => {
                (Role::Dataset, stated.transpose()?, Some(features), None)
            }
            Purpose::Testing(features, Some(names)) => (
                Role::Dataset,
                Some(vec![names.to_vec()]),
                Some(features),
                Some(names.len()),
            ),
            Purpose::Predicting(features, labels) => {
                (Role::Features, None, Some(features), Some(labels))
            }
        };
        let listed = listed.map(|spellings| Arc::new(Vocabulary::new(spellings)));
        let known = Known {
            names: listed.as_deref(),
            are_stated: true,
            features,
            labels_after_features: labels,
            is_beside_lists: true,
            ..Known::default()
        };
        let Matrix {
            mut reader,
            mut decoder,
        } = Matrix::open(&source, Request::new(role, options), known)?;
        let chunk = reader.read_rest()?;
        if chunk.lines.is_empty() {
            return Err(source.failure("it has no rows"));
        }

        let mut set = Self {
            is_lists: matches!(decoder.format, Format::Lists(_)),
            ..Self::default()
        };
        if role == Role::Dataset {
            let count = options.label_count.map(|count| count as usize);
            set.label_names = choose_labels(&mut decoder, &chunk, listed, count)?;
        } else if decoder.is_wide() {
            decoder.select_labels(&[]);
        }
        match &decoder.format {
            Format::Arff(arff) => set.read_arff(arff, &decoder, &chunk, role)?,
            Format::Table(_) | Format::Json(_) | Format::Parquet(_) => {
                set.read_table(&decoder, &chunk, features)?
            }
            Format::Lists(lists) => set.read_lists(
                lists,
                &decoder,
                &chunk,
                features.map(|it| it.are_nominal.len()),
            )?,
            Format::Npy(_) => {
                return Err(source.failure("expected ARFF, a table or LIBSVM, found a .npy array"));
            }
            Format::FastText => {
                return Err(
                    source.failure("expected ARFF, a table or LIBSVM, found fastText's text")
                );
            }
        }
        if role == Role::Dataset {
            set.read_labels(&decoder, &chunk)?;
        }
        set.read_ids(&decoder, &chunk)?;
        note_other_columns(&decoder, true);
        if !matches!(purpose, Purpose::Testing(..)) {
            unused::check(options, &[&decoder])?;
        }
        Ok(set)
    }

    /// What a second file's features must be.
    pub fn known_features(&self) -> Features {
        let features = self.features.iter();
        Features::new(features.map(|feature| {
            (
                feature.name.clone(),
                match &feature.kind {
                    Type::Nominal(values) => Some(values.clone()),
                    _ => None,
                },
            )
        }))
    }

    fn read_ids(&mut self, decoder: &Decoder, chunk: &Chunk) -> Result<()> {
        for place in decoder.roles.places(Kind::Id) {
            let cells = chunk.rows().map(|row| {
                Ok(cell::text(&decoder.format.cell(&decoder.file, row, place)?).into_owned())
            });
            self.ids.push((
                decoder.roles.columns[place].name.clone(),
                cells.collect::<Result<_>>()?,
            ));
        }
        Ok(())
    }

    fn read_arff(
        &mut self,
        arff: &Arff,
        decoder: &Decoder,
        chunk: &Chunk,
        role: Role,
    ) -> Result<()> {
        let mut targets = HashMap::new();
        for (place, attribute) in arff.attributes.iter().enumerate() {
            if decoder.roles.columns[place].kind == Kind::Feature {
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
            let weight = arff.for_each_cell(
                &decoder.file,
                row,
                |_| false,
                |place, word| {
                    let cell = &*word.text;
                    let Some((feature, values)) = targets.get(&place) else {
                        return Ok(());
                    };
                    let value = match values.get(&*cell::text(cell)) {
                        _ if cell == b"?" && !word.is_quoted => f64::NAN,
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
            if role == Role::Dataset && weight.is_some_and(|weight| weight != 1.0) {
                return Err(Failure::in_line(
                    &decoder.file,
                    row.0,
                    "the row has an instance weight, and the learners take none",
                ));
            }
            self.push(entries);
        }
        Ok(())
    }

    /// A column of text is nominal, with its values in the order in which they appear.
    fn read_table(
        &mut self,
        decoder: &Decoder,
        chunk: &Chunk,
        known: Option<&Features>,
    ) -> Result<()> {
        let mut targets = HashMap::new();
        for (place, column) in decoder.roles.columns.iter().enumerate() {
            let kind = match column.kind {
                _ if decoder.label_at(place).is_some() => continue,
                Kind::Values => Type::Numeric,
                Kind::Text => Type::Nominal(Vec::new()),
                _ => continue,
            };
            targets.insert(place, (self.features.len(), HashMap::new()));
            // Without a header, features are numbered among themselves, whatever else the file has.
            let name = if decoder.roles.has_names {
                decoder.roles.title(place)
            } else {
                (self.features.len() + 1).to_string()
            };
            self.features.push(Attribute { name, kind });
        }
        for (line, text) in chunk.rows() {
            let mut entries = Vec::new();
            for (place, cell) in decoder.cells((line, text))?.into_iter().enumerate() {
                let Some((feature, seen)) = targets.get_mut(&place) else {
                    continue;
                };
                let Attribute { name, kind } = &mut self.features[*feature];
                let is_category = || known.is_some_and(|known| known.has_value(name, &cell));
                let value = match kind {
                    Type::Nominal(values) if !is_missing(&cell) || is_category() => {
                        *seen.entry(cell).or_insert_with_key(|cell| {
                            values.push(cell::text(cell).into());
                            (values.len() - 1) as f64
                        })
                    }
                    _ => feature_value(&cell, decoder.roles.decimal)
                        .map_err(|problem| decoder.bad_cell(line, place, problem))?,
                };
                entries.push((*feature as u32, value));
            }
            self.push(entries);
        }
        Ok(())
    }

    /// Features keep their indices, so a file that counts from 1 has an empty feature 0. Those
    /// past the `known` ones are left out.
    fn read_lists(
        &mut self,
        lists: &Lists,
        decoder: &Decoder,
        chunk: &Chunk,
        known: Option<usize>,
    ) -> Result<()> {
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
            entries.retain(|&(feature, _)| known.is_none_or(|known| (feature as usize) < known));
            self.push(entries);
        }
        let entries = self.rows.iter().map(Vec::len).sum();
        let count = known.map_or_else(|| in_proportion(decoder, count, "features", entries), Ok)?;
        let numeric = |index: usize| Attribute {
            name: index.to_string(),
            kind: Type::Numeric,
        };
        self.features = (0..count).map(numeric).collect();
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
            let count = in_proportion(
                decoder,
                decoder.labels.unwrap_or(highest),
                "labels",
                lists.labels.len() + labels,
            )?;
            let numbers = (labels..count).map(|label| label.to_string());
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

fn in_proportion(decoder: &Decoder, count: usize, what: &str, entries: usize) -> Result<usize> {
    if count
        > FREE_INDICES
            .max(entries.saturating_mul(INDICES_PER_ENTRY))
            .min(MAX_LABELS)
    {
        let problem = format!(
            "{count} {what} would take far more memory than its {entries} entries do; number them without gaps"
        );
        return Err(Failure::in_file(&decoder.file, problem));
    }
    Ok(count)
}

/// Selects the labels, and returns the names that are known.
fn choose_labels(
    decoder: &mut Decoder,
    chunk: &Chunk,
    mut listed: Option<Arc<Vocabulary>>,
    stated: Option<usize>,
) -> Result<Vec<String>> {
    if listed.is_none() && decoder.lists(Items::Names) {
        let mut names = BTreeSet::new();
        chunk
            .rows()
            .try_for_each(|row| add_listed_names(decoder, row, &mut names))?;
        listed = Some(Vocabulary::of(names.into_iter().collect()).into());
    }
    let names = listed.as_ref().map(|listed| listed.names().to_vec());
    let count = names.as_ref().map(Vec::len).or(stated);
    let numbers = |count: usize| (0..count).map(|label| label.to_string()).collect();
    match &listed {
        _ if matches!(decoder.format, Format::Arff(_)) => {
            Ok(decoder.roles.label_names().unwrap_or_default())
        }
        _ if !decoder.is_wide() => {
            (decoder.labels, decoder.names) = (count.or(decoder.labels), listed);
            let is_dense = !decoder.lists(Items::Names) && !decoder.lists(Items::Indices);
            Ok(names.unwrap_or_else(|| numbers(decoder.labels.filter(|_| is_dense).unwrap_or(0))))
        }
        Some(listed) if decoder.roles.has_names => {
            select_by_name(decoder, listed, "the list of labels", true)?;
            Ok(listed.names().into())
        }
        _ => {
            let candidates = decoder.roles.possible_labels();
            let Some(first) = count.and_then(|count| candidates.len().checked_sub(count)) else {
                let problem = "nothing says which columns are labels; name them with --labels or --label-column, or pass --label-count if they come last";
                return Err(Failure::in_file(&decoder.file, problem));
            };
            let places = &candidates[first..];
            decoder.select_labels(places);
            let own = decoder.roles.has_names.then(|| {
                places
                    .iter()
                    .map(|&place| decoder.roles.columns[place].name.clone())
                    .collect()
            });
            Ok(names.or(own).unwrap_or_else(|| numbers(places.len())))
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
