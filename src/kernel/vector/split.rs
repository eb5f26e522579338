//! Ranks a row with many relevant cells, for which passes over all its keys would be too many.
//!
//! 1. The irrelevant keys are listed behind the relevant ones, less any below them all.
//! 2. Both lists are split at a relevant key, as in quicksort, until passes are cheap again.
//! 3. The parts are ranked from the greatest keys down. What lies behind the part in hand is then
//!    spent, so whole vectors can be written there.
//!
//! That loses the cells' order. Where it matters the portable sort takes the row.

use core::ops::Range;

use bytemuck::must_cast_slice_mut;

use super::backend::{Native, V};
use super::lanes::{LANES, Vector, lanes_per, per_vector};
use super::passes::{Frame, Passes};
use super::scan;
use crate::input::score::Key;
use crate::input::tile::Tile;
use crate::kernel::ahead::Ahead;
use crate::kernel::portable::{histogram, radix};
use crate::kernel::route::{self, Leg};
use crate::kernel::standing::{Cells, Count, Detail, Fold, Ranking, Scanned, Standing};

/// Splits deeper than this have met an order made to defeat them. From there they halve the span
/// of the keys, which ends within a key's bits.
const DEEPEST_BY_MEDIAN: usize = 32;
const DEEPEST: usize = DEEPEST_BY_MEDIAN + 66;

/// The most relevant keys among so many cells that are not worth a split, which costs a few passes
/// and some wrong guesses, and halves the passes that follow.
#[inline(always)]
pub(super) fn most_for_passes(cells: usize) -> usize {
    20 + 6000 / cells.max(64)
}

/// Where the keys within some span of values lie. Greater keys lie behind them.
#[derive(Clone)]
struct Part {
    relevant: Range<usize>,
    irrelevant: Range<usize>,
    depth: usize,
}

impl Part {
    /// The cells that lie behind these places of the whole row's lists.
    #[inline(always)]
    fn count_from(&self, relevant: usize, irrelevant: usize) -> Count {
        let hits = self.relevant.end - relevant;
        (
            (hits + self.irrelevant.end - irrelevant) as u32,
            hits as u32,
        )
    }
}

/// With more relevant cells than this, 8-bit scores are better off in a histogram.
const MOST_WITHOUT_HISTOGRAM: usize = 100;

/// A row with many relevant cells. Ranking may spoil its keys.
pub(crate) struct Row<'a, K> {
    cpu: Native,
    width: usize,
    /// Both go on for the tile's slack.
    keys: &'a mut [K],
    truth: &'a [u8],
    /// The relevant cells. Their keys are the first of `spare`.
    relevant: usize,
    spare: &'a mut [u64],
    byte_limit: Option<u8>,
}

impl<'a, K: Key> Row<'a, K> {
    #[inline(always)]
    pub fn new(
        cpu: Native,
        tile: &'a mut Tile,
        (row, relevant): (usize, usize),
        byte_limit: Option<u8>,
    ) -> Option<Self> {
        let (width, spare) = (tile.width, core::mem::take(&mut tile.spare));
        let cells = Cells::<K>::of(tile)?.row(row)?;
        scan::list_relevant(
            cpu,
            cells,
            (width, width),
            must_cast_slice_mut(spare),
            &mut { Ahead::NOWHERE },
        )?;
        tile.spare = spare;
        let (keys, truth) = (
            must_cast_slice_mut(tile.keys).get_mut(row * width..)?,
            tile.truth.get(row * width..)?,
        );
        Some(Self {
            cpu,
            width,
            keys,
            truth,
            relevant,
            spare: tile.spare,
            byte_limit,
        })
    }
}

impl<K: Key> Ranking for Row<'_, K> {
    #[inline(always)]
    fn has_unlisted(&self) -> bool {
        let mut relevant = bytemuck::must_cast_slice::<_, K>(self.spare)
            .iter()
            .take(self.relevant);
        relevant.any(|&key| key == K::UNLISTED)
    }

    #[inline(always)]
    fn fold<F: Fold>(mut self, mut fold: F) -> Option<F> {
        let Self {
            truth,
            relevant,
            byte_limit,
            ..
        } = self;
        let mut row = Scanned {
            keys: self.keys.get(..self.width)?,
            truth,
            relevant,
            spare: self.spare,
            byte_limit,
        };
        if fold.detail() >= Detail::Order {
            radix::rank(&mut row, &mut fold)?;
        } else if !(relevant > MOST_WITHOUT_HISTOGRAM && histogram::try_rank(&mut row, &mut fold)) {
            rank(self.cpu, &mut self, &mut fold)?;
        }
        Some(fold)
    }
}

