//! Constant bounds on the bytes between a pointer and the end of its object.
//!
//! Each question follows its pointer back to slots, variables and allocations, for a bounded number of steps. A question
//! about the most is never answered with too little, since a fortified function would then stop a correct program.

use smallvec::{SmallVec, smallvec};
use weft_ir::{Definition, Function, Linkage, Op, Symbols, Value};

use crate::choices::choices;
use crate::limits::memory::OBJECT_SIZE_POINTERS;
use crate::memory::split_address;
use crate::options::Level;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inlining {
    /// The object behind a parameter may yet come into view, so the size that is stated for it does not count.
    MayGoOn,
    Over,
}

/// What an `object_size` instruction asks for.
#[derive(Clone, Copy)]
pub struct Question {
    pub wants_member: bool,
    pub wants_least: bool,
    pub is_dynamic: bool,
    /// Whether a member of an unknown object is taken to be whole.
    trusts_types: bool,
    pub inlining: Inlining,
}

impl Question {
    pub const MOST_IN_OBJECT: Question = Question {
        wants_member: false,
        wants_least: false,
        is_dynamic: false,
        trusts_types: true,
        inlining: Inlining::MayGoOn,
    };

    pub fn of(func: &Function, value: Value, level: Level, inlining: Inlining) -> Question {
        // The two low bits are the second argument of `__builtin_object_size`.
        let kind = func.aux(value);
        let wants_member = kind & 1 != 0;
        let wants_least = kind & 2 != 0;
        let is_dynamic = kind & 4 != 0;

        // Code for a debugger loads each pointer from its variable, which may hide a short allocation.
        let trusts_types = !wants_least || level > Level::Og;
        Question { wants_member, wants_least, is_dynamic, trusts_types, inlining }
    }

    /// The same question about the whole object.
    pub fn of_object(self) -> Question {
        Question { wants_member: false, ..self }
    }

    pub fn answer(self, func: &Function, symbols: &Symbols, pointer: Value) -> Option<u64> {
        let Question { wants_member, wants_least, trusts_types, .. } = self;
        let mut search =
            Search { func, symbols, wants_least, wants_member, trusts_types, budget: OBJECT_SIZE_POINTERS };
        Some(search.room(pointer)?.after)
    }
}

/// The bytes that a `subobject` leaves in its member; none if the member runs on to the end of its object.
pub fn member_room(func: &Function, mark: Value) -> Option<u64> {
    func.as_bits(func.operand(mark, 1)).map(|room| room as u64).filter(|&room| room != u64::MAX)
}

/// Whether a `subobject` states the size of a buffer that was passed in.
pub fn bounds_parameter(func: &Function, mark: Value) -> bool {
    func.aux(mark) == Op::WHOLE_OBJECT
}

pub enum Size {
    Fixed(u64),
    Product(SmallVec<[Value; 2]>),
}

/// The size of the object that `base` makes or names.
pub fn size_of_object(func: &Function, symbols: &Symbols, base: Value) -> Option<Size> {
    match func.op(base) {
        Op::SlotAddress => {
            let (slot, _) = func.as_slot_address(base)?;
            Some(Size::Fixed(func.slots[slot].size))
        }
        Op::Address | Op::ThreadAddress => {
            let variable = &symbols[weft_ir::Symbol::from_u32(func.aux(base))];
            let Definition::Data(data) = &variable.definition else { return None };
            let may_be_replaced = matches!(variable.linkage, Linkage::Weak | Linkage::Common);
            if may_be_replaced { None } else { Some(Size::Fixed(data.size)) }
        }
        Op::Alloca => Some(Size::Product(smallvec![func.operand(base, 0)])),
        Op::Call => {
            let mask = symbols[func.callee(base)?].size_arguments;
            let mut factors = SmallVec::new();
            for (index, argument) in (0..u32::BITS).zip(func.operands(base).skip(1)) {
                if mask >> index & 1 != 0 && func.ty(argument).is_int() {
                    factors.push(argument);
                }
            }
            let has_every_factor = mask != 0 && factors.len() == mask.count_ones() as usize;
            has_every_factor.then_some(Size::Product(factors))
        }
        _ => None,
    }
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
    trusts_types: bool,
    budget: u32,
}

impl Search<'_> {
    fn room(&mut self, pointer: Value) -> Option<Room> {
        self.budget = self.budget.checked_sub(1)?;
        let func = self.func;
        let (base, offset) = split_address(func, pointer);
        let room = match func.op(base) {
            // A step back may lead out of a member, to the structure around it.
            _ if self.wants_member && !self.wants_least && offset < 0 => return self.room_in_object(pointer),
            Op::Subobject if self.wants_member && !bounds_parameter(func, base) => self.room_in_member(base)?,
            Op::Subobject => self.room(func.operand(base, 0))?,
            Op::Select | Op::Param => self.either(choices(func, base)?.into_iter())?,
            // Without its member's bounds, a pointer may be anywhere in a smaller object.
            _ if self.wants_least && self.wants_member => return None,
            Op::PtrAdd if !self.wants_least => {
                return self.room_in_object(func.operand(base, 0)).map(|room| Room { after: room.whole, ..room });
            }
            _ => self.size(base).map(|whole| Room { after: whole, whole })?,
        };

        // A step back may have left the object.
        if offset < 0 && self.wants_least {
            return None;
        }
        let after = u64::try_from(i128::from(room.after) - i128::from(offset)).unwrap_or(0);
        Some(Room { after: after.min(room.whole), ..room })
    }

    /// The marks on the way to this one are of members that the pointer has left, so only the allocation can be shorter.
    fn room_in_member(&mut self, mark: Value) -> Option<Room> {
        let object = self.room_in_object(self.func.operand(mark, 0));
        match (member_room(self.func, mark), object) {
            (Some(after), Some(object)) => Some(Room { after: after.min(object.after), ..object }),
            (Some(after), None) if self.trusts_types => Some(Room { after, whole: u64::MAX }),
            (None, object) if !self.wants_least => object,
            _ => None,
        }
    }

    fn room_in_object(&mut self, pointer: Value) -> Option<Room> {
        let wanted_member = std::mem::replace(&mut self.wants_member, false);
        let room = self.room(pointer);
        self.wants_member = wanted_member;
        room
    }

    /// The most, or the least, over several pointers.
    fn either(&mut self, choices: impl Iterator<Item = Value>) -> Option<Room> {
        let func = self.func;
        let choices = choices.filter(|&choice| func.op(choice) != Op::Undef);
        let pick = if self.wants_least { u64::min } else { u64::max };
        let rooms: Vec<Room> = choices.map(|choice| self.room(choice)).collect::<Option<_>>()?;
        rooms.into_iter().reduce(|a, b| Room { after: pick(a.after, b.after), whole: pick(a.whole, b.whole) })
    }

    fn size(&self, base: Value) -> Option<u64> {
        let times = |product: u64, factor| product.checked_mul(self.func.as_bits(factor)? as u64);
        match size_of_object(self.func, self.symbols, base)? {
            Size::Fixed(bytes) => Some(bytes),
            Size::Product(factors) => factors.into_iter().try_fold(1, times),
        }
    }
}
