//! The machine IR: what selection produces, what a target must provide, and what encoding receives.

mod code;
mod function;
mod operand;
mod register;
mod target;
mod trace;

pub use code::{Code, Inst, Opcode};
pub use function::{BlockData, Cause, Constant, Edge, Exit, Finished, Function, PatchStart, SlotData, VirtualData};
pub use operand::{
    Anchor, Block, Condition, ConstantId, JumpTable, Mem, Operand, Relocation, Role, Slot, Symbol, Unwind,
};
pub use register::{Class, PReg, Reg, RegSet};
pub use target::{Conventions, Frame, InstFlags, InstInfo, Target};
pub(crate) use trace::{
    Composition, Located, Moment, Name, Piece, Point, REGISTERS, Row, STORAGES, ScopeCopy, Spot, Stacked, Whereabouts,
};
pub use trace::{Description, FrameAddress, Line, Source, Trace};
