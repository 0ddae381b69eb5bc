//! The rewrite rules of `arithmetic.rules`, and what their compiled form stands on; and the rewrites of vectors.

mod bits;
#[cfg(test)]
mod exhaustive;
mod lane_moves;
mod lanewise;
mod rewriter;
mod vectors;

// Generated code binds every name of a pattern and negates every condition as it was written.
#[allow(unused_variables, clippy::all)]
mod matcher {
    use super::bits::Bits;
    use super::rewriter::{Rewriter, Root};
    use weft_ir::{Op, Promises, Type, Value};

    include!(concat!(env!("OUT_DIR"), "/matcher.rs"));
}

pub use bits::Bits;
pub use matcher::rewrite;
pub use rewriter::{Rewriter, Root};
pub use vectors::rewrite_vectors;
