//! The warnings that depend on where control can go: missing returns, fall-through, code before
//! the first `case`, and dropped results.
//!
//! One walk over a finished body tracks whether each statement is *surely* reached. Whatever is unclear counts as
//! unreached, which silences the warnings that follow from it.

use cranelift_entity::EntitySet;
use weft_base::Loc;
use weft_pp::{Preprocessor, Warning};

use super::varying::varies;
use crate::builtin::Builtin;
use crate::tree::{Body, ExprFlags, ExprId, ExprKind, List, StmtId, StmtKind, Switch};
use crate::unit::{Global, GlobalFlags, LabelId, Linkage, Unit};

/// Which ways a condition is surely reached and can go.
struct Outcomes {
    holds: bool,
    fails: bool,
}

struct Walk<'a> {
    unit: &'a Unit,
    body: &'a Body,
    pp: &'a mut Preprocessor,
    reached: bool,
    /// The statement to blame if control falls from here into a `case`.
    falling: Option<Loc>,
    /// The labels that a reached jump goes to.
    targets: EntitySet<LabelId>,
    /// A reached `break` or `continue` belongs to the innermost construct that takes it.
    broke: bool,
    continued: bool,
    /// The innermost `switch` has an `if` around this place. GCC does not follow control into a `case` there.
    is_in_arm: bool,
}

pub fn check(unit: &Unit, body: &Body, pp: &mut Preprocessor) {
    let results = GlobalFlags::WARN_UNUSED_RESULT | GlobalFlags::NODISCARD;
    if pp.diagnostics.enabled(Warning::SwitchUnreachable) && !body.switches.is_empty() {
        check_switch_starts(body, pp);
    }
    let function = &unit.globals[body.function];
    if !function.flags.contains(GlobalFlags::NORETURN)
        && !pp.diagnostics.enabled(Warning::ReturnType)
        && !pp.diagnostics.enabled(Warning::ImplicitFallthrough)
        && !body.references.iter().any(|&global| unit.globals[global].flags.intersects(results))
    {
        return;
    }

    let mut walk = Walk {
        unit,
        body,
        pp,
        reached: true,
        falling: None,
        targets: EntitySet::new(),
        broke: false,
        continued: false,
        is_in_arm: false,
    };
    for outlined in body.outlined.values() {
        walk.block(outlined.statements);
        walk.check_end(&unit.globals[outlined.function], outlined.end);
        walk.reached = true;
        walk.falling = None;
    }
    walk.block(body.statements);
    walk.check_end(function, body.end);
}

/// Whether a `static` function has no `return` at all, which is reported even if its end is never reached.
pub fn lacks_return(unit: &Unit, body: &Body) -> bool {
    let function = &unit.globals[body.function];
    let stops = |kind: ExprKind| match kind {
        ExprKind::Call { callee, .. } => never_returns(unit, body, callee),
        _ => matches!(kind, ExprKind::Builtin { builtin: Builtin::Unreachable | Builtin::Trap | Builtin::Longjmp, .. }),
    };
    function.linkage == Linkage::Internal
        && !function.flags.intersects(GlobalFlags::NORETURN | GlobalFlags::NAKED)
        && unit.types.signature(function.ty).is_some_and(|signature| !unit.types.is_void(signature.result))
        && !body.stmts.values().rev().any(|statement| matches!(statement.kind, StmtKind::Return(_)))
        && !body.exprs.iter().any(|node| stops(node.kind))
}

fn never_returns(unit: &Unit, body: &Body, callee: ExprId) -> bool {
    match body.direct_callee(callee) {
        Some(global) => unit.globals[global].flags.contains(GlobalFlags::NORETURN),
        None => unit.types.variant(body.type_of(callee)).no_return,
    }
}

/// The first of these statements that is a label or makes code.
fn first_action(body: &Body, statements: &[StmtId]) -> Option<StmtId> {
    statements.iter().find_map(|&id| match body[id].kind {
        StmtKind::Empty | StmtKind::Static(_) | StmtKind::LocalLabel(_) => None,
        StmtKind::Declare { initializer: None, .. } => None,
        StmtKind::Expr(value) if !body.flagged(value, ExprFlags::EFFECTS) => None,
        StmtKind::Block(list) => first_action(body, &body[list]),
        StmtKind::DoWhile { body: inner, condition, .. } if body.bits_of(condition) == Some(0) => {
            first_action(body, &[inner])
        }
        _ => Some(id),
    })
}

