//! The open `switch` statements and loops, which give `case`, `break` and `continue` their meaning.

use weft_base::Loc;
use weft_pp::{Diagnostics, Warning};

use super::labels::BarrierId;
use crate::constant::wide;
use crate::tree::{Case, ExprId, Switch};
use crate::types::{Integer, Types};
use crate::unit::LabelId;

pub struct OpenSwitch {
    /// The values of the promoted type, unless the controlling expression is faulty.
    range: Option<Integer>,
    /// The value before promotion.
    written: ExprId,
    /// The innermost one around the statement.
    barrier: Option<BarrierId>,
    cases: Vec<Case>,
    default: Option<(LabelId, Loc)>,
}

impl OpenSwitch {
    pub fn new(range: Option<Integer>, written: ExprId, barrier: Option<BarrierId>) -> OpenSwitch {
        OpenSwitch { range, written, barrier, cases: Vec::new(), default: None }
    }

    pub fn written(&self) -> ExprId {
        self.written
    }

    pub fn barrier(&self) -> Option<BarrierId> {
        self.barrier
    }

    pub fn range(&self) -> Option<Integer> {
        self.range
    }

    /// The bounds of the case have the switch's type.
    pub fn add_case(&mut self, case: Case, types: &Types, diagnostics: &mut Diagnostics) {
        let Some(range) = self.range else { return };
        if wide::compare(types, range, case.low, case.high).is_gt() {
            diagnostics.warn(Warning::Unnamed, case.loc, "empty range specified");
        } else {
            self.cases.push(case);
        }
    }

    pub fn set_default(&mut self, label: LabelId, loc: Loc, diagnostics: &mut Diagnostics) {
        if let Some((_, first)) = self.default.replace((label, loc)) {
            diagnostics.error(loc, "multiple default labels in one switch");
            diagnostics.note(first, "this is the first default label");
        }
    }

    /// Sorts the cases, and reports those that overlap.
    pub fn finish(mut self, types: &Types, diagnostics: &mut Diagnostics) -> Switch {
        if let Some(range) = self.range {
            self.cases.sort_by(|a, b| wide::compare(types, range, a.low, b.low));
            for [earlier, later] in self.cases.array_windows() {
                if wide::compare(types, range, earlier.high, later.low).is_lt() {
                    continue;
                }
                let are_single = earlier.low == earlier.high && later.low == later.high;
                let overlapping = if are_single { "" } else { "(or overlapping) " };
                diagnostics.error(later.loc, format!("duplicate {overlapping}case value"));
                diagnostics.note(earlier.loc, "previously used here");
            }
        }
        Switch { cases: self.cases, default: self.default.map(|(label, _)| label) }
    }
}

/// A statement that `break` leaves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breakable {
    Loop,
    Switch,
}

#[derive(Default)]
pub struct Switches {
    open: Vec<OpenSwitch>,
    can_break: bool,
    can_continue: bool,
}

/// What was open at some point.
#[derive(Clone, Copy)]
pub struct SwitchesMark {
    open: usize,
    can_break: bool,
    can_continue: bool,
}

impl Switches {
    /// In the body of a loop whose iterations OpenMP shares out, which nothing may leave early.
    pub fn of_shared_loop() -> Switches {
        Switches { can_continue: true, ..Switches::default() }
    }

    pub fn begin(&mut self, switch: OpenSwitch) {
        self.open.push(switch);
    }

    pub fn innermost(&mut self) -> Option<&mut OpenSwitch> {
        self.open.last_mut()
    }

    pub fn end(&mut self) -> OpenSwitch {
        self.open.pop().expect("a switch is open")
    }

    /// The body is left by a return to the mark that this gives.
    pub fn enter_body(&mut self, of: Breakable) -> SwitchesMark {
        let outside = self.mark();
        self.can_break = true;
        self.can_continue |= of == Breakable::Loop;
        outside
    }

    pub fn can_break(&self) -> bool {
        self.can_break
    }

    pub fn can_continue(&self) -> bool {
        self.can_continue
    }

    #[inline]
    pub fn mark(&self) -> SwitchesMark {
        SwitchesMark { open: self.open.len(), can_break: self.can_break, can_continue: self.can_continue }
    }

    pub fn return_to(&mut self, mark: SwitchesMark) {
        self.open.truncate(mark.open);
        self.can_break = mark.can_break;
        self.can_continue = mark.can_continue;
    }
}
