//! Where each relevant cell stands in its row: the ranking behind every tie rule.

use super::{RELEVANT, Standing, carve, vector};

const IS_LARGE_CORE: bool = usize::BITS == 64;

/// With more relevant cells than this, a sort takes over. No row without scratch has more.
pub(super) const MOST_FOR_PASSES: usize = if IS_LARGE_CORE { 96 } else { 16 };

/// A row to rank, with a key for each cell.
pub(crate) struct RankedRow<'a> {
    pub keys: &'a [i64],
    pub cells: &'a [u32],
    /// Whether most keys differ in their upper halves. It changes only the speed.
    #[allow(dead_code, reason = "only a vector back end asks")]
    pub is_wide: bool,
    /// Cells with this many or more above them may be passed over.
    #[allow(dead_code, reason = "only a vector back end asks")]
    pub depth: usize,
}

/// Calls `visit` once for each cell with the [`RELEVANT`] bit, in no particular order.
///
/// Takes [`super::standing_words`] of `scratch`, whatever they hold.
pub(crate) fn for_each_standing(
    row: &RankedRow,
    scratch: &mut [u64],
    visit: &mut dyn FnMut(&Standing),
) {
    if vector::standings(row, scratch, visit).is_none() {
        portable_standings(row, scratch, visit);
    }
}

pub(super) fn portable_standings(
    row: &RankedRow,
    scratch: &mut [u64],
    visit: &mut dyn FnMut(&Standing),
) {
    if by_passes(row, visit).is_none() {
        let sorted = by_sorting(row.keys, row.cells, scratch, visit);
        debug_assert!(sorted.is_some(), "too little scratch");
    }
}

/// Calls `visit` with the index of each cell that has one of `flags`, in order, until it fails.
#[inline(always)]
pub(crate) fn for_each_flagged(
    cells: &[u32],
    flags: u32,
    mut visit: impl FnMut(usize) -> Option<()>,
) -> Option<()> {
    if !IS_LARGE_CORE {
        let mut flagged = cells
            .iter()
            .enumerate()
            .filter(|(_, cell)| *cell & flags != 0);
        return flagged.try_for_each(|(index, _)| visit(index));
    }
    // A large core would guess wrong at many of the cells, so it gathers their answers first.
    let (blocks, rest) = cells.as_chunks::<32>();
    for block in 0..=blocks.len() {
        let mut marks = match blocks.get(block) {
            Some(cells) => marks(cells, flags),
            None => marks(rest, flags),
        };
        while marks != 0 {
            visit(32 * block + marks.trailing_zeros() as usize)?;
            marks &= marks - 1;
        }
    }
    Some(())
}

/// A bit for each of up to 32 cells that has one of `flags`.
#[inline(always)]
fn marks(cells: &[u32], flags: u32) -> u32 {
    let mut marks = 0;
    for (bit, cell) in (0..32).zip(cells) {
        marks |= u32::from(cell & flags != 0) << bit;
    }
    marks
}

/// Visits nothing if too many cells are relevant.
#[inline(always)]
fn by_passes(row: &RankedRow, visit: &mut dyn FnMut(&Standing)) -> Option<()> {
    let mut relevant = RelevantCells::new();
    for_each_flagged(row.cells, RELEVANT, |index| relevant.push(row, index))?;
    for place in 0..relevant.len() {
        visit(&relevant.standing(row, place)?);
    }
    Some(())
}

/// A row's relevant cells, in order.
pub(super) struct RelevantCells {
    indices: heapless::Vec<u32, MOST_FOR_PASSES>,
    keys: heapless::Vec<i64, MOST_FOR_PASSES>,
}