fn check_switch_starts(body: &Body, pp: &mut Preprocessor) {
    for statement in body.stmts.values() {
        if let StmtKind::Switch { body: inner, .. } = statement.kind
            && let Some(first) = first_action(body, &[inner])
            && is_surely_code(body, first)
        {
            pp.diagnostics.warn(Warning::SwitchUnreachable, place_of(body, first), "statement will never be executed");
        }
    }
}

fn is_surely_code(body: &Body, id: StmtId) -> bool {
    match body[id].kind {
        StmtKind::Expr(value) => !body.flagged(value, ExprFlags::STATEMENTS),
        StmtKind::If { condition: value, .. } | StmtKind::Switch { value, .. } => body.bits_of(value).is_none(),
        kind => matches!(kind, StmtKind::Return(Some(_)) | StmtKind::Declare { .. } | StmtKind::Asm(_)),
    }
}

fn place_of(body: &Body, id: StmtId) -> Loc {
    if let StmtKind::Expr(value) = body[id].kind { body.loc_of(value) } else { body[id].loc }
}

impl<'a> Walk<'a> {
    fn block(&mut self, list: List<StmtId>) {
        let statements = &self.body[list];
        for (index, &id) in statements.iter().enumerate() {
            if matches!(self.body[id].kind, StmtKind::Label(label) if self.body[label].name.is_none()) {
                self.check_fall_through(id, &statements[index + 1..]);
            }
            self.statement(id);
        }
    }

    /// GCC points at the brace of a block that declares variables and ends where several paths meet.
    fn is_blamed_as_a_whole(&self, statements: &[StmtId]) -> bool {
        let Some(last) = statements.last().map(|&id| self.body[id]) else { return false };
        let ends_in_join = match last.kind {
            StmtKind::If { .. } => self.falling == Some(last.loc),
            kind => matches!(kind, StmtKind::Loop { .. } | StmtKind::Switch { .. }),
        };
        ends_in_join && statements.iter().any(|&id| matches!(self.body[id].kind, StmtKind::Declare { .. }))
    }

    /// After the last statement of a function.
    fn check_end(&mut self, function: &Global, end: Loc) {
        if function.flags.contains(GlobalFlags::NAKED) {
            return;
        }
        let Walk { unit, body, .. } = *self;
        let has_result =
            unit.types.signature(function.ty).is_some_and(|signature| !unit.types.is_void(signature.result));
        // A `return` without a value has had its own warning.
        let was_reported =
            || lacks_return(unit, body) || body.stmts.values().any(|it| matches!(it.kind, StmtKind::Return(None)));
        if self.reached && function.flags.contains(GlobalFlags::NORETURN) {
            self.pp.diagnostics.warn(Warning::Unnamed, end, "'noreturn' function does return");
        } else if self.reached && has_result && !was_reported() {
            self.pp.diagnostics.warn(Warning::ReturnType, end, "control reaches end of non-void function");
        }
    }

    /// Falling into a case that at once jumps away is harmless.
    fn check_fall_through(&mut self, label: StmtId, mut rest: &[StmtId]) {
        let Some(culprit) = self.falling.filter(|_| self.reached && !self.is_in_arm) else { return };
        while let [first, others @ ..] = rest
            && matches!(self.body[*first].kind, StmtKind::Label(_))
        {
            rest = others;
        }
        let does_something = first_action(self.body, rest).is_some_and(|id| {
            is_surely_code(self.body, id)
                || matches!(
                    self.body[id].kind,
                    StmtKind::Expr(_) | StmtKind::Fallthrough | StmtKind::Loop { condition: None, .. }
                )
        });
        if does_something {
            self.pp.diagnostics.warn(Warning::ImplicitFallthrough, culprit, "this statement may fall through");
            self.pp.diagnostics.note(self.body[label].loc, "here");
        }
    }

