//! The constructs whose statement becomes a function, and how that gets each variable from outside.
//!
//! A private copy is a new variable with the old name, so what is left to capture is what is shared, what copies are
//! made from, and what a task copies because no clause names it.

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};
use weft_base::Loc;

use super::builder::{Builder, Operand};
use super::clauses::{DefaultSharing, Item, Object, Roles};
use super::directive::Directive;
use super::state::{DataEnvironment, Sharing};
use super::vocabulary::Construct;
use crate::builtin::Builtin;
use crate::check::OpenOutlined;
use crate::tree::{Capture, CaptureMode, Expr, ExprId, ExprKind, LocalFlags, Mentions, OutlinedId, StmtId, StmtKind};
use crate::types::{LocalId, Qualifiers, Type};
use crate::unit::{Definition, Details, Global, GlobalFlags, GlobalId, Linkage};

/// libgomp puts the iterations of each task of a `taskloop` in the first two words of its frame.
const BOUNDS_OF_TASK: u64 = 16;

/// The attributes of a function that also hold for its regions.
const INHERITED: GlobalFlags = GlobalFlags::NO_COUNTERS
    .union(GlobalFlags::NO_FUZZING_HOOKS)
    .union(GlobalFlags::NO_STACK_PROTECTOR)
    .union(GlobalFlags::STACK_PROTECT)
    .union(GlobalFlags::COLD)
    .union(GlobalFlags::HOT);

pub struct OpenRegion {
    outlined: OpenOutlined,
    first_expression: usize,
    /// Inside the region.
    pub frame: ExprId,
}

/// The operands with which libgomp runs a region.
#[derive(Clone, Copy)]
pub struct Closure {
    pub function: ExprId,
    pub frame: LocalId,
    pub size: LocalId,
    pub align: u32,
}

impl Builder<'_, '_> {
    /// For the innermost construct.
    pub fn begin_region(&mut self, directive: &Directive) -> OpenRegion {
        let construct = self.innermost().construct;
        let function = self.region_function();
        let parameter = self.temporary(Type::VOID_POINTER);
        self.body().locals[parameter].flags |= LocalFlags::PARAMETER;
        let mut frame = parameter.value(self);
        if construct == Construct::Target {
            // It gets the addresses of what is mapped, and the frame is all of that.
            frame = self.at(frame, Type::VOID_POINTER).value(self);
        }

        let clauses = &directive.clauses;
        let listed =
            clauses.items.iter().map(|item| (item.variable.object, listed_sharing(construct, directive, item)));
        self.innermost().environment = Some(DataEnvironment {
            first_local: self.check.core.body.locals.next_key(),
            first_global: self.check.core.unit.globals.next_key(),
            listed: listed.collect(),
            default: clauses.default.filter(|_| construct != Construct::Target),
            maps_scalars: clauses.maps_scalars,
        });

        let outlined = self.check.begin_outlined(function, vec![parameter], frame);
        if construct == Construct::Taskloop {
            self.body().outlined[outlined.id].reserved_bytes = BOUNDS_OF_TASK;
        }
        OpenRegion { outlined, first_expression: self.body().exprs.len(), frame }
    }

    fn region_function(&mut self) -> GlobalId {
        let core = &mut self.check.core;
        let enclosing = core.unit.globals[core.function.id().expect("a region stands in a function")]
            .name
            .map_or("", |name| core.text(name));
        let name = format!("{enclosing}._omp_fn.{}", self.state.outlined_count);
        self.state.outlined_count += 1;

        let signature = core.unit.types.signature_of(&[Type::VOID_POINTER], false, true);
        let ty = core.unit.types.function(Type::VOID, signature);
        let mut function = Global::new(Some(core.pp.names.intern(&name)), ty, self.loc, Linkage::Internal);
        function.definition = Definition::Function;
        core.unit.globals.push(function)
    }