impl RelevantCells {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            indices: heapless::Vec::new(),
            keys: heapless::Vec::new(),
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.indices.len()
    }

    #[inline(always)]
    pub fn push(&mut self, row: &RankedRow, index: usize) -> Option<()> {
        self.indices.push(index as u32).ok()?;
        self.keys.push(*row.keys.get(index)?).ok()
    }

    /// Ranks the cell at this place of the complete list, in one pass over the row.
    #[inline(always)]
    pub fn standing(&self, row: &RankedRow, place: usize) -> Option<Standing> {
        let index = *self.indices.get(place)?;
        let [above, tied, before] = compare(row.keys, index as usize)?;
        let [relevant_above, relevant_tied, relevant_before] = compare(&self.keys, place)?;
        Some(Standing {
            index,
            above,
            tied,
            before,
            relevant_above,
            relevant_tied,
            relevant_before,
        })
    }
}

/// How many of `keys` exceed the one at `index`, how many equal it, and how many of those precede it.
#[inline(always)]
fn compare(keys: &[i64], index: usize) -> Option<[u32; 3]> {
    let (earlier, later) = keys.split_at_checked(index)?;
    let pivot = *later.first()?;
    // Counters as wide as the keys share their lanes.
    let (mut greater, mut equal, mut before) = (0_usize, 0_usize, 0);
    for part in [earlier, later] {
        before = equal;
        for &key in part {
            greater += usize::from(key > pivot);
            equal += usize::from(key == pivot);
        }
    }
    Some([greater as u32, equal as u32, before as u32])
}

#[inline(never)]
fn by_sorting(
    keys: &[i64],
    cells: &[u32],
    scratch: &mut [u64],
    visit: &mut dyn FnMut(&Standing),
) -> Option<()> {
    let is_relevant = |index: u32| {
        cells
            .get(index as usize)
            .is_some_and(|cell| cell & RELEVANT != 0)
    };
    let mut standing = Standing::default();
    let key = |&index: &u32| keys.get(index as usize);
    let mut rest = sorted_indices(keys, scratch)?;
    while let Some(first) = rest.first() {
        let tied = rest.iter().take_while(|index| key(index) == key(first));
        let group = rest.split_off(..tied.count())?;
        standing.tied = group.len() as u32;
        standing.relevant_tied = group.iter().filter(|&&index| is_relevant(index)).count() as u32;
        standing.relevant_before = 0;
        for (before, &index) in (0..).zip(group).filter(|&(_, &index)| is_relevant(index)) {
            (standing.index, standing.before) = (index, before);
            visit(&standing);
            standing.relevant_before += 1;
        }
        standing.above += standing.tied;
        standing.relevant_above += standing.relevant_tied;
    }
    Some(())
}

/// The indices of `keys` from the greatest key down, equal keys in the order of their indices: a
/// radix sort, which takes linear time whatever the keys.
fn sorted_indices<'a>(keys: &[i64], mut scratch: &'a mut [u64]) -> Option<&'a [u32]> {
    let starts = carve::<u32>(&mut scratch, 256)?;
    let (mut from, mut to) =
        carve::<u32>(&mut scratch, 2 * keys.len())?.split_at_mut_checked(keys.len())?;
    from.iter_mut()
        .zip(0..)
        .for_each(|(slot, index)| *slot = index);
    let greatest = keys.iter().copied().max()?;
    let varying = keys
        .iter()
        .fold(0, |bits, &key| bits | greatest.abs_diff(key));
    for shift in (0..u64::BITS)
        .step_by(8)
        .filter(|shift| (varying >> shift) as u8 != 0)
    {
        let digit = |key: i64| usize::from((greatest.wrapping_sub(key) >> shift) as u8);
        starts.fill(0);
        for &key in keys {
            *starts.get_mut(digit(key))? += 1;
        }
        let mut sum = 0;
        for start in starts.iter_mut() {
            sum += core::mem::replace(start, sum);
        }
        for &index in from.iter() {
            let start = starts.get_mut(digit(*keys.get(index as usize)?))?;
            *to.get_mut(*start as usize)? = index;
            *start += 1;
        }
        (from, to) = (to, from);
    }
    Some(from)
}
