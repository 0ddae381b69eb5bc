//! Which `f80` values stay on the stack from block to block.
//!
//! Each value, the busiest first, is traced back from its uses to its definition. If the way crosses a call, a jump
//! whose edges cannot be split or a block whose stack is full, or if the function's budget of steps runs out, the
//! value gets a home in memory instead, written once where it is defined.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use weft_ir::Value;
use weft_mach::{Block, Exit, Function};

use super::program::{Program, Step};

/// With the parameters, this leaves two of the eight places free at the start of any block.
const MOST_CARRIED: usize = 6;
/// The budget, for each block of the function.
const STEPS_PER_BLOCK: usize = 64;

#[derive(Default)]
pub struct Liveness {
    /// What is on the stack when the block begins, apart from its parameters.
    pub carried: SecondaryMap<Block, SmallVec<[Value; MOST_CARRIED]>>,
    pub needs_home: SecondaryMap<Value, bool>,
}

#[derive(Clone, Default)]
struct BlockFacts {
    predecessors: Vec<Block>,
    parameters: usize,
    empties_stack: bool,
}

impl Liveness {
    pub fn new(func: &Function, program: &Program) -> Liveness {
        let mut blocks: SecondaryMap<Block, BlockFacts> = SecondaryMap::new();
        let mut defined_in: SecondaryMap<Value, Option<Block>> = SecondaryMap::new();
        let mut uses: Vec<(Value, Block)> = Vec::new();
        for (block, data) in func.blocks.iter() {
            for step in func.insts(block).iter().filter_map(|&inst| program.step(&func.code, inst)) {
                blocks[block].empties_stack |= matches!(step, Step::Empty | Step::Give(_));
                uses.extend(step.uses().iter().map(|&value| (value, block)));
                step.definitions().iter().for_each(|&value| defined_in[value] = Some(block));
            }
            for (index, edge) in data.edges.iter().enumerate() {
                blocks[edge.to].predecessors.push(block);
                blocks[edge.to].parameters = program.arguments(block, index).len();
                for &(parameter, argument) in program.arguments(block, index) {
                    defined_in[parameter] = Some(edge.to);
                    uses.push((argument, block));
                }
            }
        }
        uses.retain(|&(value, block)| defined_in[value].is_some_and(|home| home != block));
        uses.sort_unstable();

        let (mut liveness, mut budget) = (Liveness::default(), STEPS_PER_BLOCK * func.blocks.len());
        let mut by_value: Vec<&[(Value, Block)]> = uses.chunk_by(|one, other| one.0 == other.0).collect();
        // The bits of a positive float order as it does.
        by_value.sort_by_cached_key(|uses| {
            let blocks = uses.iter().map(|&(_, block)| block).chain(defined_in[uses[0].0]);
            std::cmp::Reverse(blocks.map(|block| func.blocks[block].frequency).sum::<f32>().to_bits())
        });
        for uses in by_value {
            let value = uses[0].0;
            let mut pending: Vec<Block> = uses.iter().map(|&(_, block)| block).collect();
            let mut reached = Vec::new();
            while let Some(block) = pending.pop() {
                if defined_in[value] == Some(block) || liveness.carried[block].last() == Some(&value) {
                    continue;
                }
                let facts = &blocks[block];
                let can_carry = |&from: &Block| {
                    matches!(func.blocks[from].exit, Exit::Jump | Exit::Branch(_))
                        && (!blocks[from].empties_stack || defined_in[value] == Some(from))
                };
                budget = budget.saturating_sub(1 + facts.predecessors.len());
                if budget == 0
                    || liveness.carried[block].len() + facts.parameters >= MOST_CARRIED
                    || !facts.predecessors.iter().all(can_carry)
                {
                    liveness.needs_home[value] = true;
                    reached.drain(..).for_each(|block| _ = liveness.carried[block].pop());
                    break;
                }
                liveness.carried[block].push(value);
                reached.push(block);
                pending.extend(&facts.predecessors);
            }
        }
        liveness
    }
}
