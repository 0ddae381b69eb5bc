//! Which shadow bytes must be zero for a whole group of accesses to be right, and how few instructions can test them.

use smallvec::SmallVec;
use weft_ir::shadow::GRANULE;

use super::group::{Group, Member};

const GRANULE_BYTES: i32 = GRANULE as i32;

pub struct Filter {
    /// The address from whose granule the others are counted, in bytes from the group's first access.
    pub origin: i32,
    pub tests: SmallVec<[ShadowTest; 2]>,
}

/// Some neighbouring shadow bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShadowTest {
    pub first_granule: i32,
    pub bytes: ShadowBytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShadowBytes {
    /// 1, 2, 4 or 8 in a row.
    Run(u32),
    /// Those of four that the mask covers.
    Masked(u32),
}

impl Filter {
    pub fn of(group: &Group) -> Filter {
        if let Some(member) = group.lone_aligned_access() {
            let bytes = ShadowBytes::Run(u64::from(member.check.size).div_ceil(GRANULE) as u32);
            return Filter { origin: 0, tests: SmallVec::from_slice(&[ShadowTest { first_granule: 0, bytes }]) };
        }

        let granule_start = group.members.iter().find_map(|it| Some(it.distance - i32::from(it.check.phase?)));
        let lowest = group.members.iter().map(|member| member.distance).min().expect("a group has a member");
        let origin = granule_start.unwrap_or(lowest);
        // An origin anywhere in its granule can push a byte into the next one.
        let slack = if granule_start.is_some() { 0 } else { GRANULE_BYTES - 1 };

        let mut granules: SmallVec<[i32; 16]> = SmallVec::new();
        for member in &group.members {
            let first = member.distance - origin;
            let last = first + reach(member) + slack;
            granules.extend(first.div_euclid(GRANULE_BYTES)..=last.div_euclid(GRANULE_BYTES));
        }
        granules.sort_unstable();
        granules.dedup();
        Filter { origin, tests: cover(&granules) }
    }
}

/// From an access's first byte to the last that needs a look. An aligned one ends in the granule that this is in.
fn reach(member: &Member) -> i32 {
    let size = i32::from(member.check.size);
    if member.check.is_aligned { (size - GRANULE_BYTES).max(0) } else { size - 1 }
}

/// Tests for just these granules, which are sorted.
fn cover(mut granules: &[i32]) -> SmallVec<[ShadowTest; 2]> {
    let mut tests = SmallVec::new();
    while let Some(&first_granule) = granules.first() {
        let is_run = |length: usize| granules.get(length - 1) == Some(&(first_granule + length as i32 - 1));
        let count = if is_run(8) { 8 } else { granules.partition_point(|&granule| granule < first_granule + 4) };

        let bytes = if count.is_power_of_two() && is_run(count) {
            ShadowBytes::Run(count as u32)
        } else {
            ShadowBytes::Masked(granules[..count].iter().map(|granule| 0xff << (8 * (granule - first_granule))).sum())
        };
        tests.push(ShadowTest { first_granule, bytes });
        granules = &granules[count..];
    }
    tests
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_cover_exactly_the_granules() {
        for set in 1..1_u32 << 12 {
            let granules: Vec<i32> = (0..12).filter(|bit| set >> bit & 1 != 0).map(|bit| bit - 3).collect();
            let mut covered = Vec::new();
            for ShadowTest { first_granule, bytes } in cover(&granules) {
                let is_tested = |&byte: &u32| match bytes {
                    ShadowBytes::Run(length) => byte < length,
                    ShadowBytes::Masked(mask) => mask.unbounded_shr(8 * byte) & 0xff == 0xff,
                };
                covered.extend((0..8).filter(is_tested).map(|byte| first_granule + byte as i32));
            }
            assert_eq!(covered, granules);
        }
    }
}
