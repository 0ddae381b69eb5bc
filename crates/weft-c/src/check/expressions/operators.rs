//! The operators that work on values: unary, binary and comparison.

use dashu_int::IBig;
use weft_base::Loc;
use weft_ir::Sanitizers;
use weft_pp::Warning;

use super::layer::Expressions;
use crate::constant::fold::Folded;
use crate::tree::{BinaryOp, Bits, CompareOp, ExprFlags, ExprId, ExprKind, Origin, UnaryOp};
use crate::types::{Class, Type, TypeKind};

impl Expressions<'_, '_> {
    fn folded<const N: usize>(&mut self, result: Folded, ty: Type, loc: Loc, operands: [ExprId; N]) -> ExprId {
        let inherited = self.core.body.inherited(&operands);
        if (result.flags - inherited).contains(ExprFlags::OVERFLOWED)
            && !self.core.context.dead
            && !self.core.options.wrapv
        {
            let types = &self.core.unit.types;
            let value = types.numbers.exact(result.bits, types.integer(ty).expect("only integers overflow"));
            let message = format!("integer overflow in expression of type {} results in '{value}'", self.core.show(ty));
            self.core.warn(Warning::Overflow, loc, message);
        }
        self.core.body.node(ExprKind::Constant(Bits::new(result.bits)), ty, loc, inherited | result.flags)
    }

    /// The same for arithmetic, whose `operation` stays if it has to trap.
    #[inline]
    fn folded_unless_trapping<const N: usize>(
        &mut self,
        result: Folded,
        operation: ExprKind,
        ty: Type,
        loc: Loc,
        operands: [ExprId; N],
    ) -> ExprId {
        let overflows = result.flags.contains(ExprFlags::OVERFLOWED);
        let constant = self.folded(result, ty, loc, operands);
        if overflows && self.core.overflow_traps() {
            self.core.body.parent(operation, ty, loc, operands)
        } else {
            self.core.body.with_origin(constant, Origin::Operation(operation))
        }
    }

    /// Unary `+`, or else `op`.
    pub fn unary(&mut self, op: Option<UnaryOp>, operand: ExprId, loc: Loc) -> ExprId {
        let value = self.value(operand);
        let class = self.core.class_of(value);
        let ty = self.core.body.type_of(value);
        let (allowed, what) = match op {
            None => (class.is_arithmetic() || class == Class::Vector, "unary plus"),
            Some(UnaryOp::Negate) => (class.is_arithmetic() || class == Class::Vector, "unary minus"),
            Some(UnaryOp::Not) => (class.is_scalar(), "unary exclamation mark"),
            Some(UnaryOp::Complement) => (class == Class::Complex || self.has_integer_lanes(ty), "bit-complement"),
        };

        if !allowed {
            return if ty.is_error() {
                value
            } else {
                self.core.invalid(loc, format!("wrong type argument to {what}"))
            };
        }
        match op {
            Some(UnaryOp::Not) => self.core.lint().check_condition(value, loc),
            Some(UnaryOp::Complement) => self.core.lint().check_complement(value, loc),
            _ => {}
        }

        let precise = self.core.unrounded(value);
        let result = self.checked_unary(op, precise, loc);
        if op == Some(UnaryOp::Not) { result } else { self.core.with_excess_precision(result, ty) }
    }

    #[inline]
    fn checked_unary(&mut self, op: Option<UnaryOp>, value: ExprId, loc: Loc) -> ExprId {
        let operand = if op == Some(UnaryOp::Not) { value } else { self.promote(value) };
        let Some(op) = op else {
            self.core.body.expr_mut(operand).flags |= ExprFlags::CAST;
            return operand;
        };

        let ty = if op == UnaryOp::Not { Type::INT } else { self.core.body.type_of(operand) };
        match self
            .core
            .body
            .bits_of(operand)
            .and_then(|bits| self.core.folder().unary(op, bits, self.core.body.type_of(operand)))
        {
            Some(result) => self.folded_unless_trapping(result, ExprKind::Unary { op, operand }, ty, loc, [operand]),
            None => self.core.body.parent(ExprKind::Unary { op, operand }, ty, loc, [operand]),
        }
    }

    /// Whether this is an integer, or a vector of them.
    fn has_integer_lanes(&self, ty: Type) -> bool {
        let types = &self.core.unit.types;
        types.integer(if let TypeKind::Vector { element, .. } = types.kind(ty) { element } else { ty }).is_some()
    }

    fn invalid_operands(&mut self, spelling: &str, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        match (self.core.class_of(left), self.core.class_of(right)) {
            (Class::Error, _) | (_, Class::Error) => self.core.body.broken(loc),
            (Class::Void, _) => self.void_value(left),
            (_, Class::Void) => self.void_value(right),
            _ => {
                let left = self.core.show(self.core.body.type_of(left));
                let right = self.core.show(self.core.body.type_of(right));
                self.core.invalid(loc, format!("invalid operands to binary {spelling} (have {left} and {right})"))
            }
        }
    }

