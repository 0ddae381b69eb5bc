//! Calls that never return or never unwind, that repeat an earlier one, or whose arguments give their result.
//!
//! ```text
//! %a = call @pure(%x)               %a = call @pure(%x)
//! %b = call @pure(%x)               call @no_return(%a, %a)
//! call @no_return(%a, %b)     =>    unreachable
//! ret 0
//! ```

use super::state::Simplifier;
use super::strings::string_result;
use smallvec::SmallVec;
use weft_ir::{Attributes, Function, FunctionFlags, Op, SymbolData, Value};
use weft_math::{Format, Number};

impl Simplifier<'_, '_> {
    pub fn call(&mut self, call: Value) {
        let copies_arguments = !self.func.call_signature(call).by_value.is_empty();
        if copies_arguments {
            self.forward_arguments(call);
        }

        let Some(callee) = self.func.callee(call) else { return };
        let Some(summary) = self.cx.summaries.of_direct_call(self.func, call, callee) else { return };
        let attributes = summary.attributes;
        if attributes.contains(Attributes::NO_RETURN) {
            return self.end_after(call);
        }

        let symbols = self.cx.symbols;
        if let Some(result) = self.constant_result(call, &symbols[callee])
            && self.cx.spend("folded library calls")
        {
            return self.replace(call, result);
        }

        if self.func.ty(call).is_float()
            && let Some(power) = self.expand_power(call, &symbols[callee])
        {
            return self.replace(call, power);
        }

        let writes_nothing = attributes.intersects(Attributes::CONST | Attributes::PURE);
        if writes_nothing && !copies_arguments && self.func.ty(call).is_first_class() {
            self.reuse_earlier_call(call, attributes);
        }
    }

    #[inline]
    fn constant_result(&mut self, call: Value, callee: &SymbolData) -> Option<Value> {
        if callee.computes.is_some() {
            let number = string_result(self.func, self.cx.symbols, call)?;
            Some(self.func.int(self.func.ty(call), number))
        } else if callee.has(Attributes::LIBRARY) {
            mathematical_result(self.func, call, callee)
        } else {
            None
        }
    }

    fn reuse_earlier_call(&mut self, call: Value, attributes: Attributes) {
        // A function that reads no memory may still read the rounding mode.
        let reads_nothing =
            attributes.contains(Attributes::CONST) && !self.func.flags.contains(FunctionFlags::ROUNDING_MATH);
        let instruction = self.func.instruction(call);
        let operands: SmallVec<[Value; 4]> = self.func.operands(call).collect();

        if let Some(twin) = self.numbering.find(self.func, self.dominators, self.block, instruction, &operands)
            && (reads_nothing || self.versions.after(twin) == self.versions.before(call))
            && self.has_returned(twin)
            && self.cx.spend("repeated calls")
        {
            self.replace(call, twin);
        } else {
            self.numbering.record(self.func, call, &operands);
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
        if !func.enclosed(self.block).any(may_unwind) && self.cx.spend("tries that nothing unwinds") {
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
        if self.func.op(next) != Op::Unreachable && self.cx.spend("calls that never return") {
            self.func.cut_off(next, Op::Unreachable);
        }
    }
}

/// The result of a call of the library on constants, if `weft-math` knows the function.
fn mathematical_result(func: &mut Function, call: Value, callee: &SymbolData) -> Option<Value> {
    let mut arguments: SmallVec<[Number; 3]> = SmallVec::new();
    for argument in func.operands(call).skip(1) {
        arguments.push(match func.ty(argument) {
            ty if ty.is_float() => Number::Real(Format::of_width(ty.bits()), func.as_bits(argument)?),
            _ => Number::Integer(func.as_i64(argument)?),
        });
    }

    let answer = weft_math::call(&callee.name, &arguments)?;
    if !answer.may_replace_code(func.flags.contains(FunctionFlags::ROUNDING_MATH)) {
        return None;
    }
    let ty = func.ty(call);
    match answer.number {
        Number::Real(format, bits) if ty.is_float() && Format::of_width(ty.bits()) == format => {
            Some(func.constant(ty, bits))
        }
        Number::Integer(number) if ty.is_int() => Some(func.int(ty, number)),
        _ => None,
    }
}
