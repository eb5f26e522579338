//! A sliding window. As C holds it, it is a tag in front of an evaluator's head, and the safe
//! window's words after that.

use core::ffi::c_void;
use core::slice;

use super::batch::labelmeter_batch;
use super::checked::{self, output};
use super::evaluator::{
    labelmeter_update, labelmeter_update_f32, labelmeter_update_i8, labelmeter_update_u8,
};
use super::handle::{self, Tag, labelmeter_evaluator};
use super::options::{self, labelmeter_options};
use super::status::{labelmeter_status, status};
use super::travel::save;
use crate::config::error::require;
use crate::evaluator::Blueprint;
use crate::{ErrorKind, Window};

/// The totals of the latest few blocks of rows, in the caller's memory. New rows join the newest
/// block. It holds no pointer and needs no destructor.
pub struct labelmeter_window {
    _opaque: [u8; 0],
}

const NAME: u64 = u64::from_le_bytes(*b"lmwindow");
const TAG_WORDS: usize = size_of::<Tag>() / 8;

fn bytes_for(words: usize) -> Result<usize, ErrorKind> {
    handle::bytes_for(words + TAG_WORDS)
}

/// The evaluator inside a window, and the number of words after its head.
///
/// # Safety
/// As for [`Tag::words`].
unsafe fn locate(
    window: *const labelmeter_window,
) -> Result<(*mut labelmeter_evaluator, usize), ErrorKind> {
    let tag = window.cast::<Tag>();
    // SAFETY: the caller's promise, and an evaluator follows a window's tag.
    unsafe { Tag::words(tag, NAME).map(|words| (tag.add(1).cast_mut().cast(), words)) }
}

/// # Safety
/// As for [`locate`], and nothing else uses the window during `'a`.
unsafe fn open<'a>(window: *mut labelmeter_window) -> Result<Window<&'a mut [u64]>, ErrorKind> {
    // SAFETY: the tag shows that `labelmeter_window_init` was given these words.
    unsafe {
        let (evaluator, words) = locate(window)?;
        Ok(Window::resume(slice::from_raw_parts_mut(
            handle::state(evaluator),
            words,
        )))
    }
}

/// The bytes that `labelmeter_window_init` needs, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_window_size(
    labels: usize,
    options: *const labelmeter_options,
    blocks: usize,
    size: *mut usize,
) -> labelmeter_status {
    status(|| {
        // SAFETY: the header's rules.
        let (options, size) = unsafe { (options::read(options)?, output(size)?) };
        size.write(bytes_for(Window::words(labels, &options, blocks)?)?);
        Ok(())
    })
}

/// `labelmeter_init` for a window. `blocks` is at least 1, and counts the newest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_window_init(
    memory: *mut c_void,
    size: usize,
    labels: usize,
    options: *const labelmeter_options,
    blocks: usize,
    window: *mut *mut labelmeter_window,
) -> labelmeter_status {
    status(|| {
        // SAFETY: the header's rules.
        let (options, window) = unsafe { (options::read(options)?, output(window)?) };
        let blueprint = Blueprint::new(labels, &options)?;
        let (words, own_words) = (blueprint.window_words(blocks)?, blueprint.words()?);
        require(!memory.is_null(), ErrorKind::NullPointer)?;
        require(size >= bytes_for(words)?, ErrorKind::MemoryTooSmall)?;
        let fill = |memory: &mut [u64]| Ok(blueprint.create_window(memory, blocks)?);
        // SAFETY: the header's rules. The memory has room for the tag, which then ends where the
        // aligned evaluator begins.
        unsafe {
            checked::buffer(memory.cast::<u8>(), size)?;
            let (rest, size) = (memory.byte_add(size_of::<Tag>()), size - size_of::<Tag>());
            let evaluator = handle::create(rest, size, words, fill)?;
            handle::shorten(evaluator, own_words);
            let tag = evaluator.cast::<Tag>().sub(1);
            tag.write(Tag::new(NAME, words));
            window.write(tag.cast());
        }
        Ok(())
    })
}

