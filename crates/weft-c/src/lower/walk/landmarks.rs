//! Noting a function's [`Landmarks`] during the walk. Nothing here adds an instruction.
//!
//! A line counts as code where it does for GCC, so that reports of coverage agree between the two compilers.

use weft_base::Loc;
use weft_ir::demand::Spot;
use weft_ir::{Function, Landmark, LandmarkKind, Landmarks, Op, Value};

use crate::lower::code::Code;
use crate::lower::source::Source;
use crate::tree::{Stmt, StmtKind};
use crate::types::TypeKind;
use crate::unit::{Global, GlobalFlags};

pub struct LandmarkRecorder {
    is_on: bool,
    marks: Vec<(Spot, LandmarkKind)>,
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
        LandmarkRecorder { is_on, marks: Vec::new() }
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.is_on
    }

    /// Notes a landmark before the next instruction.
    #[inline]
    fn mark(&mut self, code: &Code<'_>, kind: LandmarkKind) {
        if self.is_on && code.is_reachable() {
            let block = code.block();
            self.marks.push((Spot { block, after: code.last(block) }, kind));
        }
    }

    /// Notes code of a line that may leave no instruction of its own.
    #[inline]
    pub fn line(&mut self, code: &Code<'_>, location: Loc) {
        self.mark(code, LandmarkKind::Line(location));
    }

    /// Notes the line of a statement that begins with a jump.
    #[inline]
    pub fn statement(&mut self, code: &Code<'_>, source: Source<'_>, statement: &Stmt) {
        if !self.is_on {
            return;
        }
        let is_code = match statement.kind {
            StmtKind::Goto(_) | StmtKind::ComputedGoto(_) | StmtKind::Break | StmtKind::Continue => true,
            // The parser adds one at the end of `main`.
            StmtKind::Return(_) => statement.loc != source.body.end,
            // GCC jumps to the test, which it puts after the body.
            StmtKind::Loop { condition, .. } => condition.is_some_and(|test| source.constant_bits(test).is_none()),
            _ => false,
        };
        if is_code {
            self.line(code, statement.loc);
        }
    }

    /// The brace is the line of the return there, unless that is shared with a `return;`.
    pub fn closing_brace(&mut self, code: &Code<'_>, source: Source<'_>) {
        if !self.is_on {
            return;
        }
        let body = source.body;
        let signature = source.types.signature(source.unit.globals[body.function].ty);
        let is_void = signature.is_some_and(|it| source.types.kind(it.result) == TypeKind::Void);
        if !is_void || !body.stmts.values().any(|statement| matches!(statement.kind, StmtKind::Return(_))) {
            self.line(code, body.end);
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

    /// Notes that a branch on this condition comes next.
    #[inline]
    pub fn decision(&mut self, code: &Code<'_>, condition: Value) {
        if self.is_on && code.as_bits(condition).is_none() {
            self.mark(code, LandmarkKind::Decision);
        }
    }

    /// Once the function is complete, and before its locations become places for a debugger.
    pub fn finish(self, func: &Function, start: Loc, end: Loc) -> Option<Landmarks> {
        if !self.is_on {
            return None;
        }

        let mut marks = Vec::new();
        for (spot, kind) in self.marks {
            marks.extend(instruction_at(func, spot).map(|before| Landmark { before, kind }));
        }
        for value in func.all_instructions() {
            if is_code_of_its_line(func, value) {
                marks.push(Landmark { before: value, kind: LandmarkKind::Line(func.location(value)) });
            }
        }
        marks.sort_by_key(|mark| mark.before);
        Some(Landmarks { function: func.symbol, start, end, marks })
    }
}

/// The instruction that follows a spot. None if the spot has turned out to be unreachable.
fn instruction_at(func: &Function, spot: Spot) -> Option<Value> {
    let Some(after) = spot.after else { return func.first(spot.block) };
    let block = func.block_of(after)?;
    if func.is_enclosed(after) {
        // What followed has moved to where control goes on if nothing unwinds.
        return func.first(func.target(func.outgoing(block)[0]));
    }
    func.next(after)
}

/// Glue between statements is not, and neither is the mere mention of a local variable.
fn is_code_of_its_line(func: &Function, value: Value) -> bool {
    match func.op(value) {
        Op::Load => func.access(value).volatile || func.op(func.operand(value, 0)) != Op::SlotAddress,
        Op::Branch | Op::Switch | Op::Trap => true,
        Op::EndLifetime | Op::StackRestore | Op::Try => false,
        op => !op.is_terminator(),
    }
}
