//! The probabilities that branch prediction assumes.
