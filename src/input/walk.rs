//! Walks a batch a row at a time, for what keeps no totals in an evaluator.

use bytemuck::{must_cast_slice, must_cast_slice_mut};

use super::decide;
use super::decode::{Decode, Request};
use super::tile::{SHORT_ROW, Tile};
use super::weights::{Weight, row_weight};
use crate::config::error::require;
use crate::config::settings::{self, Settings};
use crate::kernel::cpu::Portable;
use crate::num::sure::Sure;
use crate::{Batch, ErrorKind, Options, Result, Score};

/// The scratch of [`for_each_row`]: a cut for each label, and a tile.
pub(crate) const fn words(labels: usize) -> usize {
    labels + Tile::words(labels)
}

/// Checks each row as an evaluator with these options would, and gives `visit` its index, its
/// weight and its cells, with the predicted set made. It passes over rows of weight 0.
pub(crate) fn for_each_row<S: Score>(
    labels: usize,
    options: &Options,
    batch: &Batch<S>,
    scratch: &mut [u64],
    visit: &mut dyn FnMut(usize, Weight, &Tile),
) -> Result<()> {
    let packed = settings::pack(labels, options)?;
    let settings = Settings::new(&packed);
    batch.check(labels)?;
    require(
        options.weighted || batch.weights.is_none(),
        ErrorKind::NotWeighted,
    )?;
    let (cuts, room) = scratch
        .split_at_mut_checked(labels)
        .ok_or(ErrorKind::MemoryTooSmall)?;
    let is_sparse = batch.is_sparse() && labels > SHORT_ROW;
    let mut tile = Tile::new::<S::Key>(room, labels, is_sparse).ok_or(ErrorKind::MemoryTooSmall)?;

    let units = settings.quantization().units(S::TYPE);
    let thresholds = options.decision.parts().1.unwrap_or_default();
    if let Some(label) = thresholds.iter().position(|threshold| threshold.is_nan()) {
        return Err(ErrorKind::InvalidOption.in_column(label));
    }
    let thresholds = thresholds.iter().map(|&it| settings.as_score(it));
    if size_of::<S::Key>() == 8 {
        let slots = cuts.iter_mut().zip(thresholds);
        slots.for_each(|(cut, threshold)| *cut = threshold.to_bits());
    } else {
        let slots = must_cast_slice_mut::<_, i32>(cuts).iter_mut();
        (slots.zip(thresholds)).for_each(|(cut, threshold)| *cut = units.cut(threshold) as i32);
    }
    let cuts = must_cast_slice(cuts).get(..labels).sure();

    let decides = batch.predictions.is_none();
    let top = settings.top().filter(|_| decides);
    let mut request = Request {
        rows: 0..0,
        labels,
        columns: 0..labels,
        cut: units.cut(settings.as_score(settings.threshold())),
        allows_missing: settings.missing_truth(),
        in_label_order: top.is_some(),
        lowest_labels: top.unwrap_or(0),
    };
    for row in 0..batch.rows {
        request.rows = row..row + 1;
        let weight = row_weight(batch.weights, row, settings).map_err(crate::Error::from);
        let weight =
            weight.and_then(|weight| batch.decode(Portable, &request, &mut tile).map(|()| weight));
        let weight = weight.map_err(|error| error.in_row(row))?;
        if let Some(k) = top {
            decide::by_top::<S::Key>(&mut tile, k);
            if settings.has_thresholds() {
                decide::keep_meeting::<S::Key>(&mut tile, cuts);
            }
        } else if decides && settings.has_thresholds() {
            decide::by_label_cuts::<S::Key>(&mut tile, cuts);
        }
        if weight > 0 {
            visit(row, weight, &tile);
        }
    }
    Ok(())
}
