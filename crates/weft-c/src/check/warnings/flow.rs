//! The warnings that depend on where control can go: missing returns, fall-through and dropped results.
//!
//! One walk over a finished body tracks whether each statement is *surely* reached. Whatever is unclear counts as
//! unreached, which silences the warnings that follow from it.

use cranelift_entity::EntitySet;
use weft_pp::{Preprocessor, Warning};

use crate::builtin::Builtin;
use crate::tree::{BinaryOp, Body, ExprFlags, ExprId, ExprKind, List, StmtId, StmtKind, Switch};
use crate::unit::{Global, GlobalFlags, LabelId, Unit};

/// How many operators deep a condition is searched for something that is not constant.
const VARIES_DEPTH: u32 = 5;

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
    /// The labels that a reached jump goes to.
    targets: EntitySet<LabelId>,
    /// A reached `break` or `continue` belongs to the innermost construct that takes it.
    broke: bool,
    continued: bool,
}

pub fn check(unit: &Unit, body: &Body, pp: &mut Preprocessor) {
    let results = GlobalFlags::WARN_UNUSED_RESULT | GlobalFlags::NODISCARD;
    if !pp.diagnostics.enabled(Warning::ReturnType)
        && !pp.diagnostics.enabled(Warning::ImplicitFallthrough)
        && !body.references.iter().any(|&global| unit.globals[global].flags.intersects(results))
    {
        return;
    }

    let mut walk = Walk { unit, body, pp, reached: true, targets: EntitySet::new(), broke: false, continued: false };
    walk.block(body.statements);
    let function = &unit.globals[body.function];
    let has_result = unit.types.signature(function.ty).is_some_and(|signature| !unit.types.is_void(signature.result));
    if walk.reached && has_result && !function.flags.contains(GlobalFlags::NORETURN) {
        pp.diagnostics.warn(Warning::ReturnType, body.end, "control reaches end of non-void function");
    }
}

impl<'a> Walk<'a> {
    fn block(&mut self, list: List<StmtId>) {
        let statements = &self.body[list];
        for (index, &id) in statements.iter().enumerate() {
            self.statement(id);
            if self.reached
                && let [next, after, ..] = &statements[index + 1..]
            {
                self.check_fall_through(id, *next, *after);
            }
        }
    }

    /// A comment or an attribute that owns up to falling through has left an empty statement before the label.
    fn check_fall_through(&mut self, last: StmtId, label: StmtId, after: StmtId) {
        let body = self.body;
        let is_case = matches!(body[label].kind, StmtKind::Label(label) if body[label].name.is_none());
        if !is_case || !self.does_something(after) {
            return;
        }
        let last = self.innermost_last(last);
        let is_plain = |id: StmtId| {
            !matches!(
                body[self.innermost_last(id)].kind,
                StmtKind::Empty | StmtKind::Label(_) | StmtKind::If { .. } | StmtKind::Switch { .. }
            )
        };

        let falls = match body[last].kind {
            StmtKind::Expr(id) => self.has_plain_effects(id),
            StmtKind::If { condition, then, otherwise } => {
                self.varies(condition, VARIES_DEPTH) && is_plain(then) && otherwise.is_none_or(is_plain)
            }
            StmtKind::Loop { condition, .. } => condition.is_some_and(|it| self.varies(it, VARIES_DEPTH)),
            _ => false,
        };
        if falls {
            self.pp.diagnostics.warn(Warning::ImplicitFallthrough, body[last].loc, "this statement may fall through");
            self.pp.diagnostics.note(body[label].loc, "here");
        }
    }

    fn innermost_last(&self, mut id: StmtId) -> StmtId {
        while let StmtKind::Block(list) = self.body[id].kind
            && let Some(&inner) = self.body[list].last()
        {
            id = inner;
        }
        id
    }

    fn has_plain_effects(&self, id: ExprId) -> bool {
        self.body[id].flags & (ExprFlags::EFFECTS | ExprFlags::STATEMENTS) == ExprFlags::EFFECTS
    }

    /// Falling into a case that at once jumps away is harmless.
    fn does_something(&self, mut id: StmtId) -> bool {
        while let StmtKind::Block(list) = self.body[id].kind
            && let Some(&first) = self.body[list].first()
        {
            id = first;
        }
        match self.body[id].kind {
            StmtKind::Expr(id) => self.has_plain_effects(id),
            StmtKind::If { condition: value, .. } | StmtKind::Switch { value, .. } => self.varies(value, VARIES_DEPTH),
            StmtKind::Return(Some(_)) | StmtKind::Declare { initializer: Some(_), .. } => true,
            _ => false,
        }
    }

