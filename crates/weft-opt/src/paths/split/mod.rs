//! Path splitting: a join is copied for each group of its edges whose known values simplify what follows.
//!
//! ```text
//! a:  jump join(10)                      a:  jump ten
//! b:  jump join(%v)                      b:  jump join(%v)
//! c:  jump join(10)               =>     c:  jump ten
//! join(%base):                           ten:
//!     %r = urem %n, %base                    %r1 = urem %n, 10
//!     ...                                    jump rest(%r1)
//!                                        join(%base):
//!                                            %r2 = urem %n, %base
//!                                            jump rest(%r2)
//! ```
//!
//! This is tail duplication, chosen by simulating it first, as in dominance-based duplication simulation (Leopoldseder
//! and others, 2018). `partition` groups the edges by the constants that they pass or that their conditions imply.
//! `simulation` finds what each group would save in the join, and in each successor that only the join leads to. `pass`
//! copies as far as the last instruction that gains; the groups that do not pay stay together in the original.
//!
//! Cost: a bounded look at each join. The path solver is asked only where that look finds something to gain.

mod partition;
mod pass;
mod route;
mod simulation;

pub use pass::split_paths;
