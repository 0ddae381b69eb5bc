//! Gives an access the name of its variable, where its pointer has compared equal to that variable's address.
//!
//! ```text
//!     br (eq %p, @count), same, other
//! same:
//!     %v = load.i32 %p             =>        %v = load.i32 @count
//! ```
//!
//! Equal pointers need not be interchangeable. One may point just past the end of the variable's neighbour, so only an
//! access that lies inside the variable is changed; and one may be promised not to alias the variable's name.

use super::edit::Edit;
use std::cell::OnceCell;
use weft_ir::{Attributes, Definition, Function, Op, Symbols, Value};
use weft_range::{Point, Ranges};

pub struct AddressRewriter<'a> {
    func: &'a Function,
    symbols: &'a Symbols,
    /// Until some pointer has been compared with a symbol's address, no access is worth a question.
    has_seen_comparison: bool,
    has_exclusive_pointers: OnceCell<bool>,
}

impl<'a> AddressRewriter<'a> {
    pub fn new(func: &'a Function, symbols: &'a Symbols) -> Self {
        AddressRewriter { func, symbols, has_seen_comparison: false, has_exclusive_pointers: OnceCell::new() }
    }

    #[inline]
    pub fn note_comparison(&mut self, comparison: Value) {
        let (left, right) = self.func.operand_pair(comparison);
        self.has_seen_comparison |= self.func.op(left) == Op::Address || self.func.op(right) == Op::Address;
    }

    #[inline]
    pub fn named_access(&self, ranges: &mut Ranges<'_>, access: Value) -> Option<Edit> {
        if !self.has_seen_comparison {
            return None;
        }
        let address = ranges.equal_address(self.func.operand(access, 0), Point::Before(access))?;
        let may_rename = self.lies_inside(access, address)
            && !*self.has_exclusive_pointers.get_or_init(|| has_exclusive_pointers(self.func, self.symbols));
        if may_rename { Some(Edit::Address { access, address }) } else { None }
    }

    fn lies_inside(&self, access: Value, address: Value) -> bool {
        let func = self.func;
        let Some((symbol, start)) = func.as_address(address) else { return false };
        let Definition::Data(data) = &self.symbols[symbol].definition else { return false };

        let moved = if func.op(access) == Op::Load { access } else { func.operand(access, 1) };
        let first_byte = i128::from(start) + i128::from(func.offset(access));
        first_byte >= 0 && first_byte + i128::from(func.ty(moved).bytes()) <= data.size.into()
    }
}

/// Whether the function has a pointer that may equal a variable's address, though it is promised not to alias the
/// variable's name: a `restrict` parameter, or what an allocator has cut from a pool. Any pointer may be a copy of it.
fn has_exclusive_pointers(func: &Function, symbols: &Symbols) -> bool {
    let is_own_allocator =
        |callee| symbols[callee].has(Attributes::MALLOC) && !symbols[callee].has(Attributes::LIBRARY);
    let allocates = |value| func.op(value) == Op::Call && func.callee(value).is_some_and(is_own_allocator);
    func.restrict_parameters != 0 || func.all_instructions().any(allocates)
}
