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

/// A value that is needed in a block other than the one that defines it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    value: Value,
    block: Block,
}

/// What one walk over the steps finds.
struct Survey<'a> {
    func: &'a Function,
    blocks: SecondaryMap<Block, BlockFacts>,
    defined_in: SecondaryMap<Value, Option<Block>>,
    /// Sorted.
    uses: Vec<Use>,
}

impl<'a> Survey<'a> {
    fn new(func: &'a Function, program: &Program) -> Survey<'a> {
        let mut blocks: SecondaryMap<Block, BlockFacts> = SecondaryMap::new();
        let mut defined_in: SecondaryMap<Value, Option<Block>> = SecondaryMap::new();
        let mut uses = Vec::new();
        for (block, data) in func.blocks.iter() {
            for step in func.insts(block).iter().filter_map(|&inst| program.step(&func.code, inst)) {
                blocks[block].empties_stack |= matches!(step, Step::Empty | Step::Give(_));
                uses.extend(step.uses().iter().map(|&value| Use { value, block }));
                for &value in step.definitions() {
                    defined_in[value] = Some(block);
                }
            }
            for (index, edge) in data.edges.iter().enumerate() {
                blocks[edge.to].predecessors.push(block);
                blocks[edge.to].parameters = program.arguments(block, index).len();
                for &(parameter, argument) in program.arguments(block, index) {
                    defined_in[parameter] = Some(edge.to);
                    uses.push(Use { value: argument, block });
                }
            }
        }

        uses.retain(|it| defined_in[it.value].is_some_and(|home| home != it.block));
        uses.sort_unstable();
        Survey { func, blocks, defined_in, uses }
    }

    /// The uses of each value, those of the busiest first.
    fn uses_by_value(&self) -> Vec<&[Use]> {
        let mut groups: Vec<&[Use]> = self.uses.chunk_by(|one, other| one.value == other.value).collect();
        groups.sort_by_cached_key(|uses| {
            let blocks = uses.iter().map(|it| it.block).chain(self.defined_in[uses[0].value]);
            let frequency: f32 = blocks.map(|block| self.func.blocks[block].frequency).sum();
            // The bits of a positive float order as it does.
            std::cmp::Reverse(frequency.to_bits())
        });
        groups
    }

    /// Whether the value can be on the stack when the block is left.
    fn can_carry(&self, from: Block, value: Value) -> bool {
        matches!(self.func.blocks[from].exit, Exit::Jump | Exit::Branch(_))
            && (!self.blocks[from].empties_stack || self.defined_in[value] == Some(from))
    }
}

impl Liveness {
    pub fn new(func: &Function, program: &Program) -> Liveness {
        let survey = Survey::new(func, program);
        let mut liveness = Liveness::default();
        let mut budget = STEPS_PER_BLOCK * func.blocks.len();
        for uses in survey.uses_by_value() {
            liveness.trace_back(&survey, uses, &mut budget);
        }
        liveness
    }

    /// Carries one value from its definition to all its uses, or gives it a home.
    fn trace_back(&mut self, survey: &Survey<'_>, uses: &[Use], budget: &mut usize) {
        let value = uses[0].value;
        let mut pending: Vec<Block> = uses.iter().map(|it| it.block).collect();
        let mut reached = Vec::new();
        while let Some(block) = pending.pop() {
            if survey.defined_in[value] == Some(block) || self.carried[block].last() == Some(&value) {
                continue;
            }

            let facts = &survey.blocks[block];
            *budget = budget.saturating_sub(1 + facts.predecessors.len());
            let has_room = self.carried[block].len() + facts.parameters < MOST_CARRIED;
            if *budget == 0 || !has_room || !facts.predecessors.iter().all(|&from| survey.can_carry(from, value)) {
                self.needs_home[value] = true;
                for block in reached {
                    self.carried[block].pop();
                }
                return;
            }

            self.carried[block].push(value);
            reached.push(block);
            pending.extend(&facts.predecessors);
        }
    }
}
