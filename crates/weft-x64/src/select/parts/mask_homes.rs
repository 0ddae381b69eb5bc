//! Which integers have a place in a mask register, beside or in place of their general one.

use rustc_hash::FxHashMap;
use weft_ir::Value;
use weft_mach::Reg;

#[derive(Clone, Copy)]
pub enum MaskHome {
    /// The value's own instruction writes it, and clears the bits above its type.
    Computed(Reg),
    /// It is copied there from its general register, right after its definition.
    Moved(Reg),
}

pub type MaskHomes = FxHashMap<Value, MaskHome>;
