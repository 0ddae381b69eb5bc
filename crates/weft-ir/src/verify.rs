//! Whether a function is well formed: its types, its edges, and that each definition dominates its uses.
//!
//! Text from users passes through here, so a fault of any kind is an answer and never a panic.
//! Unreachable blocks need only be finished.

use crate::entities::{Block, Edge, Symbol, Value};
use crate::flags::Promises;
use crate::function::{Function, Instruction};
use crate::graph::Dominators;
use crate::sanitizers::Reaction;
use crate::symbols::{Attributes, Definition, Symbols};
use crate::verify_vectors::{types_in_each_lane, vector_types_fit};
use cranelift_entity::EntityRef;
use std::fmt;
use weft_ops::Op;
use weft_ops::Type;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    pub block: Block,
    /// The instruction at fault, if it is one.
    pub value: Option<Value>,
    pub message: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value {
            Some(value) => write!(out, "{value} in {}: {}", self.block, self.message),
            None => write!(out, "{}: {}", self.block, self.message),
        }
    }
}

type Check = Result<(), String>;

fn require(holds: bool, message: &str) -> Check {
    if holds { Ok(()) } else { Err(message.to_owned()) }
}

pub fn verify(func: &Function, symbols: &Symbols) -> Result<(), VerifyError> {
    let at = |block, value| move |message| VerifyError { block, value, message };
    for block in func.blocks() {
        require(func.is_terminated(block), "the block has no terminator").map_err(at(block, None))?;
        let live = |&edge: &Edge| !func.is_removed(func.target(edge));
        require(func.outgoing(block).iter().all(live), "an edge leads to a removed block").map_err(at(block, None))?;
    }
    let dominators = Dominators::new(func);
    let mut verifier = Verifier { func, symbols, dominators: &dominators, defined: vec![false; func.value_count()] };
    verifier.whole().map_err(at(func.entry(), None))?;
    for &block in dominators.order() {
        verifier.parameters(block).map_err(at(block, None))?;
        for value in func.instructions(block) {
            verifier.instruction(block, value).map_err(at(block, Some(value)))?;
            verifier.defined[value.index()] = true;
        }
        verifier.edges(block).map_err(at(block, func.last(block)))?;
    }
    Ok(())
}

struct Verifier<'a> {
    func: &'a Function,
    symbols: &'a Symbols,
    dominators: &'a Dominators,
    defined: Vec<bool>,
}

