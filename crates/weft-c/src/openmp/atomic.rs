//! `atomic`. Its statement is parsed as C, and then the access to the shared object is cut out of the tree.
//!
//! An object of up to eight aligned bytes is accessed with the atomic built-ins, and any other under libgomp's lock,
//! as GCC does it.

use super::builder::{Builder, Operand};
use super::canonical::as_written;
use super::clauses::Clauses;
use crate::builtin::{AtomicOp, Builtin};
use crate::tree::{BinaryOp, Expr, ExprId, ExprKind, StmtKind, UnaryOp};
use crate::types::{LocalId, Type, TypeKind};

const RELAXED: u8 = 0;
const ACQUIRE: u8 = 2;
const RELEASE: u8 = 3;
const ACQUIRE_RELEASE: u8 = 4;
const ORDERS: [(&str, u8); 5] =
    [("relaxed", RELAXED), ("acquire", ACQUIRE), ("release", RELEASE), ("acq_rel", ACQUIRE_RELEASE), ("seq_cst", 5)];

/// The compound assignments that one built-in does.
const SINGLE_OPERATIONS: [(AtomicOp, BinaryOp); 5] = [
    (AtomicOp::Add, BinaryOp::Add),
    (AtomicOp::Sub, BinaryOp::Sub),
    (AtomicOp::And, BinaryOp::And),
    (AtomicOp::Or, BinaryOp::Or),
    (AtomicOp::Xor, BinaryOp::Xor),
];

/// Two mentions of the object that nest deeper are taken to differ.
const DEEPEST_COMPARED: u32 = 64;

pub fn memory_order(clauses: &Clauses) -> Option<u8> {
    ORDERS.iter().find(|(name, _)| clauses.has(name)).map(|&(_, order)| order)
}

#[derive(Clone, Copy)]
enum Change {
    /// It is only read.
    None,
    /// `x = value`.
    Store(ExprId),
    /// The same where the old value is wanted.
    Exchange(ExprId),
    /// `x op= operand`, `x++` and their kin.
    Compound { op: BinaryOp, operand: ExprId, computation: Type },
    /// `x = x op operand` or `x = operand op x`: the value, and its nodes for `x` and for the operand.
    Formula { value: ExprId, old: ExprId, operand: ExprId },
}

#[derive(Clone, Copy)]
struct Access {
    object: ExprId,
    change: Change,
}

/// `v = x`, where `node` stands for the old or the new value of `x`.
#[derive(Clone, Copy)]
struct Capture {
    assignment: ExprId,
    node: ExprId,
    takes_old: bool,
}

/// The variables that hold the object's value before and after.
#[derive(Clone, Copy)]
struct Values {
    old: LocalId,
    new: LocalId,
}

impl Builder<'_, '_> {
    /// `expressions` are those of the statement, or of the two statements in the braces of a capture.
    pub fn atomic(&mut self, clauses: &Clauses, expressions: &[ExprId]) {
        let form = match *expressions {
            _ if expressions.iter().any(|&expression| self.type_of(expression).is_error()) => return,
            [first, second] => self.captured_in_block(first, second),
            [only] if clauses.has("read") => self.read(only),
            [only] if clauses.has("write") => self.write(only, Change::Store).map(|access| (access, None)),
            [only] if clauses.has("capture") => self.captured_update(only),
            [only] => self.update(only).map(|access| (access, None)),
            _ => None,
        };
        let Some((access, capture)) = form.filter(|(access, _)| self.check.core.class_of(access.object).is_scalar())
        else {
            return self.error("invalid form of '#pragma omp atomic'");
        };

        let values = self.perform(access, memory_order(clauses).unwrap_or(RELAXED));
        if let Some(capture) = capture {
            let value = if capture.takes_old { values.old } else { values.new };
            self.replace(capture.node, value);
            self.evaluate(capture.assignment);
        }
    }

    /// The node of the right side, if the expression is a plain assignment.
    fn assigned_node(&mut self, assignment: ExprId) -> Option<ExprId> {
        let ExprKind::Assign { value, .. } = self.body()[assignment].kind else { return None };
        Some(as_written(self.body(), value))
    }

    fn read(&mut self, assignment: ExprId) -> Option<(Access, Option<Capture>)> {
        let node = self.assigned_node(assignment)?;
        let ExprKind::Load(object) = self.body()[node].kind else { return None };
        Some((Access { object, change: Change::None }, Some(Capture { assignment, node, takes_old: true })))
    }

    fn write(&mut self, assignment: ExprId, change: fn(ExprId) -> Change) -> Option<Access> {
        let ExprKind::Assign { target, value } = self.body()[assignment].kind else { return None };
        Some(Access { object: target, change: change(value) })
    }

