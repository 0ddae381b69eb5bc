//! The order in which functions are inlined into: callees first.

use cranelift_entity::EntityRef;
use weft_ir::{Function, Module, Op, Symbol, Value};

const UNSEEN: u32 = u32::MAX;

/// The direct calls in a function, in the order of their blocks.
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

impl CallGraph {
    pub fn new(module: &Module) -> CallGraph {
        let count = module.functions.len();
        let mut graph = CallGraph {
            bodies: vec![None; module.symbols.count()],
            levels: Vec::new(),
            closes_cycle: vec![false; count],
        };
        for (index, func) in module.functions.iter().enumerate() {
            graph.bodies[func.symbol.index()] = Some(index as u32);
        }
        let (mut levels, mut entered) = (vec![UNSEEN; count], vec![false; count]);
        let mut stack = Vec::new();
        for root in 0..count {
            let mut next = (!entered[root]).then_some(root);
            loop {
                if let Some(index) = next.take() {
                    entered[index] = true;
                    stack.push((index, direct_calls(&module.functions[index]).peekable(), 0));
                }
                let Some((index, calls, level)) = stack.last_mut() else { break };
                match calls.peek().map(|&(_, symbol)| graph.body_of(symbol)) {
                    Some(Some(callee)) if !entered[callee] => {
                        next = Some(callee);
                        continue;
                    }
                    Some(Some(callee)) if levels[callee] == UNSEEN => graph.closes_cycle[callee] = true,
                    Some(Some(callee)) => *level = (levels[callee] + 1).max(*level),
                    Some(None) => {}
                    None => {
                        levels[*index] = *level;
                        graph.levels.resize(graph.levels.len().max(*level as usize + 1), Vec::new());
                        graph.levels[*level as usize].push(*index);
                        stack.pop();
                        continue;
                    }
                }
                calls.next();
            }
        }
        graph
    }

    pub fn body_of(&self, symbol: Symbol) -> Option<usize> {
        self.bodies[symbol.index()].map(|index| index as usize)
    }
}
