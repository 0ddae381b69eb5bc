//! What a failing `check` runs.
//!
//! Until layout is over, a check is one instruction that changes nothing but the flags. So it costs no block, no
//! register and no frame. It then becomes a branch to a *stub* at the end of the function, which calls an *entry*.
//! That saves every register, and calls the handler.
//!
//! ```text
//!         addl %esi, %edi
//!         jo stub                 stub:   call entry
//! back:   ...                             testl $TICKET, %eax
//!                                         jmp back
//! ```
//!
//! The `test` only carries the *ticket*, which tells the entry the site and the registers that hold its two values.

pub(crate) mod entry;
pub(crate) mod pending;
pub(crate) mod stubs;
mod ticket;
