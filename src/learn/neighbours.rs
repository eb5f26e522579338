//! Finds a row's nearest stored rows. Of those that are equally near, the earlier is nearer.
//!
//! 1. Distances from dot products are quick, but rounded, and otherwise for sparse rows than dense.
//! 2. They settle every row but those within their error of the k-th nearest.
//! 3. If that leaves a choice, those few are measured again, from differences of unscaled values.

use super::data::{Row, take_entry};
use super::format::integer;
use super::memory::{at, fill, first, row};
use super::stored::{Stored, records};
use super::vector::smaller;
use crate::kernel::cpu::vectorized;
use crate::kernel::similarity::LANES;
use crate::num::heap::sift_down;

/// A distance's bits above a row's index, so that the nearer or else the earlier row is less.
pub(super) type Neighbour = u64;

/// Fills `nearest`, in no order, from what [`Stored::measure`] gave. It may change `distances`.
pub(super) fn find(stored: &Stored, query: Row, distances: &mut [f32], nearest: &mut [Neighbour]) {
    find_nearest(distances, nearest);
    if !stored.info.has_exact_ties() {
        return;
    }
    let farthest = f32::from_bits((at(nearest, 0) >> 32) as u32);
    let doubt = 2.0 * error_bound(stored, query, farthest);
    let (low, high) = (farthest - doubt, farthest + doubt);
    let within: u32 = vectorized(
        #[inline(always)]
        || distances.iter().map(|&it| u32::from(it <= high)).sum(),
    );
    if within as usize <= nearest.len() {
        return;
    }

    let (info, scaler) = (&stored.info, &stored.scaler);
    let mut sparse_rows = info.entries.map(|_| records(stored.words));
    for (place, distance) in distances.iter_mut().enumerate() {
        let record = sparse_rows.as_mut().and_then(Iterator::next);
        if *distance < low {
            *distance = 0.0;
        } else if *distance > high || *distance == f32::INFINITY {
            *distance = f32::INFINITY;
        } else {
            let exact = if let Some(record) = record {
                let entries = record.entries.iter();
                let entries = entries.map(|&[at, value]| (integer(at), f32::from_le_bytes(value)));
                exact_distance(stored, scaler.entries(query), entries)
            } else {
                let panels = stored.words.as_chunks::<LANES>().0;
                let panel = first(row(panels, info.features + 1, place / LANES), info.features);
                let values = panel.iter().map(|lanes| at(lanes, place % LANES));
                let own = query.nonzeros_and_first(info.features);
                let own = own.map(|(index, value)| (index, scaler.shifted(index, value)));
                exact_distance(stored, own, values.map(f32::from_le_bytes).enumerate())
            };
            // Above the rows that are surely in, and below those that are surely out.
            *distance = f32::from_bits(smaller(exact, 1e38).to_bits() + 1);
        }
    }
    find_nearest(distances, nearest);
}

/// How far off a measured distance of about `distance` can be.
fn error_bound(stored: &Stored, query: Row, distance: f32) -> f32 {
    let (info, scaler) = (&stored.info, &stored.scaler);
    // Sparse rows are summed in double precision.
    let (roundings, own) = match info.entries {
        Some(_) => (0, scaler.implied(query, info.centre_squared).squared_length),
        None => (info.features, scaler.squared_length(query)),
    };
    // The other row's squared length is at most twice the sum of the query's and the distance.
    (roundings as f32 + 16.0) * f32::EPSILON * (3.0 * own + 2.0 * distance)
}

/// The squared distance between two scaled rows, each given as ascending indices with values.
fn exact_distance(
    stored: &Stored,
    a: impl Iterator<Item = (usize, f32)>,
    b: impl Iterator<Item = (usize, f32)>,
) -> f32 {
    let (mut a, mut b, mut sum) = (a.peekable(), b.peekable(), 0.0);
    while let Some(index) = a.peek().into_iter().chain(b.peek()).map(|it| it.0).min() {
        let (a, b) = (take_entry(&mut a, index), take_entry(&mut b, index));
        if a != b {
            let [_, factor] = stored.scaler.of_feature(index);
            let difference = (unscaled(a, factor) - unscaled(b, factor)) * factor;
            sum += difference * difference;
        }
    }
    sum as f32
}

/// Scaling rounded a value at its 24th bit, so one of up to 22 bits comes back exactly.
fn unscaled(value: f32, factor: f64) -> f64 {
    const DROPPED: u64 = (1 << (53 - 22)) - 1;
    if factor == 1.0 {
        return value.into();
    }
    let bits = (f64::from(value) / factor).to_bits();
    f64::from_bits(bits.wrapping_add(DROPPED / 2) & !DROPPED)
}

/// The rows are dealt into this many groups, in turn.
const GROUPS: usize = 32;

/// Fills `nearest`, the farthest first. Distances are not negative, so their bits order as they do.
fn find_nearest(distances: &[f32], nearest: &mut [Neighbour]) {
    let (minima, bound) = vectorized(
        #[inline(always)]
        || group_minima(distances, nearest.len()),
    );
    nearest.fill(Neighbour::from(bound.to_bits()) << 32 | Neighbour::from(u32::MAX >> 1));
    let mut open = minima
        .iter()
        .rfold(0_u32, |open, &least| open << 1 | u32::from(least <= bound));
    while open != 0 {
        let mut index = open.trailing_zeros() as usize;
        open &= open - 1;
        while let Some(&distance) = distances.get(index) {
            if distance <= bound {
                offer(
                    nearest,
                    Neighbour::from(distance.to_bits()) << 32 | index as Neighbour,
                );
            }
            index += GROUPS;
        }
    }
}

/// Puts `candidate` in place of the farthest in `heap`, if it is nearer.
#[inline]
fn offer(heap: &mut [Neighbour], candidate: Neighbour) {
    if heap.len() <= GROUPS {
        // A short heap is kept in descending order, which takes no branch to mispredict.
        let mut carried = candidate;
        for slot in heap.iter_mut().rev() {
            (*slot, carried) = (carried.min(*slot), carried.max(*slot));
        }
    } else if let Some(farthest) = heap.first_mut().filter(|farthest| candidate < **farthest) {
        *farthest = candidate;
        sift_down(heap, 0, &|&neighbour| neighbour);
    }
}

/// Each group's least distance, and the `k`th least of those. At least `k` rows are that near, and
/// seldom many more, which spares the heap nearly all of its work.
#[inline(always)]
fn group_minima(distances: &[f32], k: usize) -> ([f32; GROUPS], f32) {
    let mut minima = [f32::INFINITY; GROUPS];
    let (rounds, rest) = distances.as_chunks::<GROUPS>();
    fill(&mut minima, rest.iter().copied());
    for round in rounds {
        for (least, &distance) in minima.iter_mut().zip(round) {
            *least = smaller(distance, *least);
        }
    }
    let mut ranks = [0_u32; GROUPS];
    for other in minima {
        ranks
            .iter_mut()
            .zip(minima)
            .for_each(|(rank, least)| *rank += u32::from(other <= least));
    }
    let enough = ranks.into_iter().zip(minima).map(|(rank, least)| {
        if rank as usize >= k {
            least
        } else {
            f32::INFINITY
        }
    });
    (minima, enough.fold(f32::INFINITY, smaller))
}
