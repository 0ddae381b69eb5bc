//! Finds instructions for a shuffle.
//!
//! With AVX, if no one instruction does it, each way to break it into simpler shuffles is tried, and the cheapest is kept. Every
//! way leads to fewer sources, to a smaller size, or to patterns that move either whole lanes or nothing between groups,
//! so the search is shallow.
//!
//! ```text
//!                                                    vshufps $0x88, %b, %a, %pairs
//! %even = shuffle %a, %b, [0, 2, 4, ..., 14]   =>    vpermq $0xd8, %pairs, %even
//! ```

use smallvec::SmallVec;
use weft_ir::{Features, Op, Type};
use weft_target::x86_64::Repertoire;
use weft_target::x86_64::features::{AVX, AVX2};

use super::instructions::{self, Domain};
use super::pattern::{GROUP, Lane, Lanes, Pattern, repeated, wanted};
use super::plan::{CONSTANT_COST, INSTRUCTION_COST, Input, Plan, ZERO};
use super::shuffle::Shuffler;
use super::single::Single;

pub(super) struct Search<'a> {
    pub plan: &'a mut Plan,
    pub features: Features,
    pub domain: Domain,
}

/// Adds steps that do the shuffle, or gives up. Its steps are taken back unless they turn out to be the best.
type Strategy = fn(&mut Search<'_>, &Pattern) -> Option<Input>;

/// Of two that cost the same, the earlier is taken.
const STRATEGIES: [Strategy; 20] = [
    |search, pattern| search.single(pattern).part(),
    |search, pattern| search.single(pattern).blend(),
    |search, pattern| search.single(pattern).broadcast(),
    |search, pattern| search.same_in_each_group(pattern),
    |search, pattern| search.single(pattern).pairs(),
    |search, pattern| search.single(pattern).insertion(),
    |search, pattern| search.single(pattern).groups(),
    |search, pattern| search.single(pattern).quadwords(),
    |search, pattern| search.single(pattern).window(),
    |search, pattern| search.single(pattern).masked_blend(),
    |search, pattern| search.single(pattern).indexed_in_groups(),
    |search, pattern| search.single(pattern).indexed(),
    |search, pattern| search.each_group_apart(pattern),
    |search, pattern| search.groups_first(pattern, Order::AsRead),
    |search, pattern| search.groups_first(pattern, Order::UnmovedFirst),
    |search, pattern| search.groups_last(pattern, 8),
    |search, pattern| search.groups_last(pattern, 4),
    |search, pattern| search.each_source_then_or(pattern),
    |search, pattern| search.sources_apart(pattern),
    |search, pattern| search.by_halves(pattern),
];

/// Which of the two groups that a group of the result reads goes into the first register.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    AsRead,
    UnmovedFirst,
}

/// The number of the group that all these bytes come from, in whichever source. Zeros come from anywhere.
fn only_group_read(bytes: &[Option<Lane>]) -> Option<u32> {
    let mut groups = bytes.iter().flatten().filter(|byte| byte.source != ZERO).map(|byte| byte.index / GROUP);
    let first = groups.next()?;
    if groups.all(|group| group == first) { Some(first) } else { None }
}

