//! The bytes of a model: a header, six sections and a CRC-32, all in little-endian words.

use super::memory::{addressable, fill, first, first_mut, from, grid, round_up, sum, take};
use super::{Kernel, Learner, Rule, Scaling};
use crate::ErrorKind::{self, *};
use crate::MAX_LABELS;
use crate::num::checksum::crc32;
use crate::num::sure::Sure;

use crate::config::error::require;
use crate::kernel::similarity::LANES;

pub(super) type Word = [u8; 4];

pub(crate) const HEADER_SIZE: usize = 80;
const MAGIC: Word = *b"LMML";
/// The newest. A model has the oldest version that can describe it.
const VERSION: u32 = 2;
/// In place of a number of entries.
const DENSE: u32 = u32::MAX;
/// The most rows, features or entries.
pub(super) const MAX_COUNT: usize = i32::MAX as usize;
/// The most centres of a prototypes model. Training takes time by their square, for little gain.
pub(super) const MAX_CENTRES: usize = 256;
/// The words before a sparse row's entries: their number, and what scaling implies for the row.
pub(super) const RECORD_HEAD: usize = 5;

/// What a model is, with its parameters as tuned. Those that do not apply are 0 or `Default`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Info {
    /// The method.
    pub learner: Learner,
    /// The similarity of two rows.
    pub kernel: Kernel,
    /// How the model scales features.
    pub scaling: Scaling,
    /// How scores become labels.
    pub rule: Rule,
    /// The examples that it has learned from.
    pub rows: usize,
    /// The features in a row.
    pub features: usize,
    /// The labels that it scores.
    pub labels: usize,
    /// ML-kNN's k.
    pub neighbours: usize,
    /// Of a prototypes model.
    pub centres: usize,
    /// Of the RBF or Laplacian kernel.
    pub gamma: f32,
    /// Of the polynomial kernel.
    pub degree: u32,
    /// Of the polynomial kernel.
    pub coef0: f32,
    /// The penalty of kernel ridge, prototypes or logistic regression.
    pub lambda: f32,
    /// False if Rank-SVM or logistic regression reached its epoch limit before its tolerance. The
    /// model works all the same.
    pub converged: bool,
    /// Rank-SVM's passes over the rows, or the Newton steps of logistic regression.
    pub epochs: u32,
    /// The value of Rank-SVM's primal objective.
    pub objective: f32,
    /// At most this share of that objective could still be removed.
    pub duality_gap: f32,
    /// The non-zeros of the stored rows, if they are sparse.
    pub(super) entries: Option<usize>,
    /// The unit of the Laplacian kernel's distances.
    pub(super) mean_distance: f32,
    /// The squared length of the scaled offsets, which sparse rows do not have subtracted.
    pub(super) centre_squared: f64,
    /// The features that lie far from 0, whose offsets sparse rows do have subtracted.
    pub(super) far_features: usize,
}

/// What follows the header, in this order. A section that a model has no use for is empty.
#[derive(Clone, Copy)]
pub(super) struct Sections<T> {
    /// Each feature's offset, then each feature's factor.
    pub scaling: T,
    /// What each label's score starts from.
    pub bias: T,
    /// The threshold's weight for each label's score, then its constant.
    pub threshold: T,
    /// For each term of the expansion, a coefficient per label. For ML-kNN, each label's posterior
    /// for each count of neighbours.
    pub weights: T,
    /// For each row: its number of labels for the set-size rule, or its labels as bits for ML-kNN.
    /// For each centre: the step of its bytes, and its squared length.
    pub tags: T,
    /// The scaled training rows, or the centres.
    pub rows: T,
}

impl<T> From<[T; 6]> for Sections<T> {
    fn from([scaling, bias, threshold, weights, tags, rows]: [T; 6]) -> Self {
        Self {
            scaling,
            bias,
            threshold,
            weights,
            tags,
            rows,
        }
    }
}

impl Info {
    pub(super) fn is_smlc(&self) -> bool {
        matches!(self.learner, Learner::Smlc | Learner::SmlcPoly)
    }

    pub(super) fn stores_rows(&self) -> bool {
        self.measures_rows() && self.kernel != Kernel::Linear
    }

    /// Whether training compares rows with each other, and so needs all of them scaled.
    pub(super) fn measures_rows(&self) -> bool {
        !matches!(
            self.learner,
            Learner::Prior | Learner::Prototypes | Learner::Logistic
        )
    }

    /// Centring fills a row in, and Manhattan distances do not expand as dot products do.
    pub(super) fn can_keep_sparse_rows(&self) -> bool {
        self.kernel != Kernel::Laplacian && !self.has_newer_learner()
    }

    fn has_newer_learner(&self) -> bool {
        matches!(self.learner, Learner::Prototypes | Learner::Logistic)
    }

