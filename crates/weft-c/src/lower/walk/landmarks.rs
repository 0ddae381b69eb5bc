//! Noting a function's [`Landmarks`] during the walk. Nothing here adds an instruction.
//!
//! A line counts as code where it does for GCC, so that reports of coverage agree between the two compilers.

use rustc_hash::{FxHashMap, FxHashSet};
use weft_base::Loc;
use weft_ir::demand::Spot;
use weft_ir::{Block, Function, Landmark, LandmarkKind, Landmarks, Op, Value};

use crate::lower::code::Code;
use crate::lower::source::Source;
use crate::tree::{Body, Expr, ExprFlags, ExprId, ExprKind, Label, Stmt, StmtKind};
use crate::types::TypeKind;
use crate::unit::{Global, GlobalFlags};

/// Operands that nest deeper are taken to differ.
const DEEPEST_COMPARED: u32 = 10;

pub struct LandmarkRecorder {
    is_on: bool,
    /// The branches that are being lowered are part of one operation.
    hides_decisions: bool,
    marks: Vec<(Spot, LandmarkKind)>,
    /// The `case` and `default` labels, with their locations.
    cases: Vec<(Spot, Loc)>,
    /// The outermost operation of an argument counts for the line of its call.
    calls_of_arguments: FxHashMap<Loc, Loc>,
}

/// Whether a call of this function may return never, or more than once. Any may that is not named.
fn may_leave(callee: Option<&Global>) -> bool {
    let Some(callee) = callee else { return true };
    let has = |flags| callee.flags.intersects(flags);
    if has(GlobalFlags::NORETURN | GlobalFlags::RETURNS_TWICE) {
        return true;
    }
    // A library function that waits for a stream is one in which a thread can be cancelled.
    let is_plain_library_function = callee.library.is_some() && has(GlobalFlags::NOTHROW);
    !has(GlobalFlags::CONST | GlobalFlags::PURE) && !is_plain_library_function
}

