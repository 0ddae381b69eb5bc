//! Statements. A label is a statement of its own, so a run of labels is no deeper than one.

use std::num::NonZeroU16;

use cranelift_entity::entity_impl;
use weft_base::Loc;
use weft_pp::Name;

use super::expr::{ExprId, InitializerId, StmtId};
use super::list::List;
use crate::types::LocalId;
use crate::unit::{GlobalId, LabelId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SwitchId(u32);
entity_impl!(SwitchId, "switch");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AsmId(u32);
entity_impl!(AsmId, "asm");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct GuardId(u32);
entity_impl!(GuardId, "guard");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OutlinedId(u32);
entity_impl!(OutlinedId, "outlined");

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    Empty,
    /// Does nothing. An attribute or a comment says that control is meant to go on into the next label.
    Fallthrough,
    /// Evaluates a value and drops it.
    Expr(ExprId),
    /// A scope: the variables and guards declared directly in it end with it.
    Block(List<StmtId>),
    /// Allocates the variable if its size varies, and initializes it. A jump may pass any other declaration.
    Declare {
        local: LocalId,
        initializer: Option<InitializerId>,
    },
    /// Declares a variable that has no storage of its own: it is the object at this address. No jump may pass it.
    Refer {
        local: LocalId,
        address: ExprId,
    },
    /// Fills the frame of an outlined function, and assigns its address and its size in bytes. If it copies a
    /// variable-length array, it takes from the stack as the declaration of one does.
    Frame {
        outlined: OutlinedId,
        address: LocalId,
        size: LocalId,
    },
    /// Does nothing, but tells debuggers which block a `static` variable belongs to.
    Static(GlobalId),
    /// The guard is in force from here to the end of the enclosing block.
    Guard(GuardId),
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    /// `for` and `while`. The first clause of a `for` comes before it, in a block around both.
    Loop {
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
        /// The count of `#pragma GCC unroll`.
        unroll: Option<NonZeroU16>,
    },
    DoWhile {
        body: StmtId,
        condition: ExprId,
        /// The count of `#pragma GCC unroll`.
        unroll: Option<NonZeroU16>,
    },
    /// `value` is a promoted integer.
    Switch {
        value: ExprId,
        body: StmtId,
        cases: SwitchId,
    },
    /// `__label__`. A nested function may jump to the label from here to the end of the enclosing block.
    LocalLabel(LabelId),
    Label(LabelId),
    Goto(LabelId),
    /// Jumps to any label whose address is taken. It runs no guards.
    ComputedGoto(ExprId),
    Break,
    Continue,
    /// The value has the function's result type, which may be `void`. It may be missing in any function.
    Return(Option<ExprId>),
    Asm(AsmId),
}

#[derive(Clone, Copy, Debug)]
pub struct Label {
    /// None for `case` and `default`.
    pub name: Option<Name>,
    pub loc: Loc,
    /// The innermost guard in force at the label.
    pub guard: Option<GuardId>,
    pub address_taken: bool,
    /// The outlined function that it is in.
    pub home: Option<OutlinedId>,
    /// For one of `__label__`: the buffer through which a nested function would jump to it.
    pub jump_buffer: Option<LocalId>,
}

/// Something to do on every way out of a scope. Guards form a tree: a jump runs those from where it is up to, but
/// not including, the ancestor that it shares with its target.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub parent: Option<GuardId>,
    /// The number of guards in force, with this one.
    pub depth: u32,
    pub action: GuardAction,
}

#[derive(Clone, Copy, Debug)]
pub enum GuardAction {
    /// Puts the stack pointer back to where it was at the guard, which precedes a variable-length array.
    /// No jump enters such a guard's scope.
    RestoreStack,
    /// Evaluates the call that a `cleanup` attribute asks for.
    Cleanup(ExprId),
}

/// The values `low..=high`, extended to 128 bits by the sign of the switch's type.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub low: u128,
    pub high: u128,
    pub label: LabelId,
    pub loc: Loc,
}

#[derive(Clone, Debug, Default)]
pub struct Switch {
    /// Disjoint, and ascending in the order of the switch's type.
    pub cases: Vec<Case>,
    pub default: Option<LabelId>,
}

#[derive(Clone, Debug)]
pub struct AsmOperand {
    pub name: Option<Name>,
    pub constraint: String,
    /// A place for an output, and for an input whose constraint allows only memory. Otherwise a value.
    pub expr: ExprId,
}

#[derive(Clone, Debug, Default)]
pub struct Asm {
    /// `%[name]` has become the operand's number. Outputs, inputs and labels are numbered in that order, as in GCC:
    /// for the labels' numbers, each `+` output counts twice.
    pub template: Vec<u8>,
    /// No colon was written, so `%` is an ordinary character.
    pub basic: bool,
    /// As written, or because there are no outputs, or because there are labels.
    pub volatile: bool,
    pub outputs: Vec<AsmOperand>,
    pub inputs: Vec<AsmOperand>,
    pub clobbers: Vec<String>,
    pub labels: Vec<LabelId>,
}
