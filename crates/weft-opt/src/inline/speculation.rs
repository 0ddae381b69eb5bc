//! Speculative inlining: an indirect call in a loop tests for its likely targets, and runs their bodies in place.
//!
//! ```text
//! %y = call %method(%object)      =>      %is_getter = eq %method, @get
//!                                         br %is_getter, direct, indirect
//!                                     direct:
//!                                         %field = load.i32 %object
//!                                         jump rest(%field)
//!                                     indirect:
//!                                         %result = call %method(%object)
//!                                         jump rest(%result)
//!                                     rest(%y):
//! ```
//!
//! It follows both sweeps, since they bring calls into loops and the addresses of functions into stores.

use super::bodies::{Bodies, Callee};
use super::likely_targets::{Census, Guess};
use super::policy::{self, Eligibility};
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::growth::{Allowance, Purpose};
use crate::limits::inline::{
    LIKELY_TARGETS, O3_GROWTH_FACTOR, SEARCHED_TARGETS, SPECULATED_CALL_FREQUENCY, SPECULATED_SIZE, TARGET_IS_LIKELY,
};
use crate::options::Level;
use crate::pass::Pass;
use crate::references::References;
use smallvec::SmallVec;
use std::cell::OnceCell;
use weft_ir::{Builder, Function, Op, Symbol, Symbols, Type, Value};

/// A call, and the functions that it will test for, each by its index.
pub struct Speculation {
    call: Value,
    targets: SmallVec<[usize; LIKELY_TARGETS]>,
}

pub struct Speculator<'a> {
    bodies: &'a Bodies,
    symbols: &'a Symbols,
    /// The functions that are emitted.
    emitted: &'a [usize],
    /// Those of them whose address is taken.
    addressed: Vec<usize>,
    /// The module has `main`, and so is less likely to be handed functions from elsewhere.
    is_program: bool,
    /// Taken on demand.
    census: OnceCell<Census<'a>>,
}

impl<'a> Speculator<'a> {
    pub fn new(bodies: &'a Bodies, symbols: &'a Symbols, references: &References, emitted: &'a [usize]) -> Self {
        let symbol_of = |index: usize| bodies.functions[index].as_ref().expect("a finished function").symbol;
        let addressed =
            emitted.iter().copied().filter(|&index| references.is_address_taken(symbol_of(index))).collect();
        let is_program = emitted.iter().any(|&index| &*symbols[symbol_of(index)].name == "main");
        Speculator { bodies, symbols, emitted, addressed, is_program, census: OnceCell::new() }
    }

    pub fn has_any_target(&self) -> bool {
        !self.addressed.is_empty()
    }

    pub fn plan(&self, func: &Function, cx: &mut Context<'_>) -> Vec<Speculation> {
        let mut planned = Vec::new();
        if !cx.options.enables(Pass::Speculate) || cx.favours_size(func) {
            return planned;
        }

        let is_indirect = |&call: &Value| !func.is_constant(func.operand(call, 0));
        for call in func.instructions_with(Op::Call).filter(is_indirect) {
            if !is_repeated(func, cx, call) {
                continue;
            }
            match self.choose_targets(func, cx, call) {
                Ok(targets) => planned.push(Speculation { call, targets }),
                Err(reason) => {
                    let location = func.in_source(func.location(call));
                    cx.remark_missed(location, || format!("no target of the indirect call is inlined: {reason}"));
                }
            }
        }
        planned
    }

    fn choose_targets(
        &self,
        func: &Function,
        cx: &Context<'_>,
        call: Value,
    ) -> Result<SmallVec<[usize; LIKELY_TARGETS]>, &'static str> {
        if func.is_enclosed(call) || func.ty(call) == Type::TUPLE {
            return Err("it has a cleanup, or several results");
        }

        let functions = || self.emitted.iter().filter_map(|&index| self.bodies.functions[index].as_ref());
        let census = self.census.get_or_init(|| Census::new(self.symbols, functions()));
        let likely = match census.guess(func, func.operand(call, 0)) {
            Guess::Likely(functions) => functions.into_vec(),
            Guess::NoEvidence if self.is_program => self.addressed_functions_of_its_type(func, call),
            Guess::NoEvidence | Guess::TooMany => Vec::new(),
        };
        if likely.is_empty() {
            return Err("none is likely");
        }

