//! Conversions: from places to values, the promotions, casts, and conversion as if by assignment.

use weft_base::Loc;
use weft_pp::{Name, Warning};

use super::state::Checker;
use crate::tree::{Bits, Expr, ExprFlags, ExprId, ExprKind, LocalFlags};
use crate::types::{Class, IntKind, Integer, Qualifiers, Type, TypeKind};

/// Why a value is converted as if by assignment. Only messages depend on it.
#[derive(Clone, Copy)]
pub enum Purpose {
    Assignment,
    Initialization,
    Return,
    /// The position counts from one.
    Argument(usize, Option<Name>),
}

impl Checker<'_> {
    /// What an expression means as an operand: a place is loaded, and an array or a function decays.
    #[inline]
    pub fn value(&mut self, id: ExprId) -> ExprId {
        if self.body[id].kind.is_place() { self.load(id) } else { id }
    }

    fn load(&mut self, place: ExprId) -> ExprId {
        let Expr { kind, ty, loc, flags } = self.body[place];
        let mut flags = flags & (ExprFlags::EFFECTS | ExprFlags::STATEMENTS | ExprFlags::PARENTHESIZED);
        match self.unit.types.kind(ty) {
            TypeKind::Array { element, .. } => return self.address_as(place, element, loc),
            TypeKind::Function(_) => return self.address_as(place, ty, loc),
            TypeKind::Error => return self.body.broken(loc),
            TypeKind::Void => {
                return match kind {
                    ExprKind::Deref(pointer) => self.convert(pointer, Type::VOID),
                    _ => self.nothing(loc),
                };
            }
            TypeKind::Record(_) | TypeKind::Enum(_) if !self.unit.types.is_complete(ty) => {
                return self.invalid(loc, format!("invalid use of undefined type {}", self.show(ty)));
            }
            TypeKind::Record(id) if self.unit.types.records[id].has_volatile_member => flags |= ExprFlags::EFFECTS,
            _ => {}
        }
        if ty.qualifiers().intersects(Qualifiers::VOLATILE | Qualifiers::ATOMIC) {
            flags |= ExprFlags::EFFECTS;
        } else if ty.is_const()
            && let Some(bits) = self.constexpr_value(place)
        {
            return self.body.constant(bits, ty.unqualified(), loc);
        }
        self.body.node(ExprKind::Load(place), ty.unqualified(), loc, flags)
    }

    /// A `void` value that does nothing.
    pub fn nothing(&mut self, loc: Loc) -> ExprId {
        let zero = self.body.constant(0, Type::INT, loc);
        self.body.node(ExprKind::Convert(zero), Type::VOID, loc, ExprFlags::CAST)
    }

    /// The address of a place, as a pointer to `pointee`.
    pub fn address_as(&mut self, place: ExprId, pointee: Type, loc: Loc) -> ExprId {
        self.mark_address_taken(place, loc);
        let ty = self.unit.types.pointer(pointee);
        self.body.parent(ExprKind::AddressOf(place), ty, loc, [place])
    }

    pub fn mark_address_taken(&mut self, place: ExprId, loc: Loc) {
        if let ExprKind::Local(id) | ExprKind::CompoundLiteral { local: id, .. } =
            self.body[self.body.whole_object(place)].kind
        {
            let local = &mut self.body.locals[id];
            local.flags |= LocalFlags::ADDRESS_TAKEN;
            if local.flags.contains(LocalFlags::REGISTER) {
                let name = local.name;
                self.error(loc, format!("address of register variable {} requested", self.quote(name)));
            }
        }
    }

    /// The type of a value after the integer promotions, which for a bit-field go by its width.
    pub fn promoted_type(&mut self, id: ExprId) -> Type {
        let ty = self.body.type_of(id);
        let width = self
            .body
            .bit_field_of(id, &self.unit.types)
            .and_then(|field| self.unit.types.fields[field].bits)
            .map(|bits| bits.width);
        match (width, self.unit.types.integer(ty)) {
            (Some(bits), Some(declared))
                if bits < declared.bits && !matches!(self.unit.types.kind(ty), TypeKind::BitInt(_)) =>
            {
                match bits {
                    0..32 => Type::INT,
                    32 => {
                        if declared.signed {
                            Type::INT
                        } else {
                            Type::UINT
                        }
                    }
                    64 => {
                        if declared.signed {
                            Type::LONG
                        } else {
                            Type::ULONG
                        }
                    }
                    _ => self.unit.types.intern(TypeKind::BitInt(Integer { bits, ..declared })),
                }
            }
            _ => self.unit.types.promoted(ty),
        }
    }

    pub fn promote(&mut self, value: ExprId) -> ExprId {
        let ty = self.promoted_type(value);
        self.convert(value, ty)
    }

    /// Converts a value to an unqualified type. The conversion must be a possible one.
    #[inline]
    pub fn convert(&mut self, value: ExprId, to: Type) -> ExprId {
        if self.body.type_of(value) == to { value } else { self.change_type(value, to) }
    }

    fn change_type(&mut self, value: ExprId, to: Type) -> ExprId {
        let Expr { kind, ty: from, loc, .. } = self.body[value];
        let types = &self.unit.types;
        if from.is_error() || to.is_error() {
            return self.body.broken(loc);
        }
        if types.kind(from) == types.kind(to) {
            return value;
        }
        if let ExprKind::Constant(bits) = kind
            && let Some(folded) = self.folder().conversion(bits.get(), from, to)
        {
            let flags = self.body.inherited(&[value]) | folded.flags;
            return self.body.node(ExprKind::Constant(Bits::new(folded.bits)), to, loc, flags);
        }
        let kind = match (types.class(from), types.class(to)) {
            (_, Class::Void) => ExprKind::Convert(value),
            (Class::Vector, _) | (_, Class::Vector) => ExprKind::Reinterpret(value),
            (Class::Record, _) => return value,
            _ => ExprKind::Convert(value),
        };
        self.body.parent(kind, to, loc, [value])
    }

    pub fn is_null_constant(&self, value: ExprId) -> bool {
        let ty = self.body.type_of(value);
        let fit_type = match self.unit.types.kind(ty) {
            TypeKind::NullPointer => return true,
            TypeKind::Pointer(pointee) => self.unit.types.is_void(pointee) && pointee.qualifiers().is_empty(),
            _ => self.unit.types.class(ty) == Class::Integer,
        };
        fit_type && self.body.bits_of(value) == Some(0) && !self.body.flagged(value, ExprFlags::LOOSELY_CONSTANT)
    }

    /// An operand that is tested against zero.
    pub fn condition(&mut self, id: ExprId) -> ExprId {
        let value = self.value(id);
        let ty = self.body.type_of(value);
        let what = match self.unit.types.class(ty) {
            class if class.is_scalar() || class == Class::Error => return value,
            Class::Void => return self.void_value(value),
            Class::Vector => "vector type",
            _ if self.unit.types.record(ty).is_some_and(|record| record.is_union) => "union type value",
            _ => "struct type value",
        };
        self.invalid(self.body.loc_of(value), format!("used {what} where scalar is required"))
    }

    pub fn void_value(&mut self, value: ExprId) -> ExprId {
        self.invalid(self.body.loc_of(value), "void value not ignored as it ought to be")
    }

    pub fn cast(&mut self, operand: ExprId, to: Type, loc: Loc) -> ExprId {
        let value = self.value(operand);
        let from = self.body.type_of(value);
        // GCC casts to the type without a typedef's alignment.
        let to = self.unit.types.aligned(to.unqualified(), None);
        if self.unit.types.record(to).is_some_and(|record| record.is_union && record.complete)
            && !self.unit.types.compatible(from, to)
        {
            return self.cast_to_union(value, to, loc);
        }
        if let Some(problem) = self.cast_problem(value, to) {
            return self.invalid(loc, problem);
        }
        self.warn_about_cast(value, to, loc);
        let mut result = self.convert(value, to);
        if self.unit.types.class(from) == Class::Pointer
            && self.class_of(result) == Class::Integer
            && let Some(bits) = self.constants().integer(result)
        {
            // The traditional spelling of `offsetof`.
            result = self.body.loose_constant(bits, to, loc);
        }
        if self.unit.types.class(from) == Class::Pointer && self.body.bits_of(result).is_some() {
            // `(void *)(void *)0` is no null pointer constant.
            self.body.expr_mut(result).flags |= ExprFlags::LOOSELY_CONSTANT;
        }
        if result == value && self.body.type_of(value) != to && self.class_of(value) != Class::Record {
            self.body.expr_mut(result).ty = to;
        }
        let result_node = self.body.expr_mut(result);
        result_node.flags |= ExprFlags::CAST;
        result_node.loc = if result == value { result_node.loc } else { loc };
        result
    }

    fn cast_problem(&self, value: ExprId, to: Type) -> Option<String> {
        let types = &self.unit.types;
        let from = self.body.type_of(value);
        let message = match (types.class(from), types.class(to)) {
            (Class::Error, _) | (_, Class::Error | Class::Void) => return None,
            (_, Class::Array) => "cast specifies array type",
            (_, Class::Function) => "cast specifies function type",
            (Class::Void, _) => "invalid use of void expression",
            (_, Class::Record) if !types.is_complete(to) => "conversion to incomplete type",
            (_, Class::Record) if types.compatible(from, to) => return None,
            (_, Class::Record) => "conversion to non-scalar type requested",
            (Class::Vector, Class::Vector | Class::Integer) | (Class::Integer, Class::Vector) => {
                let from_text = || self.show(from);
                let to_text = || self.show(to);
                return (types.size(from) != types.size(to)).then(|| {
                    format!(
                        "cannot convert a value of type {} to type {} which has different size",
                        from_text(),
                        to_text()
                    )
                });
            }
            (_, Class::Vector) => "cannot convert value to a vector",
            (Class::Record, Class::Integer) => "aggregate value used where an integer was expected",
            (Class::Record | Class::Vector, Class::Float | Class::Complex) => {
                "aggregate value used where a floating-point was expected"
            }
            (Class::Integer | Class::Pointer | Class::NullPointer, Class::Pointer) => return None,
            (_, Class::Pointer) => "cannot convert to a pointer type",
            (_, Class::NullPointer) if self.is_null_constant(value) => return None,
            (Class::NullPointer, _) if types.is_bool(to) => return None,
            (_, Class::NullPointer) | (Class::NullPointer, _) => {
                return Some(format!("conversion from {} to {}", self.show(from), self.show(to)));
            }
            (Class::Pointer, Class::Float | Class::Complex) => "pointer value used where a floating-point was expected",
            _ => return None,
        };
        Some(message.to_owned())
    }

    fn warn_about_cast(&mut self, value: ExprId, to: Type, loc: Loc) {
        let types = &self.unit.types;
        let from = self.body.type_of(value);
        match (types.class(from), types.class(to)) {
            (Class::Pointer, Class::Integer) if types.size(to) != Some(8) && !types.is_bool(to) => {
                self.warn(Warning::PointerToIntCast, loc, "cast from pointer to integer of different size");
            }
            (Class::Integer, Class::Pointer) if types.size(from) != Some(8) && self.body.bits_of(value).is_none() => {
                if matches!(types.kind(from), TypeKind::Int(_)) {
                    self.warn(Warning::IntToPointerCast, loc, "cast to pointer from integer of different size");
                }
            }
            _ => {}
        }
    }

    fn cast_to_union(&mut self, value: ExprId, union: Type, loc: Loc) -> ExprId {
        let types = &self.unit.types;
        let from = self.body.type_of(value);
        let mut fields = types.record(union).into_iter().flat_map(|record| record.fields());
        match fields.find(|&field| types.compatible(types.fields[field].ty.unqualified(), from)) {
            Some(field) => {
                self.pedantic(loc, "ISO C forbids casts to union type");
                self.union_holding(union, field, value)
            }
            None => self.invalid(loc, "cast to union type from type not present in union"),
        }
    }

    /// Converts an expression as if by assignment to an object of type `to`.
    pub fn assigned(&mut self, id: ExprId, to: Type, purpose: Purpose) -> ExprId {
        let value = self.value(id);
        let from = self.body.type_of(value);
        let to = to.unqualified();
        if from == to {
            return value;
        }
        let types = &self.unit.types;
        let loc = self.body.loc_of(value);
        match (types.class(from), types.class(to)) {
            (Class::Error, _) | (_, Class::Error) => return self.body.broken(loc),
            (Class::Void, _) if matches!(purpose, Purpose::Argument(..)) => {
                return self.invalid(loc, "invalid use of void expression");
            }
            (Class::Void, _) => return self.void_value(value),
            (source, target) if source.is_arithmetic() && target.is_arithmetic() => {
                self.lint().check_constant_conversion(value, to)
            }
            (Class::Pointer | Class::NullPointer, Class::Integer) if types.is_bool(to) => {}
            (_, Class::Pointer | Class::NullPointer) if self.is_null_constant(value) => {}
            (Class::Pointer, Class::Pointer) => self.check_pointer_assignment(value, to, purpose),
            (Class::Integer, Class::Pointer) => self.warn_int_conversion(value, to, purpose, "pointer from integer"),
            (Class::Pointer, Class::Integer) => self.warn_int_conversion(value, to, purpose, "integer from pointer"),
            (Class::Vector, Class::Vector) if self.vectors_convert(value, to) => {}
            _ if types.compatible(from, to) => {}
            _ => {
                return self
                    .transparent_argument(value, to, purpose)
                    .unwrap_or_else(|| self.mismatch(value, to, purpose));
            }
        }
        self.convert(value, to)
    }

    /// Whether a vector converts without a cast: it has the type already, or is the mask that a comparison yields.
    fn vectors_convert(&self, value: ExprId, to: Type) -> bool {
        let types = &self.unit.types;
        let from = self.body.type_of(value);
        let is_mask = matches!(self.body[value].kind, ExprKind::Compare { .. });
        let is_lax = match (types.kind(from), types.kind(to)) {
            (TypeKind::Vector { element: a, .. }, TypeKind::Vector { element: b, .. }) => {
                self.options.lax_vector_conversions && types.integer(a).is_some() && types.integer(b).is_some()
            }
            _ => false,
        };
        types.compatible(from, to) || (is_mask || is_lax) && types.size(from) == types.size(to)
    }

    fn transparent_argument(&mut self, value: ExprId, union: Type, purpose: Purpose) -> Option<ExprId> {
        let types = &self.unit.types;
        let from = self.body.type_of(value);
        if !matches!(purpose, Purpose::Argument(..)) || !types.is_transparent_union(union) {
            return None;
        }
        let accepts = |member: Type| match (types.pointee(member), types.pointee(from)) {
            (Some(_), _) if self.is_null_constant(value) => true,
            (Some(a), Some(b)) => {
                types.is_void(a) || types.is_void(b) || types.compatible(a.unqualified(), b.unqualified())
            }
            _ => types.compatible(member.unqualified(), from),
        };
        let field = types.record(union)?.fields().find(|&field| accepts(types.fields[field].ty))?;
        let value = self.convert(value, types.fields[field].ty.unqualified());
        Some(self.union_holding(union, field, value))
    }

    fn mismatch(&mut self, value: ExprId, to: Type, purpose: Purpose) -> ExprId {
        let is_record = self.unit.types.class(to) == Class::Record;
        let from = self.show(self.body.type_of(value));
        let to = self.show(to);
        let loc = self.body.loc_of(value);
        let message = match purpose {
            Purpose::Assignment => format!("incompatible types when assigning to type {to} from type {from}"),
            Purpose::Initialization if is_record => "invalid initializer".to_owned(),
            Purpose::Initialization => format!("incompatible types when initializing type {to} using type {from}"),
            Purpose::Return => format!("incompatible types when returning type {from} but {to} was expected"),
            Purpose::Argument(..) => format!("incompatible type for {}", self.argument_text(purpose)),
        };
        self.error(loc, message);
        self.note_expected(loc, &from, &to, purpose);
        self.body.broken(loc)
    }

    fn argument_text(&self, purpose: Purpose) -> String {
        match purpose {
            Purpose::Argument(position, Some(name)) => format!("argument {position} of {}", self.quote(name)),
            Purpose::Argument(position, None) => format!("argument {position} of the function"),
            _ => String::new(),
        }
    }

    fn note_expected(&mut self, loc: Loc, from: &str, to: &str, purpose: Purpose) {
        if let Purpose::Argument(..) = purpose {
            self.note(loc, format!("expected {to} but argument is of type {from}"));
        }
    }

    /// Warns with the message that `phrase` makes of the words for the conversion.
    #[cold]
    fn warn_conversion(
        &mut self,
        warning: Warning,
        value: ExprId,
        to: Type,
        purpose: Purpose,
        phrase: impl Fn(&str) -> String,
    ) {
        if !self.wants(warning) {
            return;
        }
        let from = self.show(self.body.type_of(value));
        let to = self.show(to);
        let loc = self.body.loc_of(value);
        let action = match purpose {
            Purpose::Assignment => format!("assignment to {to} from {from}"),
            Purpose::Initialization => format!("initialization of {to} from {from}"),
            Purpose::Return => format!("returning {from} from a function with return type {to}"),
            Purpose::Argument(..) => format!("passing {}", self.argument_text(purpose)),
        };
        self.warn(warning, loc, phrase(&action));
        self.note_expected(loc, &from, &to, purpose);
    }

    fn warn_int_conversion(&mut self, value: ExprId, to: Type, purpose: Purpose, what: &str) {
        let phrase = |action: &str| format!("{action} makes {what} without a cast");
        self.warn_conversion(Warning::IntConversion, value, to, purpose, phrase);
    }

    fn check_pointer_assignment(&mut self, value: ExprId, to: Type, purpose: Purpose) {
        let from = self.body.type_of(value);
        let types = &mut self.unit.types;
        let (Some(source), Some(target)) = (types.pointee(from), types.pointee(to)) else { return };
        let lost = (types.object_qualifiers(source) - types.object_qualifiers(target)) - Qualifiers::ATOMIC;
        let bare_source = types.without_qualifiers(source);
        let bare_target = types.without_qualifiers(target);
        if !(types.is_void(source) || types.is_void(target) || types.compatible(bare_source, bare_target)) {
            let unsigned = |ty: Type| match types.kind(types.underlying(ty)) {
                TypeKind::Int(kind) => Some::<IntKind>(kind.unsigned()),
                _ => None,
            };
            let both_enums = matches!((types.kind(source), types.kind(target)), (TypeKind::Enum(_), TypeKind::Enum(_)));
            if unsigned(source).is_none() || unsigned(source) != unsigned(target) || both_enums {
                let phrase =
                    |action: &str| format!("{action} from incompatible pointer type").replace(" from '", " with '");
                return self.warn_conversion(Warning::IncompatiblePointerTypes, value, to, purpose, phrase);
            }
            if lost.is_empty() {
                let phrase = |action: &str| format!("pointer targets in {action} differ in signedness");
                return self.warn_conversion(Warning::PointerSign, value, to, purpose, phrase);
            }
        }
        if !lost.is_empty() && self.unit.types.class(source) != Class::Function {
            let phrase =
                |action: &str| format!("{action} discards '{}' qualifier from pointer target type", lost.spelling());
            self.warn_conversion(Warning::DiscardedQualifiers, value, to, purpose, phrase);
        }
    }
}
