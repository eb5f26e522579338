//! ML-kNN (Zhang and Zhou, 2007): a label's posterior, given how many neighbours have it.

use super::Info;
use super::fit::{Fit, stored};
use super::format::{Sections, Word, write_floats};
use super::memory::{at, carve, cast, fill, first_mut, grid, row, rows, rows_mut, set, update};
use super::neighbours::{self, Neighbour};
use super::vector::saturate;
use crate::ErrorKind;

/// Each row's neighbours, one row's votes, and how often each vote meets each truth.
pub(super) fn sizes(info: &Info) -> [usize; 3] {
    [
        grid::<Neighbour>(info.rows, info.neighbours),
        grid::<u32>(1, info.labels),
        grid::<[u32; 2]>(info.labels, info.neighbours + 1),
    ]
}

pub(super) fn train(fit: &mut Fit, memory: &mut [u8]) -> Result<(), ErrorKind> {
    let (info, examples, k) = (&fit.info, fit.examples, fit.info.neighbours);
    let [neighbours, votes, counts] = carve(memory, sizes(info))?;
    let (neighbours, votes, counts) = (
        cast(neighbours),
        cast::<u32>(votes),
        cast::<[u32; 2]>(counts),
    );
    let stored = stored(info, fit.bytes, fit.spare_rows);
    fit.team.stage(1.0);
    fit.team.each_block(
        &examples.features,
        neighbours,
        k,
        |start, queries, neighbours, scratch| {
            let distances = stored.measure_in(queries, info.rows, scratch);
            for (index, (distances, neighbours)) in
                distances.zip(rows_mut(neighbours, k)).enumerate()
            {
                set(distances, start + index, f32::INFINITY);
                neighbours::find(&stored, queries.row(index), distances, neighbours);
            }
        },
    )?;

    let sections = info.sections_mut(fit.bytes);
    let bits = |cells: &[u8]| {
        cells
            .iter()
            .rfold(0, |bits, &cell| bits << 1 | u32::from(cell))
            .to_le_bytes()
    };
    fill(
        sections.tags,
        rows(examples.truth, info.labels)
            .flat_map(|truth| rows(truth, 32))
            .map(bits),
    );
    counts.fill([0; 2]);
    for (neighbours, truth) in rows(neighbours, k).zip(rows(examples.truth, info.labels)) {
        count_votes(info, sections.tags, neighbours, votes);
        for ((counts, &votes), &relevant) in rows_mut(counts, k + 1).zip(&*votes).zip(truth) {
            update(counts, votes as usize, |pair| {
                update(pair, relevant.into(), |count| *count += 1)
            });
        }
    }

    let smoothing = f64::from(fit.options.smoothing);
    for (label, (posteriors, counts)) in rows_mut(sections.weights, k + 1)
        .zip(rows(counts, k + 1))
        .enumerate()
    {
        // The prior's denominator is the same with and without the label, so it cancels.
        let joint = |count: u32, rows: usize| {
            let rows = rows as f64;
            (smoothing + rows) * (smoothing + f64::from(count))
                / (smoothing * (k + 1) as f64 + rows)
        };
        let relevant_rows = examples.count(label);
        let posterior = |&[without, with]: &[u32; 2]| {
            let (with, without) = (
                joint(with, relevant_rows),
                joint(without, info.rows - relevant_rows),
            );
            (with / (with + without)) as f32
        };
        write_floats(posteriors, counts.iter().map(posterior));
    }
    Ok(())
}

/// Scores one row from its neighbours.
pub(super) fn score(
    info: &Info,
    sections: &Sections<&[Word]>,
    neighbours: &[Neighbour],
    votes: &mut [u32],
    scores: &mut [f32],
) {
    let votes = first_mut(votes, info.labels);
    count_votes(info, sections.tags, neighbours, votes);
    let tables = rows(sections.weights, info.neighbours + 1);
    let posteriors = tables
        .zip(&*votes)
        .map(|(table, &votes)| f32::from_le_bytes(at(table, votes as usize)));
    fill(scores, posteriors.map(|posterior| saturate(posterior, 1.0)));
}

fn count_votes(info: &Info, tags: &[Word], neighbours: &[Neighbour], votes: &mut [u32]) {
    votes.fill(0);
    // A place stays empty if distances are NaN, as a forged model's can be.
    let indices = neighbours
        .iter()
        .map(|&neighbour| neighbour as u32 as usize);
    for index in indices.filter(|&index| index < info.rows) {
        let labels = row(tags, info.tag_words(), index);
        for (votes, &word) in rows_mut(votes, 32).zip(labels) {
            let bits = u32::from_le_bytes(word);
            votes
                .iter_mut()
                .enumerate()
                .for_each(|(bit, votes)| *votes += bits >> (bit % 32) & 1);
        }
    }
}
