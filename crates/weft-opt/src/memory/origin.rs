//! Points-to analysis: which object a pointer points into.
//!
//! Arithmetic never leads out of an object, so the answer is at the root of a chain of `ptr_add`s.
//! A block parameter has the object that all its arguments agree on, found in a few optimistic sweeps.

use crate::limits::memory::{ORIGIN_SWEEPS, POINTER_CHAIN_LENGTH};
use crate::summary::Summaries;
use cranelift_entity::EntityRef;
use weft_ir::{Attributes, Block, Function, Op, Slot, Symbol, Type, Value};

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
            Object::Argument(index) if func.signature.by_value.iter().all(|copied| copied.argument != index) => {}
            _ => func.let_memory_lag(instruction, None),
        }
    }
}

/// The pointer without the constants added to it, and their sum. For a slot or a symbol the pointer
/// returned still includes its own offset, which is counted in the sum as well.
#[inline]
pub fn split_address(func: &Function, mut pointer: Value) -> (Value, i64) {
    let mut offset = 0_i64;
    for _ in 0..POINTER_CHAIN_LENGTH {
        if func.op(pointer) != Op::PtrAdd {
            return (pointer, offset.wrapping_add(own_offset(func, pointer)));
        }
        let (base, step) = func.operand_pair(pointer);
        let Some(step) = func.as_i64(step) else { break };
        pointer = base;
        offset = offset.wrapping_add(step);
    }
    (pointer, offset)
}

/// How far into its symbol or its slot a constant address is. Zero for any other pointer.
#[inline]
fn own_offset(func: &Function, pointer: Value) -> i64 {
    match (func.as_address(pointer), func.as_slot_address(pointer)) {
        (Some((_, offset)), _) | (_, Some((_, offset))) => offset,
        _ => 0,
    }
}

/// The number of a block parameter that is a pointer.
type Join = u32;

const NO_JOIN: Join = Join::MAX;

#[derive(Default, PartialEq, Eq)]
pub struct Origins {
    /// By value. Empty if no join has a pointer.
    joins: Vec<Join>,
    /// By join. None while nothing has been seen to flow in.
    objects: Vec<Option<Object>>,
    /// The blocks that have a pointer parameter, each with the number of its first.
    blocks: Vec<(Block, Join)>,
}

/// Where a chain of `ptr_add`s begins.
enum Root {
    Object(Object),
    Join(Join),
}

/// One parameter is passed to another.
struct Flow {
    from: Join,
    to: Join,
}

/// Whether the instruction points into the same object as its first operand.
#[inline(always)]
pub fn is_link(func: &Function, pointer: Value) -> bool {
    matches!(func.op(pointer), Op::PtrAdd | Op::Subobject)
}

/// None if the chain is too long to follow.
#[inline(always)]
fn start_of_chain(func: &Function, mut pointer: Value) -> Option<Value> {
    let mut links = 0;
    while is_link(func, pointer) {
        pointer = func.operand(pointer, 0);
        links += 1;
        if links == POINTER_CHAIN_LENGTH {
            return None;
        }
    }
    Some(pointer)
}

impl Origins {
    pub fn new(func: &Function, summaries: &Summaries) -> Self {
        let mut origins = Origins::default();
        let blocks = origins.number_joins(func);
        let flows = origins.take_arguments(func, summaries, &blocks);
        origins.propagate(flows);
        Origins { blocks, ..origins }
    }

    /// Returns the blocks that have a pointer parameter, each with the number of its first.
    fn number_joins(&mut self, func: &Function) -> Vec<(Block, Join)> {
        let mut blocks = Vec::new();
        let mut count = 0;
        for block in (1..func.block_count()).map(Block::new) {
            let first = count;
            for &parameter in func.parameters(block) {
                if func.ty(parameter) != Type::PTR {
                    continue;
                }
                if count == 0 {
                    self.joins = vec![NO_JOIN; func.value_count()];
                }
                self.joins[parameter.index()] = count;
                count += 1;
            }
            if count != first {
                blocks.push((block, first));
            }
        }
        self.objects = vec![None; count as usize];
        blocks
    }

