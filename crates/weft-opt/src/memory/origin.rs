//! Which object a pointer points into.
//!
//! Arithmetic never leads out of an object, so the answer is at the root of a chain of `ptr_add`s.
//! A block parameter has the object that all its arguments agree on, found in a few optimistic rounds.

use crate::summary::Summaries;
use cranelift_entity::EntityRef;
use weft_ir::{Attributes, Function, Op, Slot, Symbol, Type, Value};

const LONGEST_CHAIN: usize = 16;
const MOST_ROUNDS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Slot(Slot),
    Symbol(Symbol),
    /// What a parameter of the function points into: nothing that the function itself creates.
    Argument(u32),
    /// Made by this `alloca` or allocating call.
    Fresh(Value),
    /// Any object whose address has escaped.
    Escaped,
    /// Any object at all.
    Untraced,
}

impl Object {
    /// Tells debuggers that when this instruction runs, the object is not as the source has it.
    pub fn lag_at(self, func: &mut Function, instruction: Value) {
        match self {
            Object::Symbol(symbol) => func.let_memory_lag(instruction, Some(symbol)),
            // No variable of this function is there.
            Object::Argument(index) if func.signature.by_value.iter().all(|it| it.argument != index) => {}
            _ => func.let_memory_lag(instruction, None),
        }
    }
}

/// The pointer without the constants added to it, and their sum. For a slot or a symbol the pointer
/// returned still includes its own offset, which is counted in the sum as well.
#[inline]
pub fn split_address(func: &Function, mut pointer: Value) -> (Value, i64) {
    let mut offset = 0_i64;
    for _ in 0..LONGEST_CHAIN {
        let own = match func.op(pointer) {
            Op::PtrAdd => {
                let (base, step) = func.operand_pair(pointer);
                let Some(step) = func.as_i64(step) else { break };
                (pointer, offset) = (base, offset.wrapping_add(step));
                continue;
            }
            Op::Address => func.as_address(pointer).map(|it| it.1),
            Op::SlotAddress => func.as_slot_address(pointer).map(|it| it.1),
            _ => None,
        };
        return (pointer, offset.wrapping_add(own.unwrap_or(0)));
    }
    (pointer, offset)
}

pub struct Origins<'a> {
    summaries: &'a Summaries,
    /// By value; the place of a pointer parameter's entry in `objects`.
    indices: Vec<u32>,
    /// None while nothing has been seen to flow in.
    objects: Vec<Option<Object>>,
}

impl<'a> Origins<'a> {
    pub fn new(func: &Function, summaries: &'a Summaries) -> Self {
        let joins = func.blocks().skip(1).flat_map(|block| func.parameters(block));
        let parameters: Vec<Value> = joins.copied().filter(|&it| func.ty(it) == Type::PTR).collect();
        let mut indices = vec![u32::MAX; if parameters.is_empty() { 0 } else { func.value_count() }];
        parameters.iter().enumerate().for_each(|(index, parameter)| indices[parameter.index()] = index as u32);
        let mut origins = Origins { summaries, indices, objects: vec![None; parameters.len()] };
        if (0..MOST_ROUNDS).all(|_| origins.spread(func, &parameters)) {
            origins.objects.fill(Some(Object::Escaped));
        }
        origins
    }

    /// Returns whether anything changed.
    fn spread(&mut self, func: &Function, parameters: &[Value]) -> bool {
        let mut changed = false;
        for (index, &parameter) in parameters.iter().enumerate() {
            let mut joined = self.objects[index];
            for &edge in func.block_of(parameter).map_or(&[][..], |block| func.incoming(block)) {
                if joined == Some(Object::Escaped) {
                    break;
                }
                joined = match (joined, self.trace(func, func.argument_for(edge, parameter))) {
                    (known, None) => known,
                    // Each run of an allocation makes another object, so one cannot be named across a join.
                    (_, Some(Object::Untraced | Object::Fresh(_))) => Some(Object::Escaped),
                    (known, arriving) if known.is_none() || known == arriving => arriving,
                    _ => Some(Object::Escaped),
                };
            }
            changed |= std::mem::replace(&mut self.objects[index], joined) != joined;
        }
        changed
    }

    #[inline]
    fn trace(&self, func: &Function, mut pointer: Value) -> Option<Object> {
        for _ in 0..LONGEST_CHAIN {
            return Some(match func.op(pointer) {
                Op::PtrAdd => {
                    pointer = func.operand(pointer, 0);
                    continue;
                }
                Op::SlotAddress => Object::Slot(Slot::from_u32(func.aux(pointer))),
                Op::Address | Op::ThreadAddress => Object::Symbol(Symbol::from_u32(func.aux(pointer))),
                Op::Param if func.block_of(pointer) == Some(func.entry()) => Object::Argument(func.aux(pointer)),
                Op::Param => {
                    match self.indices.get(pointer.index()).and_then(|&index| self.objects.get(index as usize)) {
                        Some(&object) => return object,
                        None => Object::Untraced,
                    }
                }
                Op::Alloca => Object::Fresh(pointer),
                Op::Call if self.summaries.call_has(func, pointer, Attributes::MALLOC) => Object::Fresh(pointer),
                // A selection made since the analysis may hold an address that had not escaped before.
                Op::Forward | Op::Select => Object::Untraced,
                _ => Object::Escaped,
            });
        }
        Some(Object::Untraced)
    }

    #[inline]
    pub fn of(&self, func: &Function, pointer: Value) -> Object {
        self.trace(func, pointer).unwrap_or(Object::Untraced)
    }
}
