//! Every limit and tuning constant of the optimizer, with a file for each area.
//!
//! A limit bounds a search, so that compile time stays linear in the input. A tuning constant weighs one choice
//! against another. Changing either makes code better or worse, never wrong.
//!
//! Each has a comment that says what it counts, and a name that stands alone: `limits::paths::BACKWARD_PATH_STEPS`.

pub mod checks;
pub mod copying;
pub mod flatten;
pub mod inline;
pub mod jam;
pub mod loops;
pub mod memory;
pub mod paths;
pub mod predict;
pub mod profile;
pub mod ranges;
pub mod recursion;
pub mod sanitizers;
pub mod scalar;
pub mod slp;
pub mod specialize;
pub mod vectorize;
