//! Labels grouped by how often they are relevant.

use crate::config::error::require;
use crate::metrics::average::Sum;
use crate::{ErrorKind, Result};

/// The head, the middle or the tail of the labels: see [`frequency_bands`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrequencyBand {
    /// How many labels it has.
    pub labels: usize,
    /// The least support among them; 0 if there are none.
    pub least_support: f64,
    /// The mean of their values, if any has one.
    pub mean: Option<f64>,
}

/// Divides the labels into thirds by falling support, and averages a value of each label over each
/// third. Labels of equal support share the earliest band that any of them reaches, so a later band
/// may be empty. A label whose value is NaN counts in no mean.
///
/// ```
/// let bands = labelmeter::frequency_bands(&[90.0, 2.0, 30.0, 30.0], &[0.75, 0.0, 0.5, 0.25])?;
/// assert_eq!(bands.map(|band| (band.labels, band.mean)), [(3, Some(0.5)), (0, None), (1, Some(0.0))]);
/// # Ok::<(), labelmeter::Error>(())
/// ```
pub fn frequency_bands(supports: &[f64], values: &[f64]) -> Result<[FrequencyBand; 3]> {
    require(supports.len() == values.len(), ErrorKind::ShapeMismatch)?;
    if let Some(label) = supports.iter().position(|it| it.is_nan() || *it < 0.0) {
        return Err(ErrorKind::InvalidWeight.in_column(label));
    }
    // Such floats order as their bits do.
    let key = |support: &f64| support.abs().to_bits();
    let mut above = u64::MAX;
    Ok([1, 2, 3].map(|thirds| {
        let wanted = (thirds * supports.len()).div_ceil(3);
        let least = (0..63).rev().fold(0, |found, bit| {
            let meeting = supports.iter().filter(|it| key(it) >= found | 1 << bit);
            found | u64::from(meeting.count() >= wanted) << bit
        });
        let (own, mut sum) = (least..core::mem::replace(&mut above, least), Sum::default());
        let (mut labels, mut valued) = (0, 0_usize);
        for (_, &value) in (supports.iter().zip(values)).filter(|it| own.contains(&key(it.0))) {
            labels += 1;
            if !value.is_nan() {
                sum.add(value);
                valued += 1;
            }
        }
        FrequencyBand {
            labels,
            least_support: f64::from_bits(if labels > 0 { least } else { 0 }),
            mean: (valued > 0).then(|| sum.total() / valued as f64),
        }
    }))
}
