//! All that is known while one function is lowered, and the questions about types that every part asks.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use weft_ir::outline::{Outline, Spelling, Spot};
use weft_ir::{self as ir, Block, Promises, Value};
use weft_pp::{Diagnostics, Interner};
use weft_target::Passing;

use super::alias::AliasTags;
use super::code::{Code, Exit};
use super::linking::ModuleBuilder;
use super::value::{Place, Shape};
use crate::options::Options;
use crate::tree::{Body, ExprId, GuardId};
use crate::types::{ArrayLength, LocalId, Type, TypeKind, Types};
use crate::unit::{GlobalId, LabelId, Unit};

/// The chance of what almost never happens.
pub const RARELY: Option<f32> = Some(0.0005);

/// What signed overflow does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overflow {
    Undefined,
    Wraps,
    Traps,
}

/// Where a `goto`, a `break` or a `continue` leads, and the innermost guard in force there.
#[derive(Clone, Copy)]
pub struct Destination {
    pub block: Block,
    pub guard: Option<GuardId>,
}

#[derive(Clone, Copy, Default)]
pub struct LabelState {
    pub block: PackedOption<Block>,
    /// For a case: its number among the successors of its switch, or zero before it has one.
    pub successor: u32,
    /// A computed goto may lead to it. None may lead into a statement expression from outside.
    pub is_computed_target: bool,
}

/// Where a condition leads.
#[derive(Clone, Copy)]
pub struct Outcomes {
    pub if_true: Exit,
    pub if_false: Exit,
    /// That it holds, if the program says.
    pub chance: Option<f32>,
}

impl Outcomes {
    pub fn new(if_true: impl Into<Exit>, if_false: impl Into<Exit>) -> Outcomes {
        Outcomes { if_true: if_true.into(), if_false: if_false.into(), chance: None }
    }
}

#[derive(Clone, Default)]
pub struct GuardState {
    /// The slot with the stack pointer that it puts back; none once `alloca` has been called in its scope.
    pub saved_stack: PackedOption<Value>,
    pub rung: Option<Block>,
    /// Where the jumps on the ladder go that pass no guard after this one.
    pub targets: Vec<Block>,
    /// A label whose address is taken lies in its scope.
    pub holds_computed_target: bool,
}

/// The instructions from one value on, up to the next stretch, in which one guard is the innermost.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub first_value: usize,
    pub innermost: Option<GuardId>,
}

/// See [`super::guards`].
#[derive(Default)]
pub struct Guards {
    /// Those in force, the innermost last.
    pub open: Vec<GuardId>,
    pub states: SecondaryMap<GuardId, GuardState>,
    /// Those that have saved the stack pointer since the last `alloca`.
    pub savers: Vec<GuardId>,
    /// By guard, the last one in its scope: they are numbered in the order of the source.
    pub last_inside: Vec<GuardId>,
    /// The slot that tells where a jump on the ladder is going.
    pub goal: Option<Value>,
    /// Where a return leaves the ladder, and the slots in which its results wait.
    pub shared_return: Option<(Block, Vec<(Value, ir::Type)>)>,
    /// In order, for [`super::unwinding`].
    pub stretches: Vec<Stretch>,
}

/// The state of the walk over statements.
#[derive(Default)]
pub struct Flow {
    pub labels: SecondaryMap<LabelId, LabelState>,
    pub on_break: Option<Destination>,
    pub on_continue: Option<Destination>,
    pub guards: Guards,
    /// The slots whose lifetimes end with the open scopes.
    pub scoped_slots: Vec<Value>,
    /// The block that all computed gotos go through.
    pub dispatch: Option<Block>,
    pub computed_gotos: u32,
    pub has_builtin_setjmp: bool,
    /// Found out when first asked.
    pub calls_returns_twice: Option<bool>,
    /// A named label has been passed, so a `goto` may come back and run a declaration again.
    pub may_come_back: bool,
    /// The labels so far that a computed goto may lead to.
    pub computed_targets: Vec<LabelId>,
}

