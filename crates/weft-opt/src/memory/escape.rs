//! Escape analysis: where the address of a slot or of an argument gets out of sight.
//!
//! ```text
//! call @f()            cannot touch $s
//! store @global, $s    $s escapes
//! call @f()            may touch $s
//! ```

use super::origin::{Object, Origins, is_link};
use crate::summary::Summaries;
use cranelift_entity::EntityRef;
use weft_ir::{Block, Edge, Function, Op, Slot, Symbols, Value};

/// False for the commonest instructions, which use a pointer without keeping it or use none.
#[inline(always)]
fn may_lose_address(func: &Function, value: Value) -> bool {
    match func.op(value) {
        Op::Load => false,
        Op::PtrToInt | Op::Intrinsic => true,
        op => !(op.is_arithmetic() && func.ty(value).is_int()),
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
    escapes_through_operands(func, origins, summaries, value, &mut escapes);

    if func.op(value).is_terminator() {
        let block = func.block_of(value).expect("a terminator in a block");
        for &edge in func.outgoing(block) {
            for &parameter in func.parameters(func.target(edge)) {
                if origins.is_ambiguous(func, parameter)
                    && let Some(object) = passed_object(func, origins, edge, parameter)
                {
                    escapes(object);
                }
            }
        }
    }
}

#[inline(always)]
fn escapes_through_operands(
    func: &Function,
    origins: &Origins,
    summaries: &Summaries,
    value: Value,
    mut escapes: impl FnMut(Object),
) {
    // A link loses its base's object only by making the chain too long.
    let keeps_object =
        || !is_link(func, func.operand(value, 0)) || origins.of(func, summaries, value) != Object::Untraced;

    match func.op(value) {
        Op::Jump | Op::Branch | Op::Switch | Op::EndTry => {}
        Op::MemCopy | Op::MemMove | Op::MemSet | Op::Prefetch | Op::ObjectSize => {}
        Op::BeginLifetime | Op::EndLifetime | Op::Check => {}
        Op::EffectIntrinsic if !func.intrinsic_effect(value).is_unbounded() => {}
        Op::PtrAdd | Op::Subobject if keeps_object() => {}
        Op::Store => {
            if let Some(object) = origins.private_object(func, func.operand(value, 1)) {
                escapes(object);
            }
        }
        Op::Call => {
            for (position, operand) in func.operands(value).enumerate() {
                // The first operand is the callee.
                if let Some(object) = origins.private_object(func, operand)
                    && position > 0
                    && may_keep_argument(func, summaries, value, position - 1)
                {
                    escapes(object);
                }
            }
        }
        _ => {
            for operand in func.operands(value) {
                if let Some(object) = origins.private_object(func, operand) {
                    escapes(object);
                }
            }
        }
    }
}

/// The private object whose address the edge passes to the parameter.
#[inline(always)]
fn passed_object(func: &Function, origins: &Origins, edge: Edge, parameter: Value) -> Option<Object> {
    origins.private_object(func, func.argument_for(edge, parameter))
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
            // A block's only way in cannot lead back.
            if func.incoming(block).len() > 1 {
                for &edge in func.incoming(block) {
                    cycle_end = cycle_end.max(positions[func.source(edge).index()]);
                }
            }
            let tick = if position > cycle_end { 1 } else { 0 };

            for value in func.instructions(block) {
                if !may_lose_address(func, value) {
                    continue;
                }
                time += tick;
                escapes.times[value.index()] = time;
                escapes_through_operands(func, origins, summaries, value, |object| escapes.note(object, time));

                // Control may come back here from anywhere, with the addresses that it has seen since.
                if symbols.returns_twice(func, value) {
                    escapes.slots.clear();
                }
            }
        }

        for block in origins.joining_blocks() {
            escapes.note_arguments(func, origins, block);
        }
        escapes
    }

    /// Notes what escapes on the edges into a block, at the times of their terminators.
    fn note_arguments(&mut self, func: &Function, origins: &Origins, block: Block) {
        for &parameter in func.parameters(block) {
            if !origins.is_ambiguous(func, parameter) {
                continue;
            }
            for &edge in func.incoming(block) {
                let Some(object) = passed_object(func, origins, edge, parameter) else { continue };
                let time = self.times[func.end_of(func.source(edge)).index()];
                let is_reachable = time != NEVER;
                if is_reachable {
                    self.note(object, time);
                }
            }
        }
    }

    #[inline]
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