    /// Ends the function with `body` as its statement, and fills its frame.
    pub fn finish_region(&mut self, region: OpenRegion, body: StmtId, directive: &Directive, end: Loc) -> Closure {
        let id = region.outlined.id;
        let construct = self.innermost().construct;
        let statement = self.block(|this| {
            this.append(body);
            this.loc = end;
            this.end_cancellable();
            this.loc = directive.loc;
        });

        let mentions = self.check.finish_outlined(region.outlined, &[statement], end);
        let function = self.body()[id].function;
        self.inherit_attributes(function);
        self.check_listed(&mentions);
        self.check_variable_arguments(region.first_expression);

        let is_waited_for = match construct {
            Construct::Target => !directive.clauses.has("nowait"),
            _ => !construct.is_deferred(),
        };
        let mut locals: Vec<_> = mentions.locals.into_iter().collect();
        locals.sort_unstable_by_key(|&(local, _)| local);
        for (local, mention) in locals {
            let mode = match self.sharing(self.state.open.len() - 1, local) {
                Sharing::Copied => CaptureMode::Value,
                Sharing::Shared if is_waited_for => CaptureMode::Shared,
                Sharing::Shared => CaptureMode::Reference,
            };
            self.check.capture(id, Capture { local, mode, is_written: mention.is_written });
        }
        if construct == Construct::Target {
            self.copy_global_scalars(id, region.first_expression, is_waited_for);
        }
        self.fill_frame(id)
    }

    /// The arguments of the enclosing function are out of a region's reach.
    fn check_variable_arguments(&mut self, first_expression: usize) {
        let core = &mut self.check.core;
        if !core.current_signature().is_some_and(|signature| signature.variadic) {
            return;
        }
        let starts = |expr: &&Expr| matches!(expr.kind, ExprKind::Builtin { builtin: Builtin::VaStart, .. });
        if let Some(loc) = core.body.exprs[first_expression..].iter().find(starts).map(|expr| expr.loc) {
            core.error(loc, "'va_start' used in an OpenMP region");
        }
    }

    fn inherit_attributes(&mut self, function: GlobalId) {
        let core = &mut self.check.core;
        let enclosing = &core.unit.globals[core.function.id().expect("a region stands in a function")];
        let flags = enclosing.flags & INHERITED | GlobalFlags::UNUSED | GlobalFlags::NO_HOOKS;
        let details = enclosing.details.as_ref().map(|details| Details {
            target: details.target.clone(),
            options: details.options.clone(),
            unsanitized: details.unsanitized,
            ..Details::default()
        });
        core.unit.globals[function].flags |= flags;
        core.unit.globals[function].details = details.map(Box::new);
    }

    fn fill_frame(&mut self, outlined: OutlinedId) -> Closure {
        let core = &self.check.core;
        let takes_stack = |capture: &Capture| {
            capture.mode == CaptureMode::Value && core.unit.types.has_variable_size(core.body[capture.local].ty)
        };
        if core.body[outlined].captures.iter().any(takes_stack) {
            self.restore_stack_after_block();
        }

        let frame = self.temporary(Type::VOID_POINTER);
        let size = self.temporary(Type::ULONG);
        self.emit(StmtKind::Frame { outlined, address: frame, size });

        let function = Object::Global(self.body()[outlined].function);
        let function = self.object(function);
        Closure { function: self.address(function), frame, size, align: self.body()[outlined].frame_align }
    }

    /// How the open construct at this depth gets a variable from outside it.
    fn sharing(&self, depth: usize, local: LocalId) -> Sharing {
        let open = &self.state.open[depth];
        let environment = open.environment.as_ref().expect("the construct is outlined");
        let variable = &self.check.core.body[local];
        if variable.name.is_none() {
            return Sharing::Copied;
        }
        if let Some(&listed) = environment.listed.get(&Object::Local(local)) {
            return listed;
        }

        let is_shared = match (environment.default, open.construct) {
            (Some(default), _) => default != DefaultSharing::Copied,
            (None, Construct::Target) => {
                environment.maps_scalars || !self.check.core.unit.types.class(variable.ty).is_scalar()
            }
            (None, Construct::Task | Construct::Taskloop) => self.is_shared_by_team(depth, local),
            (None, _) => true,
        };
        if is_shared { Sharing::Shared } else { Sharing::Copied }
    }

    /// Whether all the threads of the team around the construct at this depth mean one object by a variable.
    fn is_shared_by_team(&self, depth: usize, local: LocalId) -> bool {
        for (outer_depth, outer) in self.state.open[..depth].iter().enumerate().rev() {
            let Some(environment) = &outer.environment else { continue };
            if local >= environment.first_local || self.sharing(outer_depth, local) == Sharing::Copied {
                return false;
            }
            if !outer.construct.is_deferred() {
                return true;
            }
        }
        false
    }

