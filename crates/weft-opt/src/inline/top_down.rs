//! The top-down sweep: decides, callers first, which large bodies are inlined at all their calls, and then does it.

use super::bodies::Bodies;
use super::measured;
use super::policy::{self, Eligibility};
use crate::call_graph::direct_calls;
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::growth::{Allowance, Purpose};
use crate::limits::inline::UNPLANNED_INLINES;
use crate::references::References;
use weft_ir::{Attributes, Function, Linkage, Value};

/// What the sweep does with one function.
#[derive(Clone, Copy, Default)]
pub struct Decision {
    pub is_emitted: bool,
    /// At each call where that is possible.
    pub is_inlined: bool,
    /// It is emitted, and some call in it is to an inlined function.
    pub has_inlined_callee: bool,
    is_address_taken: bool,
}

/// The calls of one function, in the callers that have been decided so far.
#[derive(Clone, Copy, Default)]
struct Calls {
    /// How many there will be once those callers are copied.
    count: u32,
    /// The emitted function that will hold the last.
    host: usize,
    /// One of them cannot be inlined.
    has_refusal: bool,
}

struct Planner<'a> {
    bodies: &'a Bodies,
    cx: &'a Context<'a>,
    references: &'a References,
    /// By function, as are the allowances.
    calls: Vec<Calls>,
    allowances: Vec<Allowance>,
}

/// A decision for each function.
pub fn plan<'a>(bodies: &'a Bodies, cx: &'a Context<'a>, references: &'a References) -> Vec<Decision> {
    let count = bodies.functions.len();
    let calls = vec![Calls::default(); count];
    let allowances = (0..count).map(|_| Allowance::new(Purpose::Inlining)).collect();
    let mut planner = Planner { bodies, cx, references, calls, allowances };

    let mut decisions = vec![Decision::default(); count];
    for &index in bodies.graph.levels.iter().rev().flatten() {
        let Some(func) = &bodies.functions[index] else { continue };
        decisions[index] = planner.decide(index, func);
        planner.count_calls_in(index, func, decisions[index]);
    }

    for (index, func) in bodies.functions.iter().enumerate() {
        let mut callees = func.iter().flat_map(direct_calls).filter_map(|(_, symbol)| bodies.graph.body_of(symbol));
        decisions[index].has_inlined_callee =
            decisions[index].is_emitted && callees.any(|callee| decisions[callee].is_inlined);
    }
    decisions
}

impl Planner<'_> {
    fn decide(&mut self, index: usize, func: &Function) -> Decision {
        let data = &self.cx.symbols[func.symbol];
        let calls = self.calls[index];
        let is_recursive = self.bodies.graph.closes_cycle[index];
        let is_visible = !data.is_local() && data.linkage != Linkage::InlineOnly;
        let is_address_taken = self.references.is_address_taken(func.symbol);

        let must_exist = is_visible || is_address_taken || is_recursive || calls.has_refusal;
        let has_one_call = data.is_local() && !must_exist && calls.count == 1;
        let is_inlined =
            !is_recursive && (data.has(Attributes::ALWAYS_INLINE) || has_one_call && self.fits_into(index, calls.host));
        let is_emitted = must_exist && self.references.is_reached(func.symbol) || !is_inlined && calls.count > 0;
        Decision { is_emitted, is_inlined, is_address_taken, has_inlined_callee: false }
    }

    /// Whether a function should go into the host of its one call. If so, its size is taken from the host's allowance.
    fn fits_into(&mut self, index: usize, host: usize) -> bool {
        let Some((callee, estimate)) = self.bodies.finished(index) else { return false };
        let Some((caller, caller_estimate)) = self.bodies.finished(host) else { return false };
        policy::joins_its_caller(self.cx, callee, estimate, caller_estimate)
            && !measured::is_rare_in(caller, callee)
            && self.allowances[host].take_with_frame(caller, estimate.size, estimate.frame_bytes)
    }

    fn count_calls_in(&mut self, index: usize, func: &Function, decision: Decision) {
        let own_calls = self.calls[index];
        let inlined_copies = if decision.is_inlined { own_calls.count } else { 0 };
        let copies = inlined_copies.saturating_add(decision.is_emitted.into());
        if copies == 0 {
            return;
        }

        for (call, symbol) in direct_calls(func) {
            let Some(callee) = self.bodies.graph.body_of(symbol) else { continue };
            let calls = &mut self.calls[callee];
            calls.count = calls.count.saturating_add(copies);
            calls.host = if decision.is_emitted { index } else { own_calls.host };
            calls.has_refusal |= self.bodies.callee(self.cx, func, call).is_err();
        }
    }
}

/// Inlines into one function the callees that the plan chose, and theirs.
pub fn inline_planned_callees(
    bodies: &Bodies,
    decisions: &[Decision],
    func: &mut Function,
    cx: &mut Context<'_>,
) -> Changed {
    let mut pending: Vec<Value> = direct_calls(func).map(|(call, _)| call).collect();
    let mut changed = Changed::Nothing;
    let mut unplanned = 0;
    while let Some(call) = pending.pop() {
        let Ok(callee) = bodies.callee(cx, func, call) else { continue };
        let decision = decisions[callee.index];

        // A call that inlining has made direct is in no plan, and may lead round in a circle.
        let is_wanted = decision.is_inlined && (!decision.is_address_taken || unplanned < UNPLANNED_INLINES);
        if is_wanted && (callee.eligibility == Eligibility::Forced || cx.spend("functions with one caller")) {
            unplanned += u32::from(decision.is_address_taken);
            callee.inline(func, cx, call, &mut pending);
            changed = Changed::Graph;
        }
    }
    changed
}
