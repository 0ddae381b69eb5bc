//! Takes apart two floats that travel in one 64-bit value, as the members of a small structure do that is passed by value.
//!
//! ```text
//! %pair = load.i64 %p                      %y = load.f32 %p[4]
//! %high = lshr %pair, 32
//! %bits = trunc.i32 %high            =>
//! %y = bitcast.f32 %bits
//! ```
//!
//! Once the callee is inlined nothing needs the pair, and packing it would take each float through the general
//! registers. So a float that is read from a pair is looked for where the pair came from: in memory, in the arguments
//! of a join, or among the operands that packed it. A pair that is packed only to be stored becomes two stores.
//!
//! Cost: one look at each value, and `PACKING_DEPTH` levels of operands for each float.

use crate::changed::Changed;
use crate::context::Context;
use crate::limits::scalar::PACKING_DEPTH;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use weft_ir::{Builder, Function, FunctionFlags, Op, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Half {
    Low,
    High,
}

impl Half {
    const BOTH: [Half; 2] = [Half::Low, Half::High];

    fn first_bit(self) -> u32 {
        if self == Half::Low { 0 } else { Type::F32.bits() }
    }

    fn of_bits(self, bits: u128) -> u32 {
        (bits >> self.first_bit()) as u32
    }
}

/// Where 32 bits come from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Constant(u32),
    /// A value of 32 bits.
    Whole(Value),
    /// Half of a value that is not made by shifting and masking.
    Part(Value, Half),
}

pub fn unpack_float_pairs(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let values = (0..func.value_count()).map(Value::new);
    let casts: Vec<Value> = values.filter(|&value| func.op(value) == Op::Bitcast).collect();
    if casts.is_empty() || func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS) {
        return Changed::Nothing;
    }

    let start = func.revision();
    let mut unpacker = Unpacker::default();
    for cast in casts {
        unpacker.visit_cast(func, cx, cast);
    }
    unpacker.pass_halves(func);

    let parameters: Vec<Value> = func.blocks().flat_map(|block| func.parameters(block)).copied().collect();
    for parameter in parameters {
        unpacker.visit_parameter(func, cx, parameter);
    }
    unpacker.pass_halves(func);

    let stores: Vec<Value> = func.instructions_with(Op::Store).collect();
    for store in stores {
        unpacker.visit_store(func, cx, store);
    }
    unpacker.pass_halves(func);
    unpacker.drop_split_parameters(func);
    Changed::between(start, func.revision())
}

fn is_pair(ty: Type) -> bool {
    matches!(ty, Type::I64 | Type::F64)
}

/// Follows half of a pair back through what moves and masks whole halves.
fn trace(func: &Function, pair: Value, half: Half, depth: u32) -> Source {
    if let Some(bits) = func.as_bits(pair) {
        return Source::Constant(half.of_bits(bits));
    }
    let untraced = Source::Part(pair, half);
    let Some(depth) = depth.checked_sub(1) else { return untraced };
    let operand = |index, half| trace(func, func.operand(pair, index), half, depth);
    let shifts_by_half = || func.as_bits(func.operand(pair, 1)) == Some(Type::F32.bits().into());

    match (func.op(pair), half) {
        (Op::Bitcast, _) if is_pair(func.ty(func.operand(pair, 0))) => operand(0, half),
        (Op::ZExt, Half::Low) if func.ty(func.operand(pair, 0)) == Type::I32 => {
            trace_word(func, func.operand(pair, 0), depth)
        }
        (Op::ZExt, Half::High) if func.ty(func.operand(pair, 0)) == Type::I32 => Source::Constant(0),
        (Op::Shl, Half::High) if shifts_by_half() => operand(0, Half::Low),
        (Op::LShr, Half::Low) if shifts_by_half() => operand(0, Half::High),
        (Op::Shl, Half::Low) | (Op::LShr, Half::High) if shifts_by_half() => Source::Constant(0),
        (Op::And, _) => match func.as_bits(func.operand(pair, 1)).map(|mask| half.of_bits(mask)) {
            Some(0) => Source::Constant(0),
            Some(u32::MAX) => operand(0, half),
            _ => untraced,
        },
        (Op::Or, _) => match (operand(0, half), operand(1, half)) {
            (Source::Constant(0), other) | (other, Source::Constant(0)) => other,
            _ => untraced,
        },
        _ => untraced,
    }
}

