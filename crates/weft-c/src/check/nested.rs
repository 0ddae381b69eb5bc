//! The body of a nested function, which interrupts that of the function around it.

use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_pp::Name;

use super::checker::Checker;
use super::declarations::Prototype;
use super::outlining::OpenOutlined;
use super::parts::blocks::BlockStart;
use super::parts::labels::OuterLabels;
use super::parts::sizes::SizesMark;
use super::syntax::Declaration;
use crate::options::Options;
use crate::tree::{Capture, CaptureMode, LocalFlags, OutlinedId};
use crate::types::LocalId;
use crate::unit::{Definition, GlobalFlags, GlobalId};

/// What the enclosing function goes back to.
pub struct OpenNested {
    outlined: OpenOutlined,
    /// Its own variables that came before it was known to be a definition.
    prototype_locals: Option<Range<LocalId>>,
    function: GlobalId,
    parameters: Vec<LocalId>,
    preamble: usize,
    options: Arc<Options>,
    labels: OuterLabels,
    sizes: SizesMark,
    scope_depth: usize,
    block: BlockStart,
    statement_count: usize,
}

impl Checker<'_> {
    /// Declares the function and opens the scope of its parameters.
    pub fn begin_nested(&mut self, declaration: &Declaration, name: Name, prototype: &Prototype) -> OpenNested {
        let id = self.define_nested(declaration, name, prototype);
        let frame = self.core.body.local_value(self.core.body.nested[&id].frame, declaration.loc);
        let open = OpenNested {
            outlined: self.begin_outlined(id, Vec::new(), frame),
            prototype_locals: prototype.locals.clone(),
            function: self.core.function.id().expect("a nested function stands in another"),
            parameters: std::mem::take(&mut self.core.body.parameters),
            preamble: self.core.body.preamble,
            options: self.core.options.suspend_function(),
            labels: self.flow.labels.enter_function(&self.core.body),
            sizes: self.core.function.sizes.enter_block(),
            scope_depth: self.scopes.depth(),
            block: self.flow.blocks.open(),
            statement_count: self.flow.blocks.statement_count(),
        };

        self.core.function.begin(id);
        let pragmas = self.pragmas.options().clone();
        self.declarations().open_parameters(id, pragmas, prototype);
        open
    }

    fn define_nested(&mut self, declaration: &Declaration, name: Name, prototype: &Prototype) -> GlobalId {
        let loc = declaration.loc;
        self.core.pedantic(loc, "ISO C forbids nested functions");
        if self.flow.outlined.is_some_and(|outer| !self.core.body.nested.contains_key(&self.core.body[outer].function))
        {
            self.core.error(loc, "a nested function in an OpenMP region is not supported");
        }

        let mut declarations = self.declarations();
        declarations.check_definable(declaration, prototype);
        declarations.check_specifiers(declaration, name);
        declarations.flush_pending_sizes();
        let id = declarations.declare_nested_function(declaration, name);

        let global = &mut self.core.unit.globals[id];
        let earlier = std::mem::replace(&mut global.loc, loc);
        if let Definition::Function = std::mem::replace(&mut global.definition, Definition::Function) {
            self.core.redeclared(name, earlier, loc, "redefinition of");
        }
        id
    }

    /// At the closing brace, or where the parser has given up.
    pub fn finish_nested(&mut self, open: OpenNested, end: Loc) {
        let id = open.outlined.id;
        self.scopes.close_to(open.scope_depth);
        self.flow.labels.leave_function(open.labels);
        self.core.function.sizes.take_those_of_block();
        self.core.function.sizes.leave_block(open.sizes);
        self.core.function.begin(open.function);
        self.core.options.resume_function(open.options);

        let body = &mut self.core.body;
        let preamble = std::mem::replace(&mut body.preamble, open.preamble);
        body.outlined[id].preamble = preamble.saturating_sub(open.statement_count);
        body.outlined[id].parameters = std::mem::replace(&mut body.parameters, open.parameters);
        let statements = self.flow.blocks.close_as_list(body, open.block);
        let statements = body[statements].to_vec();

        let first_local = open.outlined.first_local;
        let mentions = self.finish_outlined(open.outlined, &statements, end);
        let mut used: FxHashMap<LocalId, CaptureMode> = FxHashMap::default();
        for &local in mentions.locals.keys() {
            used.insert(local, self.capture_mode(local));
        }
        for inner in &self.core.body.outlined.values().as_slice()[id.index()..] {
            if inner.parent == Some(id) && self.core.body.nested.contains_key(&inner.function) {
                used.extend(inner.captures.iter().map(|capture| (capture.local, capture.mode)));
            }
        }

        let own_frame = self.core.body.nested[&self.core.body[id].function].frame;
        let is_of_prototype = |local| open.prototype_locals.as_ref().is_some_and(|locals| locals.contains(&local));
        used.retain(|&local, _| local < first_local && local != own_frame && !is_of_prototype(local));
        self.capture_for_nested(id, used);
    }

    fn capture_mode(&self, local: LocalId) -> CaptureMode {
        let variable = &self.core.body[local];
        if variable.flags.contains(LocalFlags::HANDLE) {
            CaptureMode::Value
        } else if self.core.unit.types.has_variable_size(variable.ty) {
            CaptureMode::LateReference
        } else {
            CaptureMode::Reference
        }
    }

    fn capture_for_nested(&mut self, id: OutlinedId, used: FxHashMap<LocalId, CaptureMode>) {
        if !used.is_empty() {
            // These would say that it reads nothing through its static chain, and number the arguments without that.
            let global = &mut self.core.unit.globals[self.core.body[id].function];
            global.flags -= GlobalFlags::CONST | GlobalFlags::PURE;
            if let Some(details) = &mut global.details {
                details.alloc_size = None;
            }
        }

        let mut used: Vec<(LocalId, CaptureMode)> = used.into_iter().collect();
        used.sort_unstable_by_key(|&(local, _)| local);
        for (local, mode) in used {
            let is_shared = mode != CaptureMode::Value;
            self.capture(id, Capture { local, mode, is_written: is_shared });
            if is_shared {
                self.core.body.locals[local].flags |=
                    LocalFlags::NONLOCAL | LocalFlags::ADDRESS_TAKEN | LocalFlags::ADDRESS_TAKEN_EARLY;
            }
        }
    }
}
