//! What the passes over paths need to know of a function's blocks: how hot each is, and what a copy of it takes.

use crate::analyses::{Analyses, UseCounts};
use crate::context::Context;
use crate::copier::may_copy_block;
use crate::limits::paths::{PATH_SIZE, SMALL_FUNCTION_VALUES, SPRAWLING_LOOP_BLOCKS, UNCOPYABLE};
use crate::memory::{Aliases, split_address};
use crate::summary::{Regions, Summaries};
use crate::{cost, flatten};
use cranelift_entity::EntityRef;
use smallvec::{SmallVec, smallvec};
use std::cell::OnceCell;
use std::rc::Rc;
use weft_ir::{Block, Dominators, Edge, Frequencies, Function, Loop, Loops, Op, Symbols, Value};

/// Each part is computed when it is first needed.
pub struct Survey<'a> {
    pub func: &'a Function,
    pub dominators: &'a Dominators,
    pub symbols: &'a Symbols,
    summaries: &'a Summaries,
    analyses: Analyses<'a>,
    loops: OnceCell<Rc<Loops>>,
    frequencies: OnceCell<Rc<Frequencies>>,
    use_counts: OnceCell<Rc<UseCounts>>,
    aliases: OnceCell<Aliases<'a>>,
    blocks: OnceCell<Vec<BlockNotes>>,
}

#[derive(Clone, Default)]
struct BlockNotes {
    size: OnceCell<u32>,
    test_cost: OnceCell<TestCost>,
    selectable_edges: OnceCell<Option<[Edge; 2]>>,
}

/// Of a block's branch, and of the instructions in the block that serve only that.
#[derive(Clone, Copy, Default)]
pub struct TestCost {
    pub size: u32,
    pub cycles: u32,
}

/// What a block's branch or switch tests.
#[inline(always)]
pub fn condition_of(func: &Function, block: Block) -> Option<Value> {
    let end = func.end_of(block);
    if matches!(func.op(end), Op::Branch | Op::Switch) { Some(func.operand(end, 0)) } else { None }
}

#[inline]
pub fn is_parameter_of(func: &Function, value: Value, block: Block) -> bool {
    func.op(value) == Op::Param && func.block_of(value) == Some(block)
}

impl<'a> Survey<'a> {
    pub fn new(func: &'a Function, cx: &Context<'a>, dominators: &'a Dominators) -> Self {
        Survey {
            func,
            dominators,
            symbols: cx.symbols,
            summaries: cx.summaries,
            analyses: cx.analyses.clone(),
            loops: OnceCell::new(),
            frequencies: OnceCell::new(),
            use_counts: OnceCell::new(),
            aliases: OnceCell::new(),
            blocks: OnceCell::new(),
        }
    }

    /// Whether a range engine for the function is cheap.
    pub fn is_small(&self) -> bool {
        self.func.value_count() <= SMALL_FUNCTION_VALUES
    }

    #[inline]
    pub fn loops(&self) -> &Loops {
        self.loops.get_or_init(|| self.analyses.loops(self.func))
    }

    #[inline]
    pub fn is_in_loop(&self, block: Block) -> bool {
        self.loops().depth(block) > 0
    }

    /// Whether a thread may give the loop a second way in. So large a loop is an interpreter or a state machine, and no
    /// value keeps its register all the way round anyway.
    pub fn may_become_irreducible(&self, of: Loop) -> bool {
        self.loops().blocks(of).len() > SPRAWLING_LOOP_BLOCKS
    }

    /// Whether the edge closes a natural loop.
    pub fn is_back_edge(&self, edge: Edge) -> bool {
        self.dominators.dominates(self.func.target(edge), self.func.source(edge))
    }

    /// How often the block runs in one call of the function.
    pub fn frequency(&self, block: Block) -> f32 {
        self.frequencies.get_or_init(|| self.analyses.frequencies(self.func)).of(block)
    }

    /// How often the edge is taken in one call of the function.
    pub fn flow(&self, edge: Edge) -> f32 {
        self.frequency(self.func.source(edge)) * self.func.probability(edge)
    }

    pub fn use_count(&self, value: Value) -> u32 {
        self.use_counts.get_or_init(|| self.analyses.use_counts(self.func))[value.index()]
    }

    /// The path solver's question about memory: whether an instruction may change what a later load reads.
    pub fn may_write(&self, writer: Value, load: Value) -> bool {
        let func = self.func;

        // Most calls may write all but the stack, and saying so needs no alias analysis.
        if func.op(writer) == Op::Call {
            let summary = self.summaries.of_callee(func, writer);
            let writes_little = summary.is_some_and(|summary| matches!(summary.writes, Regions::Only(_)));
            let (base, _) = split_address(func, func.operand(load, 0));
            if !writes_little && func.op(base) != Op::SlotAddress {
                return true;
            }
        }
        self.aliases.get_or_init(|| self.analyses.aliases(func)).may_change_on_path(func, writer, load)
    }

    #[inline]
    fn notes(&self, block: Block) -> &BlockNotes {
        &self.blocks.get_or_init(|| vec![BlockNotes::default(); self.func.block_count()])[block.index()]
    }

    /// What a copy of the block takes: [`UNCOPYABLE`] if there may be none.
    pub fn size(&self, block: Block) -> u32 {
        *self.notes(block).size.get_or_init(|| self.measure(block))
    }

    fn measure(&self, block: Block) -> u32 {
        let func = self.func;
        if !may_copy_block(func, self.symbols, block) {
            return UNCOPYABLE;
        }
        cost::block_size(func, block).min(UNCOPYABLE)
    }

    /// What the block saves if its branch is decided.
    pub fn test_cost(&self, block: Block) -> TestCost {
        *self.notes(block).test_cost.get_or_init(|| self.measure_test(block))
    }

    fn measure_test(&self, block: Block) -> TestCost {
        let func = self.func;
        let dies_with_user = |&operand: &Value| {
            func.block_of(operand) == Some(block)
                && (func.op(operand).is_arithmetic() || func.op(operand) == Op::Load)
                && !func.has_effect(operand)
                && self.use_count(operand) == 1
        };

        let mut total = TestCost::default();
        let mut dying: SmallVec<[Value; 8]> = smallvec![func.end_of(block)];
        while total.size < PATH_SIZE
            && let Some(value) = dying.pop()
        {
            total.size += cost::size(func, value);
            total.cycles += cost::cycles(func, value);
            dying.extend(func.operands(value).filter(dies_with_user));
        }
        total
    }

    /// The two edges into a join, if the block's branch is better made a `select`.
    pub fn selectable_edges(&self, block: Block) -> Option<[Edge; 2]> {
        *self.notes(block).selectable_edges.get_or_init(|| flatten::selectable_edges(self.func, block))
    }
}
