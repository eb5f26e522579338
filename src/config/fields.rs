//! The options one by one, so that a program can say which is out of range, or which differs.

use core::ops::RangeInclusive;

use super::ranges;
use crate::{DEFAULT_BINS, Family, Options};

macro_rules! fields {
    ($($variant:ident = $name:literal,)+) => {
        /// One of an evaluator's [`Options`]. Each part of a [`Decision`](crate::Decision) is a field of its own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum OptionField {
            $(#[doc = concat!("`", $name, "`.")] $variant,)+
        }

        impl OptionField {
            /// Every field. Later versions only append to it.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// With one NUL, the names would share a section with texts that firmware links.
            pub(crate) const fn name_with_nuls(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!($name, "\0\0"),)+
                }
            }
        }
    };
}

fields! {
    Families = "families",
    Convention = "convention",
    Ties = "ties",
    ZeroDivision = "zero_division",
    Threshold = "threshold",
    Thresholds = "thresholds",
    PredictTop = "predict_top",
    Scale = "scale",
    ZeroPoint = "zero_point",
    MissingTruth = "missing_truth",
    Weighted = "weighted",
    WeightExponent = "weight_exponent",
    Bins = "bins",
    Cutoffs = "cutoffs",
    Propensities = "propensities",
    Beta = "beta",
    Epsilon = "epsilon",
    Logits = "logits",
}

impl OptionField {
    /// Its name in C's `labelmeter_options`.
    pub fn name(self) -> &'static str {
        self.name_with_nuls().trim_end_matches('\0')
    }

    /// The values that it, or each of its elements, may have. `None` for ids and flags.
    pub fn range(self) -> Option<RangeInclusive<f64>> {
        fn real<T: Copy + Into<f64>>(range: RangeInclusive<T>) -> RangeInclusive<f64> {
            (*range.start()).into()..=(*range.end()).into()
        }
        Some(match self {
            Self::Families | Self::Convention | Self::Ties | Self::ZeroDivision => return None,
            Self::MissingTruth | Self::Weighted | Self::Logits => return None,
            Self::Threshold | Self::Thresholds => ranges::THRESHOLD,
            Self::PredictTop => real(ranges::PREDICT_TOP),
            Self::Scale => ranges::SCALE,
            Self::ZeroPoint => real(ranges::ZERO_POINT),
            Self::WeightExponent => real(ranges::WEIGHT_EXPONENT),
            Self::Bins => real(ranges::BINS),
            Self::Cutoffs => real(ranges::CUTOFF),
            Self::Propensities => ranges::PROPENSITY,
            Self::Beta => ranges::BETA,
            Self::Epsilon => ranges::EPSILON,
        })
    }

    /// Whether `value` is in its [`range`](Self::range), where -0 is less than 0.
    pub fn accepts(self, value: f64) -> bool {
        self.range().is_some_and(|range| {
            range.start().total_cmp(&value).is_le() && value.total_cmp(range.end()).is_le()
        })
    }

    /// As stored options compare: floats by their bits.
    fn is_same_in(self, ours: &Options, theirs: &Options) -> bool {
        let same = |ours: &[f64], theirs: &[f64]| {
            let bits = |value: &f64| value.to_bits();
            ours.iter().map(bits).eq(theirs.iter().map(bits))
        };
        let (our, their) = (Parts::of(ours), Parts::of(theirs));
        match self {
            Self::Families => ours.families == theirs.families,
            Self::Convention => ours.convention == theirs.convention,
            Self::Ties => ours.ties == theirs.ties,
            Self::ZeroDivision => ours.zero_division == theirs.zero_division,
            Self::Threshold => same(our.threshold.as_slice(), their.threshold.as_slice()),
            Self::Thresholds => same(our.thresholds, their.thresholds),
            Self::PredictTop => our.top == their.top,
            Self::Scale => same(ours.scale.as_slice(), theirs.scale.as_slice()),
            Self::ZeroPoint => ours.zero_point == theirs.zero_point,
            Self::MissingTruth => ours.missing_truth == theirs.missing_truth,
            Self::Weighted => ours.weighted == theirs.weighted,
            Self::WeightExponent => ours.weight_exponent == theirs.weight_exponent,
            Self::Bins => our.bins == their.bins,
            Self::Cutoffs => ours.cutoffs.iter().eq(theirs.cutoffs),
            Self::Propensities => same(ours.propensities, theirs.propensities),
            Self::Beta => same(&[ours.beta], &[theirs.beta]),
            Self::Epsilon => same(&[ours.epsilon], &[theirs.epsilon]),
            Self::Logits => ours.logits == theirs.logits,
        }
    }
}

/// The fields that are in force only under some other option.
struct Parts<'a> {
    threshold: Option<f64>,
    thresholds: &'a [f64],
    top: Option<u32>,
    bins: u32,
}

impl<'a> Parts<'a> {
    fn of(options: &Options<'a>) -> Self {
        let (threshold, thresholds, top) = options.decision.parts();
        let has_bins = options.families.contains(Family::Curves);
        Self {
            threshold,
            thresholds: thresholds.unwrap_or_default(),
            top,
            bins: if has_bins { options.bins } else { DEFAULT_BINS },
        }
    }
}

impl Options<'_> {
    /// The fields that keep evaluators with these options from merging.
    ///
    /// ```
    /// use labelmeter::{OptionField, Options};
    ///
    /// let (ours, theirs) = (Options::new(), Options::new().beta(2.0));
    /// assert!(ours.differences(&theirs).eq([OptionField::Beta]));
    /// ```
    pub fn differences(&self, other: &Options) -> impl Iterator<Item = OptionField> {
        let fields = OptionField::ALL.iter().copied();
        fields.filter(move |field| !field.is_same_in(self, other))
    }
}