/// The same for an `i32`.
fn trace_word(func: &Function, word: Value, depth: u32) -> Source {
    match func.op(word) {
        Op::Trunc if func.ty(func.operand(word, 0)) == Type::I64 => {
            trace(func, func.operand(word, 0), Half::Low, depth)
        }
        Op::Bitcast if func.ty(func.operand(word, 0)) == Type::F32 => Source::Whole(func.operand(word, 0)),
        _ => Source::Whole(word),
    }
}

/// Whether the halves of the pair can be had in its place.
fn can_split(func: &Function, pair: Value) -> bool {
    match func.op(pair) {
        Op::Load => is_plain_access(func, pair),
        Op::Param => func.block_of(pair).is_some_and(|block| block != func.entry() && !func.is_landing(block)),
        Op::Undef => true,
        _ => false,
    }
}

fn is_plain_access(func: &Function, access: Value) -> bool {
    !func.access(access).volatile && func.offset(access).checked_add(Type::F32.bytes() as i32).is_some()
}

/// Where the half lies, for a load or a store of a pair.
fn offset_of(func: &Function, access: Value, half: Half) -> i32 {
    func.offset(access) + (half.first_bit() / u8::BITS) as i32
}

#[derive(Default)]
struct Unpacker {
    /// The float for each half of a load or of a parameter that has been asked for.
    floats: FxHashMap<(Value, Half), Value>,
    /// The parameters that have been split, in the order of their halves' parameters.
    parameters: Vec<Value>,
    /// How many of those have got their halves' arguments.
    passed: usize,
}

impl Unpacker {
    fn visit_cast(&mut self, func: &mut Function, cx: &mut Context<'_>, cast: Value) {
        if func.block_of(cast).is_none() || func.ty(cast) != Type::F32 || func.ty(func.operand(cast, 0)) != Type::I32 {
            return;
        }

        let source = trace_word(func, func.operand(cast, 0), PACKING_DEPTH);
        let is_at_hand = match source {
            Source::Constant(_) => true,
            Source::Whole(value) => func.ty(value) == Type::F32 && value != cast,
            Source::Part(pair, _) => can_split(func, pair),
        };
        if is_at_hand && cx.spend("floats unpacked") {
            let float = self.float(func, source, cast);
            func.replace(cast, float);
        }
    }

    /// Whether the bits are in a register as a float.
    fn is_float(&self, func: &Function, source: Source) -> bool {
        match source {
            Source::Constant(_) => false,
            Source::Whole(value) => func.ty(value) == Type::F32,
            Source::Part(pair, half) => func.op(pair) == Op::Param && self.floats.contains_key(&(pair, half)),
        }
    }

    /// A pair that is packed for a join is packed after it instead, which may be outside a loop.
    fn visit_parameter(&mut self, func: &mut Function, cx: &mut Context<'_>, parameter: Value) {
        if !is_pair(func.ty(parameter)) || !can_split(func, parameter) {
            return;
        }
        let is_packed =
            |pair| Half::BOTH.iter().all(|&half| self.is_float(func, trace(func, pair, half, PACKING_DEPTH)));
        let edges = func.incoming(func.block_of(parameter).expect("a parameter"));
        if edges.iter().any(|&edge| is_packed(func.argument_for(edge, parameter))) && cx.spend("joins unpacked") {
            self.split(func, parameter, Half::Low);
        }
    }

