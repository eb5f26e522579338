//! Finds a label by any of its names.

use std::collections::HashMap;

use super::{
    cell::{is_whole, without_zero_fraction},
    name_list::Spellings,
    names::{is_counting, loose, without_common_words},
};

/// What fastText puts before each label.
pub const FASTTEXT_PREFIX: &str = "__label__";

pub struct Vocabulary {
    pub spellings: Spellings,
    /// `None` where two labels share the spelling.
    exact: HashMap<String, Option<usize>>,
    similar: HashMap<String, Option<usize>>,
}

/// Only names with a letter match loosely: 1.0 is not 10.
fn similar_key(name: &str) -> Option<String> {
    let name = name.strip_prefix(FASTTEXT_PREFIX).unwrap_or(name);
    name.contains(char::is_alphabetic).then(|| loose(name))
}

impl Vocabulary {
    pub fn new(spellings: Spellings) -> Self {
        let (mut exact, mut similar) = (HashMap::new(), HashMap::new());
        let add = |map: &mut HashMap<_, Option<_>>, key: String, label: usize| {
            map.entry(key)
                .or_insert(Some(label))
                .take_if(|known| *known != label);
        };
        for names in &spellings {
            for (label, name) in names.iter().enumerate() {
                add(&mut exact, name.clone(), label);
                similar_key(name)
                    .into_iter()
                    .for_each(|key| add(&mut similar, key, label));
            }
        }
        // `cat_score` is found as `cat`, unless that is some label's own name.
        let names: Vec<_> = spellings[0].iter().map(String::as_str).collect();
        let mut plain = HashMap::new();
        for (label, name) in without_common_words(&names).into_iter().enumerate() {
            similar_key(name)
                .into_iter()
                .for_each(|key| add(&mut plain, key, label));
        }
        plain.extend(similar);
        Self {
            spellings,
            exact,
            similar: plain,
        }
    }

    pub fn of(names: Vec<String>) -> Self {
        Self::new(vec![names])
    }

    pub fn names(&self) -> &[String] {
        &self.spellings[0]
    }

    pub fn find(&self, word: &[u8]) -> Option<usize> {
        let name = str::from_utf8(word).ok()?;
        let bare = str::from_utf8(without_zero_fraction(word)).ok()?;
        let exact = self.exact.get(name).or_else(|| self.exact.get(bare));
        *exact.or_else(|| self.similar.get(&similar_key(name)?))?
    }

    /// Whether a whole number is a label's name, and so cannot be taken for an index.
    pub fn names_by_number(&self) -> bool {
        let is_number = |name: &String| is_whole(name.as_bytes());
        let mut spellings = self.spellings.iter();
        spellings.any(|names| names.iter().any(is_number) && !is_counting(names))
            || (self.find(b"0").is_none() && self.find(b"1").is_some())
    }
}
