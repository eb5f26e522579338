//! Between a logit and the probability that it means.

pub(crate) fn sigmoid(logit: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-logit))
}

/// Infinite from 1 up, and from 0 down.
pub(crate) fn logit(probability: f64) -> f64 {
    match probability {
        ..=0.0 => f64::NEG_INFINITY,
        1.0.. => f64::INFINITY,
        _ => libm::log(probability / (1.0 - probability)),
    }
}

/// A probability whose [`logit`] is at most `score`, and as near it as rounding allows.
#[cfg(feature = "curves")]
pub(crate) fn probability_met_by(score: f64) -> f64 {
    let (mut probability, mut step) = (sigmoid(score), f64::EPSILON);
    while logit(probability) > score {
        probability = (probability * (1.0 - step)).min(probability.next_down());
        step *= 2.0;
    }
    probability
}
