//! The handle of a type, and what it can stand for.

use bitflags::bitflags;
use cranelift_entity::entity_impl;
use weft_target::{ConventionId, Layout};

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Qualifiers: u8 {
        const CONST = 1;
        const VOLATILE = 2;
        const RESTRICT = 4;
        const ATOMIC = 8;
        /// The named address spaces. An object in one has its address counted from the base of a segment.
        const FIRST_SEGMENT = 16;
        const SECOND_SEGMENT = 32;
    }
}

impl Qualifiers {
    pub const SEGMENTS: Qualifiers = Qualifiers::FIRST_SEGMENT.union(Qualifiers::SECOND_SEGMENT);
}

const QUALIFIER_BITS: u32 = 6;

/// A row of the type table with its qualifiers.
///
/// A typedef has a row of its own, so unequal handles may mean the same type: match on `Types::kind` instead.
/// The qualifiers of an array are on its elements; `Types::object_qualifiers` finds them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u32);

impl Type {
    /// The type of something already diagnosed. It never reaches lowering.
    pub const ERROR: Type = Type::row(0);
    pub const VOID: Type = Type::row(1);
    pub const BOOL: Type = Type::row(2);
    pub const NULLPTR: Type = Type::row(3);
    pub const CHAR: Type = Type::int(IntKind::Char);
    pub const UCHAR: Type = Type::int(IntKind::UChar);
    pub const USHORT: Type = Type::int(IntKind::UShort);
    pub const INT: Type = Type::int(IntKind::Int);
    pub const UINT: Type = Type::int(IntKind::UInt);
    pub const LONG: Type = Type::int(IntKind::Long);
    pub const ULONG: Type = Type::int(IntKind::ULong);
    pub const HALF: Type = Type::float(FloatKind::Float16);
    pub const FLOAT: Type = Type::float(FloatKind::Float);
    pub const DOUBLE: Type = Type::float(FloatKind::Double);
    pub const LONG_DOUBLE: Type = Type::float(FloatKind::LongDouble);
    pub const VOID_POINTER: Type = Type::row(Type::FIRST_FLOAT + FloatKind::ALL.len());

    const FIRST_INT: usize = 4;
    const FIRST_FLOAT: usize = Type::FIRST_INT + IntKind::ALL.len();

    pub const fn int(kind: IntKind) -> Type {
        Type::row(Type::FIRST_INT + kind as usize)
    }

    pub const fn float(kind: FloatKind) -> Type {
        Type::row(Type::FIRST_FLOAT + kind as usize)
    }

    pub(super) const fn row(index: usize) -> Type {
        Type((index as u32) << QUALIFIER_BITS)
    }

    /// A dense number for side tables, the same for all qualifiers.
    pub fn index(self) -> usize {
        (self.0 >> QUALIFIER_BITS) as usize
    }

    pub fn qualifiers(self) -> Qualifiers {
        Qualifiers::from_bits_truncate(self.0 as u8)
    }

    pub fn unqualified(self) -> Type {
        Type::row(self.index())
    }

    /// Adds qualifiers to a type that is not an array; `Types::qualified` takes any type.
    pub fn with(self, qualifiers: Qualifiers) -> Type {
        Type(self.0 | u32::from(qualifiers.bits()))
    }

    pub fn is_const(self) -> bool {
        self.qualifiers().contains(Qualifiers::CONST)
    }

    pub fn is_volatile(self) -> bool {
        self.qualifiers().contains(Qualifiers::VOLATILE)
    }

    pub fn is_atomic(self) -> bool {
        self.qualifiers().contains(Qualifiers::ATOMIC)
    }

    pub fn is_error(self) -> bool {
        self.index() == Type::ERROR.index()
    }
}

/// The standard integer types but `_Bool`, in order of rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum IntKind {
    Char,
    SChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    LongLong,
    ULongLong,
    Int128,
    UInt128,
}

impl IntKind {
    pub const ALL: [IntKind; 13] = {
        use IntKind::*;
        [Char, SChar, UChar, Short, UShort, Int, UInt, Long, ULong, LongLong, ULongLong, Int128, UInt128]
    };

    pub fn bits(self, layout: &Layout) -> u16 {
        use IntKind::*;
        match self {
            Char | SChar | UChar => 8,
            Short | UShort => 16,
            Int | UInt => layout.int_bits.into(),
            Long | ULong => layout.long_bits.into(),
            LongLong | ULongLong => 64,
            Int128 | UInt128 => 128,
        }
    }

