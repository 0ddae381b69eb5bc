//! The command's allocator.

use std::alloc::{GlobalAlloc, Layout, System};

use super::malloc;
use super::spare_blocks::{self, Class};
use crate::failure::exit_for_want_of_memory;

/// The system's allocator, behind spare small blocks. It never returns null: exhausted memory ends the process with a
/// message.
///
/// It stays only while it beats the ready-made ones. Their figures over its own, compiling SQLite, Lua, zlib and zstd at
/// `-O2` (the geometric mean, by the best of five runs of each file):
///
/// | Allocator | CPU time | On `sqlite3.c` | Peak memory |
/// |---|--:|--:|--:|
/// | The system's alone | 1.04 | 1.08 | 0.94 |
/// | `mimalloc`, which also needs a C compiler to build | 1.00 | 1.02 | 1.77 |
pub struct Heap;

/// Passes on what the system's allocator has answered.
#[inline(never)]
fn granted(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        exit_for_want_of_memory();
    }
    malloc::advise(block.addr(), size);
    block
}

// SAFETY: a block whose layout has a class always comes from `System` with that class's layout, which is large and
// aligned enough, and goes back with it. Every other call goes to `System` with the arguments that it came with.
#[expect(unsafe_code, reason = "an allocator is unsafe by definition")]
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match Class::of(layout) {
            Some(class) => spare_blocks::take(class)
                .unwrap_or_else(|| granted(unsafe { System.alloc(class.layout()) }, layout.size())),
            None => granted(unsafe { System.alloc(layout) }, layout.size()),
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if Class::of(layout).is_none() {
            return granted(unsafe { System.alloc_zeroed(layout) }, layout.size());
        }
        let block = unsafe { self.alloc(layout) };
        unsafe { block.write_bytes(0, layout.size()) };
        block
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        match (Class::of(layout), Class::of(wanted)) {
            (None, None) => granted(unsafe { System.realloc(block, layout, size) }, size),
            (old, new) if old == new => block,
            _ => {
                let moved = unsafe { self.alloc(wanted) };
                unsafe { moved.copy_from_nonoverlapping(block, layout.size().min(size)) };
                unsafe { self.dealloc(block, layout) };
                moved
            }
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match Class::of(layout) {
            Some(class) if unsafe { spare_blocks::keep(class, block) } => {}
            class => unsafe { System.dealloc(block, class.map_or(layout, Class::layout)) },
        }
    }
}
