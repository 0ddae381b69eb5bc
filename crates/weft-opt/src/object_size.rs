//! How many bytes lie between a pointer and the end of its object: the answers to `__builtin_object_size`.
//!
//! Each question follows its pointer back to slots, variables and allocations, for a bounded number of steps. A question
//! about the most is never answered with too little, since a fortified function would then stop a correct program.

use crate::context::{Changed, Context};
use crate::memory::split_address;
use weft_ir::{Attributes, Definition, Function, Linkage, Op, Symbols, Type, Value};

/// How many pointers are followed to find the objects that one may point into.
const POINTERS_FOLLOWED: u32 = 32;

/// Answers what can be answered already, so that the checks that prove needless do not keep objects in memory.
pub fn settle_known_sizes(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    settle(func, cx.symbols, false)
}

/// Goes before the other hints, since `__builtin_constant_p` is often asked about what follows from a size.
pub fn settle_object_sizes(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    settle(func, cx.symbols, true)
}

fn settle(func: &mut Function, symbols: &Symbols, is_final: bool) -> Changed {
    let is_hint = |&value: &Value| matches!(func.op(value), Op::ObjectSize | Op::Subobject);
    let (questions, bounds): (Vec<Value>, Vec<Value>) =
        func.all_instructions().filter(is_hint).partition(|&hint| func.op(hint) == Op::ObjectSize);
    let mut changed = !bounds.is_empty();
    for question in questions {
        let (wants_least, wants_member) = (func.aux(question) & 2 != 0, func.aux(question) & 1 != 0);
        let mut search = Search { func, symbols, wants_least, wants_member, budget: POINTERS_FOLLOWED };
        let unknown = if wants_least { 0 } else { u64::MAX };
        if let Some(size) =
            search.room(func.operand(question, 0)).map(|room| room.after).or(is_final.then_some(unknown))
        {
            let answer = func.constant(Type::I64, size.into());
            func.replace(question, answer);
            changed = true;
        }
    }
    for bound in bounds {
        func.replace(bound, func.operand(bound, 0));
    }
    Changed::from(changed)
}

/// Bounds on the bytes from a pointer to the end of its object, and on the size of that object.
#[derive(Clone, Copy)]
struct Room {
    after: u64,
    whole: u64,
}

struct Search<'a> {
    func: &'a Function,
    symbols: &'a Symbols,
    wants_least: bool,
    wants_member: bool,
    budget: u32,
}

impl Search<'_> {
    fn room(&mut self, pointer: Value) -> Option<Room> {
        self.budget = self.budget.checked_sub(1)?;
        let func = self.func;
        let (base, offset) = split_address(func, pointer);
        let room = match func.op(base) {
            Op::Subobject if self.wants_member => {
                let after = func.as_bits(func.operand(base, 1))? as u64;
                let outer = self.room(func.operand(base, 0)).unwrap_or(Room { after, whole: u64::MAX });
                Room { after: after.min(outer.after), ..outer }
            }
            Op::Subobject => self.room(func.operand(base, 0))?,
            // Without its member's bounds, a pointer may be anywhere in a smaller object.
            _ if self.wants_least && self.wants_member => return None,
            Op::PtrAdd if !self.wants_least => {
                return self.room(func.operand(base, 0)).map(|room| Room { after: room.whole, ..room });
            }
            Op::Select => self.either(func.operands(base).skip(1))?,
            Op::Param => {
                self.either(func.incoming(func.block_of(base)?).iter().map(|&it| func.argument_for(it, base)))?
            }
            _ => self.size(base).map(|whole| Room { after: whole, whole })?,
        };
        let after = u64::try_from(i128::from(room.after) - i128::from(offset)).unwrap_or(0);
        Some(Room { after: after.min(room.whole), ..room }).filter(|_| offset >= 0 || !self.wants_least)
    }

    fn either(&mut self, choices: impl Iterator<Item = Value>) -> Option<Room> {
        let pick = if self.wants_least { u64::min } else { u64::max };
        let rooms: Vec<Room> = choices.map(|choice| self.room(choice)).collect::<Option<_>>()?;
        rooms.into_iter().reduce(|a, b| Room { after: pick(a.after, b.after), whole: pick(a.whole, b.whole) })
    }

    /// The size of the object that begins at `base`.
    fn size(&self, base: Value) -> Option<u64> {
        let func = self.func;
        let constant = |index: usize| func.as_bits(func.operands(base).nth(index)?).map(|bits| bits as u64);
        match func.op(base) {
            Op::SlotAddress => Some(func.slots[func.as_slot_address(base)?.0].size),
            Op::Address => {
                let variable = &self.symbols[func.as_address(base)?.0];
                let Definition::Data(data) = &variable.definition else { return None };
                (!matches!(variable.linkage, Linkage::Weak | Linkage::Common)).then_some(data.size)
            }
            Op::Alloca => constant(0),
            Op::Call => {
                let callee = &self.symbols[func.callee(base)?];
                match &*callee.name {
                    _ if !callee.has(Attributes::LIBRARY) => None,
                    "malloc" => constant(1),
                    "calloc" => constant(1)?.checked_mul(constant(2)?),
                    "realloc" | "aligned_alloc" => constant(2),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
