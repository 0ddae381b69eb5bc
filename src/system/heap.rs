//! Tuning the C library's allocator for a short, busy life.

use super::spare_blocks::{self, Class};
use crate::failure::exit_for_want_of_memory;
use rustix::process::{Resource, getrlimit};
use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A smaller allocation is not worth a system call.
const LARGE_TABLE: usize = 256 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// The addresses that glibc reserves for a thread's allocations.
const THREAD_HEAP: usize = 64 << 20;

/// Only the command tunes the process. A program that uses the library keeps its heap as it is.
static IS_OURS: AtomicBool = AtomicBool::new(false);
static WANTS_HUGE_PAGES: AtomicBool = AtomicBool::new(false);

/// By default, glibc grows the heap of any thread but the first a page at a time, and hands pages back only to fault
/// them in again. Growing it in large steps saves about 4% of a compilation. Untouched pages cost nothing.
pub fn tune() {
    IS_OURS.store(true, Relaxed);
    set_thresholds(512 << 10, 128 << 10);
}

/// The tighter of `ulimit -v` and `ulimit -d`, in bytes. Both count a thread's whole stack, touched or not.
pub fn cap_on_memory() -> Option<usize> {
    let caps = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
    caps.into_iter().flatten().min().map(|bytes| bytes as usize)
}

/// Under a cap, the addresses that glibc would reserve for each thread's own heap are better spent on allocations.
#[cfg(target_env = "gnu")]
#[expect(unsafe_code, reason = "the standard library has no way to tune malloc")]
pub fn share_one_heap() {
    // SAFETY: `mallopt` takes no pointers.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
}

#[cfg(not(target_env = "gnu"))]
pub fn share_one_heap() {}

/// Moves this thread's allocations on to huge pages. A small file then takes about 5% less time, and 2 MB more.
pub fn start_on_huge_page() {
    const FILLER: usize = 128 << 10;
    // Only a filler's header is touched. The heap's first page is in use, so the first huge one begins further on.
    let skip = |size: usize| black_box(Vec::<u8>::with_capacity(size).leak()).as_ptr().addr() + size;
    let mut reached = skip(FILLER);
    let boundary = reached.next_multiple_of(HUGE_PAGE);
    ask_for_huge_pages(boundary, THREAD_HEAP - HUGE_PAGE);
    for _ in 0..(boundary - reached) / FILLER {
        reached = skip(FILLER);
    }
    skip(boundary.saturating_sub(reached).min(FILLER));
}

/// Each pass over a large function makes and drops large tables. Keeping their pages, and asking for huge ones, saves
/// a fifth of the time and costs a quarter more memory.
pub fn prepare_for_large_function() {
    if IS_OURS.load(Relaxed) && !WANTS_HUGE_PAGES.swap(true, Relaxed) {
        set_thresholds(32 << 20, 64 << 20);
    }
}

/// From what size on a block gets its own mapping, and how much free room at the heap's end is given back.
#[cfg(target_env = "gnu")]
#[expect(unsafe_code, reason = "the standard library has no way to tune malloc")]
fn set_thresholds(mapping: i32, trimming: i32) {
    // SAFETY: `mallopt` takes no pointers, and rejects values that it cannot use.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 16 << 20);
        libc::mallopt(libc::M_MMAP_THRESHOLD, mapping);
        libc::mallopt(libc::M_TRIM_THRESHOLD, trimming);
    }
}

#[cfg(not(target_env = "gnu"))]
fn set_thresholds(_: i32, _: i32) {}

/// The system's allocator, behind spare small blocks. Large tables get huge pages once a large function has come. It
/// never returns null: exhausted memory ends the process with a message.
///
/// It stays only while it beats the ready-made ones. Their figures over its own, compiling SQLite, Lua, zlib and zstd at
/// `-O2` (the geometric mean, by the best of five runs of each file):
///
/// | Allocator | CPU time | On `sqlite3.c` | Peak memory |
/// |---|--:|--:|--:|
/// | The system's alone | 1.04 | 1.08 | 0.94 |
/// | `mimalloc`, which also needs a C compiler to build | 1.00 | 1.02 | 1.77 |
pub struct Heap;

#[expect(unsafe_code, reason = "the standard library has no way to ask for huge pages")]
fn ask_for_huge_pages(start: usize, length: usize) {
    // SAFETY: this advice changes neither the contents nor the rights of any page, and skips those not mapped.
    unsafe { libc::madvise(std::ptr::without_provenance_mut(start), length, libc::MADV_HUGEPAGE) };
}

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { exit_for_want_of_memory() } else { block }
}

#[inline]
fn advise(block: *mut u8, size: usize) -> *mut u8 {
    let block = granted(block);
    if size >= LARGE_TABLE && WANTS_HUGE_PAGES.load(Relaxed) {
        let start = block.addr() & !(HUGE_PAGE - 1);
        ask_for_huge_pages(start, (block.addr() + size).next_multiple_of(HUGE_PAGE) - start);
    }
    block
}

// SAFETY: a block whose layout has a class always comes from `System` with that class's layout, which is large and
// aligned enough, and goes back with it. Every other call goes to `System` with the arguments that it came with.
#[expect(unsafe_code, reason = "an allocator is unsafe by definition")]
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match Class::of(layout) {
            Some(class) => {
                spare_blocks::take(class).unwrap_or_else(|| granted(unsafe { System.alloc(class.layout()) }))
            }
            None => advise(unsafe { System.alloc(layout) }, layout.size()),
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if Class::of(layout).is_none() {
            return advise(unsafe { System.alloc_zeroed(layout) }, layout.size());
        }
        let block = unsafe { self.alloc(layout) };
        unsafe { block.write_bytes(0, layout.size()) };
        block
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        match (Class::of(layout), Class::of(wanted)) {
            (None, None) => advise(unsafe { System.realloc(block, layout, size) }, size),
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
