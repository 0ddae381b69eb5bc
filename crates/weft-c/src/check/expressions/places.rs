//! The operators that make or take places: `*`, `&`, `[]`, members and assignment.

use weft_base::Loc;
use weft_pp::{Name, Warning};
use weft_target::Register;

use super::assignment::Purpose;
use super::layer::Expressions;
use crate::check::suggest::suggest_member;
use crate::tree::{BinaryOp, Expr, ExprFlags, ExprId, ExprKind, LocalFlags};
use crate::types::{Class, FieldId, LocalId, Qualifiers, Type, TypeKind};

/// What is done to a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Modification {
    Assignment,
    Increment,
    Decrement,
    AsmOutput,
}

impl Modification {
    fn noun(self) -> &'static str {
        match self {
            Modification::Assignment => "assignment",
            Modification::Increment => "increment",
            Modification::Decrement => "decrement",
            Modification::AsmOutput => "'asm' output",
        }
    }

    /// What a message calls the place.
    fn operand(self) -> &'static str {
        match self {
            Modification::Assignment => "left operand of assignment",
            Modification::Increment => "increment operand",
            Modification::Decrement => "decrement operand",
            Modification::AsmOutput => "'asm' output",
        }
    }
}

impl Expressions<'_, '_> {
    pub fn dereference(&mut self, operand: ExprId, loc: Loc) -> ExprId {
        let pointer = self.value(operand);
        self.core.lint().check_dereference(pointer);
        let ty = self.core.body.type_of(pointer);
        match self.core.unit.types.pointee(ty) {
            Some(pointee) => self.core.body.parent(ExprKind::Deref(pointer), pointee, loc, [pointer]),
            None if ty.is_error() => pointer,
            None => self.core.invalid(loc, format!("invalid type argument of unary '*' (have {})", self.core.show(ty))),
        }
    }

    pub fn address_of(&mut self, operand: ExprId, loc: Loc) -> ExprId {
        self.check_order_of_addressed(operand, loc);
        self.address_in_any_order(operand, loc)
    }

    /// A pointer does not know that the numbers behind it are stored in reverse.
    #[inline]
    pub fn check_order_of_addressed(&mut self, place: ExprId, loc: Loc) {
        let types = &self.core.unit.types;
        if !types.has_reversed {
            return;
        }
        if types.variant(self.core.body.type_of(place)).is_reversed {
            let message = "address of array with reverse scalar storage order requested";
            self.core.warn(Warning::ScalarStorageOrder, loc, message);
        } else if self.core.body.is_reversed(place, types) && self.core.body.bit_field_of(place, types).is_none() {
            self.core.error(loc, "cannot take address of scalar with reverse storage order");
        }
    }

    /// For `offsetof` and the memory operands of `asm`, which need only the bytes.
    pub fn address_in_any_order(&mut self, operand: ExprId, loc: Loc) -> ExprId {
        let ty = self.core.body.type_of(operand);
        if ty.is_error() {
            return self.core.body.broken(loc);
        }
        if !self.core.body.is_lvalue(operand) {
            return self.core.invalid(loc, "lvalue required as unary '&' operand");
        }

        if let Some(field) = self.core.body.bit_field_of(operand, &self.core.unit.types) {
            let name = self.core.quote(self.core.unit.types.fields[field].name);
            return self.core.invalid(loc, format!("cannot take address of bit-field {name}"));
        }
        self.address_as(operand, ty, loc)
    }

    /// A place that holds what the expression does.
    pub fn as_place(&mut self, id: ExprId) -> ExprId {
        let Expr { kind, ty, loc, .. } = self.core.body[id];
        if kind.is_place() { id } else { self.core.body.parent(ExprKind::Temporary(id), ty, loc, [id]) }
    }

