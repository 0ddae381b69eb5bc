//! The conversions that need no asking: from places to values, the promotions, and to a given type.

use weft_base::Loc;

use super::state::Checker;
use crate::tree::{Bits, Expr, ExprFlags, ExprId, ExprKind, LocalFlags};
use crate::types::{BitField, Class, Integer, Qualifiers, Type, TypeKind};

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
        let types = &mut self.unit.types;
        let ty = self.body.type_of(id);
        if let Some(field) = self.body.bit_field_of(id, types)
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
                _ => types.intern(TypeKind::BitInt(Integer { bits: width, ..declared })),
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
}
