//! What a copy of a region would gain and cost for one group of edges, wherever the copy ends.
//!
//! The path solver is told the group's facts and finds the constants that follow from them. This file only prices what
//! it finds.

use super::partition::{Group, Known};
use super::region::Region;
use super::uses::{Question, measured_string};
use crate::copier::growth::Rate;
use crate::cost;
use crate::limits::paths::{
    DIRECT_CALL_SAVING, SHIFT_SAVING, SIMULATED_INSTRUCTIONS, SPLIT_OVERHEAD, UNSIGNED_DIVISION_SAVING,
};
use crate::paths::survey::Survey;
use crate::rules::Bits;
use smallvec::{SmallVec, smallvec};
use weft_ir::{Block, Class, Function, Op, Symbol, Symbols, Value};
use weft_range::{Effort, PathSolver};
use weft_target::costs::Operation;

/// In instructions of growth.
#[derive(Clone, Copy)]
pub struct Balance {
    pub gain: f32,
    pub cost: f32,
}

impl Balance {
    pub fn profit(self) -> f32 {
        self.gain - self.cost
    }
}

/// A place where the copy might end.
pub struct Stop {
    /// The last instruction that is copied.
    pub last: Value,
    pub balance: Balance,
    /// A comparison would be left in the copy, apart from what uses it.
    pub holds_test: bool,
}

/// What becomes of one instruction in the copy.
enum Effect {
    Vanishes,
    /// It stays, and is so many cycles faster.
    Saves(u32),
    /// A call of the library gives way to so many instructions.
    Expands(u32),
}

/// A place in a symbol.
#[derive(Clone, Copy)]
struct Address {
    symbol: Symbol,
    offset: i64,
}

struct Simulation<'s, 'a> {
    func: &'s Function,
    symbols: &'s Symbols,
    solver: &'s mut PathSolver<'a>,
    group: &'s Group,
    /// The values that are constants in the copy, but not in the original.
    gained: SmallVec<[Value; 16]>,
    /// Those of them that are addresses, of which the solver knows nothing.
    addresses: SmallVec<[(Value, Address); 4]>,
    rate: Rate,
    balance: Balance,
}

/// One stop for each of the first instructions of the region's last block.
pub fn simulate(
    survey: &Survey<'_>,
    solver: &mut PathSolver<'_>,
    rate: Rate,
    region: &Region,
    group: &Group,
) -> Vec<Stop> {
    let func = survey.func;
    let join = region.join();

    // Nothing but the facts is common to the group's edges, so the path comes to the join by any way.
    solver.begin(survey.dominators.parent(join).expect("a join has a dominator"));
    solver.leap(join);
    let mut simulation = Simulation {
        func,
        symbols: survey.symbols,
        solver,
        group,
        gained: SmallVec::new(),
        addresses: SmallVec::new(),
        rate,
        balance: Balance { gain: 0.0, cost: SPLIT_OVERHEAD },
    };
    simulation.suppose_facts(region);

    let mut path: SmallVec<[Block; 8]> = smallvec![join];
    let mut stops = Vec::new();
    for &block in region.blocks() {
        let mut flow = group.flow;
        if block != join {
            move_to(survey, simulation.solver, &mut path, block);
            flow *= survey.frequency(block) / survey.frequency(join).max(f32::MIN_POSITIVE);
        }

        if block == region.last_block() {
            stops = simulation.run_last_block(block, flow);
        } else {
            for value in func.instructions(block) {
                simulation.run(value, flow);
            }
        }
    }
    stops
}

/// Takes the solver back along its path to a dominator of the block, and from there to the block.
fn move_to(survey: &Survey<'_>, solver: &mut PathSolver<'_>, path: &mut SmallVec<[Block; 8]>, block: Block) {
    while path.last().is_some_and(|&last| !survey.dominators.dominates(last, block)) {
        path.pop();
        solver.retreat();
    }
    path.push(block);
    solver.leap(block);
}

