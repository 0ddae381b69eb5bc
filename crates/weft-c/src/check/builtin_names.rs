//! The names of the built-in functions that are neither keywords nor functions of the C library.

use weft_target::intrinsics::Visibility;
use weft_target::{ConventionId, Target};

use crate::builtin::{AtomicOp, Builtin, Checked};
use crate::keyword;
use crate::library;
use crate::types::{FloatKind, IntKind, Type};

/// How the arguments of a built-in function are checked.
#[derive(Clone, Copy)]
pub enum Form {
    /// Takes the first `required` of these parameters or more; those from `constant_from` on must be constants.
    Plain {
        builtin: Builtin,
        result: Type,
        parameters: &'static [Type],
        required: usize,
        constant_from: usize,
    },
    /// Counts or moves the bits of an integer of this type.
    Bits(Builtin, Type),
    /// Counts the bits of an integer of any type that has this signedness.
    GenericBits {
        builtin: Builtin,
        signed: bool,
    },
    StandardBits(StandardBits),
    /// The operands have this type, or any integer types.
    Overflow(Checked, Option<Type>),
    OverflowP(Checked),
    /// The last argument is of this floating type, or of any.
    Classify(Builtin, Option<FloatKind>),
    CompareFloats(Builtin),
    Infinity(FloatKind),
    Nan {
        kind: FloatKind,
        signalling: bool,
    },
    Powi(FloatKind),
    Half(HalfFunction),
    Alloca {
        aligned: bool,
    },
    ObjectSize(Builtin),
    ConstantP,
    ClassifyType,
    Complex,
    Tgmath,
    Shuffle,
    ShuffleVector,
    VaStart(ConventionId),
    VaEnd(ConventionId),
    VaCopy(ConventionId),
    /// Yields its pointer argument.
    SamePointer,
    /// Has nothing to do where instructions and data share a coherent cache.
    ClearCache,
    ClearPadding,
    Line,
    File,
    Function,
    Atomic(Atomic),
}

#[derive(Clone, Copy)]
pub enum Atomic {
    /// The `_n` forms and the arithmetic ones.
    Direct(Builtin),
    /// The forms that pass values of any type through pointers.
    Generic(Builtin),
    /// A `__sync` form with this operation and this memory order.
    Sync(Builtin, u8),
    SyncCompareAndSwap {
        yields_value: bool,
    },
    SyncRelease,
    Synchronize,
    TestAndSet,
    Clear,
    LockFree {
        always: bool,
    },
}

pub const SEQUENTIAL: u8 = 5;
pub const ACQUIRE: u8 = 2;
pub const RELEASE: u8 = 3;

/// The answer of `__has_builtin`.
pub fn has_builtin(target: &Target, name: &str) -> bool {
    find(target, name).is_some()
        || target.intrinsics.find(name).is_some_and(|intrinsic| intrinsic.visibility() == Visibility::Everywhere)
        || library::find(name.strip_prefix("__builtin_").unwrap_or(name)).is_some()
        || name.starts_with("__builtin_") && keyword::SPELLINGS.contains(&name)
}

pub fn find(target: &Target, name: &str) -> Option<Form> {
    if let Some(name) = name.strip_prefix("__builtin_") {
        return fixed(name)
            .or_else(|| on_va_list(target, name))
            .or_else(|| on_integers(name))
            .or_else(|| on_halves(name))
            .or_else(|| on_floats(name));
    }
    name.strip_prefix("__atomic_")
        .and_then(atomic)
        .or_else(|| name.strip_prefix("__sync_").and_then(sync).map(Form::Atomic))
}

fn plain(builtin: Builtin, result: Type, parameters: &'static [Type], required: usize, constant_from: usize) -> Form {
    Form::Plain { builtin, result, parameters, required, constant_from }
}

