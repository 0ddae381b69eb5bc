//! `-specs=`: files that change the commands of GCC's driver, as distributions use them to add their flags.
//!
//! Weft runs no such commands, so it follows only the specs that amount to more flags or to other files for the linker.
//!
//! ```text
//! *self_spec:
//! + %{!static:%{!shared:-pie}}        =>      -pie, unless -static or -shared is given
//! ```

mod definitions;
mod expansion;
mod follow;
mod words;

pub use follow::follow;
pub use words::{LinkSpecs, SpecWord};
