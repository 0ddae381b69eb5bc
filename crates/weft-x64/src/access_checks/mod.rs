//! The code of AddressSanitizer's checks, written after layout so that no earlier stage sees its branches.
//!
//! In line, a *filter* tests the shadow of all the granules that a group of accesses may touch. If one is not zero, a
//! *detour* at the end of the function checks each access exactly, and either reports it or comes back.
//!
//! ```text
//! check_access 8 aligned phase 0 %p            movq  %rdi, %rax
//! check_access 4 aligned phase 0 %p[8]   =>    shrq  $3, %rax
//!                                              cmpw  $0, 0x7fff8000(%rax)
//!                                              jne   detour
//!                                          back:
//! ```

mod expand;
mod filter;
mod group;
pub(crate) mod unwind_state;
mod writer;

pub(crate) use expand::expand;
