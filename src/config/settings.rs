//! An evaluator's label count and scalar options, packed as its memory and its snapshots hold them.

use crate::ErrorKind::{
    self, InvalidOption, NoLabels, NotBuilt, ShapeMismatch, TooManyLabels, UnknownOption,
};
use crate::config::error::require;
use crate::config::ranges::{self, holds_bits};
use crate::input::units::Quantization;
use crate::{
    Convention, DEFAULT_BINS, Decision, Families, Family, MAX_CUTOFFS, MAX_LABELS, Options, Ties,
    ZeroDivision,
};

/// Whether this build has the `options` feature. Testing it lets the optimiser drop their code.
pub(crate) const HAS_OPTIONS: bool = cfg!(feature = "options");

pub(crate) const SETTINGS_WORDS: usize = 8;

/// The words, by index. docs/snapshots.md gives their bits.
const SHAPE: usize = 0;
const CHOICES: usize = 1;
const INTEGERS: usize = 2;
const THRESHOLD: usize = 3;
const SCALE: usize = 4;
const BETA: usize = 5;
const EPSILON: usize = 6;
const BINS: usize = 7;

/// The flags, in the fourth byte of `CHOICES`.
const MISSING_TRUTH: u8 = 1;
const WEIGHTED: u8 = 2;
const THRESHOLDS: u8 = 4;
const PROPENSITIES: u8 = 8;

/// Marks the 16 bits below it, in `INTEGERS`, as a zero point.
const HAS_ZERO_POINT: u64 = 1 << 48;

/// Packs `options`, which must be valid.
#[inline(always)]
pub(crate) fn pack(labels: usize, options: &Options) -> Result<[u64; SETTINGS_WORDS], ErrorKind> {
    require(labels > 0, NoLabels)?;
    require(labels <= MAX_LABELS, TooManyLabels)?;
    let (threshold, thresholds, top) = match options.decision {
        Decision::Threshold(threshold) => (threshold, None, None),
        Decision::Thresholds(thresholds) => (0.0, Some(thresholds), None),
        Decision::Top(k) => (0.0, None, Some(k)),
    };
    let has_propensities = !options.propensities.is_empty();
    require(
        thresholds.is_none_or(|table| table.len() == labels),
        ShapeMismatch,
    )?;
    require(
        !has_propensities || options.propensities.len() == labels,
        ShapeMismatch,
    )?;
    // A packed 0 stands for "none" in both.
    require(
        top != Some(0) && options.scale.map(f64::to_bits) != Some(0),
        InvalidOption,
    )?;
    require(options.cutoffs.len() <= MAX_CUTOFFS, InvalidOption)?;

    let flags = (MISSING_TRUTH * u8::from(options.missing_truth))
        | (WEIGHTED * u8::from(options.weighted))
        | (THRESHOLDS * u8::from(thresholds.is_some()))
        | (PROPENSITIES * u8::from(has_propensities));
    let [exponent_low, exponent_high] = options.weight_exponent.to_le_bytes();
    let zero_point = options
        .zero_point
        .map_or(0, |point| HAS_ZERO_POINT | u64::from(point as u16) << 32);
    let mut words = [0; SETTINGS_WORDS];
    words[SHAPE] = labels as u64 | u64::from(options.families.0) << 32;
    words[CHOICES] = u64::from_le_bytes([
        options.convention as u8,
        options.ties as u8,
        options.zero_division as u8,
        flags,
        exponent_low,
        exponent_high,
        options.cutoffs.len() as u8,
        0,
    ]);
    words[INTEGERS] = u64::from(top.unwrap_or(0)) | zero_point;
    words[THRESHOLD] = threshold.to_bits();
    words[SCALE] = options.scale.map_or(0, f64::to_bits);
    words[BETA] = options.beta.to_bits();
    words[EPSILON] = options.epsilon.to_bits();
    if Settings(&words).has(Family::Curves) {
        words[BINS] = options.bins.into();
    }
    Settings(&words).check()?;
    Ok(words)
}

/// A view of packed settings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Settings<'a>(pub &'a [u64; SETTINGS_WORDS]);

impl<'a> Settings<'a> {
    /// The settings at the start of an evaluator's memory.
    pub fn of(state: &'a [u64]) -> Self {
        Self(state.first_chunk().unwrap_or(&[0; SETTINGS_WORDS]))
    }

