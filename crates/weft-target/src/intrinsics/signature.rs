//! The C types that intrinsics take and give.

use weft_ops::Type;

/// A scalar type of C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Void,
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    LongLong,
    ULongLong,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indirection {
    None,
    Pointer,
    ConstPointer,
}

/// A scalar, a vector, or a pointer to either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SignatureType {
    pub element: Element,
    /// None for a scalar.
    pub lanes: Option<u8>,
    pub indirection: Indirection,
}

impl SignatureType {
    /// The type of its values in the IR.
    pub fn ir_type(self) -> Type {
        if self.indirection != Indirection::None {
            return Type::PTR;
        }
        let element = match self.element {
            Element::Void => Type::VOID,
            Element::Char | Element::UChar => Type::I8,
            Element::Short | Element::UShort => Type::I16,
            Element::Int | Element::UInt => Type::I32,
            Element::LongLong | Element::ULongLong => Type::I64,
            Element::Float => Type::F32,
            Element::Double => Type::F64,
        };
        match self.lanes {
            Some(count) => Type::vector(element, count.into()),
            None => element,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    Variable,
    /// Must be a constant by the time that code is generated. The bits that the instruction lacks are ignored.
    AnyImmediate,
    /// The same, and must be from 0 to below the limit.
    Immediate {
        limit: u16,
    },
    /// The same, and must be the number of a bit that is set here.
    OneOf {
        numbers: u16,
    },
    /// May be anything, but the row's formula holds only from 0 to below the limit.
    Count {
        limit: u16,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub ty: SignatureType,
    pub kind: ParameterKind,
}

impl Parameter {
    pub fn is_immediate(self) -> bool {
        matches!(self.kind, ParameterKind::AnyImmediate | ParameterKind::Immediate { .. } | ParameterKind::OneOf { .. })
    }

    /// Whether a constant argument is in its range.
    pub fn admits(self, number: i64) -> bool {
        match self.kind {
            ParameterKind::Variable | ParameterKind::AnyImmediate => true,
            ParameterKind::OneOf { numbers } => (0..16).contains(&number) && numbers >> number & 1 == 1,
            ParameterKind::Immediate { limit } | ParameterKind::Count { limit } => (0..limit.into()).contains(&number),
        }
    }
}
