//! The normal distribution and Student's, as far as intervals and d′ need them.

/// The least positive number at which `is_reached`, which never turns false again, holds.
fn least(is_reached: impl Fn(f64) -> bool) -> f64 {
    // Positive floats order as their bits do.
    let (mut low, mut high) = (0, f64::MAX.to_bits());
    while low < high {
        let middle = low + (high - low) / 2;
        if is_reached(f64::from_bits(middle)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    f64::from_bits(low)
}

/// √2 Φ⁻¹(`auc`), unless that is infinite.
pub(crate) fn d_prime(auc: f64) -> Option<f64> {
    let tails = 2.0 * auc.min(1.0 - auc);
    (tails > 0.0).then(|| libm::copysign(2.0 * least(|x| libm::erfc(x) <= tails), auc - 0.5))
}

/// Student's t distribution.
#[cfg(feature = "analysis")]
pub(crate) struct Student {
    freedom: f64,
    /// B(`freedom` / 2, 1 / 2).
    beta: f64,
}

#[cfg(feature = "analysis")]
impl Student {
    /// `freedom` is at least 1.
    pub fn new(freedom: usize) -> Self {
        let (mut reached, mut beta) = match freedom % 2 {
            1 => (1, core::f64::consts::PI),
            _ => (2, 2.0),
        };
        while reached < freedom {
            beta *= reached as f64 / (reached + 1) as f64;
            reached += 2;
        }
        Self {
            freedom: freedom as f64,
            beta,
        }
    }

    /// The chance of a value at least as far from 0 as `t`.
    pub fn tails(&self, t: f64) -> f64 {
        let (half, ratio) = (self.freedom / 2.0, t * t / self.freedom);
        let (x, rest) = (1.0 / (1.0 + ratio), 1.0 / (1.0 + 1.0 / ratio));
        let front = libm::exp(-half * libm::log1p(ratio)) * libm::sqrt(rest) / self.beta;
        // The fraction converges quickly on one side of the mean only.
        if x < (half + 1.0) / (half + 2.5) {
            front * beta_fraction(half, 0.5, x) / half
        } else {
            1.0 - 2.0 * front * beta_fraction(0.5, half, rest)
        }
    }

    /// The t within which the share `level` of the values lies.
    pub fn reach(&self, level: f64) -> f64 {
        least(|t| self.tails(t) <= 1.0 - level)
    }
}

/// The continued fraction of the incomplete beta function, by Lentz's method.
#[cfg(feature = "analysis")]
fn beta_fraction(a: f64, b: f64, x: f64) -> f64 {
    let (mut upper, mut lower) = (1.0, 1.0 / (1.0 - (a + b) * x / (a + 1.0)));
    let mut fraction = lower;
    for m in (1..10_000).map(f64::from) {
        let (before, middle) = (fraction, a + 2.0 * m);
        let even = m * (b - m) * x / ((middle - 1.0) * middle);
        let odd = -(a + m) * (a + b + m) * x / (middle * (middle + 1.0));
        for term in [even, odd] {
            (upper, lower) = (1.0 + term / upper, 1.0 / (1.0 + term * lower));
            fraction *= upper * lower;
        }
        if (fraction - before).abs() <= 2.0 * f64::EPSILON * fraction {
            break;
        }
    }
    fraction
}
