//! Reads which labels lie above which: lines of a child and its parent, or Mulan's nested XML.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use labelmeter::{ErrorKind, Hierarchy};

use super::{
    cell::text,
    fields::Fields,
    name_list::{from_xml, is_xml, read_whole},
    names::{loose, some_of},
    options::ReadOptions,
    source::Source,
    vocabulary::Vocabulary,
};
use crate::failure::{Failure, Result};

/// A child, and its parent unless it is at the top.
type Pair = (String, Option<String>);

/// Without `names`, the file gives labels by their indices. `note` is told of likely typos.
pub fn read(
    path: &Path,
    labels: usize,
    names: Option<&Vocabulary>,
    options: &ReadOptions,
    note: impl Fn(String),
) -> Result<Hierarchy<Vec<u64>>> {
    let source = Source::open_once(path)?;
    let content = read_whole(&source, options.encoding)?;
    let first = usize::from(options.first_label.unwrap_or(0));
    let by_index = |name: &str| {
        name.parse::<usize>()
            .ok()?
            .checked_sub(first)
            .filter(|&it| it < labels)
    };
    let find = |name: &str| names.map_or_else(|| by_index(name), |it| it.find(name.as_bytes()));
    let pairs = if is_xml(&content) {
        from_xml(&content).map_err(|problem| source.failure(problem))?
    } else {
        from_lines(&source, &content, |name| find(name).is_some())?
    };

    let words = || {
        pairs
            .iter()
            .flat_map(|(child, parent)| [child].into_iter().chain(parent))
    };
    // Where a label's own name occurs, one that merely resembles it is another node.
    let is_own = |word: &str, label: usize| {
        names.is_none_or(|it| it.spellings.iter().any(|it| it[label] == word))
    };
    let spelled: HashSet<_> = words()
        .filter_map(|word| find(word).filter(|&it| is_own(word, it)))
        .collect();
    let (mut nodes, mut others) = (HashMap::new(), Vec::new());
    for word in words() {
        nodes.entry(word).or_insert_with(|| {
            let label = find(word).filter(|&it| is_own(word, it) || !spelled.contains(&it));
            label.unwrap_or_else(|| {
                others.push(word);
                labels + others.len() - 1
            })
        });
    }
    let link = |(child, parent): &Pair| Some([child, parent.as_ref()?].map(|it| nodes[it] as u32));
    let links: Vec<_> = pairs.iter().filter_map(link).collect();
    let name = |node: usize| match node.checked_sub(labels) {
        Some(other) => others[other].clone(),
        None => names.map_or_else(|| (node + first).to_string(), |it| it.names()[node].clone()),
    };
    if !links.iter().any(|&[child, _]| (child as usize) < labels) {
        return Err(source.failure(format!(
            "it gives no label, such as '{}', a parent; expected lines of child,parent or nested <label> elements",
            name(0)
        )));
    }

    let count = labels + others.len();
    let memory = vec![0; Hierarchy::words(labels, count, links.len())?];
    let hierarchy =
        Hierarchy::new(memory, labels, count, &links).map_err(|error| match error.column() {
            Some(node) if error.kind() == ErrorKind::Cycle => source.failure(format!(
                "it has a cycle: '{}' is its own ancestor",
                name(node)
            )),
            _ => source.failure(error),
        })?;
    let named: HashSet<_> = nodes.into_values().collect();
    let parents: HashSet<_> = links.iter().map(|&[_, parent]| parent as usize).collect();
    let absent = some_of((0..labels).filter(|it| !named.contains(it)).map(name));
    let unused = some_of((labels..count).filter(|it| !parents.contains(it)).map(name));
    for (names, fate) in [
        (absent, "not in it, and so without a parent"),
        (unused, "neither a label nor a parent"),
    ] {
        if !names.is_empty() {
            note(format!("{}: {fate}: {names}", source.name()));
        }
    }
    Ok(hierarchy)
}

fn from_lines(
    source: &Source,
    content: &str,
    is_label: impl Fn(&str) -> bool,
) -> Result<Vec<Pair>> {
    let content = content.replace("\r\n", "\n");
    let lines = (1..).zip(content.split(['\n', '\r']));
    let lines: Vec<_> = lines
        .filter(|(_, line)| !line.trim().is_empty() && !line.starts_with("# "))
        .collect();
    let split = |line: &str, separator| -> Vec<String> {
        Fields::new(line.as_bytes(), separator)
            .map(|cell| text(&cell).into())
            .collect()
    };
    let pairs_under = |&separator: &u8| {
        lines
            .iter()
            .take(200)
            .filter(|(_, line)| split(line, separator).len() == 2)
            .count()
    };
    // Names may hold spaces, so those separate only where no sign does.
    let sign = [b'|', b';', b',', b'\t']
        .into_iter()
        .max_by_key(pairs_under);
    let has_sign = lines
        .iter()
        .any(|(_, line)| line.contains([',', ';', '\t']));
    let separator = sign
        .filter(|it| pairs_under(it) > 0)
        .unwrap_or(if has_sign { b',' } else { b' ' });

    let (mut pairs, mut is_reversed) = (Vec::new(), false);
    for (index, &(number, line)) in lines.iter().enumerate() {
        let mut cells = split(line, separator);
        let is_heading = |cell: &String| loose(cell).starts_with("parent") && !is_label(cell);
        if index == 0
            && !cells.iter().any(|it| is_label(it))
            && cells.iter().any(is_heading)
            && cells.len() == 2
        {
            is_reversed = !is_heading(&cells[1]);
            continue;
        } else if is_reversed {
            cells.reverse();
        }
        match &cells[..] {
            [child] => pairs.push((child.clone(), None)),
            [child, parent] if !child.is_empty() => {
                pairs.push((
                    child.clone(),
                    Some(parent.clone()).filter(|it| !it.is_empty()),
                ));
            }
            [_, parent] if parent.is_empty() => {}
            _ => {
                let problem =
                    "expected a child and its parent; a second parent takes a line of its own";
                return Err(Failure::in_line(source.name(), number, problem));
            }
        }
    }
    Ok(pairs)
}
