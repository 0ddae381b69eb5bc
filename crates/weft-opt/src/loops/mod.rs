//! The passes that work on natural loops.

mod body;
pub mod hoist;
mod nest;
mod promote;
pub mod rotate;