impl Search<'_> {
    pub fn shuffle(&mut self, pattern: &Pattern) -> Input {
        match pattern.sources[..] {
            [] => return ZERO,
            [source] if pattern.is_blend() => return source,
            _ if !self.features.contains(AVX) => return self.same_in_each_group(pattern).expect("there is one group"),
            [_] | [_, _] => {}
            _ => return self.sources_apart(pattern).expect("there are sources to set apart"),
        }

        let start = self.plan.steps.len();
        let mut best = None;
        let mut least_cost = u32::MAX;
        for strategy in STRATEGIES {
            let result = strategy(self, pattern);
            let cost = self.plan.cost_from(start);
            let steps = self.plan.steps.split_off(start);
            if let Some(result) = result.filter(|_| cost < least_cost) {
                best = Some((result, steps));
                least_cost = cost;
            }
            if least_cost <= INSTRUCTION_COST + CONSTANT_COST {
                break;
            }
        }

        let (result, steps) = best.expect("one group has SSE's shuffles, and more are done by halves");
        self.plan.steps.extend(steps);
        result
    }

    fn unit(&self, pattern: &Pattern) -> Repertoire {
        Repertoire { features: self.features, bytes: pattern.size() }
    }

    fn single<'a>(&'a mut self, pattern: &'a Pattern) -> Single<'a> {
        let unit = self.unit(pattern);
        Single { plan: self.plan, pattern, unit, domain: self.domain }
    }

    /// By what SSE would do for one group.
    fn same_in_each_group(&mut self, pattern: &Pattern) -> Option<Input> {
        let unit = self.unit(pattern);
        let can_move = unit.has_integers(Type::I8) || pattern.in_lanes(4).is_some();
        if !can_move || pattern.is_blend() && unit.bytes > GROUP {
            return None;
        }

        let group = repeated(&pattern.bytes, GROUP)?;
        let sources = [pattern.sources[0], *pattern.sources.last()?];
        let number = |byte: Lane| if byte.source == sources[0] { byte.index } else { GROUP + byte.index };
        let bytes = std::array::from_fn(|at| group[at].map(|byte| number(byte) as u8));
        Some(Shuffler { plan: self.plan, unit, domain: self.domain }.shuffle(&bytes, sources))
    }

    /// Makes each group of the result in a register of its own, where its bytes come from, and then collects them.
    fn each_group_apart(&mut self, pattern: &Pattern) -> Option<Input> {
        let has_upper_group = pattern.size() == 2 * GROUP && wanted(&pattern.bytes).any(|(place, _)| place >= GROUP);
        if !has_upper_group || pattern.stays_in_groups() || pattern.in_lanes(GROUP).is_some() {
            return None;
        }

        let mut groups = Lanes::new();
        for bytes in pattern.bytes.chunks(GROUP as usize) {
            let index = only_group_read(bytes)?;
            let mut made = vec![None; (index * GROUP) as usize];
            made.extend_from_slice(bytes);
            groups.push(Some(Lane { source: self.shuffle(&Pattern::new(&made)), index }));
        }
        Some(self.shuffle(&Pattern::from_lanes(&groups, GROUP)))
    }

    /// Brings to each group, in two registers, the groups that it reads. Nothing then needs to leave its group.
    fn groups_first(&mut self, pattern: &Pattern, order: Order) -> Option<Input> {
        if pattern.stays_in_groups() || pattern.in_lanes(GROUP).is_some() {
            return None;
        }
        let group_of = |byte: Lane| Lane { index: byte.index / GROUP, ..byte };

        let mut firsts = Lanes::new();
        let mut seconds = Lanes::new();
        for (place, bytes) in (0..).zip(pattern.bytes.chunks(GROUP as usize)) {
            let mut read: SmallVec<[Lane; 2]> = SmallVec::new();
            for &byte in bytes.iter().flatten() {
                if byte.source != ZERO && !read.contains(&group_of(byte)) {
                    read.push(group_of(byte));
                }
            }
            if read.len() > 2 {
                return None;
            }
            if order == Order::UnmovedFirst {
                read.sort_by_key(|group| group.index != place);
            }
            firsts.push(read.first().copied());
            seconds.push(read.get(1).copied());
        }

        let first = self.shuffle(&Pattern::from_lanes(&firsts, GROUP));
        let second = self.shuffle(&Pattern::from_lanes(&seconds, GROUP));
        Some(self.shuffle(&pattern.map(|place, byte| {
            let source = match byte.source {
                ZERO => ZERO,
                _ if firsts[(place / GROUP) as usize] == Some(group_of(byte)) => first,
                _ => second,
            };
            Some(Lane { source, index: place / GROUP * GROUP + byte.index % GROUP })
        })))
    }

    /// Makes each lane of `size` bytes in the group that its bytes come from, and then moves the lanes to their places.
    fn groups_last(&mut self, pattern: &Pattern, size: u32) -> Option<Input> {
        let is_last_step = pattern.sources.len() == 1 && pattern.in_lanes(4).is_some();
        if !self.features.contains(AVX2) || pattern.stays_in_groups() || is_last_step {
            return None;
        }

        let mut made = vec![None; pattern.bytes.len()];
        let mut filled_bytes = [0; 4];
        let mut made_at = Vec::new();
        for bytes in pattern.bytes.chunks(size as usize) {
            if bytes.iter().all(Option::is_none) {
                made_at.push(None);
                continue;
            }
            let group = only_group_read(bytes)?;
            let filled = &mut filled_bytes[group as usize];
            if *filled == GROUP {
                return None;
            }

            let start = group * GROUP + *filled;
            *filled += size;
            made[start as usize..][..bytes.len()].copy_from_slice(bytes);
            made_at.push(Some(start / size));
        }

        let source = self.shuffle(&Pattern::new(&made));
        let lanes: Lanes = made_at.into_iter().map(|index| Some(Lane { source, index: index? })).collect();
        Some(self.shuffle(&Pattern::from_lanes(&lanes, size)))
    }

    /// `pshufb` clears the bytes that the other source gives at no cost, so the two results need no blend.
    fn each_source_then_or(&mut self, pattern: &Pattern) -> Option<Input> {
        let sources: [Input; 2] = pattern.sources[..].try_into().ok()?;
        if sources.contains(&ZERO) || !pattern.stays_in_groups() || pattern.is_blend() {
            return None;
        }

        let halves = sources.map(|source| {
            self.shuffle(
                &pattern.map(|_, byte| Some(if byte.source == source { byte } else { Lane { source: ZERO, ..byte } })),
            )
        });
        let unit = self.unit(pattern);
        Some(self.plan.sized(instructions::bitwise(unit, Op::Or), unit.bytes, &halves))
    }

    /// Shuffles half of the sources and the other half by themselves, and blends the two results.
    fn sources_apart(&mut self, pattern: &Pattern) -> Option<Input> {
        if pattern.sources.len() == 1 || pattern.sources.len() == 2 && pattern.is_blend() {
            return None;
        }
        if pattern.sources.len() > 2 && pattern.in_lanes(GROUP).is_some() {
            return self.by_halves(pattern);
        }
        let earlier = &pattern.sources[..pattern.sources.len().div_ceil(2)];
        let is_earlier = |byte: &Lane| earlier.contains(&byte.source);

        let first = self.shuffle(&pattern.map(|_, byte| Some(byte).filter(is_earlier)));
        let second = self.shuffle(&pattern.map(|_, byte| Some(byte).filter(|byte| !is_earlier(byte))));
        Some(self.shuffle(
            &pattern.map(|index, byte| Some(Lane { source: if is_earlier(&byte) { first } else { second }, index })),
        ))
    }

    /// Makes each half of the result from halves of the sources.
    fn by_halves(&mut self, pattern: &Pattern) -> Option<Input> {
        let unit = self.unit(pattern);
        if unit.bytes == GROUP {
            return None;
        }
        let half = unit.bytes / 2;
        let (lower, upper) = pattern.bytes.split_at(half as usize);

        let low = self.half_of_result(lower, unit);
        if wanted(upper).next().is_none() {
            return Some(low);
        }
        let high = self.half_of_result(upper, unit);
        let opcode = instructions::insertion(unit, self.domain, half);
        Some(self.plan.sized(opcode, unit.bytes, &[low, high, Input::Immediate(1)]))
    }

    /// For bytes that fill half a register, and are read from whole ones.
    fn half_of_result(&mut self, bytes: &[Option<Lane>], whole: Repertoire) -> Input {
        let half = whole.bytes / 2;
        let extraction = instructions::extraction(whole, self.domain, half);
        let mut narrowed = bytes.to_vec();
        for byte in narrowed.iter_mut().flatten() {
            if byte.index >= half && byte.source != ZERO {
                byte.source = self.plan.sized(extraction, whole.bytes, &[byte.source, Input::Immediate(1)]);
                byte.index -= half;
            }
        }
        self.shuffle(&Pattern::new(&narrowed))
    }
}