    pub fn subscript(&mut self, base: ExprId, index: ExprId, loc: Loc) -> ExprId {
        let base = self.indexable(base);
        let index = if self.core.class_of(index) == Class::Array { self.indexable(index) } else { self.value(index) };
        let (pointer, index) = match (self.core.class_of(base), self.core.class_of(index)) {
            (Class::Pointer, Class::Integer) => {
                self.core.lint().check_subscript(index, loc);
                (base, index)
            }
            (Class::Integer, Class::Pointer) => (index, base),
            (Class::Error, _) | (_, Class::Error) => return self.core.body.broken(loc),
            (Class::Pointer, _) | (_, Class::Pointer) => {
                return self.core.invalid(loc, "array subscript is not an integer");
            }
            _ => return self.core.invalid(loc, "subscripted value is neither array nor pointer nor vector"),
        };

        if self
            .core
            .unit
            .types
            .pointee(self.core.body.type_of(pointer))
            .and_then(|ty| self.core.unit.types.signature(ty))
            .is_some()
        {
            return self.core.invalid(loc, "subscripted value is pointer to function");
        }
        let element = self.pointer_add(pointer, index, false, loc);
        self.core.body.expr_mut(element).flags |= ExprFlags::SUBSCRIPT;
        self.dereference(element, loc)
    }

    /// The value of the operand before `[`. Vectors decay too, and so do `register` arrays, as GCC allows.
    fn indexable(&mut self, base: ExprId) -> ExprId {
        let ty = self.core.body.type_of(base);
        let (TypeKind::Vector { element, .. } | TypeKind::Array { element, .. }) = self.core.unit.types.kind(ty) else {
            return self.value(base);
        };
        let place = self.as_place(base);
        if let ExprKind::Local(local) = self.core.body[self.core.body.whole_object(place)].kind {
            self.core.body.locals[local].flags -= LocalFlags::REGISTER;
        }
        self.address_as(place, element.with(ty.qualifiers()), self.core.body.loc_of(base))
    }

    pub fn arrow(&mut self, operand: ExprId, name: Name, loc: Loc) -> ExprId {
        let pointer = self.value(operand);
        let ty = self.core.body.type_of(pointer);
        if self.core.unit.types.pointee(ty).is_none() && !ty.is_error() {
            return self.core.invalid(loc, format!("invalid type argument of '->' (have {})", self.core.show(ty)));
        }
        let record = self.dereference(pointer, loc);
        self.member(record, name, loc)
    }

    pub fn member(&mut self, operand: ExprId, name: Name, loc: Loc) -> ExprId {
        let mut base = self.as_place(operand);
        let Some(mut field) = self.find_member(self.core.body.type_of(base), name, loc) else {
            return self.core.body.broken(loc);
        };
        loop {
            let record = self.core.unit.types.fields[field].record;
            for anonymous in self.core.members.path_to(&mut self.core.unit.types, record) {
                base = self.select(base, anonymous, loc);
            }
            base = self.select(base, field, loc);

            match self.core.members.find_inside(&self.core.unit.types, field, name) {
                Some(inner) => field = inner,
                None => return base,
            }
        }
    }

    pub(super) fn select(&mut self, base: ExprId, field: FieldId, loc: Loc) -> ExprId {
        let qualifiers = self.core.body.type_of(base).qualifiers() - Qualifiers::RESTRICT - Qualifiers::ATOMIC;
        let ty = self.core.unit.types.qualified(self.core.unit.types.fields[field].ty, qualifiers);
        self.core.body.parent(ExprKind::Member { base, field }, ty, loc, [base])
    }

    /// The member called `name`, which may lie in an anonymous member. Reports it if there is none.
    pub fn find_member(&mut self, ty: Type, name: Name, loc: Loc) -> Option<FieldId> {
        if let Some(record) = self.core.unit.types.record(ty)
            && let Some(field) = self.core.members.find(&self.core.unit.types, record.owner, name)
        {
            return Some(field);
        }
        let types = &self.core.unit.types;
        let message = match types.kind(ty) {
            TypeKind::Error => return None,
            TypeKind::Record(id) if types.records[id].complete => {
                let hint = suggest_member(self.core.pp, &self.core.unit.types, id, name);
                format!("{} has no member named {}{hint}", self.core.show(ty), self.core.quote(name))
            }
            TypeKind::Record(_) => format!("invalid use of undefined type {}", self.core.show(ty)),
            TypeKind::Pointer(pointee) if types.record(pointee).is_some() => {
                format!("request for member {} in a pointer; did you mean to use '->'?", self.core.quote(name))
            }
            _ => format!("request for member {} in something not a structure or union", self.core.quote(name)),
        };
        self.core.error(loc, message);
        None
    }

