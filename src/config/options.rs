//! What an evaluator is asked to measure, and how.

use core::ops::BitOr;

use crate::{Convention, Family, Ties, ZeroDivision};

/// The most cut-offs that an evaluator can have.
pub const MAX_CUTOFFS: usize = 32;

/// The default of [`Options::bins`].
pub const DEFAULT_BINS: u32 = 2048;

/// A set of [`Family`] values, written `Family::Five | Family::Sets`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Families(pub(crate) u32);

impl Families {
    /// The families that this build's Cargo features include.
    pub const BUILT: Self = Self(Family::BUILT);

    /// Whether `family` is in the set.
    pub const fn contains(self, family: Family) -> bool {
        self.0 & family.id() != 0
    }
}

impl From<Family> for Families {
    fn from(family: Family) -> Self {
        Self(family.id())
    }
}

impl<T: Into<Families>> BitOr<T> for Families {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Families>> BitOr<T> for Family {
    type Output = Families;

    fn bitor(self, other: T) -> Families {
        Families::from(self) | other
    }
}

impl FromIterator<Family> for Families {
    fn from_iter<I: IntoIterator<Item = Family>>(families: I) -> Self {
        families.into_iter().fold(Self(0), BitOr::bitor)
    }
}

/// How scores become a predicted set, where a batch brings no predictions of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Decision<'a> {
    /// The labels whose score is at least this. It is rounded to the type of float scores, and
    /// compared with the dequantised value of integer ones.
    Threshold(f64),
    /// The same, with one threshold for each label.
    Thresholds(&'a [f64]),
    /// The k labels with the highest scores; among equals, those with the lowest index.
    Top(u32),
    /// Those of the top k whose score is at least their label's threshold.
    TopWithThresholds(u32, &'a [f64]),
}

impl<'a> Decision<'a> {
    /// The one threshold, each label's, and the k, as far as it has them.
    #[inline(always)]
    pub const fn parts(self) -> (Option<f64>, Option<&'a [f64]>, Option<u32>) {
        match self {
            Self::Threshold(threshold) => (Some(threshold), None, None),
            Self::Thresholds(thresholds) => (None, Some(thresholds), None),
            Self::Top(k) => (None, None, Some(k)),
            Self::TopWithThresholds(k, thresholds) => (None, Some(thresholds), Some(k)),
        }
    }
}

/// An evaluator's options. Set them with the methods, and read them from the fields.
///
/// ```
/// use labelmeter::{Convention, Family, Options};
///
/// let options = Options::new()
///     .convention(Convention::ScikitLearn)
///     .families(Family::Five | Family::TopK)
///     .cutoffs(&[1, 3, 5]);
/// assert!(options.families.contains(Family::TopK));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options<'a> {
    /// The metrics to keep totals for. Default: the five.
    pub families: Families,
    /// Whose numbers to reproduce.
    pub convention: Convention,
    /// Overrides the convention's tie rules.
    pub ties: Ties,
    /// Overrides what the convention makes of 0/0.
    pub zero_division: ZeroDivision,
    /// Default: a threshold of 0.5.
    pub decision: Decision<'a>,
    /// An integer score `q` means (`q` - `zero_point`) x `scale`. Default: by [`crate::ScoreType`].
    pub scale: Option<f64>,
    /// See `scale`.
    pub zero_point: Option<i16>,
    /// Whether a truth byte may be [`crate::MISSING`].
    pub missing_truth: bool,
    /// Whether batches may have row weights. Totals then take about three times the memory.
    pub weighted: bool,
    /// Weights must be below 2^(`weight_exponent` + 64), and are rounded up to multiples of
    /// 2^(`weight_exponent` - 64). From -1100 to 1100; default 0.
    /// [`crate::WeightRange`] chooses it from the weights.
    pub weight_exponent: i16,
    /// The bins of each label's curves, from 256 to 2^20, at 16 bytes each. 8-bit scores are exact
    /// with any number; more bins narrow the bounds for other types. Default: [`DEFAULT_BINS`].
    pub bins: u32,
    /// The k of the top-k metrics: up to [`MAX_CUTOFFS`] distinct numbers from 1 to 2^24.
    pub cutoffs: &'a [u32],
    /// Each label's propensity, from 2^-20 to 1, for the propensity-scored top-k metrics.
    pub propensities: &'a [f64],
    /// The beta of F-beta, from 0 to 1e100. Default: 1.
    pub beta: f64,
    /// Log loss clips probabilities this far from 0 and 1. Above 0 and below 0.5; default 2^-52.
    pub epsilon: f64,
    /// Whether a score x means the probability 1 / (1 + e^-x), for thresholds, log loss, Brier
    /// score and calibration. Ranking and curves still use x, where large scores do not tie.
    pub logits: bool,
}

macro_rules! setters {
    ($($field:ident: $type:ty => $value:expr,)+) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
        #[must_use]
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = $value;
            self
        }
    )+};
}

#[cfg(feature = "learn")]
pub(crate) use setters;

impl<'a> Options<'a> {
    /// The defaults: the five metrics, by the textbook, with a threshold of 0.5.
    pub const fn new() -> Self {
        Self {
            families: Families(Family::Five.id()),
            convention: Convention::Default,
            ties: Ties::Convention,
            zero_division: ZeroDivision::Convention,
            decision: Decision::Threshold(0.5),
            scale: None,
            zero_point: None,
            missing_truth: false,
            weighted: false,
            weight_exponent: 0,
            bins: DEFAULT_BINS,
            cutoffs: &[],
            propensities: &[],
            beta: 1.0,
            epsilon: f64::EPSILON,
            logits: false,
        }
    }

    setters! {
        families: impl Into<Families> => families.into(),
        convention: Convention => convention,
        ties: Ties => ties,
        zero_division: ZeroDivision => zero_division,
        decision: Decision<'a> => decision,
        scale: f64 => Some(scale),
        zero_point: i16 => Some(zero_point),
        missing_truth: bool => missing_truth,
        weighted: bool => weighted,
        weight_exponent: i16 => weight_exponent,
        bins: u32 => bins,
        cutoffs: &'a [u32] => cutoffs,
        propensities: &'a [f64] => propensities,
        beta: f64 => beta,
        epsilon: f64 => epsilon,
        logits: bool => logits,
    }
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self::new()
    }
}
