//! The memory of one QuickJS runtime, which can be put back exactly as it was.
//!
//! All that JavaScript can change is in this one region: module variables, closures, prototypes and
//! the runtime itself. Copying a [`Snapshot`] over it therefore undoes whatever a table has done,
//! in a hundredth of the time that a new runtime takes.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System, handle_alloc_error};
use std::cell::Cell;
use std::ptr::{self, NonNull};
use std::rc::Rc;

use rquickjs::allocator::Allocator;

/// The most that a game's code and values may take. Pages that are never used cost nothing.
pub const HEAP_BYTES: usize = 64 << 20;
/// Past this the game is interrupted, while there is still room to say where it was.
const NEARLY_FULL: usize = HEAP_BYTES / 8 * 7;
/// Each block follows a header of this size, which is also its alignment.
const HEADER: usize = 16;
/// Sizes are rounded up to one of eight steps in each doubling.
const CLASSES: usize = 8 * (HEAP_BYTES.ilog2() as usize + 1);
/// The system's own allocator hands a region of this size back when it is freed.
const REGION: Layout = match Layout::from_size_align(HEAP_BYTES, HEADER) {
    Ok(layout) => layout,
    Err(_) => unreachable!(),
};

#[repr(C, align(16))]
struct Header {
    /// The bytes that follow the header.
    size: usize,
    /// Null while the block is in use. Otherwise the next free block of its size, or this block
    /// itself if it is the last.
    next_free: *mut Header,
}

pub struct Heap {
    region: NonNull<u8>,
    /// How much of the region has been cut into blocks.
    used: Cell<usize>,
    free: [Cell<*mut Header>; CLASSES],
    has_run_out: Cell<bool>,
}

/// The blocks that were in use, as runs of bytes with their offsets.
pub struct Snapshot {
    runs: Vec<(usize, Box<[std::mem::MaybeUninit<u8>]>)>,
    used: usize,
}

/// A size, rounded up, and the list that keeps free blocks of that size.
fn class_of(size: usize) -> (usize, usize) {
    let step = (1 << size.max(8 * HEADER).ilog2()) / 8;
    let size = size.max(1).next_multiple_of(step);
    let doublings = size.max(8 * HEADER).ilog2() - (8 * HEADER).ilog2();
    (size, 8 * doublings as usize + size / (HEADER << doublings))
}

impl Heap {
    pub fn new() -> Rc<Self> {
        // SAFETY: the layout is not empty.
        let region = NonNull::new(unsafe { System.alloc(REGION) });
        Rc::new(Self {
            region: region.unwrap_or_else(|| handle_alloc_error(REGION)),
            used: Cell::new(0),
            free: [const { Cell::new(ptr::null_mut()) }; CLASSES],
            has_run_out: Cell::new(false),
        })
    }

    /// Whether the game has asked for more than there is, or nearly.
    pub fn has_run_out(&self) -> bool {
        self.has_run_out.get()
    }

    pub fn snapshot(&self) -> Snapshot {
        let (mut runs, mut start, mut at, used) = (Vec::new(), 0, 0, self.used.get());
        let mut keep = |start: usize, end: usize| {
            // SAFETY: the run lies in the region, and no JavaScript runs while it is copied.
            let run = unsafe { std::slice::from_raw_parts(self.at(start).cast(), end - start) };
            runs.extend((start < end).then(|| (start, run.into())));
        };
        while at < used {
            // SAFETY: blocks lie end to end from the region's start, each after its header.
            let header = unsafe { &*self.at(at).cast::<Header>() };
            let end = at + HEADER + header.size;
            if !header.next_free.is_null() {
                keep(start, at);
                start = end;
            }
            at = end;
        }
        keep(start, used);
        Snapshot { runs, used }
    }

    /// Puts the heap back as it was at the snapshot. Blocks that were free then are never reused,
    /// so they need no copying.
    ///
    /// # Safety
    ///
    /// The snapshot is of this heap, no JavaScript is running, and Rust holds exactly those
    /// JavaScript values that it held at the snapshot.
    pub unsafe fn restore(&self, snapshot: &Snapshot) {
        for (start, run) in &snapshot.runs {
            // SAFETY: the run was copied from this place.
            unsafe { ptr::copy_nonoverlapping(run.as_ptr(), self.at(*start).cast(), run.len()) };
        }
        self.used.set(snapshot.used);
        self.free.iter().for_each(|list| list.set(ptr::null_mut()));
        self.has_run_out.set(false);
    }

    fn at(&self, offset: usize) -> *mut u8 {
        self.region.as_ptr().wrapping_add(offset)
    }

    fn take(&self, size: usize) -> *mut u8 {
        let (size, class) = class_of(size.min(HEAP_BYTES));
        let mut header = self.free[class].get();
        if header.is_null() {
            let end = self.used.get() + HEADER + size;
            self.has_run_out.update(|was| was || end > NEARLY_FULL);
            if end > HEAP_BYTES {
                return ptr::null_mut();
            }
            header = self.at(self.used.replace(end)).cast();
        } else {
            // SAFETY: the lists hold only headers of free blocks.
            let next = unsafe { (*header).next_free };
            self.free[class].set(if next == header {
                ptr::null_mut()
            } else {
                next
            });
        }
        let next_free = ptr::null_mut();
        // SAFETY: the header and its block lie in the region, and nothing else uses them.
        unsafe { header.write(Header { size, next_free }) };
        header.wrapping_add(1).cast()
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // SAFETY: it was allocated so, and the runtime has given up its handle.
        unsafe { System.dealloc(self.region.as_ptr(), REGION) };
    }
}

/// The runtime's handle on its heap.
pub struct HeapAllocator(pub Rc<Heap>);

fn header_of(block: *mut u8) -> *mut Header {
    block.cast::<Header>().wrapping_sub(1)
}

// SAFETY: blocks are aligned to 16 bytes, do not overlap, and have the size that their header gives.
unsafe impl Allocator for HeapAllocator {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.0.take(size)
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        let size = count.saturating_mul(size);
        let block = self.0.take(size);
        if !block.is_null() {
            // SAFETY: the block has this many bytes.
            unsafe { block.write_bytes(0, size) };
        }
        block
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        let header = header_of(block);
        // SAFETY: the caller gives a block of this heap that is in use.
        unsafe {
            let next = self.0.free[class_of((*header).size).1].replace(header);
            (*header).next_free = if next.is_null() { header } else { next };
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        if block.is_null() {
            return self.0.take(size);
        }
        // SAFETY: the caller gives a block of this heap that is in use, and the new one is larger.
        unsafe {
            let old_size = Self::usable_size(block);
            if size <= old_size {
                return block;
            }
            let larger = self.0.take(size);
            if !larger.is_null() {
                ptr::copy_nonoverlapping(block, larger, old_size);
                self.dealloc(block);
            }
            larger
        }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the caller gives a block of this heap.
        unsafe { (*header_of(block)).size }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_list_keeps_blocks_of_one_size_that_is_large_enough() {
        let mut sizes = [0; CLASSES];
        let large = (12..=26).flat_map(|bits| [(1 << bits) - 1, 1 << bits, (3 << bits) / 4 + 1]);
        for wanted in (0..5_000).chain(large) {
            let (size, class) = class_of(wanted);
            assert!(size >= wanted && size % HEADER == 0 && class_of(size) == (size, class));
            assert!([0, size].contains(&std::mem::replace(&mut sizes[class], size)));
        }
    }
}
