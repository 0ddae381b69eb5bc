//! Where addresses get out of sight, computed when a pass asks and never stored with the function.

use super::origin::{Object, Origins};
use crate::summary::Summaries;
use cranelift_entity::EntityRef;
use weft_ir::{Block, Function, Op, Symbols, Type, Value};

/// Reports each object whose address an instruction, or one of a terminator's edges, lets out of sight.
#[inline]
pub fn for_each_escape(
    func: &Function,
    origins: &Origins,
    summaries: &Summaries,
    value: Value,
    mut escapes: impl FnMut(Object),
) {
    let mut lose = |operand: Value| {
        if func.ty(operand) == Type::PTR {
            escapes(origins.of(func, summaries, operand));
        }
    };
    match func.op(value) {
        Op::Load | Op::MemCopy | Op::MemMove | Op::MemSet | Op::EndLifetime | Op::Prefetch | Op::ObjectSize => {}
        op if op.is_int_comparison() => {}
        Op::Store => lose(func.operand(value, 1)),
        Op::PtrAdd | Op::Subobject if origins.of(func, summaries, value) != Object::Untraced => {}
        Op::Call => {
            let summary = summaries.of_callee(func, value);
            let mut copied = func.call_signature(value).by_value.iter().peekable();
            for (index, argument) in func.operands(value).skip(1).enumerate() {
                let is_copied = copied.next_if(|it| it.argument as usize == index).is_some();
                if !is_copied && !summary.is_some_and(|summary| summary.borrows(index)) {
                    lose(argument);
                }
            }
        }
        Op::Jump | Op::Branch | Op::Switch | Op::EndTry => {
            for &edge in func.block_of(value).map_or(&[][..], |block| func.outgoing(block)) {
                for (argument, &parameter) in func.arguments(edge).zip(func.parameters(func.target(edge))) {
                    if func.ty(argument) == Type::PTR && origins.of(func, summaries, parameter) == Object::Escaped {
                        lose(argument);
                    }
                }
            }
        }
        _ => func.operands(value).for_each(lose),
    }
}

const NEVER: u32 = u32::MAX;

/// From when on each slot can be reached through pointers of unknown origin.
///
/// Time is an instruction's place in reverse postorder, except that all of a cycle happens at its start.
#[derive(Default, PartialEq, Eq)]
pub(super) struct Escapes {
    slots: Vec<u32>,
    times: Vec<u32>,
    /// Bit `i` is set if parameter `i` escapes at all.
    pub arguments: u32,
}

impl Escapes {
    pub fn new(
        func: &Function,
        symbols: &Symbols,
        origins: &Origins,
        summaries: &Summaries,
        order: &[Block],
    ) -> Escapes {
        let mut indices = vec![0; func.block_count()];
        order.iter().enumerate().for_each(|(index, block)| indices[block.index()] = index as u32 + 1);
        let mut escapes =
            Escapes { slots: vec![NEVER; func.slots.len()], times: vec![NEVER; func.value_count()], arguments: 0 };
        let (mut time, mut cycle_end, mut returns_twice) = (0, 0, false);
        for &block in order {
            let latest_source = func.incoming(block).iter().map(|&edge| indices[func.source(edge).index()]).max();
            cycle_end = cycle_end.max(latest_source.unwrap_or(0));
            for value in func.instructions(block) {
                time += u32::from(indices[block.index()] > cycle_end);
                escapes.times[value.index()] = time;
                returns_twice |= symbols.returns_twice(func, value);
                for_each_escape(func, origins, summaries, value, |object| match object {
                    Object::Slot(slot) => escapes.slots[slot.index()] = escapes.slots[slot.index()].min(time),
                    Object::Argument(index) => escapes.arguments |= 1_u32.unbounded_shl(index),
                    _ => {}
                });
            }
        }
        if returns_twice {
            escapes.slots.fill(0);
        }
        escapes
    }

    pub fn ever(&self, slot: usize) -> bool {
        self.slots.get(slot) != Some(&NEVER)
    }

    /// Whether the slot may have escaped by the time the instruction runs.
    pub fn by(&self, slot: usize, value: Value) -> bool {
        self.ever(slot)
            && self.slots.get(slot).copied().unwrap_or(0) <= self.times.get(value.index()).copied().unwrap_or(NEVER)
    }
}
