//! The walk over expressions: for a value, for a place to fill, or for effects alone.

use weft_ir::{FunctionFlags, Op, Value};

use super::context::{Lowerer, Outcomes};
use super::value::{Fate, Place, Rvalue, Shape, Update};
use crate::tree::{BinaryOp, Expr, ExprFlags, ExprId, ExprKind, LocalFlags, UnaryOp};
use crate::types::{LocalId, Type, TypeKind};

impl Lowerer<'_> {
    #[inline]
    pub(super) fn scalar(&mut self, id: ExprId) -> Value {
        self.value(id).scalar()
    }

    pub(super) fn value(&mut self, id: ExprId) -> Rvalue {
        let floor = self.chain.len();
        let mut first = id;
        let mut value = loop {
            let expr = &self.body[first];
            match expr.kind.first_operand() {
                Some(_) if matches!(expr.kind, ExprKind::Logical { .. } | ExprKind::Comma { .. }) => {}
                Some(_) if self.types.kind(expr.ty) == TypeKind::Void => {}
                Some(operand) => {
                    self.chain.push(first);
                    first = operand;
                    continue;
                }
                None => {}
            }
            break self.chain_start(first, expr);
        };
        while self.chain.len() > floor {
            let link = self.chain.pop().expect("a link above the floor");
            value = self.chain_link(&self.body[link], value);
        }
        value
    }

    /// Finishes an operation whose first operand has been evaluated.
    fn chain_link(&mut self, expr: &Expr, first: Rvalue) -> Rvalue {
        match expr.kind {
            ExprKind::Convert(operand) => {
                self.code.location = expr.loc;
                self.convert(first, self.body[operand].ty, expr.ty)
            }
            ExprKind::Binary { op, right, .. } => {
                let second = self.value(right);
                self.code.location = expr.loc;
                self.binary(op, expr.ty, first, second, self.body[right].ty)
            }
            ExprKind::Compare { op, left, right } => {
                let second = self.value(right);
                self.code.location = expr.loc;
                if let TypeKind::Vector { .. } = self.types.kind(expr.ty) {
                    return self.compare_vectors(op, self.body[left].ty, first, second, expr.ty);
                }
                let holds = self.compare(op, self.body[left].ty, first, second);
                self.truth_as(holds, expr.ty).into()
            }
            ExprKind::PointerAdd { index, subtract, .. } => {
                let index = self.scalar(index);
                self.code.location = expr.loc;
                self.pointer_add(first.scalar(), index, expr.ty, subtract).into()
            }
            ExprKind::PointerDifference { left, right } => {
                let second = self.scalar(right);
                self.code.location = expr.loc;
                self.pointer_difference(first.scalar(), second, self.body[left].ty).into()
            }
            kind => unreachable!("{kind:?} is no link of a chain"),
        }
    }

    fn chain_start(&mut self, id: ExprId, expr: &Expr) -> Rvalue {
        match expr.kind {
            ExprKind::Constant(bits) => {
                let ty = self.scalar_type(expr.ty);
                self.code.constant(ty, bits.get()).into()
            }
            ExprKind::Load(object) => self.read(expr, object),
            ExprKind::AddressOf(object) if self.marks_members() => self.marked_address(id, object).into(),
            ExprKind::AddressOf(object) => self.plain_address(object).into(),
            ExprKind::LabelAddress(label) => {
                let symbol = self.module.label(self.body.function, label);
                self.code.address(symbol, 0).into()
            }
            ExprKind::SizeOf(ty) => self.size_value(ty).into(),
            ExprKind::Reinterpret(operand) => {
                let value = self.value(operand);
                self.reinterpret(value, self.body[operand].ty, expr.ty)
            }
            ExprKind::Splat(operand) => {
                let lane = self.scalar(operand);
                self.splat(expr.ty, lane)
            }
            ExprKind::Complex { real, imaginary } => Rvalue::Complex(self.scalar(real), self.scalar(imaginary)),
            ExprKind::Unary { op: UnaryOp::Not, .. } | ExprKind::Logical { .. } => {
                let holds = self.truth(id);
                self.truth_as(holds, expr.ty).into()
            }
            ExprKind::Unary { op, operand } => {
                let value = self.value(operand);
                self.code.location = expr.loc;
                self.unary(op, expr.ty, value)
            }
            ExprKind::Assign { target, value } => self.assign(expr, target, value),
            ExprKind::Update { .. } => self.update(expr, true),
            ExprKind::Conditional { .. } => self.conditional(id),
            ExprKind::Comma { left, right } => {
                self.effects(left);
                self.value(right)
            }
            ExprKind::Convert(operand) => {
                self.effects(operand);
                Rvalue::Void
            }
            ExprKind::Call { callee, arguments } => self.call(expr, callee, &self.body[arguments], Fate::Used),
            ExprKind::Builtin { builtin, arguments } => self.builtin(expr, builtin, &self.body[arguments]),
            ExprKind::Statements { body, value } => self.statement_expression(body, value),
            kind => panic!("{kind:?} is not a value"),
        }
    }

    #[inline]
    fn read(&mut self, expr: &Expr, object: ExprId) -> Rvalue {
        // A cast to another name of the type changes the type of `expr`, but the object's decides what it may alias.
        let Expr { kind, ty, .. } = self.body[object];
        // `(int){0}` is as plainly constant as `0`.
        if let ExprKind::CompoundLiteral { initializer, .. } = kind
            && let [only] = self.body[self.body[initializer].items]
            && self.types.class(ty).is_scalar()
            && !ty.is_volatile()
        {
            return self.value(only.value);
        }
        if let ExprKind::CompoundLiteral { initializer, .. } = kind
            && !ty.is_volatile()
            && let Some(vector) = self.vector_of_items(ty, &self.body[self.body[initializer].items])
        {
            return vector;
        }
        let place = self.place(object);
        self.code.location = expr.loc;
        if ty.is_atomic() {
            return self.load_atomically(place, expr.ty);
        }
        if let ExprKind::Local(local) = kind
            && self.body[local].register.is_some()
            && self.refresh_register_variable(local)
        {
            return self.load(place, ty);
        }
        let value = if self.is_aligned_vector(object) { self.load_aligned(place, ty) } else { self.load(place, ty) };
        self.outline_read(object, value);
        value
    }

    pub(super) fn plain_address(&mut self, object: ExprId) -> Value {
        let first = self.demands_so_far();
        let place = self.place(object);
        self.outline_address(first);
        self.address(place)
    }

    /// Evaluates an expression whose value is not used.
    pub(super) fn effects(&mut self, mut id: ExprId) {
        let floor = self.chain.len();
        loop {
            let expr = &self.body[id];
            let may_matter = expr.flags.intersects(ExprFlags::EFFECTS | ExprFlags::STATEMENTS)
                || self.code.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS);
            match expr.kind {
                _ if !may_matter || !self.code.is_reachable() => {}
                ExprKind::Comma { left, right } => {
                    self.chain.push(right);
                    id = left;
                    continue;
                }
                ExprKind::Convert(operand) => {
                    id = operand;
                    continue;
                }
                ExprKind::Logical { .. } => self.logical_effects(id),
                ExprKind::Conditional { .. } => self.each_arm(id, |this, arm| this.effects(arm)),
                ExprKind::Assign { target, value } => self.assign_and_forget(expr, target, value),
                ExprKind::Update { .. } => _ = self.update(expr, false),
                ExprKind::Call { callee, arguments } => {
                    _ = self.call(expr, callee, &self.body[arguments], Fate::Dropped)
                }
                kind if kind.is_place() => _ = self.place(id),
                _ => _ = self.value(id),
            }
            if self.chain.len() == floor {
                return;
            }
            id = self.chain.pop().expect("a link above the floor");
        }
    }

    fn logical_effects(&mut self, id: ExprId) {
        let ExprKind::Logical { is_and, left, right } = self.body[id].kind else { unreachable!("a logical operator") };
        let (rest, end) = (self.code.add_block(), self.code.add_block());
        self.branch(left, if is_and { Outcomes::new(rest, end) } else { Outcomes::new(end, rest) });
        self.code.enter(rest);
        self.effects(right);
        self.code.enter(end);
    }

    /// Stores a value in an object that nothing else can see until then, so a call may build it there.
    pub(super) fn evaluate_into(&mut self, id: ExprId, place: Place) {
        let expr = &self.body[id];
        match expr.kind {
            _ if self.shape(expr.ty) != Shape::Memory || place.volatile => {}
            ExprKind::Call { callee, arguments } => {
                self.call(expr, callee, &self.body[arguments], Fate::StoredIn(place));
                return;
            }
            ExprKind::Conditional { .. } => return self.each_arm(id, |this, arm| this.evaluate_into(arm, place)),
            _ => {}
        }
        let value = self.value(id);
        self.store(place, expr.ty, value);
    }

    /// Runs `lower_arm` on each arm of `a ? b : c ? d : e` where it is chosen, and joins those that do not jump away.
    fn each_arm(&mut self, mut id: ExprId, mut lower_arm: impl FnMut(&mut Self, ExprId)) {
        let end = self.code.add_block();
        while let ExprKind::Conditional { condition, then, otherwise } = self.body[id].kind {
            let (chosen, rest) = (self.code.add_block(), self.code.add_block());
            self.branch(condition, Outcomes::new(chosen, rest));
            self.code.enter(chosen);
            if self.code.is_reachable() {
                lower_arm(self, then);
            }
            self.code.jump(end, &[]);
            self.code.enter(rest);
            id = otherwise;
        }
        if self.code.is_reachable() {
            lower_arm(self, id);
        }
        self.code.enter(end);
    }

    fn conditional(&mut self, id: ExprId) -> Rvalue {
        let ty = self.body[id].ty;
        match self.shape(ty) {
            Shape::Void => {
                self.each_arm(id, |this, arm| this.effects(arm));
                Rvalue::Void
            }
            Shape::Scalar(scalar) => {
                let join = self.code.add_block();
                self.each_arm(id, |this, arm| {
                    let value = this.scalar(arm);
                    this.code.jump(join, &[value]);
                });
                self.code.enter_with(join, [scalar])[0].into()
            }
            Shape::Complex(_) | Shape::Memory => {
                let place = self.temporary(ty);
                self.each_arm(id, |this, arm| this.evaluate_into(arm, place));
                self.load(place, ty)
            }
        }
    }

    fn assign(&mut self, expr: &Expr, target: ExprId, value: ExprId) -> Rvalue {
        let value = self.value(value);
        let value = self.snapshot(value, expr.ty);
        let place = self.store_in_target(expr, target, value);
        self.as_stored(place, value)
    }

    fn assign_and_forget(&mut self, expr: &Expr, target: ExprId, value: ExprId) {
        if matches!(self.body[value].kind, ExprKind::Call { .. })
            && let Some(local) = self.private_variable(target)
            && self.may_build_in(local, 0, value)
        {
            let place = self.place(target);
            return self.evaluate_into(value, place);
        }
        let value = self.value(value);
        self.store_in_target(expr, target, value);
    }

    /// The variable that this place is, if no other function can reach it.
    fn private_variable(&self, place: ExprId) -> Option<LocalId> {
        let Expr { kind: ExprKind::Local(local), ty, .. } = self.body[place] else { return None };
        let is_shared = self.body[local].flags.contains(LocalFlags::ADDRESS_TAKEN) || ty.is_atomic();
        if is_shared { None } else { Some(local) }
    }

    fn store_in_target(&mut self, expr: &Expr, target: ExprId, value: Rvalue) -> Place {
        let (place, ty) = (self.place(target), self.body[target].ty);
        self.code.location = expr.loc;
        if ty.is_atomic() {
            self.store_atomically(place, ty, value);
        } else {
            self.store(place, ty, value);
            self.outline_write(target);
        }
        place
    }

    fn as_stored(&mut self, place: Place, value: Rvalue) -> Rvalue {
        place.bit_field.map_or(value, |field| self.cut_to_bit_field(field, value.scalar()).into())
    }

    fn update(&mut self, expr: &Expr, is_used: bool) -> Rvalue {
        let ExprKind::Update { op, target, value, computation, yields_old } = expr.kind else {
            unreachable!("a compound assignment")
        };
        let ty = self.body[target].ty;
        let update = Update { op, ty, computation, operand: self.value(value), operand_type: self.body[value].ty };
        let place = self.place(target);
        self.code.location = expr.loc;
        if ty.is_atomic() {
            return self.update_atomically(place, update, yields_old);
        }
        let mut old = self.load(place, ty);
        self.outline_read(target, old);
        if is_used && yields_old {
            old = self.snapshot(old, ty);
        }
        let new = self.apply(update, old);
        self.store(place, ty, new);
        self.outline_write(target);
        if yields_old || !is_used { old } else { self.as_stored(place, new) }
    }

    /// What a compound assignment makes of its target's value.
    pub(super) fn apply(&mut self, update: Update, old: Rvalue) -> Rvalue {
        let Update { op, ty, computation, operand, operand_type } = update;
        if self.types.pointee(ty).is_some() {
            return self.pointer_add(old.scalar(), operand.scalar(), ty, op == BinaryOp::Sub).into();
        }
        // A real operand stays real beside a complex floating one: an imaginary zero would change signs and infinities.
        let as_operand = match self.types.kind(computation) {
            TypeKind::Complex(part) if self.types.float(part).is_some() && matches!(old, Rvalue::Scalar(_)) => part,
            _ => computation,
        };
        let left = self.convert(old, ty, as_operand);
        let result = self.binary(op, computation, left, operand, operand_type);
        self.convert(result, computation, ty)
    }

    /// An `i1` as a number of an integer type.
    pub(super) fn truth_as(&mut self, holds: Value, ty: Type) -> Value {
        let ty = self.scalar_type(ty);
        self.code.convert(Op::ZExt, ty, holds)
    }
}
