//! What a cleaned-up body would cost a caller, and what a caller's arguments would save of that.

use crate::copier::{Destination, LabelsInData, Obstacle, obstacle};
use crate::cost;
use crate::immediates::{needs_constant_arguments, open_immediates};
use crate::limits::inline::{DECIDED_BRANCH_SAVINGS_FACTOR, DIRECT_CALL_SAVINGS, TRIVIAL_CALL_GROWTH};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use std::sync::OnceLock;
use weft_ir::{Function, Op, Symbols, Value};

/// The size that a body loses for what one argument is.
#[derive(Clone, Copy, Default)]
struct Savings {
    if_constant: u32,
    /// If the argument is the address of a variable, which may then stay in registers.
    if_local: u32,
}

#[derive(Clone)]
pub struct Estimate {
    /// Of a copy in a caller.
    pub size: u32,
    /// The part of that which training never reached, in a function that ran.
    pub unreached_size: u32,
    pub frame_bytes: u64,
    /// The gravest.
    pub obstacle: Option<Obstacle>,
    pub has_calls: bool,
    /// It cannot be compiled on its own, since an immediate in it waits for a caller's constant.
    pub needs_constants: bool,
    /// By parameter.
    savings: SmallVec<[Savings; 4]>,
    /// Found on demand, since only a caller with other options asks.
    pub computes_with_floats: OnceLock<bool>,
}

impl Estimate {
    /// The function must be compact, so that definitions come before their uses.
    pub fn new(func: &Function, symbols: &Symbols, labels: &LabelsInData) -> Estimate {
        let parameters = func.parameters(func.entry());
        let mut estimate = Estimate {
            size: 0,
            unreached_size: 0,
            frame_bytes: cost::frame_bytes(func),
            obstacle: labels.obstacle(func),
            has_calls: false,
            needs_constants: false,
            savings: parameters.iter().map(|_| Savings::default()).collect(),
            computes_with_floats: OnceLock::new(),
        };

        // By value: the number of the parameter that it is computed from, with constants only.
        let mut sources: Vec<Option<u16>> = vec![None; func.value_count()];
        for (parameter, number) in parameters.iter().zip(0..u16::MAX) {
            sources[parameter.index()] = Some(number);
        }

        let mut has_open_immediate = false;
        for value in func.all_instructions() {
            // A return becomes a jump to the code after the call.
            let size = if func.op(value) == Op::Return { 0 } else { cost::size(func, value) };
            estimate.size += size;
            if let Some(obstacle) = obstacle(func, symbols, value, Destination::Caller) {
                estimate.obstacle = estimate.obstacle.max(Some(obstacle));
            }
            estimate.has_calls |= func.op(value) == Op::Call;
            has_open_immediate |= !open_immediates(func, value).is_empty();
            estimate.note_savings(func, value, size, &mut sources);
        }
        estimate.needs_constants = has_open_immediate && needs_constant_arguments(func);
        estimate
    }

    /// Credits an instruction of this size to the parameter whose argument could make it vanish.
    fn note_savings(&mut self, func: &Function, value: Value, size: u32, sources: &mut [Option<u16>]) {
        let mut variables = func.operands(value).filter(|&operand| !func.is_constant(operand));
        let Some(first) = variables.next() else { return };
        let Some(source) = sources[first.index()] else { return };

        let savings = &mut self.savings[usize::from(source)];
        match func.op(value) {
            op if (op.is_arithmetic() || op == Op::IsConstant) && variables.next().is_none() => {
                sources[value.index()] = Some(source);
                savings.if_constant += size;
            }
            Op::Branch | Op::Switch => savings.if_constant += size * DECIDED_BRANCH_SAVINGS_FACTOR,
            Op::Call if first == func.operand(value, 0) => savings.if_constant += DIRECT_CALL_SAVINGS,
            Op::Load | Op::Store if first == func.operand(value, 0) => savings.if_local += size,
            _ => {}
        }
    }

    /// Whether the call passes the address of a variable, which might stay in registers but for that.
    pub fn frees_variable(&self, caller: &Function, call: Value) -> bool {
        let mut arguments = caller.operands(call).skip(1).zip(&self.savings);
        arguments.any(|(argument, savings)| caller.op(argument) == Op::SlotAddress && savings.if_local > 0)
    }

    /// How much larger a copy of the body in place of this call is expected to make the caller.
    pub fn growth_at(&self, caller: &Function, call: Value) -> u32 {
        let mut saved = 0;
        for (argument, savings) in caller.operands(call).skip(1).zip(&self.savings) {
            saved += match caller.op(argument) {
                Op::SlotAddress => savings.if_local,
                op if op.is_constant() => savings.if_constant,
                _ => 0,
            };
        }

        // The savings are hopes, which are not trusted to remove much more than half of a body.
        let trusted = saved.min(self.size / 2 + TRIVIAL_CALL_GROWTH);
        self.size.saturating_sub(cost::size(caller, call) + trusted)
    }
}
