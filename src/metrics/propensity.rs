//! Propensities from label counts.

use crate::config::error::require;
use crate::config::ranges;
use crate::{ErrorKind, Result};

/// Estimates each label's propensity from how many of `rows` training rows have it, by the
/// model of Jain, Prabhu and Varma (2016): 1 / (1 + (ln `rows` - 1) ((`b` + 1) / (count + `b`))^`a`).
///
/// Their usual parameters are `a` = 0.55 and `b` = 1.5. It takes 3 rows or more, a finite `a` of
/// at least 0 and a finite, positive `b`. A result is at least 2^-20, as
/// [`Options::propensities`](crate::Options::propensities) requires.
///
/// ```
/// let mut propensities = [0.0; 2];
/// labelmeter::estimate_propensities(&[900, 2], 1000, 0.55, 1.5, &mut propensities)?;
/// assert!(propensities[0] > propensities[1]);
/// # Ok::<(), labelmeter::Error>(())
/// ```
pub fn estimate_propensities(
    counts: &[u64],
    rows: u64,
    a: f64,
    b: f64,
    propensities: &mut [f64],
) -> Result<()> {
    require(counts.len() == propensities.len(), ErrorKind::ShapeMismatch)?;
    require(
        rows >= 3 && a >= 0.0 && a.is_finite() && b > 0.0 && b.is_finite(),
        ErrorKind::InvalidOption,
    )?;
    if let Some(label) = counts.iter().position(|&count| count > rows) {
        return Err(ErrorKind::InvalidOption.in_column(label));
    }
    let scale = libm::log(rows as f64) - 1.0;
    for (propensity, &count) in propensities.iter_mut().zip(counts) {
        *propensity = (1.0 / (1.0 + scale * libm::pow((b + 1.0) / (count as f64 + b), a)))
            .max(*ranges::PROPENSITY.start());
    }
    Ok(())
}
