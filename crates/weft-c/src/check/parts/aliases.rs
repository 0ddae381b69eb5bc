//! The symbols that an attribute or a pragma defines as another, which may come later in the unit.

use rustc_hash::FxHashMap;
use weft_pp::Preprocessor;

use crate::check::report::quote;
use crate::unit::{Definition, Global, GlobalFlags, GlobalId, Linkage, Unit};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AliasKind {
    Alias,
    Resolver,
    WeakReference,
}

struct PendingAlias {
    global: GlobalId,
    target: String,
    kind: AliasKind,
}

#[derive(Default)]
pub struct Aliases {
    pending: Vec<PendingAlias>,
}

impl Aliases {
    /// `target` is the name that the linker would see.
    pub fn add(&mut self, global: GlobalId, target: &str, kind: AliasKind) {
        self.pending.push(PendingAlias { global, target: target.to_owned(), kind });
    }

    /// At the end of the unit: gives each its definition.
    pub fn resolve(&self, unit: &mut Unit, pp: &mut Preprocessor) {
        if self.pending.is_empty() {
            return;
        }
        let by_symbol = self.defined_symbols(unit, pp);
        for alias in &self.pending {
            let found = by_symbol.get(&alias.target).copied();
            define(alias, found, &mut unit.globals[alias.global], pp);
        }
        for alias in &self.pending {
            self.shorten_chain(alias.global, unit, pp);
        }
    }

    /// All that an alias may stand for, other aliases included.
    fn defined_symbols(&self, unit: &Unit, pp: &Preprocessor) -> FxHashMap<String, GlobalId> {
        let is_defined = |&id: &GlobalId| {
            let global = &unit.globals[id];
            !matches!(global.definition, Definition::None)
                && !global.flags.intersects(GlobalFlags::INLINE_ONLY | GlobalFlags::WEAK_REFERENCE)
                && global.linkage != Linkage::None
        };
        let aliases = self.pending.iter().filter(|alias| alias.kind != AliasKind::WeakReference);

        let mut by_symbol = FxHashMap::default();
        for id in unit.globals.keys().filter(is_defined).chain(aliases.map(|alias| alias.global)) {
            let global = &unit.globals[id];
            if let Some(symbol) = global.link_name().or(global.name.map(|name| pp.names.get(name))) {
                by_symbol.insert(symbol.to_owned(), id);
            }
        }
        by_symbol
    }

    /// Points every alias on the chain from `first` at the chain's end.
    fn shorten_chain(&self, first: GlobalId, unit: &mut Unit, pp: &mut Preprocessor) {
        let next = |&id: &GlobalId| match unit.globals[id].definition {
            Definition::Alias(target) => Some(target),
            _ => None,
        };
        let longest = self.pending.len() + 1;
        let mut chain: Vec<_> = std::iter::successors(Some(first), next).take(longest + 1).collect();
        let is_cycle = chain.len() > longest;
        if is_cycle {
            let Global { name, loc, .. } = unit.globals[first];
            pp.diagnostics.error(loc, format!("{} is part of an alias cycle", quote(pp, name)));
        }

        let end = chain.pop().expect("the chain starts with `first`");
        for link in chain {
            unit.globals[link].definition = if is_cycle { Definition::None } else { Definition::Alias(end) };
        }
    }
}

fn define(alias: &PendingAlias, target: Option<GlobalId>, global: &mut Global, pp: &mut Preprocessor) {
    if matches!(global.definition, Definition::Function | Definition::Data(_)) {
        let message = format!("{} defined both normally and as an alias", quote(pp, global.name));
        return pp.diagnostics.error(global.loc, message);
    }
    match (target, alias.kind) {
        (Some(target), AliasKind::Resolver) => global.definition = Definition::Indirect(target),
        (Some(target), _) => global.definition = Definition::Alias(target),
        (None, AliasKind::WeakReference) => {
            global.definition = Definition::None;
            global.linkage = Linkage::External;
        }
        (None, _) => {
            let message = format!("{} aliased to undefined symbol '{}'", quote(pp, global.name), alias.target);
            pp.diagnostics.error(global.loc, message);
        }
    }
}
