//! Parsers of flags' values.

use clap::builder::{PossibleValue, PossibleValuesParser, RangedI64ValueParser, TypedValueParser};
use labelmeter::OptionField;

/// A parser of the names in one of the library's tables of ids, such as `Convention`.
macro_rules! one_of {
    ($set:ty) => {
        $crate::choice::named(
            <$set>::ALL
                .iter()
                .map(|value| (value.name(), value.description())),
            <$set>::from_name,
        )
    };
}
pub(crate) use one_of;

pub fn named<T: Clone + Send + Sync + 'static>(
    names: impl Iterator<Item = (&'static str, &'static str)>,
    from_name: fn(&str) -> Option<T>,
) -> impl TypedValueParser<Value = T> {
    let values =
        names.map(|(name, about)| PossibleValue::new(name).help(about.trim_end_matches('.')));
    PossibleValuesParser::new(values).try_map(move |name| from_name(&name).ok_or("unknown name"))
}

/// A parser of the numbers that `accepts` takes, which `expected` describes.
pub fn number(
    expected: &'static str,
    accepts: impl Fn(f64) -> bool + Clone,
) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|&number| accepts(number));
        number.ok_or_else(|| format!("expected {expected}"))
    }
}

/// Parses a number of bytes, with a binary unit or none.
pub fn size(text: &str) -> Result<u64, &'static str> {
    let upper = text.to_ascii_uppercase();
    let upper = upper.trim_end_matches('B').trim_end_matches('I');
    let unit = ['K', 'M', 'G', 'T']
        .iter()
        .position(|&unit| upper.ends_with(unit));
    let (digits, power) = unit.map_or((upper, 0), |unit| {
        (&upper[..upper.len() - 1], unit as i32 + 1)
    });
    let number = digits.parse::<f64>().ok().filter(|&number| number >= 0.0);
    number
        .map(|number| (number * 1024_f64.powi(power)) as u64)
        .ok_or("expected a size such as 500M or 8G")
}

/// A parser of the numbers that one of the library's options may have, which `expected` describes.
pub fn real_option(
    field: OptionField,
    expected: &'static str,
) -> impl Fn(&str) -> Result<f64, String> + Clone {
    number(expected, move |number| field.accepts(number))
}

/// The same for an option of integers.
pub fn integer_option<T: TryFrom<i64> + Clone + Send + Sync>(
    field: OptionField,
) -> RangedI64ValueParser<T> {
    let (least, greatest) = field.range().expect("a numeric option").into_inner();
    RangedI64ValueParser::from(least as i64..=greatest as i64)
}
