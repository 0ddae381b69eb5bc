//! The time that a function would save if one of its parameters were a constant.
//!
//! Only what repeats counts: a test, a division or an indirect call in a loop or in a function that calls itself, and
//! what the callees that are handed the parameter would save in turn.

use super::policy::{find_obstacle, is_candidate, tied_to_their_names};
use crate::context::Session;
use crate::cost;
use crate::inline::agrees;
use crate::limits::inline::CALL_GROWTH;
use crate::limits::specialize as limits;
use cranelift_entity::EntityRef;
use std::rc::Rc;
use weft_ir::{Function, Module, Op, Symbol, Value};

/// In cycles for each call of the function.
#[derive(Clone, Copy, Default)]
pub struct Savings {
    pub if_number: f32,
    pub if_callback: f32,
}

/// Of a function that may be copied, and gains by some constant.
pub struct Benefit {
    /// By parameter.
    pub savings: Vec<Savings>,
    /// The cycles of one call.
    pub time: f32,
    /// The cycles that a copy loses: a helper that had one caller has two, and is no longer inlined.
    pub loss: f32,
    pub size: u32,
    /// How many of the calls of it are in itself.
    pub own_calls: u32,
    /// Some of the savings are a callee's.
    pub hands_on: bool,
}

/// An instruction that gains if a parameter is constant.
struct Gain {
    parameter: usize,
    instruction: Value,
    savings: Savings,
    /// The time of the callee in which the gain lies, if it does.
    callee_time: Option<f32>,
}

#[derive(Clone, Default)]
enum Entry {
    #[default]
    Unasked,
    /// Also while the function is being estimated, which ends a cycle of calls.
    Nothing,
    Known(Rc<Benefit>),
}

/// Estimates each function at most once, when it is first asked about. It knows of no copy.
pub struct Benefits {
    /// By symbol, as are the others: the place of its body in the module.
    bodies: Vec<Option<usize>>,
    entries: Vec<Entry>,
    call_counts: Vec<u32>,
}

impl Benefits {
    pub fn new(module: &Module, call_counts: Vec<u32>) -> Benefits {
        let mut bodies = vec![None; module.symbols.count()];
        for (index, func) in module.functions.iter().enumerate() {
            bodies[func.symbol.index()] = Some(index);
        }

        let mut entries = vec![Entry::Unasked; bodies.len()];
        for symbol in tied_to_their_names(module) {
            entries[symbol.index()] = Entry::Nothing;
        }
        Benefits { bodies, entries, call_counts }
    }

