//! Which columns identify a row in two files, and when two ids are the same.

use std::borrow::Cow;

use super::{
    cell::{text, without_zero_fraction},
    names::loose,
    roles::{Kind, Roles},
};
use crate::printable::{printable, unguarded};

/// The columns that must agree between the truth and another file.
#[derive(Clone, Default)]
pub struct Link {
    pub ours: Vec<usize>,
    pub theirs: Vec<usize>,
    /// Whether rows may be found by them. An unnamed index that counts the rows says nothing of a
    /// row once a file has been sorted or filtered.
    pub can_join: bool,
}

/// An id without what pandas and our own CSV do to it.
pub fn normal(id: &[u8]) -> Cow<'_, [u8]> {
    if id.starts_with(b"'") || id.iter().any(u8::is_ascii_control) {
        printable(unguarded(&text(id))).into_bytes().into()
    } else {
        without_zero_fraction(id).into()
    }
}

/// Ids of the same name, or else text of the same name, or else each file's first ids, or else
/// numbers of the same name beside lists. Ids that
/// flags name in both files come before all these.
pub fn link(ours: &Roles, theirs: &Roles) -> Link {
    let candidates = |roles: &Roles, kinds: &[Kind]| -> Vec<(usize, String)> {
        let places = kinds.iter().flat_map(|&kind| roles.places(kind));
        let places = places.take(64);
        let name = |place: usize| Some(&roles.columns[place]).filter(|column| !column.is_unnamed());
        let mut found: Vec<_> = places
            .map(|place| {
                (
                    place,
                    name(place).map(|it| loose(&it.name)).unwrap_or_default(),
                )
            })
            .collect();
        // An unnamed index numbers the rows of one file, so any other id says more.
        found.sort_by_key(|(place, name)| {
            (
                roles.columns[*place].flag.is_none(),
                name.is_empty(),
                roles.columns[*place].counts_rows,
            )
        });
        found
    };
    let named = |kinds: &[Kind]| -> Vec<(usize, usize)> {
        let others = candidates(theirs, kinds);
        let same = |(place, name): (usize, String)| {
            Some((
                place,
                others
                    .iter()
                    .find(|(_, other)| !name.is_empty() && *other == name)?
                    .0,
            ))
        };
        candidates(ours, kinds)
            .into_iter()
            .filter_map(same)
            .collect()
    };
    let ids = |roles| {
        candidates(roles, &[Kind::Id])
            .into_iter()
            .map(|(place, _)| place)
    };
    let is_stated = |&(our, their): &(usize, usize)| {
        ours.columns[our].flag.is_some() && theirs.columns[their].flag.is_some()
    };
    let are_beside_lists = |&(our, their): &(usize, usize)| {
        [(ours, our), (theirs, their)]
            .iter()
            .all(|(roles, place)| roles.listing.is_some() && roles.columns[*place].flag.is_none())
    };
    let choices = [
        named(&[Kind::Id]).into_iter().filter(is_stated).collect(),
        ids(ours).zip(ids(theirs)).filter(is_stated).collect(),
        named(&[Kind::Id]),
        named(&[Kind::Id, Kind::Text]),
        ids(ours).zip(ids(theirs)).take(1).collect(),
        named(&[Kind::Ignored])
            .into_iter()
            .filter(are_beside_lists)
            .collect(),
    ];
    let pairs = choices
        .into_iter()
        .find(|pairs| !pairs.is_empty())
        .unwrap_or_default();
    let is_index = |roles: &Roles, place: usize| {
        let column = &roles.columns[place];
        column.counts_rows
            && column.is_unnamed()
            && column.flag.is_none()
            && roles.listing.is_none_or(|it| !it.is_long)
    };
    let can_join = !pairs.is_empty()
        && !pairs
            .iter()
            .any(|&(our, their)| is_index(ours, our) || is_index(theirs, their));
    let (ours, theirs) = pairs.into_iter().unzip();
    Link {
        ours,
        theirs,
        can_join,
    }
}