    fn update(&mut self, expression: ExprId) -> Option<Access> {
        if let ExprKind::Update { op, target, value, computation, .. } = self.body()[expression].kind {
            return Some(Access { object: target, change: Change::Compound { op, operand: value, computation } });
        }

        let ExprKind::Assign { target, value } = self.body()[expression].kind else { return None };
        let operation = as_written(self.body(), value);
        let (left, right) = match self.body()[operation].kind {
            ExprKind::Binary { left, right, .. } => (left, right),
            ExprKind::PointerAdd { pointer, index, .. } => (pointer, index),
            _ => return None,
        };
        for (own, operand) in [(left, right), (right, left)] {
            if let Some(old) = self.load_of(own, target) {
                return Some(Access { object: target, change: Change::Formula { value, old, operand } });
            }
        }
        None
    }

    /// The node that reads the object, if the value is no more than that.
    fn load_of(&self, value: ExprId, object: ExprId) -> Option<ExprId> {
        let core = &self.check.core;
        let node = as_written(&core.body, value);
        let ExprKind::Load(place) = core.body[node].kind else { return None };
        if core.body.are_alike(&core.unit.types, place, object, DEEPEST_COMPARED) { Some(node) } else { None }
    }

    /// `v = x++`, `v = x += 2` or `v = x = x + 2`.
    fn captured_update(&mut self, assignment: ExprId) -> Option<(Access, Option<Capture>)> {
        let node = self.assigned_node(assignment)?;
        let takes_old = matches!(self.body()[node].kind, ExprKind::Update { yields_old: true, .. });
        Some((self.update(node)?, Some(Capture { assignment, node, takes_old })))
    }

    /// `{ x += 2; v = x; }`, `{ v = x; x += 2; }` or `{ v = x; x = 2; }`.
    fn captured_in_block(&mut self, first: ExprId, second: ExprId) -> Option<(Access, Option<Capture>)> {
        if let Some(access) = self.update(first) {
            let value = self.assigned_node(second)?;
            let node = self.load_of(value, access.object)?;
            return Some((access, Some(Capture { assignment: second, node, takes_old: false })));
        }
        let access = self.update(second).or_else(|| self.write(second, Change::Exchange))?;
        let value = self.assigned_node(first)?;
        let node = self.load_of(value, access.object)?;
        Some((access, Some(Capture { assignment: first, node, takes_old: true })))
    }

    fn replace(&mut self, node: ExprId, operand: impl Operand) {
        let value = operand.value(self);
        let Expr { kind, flags, .. } = self.body()[value];
        let expr = self.body().expr_mut(node);
        expr.kind = kind;
        expr.flags = flags;
    }

    /// Evaluates a node here, so that it is evaluated once and outside the atomic step.
    fn hoist(&mut self, node: ExprId) {
        let Expr { kind, ty, loc, flags } = self.body()[node];
        let moved = self.body().node(kind, ty, loc, flags);
        let saved = self.save(moved);
        self.replace(node, saved);
    }

    fn perform(&mut self, access: Access, order: u8) -> Values {
        self.check.expressions().check_order_of_addressed(access.object, self.loc);
        match access.change {
            Change::None => {}
            Change::Store(operand)
            | Change::Exchange(operand)
            | Change::Compound { operand, .. }
            | Change::Formula { operand, .. } => self.hoist(operand),
        }
        let ty = self.type_of(access.object).unqualified();
        let values = Values { old: self.temporary(ty), new: self.temporary(ty) };
        let compute = |this: &mut Self| this.compute(access.change, values);
        let Some(word) = self.word_type(access.object) else {
            self.under_lock(access.object, values, !matches!(access.change, Change::None), compute);
            return values;
        };

        let pointer = self.address_as(access.object, word);
        let pointer = self.save(pointer);
        let [old, new] = [values.old, values.new].map(|local| self.as_word(local, word));
        if let Change::None = access.change {
            let order = self.order(if order == ACQUIRE_RELEASE { ACQUIRE } else { order });
            self.store_result(old, Builtin::AtomicLoad, &[pointer, order]);
        } else if let Change::Store(_) = access.change {
            compute(self);
            let arguments =
                [pointer, new.value(self), self.order(if order == ACQUIRE_RELEASE { RELEASE } else { order })];
            let store = self.check.core.body.operation(Builtin::AtomicStore, &arguments, Type::VOID, self.loc);
            self.evaluate(store);
        } else if let Change::Exchange(_) = access.change {
            compute(self);
            let arguments = [pointer, new.value(self), self.order(order)];
            self.store_result(old, Builtin::AtomicExchange, &arguments);
        } else if let Some((op, operand)) = self.single_operation(access.change, ty) {
            let arguments = [pointer, self.convert(operand, word), self.order(order)];
            self.store_result(old, Builtin::AtomicFetchOp(op), &arguments);
            let result = self.wrapping(op, old, operand);
            self.store(new, result);
        } else {
            self.until_exchanged(pointer, word, values, order, compute);
        }
        values
    }