    /// Whether rows that are equally near before scaling count as equally near.
    pub(super) fn has_exact_ties(&self) -> bool {
        self.learner == Learner::MlKnn && self.scaling != Scaling::Unit
    }

    fn version(&self) -> u32 {
        1 + u32::from(self.has_newer_learner() || self.far_features > 0)
    }

    /// The values that a row's scores are computed from.
    pub(super) fn terms(&self) -> usize {
        match (self.learner, self.kernel) {
            (Learner::Prior, _) => 0,
            (_, Kernel::Linear) => self.features,
            _ => self.rows,
        }
    }

    /// The words in a row's tag.
    pub(super) fn tag_words(&self) -> usize {
        match self.learner {
            Learner::MlKnn => self.labels.div_ceil(32),
            _ => usize::from(self.rule == Rule::SetSize),
        }
    }

    /// The bytes that the scaled training rows take, in the model or beside it.
    pub(super) fn rows_size(&self) -> usize {
        match self.entries {
            None => grid::<Word>(round_up::<LANES>(self.rows), self.features + 1),
            Some(entries) => {
                grid::<Word>(self.rows, RECORD_HEAD).saturating_add(grid::<Word>(entries, 2))
            }
        }
    }

    /// The bytes in each section.
    pub(super) fn section_sizes(&self) -> [usize; 6] {
        let words = grid::<Word>;
        if self.learner == Learner::Prototypes {
            return prototypes_sections(self.features, self.labels, self.centres);
        }
        let weights = match self.learner {
            Learner::MlKnn => words(self.labels, self.neighbours + 1),
            // The last term's last panel is read in full.
            _ => words(self.terms(), self.labels).saturating_add(words(1, LANES - 1)),
        };
        [
            words(
                if self.learner == Learner::Prior { 0 } else { 2 },
                self.features,
            ),
            words(1, self.labels),
            words((self.rule == Rule::Threshold).into(), self.labels + 1),
            weights,
            words(self.rows, self.tag_words()),
            if self.stores_rows() {
                self.rows_size()
            } else {
                0
            },
        ]
    }

    /// The bytes in the whole model.
    pub(crate) fn size(&self) -> usize {
        whole_size(self.section_sizes())
    }

