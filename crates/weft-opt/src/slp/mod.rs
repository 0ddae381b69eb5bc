//! Straight-line vectorization: like operations on neighbouring scalars become one operation on a vector.
//!
//! ```text
//! %a = load.f64 %p
//! %b = load.f64 %p[8]                      %ab = load.f64x2 %p
//! %x = fmul %a, %scale                     %scales = splat.f64x2 %scale
//! %y = fmul %scale, %b             =>      %xy = fmul %ab, %scales
//! store %q, %x                             store %q, %xy
//! store %q[8], %y
//! ```
//!
//! This is Larsen and Amarasinghe's *superword level parallelism* (SLP), found from the bottom up. A *pack* is a row of
//! scalars that become the lanes of one vector. The first packs are *seeds*: adjacent stores, or the accumulators of a
//! loop. The operands of a pack are packed in turn, across blocks too. Each lane computes just what its scalar did, so
//! no result changes and no new exception is raised.
//!
//! | File | Job |
//! |---|---|
//! | `seeds` | Finds the runs of stores and of accumulators |
//! | `order`, `pack` | Number the instructions, and hold the packs |
//! | `grow` | Makes packs from a seed, and keeps those that may pay |
//! | `matching`, `operation`, `accesses` | Order commutative operands, plan a pack's arithmetic, move loads and stores |
//! | `scalars` | Says which scalars go, which stay and which are extracted |
//! | `profit`, `stalls` | Weigh each group of connected packs |
//! | `emit` | Edits the function |
//!
//! Cost: one walk for a function without a seed. Otherwise a few more, and a budget of steps that follows its size.

mod accesses;
mod emit;
mod grow;
mod matching;
mod operation;
mod order;
mod pack;
mod pass;
mod profit;
mod scalars;
mod seeds;
mod stalls;

pub use pass::vectorize_straight_lines;
