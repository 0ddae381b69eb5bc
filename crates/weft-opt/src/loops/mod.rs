//! The passes that work on natural loops, and the analyses that they share. `docs/loops.md` gives an overview.
//!
//! | Analysis | Answers |
//! |---|---|
//! | `nest` | Which loops are there, and where are they entered and left? |
//! | `evolution` | How do induction variables and addresses change, and how many iterations are there? |
//! | `dependence` | May two accesses touch the same bytes, and how far apart? |
//! | `effects` | What does a loop write, and what is sure to run? |
//! | `pressure` | How many registers does a loop leave free? |

pub mod carry;
pub mod countdown;
mod dependence;
mod effects;
pub mod empty;
mod evolution;
pub mod hoist;
pub mod idioms;
pub mod jam;
mod nest;
pub mod partial_unroll;
pub mod peel;
mod pressure;
mod promote;
pub mod reduce;
pub mod rotate;
pub mod screen;
mod sum;
pub mod unroll;
pub mod unswitch;
pub mod vectorize;
pub mod widen;

pub use evolution::Evolution;
pub use nest::{Nest, SingleBlockLoop, may_have_loop};