pub struct Lowerer<'a> {
    pub unit: &'a Unit,
    pub types: &'a Types,
    pub body: &'a Body,
    pub names: &'a Interner,
    pub options: &'a Options,
    pub diagnostics: &'a mut Diagnostics,
    pub module: &'a mut ModuleBuilder,
    pub tags: &'a mut AliasTags,
    pub code: Code<'a>,
    pub overflow: Overflow,
    pub strict_aliasing: bool,
    pub result_type: Type,
    pub result: Passing,
    /// Where a result in memory goes.
    pub result_pointer: Option<Value>,
    /// The address of each variable that has been met. That of a variable-length array is in a slot at this address.
    pub locals: SecondaryMap<LocalId, PackedOption<Value>>,
    pub flow: Flow,
    /// The links of the chains that are being walked.
    pub chain: Vec<ExprId>,
    /// The right operands of `&&` and `||` that wait for their left ones, each with the block that it begins.
    pub waiting: Vec<(Block, ExprId, Outcomes)>,
    pub outline: Option<Outline>,
    /// The variables for the outline, which get their slots only when they are first used.
    pub unplaced_variables: Vec<(LocalId, Spelling, Option<Spot>)>,
}

impl Lowerer<'_> {
    #[inline]
    pub fn shape(&self, ty: Type) -> Shape {
        Shape::of(self.types, ty)
    }

    #[inline]
    pub fn scalar_type(&self, ty: Type) -> ir::Type {
        match self.shape(ty) {
            Shape::Scalar(scalar) => scalar,
            shape => panic!("{shape:?} is not a scalar"),
        }
    }

    #[inline]
    pub fn is_signed(&self, ty: Type) -> bool {
        self.types.integer(ty).is_some_and(|integer| integer.signed)
    }

    /// Zero for an incomplete type.
    pub fn size(&self, ty: Type) -> u64 {
        self.types.size(ty).unwrap_or(0)
    }

    pub fn has_varying_size(&self, ty: Type) -> bool {
        self.types.is_variably_modified(ty) && self.types.size(ty).is_none()
    }

    /// The size as an `i64`, of any type.
    pub fn size_value(&mut self, ty: Type) -> Value {
        let (element, length) = match self.types.kind(ty) {
            TypeKind::Array { element, length } if self.has_varying_size(ty) => (element, length),
            _ => {
                let size = self.size(ty);
                return self.code.int(ir::Type::I64, size as i64);
            }
        };
        let length = match length {
            ArrayLength::Variable(local) => {
                let place = self.local_place(local);
                self.load_scalar(place, Type::ULONG)
            }
            ArrayLength::Fixed(length) => self.code.int(ir::Type::I64, length as i64),
            ArrayLength::Unknown | ArrayLength::Unspecified => self.code.int(ir::Type::I64, 0),
        };
        let element = self.size_value(element);
        self.code.binary(ir::Op::Mul, length, element)
    }

    /// `promises`, unless overflow has a meaning.
    #[inline]
    pub fn unless_wrapping(&self, promises: Promises) -> Promises {
        if self.overflow == Overflow::Wraps { Promises::empty() } else { promises }
    }

    /// A fresh object that lasts as long as the function.
    pub fn temporary(&mut self, ty: Type) -> Place {
        let (size, align) = (self.size(ty), self.types.align(ty));
        let kind = self.slot_kind(ty);
        let slot = self.code.slots.push(ir::SlotData { kind, ..ir::SlotData::new(size, align) });
        Place::untyped(self.code.slot_address(slot, 0))
    }

    pub fn global_symbol(&mut self, global: GlobalId) -> ir::Symbol {
        self.module.global(self.unit, self.names, global)
    }

    /// Reports what cannot be compiled, at the current place.
    pub fn error(&mut self, message: impl Into<String>) {
        self.diagnostics.error(self.code.location, message);
    }
}
