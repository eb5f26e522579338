//! Feature scaling: (x - offset) x factor, and then perhaps unit length.

use super::data::Row;
use super::format::{Word, floats, write_floats};
use super::memory::{at, fill, first, from, set, take, update};
use super::vector::{apply, larger, saturate, smaller, squared_length};
use super::{Features, Info, Kernel, Learner, Scaling};
use crate::num::sure::Sure;

/// Scaled features stop here, so that no sum of their squares overflows.
const LIMIT: f32 = 1e14;

/// A row whose squared length is below this is the training mean but for rounding.
const NO_DIRECTION: f32 = 1e-12;

#[derive(Clone, Copy)]
pub(super) struct Scaler<'a> {
    offsets: &'a [Word],
    factors: &'a [Word],
    unit_length: bool,
    /// A feature whose scaled offset is larger lies *far* from 0: no training row has 0 for it.
    near: f32,
    /// Unless this is 0, sparse rows list every far feature, with its offset subtracted. Scaled as
    /// it is, a value such as 20261225 would lose the digits that tell rows apart.
    pub far_features: usize,
}

/// What makes a sparse row u, scaled but not shifted, into the row `stretch` x (u - centre).
#[derive(Clone, Copy, Default)]
pub(super) struct Implied {
    /// ⟨u, centre⟩.
    pub overlap: f64,
    pub stretch: f32,
    /// Of the implied row.
    pub squared_length: f32,
}

impl<'a> Scaler<'a> {
    pub fn new(info: &Info, section: &'a [Word]) -> Self {
        // The section is empty for the prior, which looks at no feature.
        let features = section.len() / 2;
        Self {
            offsets: first(section, features),
            factors: from(section, features),
            unit_length: info.scaling == Scaling::Unit,
            // ML-kNN has no other offsets, and so keeps the same values for sparse and dense rows.
            near: if info.has_exact_ties() { 0.0 } else { 2.0 },
            far_features: info.far_features,
        }
    }

    /// The same scaling, which shifts far features if there are any.
    pub fn shifting_far_features(self) -> Self {
        Self {
            far_features: (0..self.offsets.len())
                .filter(|&index| self.is_far(index))
                .count(),
            ..self
        }
    }

    fn is_far(&self, index: usize) -> bool {
        self.scaled_offset(index).abs() > self.near
    }

    fn is_shifted(&self, index: usize) -> bool {
        self.far_features > 0 && self.is_far(index)
    }

    /// A feature's offset and factor.
    #[inline(always)]
    pub fn of_feature(&self, index: usize) -> [f64; 2] {
        [self.offsets, self.factors].map(|words| f32::from_le_bytes(at(words, index)).into())
    }

    /// One feature, scaled but not brought to unit length.
    pub fn shifted(&self, index: usize, value: f32) -> f32 {
        let [offset, factor] = [self.offsets, self.factors].map(|words| at(words, index));
        shift(
            value,
            f32::from_le_bytes(offset),
            f32::from_le_bytes(factor),
        )
    }

    /// Writes every feature of the scaled row.
    pub fn scale(&self, row: Row, out: &mut [f32]) {
        match row.indices {
            None => fill(out, row.values.iter().copied()),
            Some(_) => {
                out.fill(0.0);
                row.nonzeros()
                    .for_each(|(index, value)| set(out, index, value));
            }
        }
        for (value, (offset, factor)) in out
            .iter_mut()
            .zip(floats(self.offsets).zip(floats(self.factors)))
        {
            *value = shift(*value, offset, factor);
        }
        if self.unit_length {
            let stretch = self.stretch(squared_length(out));
            apply(out, |value| value * stretch);
        }
    }

    /// Of the whole row, scaled but not brought to unit length.
    pub fn squared_length(&self, row: Row) -> f32 {
        let square = |value: f32| value * value;
        if row.indices.is_some() {
            let values = row.nonzeros_and_first(self.offsets.len());
            return values
                .map(|(index, value)| square(self.shifted(index, value)))
                .sum();
        }
        let scaling = floats(self.offsets).zip(floats(self.factors));
        let values = row.values.iter().zip(scaling);
        values
            .map(|(&value, (offset, factor))| square(shift(value, offset, factor)))
            .sum()
    }

    fn stretch(&self, squared_length: f32) -> f32 {
        match self.unit_length {
            false => 1.0,
            true if squared_length < NO_DIRECTION => 0.0,
            true => 1.0 / libm::sqrtf(squared_length),
        }
    }

    fn times_factor(&self, index: usize, value: f32) -> f32 {
        saturate(value * f32::from_le_bytes(at(self.factors, index)), LIMIT)
    }

