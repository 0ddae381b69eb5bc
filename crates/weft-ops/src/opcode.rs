//! The operations: one row each, with the name in the text form, the operand count and the class.

/// What a pass may assume about an operation without knowing which it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// In no block, interned, and usable anywhere in the function.
    Constant,
    /// The result depends on the operands alone. Once its promises are dropped it may run anywhere.
    Pure,
    /// Pure, but undefined for some operands whatever it promises.
    Division,
    /// Stays where it is and is never merged with another, but may be deleted when unused.
    Pinned,
    /// Reads memory; may be deleted when unused unless it is volatile.
    Read,
    /// Writes memory or has some other effect.
    Effect,
    /// Ends a block.
    Terminator,
}

/// Stands for the operand count of an operation that takes any number.
const ANY: u8 = u8::MAX;

macro_rules! operations {
    ($($class:ident { $($(#[$doc:meta])* $op:ident $name:literal $arity:expr;)* })*) => {
        /// An operation. Unless said otherwise, the operands and the result all have one type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Op { $($($(#[$doc])* $op,)*)* }

        impl Op {
            pub const ALL: &'static [Op] = &[$($(Op::$op,)*)*];

            pub fn name(self) -> &'static str {
                match self { $($(Op::$op => $name,)*)* }
            }

            pub fn from_name(name: &str) -> Option<Op> {
                match name { $($($name => Some(Op::$op),)*)* _ => None }
            }

            /// The number of operands, if it is fixed.
            #[inline]
            pub fn arity(self) -> Option<usize> {
                const ARITIES: &[u8] = &[$($($arity,)*)*];
                let arity = ARITIES[self as usize];
                (arity != ANY).then_some(arity as usize)
            }

            #[inline(always)]
            pub fn class(self) -> Class {
                match self { $($(Op::$op => Class::$class,)*)* }
            }
        }
    };
}

operations! {
    Constant {
        /// A bit pattern of any scalar type; null is the pointer 0.
        Const "const" 0;
        /// A vector, whose bytes are in a pool of the function.
        VectorConst "vector_const" 0;
        /// Any value, chosen afresh at each use. What is computed from it is an ordinary, fixed value.
        Undef "undef" 0;
        /// The address of a symbol that is not thread-local, plus an offset.
        Address "address" 0;
        /// The address of a slot, plus an offset.
        SlotAddress "slot_address" 0;
    }
    Pure {
        /// Takes `nsw` and `nuw`, as do `Sub` and `Mul`. Negation is `0 - x`.
        Add "add" 2;
        Sub "sub" 2;
        Mul "mul" 2;
        /// The upper half of the double-width product.
        SMulHigh "smul_high" 2;
        UMulHigh "umul_high" 2;
        And "and" 2;
        Or "or" 2;
        /// Complement, and logical negation of an `i1`, is `x ^ -1`.
        Xor "xor" 2;
        /// The count is taken modulo the width; `in_range` promises that it is below it.
        Shl "shl" 2;
        /// Also takes `exact`, as does `AShr`.
        LShr "lshr" 2;
        AShr "ashr" 2;
        /// The count is taken modulo the width.
        RotL "rotl" 2;
        RotR "rotr" 2;
        SMin "smin" 2;
        SMax "smax" 2;
        UMin "umin" 2;
        UMax "umax" 2;
        /// The most negative number is its own result; `nsw` promises that it does not occur.
        Abs "abs" 1;
        /// Gives the width for zero; `in_range` promises an operand other than zero. So for `Ctz`.
        Clz "clz" 1;
        Ctz "ctz" 1;
        Popcount "popcount" 1;
        /// For widths that are multiples of 16.
        ByteSwap "bswap" 1;
        /// Integers or pointers to `i1`, as are the next five. "Greater" swaps the operands.
        Eq "eq" 2;
        Ne "ne" 2;
        SLt "slt" 2;
        SLe "sle" 2;
        ULt "ult" 2;
        ULe "ule" 2;
        /// Whether the operation would overflow, as an `i1`. The plain operation gives the value.
        SAddOverflow "sadd_overflow" 2;
        UAddOverflow "uadd_overflow" 2;
        SSubOverflow "ssub_overflow" 2;
        USubOverflow "usub_overflow" 2;
        SMulOverflow "smul_overflow" 2;
        UMulOverflow "umul_overflow" 2;
        /// To a strictly wider integer, as is `SExt`.
        ZExt "zext" 1;
        SExt "sext" 1;
        /// To a strictly narrower integer.
        Trunc "trunc" 1;
        /// To `i64`.
        PtrToInt "ptr_to_int" 1;
        /// From `i64`.
        IntToPtr "int_to_ptr" 1;
        /// A pointer plus `i64` bytes. `in_range` promises no wrap, and null only from null plus zero.
        PtrAdd "ptr_add" 2;
        FAdd "fadd" 2;
        FSub "fsub" 2;
        FMul "fmul" 2;
        FDiv "fdiv" 2;
        FNeg "fneg" 1;
        FAbs "fabs" 1;
        /// Never sets `errno`.
        FSqrt "fsqrt" 1;
        /// The first operand with the second's sign.
        FCopySign "fcopysign" 2;
        /// The sign bit, as an `i1`.
        FSignBit "fsignbit" 1;
        /// Floats to `i1`, as are the next four. With a NaN only `FNe` and `FUnordered` are true.
        FEq "feq" 2;
        FNe "fne" 2;
        FLt "flt" 2;
        FLe "fle" 2;
        FUnordered "funordered" 2;
        /// To a float of another width.
        FConvert "fconvert" 1;
        SIntToFloat "sint_to_float" 1;
        UIntToFloat "uint_to_float" 1;
        /// Rounds toward zero. A result that does not fit is some unspecified value, as for `FloatToUInt`.
        FloatToSInt "float_to_sint" 1;
        FloatToUInt "float_to_uint" 1;
        /// Between an integer and a float of one width. Not for pointers.
        Bitcast "bitcast" 1;
        /// The sum, or the nearest number that the type has. Only lanes have this operation and the next four.
        SAddSat "sadd_sat" 2;
        UAddSat "uadd_sat" 2;
        SSubSat "ssub_sat" 2;
        USubSat "usub_sat" 2;
        /// The mean, rounded up.
        UAverage "uaverage" 2;
        /// Applies the scalar operation in `aux` to each lane of two vectors. A comparison gives a mask.
        ///
        /// The text spells it as that operation. But no vector is ever the result of an `Add` or an `Eq`, so a pass that
        /// knows only scalars cannot mistake one.
        Lanewise "lanewise" 2;
        /// The same for one operand, which includes the conversions.
        LanewiseUnary "lanewise_unary" 1;
        /// A `Bitcast` from or to a vector, and spelled like one.
        VectorBitcast "vector_bitcast" 1;
        /// The vector with the scalar in each lane.
        Splat "splat" 1;
        /// Lane number `aux`.
        Extract "extract" 1;
        /// The vector with the scalar in lane number `aux`.
        Insert "insert" 2;
        /// Lanes of two vectors, chosen by the list of indices that `aux` names.
        Shuffle "shuffle" 2;
        /// The same, by the lanes of a third vector, each taken modulo the number of choices.
        Permute "permute" 3;
        /// A mask, the lanes for where its top bits are set, and those for where they are clear.
        Blend "blend" 3;
        /// Applies the scalar operation in `aux` to the lower and the upper half, until one lane is left.
        Reduce "reduce" 1;
        /// An `i64` whose bit number N is the top bit of lane N. The vector has at most 64 lanes.
        SignBits "sign_bits" 1;
        /// The signed products of `i16` lanes, each two neighbours summed in an `i32`.
        SumProducts "sum_products" 2;
        /// The distances between unsigned `i8` lanes, each eight neighbours summed in an `i64`.
        SumDistances "sum_distances" 2;
        /// An `i1`, the result if it is true, and the result if it is false.
        Select "select" 3;
        /// A row of the target's table of intrinsics whose result depends on its operands alone.
        Intrinsic "intrinsic" ANY;
        /// The address, in this thread, of the thread-local symbol in `aux`.
        ThreadAddress "thread_address" 0;
    }
    Division {
        /// Undefined for a zero divisor and for the most negative number over -1. Takes `exact`.
        SDiv "sdiv" 2;
        UDiv "udiv" 2;
        SRem "srem" 2;
        URem "urem" 2;
        /// A `Lanewise` for those four.
        LanewiseDivision "lanewise_division" 2;
    }
    Pinned {
        /// The block's parameter number `aux`. The entry block's are the function's.
        Param "param" 0;
        /// Result number `aux` of a tuple. Only other projections stand between the two.
        Project "project" 1;
        /// The first operand, which probably equals the second. A hint, like the next four: the optimizer
        /// settles it at every level, and the back end never sees it.
        Expect "expect" 2;
        /// Whether the optimizer found the operand, of any type, to be a constant, as an `i1`.
        IsConstant "is_constant" 1;
        /// `__builtin_object_size` of a pointer, as an `i64`, with the kind in `aux`.
        ObjectSize "object_size" 1;
        /// The pointer, which lies `i64` bytes before the end of a member. Only `ObjectSize` learns from it.
        /// See also [`Op::WHOLE_OBJECT`].
        Subobject "subobject" 2;
        /// The number of variadic arguments of the call that this body was inlined for, as an `i32`.
        PackLength "pack_length" 0;
        /// A fresh object of `i64` bytes, aligned to `aux`, that lasts until the return or a `StackRestore`.
        Alloca "alloca" 1;
        StackSave "stack_save" 0;
        /// The address of this function's saved frame pointer.
        FrameAddress "frame_address" 0;
        ReturnAddress "return_address" 0;
        /// What the register numbered `aux` holds: one that the function reserves, or the stack pointer.
        ReadRegister "read_register" 0;
        /// The pointer, counted from the base of the target's segment number `aux`. Only an access may use it.
        SegmentAddress "segment_address" 1;
        /// Begins the instructions whose unwinding the block's `EndTry` takes up. Only that may use the `i1`.
        Try "try" 0;
        /// What a replaced or deleted value becomes. No operand ever reads as one.
        Forward "forward" 0;
    }
    Read {
        /// From the pointer plus the offset. No alignment is assumed.
        Load "load" 1;
    }
    Effect {
        /// To the first operand plus the offset, the second operand.
        Store "store" 2;
        /// Pointer and mask. A lane whose top bit is clear there reads as zero, and its memory is not touched.
        MaskedLoad "masked_load" 2;
        /// Pointer, vector and mask.
        MaskedStore "masked_store" 3;
        /// Destination, source and `i64` length. The two places coincide or are disjoint.
        MemCopy "mem_copy" 3;
        MemMove "mem_move" 3;
        /// Destination, `i8` and `i64` length.
        MemSet "mem_set" 3;
        /// The address of a slot whose scope is entered, and that of a string that names its variable. Changes nothing.
        BeginLifetime "begin_lifetime" 2;
        /// Calls the second operand, which does not return, if AddressSanitizer's shadow forbids an access to the
        /// pointer plus the offset. See `AccessCheck`.
        CheckAccess "check_access" 2;
        /// The contents of the slot whose address is the operand become undefined.
        EndLifetime "end_lifetime" 1;
        /// The callee, then the arguments.
        Call "call" ANY;
        StackRestore "stack_restore" 1;
        /// Sets up the `va_list` that the operand points to.
        VaStart "va_start" 1;
        /// Of an integer or a pointer, as are the other atomics; none has an offset.
        AtomicLoad "atomic_load" 1;
        AtomicStore "atomic_store" 2;
        /// Pointer and operand; gives the old value.
        AtomicUpdate "atomic_update" 2;
        /// Pointer, expected value and new value; gives the old value. It also takes an `i128`.
        CompareExchange "compare_exchange" 3;
        /// What the back end makes of a `CompareExchange` of an `i128`: the same with `i64` halves, the low one first.
        CompareExchangePair "compare_exchange_pair" ANY;
        /// With relaxed order it restrains only the compiler.
        Fence "fence" 0;
        /// `aux` is the locality, 0 to 3, plus 4 for a write. Never faults.
        Prefetch "prefetch" 1;
        /// Fills the five words at the pointer and gives the `i32` 0, and later 1 for each `LongJump` through them.
        SetJump "set_jump" 1;
        /// Does not go on to the next instruction.
        LongJump "long_jump" 1;
        /// Has all callee-saved registers saved in the frame, where a garbage collector finds them.
        SaveRegisters "save_registers" 0;
        /// Sets the register numbered `aux`, which the function reserves.
        WriteRegister "write_register" 1;
        /// Saves the environment of the floats of `aux` bits at the pointer, and masks their traps.
        HoldFloatExceptions "hold_float_exceptions" 1;
        /// Puts back what was saved, with the exception flags as they were.
        RestoreFloatEnvironment "restore_float_environment" 1;
        /// Any other row of the target's table of intrinsics, which says what it touches.
        EffectIntrinsic "effect_intrinsic" ANY;
        /// Calls a handler, or traps, if a test fails; see `Check`.
        Check "check" ANY;
        /// Inline assembly; see `InlineAsm`.
        Asm "asm" ANY;
    }
    Terminator {
        Jump "jump" 0;
        /// To the first successor if the `i1` is true, else to the second.
        Branch "br" 1;
        /// On an integer of at most 64 bits. The first successor is the default.
        Switch "switch" 1;
        /// To the label whose address is the operand; see `Label`.
        IndirectJump "indirect_jump" 1;
        /// To the second successor if something after the operand, its block's `Try`, unwound; else to the first.
        EndTry "end_try" 1;
        Return "ret" ANY;
        /// Lets the unwinding that an `EndTry` took up go on in the caller.
        Resume "resume" 0;
        /// Reaching it is undefined.
        Unreachable "unreachable" 0;
        /// Stops the program with an illegal instruction.
        Trap "trap" 0;
    }
}

/// The pattern that matches the arithmetic whose result or operands are vectors. Only `Select` takes both kinds.
#[macro_export]
macro_rules! vector_operations {
    () => {
        $crate::Op::Lanewise
            | $crate::Op::LanewiseUnary
            | $crate::Op::LanewiseDivision
            | $crate::Op::VectorBitcast
            | $crate::Op::Splat
            | $crate::Op::Extract
            | $crate::Op::Insert
            | $crate::Op::Shuffle
            | $crate::Op::Permute
            | $crate::Op::Blend
            | $crate::Op::Reduce
            | $crate::Op::SignBits
            | $crate::Op::SumProducts
            | $crate::Op::SumDistances
    };
}

impl Op {
    /// The `aux` of a `Subobject` that gives the size of a buffer passed to this function, and not of a member.
    pub const WHOLE_OBJECT: u32 = 1;

    /// The room that `HoldFloatExceptions` may fill.
    pub const FLOAT_ENVIRONMENT_BYTES: u64 = 64;

    #[inline]
    pub fn is_constant(self) -> bool {
        self.class() == Class::Constant
    }

    /// Whether it is a constant whose bits are known.
    #[inline]
    pub fn is_literal(self) -> bool {
        matches!(self, Op::Const | Op::VectorConst)
    }

    /// See [`vector_operations`].
    #[inline]
    pub fn is_vector_operation(self) -> bool {
        matches!(self, vector_operations!())
    }

    /// Whether this scalar operation can be applied to each lane of vectors.
    pub fn works_lanewise(self) -> bool {
        use Op::*;
        let is_for_scalars = matches!(self, PtrToInt | IntToPtr | PtrAdd | FSignBit | Bitcast | Select | ThreadAddress);
        let is_plain = self.is_arithmetic() && self != Intrinsic;
        is_plain && !is_for_scalars && !self.is_overflow_test() && !self.is_vector_operation()
    }

    /// Whether it can be applied to nothing else.
    pub fn is_only_lanewise(self) -> bool {
        matches!(self, Op::SAddSat | Op::UAddSat | Op::SSubSat | Op::USubSat | Op::UAverage)
    }

    #[inline]
    pub fn is_terminator(self) -> bool {
        self.class() == Class::Terminator
    }

    /// Whether equal operands give an equal result, so that a dominating twin may stand in.
    #[inline]
    pub fn is_arithmetic(self) -> bool {
        matches!(self.class(), Class::Pure | Class::Division)
    }

    #[inline]
    pub fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | SMulHigh | UMulHigh | And | Or | Xor | SMin | SMax | UMin | UMax | Eq | Ne)
            || matches!(self, SAddOverflow | UAddOverflow | SMulOverflow | UMulOverflow)
            || matches!(self, FAdd | FMul | FEq | FNe | FUnordered)
            || matches!(self, SAddSat | UAddSat | UAverage | SumProducts | SumDistances)
    }

    #[inline]
    pub fn is_int_comparison(self) -> bool {
        matches!(self, Op::Eq | Op::Ne | Op::SLt | Op::SLe | Op::ULt | Op::ULe)
    }

    #[inline]
    pub fn is_float_comparison(self) -> bool {
        matches!(self, Op::FEq | Op::FNe | Op::FLt | Op::FLe | Op::FUnordered)
    }

    #[inline]
    pub fn is_overflow_test(self) -> bool {
        use Op::*;
        matches!(self, SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow)
    }

    /// Whether the result is an `i1` whatever the operands are.
    #[inline]
    pub fn is_test(self) -> bool {
        self.is_int_comparison() || self.is_float_comparison() || self.is_overflow_test() || self == Op::FSignBit
    }

    /// Whether the result's type cannot be told from the one operand's.
    #[inline]
    pub fn is_conversion(self) -> bool {
        use Op::*;
        matches!(self, ZExt | SExt | Trunc | PtrToInt | IntToPtr | Bitcast | FConvert)
            || matches!(self, SIntToFloat | UIntToFloat | FloatToSInt | FloatToUInt)
    }

    /// For an integer comparison, the one that gives the opposite answer *on swapped operands*.
    #[inline]
    pub fn negated_and_swapped(self) -> Option<Op> {
        Some(match self {
            Op::Eq => Op::Ne,
            Op::Ne => Op::Eq,
            Op::SLt => Op::SLe,
            Op::SLe => Op::SLt,
            Op::ULt => Op::ULe,
            Op::ULe => Op::ULt,
            _ => return None,
        })
    }
}
