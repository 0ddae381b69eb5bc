//! Limits of the inliner.
