//! The builtins that have no twin in the C library.

use smallvec::SmallVec;
use weft_base::Loc;
use weft_ir::{self as ir, Access, Instruction, Op, Promises, Value};

use super::lowerer::Lowerer;
use crate::builtin::{AtomicOp, Builtin, Checked};
use crate::lower::emit::{atomic, padding, processor, variadic, wide};
use crate::lower::scalar::overflow::{self, Operand};
use crate::lower::scalar::{bits, floats};
use crate::lower::value::{Place, Rvalue, Shape, Space};
use crate::tree::{Expr, ExprId, ExprKind};
use crate::types::{Integer, Type};

impl Lowerer<'_> {
    /// Does those that evaluate their arguments in a way of their own, and passes on the others.
    pub(super) fn builtin(&mut self, expr: &Expr, builtin: Builtin, arguments: &[ExprId]) -> Rvalue {
        self.emit.code.location = expr.loc;
        let holds = match builtin {
            Builtin::ConvertVector => return self.convert_vector(expr.ty, arguments[0]),
            Builtin::Shuffle => return self.shuffle_by_vector(expr.ty, arguments),
            Builtin::ShuffleVector => return self.shuffle_by_constants(expr.ty, arguments),
            Builtin::ObjectSize | Builtin::DynamicObjectSize => return self.object_size(builtin, arguments).into(),
            Builtin::VaArg(convention) => {
                let list = self.pointee(arguments[0], 0);
                return variadic::va_arg(&mut self.emit, list, expr.ty, convention);
            }
            Builtin::ClearPadding => {
                let object = Place::untyped(self.scalar(arguments[0]));
                let ty = self.types.pointee(self.body[arguments[0]].ty).expect("the parser has checked it");
                if !self.types.address_space(ty).is_empty() {
                    self.emit.error("'__builtin_clear_padding' in a named address space is not supported");
                }
                padding::clear(&mut self.emit, object, ty);
                return Rvalue::Void;
            }
            Builtin::Clz | Builtin::Ctz | Builtin::Clrsb | Builtin::Ffs | Builtin::Popcount | Builtin::Parity
                if self.types.is_wide_integer(self.body[arguments[0]].ty) =>
            {
                let value = self.value(arguments[0]);
                self.emit.code.location = expr.loc;
                return wide::builtins::count_bits(&mut self.emit, builtin, value, self.body[arguments[0]].ty).into();
            }
            Builtin::AtomicFetchOp(op) | Builtin::AtomicOpFetch(op) if self.types.is_wide_integer(expr.ty) => {
                return self.update_wide_atomic(expr, op, matches!(builtin, Builtin::AtomicFetchOp(_)), arguments);
            }
            Builtin::Overflow(checked) => self.compute_and_store(checked, arguments, expr.loc),
            Builtin::OverflowP(checked) => self.would_overflow(checked, arguments),
            Builtin::ConstantP => self.is_known_constant(arguments[0]),
            _ => return self.builtin_of_values(expr, builtin, arguments),
        };
        self.emit.truth_as(holds, expr.ty).into()
    }

    fn builtin_of_values(&mut self, expr: &Expr, builtin: Builtin, arguments: &[ExprId]) -> Rvalue {
        use Builtin::*;
        let mut values: SmallVec<[Value; 6]> = arguments.iter().map(|&argument| self.scalar(argument)).collect();
        self.emit.code.location = expr.loc;
        match builtin {
            Clz | Ctz | Clrsb | Ffs | Popcount | Parity => {
                let width = self.range_of(self.body[arguments[0]].ty).bits;
                self.emit.check_bit_scan(builtin, values[0]);
                let promises = self.emit.unless_checked(Promises::IN_RANGE);
                bits::count(&mut self.emit.code, builtin, values[0], width.into(), promises).into()
            }
            IsNan | IsInf | IsInfSign | IsFinite | IsNormal | SignBit | FpClassify | IsGreater | IsGreaterEqual
            | IsLess | IsLessEqual | IsLessGreater | IsUnordered => self.test_floats(builtin, arguments, values).into(),
            AtomicLoad | AtomicStore | AtomicExchange | AtomicCompareExchange | AtomicFetchOp(_) | AtomicOpFetch(_) => {
                let space = Space::of(self.types.pointee_address_space(self.body[arguments[0]].ty));
                values[0] = self.emit.pointer_for_access(Place { space, ..Place::untyped(values[0]) });
                atomic::builtin(&mut self.emit, builtin, expr.ty, &values)
            }
            AtomicThreadFence | AtomicSignalFence => atomic::builtin(&mut self.emit, builtin, expr.ty, &values),
            ArrayLength => {
                self.emit.check_array_length(expr.ty, values[0]);
                values[0].into()
            }
            Intrinsic(id) => processor::intrinsic(&mut self.emit, id, &values),
            Unreachable | Trap | Prefetch | Longjmp | UnwindInit | VaStart | VaCopy(_) => {
                self.builtin_without_result(builtin, &values);
                Rvalue::Void
            }
            _ => self.builtin_with_result(builtin, &values).into(),
        }
    }

    fn test_floats(&mut self, builtin: Builtin, arguments: &[ExprId], mut values: SmallVec<[Value; 6]>) -> Value {
        let format = self.emit.code.ty(values[values.len() - 1]);
        for (value, &argument) in values.iter_mut().zip(arguments) {
            *value = self.emit.comparable((*value).into(), self.body[argument].ty).scalar();
        }
        let answer = floats::test(&mut self.emit.code, builtin, format, &values);
        self.emit.code.resize(answer, ir::Type::I32, false)
    }

    fn builtin_with_result(&mut self, builtin: Builtin, values: &[Value]) -> Value {
        let queries = &self.source.options.target.platform.cpu_queries;
        let code = &mut self.emit.code;
        match builtin {
            Builtin::Expect if values.len() > 2 || !self.source.options.optimize => values[0],
            Builtin::Expect => code.arithmetic(Op::Expect, Promises::empty(), values),
            Builtin::AssumeAligned => values[0],
            Builtin::Bswap => code.unary(Op::ByteSwap, values[0]),
            Builtin::Alloca => self.alloca(values[0], self.small_constant(values[1])),
            Builtin::FrameAddress => self.frame_address(self.small_constant(values[0])),
            Builtin::ReturnAddress => self.return_address(self.small_constant(values[0])),
            Builtin::CpuInit => self.emit.call_helper(queries.initializer, ir::Type::I32, &[]),
            Builtin::CpuIs => processor::cpu_query(&mut self.emit, "__builtin_cpu_is", queries.is, values[0]),
            Builtin::CpuSupports => {
                processor::cpu_query(&mut self.emit, "__builtin_cpu_supports", queries.supports, values[0])
            }
            Builtin::Setjmp => {
                self.has_set_jump = true;
                let result = code.emit(Instruction::new(Op::SetJump, ir::Type::I32), &values[..1]);
                self.landmarks.may_have_left(code);
                result
            }
            Builtin::VaArgPackLen => code.emit(Instruction::new(Op::PackLength, ir::Type::I32), &[]),
            Builtin::VaArgPack => {
                self.emit.error("invalid use of '__builtin_va_arg_pack ()'");
                self.emit.code.undef(ir::Type::I32)
            }
            _ => unreachable!("{builtin:?} is lowered elsewhere"),
        }
    }

    fn builtin_without_result(&mut self, builtin: Builtin, values: &[Value]) {
        let code = &mut self.emit.code;
        match builtin {
            Builtin::Unreachable => self.emit.reach_unreachable(),
            Builtin::Trap => code.end_with(Op::Trap, &[]),
            Builtin::Prefetch => {
                let is_write = self.small_constant(values[1]) & 1;
                let locality = self.small_constant(values[2]) & 3;
                let prefetch = Instruction::new(Op::Prefetch, ir::Type::VOID).with_aux(is_write * 4 + locality);
                self.emit.code.emit(prefetch, &values[..1]);
            }
            Builtin::Longjmp => {
                code.statement(Op::LongJump, &values[..1]);
                code.end_with(Op::Unreachable, &[]);
            }
            Builtin::UnwindInit => {
                code.statement(Op::SaveRegisters, &[]);
            }
            Builtin::VaStart => {
                code.statement(Op::VaStart, &values[..1]);
            }
            Builtin::VaCopy(convention) => {
                let bytes = self.types.target.convention(convention).va_list.bytes();
                let size = code.int(ir::Type::I64, bytes as i64);
                code.block_operation(Op::MemCopy, values[0], values[1], size, Access::PLAIN);
            }
            _ => unreachable!("{builtin:?} has a result"),
        }
    }

    fn small_constant(&self, value: Value) -> u32 {
        self.emit.code.as_i64(value).expect("the parser has checked that this is constant") as u32
    }

    fn alloca(&mut self, size: Value, align: u32) -> Value {
        self.guards.keep_stack();
        self.outline.alloca(&self.emit.code, size);
        let align = align.max(self.types.layout.biggest_alignment);
        let memory = self.emit.code.emit(Instruction::new(Op::Alloca, ir::Type::PTR).with_aux(align), &[size]);
        self.renew_jump_buffers();
        memory
    }

    /// Each frame begins with the address of its caller's, and the return address follows.
    fn frame_address(&mut self, level: u32) -> Value {
        let mut frame = self.emit.code.emit(Instruction::new(Op::FrameAddress, ir::Type::PTR), &[]);
        if level as usize > weft_base::limits::NESTING {
            self.emit.error("a frame so many levels up is not supported");
            return frame;
        }
        for _ in 0..level {
            frame = self.emit.load_bytes(Place::untyped(frame), ir::Type::PTR);
        }
        frame
    }

    fn return_address(&mut self, level: u32) -> Value {
        if level == 0 {
            return self.emit.code.emit(Instruction::new(Op::ReturnAddress, ir::Type::PTR), &[]);
        }
        let frame = self.frame_address(level);
        self.emit.load_bytes(Place::untyped(frame).advanced(8), ir::Type::PTR)
    }

    fn is_known_constant(&mut self, operand: ExprId) -> Value {
        if !matches!(self.source.shape(self.body[operand].ty), Shape::Scalar(_)) {
            return self.emit.code.bool(false);
        }
        let value = self.unevaluated(operand, Self::scalar);
        self.emit.code.ask_if_constant(value)
    }

    fn range_of(&self, ty: Type) -> Integer {
        self.types.integer(ty).expect("the parser has checked that this is an integer")
    }

    /// The strongest memory order serves for any.
    fn update_wide_atomic(&mut self, expr: &Expr, op: AtomicOp, yields_old: bool, arguments: &[ExprId]) -> Rvalue {
        let space = Space::of(self.types.pointee_address_space(self.body[arguments[0]].ty));
        let object = Place { space, ..Place::untyped(self.scalar(arguments[0])) };
        let operand = self.value(arguments[1]);
        self.effects(arguments[2]);
        self.emit.code.location = expr.loc;
        atomic::replace(&mut self.emit, object, expr.ty, yields_old, |emit, old| {
            wide::builtins::atomic_result(emit, op, expr.ty, old, operand)
        })
    }

    /// Of the first two arguments: the result as a `ty`, and whether the exact one lies outside `range`.
    fn with_overflow(&mut self, checked: Checked, arguments: &[ExprId], range: Integer, ty: Type) -> (Rvalue, Value) {
        let operands = [arguments[0], arguments[1]].map(|id| (self.value(id), self.body[id].ty));
        if self.types.is_wide_integer(ty) || operands.iter().any(|&(_, ty)| self.types.is_wide_integer(ty)) {
            return wide::builtins::with_overflow(&mut self.emit, checked, operands, range, ty);
        }

        let operands = operands.map(|(value, ty)| Operand { value: value.scalar(), range: self.range_of(ty) });
        let result = overflow::compute(&mut self.emit.code, checked, operands, range, self.source.scalar_type(ty));
        (result.wrapped.into(), result.overflows)
    }

    /// `__builtin_add_overflow` and its kin, whose third argument points to the result.
    fn compute_and_store(&mut self, checked: Checked, arguments: &[ExprId], call: Loc) -> Value {
        let ty = self.types.pointee(self.body[arguments[2]].ty).expect("a pointer to the result");
        let (wrapped, overflows) = self.with_overflow(checked, arguments, self.range_of(ty), ty);

        let place = Place { space: self.space_of(ty), ..self.pointee(arguments[2], 0) };
        self.check_store_of_builtin(arguments[2], place, call);
        self.emit.store(Place { volatile: ty.is_volatile(), ..place }, ty, wrapped);
        overflows
    }

    /// `__builtin_add_overflow_p` and its kin, whose third argument gives only a type, or the width of a bit-field.
    fn would_overflow(&mut self, checked: Checked, arguments: &[ExprId]) -> Value {
        let model = &self.body[arguments[2]];
        let mut range = self.range_of(model.ty);
        if let ExprKind::Load(place) = model.kind
            && let ExprKind::Member { field, .. } = self.body[place].kind
            && let Some(bits) = self.types.fields[field].bits
        {
            range.bits = bits.width;
        }

        let (_, overflows) = self.with_overflow(checked, arguments, range, model.ty);
        self.effects(arguments[2]);
        overflows
    }
}
