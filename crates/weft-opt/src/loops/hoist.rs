//! Loop-invariant code motion: moves what does not change in a loop to its preheader, inner loops first.
//!
//! ```text
//!     jump head(0)                       %area = mul %w, %h
//! head(%i):                              jump head(0)
//!     %area = mul %w, %h       =>    head(%i):
//!     %x = add %area, %i                 %x = add %area, %i
//! ```
//!
//! A hoisted value holds a register for the whole loop. While registers last, anything that saves a cycle is moved;
//! after that, only what costs more to compute than to reload from the stack, and pointers that an innermost loop
//! loads. Nothing leaves a block that runs less often than the preheader. What may trap or raise a floating-point
//! exception moves only if it runs whenever the loop is entered, or if ranges show it harmless.
//!
//! The same walk finds the places for [`super::promote`].

use super::effects::Effects;
use super::nest::Nest;
use super::pressure::Pressure;
use super::promote::{Promotions, Site};
use crate::changed::Changed;
use crate::context::Context;
use crate::cost;
use crate::limits::loops::RARE_BLOCK_SHARE;
use crate::memory::Aliases;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;
use weft_ir::{Class, Frequencies, Function, Loop, Op, Position, Type, Value};
use weft_range::Point;

/// What is known of an instruction of the current loop.
#[derive(Clone, Copy, Default)]
struct Mark {
    is_invariant: bool,
    /// Of the instruction and the invariants in the loop that it is computed from.
    cycles: u8,
    is_chosen: bool,
}

struct Hoister<'a> {
    nest: &'a Nest,
    frequencies: &'a Frequencies,
    aliases: &'a Aliases<'a>,
    effects: Effects,
    pressure: Pressure<'a>,
    /// By value. Those made since the pass began have none.
    marks: Vec<Mark>,
    /// Of the current loop, each after its operands.
    invariants: Vec<Value>,
    /// Each instruction that cannot trap in the preheader of a loop, with that loop.
    harmless: FxHashSet<(Value, Loop)>,
    /// Of the current loop.
    may_change_rounding: bool,
}

pub fn hoist_invariants(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };
    let frequencies = cx.analyses.frequencies(func);
    let aliases = cx.analyses.aliases(func);
    let mut hoister = Hoister {
        nest: &nest,
        frequencies: &frequencies,
        aliases: &aliases,
        effects: Effects::new(func),
        pressure: Pressure::new(&nest, &frequencies),
        marks: vec![Mark::default(); func.value_count()],
        invariants: Vec::new(),
        harmless: find_harmless(func, cx, &nest),
        may_change_rounding: false,
    };

    // After a second return from `setjmp`, memory must hold what was stored before it.
    let may_promote = !cx.calls_returns_twice(func);
    let mut promotions = Promotions::default();
    let mut changed = Changed::Nothing;
    for of in nest.inner_first() {
        changed |= hoister.hoist_from(func, cx, of);
        if may_promote && nest.loops.height(of) == 0 {
            let Hoister { effects, pressure, .. } = &mut hoister;
            promotions.find(func, cx, Site { nest: &nest, of, aliases: &aliases, effects, pressure });
        }
    }
    changed | promotions.apply(func, &nest)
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
    for block in func.blocks() {
        let Some(home) = nest.loops.of(block) else { continue };
        for value in func.instructions(block) {
            let Some(operand) = deciding_operand(func, value) else { continue };
            if func.is_constant(operand) || !nest.is_outside(func, home, operand) {
                continue;
            }

            let ranges = ranges.get_or_insert_with(|| cx.ranges(func, &nest.dominators));
            if !ranges.may_trap(value, Point::End(nest.preheader(func, home))) {
                harmless.insert((value, home));
            }
        }
    }
    harmless
}

