//! The bounds that keep allocation linear, and the costs that guide it.

/// How many values liveness follows through one block. Colder ones live in memory instead. Few of them could have had
/// a register anyway, so a large function follows little more than a machine has registers.
pub fn tracked_per_block(blocks: usize) -> u32 {
    (30 + 66 * 800 / (800 + blocks)) as u32
}

/// Work that following any one value may do regardless, so that short ranges are always exact.
pub const FREE_LIVENESS_WORK: u32 = 48;

/// A value that stays within one block for more instructions than this is left out of the plan.
pub const LONGEST_PLANNED_LOCAL: u32 = 160;

/// How often one value may be refused by a web before it stops asking.
pub const JOIN_ATTEMPTS: u8 = 4;

/// How many registers one web may hold in different regions.
pub const REGIONS_PER_WEB: u8 = 3;

/// A web asks for a further region only if it still costs this much for each call of the function.
pub const LEAST_RETRIED_COST: f32 = 0.05;

/// How many registers are tried in full for one region.
pub const CANDIDATES: usize = 4;

/// A candidate is priced only if its conflicts are estimated at no more than this many times the best price so far.
pub const HOPELESS_ESTIMATE: f32 = 8.0;

/// How many instructions ahead an unplanned value looks for conflicts.
pub const LOOKAHEAD: u32 = 24;

/// How many enclosing cycles a range climbs before it is taken to last to the end of the function.
pub const CYCLE_DEPTH: usize = 16;

/// Costs are in reloads, and are multiplied by frequency.
pub const FOLDED_RELOAD_COST: f32 = 0.6;
pub const STORE_COST: f32 = 1.0;
pub const COPY_COST: f32 = 0.35;
pub const REMATERIALIZE_COST: f32 = 0.5;
/// One push and one pop: less than a store and a reload, being shorter and off the critical path.
pub const CALLEE_SAVE_COST: f32 = 0.9;

/// What a cycle of moves loses by going through memory, in instructions: the load has to wait for the store.
pub const STORE_FORWARDING_INSTRUCTIONS: usize = 4;

/// A floating value is kept across a loop if it is needed this often for each trip.
pub const HOISTED_USES_PER_TRIP: f32 = 0.45;

/// Blocks that run less often than this for each trip do not count towards a loop's pressure.
pub const WARM_SHARE: f32 = 0.2;
