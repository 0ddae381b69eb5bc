//! What a `va_list` holds, and so how `va_arg` walks it.
//!
//! Every list has a cursor into the stack arguments. An argument there begins at the next multiple of its alignment,
//! and takes whole words. The conventions differ in where the callee puts the arguments that came in registers.

use weft_ops::Type;

#[derive(Clone, Copy)]
pub enum VaList {
    /// A `char *`, which is the cursor. The callee stores its general argument registers in the shadow space, where
    /// they adjoin the stack arguments.
    Pointer,
    /// An array of one structure. The callee stores its argument registers in a *save area* of its own. An argument
    /// is there if all its pieces fit in what is left of their banks, and otherwise on the stack.
    Record(&'static VaRecord),
}

pub struct VaRecord {
    pub tag: &'static str,
    /// The names and types of the members. Integers are unsigned.
    pub members: &'static [(&'static str, Type)],
    pub bytes: u64,
    /// The offset of the cursor into the stack arguments.
    pub stack_cursor: u64,
    /// The offset of the member that points to the save area.
    pub save_area: u64,
    pub general: SavedBank,
    pub vector: SavedBank,
}

/// The part of the save area that holds one bank of registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SavedBank {
    /// The offset in the list of an `i32`, which says how far into the save area the next register lies.
    pub cursor: u64,
    pub start: u32,
    pub end: u32,
    /// The bytes of each register.
    pub step: u32,
}

impl VaList {
    pub fn bytes(self) -> u64 {
        match self {
            VaList::Pointer => Type::PTR.bytes().into(),
            VaList::Record(record) => record.bytes,
        }
    }

    /// The offset of the cursor into the stack arguments.
    pub fn stack_cursor(self) -> u64 {
        match self {
            VaList::Pointer => 0,
            VaList::Record(record) => record.stack_cursor,
        }
    }
}

impl VaRecord {
    pub fn save_area_bytes(&self) -> u32 {
        self.general.end.max(self.vector.end)
    }

    /// Where a scalar of this type is saved, if it came in a register.
    pub fn bank_of(&self, ty: Type) -> SavedBank {
        if ty.is_int_or_ptr() { self.general } else { self.vector }
    }
}

impl SavedBank {
    /// How far into the save area the argument register of this number lies.
    pub fn offset_of(self, register: u8) -> u32 {
        self.start + self.step * u32::from(register)
    }
}
