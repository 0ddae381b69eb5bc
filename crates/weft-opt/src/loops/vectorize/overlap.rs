//! Whether the order of a vector iteration keeps every dependence, and what must be checked at run time to know it.
//!
//! A vector iteration does one access in all its lanes before the next, and all loads before all stores. That is wrong
//! only if the second of two accesses touches bytes that the scalar loop would have given to the first one later.
//!
//! | The two accesses | Decided by |
//! |---|---|
//! | In different objects, or a load and a store of different types | Nothing more |
//! | In the order of the body and in two streams, of a loop whose counter has the promise `independent` | Nothing more |
//! | In one stream | Their distance |
//! | In streams that move in step | A check of the distance between the streams |
//! | Otherwise | Whether all that they ever touch is apart, which may take a check |
//!
//! One check serves all the accesses of two streams.

use super::accesses::Access;
use super::candidate::Candidate;
use super::refusal::Refusal;
use super::transfers::store_order;
use super::translate::Width;
use crate::limits::vectorize::CHECK_SHARING_DISTANCE;
use crate::loops::dependence::Dependence;
use crate::memory::Aliases;
use weft_ir::Function;

/// The numbers from `low` up to just before `high`.
#[derive(Clone, Copy)]
pub struct Span {
    pub low: i64,
    pub high: i64,
}

impl Span {
    fn of(access: &Access) -> Span {
        Span { low: access.offset, high: access.offset + access.size() }
    }

    fn is_near(self, other: Span) -> bool {
        self.low.max(other.low) - self.high.min(other.high) <= CHECK_SHARING_DISTANCE
    }

    fn hull(self, other: Span) -> Span {
        Span { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

pub struct OverlapCheck {
    /// The one with the lower number first.
    pub streams: [usize; 2],
    pub test: OverlapTest,
}

#[derive(Clone, Copy)]
pub enum OverlapTest {
    /// The second stream must not start so many bytes after the first.
    Distance(Span),
    /// For each stream, the offsets that it touches in one iteration. Over all iterations the two must be apart.
    Extents([Span; 2]),
}

/// Two accesses in the order of a vector iteration. The second is a store.
#[derive(Clone, Copy)]
struct Pair<'a> {
    first: &'a Access,
    second: &'a Access,
    /// The fewest iterations by which the first must be ahead, for the scalar loop to do the two the other way round.
    least_lead: i64,
}

pub struct Dependences<'a> {
    func: &'a Function,
    candidate: &'a Candidate,
    /// Those that the alias analysis does not tell apart.
    pairs: Vec<Pair<'a>>,
    most_iterations: Option<u64>,
}

impl<'a> Dependences<'a> {
    pub fn new(func: &'a Function, aliases: &Aliases<'_>, candidate: &'a Candidate, most: Option<u64>) -> Self {
        let order = store_order(candidate);
        let rank = |access: &Access| order.iter().position(|store| access.is_store() && store.coincides(access));
        let ranked: Vec<(&Access, Option<usize>)> = candidate.accesses.all.iter().map(|it| (it, rank(it))).collect();

        let is_independent = candidate.body.is_promised_independent(func);
        let mut pairs = Vec::new();
        for (first_index, &(first, first_rank)) in ranked.iter().enumerate() {
            let feeding_store = candidate.feeding_store(func, first);
            for (second_index, &(second, second_rank)) in ranked.iter().enumerate() {
                let is_forwarded =
                    first.coincides(second) || feeding_store.is_some_and(|store| store.coincides(second));
                if first_rank >= second_rank || is_forwarded {
                    continue;
                }
                let may_meet = match first.strided.dependence(&second.strided, func, aliases) {
                    Dependence::None => false,
                    // The load only moves up, which the type rules allow.
                    Dependence::ReuseOnly => first.is_store(),
                    Dependence::Distance(_) | Dependence::Unknown => true,
                };
                // What stays in one place may be private to an iteration in the source, which the promise leaves out.
                let is_promised = is_independent
                    && first_index < second_index
                    && candidate.body.are_in_sequence(first.block, second.block)
                    && first.stream != second.stream
                    && second.stride() != 0;
                if may_meet && !is_promised {
                    pairs.push(Pair { first, second, least_lead: (first_index < second_index).into() });
                }
            }
        }
        Dependences { func, candidate, pairs, most_iterations: most }
    }