    /// `__real__` and `__imag__`.
    pub fn complex_part(&mut self, operand: ExprId, imaginary: bool, loc: Loc) -> ExprId {
        let ty = self.core.body.type_of(operand);
        let precise = self.core.unrounded(operand);
        match self.core.unit.types.class(ty) {
            Class::Complex if precise != operand => {
                let part = self.complex_part(precise, imaginary, loc);
                let part = self.value(part);
                self.core.with_excess_precision(part, Type::HALF)
            }
            Class::Complex => {
                let base = self.as_place(operand);
                let part = self.core.unit.types.real_part(ty).with(ty.qualifiers() - Qualifiers::ATOMIC);
                self.core.body.parent(ExprKind::Part { base, imaginary }, part, loc, [base])
            }
            Class::Integer | Class::Float if imaginary => {
                let value = self.value(operand);
                let zero = self.core.body.constant(0, ty.unqualified(), loc);
                if self.core.body.flagged(value, ExprFlags::EFFECTS) {
                    self.core.body.sequence(value, zero)
                } else {
                    zero
                }
            }
            Class::Integer | Class::Float | Class::Error => operand,
            _ => self
                .core
                .invalid(loc, format!("wrong type argument to {}", if imaginary { "__imag" } else { "__real" })),
        }
    }

    /// Whether an expression may be assigned to; reports it if not.
    pub fn check_modifiable(&mut self, target: ExprId, how: Modification, loc: Loc) -> bool {
        let types = &self.core.unit.types;
        let ty = self.core.body.type_of(target);
        let message = match types.class(ty) {
            Class::Error => return false,
            class if class == Class::Function || !self.core.body.is_lvalue(target) => {
                format!("lvalue required as {}", how.operand())
            }
            Class::Array if how == Modification::Assignment => "assignment to expression with array type".to_owned(),
            Class::Array => format!("lvalue required as {}", how.operand()),
            Class::Void => "invalid use of void expression".to_owned(),
            Class::Record if !types.is_complete(ty) => format!("invalid use of undefined type {}", self.core.show(ty)),
            _ if ty.is_const() || types.record(ty).is_some_and(|record| record.has_const_member) => {
                self.read_only_message(target, how.noun())
            }
            _ => {
                if let ExprKind::Local(local) = self.core.body[self.core.body.whole_object(target)].kind
                    && self.core.body[local].register.is_some()
                {
                    self.note_register_assignment(local, how == Modification::AsmOutput, loc);
                } else if how != Modification::AsmOutput
                    && let Some(global) = self.core.global_register_variable(target)
                {
                    self.refuse_stack_pointer(self.core.unit.globals[global].register(), loc);
                }
                return true;
            }
        };
        self.core.error(loc, message);
        false
    }

    fn read_only_message(&self, target: ExprId, noun: &str) -> String {
        let (what, name) = match self.core.body[target].kind {
            ExprKind::Local(local) if self.core.body[local].flags.contains(LocalFlags::PARAMETER) => {
                ("parameter", self.core.body[local].name)
            }
            ExprKind::Local(local) => ("variable", self.core.body[local].name),
            ExprKind::Global(global) => ("variable", self.core.unit.globals[global].name),
            ExprKind::Member { base, field } => {
                let name = self.core.unit.types.fields[field].name;
                if self.core.body.type_of(base).is_const() {
                    return format!("{noun} of member {} in read-only object", self.core.quote(name));
                }
                ("member", name)
            }
            _ => return format!("{noun} of read-only location"),
        };
        format!("{noun} of read-only {what} {}", self.core.quote(name))
    }