fn fixed(name: &str) -> Option<Form> {
    const POINTER: Type = Type::VOID_POINTER;
    Some(match name {
        "clear_padding" => Form::ClearPadding,
        "expect" => plain(Builtin::Expect, Type::LONG, &[Type::LONG; 2], 2, 2),
        "expect_with_probability" => plain(Builtin::Expect, Type::LONG, &[Type::LONG, Type::LONG, Type::DOUBLE], 3, 2),
        "unreachable" => plain(Builtin::Unreachable, Type::VOID, &[], 0, 0),
        "trap" => plain(Builtin::Trap, Type::VOID, &[], 0, 0),
        "prefetch" => plain(Builtin::Prefetch, Type::VOID, &[POINTER, Type::INT, Type::INT], 1, 1),
        "assume_aligned" => plain(Builtin::AssumeAligned, POINTER, &[POINTER, Type::ULONG, Type::ULONG], 2, 3),
        "frame_address" => plain(Builtin::FrameAddress, POINTER, &[Type::UINT], 1, 0),
        "return_address" => plain(Builtin::ReturnAddress, POINTER, &[Type::UINT], 1, 0),
        "cpu_init" => plain(Builtin::CpuInit, Type::INT, &[], 0, 0),
        "cpu_supports" => plain(Builtin::CpuSupports, Type::INT, &[POINTER], 1, 1),
        "cpu_is" => plain(Builtin::CpuIs, Type::INT, &[POINTER], 1, 1),
        "setjmp" => plain(Builtin::Setjmp, Type::INT, &[POINTER], 1, 1),
        "longjmp" => plain(Builtin::Longjmp, Type::VOID, &[POINTER, Type::INT], 2, 1),
        "unwind_init" => plain(Builtin::UnwindInit, Type::VOID, &[], 0, 0),
        "va_arg_pack" => plain(Builtin::VaArgPack, Type::INT, &[], 0, 0),
        "va_arg_pack_len" => plain(Builtin::VaArgPackLen, Type::INT, &[], 0, 0),
        "alloca" => Form::Alloca { aligned: false },
        "alloca_with_align" => Form::Alloca { aligned: true },
        "object_size" => Form::ObjectSize(Builtin::ObjectSize),
        "dynamic_object_size" => Form::ObjectSize(Builtin::DynamicObjectSize),
        "constant_p" => Form::ConstantP,
        "classify_type" => Form::ClassifyType,
        "complex" => Form::Complex,
        "tgmath" => Form::Tgmath,
        "shuffle" => Form::Shuffle,
        "shufflevector" => Form::ShuffleVector,
        "extract_return_addr" | "frob_return_addr" => Form::SamePointer,
        "__clear_cache" => Form::ClearCache,
        "LINE" => Form::Line,
        "FILE" => Form::File,
        "FUNCTION" => Form::Function,
        "bswap16" => Form::Bits(Builtin::Bswap, Type::USHORT),
        "bswap32" => Form::Bits(Builtin::Bswap, Type::UINT),
        "bswap64" => Form::Bits(Builtin::Bswap, Type::ULONG),
        "bswap128" => Form::Bits(Builtin::Bswap, Type::int(IntKind::UInt128)),
        "isinf_sign" => Form::Classify(Builtin::IsInfSign, None),
        "isfinite" => Form::Classify(Builtin::IsFinite, None),
        "isnormal" => Form::Classify(Builtin::IsNormal, None),
        "fpclassify" => Form::Classify(Builtin::FpClassify, None),
        "isgreater" => Form::CompareFloats(Builtin::IsGreater),
        "isgreaterequal" => Form::CompareFloats(Builtin::IsGreaterEqual),
        "isless" => Form::CompareFloats(Builtin::IsLess),
        "islessequal" => Form::CompareFloats(Builtin::IsLessEqual),
        "islessgreater" => Form::CompareFloats(Builtin::IsLessGreater),
        "isunordered" => Form::CompareFloats(Builtin::IsUnordered),
        _ => return None,
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Digit {
    Zero,
    One,
}

impl Digit {
    pub fn other(self) -> Digit {
        if self == Digit::Zero { Digit::One } else { Digit::Zero }
    }
}

/// A function of `<stdbit.h>`. `scan` is `Clz` for one that starts from the top, and else `Ctz`.
#[derive(Clone, Copy)]
pub enum StandardBits {
    /// How often the digit comes in a row.
    Run {
        scan: Builtin,
        digit: Digit,
    },
    /// Where it first comes, counted from one.
    First {
        scan: Builtin,
        digit: Digit,
    },
    Count(Digit),
    HasSingleBit,
    Width,
    Floor,
    Ceiling,
}

fn standard_bits(name: &str) -> Option<StandardBits> {
    use Builtin::{Clz, Ctz};
    use Digit::{One, Zero};
    Some(match name {
        "leading_zeros" => StandardBits::Run { scan: Clz, digit: Zero },
        "leading_ones" => StandardBits::Run { scan: Clz, digit: One },
        "trailing_zeros" => StandardBits::Run { scan: Ctz, digit: Zero },
        "trailing_ones" => StandardBits::Run { scan: Ctz, digit: One },
        "first_leading_zero" => StandardBits::First { scan: Clz, digit: Zero },
        "first_leading_one" => StandardBits::First { scan: Clz, digit: One },
        "first_trailing_zero" => StandardBits::First { scan: Ctz, digit: Zero },
        "first_trailing_one" => StandardBits::First { scan: Ctz, digit: One },
        "count_zeros" => StandardBits::Count(Zero),
        "count_ones" => StandardBits::Count(One),
        "has_single_bit" => StandardBits::HasSingleBit,
        "bit_width" => StandardBits::Width,
        "bit_floor" => StandardBits::Floor,
        "bit_ceil" => StandardBits::Ceiling,
        _ => return None,
    })
}

fn on_integers(name: &str) -> Option<Form> {
    if let Some(function) = name.strip_prefix("stdc_") {
        return standard_bits(function).map(Form::StandardBits);
    }

    let sized = |suffix: &str, signed: bool| {
        let kind = match suffix {
            "" => IntKind::Int,
            "l" | "imax" => IntKind::Long,
            "ll" => IntKind::LongLong,
            _ => return None,
        };
        Some(Type::int(if signed { kind } else { kind.unsigned() }))
    };

    for (stem, builtin, signed) in [
        ("clz", Builtin::Clz, false),
        ("ctz", Builtin::Ctz, false),
        ("clrsb", Builtin::Clrsb, true),
        ("ffs", Builtin::Ffs, true),
        ("popcount", Builtin::Popcount, false),
        ("parity", Builtin::Parity, false),
    ] {
        if let Some(suffix) = name.strip_prefix(stem) {
            if suffix == "g" {
                return Some(Form::GenericBits { builtin, signed });
            }
            return Some(Form::Bits(builtin, sized(suffix, signed)?));
        }
    }

    for (stem, op) in [("add", Checked::Add), ("sub", Checked::Sub), ("mul", Checked::Mul)] {
        match name.rsplit_once(stem) {
            Some(("", "_overflow")) => return Some(Form::Overflow(op, None)),
            Some(("", "_overflow_p")) => return Some(Form::OverflowP(op)),
            Some((sign @ ("s" | "u"), rest)) => {
                let ty = sized(rest.strip_suffix("_overflow")?, sign == "s")?;
                return Some(Form::Overflow(op, Some(ty)));
            }
            _ => {}
        }
    }
    None
}

/// A mathematical function on `_Float16`. The C library has none of them.
#[derive(Clone, Copy)]
pub enum HalfFunction {
    AbsoluteValue,
    CopySign,
    /// This builtin, on a type wide enough that rounding its result again does no harm.
    Widened {
        builtin: &'static str,
        arity: usize,
    },
}

fn on_halves(name: &str) -> Option<Form> {
    let kind = FloatKind::Float16;
    let widened = |builtin, arity| Form::Half(HalfFunction::Widened { builtin, arity });
    Some(match name.strip_suffix("f16")? {
        "inf" | "huge_val" => Form::Infinity(kind),
        "nan" => Form::Nan { kind, signalling: false },
        "nans" => Form::Nan { kind, signalling: true },
        "fabs" => Form::Half(HalfFunction::AbsoluteValue),
        "copysign" => Form::Half(HalfFunction::CopySign),
        "ceil" => widened("__builtin_ceilf", 1),
        "floor" => widened("__builtin_floorf", 1),
        "trunc" => widened("__builtin_truncf", 1),
        "round" => widened("__builtin_roundf", 1),
        "roundeven" => widened("__builtin_roundevenf", 1),
        "rint" => widened("__builtin_rintf", 1),
        "nearbyint" => widened("__builtin_nearbyintf", 1),
        "sqrt" => widened("__builtin_sqrtf", 1),
        "fmin" => widened("__builtin_fminf", 2),
        "fmax" => widened("__builtin_fmaxf", 2),
        "fma" => widened("__builtin_fma", 3),
        _ => return None,
    })
}

fn on_floats(name: &str) -> Option<Form> {
    let kind_after = |stem: &str| match name.strip_prefix(stem)? {
        "" => Some(FloatKind::Double),
        "f" => Some(FloatKind::Float),
        "l" => Some(FloatKind::LongDouble),
        "f32" => Some(FloatKind::Float32),
        "f32x" => Some(FloatKind::Float32x),
        "f64" => Some(FloatKind::Float64),
        "f64x" => Some(FloatKind::Float64x),
        "f128" | "q" => Some(FloatKind::Float128),
        _ => None,
    };

    let tests = [
        ("isnan", Builtin::IsNan),
        ("isinf", Builtin::IsInf),
        ("finite", Builtin::IsFinite),
        ("signbit", Builtin::SignBit),
    ];
    let test = |(stem, builtin)| {
        let kind = kind_after(stem)?;
        let takes_any_type = name == stem && stem != "finite";
        Some(Form::Classify(builtin, if takes_any_type { None } else { Some(kind) }))
    };
    (kind_after("inf").or(kind_after("huge_val")).map(Form::Infinity))
        .or_else(|| kind_after("nan").map(|kind| Form::Nan { kind, signalling: false }))
        .or_else(|| kind_after("nans").map(|kind| Form::Nan { kind, signalling: true }))
        .or_else(|| kind_after("powi").map(Form::Powi))
        .or_else(|| tests.into_iter().find_map(test))
}

/// `va_start` and its kind, with or without the name of a calling convention before them.
fn on_va_list(target: &Target, name: &str) -> Option<Form> {
    let (prefix, operation) = name.split_once("va_")?;
    let convention = if prefix.is_empty() {
        ConventionId::USUAL
    } else {
        let short_name = prefix.strip_suffix('_')?;
        let (id, _) = target.conventions().find(|(_, it)| it.short_name == short_name)?;
        id
    };

    match operation {
        "start" => Some(Form::VaStart(convention)),
        "end" => Some(Form::VaEnd(convention)),
        "copy" => Some(Form::VaCopy(convention)),
        _ => None,
    }
}

fn atomic_op(name: &str) -> Option<AtomicOp> {
    Some(match name {
        "add" => AtomicOp::Add,
        "sub" => AtomicOp::Sub,
        "and" => AtomicOp::And,
        "or" => AtomicOp::Or,
        "xor" => AtomicOp::Xor,
        "nand" => AtomicOp::Nand,
        _ => return None,
    })
}

/// Takes off the size that may end the name of an atomic operation. The pointer's type says the same.
fn without_size(name: &str) -> Option<&str> {
    name.rsplit_once('_').filter(|(_, size)| matches!(*size, "n" | "1" | "2" | "4" | "8" | "16")).map(|(stem, _)| stem)
}

fn atomic(name: &str) -> Option<Form> {
    let stem = without_size(name).unwrap_or(name);
    let transfer = if stem == name { Atomic::Generic } else { Atomic::Direct };
    Some(Form::Atomic(match stem {
        "thread_fence" => return Some(plain(Builtin::AtomicThreadFence, Type::VOID, &[Type::INT], 1, 1)),
        "signal_fence" => return Some(plain(Builtin::AtomicSignalFence, Type::VOID, &[Type::INT], 1, 1)),
        "load" => transfer(Builtin::AtomicLoad),
        "store" => transfer(Builtin::AtomicStore),
        "exchange" => transfer(Builtin::AtomicExchange),
        "compare_exchange" => transfer(Builtin::AtomicCompareExchange),
        "test_and_set" => Atomic::TestAndSet,
        "clear" => Atomic::Clear,
        "always_lock_free" => Atomic::LockFree { always: true },
        "is_lock_free" => Atomic::LockFree { always: false },
        _ => Atomic::Direct(match stem.split_once('_')? {
            ("fetch", op) => Builtin::AtomicFetchOp(atomic_op(op)?),
            (op, "fetch") => Builtin::AtomicOpFetch(atomic_op(op)?),
            _ => return None,
        }),
    }))
}

fn sync(name: &str) -> Option<Atomic> {
    Some(match without_size(name).unwrap_or(name) {
        "synchronize" => Atomic::Synchronize,
        "bool_compare_and_swap" => Atomic::SyncCompareAndSwap { yields_value: false },
        "val_compare_and_swap" => Atomic::SyncCompareAndSwap { yields_value: true },
        "lock_test_and_set" => Atomic::Sync(Builtin::AtomicExchange, ACQUIRE),
        "lock_release" => Atomic::SyncRelease,
        stem => match stem.split_once("_and_")? {
            ("fetch", op) => Atomic::Sync(Builtin::AtomicFetchOp(atomic_op(op)?), SEQUENTIAL),
            (op, "fetch") => Atomic::Sync(Builtin::AtomicOpFetch(atomic_op(op)?), SEQUENTIAL),
            _ => return None,
        },
    })
}
