//! Unroll-and-jam: several iterations of an outer loop run in lockstep, through one copy of the inner loop.
//!
//! ```text
//! for (j = 0; j < n; j++) {                for (j = 0; j + 2 <= n; j += 2) {
//!     s = 0;                                   s0 = 0, s1 = 0;
//!     for (k = 0; k < m; k++)        =>        for (k = 0; k < m; k++)
//!         s += a[k] * b[k][j];                     s0 += a[k] * b[k][j], s1 += a[k] * b[k][j + 1];
//!     c[j] = s;                                c[j] = s0, c[j + 1] = s1;
//! }                                        }
//! ```
//!
//! Each sum keeps its order. The sums no longer wait for each other, and a walk down a column uses whole cache lines.
//! `slp` then packs the copies into vectors, which makes this *outer-loop vectorization*. The iterations that run
//! together are called *lanes*. A value that is the same in all lanes is *uniform*, and is computed once.
//!
//! | File | Job |
//! |---|---|
//! | `shape` | Which nests can run in lockstep, and which of their values vary |
//! | `invariants` | What must leave the outer loop first |
//! | `address` | Reads an address as a linear function of both loops' iterations |
//! | `independence` | Proves that no lane touches what another writes, or says what to check at run time |
//! | `factor` | Whether it pays, and with how many lanes |
//! | `checks`, `emit` | Make the checks and the jammed loop |
//!
//! Cost: a nest that is looked at is small, and two loops deep.

mod address;
mod checks;
mod emit;
mod factor;
mod independence;
mod invariants;
mod pass;
mod refusal;
mod shape;

pub use pass::unroll_and_jam;
