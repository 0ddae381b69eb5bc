//! What a loop must be like to be vectorized, and what must be checked before it runs.

use crate::loops::linear::{Counter, Linear};
use crate::loops::nest::loops_on_itself;
use crate::loops::rounds::Rounds;
use crate::loops::stream::Stream;
use crate::memory::{Aliases, Place};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_ir::{Block, Class, Edge, Function, Op, Type, Value};

pub const VECTOR_BYTES: u32 = 16;
const LARGEST_BODY: usize = 96;
const MOST_ACCESSES: usize = 16;
const MOST_PARAMETERS: usize = 8;
const MOST_CHECKS: usize = 4;
/// A load that straddles two stores made this few bytes ago has to wait for both.
const STORES_IN_FLIGHT: i64 = 128;

pub struct Access {
    pub value: Value,
    pub stream: Stream,
    pub size: u32,
}

/// A parameter that each round combines with terms that do not depend on it.
pub struct Reduction {
    pub parameter: Value,
    pub op: Op,
    /// Each with whether it is subtracted.
    pub terms: SmallVec<[(Value, bool); 2]>,
}

pub struct Candidate {
    pub block: Block,
    pub entry: Edge,
    pub back_edge: Edge,
    pub exit: Edge,
    pub rounds: Rounds,
    /// How many rounds one vector round does.
    pub factor: u32,
    pub descends: bool,
    /// In the order of the block.
    pub accesses: Vec<Access>,
    pub counters: SmallVec<[(Value, Counter); 2]>,
    pub reductions: SmallVec<[Reduction; 1]>,
    /// Pairs of accesses, the earlier first, that may overlap for all that is known now.
    pub hazards: SmallVec<[(usize, usize); MOST_CHECKS]>,
    /// Whether later code needs more of the loop than what a round passes to the next.
    pub must_run_last_round: bool,
}

/// Whether a block is small, and touches memory only by ordinary loads and stores.
pub fn has_plain_body(func: &Function, block: Block) -> bool {
    func.instructions(block).enumerate().all(|(index, value)| match func.op(value) {
        _ if index > LARGEST_BODY => false,
        Op::Load | Op::Store => !func.access(value).volatile,
        op => matches!(op.class(), Class::Pure | Class::Terminator),
    })
}

pub fn fits_a_lane(ty: Type) -> bool {
    matches!(ty.bits(), 8 | 16 | 32 | 64) && !ty.is_vector()
}

fn inner_uses(func: &Function, back_edge: Edge, value: Value) -> usize {
    let operands = func.instructions(func.source(back_edge)).flat_map(|user| func.operands(user));
    operands.chain(func.arguments(back_edge)).filter(|&operand| operand == value).count()
}

impl Reduction {
    fn of(func: &Function, back_edge: Edge, parameter: Value) -> Option<Reduction> {
        let (block, next) = (func.source(back_edge), func.argument_for(back_edge, parameter));
        let op = if func.op(next) == Op::Sub { Op::Add } else { func.op(next) };
        let is_associative =
            matches!(op, Op::Add | Op::And | Op::Or | Op::Xor | Op::SMin | Op::SMax | Op::UMin | Op::UMax);
        (is_associative && fits_a_lane(func.ty(parameter)) && next != parameter).then_some(())?;
        let (mut partial, mut terms) = (parameter, SmallVec::new());
        while partial != next {
            (inner_uses(func, back_edge, partial) == 1).then_some(())?;
            let user = func.instructions(block).find(|&user| func.operands(user).any(|operand| operand == partial))?;
            let subtracts = op == Op::Add && func.op(user) == Op::Sub && func.operand(user, 0) == partial;
            (subtracts || func.op(user) == op).then_some(())?;
            terms.push((func.operands(user).find(|&operand| operand != partial)?, subtracts));
            partial = user;
        }
        (inner_uses(func, back_edge, next) == 1).then_some(Reduction { parameter, op, terms })
    }
}

