//! Limits of the passes that apply value ranges.
