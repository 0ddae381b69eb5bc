//! Writing statements that no source has. They are not checked, and draw no warnings.

use weft_base::Loc;

use super::clauses::Object;
use super::state::State;
use crate::check::Checker;
use crate::tree::{BinaryOp, Body, CompareOp, ExprFlags, ExprId, ExprKind, GuardAction, LocalFlags, StmtId, StmtKind};
use crate::types::{ArrayLength, LocalId, Type, Types};
use crate::unit::GlobalFlags;

/// Appends to the innermost open block.
pub struct Builder<'c, 'a> {
    pub check: &'c mut Checker<'a>,
    pub state: &'c mut State,
    /// Of all that it makes.
    pub loc: Loc,
}

/// What stands for a value: an expression, a variable, or an `unsigned long` constant.
pub trait Operand: Copy {
    fn value(self, builder: &mut Builder<'_, '_>) -> ExprId;
}

impl Operand for ExprId {
    fn value(self, builder: &mut Builder<'_, '_>) -> ExprId {
        builder.check.expressions().value(self)
    }
}

impl Operand for LocalId {
    fn value(self, builder: &mut Builder<'_, '_>) -> ExprId {
        builder.check.core.body.local_value(self, builder.loc)
    }
}

impl Operand for u64 {
    fn value(self, builder: &mut Builder<'_, '_>) -> ExprId {
        builder.constant(self.into(), Type::ULONG)
    }
}

/// Expressions.
impl Builder<'_, '_> {
    pub fn body(&mut self) -> &mut Body {
        &mut self.check.core.body
    }

    pub fn types(&mut self) -> &mut Types {
        &mut self.check.core.unit.types
    }

    pub fn type_of(&self, id: ExprId) -> Type {
        self.check.core.body.type_of(id)
    }

    pub fn constant(&mut self, bits: u128, ty: Type) -> ExprId {
        self.check.core.body.constant(bits, ty, self.loc)
    }

    pub fn null(&mut self) -> ExprId {
        self.constant(0, Type::VOID_POINTER)
    }

    fn node<const N: usize>(&mut self, kind: ExprKind, ty: Type, operands: [ExprId; N]) -> ExprId {
        self.check.core.body.parent(kind, ty, self.loc, operands)
    }

    pub fn convert(&mut self, operand: impl Operand, to: Type) -> ExprId {
        let value = operand.value(self);
        self.check.expressions().convert(value, to.unqualified())
    }

    /// In the type of the left operand, which must be a promoted one.
    pub fn binary(&mut self, op: BinaryOp, left: impl Operand, right: impl Operand) -> ExprId {
        let left = left.value(self);
        let ty = self.type_of(left);
        let right = self.convert(right, ty);
        self.node(ExprKind::Binary { op, left, right }, ty, [left, right])
    }

    pub fn compare(&mut self, op: CompareOp, left: impl Operand, right: impl Operand) -> ExprId {
        let left = left.value(self);
        let ty = self.check.core.unit.types.promoted(self.type_of(left));
        let left = self.convert(left, ty);
        let right = self.convert(right, ty);
        self.node(ExprKind::Compare { op, left, right }, Type::INT, [left, right])
    }

    pub fn both(&mut self, left: ExprId, right: ExprId) -> ExprId {
        self.node(ExprKind::Logical { is_and: true, left, right }, Type::INT, [left, right])
    }

    pub fn either(&mut self, left: ExprId, right: ExprId) -> ExprId {
        self.node(ExprKind::Logical { is_and: false, left, right }, Type::INT, [left, right])
    }

    pub fn choose(&mut self, condition: ExprId, then: impl Operand, otherwise: impl Operand) -> ExprId {
        let then = then.value(self);
        let ty = self.type_of(then);
        let otherwise = self.convert(otherwise, ty);
        self.node(ExprKind::Conditional { condition, then, otherwise }, ty, [condition, then, otherwise])
    }

    pub fn minimum(&mut self, left: impl Operand, right: impl Operand) -> ExprId {
        let is_less = self.compare(CompareOp::Lt, left, right);
        self.choose(is_less, left, right)
    }

    /// A pointer that is so many elements further on.
    pub fn advanced(&mut self, pointer: impl Operand, elements: impl Operand) -> ExprId {
        let pointer = pointer.value(self);
        let index = self.convert(elements, Type::LONG);
        self.node(ExprKind::PointerAdd { pointer, index, subtract: false }, self.type_of(pointer), [pointer, index])
    }

