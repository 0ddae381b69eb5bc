//! The passes that work on natural loops.

mod body;
pub mod countdown;
pub mod empty;
pub mod hoist;
pub mod idioms;
mod linear;
mod nest;
mod promote;
pub mod reduce;
pub mod rotate;
mod rounds;
mod stream;
pub mod unroll;
pub mod vectorize;
pub mod widen;

pub use nest::may_have_loop;
