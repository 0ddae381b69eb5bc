//! Splits every `i128` into two `i64` values, in one walk that meets definitions before their uses.
//!
//! ```text
//! %sum = add %a, %b     =>     %low = add %a.low, %b.low
//!                              %carries = uadd_overflow %a.low, %b.low
//!                              %carry = zext.i64 %carries
//!                              %uncarried = add %a.high, %b.high
//!                              %high = add %uncarried, %carry
//! ```
//!
//! No call or function of the IR has an `i128` argument or result. The run-time functions that stand for some
//! operations have so few arguments that each half gets a register.

use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};
use weft_ir::{Access, Block, Builder, Function, Instruction, Op, Signature, Type, Value, reverse_postorder};
use weft_target::x86_64::features::CX16;

use super::helpers::{mode, scratch, spill};
use super::pair::Pair;
use crate::options::Unsupported;
use crate::runtime::Runtime;

type Values = SmallVec<[Value; 8]>;

struct Splitter<'a> {
    runtime: &'a Runtime,
    pairs: SecondaryMap<Value, Option<Pair>>,
}

pub(super) fn split(func: &mut Function, runtime: &Runtime) -> Result<(), Unsupported> {
    func.remove_unreachable_blocks();
    let order = reverse_postorder(func);
    let mut splitter = Splitter { runtime, pairs: SecondaryMap::new() };
    let mut parameters: Vec<(Block, Value)> = Vec::new();
    for &block in &order {
        for index in 0..func.parameters(block).len() {
            let parameter = func.parameters(block)[index];
            if func.ty(parameter) == Type::I128 {
                let low = func.add_parameter(block, Type::I64);
                let high = func.add_parameter(block, Type::I64);
                splitter.pairs[parameter] = Some(Pair { low, high });
                parameters.push((block, parameter));
            }
        }

        let mut cursor = func.first(block);
        while let Some(value) = cursor {
            cursor = func.next(value);
            if func.ty(value) == Type::I128 || func.operands(value).any(|operand| func.ty(operand) == Type::I128) {
                splitter.split_instruction(&mut Builder::before(func, value), value)?;
            }
        }
    }

    for &(block, parameter) in &parameters {
        for edge in func.incoming(block).to_vec() {
            let argument = func.argument_for(edge, parameter);
            let end = func.end_of(block);
            let pair = splitter.pair(&mut Builder::before(func, end), argument);
            func.push_argument(edge, pair.low);
            func.push_argument(edge, pair.high);
        }
    }
    parameters.dedup_by_key(|&mut (block, _)| block);
    for (block, _) in parameters {
        func.retain_parameters(block, |parameter| splitter.pairs[parameter].is_none());
    }
    Ok(())
}

fn load_pair(builder: &mut Builder, pointer: Value, offset: i32, access: Access) -> Pair {
    let upper = builder.with_immediate(Op::PtrAdd, pointer, 8);
    Pair { low: builder.load(Type::I64, pointer, offset, access), high: builder.load(Type::I64, upper, offset, access) }
}

fn store_pair(builder: &mut Builder, pointer: Value, offset: i32, pair: Pair, access: Access) {
    let upper = builder.with_immediate(Op::PtrAdd, pointer, 8);
    builder.store(pointer, offset, pair.low, access);
    builder.store(upper, offset, pair.high, access);
}

