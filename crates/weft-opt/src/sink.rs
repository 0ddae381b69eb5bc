//! Code sinking: moves a computation or a load down to where it is needed, if that runs less often.
//!
//! ```text
//! b0: %p = mul %x, %y               b0: br %c, b1, b2
//!     br %c, b1, b2           =>    b1: %p = mul %x, %y
//! b1: ret %p                            ret %p
//! ```
//!
//! One walk from the last instruction to the first keeps, for each value, the nearest block that dominates
//! its uses so far; so a whole expression follows its root. This is the late half of Click's global code motion.

use crate::changed::Changed;
use crate::context::Context;
use crate::limits::scalar::{SINK_BLOCKS_CLIMBED, SINK_EQUAL_FREQUENCY, SINK_LEAST_SAVING};
use crate::memory::{Aliases, Versions};
use cranelift_entity::EntityRef;
use std::cell::OnceCell;
use std::iter::successors;
use weft_ir::{Block, Dominators, Frequencies, Function, Loops, Op, Position, Value};

struct Move {
    value: Value,
    target: Block,
}

pub fn sink(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if func.blocks().nth(1).is_none() {
        return Changed::Nothing;
    }
    let moves = plan(func, cx);
    // Users come first, so each operand lands above them.
    for &Move { value, target } in &moves {
        let top = func.first(target).expect("a finished block");
        func.displace(value, Position::Before(top));
    }
    Changed::Instructions.only_if(!moves.is_empty())
}

fn plan(func: &Function, cx: &mut Context<'_>) -> Vec<Move> {
    let dominators = cx.analyses.dominators(func);
    let mut sinker = Sinker {
        func,
        dominators: &dominators,
        loops: &cx.analyses.loops(func),
        frequencies: &cx.analyses.frequencies(func),
        needed_in: vec![None; func.value_count()],
        aliases: OnceCell::new(),
        versions: None,
    };

    let mut moves = Vec::new();
    for &block in dominators.order().iter().rev() {
        for &edge in func.outgoing(block) {
            for argument in func.arguments(edge) {
                sinker.need(argument, block);
            }
        }
        for value in func.instructions_backward(block) {
            let mut home = block;
            if let Some(target) = sinker.better_home(value, block)
                && sinker.gives_the_same_in(cx, value, target)
                && cx.spend("sunk")
            {
                moves.push(Move { value, target });
                home = target;
            }
            for operand in func.operands(value) {
                sinker.need(operand, home);
            }
        }
    }
    moves
}

struct Sinker<'a, 'cx> {
    func: &'a Function,
    dominators: &'a Dominators,
    loops: &'a Loops,
    frequencies: &'a Frequencies,
    /// By value: the nearest block that dominates the uses seen so far.
    needed_in: Vec<Option<Block>>,
    /// These two are asked for by the first candidate that depends on memory.
    aliases: OnceCell<Aliases<'cx>>,
    versions: Option<Versions>,
}

impl<'cx> Sinker<'_, 'cx> {
    #[inline]
    fn need(&mut self, value: Value, block: Block) {
        if !can_sink(self.func, value) {
            return;
        }
        let needed_in = &mut self.needed_in[value.index()];
        *needed_in = Some(match *needed_in {
            Some(other) if other != block => self.dominators.common(block, other),
            _ => block,
        });
    }

    /// The coldest block between the value's own and its uses, if that is cold enough.
    #[inline]
    fn better_home(&self, value: Value, home: Block) -> Option<Block> {
        let lowest = self.needed_in[value.index()]?;
        if lowest == home || self.func.has_effect(value) {
            return None;
        }

        let frequency = |block| self.frequencies.of(block);
        let above = successors(Some(lowest), |&block| self.dominators.parent(block)).take(SINK_BLOCKS_CLIMBED);
        let mut best = None;
        for block in above.take_while(|&block| block != home) {
            // An estimate can make a loop seem cold; nothing sinks into one.
            let enters_loop = self.loops.of(block).is_some_and(|inner| !self.loops.contains(inner, home));
            // Of equals, the highest frees the operands soonest.
            if !enters_loop && best.is_none_or(|best| frequency(block) <= frequency(best) * SINK_EQUAL_FREQUENCY) {
                best = Some(block);
            }
        }

        let best = best?;
        let saves_enough = frequency(best) <= frequency(home) * (1.0 - SINK_LEAST_SAVING);
        (saves_enough && !self.func.is_landing(best)).then_some(best)
    }

    /// Whether nothing on the way to the top of `target` changes what the instruction gives or does.
    fn gives_the_same_in(&mut self, cx: &Context<'cx>, value: Value, target: Block) -> bool {
        let func = self.func;
        let is_load = func.op(value) == Op::Load;
        if !is_load && !func.may_raise(value) && !func.depends_on_rounding(func.instruction(value)) {
            return true;
        }

        let versions = self.versions.get_or_insert_with(|| cx.analyses.versions(func));
        let here = versions.after(value);
        let there = versions.before(func.first(target).expect("a finished block"));
        // A call may test or change the floating-point environment, and every call makes a version.
        if here == there || !is_load {
            return here == there;
        }
        let aliases = self.aliases.get_or_init(|| cx.analyses.aliases(func));
        versions.is_unchanged(func, aliases, &aliases.place(func, value).untyped(), here, there)
    }
}

#[inline]
fn can_sink(func: &Function, value: Value) -> bool {
    func.op(value).is_arithmetic() || func.op(value) == Op::Load
}
