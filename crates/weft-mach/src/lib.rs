//! Machine IR, register allocation, layout and object files.
//!
//! Internal to `weft`: nothing here is a stable interface.

mod allocate;
mod describe;
mod flow;
mod frame;
mod groups;
mod layout;
mod mir;
mod output;
#[cfg(test)]
mod tests;
mod unwinding;

pub use describe::describe;
pub use frame::FrameTooLarge;
pub use layout::Goal;
pub use mir::*;
pub use output::{
    CallSite, ColdPart, DebugOptions, Encoded, Fixup, Machine, MacroEvent, ObjectOptions, Printed, Referent, Syntax,
    Text, write_assembly, write_object,
};

/// Allocates registers, builds the frame and lays out the blocks.
pub fn finish(mut func: Function, target: &dyn Target, goal: Goal) -> Result<Finished, FrameTooLarge> {
    weft_base::activity::enter_pass("allocate");
    unwinding::prepare_for_faults(&mut func, target);
    let (mut func, _) = allocate::allocate(func, target, goal != Goal::CompileTime);
    target.after_allocation(&mut func);
    weft_base::activity::enter_pass("layout");
    layout::lay_out(func, target, goal)
}