impl Splitter<'_> {
    fn pair(&self, builder: &mut Builder, value: Value) -> Pair {
        self.pairs[value].unwrap_or_else(|| {
            assert!(builder.is_constant(value), "{value} is used before it is split");
            let bits = builder.as_bits(value).unwrap_or(0);
            Pair::constant(builder, bits)
        })
    }

    fn split_instruction(&mut self, builder: &mut Builder, value: Value) -> Result<(), Unsupported> {
        let mut operands: Values = builder.operands(value).collect();
        let instruction = builder.instruction(value);
        let replacement = match instruction.op {
            Op::Asm | Op::Project => {
                return Err(Unsupported::new(
                    "an operand of 'asm' has at most 64 bits in a general register",
                    builder.location,
                ));
            }
            Op::Store => {
                let pair = self.pair(builder, operands[1]);
                store_pair(builder, operands[0], instruction.offset(), pair, instruction.access());
                None
            }
            Op::CompareExchange => self.compare_exchange(builder, value, &operands),
            // Of libgcc's conversions, only those from `f128` raise no inexact exception for a whole number.
            Op::FloatToSInt | Op::FloatToUInt if builder.ty(operands[0]) != Type::F128 && builder.may_raise(value) => {
                operands[0] = builder.convert(Op::FConvert, Type::F128, operands[0]);
                let name = if instruction.op == Op::FloatToSInt { "__fixtfti" } else { "__fixunstfti" };
                self.call_library(builder, value, name, operands)
            }
            _ => match library_name(builder, value) {
                Some(name) => self.call_library(builder, value, &name, operands),
                None if instruction.ty == Type::I128 => {
                    self.pairs[value] = Some(self.wide_result(builder, instruction, &operands));
                    None
                }
                None => Some(self.narrow_result(builder, instruction, &operands)),
            },
        };
        match replacement {
            Some(replacement) => builder.replace(value, replacement),
            None => builder.remove(value),
        }
        Ok(())
    }

    /// Calls a run-time function in place of `value`. Records a wide result, and gives any other.
    fn call(
        &mut self,
        builder: &mut Builder,
        value: Value,
        name: &str,
        result: Type,
        arguments: &[Value],
    ) -> Option<Value> {
        let callee = builder.address(self.runtime.get(name), 0);
        let mut halves = Values::new();
        for &argument in arguments {
            if builder.ty(argument) == Type::I128 {
                let pair = self.pair(builder, argument);
                halves.extend([pair.low, pair.high]);
            } else {
                halves.push(argument);
            }
        }
        if result != Type::I128 {
            return Some(builder.call(&Signature::returning(result), callee, &halves));
        }

        let signature = Signature { results: smallvec![Type::I64; 2], ..Signature::default() };
        let call = builder.call(&signature, callee, &halves);
        let low = builder.project(Type::I64, call, 0);
        let high = builder.project(Type::I64, call, 1);
        self.pairs[value] = Some(Pair { low, high });
        None
    }

    fn call_library(
        &mut self,
        builder: &mut Builder,
        value: Value,
        name: &str,
        mut arguments: Values,
    ) -> Option<Value> {
        if name.starts_with("__atomic") {
            arguments.push(sequential_order(builder));
        }
        let result = builder.ty(value);
        self.call(builder, value, name, result, &arguments)
    }

    fn compare_exchange(&mut self, builder: &mut Builder, value: Value, operands: &[Value]) -> Option<Value> {
        let expected = self.pair(builder, operands[1]);
        if builder.features.contains(CX16) {
            let desired = self.pair(builder, operands[2]);
            let halves = [operands[0], expected.low, expected.high, desired.low, desired.high];
            let found = builder.emit(Instruction::new(Op::CompareExchangePair, Type::TUPLE), &halves);
            let low = builder.project(Type::I64, found, 0);
            let high = builder.project(Type::I64, found, 1);
            self.pairs[value] = Some(Pair { low, high });
            return None;
        }

        let place = scratch(builder);
        store_pair(builder, place, 0, expected, Access::PLAIN);

        let order = sequential_order(builder);
        let arguments = [operands[0], place, operands[2], order, order];
        self.call(builder, value, "__atomic_compare_exchange_16", Type::VOID, &arguments);
        self.pairs[value] = Some(load_pair(builder, place, 0, Access::PLAIN));
        None
    }

    fn wide_result(&self, builder: &mut Builder, instruction: Instruction, operands: &[Value]) -> Pair {
        let op = instruction.op;
        match op {
            Op::Load => return load_pair(builder, operands[0], instruction.offset(), instruction.access()),
            Op::ZExt | Op::SExt => return Pair::extend(builder, op, operands[0]),
            Op::Bitcast => {
                let place = spill(builder, operands[0]);
                return load_pair(builder, place, 0, Access::PLAIN);
            }
            Op::VectorBitcast => {
                let halves = builder.reinterpret(Type::I64X2, operands[0]);
                return Pair { low: builder.extract(halves, 0), high: builder.extract(halves, 1) };
            }
            Op::Select => {
                let if_true = self.pair(builder, operands[1]);
                let if_false = self.pair(builder, operands[2]);
                return Pair::select(builder, operands[0], if_true, if_false);
            }
            _ => {}
        }
        let left = self.pair(builder, operands[0]);
        let right = self.pair(builder, operands[operands.len() - 1]);
        match op {
            Op::Add | Op::Sub => left.add_or_subtract(builder, op, right),
            Op::Mul => left.multiply(builder, right),
            Op::SMulHigh | Op::UMulHigh => left.multiply_high(builder, op, right),
            Op::And | Op::Or | Op::Xor => left.bitwise(builder, op, right),
            Op::Shl | Op::LShr | Op::AShr => left.shift(builder, op, right.low),
            Op::RotL | Op::RotR => left.rotate(builder, op, right.low),
            Op::SMin | Op::SMax | Op::UMin | Op::UMax => {
                let less = if matches!(op, Op::SMin | Op::SMax) { Op::SLt } else { Op::ULt };
                let is_less = left.compare(builder, less, right);
                let (if_less, otherwise) =
                    if matches!(op, Op::SMin | Op::UMin) { (left, right) } else { (right, left) };
                Pair::select(builder, is_less, if_less, otherwise)
            }
            Op::Abs => left.abs(builder),
            Op::Clz | Op::Ctz | Op::Popcount => left.count(builder, op),
            Op::ByteSwap => Pair { low: builder.unary(op, left.high), high: builder.unary(op, left.low) },
            _ => panic!("{} gives no i128", op.name()),
        }
    }

    fn narrow_result(&self, builder: &mut Builder, instruction: Instruction, operands: &[Value]) -> Value {
        let left = self.pair(builder, operands[0]);
        let right = self.pair(builder, operands[operands.len() - 1]);
        match instruction.op {
            Op::Trunc => builder.resize(Op::ZExt, instruction.ty, left.low),
            Op::VectorBitcast => {
                let halves = builder.vector_of(Type::I64X2, &[left.low, left.high]);
                builder.reinterpret(instruction.ty, halves)
            }
            Op::Bitcast => {
                let place = scratch(builder);
                store_pair(builder, place, 0, left, Access::PLAIN);
                builder.load(instruction.ty, place, 0, Access::PLAIN)
            }
            op if op.is_int_comparison() => left.compare(builder, op, right),
            op if op.is_overflow_test() => left.overflows(builder, op, right),
            op => panic!("{} takes no i128", op.name()),
        }
    }
}

/// `__ATOMIC_SEQ_CST`, which serves for any order.
fn sequential_order(builder: &mut Builder) -> Value {
    builder.int(Type::I32, 5)
}

fn library_name(func: &Function, value: Value) -> Option<String> {
    let to = mode(func.ty(value));
    let from = mode(func.ty(func.operand(value, 0)));
    Some(match func.op(value) {
        Op::SDiv => "__divti3".into(),
        Op::UDiv => "__udivti3".into(),
        Op::SRem => "__modti3".into(),
        Op::URem => "__umodti3".into(),
        Op::SIntToFloat => format!("__floatti{to}"),
        Op::UIntToFloat => format!("__floatunti{to}"),
        Op::FloatToSInt => format!("__fix{from}ti"),
        Op::FloatToUInt => format!("__fixuns{from}ti"),
        Op::AtomicLoad => "__atomic_load_16".into(),
        Op::AtomicStore => "__atomic_store_16".into(),
        Op::AtomicUpdate => match func.instruction(value).atomic_operation().name() {
            "exchange" => "__atomic_exchange_16".into(),
            operation => format!("__atomic_fetch_{operation}_16"),
        },
        _ => return None,
    })
}
