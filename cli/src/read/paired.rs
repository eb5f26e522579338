//! Truth, a model's output and weights, decoded side by side.

use labelmeter::{ScoreType, WeightRange};

use super::{
    blocks::RawBlock,
    cell::shown,
    decoder::Decoder,
    lines::Chunk,
    pairing::id_columns,
    source::decode,
    values::{Decoded, Numbers},
};
use crate::failure::{Failure, Result};

/// What turns raw blocks into rows.
pub struct Paired {
    pub labels: usize,
    pub names: Option<Vec<String>>,
    /// `None` for predictions.
    pub score_type: Option<ScoreType>,
    pub weight_range: WeightRange,
    /// Of the truth, the output and perhaps the weights.
    pub(super) decoders: Vec<Decoder>,
    pub(super) id_checks: Vec<IdCheck>,
}

/// The truth's ids at `truth` must equal those of `file` at `other`.
pub(super) struct IdCheck {
    truth: usize,
    file: usize,
    other: usize,
    column: usize,
}

pub struct Block {
    pub rows: usize,
    pub truth: Decoded,
    pub output: Decoded,
    pub weights: Option<Vec<f64>>,
}

pub(super) fn keep_ids(decoders: &mut [Decoder]) -> Vec<IdCheck> {
    let mut checks = Vec::new();
    for file in 1..decoders.len() {
        for (ours, column) in id_columns(&decoders[0], &decoders[file]) {
            let (truth, other) = (decoders[0].keep_id(ours), decoders[file].keep_id(column));
            checks.push(IdCheck {
                truth,
                file,
                other,
                column,
            });
        }
    }
    checks
}

impl Paired {
    pub fn truth_is_lists(&self) -> bool {
        self.decoders[0].is_lists()
    }

    pub fn output_is_lists(&self) -> bool {
        self.decoders[1].is_lists()
    }

    pub fn decode(&self, raw: &RawBlock) -> Result<Block> {
        let cells = self
            .decoders
            .iter()
            .zip(raw)
            .map(|(decoder, chunk)| decoder.decode(chunk));
        let cells = cells.collect::<Result<Vec<_>>>()?;
        for check in &self.id_checks {
            self.check_ids(
                check,
                &cells[0].ids[check.truth],
                &cells[check.file].ids[check.other],
            )?;
        }
        let mut cells = cells.into_iter();
        let (Some(truth), Some(mut output)) = (cells.next(), cells.next()) else {
            unreachable!("there are at least two files");
        };
        if let Numbers::F64(scores) = &output.values {
            let scores = scores.iter();
            match self.score_type {
                Some(ScoreType::F32) => {
                    output.values = Numbers::F32(scores.map(|&it| it as f32).collect())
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
            rows: raw[0].lines.len(),
            truth,
            output,
            weights,
        })
    }

    /// A refusal of the truth cell at `index` of a block.
    pub fn bad_truth(&self, raw: &RawBlock, index: usize, problem: &str) -> Failure {
        let (truth, label) = (&self.decoders[0], index % self.labels);
        let place = (0..truth.columns.len()).find(|&place| truth.label_at(place) == Some(label));
        Failure::in_cell(
            &truth.file,
            raw[0].lines[index / self.labels],
            place.unwrap_or(label),
            problem,
        )
    }

    fn check_ids(&self, check: &IdCheck, ours: &Chunk, theirs: &Chunk) -> Result<()> {
        // pandas turns 7 into 7.0 in a column that once had a gap.
        fn whole(id: &[u8]) -> &[u8] {
            let number = id.strip_suffix(b".0");
            number
                .filter(|number| number.iter().all(u8::is_ascii_digit))
                .unwrap_or(id)
        }
        let differ = |ours, theirs| ours != theirs && decode(whole(ours)) != decode(whole(theirs));
        let mut rows = ours.rows().zip(theirs.rows());
        let Some(((our_line, ours), (line, theirs))) =
            rows.find(|((_, ours), (_, theirs))| differ(*ours, *theirs))
        else {
            return Ok(());
        };
        let problem = format!(
            "expected the id {}, as in line {our_line} of {}, found {}; sort both files alike, or leave the ids out with --ignore-column",
            shown(ours),
            self.decoders[0].file,
            shown(theirs)
        );
        Err(Failure::in_cell(
            &self.decoders[check.file].file,
            line,
            check.column,
            problem,
        ))
    }
}
