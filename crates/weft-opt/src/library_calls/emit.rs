//! Puts a rewrite in the place of its call.

use super::functions::Prototype;
use super::rewrite::{Effect, Outcome, Rewrite};
use weft_ir::{Access, Builder, Computation, Function, Op, Symbol, Type, Value};

/// Returns the new call, if the rewrite is one.
pub fn apply(func: &mut Function, call: Value, rewrite: Rewrite, is_result_used: bool) -> Option<Value> {
    let mut builder = Builder::before(func, call);
    match rewrite {
        Rewrite::Call { function, callee, arguments } => {
            let new_call = emit_call(&mut builder, function, callee, &arguments);
            retire(func, call, if is_result_used { Some(new_call) } else { None });
            Some(new_call)
        }
        Rewrite::Inline { effect, result } => {
            emit_effect(&mut builder, effect);
            let result = emit_outcome(&mut builder, result);
            retire(func, call, result);
            None
        }
    }
}

/// Has the comparison of a string's length with zero look at the first byte instead.
pub fn test_first_byte(func: &mut Function, call: Value, test: Value) {
    let op = func.op(test);
    let string = func.operand(call, 1);

    let mut builder = Builder::before(func, call);
    let first = load_byte(&mut builder, string);
    let answer = builder.with_immediate(op, first, 0);
    func.replace(test, answer);
    func.remove(call);
}

fn retire(func: &mut Function, call: Value, result: Option<Value>) {
    match result {
        Some(result) => func.replace(call, result),
        None => func.remove(call),
    }
}

fn emit_effect(builder: &mut Builder<'_>, effect: Effect) {
    match effect {
        Effect::Nothing => {}
        Effect::Block { op, destination, mut source, length } => {
            if op == Op::MemSet {
                source = builder.convert(Op::Trunc, Type::I8, source);
            }
            builder.block_operation(op, destination, source, length, Access::PLAIN);
        }
        Effect::Copy { destination, source, bytes, zeros } => {
            let copied = builder.constant(Type::I64, bytes.into());
            builder.block_operation(Op::MemCopy, destination, source, copied, Access::PLAIN);
            if zeros != 0 {
                let rest = builder.binary(Op::PtrAdd, destination, copied);
                let zero = builder.int(Type::I8, 0);
                let filled = builder.constant(Type::I64, zeros.into());
                builder.block_operation(Op::MemSet, rest, zero, filled, Access::PLAIN);
            }
        }
        Effect::Append { destination, source, bytes, measure } => {
            let end = find_end(builder, destination, measure);
            let copied = builder.constant(Type::I64, bytes.into());
            builder.block_operation(Op::MemCopy, end, source, copied, Access::PLAIN);
        }
    }
}

fn emit_outcome(builder: &mut Builder<'_>, outcome: Outcome) -> Option<Value> {
    Some(match outcome {
        Outcome::Unused => return None,
        Outcome::Value(value) => value,
        Outcome::Advanced { pointer, bytes } => builder.binary(Op::PtrAdd, pointer, bytes),
        Outcome::End { string, measure } => find_end(builder, string, measure),
        Outcome::Difference { left, right } => {
            let [left, right] = [left, right].map(|pointer| {
                let byte = load_byte(builder, pointer);
                builder.convert(Op::ZExt, Type::I32, byte)
            });
            builder.binary(Op::Sub, left, right)
        }
        Outcome::Length { bytes, skipped, limit } => {
            let length = builder.binary(Op::Sub, bytes, skipped);
            builder.binary(Op::UMin, length, limit)
        }
    })
}

fn emit_call(builder: &mut Builder<'_>, function: Computation, callee: Symbol, arguments: &[Value]) -> Value {
    let callee = builder.address(callee, 0);
    builder.call(&Prototype::of(function).signature(), callee, arguments)
}

fn find_end(builder: &mut Builder<'_>, string: Value, measure: Symbol) -> Value {
    let length = emit_call(builder, Computation::StringLength, measure, &[string]);
    builder.binary(Op::PtrAdd, string, length)
}

fn load_byte(builder: &mut Builder<'_>, pointer: Value) -> Value {
    builder.load(Type::I8, pointer, 0, Access::PLAIN)
}