    fn statement(&mut self, id: StmtId) {
        let loc = self.body[id].loc;
        match self.body[id].kind {
            StmtKind::Expr(value) if self.body.flagged(value, ExprFlags::EFFECTS) => {
                self.check_dropped(value);
                self.falling = Some(place_of(self.body, id));
                self.expression(value);
            }
            StmtKind::Block(list) => {
                self.block(list);
                if self.falling.is_some() && self.is_blamed_as_a_whole(&self.body[list]) {
                    self.falling = Some(loc);
                }
            }
            StmtKind::If { .. } => {
                let was_in_arm = std::mem::replace(&mut self.is_in_arm, true);
                self.if_chain(id);
                self.is_in_arm = was_in_arm;
            }
            StmtKind::Loop { condition, body, .. } => {
                let outcomes = match condition {
                    Some(condition) => self.branch(condition),
                    None => Outcomes { holds: self.reached, fails: false },
                };
                self.reached = outcomes.holds;
                self.falling = None;
                self.reached = self.loop_body(body) || outcomes.fails;
                self.falling = condition.filter(|_| outcomes.holds && outcomes.fails).map(|it| self.body.loc_of(it));
            }
            StmtKind::DoWhile { body, condition, .. } => {
                let broke = self.loop_body(body);
                let outcomes = self.branch(condition);
                self.reached = outcomes.fails || broke;
                if outcomes.holds || !outcomes.fails {
                    self.falling = Some(self.body.loc_of(condition)).filter(|_| outcomes.fails);
                }
            }
            StmtKind::Switch { value, body, cases } => {
                self.switch(value, body, &self.body[cases]);
                self.falling = Some(loc);
            }
            StmtKind::Label(label) => {
                self.falling = self.falling.filter(|_| self.reached && self.body[label].name.is_some());
                self.reached |= self.targets.contains(label);
            }
            StmtKind::Fallthrough => self.falling = None,
            StmtKind::Goto(label) if self.reached => {
                self.targets.insert(label);
                self.reached = false;
            }
            StmtKind::Break => self.broke |= std::mem::take(&mut self.reached),
            StmtKind::Continue => self.continued |= std::mem::take(&mut self.reached),
            StmtKind::Return(_) | StmtKind::ComputedGoto(_) => self.reached = false,
            StmtKind::Declare { initializer: Some(initializer), .. } => {
                let body = self.body;
                self.falling = Some(loc);
                for item in &body[body[initializer].items] {
                    self.expression(item.value);
                }
            }
            StmtKind::Asm(_) => self.falling = Some(loc),
            _ => {}
        }
    }

    fn switch(&mut self, value: ExprId, body: StmtId, switch: &Switch) {
        let outcomes = self.branch(value);
        let may_take_any_case = outcomes.holds && outcomes.fails;
        if may_take_any_case {
            for label in switch.cases.iter().map(|case| case.label).chain(switch.default) {
                self.targets.insert(label);
            }
        }

        // The cases may cover all the values of a narrow type.
        let is_narrow = match self.body[value].kind {
            ExprKind::Convert(inner) => self.unit.types.size(self.body[inner].ty) < Some(4),
            _ => false,
        };
        let may_miss = may_take_any_case && switch.default.is_none() && !is_narrow && !self.is_bit_field(value);

        let outer_broke = std::mem::take(&mut self.broke);
        let was_in_arm = std::mem::take(&mut self.is_in_arm);
        self.reached = false;
        self.statement(body);
        self.is_in_arm = was_in_arm;
        self.reached |= self.broke || may_miss;
        self.broke = outer_broke;
    }

    fn if_chain(&mut self, first: StmtId) {
        let mut next = Some(first);
        let mut joined = false;
        let mut culprit = None;
        while let Some(id) = next
            && let StmtKind::If { condition, then, otherwise } = self.body[id].kind
        {
            let Outcomes { holds, fails } = self.branch(condition);
            let own = if holds && fails { Some(self.body[id].loc) } else { self.falling };
            self.reached = holds;
            self.falling = own.filter(|_| first_action(self.body, &[then]).is_none());
            self.statement(then);
            if holds && self.reached && self.falling.is_some() {
                culprit = culprit.or(if fails { own } else { self.falling });
            }
            joined |= std::mem::replace(&mut self.reached, fails);
            self.falling = own;
            next = otherwise;
        }
        if let Some(last) = next {
            self.falling = self.falling.filter(|_| first_action(self.body, &[last]).is_none());
            self.statement(last);
        }
        self.falling = culprit.or(self.falling.filter(|_| self.reached));
        self.reached |= joined;
    }

