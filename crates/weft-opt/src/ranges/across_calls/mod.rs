//! Interprocedural range propagation: the ranges of results, and of the parameters of functions whose every call is in
//! sight.
//!
//! ```c
//! static int digit(int c) { return c & 15; }     // the result is 0 to 15, in every caller
//! static void put(int n) { ... }                 // n is 0 to 15, if each call is put(digit(x))
//! ```
//!
//! | File | Job |
//! |---|---|
//! | `wanted` | Chooses the results and the parameters that are worth asking about |
//! | `examine` | Asks the range engine what one function returns and passes |
//! | `sweeps` | Carries the answers up and down the call graph |
//! | `cycles` | Finds a fixed point for functions that call themselves or each other |
//! | `pass` | Runs these in order |

mod cycles;
mod examine;
mod pass;
mod sweeps;
mod wanted;

pub use pass::find_call_ranges;
