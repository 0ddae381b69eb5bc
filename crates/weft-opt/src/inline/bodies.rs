//! The module's functions while the inliner works on them. Callers read only finished bodies, so the threads cannot
//! change the result.

use super::estimate::Estimate;
use super::measured;
use super::policy::{self, Eligibility, Refusal};
use crate::call_graph::{CallGraph, direct_calls};
use crate::context::Context;
use crate::copier::{LabelsInData, replace_call_with_body};
use weft_ir::{Function, Module, Value};

/// A function is known by its index, which is its place in the module.
pub struct Bodies {
    pub graph: CallGraph,
    /// None while a function is being worked on.
    pub functions: Vec<Option<Function>>,
    /// None until the bottom-up sweep has finished a function.
    pub estimates: Vec<Option<Estimate>>,
    labels: LabelsInData,
}

/// A function that may be inlined at some call.
pub struct Callee<'a> {
    pub index: usize,
    pub body: &'a Function,
    pub estimate: &'a Estimate,
    pub eligibility: Eligibility,
}

impl Bodies {
    pub fn take_from(module: &mut Module) -> Bodies {
        Bodies {
            graph: CallGraph::new(module),
            estimates: vec![None; module.functions.len()],
            labels: LabelsInData::new(&module.symbols),
            functions: module.functions.drain(..).map(Some).collect(),
        }
    }

    pub fn finished(&self, index: usize) -> Option<(&Function, &Estimate)> {
        Some((self.functions[index].as_ref()?, self.estimates[index].as_ref()?))
    }

    pub fn callee(&self, cx: &Context<'_>, caller: &Function, call: Value) -> Result<Callee<'_>, Refusal> {
        let index = caller.callee(call).and_then(|symbol| self.graph.body_of(symbol)).ok_or(Refusal::NoBody)?;
        let (body, estimate) = self.finished(index).ok_or(Refusal::NoBody)?;
        let eligibility = policy::eligibility(cx, caller, call, body, estimate)?;
        Ok(Callee { index, body, estimate, eligibility })
    }

    /// Counts in the bodies that the top-down sweep is bound to add.
    pub fn estimate(&self, func: &Function, cx: &Context<'_>) -> Estimate {
        let mut estimate = Estimate::new(func, cx.symbols, &self.labels);
        estimate.unreached_size = measured::unreached_size(cx, func);
        if !estimate.has_calls {
            return estimate;
        }

        for (call, _) in direct_calls(func) {
            if let Ok(callee) = self.callee(cx, func, call)
                && callee.eligibility == Eligibility::Forced
            {
                // A tree of such calls is exponentially large, and sizes must still be safe to add.
                estimate.size = estimate.size.saturating_add(callee.estimate.size).min(u32::MAX / 4);
            }
        }
        estimate
    }
}

impl Callee<'_> {
    /// Adds the calls that the body brings to `new_calls`.
    pub fn inline(&self, caller: &mut Function, cx: &mut Context<'_>, call: Value, new_calls: &mut Vec<Value>) {
        let symbols = cx.symbols;
        cx.remark(caller.location(call), || format!("inlined {}", symbols[self.body.symbol].name));
        replace_call_with_body(caller, call, self.body, symbols, new_calls);
    }
}