    pub fn size_of(&mut self, ty: Type) -> ExprId {
        match self.types().size(ty) {
            Some(size) => size.value(self),
            None => self.node(ExprKind::SizeOf(ty), Type::ULONG, []),
        }
    }

    /// Calls a function of libgomp, whose parameters have the types of the arguments.
    pub fn call(&mut self, name: &str, result: Type, arguments: &[ExprId]) -> ExprId {
        let parameters: Vec<Type> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let function = self.check.library().support_function(name, result, &parameters, self.loc);
        self.call_function(function, result, arguments)
    }

    pub fn call_function(&mut self, function: ExprId, result: Type, arguments: &[ExprId]) -> ExprId {
        if let ExprKind::Global(global) = self.body()[function].kind {
            self.check.core.unit.globals[global].flags |= GlobalFlags::NOTHROW;
        }
        let callee = function.value(self);
        let arguments = self.body().expr_lists.add(arguments.iter().copied());
        self.check.core.body.node(ExprKind::Call { callee, arguments }, result, self.loc, ExprFlags::EFFECTS)
    }
}

/// Places.
impl Builder<'_, '_> {
    pub fn temporary(&mut self, ty: Type) -> LocalId {
        self.check.core.body.new_local(None, ty, self.loc, LocalFlags::empty())
    }

    pub fn place(&mut self, local: LocalId) -> ExprId {
        self.check.core.body.local_place(local, self.loc)
    }

    pub fn object(&mut self, object: Object) -> ExprId {
        match object {
            Object::Local(local) => self.place(local),
            Object::Global(global) => self.check.core.global_place(global, self.loc),
        }
    }

    pub fn object_type(&self, object: Object) -> Type {
        match object {
            Object::Local(local) => self.check.core.body[local].ty,
            Object::Global(global) => self.check.core.unit.globals[global].ty,
        }
    }

    /// As a pointer to `pointee`. Even a `register` variable has one here.
    pub fn address_as(&mut self, place: ExprId, pointee: Type) -> ExprId {
        let body = self.body();
        if let ExprKind::Local(local) = body[body.whole_object(place)].kind {
            body.locals[local].flags -= LocalFlags::REGISTER;
        }
        let own_type = self.type_of(place);
        if !self.types().address_space(own_type).is_empty() {
            self.error("an object in a named address space is not supported by this OpenMP construct");
        }
        let address = self.check.expressions().address_as(place, own_type, self.loc);
        let ty = self.types().pointer(pointee);
        self.convert(address, ty)
    }

    pub fn address(&mut self, place: ExprId) -> ExprId {
        self.address_as(place, Type::VOID)
    }

    pub fn address_of_local(&mut self, local: LocalId) -> ExprId {
        let place = self.place(local);
        self.address(place)
    }

    /// The object of this type at an address.
    pub fn at(&mut self, address: impl Operand, ty: Type) -> ExprId {
        let pointer_type = self.types().pointer(ty);
        let pointer = self.convert(address, pointer_type);
        self.node(ExprKind::Deref(pointer), ty, [pointer])
    }

    /// An element of the array of this type that begins at an address.
    pub fn element(&mut self, address: impl Operand, ty: Type, index: impl Operand) -> ExprId {
        let pointer_type = self.types().pointer(ty);
        let first = self.convert(address, pointer_type);
        let pointer = self.advanced(first, index);
        self.at(pointer, ty)
    }

    /// The address of a new array that holds these values.
    pub fn array_of(&mut self, ty: Type, values: &[ExprId]) -> ExprId {
        let array_type = self.types().array(ty, ArrayLength::Fixed(values.len() as u64));
        let array = self.temporary(array_type);
        let address = self.address_of_local(array);
        for (index, &value) in (0u64..).zip(values) {
            let element = self.element(address, ty, index);
            self.store(element, value);
        }
        address
    }
}

/// Statements.
impl Builder<'_, '_> {
    pub fn emit(&mut self, kind: StmtKind) {
        self.check.statements().emit(kind, self.loc);
    }

    pub fn append(&mut self, statement: StmtId) {
        self.check.flow.blocks.push(statement);
    }

    pub fn evaluate(&mut self, value: ExprId) {
        self.emit(StmtKind::Expr(value));
    }

