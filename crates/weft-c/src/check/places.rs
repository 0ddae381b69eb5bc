//! The operators that make or take places: `*`, `&`, `[]`, members, assignment, `sizeof` and `_Alignof`.

use weft_base::Loc;
use weft_pp::{Name, Warning};

use super::convert::Purpose;
use super::parts::sizes::SizesMark;
use super::state::Checker;
use crate::tree::{BinaryOp, Expr, ExprFlags, ExprId, ExprKind, LocalFlags};
use crate::types::{Class, FieldId, Qualifiers, Type, TypeKind};

/// What is done to a place, in the words of messages.
#[derive(Clone, Copy)]
pub struct Modification {
    pub noun: &'static str,
    pub operand: &'static str,
}

const ASSIGNMENT: Modification = Modification { noun: "assignment", operand: "left operand of assignment" };
pub(super) const ASM_OUTPUT: Modification = Modification { noun: "'asm' output", operand: "'asm' output" };

impl Checker<'_> {
    pub fn dereference(&mut self, operand: ExprId, loc: Loc) -> ExprId {
        let pointer = self.value(operand);
        let ty = self.body.type_of(pointer);
        match self.unit.types.pointee(ty) {
            Some(pointee) => self.body.parent(ExprKind::Deref(pointer), pointee, loc, [pointer]),
            None if ty.is_error() => pointer,
            None => self.invalid(loc, format!("invalid type argument of unary '*' (have {})", self.show(ty))),
        }
    }

    pub fn address_of(&mut self, operand: ExprId, loc: Loc) -> ExprId {
        let ty = self.body.type_of(operand);
        if ty.is_error() {
            return self.body.broken(loc);
        }
        if !self.body.is_lvalue(operand) {
            return self.invalid(loc, "lvalue required as unary '&' operand");
        }
        if let Some(field) = self.body.bit_field_of(operand, &self.unit.types) {
            let name = self.quote(self.unit.types.fields[field].name);
            return self.invalid(loc, format!("cannot take address of bit-field {name}"));
        }
        self.address_as(operand, ty, loc)
    }

    /// A place that holds what the expression does.
    pub fn as_place(&mut self, id: ExprId) -> ExprId {
        let Expr { kind, ty, loc, .. } = self.body[id];
        if kind.is_place() { id } else { self.body.parent(ExprKind::Temporary(id), ty, loc, [id]) }
    }

    pub fn subscript(&mut self, base: ExprId, index: ExprId, loc: Loc) -> ExprId {
        let base = self.indexable(base);
        let index = self.value(index);
        let (pointer, index) = match (self.class_of(base), self.class_of(index)) {
            (Class::Pointer, Class::Integer) => (base, index),
            (Class::Integer, Class::Pointer) => (index, base),
            (Class::Error, _) | (_, Class::Error) => return self.body.broken(loc),
            (Class::Pointer, _) | (_, Class::Pointer) => return self.invalid(loc, "array subscript is not an integer"),
            _ => return self.invalid(loc, "subscripted value is neither array nor pointer nor vector"),
        };
        if self.unit.types.pointee(self.body.type_of(pointer)).and_then(|ty| self.unit.types.signature(ty)).is_some() {
            return self.invalid(loc, "subscripted value is pointer to function");
        }
        let element = self.pointer_add(pointer, index, false, loc);
        self.body.expr_mut(element).flags |= ExprFlags::SUBSCRIPT;
        self.dereference(element, loc)
    }

    /// The value of the operand before `[`. Vectors decay too, and so do `register` arrays, as GCC allows.
    fn indexable(&mut self, base: ExprId) -> ExprId {
        let ty = self.body.type_of(base);
        let (TypeKind::Vector { element, .. } | TypeKind::Array { element, .. }) = self.unit.types.kind(ty) else {
            return self.value(base);
        };
        let place = self.as_place(base);
        if let ExprKind::Local(local) = self.body[self.body.whole_object(place)].kind {
            self.body.locals[local].flags -= LocalFlags::REGISTER;
        }
        self.address_as(place, element.with(ty.qualifiers()), self.body.loc_of(base))
    }

    pub fn arrow(&mut self, operand: ExprId, name: Name, loc: Loc) -> ExprId {
        let pointer = self.value(operand);
        let ty = self.body.type_of(pointer);
        if self.unit.types.pointee(ty).is_none() && !ty.is_error() {
            return self.invalid(loc, format!("invalid type argument of '->' (have {})", self.show(ty)));
        }
        let record = self.dereference(pointer, loc);
        self.member(record, name, loc)
    }

    pub fn member(&mut self, operand: ExprId, name: Name, loc: Loc) -> ExprId {
        let mut base = self.as_place(operand);
        let Some(field) = self.find_member(self.body.type_of(base), name, loc) else { return self.body.broken(loc) };
        let record = self.unit.types.fields[field].record;
        for anonymous in self.members.path_to(&mut self.unit.types, record) {
            base = self.select(base, anonymous, loc);
        }
        self.select(base, field, loc)
    }

    fn select(&mut self, base: ExprId, field: FieldId, loc: Loc) -> ExprId {
        let qualifiers = self.body.type_of(base).qualifiers() & (Qualifiers::CONST | Qualifiers::VOLATILE);
        let ty = self.unit.types.qualified(self.unit.types.fields[field].ty, qualifiers);
        self.body.parent(ExprKind::Member { base, field }, ty, loc, [base])
    }

    /// The member called `name`, which may lie in an anonymous member. Reports it if there is none.
    pub fn find_member(&mut self, ty: Type, name: Name, loc: Loc) -> Option<FieldId> {
        if let TypeKind::Record(id) = self.unit.types.kind(ty)
            && let Some(field) = self.members.find(&self.unit.types, id, name)
        {
            return Some(field);
        }
        let types = &self.unit.types;
        let message = match types.kind(ty) {
            TypeKind::Error => return None,
            TypeKind::Record(id) if types.records[id].complete => {
                let hint = self.suggest_member(id, name);
                format!("{} has no member named {}{hint}", self.show(ty), self.quote(name))
            }
            TypeKind::Record(_) => format!("invalid use of undefined type {}", self.show(ty)),
            TypeKind::Pointer(pointee) if types.record(pointee).is_some() => {
                format!("request for member {} in a pointer; did you mean to use '->'?", self.quote(name))
            }
            _ => format!("request for member {} in something not a structure or union", self.quote(name)),
        };
        self.error(loc, message);
        None
    }

    /// `__real__` and `__imag__`.
    pub fn complex_part(&mut self, operand: ExprId, imaginary: bool, loc: Loc) -> ExprId {
        let ty = self.body.type_of(operand);
        match self.unit.types.class(ty) {
            Class::Complex => {
                let base = self.as_place(operand);
                let part = self.unit.types.real_part(ty).with(ty.qualifiers() - Qualifiers::ATOMIC);
                self.body.parent(ExprKind::Part { base, imaginary }, part, loc, [base])
            }
            Class::Integer | Class::Float if imaginary => {
                let value = self.value(operand);
                let zero = self.body.constant(0, ty.unqualified(), loc);
                if self.body.flagged(value, ExprFlags::EFFECTS) { self.body.sequence(value, zero) } else { zero }
            }
            Class::Integer | Class::Float | Class::Error => operand,
            _ => self.invalid(loc, format!("wrong type argument to {}", if imaginary { "__imag" } else { "__real" })),
        }
    }

    /// Whether an expression may be assigned to; reports it if not.
    pub fn check_modifiable(&mut self, target: ExprId, how: Modification, loc: Loc) -> bool {
        let types = &self.unit.types;
        let ty = self.body.type_of(target);
        let message = match types.class(ty) {
            Class::Error => return false,
            class if class == Class::Function || !self.body.is_lvalue(target) => {
                format!("lvalue required as {}", how.operand)
            }
            Class::Array if how.noun == ASSIGNMENT.noun => "assignment to expression with array type".to_owned(),
            Class::Array => format!("lvalue required as {}", how.operand),
            Class::Void => "invalid use of void expression".to_owned(),
            Class::Record if !types.is_complete(ty) => format!("invalid use of undefined type {}", self.show(ty)),
            _ if ty.is_const() || types.record(ty).is_some_and(|record| record.has_const_member) => {
                self.read_only_message(target, how.noun)
            }
            _ => {
                if let ExprKind::Local(local) = self.body[self.body.whole_object(target)].kind
                    && self.body[local].register.is_some()
                {
                    self.note_register_assignment(local, how.noun == ASM_OUTPUT.noun, loc);
                }
                return true;
            }
        };
        self.error(loc, message);
        false
    }

    fn read_only_message(&self, target: ExprId, noun: &str) -> String {
        let (what, name) = match self.body[target].kind {
            ExprKind::Local(local) if self.body[local].flags.contains(LocalFlags::PARAMETER) => {
                ("parameter", self.body[local].name)
            }
            ExprKind::Local(local) => ("variable", self.body[local].name),
            ExprKind::Global(global) => ("variable", self.unit.globals[global].name),
            ExprKind::Member { base, field } => {
                let name = self.unit.types.fields[field].name;
                if self.body.type_of(base).is_const() {
                    return format!("{noun} of member {} in read-only object", self.quote(name));
                }
                ("member", name)
            }
            _ => return format!("{noun} of read-only location"),
        };
        format!("{noun} of read-only {what} {}", self.quote(name))
    }

    pub fn assign(&mut self, target: ExprId, source: ExprId, loc: Loc) -> ExprId {
        if !self.check_modifiable(target, ASSIGNMENT, loc) {
            return self.body.broken(loc);
        }

        let ty = self.body.type_of(target).unqualified();
        let value = self.assigned(source, ty, Purpose::Assignment);
        self.body.effect(ExprKind::Assign { target, value }, ty, loc, &[target, value])
    }

    pub fn compound_assign(&mut self, op: BinaryOp, target: ExprId, operand: ExprId, loc: Loc) -> ExprId {
        if self.check_modifiable(target, ASSIGNMENT, loc) {
            self.update(op, target, operand, false, loc)
        } else {
            self.body.broken(loc)
        }
    }

    /// `++` if `op` adds, else `--`.
    pub fn step(&mut self, op: BinaryOp, target: ExprId, postfix: bool, loc: Loc) -> ExprId {
        let how = match op {
            BinaryOp::Add => Modification { noun: "increment", operand: "increment operand" },
            _ => Modification { noun: "decrement", operand: "decrement operand" },
        };
        if !self.check_modifiable(target, how, loc) {
            return self.body.broken(loc);
        }
        if matches!(self.class_of(target), Class::Record | Class::NullPointer) {
            return self.invalid(loc, format!("wrong type argument to {}", how.noun));
        }
        let one = self.body.constant(1, Type::INT, loc);
        self.update(op, target, one, postfix, loc)
    }

    /// Checks `target op operand` as the plain operator, and takes the converted operand and the type from that.
    fn update(&mut self, op: BinaryOp, target: ExprId, operand: ExprId, yields_old: bool, loc: Loc) -> ExprId {
        let ty = self.body.type_of(target).unqualified();
        let plain = self.binary(op, target, operand, loc);
        let computation = self.body.type_of(plain);
        let converted = self.assigned(plain, ty, Purpose::Assignment);
        let value = match self.body[plain].kind {
            _ if self.body.type_of(converted).is_error() => return converted,
            ExprKind::Binary { right, .. } => right,
            ExprKind::PointerAdd { index, .. } if self.unit.types.class(ty) == Class::Pointer => index,
            _ if self.body.flagged(target, ExprFlags::EFFECTS) => {
                return self.invalid(loc, "mixing pointers and integers in this compound assignment is not supported");
            }
            _ => return self.body.effect(ExprKind::Assign { target, value: converted }, ty, loc, &[target, converted]),
        };
        self.body.effect(ExprKind::Update { op, target, value, computation, yields_old }, ty, loc, &[target, value])
    }

    /// Makes a value or a place evaluate the array lengths that are pending from `first` on.
    pub fn after_pending_sizes(&mut self, first: SizesMark, id: ExprId) -> ExprId {
        if !self.function.sizes.any_since(first) {
            return id;
        }
        let sizes = self.function.sizes.take_since(first).into_iter();
        let before = sizes.reduce(|left, right| self.body.sequence(left, right)).expect("there is one");
        if !self.body[id].kind.is_place() {
            return self.body.sequence(before, id);
        }
        let Expr { ty, loc, .. } = self.body[id];
        let address = self.address_as(id, ty, loc);
        let pointer = self.body.sequence(before, address);
        self.dereference(pointer, loc)
    }

    /// Evaluates an operand of `sizeof` or `typeof` for its effects, without loading it.
    pub fn evaluate_for_type(&mut self, operand: ExprId) {
        if self.body.flagged(operand, ExprFlags::EFFECTS) {
            let value = self.value(operand);
            self.function.sizes.push(value);
        }
    }

    fn check_measurable(&mut self, operator: &str, ty: Type, loc: Loc) -> bool {
        match self.unit.types.class(ty) {
            Class::Error => return false,
            Class::Void | Class::Function if self.wants(Warning::PointerArith) && !self.context.extension => {
                let what = if self.unit.types.is_void(ty) { "void" } else { "function" };
                self.warn(Warning::PointerArith, loc, format!("invalid application of '{operator}' to a {what} type"));
            }
            Class::Void | Class::Function => {}
            _ if !self.unit.types.is_complete(ty) => {
                self.error(loc, format!("invalid application of '{operator}' to incomplete type {}", self.show(ty)));
                return false;
            }
            _ => {}
        }
        true
    }

    /// `sizeof`, where the lengths pending from `first_size` on belong to the operand.
    pub fn size_of(&mut self, ty: Type, first_size: SizesMark, loc: Loc) -> ExprId {
        if !self.check_measurable("sizeof", ty, loc) {
            return self.body.broken(loc);
        }
        if let Some(size) = self.unit.types.size(ty) {
            self.function.sizes.discard_since(first_size);
            return self.body.constant(size.into(), Type::ULONG, loc);
        }
        let size = self.body.leaf(ExprKind::SizeOf(ty), Type::ULONG, loc);
        self.after_pending_sizes(first_size, size)
    }

    pub fn size_of_expression(&mut self, operand: ExprId, first_size: SizesMark, loc: Loc) -> ExprId {
        if self.body[operand].kind.is_place() && self.body.bit_field_of(operand, &self.unit.types).is_some() {
            return self.invalid(loc, "'sizeof' applied to a bit-field");
        }
        if self.unit.types.has_variable_size(self.body.type_of(operand)) {
            self.evaluate_for_type(operand);
        }
        self.size_of(self.body.type_of(operand), first_size, loc)
    }

    /// `__alignof__`; with `minimal`, `_Alignof`, which says no more of a long vector than of the widest scalar.
    pub fn align_of(&mut self, ty: Type, minimal: bool, loc: Loc) -> ExprId {
        let is_array = self.unit.types.class(ty) == Class::Array;
        if !is_array && !self.check_measurable("__alignof__", ty, loc) {
            return self.body.broken(loc);
        }
        let types = &self.unit.types;
        let align = if minimal && !types.has_explicit_alignment(ty) {
            types.align(ty).min(types.layout.biggest_alignment)
        } else {
            types.align(ty)
        };
        self.body.constant(align.into(), Type::ULONG, loc)
    }

    pub fn align_of_expression(&mut self, operand: ExprId, loc: Loc) -> ExprId {
        let declared = match self.body[operand].kind {
            ExprKind::Member { .. } if self.body.bit_field_of(operand, &self.unit.types).is_some() => {
                return self.invalid(loc, "'__alignof' applied to a bit-field");
            }
            ExprKind::Member { field, .. } => Some(self.unit.types.fields[field].align),
            ExprKind::Local(local) => self.body[local].align,
            ExprKind::Global(global) => self.unit.globals[global].align,
            _ => None,
        };
        match declared {
            Some(align) => self.body.constant(align.into(), Type::ULONG, loc),
            None => self.align_of(self.body.type_of(operand), false, loc),
        }
    }
}
