//! A function that calls itself on every way through it.
//!
//! Cost: a look at the function's constants, and one walk if its own address is among them.

use cranelift_entity::EntitySet;
use weft_ir::{Block, Op, Value};
use weft_pp::Warning;

use crate::endings::Endings;
use crate::finding::Finding;
use crate::limits;
use crate::source::{Source, fails_assertion};

enum Passage {
    Recurses(Value),
    /// It returns, exits or jumps far, as a recursion may be meant to end.
    Ends,
    GoesOn,
}

pub fn find_infinite_recursion(source: Source<'_>, endings: &Endings) -> Option<Finding> {
    let func = source.func;
    func.constants().find(|&value| func.as_address(value) == Some((func.symbol, 0)))?;

    let mut calls = Vec::new();
    let mut seen = EntitySet::new();
    let mut pending = vec![func.entry()];
    while let Some(block) = pending.pop() {
        match passage(source, endings, block) {
            Passage::Recurses(call) => calls.push(call),
            Passage::Ends => return None,
            Passage::GoesOn => {
                let targets = func.outgoing(block).iter().map(|&edge| func.target(edge));
                pending.extend(targets.filter(|&target| seen.insert(target)));
            }
        }
    }
    if calls.is_empty() {
        return None;
    }

    calls.sort_unstable();
    calls.truncate(limits::REASONS);
    let data = &source.symbols[func.symbol];
    Some(Finding {
        warning: Warning::InfiniteRecursion,
        location: data.location,
        message: format!("infinite recursion: every way through '{}' calls it again", data.name),
        notes: calls.into_iter().map(|call| (source.location(call), "it calls itself here".into())).collect(),
    })
}

fn passage(source: Source<'_>, endings: &Endings, block: Block) -> Passage {
    let func = source.func;
    for value in func.instructions(block) {
        match func.op(value) {
            Op::Call if func.callee(value) == Some(func.symbol) => return Passage::Recurses(value),
            Op::Call if endings.never_returns(func, value) => return Passage::Ends,
            Op::Call if fails_assertion(func, source.symbols, value) => return Passage::GoesOn,
            Op::Return | Op::Unreachable | Op::LongJump => return Passage::Ends,
            _ => {}
        }
    }
    Passage::GoesOn
}
