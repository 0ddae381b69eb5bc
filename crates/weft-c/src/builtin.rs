//! The built-in operations that survive parsing.
//!
//! The parser checks and converts the arguments, and folds what is constant. A builtin with a twin in the C library,
//! such as `__builtin_memcpy` or `__builtin_fabs`, is an ordinary call to a global whose `library` names it.
//! A *memory order* is an `int` from 0 (relaxed) to 5 (sequentially consistent), and need not be constant.

use weft_target::ConventionId;

use weft_target::intrinsics::IntrinsicId;

/// The operation of an overflow check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checked {
    Add,
    Sub,
    Mul,
}

/// The operation of an atomic read-modify-write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Add,
    Sub,
    And,
    Or,
    Xor,
    Nand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// `(long value, long expected)`, and a constant `double` probability if one was given. Yields `value`.
    Expect,
    Unreachable,
    Trap,
    /// `(pointer, constant int write, constant int locality)`.
    Prefetch,
    /// `(pointer, alignment)`, perhaps with an offset. Yields the pointer.
    AssumeAligned,
    /// `(integer)`, which it yields: the length of a variable-length array, to be checked. No program can name it.
    ArrayLength,
    /// `(scalar without effects)`, whose answer depends on the optimizer. Only when optimizing.
    ConstantP,
    /// `(pointer without effects, constant int kind)`.
    ObjectSize,
    DynamicObjectSize,
    /// `(size, constant alignment in bytes)`. Calls of plain `alloca` come here too.
    Alloca,
    /// `(constant level)`.
    FrameAddress,
    ReturnAddress,
    /// A row of the target's table of intrinsics, with its parameters.
    Intrinsic(IntrinsicId),
    CpuInit,
    /// `(pointer)`, which must be to a string literal that names a feature.
    CpuSupports,
    /// The same for a vendor.
    CpuIs,
    /// `(pointer to five words)`.
    Setjmp,
    /// `(pointer to five words)`; the `Setjmp` then yields 1.
    Longjmp,
    /// `()`: collectors call it to get the registers that their callers may be using onto the stack.
    UnwindInit,
    /// `(pointer)`, to an object of its own type.
    ClearPadding,

    /// `(pointer to the list)`.
    VaStart,
    /// `(pointer to the list)`. The node's type is the one to fetch.
    VaArg(ConventionId),
    /// `(destination pointer, source pointer)`.
    VaCopy(ConventionId),
    /// Only as the last argument of a call, in a variadic function that is always inlined.
    VaArgPack,
    VaArgPackLen,

    /// `(integer)` of any width; this and the next five yield `int`.
    Clz,
    Ctz,
    Clrsb,
    Ffs,
    Popcount,
    Parity,
    Bswap,
    /// `(a, b, pointer to the result)`, of three integer types that may all differ. Yields `_Bool`.
    Overflow(Checked),
    /// `(a, b, c)`: whether the exact result does not fit the type of `c`, which is evaluated only for its effects.
    OverflowP(Checked),

    /// `(real floating value)`; this and the next five yield `int`.
    IsNan,
    IsInf,
    /// -1, 0 or 1.
    IsInfSign,
    IsFinite,
    IsNormal,
    SignBit,
    /// `(int if NaN, if infinite, if normal, if subnormal, if zero, real floating value)`.
    FpClassify,
    /// `(a, b)` of one real floating type; this and the next five compare quietly and yield `int`.
    IsGreater,
    IsGreaterEqual,
    IsLess,
    IsLessEqual,
    IsLessGreater,
    IsUnordered,

    /// `(vector, mask)` or `(vector, vector, mask)`. Each lane of the mask is taken modulo the number of input lanes.
    Shuffle,
    /// `(vector, vector, constant int for each lane of the result)`; -1 leaves a lane unspecified.
    ShuffleVector,
    /// `(vector)`, converted lane by lane.
    ConvertVector,

    /// `(pointer, order)`. In all the atomics the pointee is an integer or a pointer of 1, 2, 4, 8 or 16 bytes,
    /// and the values have its type. The generic and `__sync` forms are rewritten to these.
    AtomicLoad,
    /// `(pointer, value, order)`.
    AtomicStore,
    /// `(pointer, value, order)`.
    AtomicExchange,
    /// `(pointer, pointer to expected, desired, weak, success order, failure order)`. Yields `_Bool`.
    AtomicCompareExchange,
    /// `(pointer, value, order)`. Yields the old contents. Pointers are not scaled.
    AtomicFetchOp(AtomicOp),
    /// The same, but yields the new contents.
    AtomicOpFetch(AtomicOp),
    /// `(order)`.
    AtomicThreadFence,
    AtomicSignalFence,
}
