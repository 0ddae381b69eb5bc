//! Making a function of statements that stand inside another. [`Outlined`] says how the two share variables.

use weft_base::Loc;

use super::checker::Checker;
use super::parts::switches::Switches;
use crate::tree::{
    Capture, CaptureMode, ExprId, GuardId, List, Local, LocalFlags, Mentions, Outlined, OutlinedId, StmtId,
};
use crate::types::{LocalId, Types};
use crate::unit::GlobalId;

/// What a frame is aligned to at least.
const LEAST_FRAME_ALIGN: u32 = 16;

/// What the enclosing function goes back to.
pub struct OpenOutlined {
    pub id: OutlinedId,
    /// The variables before it belong to the enclosing functions.
    pub first_local: LocalId,
    guard: Option<GuardId>,
    switches: Switches,
}

impl Checker<'_> {
    /// The statements from here on belong to `function`. `frame` computes its frame's address from the parameters.
    pub fn begin_outlined(&mut self, function: GlobalId, parameters: Vec<LocalId>, frame: ExprId) -> OpenOutlined {
        let body = &mut self.core.body;
        let keys = body.next_keys();
        let id = body.outlined.push(Outlined {
            function,
            parent: self.flow.outlined,
            parameters,
            statements: List::EMPTY,
            preamble: 0,
            end: Loc::NONE,
            keys_at_start: keys,
            keys_at_end: keys,
            frame,
            reserved_bytes: 0,
            frame_align: LEAST_FRAME_ALIGN,
            captures: Vec::new(),
        });
        self.flow.outlined = Some(id);
        OpenOutlined {
            id,
            first_local: body.locals.next_key(),
            guard: self.flow.blocks.replace_guard(None),
            switches: std::mem::take(&mut self.flow.switches),
        }
    }

    /// Gives what the statements use of the enclosing functions, for the caller to [`capture`](Self::capture).
    pub fn finish_outlined(&mut self, open: OpenOutlined, statements: &[StmtId], end: Loc) -> Mentions {
        let body = &mut self.core.body;
        self.flow.outlined = body[open.id].parent;
        self.flow.blocks.replace_guard(open.guard);
        self.flow.switches = open.switches;

        body.outlined[open.id].keys_at_end = body.next_keys();
        for label in body.outlined_routine(open.id).labels() {
            if self.flow.labels.is_defined(label) {
                body.labels[label].home.get_or_insert(open.id);
            }
        }
        body.outlined[open.id].statements = body.stmt_lists.add(statements.iter().copied());
        body.outlined[open.id].end = end;

        let mut mentions = Mentions::of(body, &self.core.unit.types, statements);
        let parameters = &body[open.id].parameters;
        mentions.locals.retain(|local, _| *local < open.first_local && !parameters.contains(local));
        mentions
    }

    /// Puts a variable in the frame of an outlined function.
    pub fn capture(&mut self, id: OutlinedId, mut capture: Capture) {
        let body = &mut self.core.body;
        let types = &self.core.unit.types;
        let variable = &mut body.locals[capture.local];
        variable.flags |= LocalFlags::CAPTURED;
        if capture.mode == CaptureMode::Shared && !is_plain_scalar(types, variable) {
            capture.mode = CaptureMode::Reference;
        }

        let outlined = &mut body.outlined[id];
        if capture.mode == CaptureMode::Reference {
            variable.flags |= LocalFlags::ADDRESS_TAKEN;
        } else if capture.mode != CaptureMode::LateReference {
            outlined.frame_align = outlined.frame_align.max(types.align(variable.ty));
        }
        let position = outlined.captures.partition_point(|other| other.local < capture.local);
        outlined.captures.insert(position, capture);
    }
}

fn is_plain_scalar(types: &Types, variable: &Local) -> bool {
    types.class(variable.ty).is_scalar() && !variable.ty.is_volatile() && !variable.ty.is_atomic()
}