    /// The type that the usual arithmetic conversions bring two arithmetic values to.
    pub fn common_type(&mut self, left: ExprId, right: ExprId) -> Type {
        let a = self.promoted_type(left);
        let b = self.promoted_type(right);
        if a == b {
            return a;
        }
        let types = &mut self.core.unit.types;
        let real = types.common_real(types.real_part(a), types.real_part(b));
        if types.class(a) != Class::Complex && types.class(b) != Class::Complex {
            return real;
        }
        if types.is_wide_integer(real) {
            self.core.error(self.core.body.loc_of(right), "a complex '_BitInt' of more than 128 bits is not supported");
            return Type::ERROR;
        }
        // An operand that has this type already keeps its typedef's alignment, which shows in `typeof`.
        let complex = types.complex(real);
        [a, b].into_iter().find(|&operand| types.kind(operand) == types.kind(complex)).unwrap_or(complex)
    }

    pub fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let left = self.value(left);
        let right = self.value(right);
        let on_any_number = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div);
        match (op, self.core.class_of(left), self.core.class_of(right)) {
            (BinaryOp::Shl | BinaryOp::Shr, Class::Integer, Class::Integer) => {
                let left = self.promote(left);
                let right = self.promote(right);
                self.core.lint().check_shift(op, left, right, loc);
                self.arithmetic(op, left, right, self.core.body.type_of(left), loc)
            }
            (_, a, b) if (a, b) == (Class::Integer, Class::Integer) || on_any_number && a.is_real() && b.is_real() => {
                if matches!(op, BinaryOp::Div | BinaryOp::Rem)
                    && b == Class::Integer
                    && self.core.body.bits_of(right) == Some(0)
                {
                    self.core.lint().warn_if_live(Warning::DivByZero, loc, "division by zero");
                }
                if op == BinaryOp::Div {
                    self.core.lint().check_divided_sizes(left, right, loc);
                }
                let common = self.common_type(left, right);
                let ty = self.core.evaluation_type(common);
                self.core.lint().check_operands(op, [left, right], ty, loc);
                let left = self.convert(left, ty);
                let right = self.convert(right, ty);
                let result = self.arithmetic(op, left, right, ty, loc);
                if ty == common { result } else { self.core.with_excess_precision(result, common) }
            }
            (BinaryOp::Add | BinaryOp::Sub, Class::Pointer, Class::Integer) => {
                self.pointer_add(left, right, op == BinaryOp::Sub, loc)
            }
            (BinaryOp::Add, Class::Integer, Class::Pointer) => self.pointer_add(right, left, false, loc),
            (BinaryOp::Sub, Class::Pointer, Class::Pointer) => self.pointer_difference(left, right, loc),
            (_, a, b) if on_any_number && a.is_arithmetic() && b.is_arithmetic() => {
                self.complex_arithmetic(op, left, right, loc)
            }
            _ => match self.vector_operands(left, right, matches!(op, BinaryOp::Shl | BinaryOp::Shr)) {
                Some((left, right)) if on_any_number || self.has_integer_lanes(self.core.body.type_of(left)) => self
                    .core
                    .body
                    .parent(ExprKind::Binary { op, left, right }, self.core.body.type_of(left), loc, [left, right]),
                _ => self.invalid_operands(op.spelling(), left, right, loc),
            },
        }
    }

    fn complex_arithmetic(&mut self, op: BinaryOp, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let common = self.common_type(left, right);
        let ty = self.core.evaluation_type(common);
        self.core.lint().check_double_promotion([left, right], ty, "to match other operand of binary expression", loc);
        let part = self.core.unit.types.real_part(ty);
        // A real operand stays real, so that it brings no zero to multiply an infinity by.
        let stays_real = |operand| self.core.class_of(operand).is_real() && self.core.unit.types.float(part).is_some();
        let left_type = if stays_real(left) && op != BinaryOp::Div { part } else { ty };
        let right_type = if stays_real(right) { part } else { ty };

        let left = self.convert(left, left_type);
        let right = self.convert(right, right_type);
        let result = match self.constant_complex(op, [left, right], ty, loc) {
            Some(constant) => constant,
            None => self.core.body.parent(ExprKind::Binary { op, left, right }, ty, loc, [left, right]),
        };
        self.core.with_excess_precision(result, common)
    }

    #[inline]
    fn arithmetic(&mut self, op: BinaryOp, left: ExprId, right: ExprId, ty: Type, loc: Loc) -> ExprId {
        if let Some(a) = self.core.body.bits_of(left)
            && let Some(b) = self.core.body.bits_of(right)
            && !self.is_reported_shift(op, a, b, ty)
            && let Some(result) = self.core.folder().binary(op, a, b, ty)
        {
            return self.folded_unless_trapping(result, ExprKind::Binary { op, left, right }, ty, loc, [left, right]);
        }
        self.core.body.parent(ExprKind::Binary { op, left, right }, ty, loc, [left, right])
    }

    fn is_reported_shift(&self, op: BinaryOp, value: u128, count: u128, ty: Type) -> bool {
        let is_checked = matches!(op, BinaryOp::Shl | BinaryOp::Shr)
            && self.core.sanitizes(Sanitizers::SHIFT_BASE | Sanitizers::SHIFT_EXPONENT);
        let Some(integer) = self.core.unit.types.integer(ty).filter(|_| is_checked) else { return false };
        let bits = u128::from(integer.bits);
        if count >= bits {
            return true;
        }
        let lost = self.core.unit.types.numbers.exact(value, integer) >> (bits - 1 - count) as usize;
        op == BinaryOp::Shl && integer.signed && lost != IBig::ZERO
    }

    /// Brings two operands, at least one of them a vector, to one type. A scalar shift count stays a scalar.
    fn vector_operands(&mut self, left: ExprId, right: ExprId, is_shift: bool) -> Option<(ExprId, ExprId)> {
        let types = &self.core.unit.types;
        let a = self.core.body.type_of(left);
        let b = self.core.body.type_of(right);
        match (types.kind(a), types.kind(b)) {
            (TypeKind::Vector { element: x, lanes: m }, TypeKind::Vector { element: y, lanes: n }) => {
                let alike = m == n && types.size(x) == types.size(y) && types.class(x) == types.class(y);
                if alike { Some((left, self.convert(right, a))) } else { None }
            }
            (TypeKind::Vector { .. }, _) if is_shift && types.is_wide_integer(b) => {
                Some((left, self.convert(right, Type::LONG)))
            }
            (TypeKind::Vector { .. }, _) if is_shift => types.integer(b).map(|_| (left, self.promote(right))),
            (TypeKind::Vector { element, .. }, _) => Some((left, self.splat(right, a, element)?)),
            (_, TypeKind::Vector { element, .. }) => Some((self.splat(left, b, element)?, right)),
            _ => None,
        }
    }

    fn splat(&mut self, scalar: ExprId, vector: Type, element: Type) -> Option<ExprId> {
        let class = self.core.class_of(scalar);
        let loc = self.core.body.loc_of(scalar);
        if !class.is_real() || class > self.core.unit.types.class(element) {
            return None;
        }
        let lane = self.convert(scalar, element);
        Some(self.core.body.parent(ExprKind::Splat(lane), vector, loc, [lane]))
    }

    /// Whether a pointer's target has a size to do arithmetic with; reports it if not.
    fn check_stride(&mut self, pointer: Type, loc: Loc) -> bool {
        let pointee = self.core.unit.types.pointee(pointer).expect("the operand is a pointer");
        match self.core.unit.types.class(pointee) {
            Class::Void => self.core.pedantic(loc, "pointer of type 'void *' used in arithmetic"),
            Class::Function => self.core.pedantic(loc, "pointer to a function used in arithmetic"),
            _ if self.core.unit.types.is_complete(pointee) => {}
            Class::Array => {
                self.core.error(loc, "invalid use of array with unspecified bounds");
                return false;
            }
            _ => {
                self.core.error(loc, format!("invalid use of undefined type {}", self.core.show(pointee)));
                return false;
            }
        }
        true
    }

    pub fn pointer_add(&mut self, pointer: ExprId, index: ExprId, subtract: bool, loc: Loc) -> ExprId {
        let ty = self.core.body.type_of(pointer);
        if !self.check_stride(ty, loc) {
            return self.core.body.broken(loc);
        }
        let index = self.convert(index, Type::LONG);
        self.core.body.parent(ExprKind::PointerAdd { pointer, index, subtract }, ty, loc, [pointer, index])
    }

    /// Whether two pointers point to compatible types, qualifiers aside.
    pub(super) fn targets_agree(&mut self, a: Type, b: Type) -> bool {
        let types = &mut self.core.unit.types;
        let Some(a) = types.pointee(a) else { return false };
        let Some(b) = types.pointee(b) else { return false };
        let a = types.without_qualifiers(a);
        let b = types.without_qualifiers(b);
        types.compatible(a, b)
    }

    pub(super) fn points_to_void(&self, pointer: Type) -> bool {
        self.core.unit.types.pointee(pointer).is_some_and(|pointee| self.core.unit.types.is_void(pointee))
    }

    /// A null pointer constant goes with any address space.
    fn are_in_disjoint_spaces(&self, left: ExprId, right: ExprId) -> bool {
        let space = |pointer| self.core.unit.types.pointee_address_space(self.core.body.type_of(pointer));
        space(left) != space(right) && !self.is_null_constant(left) && !self.is_null_constant(right)
    }

    fn pointer_difference(&mut self, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let a = self.core.body.type_of(left);
        let b = self.core.body.type_of(right);
        if !self.targets_agree(a, b) || self.are_in_disjoint_spaces(left, right) {
            return self.invalid_operands("-", left, right, loc);
        }
        if !self.check_stride(a, loc) {
            return self.core.body.broken(loc);
        }
        if self.core.unit.types.pointee(a).and_then(|pointee| self.core.unit.types.size(pointee)) == Some(0) {
            return self.core.invalid(loc, "arithmetic on pointer to an empty aggregate");
        }
        self.core.body.parent(ExprKind::PointerDifference { left, right }, Type::LONG, loc, [left, right])
    }

    pub fn compare(&mut self, op: CompareOp, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let left = self.value(left);
        let right = self.value(right);
        self.core.lint().check_comparison(op, [left, right], loc);

        let is_equality = op.is_equality();
        let a = self.core.body.type_of(left);
        let b = self.core.body.type_of(right);
        let ty = match (self.core.class_of(left), self.core.class_of(right)) {
            (x, y) if x.is_real() && y.is_real() || is_equality && x.is_arithmetic() && y.is_arithmetic() => {
                let common = self.common_type(left, right);
                self.core.lint().check_compared_numbers(op, [left, right], common, loc);
                self.core.evaluation_type(common)
            }
            (Class::Pointer, Class::Pointer) if a != b && self.are_in_disjoint_spaces(left, right) => {
                return self.core.invalid(loc, "comparison of pointers to disjoint address spaces");
            }
            (Class::Pointer, Class::Pointer) => {
                let mixes_freely = is_equality && (self.points_to_void(a) || self.points_to_void(b));
                if a != b && !mixes_freely && !self.targets_agree(a, b) {
                    self.core.tolerate(loc, "comparison of distinct pointer types lacks a cast");
                }
                return self.comparison(op, left, right, loc);
            }
            (Class::Pointer, Class::Integer) | (Class::Integer, Class::Pointer) => {
                let (pointer, integer) =
                    if self.core.class_of(left) == Class::Pointer { (a, right) } else { (b, left) };
                if !self.is_null_constant(integer) {
                    self.core.tolerate(loc, "comparison between pointer and integer");
                } else if !is_equality && self.core.wants(Warning::Extra) && !self.core.wants(Warning::Pedantic) {
                    self.core.warn(Warning::Extra, loc, "ordered comparison of pointer with integer zero");
                } else if !is_equality {
                    self.core.pedantic(loc, "ordered comparison of pointer with integer zero");
                }
                pointer
            }
            (Class::Pointer, Class::NullPointer) | (Class::NullPointer, Class::Pointer) if is_equality => {
                Type::VOID_POINTER
            }
            (Class::NullPointer, _) | (_, Class::NullPointer)
                if is_equality && self.is_null_constant(left) && self.is_null_constant(right) =>
            {
                Type::VOID_POINTER
            }
            _ => return self.compare_vectors(op, left, right, loc),
        };
        let left = self.convert(left, ty);
        let right = self.convert(right, ty);
        self.comparison(op, left, right, loc)
    }

    fn comparison(&mut self, op: CompareOp, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        if let Some(a) = self.core.body.bits_of(left)
            && let Some(b) = self.core.body.bits_of(right)
            && let Some(result) = self.core.folder().comparison(op, a, b, self.core.body.type_of(left))
        {
            let constant = self.folded(result, Type::INT, loc, [left, right]);
            return self.core.body.with_origin(constant, Origin::Operation(ExprKind::Compare { op, left, right }));
        }
        self.core.body.parent(ExprKind::Compare { op, left, right }, Type::INT, loc, [left, right])
    }

    fn compare_vectors(&mut self, op: CompareOp, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        if let Some((left, right)) = self.vector_operands(left, right, false)
            && let TypeKind::Vector { element, lanes } = self.core.unit.types.kind(self.core.body.type_of(left))
            && let Some(element) =
                self.core.unit.types.size(element).and_then(|size| self.core.unit.types.integer_of_size(size, true))
        {
            let mask = self.core.unit.types.intern(TypeKind::Vector { element, lanes });
            return self.core.body.parent(ExprKind::Compare { op, left, right }, mask, loc, [left, right]);
        }
        self.invalid_operands(op.spelling(), left, right, loc)
    }
}
