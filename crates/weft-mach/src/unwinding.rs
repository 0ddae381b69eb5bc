//! What makes a block's second edge work when the unwinder takes it. See [`Exit::Unwind`].
//!
//! The unwinder restores the callee-saved registers and the stack pointer, puts the exception in a register, and jumps
//! to a *landing pad*. For a call that is much like a return, so allocation needs to know nothing: the pad stores the
//! exception, and then repeats whatever follows the call in its block, the allocator's moves included.
//!
//! ```text
//! block:  call f                  block:  call f
//!         r3 = r0                         r3 = r0
//!         to next, or cleanup             jump next
//!                                 pad:    store the exception
//!                                         r3 = r0
//!                                         jump cleanup
//! ```
//!
//! A fault can strike anywhere in its block, where any register may be in use. So no value reaches its handler in one.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use weft_base::Loc;

use crate::flow;
use crate::mir::{Block, Cause, Code, Exit, Function, Inst, Mem, Opcode, Operand, Reg, RegSet, Target};

/// If this is the call that its block's second edge belongs to: how many results it leaves outside registers.
pub(crate) fn hidden_results(code: &Code, inst: Inst) -> Option<u8> {
    match code.operands(inst).last() {
        Some(&Operand::Unwinds { hidden_results }) => Some(hidden_results),
        _ => None,
    }
}

/// Before allocation: makes the handlers of faults expect nothing in registers.
pub(crate) fn prepare_for_faults(func: &mut Function, target: &dyn Target) {
    let can_fault = |&block: &Block| func.blocks[block].exit == Exit::Unwind(Cause::Fault);
    let faulting: Vec<Block> = func.blocks.keys().filter(can_fault).collect();
    if faulting.is_empty() {
        return;
    }

    let handlers: Vec<Block> = faulting.iter().map(|&block| func.blocks[block].edges[1].to).collect();
    let all = target.conventions().order.iter().fold(RegSet::EMPTY, |all, order| all | RegSet::of(order));
    // What a handler needs must be in memory before the first instruction that can fault. Most need nothing.
    let emptied = if handlers_may_need_values(func, &handlers) { all } else { RegSet::EMPTY };
    for block in faulting {
        begin_with_clobbers(func, block, emptied);
    }
    for handler in handlers {
        begin_with_clobbers(func, handler, all);
    }
}

fn begin_with_clobbers(func: &mut Function, block: Block, clobbers: RegSet) {
    let old = func.blocks[block].insts.clone();
    let start = func.code.position();
    func.code.loc = Loc::NONE;
    func.code.push(Opcode::BIND, &[Operand::Clobbers(clobbers)]);
    func.code.insts.extend_from_within(old.start as usize..old.end as usize);
    func.blocks[block].insts = start..func.code.position();
}

/// Whether any value is named both in a block that a handler leads to and in another block.
fn handlers_may_need_values(func: &Function, handlers: &[Block]) -> bool {
    let mut follows_handler = vec![false; func.blocks.len()];
    let mut pending = handlers.to_vec();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut follows_handler[block.index()], true) {
            pending.extend(func.blocks[block].edges.iter().map(|edge| edge.to));
        }
    }

    let mut last_named_in: Vec<Option<Block>> = vec![None; func.virtuals.len()];
    for block in func.blocks.keys() {
        for value in named_values(func, block) {
            let Some(earlier) = last_named_in[value.index()].replace(block) else { continue };
            if earlier != block && (follows_handler[earlier.index()] || follows_handler[block.index()]) {
                return true;
            }
        }
    }
    false
}

/// The virtual registers that a block defines or uses, but for floating ones.
fn named_values(func: &Function, block: Block) -> Vec<Reg> {
    let data = &func.blocks[block];
    let mut named = data.parameters.to_vec();
    named.extend(data.edges.iter().flat_map(|edge| &edge.arguments));
    for operand in func.insts(block).iter().flat_map(|&inst| func.code.operands(inst)) {
        match operand {
            Operand::Mem(address) => named.extend([address.base, address.index]),
            _ => named.extend(operand.reg()),
        }
    }
    named.retain(|name| name.is_virtual() && func.virtuals[name.index()].floating.is_none());
    named
}

/// What a landing pad does once it has the exception. Edges that agree on it share a pad.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Landing {
    hidden_results: u8,
    /// The positions of the instructions that it repeats.
    repeated: Option<(u32, u32)>,
    handler: Block,
}

impl Landing {
    fn of(func: &Function, block: Block, cause: Cause) -> Landing {
        let data = &func.blocks[block];
        let handler = data.edges[1].to;
        if cause == Cause::Fault {
            return Landing { hidden_results: 0, repeated: None, handler };
        }

        for position in data.insts.clone().rev() {
            if let Some(hidden_results) = hidden_results(&func.code, func.code.insts[position as usize]) {
                let repeated = Some((position + 1, data.insts.end)).filter(|(start, end)| start < end);
                return Landing { hidden_results, repeated, handler };
            }
        }
        panic!("{block} has lost the call that unwinds")
    }
}

/// After allocation: leads the second edge of each block that can unwind through a landing pad.
pub(crate) fn add_landing_pads(func: &mut Function, target: &dyn Target) {
    let Some(exception) = func.exception else { return };
    let mut pads: FxHashMap<Landing, Block> = FxHashMap::default();
    for block in func.blocks.keys() {
        let Exit::Unwind(cause) = func.blocks[block].exit else { continue };
        let landing = Landing::of(func, block, cause);
        let pad = *pads.entry(landing).or_insert_with(|| new_pad(func, target, Mem::slot(exception), landing));

        let data = &mut func.blocks[block];
        data.edges[1].to = pad;
        let frequency = data.frequency * data.edges[1].probability;
        func.blocks[pad].frequency += frequency;
    }
}

fn new_pad(func: &mut Function, target: &dyn Target, exception: Mem, landing: Landing) -> Block {
    let start = func.code.position();
    func.code.loc = Loc::NONE;
    target.receive_exception(&mut func.code, exception, landing.hidden_results);
    if let Some((first, end)) = landing.repeated {
        func.code.insts.extend_from_within(first as usize..end as usize);
    }

    let pad = flow::new_forwarder(func, landing.handler, 0.0);
    func.blocks[pad].insts = start..func.code.position();
    pad
}
