//! A cleaned copy with its analyses, ready for questions.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use weft_ir::{Attributes, Block, Dominators, Edge, Function, Loc, Loops, Op, Value};
use weft_opt::Cleaner;
use weft_range::{Inputs, PathSolver, Point, Range, Ranges};

use crate::endings::Endings;
use crate::limits;
use crate::source::Source;

pub struct Study<'a> {
    pub source: Source<'a>,
    pub endings: &'a Endings,
    pub func: &'a Function,
    pub dominators: &'a Dominators,
    pub loops: &'a Loops,
    solver: PathSolver<'a>,
    stores: OnceCell<FxHashMap<(&'a str, Value), Vec<Value>>>,
    steps_left: usize,
}

pub fn study<T>(
    source: Source<'_>,
    func: &Function,
    cleaner: &Cleaner<'_>,
    endings: &Endings,
    work: impl FnOnce(&mut Study<'_>) -> T,
) -> T {
    let dominators = &Dominators::new(func);
    let loops = &Loops::new(func, dominators);
    let may_write = &cleaner.may_write(func);
    // Mentions are counted, not instructions, which differ a little from level to level.
    let steps_left = limits::BASE_STEPS + limits::STEPS_PER_MENTION * source.outline.mentions.len();
    work(&mut Study {
        source,
        endings,
        func,
        dominators,
        loops,
        solver: PathSolver::new(Inputs::new(func, source.symbols, dominators), may_write),
        stores: OnceCell::new(),
        steps_left,
    })
}

impl<'a> Study<'a> {
    pub fn solver(&mut self) -> &mut PathSolver<'a> {
        &mut self.solver
    }

    pub fn ranges(&mut self) -> &mut Ranges<'a> {
        self.solver().ranges()
    }

    pub fn range(&mut self, value: Value, point: Point) -> Range {
        match self.func.as_bits(value) {
            Some(bits) => Range::constant(self.func.ty(value), bits),
            None => self.ranges().at(value, point),
        }
    }

    /// Takes steps from the function's allowance; None once that is spent.
    pub fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.saturating_sub(steps);
        if self.steps_left > 0 { Some(()) } else { None }
    }

    /// The block of a probe, unless clean-up has found that nothing leads there.
    pub fn block_of(&self, probe: Value) -> Option<Block> {
        self.func.block_of(probe).filter(|&block| self.dominators.is_reachable(block))
    }

    /// What a value of the original has become, unless it is gone.
    pub fn counterpart(&self, original: Value) -> Option<Value> {
        Some(self.func.resolve(original))
            .filter(|&value| self.func.is_constant(value) || self.block_of(value).is_some())
    }

    /// Where an instruction of the copy is, as the source map knows it.
    pub fn location(&self, value: Value) -> Loc {
        self.func.in_source(self.func.location(value))
    }

    /// The original stores that give a name this value of the copy, in the order of the source.
    pub fn stores_of(&self, name: &'a str, value: Value) -> &[Value] {
        let Source { func, outline, .. } = self.source;
        let index = || {
            let mut stores: FxHashMap<_, Vec<Value>> = FxHashMap::default();
            for mention in outline.mentions.iter().filter(|mention| func.op(mention.instruction) == Op::Store) {
                let stored = self.func.resolve(func.operand(mention.instruction, 1));
                stores.entry((outline.spelled(mention.name), stored)).or_default().push(mention.instruction);
            }
            stores
        };
        self.stores.get_or_init(index).get(&(name, value)).map_or(&[], Vec::as_slice)
    }

    pub fn retreats(&self, edge: Edge) -> bool {
        self.dominators.order_index(self.func.target(edge)) <= self.dominators.order_index(self.func.source(edge))
    }

    /// The one edge by which a block is entered, apart from those that close a cycle.
    pub fn only_entrance(&self, block: Block) -> Option<Edge> {
        let edges = Some(self.func.incoming(block)).filter(|edges| edges.len() <= limits::HEADER_EDGES)?;
        let mut edges = edges.iter().filter(|&&edge| !self.retreats(edge));
        edges.next().copied().filter(|_| edges.next().is_none())
    }

    /// A block and its nearest dominators.
    pub fn dominators_of(&self, block: Block) -> impl Iterator<Item = Block> + use<'a> {
        let dominators = self.dominators;
        std::iter::successors(Some(block), move |&block| dominators.parent(block)).take(limits::DOMINATORS)
    }

    /// False if the conditions on the way to a block cannot hold.
    pub fn may_run(&mut self, block: Block) -> bool {
        self.dominators_of(block).all(|block| {
            let edges = self.func.incoming(block);
            edges.is_empty()
                || edges.len() > limits::JOINED_EDGES
                || edges.iter().any(|&edge| !self.retreats(edge) && self.ranges().is_possible(edge))
        })
    }

    /// Whether control that has entered one block comes to another, with no way out and no loop in between.
    pub fn is_unavoidable(&mut self, from: Block, through: Block) -> bool {
        let func = self.func;
        let mut seen = FxHashSet::from_iter([through]);
        let mut pending = if seen.insert(from) { vec![from] } else { Vec::new() };
        while let Some(block) = pending.pop() {
            let edges = func.outgoing(block);
            if edges.is_empty() || self.spend(edges.len()).is_none() || edges.iter().any(|&edge| self.retreats(edge)) {
                return false;
            }
            pending.extend(edges.iter().map(|&edge| func.target(edge)).filter(|&it| seen.insert(it)));
        }
        true
    }

    /// The instructions between two, the last first, if they are few and there is only one way from the earlier.
    pub fn straight_way_back(&self, later: Value, earlier: Value) -> Option<Vec<Value>> {
        let func = self.func;
        let mut between = Vec::new();
        let mut value = later;
        while between.len() < limits::NEARBY {
            value = match (func.previous(value), func.incoming(func.block_of(value)?)) {
                (Some(previous), _) => previous,
                (None, &[edge]) => func.end_of(func.source(edge)),
                (None, _) => return None,
            };
            if value == earlier {
                return Some(between);
            }
            between.push(value);
        }
        None
    }

    /// The values that a join or a select chooses between, or none.
    pub fn alternatives(&self, value: Value) -> SmallVec<[Value; 4]> {
        let func = self.func;
        match (func.op(value), func.block_of(value)) {
            (Op::Param, Some(join)) if func.incoming(join).len() <= limits::JOINED_EDGES => {
                func.incoming(join).iter().map(|&edge| func.argument_for(edge, value)).collect()
            }
            (Op::Select, _) => func.operands(value).skip(1).collect(),
            _ => SmallVec::new(),
        }
    }

    /// The name of the C library's function that a value is a call of.
    pub fn library_callee(&self, value: Value) -> Option<&'a str> {
        if self.func.op(value) != Op::Call {
            return None;
        }
        let callee = &self.source.symbols[self.func.callee(value)?];
        // The body of a fortified function has a number after its name.
        let name = match callee.name.split_once('.') {
            Some((name, _)) if callee.has(Attributes::ALWAYS_INLINE) => name,
            _ if callee.has(Attributes::LIBRARY) => &callee.name,
            _ => return None,
        };
        let least_operands = if matches!(name, "strlen" | "malloc") { 2 } else { 3 };
        if self.func.operands(value).len() >= least_operands { Some(name) } else { None }
    }

    /// Whether an edge leads out of the innermost loop around its source.
    pub fn leaves_loop(&self, edge: Edge) -> bool {
        self.loops.of(self.func.source(edge)).is_some_and(|it| !self.loops.contains(it, self.func.target(edge)))
    }
}
