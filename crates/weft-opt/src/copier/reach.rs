//! Which blocks may use the values of some blocks that are about to be copied. The repair of SSA need search no others.
//!
//! A use is dominated by its definition, and many copied blocks keep all their values to themselves.

use crate::analyses::UseCounts;
use cranelift_entity::EntityRef;
use weft_ir::{Block, Dominators, Function, Value};

/// The default excludes nothing.
#[derive(Default)]
pub struct Reach {
    /// By block. It ends before the blocks that were added later.
    is_excluded: Vec<bool>,
}

impl Reach {
    /// It holds for as long as the blocks that exist now gain no operands and no arguments.
    pub fn of(
        func: &Function,
        dominators: &Dominators,
        use_counts: &UseCounts,
        originals: impl Iterator<Item = Block>,
    ) -> Reach {
        let mut is_excluded = vec![true; func.block_count()];
        let mut originals: Vec<Block> = originals.collect();
        originals.sort_unstable_by_key(|&block| dominators.preorder_index(block));
        originals.dedup();

        // In preorder, a block that is included already has all its subtree included.
        for block in originals {
            if is_excluded[block.index()] && is_used_elsewhere(func, use_counts, block) {
                for below in dominators.subtree(block) {
                    is_excluded[below.index()] = false;
                }
            }
        }
        Reach { is_excluded }
    }

    #[inline]
    pub fn excludes(&self, block: Block) -> bool {
        self.is_excluded.get(block.index()) == Some(&true)
    }
}

/// Whether the block's values have more uses than the block itself makes of them.
fn is_used_elsewhere(func: &Function, use_counts: &UseCounts, block: Block) -> bool {
    let is_own = |value: &Value| func.block_of(*value) == Some(block);
    let mut all_uses = 0;
    let mut own_uses = 0;
    for parameter in func.parameters(block) {
        all_uses += use_counts[parameter.index()] as usize;
    }
    for value in func.instructions(block) {
        all_uses += use_counts[value.index()] as usize;
        own_uses += func.operands(value).filter(is_own).count();
    }
    for &edge in func.outgoing(block) {
        own_uses += func.arguments(edge).filter(is_own).count();
    }
    all_uses > own_uses
}
