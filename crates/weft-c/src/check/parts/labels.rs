//! The labels of a function, the jumps to them, and the stretches that no jump may enter.
//!
//! Such a stretch is a *barrier*: a statement expression, or the scope of something with a variably modified type.
//! Jumps are numbered as they are read, so the jumps inside a barrier are a range of numbers. A jump is allowed if it
//! lies in the range of its label's innermost barrier.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_pp::{Name, Preprocessor, Warning};

use crate::check::report::quote;
use crate::tree::{Body, Label};
use crate::unit::LabelId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct BarrierId(u32);
entity_impl!(BarrierId, "barrier");

#[derive(Clone, Copy)]
pub enum BarrierKind {
    StatementExpression,
    VariablyModified,
    /// The scope of a variable that is initialized at this place. A jump into it only draws a warning.
    Initialization(Loc),
}

struct Barrier {
    kind: BarrierKind,
    parent: Option<BarrierId>,
    /// The innermost one, from itself outwards, that is no mere initialization.
    strict: Option<BarrierId>,
    jumps_inside: Range<usize>,
}

#[derive(Clone, Copy, Default)]
struct LabelState {
    is_defined: bool,
    is_used: bool,
    barrier: Option<BarrierId>,
    block: StructuredBlock,
}

/// A statement of an OpenMP construct, which a jump may neither enter nor leave. The default is outside all of them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct StructuredBlock(u32);

struct Jump {
    label: LabelId,
    loc: Loc,
    block: StructuredBlock,
}

#[derive(Default)]
pub struct Labels {
    /// Those of the whole function. The ones that `__label__` declares are in the scopes.
    by_name: FxHashMap<Name, LabelId>,
    states: SecondaryMap<LabelId, LabelState>,
    jumps: Vec<Jump>,
    barriers: PrimaryMap<BarrierId, Barrier>,
    innermost_barrier: Option<BarrierId>,
    structured_block: StructuredBlock,
    structured_block_count: u32,
    /// In a nested function, its first label. Those before belong to the functions around it.
    first_own: Option<LabelId>,
}

/// What a nested function hides.
pub struct OuterLabels {
    by_name: FxHashMap<Name, LabelId>,
    innermost_barrier: Option<BarrierId>,
    first_own: Option<LabelId>,
}

impl Labels {
    /// A nested function sees only those outer labels that `__label__` declares.
    pub fn enter_function(&mut self, body: &Body) -> OuterLabels {
        OuterLabels {
            by_name: std::mem::take(&mut self.by_name),
            innermost_barrier: self.innermost_barrier,
            first_own: self.first_own.replace(body.labels.next_key()),
        }
    }

    pub fn leave_function(&mut self, outer: OuterLabels) {
        self.lower_barriers_to(outer.innermost_barrier);
        self.by_name = outer.by_name;
        self.first_own = outer.first_own;
    }

    /// Whether the label belongs to a function around the current one.
    pub fn is_nonlocal(&self, label: LabelId) -> bool {
        self.first_own.is_some_and(|first| label < first)
    }

    /// The function's label of this name, which its first mention makes.
    pub fn named(&mut self, body: &mut Body, name: Name, loc: Loc) -> LabelId {
        *self.by_name.entry(name).or_insert_with(|| body.new_label(Some(name), loc))
    }

    pub fn is_defined(&self, label: LabelId) -> bool {
        self.states[label].is_defined
    }

    pub fn define_here(&mut self, label: LabelId) {
        let state = &mut self.states[label];
        state.is_defined = true;
        state.barrier = self.innermost_barrier;
        state.block = self.structured_block;
    }

    pub fn mark_used(&mut self, label: LabelId) {
        self.states[label].is_used = true;
    }

    pub fn add_jump(&mut self, label: LabelId, loc: Loc) {
        self.mark_used(label);
        self.jumps.push(Jump { label, loc, block: self.structured_block });
    }

    #[inline]
    pub fn innermost_barrier(&self) -> Option<BarrierId> {
        self.innermost_barrier
    }

