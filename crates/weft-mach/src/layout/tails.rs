//! Tail duplication by measured counts: a hot jump gives way to a copy of the blocks that it leads through.
//!
//! ```text
//! add:   ...                         add:   ...
//!        goto fetch                         op = *pc
//! fetch: op = *pc               =>          if op > 9 goto bad
//!        if op > 9 goto bad                 goto *table[op]
//!        goto *table[op]
//! ```
//!
//! The copy follows the likely edges until control would have been transferred anyway, or arrives at the block that
//! comes next. It then saves one jump that is taken, and an interpreter's dispatch gets a branch history of its own.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use crate::mir::{Block, Edge, Exit, Function};

/// The instructions that a jump buys which is just hot. They rise with the root of its heat.
const HOT_TAIL_SIZE: f32 = 3.0;
const LONGEST_TAIL: f32 = 16.0;
/// A copy goes on through a branch along an edge that is this likely.
const LIKELY: f32 = 0.7;

pub type Tail = SmallVec<[Block; 4]>;

/// A jump that is about to be written.
pub struct Jump {
    pub from: Block,
    pub to: Block,
    /// The block that is placed after it.
    pub next: Option<Block>,
    pub heat: f32,
}

/// The blocks to copy, if that pays. `following` has the block placed after each, and `size_of` gives None for one that
/// must not be copied.
pub fn choose(
    func: &Function,
    jump: &Jump,
    following: &[Option<Block>],
    size_of: impl Fn(Block) -> Option<usize>,
) -> Option<Tail> {
    let mut room = (HOT_TAIL_SIZE * jump.heat.sqrt()).min(LONGEST_TAIL) as usize;
    let mut tail = Tail::new();
    let mut block = jump.to;
    while block != jump.from {
        room = room.checked_sub(size_of(block)? + 1)?;
        tail.push(block);

        let data = &func.blocks[block];
        match data.exit {
            Exit::Table(_) | Exit::Computed | Exit::Return => return Some(tail),
            Exit::Unwind(_) | Exit::Unreachable => return None,
            Exit::Jump | Exit::Branch(_) => {}
        }

        let falls_through = |edge: &&Edge| following[block.index()] == Some(edge.to);
        let Some(onward) = data.edges.iter().find(falls_through) else { return Some(tail) };
        if onward.probability <= 1.0 - LIKELY || data.edges.iter().any(|edge| Some(edge.to) == jump.next) {
            return Some(tail);
        }
        if onward.probability < LIKELY {
            return None;
        }
        block = onward.to;
    }
    None
}
