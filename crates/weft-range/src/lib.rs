//! Value ranges and relations on demand, and the path solver.
//!
//! Internal to `weft`: nothing here is a stable interface.