    /// Lets the known objects flow in, and returns what flows between the parameters themselves.
    fn take_arguments(&mut self, func: &Function, summaries: &Summaries, blocks: &[(Block, Join)]) -> Vec<Flow> {
        let mut flows = Vec::with_capacity(self.objects.len());
        for &(block, first) in blocks {
            for &edge in func.incoming(block) {
                let mut to = first;
                for argument in func.arguments(edge) {
                    if func.ty(argument) != Type::PTR {
                        continue;
                    }
                    if !self.is_escaped(to) {
                        match self.trace(func, summaries, argument) {
                            Root::Object(object) => _ = self.unite(to, object),
                            Root::Join(from) => flows.push(Flow { from, to }),
                        }
                    }
                    to += 1;
                }
            }
        }
        flows
    }

    /// Sweeps until nothing changes, or else gives up on every parameter.
    fn propagate(&mut self, mut flows: Vec<Flow>) {
        for _ in 0..ORIGIN_SWEEPS {
            let mut has_news = false;
            flows.retain(|&Flow { from, to }| {
                if let Some(arriving) = self.objects[from as usize] {
                    has_news |= self.unite(to, arriving);
                }
                !self.is_escaped(to)
            });
            if !has_news {
                return;
            }
        }
        self.objects.fill(Some(Object::Escaped));
    }

    #[inline]
    fn is_escaped(&self, join: Join) -> bool {
        matches!(self.objects[join as usize], Some(Object::Escaped))
    }

    /// Lets one more object flow into a parameter. Returns whether that is news.
    #[inline]
    fn unite(&mut self, join: Join, arriving: Object) -> bool {
        let known = &mut self.objects[join as usize];
        let united = match arriving {
            // Each run of an allocation makes another object, so one cannot be named across a join.
            Object::Untraced | Object::Fresh(_) => Object::Escaped,
            _ if known.is_none_or(|known| known == arriving) => arriving,
            _ => Object::Escaped,
        };
        known.replace(united) != Some(united)
    }

    #[inline(always)]
    fn trace(&self, func: &Function, summaries: &Summaries, pointer: Value) -> Root {
        let Some(pointer) = start_of_chain(func, pointer) else { return Root::Object(Object::Untraced) };
        Root::Object(match func.op(pointer) {
            Op::SlotAddress => Object::Slot(Slot::from_u32(func.aux(pointer))),
            Op::Address | Op::ThreadAddress => Object::Symbol(Symbol::from_u32(func.aux(pointer))),
            Op::Param if func.block_of(pointer) == Some(func.entry()) => Object::Argument(func.aux(pointer)),
            Op::Param => match self.joins.get(pointer.index()) {
                None | Some(&NO_JOIN) => Object::Untraced,
                Some(&join) => return Root::Join(join),
            },
            Op::Alloca => Object::Fresh(pointer),
            Op::Call if summaries.call_has(func, pointer, Attributes::MALLOC) => Object::Fresh(pointer),
            // A selection made since the analysis may hold an address that had not escaped before.
            Op::Forward | Op::Select => Object::Untraced,
            _ => Object::Escaped,
        })
    }

    /// The slot or the argument that a value of any type points into. Any other object is within everybody's reach.
    #[inline(always)]
    pub fn private_object(&self, func: &Function, value: Value) -> Option<Object> {
        if func.ty(value) != Type::PTR {
            return None;
        }
        let start = start_of_chain(func, value)?;
        match func.op(start) {
            Op::SlotAddress => Some(Object::Slot(Slot::from_u32(func.aux(start)))),
            Op::Param if func.block_of(start) == Some(func.entry()) => Some(Object::Argument(func.aux(start))),
            Op::Param => self.of_join(start).filter(|object| matches!(object, Object::Slot(_) | Object::Argument(_))),
            _ => None,
        }
    }

    /// Whether a block's parameter may point into several objects, and so no longer tells which.
    #[inline]
    pub fn is_ambiguous(&self, func: &Function, parameter: Value) -> bool {
        matches!(self.of_join(parameter), Some(Object::Escaped)) && func.op(parameter) == Op::Param
    }

    #[inline(always)]
    fn of_join(&self, parameter: Value) -> Option<Object> {
        let &join = self.joins.get(parameter.index())?;
        *self.objects.get(join as usize)?
    }

    /// Those with a parameter that is a pointer, apart from the entry.
    pub fn joining_blocks(&self) -> impl Iterator<Item = Block> {
        self.blocks.iter().map(|&(block, _)| block)
    }

    #[inline(always)]
    pub fn of(&self, func: &Function, summaries: &Summaries, pointer: Value) -> Object {
        match self.trace(func, summaries, pointer) {
            Root::Object(object) => object,
            Root::Join(join) => self.objects[join as usize].unwrap_or(Object::Untraced),
        }
    }
}
