//! An evaluator's options and totals as portable bytes. docs/snapshots.md describes the format.

use super::layout;
use crate::ErrorKind::{
    self, Corrupted, NewerVersion, NotBuilt, OutputTooSmall, Truncated, WrongFormat,
};
use crate::config::error::require;
use crate::config::settings::{SETTINGS_WORDS, Settings};
use crate::metrics::all;
use crate::num::checksum::crc32;
use crate::num::sure::Sure;
use crate::{MAX_CUTOFFS, MAX_ROWS};

const MAGIC: [u8; 4] = *b"LMSN";
const VERSION: u8 = 1;
const CHECKSUM_BYTES: usize = 4;

/// Gives `emit` the bytes of `number` in LEB128.
fn encode(mut number: u64, emit: &mut dyn FnMut(u8)) {
    while number >= 0x80 {
        emit(number as u8 | 0x80);
        number >>= 7;
    }
    emit(number as u8);
}

/// Takes one LEB128 number off the front of `bytes`.
fn decode(bytes: &mut &[u8]) -> Result<u64, ErrorKind> {
    let mut number = 0;
    for shift in (0..10).map(|index| 7 * index) {
        let byte = *bytes.split_off_first().ok_or(Truncated)?;
        require(shift < 63 || byte <= 1, Corrupted)?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Ok(number)
}

fn encode_body(state: &[u64], emit: &mut dyn FnMut(u8)) {
    let (config, totals) = layout::open(state);
    let setup = config.setup();
    config
        .settings
        .0
        .iter()
        .for_each(|&word| encode(word, emit));
    setup
        .cutoffs
        .iter()
        .for_each(|&cutoff| encode(cutoff.into(), emit));
    for table in [config.thresholds(), setup.propensities] {
        table.iter().for_each(|value| encode(value.to_bits(), emit));
    }
    totals.iter().for_each(|&word| encode(word, emit));
}

/// Everything but the checksum.
fn encode_checked_part(state: &[u64], emit: &mut dyn FnMut(u8)) {
    let mut body_length = 0;
    encode_body(state, &mut |_| body_length += 1);
    MAGIC.iter().chain(&[VERSION]).for_each(|&byte| emit(byte));
    encode(body_length, emit);
    encode_body(state, emit);
}

pub(super) fn size(state: &[u64]) -> usize {
    let mut size = CHECKSUM_BYTES;
    encode_checked_part(state, &mut |_| size += 1);
    size
}

pub(super) fn save<'b>(state: &[u64], buffer: &'b mut [u8]) -> Result<&'b [u8], ErrorKind> {
    let snapshot = buffer.get_mut(..size(state)).ok_or(OutputTooSmall)?;
    let (checked, checksum) = snapshot.split_last_chunk_mut().ok_or(OutputTooSmall)?;
    let mut free = checked.iter_mut();
    encode_checked_part(state, &mut |byte| {
        free.next().map(|slot| *slot = byte).sure()
    });
    *checksum = crc32(checked).to_le_bytes();
    Ok(snapshot)
}

/// A snapshot that has passed every check.
pub(super) struct Snapshot<'a> {
    settings: [u64; SETTINGS_WORDS],
    /// The encoded tables and totals.
    rest: &'a [u8],
}

impl<'a> Snapshot<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ErrorKind> {
        let mut rest = body(bytes)?;
        let mut settings = [0; SETTINGS_WORDS];
        for word in &mut settings {
            *word = decode(&mut rest).or(Err(Corrupted))?;
        }
        Settings::new(&settings)
            .check()
            .map_err(|kind| match kind {
                NotBuilt => NotBuilt,
                // The checksum holds, so a later version meant this family or choice.
                ErrorKind::UnknownOption => NewerVersion,
                _ => Corrupted,
            })?;
        check_rest(Settings::new(&settings), rest).or(Err(Corrupted))?;
        Ok(Self { settings, rest })
    }

    pub fn words(&self) -> Result<usize, ErrorKind> {
        layout::words(Settings::new(&self.settings))
    }

    pub fn load(mut self, memory: &mut [u64]) -> Result<(), ErrorKind> {
        let mut next = || decode(&mut self.rest).sure();
        layout::create(
            memory,
            Settings::new(&self.settings),
            |cutoffs, thresholds, propensities| {
                cutoffs.fill_with(|| next() as u32);
                thresholds
                    .iter_mut()
                    .chain(propensities)
                    .for_each(|value| *value = f64::from_bits(next()));
            },
        )?;
        layout::open_totals(memory)
            .1
            .iter_mut()
            .for_each(|word| *word = next());
        Ok(())
    }
}

/// Checks the frame around the body.
fn body(bytes: &[u8]) -> Result<&[u8], ErrorKind> {
    require(
        bytes.iter().zip(MAGIC).all(|(&byte, magic)| byte == magic),
        WrongFormat,
    )?;
    let mut rest = bytes.get(MAGIC.len()..).ok_or(Truncated)?;
    let version = *rest.split_off_first().ok_or(Truncated)?;
    require(version <= VERSION, NewerVersion)?;
    let body_length = decode(&mut rest)?;
    let (body, checksum) = rest.split_last_chunk().ok_or(Truncated)?;
    require(body.len() as u64 >= body_length, Truncated)?;
    let checked = bytes.get(..bytes.len() - CHECKSUM_BYTES).sure();
    let intact = version > 0
        && body.len() as u64 == body_length
        && crc32(checked) == u32::from_le_bytes(*checksum);
    require(intact, Corrupted)?;
    Ok(body)
}

/// Checks the tables, and that exactly the right number of totals follows them.
fn check_rest(settings: Settings, mut rest: &[u8]) -> Result<(), ErrorKind> {
    let mut cutoffs = heapless::Vec::<u32, MAX_CUTOFFS>::new();
    for _ in 0..settings.cutoff_count() {
        cutoffs
            .push(decode(&mut rest)?.try_into().or(Err(Corrupted))?)
            .or(Err(Corrupted))?;
    }
    layout::check_cutoffs(&cutoffs)?;
    let mut check_table = |present: bool, is_valid: fn(f64) -> bool| {
        let length = if present { settings.labels() } else { 0 };
        (0..length)
            .try_for_each(|_| require(is_valid(f64::from_bits(decode(&mut rest)?)), Corrupted))
    };
    check_table(settings.has_thresholds(), layout::is_threshold)?;
    check_table(settings.has_propensities(), layout::is_propensity)?;
    require(decode(&mut rest)? <= MAX_ROWS, Corrupted)?;
    for _ in 1..all::total_words(settings) {
        decode(&mut rest)?;
    }
    require(rest.is_empty(), Corrupted)
}