    pub(super) fn sections<'a>(&self, model: &'a [u8]) -> Sections<&'a [Word]> {
        let mut rest = from(model, HEADER_SIZE);
        let next = |size| rest.split_off(..size).sure().as_chunks().0;
        self.section_sizes().map(next).into()
    }

    pub(super) fn sections_mut<'a>(&self, mut model: &'a mut [u8]) -> Sections<&'a mut [Word]> {
        take(&mut model, HEADER_SIZE);
        self.section_sizes()
            .map(|size| take(&mut model, size).as_chunks_mut().0)
            .into()
    }

    /// Reads a header, and checks that it describes a model that training could have made.
    pub(crate) fn read(model: &[u8]) -> Result<Self, ErrorKind> {
        require(model.iter().zip(&MAGIC).all(|(a, b)| a == b), WrongFormat)?;
        let header: &[Word; HEADER_SIZE / 4] =
            model.as_chunks().0.first_chunk().ok_or(Truncated)?;
        let [_, version, ids, rows, features, labels, entries, rest @ ..] =
            header.map(u32::from_le_bytes);
        let [
            neighbours,
            degree,
            gamma,
            coef0,
            lambda,
            mean_distance,
            rest @ ..,
        ] = rest;
        let [
            centre_low,
            centre_high,
            converged,
            epochs,
            objective,
            gap,
            count,
        ] = rest;
        require(version <= VERSION, NewerVersion)?;
        require(converged <= 1, Corrupted)?;
        let [learner, kernel, scaling, rule] = ids.to_le_bytes().map(u32::from);
        let (count, is_dense) = (count as usize, entries == DENSE);
        let info = Self {
            learner: Learner::from_id(learner).ok_or(Corrupted)?,
            kernel: Kernel::from_id(kernel).ok_or(Corrupted)?,
            scaling: Scaling::from_id(scaling).ok_or(Corrupted)?,
            rule: Rule::from_id(rule).ok_or(Corrupted)?,
            rows: rows as usize,
            features: features as usize,
            labels: labels as usize,
            neighbours: neighbours as usize,
            centres: if is_dense { count } else { 0 },
            gamma: f32::from_bits(gamma),
            degree,
            coef0: f32::from_bits(coef0),
            lambda: f32::from_bits(lambda),
            converged: converged == 1,
            epochs,
            objective: f32::from_bits(objective),
            duality_gap: f32::from_bits(gap),
            entries: (!is_dense).then_some(entries as usize),
            mean_distance: f32::from_bits(mean_distance),
            centre_squared: f64::from_bits(u64::from(centre_high) << 32 | u64::from(centre_low)),
            far_features: if is_dense { 0 } else { count },
        };
        require(info.is_consistent() && info.version() == version, Corrupted)?;
        addressable(info.size())?;
        Ok(info)
    }

    pub(super) fn counts_fit(&self) -> bool {
        let fits = |count| count <= MAX_COUNT;
        fits(self.rows) && fits(self.features) && self.entries.is_none_or(fits)
    }

    fn is_consistent(&self) -> bool {
        let has_kernel = self.kernel != Kernel::Default;
        let choices_agree = match self.learner {
            Learner::Smlc => has_kernel && self.kernel != Kernel::Linear,
            Learner::SmlcPoly => self.kernel == Kernel::Polynomial,
            Learner::RankSvm => has_kernel && self.rule == Rule::Threshold,
            Learner::Ridge => has_kernel && self.rule == Rule::Half,
            Learner::MlKnn | Learner::Prior => !has_kernel && self.rule == Rule::Half,
            Learner::Prototypes => self.kernel == Kernel::Rbf && self.rule == Rule::Half,
            Learner::Logistic => self.kernel == Kernel::Linear && self.rule == Rule::Half,
        };
        choices_agree
            && self.scaling != Scaling::Default
            && self.rule != Rule::Default
            && (self.entries.is_none() || self.can_keep_sparse_rows())
            && (self.neighbours > 0) == (self.learner == Learner::MlKnn)
            && self.neighbours < self.rows
            && (self.centres > 0) == (self.learner == Learner::Prototypes)
            && self.centres <= MAX_CENTRES
            && self.features > 0
            && self.far_features <= self.features
            && (1..=MAX_LABELS).contains(&self.labels)
            && self.counts_fit()
    }

    /// Writes the header and the checksum around the sections, and returns the whole model.
    pub(super) fn seal<'a>(&self, buffer: &'a mut [u8]) -> &'a [u8] {
        let ids = [
            self.learner.id(),
            self.kernel.id(),
            self.scaling.id(),
            self.rule.id(),
        ];
        let centre = self.centre_squared.to_bits();
        let header: [u32; HEADER_SIZE / 4] = [
            u32::from_le_bytes(MAGIC),
            self.version(),
            u32::from_le_bytes(ids.map(|id| id as u8)),
            self.rows as u32,
            self.features as u32,
            self.labels as u32,
            self.entries.map_or(DENSE, |entries| entries as u32),
            self.neighbours as u32,
            self.degree,
            self.gamma.to_bits(),
            self.coef0.to_bits(),
            self.lambda.to_bits(),
            self.mean_distance.to_bits(),
            centre as u32,
            (centre >> 32) as u32,
            self.converged.into(),
            self.epochs,
            self.objective.to_bits(),
            self.duality_gap.to_bits(),
            // Centres are dense, so no model has both.
            (self.centres + self.far_features) as u32,
        ];
        let model = first_mut(buffer, self.size());
        fill(model.as_chunks_mut().0, header.map(u32::to_le_bytes));
        model
            .split_last_chunk_mut()
            .map(|(content, checksum)| *checksum = crc32(content).to_le_bytes())
            .sure();
        model
    }

    /// Checks that `bytes` begin with the whole of this model, undamaged.
    pub(super) fn verify(&self, bytes: &[u8]) -> Result<(), ErrorKind> {
        require(bytes.len() >= self.size(), Truncated)?;
        let (content, checksum) = first(bytes, self.size())
            .split_last_chunk()
            .ok_or(Truncated)?;
        require(crc32(content).to_le_bytes() == *checksum, Corrupted)
    }
}

fn whole_size(sections: [usize; 6]) -> usize {
    sum(sections).saturating_add(HEADER_SIZE + size_of::<Word>())
}

/// A centre has a byte for each feature, and two for each label.
fn prototypes_sections(features: usize, labels: usize, centres: usize) -> [usize; 6] {
    [
        grid::<Word>(2, features),
        grid::<Word>(1, labels),
        0,
        round_up::<4>(grid::<u16>(centres, labels)),
        grid::<Word>(centres, 2),
        round_up::<4>(grid::<i8>(centres, features)),
    ]
}

/// The bytes in a prototypes model with so many centres, or `usize::MAX` if no memory could hold
/// it. With one centre, it is the least [`Options::max_model_size`](super::Options::max_model_size).
pub fn prototypes_size(features: usize, labels: usize, centres: usize) -> usize {
    whole_size(prototypes_sections(features, labels, centres))
}

pub(super) fn floats(words: &[Word]) -> impl Iterator<Item = f32> + Clone {
    words.iter().map(|&word| f32::from_le_bytes(word))
}

pub(super) fn write_floats(words: &mut [Word], values: impl IntoIterator<Item = f32>) {
    fill(words, values.into_iter().map(f32::to_le_bytes));
}

pub(super) fn integer(word: Word) -> usize {
    u32::from_le_bytes(word) as usize
}
