//! The conversions that need no asking: from places to values, the promotions, and to a given type.

use weft_base::Loc;
use weft_ir::Sanitizers;

use super::layer::Expressions;
use crate::tree::{Bits, Expr, ExprFlags, ExprId, ExprKind, LocalFlags};
use crate::types::{BitField, Class, Integer, Qualifiers, Type, TypeKind};

impl Expressions<'_, '_> {
    /// What an expression means as an operand: a place is loaded, and an array or a function decays.
    #[inline]
    pub fn value(&mut self, id: ExprId) -> ExprId {
        if self.core.body[id].kind.is_place() { self.load(id) } else { id }
    }

    fn load(&mut self, place: ExprId) -> ExprId {
        let Expr { kind, ty, loc, flags } = self.core.body[place];
        let mut flags = flags & (ExprFlags::EFFECTS | ExprFlags::STATEMENTS | ExprFlags::PARENTHESIZED);
        match self.core.unit.types.kind(ty) {
            TypeKind::Array { element, .. } => {
                self.check_order_of_addressed(place, loc);
                return self.address_as(place, element, loc);
            }
            TypeKind::Function(_) => return self.address_as(place, ty, loc),
            TypeKind::Error => return self.core.body.broken(loc),
            TypeKind::Void => {
                return match kind {
                    ExprKind::Deref(pointer) => self.convert(pointer, Type::VOID),
                    _ => self.nothing(loc),
                };
            }
            TypeKind::Record(_) | TypeKind::Enum(_) if !self.core.unit.types.is_complete(ty) => {
                return self.core.invalid(loc, format!("invalid use of undefined type {}", self.core.show(ty)));
            }
            TypeKind::Record(id) if self.core.unit.types.records[id].has_volatile_member => flags |= ExprFlags::EFFECTS,
            _ => {}
        }

        if ty.qualifiers().intersects(Qualifiers::VOLATILE | Qualifiers::ATOMIC) {
            flags |= ExprFlags::EFFECTS;
        } else if ty.is_const()
            && let Some(bits) = self.constexpr_value(place)
        {
            return self.core.body.constant(bits, ty.unqualified(), loc);
        }
        self.core.body.node(ExprKind::Load(place), ty.unqualified(), loc, flags)
    }

    /// A `void` value that does nothing.
    pub fn nothing(&mut self, loc: Loc) -> ExprId {
        let zero = self.core.body.constant(0, Type::INT, loc);
        self.core.body.node(ExprKind::Convert(zero), Type::VOID, loc, ExprFlags::CAST)
    }

    /// The address of a place, as a pointer to `pointee`.
    pub fn address_as(&mut self, place: ExprId, pointee: Type, loc: Loc) -> ExprId {
        self.mark_address_taken(place, loc);
        let ty = self.core.unit.types.pointer(pointee);
        self.core.body.parent(ExprKind::AddressOf(place), ty, loc, [place])
    }

    pub fn mark_address_taken(&mut self, place: ExprId, loc: Loc) {
        if let ExprKind::Local(id) | ExprKind::CompoundLiteral { local: id, .. } =
            self.core.body[self.core.body.whole_object(place)].kind
        {
            let local = &mut self.core.body.locals[id];
            local.flags |= LocalFlags::ADDRESS_TAKEN;
            if local.flags.contains(LocalFlags::REGISTER) {
                let name = local.name;
                self.core.error(loc, format!("address of register variable {} requested", self.core.quote(name)));
            }
        } else if let Some(global) = self.core.global_register_variable(place) {
            let name = self.core.quote(self.core.unit.globals[global].name);
            self.core.error(loc, format!("address of global register variable {name} requested"));
        }
    }

