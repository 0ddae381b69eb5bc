//! Escape analysis: where the address of a slot or of an argument gets out of sight.
//!
//! ```text
//! call @f()            cannot touch $s
//! store @global, $s    $s escapes
//! call @f()            may touch $s
//! ```

use super::origin::{Object, Origins};
use crate::summary::Summaries;
use cranelift_entity::EntityRef;
use weft_ir::{Block, Function, Op, Slot, Symbols, Type, Value};

/// False for the commonest instructions, which use a pointer without keeping it or use none.
#[inline(always)]
fn may_lose_address(func: &Function, value: Value) -> bool {
    match func.op(value) {
        Op::Load => false,
        Op::PtrToInt => true,
        op => !(op.is_arithmetic() && op.arity().is_some() && func.ty(value).is_int()),
    }
}

/// Reports each slot and each argument whose address an instruction, or one of a terminator's edges, lets out of sight.
#[inline(always)]
pub fn for_each_escape(
    func: &Function,
    origins: &Origins,
    summaries: &Summaries,
    value: Value,
    mut escapes: impl FnMut(Object),
) {
    if !may_lose_address(func, value) {
        return;
    }
    let object_of = |pointer| origins.of(func, summaries, pointer);

    match func.op(value) {
        Op::MemCopy | Op::MemMove | Op::MemSet | Op::EndLifetime | Op::Prefetch | Op::ObjectSize => {}
        Op::BeginLifetime => {}
        Op::Check => {}
        Op::EffectIntrinsic if !func.intrinsic_effect(value).is_unbounded() => {}
        Op::PtrAdd | Op::Subobject if object_of(value) != Object::Untraced => {}
        Op::Store => {
            let (_, stored) = func.operand_pair(value);
            if let Some(object) = private_object(func, origins, summaries, stored) {
                escapes(object);
            }
        }
        Op::Call => {
            for (index, argument) in func.operands(value).skip(1).enumerate() {
                if let Some(object) = private_object(func, origins, summaries, argument)
                    && may_keep_argument(func, summaries, value, index)
                {
                    escapes(object);
                }
            }
        }
        Op::Jump | Op::Branch | Op::Switch | Op::EndTry => {
            let block = func.block_of(value).expect("a terminator in a block");
            for &edge in func.outgoing(block) {
                for (index, argument) in func.arguments(edge).enumerate() {
                    // A parameter that may point into several objects no longer tells which.
                    if let Some(object) = private_object(func, origins, summaries, argument)
                        && object_of(func.parameters(func.target(edge))[index]) == Object::Escaped
                    {
                        escapes(object);
                    }
                }
            }
        }
        _ => {
            for operand in func.operands(value) {
                if let Some(object) = private_object(func, origins, summaries, operand) {
                    escapes(object);
                }
            }
        }
    }
}

/// The slot or the argument that a value points into. Any other object is within everybody's reach anyway.
#[inline(always)]
fn private_object(func: &Function, origins: &Origins, summaries: &Summaries, value: Value) -> Option<Object> {
    if func.ty(value) != Type::PTR {
        return None;
    }
    let object = origins.of(func, summaries, value);
    matches!(object, Object::Slot(_) | Object::Argument(_)).then_some(object)
}

fn may_keep_argument(func: &Function, summaries: &Summaries, call: Value, index: usize) -> bool {
    let by_value = &func.call_signature(call).by_value;
    let is_copied = by_value.binary_search_by_key(&index, |copied| copied.argument as usize).is_ok();
    !is_copied && !summaries.of_callee(func, call).is_some_and(|summary| summary.borrows(index))
}

/// An instruction's place in reverse postorder, except that all of a cycle happens at its start.
type Time = u32;

const NEVER: Time = Time::MAX;

/// From when on each slot can be reached through pointers of unknown origin. By default, every slot always can.
#[derive(Default, PartialEq, Eq)]
pub(super) struct Escapes {
    /// By slot: when its address first escapes.
    slots: Vec<Time>,
    /// By value, for those that may write memory. Any other is taken to run last.
    times: Vec<Time>,
    /// Bit `i` is set if parameter `i` escapes at all.
    arguments: u32,
}

impl Escapes {
    pub fn new(
        func: &Function,
        symbols: &Symbols,
        origins: &Origins,
        summaries: &Summaries,
        order: &[Block],
    ) -> Escapes {
        // From 1, so that an unreachable block comes before all.
        let mut positions = vec![0; func.block_count()];
        for (&block, position) in order.iter().zip(1_u32..) {
            positions[block.index()] = position;
        }

        let mut escapes =
            Escapes { slots: vec![NEVER; func.slots.len()], times: vec![NEVER; func.value_count()], arguments: 0 };
        let mut time = 0;
        // The position of the last block that leads back to one seen so far.
        let mut cycle_end = 0;
        for (&block, position) in order.iter().zip(1_u32..) {
            for &edge in func.incoming(block) {
                cycle_end = cycle_end.max(positions[func.source(edge).index()]);
            }
            let tick = if position > cycle_end { 1 } else { 0 };

            for value in func.instructions(block) {
                if !may_lose_address(func, value) {
                    continue;
                }
                time += tick;
                escapes.times[value.index()] = time;
                for_each_escape(func, origins, summaries, value, |object| escapes.note(object, time));

                // Control may come back here from anywhere, with the addresses that it has seen since.
                if symbols.returns_twice(func, value) {
                    escapes.slots.clear();
                }
            }
        }
        escapes
    }

    fn note(&mut self, object: Object, time: Time) {
        match object {
            Object::Slot(slot) => {
                if let Some(first) = self.slots.get_mut(slot.index()) {
                    *first = time.min(*first);
                }
            }
            Object::Argument(index) => self.arguments |= 1_u32.unbounded_shl(index),
            _ => {}
        }
    }

    /// A slot that is not listed has escaped from the start.
    fn first_time(&self, slot: Slot) -> Time {
        self.slots.get(slot.index()).copied().unwrap_or(0)
    }

    pub fn ever(&self, slot: Slot) -> bool {
        self.first_time(slot) != NEVER
    }

    /// Whether the slot may have escaped by the time the instruction runs.
    pub fn by(&self, slot: Slot, value: Value) -> bool {
        self.ever(slot) && self.first_time(slot) <= self.times.get(value.index()).copied().unwrap_or(NEVER)
    }

    pub fn has_argument(&self, index: u32) -> bool {
        self.arguments.unbounded_shr(index) & 1 != 0
    }
}
