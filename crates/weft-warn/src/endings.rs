//! Which of the unit's functions never return, although they are not declared so.
//!
//! Cost: a look at each block's end, and a few walks over the small functions if that finds any.

use cranelift_entity::{EntityRef, EntitySet};
use weft_ir::{Block, Function, Linkage, Module, Op, Symbol, Value};

use crate::limits;

#[derive(Default)]
pub struct Endings {
    never_return: EntitySet<Symbol>,
    has_body: EntitySet<Symbol>,
}

impl Endings {
    pub fn new(module: &Module) -> Endings {
        // The bodies that are there only to be inlined come and go with the level.
        let bodies = module.functions.iter().filter(|func| module.symbols[func.symbol].linkage != Linkage::InlineOnly);
        let mut endings = Endings::default();
        for func in bodies.clone() {
            endings.has_body.insert(func.symbol);
            if func.blocks().all(|block| func.op(func.end_of(block)) != Op::Return) {
                endings.never_return.insert(func.symbol);
            }
        }
        let mut has_news = !endings.never_return.is_empty();
        for _ in 0..limits::WRAPPER_DEPTH {
            if !std::mem::take(&mut has_news) {
                break;
            }
            let is_open = |func: &&Function| {
                func.value_count() <= limits::WRAPPER_SIZE && !endings.never_return.contains(func.symbol)
            };
            let wrappers = bodies.clone().filter(is_open);
            let found: Vec<Symbol> = wrappers.filter(|func| !endings.can_return(func)).map(|it| it.symbol).collect();
            found.into_iter().for_each(|symbol| has_news |= endings.never_return.insert(symbol));
        }
        endings
    }

    pub fn never_returns(&self, func: &Function, value: Value) -> bool {
        func.op(value) == Op::Call && func.callee(value).is_some_and(|callee| self.never_return.contains(callee))
    }

    pub fn is_seen_to_return(&self, function: Symbol) -> bool {
        self.has_body.contains(function) && !self.never_return.contains(function)
    }

    fn can_return(&self, func: &Function) -> bool {
        let mut seen = vec![false; func.block_count()];
        let mut pending: Vec<Block> = vec![func.entry()];
        while let Some(block) = pending.pop() {
            if func.instructions(block).any(|value| self.never_returns(func, value)) {
                continue;
            } else if func.op(func.end_of(block)) == Op::Return {
                return true;
            }
            let targets = func.outgoing(block).iter().map(|&edge| func.target(edge));
            pending.extend(targets.filter(|target| !std::mem::replace(&mut seen[target.index()], true)));
        }
        false
    }
}
