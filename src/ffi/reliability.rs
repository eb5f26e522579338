//! The points of a reliability plot.

use super::checked::output;
use super::handle::{self, labelmeter_evaluator};
use super::status::{labelmeter_status, status};
use crate::ErrorKind;

/// An occupied bin of LABELMETER_FAMILY_CALIBRATION: its share of all known cells, their mean
/// probability, and the share of them that are relevant. `index` counts from 0, by rising
/// probability. Past the last, which is at most 14, it returns LABELMETER_ERROR_UNDEFINED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_reliability(
    evaluator: *const labelmeter_evaluator,
    index: usize,
    share: *mut f64,
    probability: *mut f64,
    frequency: *mut f64,
) -> labelmeter_status {
    // SAFETY: the header's rules.
    status(|| unsafe {
        let outputs = (output(share)?, output(probability)?, output(frequency)?);
        let evaluator = handle::open(evaluator)?;
        let bin = (evaluator.reliability()?.nth(index)).ok_or(ErrorKind::Undefined)?;
        outputs.0.write(bin.share);
        outputs.1.write(bin.probability);
        outputs.2.write(bin.frequency);
        Ok(())
    })
}