impl Verifier<'_> {
    fn whole(&self) -> Check {
        let func = self.func;
        require(func.incoming(func.entry()).is_empty(), "an edge leads to the entry block")?;
        let parameters: Vec<Type> = func.parameters(func.entry()).iter().map(|&it| func.ty(it)).collect();
        func.signature.check(func.target.convention(func.signature.convention), &parameters)?;
        let mut dispatches = func.blocks().filter(|&block| func.op(func.end_of(block)) == Op::IndirectJump);
        let mut landings: Vec<Block> =
            dispatches.next().iter().flat_map(|&it| func.outgoing(it)).map(|&edge| func.target(edge)).collect();
        require(dispatches.next().is_none(), "there is more than one indirect jump")?;
        let mut labelled: Vec<Block> = func.labels.iter().filter_map(|label| label.block).collect();
        labelled.sort_unstable();
        landings.sort_unstable();
        require(labelled == landings, "the labels' blocks are not the successors of the indirect jump")?;
        let lands = |&block: &Block| func.is_landing(block) && func.parameters(block).is_empty();
        require(landings.iter().all(lands), "a label's block has parameters or another predecessor")?;
        let is_label = |symbol: Symbol| self.symbols[symbol].definition == Definition::Label;
        require(func.labels.iter().all(|label| is_label(label.symbol)), "a label's symbol is not a label")
    }

    fn parameters(&mut self, block: Block) -> Check {
        for (index, &parameter) in self.func.parameters(block).iter().enumerate() {
            require(self.func.op(parameter) == Op::Param, "a replaced parameter is still listed")?;
            require(self.func.aux(parameter) as usize == index, "a parameter has the wrong number")?;
            require(self.func.ty(parameter).is_first_class(), "a parameter cannot have this type")?;
            self.defined[parameter.index()] = true;
        }
        Ok(())
    }

    fn available(&self, value: Value, block: Block) -> Check {
        let func = self.func;
        let reaches = match func.block_of(value) {
            Some(home) => self.defined[value.index()] && self.dominators.dominates(home, block),
            None => func.is_constant(value),
        };
        if let Some((symbol, _)) = func.as_address(value) {
            require(self.symbols[symbol].thread_local.is_none(), "a thread-local symbol has no constant address")?;
        }
        if reaches && func.is_lost_by_unwinding(value) && func.block_of(value) != Some(block) {
            return require(self.has_returned(value, block), "a result is used where its instruction may have unwound");
        }
        if reaches { Ok(()) } else { Err(format!("the definition of {value} does not dominate this use")) }
    }

    /// Whether every way to the block takes the first edge of the `end_try` that follows the value.
    fn has_returned(&self, value: Value, block: Block) -> bool {
        let func = self.func;
        let Some(&returning) = func.block_of(value).and_then(|home| func.outgoing(home).first()) else { return false };
        let next = func.target(returning);
        let is_no_other_way = |&edge: &Edge| {
            let source = func.source(edge);
            edge == returning || !self.dominators.is_reachable(source) || self.dominators.dominates(next, source)
        };
        self.dominators.dominates(next, block) && func.incoming(next).iter().all(is_no_other_way)
    }

    fn end_try(&self, end: Value) -> Check {
        let func = self.func;
        let block = func.block_of(end).expect("an instruction is in a block");
        let nearest = func.instructions_backward(block).find(|&value| func.op(value) == Op::Try);
        require(nearest == Some(func.operand(end, 0)), "the operand is not the last 'try' of this block")?;

        let calls = func.enclosed(block).filter(|&value| func.op(value) == Op::Call);
        require(calls.count() <= 1, "a 'try' encloses more than one call")?;

        let mut passed = func.outgoing(block).iter().skip(1).flat_map(|&edge| func.arguments(edge));
        let is_lost = |value: Value| func.block_of(value) == Some(block) && func.is_lost_by_unwinding(value);
        require(!passed.any(is_lost), "a result is used where its instruction may have unwound")
    }

    fn edges(&self, block: Block) -> Check {
        let func = self.func;
        let end = func.end_of(block);
        let edges = func.outgoing(block);
        let count_fits = match func.op(end) {
            Op::Jump => edges.len() == 1,
            Op::Branch | Op::EndTry => edges.len() == 2,
            Op::Switch => {
                !edges.is_empty() && func.cases(end).iter().all(|case| (case.successor as usize) < edges.len())
            }
            Op::IndirectJump => true,
            _ => edges.is_empty(),
        };
        require(count_fits, "the terminator has the wrong number of successors")?;
        for &edge in edges {
            let expected = func.parameters(func.target(edge)).iter().map(|&parameter| func.ty(parameter));
            let given = func.arguments(edge).map(|argument| func.ty(argument));
            require(given.eq(expected), "an edge's arguments do not match its target's parameters")?;
            for argument in func.arguments(edge) {
                self.available(argument, block)?;
            }
            let passes_try = func.arguments(edge).any(|argument| func.op(argument) == Op::Try);
            require(!passes_try, "only 'end_try' may use a 'try'")?;
            require((0.0..=1.001).contains(&func.probability(edge)), "a probability is not between 0 and 1")?;
        }
        Ok(())
    }

    fn instruction(&self, block: Block, value: Value) -> Check {
        let func = self.func;
        let op = func.op(value);
        require(op.is_terminator() == func.next(value).is_none(), "a terminator stands inside a block")?;
        for operand in func.operands(value) {
            self.available(operand, block)?;
        }
        let types: Vec<Type> = func.operands(value).map(|operand| func.ty(operand)).collect();
        require(op == Op::Project || types.iter().all(|ty| ty.is_first_class()), "an operand has no value")?;
        let uses_try = func.operands(value).any(|operand| func.op(operand) == Op::Try);
        require(op == Op::EndTry || !uses_try, "only 'end_try' may use a 'try'")?;
        let instruction = func.instruction(value);
        let written = instruction.written_op();
        let allowed = if written == op { allowed_promises(op) } else { allowed_lanewise_promises(written) };
        require(allowed.contains(instruction.promises()), "the operation takes no such promise")?;

        let fits = if instruction.lane_op().is_some() {
            types_in_each_lane(instruction, &types).is_some_and(|(ty, lanes)| lane_types_fit(written, ty, &lanes))
        } else if op.is_vector_operation() || matches!(op, Op::MaskedLoad | Op::MaskedStore) {
            vector_types_fit(func, instruction, &types)
        } else {
            types_fit(op, instruction.ty, &types) && self.particulars_fit(value, &types)?
        };
        if fits { Ok(()) } else { Err(format!("{} cannot take {types:?} and give {}", written.name(), instruction.ty)) }
    }

    fn has_fitting_handler(&self, check: Value) -> bool {
        let func = self.func;
        let handler = func.operand(check, 0);
        let is_handler = |symbol: Symbol| self.symbols[symbol].has(Attributes::HANDLES_CHECKS);
        if func.check(check).reaction == Reaction::Trap {
            func.as_bits(handler) == Some(0)
        } else {
            func.as_address(handler).is_some_and(|(symbol, offset)| offset == 0 && is_handler(symbol))
        }
    }

    /// The checks that need more than the types.
    fn particulars_fit(&self, value: Value, types: &[Type]) -> Result<bool, String> {
        let func = self.func;
        let ty = func.ty(value);
        let aux = func.aux(value);
        Ok(match func.op(value) {
            Op::Call => {
                let signature = func.call_signature(value);
                signature.check(func.target.convention(signature.convention), &types[1..])?;
                let keeps_convention = !signature.forwards_pack || signature.convention == func.signature.convention;
                require(keeps_convention, "variadic arguments are passed on under another calling convention")?;
                ty == signature.result_type()
            }
            Op::Asm => {
                let inputs = func.inline_asm(value).operands.iter().filter(|operand| !operand.is_result());
                inputs.map(|input| if input.in_memory { Type::PTR } else { input.ty }).eq(types.iter().copied())
            }
            Op::Intrinsic | Op::EffectIntrinsic => {
                let intrinsic = func.intrinsic(func.instruction(value));
                require(intrinsic.instruction().is_some(), "the intrinsic is written as its formula")?;
                let parameters = intrinsic.parameters().iter().map(|parameter| parameter.ty.ir_type());
                func.instruction(value) == Instruction::intrinsic(intrinsic) && parameters.eq(types.iter().copied())
            }
            Op::Project => {
                let tuple = func.operand(value, 0);
                let follows = |it: Value| it == tuple || func.op(it) == Op::Project && func.operand(it, 0) == tuple;
                require(func.previous(value).is_some_and(follows), "a projection is apart from its tuple")?;
                match func.op(tuple) {
                    Op::Call => func.call_signature(tuple).results.get(aux as usize) == Some(&ty),
                    _ => func.inline_asm(tuple).results().get(aux as usize) == Some(&ty),
                }
            }
            Op::Switch => {
                let cases = func.cases(value);
                require(cases.windows(2).all(|pair| pair[0].high < pair[1].low), "cases overlap or are not sorted")?;
                cases.iter().all(|case| case.low <= case.high && u128::from(case.high) <= types[0].mask())
            }
            Op::EndTry => {
                self.end_try(value)?;
                true
            }
            Op::HoldFloatExceptions | Op::RestoreFloatEnvironment => {
                require(matches!(aux, 32 | 64 | 80 | 128), "no float has this width")?;
                true
            }
            Op::Check => {
                require(func.checks_undefined_behaviour(), "the function does not say that it has checks")?;
                require(self.has_fitting_handler(value), "the check needs a handler, or null to trap")?;
                func.check_operands_fit(value)
            }
            Op::Return => *func.signature.results == *types,
            Op::VaStart => func.signature.variadic,
            Op::EndLifetime => func.as_slot_address(func.operand(value, 0)).is_some(),
            Op::BeginLifetime => {
                let (slot, name) = func.operand_pair(value);
                func.as_slot_address(slot).is_some() && func.as_address(name).is_some()
            }
            Op::CheckAccess => {
                func.instruction(value).access_check().is_valid() && func.as_address(func.operand(value, 1)).is_some()
            }
            Op::ThreadAddress => self.symbols[Symbol::from_u32(aux)].thread_local.is_some(),
            Op::ReadRegister | Op::WriteRegister => {
                let assembly = func.target.assembly;
                let register = func.instruction(value).register();
                let reads_stack_pointer = types.is_empty() && register == assembly.stack_pointer;
                let is_reserved = func.code_options.reserved.contains(register);
                require(is_reserved || reads_stack_pointer, "the function does not reserve the register")?;
                (assembly.reservable)(register).is_some_and(|it| it.types.contains(types.first().unwrap_or(&ty)))
            }
            Op::SegmentAddress => aux < 2,
            Op::Alloca => aux.is_power_of_two(),
            Op::ObjectSize => aux < 8,
            Op::Subobject => aux <= Op::WHOLE_OBJECT,
            Op::Prefetch => aux < 8,
            _ => true,
        })
    }
}

