//! Copy elision: does without a slot that is copied whole, by using the other end of the copy in its place.
//!
//! Three shapes are left by structures that are passed and returned by value, and too large to take apart. In each, the
//! slot's address must go nowhere.
//!
//! ```text
//! mem_copy $t, %p, 400                                  a copy that is only read, while the original stays as it is
//! %x = load.i32 $t+8        =>   %x = load.i32 %p+8
//!
//! mem_set $t, 0, 400        =>   mem_set %p, 0, 400     a slot that is filled and then copied out
//! mem_copy %p, $t, 400
//!
//! store $t, %x              =>   store %result, %x      a slot that every return copies to a `restrict` parameter:
//! ...                            ...                    the named return value optimization
//! mem_copy %result, $t, 400      ret
//! ret
//! ```
//!
//! Cost: a few walks, and bounded searches that share one budget.

mod search;
mod substitute;
mod usage;

use crate::changed::Changed;
use crate::context::Context;
use crate::limits::memory::{ELISION_REPEATS, ELISION_STEPS_PER_VALUE};
use search::Search;
use weft_ir::{Function, FunctionFlags};

pub fn elide_copies(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if func.slots.is_empty() || func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS) {
        return Changed::Nothing;
    }
    let mut steps = ELISION_STEPS_PER_VALUE * func.value_count();
    let mut changed = Changed::Nothing;
    for _ in 0..ELISION_REPEATS {
        if !elide_once(func, cx, &mut steps) {
            break;
        }
        changed = Changed::Instructions;
    }
    changed
}

/// Returns whether any slot went.
fn elide_once(func: &mut Function, cx: &mut Context<'_>, steps: &mut usize) -> bool {
    let copies = usage::copies_of_whole_slots(func);
    if copies.is_empty() {
        return false;
    }
    let dominators = cx.analyses.dominators(func);
    let Some(usages) = usage::survey(func, cx.symbols, &dominators, &copies) else { return false };

    let aliases = cx.analyses.aliases(func);
    let mut elisions = Search { func, aliases, dominators: &dominators, usages: &usages, steps }.plan(&copies);
    elisions.retain(|_| cx.spend("elided copies"));
    for elision in &elisions {
        substitute::substitute(func, elision.slot, &usages[elision.slot], elision.stand_in);
    }
    !elisions.is_empty()
}
