//! Calls that never return or never unwind, that repeat an earlier one, or whose result the C library's rules give.

use super::state::Simplifier;
use crate::memory::split_address;
use smallvec::SmallVec;
use weft_ir::{Attributes, Computation, Function, FunctionFlags, Op, Symbols, Type, Value};
use weft_math::{Format, Number};

/// The longest constant string that a call is folded on.
const LONGEST_STRING: u64 = 1024;

impl Simplifier<'_, '_> {
    pub fn call(&mut self, call: Value) {
        self.forward_arguments(call);
        let Some(summary) = self.cx.summaries.of_callee(self.func, call) else { return };
        let attributes = summary.attributes;
        if attributes.contains(Attributes::NO_RETURN) {
            return self.end_after(call);
        }
        if let Some(result) = self.mathematical_result(call).or_else(|| self.library_result(call))
            && self.spend("folded library calls")
        {
            return self.replace(call, result);
        }
        let is_plain = self.func.ty(call).is_first_class() && self.func.call_signature(call).by_value.is_empty();
        if is_plain && attributes.intersects(Attributes::CONST | Attributes::PURE) {
            let operands: SmallVec<[Value; 4]> = self.func.operands(call).collect();
            let twin =
                self.numbering.find(self.func, self.dominators, self.block, self.func.instruction(call), &operands);
            // A function that reads no memory may still read the rounding mode.
            let is_const =
                attributes.contains(Attributes::CONST) && !self.func.flags.contains(FunctionFlags::ROUNDING_MATH);
            let sees_the_same = |&twin: &Value| is_const || self.versions.after(twin) == self.versions.before(call);
            match twin.filter(sees_the_same).filter(|&twin| self.has_returned(twin)) {
                Some(twin) if self.spend("repeated calls") => self.replace(call, twin),
                _ => self.numbering.record(self.func, call, &operands),
            }
        }
    }

    /// Whether an earlier call cannot have unwound on the way to the current block.
    fn has_returned(&self, call: Value) -> bool {
        let func = &*self.func;
        let Some(home) = func.block_of(call).filter(|_| func.is_enclosed(call)) else { return true };
        let returned = func.target(func.outgoing(home)[0]);
        func.incoming(returned).len() == 1 && self.dominators.dominates(returned, self.block)
    }

    /// Drops the edge for unwinding if nothing can take it.
    pub fn end_try(&mut self) {
        let func = &*self.func;
        let may_unwind = |value: Value| match func.op(value) {
            Op::Call if !func.faults_unwind() => !self.cx.summaries.call_has(func, value, Attributes::NO_UNWIND),
            _ => func.can_unwind(value),
        };
        if !func.enclosed(self.block).any(may_unwind) && self.spend("tries that nothing unwinds") {
            self.func.remove_try(self.block);
        }
    }

    fn end_after(&mut self, call: Value) {
        let mut next = self.func.next(call).expect("a terminator follows");
        if self.func.is_enclosed(call) {
            // It may still unwind, so only the way on which it returns ends.
            let returned = self.func.target(self.func.outgoing(self.block)[0]);
            if self.func.incoming(returned).len() != 1 {
                return;
            }
            next = self.func.first(returned).expect("a finished block");
        }
        if self.func.op(next) != Op::Unreachable && self.spend("calls that never return") {
            self.func.cut_off(next, Op::Unreachable);
        }
    }

    fn mathematical_result(&mut self, call: Value) -> Option<Value> {
        let func = &*self.func;
        if !self.cx.summaries.call_has(func, call, Attributes::LIBRARY) {
            return None;
        }
        let number = |argument| match func.ty(argument) {
            ty if ty.is_float() => Some(Number::Real(Format::of_width(ty.bits()), func.as_bits(argument)?)),
            _ => Some(Number::Integer(func.as_i64(argument)?)),
        };
        let arguments: SmallVec<[Number; 3]> = func.operands(call).skip(1).map(number).collect::<Option<_>>()?;
        let answer = weft_math::call(&self.cx.symbols[func.callee(call)?].name, &arguments)?;
        let ty = func.ty(call);
        match answer.number {
            _ if !answer.may_replace_code(func.flags.contains(FunctionFlags::ROUNDING_MATH)) => None,
            Number::Real(format, bits) if ty.is_float() && Format::of_width(ty.bits()) == format => {
                Some(self.func.constant(ty, bits))
            }
            Number::Integer(number) if ty.is_int() => Some(self.func.int(ty, number)),
            _ => None,
        }
    }

    fn library_result(&mut self, call: Value) -> Option<Value> {
        let number = string_result(self.func, self.cx.symbols, call)?;
        Some(self.func.int(self.func.ty(call), number))
    }
}

/// The bytes of constant data at a call's argument: `limit` of them, or up to and with a zero if `to_zero`.
fn constant_bytes(
    func: &Function,
    symbols: &Symbols,
    call: Value,
    argument: usize,
    limit: u64,
    to_zero: bool,
) -> Option<Vec<u8>> {
    let (base, offset) = split_address(func, func.operands(call).nth(argument + 1)?);
    let data = symbols.constant_data(func.as_address(base)?.0)?;
    let mut bytes = Vec::new();
    while (bytes.len() as u64) < limit && !(to_zero && bytes.last() == Some(&0)) {
        let at = u64::try_from(offset).ok()? + bytes.len() as u64;
        bytes.push(data.read(at, 1).filter(|_| (bytes.len() as u64) < LONGEST_STRING)? as u8);
    }
    Some(bytes)
}

/// The result of a string function of the C library, if its arguments are constants that give it.
pub fn string_result(func: &Function, symbols: &Symbols, call: Value) -> Option<i64> {
    let bytes = |argument, limit, to_zero| constant_bytes(func, symbols, call, argument, limit, to_zero);
    let count = || func.as_bits(func.operands(call).nth(3)?).map(|count| count as u64);
    let compare = |limit, to_zero| Some(bytes(0, limit, to_zero)?.cmp(&bytes(1, limit, to_zero)?) as i64);
    let ty = func.ty(call);
    let number = match (symbols[func.callee(call)?].computes?, ty) {
        (Computation::StringLength, Type::I64) => bytes(0, u64::MAX, true)?.len() as i64 - 1,
        (Computation::StringOrder, Type::I32) => compare(u64::MAX, true)?,
        (Computation::BoundedStringOrder, Type::I32) => compare(count()?, true)?,
        (Computation::BytesOrder, Type::I32) => compare(count()?, false)?,
        _ => return None,
    };
    Some(number)
}
