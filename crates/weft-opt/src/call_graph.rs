//! The call graph: an order with callees first, and the cycles, from one depth-first search.
//!
//! The cycles are the strongly connected components of Tarjan's algorithm.

use cranelift_entity::EntityRef;
use weft_ir::{Function, Module, Op, Symbol, Value};

/// The direct calls in a function, each with its callee.
pub fn direct_calls(func: &Function) -> impl Iterator<Item = (Value, Symbol)> + '_ {
    func.instructions_with(Op::Call).filter_map(|call| Some((call, func.callee(call)?)))
}

/// A function is known by its index, which is its place in the module.
pub struct CallGraph {
    /// By symbol: the index of its body.
    bodies: Vec<Option<u32>>,
    /// A function calls only those in earlier levels, except along the edges that close a cycle. One that calls into a
    /// cycle from outside comes after all of it.
    pub levels: Vec<Vec<usize>>,
    /// By function: whether a cycle of calls was closed at it. Every cycle has one such function.
    pub closes_cycle: Vec<bool>,
    /// In the order of their levels.
    pub cycles: Vec<Cycle>,
}

/// Functions of which each can reach itself and all the others.
pub struct Cycle {
    /// Callees first.
    pub members: Vec<usize>,
    /// The highest of the members'.
    pub level: usize,
}

impl CallGraph {
    pub fn new(module: &Module) -> CallGraph {
        CallGraph::with_callees(module, |index| direct_calls(&module.functions[index]).map(|(_, callee)| callee))
    }

    /// For one who has listed each function's calls already.
    pub fn with_callees<Callees>(module: &Module, callees: impl Fn(usize) -> Callees) -> CallGraph
    where
        Callees: Iterator<Item = Symbol>,
    {
        let count = module.functions.len();
        let mut bodies = vec![None; module.symbols.count()];
        for (index, func) in module.functions.iter().enumerate() {
            bodies[func.symbol.index()] = Some(index as u32);
        }

        let graph = CallGraph { bodies, levels: Vec::new(), closes_cycle: vec![false; count], cycles: Vec::new() };
        let mut search = Search { graph, progress: vec![Progress::Unseen; count], entered: 0, waiting: Vec::new() };
        for root in 0..count {
            if search.progress[root] == Progress::Unseen {
                search.run(root, &callees);
            }
        }
        search.graph.cycles.sort_by_key(|cycle| cycle.level);
        search.graph
    }

    pub fn body_of(&self, symbol: Symbol) -> Option<usize> {
        self.bodies[symbol.index()].map(|index| index as usize)
    }
}

/// How far the search has come with a function. `number` counts the functions in the order in which it enters them.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Unseen,
    OnStack {
        number: usize,
    },
    /// It has its level, but is in a cycle with a function that is still on the stack.
    Waiting {
        number: usize,
        level: usize,
    },
    /// The level is that of its whole cycle, if it is in one.
    Done {
        level: usize,
    },
}

/// A function on the search's stack.
struct Visit<Callees> {
    index: usize,
    number: usize,
    remaining_callees: Callees,
    /// The lowest that the calls so far allow.
    level: usize,
    /// The lowest number of an unfinished function that those calls lead to: Tarjan's low link.
    low_link: usize,
    /// How many functions were waiting when it was entered.
    waiting_before: usize,
}

struct Search {
    graph: CallGraph,
    progress: Vec<Progress>,
    entered: usize,
    waiting: Vec<usize>,
}

impl Search {
    fn run<Callees: Iterator<Item = Symbol>>(&mut self, root: usize, callees: &impl Fn(usize) -> Callees) {
        let mut stack = vec![self.enter(root, callees(root))];

        while let Some(top) = stack.last_mut() {
            let Some(symbol) = top.remaining_callees.next() else {
                let finished = stack.pop().expect("it has a top");
                self.leave(&finished);
                if let Some(caller) = stack.last_mut() {
                    caller.level = caller.level.max(finished.level + 1);
                    caller.low_link = caller.low_link.min(finished.low_link);
                }
                continue;
            };

            let Some(callee) = self.graph.body_of(symbol) else { continue };
            match self.progress[callee] {
                Progress::Unseen => stack.push(self.enter(callee, callees(callee))),
                Progress::OnStack { number } => {
                    self.graph.closes_cycle[callee] = true;
                    top.low_link = top.low_link.min(number);
                }
                Progress::Waiting { number, level } => {
                    top.level = top.level.max(level + 1);
                    top.low_link = top.low_link.min(number);
                }
                Progress::Done { level } => top.level = top.level.max(level + 1),
            }
        }
    }

    fn enter<Callees>(&mut self, index: usize, remaining_callees: Callees) -> Visit<Callees> {
        let number = self.entered;
        self.entered += 1;
        self.progress[index] = Progress::OnStack { number };
        Visit { index, number, remaining_callees, level: 0, low_link: number, waiting_before: self.waiting.len() }
    }

    fn leave<Callees>(&mut self, visit: &Visit<Callees>) {
        let Visit { index, number, level, .. } = *visit;
        if self.graph.levels.len() <= level {
            self.graph.levels.resize(level + 1, Vec::new());
        }
        self.graph.levels[level].push(index);

        if visit.low_link < number {
            self.progress[index] = Progress::Waiting { number, level };
            self.waiting.push(index);
            return;
        }

        self.progress[index] = Progress::Done { level };
        if self.graph.closes_cycle[index] {
            let mut members = self.waiting.split_off(visit.waiting_before);
            members.push(index);
            for &member in &members {
                self.progress[member] = Progress::Done { level };
            }
            self.graph.cycles.push(Cycle { members, level });
        }
    }
}
