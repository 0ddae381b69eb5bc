//! Tuning the C library's allocator for a short, busy life.

/// By default, glibc grows the heap of any thread but the first a page at a time, and hands pages back only to fault
/// them in again. Growing it in large steps saves about 4% of a compilation. Untouched pages cost nothing.
#[cfg(target_env = "gnu")]
#[expect(unsafe_code, reason = "the standard library has no way to tune malloc")]
pub fn tune() {
    // SAFETY: `mallopt` takes no pointers, and rejects values that it cannot use.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 16 << 20);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 512 << 10);
    }
}

#[cfg(not(target_env = "gnu"))]
pub fn tune() {}