    /// The unsigned type of the same rank.
    pub fn unsigned(self) -> IntKind {
        use IntKind::*;
        match self {
            Char | SChar | UChar => UChar,
            Short | UShort => UShort,
            Int | UInt => UInt,
            Long | ULong => ULong,
            LongLong | ULongLong => ULongLong,
            Int128 | UInt128 => UInt128,
        }
    }
}

/// The real floating types. Of two operands, the later kind is the common type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FloatKind {
    Float16,
    Float,
    Float32,
    Float32x,
    Double,
    Float64,
    Float64x,
    LongDouble,
    Float128,
}

impl FloatKind {
    pub const ALL: [FloatKind; 9] = {
        use FloatKind::*;
        [Float16, Float, Float32, Float32x, Double, Float64, Float64x, LongDouble, Float128]
    };

    /// The type of the IR that has the same values. The IR has no float of 16 bits, so an integer holds their bits.
    pub fn format(self, layout: &Layout) -> weft_ir::Type {
        match self {
            FloatKind::Float16 => weft_ir::Type::I16,
            FloatKind::Float | FloatKind::Float32 => weft_ir::Type::F32,
            FloatKind::Float32x | FloatKind::Double | FloatKind::Float64 => weft_ir::Type::F64,
            FloatKind::Float64x | FloatKind::LongDouble => layout.long_double,
            FloatKind::Float128 => weft_ir::Type::F128,
        }
    }
}

/// The values of an integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Integer {
    pub bits: u16,
    pub signed: bool,
}

/// `wrap`, `max` and `min` take a wide type for one of 128 bits. Its own values need `Types::numbers`.
impl Integer {
    /// Whether it has more bits than any integer of the IR.
    #[inline]
    pub fn is_wide(self) -> bool {
        self.bits > 128
    }

    fn spare_bits(self) -> u32 {
        128_u32.saturating_sub(self.bits.into())
    }

    /// Reduces `value` to this type, and extends it to 128 bits again by the type's sign.
    pub fn wrap(self, value: u128) -> u128 {
        let spare = self.spare_bits();
        if self.signed { ((value << spare) as i128 >> spare) as u128 } else { value << spare >> spare }
    }

    pub fn max(self) -> u128 {
        (u128::MAX >> self.spare_bits()) >> u32::from(self.signed)
    }

    pub fn min(self) -> i128 {
        if self.signed { !(self.max() as i128) } else { 0 }
    }
}

/// A variable of the function being compiled.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocalId(u32);
entity_impl!(LocalId, "local");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RecordId(u32);
entity_impl!(RecordId, "record");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct EnumId(u32);
entity_impl!(EnumId, "enum");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayLength {
    Fixed(u64),
    /// `[]`.
    Unknown,
    /// The length is in this `unsigned long` variable, which the tree assigns before anything needs the size.
    Variable(LocalId),
    /// `[*]`, only in prototypes.
    Unspecified,
}

/// A function type. `Types::parameters` gives the parameter types, adjusted and unqualified.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub(super) first_parameter: u32,
    pub(super) parameter_count: u32,
    pub variadic: bool,
    /// False for `()` before C23 and for old-style definitions.
    /// A call then passes promoted arguments, as to a variadic function.
    pub prototyped: bool,
    pub convention: ConventionId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Error,
    Void,
    Bool,
    Int(IntKind),
    /// `_BitInt(N)`, and the type in which GCC computes with a bit-field wider than `int`. A value fills the type's
    /// whole size, extended by its sign, so each conversion and operation must wrap its result to `bits`. So must a
    /// load, a parameter and the result of a call: the ABI leaves the padding unspecified. One of more than 128 bits
    /// is *wide*, and its values are held in memory.
    BitInt(Integer),
    Enum(EnumId),
    Float(FloatKind),
    /// A pair of a floating or an integer type.
    Complex(Type),
    Pointer(Type),
    /// `nullptr_t`: a pointer that is always null.
    NullPointer,
    Array {
        element: Type,
        length: ArrayLength,
    },
    /// A GNU vector. `lanes` is a power of two, and the whole may have any size.
    Vector {
        element: Type,
        lanes: u32,
    },
    Record(RecordId),
    Function(Signature),
}
