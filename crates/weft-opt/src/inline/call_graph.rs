//! The order in which functions are inlined into: callees first, by a depth-first search of the call graph.

use cranelift_entity::EntityRef;
use weft_ir::{Function, Module, Op, Symbol, Value};

/// The direct calls in a function, each with its callee.
pub fn direct_calls(func: &Function) -> impl Iterator<Item = (Value, Symbol)> + '_ {
    let calls = func.all_instructions().filter(|&value| func.op(value) == Op::Call);
    calls.filter_map(|call| Some((call, func.callee(call)?)))
}

pub struct CallGraph {
    /// By symbol: the place of its body in the module.
    bodies: Vec<Option<u32>>,
    /// A function calls only those in earlier levels, except along the edges that close a cycle.
    pub levels: Vec<Vec<usize>>,
    /// By function: whether a cycle of calls was closed at it. Every cycle has one such function.
    pub closes_cycle: Vec<bool>,
}

/// How far the search has come with a function.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Unseen,
    OnStack,
    Placed { level: usize },
}

/// A function on the search's stack.
struct Visit<Calls> {
    index: usize,
    remaining_calls: Calls,
    /// The lowest that the calls so far allow.
    level: usize,
}

impl CallGraph {
    pub fn new(module: &Module) -> CallGraph {
        let count = module.functions.len();
        let mut bodies = vec![None; module.symbols.count()];
        for (index, func) in module.functions.iter().enumerate() {
            bodies[func.symbol.index()] = Some(index as u32);
        }

        let mut graph = CallGraph { bodies, levels: Vec::new(), closes_cycle: vec![false; count] };
        let mut progress = vec![Progress::Unseen; count];
        for root in 0..count {
            if progress[root] == Progress::Unseen {
                graph.search(module, root, &mut progress);
            }
        }
        graph
    }

    fn search(&mut self, module: &Module, root: usize, progress: &mut [Progress]) {
        let visit = |index: usize| Visit { index, remaining_calls: direct_calls(&module.functions[index]), level: 0 };
        progress[root] = Progress::OnStack;
        let mut stack = vec![visit(root)];

        while let Some(top) = stack.last_mut() {
            let Some((_, symbol)) = top.remaining_calls.next() else {
                let Visit { index, level, .. } = *top;
                stack.pop();
                progress[index] = Progress::Placed { level };
                self.place(index, level);
                if let Some(caller) = stack.last_mut() {
                    caller.level = caller.level.max(level + 1);
                }
                continue;
            };

            let Some(callee) = self.body_of(symbol) else { continue };
            match progress[callee] {
                Progress::Unseen => {
                    progress[callee] = Progress::OnStack;
                    stack.push(visit(callee));
                }
                Progress::OnStack => self.closes_cycle[callee] = true,
                Progress::Placed { level } => top.level = top.level.max(level + 1),
            }
        }
    }

    fn place(&mut self, index: usize, level: usize) {
        if self.levels.len() <= level {
            self.levels.resize(level + 1, Vec::new());
        }
        self.levels[level].push(index);
    }

    pub fn body_of(&self, symbol: Symbol) -> Option<usize> {
        self.bodies[symbol.index()].map(|index| index as usize)
    }
}
