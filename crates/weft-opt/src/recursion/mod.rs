//! Functions that call themselves.
//!
//! | File | Job |
//! |---|---|
//! | `own_calls` | Finds a function's calls of itself, and says when its body may stand in for them |
//! | `tail_call` | Recognizes a call after which only an accumulation is left |
//! | `accumulator` | Keeps the work that such calls put off |
//! | `eliminate` | Turns them into a loop |
//! | `unfold` | Inlines a small function into itself |
//! | `share` | Makes the calls with equal arguments, which unfolding brings to light, only once |

mod accumulator;
mod eliminate;
mod own_calls;
mod share;
mod tail_call;
mod unfold;

pub use eliminate::{eliminate_linear_recursion, eliminate_tail_recursion};
pub use share::share_recursive_calls;
pub use unfold::inline_recursion;