    /// Reports the variables that need a clause because of `default`, and have none.
    fn check_listed(&mut self, mentions: &Mentions) {
        let open = self.state.open.last().expect("a construct is open");
        let Some(environment) = &open.environment else { return };
        let Some(default) = environment.default.filter(|&default| default != DefaultSharing::Shared) else { return };

        let core = &self.check.core;
        let mut used = Vec::new();
        for (&local, mention) in mentions.locals.iter().filter(|_| default == DefaultSharing::None) {
            used.push((mention.loc, core.body[local].name, Object::Local(local)));
        }
        for (&id, &loc) in &mentions.globals {
            let global = &core.unit.globals[id];
            if id < environment.first_global
                && !core.unit.is_function(id)
                && !global.flags.contains(GlobalFlags::THREAD_LOCAL)
            {
                used.push((loc, global.name, Object::Global(id)));
            }
        }
        used.retain(|&(_, name, object)| {
            let is_constant = core.unit.types.object_qualifiers(self.object_type(object)).contains(Qualifiers::CONST);
            name.is_some() && !is_constant && !environment.listed.contains_key(&object)
        });
        used.sort_by_key(|&(loc, name, _)| (loc, name.map(|name| name.index())));

        let construct = open.construct.name();
        for (loc, name, _) in used {
            let name = self.check.core.quote(name);
            self.check.core.error(loc, format!("{name} not specified in enclosing '{construct}'"));
            self.check.core.note(self.loc, format!("enclosing '{construct}'"));
        }
    }

    /// `target` has its own copy of each scalar that nothing maps, even of a static one. That shows only if the region
    /// may change it or runs later, and then all its mentions are replaced.
    fn copy_global_scalars(&mut self, target: OutlinedId, first_expression: usize, is_waited_for: bool) {
        let expressions = (first_expression..self.body().exprs.len()).map(ExprId::new);
        let body = &self.check.core.body;
        let mut copied = FxHashSet::default();
        for id in expressions.clone() {
            let place = match body[id].kind {
                ExprKind::Assign { target, .. } | ExprKind::Update { target, .. } | ExprKind::AddressOf(target) => {
                    target
                }
                ExprKind::Global(_) if !is_waited_for => id,
                _ => continue,
            };
            if let ExprKind::Global(global) = body[body.whole_object(place)].kind
                && self.is_copied_by_target(global)
            {
                copied.insert(global);
            }
        }

        let mut copies = FxHashMap::default();
        for id in expressions {
            if let ExprKind::Global(global) = self.body()[id].kind
                && copied.contains(&global)
            {
                let copy = *copies.entry(global).or_insert_with(|| self.copy_for_target(target, global));
                self.body().expr_mut(id).kind = ExprKind::Local(copy);
            }
        }
    }

    fn is_copied_by_target(&self, id: GlobalId) -> bool {
        let open = self.state.open.last().expect("a construct is open");
        let environment = open.environment.as_ref().expect("the construct is outlined");
        let unit = &self.check.core.unit;
        id < environment.first_global
            && unit.types.class(unit.globals[id].ty).is_scalar()
            && !unit.globals[id].flags.contains(GlobalFlags::THREAD_LOCAL)
            && !self.state.on_device.contains(&id)
            && match environment.listed.get(&Object::Global(id)) {
                Some(&sharing) => sharing == Sharing::Copied,
                None => !environment.maps_scalars,
            }
    }

    fn copy_for_target(&mut self, target: OutlinedId, global: GlobalId) -> LocalId {
        let original = self.object(Object::Global(global));
        let local = self.variable(original);
        self.body().locals[local].flags |= LocalFlags::ADDRESS_TAKEN;
        self.check.capture(target, Capture { local, mode: CaptureMode::Value, is_written: true });
        for inner in (target.index() + 1..self.body().outlined.len()).map(OutlinedId::new) {
            self.check.capture(inner, Capture { local, mode: CaptureMode::Reference, is_written: true });
        }
        local
    }
}

/// How a construct of the directive gets a variable that its clauses name.
fn listed_sharing(construct: Construct, directive: &Directive, item: &Item) -> Sharing {
    let is_copied = match construct {
        Construct::Target => {
            !item.roles.contains(Roles::MAPPED)
                && !item.roles.intersects(Roles::LAST_PRIVATE | Roles::LINEAR | Roles::REDUCTION)
                && item.roles.intersects(Roles::FIRST_PRIVATE | Roles::POINTS_TO_MAPPED)
        }
        _ => construct.is_deferred() && construct == directive.owner() && item.roles == Roles::FIRST_PRIVATE,
    };
    if is_copied { Sharing::Copied } else { Sharing::Shared }
}
