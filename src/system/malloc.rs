//! Tuning the C library's allocator for a short, busy life.
//!
//! A page fault costs as much as clearing dozens of pages, so the heap grows in large steps and lies on huge pages.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rustix::process::{Resource, getrlimit};

use super::pages::{self, HUGE_PAGE};

/// A smaller allocation is not worth a system call.
const LARGE_TABLE: usize = 256 << 10;
/// Untouched pages cost nothing.
const GROWTH_STEP: usize = 16 << 20;

/// From this size on a block gets a mapping of its own, unless the heap has room for it.
const OWN_MAPPING: usize = 512 << 10;
/// So much free room at the heap's end is given back, beyond one step of growth.
const SURPLUS: usize = 128 << 10;
const OWN_MAPPING_FOR_LARGE_FUNCTIONS: usize = 32 << 20;
const SURPLUS_FOR_LARGE_FUNCTIONS: usize = 64 << 20;

/// Only the command tunes the process. A program that uses the library keeps its heap as it is.
static IS_OURS: AtomicBool = AtomicBool::new(false);
static HAS_LARGE_FUNCTION: AtomicBool = AtomicBool::new(false);
/// Where the heap ended when huge pages were last asked for. Zero if they are not wanted.
static ADVISED_END: AtomicUsize = AtomicUsize::new(0);

/// By default, glibc grows the heap in small steps, and hands pages back only to fault them in again.
pub fn tune() {
    IS_OURS.store(true, Relaxed);
    glibc::set_thresholds(OWN_MAPPING, SURPLUS);
}

/// The tighter of `ulimit -v` and `ulimit -d`, in bytes. Both count a whole stack, touched or not.
pub fn cap_on_memory() -> Option<usize> {
    let caps = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
    caps.into_iter().flatten().min().map(|bytes| bytes as usize)
}

/// Makes later threads allocate from the first one's heap. They then reuse what it has freed, and wait for its lock.
pub fn share_one_heap() {
    if IS_OURS.load(Relaxed) {
        glibc::allow_one_arena();
    }
}

/// Moves the allocations on to huge pages. A small file then takes about 5% less time, and up to 2 MB more.
pub fn start_on_huge_page() {
    // The heap's first pages are in use, so fillers take up the room before the first huge one. Only their headers
    // are touched.
    let skip = |size: usize| black_box(Vec::<u8>::with_capacity(size).leak()).as_ptr().addr() + size;
    let reached = skip(LARGE_TABLE);
    let boundary = reached.next_multiple_of(HUGE_PAGE);
    if boundary >= glibc::heap_end() {
        return;
    }
    ADVISED_END.store(boundary, Relaxed);
    follow_growth();
    skip(boundary - reached);
}

/// Each pass over a large function makes and drops large tables. Keeping their pages, and asking for huge ones, saves
/// a fifth of the time and costs a quarter more memory.
pub fn prepare_for_large_function() {
    if IS_OURS.load(Relaxed) && !HAS_LARGE_FUNCTION.swap(true, Relaxed) {
        glibc::set_thresholds(OWN_MAPPING_FOR_LARGE_FUNCTIONS, SURPLUS_FOR_LARGE_FUNCTIONS);
    }
}

/// Asks for the huge pages that a block fresh from `malloc` calls for.
#[inline]
pub fn advise(address: usize, size: usize) {
    follow_growth();
    if size >= LARGE_TABLE && HAS_LARGE_FUNCTION.load(Relaxed) {
        pages::ask_for_huge(address & !(HUGE_PAGE - 1)..(address + size).next_multiple_of(HUGE_PAGE));
    }
}

/// The kernel does not extend its advice to what the heap gains. Threads may race here, which at worst loses advice.
fn follow_growth() {
    let advised_end = ADVISED_END.load(Relaxed);
    if advised_end == 0 {
        return;
    }
    let end = glibc::heap_end();
    if end != advised_end {
        ADVISED_END.store(end, Relaxed);
    }
    if end > advised_end {
        pages::ask_for_huge(advised_end & !(HUGE_PAGE - 1)..end);
    }
}

#[cfg(target_env = "gnu")]
#[expect(unsafe_code, reason = "the standard library has no way to tune malloc")]
mod glibc {
    pub fn set_thresholds(own_mapping: usize, surplus: usize) {
        // SAFETY: `mallopt` takes no pointers, and rejects values that it cannot use.
        unsafe {
            libc::mallopt(libc::M_TOP_PAD, super::GROWTH_STEP as i32);
            libc::mallopt(libc::M_MMAP_THRESHOLD, own_mapping as i32);
            libc::mallopt(libc::M_TRIM_THRESHOLD, surplus as i32);
        }
    }

    pub fn allow_one_arena() {
        // SAFETY: `mallopt` takes no pointers.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }

    pub fn heap_end() -> usize {
        // SAFETY: growing by nothing only reads one word, without a system call.
        unsafe { libc::sbrk(0) }.addr()
    }
}

#[cfg(not(target_env = "gnu"))]
mod glibc {
    pub fn set_thresholds(_: usize, _: usize) {}

    pub fn allow_one_arena() {}

    pub fn heap_end() -> usize {
        0
    }
}