/// The promises that mean something on this operation.
pub fn allowed_promises(op: Op) -> Promises {
    match op {
        Op::Add => Promises::NSW | Promises::NUW | Promises::INDEPENDENT,
        Op::Sub | Op::Mul => Promises::NSW | Promises::NUW,
        Op::Abs => Promises::NSW,
        Op::FLt | Op::FLe => Promises::SIGNALS,
        Op::FAdd | Op::FSub | Op::FMul => Promises::REGROUP,
        Op::SDiv | Op::UDiv => Promises::EXACT,
        Op::LShr | Op::AShr => Promises::EXACT | Promises::IN_RANGE,
        Op::Shl | Op::Clz | Op::Ctz | Op::PtrAdd => Promises::IN_RANGE,
        _ => Promises::empty(),
    }
}

/// Those that it may make when it is applied to each lane of vectors.
fn allowed_lanewise_promises(op: Op) -> Promises {
    allowed_promises(op) & (Promises::IN_RANGE | Promises::SIGNALS | Promises::REGROUP)
}

fn lane_types_fit(op: Op, ty: Type, operands: &[Type]) -> bool {
    types_fit(if op.is_only_lanewise() { Op::Add } else { op }, ty, operands)
}

/// Whether an operation that is not special to vectors can give `ty` from operands of these types, whose number must be right.
pub fn types_fit(op: Op, ty: Type, operands: &[Type]) -> bool {
    use Op::*;
    let first = operands.first().copied().unwrap_or(Type::VOID);
    let alike = operands.iter().all(|&operand| operand == first);
    let is = |result: Type, expected: &[Type]| ty == result && operands == expected;
    let atomic = |ty: Type| matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::PTR);
    match op {
        Const | Undef | Address | SlotAddress | Param | Forward | CompareExchangePair => false,
        Add | Sub | Mul | SMulHigh | UMulHigh | And | Or | Xor | Shl | LShr | AShr | RotL | RotR | SMin | SMax
        | UMin | UMax | Abs | Clz | Ctz | Popcount | SDiv | UDiv | SRem | URem | Expect => {
            ty.is_int() && first == ty && alike
        }
        ByteSwap => ty.is_int() && first == ty && ty.bits().is_multiple_of(16),
        Eq | Ne | SLt | SLe | ULt | ULe => ty == Type::I1 && first.is_int_or_ptr() && alike,
        SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow => {
            ty == Type::I1 && first.is_int() && alike
        }
        ZExt | SExt => ty.is_int() && first.is_int() && first.bits() < ty.bits(),
        Trunc => ty.is_int() && first.is_int() && first.bits() > ty.bits(),
        PtrToInt | ObjectSize => is(Type::I64, &[Type::PTR]),
        IntToPtr | Alloca => is(Type::PTR, &[Type::I64]),
        PtrAdd | Subobject => is(Type::PTR, &[Type::PTR, Type::I64]),
        FAdd | FSub | FMul | FDiv | FNeg | FAbs | FSqrt | FCopySign => ty.is_float() && first == ty && alike,
        FSignBit | FEq | FNe | FLt | FLe | FUnordered => ty == Type::I1 && first.is_float() && alike,
        FConvert => ty.is_float() && first.is_float() && first != ty,
        SIntToFloat | UIntToFloat => ty.is_float() && first.is_int(),
        FloatToSInt | FloatToUInt => ty.is_int() && first.is_float(),
        Bitcast => ty.bits() == first.bits() && (ty.is_int() && first.is_float() || ty.is_float() && first.is_int()),
        VectorConst | weft_ops::vector_operations!() | MaskedLoad | MaskedStore => false,
        SAddSat | UAddSat | SSubSat | USubSat | UAverage => false,
        Select => is(ty, &[Type::I1, ty, ty]),
        ThreadAddress | StackSave | FrameAddress | ReturnAddress => ty == Type::PTR,
        SegmentAddress => is(Type::PTR, &[Type::PTR]),
        ReadRegister => ty.is_first_class(),
        WriteRegister => ty == Type::VOID,
        Project => first == Type::TUPLE,
        IsConstant | Try => ty == Type::I1,
        PackLength => ty == Type::I32,
        Load => first == Type::PTR && ty.is_first_class(),
        Store => first == Type::PTR && ty == Type::VOID,
        MemCopy | MemMove => is(Type::VOID, &[Type::PTR, Type::PTR, Type::I64]),
        MemSet => is(Type::VOID, &[Type::PTR, Type::I8, Type::I64]),
        EndLifetime | StackRestore | VaStart | Prefetch | IndirectJump => is(Type::VOID, &[Type::PTR]),
        LongJump | HoldFloatExceptions | RestoreFloatEnvironment => is(Type::VOID, &[Type::PTR]),
        BeginLifetime | CheckAccess => is(Type::VOID, &[Type::PTR, Type::PTR]),
        SetJump => is(Type::I32, &[Type::PTR]),
        Call | Check => first == Type::PTR,
        AtomicLoad => first == Type::PTR && atomic(ty),
        AtomicStore => first == Type::PTR && ty == Type::VOID && atomic(operands[1]),
        AtomicUpdate => atomic(ty) && is(ty, &[Type::PTR, ty]),
        CompareExchange => (atomic(ty) || ty == Type::I128) && is(ty, &[Type::PTR, ty, ty]),
        Asm | Intrinsic | EffectIntrinsic => true,
        Branch | EndTry => is(Type::VOID, &[Type::I1]),
        Switch => ty == Type::VOID && first.is_int() && first != Type::I128,
        Fence | SaveRegisters | Jump | Return | Resume | Unreachable | Trap => ty == Type::VOID,
    }
}