impl LandmarkRecorder {
    pub fn new(is_on: bool) -> LandmarkRecorder {
        LandmarkRecorder {
            is_on,
            hides_decisions: false,
            marks: Vec::new(),
            cases: Vec::new(),
            calls_of_arguments: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.is_on
    }

    /// Notes a landmark before the next instruction.
    #[inline]
    fn mark(&mut self, code: &Code<'_>, kind: LandmarkKind) {
        if self.is_on && code.is_reachable() {
            self.marks.push((next_spot(code), kind));
        }
    }

    /// Notes code of a line that may leave no instruction of its own.
    #[inline]
    fn line(&mut self, code: &Code<'_>, location: Loc) {
        self.mark(code, LandmarkKind::Line(location));
    }

    /// Notes the line of a statement whose instructions may not show it.
    #[inline]
    pub fn statement(&mut self, code: &Code<'_>, source: Source<'_>, statement: &Stmt) {
        if !self.is_on {
            return;
        }
        if let Some(location) = own_line(source, statement) {
            self.line(code, location);
        }
        // For GCC a comma is code even if it does nothing, though code without a line.
        if matches!(statement.kind, StmtKind::Expr(id) if matches!(source.body[id].kind, ExprKind::Comma { .. })) {
            self.line(code, Loc::NONE);
        }
    }

    /// Once control has arrived at the label.
    #[inline]
    pub fn label(&mut self, code: &Code<'_>, label: &Label, location: Loc) {
        if label.name.is_some() {
            self.line(code, location);
        } else if self.is_on && code.is_reachable() {
            self.cases.push((next_spot(code), location));
        }
    }

    /// Before they are evaluated.
    #[inline]
    pub fn arguments(&mut self, body: &Body, call: &Expr, arguments: &[ExprId]) {
        if self.is_on {
            let call = self.counted_location(call.loc);
            self.calls_of_arguments.extend(arguments.iter().map(|&argument| (body[argument].loc, call)));
        }
    }

    fn counted_location(&self, location: Loc) -> Loc {
        self.calls_of_arguments.get(&location).copied().unwrap_or(location)
    }

    /// The brace is the line of the return there, unless that is shared with a `return;`.
    pub fn closing_brace(&mut self, code: &Code<'_>, source: Source<'_>) {
        if !self.is_on {
            return;
        }
        let body = source.body;
        let signature = source.types.signature(source.unit.globals[source.routine.function].ty);
        let is_void = signature.is_some_and(|it| source.types.kind(it.result) == TypeKind::Void);
        if !is_void || !body.stmts.values().any(|statement| matches!(statement.kind, StmtKind::Return(_))) {
            self.line(code, source.routine.end);
        }
    }

    /// Once the arguments are known. The marks are the same whether the call is then made, or done in a simpler way.
    #[inline]
    pub fn before_call(&mut self, code: &Code<'_>, callee: Option<&Global>) {
        if self.is_on {
            self.line(code, code.location);
            if may_leave(callee) {
                self.mark(code, LandmarkKind::Call);
            }
        }
    }

    #[inline]
    pub fn after_call(&mut self, code: &Code<'_>, callee: Option<&Global>) {
        if self.is_on && may_leave(callee) {
            self.mark(code, LandmarkKind::Return);
        }
    }

    /// After an instruction that is no call, but that control may come out of less or more often than it goes in.
    pub fn may_have_left(&mut self, code: &Code<'_>) {
        self.mark(code, LandmarkKind::Call);
        self.mark(code, LandmarkKind::Return);
    }

    /// Before the condition of a `?:`. Gives what [`Self::end_choice`] needs after it.
    #[inline]
    pub fn begin_choice(&mut self, source: Source<'_>, choice: ExprId) -> bool {
        let was_hiding = self.hides_decisions;
        self.hides_decisions = self.is_on && is_minimum_or_maximum(source, choice);
        was_hiding
    }

    #[inline]
    pub fn end_choice(&mut self, was_hiding: bool) {
        self.hides_decisions = was_hiding;
    }

    /// Notes that a branch on this condition comes next, which counts for the line of `location`.
    #[inline]
    pub fn decision(&mut self, code: &Code<'_>, condition: Value, location: Loc) {
        if self.is_on && code.as_bits(condition).is_none() {
            self.line(code, location);
            if !self.hides_decisions {
                self.mark(code, LandmarkKind::Decision);
            }
        }
    }

    /// Once the function is complete, and before its locations become places for a debugger.
    pub fn finish(self, func: &Function, inner_latches: &[Value], start: Loc, end: Loc) -> Option<Landmarks> {
        if !self.is_on {
            return None;
        }

        let mut marks = Vec::new();
        for &(spot, kind) in &self.marks {
            marks.extend(instruction_at(func, spot).map(|before| Landmark { before, kind }));
        }
        let mut marks = [self.case_marks(func, &marks), marks].concat();
        marks.extend(inner_latches.iter().map(|&before| Landmark { before, kind: LandmarkKind::InnerLatch }));
        for value in func.all_instructions().filter(|&value| is_code_of_its_line(func, value)) {
            marks.push(Landmark { before: value, kind: LandmarkKind::Line(func.location(value)) });
        }

        for mark in &mut marks {
            if let LandmarkKind::Line(location) = &mut mark.kind {
                *location = self.counted_location(*location);
            }
        }
        marks.sort_by_key(|mark| mark.before);
        Some(Landmarks { function: func.symbol, start, end, marks })
    }

    /// A case with no code of its own names the place that it falls into. Of the cases of one place, the first counts.
    fn case_marks(&self, func: &Function, others: &[Landmark]) -> Vec<Landmark> {
        let marked: FxHashSet<Value> = others.iter().map(|mark| mark.before).collect();
        let mut named = FxHashSet::default();
        let mut marks = Vec::new();
        for &(spot, location) in &self.cases {
            let Some(mut before) = instruction_at(func, spot) else { continue };
            if func.op(before) == Op::Jump && spot.after.is_none() && !marked.contains(&before) {
                before = first_after_jump(func, spot.block);
            }
            if named.insert(before) {
                marks.push(Landmark { before, kind: LandmarkKind::Line(location) });
            }
        }
        marks
    }
}

fn own_line(source: Source<'_>, statement: &Stmt) -> Option<Loc> {
    let body = source.body;
    let is_code = match statement.kind {
        StmtKind::Goto(_) | StmtKind::ComputedGoto(_) | StmtKind::Break | StmtKind::Continue => true,
        // The parser adds one at the end of `main`.
        StmtKind::Return(_) if statement.loc == body.end => false,
        StmtKind::Return(Some(value)) => return Some(body[value].loc),
        StmtKind::Return(None) => true,
        // GCC jumps to the test, which it puts after the body.
        StmtKind::Loop { condition, .. } => condition.is_some_and(|test| source.constant_bits(test).is_none()),
        // All that is left of `va_end` is a conversion that the source does not have.
        StmtKind::Expr(id) => {
            matches!(body[id].kind, ExprKind::Convert(_)) && !body[id].flags.contains(ExprFlags::CAST)
        }
        _ => false,
    };
    if is_code { Some(statement.loc) } else { None }
}

/// Whether a `?:` is the lesser or the greater of two integers, in which GCC sees no branch.
fn is_minimum_or_maximum(source: Source<'_>, choice: ExprId) -> bool {
    let Source { body, types, .. } = source;
    let ExprKind::Conditional { condition, then, otherwise } = body[choice].kind else { return false };
    let ExprKind::Compare { left, right, .. } = body[condition].kind else { return false };
    let are_alike = |a, b| body.are_alike(types, a, b, DEEPEST_COMPARED);

    let is_plain = types.integer(body[left].ty).is_some() && !body[condition].flags.contains(ExprFlags::EFFECTS);
    is_plain
        && (are_alike(left, then) && are_alike(right, otherwise)
            || are_alike(left, otherwise) && are_alike(right, then))
}

fn next_spot(code: &Code<'_>) -> Spot {
    let block = code.block();
    Spot { block, after: code.last(block) }
}

/// The instruction that follows a spot. None if the spot has turned out to be unreachable.
fn instruction_at(func: &Function, spot: Spot) -> Option<Value> {
    let Some(after) = spot.after else { return func.first(spot.block) };
    let block = func.block_of(after)?;
    if func.is_enclosed(after) {
        // What followed has moved to where control goes on if nothing unwinds.
        return Some(first_after_jump(func, block));
    }
    func.next(after)
}

/// The instruction to which a block's first edge leads.
fn first_after_jump(func: &Function, block: Block) -> Value {
    func.first(func.target(func.outgoing(block)[0])).expect("a finished block")
}

/// Glue between statements is not, and neither is what GCC does as part of a call or a branch.
fn is_code_of_its_line(func: &Function, value: Value) -> bool {
    let is_plain_local = || !func.access(value).volatile && func.op(func.operand(value, 0)) == Op::SlotAddress;
    match func.op(value) {
        Op::Load => !is_plain_local(),
        Op::Store => !is_plain_local() || func.op(func.operand(value, 1)) != Op::Call,
        Op::Switch | Op::Trap | Op::Unreachable => true,
        Op::EndLifetime | Op::StackRestore | Op::Try => false,
        op if op.is_test() => func.next(value).is_some_and(|next| func.op(next) != Op::Branch),
        op => !op.is_terminator(),
    }
}
