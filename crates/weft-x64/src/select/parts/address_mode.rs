//! How much of a pointer's arithmetic one operand can do.
//!
//! ```text
//! %offset = shl %i, 2
//! %element = ptr_add %array, %offset
//! %x = load.i32 %element[8]                 movl 8(%array,%i,4), %x
//! ```

use std::ops::Range;

use weft_ir::{Op, Value};

use super::matcher::Matcher;

/// How many constant additions in a row an address absorbs.
const OFFSETS_ABSORBED: usize = 4;
/// An indexed address is repeated at up to this many uses.
const MOST_INDEXED_USES: u8 = 4;
/// Displacements that leave room to add a place in the frame, or the offset of a piece.
pub const DISPLACEMENTS: Range<i64> = -(1 << 29)..1 << 29;
/// Constants around an index that, even scaled, leave room for any of those.
const LARGEST_ADDEND: i64 = (1 << 20) - 1;

/// A pointer taken apart: `base + index + displacement`.
#[derive(Clone, Copy)]
pub struct Sum {
    pub base: Value,
    pub index: Option<Value>,
    pub displacement: i64,
}

impl Sum {
    /// Absorbs the additions that make up the base, as far as they then need not be done at all.
    #[inline]
    pub fn absorb_base(mut self, matcher: &Matcher<'_>) -> Sum {
        let func = matcher.func();
        for _ in 0..=OFFSETS_ABSORBED {
            if func.op(self.base) != Op::PtrAdd || matcher.uses().is_used_as_data(self.base) {
                break;
            }
            let (base, offset) = func.operand_pair(self.base);
            match matcher.immediate(offset) {
                Some(offset) if DISPLACEMENTS.contains(&(self.displacement + offset)) => self.displacement += offset,
                None if self.index.is_none() && is_worth_indexing(matcher, self.base) => self.index = Some(offset),
                _ => break,
            }
            self.base = base;
        }
        self
    }
}

/// Repeating `base + index` at each use keeps two registers occupied where one could do, unless the base has one anyway.
fn is_worth_indexing(matcher: &Matcher<'_>, sum: Value) -> bool {
    let uses = matcher.uses();
    let base = matcher.func().operand(sum, 0);
    let is_near = !uses.is_used_in_other_block(sum) || uses.count(base) > 1 && matcher.is_cheap_here(sum);

    is_near && uses.count(sum) <= MOST_INDEXED_USES
        || matcher.func().op(base) == Op::SlotAddress
        || matcher.is_absorbable(sum)
}

/// An integer as `value * factor + addend`.
#[derive(Clone, Copy)]
pub struct Scaled {
    pub value: Value,
    pub factor: i64,
    pub addend: i64,
}

/// Which multiplications an index may take over.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Products {
    Absorbable,
    /// Also one that is computed anyway for its other uses, since a scale costs an address nothing.
    Any,
}

impl Scaled {
    /// For the index of an address: finds a multiplication by 2, 4 or 8, and constants around it.
    pub fn for_address(matcher: &Matcher<'_>, index: Value) -> Scaled {
        Scaled::new(matcher, index, Products::Any)
    }

    /// The same for a term of a sum, which gains only if the multiplication then vanishes.
    pub fn for_sum(matcher: &Matcher<'_>, term: Value) -> Scaled {
        Scaled::new(matcher, term, Products::Absorbable)
    }

    fn new(matcher: &Matcher<'_>, index: Value, products: Products) -> Scaled {
        let func = matcher.func();
        let outer = Scaled::with_addend(matcher, index);
        let product = outer.value;
        let factor = match func.op(product) {
            Op::Shl if let Some(count @ 1..=3) = matcher.number(func.operand(product, 1)) => 1 << count,
            Op::Mul if let Some(factor @ (2 | 4 | 8)) = matcher.number(func.operand(product, 1)) => factor,
            _ => return outer,
        };

        let multiplicand = func.operand(product, 0);
        if matcher.is_absorbable(product) {
            let inner = Scaled::with_addend(matcher, multiplicand);
            Scaled { value: inner.value, factor, addend: outer.addend + inner.addend * factor }
        } else if products == Products::Any {
            Scaled { value: multiplicand, factor, addend: outer.addend }
        } else {
            outer
        }
    }

    /// Takes off a small constant that the value adds, if it may be absorbed.
    fn with_addend(matcher: &Matcher<'_>, value: Value) -> Scaled {
        if let Some((term, constant)) = matcher.absorb(value, Op::Add)
            && let Some(addend) = matcher.immediate(constant)
            && addend.abs() <= LARGEST_ADDEND
        {
            return Scaled { value: term, factor: 1, addend };
        }
        Scaled { value, factor: 1, addend: 0 }
    }
}
