//! The state of the walk over one function.

use std::cell::OnceCell;

use weft_base::Loc;
use weft_ir::Block;

use super::guards::Guards;
use super::labels::Labels;
use super::ladder::Ladder;
use super::landmarks::LandmarkRecorder;
use super::lifetimes::Lifetimes;
use super::outline::Recorder;
use super::references::Reference;
use super::results::Results;
use super::scope_marks::ScopeMarks;
use crate::lower::alias::AliasTags;
use crate::lower::code::Exit;
use crate::lower::emit::emitter::Emitter;
use crate::lower::source::Source;
use crate::tree::{Body, ExprId, GuardId};
use crate::types::Types;
use crate::unit::LabelId;

/// Where a `goto`, a `break` or a `continue` leads, and the innermost guard in force there.
#[derive(Clone, Copy)]
pub struct Destination {
    pub block: Block,
    pub guard: Option<GuardId>,
}

/// What the innermost loop or `switch` offers to leave it by.
#[derive(Clone, Copy, Default)]
pub struct Enclosing {
    pub on_break: Option<Destination>,
    pub on_continue: Option<Destination>,
}

/// Where a condition leads.
#[derive(Clone, Copy)]
pub struct Outcomes {
    pub if_true: Exit,
    pub if_false: Exit,
    /// That it holds, if the program says.
    pub chance: Option<f32>,
    /// Whose line the branch counts for in a report of coverage. Without one, that is the condition's own.
    pub location: Loc,
}

impl Outcomes {
    pub fn new(if_true: impl Into<Exit>, if_false: impl Into<Exit>) -> Outcomes {
        Outcomes { if_true: if_true.into(), if_false: if_false.into(), chance: None, location: Loc::NONE }
    }

    pub fn negated(self) -> Outcomes {
        let chance = self.chance.map(|chance| 1.0 - chance);
        Outcomes { if_true: self.if_false, if_false: self.if_true, chance, ..self }
    }
}

/// A part of a condition that waits for the parts on its left.
pub struct WaitingCondition {
    /// Where it is to be tested.
    pub block: Block,
    pub condition: ExprId,
    pub outcomes: Outcomes,
}

pub struct Lowerer<'a> {
    pub source: Source<'a>,
    /// Those of the source, which nearly every step reads.
    pub body: &'a Body,
    pub types: &'a Types,

    pub emit: Emitter<'a>,
    pub tags: &'a mut AliasTags,
    pub results: Results,
    pub labels: Labels,
    pub guards: Guards,
    pub ladder: Ladder,
    pub lifetimes: Lifetimes,
    pub marks: ScopeMarks,
    pub outline: Recorder<'a>,
    pub landmarks: LandmarkRecorder,

    pub enclosing: Enclosing,
    /// Stacks in place of recursion, since generated code has chains such as `a + b + c` and `a && b && c` of any length.
    pub chain: Vec<ExprId>,
    pub waiting: Vec<WaitingCondition>,
    /// Those whose places are being found with checks, the innermost last.
    pub references: Vec<Reference>,
    /// The labels in scope that nested functions jump to.
    pub nonlocal_labels: Vec<LabelId>,
    /// A `__builtin_setjmp` has been lowered.
    pub has_set_jump: bool,
    /// Whether any part of the function calls `setjmp` or its kin.
    pub calls_returns_twice: OnceCell<bool>,
}

impl<'a> Lowerer<'a> {
    pub fn new(emit: Emitter<'a>, tags: &'a mut AliasTags, results: Results, outline: Recorder<'a>) -> Self {
        let source = emit.source;
        Lowerer {
            source,
            body: source.body,
            types: source.types,
            marks: ScopeMarks::new(&emit.code),
            emit,
            tags,
            results,
            labels: Labels::new(source.routine),
            guards: Guards::new(source.body, source.routine),
            ladder: Ladder::new(source.routine),
            lifetimes: Lifetimes::default(),
            outline,
            landmarks: LandmarkRecorder::new(source.options.marks_landmarks),
            enclosing: Enclosing::default(),
            chain: Vec::new(),
            waiting: Vec::new(),
            references: Vec::new(),
            nonlocal_labels: Vec::new(),
            has_set_jump: false,
            calls_returns_twice: OnceCell::new(),
        }
    }
}
