//! The numbers that devices give the snapshots in their logs: `device=NAME seq=N`, then the digits.

use std::collections::{BTreeMap, BTreeSet};

use crate::failure::{counted, note};

/// The most gaps of one sender that a note lists.
const SHOWN_GAPS: usize = 10;

/// What a log says of one snapshot.
pub struct Stamp {
    device: Option<String>,
    number: u64,
}

impl Stamp {
    /// From the text in front of a snapshot, if that has a number.
    pub fn find(text: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(text);
        let words = text.rsplit(|it: char| it.is_whitespace() || ",;[]()".contains(it));
        let value = |key| words.clone().find_map(|word| word.strip_prefix(key));
        Some(Self {
            number: value("seq=")?.trim_end_matches(':').parse().ok()?,
            device: value("device=").map(|name| name.trim_end_matches(':').into()),
        })
    }
}

/// A snapshot's number and checksum.
type Identity = (u64, [u8; 4]);

#[derive(Default)]
struct Sender {
    seen: BTreeSet<Identity>,
    /// The numbers since it last started again, and the gaps among those before.
    numbers: BTreeSet<u64>,
    gaps: Vec<(u64, u64)>,
    repeats: u64,
}

impl Sender {
    fn end_run(&mut self) {
        let numbers = std::mem::take(&mut self.numbers);
        let pairs = numbers.iter().zip(numbers.iter().skip(1));
        let gaps = pairs.map(|(before, after)| (before + 1, after - 1));
        self.gaps.extend(gaps.filter(|(first, last)| first <= last));
    }
}

/// The numbered snapshots so far, by device or else by file.
#[derive(Default)]
pub struct Sequences {
    senders: BTreeMap<String, Sender>,
    /// The file of each that names no device.
    unnamed: BTreeMap<Identity, String>,
}

impl Sequences {
    /// Whether the snapshot that ends in `checksum` has not come before.
    pub fn is_new(&mut self, file: &str, stamp: Stamp, checksum: [u8; 4]) -> bool {
        let identity = (stamp.number, checksum);
        let name = stamp
            .device
            .as_ref()
            .map_or(file.into(), |name| format!("device {name}"));
        let sender = self.senders.entry(name.clone()).or_default();
        if !sender.seen.insert(identity) {
            sender.repeats += 1;
            return false;
        }
        if sender.numbers.contains(&stamp.number) {
            note(format!(
                "{name}: seq={} came again with other totals, so this is a restart or another device; both count",
                stamp.number
            ));
            sender.end_run();
        }
        sender.numbers.insert(stamp.number);
        if stamp.device.is_none()
            && let Some(other) = self.unnamed.insert(identity, name)
        {
            note(format!(
                "{file} and {other} have equal snapshots with equal numbers, and both count; if they are of one device, its lines need device=NAME"
            ));
        }
        true
    }

    /// Says what was dropped and, if every snapshot matters, what never came.
    pub fn report(self, needs_all: bool) {
        for (name, mut sender) in self.senders {
            if sender.repeats > 0 {
                note(format!(
                    "{name}: dropped {}",
                    counted(sender.repeats, "repeated snapshot")
                ));
            }
            sender.end_run();
            if !needs_all || sender.gaps.is_empty() {
                continue;
            }
            let missing: u128 = sender
                .gaps
                .iter()
                .map(|(first, last)| u128::from(last - first) + 1)
                .sum();
            let mut shown: Vec<_> = (sender.gaps.iter().take(SHOWN_GAPS))
                .map(|(first, last)| {
                    if first == last {
                        first.to_string()
                    } else {
                        format!("{first} to {last}")
                    }
                })
                .collect();
            shown.extend((sender.gaps.len() > SHOWN_GAPS).then(|| "and more".into()));
            note(format!(
                "{name}: {} never came: seq {}",
                counted(missing, "snapshot"),
                shown.join(", ")
            ));
        }
    }
}
