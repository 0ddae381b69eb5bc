//! Pointers that outlive their objects, and releases of what was not allocated.
//!
//! All of it rests on the copy being in SSA form: a pointer that has moved between variables is still one value.
//! `uses` finds what is done with such a value, and `origins` where one can come from.

mod freed;
mod locals;
mod origins;
mod releases;
mod uses;

pub use freed::find_uses_after_free;
pub use locals::Exposures;
pub use releases::judge_releases;
