//! Buffers that a kernel cannot overrun unnoticed.
#![allow(unsafe_code)]

/// Memory that ends, or begins, at a page which faults when touched.
pub struct Fenced<T> {
    mapping: *mut libc::c_void,
    bytes: usize,
    values: *mut [T],
}

impl<T: Copy> Fenced<T> {
    pub fn new(values: &[T], at_end: bool) -> Self {
        const PAGE: usize = 1 << 16;
        let room = size_of_val(values).max(1).next_multiple_of(PAGE);
        let bytes = room + 2 * PAGE;
        // SAFETY: the values are copied into the middle of a fresh mapping, once it is writable.
        unsafe {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANON;
            let mapping = libc::mmap(std::ptr::null_mut(), bytes, libc::PROT_NONE, flags, -1, 0);
            assert_ne!(mapping, libc::MAP_FAILED);
            let open = mapping.byte_add(PAGE);
            assert_eq!(
                libc::mprotect(open, room, libc::PROT_READ | libc::PROT_WRITE),
                0
            );
            let gap = if at_end {
                room - size_of_val(values)
            } else {
                0
            };
            let start = open.byte_add(gap).cast::<T>();
            start.copy_from(values.as_ptr(), values.len());
            let values = std::ptr::slice_from_raw_parts_mut(start, values.len());
            Self {
                mapping,
                bytes,
                values,
            }
        }
    }

    pub fn get(&mut self) -> &mut [T] {
        // SAFETY: the values live as long as the mapping.
        unsafe { &mut *self.values }
    }
}

impl<T> Drop for Fenced<T> {
    fn drop(&mut self) {
        // SAFETY: nothing borrows from the mapping any more.
        unsafe { libc::munmap(self.mapping, self.bytes) };
    }
}
