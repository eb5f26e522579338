//! How far the portable loops are unrolled.

/// The cells of one turn of a loop. Thumb code has neither the registers nor the flash for more.
pub(super) const GROUP: usize = if cfg!(target_arch = "arm") { 1 } else { 4 };

#[inline(always)]
pub(super) fn in_groups<T>(items: &[T], mut visit: impl FnMut(&T)) {
    let (groups, rest) = items.as_chunks::<GROUP>();
    for group in groups {
        group.iter().for_each(&mut visit);
    }
    rest.iter().for_each(visit);
}
