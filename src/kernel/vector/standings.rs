//! Ranks a decoded row's relevant cells by *coarse* keys: 32 bits that never order two keys the
//! wrong way round. A cell whose coarse key is unique in its row needs nothing finer.

use super::{LANES, PIVOTS, Vector};
use crate::kernel::standing::{MOST_FOR_PASSES, RankedRow, RelevantCells};
use crate::kernel::{RELEVANT, Standing, carve};

/// Rows up to this long come without scratch.
const SHORT: usize = 16;

/// See [`crate::kernel::for_each_standing`]. Visits nothing if too many cells are relevant.
#[inline(always)]
pub(super) fn visit_all<V: Vector>(
    row: &RankedRow,
    scratch: &mut [u64],
    visit: &mut dyn FnMut(&Standing),
) -> Option<()> {
    let (length, mut scratch, mut own) = (row.keys.len(), scratch, None);
    if length <= SHORT {
        scratch = own.insert([0; (SHORT + 3 * (SHORT + LANES)) / 2]);
    }
    let coarse = carve(&mut scratch, length.next_multiple_of(LANES))?;
    // Each list of relevant cells may be written a vector past its end.
    let room = length.min(MOST_FOR_PASSES) + LANES;
    let indices = scan::<V>(row, coarse, carve(&mut scratch, room)?)?;
    let pivots = carve(&mut scratch, room)?;
    for (pivot, &index) in pivots.iter_mut().zip(indices) {
        *pivot = *coarse.get(index as usize)?;
    }
    let shallow = list_shallow::<V>(pivots, indices.len(), row.depth, carve(&mut scratch, room)?)?;

    let mut exact = RelevantCells::new();
    for group in shallow.chunks(PIVOTS) {
        let mut keys = [V::splat(0); PIVOTS];
        for (place, key) in keys.iter_mut().enumerate() {
            let &[place, _] = group.get(place.min(group.len() - 1))?;
            *key = V::splat(*pivots.get(usize::from(place))?);
        }
        let [above, tied] = compare(coarse, keys);
        for (&[place, relevant_above], (above, tied)) in
            group.iter().zip(above.into_iter().zip(tied))
        {
            let place = usize::from(place);
            let standing = if tied == 1 {
                Standing {
                    index: *indices.get(place)?,
                    above,
                    tied,
                    relevant_above: relevant_above.into(),
                    relevant_tied: 1,
                    ..Standing::default()
                }
            } else {
                for &index in indices.get(exact.len()..)? {
                    exact.push(row, index as usize)?;
                }
                exact.standing(row, place)?
            };
            visit(&standing);
        }
    }
    Some(())
}

/// Fills `coarse`, which is padded to whole vectors, and gives the relevant cells' indices.
#[inline(always)]
fn scan<'a, V: Vector>(
    row: &RankedRow,
    coarse: &mut [i32],
    indices: &'a mut [u32],
) -> Option<&'a [u32]> {
    let (keys, last_keys) = row.keys.as_chunks::<LANES>();
    let (cells, last_cells) = row.cells.as_chunks::<LANES>();
    let mut coarse = coarse.as_chunks_mut::<LANES>().0.iter_mut();
    let (mut count, mut lanes) = (0, V::new([0, 1, 2, 3, 4, 5, 6, 7]));
    for ((keys, cells), coarse) in keys.iter().zip(cells).zip(&mut coarse) {
        let (high, low) = V::load_halves(bytemuck::cast_ref(keys));
        let keys = if row.is_wide {
            high
        } else {
            let limit = high.shift_right::<31>().xor(V::splat(i32::MAX));
            limit.xor(limit.xor(low).and(high.eq(low.shift_right::<31>())))
        };
        *coarse = bytemuck::cast(keys.to_array());
        let flags = V::load(bytemuck::bytes_of(cells)).and(V::splat(RELEVANT as i32));
        let marks = flags.gt(V::splat(0)).signs();
        *indices.get_mut(count..)?.first_chunk_mut()? = lanes.part(marks).to_array();
        count += marks.count_ones() as usize;
        lanes = lanes.add(V::splat(LANES as i32));
    }
    if let Some(coarse) = coarse.next() {
        *coarse = [i32::MIN; LANES];
        let last = last_keys.iter().zip(last_cells).zip(coarse);
        for (index, ((&key, cell), coarse)) in ((LANES * keys.len()) as u32..).zip(last) {
            let key = if row.is_wide { key >> 32 } else { key };
            *coarse = key.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
            *indices.get_mut(count)? = index;
            count += usize::from(cell & RELEVANT != 0);
        }
    }
    indices.get(..count).filter(|_| count <= MOST_FOR_PASSES)
}

/// Of the first `count` `pivots`, lists those that fewer than `depth` of the others exceed: each
/// one's place, and how many do.
#[inline(always)]
fn list_shallow<'a, V: Vector>(
    pivots: &[i32],
    count: usize,
    depth: usize,
    list: &'a mut [[u16; 2]],
) -> Option<&'a [[u16; 2]]> {
    let (mut place, mut length) = (0, 0);
    for &group in pivots.as_chunks().0.get(..count.div_ceil(LANES))? {
        let (group, mut above) = (V::new(group), V::splat(0));
        for &other in pivots.get(..count)? {
            above = above.sub(V::splat(other).gt(group));
        }
        for above in above.to_array() {
            *list.get_mut(length)? = [place as u16, above as u16];
            length += usize::from((place < count) & ((above as usize) < depth));
            place += 1;
        }
    }
    list.get(..length)
}

/// For each pivot, how many of `keys` are greater and how many are equal.
#[inline(always)]
fn compare<V: Vector>(keys: &[i32], pivots: [V; PIVOTS]) -> [[u32; LANES]; 2] {
    let [mut greater, mut equal] = [[V::splat(0); PIVOTS]; 2];
    for &keys in keys.as_chunks().0 {
        let keys = V::new(keys);
        for ((greater, equal), pivot) in greater.iter_mut().zip(&mut equal).zip(pivots) {
            *greater = greater.sub(keys.gt(pivot));
            *equal = equal.sub(keys.eq(pivot));
        }
    }
    [V::sums(greater).to_array(), V::sums(equal).to_array()]
}