    /// What must hold for vector iterations of this width, or of a smaller one, to be right.
    pub fn checks(&self, width: Width) -> Result<Vec<OverlapCheck>, Refusal> {
        let mut checks = Vec::new();
        for &pair in &self.pairs {
            let Pair { first, second, .. } = pair;
            if first.stream == second.stream {
                self.check_distance(pair, width)?;
            } else if first.stride() == second.stride() {
                self.add(&mut checks, distance_check(pair, width.factor));
            } else if !self.are_always_apart(first, second)? {
                let [one, other] = if first.stream < second.stream { [first, second] } else { [second, first] };
                let test = OverlapTest::Extents([Span::of(one), Span::of(other)]);
                self.add(&mut checks, OverlapCheck { streams: [one.stream, other.stream], test });
            }
        }
        Ok(checks)
    }

    fn check_distance(&self, pair: Pair<'_>, width: Width) -> Result<(), Refusal> {
        let Pair { first, second, least_lead } = pair;
        let distance = second.offset - first.offset;
        let meet = |lead: i64| (1 - second.size()..first.size()).contains(&(distance - lead * first.stride()));
        if (least_lead..width.factor.into()).any(meet) {
            return Err(Refusal::Dependence);
        }

        // This would be right, but slower than the scalar loop.
        let store_lead = distance * first.stride().signum();
        let is_recent = (first.stride().abs()..self.func.target.costs.store_forwarding_window).contains(&store_lead);
        let piece = (i64::from(width.factor) * second.size()).min(width.register_bytes.into());
        if !first.is_store() && is_recent && (store_lead % piece != 0 || !second.is_dense()) {
            return Err(Refusal::StoreForwarding);
        }
        Ok(())
    }

    /// For accesses with different strides. If constants alone show that they meet, no check could pass.
    fn are_always_apart(&self, one: &Access, other: &Access) -> Result<bool, Refusal> {
        let origin_of = |access: &Access| &self.candidate.accesses.streams[access.stream].origin;
        if !origin_of(one).is_comparable(origin_of(other)) {
            return Ok(false);
        }

        let are_apart_for = |iterations: u64| {
            let extent = |access: &Access| {
                let start = i128::from(origin_of(access).constant) + i128::from(access.offset);
                let travel = i128::from(access.stride()) * (i128::from(iterations) - 1);
                start + travel.min(0)..start + travel.max(0) + i128::from(access.size())
            };
            extent(one).end <= extent(other).start || extent(other).end <= extent(one).start
        };
        if are_apart_for(self.most_iterations.unwrap_or(u64::MAX)) {
            return Ok(true);
        }
        if are_apart_for(self.candidate.constant_iterations(self.func).unwrap_or(2)) {
            Ok(false)
        } else {
            Err(Refusal::Dependence)
        }
    }

    /// Widens a check that is there, if that is unlikely to make it fail.
    fn add(&self, checks: &mut Vec<OverlapCheck>, new: OverlapCheck) {
        let [one, other] = new.streams.map(|stream| &self.candidate.accesses.streams[stream].origin);
        let is_one_object_likely = one.has_same_root(other) || one.place.base.is_none() || other.place.base.is_none();
        let may_join = |old: Span, new: Span| !is_one_object_likely || old.is_near(new);

        for check in checks.iter_mut().filter(|check| check.streams == new.streams) {
            match (&mut check.test, new.test) {
                (OverlapTest::Distance(old), OverlapTest::Distance(new)) if may_join(*old, new) => {
                    *old = old.hull(new);
                    return;
                }
                (OverlapTest::Extents(old), OverlapTest::Extents(new))
                    if may_join(old[0], new[0]) && may_join(old[1], new[1]) =>
                {
                    *old = [old[0].hull(new[0]), old[1].hull(new[1])];
                    return;
                }
                _ => {}
            }
        }
        checks.push(new);
    }
}

/// Streams that move in step may overlap, so long as the second access is not ahead by less than a vector.
fn distance_check(pair: Pair<'_>, factor: u32) -> OverlapCheck {
    let Pair { first, second, least_lead } = pair;
    let nearest = first.stride() * least_lead;
    let farthest = first.stride() * i64::from(factor - 1);
    let shift = first.offset - second.offset;
    let low = shift + nearest.min(farthest) - second.size() + 1;
    let high = shift + nearest.max(farthest) + first.size();

    if first.stream < second.stream {
        OverlapCheck { streams: [first.stream, second.stream], test: OverlapTest::Distance(Span { low, high }) }
    } else {
        let negated = Span { low: 1 - high, high: 1 - low };
        OverlapCheck { streams: [second.stream, first.stream], test: OverlapTest::Distance(negated) }
    }
}
