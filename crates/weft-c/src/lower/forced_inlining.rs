//! An `always_inline` function cannot go into one that lacks some of its features, so such a call is an error.

use rustc_hash::FxHashMap;
use weft_ir::{Attributes, Features, Function, Op, Symbol};

use super::linking::ModuleBuilder;

impl ModuleBuilder {
    /// A call may come before its callee's body, so this waits for the end of the unit. As with an intrinsic, a call
    /// that the optimizer deletes is no error.
    pub(super) fn forbid_mismatched_calls(&mut self) {
        let symbols = &self.module.symbols;
        let mut required: FxHashMap<Symbol, Features> = FxHashMap::default();
        let mut all_required = Features::BASELINE;
        for func in &self.module.functions {
            if !func.features.is_baseline() && symbols[func.symbol].has(Attributes::ALWAYS_INLINE) {
                required.insert(func.symbol, func.features);
                all_required |= func.features;
            }
        }

        let mut functions = std::mem::take(&mut self.module.functions);
        for caller in functions.iter_mut().filter(|caller| !caller.features.contains(all_required)) {
            self.forbid_in(caller, &required);
        }
        self.module.functions = functions;
    }

    fn forbid_in(&mut self, caller: &mut Function, required: &FxHashMap<Symbol, Features>) {
        let calls: Vec<_> = caller.all_instructions().filter(|&value| caller.op(value) == Op::Call).collect();
        for call in calls {
            let Some(callee) = caller.callee(call) else { continue };
            let Some(&features) = required.get(&callee) else { continue };
            if caller.features.contains(features) {
                continue;
            }

            // The symbol of a wrapper has a number after its name.
            let name = self.module.symbols[callee].name.split('.').next().unwrap_or_default().to_owned();
            let lacking = caller.target.processors.spell(features - caller.features);
            let message = format!(
                "inlining failed in call to 'always_inline' '{name}': target specific option mismatch \
                 (the caller lacks {lacking})"
            );
            let forbidden = self.forbidden(&name, message);
            let address = caller.address(forbidden, 0);
            caller.set_operand(call, 0, address);
        }
    }
}
