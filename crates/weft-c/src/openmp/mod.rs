//! OpenMP's constructs, written out as ordinary statements that call libgomp. Lowering knows nothing of them.
//!
//! The parser reads a [`directive`] and its [`clauses`], and wraps the statement that follows in one construct after
//! the other. All that it calls here is a method of [`Builder`]:
//!
//! | File | Writes |
//! |---|---|
//! | [`regions`], [`launch`] | The outlined function of `parallel`, `task` and their kin, and the call that runs it |
//! | [`privates`], [`reductions`] | Private copies, their first values, and what becomes of their last ones |
//! | [`canonical`], [`iteration`] | How many iterations a loop has, and the loop over some of them |
//! | [`independence`] | Whether `simd` may promise that the iterations are independent |
//! | [`schedules`], [`doacross`] | Which iterations a thread gets, and how they wait for each other |
//! | [`synchronization`], [`atomic`] | `single`, `sections`, `critical`, barriers, cancellation and `atomic` |
//! | [`variant_shapes`], [`variants`] | The vector variants of a function with `declare simd` |
//!
//! [`nesting`] knows the constructs that are open, and [`state`] all else that lasts from one directive to the next.
//! [`restrictions`] refuses the data clauses that would lose a result.

pub mod atomic;
pub mod builder;
pub mod canonical;
pub mod clauses;
pub mod directive;
mod doacross;
mod independence;
mod iteration;
mod launch;
pub mod nesting;
mod privates;
pub mod reductions;
mod regions;
mod restrictions;
mod schedules;
pub mod state;
mod synchronization;
mod variant_shapes;
mod variants;
pub mod vocabulary;
