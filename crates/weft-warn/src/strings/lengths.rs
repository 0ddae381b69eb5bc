//! How long the string at a pointer of the copy can be.
//!
//! A constant has its length, and so has an array that has just been given one. Of any other array it is supposed that
//! it may be full, unless the function measures it or puts something shorter there: then the program may know better.

use rustc_hash::FxHashSet;
use weft_ir::demand::{Buffer, Length};
use weft_ir::{Function, Op, Slot, Symbol, Symbols, Value};

use crate::limits;
use crate::objects::split;
use crate::site::Site;
use crate::study::Study;

/// Which array a pointer leads to, coarsely: all members at one offset count as one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Array {
    Local(Slot),
    Global(Symbol),
    AtOffset(i128),
}

fn array_at(func: &Function, pointer: Value) -> Array {
    let Some(parts) = split(func, pointer) else { return Array::AtOffset(0) };
    match (func.as_slot_address(parts.base), func.as_address(parts.base)) {
        (Some((slot, _)), _) => Array::Local(slot),
        (_, Some((symbol, _))) => Array::Global(symbol),
        _ => Array::AtOffset(parts.offset),
    }
}

pub fn constant_length(func: &Function, symbols: &Symbols, pointer: Value) -> Option<u64> {
    let (symbol, offset) = func.as_address(pointer)?;
    let data = symbols.constant_data(symbol).filter(|data| data.relocations.is_empty())?;
    let offset = u64::try_from(offset).ok().filter(|&offset| offset < data.size)?;

    // What no run covers is zero.
    let run = data.runs[..data.runs.partition_point(|run| run.offset <= offset)].last();
    let rest = run.and_then(|run| run.bytes.get((offset - run.offset) as usize..)).unwrap_or_default();
    let length = rest.iter().take_while(|&&byte| byte != 0).count() as u64;
    if offset + length < data.size { Some(length) } else { None }
}

#[derive(Default)]
pub struct Lengths {
    /// The arrays that the function measures, or gives a string that does not fill them.
    familiar: FxHashSet<Array>,
    /// The places where it stores a zero.
    terminated: FxHashSet<Array>,
    has_surveyed: bool,
}

impl Lengths {
    /// Cost: one walk, for the first question that needs it.
    fn survey(&mut self, study: &Study<'_>) {
        if std::mem::replace(&mut self.has_surveyed, true) {
            return;
        }
        let func = study.func;
        let is_text = |pointer| constant_length(func, study.source.symbols, pointer).is_some_and(|length| length > 0);
        for value in func.all_instructions() {
            match func.op(value) {
                Op::Store if func.as_bits(func.operand(value, 1)) == Some(0) => {
                    self.terminated.insert(array_at(func, func.operand(value, 0)));
                    // A member's offset may be part of the store.
                    if !func.is_constant(func.operand(value, 0)) && func.ty(func.operand(value, 1)).bytes() == 1 {
                        self.terminated.insert(Array::AtOffset(0));
                    }
                }
                Op::Store if func.is_constant(func.operand(value, 0)) && func.is_constant(func.operand(value, 1)) => {
                    self.familiar.insert(array_at(func, func.operand(value, 0)));
                }
                Op::MemCopy if is_text(func.operand(value, 1)) => {
                    self.familiar.insert(array_at(func, func.operand(value, 0)));
                }
                Op::Call => match study.library_callee(value) {
                    Some("strlen" | "strnlen") => _ = self.familiar.insert(array_at(func, func.operand(value, 1))),
                    Some("strcpy" | "strcat" | "stpcpy" | "memcpy" | "strncpy") if is_text(func.operand(value, 2)) => {
                        self.familiar.insert(array_at(func, func.operand(value, 1)));
                    }
                    _ => {}
                },
                _ => {}
            }
        }
    }

