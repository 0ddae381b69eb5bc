//! How types relate: their classes, the arithmetic conversions, compatibility and composite types.

use smallvec::SmallVec;

use super::kind::{ArrayLength, FloatKind, IntKind, Integer, Qualifiers, Signature, Type, TypeKind};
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
    pub fn integer_of_size(bytes: u64, signed: bool) -> Option<Type> {
        let kinds = [IntKind::SChar, IntKind::Short, IntKind::Int, IntKind::Long, IntKind::Int128];
        let kind = kinds.into_iter().find(|kind| u64::from(kind.bits()) == bytes.saturating_mul(8))?;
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
            TypeKind::Float(kind) => (u8::MAX, kind as u8),
            TypeKind::Int(kind) => (kind.bits(), 2 + kind as u8),
            TypeKind::BitInt(Integer { bits, signed }) => (bits, u8::from(!signed)),
            _ => (0, 0),
        };
        let (higher, lower) = if rank(self.kind(a)) >= rank(self.kind(b)) { (a, b) } else { (b, a) };
        match (self.kind(higher), self.integer(lower)) {
            (TypeKind::Int(kind), Some(Integer { bits, signed: false }))
                if bits == kind.bits() && kind != kind.unsigned() =>
            {
                Type::int(kind.unsigned())
            }
            _ => higher,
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

    pub fn compatible(&self, mut a: Type, mut b: Type) -> bool {
        loop {
            if a == b || a.is_error() || b.is_error() {
                return true;
            }
            if a.qualifiers() != b.qualifiers() {
                return false;
            }
            (a, b) = match (self.kind(a), self.kind(b)) {
                (TypeKind::Pointer(a), TypeKind::Pointer(b)) => (a, b),
                (TypeKind::Array { element: a, length: m }, TypeKind::Array { element: b, length: n }) => {
                    if matches!((m, n), (ArrayLength::Fixed(m), ArrayLength::Fixed(n)) if m != n) {
                        return false;
                    }
                    (a, b)
                }
                (TypeKind::Function(f), TypeKind::Function(g)) => {
                    if !self.parameters_compatible(f, g) {
                        return false;
                    }
                    (f.result, g.result)
                }
                (TypeKind::Enum(_), other @ (TypeKind::Int(_) | TypeKind::Bool)) => {
                    return self.kind(self.underlying(a)) == other;
                }
                (other @ (TypeKind::Int(_) | TypeKind::Bool), TypeKind::Enum(_)) => {
                    return self.kind(self.underlying(b)) == other;
                }
                (TypeKind::Record(a), TypeKind::Record(b)) => {
                    return self.records[a].original == self.records[b].original;
                }
                (a, b) => return a == b,
            };
        }
    }

    fn parameters_compatible(&self, f: Signature, g: Signature) -> bool {
        let unaffected_by_promotion = |signature: Signature| {
            !signature.variadic
                && self.parameters(signature).iter().all(|&ty| self.compatible(ty, self.promoted_argument(ty)))
        };
        match (f.prototyped, g.prototyped) {
            _ if f.microsoft != g.microsoft => false,
            (false, false) => true,
            (true, false) => unaffected_by_promotion(f),
            (false, true) => unaffected_by_promotion(g),
            (true, true) => {
                let (first, second) = (self.parameters(f), self.parameters(g));
                f.variadic == g.variadic
                    && first.len() == second.len()
                    && first.iter().zip(second).all(|(&a, &b)| {
                        self.compatible(a, b) || self.is_transparent_for(a, b) || self.is_transparent_for(b, a)
                    })
            }
        }
    }

    pub fn is_transparent_union(&self, ty: Type) -> bool {
        self.record(ty).is_some_and(|record| record.is_union && (record.transparent || self.variant(ty).transparent))
    }

    fn is_transparent_for(&self, union: Type, member: Type) -> bool {
        self.is_transparent_union(union)
            && self.record(union).is_some_and(|record| {
                record.fields().any(|field| self.compatible(self.fields[field].ty.unqualified(), member))
            })
    }

    /// What two compatible types say between them.
    pub fn composite(&mut self, a: Type, b: Type) -> Type {
        if a == b {
            return a;
        }
        match (self.kind(a), self.kind(b)) {
            (TypeKind::Pointer(x), TypeKind::Pointer(y)) => match self.composite(x, y) {
                pointee if pointee == x => a,
                pointee => self.pointer(pointee).with(a.qualifiers()),
            },
            (TypeKind::Array { element: x, length: m }, TypeKind::Array { element: y, length: n }) => {
                let length = match (m, n) {
                    (ArrayLength::Fixed(_), _) | (_, ArrayLength::Unknown) => m,
                    (ArrayLength::Variable(_), ArrayLength::Unspecified | ArrayLength::Variable(_)) => m,
                    _ => n,
                };
                let element = self.composite(x, y);
                if (element, length) == (x, m) { a } else { self.array(element, length) }
            }
            (TypeKind::Function(f), TypeKind::Function(g)) => {
                let result = self.composite(f.result, g.result);
                let signature = self.composite_parameters(f, g);
                if (result, signature) == (f.result, f) { a } else { self.function(result, signature) }
            }
            _ => a,
        }
    }

    fn composite_parameters(&mut self, f: Signature, g: Signature) -> Signature {
        if !(f.prototyped && g.prototyped) {
            return if g.prototyped { g } else { f };
        }
        let mut merged = SmallVec::<[Type; 8]>::from_slice(self.parameters(f));
        for (index, parameter) in merged.iter_mut().enumerate() {
            *parameter = self.composite(*parameter, self.parameters(g)[index]);
        }
        if merged.as_slice() == self.parameters(f) {
            return f;
        }
        Signature { microsoft: f.microsoft, ..self.signature_of(&merged, f.variadic, true) }
    }
}
