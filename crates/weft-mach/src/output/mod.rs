//! From finished functions and a module's data to an ELF object, or to the assembly text that means the same.
//!
//! Both writers place symbols by one plan, and learn of the instruction set only what a [`Machine`] says.

mod assembly;
mod call_sites;
mod debug;
mod elf;
mod image;
mod marks;
mod names;
mod parts;
mod plan;
mod relocatable;
mod unwind;

pub use assembly::write_assembly;
pub use names::Text;
pub use parts::{
    CallSite, ColdPart, DebugOptions, Encoded, Fixup, Machine, MacroEvent, ObjectOptions, Printed, Referent, Syntax,
};
pub use relocatable::write_object;
