//! How types relate: their classes and the arithmetic conversions.

use super::kind::{ArrayLength, FloatKind, IntKind, Integer, Qualifiers, Type, TypeKind};
use super::table::Types;

/// The distinctions that operators make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Integer,
    Float,
    Complex,
    Pointer,
    NullPointer,
    Vector,
    /// A structure, a union, or an enumeration that is not complete yet.
    Record,
    Array,
    Function,
    Void,
    Error,
}

impl Class {
    pub fn is_real(self) -> bool {
        self <= Class::Float
    }

    pub fn is_arithmetic(self) -> bool {
        self <= Class::Complex
    }

    pub fn is_scalar(self) -> bool {
        self <= Class::NullPointer
    }
}

impl Types {
    #[inline]
    pub fn class(&self, ty: Type) -> Class {
        match self.kind(ty) {
            TypeKind::Error => Class::Error,
            TypeKind::Void => Class::Void,
            TypeKind::Enum(id) if self.enums[id].underlying.is_none() => Class::Record,
            TypeKind::Bool | TypeKind::Int(_) | TypeKind::BitInt(_) | TypeKind::Enum(_) => Class::Integer,
            TypeKind::Float(_) => Class::Float,
            TypeKind::Complex(_) => Class::Complex,
            TypeKind::Pointer(_) => Class::Pointer,
            TypeKind::NullPointer => Class::NullPointer,
            TypeKind::Array { .. } => Class::Array,
            TypeKind::Vector { .. } => Class::Vector,
            TypeKind::Record(_) => Class::Record,
            TypeKind::Function(_) => Class::Function,
        }
    }

    pub fn is_void(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Void)
    }

    pub fn is_bool(&self, ty: Type) -> bool {
        matches!(self.kind(self.underlying(ty)), TypeKind::Bool)
    }

    /// Whether an object of this type has a size, even if only at run time.
    pub fn is_complete(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Void | TypeKind::Array { length: ArrayLength::Unknown, .. } => false,
            TypeKind::Record(id) => self.records[id].complete,
            TypeKind::Enum(id) => self.enums[id].underlying.is_some(),
            _ => true,
        }
    }

    pub fn has_variable_size(&self, ty: Type) -> bool {
        self.is_variably_modified(ty) && self.is_complete(ty) && self.size(ty).is_none()
    }

    /// The integer type of a complete enumeration; any other type itself.
    pub fn underlying(&self, ty: Type) -> Type {
        if let TypeKind::Enum(id) = self.kind(ty) { self.enums[id].underlying.unwrap_or(ty) } else { ty }
    }

    /// The type of each half of a complex number; any other type itself.
    pub fn real_part(&self, ty: Type) -> Type {
        if let TypeKind::Complex(part) = self.kind(ty) { part } else { ty }
    }

    pub fn complex(&mut self, part: Type) -> Type {
        let plain = self.plain(part);
        self.intern(TypeKind::Complex(plain))
    }

    /// A standard arithmetic type without its qualifiers and typedef names.
    pub fn plain(&self, ty: Type) -> Type {
        match self.kind(self.underlying(ty)) {
            TypeKind::Int(kind) => Type::int(kind),
            TypeKind::Float(kind) => Type::float(kind),
            _ => ty.unqualified(),
        }
    }

    /// The standard integer type of this many bytes.
    pub fn integer_of_size(&self, bytes: u64, signed: bool) -> Option<Type> {
        let kinds = [IntKind::SChar, IntKind::Short, IntKind::Int, IntKind::Long, IntKind::Int128];
        let kind = kinds.into_iter().find(|kind| u64::from(kind.bits(self.layout)) == bytes.saturating_mul(8))?;
        Some(Type::int(if signed { kind } else { kind.unsigned() }))
    }

    /// The type after the integer promotions.
    #[inline]
    pub fn promoted(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Bool => Type::INT,
            TypeKind::Int(kind) if kind < IntKind::Int => Type::INT,
            TypeKind::Enum(id) => self.enums[id].underlying.map_or(ty, |underlying| self.promoted(underlying)),
            _ => ty,
        }
    }

    /// The type after the default argument promotions.
    pub fn promoted_argument(&self, ty: Type) -> Type {
        if self.float(ty) == Some(FloatKind::Float) { Type::DOUBLE } else { self.promoted(ty) }
    }

    /// The usual arithmetic conversions, of two real types that are already promoted.
    pub fn common_real(&self, a: Type, b: Type) -> Type {
        let rank = |kind: TypeKind| match kind {
            TypeKind::Float(kind) => (u32::MAX, kind as u8),
            TypeKind::Int(kind) => (kind.bits(self.layout).into(), 2 + kind as u8),
            TypeKind::BitInt(Integer { bits, signed }) => (bits.into(), u8::from(!signed)),
            _ => (0, 0),
        };

        let (higher, lower) = if rank(self.kind(a)) >= rank(self.kind(b)) { (a, b) } else { (b, a) };
        match (self.kind(higher), self.integer(lower)) {
            (TypeKind::Int(kind), Some(Integer { bits, signed: false }))
                if bits == kind.bits(self.layout) && kind != kind.unsigned() =>
            {
                Type::int(kind.unsigned())
            }
            _ if self.variant(higher).align.or(self.variant(lower).align).is_some() => {
                self.common_aligned(a, b, higher)
            }
            _ => higher,
        }
    }

    /// Which operand's `aligned` attribute the result has. It shows in `typeof`, so this is GCC's rule.
    fn common_aligned(&self, a: Type, b: Type, higher: Type) -> Type {
        if a == b || self.size(a) != self.size(b) || self.class(a) != self.class(b) {
            return higher;
        }
        match self.kind(higher) {
            TypeKind::Int(IntKind::UInt | IntKind::UInt128) => higher,
            TypeKind::Int(IntKind::Int | IntKind::Int128) => b,
            _ => self.plain(higher),
        }
    }

    /// The type without qualifiers, which for an array are those of its elements. `_Atomic` stays.
    pub fn without_qualifiers(&mut self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Array { element, length } if !self.object_qualifiers(ty).is_empty() => {
                let element = self.without_qualifiers(element);
                self.array(element, length)
            }
            _ => ty.unqualified().with(ty.qualifiers() & Qualifiers::ATOMIC),
        }
    }
}
