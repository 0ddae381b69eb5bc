//! Memory orders that mean nothing for their atomic operation.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use crate::builtin::Builtin;
use crate::tree::ExprId;

/// In the order of their values, which is also GCC's order of strength.
const NAMES: [&str; 6] = ["relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"];

const FOR_LOADS: &[&str] = &["relaxed", "consume", "acquire", "seq_cst"];
const FOR_STORES: &[&str] = &["relaxed", "release", "seq_cst"];

/// The bits above these are hints to the processor.
const ORDER_BITS: i128 = 0xffff;

impl Lint<'_> {
    /// The orders are the last of the `arguments`.
    pub fn check_memory_orders(&mut self, builtin: Builtin, arguments: &[ExprId], loc: Loc) {
        let complaint = match (builtin, arguments) {
            (Builtin::AtomicLoad, &[.., order]) => self.unfit_order(order, FOR_LOADS, "an atomic load"),
            (Builtin::AtomicStore, &[.., order]) => self.unfit_order(order, FOR_STORES, "an atomic store"),
            (Builtin::AtomicCompareExchange, &[.., success, failure]) => self
                .unfit_order(success, &NAMES, "a compare-and-exchange")
                .or_else(|| self.unfit_order(failure, FOR_LOADS, "the failure of a compare-and-exchange"))
                .or_else(|| self.stronger_failure(success, failure)),
            (_, &[.., order]) => self.unfit_order(order, &NAMES, "an atomic operation"),
            (_, []) => None,
        };
        if let Some(message) = complaint {
            self.warn_if_live(Warning::InvalidMemoryModel, self.pp.sources.outside_system_macros(loc), message);
        }
    }

    fn constant_order(&self, order: ExprId) -> Option<usize> {
        Some((self.number(order)? & ORDER_BITS) as usize)
    }

    fn unfit_order(&self, order: ExprId, allowed: &[&str], operation: &str) -> Option<String> {
        let order = self.constant_order(order)?;
        match NAMES.get(order) {
            Some(name) if allowed.contains(name) => None,
            Some(name) => Some(format!("invalid memory model 'memory_order_{name}' for {operation}")),
            None => Some(format!("invalid memory model {order} for {operation}")),
        }
    }

    fn stronger_failure(&self, success: ExprId, failure: ExprId) -> Option<String> {
        let success = self.constant_order(success)?;
        let failure = self.constant_order(failure).filter(|&failure| failure > success)?;
        Some(format!(
            "failure memory model 'memory_order_{}' cannot be stronger than success memory model 'memory_order_{}'",
            NAMES[failure], NAMES[success]
        ))
    }
}
