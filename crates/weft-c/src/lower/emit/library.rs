//! Calls to the C library that become instructions or constants.

use smallvec::SmallVec;
use weft_ir::{self as ir, Access, Attributes, FunctionFlags, Op, Promises, Signature, Value};

use super::emitter::{Emitter, Overflow};
use crate::builtin::Builtin;
use crate::lower::code::{Code, Exit, RARELY};
use crate::lower::passing::word_type;
use crate::lower::scalar::{bits, compare, floats};
use crate::lower::value::{Rvalue, Shape};
use crate::types::Type;

/// The result of a call whose arguments have been evaluated, unless the call must be made.
pub fn expand(emit: &mut Emitter<'_>, name: &str, ty: Type, arguments: &[(Rvalue, Type)]) -> Option<Rvalue> {
    if let [(Rvalue::Complex(real, imaginary), _)] = *arguments {
        return complex_function(emit, name, real, imaginary);
    }

    let mut values: SmallVec<[Value; 4]> = SmallVec::new();
    for &(argument, _) in arguments {
        let Rvalue::Scalar(value) = argument else { return None };
        values.push(value);
    }

    // A call without a prototype may pass and expect anything, so each function checks these types.
    let types: SmallVec<[ir::Type; 4]> = values.iter().map(|&value| emit.code.ty(value)).collect();
    let result = match emit.source.shape(ty) {
        Shape::Scalar(float) if float.is_float() => Some(float),
        _ => word_type(emit.types, ty),
    };

    if types.first() == Some(&ir::Type::PTR) {
        let value = memory_function(emit, name, &values, &types, result)?;
        return Some(if result.is_some() { value.into() } else { Rvalue::Void });
    }
    number_function(emit, name, &values, &types, result?).map(Rvalue::Scalar)
}

fn complex_function(emit: &mut Emitter<'_>, name: &str, real: Value, imaginary: Value) -> Option<Rvalue> {
    let code = &mut emit.code;
    let is_finite = code.flags.contains(FunctionFlags::FINITE_MATH_ONLY);
    let may_overflow_early = emit.source.options.optimize && code.flags.contains(FunctionFlags::UNSAFE_MATH);
    match name {
        "creal" | "crealf" | "creall" | "crealf128" => Some(real.into()),
        "cimag" | "cimagf" | "cimagl" | "cimagf128" => Some(imaginary.into()),
        "conj" | "conjf" | "conjl" | "conjf128" => Some(Rvalue::Complex(real, code.unary(Op::FNeg, imaginary))),
        "cproj" | "cprojf" | "cprojl" if is_finite => Some(Rvalue::Complex(real, imaginary)),
        "cabs" | "cabsf" | "cabsl" if may_overflow_early && code.ty(real).is_float() => {
            let real_squared = code.binary(Op::FMul, real, real);
            let imaginary_squared = code.binary(Op::FMul, imaginary, imaginary);
            let sum = code.binary(Op::FAdd, real_squared, imaginary_squared);
            Some(code.unary(Op::FSqrt, sum).into())
        }
        _ => None,
    }
}

fn number_function(
    emit: &mut Emitter<'_>,
    name: &str,
    values: &[Value],
    types: &[ir::Type],
    result: ir::Type,
) -> Option<Value> {
    let is_uniform = types.iter().all(|&ty| ty == result);
    let optimizes = emit.source.options.optimize;
    let ignores_nans = emit.code.flags.contains(FunctionFlags::FINITE_MATH_ONLY);
    Some(match (name, values) {
        ("abs" | "labs" | "llabs" | "imaxabs", &[x]) if is_uniform && result.is_int() => absolute_value(emit, x),
        ("ffs" | "ffsl" | "ffsll", &[x]) if types[0].is_int() && result == ir::Type::I32 => {
            bits::count(&mut emit.code, Builtin::Ffs, x, types[0].bits(), Promises::empty())
        }
        (_, [_])
            if let Some(test) = float_test(name)
                && types[0].is_float()
                && result == ir::Type::I32 =>
        {
            let answer = floats::test(&mut emit.code, test, types[0], values);
            emit.code.resize(answer, result, false)
        }
        _ if !is_uniform || !result.is_float() => return None,
        (_, &[x]) if name.starts_with("fabs") => emit.code.unary(Op::FAbs, x),
        (_, &[x, y]) if name.starts_with("copysign") => emit.code.binary(Op::FCopySign, x, y),
        (_, &[x]) if matches!(emit.code.op(x), Op::SIntToFloat | Op::UIntToFloat) && rounds_to_whole(name) => x,
        ("floor" | "ceil" | "trunc" | "round", &[x]) if optimizes => round_as_float(emit, name, x)?,
        ("sqrt" | "sqrtf" | "sqrtl", &[x]) if optimizes => square_root(emit, name, x),
        ("fmin" | "fminf" | "fminl", &[x, y]) if ignores_nans => choose_by_order(&mut emit.code, [x, y], [x, y]),
        ("fmax" | "fmaxf" | "fmaxl", &[x, y]) if ignores_nans => choose_by_order(&mut emit.code, [y, x], [x, y]),
        _ => return None,
    })
}

