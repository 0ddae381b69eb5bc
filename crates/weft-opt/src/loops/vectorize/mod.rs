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
//! The scalar loop stays. It does the remainder, all the iterations if they are few or the arrays overlap, and the
//! iteration that leaves by an early exit.
//!
//! A vector iteration has one order: it tests whether any lane leaves, does all its loads, and then all its stores.
//!
//! | Step | Files | Touches the function |
//! |---|---|---|
//! | Is it worth a look? | `screen` | No |
//! | Keep the best element in a register | `best_element` | Yes |
//! | What is the loop made of? | `body`, `uniforms`, `accesses`, `wrapping`, `indexed`, `reductions`, `selections`, `candidate` | No |
//! | Which vector operations would do it? | `translate`, `masks`, `floats`, `transfers`, `carried`, `stage` | No |
//! | What must be checked at run time? | `overlap` | No |
//! | Which widths pay? | `plan` | No |
//! | Make the loops | `guards`, `emit`, `results` | Yes |
//!
//! Cost: bounded for each loop.

mod accesses;
mod best_element;
mod body;
mod candidate;
mod carried;
mod emit;
mod floats;
mod guards;
mod indexed;
mod masks;
mod overlap;
mod pass;
mod plan;
mod reductions;
mod refusal;
mod results;
mod screen;
mod selections;
mod stage;
mod transfers;
mod translate;
mod uniforms;
mod wrapping;

pub use pass::vectorize_loops;
