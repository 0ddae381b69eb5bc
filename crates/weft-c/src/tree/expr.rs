//! Expressions, with every conversion written out.
//!
//! An expression is a *place* or a *value*. A place keeps its qualifiers and appears only where a comment below says
//! so. A value's type is unqualified, and never a function. A *condition* is a value of any scalar type, complex
//! included, and holds when it is not zero. Operations on constants are already folded.

use bitflags::bitflags;
use cranelift_entity::entity_impl;
use weft_base::Loc;

use super::list::List;
use crate::builtin::Builtin;
use crate::types::{EnumId, FieldId, LocalId, Type};
use crate::unit::{GlobalId, LabelId, StringId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExprId(u32);
entity_impl!(ExprId, "expr");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StmtId(u32);
entity_impl!(StmtId, "stmt");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct InitializerId(u32);
entity_impl!(InitializerId, "initializer");

/// 128 bits that do not force their alignment on a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits([u8; 16]);

impl Bits {
    pub fn new(value: u128) -> Self {
        Bits(value.to_le_bytes())
    }

    pub fn get(self) -> u128 {
        u128::from_le_bytes(self.0)
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ExprFlags: u8 {
        /// Evaluating it may store, call, jump or touch something volatile.
        const EFFECTS = 1;
        /// It holds a statement expression, in which there may be labels.
        const STATEMENTS = 2;
        /// Folded, but not from what the standard allows in an integer constant expression.
        const LOOSELY_CONSTANT = 4;
        const PARENTHESIZED = 8;
        /// The result of a cast in the source.
        const CAST = 16;
        /// Folded from an operation that overflowed.
        const OVERFLOWED = 32;
        /// A sum that the source writes as `a[i]`, which keeps closer to its array than `a + i` does.
        const SUBSCRIPT = 64;
        /// It stands for a call of a built-in function, and is no operator that the source writes.
        const BUILT_IN = 128;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub loc: Loc,
    pub flags: ExprFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    /// `~`: the conjugate of a complex number.
    Complement,
    /// `!` of a condition; the result is `int`.
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompareOp {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinaryOp {
    pub fn spelling(self) -> &'static str {
        ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"][self as usize]
    }
}

impl CompareOp {
    pub fn spelling(self) -> &'static str {
        ["==", "!=", "<", "<=", ">", ">="][self as usize]
    }

    pub fn is_equality(self) -> bool {
        matches!(self, CompareOp::Eq | CompareOp::Ne)
    }

    /// The operator that means the same with its operands exchanged.
    pub fn swapped(self) -> CompareOp {
        match self {
            CompareOp::Lt => CompareOp::Gt,
            CompareOp::Le => CompareOp::Ge,
            CompareOp::Gt => CompareOp::Lt,
            CompareOp::Ge => CompareOp::Le,
            CompareOp::Eq | CompareOp::Ne => self,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// Something already diagnosed. It never reaches lowering.
    Error,

    /// A place.
    Local(LocalId),
    /// A place: an object or a function.
    Global(GlobalId),
    /// A place. Its array type may be shorter than the literal, in an initializer.
    String(StringId),
    /// The place that a pointer points to.
    Deref(ExprId),
    /// A place within the place `base`. It may be a bit-field; its type is then the declared one.
    Member {
        base: ExprId,
        field: FieldId,
    },
    /// One half of the complex place `base`.
    Part {
        base: ExprId,
        imaginary: bool,
    },
    /// Initializes the variable, and is its place.
    CompoundLiteral {
        local: LocalId,
        initializer: InitializerId,
    },
    /// A fresh place that holds a value, for `f().member`.
    Temporary(ExprId),

    /// An integer or a pointer, extended to 128 bits by its type's sign, or the bits of a real floating number.
    /// Those of a wide `_BitInt` may stand for an entry in `Types::numbers`.
    Constant(Bits),
    /// The value in a place; an atomic load if the place is `_Atomic`. An array is loaded only in an initializer.
    Load(ExprId),
    /// The address of a place. This is also how arrays and functions decay.
    AddressOf(ExprId),
    LabelAddress(LabelId),
    /// The size of a type whose size varies.
    SizeOf(Type),
    /// Converts to this node's type: between any two scalar types, complex included, or from anything to `void`.
    Convert(ExprId),
    /// The same bytes as another type of the same size. One of the two is a vector or a `_Float16`.
    Reinterpret(ExprId),
    /// A vector with the operand, of the element type, in each lane.
    Splat(ExprId),
    /// A complex number from its parts.
    Complex {
        real: ExprId,
        imaginary: ExprId,
    },
    Unary {
        op: UnaryOp,
        operand: ExprId,
    },
    /// Both operands have this node's type, with two exceptions. A shift count is any integer (for a vector: an
    /// integer, or a vector of the same shape). With a complex floating result, one operand may be of the real type.
    Binary {
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    },
    /// The operands are both pointers, or have one type. The result is `int`, or for vectors a mask of 0 and -1.
    Compare {
        op: CompareOp,
        left: ExprId,
        right: ExprId,
    },
    /// `&&` or `||` of two conditions; the result is `int`.
    Logical {
        is_and: bool,
        left: ExprId,
        right: ExprId,
    },
    /// Moves by `index`, a `long`, times the size of the pointee, which may vary.
    PointerAdd {
        pointer: ExprId,
        index: ExprId,
        subtract: bool,
    },
    /// The distance in elements, a `long`.
    PointerDifference {
        left: ExprId,
        right: ExprId,
    },
    /// Stores a value of the place's type. The result is what the place then holds: a bit-field cuts it.
    Assign {
        target: ExprId,
        value: ExprId,
    },
    /// Compound assignment, `++` and `--`: loads the place, converts to `computation`, applies `op` as in
    /// [`ExprKind::Binary`] (for a pointer, as in [`ExprKind::PointerAdd`]), converts back and stores, all in one
    /// atomic step if the place is `_Atomic`. Like GCC, evaluate a `value` with effects before loading the place.
    Update {
        op: BinaryOp,
        target: ExprId,
        value: ExprId,
        computation: Type,
        yields_old: bool,
    },
    /// Both arms have this node's type.
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Comma {
        left: ExprId,
        right: ExprId,
    },
    /// `callee` is a pointer to a function. Each argument has the type that it is passed as.
    Call {
        callee: ExprId,
        arguments: List<ExprId>,
    },
    Builtin {
        builtin: Builtin,
        arguments: List<ExprId>,
    },
    /// `({ ... })`: a block, and then `value`, which is evaluated before the block's scope ends.
    Statements {
        body: List<StmtId>,
        value: Option<ExprId>,
    },
}

impl ExprKind {
    pub fn is_place(&self) -> bool {
        use ExprKind::*;
        matches!(
            self,
            Local(_)
                | Global(_)
                | String(_)
                | Deref(_)
                | Member { .. }
                | Part { .. }
                | CompoundLiteral { .. }
                | Temporary(_)
        )
    }

    /// The value operand that is evaluated first, in the nodes that can form a chain of any length.
    pub fn first_operand(&self) -> Option<ExprId> {
        use ExprKind::*;
        match *self {
            Binary { left, .. }
            | Compare { left, .. }
            | Logical { left, .. }
            | Comma { left, .. }
            | PointerDifference { left, .. } => Some(left),
            PointerAdd { pointer, .. } => Some(pointer),
            Convert(operand) => Some(operand),
            _ => None,
        }
    }
}

/// What the source wrote for a constant, if not a number or a string. Only warnings ask.
#[derive(Clone, Copy, Debug)]
pub enum Origin {
    /// It was folded from this.
    Operation(ExprKind),
    Enumerator(EnumId),
    Character,
    /// `sizeof` of a type, or of an operand that has it.
    Size {
        ty: Type,
        operand: Option<ExprId>,
    },
    /// `__func__`.
    FunctionName,
}

/// How an automatic object gets its first value. The items are stored in order, and may overlap.
#[derive(Clone, Copy, Debug)]
pub struct Initializer {
    /// The items do not cover every member, so the whole object is cleared first.
    pub clear: bool,
    pub items: List<InitItem>,
}

/// Stores `value`, of any type, arrays included, into the object.
#[derive(Clone, Copy, Debug)]
pub struct InitItem {
    /// In bytes from the start of the object; for a bit-field, to the start of its run.
    pub offset: u64,
    pub bit_field: Option<FieldId>,
    /// It is a number that is stored in the reverse byte order.
    pub is_reversed: bool,
    pub value: ExprId,
    /// The loops, outermost first, that store the value in further places. It is evaluated once.
    pub repeats: List<Repeat>,
}

impl InitItem {
    /// A store of the whole object.
    pub fn whole(value: ExprId) -> InitItem {
        InitItem { offset: 0, bit_field: None, is_reversed: false, value, repeats: List::EMPTY }
    }
}

/// `count` places, each `stride` bytes after the one before.
#[derive(Clone, Copy, Debug)]
pub struct Repeat {
    pub stride: u64,
    pub count: u64,
}
