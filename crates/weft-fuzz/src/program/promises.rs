//! Tells the optimizer, truthfully, about a module's runs: the promises they kept and the code they never reached.

use cranelift_entity::{EntityRef, SecondaryMap};
use fastrand::Rng;
use weft_interpret::{Event, Step};
use weft_ir::{Block, Function, Op, Promises, Symbol, Type, Value, allowed_promises, evaluate};

use super::style::chance;

/// The percentage of the blocks that never ran that are declared unreachable.
const CUT_BLOCKS: u32 = 8;

#[derive(Clone, Copy, Default)]
struct Conduct {
    has_run: bool,
    broken: Promises,
}

/// What each instruction has been seen to do.
#[derive(Default)]
pub(super) struct Record(SecondaryMap<Symbol, Vec<Conduct>>);

impl Record {
    pub fn watch(&mut self, step: &Step<'_>) {
        let func = step.func;
        let conduct = &mut self.0[func.symbol];
        conduct.resize(func.value_count(), Conduct::default());
        let value = match step.event {
            Event::Computed(value) => value,
            Event::Leaving(edge) => func.first(func.target(edge)).expect("a finished block"),
        };
        let conduct = &mut conduct[value.index()];
        conduct.has_run = true;
        for promise in
            (allowed_promises(func.op(value)) - conduct.broken).iter().filter(|_| step.event == Event::Computed(value))
        {
            let mut operands = [0; 2];
            let mut known =
                func.operands(value).zip(&mut operands).map(|(it, bits)| step.bits(it).map(|it| *bits = it));
            let promising = func.instruction(value).with_promises(promise);
            let operand_type = func.ty(func.operand(value, 0));
            if known.any(|it| it.is_none()) || evaluate(promising, operand_type, &operands).value().is_none() {
                conduct.broken |= promise;
            }
        }
    }

    /// Makes `percent` of the promises that were never broken.
    pub fn apply(&self, func: &mut Function, percent: u32, random: &mut Rng) {
        let seen = &self.0[func.symbol];
        let conduct = |value: Value| seen.get(value.index()).copied().unwrap_or_default();
        for value in func.all_instructions().collect::<Vec<_>>() {
            // No single step can show that these would change the result.
            let unwatched = Promises::REGROUP | Promises::INDEPENDENT;
            let kept = (allowed_promises(func.op(value)) - conduct(value).broken - unwatched).iter();
            func.set_promises(value, kept.filter(|_| chance(random, percent * 3 / 4)).collect());
        }
        for block in func.blocks().skip(1).collect::<Vec<_>>() {
            let end = func.end_of(block);
            let never_ran = !conduct(func.first(block).unwrap_or(end)).has_run;
            let may_cut = never_ran && func.op(end) != Op::IndirectJump && !depends_on_layout(func, block);
            if may_cut && chance(random, CUT_BLOCKS * percent / 100) {
                func.cut_off(end, if chance(random, 75) { Op::Unreachable } else { Op::Trap });
            }
        }
        func.remove_unreachable_blocks();
    }
}

/// Whether the block is an arm of a test of two pointers. Objects that are neighbours in the interpreter need not be so
/// in the linked program.
fn depends_on_layout(func: &Function, block: Block) -> bool {
    let &[edge] = func.incoming(block) else { return false };
    let end = func.end_of(func.source(edge));
    if func.op(end) != Op::Branch {
        return false;
    }
    let test = func.operand(end, 0);
    func.op(test) == Op::Eq && func.ty(func.operand(test, 0)) == Type::PTR
}
