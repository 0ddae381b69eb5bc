//! The types and operations that the library promises, each with its twin in the IR.

use std::fmt;

use weft_ir as ir;

macro_rules! twins {
    ($(#[$about:meta])* $name:ident { $($own:ident $inner:ident $doc:literal;)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name { $(#[doc = $doc] $own,)* }

        impl $name {
            pub(super) fn inner(self) -> ir::$name {
                match self { $($name::$own => ir::$name::$inner,)* }
            }

            pub(super) fn from_inner(inner: ir::$name) -> Option<$name> {
                match inner { $(ir::$name::$inner => Some($name::$own),)* _ => None }
            }
        }
    };
}

twins! {
    /// The type of a value. Integers have no sign: each operation says how it reads them.
    Type {
        I1 I1 "A truth value.";
        I8 I8 "An 8-bit integer.";
        I16 I16 "A 16-bit integer.";
        I32 I32 "A 32-bit integer.";
        I64 I64 "A 64-bit integer.";
        I128 I128 "A 128-bit integer.";
        Ptr PTR "An address.";
        F32 F32 "C's `float`.";
        F64 F64 "C's `double`.";
        F80 F80 "C's `long double`.";
        F128 F128 "C's `_Float128`.";
        V128 I64X2 "A vector of 16 bytes. Arithmetic reads it as two `I64`.";
    }
}

twins! {
    /// What an instruction does. It is displayed by its name in `.wir` text.
    Op {
        Add Add "The sum, which wraps, as do `Sub` and `Mul`.";
        Sub Sub "The difference.";
        Mul Mul "The product.";
        SDiv SDiv "The signed quotient. Undefined for a zero divisor and on overflow, as are the next three.";
        UDiv UDiv "The unsigned quotient.";
        SRem SRem "The signed remainder.";
        URem URem "The unsigned remainder.";
        And And "Bitwise and.";
        Or Or "Bitwise or.";
        Xor Xor "Bitwise exclusive or.";
        Shl Shl "A shift to the left. A count has the type of what it shifts, and is taken modulo the width.";
        LShr LShr "A shift to the right that fills with zeros.";
        AShr AShr "A shift to the right that fills with the sign.";
        Eq Eq "Whether two integers or pointers are equal, as an `I1`.";
        Ne Ne "Whether they differ.";
        SLt SLt "Signed less than. For greater than, swap the operands.";
        SLe SLe "Signed less than or equal.";
        ULt ULt "Unsigned less than.";
        ULe ULe "Unsigned less than or equal.";
        PtrAdd PtrAdd "A pointer plus an `I64` count of bytes.";
        FAdd FAdd "The sum of two floats.";
        FSub FSub "The difference of two floats.";
        FMul FMul "The product of two floats.";
        FDiv FDiv "The quotient of two floats.";
        FNeg FNeg "A float with the other sign.";
        FEq FEq "Whether two floats are equal, as an `I1`.";
        FNe FNe "Whether they differ, or either is a NaN.";
        FLt FLt "Whether the first float is less.";
        FLe FLe "Whether the first float is less or equal.";
        Select Select "The second operand if the first, an `I1`, is true; otherwise the third.";
        ZExt ZExt "Conversion to a wider integer, filled with zeros.";
        SExt SExt "Conversion to a wider integer, filled with the sign.";
        Trunc Trunc "Conversion to a narrower integer.";
        PtrToInt PtrToInt "Conversion of a pointer to an `I64`.";
        IntToPtr IntToPtr "Conversion of an `I64` to a pointer.";
        FConvert FConvert "Conversion to a float of another width.";
        SIntToFloat SIntToFloat "Conversion of a signed integer to a float.";
        UIntToFloat UIntToFloat "Conversion of an unsigned integer to a float.";
        FloatToSInt FloatToSInt "Conversion of a float to a signed integer, toward zero.";
        FloatToUInt FloatToUInt "Conversion of a float to an unsigned integer, toward zero.";
        Bitcast Bitcast "Conversion that keeps the bits, between types of one width. Not for pointers.";
        Param Param "A parameter of a block.";
        Load Load "A read of memory; see [`Value::access`](crate::Value::access).";
        Store Store "A write of the second operand to memory.";
        Call Call "A call. The operands are the callee and then the arguments.";
        Jump Jump "Leaves the block by its one edge.";
        Branch Branch "Leaves the block by its first edge if the operand is true, else by its second.";
        Switch Switch "Leaves the block by the edge that the operand chooses; the first is the default.";
        Return Return "Returns the operands.";
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner().fmt(out)
    }
}

impl fmt::Display for Op {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.inner().name())
    }
}
