//! Truth, a model's output and weights, decoded side by side.

use std::sync::Arc;

use labelmeter::{F16, ScoreType, WeightRange};

use super::{
    blocks::RawBlock,
    cell::{shown, text},
    decoder::Decoder,
    ids::Link,
    roles::{Items, Kind},
    values::{Decoded, Numbers},
    vocabulary::Vocabulary,
};
use crate::failure::{Failure, Result};

/// What turns raw blocks into rows.
pub struct Paired {
    pub labels: usize,
    pub names: Option<Arc<Vocabulary>>,
    /// `None` for predictions.
    pub score_type: Option<ScoreType>,
    /// `None` without weights.
    pub weight_range: Option<WeightRange>,
    /// Of the truth, the output and perhaps the weights.
    pub(super) decoders: Arc<[Decoder]>,
    /// From the truth to each other file.
    pub(super) links: Vec<Link>,
    pub(super) is_joined: bool,
    /// Whether the output may lack rows, so that even dense scores must be listed.
    pub(super) has_gaps: bool,
}

pub struct Block {
    pub rows: usize,
    pub truth: Decoded,
    pub output: Decoded,
    /// Whether the output is scores, and not predictions.
    pub has_scores: bool,
    pub weights: Option<Vec<f64>>,
}

pub fn rows_in(raw: &RawBlock) -> usize {
    raw[0].lines.len() + raw[0].absent.len()
}

impl Paired {
    pub fn label_name(&self, label: usize) -> String {
        let name = self
            .names
            .as_ref()
            .map(|names| names.names()[label].clone());
        name.filter(|name| !name.is_empty())
            .unwrap_or_else(|| label.to_string())
    }

    /// What the files call a row of a block, if they have ids.
    pub fn row_id(&self, raw: &RawBlock, row: usize) -> Result<Option<String>> {
        let (truth, link) = (&self.decoders[0], &self.links[0]);
        let own = truth.roles.places(Kind::Id);
        let places = if link.ours.is_empty() {
            &own
        } else {
            &link.ours
        };
        let id = match row < raw[0].lines.len() {
            _ if places.is_empty() => return Ok(None),
            true => truth.id(raw[0].row(row), places)?,
            // The rows that only the output has come last.
            false => self.decoders[1].id(
                raw[1].row(raw[1].lines.len() + row - rows_in(raw)),
                &link.theirs,
            )?,
        };
        Ok(Some(text(&id).replace('\t', " ")))
    }

    /// Whether some file lists indices, which may count from 0 or from 1.
    pub fn has_indices(&self) -> bool {
        self.decoders
            .iter()
            .any(|decoder| decoder.lists(Items::Indices))
    }

    /// Whether a join may pair rows that do not pair in order.
    pub fn can_join(&self) -> bool {
        !self.is_joined && self.links.iter().any(|link| link.can_join)
    }

    /// Whether a file that lists indices has the first label in this block.
    pub fn lists_first_index(&self, block: &Block) -> bool {
        let mut files = self.decoders.iter().zip([&block.truth, &block.output]);
        files.any(|(decoder, cells)| {
            decoder.lists(Items::Indices)
                && cells
                    .lists
                    .as_ref()
                    .is_some_and(|lists| lists.labels.contains(&0))
        })
    }

    pub fn decode(&self, raw: &RawBlock) -> Result<Block> {
        let cells = self
            .decoders
            .iter()
            .zip(raw)
            .map(|(decoder, chunk)| decoder.decode(chunk));
        let cells = cells.collect::<Result<Vec<_>>>()?;
        for (file, link) in (1..).zip(&self.links) {
            if !(link.ours.is_empty() || (self.is_joined && link.can_join)) {
                self.check_ids(raw, file, link)?;
            }
        }
        let mut cells = cells.into_iter();
        let (Some(mut truth), Some(mut output)) = (cells.next(), cells.next()) else {
            unreachable!("there are at least two files");
        };
        let own_labels = |file: usize| self.decoders[file].labels.unwrap_or(self.labels);
        truth.widen(own_labels(0), self.labels);
        truth.insert_empty_rows(&raw[0].absent, self.labels);
        if self.has_gaps && self.score_type.is_some() {
            output.list_all(raw[1].lines.len(), self.labels);
        }
        output.insert_empty_rows(&raw[1].absent, self.labels);
        if let Numbers::F64(scores) = &output.values {
            let scores = scores.iter();
            match self.score_type {
                Some(ScoreType::F32) => {
                    output.values = Numbers::F32(scores.map(|&it| it as f32).collect())
                }
                Some(ScoreType::F16) => {
                    output.values = Numbers::F16(
                        scores
                            .map(|&it| F16(half::f16::from_f64(it).to_bits()))
                            .collect(),
                    )
                }
                Some(ScoreType::I16) => {
                    output.values = Numbers::I16(scores.map(|&it| it as i16).collect())
                }
                Some(ScoreType::I8) => {
                    output.values = Numbers::I8(scores.map(|&it| it as i8).collect())
                }
                Some(ScoreType::U8) => {
                    output.values = Numbers::U8(scores.map(|&it| it as u8).collect())
                }
                _ => {}
            }
        }
        let weights = match cells.next().map(|cells| cells.values) {
            Some(Numbers::F64(weights)) => Some(weights),
            _ => None,
        };
        Ok(Block {
            rows: rows_in(raw),
            has_scores: self.score_type.is_some(),
            truth,
            output,
            weights,
        })
    }

    /// A refusal of the truth cell at `index` of a block.
    pub fn bad_truth(&self, raw: &RawBlock, index: usize, problem: &str) -> Failure {
        let (truth, label) = (&self.decoders[0], index % self.labels);
        let place =
            (0..truth.roles.columns.len()).find(|&place| truth.label_at(place) == Some(label));
        Failure::in_cell(
            &truth.file,
            raw[0].lines[index / self.labels],
            place.unwrap_or(label),
            problem,
        )
    }

    fn check_ids(&self, raw: &RawBlock, file: usize, link: &Link) -> Result<()> {
        let (truth, other) = (&self.decoders[0], &self.decoders[file]);
        for (our_row, row) in raw[0].rows().zip(raw[file].rows()) {
            let (ours, theirs) = (truth.id(our_row, &link.ours)?, other.id(row, &link.theirs)?);
            if ours != theirs {
                let problem = format!(
                    "expected the id {}, as in line {} of {}, found {}; an index that only counts rows is never joined on, so save both files with their ids",
                    shown(&ours),
                    our_row.0,
                    truth.file,
                    shown(&theirs)
                );
                return Err(Failure::Unaligned(
                    Failure::in_cell(&other.file, row.0, link.theirs[0], problem).to_string(),
                ));
            }
        }
        Ok(())
    }
}