    pub fn is_familiar(&mut self, study: &Study<'_>, pointer: Value) -> bool {
        self.survey(study);
        self.familiar.contains(&array_at(study.func, pointer))
    }

    /// Whether the function may store a terminator in the array by hand.
    pub fn may_terminate(&mut self, study: &Study<'_>, pointer: Value) -> bool {
        self.survey(study);
        match array_at(study.func, pointer) {
            Array::AtOffset(_) => self.terminated.contains(&Array::AtOffset(0)),
            array => self.terminated.contains(&array),
        }
    }

    /// A call has put a string of this length in an array with so much room.
    pub fn note_written(&mut self, study: &Study<'_>, pointer: Value, length: Length, room: u64) {
        if length.most.is_some_and(|most| most.saturating_add(1) < room) {
            self.familiar.insert(array_at(study.func, pointer));
        }
    }

    pub fn of(&mut self, study: &Study<'_>, site: &Site<'_>, buffer: Buffer) -> Length {
        let pointer = site.value(study, buffer.pointer);
        if let Some(length) = known_length(study, pointer, site.mark) {
            return length;
        }
        match buffer.array_bytes {
            Some(bytes @ 2..) if !self.is_familiar(study, pointer) => Length::between(0, bytes - 1),
            _ => Length::UNKNOWN,
        }
    }
}

/// The length of a constant, of a choice between constants, or of what has been put there just before.
pub fn known_length(study: &Study<'_>, pointer: Value, before: Value) -> Option<Length> {
    let func = study.func;
    let constant = |pointer| constant_length(func, study.source.symbols, pointer);
    if let Some(length) = constant(pointer).or_else(|| written_length(study, pointer, before)) {
        return Some(Length::exactly(length));
    }

    let lengths: Vec<u64> = study.alternatives(pointer).into_iter().map(constant).collect::<Option<_>>()?;
    Some(Length::between(*lengths.iter().min()?, *lengths.iter().max()?))
}

/// Looks back through the block for what put a constant string at the pointer, and for what has been appended.
fn written_length(study: &Study<'_>, pointer: Value, before: Value) -> Option<u64> {
    let func = study.func;
    let constant = |pointer| constant_length(func, study.source.symbols, pointer);
    let is_elsewhere = |other| {
        let arrays = [array_at(func, pointer), array_at(func, other)];
        arrays[0] != arrays[1] && !arrays.iter().any(|array| matches!(array, Array::AtOffset(_)))
    };

    let mut appended = 0;
    let earlier = std::iter::successors(func.previous(before), |&value| func.previous(value));
    for value in earlier.take(limits::NEARBY).filter(|&value| func.has_effect(value)) {
        let operand = |index| func.operand(value, index);
        match (func.op(value), study.library_callee(value)) {
            (Op::Call, Some("strcpy" | "stpcpy")) if operand(1) == pointer => {
                return Some(appended + constant(operand(2))?);
            }
            (Op::Call, Some("strcat")) if operand(1) == pointer => appended += constant(operand(2))?,
            (Op::Call, Some("strcpy" | "stpcpy" | "strcat")) if is_elsewhere(operand(1)) => {}
            (Op::Call, Some("strlen")) | (Op::Project | Op::PackLength, _) => {}
            (Op::MemCopy, _) if operand(0) == pointer => {
                let copied = func.as_bits(operand(2))?;
                return constant(operand(1)).filter(|&length| u128::from(length) < copied).map(|it| appended + it);
            }
            (Op::Store, _) if operand(0) == pointer && func.offset(value) == 0 => {
                let bytes = func.as_bits(operand(1))?.to_le_bytes();
                let stored = bytes.get(..func.ty(operand(1)).bytes() as usize)?;
                return Some(appended + stored.iter().position(|&byte| byte == 0)? as u64);
            }
            (Op::Store | Op::MemCopy | Op::MemSet, _) if is_elsewhere(operand(0)) => {}
            _ => return None,
        }
    }
    None
}