/// The totals of all the window's blocks, for every function that takes a const evaluator, such
/// as `labelmeter_value` and `labelmeter_last_fault`. It lies in the window, and follows its changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_window_evaluator(
    window: *const labelmeter_window,
    evaluator: *mut *const labelmeter_evaluator,
) -> labelmeter_status {
    status(|| {
        // SAFETY: the header's rules.
        let ((inside, _), evaluator) = unsafe { (locate(window)?, output(evaluator)?) };
        evaluator.write(inside);
        Ok(())
    })
}

/// # Safety
/// As for [`locate`].
#[inline(always)]
unsafe fn update(
    window: *mut labelmeter_window,
    add: impl FnOnce(*mut labelmeter_evaluator) -> labelmeter_status,
) -> labelmeter_status {
    // SAFETY: the caller's promise.
    match unsafe { locate(window) } {
        Ok((evaluator, _)) => add(evaluator),
        Err(kind) => status(|| Err(kind.into())),
    }
}

/// `labelmeter_update`, into the newest block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_window_update(
    window: *mut labelmeter_window,
    batch: *const labelmeter_batch,
) -> labelmeter_status {
    // SAFETY: the header's rules.
    unsafe { update(window, |inside| labelmeter_update(inside, batch)) }
}

/// `labelmeter_update_f32`, into the newest block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_window_update_f32(
    window: *mut labelmeter_window,
    truth: *const u8,
    scores: *const f32,
    rows: usize,
) -> labelmeter_status {
    // SAFETY: the header's rules.
    unsafe {
        update(window, |inside| {
            labelmeter_update_f32(inside, truth, scores, rows)
        })
    }
}

/// `labelmeter_update_i8`, into the newest block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_window_update_i8(
    window: *mut labelmeter_window,
    truth: *const u8,
    scores: *const i8,
    rows: usize,
) -> labelmeter_status {
    // SAFETY: the header's rules.
    unsafe {
        update(window, |inside| {
            labelmeter_update_i8(inside, truth, scores, rows)
        })
    }
}

/// `labelmeter_update_u8`, into the newest block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_window_update_u8(
    window: *mut labelmeter_window,
    truth: *const u8,
    scores: *const u8,
    rows: usize,
) -> labelmeter_status {
    // SAFETY: the header's rules.
    unsafe {
        update(window, |inside| {
            labelmeter_update_u8(inside, truth, scores, rows)
        })
    }
}

/// Begins a new block. If the window has all its blocks, the oldest one's rows leave it.
/// The time does not depend on the number of blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_window_advance(
    window: *mut labelmeter_window,
) -> labelmeter_status {
    status(|| {
        // SAFETY: the header's rules.
        unsafe { open(window) }?.advance();
        Ok(())
    })
}

/// Forgets all rows, and keeps the options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_window_reset(
    window: *mut labelmeter_window,
) -> labelmeter_status {
    status(|| {
        // SAFETY: the header's rules.
        unsafe { open(window) }?.reset();
        Ok(())
    })
}

/// The bytes that `labelmeter_window_save_block` would write now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_window_block_snapshot_size(
    window: *mut labelmeter_window,
    size: *mut usize,
) -> labelmeter_status {
    status(|| {
        // SAFETY: the header's rules.
        let (mut window, size) = unsafe { (open(window)?, output(size)?) };
        size.write(window.block_snapshot_size());
        Ok(())
    })
}

/// `labelmeter_save` of the newest block alone. Send one before each `labelmeter_window_advance`,
/// and their merge counts every row once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_window_save_block(
    window: *mut labelmeter_window,
    snapshot: *mut c_void,
    capacity: usize,
    snapshot_size: *mut usize,
) -> labelmeter_status {
    status(|| {
        // SAFETY: the header's rules.
        unsafe {
            let (mut window, size) = (open(window)?, output(snapshot_size)?);
            size.write(window.with_block(|block| save(block, snapshot, capacity))?);
        }
        Ok(())
    })
}
