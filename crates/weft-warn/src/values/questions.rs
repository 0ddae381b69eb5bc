//! What is worth asking about a function's values, found in one walk over the original.
//!
//! A question that constants settle favourably, or whose pointer can hardly have a known object, is left out, so that
//! most functions need no copy.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use weft_ir::demand::{Demand, DemandKind, Need, Spelling, Transfer};
use weft_ir::{FunctionFlags, Loc, Op, Promises, Type, Value};
use weft_pp::Warning;

use crate::finding::Wanted;
use crate::objects::{Aims, Located, Size, locate, size_factors};
use crate::source::{Source, base_of};

/// No loop of ordinary length makes a product overflow with a smaller factor.
const LARGE_FACTOR: i64 = 1 << 20;

#[derive(Clone, Copy)]
pub enum Ask {
    Subscript {
        array: Spelling,
        declared: Loc,
        length: u64,
        is_accessed: bool,
    },
    /// Whether a load or a store through the value stays within its object.
    Access {
        offset: i32,
        bytes: u32,
        writes: bool,
    },
    /// The value is the pointer.
    Transfer {
        function: Spelling,
        transfer: Transfer,
    },
    Dereference,
    NonNull {
        function: Spelling,
        need: Need,
    },
    Divisor,
    /// The value, an `i32`, is multiplied by this.
    Factor {
        factor: i64,
    },
    /// The value, times any second, is the size that a call allocates.
    Allocation {
        call: Value,
        second: Option<Value>,
        limit: u64,
    },
    ShiftCount {
        bits: u32,
    },
    Stack {
        is_array: bool,
        limit: u64,
    },
}

/// In terms of the original.
#[derive(Clone, Copy)]
pub struct Question {
    pub ask: Ask,
    pub value: Value,
    pub before: Value,
    pub location: Loc,
}

struct Survey<'a> {
    source: Source<'a>,
    wanted: &'a Wanted<'a>,
    aims: Aims,
    /// The names of the pointers that are somewhere compared with null or given it.
    nullable: OnceCell<FxHashSet<&'a str>>,
    questions: Vec<Question>,
}

/// Also gives the aims, which the same walk finds.
pub fn find_questions<'a>(source: Source<'a>, wanted: &'a Wanted<'a>) -> (Vec<Question>, Aims) {
    let func = source.func;
    let mut survey = Survey { source, wanted, aims: Aims::default(), nullable: OnceCell::new(), questions: Vec::new() };
    for instruction in func.all_instructions() {
        match func.op(instruction) {
            Op::Load => survey.direct_access(instruction),
            Op::Store => {
                survey.aims.note_store(source, instruction);
                survey.direct_access(instruction);
            }
            Op::SDiv | Op::UDiv | Op::SRem | Op::URem | Op::Shl | Op::LShr | Op::AShr => survey.operation(instruction),
            Op::Mul => survey.product(instruction),
            Op::Call => survey.allocation(instruction),
            _ => {}
        }
    }
    for demand in &source.outline.demands {
        survey.demand(demand);
    }

    let asks_null = wanted.has(Warning::NullDereference)
        && !func.flags.contains(FunctionFlags::NULL_IS_VALID)
        && func.constants().any(|constant| survey.is_null(constant));
    let asks_objects = wanted.has(Warning::ArrayBounds) || wanted.has(Warning::Uninitialized);
    if asks_null || (!survey.aims.is_empty() && asks_objects) {
        for access in func.all_instructions().filter(|&it| matches!(func.op(it), Op::Load | Op::Store)) {
            survey.access(access, asks_null);
        }
    }
    (survey.questions, survey.aims)
}

impl<'a> Survey<'a> {
    fn is_null(&self, value: Value) -> bool {
        self.source.func.ty(value) == Type::PTR && self.source.func.as_bits(value) == Some(0)
    }

    fn may_be_null(&self, pointer: Value) -> bool {
        let source = self.source;
        let func = self.source.func;
        let names = || {
            let pairs = func.all_instructions().filter(|&it| matches!(func.op(it), Op::Eq | Op::Ne | Op::Store));
            let with_null = pairs.filter(|&it| self.is_null(func.operand(it, 1)));
            let named = with_null.map(|it| if func.op(it) == Op::Store { it } else { func.operand(it, 0) });
            named.filter_map(|it| source.name_of(it)).collect()
        };
        let is_arm = |&edge| self.is_null(func.argument_for(edge, pointer));
        let join = func.block_of(pointer).filter(|_| func.op(pointer) == Op::Param);
        self.is_null(pointer)
            || join.is_some_and(|join| func.incoming(join).iter().any(is_arm))
            || source.name_of(pointer).is_some_and(|name| self.nullable.get_or_init(names).contains(name))
    }

    fn ask_at(&mut self, instruction: Value, ask: Ask, value: Value) {
        self.questions.push(Question { ask, value, before: instruction, location: self.source.location(instruction) });
    }

    /// The front end has judged the operands that are constants.
    fn operation(&mut self, instruction: Value) {
        let func = self.source.func;
        let value = func.operand(instruction, 1);
        let promises = func.promises(instruction);
        let is_shift = matches!(func.op(instruction), Op::Shl | Op::LShr | Op::AShr);
        if func.is_constant(value) || promises.contains(Promises::EXACT) || func.ty(value) == Type::I128 {
            return;
        }
        if !is_shift && self.wanted.has(Warning::DivByZero) {
            self.ask_at(instruction, Ask::Divisor, value);
        } else if promises.contains(Promises::IN_RANGE)
            && (self.wanted.has(Warning::ShiftCountOverflow) || self.wanted.has(Warning::ShiftCountNegative))
        {
            let count = if func.op(value) == Op::ZExt { func.operand(value, 0) } else { value };
            self.ask_at(instruction, Ask::ShiftCount { bits: func.ty(value).bits() }, count);
        }
    }

