//! Which globals the object file needs, and the end of the unit.
//!
//! Need spreads from what other units can see, along the references in bodies and initial data. A body goes to
//! lowering when it is both parsed and needed, so the inline functions of headers cost no more than their parsing.

use rustc_hash::FxHashMap;
use weft_pp::Warning;

use super::state::{AliasKind, Checker, PendingAlias};
use super::warnings::flow;
use crate::tree::Body;
use crate::types::{ArrayLength, TypeKind};
use crate::unit::{Definition, Global, GlobalFlags, GlobalId, Linkage, Target, Unit};

impl Checker<'_> {
    /// Whether a global belongs in the object file even if nothing refers to it.
    fn is_root(&self, id: GlobalId) -> bool {
        let global = &self.unit.globals[id];
        let runs_unasked = || {
            let details = global.details.as_ref();
            details
                .is_some_and(|it| it.constructor.is_some() || it.destructor.is_some() || !it.symbol_versions.is_empty())
        };
        // Without optimization GCC keeps all that is static but not inline: version strings and debuggers rely on it.
        let is_kept = (!self.options.optimize || self.options.keep_statics || global.keeps_place(&self.options))
            && global.linkage == Linkage::Internal
            && !global.flags.intersects(GlobalFlags::INLINE | GlobalFlags::ALWAYS_INLINE);
        !matches!(global.definition, Definition::None)
            && !global.flags.contains(GlobalFlags::INLINE_ONLY)
            && (global.linkage == Linkage::External
                || global.flags.contains(GlobalFlags::USED)
                || is_kept
                || runs_unasked())
    }

    fn is_wanted(&self, id: GlobalId) -> bool {
        self.unit.globals[id].flags.contains(GlobalFlags::NEEDED) || self.is_root(id)
    }

    /// Follows the references of a definition that has just been completed, if it is needed.
    pub fn definition_arrived(&mut self, id: GlobalId) {
        if self.is_wanted(id) {
            self.spread_need(vec![id], false);
        }
    }

    /// Hands over the current function's body, or sets it aside until it is needed.
    pub fn deliver_body(&mut self) {
        let id = self.body.function;
        self.unit.functions.push(id);
        self.unit.order.push(crate::unit::Toplevel::Global(id));
        self.body.references.sort_unstable();
        self.body.references.dedup();
        let mut body = std::mem::take(&mut self.body);
        if self.is_wanted(id) && !self.unit.globals[id].flags.contains(GlobalFlags::INLINE_ONLY) {
            self.unit.globals[id].flags |= GlobalFlags::NEEDED;
            let mut work = Vec::new();
            self.hand_over(&body, &mut work);
            self.spread_need(work, false);
        } else {
            // A copy holds no spare capacity.
            self.states[id].waiting = Some(Box::new(body.clone()));
        }
        body.clear();
        self.body = body;
    }

    fn hand_over(&mut self, body: &Body, work: &mut Vec<GlobalId>) {
        for &global in &body.references {
            mark_needed(&mut self.unit, global, work);
        }
        if self.pp.diagnostics.error_count() == 0 {
            flow::check(&self.unit, body, self.pp);
            (self.sink)(&self.unit, body, self.pp);
        }
    }

    /// Inline-only bodies wait for the end of the unit, because until then another definition may replace them.
    fn spread_need(&mut self, mut work: Vec<GlobalId>, at_end: bool) {
        while let Some(id) = work.pop() {
            let global = &mut self.unit.globals[id];
            global.flags |= GlobalFlags::NEEDED;
            let targets: Vec<GlobalId> = match &global.definition {
                Definition::Data(data) => data.relocations.iter().filter_map(|entry| global_of(entry.target)).collect(),
                Definition::Alias(target) | Definition::Indirect(target) => vec![*target],
                _ => Vec::new(),
            };
            let (inline_only, forced) =
                (global.flags.contains(GlobalFlags::INLINE_ONLY), global.flags.contains(GlobalFlags::ALWAYS_INLINE));
            if inline_only && at_end && !forced && !self.options.optimize {
                (global.definition, self.states[id].waiting) = (Definition::None, None);
                global.flags -= GlobalFlags::INLINE_ONLY;
            } else if (at_end || !inline_only)
                && let Some(body) = self.states[id].waiting.take()
            {
                self.hand_over(&body, &mut work);
            }
            for target in targets {
                mark_needed(&mut self.unit, target, &mut work);
            }
        }
    }

    pub fn finish(mut self) -> Unit {
        self.apply_linkage_pragmas();
        self.resolve_aliases();
        self.warn_unused_globals();
        for id in self.unit.globals.keys() {
            self.finish_global(id);
        }
        let wanted: Vec<_> = self.unit.globals.keys().rev().filter(|&id| self.is_wanted(id)).collect();
        self.spread_need(wanted, true);
        self.unit
    }

    fn finish_global(&mut self, id: GlobalId) {
        let Global { name, ty, loc, linkage, .. } = self.unit.globals[id];
        match (&self.unit.globals[id].definition, self.unit.types.kind(ty)) {
            (Definition::Tentative, TypeKind::Array { element, length: ArrayLength::Unknown }) => {
                self.warn(Warning::Unnamed, loc, format!("array {} assumed to have one element", self.quote(name)));
                self.unit.globals[id].ty = self.unit.types.array(element, ArrayLength::Fixed(1));
            }
            (Definition::Tentative, _) if !self.unit.types.is_complete(ty) => {
                self.error(loc, format!("storage size of {} isn't known", self.quote(name)));
            }
            (Definition::None, _) if linkage == Linkage::Internal => {
                if self.unit.globals[id].flags.contains(GlobalFlags::NEEDED) {
                    self.tolerate(loc, format!("{} used but never defined", self.quote(name)));
                }
                self.unit.globals[id].linkage = Linkage::External;
            }
            _ => {}
        }
        let global = &mut self.unit.globals[id];
        if matches!(global.definition, Definition::None) || global.flags.contains(GlobalFlags::INLINE_ONLY) {
            global.flags -= GlobalFlags::COMMON;
            return;
        }
        let is_inline = global.flags.contains(GlobalFlags::INLINE);
        let is_kept = if is_inline { self.options.keep_inline_functions } else { self.options.keep_static_functions };
        if is_kept
            && matches!(global.definition, Definition::Function)
            && linkage == Linkage::Internal
            && !global.flags.contains(GlobalFlags::ALWAYS_INLINE)
        {
            global.flags |= GlobalFlags::USED;
        }
        let excluded = global.flags.intersects(GlobalFlags::NO_COMMON | GlobalFlags::THREAD_LOCAL | GlobalFlags::WEAK)
            || global.details.as_ref().is_some_and(|details| details.section.is_some());
        let may_be_common =
            matches!(global.definition, Definition::Tentative) && linkage == Linkage::External && !excluded;
        global.flags.set(
            GlobalFlags::COMMON,
            may_be_common && (self.options.common || global.flags.contains(GlobalFlags::COMMON)),
        );
        global.visibility = global.visibility.or(Some(self.options.visibility));
    }

    fn apply_linkage_pragmas(&mut self) {
        for (name, target, loc) in std::mem::take(&mut self.pragmas.weak) {
            let target_type = target.and_then(|target| self.scopes.linked(target)).map(|id| self.unit.globals[id].ty);
            let made =
                || target_type.map(|ty| self.unit.globals.push(Global::new(Some(name), ty, loc, Linkage::External)));
            let Some(global) = self.scopes.linked(name).or_else(made) else { continue };
            self.unit.globals[global].flags |= GlobalFlags::WEAK;
            let target = target.map(|target| self.text(target).to_owned());
            self.aliases.extend(target.map(|target| PendingAlias { global, target, kind: AliasKind::Alias }));
        }
    }

    fn resolve_aliases(&mut self) {
        let aliases = std::mem::take(&mut self.aliases);
        if aliases.is_empty() {
            return;
        }
        let is_defined = |global: &Global| {
            !matches!(global.definition, Definition::None)
                && !global.flags.intersects(GlobalFlags::INLINE_ONLY | GlobalFlags::WEAK_REFERENCE)
        };
        let defined = self
            .unit
            .globals
            .iter()
            .filter(|(_, global)| is_defined(global) && global.linkage != Linkage::None)
            .map(|(id, _)| id);
        let defined = defined
            .chain(aliases.iter().filter(|alias| alias.kind != AliasKind::WeakReference).map(|alias| alias.global));
        let symbol = |id: GlobalId| {
            let global = &self.unit.globals[id];
            Some((global.link_name().or(global.name.map(|name| self.text(name)))?.to_owned(), id))
        };
        let by_symbol: FxHashMap<String, GlobalId> = defined.filter_map(symbol).collect();
        for PendingAlias { global: id, target, kind } in &aliases {
            let global = &mut self.unit.globals[*id];
            let (name, loc) = (global.name, global.loc);
            match (by_symbol.get(target), kind) {
                _ if matches!(global.definition, Definition::Function | Definition::Data(_)) => {
                    self.error(loc, format!("{} defined both normally and as an alias", self.quote(name)));
                }
                (Some(&found), AliasKind::Resolver) => global.definition = Definition::Indirect(found),
                (Some(&found), _) => global.definition = Definition::Alias(found),
                (None, AliasKind::WeakReference) => {
                    (global.definition, global.linkage) = (Definition::None, Linkage::External);
                }
                (None, _) => self.error(loc, format!("{} aliased to undefined symbol '{target}'", self.quote(name))),
            }
        }
        for alias in &aliases {
            self.shorten_alias(alias.global, aliases.len());
        }
    }

    /// Points every alias on the chain from `id` at the chain's end. One longer than `longest` is a cycle.
    fn shorten_alias(&mut self, id: GlobalId, longest: usize) {
        let next = |&id: &GlobalId| {
            if let Definition::Alias(target) = self.unit.globals[id].definition { Some(target) } else { None }
        };
        let mut chain: Vec<_> = std::iter::successors(Some(id), next).take(longest + 2).collect();
        let is_cycle = chain.len() > longest + 1;
        if is_cycle {
            let Global { name, loc, .. } = self.unit.globals[id];
            self.error(loc, format!("{} is part of an alias cycle", self.quote(name)));
        }
        let end = chain.pop().expect("the chain starts with `id`");
        for link in chain {
            self.unit.globals[link].definition = if is_cycle { Definition::None } else { Definition::Alias(end) };
        }
    }
}

fn mark_needed(unit: &mut Unit, id: GlobalId, work: &mut Vec<GlobalId>) {
    let flags = &mut unit.globals[id].flags;
    if !flags.contains(GlobalFlags::NEEDED) {
        *flags |= GlobalFlags::NEEDED;
        work.push(id);
    }
}

fn global_of(target: Target) -> Option<GlobalId> {
    match target {
        Target::Global(id) | Target::Label { function: id, .. } | Target::LabelDifference { function: id, .. } => {
            Some(id)
        }
        Target::String(_) => None,
    }
}