    fn visit_store(&mut self, func: &mut Function, cx: &mut Context<'_>, store: Value) {
        let (pointer, pair) = func.operand_pair(store);
        if !is_pair(func.ty(pair)) || func.is_constant(pair) || !is_plain_access(func, store) {
            return;
        }

        let sources = Half::BOTH.map(|half| trace(func, pair, half, PACKING_DEPTH));
        let is_float = |&source: &Source| self.is_float(func, source);
        let is_at_hand = |source: &Source| !matches!(*source, Source::Part(pair, _) if !can_split(func, pair));
        if !sources.iter().any(is_float) || !sources.iter().all(is_at_hand) || !cx.spend("stores unpacked") {
            return;
        }

        for (half, source) in Half::BOTH.into_iter().zip(sources) {
            let stored = match source {
                Source::Whole(value) => value,
                _ => self.float(func, source, store),
            };
            let offset = offset_of(func, store, half);
            let access = func.access(store);
            Builder::before(func, store).store(pointer, offset, stored, access);
        }
        func.remove(store);
    }

    /// The bits as a float that `user` can use.
    fn float(&mut self, func: &mut Function, source: Source, user: Value) -> Value {
        match source {
            Source::Constant(bits) => func.constant(Type::F32, bits.into()),
            Source::Whole(value) => Builder::before(func, user).reinterpret(Type::F32, value),
            Source::Part(pair, half) if can_split(func, pair) => self.split(func, pair, half),
            Source::Part(pair, half) => {
                let mut builder = Builder::before(func, user);
                let number = builder.reinterpret(Type::I64, pair);
                let shifted = builder.with_immediate(Op::LShr, number, half.first_bit().into());
                let word = builder.convert(Op::Trunc, Type::I32, shifted);
                builder.reinterpret(Type::F32, word)
            }
        }
    }

    /// Half of a pair that [`can_split`].
    fn split(&mut self, func: &mut Function, pair: Value, half: Half) -> Value {
        if let Some(&float) = self.floats.get(&(pair, half)) {
            return float;
        }

        let Some(block) = func.block_of(pair) else { return func.undef(Type::F32) };
        if func.op(pair) == Op::Load {
            // In front of the wide load, so that `simplify` does not take the half from that again.
            let pointer = func.operand(pair, 0);
            let offset = offset_of(func, pair, half);
            let access = func.access(pair);
            let float = Builder::before(func, pair).load(Type::F32, pointer, offset, access);
            self.floats.insert((pair, half), float);
        } else {
            for each in Half::BOTH {
                self.floats.insert((pair, each), func.add_parameter(block, Type::F32));
            }
            self.parameters.push(pair);
        }
        self.floats[&(pair, half)]
    }

    /// Passes the halves to each parameter that was split, which may split more.
    fn pass_halves(&mut self, func: &mut Function) {
        while let Some(&pair) = self.parameters.get(self.passed) {
            let block = func.block_of(pair).expect("a parameter");
            for edge in func.incoming(block).to_vec() {
                for half in Half::BOTH {
                    let source = trace(func, func.argument_for(edge, pair), half, PACKING_DEPTH);
                    let float = self.float(func, source, func.end_of(func.source(edge)));
                    func.push_argument(edge, float);
                }
            }
            self.passed += 1;
        }
    }

    fn drop_split_parameters(&self, func: &mut Function) {
        let mut joins: Vec<_> = self.parameters.iter().filter_map(|&pair| func.block_of(pair)).collect();
        for &pair in &self.parameters {
            self.repack(func, pair);
        }
        joins.sort_unstable();
        joins.dedup();
        for block in joins {
            func.retain_parameters(block, |_| true);
        }
    }

    /// Whatever still needs the parameter whole gets its halves packed again.
    fn repack(&self, func: &mut Function, pair: Value) {
        let ty = func.ty(pair);
        let first = func.block_of(pair).and_then(|block| func.first(block)).expect("a finished block");
        let mut builder = Builder::before(func, first);

        let [low, high] = Half::BOTH.map(|half| {
            let word = builder.reinterpret(Type::I32, self.floats[&(pair, half)]);
            let number = builder.convert(Op::ZExt, Type::I64, word);
            builder.with_immediate(Op::Shl, number, half.first_bit().into())
        });
        let both = builder.binary(Op::Or, low, high);
        let packed = builder.reinterpret(ty, both);
        func.replace(pair, packed);
    }
}
