//! The cheaper bank for each `f32` or `f64` that is only moved, in memory accesses for each call of the function.
//!
//! An integer register is the faster way, even to a float computation that reads the value back at once: a processor
//! does more integer stores in a cycle, and forwards them sooner. So it is taken wherever it is free.
//!
//! A web is spilled if its bank is full where it lives, or if it lives across a call and has no register that calls
//! keep: under the usual convention no vector register is one, and an integer one costs a push and a pop, however rare
//! the move.
//!
//! Liveness is estimated without a fixed point: within each block, plus what the innermost loop takes from outside.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use weft_ir::{Block, Dominators, Frequencies, Function, Loop, Loops, Op, Type, User, Users, Value};

use super::webs::{Web, Webs};

const VECTOR_REGISTERS: i32 = 16;
const INTEGER_REGISTERS: i32 = 15;
const KEPT_BY_CALLS: i32 = 6;
const PUSH_AND_POP: f32 = 2.0;

/// The most values that are live at once.
#[derive(Clone, Copy, Default)]
struct Pressure {
    vectors: i32,
    integers: i32,
    integers_at_calls: i32,
}

impl Pressure {
    fn count(&mut self, ty: Type, change: i32) {
        match ty {
            Type::F32 | Type::F64 | Type::F128 => self.vectors += change,
            _ if ty.is_vector() => self.vectors += change,
            // A truth value is usually in the flags.
            _ if ty.is_int_or_ptr() && ty != Type::I1 => self.integers += change,
            _ => {}
        }
    }

    fn max(self, other: Pressure) -> Pressure {
        Pressure {
            vectors: self.vectors.max(other.vectors),
            integers: self.integers.max(other.integers),
            integers_at_calls: self.integers_at_calls.max(other.integers_at_calls),
        }
    }
}

pub(super) fn choose(func: &Function, webs: &mut Webs) {
    let open: Vec<usize> = (0..webs.list.len()).filter(|&index| !webs.list[index].in_integers).collect();
    if open.is_empty() {
        return;
    }
    let dominators = Dominators::new(func);
    let loops = Loops::new(func, &dominators);
    let frequencies = Frequencies::new(func, &dominators, &loops);
    let mut pressures = pressures(func, &loops);
    let calls_before = calls_before(func);

    for index in open {
        let web = &webs.list[index];
        let blocks = blocks_of(func, web);
        let crosses_call = web.uses.iter().any(|&(value, user)| crosses_call(func, &calls_before, value, user));
        let pressure = blocks.iter().fold(Pressure::default(), |most, &block| most.max(pressures[block]));

        let how_often = |value: Value| func.block_of(value).map_or(0.0, |block| frequencies.of(block));
        let stores =
            web.uses.iter().filter_map(|&(_, user)| if let User::Instruction(it) = user { Some(it) } else { None });
        let spill: f32 = web.members.iter().copied().chain(stores).map(how_often).sum();

        let in_vectors = if crosses_call || pressure.vectors > VECTOR_REGISTERS { spill } else { 0.0 };
        let in_integers = match crosses_call {
            _ if pressure.integers >= INTEGER_REGISTERS => f32::INFINITY,
            true if pressure.integers_at_calls >= KEPT_BY_CALLS => f32::INFINITY,
            true => PUSH_AND_POP,
            false if pressure.integers >= INTEGER_REGISTERS - KEPT_BY_CALLS => PUSH_AND_POP,
            false => 0.0,
        };
        if in_integers <= in_vectors {
            webs.list[index].in_integers = true;
            for block in blocks {
                let pressure = &mut pressures[block];
                pressure.vectors -= 1;
                pressure.integers += 1;
                pressure.integers_at_calls += i32::from(crosses_call);
            }
        }
    }
}

fn blocks_of(func: &Function, web: &Web) -> Vec<Block> {
    let homes = web.members.iter().map(|&member| func.block_of(member));
    let mut blocks: Vec<Block> = homes.chain(web.uses.iter().map(|(_, user)| user.block(func))).flatten().collect();
    blocks.sort_unstable();
    blocks.dedup();
    blocks
}

/// By instruction: how many calls come before it in its block.
fn calls_before(func: &Function) -> SecondaryMap<Value, u32> {
    let mut counts = SecondaryMap::with_capacity(func.value_count());
    for block in func.blocks() {
        let mut count = 0;
        for value in func.instructions(block) {
            counts[value] = count;
            count += u32::from(func.op(value) == Op::Call);
        }
    }
    counts
}

/// Blocks between that of the definition and that of the use are not looked at.
fn crosses_call(func: &Function, calls_before: &SecondaryMap<Value, u32>, value: Value, user: User) -> bool {
    let user = match user {
        User::Instruction(user) => user,
        User::Argument(edge, _) => func.end_of(func.source(edge)),
    };
    match func.block_of(value).filter(|&home| Some(home) != func.block_of(user)) {
        Some(home) => calls_before[value] < calls_before[func.end_of(home)] || calls_before[user] > 0,
        None => calls_before[value] < calls_before[user],
    }
}

fn pressures(func: &Function, loops: &Loops) -> SecondaryMap<Block, Pressure> {
    let is_invariant = |value, of: Loop| func.block_of(value).is_some_and(|home| !loops.contains(of, home));
    let mut seen = FxHashSet::default();
    let mut invariants = SecondaryMap::<Loop, Pressure>::new();
    let mut leaves_block: SecondaryMap<Value, bool> = SecondaryMap::with_capacity(func.value_count());
    Users::for_each(func, |value, user| {
        leaves_block[value] |= user.block(func) != func.block_of(value);
        if let Some(of) = user.block(func).and_then(|block| loops.of(block))
            && is_invariant(value, of)
            && seen.insert((value, of))
        {
            invariants[of].count(func.ty(value), 1);
        }
    });

    let mut peaks: SecondaryMap<Block, Pressure> = SecondaryMap::new();
    let mut live_in: SecondaryMap<Value, Option<Block>> = SecondaryMap::with_capacity(func.value_count());
    for block in func.blocks() {
        let mut now = loops.of(block).map_or(Pressure::default(), |of| invariants[of]);
        let is_local = |value| !func.is_constant(value) && !loops.of(block).is_some_and(|of| is_invariant(value, of));
        let mut set_live = |now: &mut Pressure, value: Value, is_live: bool| {
            let was_live = live_in[value] == Some(block);
            live_in[value] = if is_live { Some(block) } else { None };
            now.count(func.ty(value), i32::from(is_live) - i32::from(was_live));
        };
        let own = func.parameters(block).iter().copied().chain(func.instructions(block));
        let passed = func.outgoing(block).iter().flat_map(|&edge| func.arguments(edge)).filter(|&it| is_local(it));
        for value in own.filter(|&value| leaves_block[value]).chain(passed) {
            set_live(&mut now, value, true);
        }

        for value in func.instructions_backward(block) {
            set_live(&mut now, value, false);
            now.integers_at_calls = if func.op(value) == Op::Call { now.integers } else { 0 };
            for operand in func.operands(value).filter(|&it| is_local(it)) {
                set_live(&mut now, operand, true);
            }
            peaks[block] = peaks[block].max(now);
        }
    }
    peaks
}
