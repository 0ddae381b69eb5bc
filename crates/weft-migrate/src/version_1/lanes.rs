//! Expands the `lanes` and `pair` instructions, which were read as placeholders, into operations on typed vectors.
//!
//! ```text
//! %sum = lanes add.i16 %a, %b    =>    %1 = bitcast.i16x8 %a
//!                                      %2 = bitcast.i16x8 %b
//!                                      %3 = add %1, %2
//!                                      %sum = bitcast.i64x2 %3
//! ```

use weft_ir::{Builder, Function, Op, Promises, Type, Value};

/// A placeholder is an `asm` whose text is this byte, which no assembler takes, and the operation's name.
pub const PLACEHOLDER: u8 = 0;

#[derive(Clone, Copy)]
pub struct LaneOperation {
    kind: Kind,
    lane: Type,
}

#[derive(Clone, Copy)]
enum Kind {
    Each(Op),
    /// The lanes of both low halves, or of both high halves, in turn.
    WeaveLow,
    WeaveHigh,
    /// The low half of each lane of the first vector, then of the second.
    Narrow,
    SumProducts,
    SumDistances,
}

impl LaneOperation {
    /// For a name such as `add.i16`, if version 1 had that operation.
    pub fn named(name: &str) -> Option<LaneOperation> {
        let (operation, lane) = name.split_once('.')?;
        let lanes = match operation {
            "add" | "sub" | "weave_low" | "weave_high" => "i8 i16 i32 i64",
            "eq" | "slt" => "i8 i16 i32",
            "shl" | "lshr" | "narrow" => "i16 i32 i64",
            "mul" | "ashr" => "i16 i32",
            "umin" | "umax" | "sum_distances" => "i8",
            "smin" | "smax" | "sum_products" => "i16",
            "sint_to_float" => "i32",
            "and" | "or" | "xor" => "i64",
            "float_to_sint" => "f32",
            "fadd" | "fsub" | "fmul" | "fdiv" | "fsqrt" | "feq" | "fne" | "flt" | "fle" => "f32 f64",
            _ => return None,
        };
        let kind = match operation {
            "weave_low" => Kind::WeaveLow,
            "weave_high" => Kind::WeaveHigh,
            "narrow" => Kind::Narrow,
            "sum_products" => Kind::SumProducts,
            "sum_distances" => Kind::SumDistances,
            _ => Kind::Each(Op::from_name(operation)?),
        };
        let lane = Type::from_name(lanes.split(' ').find(|&known| known == lane)?)?;
        Some(LaneOperation { kind, lane })
    }

    fn emit(self, code: &mut Builder<'_>, left: Value, right: Value) -> Value {
        let count = 16 / self.lane.bytes();
        let ty = Type::vector(self.lane, count);
        let a = code.reinterpret(ty, left);
        let b = code.reinterpret(ty, right);
        let weave = |first: u32| Vec::from_iter((0..count).map(|index| (first + index / 2 + index % 2 * count) as u16));
        match self.kind {
            Kind::Each(op @ (Op::Shl | Op::LShr | Op::AShr)) => shift(code, op, a, right),
            Kind::Each(Op::FSqrt) => code.unary(Op::FSqrt, a),
            Kind::Each(Op::SIntToFloat) => code.convert(Op::SIntToFloat, ty.with_lane(Type::F32), a),
            Kind::Each(Op::FloatToSInt) => code.convert(Op::FloatToSInt, ty.with_lane(Type::I32), a),
            Kind::Each(op @ (Op::FLt | Op::FLe)) => code.arithmetic(op, Promises::SIGNALS, &[a, b]),
            Kind::Each(op) => code.binary(op, a, b),
            Kind::WeaveLow => code.shuffle(a, b, &weave(0)),
            Kind::WeaveHigh => code.shuffle(a, b, &weave(count / 2)),
            Kind::Narrow => {
                let both = code.concatenate(a, b);
                code.convert(Op::Trunc, Type::vector(Type::int(self.lane.bits() / 2), 2 * count), both)
            }
            Kind::SumProducts => code.sum_products(a, b),
            Kind::SumDistances => code.sum_distances(a, b),
        }
    }
}

/// Version 1 shifted every lane by the low half of `counts`, and a count of the width or more shifted all bits out.
fn shift(code: &mut Builder<'_>, op: Op, vector: Value, counts: Value) -> Value {
    let ty = code.ty(vector);
    let width = i64::from(ty.lane().bits());
    let count = code.extract(counts, 0);
    let limited = code.with_immediate(Op::UMin, count, width - 1);
    let limited = code.resize(Op::ZExt, ty.lane(), limited);
    let limited = code.splat(ty, limited);
    let shifted = code.arithmetic(op, Promises::IN_RANGE, &[vector, limited]);
    if op == Op::AShr {
        return shifted;
    }
    let keeps_bits = code.with_immediate(Op::ULt, count, width);
    let zero = code.zero(ty);
    code.select(keeps_bits, shifted, zero)
}

pub fn expand(func: &mut Function) {
    let is_placeholder = |template: &[u8]| template.first() == Some(&PLACEHOLDER);
    let assembly = func.all_instructions().filter(|&value| func.op(value) == Op::Asm);
    let placeholders: Vec<Value> = assembly.filter(|&asm| is_placeholder(&func.inline_asm(asm).template)).collect();
    let untyped = Type::vector(Type::I64, 2);
    for placeholder in placeholders {
        let name = String::from_utf8_lossy(&func.inline_asm(placeholder).template[1..]).into_owned();
        let operands: Vec<Value> = func.operands(placeholder).collect();
        let mut code = Builder::before(func, placeholder);
        let result = match (LaneOperation::named(&name), &operands[..]) {
            (Some(operation), &[left, right]) => operation.emit(&mut code, left, right),
            (None, [_, _]) if name == "pair" => code.vector_of(untyped, &operands),
            _ => continue,
        };
        let result = code.reinterpret(untyped, result);
        func.replace(placeholder, result);
    }

    // The text of a deleted `asm` stays until then, and would send the unit to the assembler.
    if func.templates().any(is_placeholder) {
        func.compact();
    }
}