impl Candidate {
    pub fn of(linear: &Linear<'_>) -> Option<Candidate> {
        let (func, block) = (linear.func, linear.nest.loops.header(linear.of));
        let parameters = func.parameters(block);
        (loops_on_itself(func, block) && parameters.len() <= MOST_PARAMETERS && has_plain_body(func, block))
            .then_some(())?;
        let (back_edge, rounds) = (linear.nest.back_edges(func, linear.of).next()?, Rounds::of(linear)?);
        let mut accesses = Vec::new();
        for value in func.instructions(block).filter(|&value| matches!(func.op(value), Op::Load | Op::Store)) {
            let ty = func.ty(if func.op(value) == Op::Load { value } else { func.operand(value, 1) });
            let (stream, size) = (Stream::of(linear, value)?, ty.bytes());
            let stays = stream.stride == 0 && func.op(value) == Op::Load;
            let is_dense = stream.stride.unsigned_abs() == size.into();
            (fits_a_lane(ty) && (stays || is_dense) && accesses.len() < MOST_ACCESSES).then_some(())?;
            accesses.push(Access { value, stream, size });
        }
        let moving = || accesses.iter().filter(|access| access.stream.stride != 0);
        let (factor, descends) = (VECTOR_BYTES / moving().map(|it| it.size).min()?, moving().next()?.stream.stride < 0);
        moving().all(|access| (access.stream.stride < 0) == descends).then_some(())?;
        let (mut counters, mut reductions) = (SmallVec::new(), SmallVec::new());
        for &parameter in parameters {
            match linear.counter(parameter).filter(|_| fits_a_lane(func.ty(parameter))) {
                Some(counter) => counters.push((parameter, counter)),
                None => reductions.push(Reduction::of(func, back_edge, parameter)?),
            }
        }
        Some(Candidate {
            block,
            entry: linear.nest.entry(linear.of),
            back_edge,
            exit: linear.nest.exits(func, linear.of).next()?,
            rounds,
            factor,
            descends,
            accesses,
            counters,
            reductions,
            hazards: SmallVec::new(),
            must_run_last_round: true,
        })
    }

    pub fn find_later_uses(&mut self, func: &Function, uses: &[u32]) {
        let is_passed_on = |value| func.arguments(self.back_edge).any(|argument| argument == value);
        let is_used_later = |value: Value| uses[value.index()] as usize != inner_uses(func, self.back_edge, value);
        let mut values = func.parameters(self.block).iter().copied().chain(func.instructions(self.block));
        self.must_run_last_round = values.any(|value| !is_passed_on(value) && is_used_later(value));
    }

    /// A vector round does each access for all its rounds before the next access. That is wrong only where the later
    /// access touches what the earlier one touches in a later round.
    pub fn find_hazards(&mut self, func: &Function, aliases: &Aliases<'_>) -> Result<(), &'static str> {
        let anywhere = |access: &Access| Place { size: None, ..aliases.place(func, access.value).untyped() };
        let is_store = |access: &Access| func.op(access.value) == Op::Store;
        for (second, later) in self.accesses.iter().enumerate() {
            for (first, earlier) in self.accesses[..second].iter().enumerate() {
                if !is_store(earlier) && !is_store(later) || !aliases.overlap(&anywhere(earlier), &anywhere(later)) {
                    continue;
                }
                let Some(distance) = earlier.stream.distance_to(&later.stream) else {
                    self.hazards.push((first, second));
                    continue;
                };
                let lead = if self.descends { distance.wrapping_neg() } else { distance };
                let store_lead = if is_store(later) { lead } else { lead.wrapping_neg() };
                let is_straddled =
                    (1..STORES_IN_FLIGHT).contains(&store_lead) && store_lead % i64::from(VECTOR_BYTES) != 0;
                if (1..i64::from(self.factor * later.size)).contains(&lead) || is_straddled {
                    return Err("a round depends on one just before");
                }
            }
        }
        (self.hazards.len() <= MOST_CHECKS).then_some(()).ok_or("too many arrays may overlap")
    }
}
