//! Matches names that two files spell a little differently.

use std::collections::{HashMap, HashSet};

use crate::printable::{printable, unguarded};

/// A name without what tools change in it: letter case, the signs between words, and what our own
/// CSV does to keep it text.
pub fn loose(name: &str) -> String {
    printable(unguarded(name))
        .to_lowercase()
        .replace([' ', '_', '-', '.'], "")
}

/// Whether these are 0, 1, 2, ... or 1, 2, 3, ...
pub fn is_counting(names: &[impl AsRef<str>]) -> bool {
    (0..=1).any(|first| {
        let mut numbered = names.iter().zip(first..);
        numbered.all(|(name, number)| name.as_ref().parse() == Ok::<usize, _>(number))
    })
}

/// For each wanted name, its place among `names`: spelled the same, or else loosely so.
pub fn find_all(wanted: &[String], names: &[&str]) -> Vec<Option<usize>> {
    fn unique(keys: impl Iterator<Item = String>) -> HashMap<String, Option<usize>> {
        let mut places = HashMap::new();
        for (place, key) in keys.enumerate() {
            let entry = places.entry(key);
            entry.and_modify(|seen| *seen = None).or_insert(Some(place));
        }
        places
    }
    let exact = unique(names.iter().map(|&name| name.into()));
    let similar = unique(names.iter().map(|name| loose(name)));
    let wanted_once = unique(wanted.iter().map(|name| loose(name)));
    let find = |name: &String| match exact.get(name) {
        Some(&place) => place,
        None => wanted_once[&loose(name)].and(*similar.get(&loose(name))?),
    };
    wanted.iter().map(find).collect()
}

/// Names without a word that all begin or end with: `true_cat`, `cat_score` -> `cat`.
pub fn without_common_words<'a>(names: &[&'a str]) -> Vec<&'a str> {
    const SIGNS: [char; 5] = ['_', ' ', '.', ':', '-'];
    let mut names = names.to_vec();
    let mut strip = |split: &dyn Fn(&'a str) -> Option<(&'a str, &'a str)>| {
        while let Some(parts) = names
            .iter()
            .map(|name| split(name))
            .collect::<Option<Vec<_>>>()
            && parts.len() > 1
            && parts.iter().all(|(word, _)| *word == parts[0].0)
        {
            names = parts.into_iter().map(|(_, rest)| rest).collect();
        }
    };
    strip(&|name| name.split_once(SIGNS));
    strip(&|name| name.rsplit_once(SIGNS).map(|(rest, word)| (word, rest)));
    names
}

/// A few names, quoted.
pub fn some_of(names: impl Iterator<Item = impl AsRef<str>>) -> String {
    let names: Vec<_> = names.map(|name| format!("'{}'", name.as_ref())).collect();
    match names.split_at_checked(3) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

pub fn are_distinct<T: Eq + std::hash::Hash>(items: &[T]) -> bool {
    items.iter().collect::<HashSet<_>>().len() == items.len()
}