    fn statement(&mut self, id: StmtId) {
        match self.body[id].kind {
            StmtKind::Expr(value) => {
                self.check_dropped(value);
                self.expression(value);
            }
            StmtKind::Block(list) => self.block(list),
            StmtKind::If { .. } => self.if_chain(id),
            StmtKind::Loop { condition, body, .. } => {
                let outcomes = match condition {
                    Some(condition) => self.branch(condition),
                    None => Outcomes { holds: self.reached, fails: false },
                };
                self.reached = outcomes.holds;
                self.reached = self.loop_body(body) || outcomes.fails;
            }
            StmtKind::DoWhile { body, condition, .. } => {
                let broke = self.loop_body(body);
                self.reached = self.branch(condition).fails || broke;
            }
            StmtKind::Switch { value, body, cases } => self.switch(value, body, &self.body[cases]),
            StmtKind::Label(label) => self.reached |= self.targets.contains(label),
            StmtKind::Goto(label) if self.reached => {
                self.targets.insert(label);
                self.reached = false;
            }
            StmtKind::Break => self.broke |= std::mem::take(&mut self.reached),
            StmtKind::Continue => self.continued |= std::mem::take(&mut self.reached),
            StmtKind::Return(_) | StmtKind::ComputedGoto(_) => self.reached = false,
            StmtKind::Declare { initializer: Some(initializer), .. } => {
                let body = self.body;
                for item in &body[body[initializer].items] {
                    self.expression(item.value);
                }
            }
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
        self.reached = false;
        self.statement(body);
        self.reached |= self.broke || may_miss;
        self.broke = outer_broke;
    }

    fn if_chain(&mut self, first: StmtId) {
        let mut next = Some(first);
        let mut joined = false;
        while let Some(StmtKind::If { condition, then, otherwise }) = next.map(|id| self.body[id].kind) {
            let Outcomes { holds, fails } = self.branch(condition);
            self.reached = holds;
            self.statement(then);
            joined |= std::mem::replace(&mut self.reached, fails);
            next = otherwise;
        }
        if let Some(last) = next {
            self.statement(last);
        }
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
                let is_open = self.reached && self.varies(condition, VARIES_DEPTH);
                Outcomes { holds: is_open, fails: is_open }
            }
        }
    }

    /// Whether no folding can decide a value, judged to `depth` levels.
    fn varies(&self, id: ExprId, depth: u32) -> bool {
        let is_constant = |id: ExprId| matches!(self.body[id].kind, ExprKind::Constant(_));
        let is_zero = |id: ExprId| matches!(self.body[id].kind, ExprKind::Constant(bits) if bits.get() == 0);
        let is_masked =
            |id: ExprId| matches!(self.body[id].kind, ExprKind::Binary { op: BinaryOp::And | BinaryOp::Rem, .. });
        match self.body[id].kind {
            ExprKind::Load(place) => {
                !self.body[place].ty.is_const()
                    || !matches!(self.body[place].kind, ExprKind::Local(_) | ExprKind::Global(_))
            }
            ExprKind::Call { .. } | ExprKind::Update { .. } => true,
            _ if depth == 0 => false,
            ExprKind::Convert(operand) | ExprKind::Unary { operand, .. } => self.varies(operand, depth - 1),
            ExprKind::Assign { value, .. } => self.varies(value, depth - 1),
            ExprKind::Binary { op: BinaryOp::And, right, .. } if is_zero(right) => false,
            // Comparing masked bits with other constants may be decided by the mask.
            ExprKind::Compare { left, right, .. } if is_masked(left) && !is_zero(right) => false,
            ExprKind::Binary { op: BinaryOp::Add | BinaryOp::Sub | BinaryOp::And | BinaryOp::Rem, left, right }
            | ExprKind::Compare { left, right, .. } => {
                self.varies(left, depth - 1) && (is_constant(right) || self.varies(right, depth - 1))
            }
            ExprKind::Logical { left, right, .. } => self.varies(left, depth - 1) && self.varies(right, depth - 1),
            _ => false,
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
                    // A pointer may have been declared `noreturn`, which is not recorded.
                    let returns = self
                        .callee(callee)
                        .map_or(!self.unit.types.is_void(expr.ty), |it| !it.flags.contains(GlobalFlags::NORETURN));
                    return self.reached &= returns && !expr.flags.contains(ExprFlags::STATEMENTS);
                }
                ExprKind::Builtin { builtin: Builtin::Unreachable | Builtin::Trap | Builtin::Longjmp, .. }
                | ExprKind::Conditional { .. } => {
                    return self.reached = false;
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