    /// The row's non-zeros times their factors, and any shifted features. Subtracting all offsets
    /// would fill it in.
    pub fn entries(&self, row: Row) -> impl Iterator<Item = (usize, f32)> {
        // Only a row with a 0 for a far feature, unlike any in training, costs a walk over all.
        let listed = || row.nonzeros().filter(|entry| self.is_far(entry.0)).count();
        let is_complete = self.far_features == 0 || listed() == self.far_features;
        let every = if is_complete { 0 } else { self.offsets.len() };
        row.nonzeros_and_first(every).filter_map(|(index, value)| {
            if self.is_shifted(index) {
                Some((index, self.shifted(index, value)))
            } else {
                (value != 0.0).then(|| (index, self.times_factor(index, value)))
            }
        })
    }

    fn scaled_offset(&self, index: usize) -> f32 {
        self.times_factor(index, f32::from_le_bytes(at(self.offsets, index)))
    }

    /// What [`Self::entries`] leaves to subtract.
    fn centre(&self, index: usize) -> f64 {
        if self.is_shifted(index) {
            0.0
        } else {
            self.scaled_offset(index).into()
        }
    }

    pub fn centre_squared(&self) -> f64 {
        (0..self.offsets.len())
            .map(|index| self.centre(index))
            .map(|centre| centre * centre)
            .sum()
    }

    /// Double precision, because these terms cancel where a feature lies far from 0.
    pub fn implied(&self, row: Row, centre_squared: f64) -> Implied {
        let (mut squares, mut overlap) = (0.0, 0.0);
        for (index, value) in self.entries(row) {
            squares += f64::from(value) * f64::from(value);
            overlap += f64::from(value) * self.centre(index);
        }
        let shifted = larger(
            ((squares - overlap) + (centre_squared - overlap)) as f32,
            0.0,
        );
        let stretch = self.stretch(shifted);
        Implied {
            overlap,
            stretch,
            squared_length: shifted * stretch * stretch,
        }
    }
}

#[inline(always)]
fn shift(value: f32, offset: f32, factor: f32) -> f32 {
    // Adding 0 makes -0 positive, as a sparse row has it.
    saturate(saturate(value - offset, f32::MAX) * factor, LIMIT) + 0.0
}

/// The 8-byte words of scratch that [`fit`] needs for each feature.
pub(super) const FIT_WORDS: usize = 3;

/// Fills the scaling section from the training rows.
pub(super) fn fit(
    info: &Info,
    features: &Features,
    mut scratch: &mut [f64],
    mut section: &mut [Word],
) {
    let sums = take(&mut scratch, info.features);
    let counts = take(&mut scratch, info.features);
    let ranges: &mut [[f32; 2]] = bytemuck::try_cast_slice_mut(scratch).sure();
    sums.fill(0.0);
    counts.fill(0.0);
    ranges.fill([f32::MAX, f32::MIN]);
    for (index, value) in features.iter().flat_map(Row::nonzeros) {
        update(sums, index, |sum| *sum += f64::from(value));
        update(counts, index, |count| *count += 1.0);
        update(ranges, index, |[least, most]| {
            (*least, *most) = (smaller(*least, value), larger(*most, value))
        });
    }

    let rows = features.rows() as f64;
    let only_distances_matter = !matches!(info.kernel, Kernel::Linear | Kernel::Polynomial);
    let fitted = sums
        .iter()
        .zip(&*counts)
        .zip(&*ranges)
        .map(|((sum, &count), &[least, most])| {
            let (least, most) = if count < rows {
                (smaller(least, 0.0), larger(most, 0.0))
            } else {
                (least, most)
            };
            let offset = match info.scaling {
                Scaling::Unit => (sum / rows) as f32,
                // The bias absorbs any offset, and this one keeps the two apart.
                _ if info.learner == Learner::Logistic => (sum / rows) as f32,
                Scaling::MinMax if !info.has_exact_ties() => least,
                // Distances come from dot products, which lose less near the origin.
                _ if only_distances_matter => smaller(larger(least, 0.0), most),
                _ => 0.0,
            };
            let factor = match info.scaling {
                Scaling::None => 1.0,
                _ if least == most => 0.0,
                _ => smaller(
                    (1.0 / (f64::from(most) - f64::from(least))) as f32,
                    f32::MAX,
                ),
            };
            (offset, factor)
        });
    write_floats(
        take(&mut section, info.features),
        fitted.clone().map(|(offset, _)| offset),
    );
    write_floats(section, fitted.map(|(_, factor)| factor));
}
