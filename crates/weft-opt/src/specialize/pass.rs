//! Goes through the calls with constant arguments, those in the copies included, and gives each a copy that pays.

use super::benefit::{Benefit, Benefits};
use super::policy::Constant;
use crate::call_graph::direct_calls;
use crate::context::Session;
use crate::copier::copy_function;
use crate::copier::growth::Allowance;
use crate::inline::{CleanUp, agrees};
use crate::limits::inline::CALL_GROWTH;
use crate::limits::specialize::{COPIES_PER_FUNCTION, LEAST_SAVED_SHARE};
use crate::options::Level;
use crate::pass::Pass;
use crate::references::References;
use crate::supervise::{compact, supervise};
use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};
use weft_ir::{Attributes, Function, Linkage, Module, Symbol, SymbolData, Value, Visibility};

/// What the name of a copy has after that of its original, as in GCC. A number follows.
const SUFFIX: &str = ".constprop.";

#[derive(Clone, Copy, PartialEq, Eq)]
struct Binding {
    parameter: usize,
    constant: Constant,
}

/// A call with constants that its callee gains by.
struct Candidate {
    call: Value,
    callee: Symbol,
    bindings: Vec<Binding>,
    saved_cycles: f32,
}

struct Specialization {
    bindings: Vec<Binding>,
    symbol: Symbol,
}

struct Specializer<'a> {
    session: &'a mut Session,
    module: &'a mut Module,
    clean_up: CleanUp<'a>,
    benefits: Benefits,
    allowance: Allowance,
    /// By original.
    copies: FxHashMap<Symbol, Vec<Specialization>>,
    /// By symbol: the direct calls of it that are left.
    call_counts: Vec<u32>,
    /// The functions whose last call has gone to a copy.
    superseded: FxHashSet<Symbol>,
    /// Found on demand, as are the names. Most modules need neither.
    references: Option<References>,
    names_of_copies: Option<FxHashSet<Box<str>>>,
}

/// The bodies must be compact, and stay so.
pub fn specialize_functions(session: &mut Session, module: &mut Module, clean_up: CleanUp<'_>) {
    if !module.functions.iter().any(|func| session.options.for_function(func).enables(Pass::Specialize)) {
        return;
    }

    let mut call_counts = vec![0; module.symbols.count()];
    let mut calls: Vec<Vec<Value>> = module.functions.iter().map(|func| note_calls(func, &mut call_counts)).collect();
    let mut specializer = Specializer {
        benefits: Benefits::new(module, call_counts.clone()),
        allowance: Allowance::for_module(module),
        session,
        module,
        clean_up,
        copies: FxHashMap::default(),
        call_counts,
        superseded: FxHashSet::default(),
        references: None,
        names_of_copies: None,
    };

    // Each copy is looked at straight after the caller that it was made for, so that a chain is finished first.
    let mut pending: Vec<usize> = (0..calls.len()).rev().collect();
    while let Some(caller) = pending.pop() {
        let own_calls = std::mem::take(&mut calls[caller]);
        specializer.specialize_calls(caller, &own_calls);
        for copy in &specializer.module.functions[calls.len()..] {
            pending.push(calls.len());
            calls.push(note_calls(copy, &mut specializer.call_counts));
        }
    }
}

/// Counts the function's calls, and returns those that have a constant argument.
fn note_calls(func: &Function, call_counts: &mut [u32]) -> Vec<Value> {
    let mut with_constants = Vec::new();
    for (call, callee) in direct_calls(func) {
        // The calls of copies are not counted.
        let Some(count) = call_counts.get_mut(callee.index()) else { continue };
        *count += 1;
        if func.operands(call).skip(1).any(|argument| func.is_constant(argument)) {
            with_constants.push(call);
        }
    }
    with_constants
}