    /// Whether the words are valid, and ask for nothing that this build lacks.
    #[cfg_attr(not(feature = "options"), inline(always))]
    pub fn check(self) -> Result<(), ErrorKind> {
        let words = self.0;
        let families = (words[SHAPE] >> 32) as u32;
        let all_families: Families = Family::ALL.iter().copied().collect();
        require(families & !all_families.0 == 0, UnknownOption)?;
        require(families & !Families::BUILT.0 == 0, NotBuilt)?;
        require(
            HAS_OPTIONS || (words[CHOICES] == 0 && words[INTEGERS] as u32 == 0),
            NotBuilt,
        )?;

        // Positive floats order as their bits do, and comparing bits needs no soft-float call.
        let in_range = (1..=MAX_LABELS).contains(&self.labels())
            && families & !Family::StandardErrors.id() != 0
            && self.threshold().abs().to_bits() <= f64::INFINITY.to_bits()
            && words[SCALE] <= ranges::SCALE.end().to_bits()
            && holds_bits(ranges::BETA, words[BETA])
            && holds_bits(ranges::EPSILON, words[EPSILON])
            && words[INTEGERS] < HAS_ZERO_POINT << 1
            && if self.has(Family::Curves) {
                u32::try_from(words[BINS]).is_ok_and(|bins| ranges::BINS.contains(&bins))
            } else {
                words[BINS] == 0
            };
        require(in_range, InvalidOption)?;

        let [convention, ties, zero_division, flags, .., reserved] = self.choices();
        let known = Convention::from_id(convention.into()).is_some()
            && Ties::from_id(ties.into()).is_some()
            && ZeroDivision::from_id(zero_division.into()).is_some()
            && flags < PROPENSITIES << 1
            && reserved == 0;
        require(known, UnknownOption)?;
        let consistent = self.has(Family::TopK) == (self.cutoff_count() > 0)
            && self.cutoff_count() <= MAX_CUTOFFS
            && (self.has(Family::TopK) || !self.has_propensities())
            && (self.weighted() || self.weight_exponent() == 0)
            && ranges::WEIGHT_EXPONENT.contains(&self.weight_exponent())
            && !(self.has_thresholds() && self.top().is_some());
        require(consistent, InvalidOption)
    }

    /// Undoes [`pack`], given the tables that it leaves out.
    pub fn unpack(
        self,
        cutoffs: &'a [u32],
        thresholds: &'a [f64],
        propensities: &'a [f64],
    ) -> Options<'a> {
        let Quantization { scale, zero_point } = self.quantization();
        Options {
            families: self.families(),
            convention: self.convention(),
            ties: self.ties(),
            zero_division: self.zero_division(),
            decision: match self.top() {
                Some(k) => Decision::Top(k),
                None if self.has_thresholds() => Decision::Thresholds(thresholds),
                None => Decision::Threshold(self.threshold()),
            },
            scale,
            zero_point,
            missing_truth: self.missing_truth(),
            weighted: self.weighted(),
            weight_exponent: self.weight_exponent(),
            bins: if self.has(Family::Curves) {
                self.bins() as u32
            } else {
                DEFAULT_BINS
            },
            cutoffs,
            propensities,
            beta: self.beta(),
            epsilon: self.epsilon(),
        }
    }

    /// Whether they ask for nothing that needs the `options` feature.
    #[inline(always)]
    pub fn is_basic(self) -> bool {
        self.families() == Family::Five.into() && self.0[CHOICES] == 0 && self.top().is_none()
    }

    pub fn labels(self) -> usize {
        self.0[SHAPE] as u32 as usize
    }

    pub fn families(self) -> Families {
        Families((self.0[SHAPE] >> 32) as u32 & Families::BUILT.0)
    }

    #[inline(always)]
    pub fn has(self, family: Family) -> bool {
        self.families().contains(family)
    }

    fn choices(self) -> [u8; 8] {
        if HAS_OPTIONS {
            self.0[CHOICES].to_le_bytes()
        } else {
            [0; 8]
        }
    }

    pub fn convention(self) -> Convention {
        Convention::from_id(self.choices()[0].into()).unwrap_or(Convention::Default)
    }

    pub fn ties(self) -> Ties {
        Ties::from_id(self.choices()[1].into()).unwrap_or(Ties::Convention)
    }

    pub fn zero_division(self) -> ZeroDivision {
        ZeroDivision::from_id(self.choices()[2].into()).unwrap_or(ZeroDivision::Convention)
    }

    fn flag(self, flag: u8) -> bool {
        self.choices()[3] & flag != 0
    }

    pub fn missing_truth(self) -> bool {
        self.flag(MISSING_TRUTH)
    }

    pub fn weighted(self) -> bool {
        self.flag(WEIGHTED)
    }

    pub fn has_thresholds(self) -> bool {
        self.flag(THRESHOLDS)
    }

    /// Whether one threshold decides for every label.
    #[inline]
    pub fn has_one_threshold(self) -> bool {
        !self.has_thresholds() && self.top().is_none()
    }

    pub fn has_propensities(self) -> bool {
        self.flag(PROPENSITIES)
    }

    pub fn weight_exponent(self) -> i16 {
        i16::from_le_bytes([self.choices()[4], self.choices()[5]])
    }

    /// A total's unit of weight is 2 to this power.
    pub fn unit_exponent(self) -> i32 {
        if self.weighted() {
            i32::from(self.weight_exponent()) - 64
        } else {
            0
        }
    }

    pub fn bins(self) -> usize {
        self.0[BINS] as usize
    }

    pub fn cutoff_count(self) -> usize {
        self.choices()[6].into()
    }

    /// The k of a top-k decision.
    pub fn top(self) -> Option<u32> {
        Some(self.0[INTEGERS] as u32).filter(|&k| HAS_OPTIONS && k > 0)
    }

    pub fn threshold(self) -> f64 {
        f64::from_bits(self.0[THRESHOLD])
    }

    pub fn quantization(self) -> Quantization {
        let (scale, integers) = (self.0[SCALE], self.0[INTEGERS]);
        Quantization {
            scale: (scale != 0).then_some(f64::from_bits(scale)),
            zero_point: (integers & HAS_ZERO_POINT != 0).then_some((integers >> 32) as i16),
        }
    }

    pub fn beta(self) -> f64 {
        f64::from_bits(self.0[BETA])
    }

    pub fn epsilon(self) -> f64 {
        f64::from_bits(self.0[EPSILON])
    }
}