        // A test that fails is a loss, so every likely target must be worth one.
        likely.into_iter().map(|symbol| self.check_target(func, cx, call, symbol)).collect()
    }

    /// None if there are too many.
    fn addressed_functions_of_its_type(&self, func: &Function, call: Value) -> Vec<Symbol> {
        if self.addressed.len() > SEARCHED_TARGETS {
            return Vec::new();
        }
        let bodies = self.addressed.iter().filter_map(|&index| self.bodies.functions[index].as_ref());
        let fits = |body: &&Function| policy::agrees(func, call, body) && body.signature == *func.call_signature(call);
        let fitting: Vec<Symbol> = bodies.filter(fits).map(|body| body.symbol).collect();
        if fitting.len() <= LIKELY_TARGETS { fitting } else { Vec::new() }
    }

    fn check_target(
        &self,
        func: &Function,
        cx: &Context<'_>,
        call: Value,
        symbol: Symbol,
    ) -> Result<usize, &'static str> {
        let index = self.bodies.graph.body_of(symbol).filter(|_| self.symbols.definition_is_final(symbol));
        let index = index.ok_or("its body is not at hand")?;
        let (body, estimate) = self.bodies.finished(index).ok_or("its body is not at hand")?;
        if policy::eligibility(cx, func, call, body, estimate).map_err(|it| it.reason())? != Eligibility::Optional {
            return Err("its body is only for direct calls");
        }

        let limit = if cx.options.level == Level::O3 { SPECULATED_SIZE * O3_GROWTH_FACTOR } else { SPECULATED_SIZE };
        if estimate.size > limit || estimate.obstacle.is_some() || policy::is_cold(cx, body) {
            return Err("it is too large, or cold");
        }
        Ok(index)
    }
}

fn is_repeated(func: &Function, cx: &Context<'_>, call: Value) -> bool {
    func.block_of(call).is_some_and(|block| {
        cx.analyses.loops(func).of(block).is_some()
            && cx.analyses.frequencies(func).of(block) >= SPECULATED_CALL_FREQUENCY
            && !cx.is_lukewarm(func, block)
    })
}

pub fn inline_likely_targets(
    bodies: &Bodies,
    planned: &[Speculation],
    func: &mut Function,
    cx: &mut Context<'_>,
) -> Changed {
    let mut allowance = Allowance::new(Purpose::Inlining);
    let mut changed = Changed::Nothing;
    for speculation in planned.iter().rev() {
        let mut call = speculation.call;
        for (position, &index) in speculation.targets.iter().enumerate() {
            let (body, estimate) = bodies.finished(index).expect("a finished function");
            if !allowance.take_with_frame(func, estimate.size, estimate.frame_bytes) || !cx.spend("likely targets") {
                break;
            }

            let probability = TARGET_IS_LIKELY / (speculation.targets.len() - position) as f32;
            let copies = test_for_target(func, call, body.symbol, probability);
            Callee { index, body, estimate, eligibility: Eligibility::Optional }.inline(
                func,
                cx,
                copies.direct,
                &mut Vec::new(),
            );
            call = copies.indirect;
            changed = Changed::Graph;
        }
    }
    changed
}

/// What takes the place of an indirect call.
pub struct Copies {
    direct: Value,
    pub indirect: Value,
}

pub fn test_for_target(func: &mut Function, call: Value, target: Symbol, probability: f32) -> Copies {
    let head = func.block_of(call).expect("a call in a block");
    let location = func.location(call);
    let instruction = func.instruction(call);
    let mut operands: Vec<Value> = func.operands(call).collect();
    let pointer = operands[0];
    let address = func.address(target, 0);

    let rest = func.split_block(call);
    let has_result = instruction.ty.is_first_class();
    if has_result {
        let result = func.add_parameter(rest, instruction.ty);
        func.replace(call, result);
    } else {
        func.remove(call);
    }

    let if_equal = func.add_block();
    let otherwise = func.add_block();
    let mut builder = Builder::at_end(func, head, location);
    let is_target = builder.binary(Op::Eq, pointer, address);
    let [hit, miss] = builder.branch(is_target, if_equal, otherwise);
    func.set_probability(hit, Some(probability));
    func.set_probability(miss, Some(1.0 - probability));

    let mut call_in = |block, callee| {
        operands[0] = callee;
        let mut builder = Builder::at_end(func, block, location);
        let copy = builder.emit(instruction, &operands);
        builder.jump(rest, has_result.then_some(copy).as_slice());
        copy
    };
    Copies { direct: call_in(if_equal, address), indirect: call_in(otherwise, pointer) }
}