    /// An access that is outside the variable whose own address it uses, as `(&x)[1]` is.
    fn direct_access(&mut self, access: Value) {
        let func = self.source.func;
        let pointer = func.operand(access, 0);
        let Some((slot, own_offset)) = func.as_slot_address(pointer) else { return };
        let writes = func.op(access) == Op::Store;
        let bytes = func.ty(if writes { func.operand(access, 1) } else { access }).bytes();

        let offset = func.offset(access);
        let start = i128::from(own_offset) + i128::from(offset);
        let is_inside = start >= 0 && start + i128::from(bytes) <= func.slots[slot].size.into();
        if !is_inside && self.wanted.has(Warning::ArrayBounds) && self.source.name_of(access).is_some() {
            self.ask_at(access, Ask::Access { offset, bytes, writes }, pointer);
        }
    }

    fn access(&mut self, access: Value, asks_null: bool) {
        let func = self.source.func;
        let pointer = func.operand(access, 0);
        let writes = func.op(access) == Op::Store;
        let base = base_of(func, pointer);
        if func.access(access).volatile {
            return;
        }
        if asks_null && (!func.is_constant(base) || self.is_null(base)) {
            self.ask_at(access, Ask::Dereference, base);
        }
        if self.aims.covers(func, pointer) {
            let bytes = func.ty(if writes { func.operand(access, 1) } else { access }).bytes();
            self.ask_at(access, Ask::Access { offset: func.offset(access), bytes, writes }, pointer);
        }
    }

    fn product(&mut self, product: Value) {
        let func = self.source.func;
        let (left, right) = func.operand_pair(product);
        let (value, factor) = if func.is_constant(left) { (right, left) } else { (left, right) };
        if let Some(factor) = func.as_i64(factor).filter(|&factor| factor >= LARGE_FACTOR)
            && func.ty(product) == Type::I32
            && func.promises(product).contains(Promises::NSW)
            && self.wanted.has(Warning::AggressiveLoopOptimizations)
        {
            self.ask_at(product, Ask::Factor { factor }, value);
        }
    }

    fn allocation(&mut self, call: Value) {
        let Source { func, symbols, .. } = self.source;
        let mut factors = size_factors(func, symbols, call);
        let Some(first) = factors.next().filter(|_| self.wanted.has(Warning::AllocSizeLargerThan)) else { return };
        let second = factors.next();
        let limit = self.wanted.limit(Warning::AllocSizeLargerThan).unwrap_or(i64::MAX as u64);

        let constant = func.as_bits(first).zip(second.map_or(Some(1), |second| func.as_bits(second)));
        if constant.is_none_or(|(first, second)| first.saturating_mul(second) > limit.into()) {
            self.ask_at(call, Ask::Allocation { call, second, limit }, first);
        }
    }

    fn demand(&mut self, demand: &Demand) {
        let wanted = self.wanted;
        let function = demand.function;
        let (ask, value) = match demand.kind {
            DemandKind::Subscript { index, array, declared, length, is_accessed } => {
                let is_end = !is_accessed && self.source.func.as_bits(index) == Some(length.into());
                let is_wanted = match length {
                    0 => is_accessed && wanted.has(Warning::ZeroLengthBounds),
                    _ => wanted.has(Warning::ArrayBounds) || wanted.has(Warning::AggressiveLoopOptimizations),
                };
                if is_end || !is_wanted {
                    return;
                }
                (Ask::Subscript { array, declared, length, is_accessed }, index)
            }
            DemandKind::Transfer(transfer) if self.may_overrun(&transfer) => {
                (Ask::Transfer { function, transfer }, transfer.buffer.pointer)
            }
            DemandKind::NonNull { pointer, need } => {
                let base = base_of(self.source.func, pointer);
                let warning = if need == Need::Printed { Warning::FormatOverflow } else { Warning::NonNull };
                if !wanted.has(warning) || !self.may_be_null(base) {
                    return;
                }
                (Ask::NonNull { function, need }, base)
            }
            DemandKind::Stack { bytes, is_array } => {
                let warning = if is_array { Warning::VlaLargerThan } else { Warning::AllocaLargerThan };
                let Some(limit) = wanted.limit(warning) else { return };
                (Ask::Stack { is_array, limit }, bytes)
            }
            _ => return,
        };
        let before = self.source.instruction_at(demand.spot);
        let location = self.source.func.in_source(demand.location);
        self.questions.extend(before.map(|before| Question { ask, value, before, location }));
    }

    fn may_overrun(&self, transfer: &Transfer) -> bool {
        let Source { func, symbols, .. } = self.source;
        if !self.wanted.has(if transfer.writes { Warning::StringopOverflow } else { Warning::StringopOverread }) {
            return false;
        }
        let count = transfer.count.map_or(Some(1), |count| func.as_bits(count));
        let bytes = count.map(|count| count.saturating_mul(transfer.unit.into()));
        let fits = |room: i128| bytes.is_some_and(|bytes| i128::try_from(bytes).is_ok_and(|bytes| bytes <= room));
        match (transfer.buffer.member, locate(func, symbols, transfer.buffer.pointer)) {
            (Some(member), _) => !fits(member.bytes.into()),
            (_, Some(Located { size: Size::Fixed(size), offset, index: None, .. })) => !fits(i128::from(size) - offset),
            (_, Some(_)) => true,
            _ => self.aims.covers(func, transfer.buffer.pointer) || (bytes.is_some() && !fits(i64::MAX.into())),
        }
    }
}
