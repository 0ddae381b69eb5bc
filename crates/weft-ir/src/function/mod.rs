//! A function's body: values, blocks and edges in flat tables.
//!
//! There are no use lists. [`Function::replace`] leaves a forwarding address that every reader of
//! operands follows, so a replacement takes effect everywhere at once and costs O(1). A pass that needs
//! users builds [`crate::Users`]. Blocks may be unreachable between passes; analyses skip them.

mod body;
mod compact;
mod constants;
mod edit;
mod float_environment;
mod flow;
mod footprint;
mod instruction;
mod intrinsics;
mod origins;
mod revision;
mod unwinding;
mod vectors;

pub use body::{Case, Function, Label, Position, SlotData, SlotRole};
pub use flow::Terminator;
pub use footprint::Footprint;
pub use instruction::Instruction;
pub use origins::Transplant;
pub use revision::Revision;
pub use unwinding::Handler;