    pub fn assign(&mut self, target: ExprId, source: ExprId, loc: Loc) -> ExprId {
        if !self.check_modifiable(target, Modification::Assignment, loc) {
            return self.core.body.broken(loc);
        }

        let ty = self.core.body.type_of(target).unqualified();
        let bit_field = self.core.body.bit_field_of(target, &self.core.unit.types);
        let value = self.assigned_to_field(source, ty, bit_field, Purpose::Assignment);
        self.core.body.effect(ExprKind::Assign { target, value }, ty, loc, &[target, value])
    }

    pub fn compound_assign(&mut self, op: BinaryOp, target: ExprId, operand: ExprId, loc: Loc) -> ExprId {
        if self.check_modifiable(target, Modification::Assignment, loc) {
            self.update(op, target, operand, false, loc)
        } else {
            self.core.body.broken(loc)
        }
    }

    /// `++` if `op` adds, else `--`.
    pub fn step(&mut self, op: BinaryOp, target: ExprId, postfix: bool, loc: Loc) -> ExprId {
        let how = if op == BinaryOp::Add { Modification::Increment } else { Modification::Decrement };
        if !self.check_modifiable(target, how, loc) {
            return self.core.body.broken(loc);
        }
        if matches!(self.core.class_of(target), Class::Record | Class::NullPointer) {
            return self.core.invalid(loc, format!("wrong type argument to {}", how.noun()));
        }
        self.core.lint().check_step(target, how.noun(), loc);

        // The program has written no conversion to warn of.
        let was_dead = std::mem::replace(&mut self.core.context.dead, true);
        let one = self.core.body.constant(1, Type::INT, loc);
        let result = self.update(op, target, one, postfix, loc);
        self.core.context.dead = was_dead;
        result
    }

    /// Checks `target op operand` as the plain operator, and takes the converted operand and the type from that.
    fn update(&mut self, op: BinaryOp, target: ExprId, operand: ExprId, yields_old: bool, loc: Loc) -> ExprId {
        let ty = self.core.body.type_of(target).unqualified();
        let plain = self.binary(op, target, operand, loc);
        let operation = self.core.unrounded(plain);
        let computation = self.core.body.type_of(operation);
        let bit_field = self.core.body.bit_field_of(target, &self.core.unit.types);
        let converted = self.assigned_to_field(plain, ty, bit_field, Purpose::Assignment);
        let value = match self.core.body[operation].kind {
            _ if self.core.body.type_of(converted).is_error() => return converted,
            ExprKind::Binary { right, .. } => right,
            ExprKind::PointerAdd { index, .. } if self.core.unit.types.class(ty) == Class::Pointer => index,
            _ if self.core.body.flagged(target, ExprFlags::EFFECTS) => {
                return self
                    .core
                    .invalid(loc, "mixing pointers and integers in this compound assignment is not supported");
            }
            _ => {
                return self.core.body.effect(
                    ExprKind::Assign { target, value: converted },
                    ty,
                    loc,
                    &[target, converted],
                );
            }
        };
        self.core.body.effect(
            ExprKind::Update { op, target, value, computation, yields_old },
            ty,
            loc,
            &[target, value],
        )
    }

    /// A variable that is bound to a register, and that is never given a value, reads as that register.
    pub fn note_register_assignment(&mut self, local: LocalId, is_by_asm: bool, loc: Loc) {
        self.core.body.locals[local].flags |= LocalFlags::ASSIGNED;
        if !is_by_asm {
            self.refuse_stack_pointer(self.core.body[local].register, loc);
        }
    }

    fn refuse_stack_pointer(&mut self, assigned: Option<Register>, loc: Loc) {
        if assigned == Some(self.core.options.target.assembly.stack_pointer) {
            self.core.error(loc, "assigning to the stack pointer through a register variable is not supported");
        }
    }
}