fn rounds_to_whole(name: &str) -> bool {
    let is_listed = |name| matches!(name, "floor" | "ceil" | "trunc" | "round" | "roundeven" | "rint" | "nearbyint");
    is_listed(name) || name.strip_suffix(['f', 'l']).is_some_and(is_listed)
}

/// `left < right ? if_less : otherwise`
fn choose_by_order(code: &mut Code<'_>, [left, right]: [Value; 2], [if_less, otherwise]: [Value; 2]) -> Value {
    let is_less = code.arithmetic(Op::FLt, Promises::SIGNALS, &[left, right]);
    code.select(is_less, if_less, otherwise)
}

fn float_test(name: &str) -> Option<Builtin> {
    match name {
        "isnan" | "isnanf" | "isnanl" => Some(Builtin::IsNan),
        "isinf" | "isinff" | "isinfl" => Some(Builtin::IsInfSign),
        "finite" | "finitef" | "finitel" => Some(Builtin::IsFinite),
        _ => None,
    }
}

fn absolute_value(emit: &mut Emitter<'_>, x: Value) -> Value {
    emit.check_negation(if emit.code.ty(x) == ir::Type::I32 { Type::INT } else { Type::LONG }, x);
    if emit.overflow() == Overflow::Traps {
        let bits = emit.code.ty(x).bits();
        let is_least = compare::is_least(&mut emit.code, x, bits);
        emit.abort_if(is_least);
    }
    let promises = if emit.overflow() == Overflow::Undefined { Promises::NSW } else { Promises::empty() };
    emit.code.arithmetic(Op::Abs, promises, &[x])
}

/// A `float` that is rounded to a whole number is still a `float`, so widening can wait.
fn round_as_float(emit: &mut Emitter<'_>, name: &str, x: Value) -> Option<Value> {
    if emit.code.op(x) != Op::FConvert || emit.source.options.no_builtin {
        return None;
    }
    let narrow = emit.code.operand(x, 0);
    let name = format!("{name}f");
    if emit.code.ty(narrow) != ir::Type::F32 || emit.source.own_name() == Some(&name) {
        return None;
    }

    let callee = emit.helper_address(&name, Attributes::CONST | Attributes::LIBRARY);
    let whole = emit.code.call(&Signature::returning(ir::Type::F32), callee, &[narrow]);
    let ty = emit.code.ty(x);
    Some(emit.code.convert(Op::FConvert, ty, whole))
}

/// The library is asked only when it has to set `errno`.
fn square_root(emit: &mut Emitter<'_>, name: &str, x: Value) -> Value {
    let ty = emit.code.ty(x);
    let root = emit.code.unary(Op::FSqrt, x);
    if emit.source.options.no_math_errno {
        return root;
    }

    let is_negative = emit.code.with_immediate(Op::FLt, x, 0);
    let failing = emit.code.add_block();
    let join = emit.code.add_block();
    emit.code.branch(is_negative, failing.into(), Exit { block: join, argument: Some(root) }, RARELY);

    emit.code.enter(failing);
    let reported = emit.call_helper(name, ty, &[x]);
    emit.code.jump(join, &[reported]);
    emit.code.enter_with_one(join, ty)
}

