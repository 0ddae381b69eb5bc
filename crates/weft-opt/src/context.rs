//! What a pass is given besides the function, and how it accounts for what it does.

use crate::cost::Allowance;
use crate::options::{Level, Options};
use crate::report::{Remark, Report};
use crate::summary::Summaries;
use std::sync::atomic::{AtomicU64, Ordering};
use weft_base::Loc;
use weft_ir::{Attributes, Function, Op, Symbols};

/// Whether a pass changed the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changed {
    No,
    Yes,
}

impl From<bool> for Changed {
    fn from(changed: bool) -> Changed {
        if changed { Changed::Yes } else { Changed::No }
    }
}

/// Lasts for one function's way through one stage of the pipeline.
pub struct Context<'a> {
    pub symbols: &'a Symbols,
    pub summaries: &'a Summaries,
    pub options: &'a Options,
    /// The name of the pass that is running.
    pub pass: &'static str,
    pub report: Report,
    pub allowance: Allowance,
    fuel: &'a AtomicU64,
}

impl<'a> Context<'a> {
    pub fn new(symbols: &'a Symbols, summaries: &'a Summaries, options: &'a Options, fuel: &'a AtomicU64) -> Self {
        Context {
            symbols,
            summaries,
            options,
            pass: "",
            report: Report::default(),
            allowance: Allowance::default(),
            fuel,
        }
    }

    /// Asks leave for one transformation, and counts it under `kind`. False once `--fuel` has run out.
    #[inline]
    #[must_use]
    pub fn spend(&mut self, kind: &'static str) -> bool {
        let take_one = |left: u64| left.checked_sub(1);
        if self.options.fuel.is_some()
            && self.fuel.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take_one).is_err()
        {
            return false;
        }
        self.count(kind, 1);
        true
    }

    /// Adds to a figure of `--stats` without using fuel.
    #[inline]
    pub fn count(&mut self, kind: &'static str, amount: u64) {
        if self.options.measure {
            *self.report.counts.entry((self.pass, kind)).or_default() += amount;
        }
    }

    /// For `-fopt-info`.
    pub fn remark(&mut self, location: Loc, text: impl FnOnce() -> String) {
        if self.options.remarks {
            self.report.remarks.push(Remark { location, pass: self.pass, missed: false, text: text() });
        }
    }

    /// For `-fopt-info-missed`.
    pub fn remark_missed(&mut self, location: Loc, text: impl FnOnce() -> String) {
        if self.options.missed_remarks {
            self.report.remarks.push(Remark { location, pass: self.pass, missed: true, text: text() });
        }
    }

    /// Whether this function should be small rather than fast.
    pub fn favours_size(&self, func: &Function) -> bool {
        self.options.level == Level::Os || self.symbols[func.symbol].has(Attributes::COLD)
    }

    /// Whether the function calls `setjmp` or its kin, so that control may arrive by no edge. Costs one walk.
    pub fn calls_returns_twice(&self, func: &Function) -> bool {
        func.all_instructions()
            .any(|value| func.op(value) == Op::Call && self.summaries.call_has(func, value, Attributes::RETURNS_TWICE))
    }
}
