//! For a function that keeps out of vector registers: moves its floats and vectors as the integers that hold their bits.
//!
//! ```text
//! %x = load.f64 %from          %bits = load.i64 %from
//! store %to, %x          =>    %x = bitcast.f64 %bits
//!                              store %to, %bits
//! ```
//!
//! Selection drops a cast that nothing uses. One that is left feeds a computation, which [`crate::bans`] refuses.

use weft_ir::{Block, Builder, Edge, Function, Op, Type, Value, reverse_postorder};

pub(super) fn move_as_integers(func: &mut Function) {
    func.remove_unreachable_blocks();
    // In this order a value becomes a cast before its users look at it.
    let blocks = reverse_postorder(func);
    let mut arguments = Vec::new();
    for &block in &blocks[1..] {
        replace_parameters(func, block, &mut arguments);
    }

    for &block in &blocks {
        let mut cursor = func.first(block);
        while let Some(value) = cursor {
            cursor = func.next(value);
            rewrite(func, value);
        }
    }

    for (edge, argument) in arguments {
        let argument = func.resolve(argument);
        let end = func.end_of(func.source(edge));
        let bits = bits_of(&mut Builder::before(func, end), argument);
        func.push_argument(edge, bits);
    }
    for &block in &blocks[1..] {
        func.retain_parameters(block, |_| true);
    }
}

/// The integer of the same size, for a type that lives in vector registers.
fn integer_for(ty: Type) -> Option<Type> {
    let is_in_vector_register = ty.is_vector() || ty.is_float() && ty != Type::F80;
    if is_in_vector_register && ty.bytes() <= Type::I128.bytes() { Some(Type::int(ty.bytes() * 8)) } else { None }
}

/// Notes in `arguments` the values whose bits the edges must bring to the new parameters.
fn replace_parameters(func: &mut Function, block: Block, arguments: &mut Vec<(Edge, Value)>) {
    let first = func.first(block).expect("a finished block");
    for parameter in func.parameters(block).to_vec() {
        let ty = func.ty(parameter);
        let Some(integer) = integer_for(ty) else { continue };
        for &edge in func.incoming(block) {
            arguments.push((edge, func.argument_for(edge, parameter)));
        }

        let bits = func.add_parameter(block, integer);
        let cast = Builder::before(func, first).reinterpret(ty, bits);
        func.replace(parameter, cast);
    }
}

fn rewrite(func: &mut Function, value: Value) {
    let ty = func.ty(value);
    let builder = &mut Builder::before(func, value);
    let bits = match builder.op(value) {
        Op::Load if let Some(integer) = integer_for(ty) => {
            let pointer = builder.operand(value, 0);
            builder.load(integer, pointer, builder.offset(value), builder.access(value))
        }
        Op::Select if integer_for(ty).is_some() => {
            let [condition, if_true, if_false] = [0, 1, 2].map(|index| builder.operand(value, index));
            let if_true = bits_of(builder, if_true);
            let if_false = bits_of(builder, if_false);
            builder.select(condition, if_true, if_false)
        }
        Op::Bitcast | Op::VectorBitcast if integer_for(builder.ty(builder.operand(value, 0))).is_some() => {
            bits_of(builder, builder.operand(value, 0))
        }
        Op::Store if integer_for(builder.ty(builder.operand(value, 1))).is_some() => {
            let (pointer, stored) = builder.operand_pair(value);
            let bits = bits_of(builder, stored);
            builder.store(pointer, builder.offset(value), bits, builder.access(value));
            return func.remove(value);
        }
        _ => return,
    };
    let cast = builder.reinterpret(ty, bits);
    func.replace(value, cast);
}

fn bits_of(builder: &mut Builder, value: Value) -> Value {
    let integer = integer_for(builder.ty(value)).expect("a type of the vector registers");
    match builder.op(value) {
        Op::Bitcast | Op::VectorBitcast if builder.ty(builder.operand(value, 0)) == integer => {
            builder.operand(value, 0)
        }
        Op::Undef => builder.undef(integer),
        _ if let Some(bits) = constant_bits(builder, value) => builder.constant(integer, bits),
        _ => builder.reinterpret(integer, value),
    }
}

fn constant_bits(func: &Function, value: Value) -> Option<u128> {
    let Some(bytes) = func.as_vector_bytes(value) else { return func.as_bits(value) };
    let mut padded = [0; 16];
    padded[..bytes.len()].copy_from_slice(bytes);
    Some(u128::from_le_bytes(padded))
}
