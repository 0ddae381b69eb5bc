//! Limits of the analyses of memory, and of the passes over loads, stores and stack slots.