    pub fn body<'m>(&self, module: &'m Module, symbol: Symbol) -> Option<&'m Function> {
        let index = (*self.bodies.get(symbol.index())?)?;
        Some(&module.functions[index])
    }

    pub fn of(&mut self, session: &Session, module: &Module, symbol: Symbol) -> Option<Rc<Benefit>> {
        self.at_depth(session, module, symbol, 0)
    }

    fn at_depth(&mut self, session: &Session, module: &Module, symbol: Symbol, depth: u32) -> Option<Rc<Benefit>> {
        let func = self.body(module, symbol)?;
        match &self.entries[symbol.index()] {
            Entry::Known(benefit) => return Some(Rc::clone(benefit)),
            Entry::Unasked if depth < limits::HANDING_DEPTH => {}
            Entry::Unasked | Entry::Nothing => return None,
        }

        self.entries[symbol.index()] = Entry::Nothing;
        if !is_candidate(session, &module.symbols, func) {
            return None;
        }
        let own_calls = self.own_calls(func);
        let mut gains = self.find_gains(session, module, func, !own_calls.is_empty(), depth);
        // A parameter that changes from level to level would ask for a copy at each.
        gains.retain(|gain| own_calls.iter().all(|&call| passes_round(func, call, gain.parameter)));
        if gains.is_empty() || find_obstacle(&module.symbols, func).is_some() {
            return None;
        }

        let benefit = Rc::new(self.weigh(session, module, func, &gains, own_calls.len() as u32));
        self.entries[symbol.index()] = Entry::Known(Rc::clone(&benefit));
        Some(benefit)
    }

    fn own_calls(&self, func: &Function) -> Vec<Value> {
        let names_itself = |constant| func.as_address(constant).is_some_and(|(symbol, _)| symbol == func.symbol);
        if !func.constants().any(names_itself) {
            return Vec::new();
        }
        func.instructions_with(Op::Call).filter(|&call| func.callee(call) == Some(func.symbol)).collect()
    }

    /// The function must be compact, so that definitions come before their uses, and only a cycle leads backward.
    fn find_gains(
        &mut self,
        session: &Session,
        module: &Module,
        func: &Function,
        is_recursive: bool,
        depth: u32,
    ) -> Vec<Gain> {
        // By value: the number of the parameter that it is computed from, with constants only.
        let mut sources: Vec<Option<u16>> = vec![None; func.value_count()];
        for (parameter, number) in func.parameters(func.entry()).iter().zip(0..u16::MAX) {
            sources[parameter.index()] = Some(number);
        }

        let mut gains = Vec::new();
        // The last block that leads back to one seen so far.
        let mut cycle_end = None;
        for block in func.blocks() {
            cycle_end = cycle_end.max(func.incoming(block).iter().map(|&edge| func.source(edge)).max());
            let repeats = is_recursive || cycle_end >= Some(block);

            for instruction in func.instructions(block) {
                if func.op(instruction) == Op::Call {
                    self.find_callee_gains(session, module, func, instruction, depth, &mut gains);
                }
                if let Some((parameter, savings)) = follow_parameters(func, instruction, &mut sources)
                    && repeats
                {
                    gains.push(Gain { parameter, instruction, savings, callee_time: None });
                }
            }
        }
        gains
    }

    /// Adds a gain for each parameter that the call hands on to a function which gains by it.
    fn find_callee_gains(
        &mut self,
        session: &Session,
        module: &Module,
        func: &Function,
        call: Value,
        depth: u32,
        gains: &mut Vec<Gain>,
    ) {
        let Some(callee) = func.callee(call) else { return };
        for (position, argument) in func.operands(call).skip(1).enumerate() {
            if func.op(argument) != Op::Param || func.block_of(argument) != Some(func.entry()) {
                continue;
            }
            let Some(benefit) = self.at_depth(session, module, callee, depth + 1) else { return };
            if !self.body(module, callee).is_some_and(|body| agrees(func, call, body)) {
                return;
            }

            let savings = benefit.savings[position];
            if savings.if_number + savings.if_callback > 0.0 {
                let parameter = func.aux(argument) as usize;
                gains.push(Gain { parameter, instruction: call, savings, callee_time: Some(benefit.time) });
            }
        }
    }

    fn weigh(&self, session: &Session, module: &Module, func: &Function, gains: &[Gain], own_calls: u32) -> Benefit {
        let cx = session.context(&module.symbols);
        let frequencies = cx.analyses.frequencies(func);
        let levels = if own_calls > 0 { limits::RECURSION_FREQUENCY } else { 1.0 };
        let frequency = |value| func.block_of(value).map_or(0.0, |block| levels * frequencies.of(block));

        let mut benefit = Benefit {
            savings: vec![Savings::default(); func.parameters(func.entry()).len()],
            time: 0.0,
            loss: 0.0,
            size: cost::function_size(func),
            own_calls,
            hands_on: false,
        };
        // By value: the time of a callee that is copied along.
        let mut callee_times = vec![None; func.value_count()];
        for gain in gains {
            let savings = &mut benefit.savings[gain.parameter];
            savings.if_number += gain.savings.if_number * frequency(gain.instruction);
            savings.if_callback += gain.savings.if_callback * frequency(gain.instruction);
            if gain.callee_time.is_some() {
                benefit.hands_on = true;
                callee_times[gain.instruction.index()] = gain.callee_time;
            }
        }

        for value in func.all_instructions() {
            let callee_time = callee_times[value.index()];
            benefit.time += frequency(value) * (cost::cycles(func, value) as f32 + callee_time.unwrap_or(0.0));
            if callee_time.is_none() && self.calls_own_helper(module, func, value) {
                benefit.loss += frequency(value) * limits::CALL_CYCLES;
            }
        }
        benefit
    }

    /// Whether this is the only call of a private function that is too large to be inlined twice.
    fn calls_own_helper(&self, module: &Module, func: &Function, value: Value) -> bool {
        if func.op(value) != Op::Call {
            return false;
        }
        let Some(helper) = func.callee(value).and_then(|callee| self.body(module, callee)) else { return false };
        module.symbols[helper.symbol].is_local()
            && helper.symbol != func.symbol
            && self.call_counts[helper.symbol.index()] == 1
            && cost::function_size(helper) > CALL_GROWTH
    }
}

fn passes_round(func: &Function, call: Value, parameter: usize) -> bool {
    func.operands(call).nth(parameter + 1) == Some(func.parameters(func.entry())[parameter])
}

/// Notes in `sources` what the instruction is computed from. Returns the parameter that it gains by, and how much.
///
/// Arithmetic on a parameter alone gains nothing, since it leaves its loop anyway.
fn follow_parameters(func: &Function, value: Value, sources: &mut [Option<u16>]) -> Option<(usize, Savings)> {
    let op = func.op(value);
    let if_number = |cycles| Savings { if_number: cycles, if_callback: 0.0 };
    let (operand, savings) = match op {
        Op::Branch | Op::Switch => (0, if_number(limits::DECIDED_BRANCH_CYCLES)),
        Op::Call => (0, Savings { if_number: 0.0, if_callback: limits::CALL_CYCLES }),
        Op::SDiv | Op::UDiv | Op::SRem | Op::URem => (1, if_number(limits::CONSTANT_DIVISOR_CYCLES)),
        _ => {
            if op.is_arithmetic()
                && let Some(source) = func.operands(value).next().and_then(|first| sources[first.index()])
                && func.operands(value).skip(1).all(|other| func.is_constant(other))
            {
                sources[value.index()] = Some(source);
            }
            return None;
        }
    };
    let parameter = sources[func.operand(value, operand).index()]?;
    Some((parameter.into(), savings))
}
