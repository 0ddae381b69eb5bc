//! Follows the one way from a recursive call to a return, and sorts what lies on it.
//!
//! ```text
//! %below = call @sum(%next)
//! %own = load.i32 %node            independent of the result: it can run before the call
//! %total = add %below, %own        a step, which an accumulator takes over
//! ret %total
//! ```

use super::accumulator::{Accumulation, Step};
use crate::context::Context;
use crate::limits::recursion::TAIL_INSTRUCTIONS;
use crate::memory::Object;
use std::cell::OnceCell;
use weft_ir::{Class, Edge, Function, Op, Type, Value};

/// A result that C has narrower than its register is truncated after the call, and extended before the return.
/// The steps between need only be done in the narrow type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Narrowing {
    pub ty: Type,
    pub extension: Op,
}

/// An instruction after the call that does not depend on it.
pub struct Independent {
    pub original: Value,
    /// With arguments in place of the parameters of the blocks on the way.
    pub operands: Vec<Value>,
}

pub struct TailCall {
    pub call: Value,
    pub independents: Vec<Independent>,
    /// In the order in which they run.
    pub steps: Vec<Step>,
    /// None without steps.
    pub accumulation: Option<Accumulation>,
    pub narrowing: Option<Narrowing>,
}

const NOT_LAST: &str = "more than an accumulation follows the call";

/// Examines the calls of one function.
pub struct Examiner<'a, 'cx> {
    func: &'a Function,
    cx: &'a Context<'cx>,
    is_sure_to_return: OnceCell<bool>,
    has_escaped_slot: OnceCell<bool>,
}

/// How far the walk from a call has come.
struct Walk {
    tail: TailCall,
    /// The call's result, with all the steps so far.
    result: Value,
    /// It and its earlier forms.
    dependents: Vec<Value>,
    /// The narrowest type that it has had, if it was converted.
    narrowest: Option<Type>,
    /// The edges that were taken.
    jumps: Vec<Edge>,
}

impl<'a, 'cx> Examiner<'a, 'cx> {
    pub fn new(func: &'a Function, cx: &'a Context<'cx>) -> Self {
        Examiner { func, cx, is_sure_to_return: OnceCell::new(), has_escaped_slot: OnceCell::new() }
    }

    pub fn examine(&self, call: Value) -> Result<TailCall, &'static str> {
        let tail = self.walk_to_return(call)?;
        if self.may_reach_frame(call) {
            return Err("the call may use a local variable of its caller");
        }
        Ok(tail)
    }

    fn walk_to_return(&self, call: Value) -> Result<TailCall, &'static str> {
        let func = self.func;
        let tail = TailCall { call, independents: Vec::new(), steps: Vec::new(), accumulation: None, narrowing: None };
        let mut walk = Walk { tail, result: call, dependents: vec![call], narrowest: None, jumps: Vec::new() };

        let mut next = func.next(call);
        for _ in 0..TAIL_INSTRUCTIONS {
            let value = next.expect("a block ends in a terminator");
            next = func.next(value);
            let operands: Vec<Value> = func.operands(value).map(|operand| walk.substitute(func, operand)).collect();
            match func.op(value) {
                Op::Return if walk.is_returned(func, &operands) => return walk.conclude(func),
                Op::Jump => {
                    let edge = func.outgoing(func.block_of(value).expect("a jump in a block"))[0];
                    walk.take_jump(func, edge)?;
                    next = func.first(func.target(edge));
                }
                Op::EndLifetime => {}
                Op::Project => walk.dependents.push(value),
                _ if operands.iter().any(|it| walk.dependents.contains(it)) => {
                    walk.take_step(func, value, &operands)?
                }
                _ if self.may_run_before(call, value) => {
                    walk.tail.independents.push(Independent { original: value, operands });
                }
                _ => return Err(NOT_LAST),
            }
        }
        Err(NOT_LAST)
    }

    /// Whether an instruction after the call gives the same before it, and does no harm there.
    fn may_run_before(&self, call: Value, value: Value) -> bool {
        let func = self.func;
        if func.has_effect(value) || func.may_raise(value) || func.depends_on_rounding(func.instruction(value)) {
            return false;
        }
        match func.op(value).class() {
            Class::Pure => true,
            Class::Division => self.is_sure_to_return(),
            // In a later block its pointer may be a parameter, which stands for other pointers too.
            Class::Read if func.op(value) == Op::Load && func.block_of(value) == func.block_of(call) => {
                let aliases = self.cx.analyses.aliases(func);
                !aliases.may_write(func, call, &aliases.place(func, value)) && self.is_sure_to_return()
            }
            _ => false,
        }
    }

    /// Whether only an endless recursion, which overflows the stack, can keep the function from returning. What may
    /// fault after a call is then sure to be reached.
    fn is_sure_to_return(&self) -> bool {
        *self.is_sure_to_return.get_or_init(|| {
            let func = self.func;
            let aliases = self.cx.analyses.aliases(func);
            let is_own_call = |value| func.op(value) == Op::Call && func.callee(value) == Some(func.symbol);
            let may_stop =
                |value| func.op(value) == Op::Trap || aliases.may_not_return(func, value) && !is_own_call(value);
            let loops = self.cx.analyses.loops(func);
            loops.count() == 0 && !loops.is_irreducible() && !func.all_instructions().any(may_stop)
        })
    }

    /// Whether the callee could see a slot, which the next iteration would take for its own.
    fn may_reach_frame(&self, call: Value) -> bool {
        let func = self.func;
        if func.slots.is_empty() {
            return false;
        }

        let aliases = self.cx.analyses.aliases(func);
        let may_be_in_frame = |argument| {
            func.ty(argument) == Type::PTR
                && matches!(aliases.object(func, argument), Object::Slot(_) | Object::Untraced)
        };
        let has_escaped_slot =
            self.has_escaped_slot.get_or_init(|| func.slots.keys().any(|it| aliases.has_escaped(it)));
        *has_escaped_slot || func.operands(call).any(may_be_in_frame)
    }
}

