//! The values that a selection or a join chooses from.
//!
//! ```text
//! b1(%p):                           %p is $a, $b or $c
//!     %q = select %x, $b, %p
//!     %r = select %y, $c, %q
//!     br %z, b1(%r), b2             (and b1 is entered with $a)
//! ```

use crate::limits::scalar::CHOICES_FOLLOWED;
use smallvec::{SmallVec, smallvec};
use weft_ir::{Function, Op, Value};

pub type Choices = SmallVec<[Value; 4]>;

/// The value is always one of these, of which none is a selection or a parameter. None if there are too many, or if
/// the function's caller has a say.
pub fn choices(func: &Function, value: Value) -> Option<Choices> {
    let mut found = Choices::new();
    let mut visited = Choices::new();
    let mut pending: Choices = smallvec![value];
    let mut budget = CHOICES_FOLLOWED;

    while let Some(value) = pending.pop() {
        if visited.contains(&value) {
            continue;
        }
        visited.push(value);

        match func.op(value) {
            Op::Select => {
                budget = budget.checked_sub(2)?;
                pending.extend(func.operands(value).skip(1));
            }
            Op::Param => {
                let block = func.block_of(value).filter(|&block| block != func.entry())?;
                let edges = func.incoming(block);
                budget = budget.checked_sub(edges.len())?;
                pending.extend(edges.iter().map(|&edge| func.argument_for(edge, value)));
            }
            _ => found.push(value),
        }
    }
    Some(found)
}