impl Simulation<'_, '_> {
    /// A fact about an instruction of the region waits until that is reached.
    fn suppose_facts(&mut self, region: &Region) {
        for fact in &self.group.facts {
            let value = fact.value();
            let is_in_region = self.func.block_of(value).is_some_and(|home| region.contains(home));
            if is_in_region && !matches!(fact.question, Question::Constant(_)) {
                continue;
            }
            match fact.known {
                Known::Bits(bits) => self.gain_constant(value, bits),
                Known::Address(address) => {
                    let address = self.address(address).expect("the address of a symbol");
                    self.gain_address(value, address);
                }
                Known::Unsigned | Known::Operand(_) => {}
            }
        }
    }

    fn gain_constant(&mut self, value: Value, bits: u128) {
        self.solver.suppose(value, bits);
        self.gained.push(value);
    }

    fn gain_address(&mut self, value: Value, address: Address) {
        self.addresses.push((value, address));
        self.gained.push(value);
    }

    fn address(&self, pointer: Value) -> Option<Address> {
        if let Some((symbol, offset)) = self.func.as_address(pointer) {
            return Some(Address { symbol, offset });
        }
        self.addresses.iter().find(|&&(value, _)| value == pointer).map(|&(_, address)| address)
    }

    fn run_last_block(&mut self, block: Block, flow: f32) -> Vec<Stop> {
        let func = self.func;
        let mut stops = Vec::new();
        let mut holds_test = false;
        for value in func.instructions(block).take(SIMULATED_INSTRUCTIONS) {
            let effect = self.run(value, flow);
            holds_test |= func.op(value).is_test() && !matches!(effect, Effect::Vanishes);
            stops.push(Stop { last: value, balance: self.balance, holds_test });
        }
        stops
    }

    /// Adds an instruction, which runs `flow` times in a call, to the balance.
    fn run(&mut self, value: Value, flow: f32) -> Effect {
        let effect = self.effect(value);
        let (saved_cycles, size) = match effect {
            Effect::Vanishes => (cost::cycles(self.func, value), 0),
            Effect::Saves(cycles) => (cycles, cost::size(self.func, value)),
            Effect::Expands(size) => (cost::cycles(self.func, value).saturating_sub(size / 2), size),
        };
        self.balance.cost += size as f32;
        if saved_cycles > 0 {
            self.balance.gain += self.rate.worth(saved_cycles as f32, flow);
        }
        effect
    }

    fn effect(&mut self, value: Value) -> Effect {
        let known = self.group.facts.iter().find(|fact| fact.value() == value).map(|fact| fact.known);
        if let Some(Known::Bits(bits)) = known {
            self.gain_constant(value, bits);
            return Effect::Vanishes;
        }

        let has_gained_operand = self.func.operands(value).any(|operand| self.gained.contains(&operand));
        let effect = if has_gained_operand { self.effect_of_constants(value) } else { Effect::Saves(0) };
        match effect {
            Effect::Saves(_) if matches!(known, Some(Known::Operand(_))) => Effect::Vanishes,
            Effect::Saves(cycles) if known == Some(Known::Unsigned) => Effect::Saves(cycles + UNSIGNED_DIVISION_SAVING),
            _ => effect,
        }
    }

    /// For an instruction with an operand that is a constant only in the copy.
    fn effect_of_constants(&mut self, value: Value) -> Effect {
        let func = self.func;
        let op = func.op(value);
        match op {
            Op::Call if self.gained.contains(&func.operand(value, 0)) => Effect::Saves(DIRECT_CALL_SAVING),
            Op::Call if self.measures_constant_string(value) => Effect::Vanishes,
            Op::MemCopy | Op::MemMove | Op::MemSet => self.effect_on_block_operation(value),
            Op::Load if self.fold_load(value).is_some() => Effect::Vanishes,
            Op::PtrAdd if self.fold_address(value).is_some() => Effect::Vanishes,
            _ if !op.is_arithmetic() => Effect::Saves(0),
            _ if self.solver.constant(value, Effort::Direct).is_some() => {
                self.gained.push(value);
                Effect::Vanishes
            }
            _ => self.effect_of_known_operand(value),
        }
    }