impl Walk {
    /// What a value is on this way.
    fn substitute(&self, func: &Function, mut value: Value) -> Value {
        for &edge in self.jumps.iter().rev() {
            if func.op(value) == Op::Param && func.block_of(value) == Some(func.target(edge)) {
                value = func.argument_for(edge, value);
            }
        }
        value
    }

    fn take_jump(&mut self, func: &Function, edge: Edge) -> Result<(), &'static str> {
        if self.jumps.iter().any(|&earlier| func.target(earlier) == func.target(edge)) {
            return Err(NOT_LAST);
        }
        self.jumps.push(edge);
        Ok(())
    }

    /// Whether a return with these operands gives back the result, and nothing else.
    fn is_returned(&self, func: &Function, operands: &[Value]) -> bool {
        let call = self.tail.call;
        let is_part = |index: usize, part: Value| {
            func.op(part) == Op::Project && func.operand(part, 0) == call && func.aux(part) as usize == index
        };
        match operands {
            [] => self.result == call,
            &[only] => only == self.result,
            parts => parts.iter().enumerate().all(|(index, &part)| is_part(index, part)),
        }
    }

    /// For an instruction that uses the result.
    fn take_step(&mut self, func: &Function, value: Value, operands: &[Value]) -> Result<(), &'static str> {
        let is_independent = |operand| !self.dependents.contains(&operand);
        let op = func.op(value);
        match (op, operands) {
            (Op::Trunc, &[wide]) if wide == self.result => self.narrow_to(func.ty(value)),
            (Op::ZExt | Op::SExt, &[narrow]) if narrow == self.result => self.narrow_to(func.ty(narrow)),
            // For a function that returns only 0 or 1, which the narrowing will demand, this is a truncation.
            (Op::Ne, &[left, right])
                if left == self.result && func.as_bits(right) == Some(0) && self.tail.steps.is_empty() =>
            {
                self.narrow_to(Type::I1)
            }
            (_, &[left, right]) if left == self.result && is_independent(right) => {
                self.accumulate(func, Step { op, operand: right, is_reversed: false })?
            }
            (_, &[left, right]) if right == self.result && is_independent(left) => {
                self.accumulate(func, Step { op, operand: left, is_reversed: true })?
            }
            _ => return Err(NOT_LAST),
        }

        self.result = value;
        self.dependents.push(value);
        Ok(())
    }

    fn narrow_to(&mut self, ty: Type) {
        if self.narrowest.is_none_or(|narrowest| ty.bits() < narrowest.bits()) {
            self.narrowest = Some(ty);
        }
    }

    /// At the return: conversions must come to one truncation and one extension, with steps that need no higher bits.
    fn conclude(self, func: &Function) -> Result<TailCall, &'static str> {
        let Some(ty) = self.narrowest else { return Ok(self.tail) };
        let extension = func.op(self.result);
        let is_extended = matches!(extension, Op::ZExt | Op::SExt) && func.ty(func.operand(self.result, 0)) == ty;
        let works_on_low_bits = match self.tail.accumulation {
            None | Some(Accumulation::Single(Op::And | Op::Or | Op::Xor)) => true,
            Some(Accumulation::Linear) => ty != Type::I1,
            Some(Accumulation::Single(_)) => false,
        };
        // Work in a wider type than the result's ends in a truncation, and so is refused here.
        if !is_extended || !works_on_low_bits {
            return Err("its result is converted");
        }
        Ok(TailCall { narrowing: Some(Narrowing { ty, extension }), ..self.tail })
    }

    fn accumulate(&mut self, func: &Function, step: Step) -> Result<(), &'static str> {
        let accumulation = Accumulation::of(func, step.op).ok_or(NOT_LAST)?;
        if *self.tail.accumulation.get_or_insert(accumulation) != accumulation {
            return Err("the operations on its result cannot be regrouped");
        }
        self.tail.steps.push(step);
        Ok(())
    }
}