/// Gives all but `before` and `column`.
#[inline(always)]
fn rank<K: Key>(cpu: Native, row: &mut Row<K>, fold: &mut impl Fold) -> Option<()> {
    route::note(Leg::Splits);
    let start = row.relevant + LANES;
    let (relevant, list) = must_cast_slice_mut(row.spare).split_at_mut_checked(start)?;
    let count = list_irrelevant(
        cpu,
        (row.keys, row.truth, row.width),
        relevant.get(..row.relevant)?,
        list,
    )?;
    let whole = Part {
        relevant: 0..row.relevant,
        irrelevant: start..start + count,
        depth: 0,
    };
    let (keys, spare): (&mut [K], _) = (must_cast_slice_mut(row.spare), &mut *row.keys);
    let next_row = V::load(cpu, spare.get(row.width..)?)?;
    let (mut waiting, mut next) = (heapless::Vec::<Part, DEEPEST>::new(), Some(whole.clone()));
    while let Some(Part {
        relevant,
        irrelevant,
        depth,
    }) = next.take().or_else(|| waiting.pop())
    {
        if relevant.len() <= most_for_passes(relevant.len() + irrelevant.len()) {
            let passes = Passes {
                cpu,
                relevant: keys.get(relevant.start..)?,
                count: relevant.len(),
                others: Frame::new::<K>(cpu, irrelevant.len())
                    .list(cpu, keys.get(irrelevant.start..)?)?,
                higher: Some(whole.count_from(relevant.end, irrelevant.end)),
            };
            passes.rank(None, &mut { Ahead::NOWHERE }, fold)?;
            continue;
        }
        let middle = middle_of(keys.get(relevant.clone())?, depth)?;
        let mut upper = Part {
            relevant: split(cpu, keys, relevant.clone(), middle, spare)?,
            irrelevant: split(cpu, keys, irrelevant.clone(), middle, spare)?,
            depth: depth + 1,
        };
        if upper.relevant.start > relevant.start {
            let lower = Part {
                relevant: relevant.start..upper.relevant.start,
                irrelevant: irrelevant.start..upper.irrelevant.start,
                depth: depth + 1,
            };
            waiting.push(lower).ok()?;
        } else {
            // No relevant key is less, so those that are equal are ranked now, and leave.
            let at_least = whole.count_from(upper.relevant.start, upper.irrelevant.start);
            let greater = K::of(middle.into() + 1);
            upper.relevant = split(cpu, keys, upper.relevant, greater, spare)?;
            upper.irrelevant = split(cpu, keys, upper.irrelevant, greater, spare)?;
            let above = whole.count_from(upper.relevant.start, upper.irrelevant.start);
            Standing::new(at_least, above).add_group(fold);
        }
        next = Some(upper);
    }
    next_row.store(spare.get_mut(row.width..)?)
}

/// Lists the irrelevant keys of a row of `width` cells, less any below all the `relevant` ones, and
/// gives their number. It may write a vector more.
#[inline(always)]
fn list_irrelevant<K: Key>(
    cpu: Native,
    (keys, truth, width): (&[K], &[u8], usize),
    relevant: &[K],
    list: &mut [K],
) -> Option<usize> {
    #[inline(always)]
    fn append<K: Key>(
        cpu: Native,
        (keys, truth): (&[K], &[u8]),
        least: V,
        inside: u8,
        list: &mut [K],
    ) -> Option<usize> {
        let (keys, mut lanes) = (V::load(cpu, keys)?, [0; LANES]);
        for (index, lane) in lanes.iter_mut().enumerate() {
            *lane = *truth.get(index / lanes_per::<K>())?;
        }
        let is_out = V::extend(cpu, &lanes)?
            .gt::<i32>(V::splat(cpu, 0))
            .or(least.gt::<K>(keys));
        let marks = !is_out.signs() & inside;
        keys.compress(marks).store(list)?;
        Some(marks.count_ones() as usize / lanes_per::<K>())
    }
    // Missing cells go with the keys that are too low.
    let least = V::splat_key(
        cpu,
        relevant
            .iter()
            .fold(*relevant.first()?, |least, &key| least.min(key)),
    );
    let (step, mut count) = (per_vector::<K>(), 0);
    let whole = width / step * step;
    for start in (0..width / step).map(|vector| vector * step) {
        let cells = (
            keys.get(start..start + step)?,
            truth.get(start..start + step)?,
        );
        count += append(
            cpu,
            cells,
            least,
            u8::MAX,
            list.get_mut(count..count + step)?,
        )?;
    }
    let (rest, inside) = (
        (keys.get(whole..)?, truth.get(whole..)?),
        (1 << ((width - whole) * lanes_per::<K>())) - 1,
    );
    Some(count + append(cpu, rest, least, inside, list.get_mut(count..)?)?)
}

/// A key to split at: not below the least of `keys`, nor above the greatest.
#[inline(always)]
fn middle_of<K: Key>(keys: &[K], depth: usize) -> Option<K> {
    if depth > DEEPEST_BY_MEDIAN {
        let (low, high) = ((*keys.iter().min()?).into(), (*keys.iter().max()?).into());
        return Some(K::of((low | high) - ((low ^ high) >> 1)));
    }
    let quarter = keys.len() / 4;
    let (a, b, c) = (
        *keys.get(quarter)?,
        *keys.get(2 * quarter)?,
        *keys.get(3 * quarter)?,
    );
    Some(a.min(b).max(a.max(b).min(c)))
}

/// Moves the keys below `middle` to the front of a list, and gives the place of the rest. Spoils a
/// vector past the list, and as much of `spare`.
#[inline(always)]
fn split<K: Key>(
    cpu: Native,
    keys: &mut [K],
    list: Range<usize>,
    middle: K,
    spare: &mut [K],
) -> Option<Range<usize>> {
    let (step, middle) = (per_vector::<K>(), V::splat_key(cpu, middle));
    let (keys, length) = (
        keys.get_mut(list.start..list.end + step)?,
        list.end - list.start,
    );
    middle.store(keys.get_mut(length..)?)?;
    let (mut read, mut lower) = (0, 0);
    while read < length {
        let vector = V::load(cpu, keys.get(read..)?)?;
        let marks = middle.gt::<K>(vector).signs();
        vector.compress(marks).store(keys.get_mut(lower..)?)?;
        vector
            .compress(!marks)
            .store(spare.get_mut(read - lower..)?)?;
        lower += marks.count_ones() as usize / lanes_per::<K>();
        read += step;
    }
    let upper = length - lower;
    keys.get_mut(lower..lower + upper)?
        .copy_from_slice(spare.get(..upper)?);
    Some(list.start + lower..list.end)
}