    /// Replaces the value of an object with what `write` makes of it.
    pub fn update_atomically(&mut self, object: ExprId, write: impl FnOnce(&mut Self, ExprId) -> ExprId) {
        let ty = self.type_of(object).unqualified();
        let values = Values { old: self.temporary(ty), new: self.temporary(ty) };
        let compute = |this: &mut Self| {
            let old = values.old.value(this);
            let new = write(this, old);
            this.set(values.new, new);
        };
        let Some(word) = self.word_type(object) else { return self.under_lock(object, values, true, compute) };
        let pointer = self.address_as(object, word);
        self.until_exchanged(pointer, word, values, RELAXED, compute);
    }

    fn compute(&mut self, change: Change, values: Values) {
        match change {
            Change::None => {}
            Change::Store(value) | Change::Exchange(value) => self.set(values.new, value),
            Change::Compound { op, operand, computation } => {
                self.set(values.new, values.old);
                let target = self.place(values.new);
                let update = ExprKind::Update { op, target, value: operand, computation, yields_old: false };
                let update = self.check.core.body.effect(update, self.type_of(target), self.loc, &[]);
                self.evaluate(update);
            }
            Change::Formula { value, old, .. } => {
                self.replace(old, values.old);
                self.set(values.new, value);
            }
        }
    }

    /// The integer as which an object can be accessed without a lock.
    fn word_type(&mut self, object: ExprId) -> Option<Type> {
        let core = &mut self.check.core;
        let types = &mut core.unit.types;
        let ty = core.body.type_of(object);
        let size = types.size(ty).filter(|&size| size <= 8 && u64::from(types.natural_align(ty)) >= size)?;
        if core.body.bit_field_of(object, types).is_some() {
            return None;
        }
        let integer = types.integer_of_size(size, false)?;
        Some(types.aliasing(integer))
    }

    fn as_word(&mut self, local: LocalId, word: Type) -> ExprId {
        let place = self.place(local);
        self.viewed_as(place, word)
    }

    fn order(&mut self, order: u8) -> ExprId {
        self.constant(order.into(), Type::INT)
    }

    fn store_result(&mut self, place: ExprId, builtin: Builtin, arguments: &[ExprId]) {
        let result = self.check.core.body.operation(builtin, arguments, self.type_of(place), self.loc);
        self.store(place, result);
    }

    fn single_operation(&mut self, change: Change, ty: Type) -> Option<(AtomicOp, ExprId)> {
        let Change::Compound { op, operand, computation } = change else { return None };
        if !matches!(self.types().kind(ty), TypeKind::Int(_)) || self.types().integer(computation).is_none() {
            return None;
        }
        let (op, _) = SINGLE_OPERATIONS.into_iter().find(|&(_, binary)| binary == op)?;
        Some((op, operand))
    }

    fn wrapping(&mut self, op: AtomicOp, left: ExprId, right: ExprId) -> ExprId {
        let (_, binary) = SINGLE_OPERATIONS.into_iter().find(|&(atomic, _)| atomic == op).expect("it is in the table");
        let left = self.convert(left, Type::ULONG);
        self.binary(binary, left, right)
    }

    /// `old = *pointer; do compute; while (!compare_exchange(pointer, &old, new));`
    fn until_exchanged(
        &mut self,
        pointer: ExprId,
        word: Type,
        values: Values,
        order: u8,
        compute: impl FnOnce(&mut Self),
    ) {
        let old = self.as_word(values.old, word);
        let relaxed = self.order(RELAXED);
        self.store_result(old, Builtin::AtomicLoad, &[pointer, relaxed]);

        let body = self.block(compute);
        let expected = self.address_as(old, word);
        let desired = self.as_word(values.new, word).value(self);
        let arguments = [pointer, expected, desired, self.constant(0, Type::BOOL), self.order(order), relaxed];
        let body_of_function = &mut self.check.core.body;
        let exchange = body_of_function.operation(Builtin::AtomicCompareExchange, &arguments, Type::BOOL, self.loc);
        let negation = ExprKind::Unary { op: UnaryOp::Not, operand: exchange };
        let condition = body_of_function.parent(negation, Type::INT, self.loc, [exchange]);
        self.emit(StmtKind::DoWhile { body, condition, unroll: None });
    }

    fn under_lock(&mut self, object: ExprId, values: Values, is_stored: bool, compute: impl FnOnce(&mut Self)) {
        let object = self.located(object);
        self.run("GOMP_atomic_start", &[]);
        self.set(values.old, object);
        if is_stored {
            compute(self);
            // A bit-field cuts the value.
            let stored = self.assignment(object, values.new);
            self.set(values.new, stored);
        }
        self.run("GOMP_atomic_end", &[]);
    }

    /// The same place, once whatever finds it has been evaluated.
    fn located(&mut self, place: ExprId) -> ExprId {
        let Expr { kind, ty, loc, .. } = self.body()[place];
        if let ExprKind::Member { base, field } = kind {
            let base = self.located(base);
            return self.body().leaf(ExprKind::Member { base, field }, ty, loc);
        }
        let address = self.address_as(place, ty);
        let address = self.save(address);
        self.at(address, ty)
    }
}
