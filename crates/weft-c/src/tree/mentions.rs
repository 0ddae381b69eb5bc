//! The variables that statements use, from which follows what an outlined function must capture.
//!
//! A variable whose type has a varying length also uses the variable that holds the length. A function that is outlined
//! from the statements is not entered, since its captures sum it up: so each node is seen once, however deep they nest.

use rustc_hash::FxHashMap;
use weft_base::Loc;

use super::body::Body;
use super::expr::{ExprId, ExprKind, InitializerId, StmtId};
use super::outlined::CaptureMode;
use super::stmt::{GuardAction, StmtKind};
use crate::types::{ArrayLength, LocalId, Type, TypeKind, Types};
use crate::unit::GlobalId;

#[derive(Clone, Copy)]
pub struct Mention {
    /// The earliest.
    pub loc: Loc,
    pub is_written: bool,
}

#[derive(Default)]
pub struct Mentions {
    pub locals: FxHashMap<LocalId, Mention>,
    pub globals: FxHashMap<GlobalId, Loc>,
    /// The variables that the statements declare, whether or not they use them.
    pub declared: Vec<LocalId>,
}

struct Walk<'a> {
    body: &'a Body,
    types: &'a Types,
    statements: Vec<StmtId>,
    expressions: Vec<ExprId>,
    found: Mentions,
}

impl Mentions {
    pub fn of(body: &Body, types: &Types, statements: &[StmtId]) -> Mentions {
        let statements = statements.to_vec();
        let mut walk = Walk { body, types, statements, expressions: Vec::new(), found: Mentions::default() };
        loop {
            if let Some(expression) = walk.expressions.pop() {
                walk.expression(expression);
            } else if let Some(statement) = walk.statements.pop() {
                walk.statement(statement);
            } else {
                return walk.found;
            }
        }
    }
}

impl Walk<'_> {
    fn statement(&mut self, id: StmtId) {
        let body = self.body;
        let loc = body[id].loc;
        match body[id].kind {
            StmtKind::Expr(value) | StmtKind::ComputedGoto(value) | StmtKind::Return(Some(value)) => {
                self.expressions.push(value);
            }
            StmtKind::Block(list) => self.statements.extend(&body[list]),
            StmtKind::Declare { local, initializer } => {
                self.found.declared.push(local);
                self.lengths(body[local].ty, loc);
                if let Some(initializer) = initializer {
                    self.initializer(initializer);
                }
            }
            StmtKind::Refer { local, address } => {
                self.found.declared.push(local);
                self.lengths(body[local].ty, loc);
                self.expressions.push(address);
            }
            StmtKind::Frame { outlined, .. } => {
                for capture in &body[outlined].captures {
                    self.local(capture.local, capture.is_written && capture.mode != CaptureMode::Value, loc);
                }
            }
            StmtKind::Guard(guard) => {
                if let GuardAction::Cleanup(call) = body[guard].action {
                    self.expressions.push(call);
                }
            }
            StmtKind::If { condition, then, otherwise } => {
                self.expressions.push(condition);
                self.statements.push(then);
                self.statements.extend(otherwise);
            }
            StmtKind::Loop { condition, step, body: inner, .. } => {
                self.expressions.extend(condition);
                self.expressions.extend(step);
                self.statements.push(inner);
            }
            StmtKind::DoWhile { body: inner, condition: value, .. } | StmtKind::Switch { value, body: inner, .. } => {
                self.expressions.push(value);
                self.statements.push(inner);
            }
            StmtKind::Asm(asm) => {
                for output in &body[asm].outputs {
                    self.write(output.expr);
                    self.expressions.push(output.expr);
                }
                self.expressions.extend(body[asm].inputs.iter().map(|input| input.expr));
            }
            StmtKind::Empty
            | StmtKind::Fallthrough
            | StmtKind::Static(_)
            | StmtKind::LocalLabel(_)
            | StmtKind::Label(_)
            | StmtKind::Goto(_)
            | StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Return(None) => {}
        }
    }

    fn expression(&mut self, id: ExprId) {
        let body = self.body;
        let expr = &body[id];
        self.lengths(expr.ty, expr.loc);
        if let ExprKind::Call { callee, arguments } = expr.kind
            && let Some(nested) = body.named_global(callee).and_then(|global| body.nested.get(&global))
        {
            self.local(nested.frame, false, expr.loc);
            return self.expressions.extend(&body[arguments]);
        }

        self.expressions.extend(body.operands(id));
        match expr.kind {
            ExprKind::Local(local) => self.local(local, false, expr.loc),
            ExprKind::Global(global) if let Some(nested) = body.nested.get(&global) => {
                self.local(nested.trampoline, false, expr.loc);
            }
            ExprKind::Global(global) => {
                let earliest = self.found.globals.entry(global).or_insert(expr.loc);
                *earliest = expr.loc.min(*earliest);
            }
            ExprKind::Assign { target, .. } | ExprKind::Update { target, .. } => self.write(target),
            ExprKind::Member { field, .. } if let Some(base) = self.types.fields[field].base => {
                self.local(base, false, expr.loc);
            }
            ExprKind::SizeOf(ty) => self.lengths(ty, expr.loc),
            ExprKind::CompoundLiteral { initializer, .. } => self.initializer(initializer),
            ExprKind::Statements { body: list, value } => {
                self.statements.extend(&body[list]);
                self.expressions.extend(value);
            }
            _ => {}
        }
    }

    fn initializer(&mut self, id: InitializerId) {
        let items = &self.body[self.body[id].items];
        self.expressions.extend(items.iter().map(|item| item.value));
    }

    fn write(&mut self, place: ExprId) {
        let whole = &self.body[self.body.whole_object(place)];
        if let ExprKind::Local(local) = whole.kind {
            self.local(local, true, whole.loc);
        }
    }

    fn local(&mut self, local: LocalId, is_written: bool, loc: Loc) {
        let mention = self.found.locals.entry(local).or_insert(Mention { loc, is_written });
        mention.loc = loc.min(mention.loc);
        mention.is_written |= is_written;
        self.lengths(self.body[local].ty, loc);
    }

    fn lengths(&mut self, mut ty: Type, loc: Loc) {
        while self.types.is_variably_modified(ty) {
            ty = match self.types.kind(ty) {
                TypeKind::Array { element, length } => {
                    if let ArrayLength::Variable(local) = length {
                        self.local(local, false, loc);
                    }
                    element
                }
                TypeKind::Record(id) if let Some(size) = self.types.records[id].varying_size => {
                    return self.local(size, false, loc);
                }
                TypeKind::Pointer(pointee) => pointee,
                TypeKind::Function(signature) => signature.result,
                _ => return,
            };
        }
    }
}
