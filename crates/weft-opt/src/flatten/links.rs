//! Loads both of a node's neighbouring links, so that a search need not know which it follows before the load can start.
//!
//! ```text
//!     br %less, left, right              %crosses = ...the links lie near the end of a page...
//! left:                                  br %crosses, as_before, both
//!     %l = load.ptr %node[8]         both:
//!     jump join(%l)            =>        %l = load.ptr %node[8]
//! right:                                 %r = load.ptr %node[16]
//!     %r = load.ptr %node[16]            %child = select %less, %l, %r
//!     jump join(%r)                      jump join(%child)
//! ```
//!
//! To name one member of a structure is to promise them all. But programs allocate only the start of one, or cast one
//! pointer to several types, so the other link is read only if it lies in the same page, where it cannot fault.

use crate::limits::flatten::{LINK_BYTES, PAGE_CROSSING_CHANCE};
use weft_ir::{Block, Builder, Function, Op, Type, Value};

/// Two loads of members of one node.
pub struct Links {
    node: Value,
    /// The offset of the last byte that either reads.
    last_byte: i64,
    /// A power of two that is no less than the bytes from the first to the last.
    span: u64,
}

impl Links {
    /// Each load must be all that its block does.
    pub fn of(func: &Function, one: Value, other: Value) -> Option<Links> {
        let node = func.operand(one, 0);
        let is_link = |load: Value| {
            func.previous(load).is_none() && func.operand(load, 0) == node && func.access(load).tag.member() != 0
        };
        if !is_link(one) || !is_link(other) {
            return None;
        }

        let first_byte = i64::from(func.offset(one).min(func.offset(other)));
        let last_byte = i64::from(func.offset(one).max(func.offset(other))) + i64::from(func.ty(one).bytes()) - 1;
        let span = (last_byte.abs_diff(first_byte) + 1).next_power_of_two();
        if span <= LINK_BYTES { Some(Links { node, last_byte, span }) } else { None }
    }

    /// Moves a branch behind a test for the end of a page. Returns an open block, in which both links may be loaded.
    pub fn add_guard(&self, func: &mut Function, branch: Value) -> Block {
        let block = func.block_of(branch).expect("a branch in a block");
        let location = func.location(branch);
        let as_before = func.split_block(branch);
        let both = func.add_block();

        // The first byte is in the last one's page, unless the last is among the first few there.
        let mask = func.target.costs.page_bytes - self.span;
        let mut builder = Builder::at_end(func, block, location);
        let node = builder.reinterpret(Type::I64, self.node);
        let last = builder.with_immediate(Op::Add, node, self.last_byte);
        let place_in_page = builder.with_immediate(Op::And, last, mask as i64);
        let may_cross = builder.with_immediate(Op::Eq, place_in_page, 0);

        let [rare, usual] = builder.branch(may_cross, as_before, both);
        func.set_probability(rare, Some(PAGE_CROSSING_CHANCE));
        func.set_probability(usual, Some(1.0 - PAGE_CROSSING_CHANCE));
        both
    }
}