    /// Gives what [`Self::leave_structured_block`] takes.
    pub fn enter_structured_block(&mut self) -> StructuredBlock {
        self.structured_block_count += 1;
        std::mem::replace(&mut self.structured_block, StructuredBlock(self.structured_block_count))
    }

    pub fn leave_structured_block(&mut self, outer: StructuredBlock) {
        self.structured_block = outer;
    }

    pub fn is_in_structured_block(&self) -> bool {
        self.structured_block != StructuredBlock::default()
    }

    /// Forbids jumps into the rest of the current block.
    pub fn raise_barrier(&mut self, kind: BarrierKind) {
        let parent = self.innermost_barrier;
        let strict = match kind {
            BarrierKind::Initialization(_) => self.strict_barrier(parent),
            _ => Some(self.barriers.next_key()),
        };
        let barrier = Barrier { kind, parent, strict, jumps_inside: self.jumps.len()..usize::MAX };
        self.innermost_barrier = Some(self.barriers.push(barrier));
    }

    fn strict_barrier(&self, innermost: Option<BarrierId>) -> Option<BarrierId> {
        self.barriers[innermost?].strict
    }

    /// Ends the barriers that have been raised since `outer` was the innermost.
    #[inline]
    pub fn lower_barriers_to(&mut self, outer: Option<BarrierId>) {
        while self.innermost_barrier != outer
            && let Some(id) = self.innermost_barrier
        {
            let barrier = &mut self.barriers[id];
            barrier.jumps_inside.end = self.jumps.len();
            self.innermost_barrier = barrier.parent;
        }
    }

    /// For a `case` label here, whose `switch` stands directly inside the barrier `outer`.
    pub fn check_switch_entry(&self, outer: Option<BarrierId>, loc: Loc, pp: &mut Preprocessor) {
        if self.innermost_barrier != outer
            && let Some(barrier) = self.innermost_barrier
        {
            let strict = self.barriers[barrier].strict.filter(|&it| Some(it) != self.strict_barrier(outer));
            self.refuse_entry(strict.unwrap_or(barrier), "switch jumps", loc, pp);
        }
    }

    /// At the end of a function: every label is defined, and no jump passes a barrier.
    pub fn check(&self, body: &Body, pp: &mut Preprocessor) {
        for (label, &Label { name, loc, .. }) in &body.labels {
            let state = self.states[label];
            if state.is_used && !state.is_defined {
                pp.diagnostics.error(loc, format!("label {} used but not defined", quote(pp, name)));
            } else if !state.is_used && name.is_some() && pp.diagnostics.enabled(Warning::UnusedLabel) {
                let how = if state.is_defined { "defined but not used" } else { "declared but not defined" };
                pp.diagnostics.warn(Warning::UnusedLabel, loc, format!("label {} {how}", quote(pp, name)));
            }
        }

        for (number, jump) in self.jumps.iter().enumerate() {
            if self.states[jump.label].is_defined && self.states[jump.label].block != jump.block {
                pp.diagnostics.error(jump.loc, "invalid branch to or from an OpenMP structured block");
            } else if let Some(barrier) = self.states[jump.label].barrier
                && !self.barriers[barrier].jumps_inside.contains(&number)
            {
                let strict =
                    self.barriers[barrier].strict.filter(|&it| !self.barriers[it].jumps_inside.contains(&number));
                self.refuse_entry(strict.unwrap_or(barrier), "jump", jump.loc, pp);
            }
        }
    }

    fn refuse_entry(&self, barrier: BarrierId, what: &str, loc: Loc, pp: &mut Preprocessor) {
        let place = match self.barriers[barrier].kind {
            BarrierKind::StatementExpression => "statement expression",
            BarrierKind::VariablyModified => "scope of identifier with variably modified type",
            BarrierKind::Initialization(declared) => {
                pp.diagnostics.warn(
                    Warning::JumpMissesInit,
                    loc,
                    format!("{what} past the initialization of a variable"),
                );
                return pp.diagnostics.note(declared, "declared here");
            }
        };
        pp.diagnostics.error(loc, format!("{what} into {place}"));
    }
}
