//! Limits of the simplifier, SSA construction and the other passes over values.
