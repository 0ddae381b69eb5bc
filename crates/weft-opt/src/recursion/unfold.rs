//! Recursive inlining, also called unfolding: copies of a small function take the place of its calls of itself.
//!
//! ```text
//! walk(t):                            walk(t):
//!     while (t)                           while (t)
//!         walk(t->left)         =>            for (u = t->left; u; u = u->right)
//!         t = t->right                            walk(u->left)
//!                                             t = t->right
//! ```
//!
//! With `n` levels inlined, only one level in `n + 1` pays for a call.

use super::own_calls::{check_body_may_stand_in, own_calls};
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::replace_call_with_body;
use crate::cost;
use crate::limits::recursion::{
    LEAST_RECURSION_FREQUENCY, O3_UNFOLDING_FACTOR, UNFOLDED_FUNCTION_VALUES, UNFOLDED_LEVELS, UNFOLDED_SIZE,
};
use crate::options::Level;
use weft_ir::{Attributes, Function, Value};

pub fn inline_recursion(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if func.value_count() > UNFOLDED_FUNCTION_VALUES {
        return Changed::Nothing;
    }
    let calls = own_calls(func);
    let Some(&first) = calls.first() else { return Changed::Nothing };

    match Unfolding::new(func, cx, calls, UNFOLDED_SIZE) {
        Ok(mut unfolding) if cx.spend("functions inlined into themselves") => {
            cx.remark(func.location(first), || format!("inlined into itself to a depth of {}", unfolding.levels));
            for _ in 0..unfolding.levels {
                unfolding.inline_level(func, cx);
            }
            Changed::Graph
        }
        Ok(_) => Changed::Nothing,
        Err(reason) => {
            cx.remark_missed(func.location(first), || format!("not inlined into itself: {reason}"));
            Changed::Nothing
        }
    }
}

pub struct Unfolding {
    /// The function as it was.
    body: Function,
    /// How many levels to inline.
    pub levels: u32,
    /// Those of the deepest level so far.
    pub calls: Vec<Value>,
}

impl Unfolding {
    /// `size_limit` is how large the function may become at `-O2`.
    pub fn new(func: &Function, cx: &Context<'_>, calls: Vec<Value>, size_limit: u32) -> Result<Self, &'static str> {
        if cx.symbols[func.symbol].has(Attributes::NO_INLINE | Attributes::OPAQUE | Attributes::RETURNS_TWICE) {
            return Err("an attribute forbids it");
        }
        let size_limit = if cx.options.level == Level::O3 { size_limit * O3_UNFOLDING_FACTOR } else { size_limit };
        let levels = affordable_levels(cost::function_size(func), calls.len() as u32, size_limit);
        if levels == 0 || cx.favours_size(func) {
            return Err("it would grow too much");
        }

        check_body_may_stand_in(func, cx, &calls)?;
        if calls.iter().any(|&call| func.is_enclosed(call)) {
            return Err("a cleanup waits on the call");
        }
        let frequencies = cx.analyses.frequencies(func);
        let frequency = |&call: &Value| func.block_of(call).map_or(0.0, |block| frequencies.of(block));
        if calls.iter().map(frequency).sum::<f32>() < LEAST_RECURSION_FREQUENCY {
            return Err("it seldom calls itself");
        }

        let mut body = func.clone();
        body.compact();
        // A frame would hold the slots of all levels, even where the recursion ends at the first.
        if !body.slots.is_empty() {
            return Err("it has variables in memory");
        }
        Ok(Unfolding { body, levels, calls })
    }

    pub fn inline_level(&mut self, func: &mut Function, cx: &Context<'_>) {
        let mut new_calls = Vec::new();
        for &call in self.calls.iter().rev() {
            replace_call_with_body(func, call, &self.body, cx.symbols, &mut new_calls);
        }
        new_calls.retain(|&call| func.callee(call) == Some(func.symbol));
        self.calls = new_calls;
    }
}

/// Each level has `calls` times as many copies as the one above.
fn affordable_levels(body_size: u32, calls: u32, size_limit: u32) -> u32 {
    let mut copies = 1_u32;
    let mut size = body_size;
    for level in 0..UNFOLDED_LEVELS {
        copies = copies.saturating_mul(calls);
        size = size.saturating_add(copies.saturating_mul(body_size));
        if size > size_limit {
            return level;
        }
    }
    UNFOLDED_LEVELS
}
