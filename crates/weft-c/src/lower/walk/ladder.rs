//! The shared way out for jumps that pass many guards.
//!
//! If each such jump had its own copy of each guard, the code would be jumps times guards in size. So it notes where it
//! is going and enters a *ladder*, which has one rung for each guard. A rung runs its guard, sends off the jumps that
//! have now passed their last, and leads the rest to the rung of the guard around it.
//!
//! ```text
//!     store $goal, 7
//!     jump inner_rung
//! inner_rung:
//!     call @unlock($lock)
//!     %goal = load.i64 $goal
//!     switch %goal, outer_rung, [7] label
//! ```

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_ir::{Access, Block, Case, Op, Type, Value};

use crate::lower::code::Code;
use crate::tree::{GuardId, Routine, RoutineMap};

#[derive(Clone, Default)]
struct Rung {
    block: Option<Block>,
    /// Where the jumps go that pass no guard after this one.
    targets: Vec<Block>,
}

/// Where all returns leave the ladder.
struct SharedReturn {
    block: Block,
    /// The slot in which each result waits, with its type.
    slots: Vec<(Value, Type)>,
}

pub struct Ladder {
    rungs: RoutineMap<GuardId, Rung>,
    /// The slot that tells where a jump is going.
    goal: Option<Value>,
    shared_return: Option<SharedReturn>,
}

impl Ladder {
    pub fn new(routine: &Routine<'_>) -> Ladder {
        Ladder { rungs: RoutineMap::starting_at(routine.keys_at_start.guard), goal: None, shared_return: None }
    }

    /// Goes to `target` by way of the rungs from that of `first` to that of `last`.
    pub fn enter(&mut self, code: &mut Code<'_>, first: GuardId, last: GuardId, target: Block) {
        if !code.is_reachable() {
            return;
        }
        self.rungs[last].targets.push(target);

        let goal = self.goal(code);
        let number = code.int(Type::I64, goal_number(last, target) as i64);
        code.store(goal, 0, number, Access::PLAIN);

        let rung = self.rung(code, first);
        code.jump(rung, &[]);
    }

    fn goal(&mut self, code: &mut Code<'_>) -> Value {
        *self.goal.get_or_insert_with(|| code.slot(8, 8))
    }

    fn rung(&mut self, code: &mut Code<'_>, guard: GuardId) -> Block {
        *self.rungs[guard].block.get_or_insert_with(|| code.add_block())
    }

    /// The guard's rung, if anything leads there.
    pub fn rung_if_used(&self, guard: GuardId) -> Option<Block> {
        self.rungs[guard].block
    }

    /// Ends a rung, whose guard has just run. `outer` is the guard around that.
    pub fn leave_rung(&mut self, code: &mut Code<'_>, guard: GuardId, outer: Option<GuardId>) {
        let mut targets = std::mem::take(&mut self.rungs[guard].targets);
        targets.sort_unstable();
        targets.dedup();

        // At the last rung, a jump that goes to none of the other targets goes to the remaining one.
        let default = match outer {
            Some(outer) => Some(self.rung(code, outer)),
            None => targets.pop(),
        };
        let Some(default) = default else { return code.end_with(Op::Unreachable, &[]) };
        if targets.is_empty() || !code.is_reachable() {
            return code.jump(default, &[]);
        }

        let mut cases = Vec::new();
        for (&target, successor) in targets.iter().zip(1..) {
            let number = goal_number(guard, target);
            cases.push(Case { low: number, high: number, successor });
        }
        targets.insert(0, default);

        let goal = self.goal(code);
        let number = code.load(Type::I64, goal, 0, Access::PLAIN);
        code.switch(number, cases, &targets);
        code.leave();
    }

    /// Puts the results of a return aside, and gives the block that will return them.
    pub fn defer_return(&mut self, code: &mut Code<'_>, results: &[Value]) -> Block {
        let shared = self.shared_return.get_or_insert_with(|| {
            let mut slots = Vec::new();
            for &result in results {
                let ty = code.ty(result);
                let bytes = ty.bytes().next_power_of_two();
                slots.push((code.slot(bytes.into(), bytes), ty));
            }
            SharedReturn { block: code.add_block(), slots }
        });

        for (&(slot, _), &result) in shared.slots.iter().zip(results) {
            code.store(slot, 0, result, Access::PLAIN);
        }
        shared.block
    }

    /// Once all rungs are built.
    pub fn finish_return(&mut self, code: &mut Code<'_>) {
        let Some(SharedReturn { block, slots }) = self.shared_return.take() else { return };
        code.enter(block);
        let results: SmallVec<[Value; 2]> =
            slots.iter().map(|&(slot, ty)| code.load(ty, slot, 0, Access::PLAIN)).collect();
        code.end_with(Op::Return, &results);
    }
}

/// Two jumps to one label can differ in their last guard, when the label is in a scope that only one of them is in.
fn goal_number(last: GuardId, target: Block) -> u64 {
    (last.index() as u64) << 32 | target.index() as u64
}
