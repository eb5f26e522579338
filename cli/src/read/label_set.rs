//! Settles which labels a pair of files has, and their order.

use std::{collections::BTreeSet, sync::Arc};

use labelmeter::MAX_LABELS;

use super::{
    decoder::Decoder, matrix::Matrix, names::some_of, options::UnknownLabels,
    vocabulary::Vocabulary,
};
use crate::failure::{Failure, Result, counted, note};

/// What reading files through has shown.
#[derive(Default)]
pub struct Discovered {
    pub count: Option<usize>,
    pub names: Option<Arc<Vocabulary>>,
}

/// The number on which all agree that give one. Each comes with who gives it.
pub fn common_count(counts: [(Option<usize>, &str); 4]) -> Result<Option<usize>> {
    let mut known = counts
        .into_iter()
        .filter_map(|(count, origin)| Some((count?, origin)));
    let Some((labels, origin)) = known.next() else {
        return Ok(None);
    };
    if !(1..=MAX_LABELS).contains(&labels) {
        let hint = if labels == 0 {
            "; if a column lists them, name it with --label-column"
        } else {
            ""
        };
        return Err(Failure::in_file(
            origin,
            format!("expected 1 to 2^24 labels, found {labels}{hint}"),
        ));
    }
    match known.find(|&(count, _)| count != labels) {
        Some((count, other)) => {
            let hint = if labels == 1 {
                "; if it lists indices, pass --truth-format lists or --label-column"
            } else {
                ""
            };
            Err(Failure::Data(format!(
                "{origin} has {}, but {other} has {count}{hint}",
                counted(labels, "label")
            )))
        }
        None => Ok(Some(labels)),
    }
}

/// Reads lists of indices through, to learn how many labels they have at least.
pub fn highest_index(matrices: [Matrix; 2]) -> Result<usize> {
    let mut labels = 1;
    for mut matrix in matrices {
        matrix.for_each_chunk(|_, cells| {
            let listed = cells.lists.iter().flat_map(|lists| &lists.labels);
            labels = listed.fold(labels, |most, &label| most.max(label as usize + 1));
        })?;
    }
    note(format!(
        "nothing states the number of labels, so the highest index makes it {labels}; if there are more, pass --label-count"
    ));
    Ok(labels)
}

/// Refuses names where the other file has only places, which nothing ties to them.
pub fn require_names(naming: &Decoder, other: &Decoder) -> Failure {
    Failure::in_file(
        &naming.file,
        format!(
            "it lists labels by name, and {} has no names; give them in its order with --labels",
            other.file
        ),
    )
}

/// The names that either file lists, sorted. With a rule for unknown ones, only the truth's.
pub fn listed_names(
    [mut truth, mut output]: [Matrix; 2],
    rule: Option<UnknownLabels>,
) -> Result<Vocabulary> {
    let names = truth.listed_names()?;
    let own = Vocabulary::of(names.iter().cloned().collect());
    let others = if rule.is_some() {
        BTreeSet::new()
    } else {
        output.listed_names()?
    };
    let (new, shared): (Vec<_>, Vec<_>) = others
        .into_iter()
        .partition(|name| own.find(name.as_bytes()).is_none());
    let (truth, output) = (&truth.decoder.file, &output.decoder.file);
    if shared.is_empty() && !new.is_empty() && !names.is_empty() {
        let problem = format!(
            "its labels, such as {}, are none of those of {truth}; if they are meant so, list all with --labels",
            some_of(new.iter().take(3))
        );
        return Err(Failure::in_file(output, problem));
    } else if !new.is_empty() {
        note(format_args!(
            "{output}: taken as labels, though {truth} never has them: {}; see --unknown-labels",
            some_of(new.iter())
        ));
    }
    let names: BTreeSet<_> = names.into_iter().chain(new).collect();
    note(format_args!(
        "nothing states the labels, so they are the {} that occur; if there are more, pass --labels",
        names.len()
    ));
    Ok(Vocabulary::of(names.into_iter().collect()))
}

/// The known labels, and then each name that the output lists and that is none of them.
pub fn with_unknown_names(known: &Vocabulary, mut output: Matrix) -> Result<Vocabulary> {
    let mut names = output.listed_names()?;
    names.retain(|name| known.find(name.as_bytes()).is_none());
    if !names.is_empty() {
        note(format_args!(
            "{}: added as labels that are never relevant: {}",
            output.decoder.file,
            some_of(names.iter())
        ));
    }
    let spellings = known
        .spellings
        .iter()
        .map(|spelling| spelling.iter().chain(&names).cloned().collect());
    Ok(Vocabulary::new(spellings.collect()))
}
