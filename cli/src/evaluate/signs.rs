//! Signs in the rows that a flag is missing. They change no number, and become notes.

use super::setup::Setup;
use crate::{
    failure::note,
    read::{
        paired::{Block, Paired},
        values::Numbers,
    },
};

#[derive(Default)]
pub struct Signs {
    /// Logits show at once, so only the first block's scores are looked at.
    pub expects_first_block: bool,
    has_first_index: bool,
    looks_like_logits: bool,
    looks_like_probabilities: bool,
    lists_fewer_than_top: bool,
}

impl Signs {
    pub fn look_at(&mut self, block: &Block, paired: &Paired, setup: &Setup) {
        self.has_first_index = self.has_first_index || paired.lists_first_index(block);
        if std::mem::take(&mut self.expects_first_block) {
            // fastText's probabilities reach 1.00001.
            let is_outside = |score: f64| !(0.0..1.001).contains(&score);
            let has_outside = match &block.output.values {
                Numbers::F64(scores) => scores.iter().any(|&it| is_outside(it)),
                Numbers::F32(scores) => scores.iter().any(|&it| is_outside(it.into())),
                Numbers::F16(scores) => scores
                    .iter()
                    .any(|it| is_outside(half::f16::from_bits(it.0).into())),
                Numbers::Bf16(scores) => scores
                    .iter()
                    .any(|it| is_outside(half::bf16::from_bits(it.0).into())),
                // Integers are what their scale makes of them.
                _ => setup.has_logits(),
            };
            self.looks_like_logits =
                has_outside && !setup.has_logits() && setup.has_default_threshold();
            self.looks_like_probabilities = !has_outside && setup.has_logits();
        }
        if let Some((top, lists)) = setup.predict_top().zip(block.output.lists.as_ref()) {
            let top = top.min(paired.labels as u32);
            self.lists_fewer_than_top |= lists.offsets.windows(2).any(|row| row[1] - row[0] < top);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.has_first_index |= other.has_first_index;
        self.looks_like_logits |= other.looks_like_logits;
        self.looks_like_probabilities |= other.looks_like_probabilities;
        self.lists_fewer_than_top |= other.lists_fewer_than_top;
    }

    /// `prefix` begins the flags of the model whose output is `file`.
    pub fn note(&self, paired: &Paired, is_first_label_stated: bool, file: &str, prefix: &str) {
        if paired.has_indices() && !self.has_first_index && !is_first_label_stated {
            note("no list has the label 0; if they count from 1, pass --first-label 1");
        }
        if self.looks_like_logits {
            note(format_args!(
                "{file}: some scores lie outside 0 to 1, and the threshold is 0.5; pass {prefix}logits for logits, {prefix}score-type for quantised scores, or {prefix}threshold 0"
            ));
        }
        if self.looks_like_probabilities {
            note(format_args!(
                "{file}: the first scores all lie in 0 to 1; if they are probabilities, leave out {prefix}logits"
            ));
        }
        if self.lists_fewer_than_top {
            note(
                "some rows list fewer scores than --predict-top, so unlisted labels fill them up, the first ones first",
            );
        }
    }
}