    /// Calls a function of libgomp that has no result.
    pub fn run(&mut self, name: &str, arguments: &[ExprId]) {
        let call = self.call(name, Type::VOID, arguments);
        self.evaluate(call);
    }

    pub fn assignment(&mut self, target: ExprId, operand: impl Operand) -> ExprId {
        let ty = self.type_of(target).unqualified();
        let value = self.convert(operand, ty);
        self.check.core.body.effect(ExprKind::Assign { target, value }, ty, self.loc, &[target, value])
    }

    pub fn store(&mut self, target: ExprId, operand: impl Operand) {
        let assignment = self.assignment(target, operand);
        self.evaluate(assignment);
    }

    pub fn set(&mut self, local: LocalId, operand: impl Operand) {
        let target = self.place(local);
        self.store(target, operand);
    }

    /// The expression that adds to an `unsigned long` variable.
    pub fn increment(&mut self, local: LocalId, amount: impl Operand) -> ExprId {
        let target = self.place(local);
        let sum = self.binary(BinaryOp::Add, local, amount);
        self.assignment(target, sum)
    }

    /// Copies one place to another of the same type, which may be an array, and need not have a value yet.
    pub fn copy(&mut self, target: ExprId, source: ExprId) {
        let mut ty = self.type_of(target).unqualified();
        if self.types().is_bool(ty) {
            // A sanitizer would check the value.
            ty = Type::UCHAR;
        }
        let [target, source] = [target, source].map(|place| self.viewed_as(place, ty));
        let value = self.node(ExprKind::Load(source), ty, [source]);
        let assignment = self.check.core.body.effect(ExprKind::Assign { target, value }, ty, self.loc, &[]);
        self.evaluate(assignment);
    }

    /// The same place with another type of the same size.
    pub fn viewed_as(&mut self, place: ExprId, ty: Type) -> ExprId {
        let kind = self.body()[place].kind;
        self.node(kind, ty, [place])
    }

    /// A new variable that holds the value.
    pub fn variable(&mut self, operand: impl Operand) -> LocalId {
        let value = operand.value(self);
        let local = self.temporary(self.type_of(value));
        self.set(local, value);
        local
    }

    /// Evaluates a value here, and gives an expression for it that may be used any number of times.
    pub fn save(&mut self, operand: impl Operand) -> ExprId {
        let value = operand.value(self);
        if self.body().bits_of(value).is_some() || self.type_of(value).is_error() {
            return value;
        }
        self.variable(value).value(self)
    }

    pub fn save_binary(&mut self, op: BinaryOp, left: impl Operand, right: impl Operand) -> ExprId {
        let result = self.binary(op, left, right);
        self.save(result)
    }

    pub fn declare(&mut self, local: LocalId) {
        let core = &self.check.core;
        if core.unit.types.has_variable_size(core.body[local].ty) {
            self.restore_stack_after_block();
        }
        self.emit(StmtKind::Declare { local, initializer: None });
    }

    pub fn restore_stack_after_block(&mut self) {
        self.check.flow.blocks.add_guard(&mut self.check.core.body, GuardAction::RestoreStack, self.loc);
    }

    /// What `write` appends, as one statement.
    pub fn block(&mut self, write: impl FnOnce(&mut Self)) -> StmtId {
        let block = self.check.statements().open_block();
        write(self);
        self.check.statements().close_block(block, self.loc)
    }

    pub fn when(&mut self, condition: ExprId, write: impl FnOnce(&mut Self)) {
        let then = self.block(write);
        self.emit(StmtKind::If { condition, then, otherwise: None });
    }

    pub fn repeat(&mut self, condition: ExprId, step: Option<ExprId>, write: impl FnOnce(&mut Self)) {
        let body = self.block(write);
        self.emit(StmtKind::Loop { condition: Some(condition), step, body, unroll: None });
    }

    /// A loop whose index goes from zero up to just before `count`.
    pub fn count_up_to(&mut self, count: ExprId, write: impl FnOnce(&mut Self, LocalId)) {
        let index = self.variable(0);
        let has_more = self.compare(CompareOp::Lt, index, count);
        let step = self.increment(index, 1);
        self.repeat(has_more, Some(step), |this| write(this, index));
    }

    pub fn error(&mut self, message: impl Into<String>) {
        self.check.core.error(self.loc, message);
    }
}