fn memory_function(
    emit: &mut Emitter<'_>,
    name: &str,
    values: &[Value],
    types: &[ir::Type],
    result: Option<ir::Type>,
) -> Option<Value> {
    use ir::Type as T;
    let first = values[0];
    Some(match (name, types, result) {
        ("memcpy" | "mempcpy" | "memmove", [_, T::PTR, T::I64], Some(T::PTR))
        | ("memset", [_, T::I32, T::I64], Some(T::PTR)) => block_function(&mut emit.code, name, values),
        ("__memcpy_chk" | "__mempcpy_chk" | "__memmove_chk", [_, T::PTR, T::I64, T::I64], Some(T::PTR))
        | ("__memset_chk", [_, T::I32, T::I64, T::I64], Some(T::PTR))
        | ("__strncpy_chk" | "__stpncpy_chk", [_, T::PTR, T::I64, T::I64], Some(T::PTR)) => {
            checked_function(emit, name, values, values[2])
        }
        ("__strcpy_chk" | "__stpcpy_chk" | "__strcat_chk", [_, T::PTR, T::I64], Some(T::PTR))
        | ("__strncat_chk", [_, T::PTR, T::I64, T::I64], Some(T::PTR)) => {
            let unbounded = emit.code.int(T::I64, -1);
            checked_function(emit, name, values, unbounded)
        }
        ("bzero", [_, T::I64], None) => {
            let zero = emit.code.int(T::I32, 0);
            block_function(&mut emit.code, "memset", &[first, zero, values[1]])
        }
        ("bcopy", [_, T::PTR, T::I64], None) => {
            block_function(&mut emit.code, "memmove", &[values[1], first, values[2]])
        }
        ("strlen", [_], Some(T::I64)) => {
            let length = emit.literal(first)?.len();
            emit.code.int(T::I64, length as i64)
        }
        ("strcmp", [_, T::PTR], Some(T::I32)) => {
            let order = emit.literal(first)?.cmp(emit.literal(values[1])?);
            emit.code.int(T::I32, order as i64)
        }
        ("strcpy", [_, T::PTR], Some(T::PTR)) => {
            let size = emit.literal(values[1])?.len() + 1;
            let size = emit.code.int(T::I64, size as i64);
            block_function(&mut emit.code, "memcpy", &[first, values[1], size])
        }
        _ => return None,
    })
}

/// `memcpy`, `mempcpy`, `memmove` or `memset`.
fn block_function(code: &mut Code<'_>, name: &str, values: &[Value]) -> Value {
    let &[destination, source, length] = values else { unreachable!("{name} has three arguments") };
    let (op, source) = match name {
        "memset" => (Op::MemSet, code.resize(source, ir::Type::I8, false)),
        "memmove" => (Op::MemMove, source),
        _ => (Op::MemCopy, source),
    };
    let operation = code.block_operation(op, destination, source, length, Access::PLAIN);
    code.mark_bytewise(operation);
    if name == "mempcpy" { code.binary(Op::PtrAdd, destination, length) } else { destination }
}

/// A fortified function, whose last argument is the room at the destination and which writes at most `length`.
/// The optimizer leaves the plain function where the room is unknown or is seen to be enough.
fn checked_function(emit: &mut Emitter<'_>, name: &str, values: &[Value], length: Value) -> Value {
    let (&room, plain_values) = values.split_last().expect("the size of the destination");
    let is_unknown = emit.code.with_immediate(Op::Eq, room, -1);
    let is_enough = emit.code.binary(Op::ULe, length, room);
    let unchecked = emit.code.add_block();
    let join = emit.code.add_block();
    for is_safe in [is_unknown, is_enough] {
        let is_settled = emit.code.ask_if_constant(is_safe);
        let is_needless = emit.code.binary(Op::And, is_settled, is_safe);
        emit.code.exit_if(is_needless, unchecked.into(), None);
    }

    let result = emit.call_helper(name, ir::Type::PTR, values);
    emit.code.jump(join, &[result]);

    emit.code.enter(unchecked);
    let plain = &name["__".len()..name.len() - "_chk".len()];
    let result = if plain.starts_with("mem") {
        block_function(&mut emit.code, plain, plain_values)
    } else {
        emit.call_helper(plain, ir::Type::PTR, plain_values)
    };
    emit.code.jump(join, &[result]);
    emit.code.enter_with_one(join, ir::Type::PTR)
}