impl Hoister<'_> {
    fn hoist_from(&mut self, func: &mut Function, cx: &mut Context<'_>, of: Loop) -> Changed {
        self.effects.read(func, self.nest, self.aliases, of);
        self.may_change_rounding = self.effects.writers.iter().any(|&writer| func.may_touch_float_environment(writer));

        self.find_invariants(func, of);
        if self.invariants.is_empty() {
            return Changed::Nothing;
        }
        self.pressure.measure(func, of);
        self.choose(func, of);
        self.move_chosen(func, cx, of)
    }

    fn mark(&self, value: Value) -> Mark {
        self.marks.get(value.index()).copied().unwrap_or_default()
    }

    fn find_invariants(&mut self, func: &Function, of: Loop) {
        let nest = self.nest;
        // What an inner loop has kept stays there.
        let own_blocks = nest.loops.blocks(of).iter().filter(|&&block| nest.loops.of(block) == Some(of));
        for value in own_blocks.flat_map(|&block| func.instructions(block)) {
            let is_ready = |operand| self.mark(operand).is_invariant || nest.is_outside(func, of, operand);
            if value.index() >= self.marks.len()
                || !func.operands(value).all(is_ready)
                || !self.may_move(func, value, of)
            {
                continue;
            }

            let inputs: u32 = func.operands(value).map(|operand| u32::from(self.mark(operand).cycles)).sum();
            let cycles = u8::try_from(inputs + cost::cycles(func, value)).unwrap_or(u8::MAX);
            self.marks[value.index()] = Mark { is_invariant: true, cycles, is_chosen: false };
            self.invariants.push(value);
        }
    }

    /// Whether an instruction with invariant operands would do the same in the preheader, and no harm.
    fn may_move(&mut self, func: &Function, value: Value, of: Loop) -> bool {
        let may_run_early = || self.effects.is_certain(value) || self.harmless.contains(&(value, of));
        match func.op(value).class() {
            Class::Pure if self.may_change_rounding && func.depends_on_rounding(func.instruction(value)) => false,
            Class::Pure => !func.may_raise(value) || may_run_early(),
            _ if func.has_effect(value) => false,
            Class::Division => {
                let divisor = func.as_i64(func.operand(value, 1));
                may_run_early() || divisor.is_some_and(|divisor| divisor != 0 && divisor != -1)
            }
            Class::Read => {
                (self.effects.is_certain(value) || self.aliases.can_load(func, value))
                    && !self.effects.may_write(func, self.aliases, &self.aliases.place(func, value))
            }
            _ => false,
        }
    }

    /// Users come before their operands, so that a chain takes one register, for its end.
    fn choose(&mut self, func: &Function, of: Loop) {
        for index in (0..self.invariants.len()).rev() {
            let value = self.invariants[index];
            if !self.mark(value).is_chosen && !self.is_worth_moving(func, value, of) {
                continue;
            }

            self.marks[value.index()].is_chosen = true;
            for operand in func.operands(value) {
                if self.mark(operand).is_invariant {
                    self.marks[operand.index()].is_chosen = true;
                }
            }
        }
    }

    /// If so, it takes a free register.
    fn is_worth_moving(&mut self, func: &Function, value: Value, of: Loop) -> bool {
        let frequency = self.frequencies.of(func.block_of(value).expect("an instruction of the loop"));
        if frequency <= self.frequencies.of(self.nest.preheader(func, of)) || is_absorbed(func, value) {
            return false;
        }

        let is_common = frequency >= RARE_BLOCK_SHARE * self.frequencies.of(self.nest.loops.header(of));
        let beats_a_reload = u32::from(self.mark(value).cycles) > func.target.costs.reload;
        // A reload is no slower than the load, and addresses are simplified only once their base is outside.
        let is_base = func.op(value) == Op::Load && func.ty(value) == Type::PTR && self.nest.loops.height(of) == 0;
        self.pressure.take_register(func, func.ty(value)) || is_common && (beats_a_reload || is_base)
    }

    /// Also clears the marks for the next loop.
    fn move_chosen(&mut self, func: &mut Function, cx: &mut Context<'_>, of: Loop) -> Changed {
        let end = func.end_of(self.nest.preheader(func, of));
        let mut changed = Changed::Nothing;
        for value in self.invariants.drain(..) {
            let mark = std::mem::take(&mut self.marks[value.index()]);
            if !mark.is_chosen || !cx.spend("hoisted") {
                continue;
            }

            if !self.effects.is_certain(value) {
                func.drop_promises(value);
            }
            func.displace(value, Position::Before(end));
            changed = Changed::Instructions;
        }
        changed
    }
}

/// Whether the instruction costs nothing where it is, as part of an address or of a branch.
fn is_absorbed(func: &Function, value: Value) -> bool {
    cost::cycles(func, value) == 0 || func.op(value).is_test()
}
