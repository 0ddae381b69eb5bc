//! Which object a pointer points into.
//!
//! Arithmetic never leads out of an object, so the answer is at the root of a chain of `ptr_add`s.
//! A block parameter has the object that all its arguments agree on, found in a few optimistic rounds.

use crate::summary::Summaries;
use cranelift_entity::EntityRef;
use weft_ir::{Attributes, Function, Op, Slot, Symbol, Type, Value};

const LONGEST_CHAIN: usize = 16;
const MOST_ROUNDS: usize = 6;
const NONE: u32 = u32::MAX;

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

#[derive(PartialEq, Eq)]
pub struct Origins {
    /// By value; the place of a pointer parameter's entry in `objects`.
    indices: Vec<u32>,
    /// None while nothing has been seen to flow in.
    objects: Vec<Option<Object>>,
}

/// Where a chain of `ptr_add`s begins.
enum Root {
    Object(Object),
    /// An index into [`Origins::objects`].
    Join(u32),
}

/// Lets one more object flow into a parameter. Returns whether that is news.
#[inline]
fn unite(known: &mut Option<Object>, arriving: Object) -> bool {
    let united = match arriving {
        // Each run of an allocation makes another object, so one cannot be named across a join.
        Object::Untraced | Object::Fresh(_) => Object::Escaped,
        _ if known.is_none_or(|known| known == arriving) => arriving,
        _ => Object::Escaped,
    };
    known.replace(united) != Some(united)
}

impl Origins {
    pub fn new(func: &Function, summaries: &Summaries) -> Self {
        let mut origins = Origins { indices: Vec::new(), objects: Vec::new() };
        let firsts = origins.number_parameters(func);
        let mut links = origins.take_arguments(func, summaries, &firsts);
        let objects = &mut origins.objects;
        let mut spread = |_| {
            let mut changed = false;
            links.retain(|&(from, to)| {
                changed |= objects[from as usize].is_some_and(|arriving| unite(&mut objects[to as usize], arriving));
                objects[to as usize] != Some(Object::Escaped)
            });
            changed
        };
        if (0..MOST_ROUNDS).all(&mut spread) {
            origins.objects.fill(Some(Object::Escaped));
        }
        origins
    }

    /// Returns, by block, the index of its first pointer parameter. Empty if no join has one.
    fn number_parameters(&mut self, func: &Function) -> Vec<u32> {
        let (mut firsts, mut count) = (Vec::new(), 0);
        for block in func.blocks().skip(1) {
            for &parameter in func.parameters(block).iter().filter(|&&it| func.ty(it) == Type::PTR) {
                if count == 0 {
                    (firsts, self.indices) = (vec![NONE; func.block_count()], vec![NONE; func.value_count()]);
                }
                firsts[block.index()] = firsts[block.index()].min(count);
                self.indices[parameter.index()] = count;
                count += 1;
            }
        }
        self.objects = vec![None; count as usize];
        firsts
    }

    /// Lets the known objects flow in, and returns the pairs of parameters of which one is passed to the other. Going
    /// by the edges' sources reads the function in the order in which it is stored.
    fn take_arguments(&mut self, func: &Function, summaries: &Summaries, firsts: &[u32]) -> Vec<(u32, u32)> {
        let mut links = Vec::with_capacity(self.objects.len());
        for &edge in func.blocks().take(firsts.len()).flat_map(|block| func.outgoing(block)) {
            let first = firsts[func.target(edge).index()];
            if first == NONE {
                continue;
            }
            for (argument, to) in func.arguments(edge).filter(|&it| func.ty(it) == Type::PTR).zip(first..) {
                match self.trace(func, summaries, argument) {
                    Root::Object(object) => _ = unite(&mut self.objects[to as usize], object),
                    Root::Join(from) => links.push((from, to)),
                }
            }
        }
        links
    }

    #[inline(always)]
    fn trace(&self, func: &Function, summaries: &Summaries, mut pointer: Value) -> Root {
        for _ in 0..LONGEST_CHAIN {
            return Root::Object(match func.op(pointer) {
                Op::PtrAdd | Op::Subobject => {
                    pointer = func.operand(pointer, 0);
                    continue;
                }
                Op::SlotAddress => Object::Slot(Slot::from_u32(func.aux(pointer))),
                Op::Address | Op::ThreadAddress => Object::Symbol(Symbol::from_u32(func.aux(pointer))),
                Op::Param if func.block_of(pointer) == Some(func.entry()) => Object::Argument(func.aux(pointer)),
                Op::Param => match self.indices.get(pointer.index()) {
                    None | Some(&NONE) => Object::Untraced,
                    Some(&index) => return Root::Join(index),
                },
                Op::Alloca => Object::Fresh(pointer),
                Op::Call if summaries.call_has(func, pointer, Attributes::MALLOC) => Object::Fresh(pointer),
                // A selection made since the analysis may hold an address that had not escaped before.
                Op::Forward | Op::Select => Object::Untraced,
                _ => Object::Escaped,
            });
        }
        Root::Object(Object::Untraced)
    }

    #[inline]
    pub fn of(&self, func: &Function, summaries: &Summaries, pointer: Value) -> Object {
        match self.trace(func, summaries, pointer) {
            Root::Object(object) => object,
            Root::Join(index) => self.objects[index as usize].unwrap_or(Object::Untraced),
        }
    }
}