impl Specializer<'_> {
    fn specialize_calls(&mut self, caller: usize, calls: &[Value]) {
        let func = &self.module.functions[caller];
        let is_emitted =
            self.module.symbols[func.symbol].linkage != Linkage::InlineOnly && !self.superseded.contains(&func.symbol);
        if !is_emitted || func.own_level().unwrap_or(self.session.options.level) <= Level::Og {
            return;
        }
        let candidates: Vec<Candidate> = calls.iter().filter_map(|&call| self.candidate(caller, call)).collect();
        if candidates.is_empty() {
            return;
        }

        let worths = self.worths(caller, &candidates);
        let mut redirections = Vec::new();
        for (candidate, worth) in candidates.iter().zip(worths) {
            if let Some(copy) = self.existing_copy(candidate).or_else(|| self.copy_if_it_pays(caller, candidate, worth))
            {
                self.forget_call(candidate.callee);
                redirections.push((candidate, copy));
            }
        }
        if !redirections.is_empty() {
            self.redirect(caller, &redirections);
        }
    }

    fn candidate(&mut self, caller: usize, call: Value) -> Option<Candidate> {
        let func = &self.module.functions[caller];
        let callee = func.callee(call)?;
        let constants = || func.operands(call).skip(1).map(|argument| Constant::of(func, self.module, argument));
        if constants().all(|constant| constant.is_none()) {
            return None;
        }

        let benefit = self.benefits.of(self.session, self.module, callee)?;
        if !agrees(func, call, self.benefits.body(self.module, callee)?) {
            return None;
        }

        let mut candidate = Candidate { call, callee, bindings: Vec::new(), saved_cycles: -benefit.loss };
        for (parameter, (constant, savings)) in constants().zip(&benefit.savings).enumerate() {
            let Some(constant) = constant else { continue };
            let cycles = match constant {
                Constant::Bits(_) => savings.if_number,
                Constant::Callback(_) => savings.if_number + savings.if_callback,
            };
            if cycles > 0.0 {
                candidate.bindings.push(Binding { parameter, constant });
                candidate.saved_cycles += cycles;
            }
        }
        if candidate.saved_cycles > benefit.time * LEAST_SAVED_SHARE { Some(candidate) } else { None }
    }

    /// The growth that each candidate justifies.
    fn worths(&mut self, caller: usize, candidates: &[Candidate]) -> Vec<f32> {
        self.session.with_context(&mut self.module.functions[caller], &self.module.symbols, |func, cx| {
            let frequencies = cx.analyses.frequencies(func);
            let frequency = |call| func.block_of(call).map_or(0.0, |block| frequencies.of(block));
            candidates.iter().map(|it| cx.rate(func).worth(it.saved_cycles, frequency(it.call))).collect()
        })
    }

    fn existing_copy(&self, candidate: &Candidate) -> Option<Symbol> {
        let copies = self.copies.get(&candidate.callee)?;
        copies.iter().find(|copy| copy.bindings == candidate.bindings).map(|copy| copy.symbol)
    }

    fn copy_if_it_pays(&mut self, caller: usize, candidate: &Candidate, worth: f32) -> Option<Symbol> {
        let callee = candidate.callee;
        let benefit = self.benefits.of(self.session, self.module, callee)?;
        let has_most_copies = self.copies.get(&callee).is_some_and(|copies| copies.len() >= COPIES_PER_FUNCTION);
        if has_most_copies || self.module.symbols[callee].has(Attributes::COLD) {
            return None;
        }

        let is_last_call = self.is_unused_without(callee, &benefit, 1);
        let needs_copy =
            benefit.own_calls > 0 || benefit.hands_on || self.module.symbols[callee].has(Attributes::NO_INLINE);
        let will_be_inlined = is_last_call && !self.copies.contains_key(&callee) || benefit.size <= CALL_GROWTH;
        if will_be_inlined && !needs_copy {
            return None;
        }

        let growth = if is_last_call { 0 } else { benefit.size };
        if growth as f32 > worth || !self.allowance.take(&self.module.functions[caller], growth) {
            return None;
        }
        if self.spend(caller, candidate) { self.make_copy(caller, candidate) } else { None }
    }

    /// Asks leave for one copy, and reports it at the call.
    fn spend(&mut self, caller: usize, candidate: &Candidate) -> bool {
        self.session.with_context(&mut self.module.functions[caller], &self.module.symbols, |func, cx| {
            cx.pass = Pass::Specialize.name();
            if !cx.spend("copies") {
                return false;
            }
            let name = &cx.symbols[candidate.callee].name;
            let location = func.in_source(func.location(candidate.call));
            cx.remark(location, || format!("specialized {name} for its constant arguments"));
            true
        })
    }

    /// Whether nothing else would refer to the function if so many of its calls went.
    fn is_unused_without(&mut self, symbol: Symbol, benefit: &Benefit, calls: u32) -> bool {
        let module = &*self.module;
        if !module.symbols[symbol].is_local() || self.call_counts[symbol.index()] > benefit.own_calls + calls {
            return false;
        }
        let references = self.references.get_or_insert_with(|| References::new(module, module.functions.iter()));
        !references.is_address_taken(symbol)
    }

    /// Accounts for a call that goes to a copy. The calls in a function that is left unused no longer count either.
    fn forget_call(&mut self, callee: Symbol) {
        self.call_counts[callee.index()] = self.call_counts[callee.index()].saturating_sub(1);
        let Some(benefit) = self.benefits.of(self.session, self.module, callee) else { return };
        if !self.is_unused_without(callee, &benefit, 0) || !self.superseded.insert(callee) {
            return;
        }

        let Some(body) = self.benefits.body(self.module, callee) else { return };
        for (_, symbol) in direct_calls(body).filter(|&(_, symbol)| symbol != callee) {
            if let Some(count) = self.call_counts.get_mut(symbol.index()) {
                *count = count.saturating_sub(1);
            }
        }
    }

    fn make_copy(&mut self, caller: usize, candidate: &Candidate) -> Option<Symbol> {
        let symbol = self.declare_copy(candidate);
        let original = self.benefits.body(self.module, candidate.callee)?;
        let parameters: Vec<usize> = candidate.bindings.iter().map(|binding| binding.parameter).collect();
        let mut copy = copy_function(original, symbol, &self.module.functions[caller], candidate.call, &parameters);

        self.session.with_context(&mut copy, &self.module.symbols, |func, cx| {
            // The copy is verified, and shown to a watcher, as it was made.
            supervise(Pass::Specialize.name(), func, cx, |_, _| {});
            (self.clean_up)(func, cx);
            compact(func, cx);
        });
        self.module.functions.push(copy);

        let specialization = Specialization { bindings: candidate.bindings.clone(), symbol };
        self.copies.entry(candidate.callee).or_default().push(specialization);
        Some(symbol)
    }

    fn declare_copy(&mut self, candidate: &Candidate) -> Symbol {
        let original = candidate.callee;
        let symbols = &mut self.module.symbols;
        // A link holds the copies that its units have made.
        let taken = self.names_of_copies.get_or_insert_with(|| {
            symbols.iter().filter(|(_, data)| data.name.contains(SUFFIX)).map(|(_, data)| data.name.clone()).collect()
        });
        let mut names = (0_u32..).map(|number| format!("{}{SUFFIX}{number}", symbols[original].name).into_boxed_str());
        let name = names.find(|name| taken.insert(name.clone())).expect("some number is free");

        let kept_for_others = Attributes::USED | Attributes::RETAIN | Attributes::EXTERNALLY_VISIBLE;
        let mut data = SymbolData {
            name,
            linkage: Linkage::Internal,
            visibility: Visibility::Default,
            attributes: symbols[original].attributes - kept_for_others,
            ..symbols[original].clone()
        };
        for binding in &candidate.bindings {
            data.non_null_arguments &= !1_u32.unbounded_shl(binding.parameter as u32);
        }
        self.session.summaries.declare(&data);
        symbols.add(data)
    }

    fn redirect(&mut self, caller: usize, redirections: &[(&Candidate, Symbol)]) {
        self.session.with_context(&mut self.module.functions[caller], &self.module.symbols, |func, cx| {
            supervise(Pass::Specialize.name(), func, cx, |func, _| {
                for &(candidate, copy) in redirections {
                    call_copy(func, candidate, copy);
                }
            });
            compact(func, cx);
        });
    }
}

/// A callback that is no longer passed can go, once it is inlined into the copy.
fn call_copy(func: &mut Function, candidate: &Candidate, copy: Symbol) {
    let address = func.address(copy, 0);
    func.set_operand(candidate.call, 0, address);

    for binding in &candidate.bindings {
        let position = binding.parameter + 1;
        let unused = func.undef(func.ty(func.operand(candidate.call, position)));
        func.set_operand(candidate.call, position, unused);
    }
}
