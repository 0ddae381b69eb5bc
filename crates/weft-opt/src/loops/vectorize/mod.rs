//! Loop vectorization: puts a loop that does several iterations at a time before a loop that goes through arrays.
//!
//! ```text
//! head(%i):                              vector(%bytes):
//!     %x = load.i32 %from[4 * %i]            %v = load.i32x4 %from[%bytes]
//!     %y = add %x, 1               =>        %w = add %v, <1>
//!     store %to[4 * %i], %y                  store %to[%bytes], %w
//!     %next = add %i, 1                      %next = add %bytes, 16
//! ```
//!
//! The scalar loop stays. It does the remainder, and all the iterations if they are few or the arrays overlap.
//!
//! | Step | File | Touches the function |
//! |---|---|---|
//! | Is it legal? | `candidate`, `reductions` | No |
//! | Which vector operations would do it? | `translate`, `plan` | No |
//! | Does that pay? | `pass` | No |
//! | Make the loop and its guards | `emit`, `overlap` | Yes |
//!
//! Cost: bounded for each loop.

mod candidate;
mod emit;
mod overlap;
mod pass;
mod plan;
mod reductions;
mod refusal;
mod translate;

pub use pass::vectorize_loops;