    /// Walks to the end of an iteration, and tells whether a `break` is reached.
    fn loop_body(&mut self, body: StmtId) -> bool {
        let outer_broke = std::mem::take(&mut self.broke);
        let outer_continued = std::mem::take(&mut self.continued);
        self.statement(body);
        self.reached |= self.continued;
        self.continued = outer_continued;
        std::mem::replace(&mut self.broke, outer_broke)
    }

    fn branch(&mut self, condition: ExprId) -> Outcomes {
        self.expression(condition);
        match self.body.bits_of(condition) {
            Some(bits) => Outcomes { holds: self.reached && bits != 0, fails: self.reached && bits == 0 },
            None => {
                let is_open = self.reached && varies(self.body, &self.unit.types, condition);
                Outcomes { holds: is_open, fails: is_open }
            }
        }
    }

    fn is_bit_field(&self, mut id: ExprId) -> bool {
        while let ExprKind::Convert(inner) | ExprKind::Load(inner) = self.body[id].kind {
            id = inner;
        }
        matches!(self.body[id].kind, ExprKind::Member { field, .. } if self.unit.types.fields[field].bits.is_some())
    }

    fn callee(&self, callee: ExprId) -> Option<&'a Global> {
        Some(&self.unit.globals[self.body.direct_callee(callee)?])
    }

    /// Follows a value from its end backwards, as far as something in it could keep control from getting past.
    fn expression(&mut self, mut id: ExprId) {
        while self.body[id].flags.contains(ExprFlags::EFFECTS) {
            let expr = self.body[id];
            id = match expr.kind {
                ExprKind::Convert(inner) | ExprKind::Assign { value: inner, .. } => inner,
                ExprKind::Comma { left, right } => {
                    self.expression(right);
                    left
                }
                ExprKind::Statements { body, value } => {
                    self.block(body);
                    let Some(value) = value else { return };
                    value
                }
                ExprKind::Call { callee, .. } => {
                    let returns = !never_returns(self.unit, self.body, callee);
                    return self.reached &= returns && !expr.flags.contains(ExprFlags::STATEMENTS);
                }
                ExprKind::Builtin { builtin: Builtin::Unreachable | Builtin::Trap | Builtin::Longjmp, .. } => {
                    return self.reached = false;
                }
                ExprKind::Conditional { condition, then, otherwise } => {
                    let Outcomes { holds, fails } = self.branch(condition);
                    self.reached = holds;
                    self.expression(then);
                    if self.reached {
                        return;
                    }
                    self.reached = fails;
                    otherwise
                }
                _ => return self.reached &= !expr.flags.contains(ExprFlags::STATEMENTS),
            };
        }
    }

    fn check_dropped(&mut self, value: ExprId) {
        let (call, is_cast) =
            if let ExprKind::Convert(inner) = self.body[value].kind { (inner, true) } else { (value, false) };
        let ExprKind::Call { callee, .. } = self.body[call].kind else { return };
        let Some(function) =
            self.callee(callee).filter(|_| self.reached && !self.unit.types.is_void(self.body[call].ty))
        else {
            return;
        };

        let attribute = match function.flags {
            flags if flags.intersects(GlobalFlags::PURE | GlobalFlags::CONST) => return,
            flags if flags.contains(GlobalFlags::WARN_UNUSED_RESULT) => "warn_unused_result",
            flags if flags.contains(GlobalFlags::NODISCARD) && !is_cast => "nodiscard",
            _ => return,
        };
        let name = function.name.map_or("", |name| self.pp.names.get(name));
        let message = format!("ignoring return value of '{name}' declared with attribute '{attribute}'");
        self.pp.diagnostics.warn(Warning::UnusedResult, self.body[call].loc, message);
    }
}