    /// The type of a value after the integer promotions, which for a bit-field go by its width.
    pub fn promoted_type(&mut self, id: ExprId) -> Type {
        let types = &mut self.core.unit.types;
        let ty = self.core.body.type_of(id);
        if let Some(field) = self.core.body.bit_field_of(id, types)
            && let Some(BitField { width, .. }) = types.fields[field].bits
            && let Some(declared) = types.integer(ty)
            && width < declared.bits
            && !matches!(types.kind(ty), TypeKind::BitInt(_))
        {
            return match width {
                0..32 => Type::INT,
                32 if declared.signed => Type::INT,
                32 => Type::UINT,
                64 if declared.signed => Type::LONG,
                64 => Type::ULONG,
                _ => types.of_bit_field(Integer { bits: width, ..declared }),
            };
        }
        types.promoted(ty)
    }

    pub fn promote(&mut self, value: ExprId) -> ExprId {
        let ty = self.promoted_type(value);
        self.convert(value, ty)
    }

    /// Converts a value to an unqualified type. The conversion must be a possible one.
    #[inline]
    pub fn convert(&mut self, value: ExprId, to: Type) -> ExprId {
        if self.core.body.type_of(value) == to { value } else { self.change_type(value, to) }
    }

    fn change_type(&mut self, value: ExprId, to: Type) -> ExprId {
        let Expr { kind, ty: from, loc, .. } = self.core.body[value];
        let types = &self.core.unit.types;
        if from.is_error() || to.is_error() {
            return self.core.body.broken(loc);
        }
        if types.kind(from) == types.kind(to) {
            return value;
        }
        let precise = self.core.unrounded(value);
        if precise != value {
            return self.convert(precise, to);
        }

        if let ExprKind::Constant(bits) = kind
            && let Some(folded) = self.core.folder().conversion(bits.get(), from, to)
            && !(folded.flags.contains(ExprFlags::OVERFLOWED) && self.core.sanitizes(Sanitizers::FLOAT_CAST_OVERFLOW))
        {
            let flags = self.core.body.inherited(&[value]) | folded.flags;
            return self.core.body.node(ExprKind::Constant(Bits::new(folded.bits)), to, loc, flags);
        }

        let kind = match (types.class(from), types.class(to)) {
            (_, Class::Void) => ExprKind::Convert(value),
            (Class::Vector, _) | (_, Class::Vector) => ExprKind::Reinterpret(value),
            (Class::Record, _) => return value,
            _ => ExprKind::Convert(value),
        };
        self.core.body.parent(kind, to, loc, [value])
    }

    pub fn is_null_constant(&self, value: ExprId) -> bool {
        let ty = self.core.body.type_of(value);
        let fit_type = match self.core.unit.types.kind(ty) {
            TypeKind::NullPointer => return true,
            TypeKind::Pointer(pointee) => self.core.unit.types.is_void(pointee) && pointee.qualifiers().is_empty(),
            _ => self.core.unit.types.class(ty) == Class::Integer,
        };
        fit_type
            && self.core.body.bits_of(value) == Some(0)
            && !self.core.body.flagged(value, ExprFlags::LOOSELY_CONSTANT)
    }

    /// An operand that is tested against zero.
    pub fn condition(&mut self, id: ExprId) -> ExprId {
        let value = self.value(id);
        let ty = self.core.body.type_of(value);
        let what = match self.core.unit.types.class(ty) {
            class if class.is_scalar() => {
                let loc = self.core.body.loc_of(value);
                self.core.lint().check_condition(value, loc);
                return self.core.unrounded(value);
            }
            Class::Error => return value,
            Class::Void => return self.void_value(value),
            Class::Vector => "vector type",
            _ if self.core.unit.types.record(ty).is_some_and(|record| record.is_union) => "union type value",
            _ => "struct type value",
        };
        self.core.invalid(self.core.body.loc_of(value), format!("used {what} where scalar is required"))
    }

    pub fn void_value(&mut self, value: ExprId) -> ExprId {
        self.core.invalid(self.core.body.loc_of(value), "void value not ignored as it ought to be")
    }
}
