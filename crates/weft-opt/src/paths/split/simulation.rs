//! What a copy of a route would gain and cost for one group of edges, wherever the copy ends.
//!
//! The path solver is told the group's facts and finds the constants that follow from them. This file only prices what
//! it finds.

use super::partition::{Constant, Group};
use super::route::Route;
use crate::copier::growth::Rate;
use crate::cost;
use crate::limits::paths::{
    DIRECT_CALL_SAVING, PATH_SIZE, SHIFT_SAVING, SIMULATED_INSTRUCTIONS, SPLIT_OVERHEAD, UNCOPYABLE,
};
use crate::paths::survey::Survey;
use smallvec::SmallVec;
use weft_ir::{Class, Function, Op, Value};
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
}

struct Simulation<'s, 'a> {
    func: &'s Function,
    solver: &'s mut PathSolver<'a>,
    group: &'s Group,
    /// The values that are constants in the copy, but not in the original.
    gained: SmallVec<[Value; 16]>,
    rate: Rate,
    balance: Balance,
}

/// One stop for each of the first instructions of the route's last block. None if the route cannot be copied.
pub fn simulate(
    survey: &Survey<'_>,
    solver: &mut PathSolver<'_>,
    rate: Rate,
    route: Route,
    group: &Group,
) -> Vec<Stop> {
    let func = survey.func;
    let last_block = route.last_block(func);
    if survey.size(last_block) >= UNCOPYABLE || (route.onward.is_some() && survey.size(route.join) > PATH_SIZE) {
        return Vec::new();
    }

    // Nothing but the facts is common to the group's edges, so the path comes to the join by any way.
    solver.begin(survey.dominators.parent(route.join).expect("a join has a dominator"));
    solver.leap(route.join);
    let balance = Balance { gain: 0.0, cost: SPLIT_OVERHEAD };
    let mut simulation = Simulation { func, solver, group, gained: SmallVec::new(), rate, balance };
    simulation.suppose_facts();

    let mut flow = group.flow;
    if let Some(onward) = route.onward {
        for value in func.instructions(route.join) {
            simulation.run(value, flow);
        }
        simulation.solver.extend(onward);
        flow *= func.probability(onward);
    }

    let mut stops = Vec::new();
    let mut holds_test = false;
    for value in func.instructions(last_block).take(SIMULATED_INSTRUCTIONS) {
        let effect = simulation.run(value, flow);
        holds_test |= func.op(value).is_test() && !matches!(effect, Effect::Vanishes);
        stops.push(Stop { last: value, balance: simulation.balance, holds_test });
    }
    stops
}

impl Simulation<'_, '_> {
    fn suppose_facts(&mut self) {
        for fact in &self.group.facts {
            if let Constant::Bits(bits) = fact.constant {
                self.solver.suppose(fact.key, bits);
                self.gained.push(fact.key);
            }
        }
    }

    /// Adds an instruction, which runs `flow` times in a call, to the balance.
    fn run(&mut self, value: Value, flow: f32) -> Effect {
        let effect = self.effect(value);
        let saved_cycles = match effect {
            Effect::Vanishes => cost::cycles(self.func, value),
            Effect::Saves(cycles) => {
                self.balance.cost += cost::size(self.func, value) as f32;
                cycles
            }
        };
        if saved_cycles > 0 {
            self.balance.gain += self.rate.worth(saved_cycles as f32, flow);
        }
        effect
    }

    fn effect(&mut self, value: Value) -> Effect {
        let func = self.func;
        let op = func.op(value);
        if self.gained.contains(&value) {
            return Effect::Vanishes;
        }
        if op == Op::Call && self.is_known_address(func.operand(value, 0)) {
            return Effect::Saves(DIRECT_CALL_SAVING);
        }
        if !op.is_arithmetic() || !func.operands(value).any(|operand| self.gained.contains(&operand)) {
            return Effect::Saves(0);
        }

        if self.solver.constant(value, Effort::Direct).is_some() {
            self.gained.push(value);
            return Effect::Vanishes;
        }
        self.effect_of_known_operand(value)
    }

    fn is_known_address(&self, value: Value) -> bool {
        self.group.facts.iter().any(|fact| fact.key == value && matches!(fact.constant, Constant::Address(_)))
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
                self.solver.suppose(value, 0);
                self.gained.push(value);
                Effect::Vanishes
            }
            (Select, Some(_), _)
            | (Add | Or | Xor, Some(0), _)
            | (Add | Or | Xor | Sub | Shl | LShr | AShr, _, Some(0))
            | (Mul, Some(1), _)
            | (Mul | SDiv | UDiv | SRem | URem, _, Some(1)) => Effect::Vanishes,
            (_, _, Some(1..)) if op.class() == Class::Division => {
                let operation = Operation { op, ty: func.ty(value), by_constant: true };
                let by_constant = (func.target.costs.latency)(func.features, operation);
                Effect::Saves(cost::cycles(func, value).saturating_sub(by_constant))
            }
            (Mul, Some(factor), _) | (Mul, _, Some(factor)) if factor.is_power_of_two() => Effect::Saves(SHIFT_SAVING),
            _ => Effect::Saves(0),
        }
    }
}
