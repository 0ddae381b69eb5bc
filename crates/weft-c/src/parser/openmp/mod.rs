//! The grammar of `#pragma omp`. What the directives mean is in [`crate::openmp`].

mod clauses;
mod constructs;
mod declarative;
mod directives;
mod loops;
mod simd;
mod variables;
