//! Matches two files' columns of labels by name.

use std::collections::HashSet;

use super::{
    decoder::Decoder,
    format::Format,
    names::{find_all, is_counting, some_of, without_common_words},
    roles::Kind,
    vocabulary::Vocabulary,
};
use crate::failure::{Failure, Result, counted, note};

fn names_at<'a>(decoder: &'a Decoder, places: &[usize]) -> Vec<&'a str> {
    places
        .iter()
        .map(|&place| decoder.roles.columns[place].name.as_str())
        .collect()
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

/// Makes the columns called `wanted` the labels. `origin` is the file that names them, and
/// `is_choice` says whether other columns of values may be left out.
pub fn select_by_name(
    decoder: &mut Decoder,
    wanted: &Vocabulary,
    origin: &str,
    is_choice: bool,
) -> Result<()> {
    let values = decoder.roles.places(Kind::Values);
    let value_names = names_at(decoder, &values);
    let absent = |names: &&Vec<String>| {
        find_all(names, &value_names)
            .iter()
            .filter(|place| place.is_none())
            .count()
    };
    let wanted = match &wanted.spellings[..] {
        [only] => &only[..],
        several => several
            .iter()
            .min_by_key(absent)
            .expect("there is a spelling"),
    };
    if value_names == wanted {
        return Ok(());
    }
    let fail = |problem: String| Failure::in_file(&decoder.file, problem);
    let wanted_set: HashSet<_> = wanted.iter().map(String::as_str).collect();
    let mut seen = HashSet::new();
    let twice = value_names
        .iter()
        .find(|&&name| wanted_set.contains(name) && !seen.insert(name));
    if let Some(name) = twice {
        return Err(fail(format!(
            "two columns are called '{name}', so they cannot be matched by name"
        )));
    } else if wanted_set.len() < wanted.len() {
        return Err(Failure::in_file(
            origin,
            "two labels have the same name, so they cannot be matched by name",
        ));
    }

    // A column of text may be a label's column gone wrong: then its cells tell how.
    let usable = |place: &usize| {
        !matches!(
            decoder.roles.columns[*place].kind,
            Kind::Ignored | Kind::Empty
        )
    };
    let all: Vec<_> = (0..decoder.roles.columns.len()).filter(usable).collect();
    let look_up = |wanted: &[String], names: &[&str], places: &[usize]| -> Vec<_> {
        let found = find_all(wanted, names).into_iter();
        found.map(|index| Some(places[index?])).collect()
    };
    let mut found = look_up(wanted, &names_at(decoder, &all), &all);
    if found.contains(&None) {
        let plain = without_common_words(&wanted.iter().map(String::as_str).collect::<Vec<_>>());
        let again = look_up(&owned(&plain), &without_common_words(&value_names), &values);
        if !again.contains(&None) {
            found = again;
        } else if values.len() == wanted.len() && merely_count(wanted, &value_names, &found) {
            return Ok(());
        }
    }

    let places: Vec<_> = found.iter().flatten().copied().collect();
    let taken: HashSet<_> = places.iter().collect();
    let extra: Vec<_> = values
        .iter()
        .copied()
        .filter(|place| !taken.contains(place))
        .collect();
    let extra_names = some_of(names_at(decoder, &extra).into_iter());
    let counts = format!(
        "it has {} and {origin} has {}",
        counted(values.len(), "label"),
        wanted.len()
    );
    if places.len() < wanted.len() {
        let absent = wanted
            .iter()
            .zip(&found)
            .filter(|(_, found)| found.is_none());
        let absent = some_of(absent.map(|(name, _)| name.as_str()));
        let is_value_of_long_file =
            values.len() == 1 && !decoder.roles.places(Kind::Text).is_empty();
        // Pairing in order is no cure where the names that both files have stand in other places.
        let crosses = found
            .iter()
            .zip(&values)
            .any(|(found, &place)| found.is_some_and(|found| found != place));
        return Err(fail(if is_value_of_long_file {
            format!(
                "no column is called {absent}; if it has a line for each id and label, pass --truth-format long, --scores-format long or --predictions-format long"
            )
        } else if values.len() == wanted.len() && crosses {
            format!(
                "it has {extra_names} where {origin} has {absent}, and the other columns are in another order"
            )
        } else if values.len() == wanted.len() {
            format!(
                "it has {extra_names} where {origin} has {absent}; to pair the columns in order, pass --by-position"
            )
        } else {
            format!("no column is called {absent}: {counts}")
        }));
    } else if !extra.is_empty() && !is_choice {
        return Err(fail(format!(
            "{counts}, without {extra_names}; leave a column out with --ignore-column"
        )));
    }
    decoder.select_labels(&places);
    Ok(())
}

/// Whether one file just numbers its columns, and the other's names do not contradict that.
fn merely_count(wanted: &[String], names: &[&str], found: &[Option<usize>]) -> bool {
    match (is_counting(wanted), is_counting(names)) {
        (true, true) => true,
        (false, false) => false,
        _ => found.iter().all(Option::is_none),
    }
}

/// Says which columns take no part, or serve as ids, without a flag having said so.
pub fn note_other_columns(decoder: &Decoder, has_features: bool) {
    let roles = &decoder.roles;
    let is_arff = matches!(decoder.format, Format::Arff(_));
    for (kind, fate, applies) in [
        (Kind::Id, "taken as an id", true),
        (Kind::Listed, "read as the list of labels", true),
        (
            Kind::Text,
            "not a label, since it holds text",
            !has_features,
        ),
        (Kind::Ignored, "left out", has_features || !is_arff),
    ] {
        let mut places = roles.places(kind);
        places.retain(|&place| roles.columns[place].flag.is_none());
        if applies && !places.is_empty() && !(kind == Kind::Listed && roles.columns.len() == 1) {
            note(format_args!(
                "{}: {fate}: column {}",
                decoder.file,
                some_of(places.iter().map(|&place| roles.title(place)))
            ));
        }
    }
}
