//! The builtins that have no twin in the C library.

use smallvec::SmallVec;
use weft_ir::{self as ir, Access, Instruction, Op, Promises, Value};

use super::context::Lowerer;
use super::value::{Place, Rvalue, Shape};
use crate::builtin::Builtin;
use crate::tree::{Expr, ExprId};
use crate::types::Integer;

/// The bits of a format's infinity, and of its smallest normal number.
fn float_limits(ty: ir::Type) -> (u128, u128) {
    match ty {
        ir::Type::F32 => (0xff << 23, 1 << 23),
        ir::Type::F64 => (0x7ff << 52, 1 << 52),
        ir::Type::F80 => (0xffff << 63, 0b11 << 63),
        _ => (0x7fff << 112, 1 << 112),
    }
}

impl Lowerer<'_> {
    pub(super) fn builtin(&mut self, expr: &Expr, builtin: Builtin, arguments: &[ExprId]) -> Rvalue {
        use Builtin::*;
        self.code.location = expr.loc;
        match builtin {
            Shuffle | ShuffleVector | ConvertVector => return self.vector_builtin(builtin, expr.ty, arguments),
            Overflow(checked) | OverflowP(checked) => {
                let overflows = self.checked_arithmetic(checked, arguments, matches!(builtin, Overflow(_)));
                return self.truth_as(overflows, expr.ty).into();
            }
            VaArg(convention) => {
                let list = self.pointee(arguments[0], 0);
                return self.va_arg(list, expr.ty, convention);
            }
            ConstantP => {
                let holds = match self.shape(self.body[arguments[0]].ty) {
                    Shape::Scalar(_) => {
                        let value = self.unevaluated(arguments[0], Self::scalar);
                        self.is_constant(value)
                    }
                    _ => self.code.bool(false),
                };
                return self.truth_as(holds, expr.ty).into();
            }
            ObjectSize | DynamicObjectSize => {
                return self.object_size(arguments[0], arguments[1], builtin != ObjectSize).into();
            }
            _ => {}
        }
        let values: SmallVec<[Value; 6]> = arguments.iter().map(|&argument| self.scalar(argument)).collect();
        self.code.location = expr.loc;
        match builtin {
            Clz | Ctz | Clrsb | Ffs | Popcount | Parity => {
                let integer = self.types.integer(self.body[arguments[0]].ty).expect("bits of an integer");
                self.count_bits(builtin, values[0], integer).into()
            }
            IsNan | IsInf | IsInfSign | IsFinite | IsNormal | SignBit | FpClassify | IsGreater | IsGreaterEqual
            | IsLess | IsLessEqual | IsLessGreater | IsUnordered => {
                let answer = self.float_test(builtin, &values);
                self.code.resize(answer, ir::Type::I32, false).into()
            }
            AtomicLoad
            | AtomicStore
            | AtomicExchange
            | AtomicCompareExchange
            | AtomicFetchOp(_)
            | AtomicOpFetch(_)
            | AtomicThreadFence
            | AtomicSignalFence => self.atomic_builtin(builtin, expr.ty, &values),
            _ => self.machine_builtin(builtin, &values).map_or(Rvalue::Void, Rvalue::Scalar),
        }
    }

    /// Whether the optimizer will find the value to be a constant.
    pub(super) fn is_constant(&mut self, value: Value) -> Value {
        self.code.emit(Instruction::new(Op::IsConstant, ir::Type::I1), &[value])
    }

    fn small_constant(&self, value: Value) -> u32 {
        self.code.as_i64(value).expect("the parser has checked that this is constant") as u32
    }

    fn machine_builtin(&mut self, builtin: Builtin, values: &[Value]) -> Option<Value> {
        match builtin {
            Builtin::Expect if values.len() > 2 || !self.options.optimize => return Some(values[0]),
            Builtin::Expect => return Some(self.code.arithmetic(Op::Expect, Promises::empty(), values)),
            Builtin::AssumeAligned => return Some(values[0]),
            Builtin::Bswap => return Some(self.code.unary(Op::ByteSwap, values[0])),
            Builtin::Alloca => {
                self.keep_stack();
                self.outline_stack(values[0], false);
                let align = self.small_constant(values[1]).max(self.types.layout.biggest_alignment);
                return Some(self.code.emit(Instruction::new(Op::Alloca, ir::Type::PTR).with_aux(align), &values[..1]));
            }
            Builtin::FrameAddress => return Some(self.frame_address(self.small_constant(values[0]))),
            Builtin::ReturnAddress => return Some(self.return_address(self.small_constant(values[0]))),
            Builtin::Intrinsic(id) => return self.intrinsic(id, values),
            Builtin::CpuIs => {
                return Some(self.cpu_query(
                    "__builtin_cpu_is",
                    self.options.target.platform.cpu_queries.is,
                    values[0],
                ));
            }
            Builtin::CpuInit => {
                return Some(self.call_helper(
                    self.options.target.platform.cpu_queries.initializer,
                    ir::Type::I32,
                    &[],
                ));
            }
            Builtin::CpuSupports => {
                return Some(self.cpu_query(
                    "__builtin_cpu_supports",
                    self.options.target.platform.cpu_queries.supports,
                    values[0],
                ));
            }
            Builtin::Setjmp => {
                self.flow.has_builtin_setjmp = true;
                return Some(self.code.emit(Instruction::new(Op::SetJump, ir::Type::I32), &values[..1]));
            }
            Builtin::VaArgPackLen => return Some(self.code.emit(Instruction::new(Op::PackLength, ir::Type::I32), &[])),
            Builtin::VaArgPack => {
                self.error("invalid use of '__builtin_va_arg_pack ()'");
                return Some(self.code.undef(ir::Type::I32));
            }
            Builtin::Unreachable => self.code.end_with(Op::Unreachable, &[]),
            Builtin::Trap => self.code.end_with(Op::Trap, &[]),
            Builtin::Prefetch => {
                let kind = (self.small_constant(values[1]) & 1) * 4 + (self.small_constant(values[2]) & 3);
                self.code.emit(Instruction::new(Op::Prefetch, ir::Type::VOID).with_aux(kind), &values[..1]);
            }
            Builtin::Longjmp => {
                self.code.statement(Op::LongJump, &values[..1]);
                self.code.end_with(Op::Unreachable, &[]);
            }
            Builtin::UnwindInit => {
                self.code.statement(Op::SaveRegisters, &[]);
            }
            Builtin::VaStart => _ = self.code.statement(Op::VaStart, &values[..1]),
            Builtin::VaCopy(convention) => {
                let bytes = self.types.target.convention(convention).va_list.bytes();
                let size = self.code.int(ir::Type::I64, bytes as i64);
                self.code.block_operation(Op::MemCopy, values[0], values[1], size, Access::PLAIN);
            }
            _ => unreachable!("{builtin:?} is lowered elsewhere"),
        }
        None
    }

    fn frame_address(&mut self, level: u32) -> Value {
        let own = self.code.emit(Instruction::new(Op::FrameAddress, ir::Type::PTR), &[]);
        if level as usize > weft_base::limits::NESTING {
            self.error("a frame so many levels up is not supported");
            return own;
        }
        (0..level).fold(own, |frame, _| self.load_bytes(Place::untyped(frame), ir::Type::PTR))
    }

    fn return_address(&mut self, level: u32) -> Value {
        if level == 0 {
            return self.code.emit(Instruction::new(Op::ReturnAddress, ir::Type::PTR), &[]);
        }
        let frame = self.frame_address(level);
        self.load_bytes(Place::untyped(frame).advanced(8), ir::Type::PTR)
    }

    /// Gives an `i32`.
    pub(super) fn count_bits(&mut self, builtin: Builtin, value: Value, integer: Integer) -> Value {
        let (ty, bits) = (self.code.ty(value).max(ir::Type::I32), u32::from(integer.bits));
        let wide = self.code.resize(value, ty, false);
        let wide = self.code.wrap(wide, bits, builtin == Builtin::Clrsb);
        let (op, promises, operand) = match builtin {
            Builtin::Clz => (Op::Clz, Promises::IN_RANGE, wide),
            Builtin::Ctz => (Op::Ctz, Promises::IN_RANGE, wide),
            Builtin::Ffs => (Op::Ctz, Promises::empty(), wide),
            Builtin::Clrsb => {
                let sign = self.sign_of(wide, true);
                (Op::Clz, Promises::empty(), self.code.binary(Op::Xor, wide, sign))
            }
            _ => (Op::Popcount, Promises::empty(), wide),
        };
        let count = self.code.arithmetic(op, promises, &[operand]);
        let (count, spare) = (self.code.resize(count, ir::Type::I32, false), i64::from(ty.bits() - bits));
        match builtin {
            Builtin::Clz if spare > 0 => self.code.with_immediate(Op::Add, count, -spare),
            Builtin::Clrsb => self.code.with_immediate(Op::Add, count, -spare - 1),
            Builtin::Parity => self.code.with_immediate(Op::And, count, 1),
            Builtin::Ffs => {
                let (position, zero) = (self.code.with_immediate(Op::Add, count, 1), self.code.int(ir::Type::I32, 0));
                let has_bits = self.code.is_non_zero(wide);
                self.code.select(has_bits, position, zero)
            }
            _ => count,
        }
    }

    /// Gives an `i1` or an `i32`.
    pub(super) fn float_test(&mut self, builtin: Builtin, values: &[Value]) -> Value {
        let (first, last) = (values[0], values[values.len() - 1]);
        match builtin {
            Builtin::IsNan | Builtin::IsUnordered => return self.code.binary(Op::FUnordered, first, last),
            Builtin::SignBit => return self.code.unary(Op::FSignBit, first),
            Builtin::IsLess => return self.code.binary(Op::FLt, first, last),
            Builtin::IsLessEqual => return self.code.binary(Op::FLe, first, last),
            Builtin::IsGreater => return self.code.binary(Op::FLt, last, first),
            Builtin::IsGreaterEqual => return self.code.binary(Op::FLe, last, first),
            Builtin::IsLessGreater => {
                let (less, greater) = (self.code.binary(Op::FLt, first, last), self.code.binary(Op::FLt, last, first));
                return self.code.binary(Op::Or, less, greater);
            }
            _ => {}
        }
        let ty = self.code.ty(last);
        let (infinity, smallest) = float_limits(ty);
        let [infinity, smallest, zero] = [infinity, smallest, 0].map(|bits| self.code.constant(ty, bits));
        let size = self.code.unary(Op::FAbs, last);
        match builtin {
            Builtin::IsInf => self.code.binary(Op::FEq, size, infinity),
            Builtin::IsFinite => self.code.binary(Op::FLt, size, infinity),
            Builtin::IsNormal => {
                let (finite, large) =
                    (self.code.binary(Op::FLt, size, infinity), self.code.binary(Op::FLe, smallest, size));
                self.code.binary(Op::And, finite, large)
            }
            Builtin::IsInfSign => {
                let (infinite, negative) =
                    (self.code.binary(Op::FEq, size, infinity), self.code.unary(Op::FSignBit, last));
                let [below, neither, above] = [-1, 0, 1].map(|answer| self.code.int(ir::Type::I32, answer));
                let sign = self.code.select(negative, below, above);
                self.code.select(infinite, sign, neither)
            }
            _ => {
                // Each later test overrules those before it; with none, the number is subnormal.
                let tests =
                    [(Op::FEq, zero, 4), (Op::FLe, smallest, 2), (Op::FEq, infinity, 1), (Op::FUnordered, size, 0)];
                tests.into_iter().fold(values[3], |otherwise, (op, bound, class)| {
                    let holds = self.code.binary(op, bound, size);
                    self.code.select(holds, values[class], otherwise)
                })
            }
        }
    }
}
