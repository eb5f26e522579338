//! Floors and ceilings, which fail a build.

use super::{
    key::{Key, with_number},
    reading::{Reading, find},
};
use crate::failure::{Failure, Result};

#[derive(Clone)]
pub struct Limit {
    pub key: Key,
    value: f64,
    is_floor: bool,
}

impl Limit {
    pub fn floor(text: &str) -> Result<Self, String> {
        Self::parse(text, true)
    }

    pub fn ceiling(text: &str) -> Result<Self, String> {
        Self::parse(text, false)
    }

    fn parse(text: &str, is_floor: bool) -> Result<Self, String> {
        let (key, value) = with_number(text)?;
        Ok(Self {
            key,
            value,
            is_floor,
        })
    }
}

/// A sentence for each limit that is missed.
pub fn judge<'a>(
    limits: impl Iterator<Item = &'a Limit>,
    readings: &[Reading],
) -> Result<Vec<String>> {
    let mut missed = Vec::new();
    for limit in limits {
        let (name, bound) = (limit.key, limit.value);
        let Some(reading) = find(readings, limit.key) else {
            return Err(Failure::Usage(format!(
                "{name} has a limit, but these inputs do not give it"
            )));
        };
        missed.extend(match reading.value {
            None => Some(format!(
                "{name} is undefined, so it misses its limit of {bound}"
            )),
            Some(value) if limit.is_floor && value < bound => {
                Some(format!("{name} is {value}, below its floor of {bound}"))
            }
            Some(value) if !limit.is_floor && value > bound => {
                Some(format!("{name} is {value}, above its ceiling of {bound}"))
            }
            Some(_) => None,
        });
    }
    Ok(missed)
}
