//! Adds examples to an SMLC model, in place.

use super::format::HEADER_SIZE;
use super::memory::{addressable, carve, cast, first_mut, from_mut, sum};
use super::model::scratch_sizes;
use super::scaling::Scaler;
use super::smlc::append_labels;
use super::{Examples, Info, Model, stored};
use crate::ErrorKind::{self, *};
use crate::Result;
use crate::config::error::require;
use crate::num::sure::Sure;

impl<'a> Model<'a> {
    /// The bytes that this SMLC model takes once [`add`](Self::add) has given it `examples`.
    pub fn size_with(&self, examples: &Examples) -> Result<usize> {
        Ok(grown(self, examples)?.size())
    }

    /// Adds examples to the SMLC model at the start of `buffer`, which grows in place. Its scaling,
    /// similarity and threshold stay as they were trained. The workspace is that of predicting one
    /// row. Predicting with the grown model needs a larger one.
    pub fn add(buffer: &'a mut [u8], examples: &Examples, workspace: &mut [u8]) -> Result<Self> {
        let growth = Model::open(buffer)?.growth(examples, workspace.len(), buffer.len())?;
        growth.apply(buffer, examples, workspace)
    }

    /// Every check of [`add`](Self::add), from the lengths of its buffers.
    pub(crate) fn growth(
        &self,
        examples: &Examples,
        workspace: usize,
        capacity: usize,
    ) -> Result<Growth> {
        let (old, new) = (*self.info(), grown(self, examples)?);
        require(capacity >= new.size(), OutputTooSmall)?;
        require(workspace >= self.workspace_size(1), MemoryTooSmall)?;
        Ok(Growth { old, new })
    }
}

/// A model before and after it is given examples.
pub(crate) struct Growth {
    pub old: Info,
    pub new: Info,
}

impl Growth {
    pub fn apply<'a>(
        self,
        buffer: &'a mut [u8],
        examples: &Examples,
        workspace: &mut [u8],
    ) -> Result<Model<'a>> {
        let Self { old, new } = self;
        let [scaled, ..] = carve(workspace, scratch_sizes(&old, 1))?;

        // Each section moves up by what those before it gain, so the last one goes first.
        let (old_sizes, new_sizes) = (old.section_sizes(), new.section_sizes());
        let (mut old_start, mut new_start) =
            (HEADER_SIZE + sum(old_sizes), HEADER_SIZE + sum(new_sizes));
        for (old_size, new_size) in old_sizes.into_iter().rev().zip(new_sizes.into_iter().rev()) {
            old_start -= old_size;
            new_start -= new_size;
            move_up(from_mut(buffer, old_start), old_size, new_start - old_start);
            from_mut(
                first_mut(buffer, new_start + new_size),
                new_start + old_size,
            )
            .fill(0);
        }
        append_labels(&new, examples, buffer);
        let sections = new.sections_mut(buffer);
        stored::append(
            &new,
            Scaler::new(&new, sections.scaling),
            &examples.features,
            cast(scaled),
            sections.rows,
        );
        Ok(Model::trusted(new, new.seal(buffer)))
    }
}

fn grown(model: &Model, examples: &Examples) -> Result<Info, ErrorKind> {
    let old = model.info();
    let scaler = Scaler::new(old, old.sections(model.as_bytes()).scaling);
    require(old.is_smlc(), NotIncremental)?;
    require(examples.features.columns() == old.features, FeaturesDiffer)?;
    require(examples.labels == old.labels, ShapeMismatch)?;
    let new = Info {
        rows: old.rows.saturating_add(examples.features.rows()),
        entries: old.entries.map(|entries| {
            entries.saturating_add(stored::count_entries(scaler, &examples.features))
        }),
        ..*old
    };
    require(new.counts_fit(), SizeOverflow)?;
    addressable(new.size())?;
    Ok(new)
}

/// Moves the first `count` bytes `distance` further on.
#[inline]
fn move_up(bytes: &mut [u8], count: usize, distance: usize) {
    let fits = count <= bytes.len() && distance <= bytes.len() - count;
    fits.then(|| bytes.copy_within(..count, distance)).sure();
}
