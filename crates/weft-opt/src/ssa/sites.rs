//! Which of a variable's sites, the blocks that write it or join it, is the nearest above a given block.
//!
//! A block's subtree is an interval in preorder, and such intervals nest. So the sites cut the preorder into regions,
//! each with one innermost site.

use crate::limits::scalar::{SSA_BLOCKS_PER_TABLED_REGION, SSA_TABLED_REGIONS};
use weft_ir::{Block, Dominators};

/// Lasts until the next region starts.
#[derive(Clone, Copy)]
struct Region {
    /// A preorder index.
    start: u32,
    site: Option<Block>,
}

/// Reused from one variable to the next.
#[derive(Default)]
pub struct SiteIndex {
    regions: Vec<Region>,
    /// The site for each single preorder index, if the regions are so many that searching them would cost more.
    table: Vec<Option<Block>>,
    /// While building: the sites whose subtrees have begun and not ended, outermost first.
    open: Vec<Block>,
}

impl SiteIndex {
    pub fn rebuild(&mut self, dominators: &Dominators, sites: &mut [Block]) {
        if sites.len() < SSA_TABLED_REGIONS {
            sites.sort_unstable_by_key(|&block| dominators.preorder_index(block));
        } else {
            sites.sort_by_cached_key(|&block| dominators.preorder_index(block));
        }

        self.regions.clear();
        self.regions.push(Region { start: 0, site: None });
        for &site in &*sites {
            self.close_while(dominators, |open| !dominators.dominates(open, site));
            self.regions.push(Region { start: dominators.preorder_index(site), site: Some(site) });
            self.open.push(site);
        }
        self.close_while(dominators, |_| true);

        self.table.clear();
        let block_count = dominators.preorder().len();
        if self.regions.len() >= SSA_TABLED_REGIONS.max(block_count / SSA_BLOCKS_PER_TABLED_REGION) {
            for (index, region) in self.regions.iter().enumerate() {
                let end = self.regions.get(index + 1).map_or(block_count, |next| next.start as usize);
                self.table.resize(end, region.site);
            }
        }
    }

    /// After the subtree of a site, the one around it is the innermost again.
    #[inline]
    fn close_while(&mut self, dominators: &Dominators, has_ended: impl Fn(Block) -> bool) {
        while let Some(closed) = self.open.pop_if(|open| has_ended(*open)) {
            let start = dominators.preorder_index(closed) + dominators.subtree(closed).len() as u32;
            self.regions.push(Region { start, site: self.open.last().copied() });
        }
    }

    /// The innermost site that dominates the block.
    #[inline]
    pub fn above(&self, dominators: &Dominators, block: Block) -> Option<Block> {
        let index = dominators.preorder_index(block);
        match self.table.get(index as usize) {
            Some(&site) => site,
            None => self.regions[self.regions.partition_point(|region| region.start <= index) - 1].site,
        }
    }
}
