//! Constant bounds on the bytes between a pointer and the end of its object.
//!
//! Each question follows its pointer back to slots, variables and allocations, for a bounded number of steps. A question
//! about the most is never answered with too little, since a fortified function would then stop a correct program.

use smallvec::{SmallVec, smallvec};
use weft_ir::{Definition, Function, Linkage, Op, Symbols, Value};

use crate::memory::split_address;
use crate::options::Level;

/// How many pointers are followed to find the objects that one may point into.
pub const POINTERS_FOLLOWED: u32 = 32;

/// What an `object_size` instruction asks for.
#[derive(Clone, Copy)]
pub struct Question {
    pub wants_member: bool,
    pub wants_least: bool,
    pub is_dynamic: bool,
    /// Whether a member of an unknown object is taken to be whole.
    trusts_types: bool,
    /// Whether a parameter's stated size counts. Until inlining is over, the object itself may yet come into view.
    pub trusts_parameters: bool,
}

impl Question {
    pub fn of(func: &Function, value: Value, level: Level, is_final: bool) -> Question {
        let [wants_member, wants_least, is_dynamic] = [1, 2, 4].map(|bit| func.aux(value) & bit != 0);
        // Unoptimized code loads each pointer from its variable, which hides every short allocation.
        let trusts_types = !wants_least || level != Level::O0;
        Question { wants_member, wants_least, is_dynamic, trusts_types, trusts_parameters: is_final }
    }

    /// The same question about the whole object.
    pub fn of_object(self) -> Question {
        Question { wants_member: false, ..self }
    }

    pub fn answer(self, func: &Function, symbols: &Symbols, pointer: Value) -> Option<u64> {
        let Question { wants_member, wants_least, trusts_types, .. } = self;
        let mut search = Search { func, symbols, wants_least, wants_member, trusts_types, budget: POINTERS_FOLLOWED };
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
        Op::SlotAddress => Some(Size::Fixed(func.slots[func.as_slot_address(base)?.0].size)),
        Op::Address => {
            let variable = &symbols[func.as_address(base)?.0];
            let Definition::Data(data) = &variable.definition else { return None };
            (!matches!(variable.linkage, Linkage::Weak | Linkage::Common)).then_some(Size::Fixed(data.size))
        }
        Op::Alloca => Some(Size::Product(smallvec![func.operand(base, 0)])),
        Op::Call => {
            let mask = symbols[func.callee(base)?].size_arguments;
            let is_factor = |&(index, it): &(u32, Value)| mask >> index & 1 != 0 && func.ty(it).is_int();
            let factors: SmallVec<_> =
                (0..32).zip(func.operands(base).skip(1)).filter(is_factor).map(|it| it.1).collect();
            (mask != 0 && factors.len() == mask.count_ones() as usize).then_some(Size::Product(factors))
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
            Op::Select => self.either(func.operands(base).skip(1))?,
            Op::Param => {
                self.either(func.incoming(func.block_of(base)?).iter().map(|&it| func.argument_for(it, base)))?
            }
            // Without its member's bounds, a pointer may be anywhere in a smaller object.
            _ if self.wants_least && self.wants_member => return None,
            Op::PtrAdd if !self.wants_least => {
                return self.room_in_object(func.operand(base, 0)).map(|room| Room { after: room.whole, ..room });
            }
            _ => self.size(base).map(|whole| Room { after: whole, whole })?,
        };
        let after = u64::try_from(i128::from(room.after) - i128::from(offset)).unwrap_or(0);
        Some(Room { after: after.min(room.whole), ..room }).filter(|_| offset >= 0 || !self.wants_least)
    }

    /// The marks on the way to this one are of members that the pointer has left, so only the allocation can be shorter.
    fn room_in_member(&mut self, mark: Value) -> Option<Room> {
        let object = self.room_in_object(self.func.operand(mark, 0));
        let Some(after) = member_room(self.func, mark) else { return object.filter(|_| !self.wants_least) };
        let object = object.or(self.trusts_types.then_some(Room { after, whole: u64::MAX }))?;
        Some(Room { after: after.min(object.after), ..object })
    }

    fn room_in_object(&mut self, pointer: Value) -> Option<Room> {
        let wanted_member = std::mem::replace(&mut self.wants_member, false);
        let room = self.room(pointer);
        self.wants_member = wanted_member;
        room
    }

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
