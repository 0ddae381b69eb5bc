//! What a C value or object is made of in the IR.

use weft_ir::{self as ir, Value};
use weft_target::Register;

use super::alias::Path;
use crate::tree::BinaryOp;
use crate::types::{FieldId, Qualifiers, Type, TypeKind, Types};

/// How the values of a type are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Void,
    /// Numbers, pointers, and the vectors that the IR has a type for.
    Scalar(ir::Type),
    /// With the type of each part.
    Complex(Type),
    Memory,
}

impl Shape {
    #[inline]
    pub fn of(types: &Types, ty: Type) -> Shape {
        Shape::Scalar(match types.kind(ty) {
            TypeKind::Int(kind) => ir::Type::int(kind.bits(types.layout).into()),
            TypeKind::Pointer(_) | TypeKind::NullPointer => ir::Type::PTR,
            TypeKind::BitInt(integer) if integer.is_wide() => return Shape::Memory,
            TypeKind::Bool | TypeKind::BitInt(_) | TypeKind::Enum(_) => integer_of_size(types.size(ty).unwrap_or(4)),
            TypeKind::Float(kind) => types.format(kind),
            TypeKind::Vector { .. } if let Some(vector) = vector_type(types, ty) => vector,
            // It has one wide lane, which is computed on in memory, but it travels as a vector.
            TypeKind::Vector { .. } if types.size(ty) == Some(16) => ir::Type::I64X2,
            TypeKind::Complex(part) => return Shape::Complex(part),
            TypeKind::Array { .. } | TypeKind::Vector { .. } | TypeKind::Record(_) => return Shape::Memory,
            TypeKind::Void | TypeKind::Function(_) | TypeKind::Error => return Shape::Void,
        })
    }
}

/// The type in the IR of a vector's element, if the IR's vectors can have such lanes.
pub fn lane_type(types: &Types, element: Type) -> Option<ir::Type> {
    match Shape::of(types, element) {
        _ if matches!(types.kind(element), TypeKind::BitInt(_)) => None,
        Shape::Scalar(lane) if lane.is_lane() => Some(lane),
        _ => None,
    }
}

/// The vector of the IR that has the same lanes, if there is one.
pub fn vector_type(types: &Types, ty: Type) -> Option<ir::Type> {
    let TypeKind::Vector { element, lanes } = types.kind(ty) else { return None };
    ir::Type::try_vector(lane_type(types, element)?, lanes)
}

/// For 1, 2, 4, 8 or 16 bytes.
pub fn integer_of_size(bytes: u64) -> ir::Type {
    ir::Type::int(bytes as u32 * 8)
}

/// What the address of an object counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Generic,
    /// The base of the target's segment with this number.
    Segment(u8),
    /// The lowest byte of a global register variable of this size. Only the place's offset counts.
    Register {
        register: Register,
        size: u8,
    },
}

impl Space {
    /// That of an object with these qualifiers.
    #[inline]
    pub fn of(qualifiers: Qualifiers) -> Space {
        if qualifiers.contains(Qualifiers::FIRST_SEGMENT) {
            Space::Segment(0)
        } else if qualifiers.contains(Qualifiers::SECOND_SEGMENT) {
            Space::Segment(1)
        } else {
            Space::Generic
        }
    }
}

/// Where an object is.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub base: Value,
    pub offset: i64,
    pub space: Space,
    pub volatile: bool,
    pub path: Path,
    /// Set for a bit-field, whose run begins at `offset`.
    pub bit_field: Option<FieldId>,
    /// It is a number that is stored in the reverse byte order.
    pub is_reversed: bool,
    /// It lies in a packed structure. This is tracked only for the sanitizers.
    pub may_be_misaligned: bool,
}

impl Place {
    /// Bytes that may be touched as any type.
    pub fn untyped(base: Value) -> Place {
        Place {
            base,
            offset: 0,
            space: Space::Generic,
            volatile: false,
            path: Path::Untyped,
            bit_field: None,
            is_reversed: false,
            may_be_misaligned: false,
        }
    }

    /// A whole object, touched as its own type.
    pub fn direct(base: Value) -> Place {
        Place { path: Path::Direct, ..Place::untyped(base) }
    }

    pub fn advanced(self, bytes: u64) -> Place {
        Place { offset: self.offset.wrapping_add(bytes as i64), ..self }
    }

    pub fn without_type(self) -> Place {
        Place { path: Path::Untyped, ..self }
    }
}

/// The result of an expression, in the shape of its type.
#[derive(Clone, Copy, Debug)]
pub enum Rvalue {
    Void,
    Scalar(Value),
    Complex(Value, Value),
    /// Not copied yet: whoever keeps it across a store that C orders after it must copy it first.
    Memory(Place),
}

impl Rvalue {
    #[inline]
    pub fn scalar(self) -> Value {
        match self {
            Rvalue::Scalar(value) => value,
            _ => panic!("{self:?} is not a scalar"),
        }
    }

    /// The real part, and the imaginary part unless the number is real.
    pub fn parts(self) -> (Value, Option<Value>) {
        match self {
            Rvalue::Complex(real, imaginary) => (real, Some(imaginary)),
            _ => (self.scalar(), None),
        }
    }
}

impl From<Value> for Rvalue {
    fn from(value: Value) -> Rvalue {
        Rvalue::Scalar(value)
    }
}

/// The part of a compound assignment that does not depend on where its target is.
#[derive(Clone, Copy)]
pub struct Update {
    pub op: BinaryOp,
    pub ty: Type,
    pub computation: Type,
    pub operand: Rvalue,
    pub operand_type: Type,
}

/// What becomes of the result of a call.
#[derive(Clone, Copy)]
pub enum ResultUse {
    Used,
    Dropped,
    /// It goes to this place, which the callee has no other way to reach.
    StoredIn(Place),
}
