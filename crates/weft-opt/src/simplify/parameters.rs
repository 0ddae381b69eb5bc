//! Block parameters that always receive one value, or the same values as another parameter.
//!
//! ```text
//! b1: jump b3(%x, 1, 1)                  b1: jump b3(1)
//! b2: jump b3(%x, 2, 2)           =>     b2: jump b3(2)
//! b3(%a, %b, %c): ret %a, %b, %c         b3(%b): ret %x, %b, %b
//! ```

use super::state::Simplifier;
use crate::limits::scalar::PARAMETERS_COMPARED;
use weft_ir::{Block, Dominators, Function, Op, Value};

/// The one value, other than itself and `undef`, that the parameter at `index` receives.
#[inline]
pub fn sole_argument(func: &Function, dominators: &Dominators, block: Block, index: usize) -> Option<Value> {
    let parameter = func.parameters(block)[index];
    let mut sole = None;
    let mut undef = None;
    for &edge in func.incoming(block) {
        match func.argument(edge, index) {
            argument if argument == parameter || Some(argument) == sole => {}
            argument if func.op(argument) == Op::Undef => undef = Some(argument),
            argument if sole.is_none() => sole = Some(argument),
            _ => return None,
        }
    }

    let Some(sole) = sole else { return undef };
    let is_available = match func.block_of(sole) {
        None => func.is_constant(sole),
        // It stands in for `undef` too, so it must exist on that way. A call that has unwound gave no result.
        Some(home) if undef.is_some() => {
            home != block && dominators.dominates(home, block) && !func.is_lost_by_unwinding(sole)
        }
        // In a cycle that has become unreachable, the argument may be computed from the parameter itself.
        Some(home) => dominators.preorder_index(home) < dominators.preorder_index(block),
    };
    is_available.then_some(sole)
}

/// An earlier parameter that receives the same on every edge.
fn equal_parameter(func: &Function, block: Block, index: usize) -> Option<Value> {
    let edges = func.incoming(block);
    let first_argument = func.argument(*edges.first()?, index);
    for other in index.saturating_sub(PARAMETERS_COMPARED)..index {
        if func.argument(edges[0], other) != first_argument {
            continue;
        }
        let parameter = func.parameters(block)[other];
        let is_equal = edges[1..].iter().all(|&edge| func.argument(edge, other) == func.argument(edge, index));
        if is_equal && func.op(parameter) == Op::Param {
            return Some(parameter);
        }
    }
    None
}

impl Simplifier<'_, '_> {
    pub fn parameters(&mut self) {
        let block = self.block;
        let mut has_replaced = false;
        for index in 0..self.func.parameters(block).len() {
            let known = sole_argument(self.func, self.dominators, block, index)
                .or_else(|| equal_parameter(self.func, block, index));
            if let Some(known) = known
                && self.cx.spend("needless parameters")
            {
                self.replace(self.func.parameters(block)[index], known);
                has_replaced = true;
            }
        }
        if has_replaced {
            self.func.retain_parameters(block, |_| true);
        }
    }
}
