//! What is worth asking about a function's values, found in one walk over the original.
//!
//! A question that constants settle favourably, or whose pointer can hardly have a known object, is left out, so that
//! most functions need no copy.

use std::cell::OnceCell;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;
use weft_ir::outline::{Demand, DemandKind, Spelling, Transfer};
use weft_ir::{Attributes, FunctionFlags, Loc, Op, Promises, Slot, Type, Value};
use weft_pp::Warning;

use super::objects::{Located, Size, locate, size_at};
use crate::finding::Wanted;
use crate::source::{Source, base_of};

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
    Transfer(Transfer),
    Dereference,
    NonNull {
        function: &'static str,
        has_length: bool,
    },
    Divisor,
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
    wanted: &'a Wanted,
    /// The pointer variables that are somewhere given the address of an object whose size can be seen.
    aimed: EntitySet<Slot>,
    /// The names of the pointers that are somewhere compared with null or given it.
    nullable: OnceCell<FxHashSet<&'a str>>,
    questions: Vec<Question>,
}

pub fn find_questions(source: Source<'_>, wanted: &Wanted) -> Vec<Question> {
    let func = source.func;
    let mut survey =
        Survey { source, wanted, aimed: EntitySet::new(), nullable: OnceCell::new(), questions: Vec::new() };
    for instruction in func.all_instructions() {
        match func.op(instruction) {
            Op::Store => survey.note_aim(instruction),
            Op::SDiv | Op::UDiv | Op::SRem | Op::URem | Op::Shl | Op::LShr | Op::AShr => survey.operation(instruction),
            _ => {}
        }
    }
    source.outline.demands.iter().for_each(|demand| survey.demand(demand));
    let asks_null = wanted.has(Warning::NullDereference)
        && !func.flags.contains(FunctionFlags::NULL_IS_VALID)
        && func.constants().any(|constant| survey.is_null(constant));
    if asks_null || (!survey.aimed.is_empty() && wanted.has(Warning::ArrayBounds)) {
        let accesses = func.all_instructions().filter(|&it| matches!(func.op(it), Op::Load | Op::Store));
        accesses.for_each(|access| survey.access(access, asks_null));
    }
    survey.questions
}

impl<'a> Survey<'a> {
    fn is_null(&self, value: Value) -> bool {
        self.source.func.ty(value) == Type::PTR && self.source.func.as_bits(value) == Some(0)
    }

    fn note_aim(&mut self, store: Value) {
        let Source { func, symbols, .. } = self.source;
        let (target, stored) = func.operand_pair(store);
        if let Some((slot, _)) = func.as_slot_address(target).filter(|_| func.ty(stored) == Type::PTR) {
            let base = base_of(func, stored);
            let is_literal =
                func.as_address(base).is_some_and(|(symbol, _)| symbols[symbol].has(Attributes::MERGEABLE));
            if !is_literal && size_at(func, symbols, base).is_some() {
                self.aimed.insert(slot);
            }
        }
    }

    fn is_aimed(&self, pointer: Value) -> bool {
        let func = self.source.func;
        let base = base_of(self.source.func, pointer);
        func.op(base) == Op::Load
            && func.as_slot_address(func.operand(base, 0)).is_some_and(|it| self.aimed.contains(it.0))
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
        self.is_null(pointer)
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
        if self.is_aimed(pointer) && self.wanted.has(Warning::ArrayBounds) {
            let bytes = func.ty(if writes { func.operand(access, 1) } else { access }).bytes();
            self.ask_at(access, Ask::Access { offset: func.offset(access), bytes, writes }, pointer);
        }
    }

    fn demand(&mut self, demand: &Demand) {
        let wanted = self.wanted;
        let (ask, value) = match demand.kind {
            DemandKind::Subscript { index, array, declared, length, is_accessed } => {
                let is_end = !is_accessed && self.source.func.as_bits(index) == Some(length.into());
                if is_end || !wanted.has(Warning::ArrayBounds) {
                    return;
                }
                (Ask::Subscript { array, declared, length, is_accessed }, index)
            }
            DemandKind::Transfer(transfer) if self.may_overrun(&transfer) => {
                (Ask::Transfer(transfer), transfer.pointer)
            }
            DemandKind::NonNull { function, pointer, has_length } => {
                let base = base_of(self.source.func, pointer);
                if !wanted.has(Warning::NonNull) || !self.may_be_null(base) {
                    return;
                }
                (Ask::NonNull { function, has_length }, base)
            }
            DemandKind::Stack { bytes, is_array } => {
                let Some(limit) = (if is_array { wanted.largest_array } else { wanted.largest_alloca }) else { return };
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
        match (transfer.member, locate(func, symbols, transfer.pointer)) {
            (Some((_, room)), _) => !fits(room.into()),
            (_, Some(Located { size: Size::Fixed(size), offset, index: None, .. })) => !fits(i128::from(size) - offset),
            (_, Some(_)) => true,
            _ => self.is_aimed(transfer.pointer) || (bytes.is_some() && !fits(i64::MAX.into())),
        }
    }
}
