//! Moves what does not change in a loop to its preheader, inner loops first.
//!
//! A hoisted value holds a register for the whole loop. While registers last, anything that saves a cycle
//! is moved; after that, only what costs more to compute than to reload from the stack. Nothing leaves a
//! block that runs less often than the preheader. What may trap or raise a floating-point exception moves only if it
//! runs whenever the loop is entered, or if ranges show it harmless.

use super::body::{Body, RARE};
use super::nest::Nest;
use super::promote::Promotions;
use crate::changed::Changed;
use crate::context::Context;
use crate::cost;
use crate::memory::Aliases;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;
use weft_ir::{Class, Frequencies, Function, Loop, Op, Position, Value};
use weft_range::Point;

const RELOAD_CYCLES: u32 = 2;

#[derive(Clone, Copy, Default)]
struct Mark {
    invariant: bool,
    /// Of the instruction and the invariants in the loop that it is computed from.
    cycles: u8,
    chosen: bool,
}

struct Hoister<'a> {
    nest: &'a Nest,
    frequencies: &'a Frequencies,
    aliases: &'a Aliases<'a>,
    body: Body,
    marks: Vec<Mark>,
    invariants: Vec<Value>,
    harmless: FxHashSet<(Value, Loop)>,
    /// Of the current loop.
    may_change_rounding: bool,
}

/// The operand whose range decides whether a division traps, or a conversion of an integer raises an exception.
fn deciding_operand(func: &Function, value: Value) -> Option<Value> {
    match func.op(value) {
        op if op.class() == Class::Division => Some(func.operand(value, 1)),
        Op::SIntToFloat | Op::UIntToFloat if func.may_raise(value) => Some(func.operand(value, 0)),
        _ => None,
    }
}

/// The divisions and conversions of a variable that cannot trap in the preheader of their innermost loop.
fn find_harmless(func: &Function, cx: &Context<'_>, nest: &Nest) -> FxHashSet<(Value, Loop)> {
    let mut ranges = None;
    let mut harmless = FxHashSet::default();
    for value in func.all_instructions() {
        if let Some(operand) = deciding_operand(func, value)
            && let Some(home) = func.block_of(value).and_then(|block| nest.loops.of(block))
            && !func.is_constant(operand)
            && nest.is_outside(func, home, operand)
        {
            let ranges = ranges.get_or_insert_with(|| cx.ranges(func, &nest.dominators));
            if !ranges.may_trap(value, Point::End(func.source(nest.entry(home)))) {
                harmless.insert((value, home));
            }
        }
    }
    harmless
}

pub fn hoist_invariants(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };
    let frequencies = cx.analyses.frequencies(func);
    let aliases = cx.analyses.aliases(func);
    let (body, marks) = (Body::new(func), vec![Mark::default(); func.value_count()]);
    let harmless = find_harmless(func, cx, &nest);
    let mut hoister = Hoister {
        nest: &nest,
        frequencies: &frequencies,
        aliases: &aliases,
        body,
        marks,
        invariants: vec![],
        harmless,
        may_change_rounding: false,
    };
    // After a second return from `setjmp`, memory must hold what was stored before it.
    let may_promote = !cx.calls_returns_twice(func);
    let mut promotions = Promotions::default();
    let mut changed = false;
    for each in nest.inner_first() {
        hoister.body.read(func, &nest, &aliases, each);
        hoister.body.count_registers(func, &nest, &frequencies, each);
        hoister.may_change_rounding =
            hoister.body.writers.iter().any(|&writer| func.may_touch_float_environment(writer));
        hoister.find_invariants(func, each);
        hoister.choose(func, each);
        changed |= hoister.move_chosen(func, cx, each);
        if may_promote && nest.loops.height(each) == 0 {
            promotions.find(func, cx, &nest, &aliases, &mut hoister.body, each);
        }
    }
    Changed::Graph.only_if(changed | promotions.apply(func, &nest))
}

impl Hoister<'_> {
    fn mark(&self, value: Value) -> Mark {
        self.marks.get(value.index()).copied().unwrap_or_default()
    }

    fn find_invariants(&mut self, func: &Function, of: Loop) {
        let nest = self.nest;
        for &block in nest.loops.blocks(of).iter().filter(|&&block| nest.loops.of(block) == Some(of)) {
            for value in func.instructions(block) {
                let is_ready = |operand| self.mark(operand).invariant || nest.is_outside(func, of, operand);
                if value.index() < self.marks.len()
                    && func.operands(value).all(is_ready)
                    && self.may_move(func, value, of)
                {
                    let inputs: u32 = func.operands(value).map(|operand| u32::from(self.mark(operand).cycles)).sum();
                    let cycles = (inputs + cost::cycles(func, value)).min(u8::MAX.into()) as u8;
                    self.marks[value.index()] = Mark { invariant: true, cycles, chosen: false };
                    self.invariants.push(value);
                }
            }
        }
    }

    fn may_move(&mut self, func: &Function, value: Value, of: Loop) -> bool {
        match func.op(value).class() {
            Class::Pure if self.may_change_rounding && func.depends_on_rounding(func.instruction(value)) => false,
            Class::Pure => {
                !func.may_raise(value) || self.body.is_certain(value) || self.harmless.contains(&(value, of))
            }
            _ if func.has_effect(value) => false,
            Class::Division => {
                self.body.is_certain(value)
                    || self.harmless.contains(&(value, of))
                    || func.as_i64(func.operand(value, 1)).is_some_and(|it| it != 0 && it != -1)
            }
            Class::Read => {
                (self.body.is_certain(value) || self.aliases.can_load(func, value))
                    && !self.body.may_write(func, self.aliases, &self.aliases.place(func, value))
            }
            _ => false,
        }
    }

    /// Users come before their operands, so that a chain takes one register, for its end.
    fn choose(&mut self, func: &Function, of: Loop) {
        let outside = self.frequencies.of(func.source(self.nest.entry(of)));
        let header = self.frequencies.of(self.nest.loops.header(of));
        for index in (0..self.invariants.len()).rev() {
            let value = self.invariants[index];
            let inside = self.frequencies.of(func.block_of(value).expect("an instruction of the loop"));
            let mark = self.marks[value.index()];
            let is_costly = u32::from(mark.cycles) > RELOAD_CYCLES && inside >= RARE * header;
            if mark.chosen
                || inside > outside
                    && !is_absorbed(func, value)
                    && (self.body.take_register(func.ty(value)) || is_costly)
            {
                self.marks[value.index()].chosen = true;
                for operand in func.operands(value) {
                    if self.mark(operand).invariant {
                        self.marks[operand.index()].chosen = true;
                    }
                }
            }
        }
    }

    fn move_chosen(&mut self, func: &mut Function, cx: &mut Context<'_>, of: Loop) -> bool {
        let end = func.end_of(func.source(self.nest.entry(of)));
        let mut moved = false;
        for value in self.invariants.drain(..) {
            if std::mem::take(&mut self.marks[value.index()]).chosen && cx.spend("hoisted") {
                if !self.body.is_certain(value) {
                    func.drop_promises(value);
                }
                func.displace(value, Position::Before(end));
                moved = true;
            }
        }
        moved
    }
}

/// Whether the instruction costs nothing where it is, as part of an address or of a branch.
fn is_absorbed(func: &Function, value: Value) -> bool {
    cost::is_free(func, value) || func.op(value).is_test()
}
