//! Advice to the kernel on the size of pages.

use std::ffi::c_int;
use std::ops::Range;

pub const HUGE_PAGE: usize = 2 << 20;

pub fn ask_for_huge(addresses: Range<usize>) {
    advise(addresses, libc::MADV_HUGEPAGE);
}

/// Many systems give huge pages unasked, and clear all of one for the first byte that is touched.
pub fn ask_for_small(addresses: Range<usize>) {
    advise(addresses, libc::MADV_NOHUGEPAGE);
}

#[expect(unsafe_code, reason = "the standard library has no way to choose the size of pages")]
fn advise(addresses: Range<usize>, advice: c_int) {
    // SAFETY: both kinds of advice change neither the contents nor the rights of any page, and skip those not mapped.
    unsafe { libc::madvise(std::ptr::without_provenance_mut(addresses.start), addresses.len(), advice) };
}
