//! Operands, and what an instruction does with each.

use cranelift_entity::entity_impl;
pub use weft_ir::{Block, Symbol};

use super::register::{PReg, Reg, RegSet};

/// A piece of the stack frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

/// An entry in a function's pool of read-only constants.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConstantId(u32);
entity_impl!(ConstantId, "constant");

/// One of a function's jump tables.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JumpTable(u32);
entity_impl!(JumpTable, "table");

/// A test of the flags, numbered by the target. One condition may take several branch instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Condition(pub u8);

/// Which address the linker derives from a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relocation {
    /// The symbol itself, relative to the program counter.
    Relative,
    /// The symbol itself as a small absolute address, which allows a base and an index. Not for PIC.
    Absolute,
    /// Its entry in the global offset table.
    Got,
    /// Its stub in the procedure linkage table.
    Plt,
    /// Its offset from the thread pointer.
    TlsLocalExec,
    /// The entry in the global offset table that holds its offset from the thread pointer.
    TlsInitialExec,
    /// The argument with which the run-time system finds it.
    TlsGeneralDynamic,
    /// Its descriptor: a function that gives its offset from the thread pointer, and that function's argument.
    TlsDescriptor,
}

/// What the displacement of an address is counted from.
///
/// With `Slot`, `Incoming` and `AboveOutgoing` the base must be absent: frame layout fills it in, and these three
/// never reach the encoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    None,
    Symbol(Symbol, Relocation),
    Constant(ConstantId),
    Table(JumpTable),
    /// The thread pointer.
    Thread,
    /// The base of a segment that the program sets up for itself.
    Segment,
    /// The thread pointer plus the symbol's offset from it.
    ThreadSymbol(Symbol),
    Slot(Slot),
    /// The first argument that the caller passed on the stack.
    Incoming,
    /// The stack pointer plus the room for outgoing arguments: where a dynamic allocation begins.
    AboveOutgoing,
}

/// The address `anchor + base + index * scale + displacement`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mem {
    pub anchor: Anchor,
    pub base: Reg,
    pub index: Reg,
    pub scale: u8,
    pub displacement: i32,
}

impl Mem {
    pub const fn at(anchor: Anchor, displacement: i32) -> Mem {
        Mem { anchor, base: Reg::NONE, index: Reg::NONE, scale: 1, displacement }
    }

    pub const fn based(base: Reg, displacement: i32) -> Mem {
        Mem { base, ..Mem::at(Anchor::None, displacement) }
    }

    pub const fn slot(slot: Slot) -> Mem {
        Mem::at(Anchor::Slot(slot), 0)
    }
}

/// What an instruction does with a register operand. The registers of an address are always plain uses.
///
/// All uses are read before any definition or clobber is written, so these may share a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Read. Also the role of operands that are not registers.
    Use,
    /// Read from this register.
    UseIn(PReg),
    /// Read from the register that the `Def` or `EarlyDef` at this position is then written to: `add d, a, b` has
    /// the roles `[Def, Tied(0), Use]`. The operand stays after allocation, and equals that definition.
    Tied(u8),
    Def,
    /// Written to this register.
    DefIn(PReg),
    /// Written before the uses have all been read, so it shares a register with none. Also for scratch registers.
    EarlyDef,
}

impl Role {
    pub const fn is_def(self) -> bool {
        matches!(self, Role::Def | Role::DefIn(_) | Role::EarlyDef)
    }
}

/// A change in how to find the caller's frame. The canonical frame address (CFA) is [`Anchor::Incoming`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unwind {
    /// The CFA is this register plus this offset.
    Cfa(PReg, i32),
    /// The caller's value of the register lies at this (negative) offset from the CFA.
    Saved(PReg, i32),
    /// The register holds the caller's value, as it did on entry.
    Restored(PReg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A register whose role is in the instruction's row.
    Reg(Reg),
    /// A register that states its own role: for calls, returns and inline assembly, after the row's operands.
    Extra(Reg, Role),
    /// Registers that the instruction destroys, beside those in its row.
    Clobbers(RegSet),
    Imm(i64),
    Mem(Mem),
    /// The target of a direct call.
    Symbol(Symbol, Relocation),
    Block(Block),
    Condition(Condition),
    /// A position in the function's list of inline assembly templates.
    Template(u32),
    Unwind(Unwind),
    /// Flags that selection leaves for [`Target::after_allocation`](super::Target), after the row's operands.
    Note(u8),
    /// The last operand of the call that its block's second edge belongs to; see [`Exit::Unwind`](super::Exit).
    Unwinds {
        /// How many results it leaves outside the allocator's registers, which a landing pad must make up.
        hidden_results: u8,
    },
}

impl Operand {
    /// The register of a `Reg` or `Extra` operand.
    pub const fn reg(&self) -> Option<Reg> {
        match *self {
            Operand::Reg(reg) | Operand::Extra(reg, _) => Some(reg),
            _ => None,
        }
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Operand {
        Operand::Reg(reg)
    }
}

impl From<PReg> for Operand {
    fn from(reg: PReg) -> Operand {
        Operand::Reg(reg.into())
    }
}

impl From<Mem> for Operand {
    fn from(mem: Mem) -> Operand {
        Operand::Mem(mem)
    }
}
