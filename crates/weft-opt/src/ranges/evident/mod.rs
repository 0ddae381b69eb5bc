//! Decides the branches whose conditions give their own answer.
//!
//! ```text
//!     %flags = load.i32 %slot
//!     %masked = and %flags, 0                =>         jump done
//!     br (ne %masked, 0), trace, done
//! ```
//!
//! GCC drops the call in `if (flags & 0) trace();` even at `-O0`, and programs rely on that to link.
//!
//! The arithmetic is that of `weft-range`, whose transfer functions this pass calls. But it must stand apart from the
//! range engine and the path solver, because it must know *less* than they do:
//!
//! - It runs at `-O0`, where a program that overflows, or that a debugger changes, must still do what the machine does.
//!   So it follows no variable, takes nothing from other branches, and assumes a promise only where GCC does without
//!   optimizing: in `x + 1 < x` and `abs(x) < 0`.
//! - It runs on code as it is lowered, where each mention of a variable is a load of its own. So `x - x` is known by
//!   comparing expressions, which optimized code never needs.
//! - It runs on every function of every build, and cannot afford dominators or an index.
//!
//! Cost: a glance at most branches, and a bounded number of steps for the rest.

mod expression;
mod pass;
mod twins;

pub use pass::decide_evident_branches;
