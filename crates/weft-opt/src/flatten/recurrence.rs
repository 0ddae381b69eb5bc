//! How long a select would hold up the loop that it is in.
//!
//! A processor guesses a branch and runs on, but a select waits for its condition. That matters on a *recurrence*: a
//! chain of instructions from the chosen value, around the loop, to the next iteration's condition.
//!
//! ```text
//! head(%parent):
//!     %left = shl %parent, 1
//!     %right = add %left, 1
//!     %is_less = ...                 ; compares the elements that it loads at %left and %right
//!     br %is_less, head(%right), head(%left)
//! ```
//!
//! Here the next index is ready after two cycles, but the condition only after a load. And as the index doubles in each
//! iteration, no prefetcher follows it, so that load is expected to miss the cache. Behind a branch the misses of
//! several iterations overlap, even if the guess is wrong, since both candidates lie side by side. A binary search
//! closes in on one place, and a merge steps along its arrays, so their loads are expected to hit.
//!
//! Chains are found by a breadth-first search back through operands and block arguments, which looks at no more than
//! `RECURRENCE_VALUES` values. A chain that it does not find costs nothing.

use crate::cost;
use crate::limits::flatten::RECURRENCE_VALUES;
use smallvec::SmallVec;
use weft_ir::{Block, Definition, Function, Op, Symbols, Value};

/// Instructions of which each needs the result of the one before.
#[derive(Clone, Copy, Default)]
struct Chain {
    /// If every load hits the cache.
    cycles: u32,
    /// What its loads add to that if they miss, apart from those that are known to stay within a small table.
    miss_cycles: u32,
    /// Whether it multiplies what goes through it.
    scales: bool,
}

impl Chain {
    /// The chain with `value` put in front.
    fn through(mut self, func: &Function, symbols: &Symbols, value: Value) -> Chain {
        let cycles = cost::cycles(func, value);
        self.cycles += cycles;
        match func.op(value) {
            Op::Load if !is_in_small_object(func, symbols, func.operand(value, 0)) => {
                self.miss_cycles += func.target.costs.cache_miss_factor * cycles;
            }
            Op::Shl | Op::Mul => self.scales = true,
            Op::Add if func.operand(value, 0) == func.operand(value, 1) => self.scales = true,
            _ if is_small_index(func, value) => self.miss_cycles = 0,
            _ => {}
        }
        self
    }

    fn worst(self, other: Chain) -> Chain {
        Chain {
            cycles: self.cycles.max(other.cycles),
            miss_cycles: self.miss_cycles.max(other.miss_cycles),
            scales: self.scales || other.scales,
        }
    }

    fn expected_cycles(self, misses_cache: bool) -> u32 {
        if misses_cache { self.cycles + self.miss_cycles } else { self.cycles }
    }
}

/// The chains that lead to a value from the parameters of a join.
#[derive(Default)]
struct Chains {
    worst: Chain,
    /// The parameters at which they start.
    starts: SmallVec<[Value; 4]>,
}

/// A parameter of the join that would become a select.
pub struct Selected {
    pub parameter: Value,
    pub alternatives: [Value; 2],
}

/// The cycles by which the condition is ready later than the values that it chooses between, in each iteration.
pub fn condition_delay(func: &Function, symbols: &Symbols, condition: Value, join: Block, selects: &[Selected]) -> u32 {
    let to_condition = chains_to(func, symbols, condition, join);

    let mut is_recurrence = false;
    let mut to_alternatives = Chain::default();
    for select in selects.iter().filter(|select| to_condition.starts.contains(&select.parameter)) {
        is_recurrence = true;
        for alternative in select.alternatives {
            to_alternatives = to_alternatives.worst(chains_to(func, symbols, alternative, join).worst);
        }
    }
    if !is_recurrence {
        return 0;
    }

    let misses_cache = to_alternatives.scales;
    to_condition.worst.expected_cycles(misses_cache).saturating_sub(to_alternatives.expected_cycles(misses_cache))
}

/// Whether the value is computed from what the join's parameter was in the iteration before.
pub fn follows_from(func: &Function, symbols: &Symbols, value: Value, parameter: Value) -> bool {
    func.block_of(parameter).is_some_and(|join| chains_to(func, symbols, value, join).starts.contains(&parameter))
}

fn chains_to(func: &Function, symbols: &Symbols, end: Value, join: Block) -> Chains {
    let mut found = Chains::default();
    let mut queue: SmallVec<[(Value, Chain); RECURRENCE_VALUES]> = SmallVec::new();
    queue.push((end, Chain::default()));

    let mut position = 0;
    while let Some(&(value, chain)) = queue.get(position) {
        position += 1;
        let Some(block) = func.block_of(value) else { continue };
        let mut enqueue = |input: Value, chain: Chain| {
            let has_room = queue.len() < RECURRENCE_VALUES;
            if has_room && !func.is_constant(input) && queue.iter().all(|&(seen, _)| seen != input) {
                queue.push((input, chain));
            }
        };

        let op = func.op(value);
        if op == Op::Param && block == join {
            found.worst = found.worst.worst(chain);
            found.starts.push(value);
        } else if op == Op::Param {
            for &edge in func.incoming(block).iter().take(RECURRENCE_VALUES) {
                enqueue(func.argument_for(edge, value), chain);
            }
        } else if !func.has_effect(value) {
            let longer = chain.through(func, symbols, value);
            for operand in func.operands(value) {
                enqueue(operand, longer);
            }
        }
    }
    found
}

/// Whether the value is cut down to so few bits that a table which it indexes stays in the cache.
fn is_small_index(func: &Function, value: Value) -> bool {
    match func.op(value) {
        Op::And => func.as_bits(func.operand(value, 1)).is_some_and(|mask| mask <= u128::from(u16::MAX)),
        Op::ZExt | Op::SExt => func.ty(func.operand(value, 0)).bits() <= u16::BITS,
        _ => false,
    }
}

fn is_in_small_object(func: &Function, symbols: &Symbols, pointer: Value) -> bool {
    let mut base = pointer;
    for _ in 0..RECURRENCE_VALUES {
        if func.op(base) != Op::PtrAdd {
            break;
        }
        base = func.operand(base, 0);
    }

    let bytes = if let Some((slot, _)) = func.as_slot_address(base) {
        func.slots[slot].size
    } else if let Some((symbol, _)) = func.as_address(base)
        && let Definition::Data(data) = &symbols[symbol].definition
    {
        data.size
    } else {
        return false;
    };
    bytes <= func.target.costs.cached_object_bytes
}