    fn measures_constant_string(&self, call: Value) -> bool {
        let string = measured_string(self.func, self.symbols, call).and_then(|pointer| self.address(pointer));
        string.is_some_and(|address| self.symbols.constant_data(address.symbol).is_some())
    }

    /// A short copy or fill of known length needs no call.
    fn effect_on_block_operation(&mut self, operation: Value) -> Effect {
        let costs = &self.func.target.costs;
        let length = self.func.operand(operation, 2);
        if !self.gained.contains(&length) {
            return Effect::Saves(0);
        }
        match self.solver.constant(length, Effort::Direct) {
            Some(0) => Effect::Vanishes,
            Some(bytes) if bytes <= costs.largest_inline_copy.into() => {
                Effect::Expands((bytes as u32).div_ceil(costs.bytes_per_copy_instruction))
            }
            _ => Effect::Saves(0),
        }
    }

    /// Gains the sum of a known address and a known number, if the instruction is one.
    fn fold_address(&mut self, sum: Value) -> Option<()> {
        let (base, step) = self.func.operand_pair(sum);
        let base = self.address(base)?;
        let step = self.solver.constant(step, Effort::Direct)?;
        self.gain_address(sum, Address { offset: base.offset.checked_add(step as i64)?, ..base });
        Some(())
    }

    /// Gains what the load reads, if that is a known place in constant data.
    fn fold_load(&mut self, load: Value) -> Option<()> {
        let func = self.func;
        let ty = func.ty(load);
        if func.access(load).volatile || !(ty.is_int_or_ptr() || ty.is_float()) {
            return None;
        }

        let address = self.address(func.operand(load, 0))?;
        let data = self.symbols.constant_data(address.symbol)?;
        let offset = u64::try_from(address.offset.checked_add(func.offset(load).into())?).ok()?;
        match data.relocations_in(offset, ty.bytes().into()) {
            [] => self.gain_constant(load, data.read(offset, ty.bytes())? & ty.mask()),
            [relocation] if relocation.offset == offset && relocation.minus.is_none() => {
                self.gain_address(load, Address { symbol: relocation.target, offset: relocation.addend });
            }
            _ => return None,
        }
        Some(())
    }

    /// For an operation with one operand that stays unknown.
    fn effect_of_known_operand(&mut self, value: Value) -> Effect {
        use Op::*;
        let func = self.func;
        let op = func.op(value);
        if op.arity() < Some(2) {
            return Effect::Saves(0);
        }

        let (left, right) = func.operand_pair(value);
        match (op, self.solver.constant(left, Effort::Direct), self.solver.constant(right, Effort::Direct)) {
            (Mul | And, Some(0), _) | (Mul | And, _, Some(0)) => {
                self.gain_constant(value, 0);
                Effect::Vanishes
            }
            (Select, Some(_), _) if self.gained.contains(&left) => Effect::Vanishes,
            (Add | Or | Xor, Some(0), _)
            | (Add | Or | Xor | Sub | Shl | LShr | AShr, _, Some(0))
            | (Mul, Some(1), _)
            | (Mul | SDiv | UDiv | SRem | URem, _, Some(1)) => Effect::Vanishes,
            (_, _, Some(1..)) if op.class() == Class::Division && self.gained.contains(&right) => {
                let operation = Operation { op, ty: func.ty(value), by_constant: true };
                let by_constant = (func.target.costs.latency)(func.features, operation);
                Effect::Saves(cost::cycles(func, value).saturating_sub(by_constant))
            }
            (FDiv, _, Some(divisor))
                if self.gained.contains(&right) && Bits::new(func.ty(value), divisor).has_exact_reciprocal() =>
            {
                let product = Operation { op: FMul, ty: func.ty(value), by_constant: true };
                let by_reciprocal = (func.target.costs.latency)(func.features, product);
                Effect::Saves(cost::cycles(func, value).saturating_sub(by_reciprocal))
            }
            (Mul, Some(factor), _) | (Mul, _, Some(factor)) if factor.is_power_of_two() => Effect::Saves(SHIFT_SAVING),
            _ => Effect::Saves(0),
        }
    }
}
