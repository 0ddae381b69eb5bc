//! The walk over expressions: for a value, for a place to fill, or for effects alone.

use weft_base::Loc;
use weft_ir::{Sanitizers, Value};

use super::lowerer::{Lowerer, Outcomes};
use super::references::Purpose;
use crate::lower::emit::{atomic, operators, register_variables, vector, wide};
use crate::lower::value::{Place, ResultUse, Rvalue, Shape, Update};
use crate::tree::{BinaryOp, Expr, ExprFlags, ExprId, ExprKind, InitializerId, LocalFlags, UnaryOp};
use crate::types::{FieldId, LocalId, Type, TypeKind};

/// How deep an expression that is not used is searched for something to check.
const DEEPEST_UNUSED_CHECK: u32 = 8;

impl Lowerer<'_> {
    #[inline]
    pub(super) fn scalar(&mut self, id: ExprId) -> Value {
        self.value(id).scalar()
    }

    /// Goes down the chain of first operands, as in `((a + b) + c) + d`, and then does its *links* from the inside out.
    pub(super) fn value(&mut self, id: ExprId) -> Rvalue {
        let floor = self.chain.len();
        let mut start = id;
        while let Some(operand) = self.operand_of_link(&self.body[start]) {
            self.chain.push(start);
            start = operand;
        }

        let mut value = match self.innermost_operator(floor) {
            Some(operator) => self.operand_at(start, operator, |this, id| this.chain_start(id, &this.body[id])),
            None => self.chain_start(start, &self.body[start]),
        };
        while self.chain.len() > floor {
            let link = self.chain.pop().expect("a link above the floor");
            value = self.chain_link(&self.body[link], value);
        }
        value
    }

    /// The place of the operator that uses the start of the chain, if a report may need it.
    #[inline]
    fn innermost_operator(&self, floor: usize) -> Option<Loc> {
        if !self.emit.sanitizes(Sanitizers::BOOL) {
            return None;
        }
        let mut links = self.chain[floor..].iter().rev().map(|&link| &self.body[link]);
        links.find(|link| !matches!(link.kind, ExprKind::Convert(_))).map(|link| link.loc)
    }

    /// The first operand of an expression that begins by computing that operand's value.
    #[inline]
    fn operand_of_link(&self, expr: &Expr) -> Option<ExprId> {
        let operand = expr.kind.first_operand()?;
        let needs_no_value = matches!(expr.kind, ExprKind::Logical { .. } | ExprKind::Comma { .. })
            || self.types.kind(expr.ty) == TypeKind::Void;
        if needs_no_value { None } else { Some(operand) }
    }

    /// Finishes an operation whose first operand has been evaluated.
    fn chain_link(&mut self, expr: &Expr, first: Rvalue) -> Rvalue {
        match expr.kind {
            ExprKind::Convert(operand) => {
                self.emit.code.location = expr.loc;
                operators::convert(&mut self.emit, first, self.body[operand].ty, expr.ty)
            }
            ExprKind::Binary { op, right, .. } => {
                let second = self.operand_at(right, expr.loc, Self::value);
                self.emit.code.location = expr.loc;
                operators::binary(&mut self.emit, op, expr.ty, first, second, self.body[right].ty)
            }
            ExprKind::Compare { op, left, right } => {
                let second = self.operand_at(right, expr.loc, Self::value);
                self.emit.code.location = expr.loc;
                let ty = self.body[left].ty;
                if self.source.is_vector(expr.ty) {
                    return vector::compare(&mut self.emit, op, ty, first, second, expr.ty);
                }
                self.check_pointer_order(op, first, second);
                let holds = self.comparison(op, ty, first, second);
                self.emit.truth_as(holds, expr.ty).into()
            }
            ExprKind::PointerAdd { index, subtract, .. } => {
                let index = self.scalar(index);
                self.emit.code.location = expr.loc;
                self.emit.pointer_add(first.scalar(), index, expr.ty, subtract).into()
            }
            ExprKind::PointerDifference { left, right } => {
                let second = self.scalar(right);
                self.emit.code.location = expr.loc;
                self.emit.pointer_difference(first.scalar(), second, self.body[left].ty).into()
            }
            kind => unreachable!("{kind:?} is no link of a chain"),
        }
    }

    fn chain_start(&mut self, id: ExprId, expr: &Expr) -> Rvalue {
        match expr.kind {
            ExprKind::Constant(bits) if let Some(range) = self.types.wide_integer(expr.ty) => {
                wide::objects::constant(&mut self.emit, bits.get(), range)
            }
            ExprKind::Constant(bits) => self.emit.code.constant(self.source.scalar_type(expr.ty), bits.get()).into(),
            ExprKind::Load(object) => self.read(expr, object),
            ExprKind::AddressOf(object) if self.source.marks_members() => self.marked_address(id, object).into(),
            ExprKind::AddressOf(object) => self.attributed(object, expr.loc, Self::plain_address).into(),
            ExprKind::LabelAddress(label) => {
                let symbol = self.emit.module.label(self.body.function, label);
                self.emit.code.address(symbol, 0).into()
            }
            ExprKind::SizeOf(ty) => self.emit.size_value(ty).into(),
            ExprKind::Reinterpret(operand) => {
                let value = self.value(operand);
                operators::reinterpret(&mut self.emit, value, self.body[operand].ty, expr.ty)
            }
            ExprKind::Splat(operand) => {
                let lane = self.scalar(operand);
                vector::splat(&mut self.emit, expr.ty, lane)
            }
            ExprKind::Complex { real, imaginary } => Rvalue::Complex(self.scalar(real), self.scalar(imaginary)),
            ExprKind::Unary { op: UnaryOp::Not, .. } | ExprKind::Logical { .. } => {
                let holds = self.truth(id);
                self.emit.truth_as(holds, expr.ty).into()
            }
            ExprKind::Unary { op, operand } => {
                let value = self.operand_at(operand, expr.loc, Self::value);
                self.emit.code.location = expr.loc;
                operators::unary(&mut self.emit, op, expr.ty, value)
            }
            ExprKind::Assign { target, value } => self.assign(expr, target, value),
            ExprKind::Update { .. } => self.update(expr, ResultUse::Used),
            ExprKind::Conditional { .. } => self.conditional(id),
            ExprKind::Comma { left, right } => {
                self.effects(left);
                self.value(right)
            }
            // Any other conversion is a link.
            ExprKind::Convert(operand) => {
                self.effects(operand);
                Rvalue::Void
            }
            ExprKind::Call { callee, arguments } => self.call(expr, callee, &self.body[arguments], ResultUse::Used),
            ExprKind::Builtin { builtin, arguments } => self.builtin(expr, builtin, &self.body[arguments]),
            ExprKind::Statements { body, value } => self.statement_expression(body, value),
            kind => panic!("{kind:?} is not a value"),
        }
    }

    #[inline]
    /// Whether the object is `*p` or `p[i]`, of a vector type that is aligned to its size and may alias anything. The
    /// pointer must be a stored one: an address that is taken here may be that of a packed member.
    fn is_aligned_vector(&self, object: ExprId) -> bool {
        let ty = self.body[object].ty;
        let ExprKind::Deref(mut pointer) = self.body[object].kind else { return false };
        let Shape::Scalar(vector) = self.source.shape(ty) else { return false };
        let is_plain = !ty.is_volatile() && self.types.address_space(ty).is_empty();
        if !vector.is_vector() || !is_plain || !self.types.may_alias(ty) || self.types.align(ty) < vector.bytes() {
            return false;
        }

        loop {
            match self.body[pointer].kind {
                ExprKind::Convert(inner) | ExprKind::PointerAdd { pointer: inner, .. } => pointer = inner,
                kind => return matches!(kind, ExprKind::Load(_)),
            }
        }
    }

    fn read(&mut self, expr: &Expr, object: ExprId) -> Rvalue {
        // A cast to another name of the type changes the type of `expr`, but the object's decides what it may alias.
        let Expr { kind, ty, .. } = self.body[object];
        if let ExprKind::CompoundLiteral { initializer, .. } = kind
            && let Some(value) = self.value_of_literal(ty, initializer)
        {
            return value;
        }

        let place = self.place_for(object, Purpose::Load);
        self.emit.code.location = self.emit.location_of_load(expr.loc);
        if ty.is_atomic() {
            let value = atomic::load(&mut self.emit, place, expr.ty);
            return self.checked_contents(object, value);
        }
        if let ExprKind::Local(local) = kind
            && let Some(register) = self.body[local].register
            && register_variables::mirrors_register(&self.source, local)
        {
            register_variables::refresh(&mut self.emit, local, register);
            return self.emit.load(place, ty);
        }

        let value =
            if self.is_aligned_vector(object) { self.emit.load_aligned(place, ty) } else { self.emit.load(place, ty) };
        self.outline.read(&self.emit.code, object, value);
        self.checked_contents(object, value)
    }

    /// What has been read from the place. Only a `_Bool` can have been invalid, and only if it is reached as bytes.
    #[inline]
    fn checked_contents(&mut self, object: ExprId, value: Rvalue) -> Rvalue {
        let ty = self.body[object].ty;
        let may_be_invalid = self.emit.sanitizes(Sanitizers::BOOL)
            && self.types.kind(ty) == TypeKind::Bool
            && self.private_variable(object).is_none()
            && self.body.bit_field_of(object, self.types).is_none();
        if may_be_invalid { self.emit.check_truth(ty, value.scalar()).into() } else { value }
    }

    /// A compound literal of a scalar or a vector needs no object to be read: `(int){0}` is as plainly constant as `0`.
    fn value_of_literal(&mut self, ty: Type, initializer: InitializerId) -> Option<Rvalue> {
        if ty.is_volatile() {
            return None;
        }
        match &self.body[self.body[initializer].items] {
            [only] if self.types.class(ty).is_scalar() => Some(self.value(only.value)),
            items => self.vector_of_items(ty, items),
        }
    }

    /// Evaluates an expression whose value is not used.
    pub(super) fn effects(&mut self, mut id: ExprId) {
        let floor = self.chain.len();
        loop {
            let expr = &self.body[id];
            let may_matter = expr.flags.intersects(ExprFlags::EFFECTS | ExprFlags::STATEMENTS)
                || self.emit.code.faults_unwind()
                || !self.emit.sanitizers.is_empty() && self.is_checked_though_unused(id, DEEPEST_UNUSED_CHECK);
            if may_matter && self.emit.code.is_reachable() {
                match expr.kind {
                    ExprKind::Comma { left, right } => {
                        self.chain.push(right);
                        id = left;
                        continue;
                    }
                    ExprKind::Convert(operand) => {
                        id = operand;
                        continue;
                    }
                    _ => self.own_effects(id, expr),
                }
            }

            if self.chain.len() == floor {
                return;
            }
            id = self.chain.pop().expect("a link above the floor");
        }
    }

    #[inline]
    fn own_effects(&mut self, id: ExprId, expr: &Expr) {
        match expr.kind {
            ExprKind::Logical { .. } if self.landmarks.is_on() => {
                self.truth(id);
            }
            ExprKind::Logical { is_and, left, right } => {
                let undecided = self.emit.code.add_block();
                let end = self.emit.code.add_block();
                self.branch(left, if is_and { Outcomes::new(undecided, end) } else { Outcomes::new(end, undecided) });

                self.emit.code.enter(undecided);
                self.effects(right);
                self.emit.code.enter(end);
            }
            ExprKind::Conditional { .. } => self.each_arm(id, Self::effects),
            ExprKind::Assign { target, value } => self.assign_and_forget(expr, target, value),
            ExprKind::Update { .. } => {
                self.update(expr, ResultUse::Dropped);
            }
            ExprKind::Call { callee, arguments } => {
                self.call(expr, callee, &self.body[arguments], ResultUse::Dropped);
            }
            // A wide division is a call, which unoptimized code would make even for a result that is not used.
            ExprKind::Binary { op: op @ (BinaryOp::Div | BinaryOp::Rem), left, right }
                if self.types.integer(expr.ty).is_some_and(|integer| !integer.is_wide())
                    && !self.emit.sanitizers.is_empty()
                    && !self.emit.code.faults_unwind() =>
            {
                let operands = [self.scalar(left), self.scalar(right)];
                self.emit.code.location = expr.loc;
                self.emit.check_operands(op, expr.ty, operands, self.body[right].ty);
            }
            kind if kind.is_place() => {
                self.place(id);
            }
            _ => {
                self.value(id);
            }
        }
    }

    /// Stores a value in an object that nothing else can see until then, so a call may build it there.
    pub(super) fn evaluate_into(&mut self, id: ExprId, place: Place) {
        let expr = &self.body[id];
        let may_build_there =
            self.source.shape(expr.ty) == Shape::Memory && !place.volatile && place.bit_field.is_none();
        match expr.kind {
            ExprKind::Call { callee, arguments } if may_build_there => {
                self.call(expr, callee, &self.body[arguments], ResultUse::StoredIn(place));
            }
            ExprKind::Conditional { .. } if may_build_there => {
                self.each_arm(id, |this, arm| this.evaluate_into(arm, place))
            }
            _ => {
                let value = self.value(id);
                self.emit.store(place, expr.ty, value);
            }
        }
    }

    /// Runs `lower_arm` on each arm of `a ? b : c ? d : e` where it is chosen, and joins those that do not jump away.
    fn each_arm(&mut self, mut id: ExprId, mut lower_arm: impl FnMut(&mut Self, ExprId)) {
        let end = self.emit.code.add_block();
        while let ExprKind::Conditional { condition, then, otherwise } = self.body[id].kind {
            let chosen = self.emit.code.add_block();
            let rest = self.emit.code.add_block();
            let was_hiding = self.landmarks.begin_choice(self.source, id);
            self.branch(condition, Outcomes::new(chosen, rest));
            self.landmarks.end_choice(was_hiding);

            self.emit.code.enter(chosen);
            if self.emit.code.is_reachable() {
                lower_arm(self, then);
            }
            self.emit.code.jump(end, &[]);

            self.emit.code.enter(rest);
            id = otherwise;
        }

        if self.emit.code.is_reachable() {
            lower_arm(self, id);
        }
        self.emit.code.enter(end);
    }

    fn conditional(&mut self, id: ExprId) -> Rvalue {
        let ty = self.body[id].ty;
        match self.source.shape(ty) {
            Shape::Void => {
                self.each_arm(id, Self::effects);
                Rvalue::Void
            }
            Shape::Scalar(scalar) => {
                let join = self.emit.code.add_block();
                self.each_arm(id, |this, arm| {
                    let value = this.scalar(arm);
                    this.emit.code.jump(join, &[value]);
                });
                self.emit.code.enter_with_one(join, scalar).into()
            }
            Shape::Complex(_) | Shape::Memory => {
                let place = self.emit.temporary(ty);
                self.each_arm(id, |this, arm| this.evaluate_into(arm, place));
                self.emit.load(place, ty)
            }
        }
    }

    fn assign(&mut self, expr: &Expr, target: ExprId, value: ExprId) -> Rvalue {
        let value = self.assigned_value(target, value, expr.loc);
        let value = self.emit.snapshot(value, expr.ty);
        let place = self.store_in_target(expr, target, value);
        self.emit.as_stored(place, value)
    }

    fn assign_and_forget(&mut self, expr: &Expr, target: ExprId, value: ExprId) {
        if matches!(self.body[value].kind, ExprKind::Call { .. })
            && let Some(local) = self.private_variable(target)
            && self.may_build_in(local, 0, value)
        {
            let place = self.place(target);
            return self.evaluate_into(value, place);
        }

        let value = self.assigned_value(target, value, expr.loc);
        self.store_in_target(expr, target, value);
    }

    #[inline]
    fn assigned_value(&mut self, target: ExprId, value: ExprId, assignment: Loc) -> Rvalue {
        let is_merged = || match self.body[target].kind {
            ExprKind::Local(local) => self.takes_value_directly(local),
            _ => self.source.shape(self.body[target].ty) == Shape::Memory,
        };
        if self.emit.sanitizers.is_empty() {
            self.value(value)
        } else if is_merged() {
            self.attributed(value, assignment, Self::value)
        } else {
            let field = self.body.bit_field_of(target, self.types);
            self.operand_at(value, assignment, |this, value| this.value_to_store(value, field))
        }
    }

    /// The value for a store, perhaps in a bit-field. A float that the store itself converts must fit that field.
    #[inline]
    pub(super) fn value_to_store(&mut self, id: ExprId, bit_field: Option<FieldId>) -> Rvalue {
        let expr = &self.body[id];
        if bit_field.is_some()
            && self.emit.sanitizes(Sanitizers::FLOAT_CAST_OVERFLOW)
            && !self.body.flagged(id, ExprFlags::CAST)
            && let ExprKind::Convert(operand) = expr.kind
        {
            let value = self.value(operand);
            self.emit.receiving_field = bit_field;
            let converted = self.chain_link(expr, value);
            self.emit.receiving_field = None;
            return converted;
        }
        self.value(id)
    }

    /// Whether GCC puts a value in the variable without a temporary between.
    pub(super) fn takes_value_directly(&self, local: LocalId) -> bool {
        let variable = &self.body[local];
        let is_in_memory = variable.flags.contains(LocalFlags::ADDRESS_TAKEN) || variable.ty.is_volatile();
        !is_in_memory || self.source.shape(variable.ty) == Shape::Memory
    }

    /// The variable that this place is, if no other function can reach it.
    fn private_variable(&self, place: ExprId) -> Option<LocalId> {
        let Expr { kind: ExprKind::Local(local), ty, .. } = self.body[place] else { return None };
        let is_shared = self.body[local].flags.contains(LocalFlags::ADDRESS_TAKEN) || ty.is_atomic();
        if is_shared { None } else { Some(local) }
    }

    fn store_in_target(&mut self, expr: &Expr, target: ExprId, value: Rvalue) -> Place {
        let ty = self.body[target].ty;
        let place = self.attributed(target, expr.loc, |this, target| this.place_for(target, Purpose::Store));
        self.emit.code.location = expr.loc;
        if ty.is_atomic() {
            atomic::store(&mut self.emit, place, ty, value);
        } else {
            self.allow_regrouping(target, place, value);
            self.emit.store(place, ty, value);
            self.outline.write(&self.emit.code, target);
        }
        place
    }

    /// A compound assignment, an increment or a decrement.
    fn update(&mut self, expr: &Expr, result_use: ResultUse) -> Rvalue {
        let ExprKind::Update { op, target, value, computation, yields_old } = expr.kind else {
            unreachable!("a compound assignment")
        };
        let ty = self.body[target].ty;
        let update = Update { op, ty, computation, operand: self.value(value), operand_type: self.body[value].ty };
        let place = self.place_for(target, Purpose::Load);
        self.emit.code.location = expr.loc;
        if ty.is_atomic() {
            return atomic::update(&mut self.emit, place, update, yields_old);
        }

        let is_used = !matches!(result_use, ResultUse::Dropped);
        let mut old = self.emit.load(place, ty);
        self.outline.read(&self.emit.code, target, old);
        old = self.checked_contents(target, old);
        if is_used && yields_old {
            old = self.emit.snapshot(old, ty);
        }

        self.emit.receiving_field = place.bit_field;
        let new = operators::apply(&mut self.emit, update, old);
        self.emit.receiving_field = None;
        self.allow_regrouping(target, place, new);
        self.emit.store(place, ty, new);
        self.outline.write(&self.emit.code, target);
        if is_used && !yields_old { self.emit.as_stored(place, new) } else { old }
    }
}
