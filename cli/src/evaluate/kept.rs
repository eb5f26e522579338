//! The rows themselves, kept within a budget for what needs them sorted: exact curves, and the
//! choice of thresholds.

use labelmeter::{Options, SortedScores};

use super::batch::with_batch;
use crate::{
    failure::Result,
    read::{
        paired::Block,
        values::{Decoded, Numbers, with_numbers},
    },
};

/// What sorting takes for each label, whatever the rows.
const LABEL_BYTES: usize = 128;

pub struct Kept {
    /// The bytes left, or `None` once the budget is overdrawn.
    left: Option<usize>,
    rows: Option<Block>,
}

impl Kept {
    pub fn new(budget: usize, labels: usize) -> Self {
        Self {
            left: budget.checked_sub(labels * LABEL_BYTES),
            rows: None,
        }
    }

    /// Blocks may come in any order: neither the sum of their costs nor a result depends on it.
    pub fn add(&mut self, block: Block) {
        self.left = self.left.and_then(|left| left.checked_sub(cost(&block)));
        match (self.left, &mut self.rows) {
            (None, _) => self.rows = None,
            (_, None) => self.rows = Some(block),
            (_, Some(rows)) => {
                rows.rows += block.rows;
                append(&mut rows.truth, block.truth);
                append(&mut rows.output, block.output);
                rows.weights
                    .iter_mut()
                    .zip(block.weights)
                    .for_each(|(kept, more)| kept.extend(more));
            }
        }
    }

    /// `None` if the rows did not fit.
    pub fn sort(self, labels: usize, options: &Options) -> Result<Option<SortedScores<Vec<u64>>>> {
        let Some(rows) = self.rows else {
            return Ok(None);
        };
        Ok(Some(with_batch!(&rows, batch => {
            let workspace = vec![0; SortedScores::words(labels, options, &batch)?];
            SortedScores::new(workspace, labels, options, &batch)?
        })))
    }
}

/// The bytes of a block, and of its part of the workspace.
fn cost(block: &Block) -> usize {
    let own = |cells: &Decoded| {
        let indices = cells
            .lists
            .as_ref()
            .map_or(0, |lists| lists.labels.len() + block.rows);
        4 * indices + with_numbers!(&cells.values, values => size_of_val(&values[..]))
    };
    let sorted = match &block.output.values {
        Numbers::F64(scores) => 12 * scores.len(),
        scores => 8 * with_numbers!(scores, scores => scores.len()),
    };
    let per_row = if block.weights.is_some() { 36 } else { 12 };
    own(&block.truth) + own(&block.output) + sorted + per_row * block.rows
}

fn append(kept: &mut Decoded, more: Decoded) {
    if let Some((kept, more)) = kept.lists.as_mut().zip(more.lists) {
        let start = kept.labels.len() as u32;
        kept.offsets
            .extend(more.offsets[1..].iter().map(|offset| start + offset));
        kept.labels.extend(more.labels);
    }
    match (&mut kept.values, more.values) {
        (Numbers::F64(kept), Numbers::F64(more)) => kept.extend(more),
        (Numbers::F32(kept), Numbers::F32(more)) => kept.extend(more),
        (Numbers::F16(kept), Numbers::F16(more)) => kept.extend(more),
        (Numbers::Bf16(kept), Numbers::Bf16(more)) => kept.extend(more),
        (Numbers::I16(kept), Numbers::I16(more)) => kept.extend(more),
        (Numbers::I8(kept), Numbers::I8(more)) => kept.extend(more),
        (Numbers::U8(kept), Numbers::U8(more)) => kept.extend(more),
        _ => unreachable!("a file has one type"),
    }
}
