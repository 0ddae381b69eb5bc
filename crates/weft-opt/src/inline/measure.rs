//! What a cleaned-up body would cost a caller, and what a caller's arguments would save of that.

use crate::context::Context;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_ir::{Function, Op, Value};

/// What deciding a branch is taken to save.
const DECIDED_BRANCH: u32 = 5;
/// Labels that no jump uses are place markers, of which a function has few.
const MOST_LABELS: usize = 4;
/// What making a call direct is taken to be worth.
const DIRECT_CALL: u32 = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    None,
    /// It can be inlined, but only `always_inline` makes that wise.
    Unwise,
    #[default]
    Impossible,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Savings {
    pub if_constant: u32,
    /// If the argument is the address of a variable, which may then stay in registers.
    pub if_local: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Measure {
    /// Roughly, machine instructions.
    pub size: u32,
    pub frame_bytes: u64,
    pub obstacle: Obstacle,
    pub has_calls: bool,
    /// By parameter.
    pub savings: SmallVec<[Savings; 4]>,
}

pub fn size_of(func: &Function, value: Value) -> u32 {
    use Op::*;
    match func.op(value) {
        Jump | Return | Unreachable | Trunc | PtrToInt | IntToPtr | Project | EndLifetime | Try | EndTry => 0,
        Expect | IsConstant | ObjectSize | Subobject | PackLength => 0,
        // A copy on the stack takes a load and a store for each sixteen bytes, until `memcpy` does it.
        Call => {
            let copied: u32 = func.call_signature(value).by_value.iter().map(|it| it.size.min(256) / 8).sum();
            1 + func.operands(value).len() as u32 + copied
        }
        Asm | MemCopy | MemMove | MemSet => 1 + func.operands(value).len() as u32,
        Switch => 2 + func.cases(value).len() as u32,
        _ => 1,
    }
}

impl Measure {
    /// The function must be compact, so that definitions come before their uses.
    pub fn new(func: &Function, cx: &Context<'_>) -> Measure {
        let parameters = func.parameters(func.entry());
        let mut measure = Measure {
            frame_bytes: func.slots.values().fold(0, |sum: u64, slot| sum.saturating_add(slot.size)),
            obstacle: if func.labels.len() <= MOST_LABELS { Obstacle::None } else { Obstacle::Impossible },
            savings: parameters.iter().map(|_| Savings::default()).collect(),
            ..Measure::default()
        };
        // By value: the parameter that it is computed from, with constants only.
        let mut sources: Vec<Option<u16>> = vec![None; func.value_count()];
        parameters.iter().zip(0..u16::MAX).for_each(|(parameter, index)| sources[parameter.index()] = Some(index));
        for value in func.all_instructions() {
            measure.size += size_of(func, value);
            measure.obstacle = measure.obstacle.max(obstacle(func, cx, value));
            measure.has_calls |= func.op(value) == Op::Call;
            let mut variables = func.operands(value).filter(|&operand| !func.is_constant(operand));
            let Some(first) = variables.next() else { continue };
            let Some(source) = sources[first.index()] else { continue };
            let savings = &mut measure.savings[usize::from(source)];
            match func.op(value) {
                op if (op.is_arithmetic() || op == Op::IsConstant) && variables.next().is_none() => {
                    sources[value.index()] = Some(source);
                    savings.if_constant += size_of(func, value);
                }
                Op::Branch | Op::Switch => savings.if_constant += size_of(func, value) * DECIDED_BRANCH,
                Op::Call if first == func.operand(value, 0) => savings.if_constant += DIRECT_CALL,
                Op::Load | Op::Store if first == func.operand(value, 0) => savings.if_local += 1,
                _ => {}
            }
        }
        measure
    }
}

fn obstacle(func: &Function, cx: &Context<'_>, value: Value) -> Obstacle {
    match func.op(value) {
        Op::VaStart | Op::IndirectJump | Op::SetJump => Obstacle::Impossible,
        Op::Call if cx.symbols.returns_twice(func, value) => Obstacle::Impossible,
        Op::Alloca | Op::FrameAddress | Op::ReturnAddress => Obstacle::Unwise,
        _ => Obstacle::None,
    }
}
