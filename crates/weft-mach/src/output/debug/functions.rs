//! The entries for functions, their blocks and inlined calls, and variables.
//!
//! The abstract entry of an inlined function has only its parameters. Each copy lists its own blocks and locals, so the
//! variables of a block that has no code there cannot hide others of their name.

use cranelift_entity::EntityRef;
use gimli::write::{AttributeValue, Expression};
use weft_ir::source::{Routine, Storage, TypeKind, Variable};

use super::unit::{Described, Entry, UnitWriter};
use crate::mir::{ScopeCopy, Whereabouts};

/// One scope of a function, with its entry and that of its outermost scope.
#[derive(Clone, Copy)]
struct Site<'a> {
    function: &'a Described<'a>,
    scope: usize,
    entry: Entry,
    frame: Entry,
}

impl UnitWriter<'_, '_> {
    pub fn add_function(&mut self, function: &Described<'_>) {
        let declarations = self.shared.declarations;
        let scopes = &function.description.scopes;
        let mut entries: Vec<Entry> = Vec::with_capacity(scopes.len());
        for (scope, copy) in scopes.iter().enumerate() {
            let routine = declarations.scopes[copy.scope].routine;
            let entry = match scope {
                0 => self.add_definition(function),
                _ if copy.frame == scope => self.add_inlined(entries[copy.parent], routine, copy),
                _ if self.shared.options.with_variables => self.add(entries[copy.parent], gimli::DW_TAG_lexical_block),
                _ => {
                    entries.push(entries[copy.parent]);
                    continue;
                }
            };
            entries.push(entry);
            self.set_ranges(entry, function, &copy.ranges);
            if self.shared.options.with_variables {
                self.add_variables(Site { function, scope, entry, frame: entries[copy.frame] }, routine);
            }
        }
    }

    fn add_subprogram(&mut self, routine: Routine) -> Entry {
        let declarations = self.shared.declarations;
        let entry = self.add(self.unit.root(), gimli::DW_TAG_subprogram);
        let data = &declarations.routines[routine];
        self.set_flag(entry, gimli::DW_AT_external, data.is_external);
        self.set_declared(entry, &data.name, self.shared.options.routine_lines[routine]);
        if let TypeKind::Function { result, is_prototyped, .. } = declarations.plain(data.ty).kind {
            self.set_flag(entry, gimli::DW_AT_prototyped, is_prototyped && self.shared.options.with_variables);
            self.set_type(entry, result, None);
        }
        entry
    }

    fn add_definition(&mut self, function: &Described<'_>) -> Entry {
        let entry = self.add_subprogram(function.description.routine);
        let mut base = Expression::new();
        base.op(gimli::DW_OP_call_frame_cfa);
        self.set(entry, gimli::DW_AT_frame_base, AttributeValue::Exprloc(base));
        entry
    }

    fn add_inlined(&mut self, parent: Entry, routine: Routine, copy: &ScopeCopy) -> Entry {
        if !self.abstracts.contains_key(&routine) {
            let mut entries = vec![self.add_subprogram(routine)];
            self.set(entries[0], gimli::DW_AT_inline, AttributeValue::Inline(gimli::DW_INL_inlined));
            let parameters = &self.shared.declarations.routines[routine].parameters;
            for &parameter in parameters.iter().filter(|_| self.shared.options.with_variables) {
                entries.push(self.declare(entries[0], parameter, None));
            }
            self.abstracts.insert(routine, entries);
        }
        let entry = self.add(parent, gimli::DW_TAG_inlined_subroutine);
        self.set(entry, gimli::DW_AT_abstract_origin, AttributeValue::UnitRef(self.abstracts[&routine][0]));
        self.set_line(entry, [gimli::DW_AT_call_file, gimli::DW_AT_call_line], copy.call);
        entry
    }

    fn add_variables(&mut self, site: Site<'_>, routine: Routine) {
        let shared = self.shared;
        let copy = &site.function.description.scopes[site.scope];
        let variables = &shared.declarations.variables;
        let data = &shared.declarations.routines[routine];
        for (index, &parameter) in data.parameters.iter().enumerate().filter(|_| copy.frame == site.scope) {
            let is_like_abstract = site.scope != 0 && !shared.declarations.types[variables[parameter].ty].is_varying;
            let entry = match is_like_abstract {
                true => self.add(site.entry, gimli::DW_TAG_formal_parameter),
                false => self.declare(site.entry, parameter, Some(site)),
            };
            if site.scope != 0 {
                let origin = self.abstracts[&routine][index + 1];
                self.set(entry, gimli::DW_AT_abstract_origin, AttributeValue::UnitRef(origin));
            }
            self.locate(entry, site.function, site.scope, parameter);
        }
        if site.scope == 0
            && matches!(shared.declarations.plain(data.ty).kind, TypeKind::Function { is_variadic: true, .. })
        {
            self.add(site.entry, gimli::DW_TAG_unspecified_parameters);
        }
        let own = &shared.variables[copy.scope.index()];
        for &variable in own.iter().filter(|&&it| !variables[it].name.is_empty()) {
            match variables[variable].storage {
                Storage::Parameter => {}
                Storage::Automatic => {
                    let entry = self.declare(site.entry, variable, Some(site));
                    self.locate(entry, site.function, site.scope, variable);
                }
                Storage::Static { symbol, .. } if symbol.is_some_and(|it| copy.lagging.contains(&it)) => {}
                Storage::Static { .. } => self.add_static(site.entry, variable),
            }
        }
        // A local twin hides each static variable that lags, and is optimized out where it does.
        for &symbol in &copy.lagging {
            let Some(&variable) = shared.statics.get(&symbol) else { continue };
            let is_visible = |scope| scope == copy.scope;
            let is_hidden = || own.iter().any(|&other| variables[other].name == variables[variable].name);
            if variables[variable].scope.map_or_else(|| !is_hidden(), is_visible) {
                let entry = self.declare(site.entry, variable, None);
                self.set_flag(entry, gimli::DW_AT_artificial, true);
                let spans = copy.current.iter().map(|range| (range.clone(), symbol));
                self.set_locations(entry, site.function, spans, Self::static_location);
            }
        }
    }

    fn declare(&mut self, parent: Entry, variable: Variable, site: Option<Site<'_>>) -> Entry {
        let data = &self.shared.declarations.variables[variable];
        let is_parameter = data.storage == Storage::Parameter;
        let entry =
            self.add(parent, if is_parameter { gimli::DW_TAG_formal_parameter } else { gimli::DW_TAG_variable });
        self.set_declared(entry, &data.name, self.shared.options.variable_lines[variable]);
        let Some(site) = site else {
            self.set_type(entry, data.ty, None);
            return entry;
        };
        let mut holder_of = |this: &mut Self, length: Variable| {
            let holder = this.add(site.frame, gimli::DW_TAG_variable);
            this.set_flag(holder, gimli::DW_AT_artificial, true);
            this.locate(holder, site.function, site.function.description.scopes[site.scope].frame, length)
                .then_some(holder)
        };
        self.set_type(entry, data.ty, Some((site.frame, &mut holder_of)));
        entry
    }

    /// Tells whether the variable is anywhere to be found.
    fn locate(&mut self, entry: Entry, function: &Described<'_>, scope: usize, variable: Variable) -> bool {
        let description = function.description;
        let Ok(found) = description.variables.binary_search_by_key(&(scope, variable), |it| (it.scope, it.variable))
        else {
            return false;
        };
        let is_indirect = self.shared.declarations.variables[variable].is_indirect;
        match &description.variables[found].whereabouts {
            &Whereabouts::Always(spot) => {
                let expression = self.expression(spot, is_indirect);
                self.set_location(entry, expression);
            }
            Whereabouts::Sometimes(spans) => {
                let spans = description.spans[spans.clone()].iter().cloned();
                self.set_locations(entry, function, spans, |this, spot| this.expression(spot, is_indirect));
            }
            Whereabouts::InPieces(compositions) => {
                let declarations = self.shared.declarations;
                let size = declarations.plain(declarations.variables[variable].ty).size.unwrap_or(0);
                let spans = compositions.iter().map(|it| (it.range.clone(), &it.pieces));
                self.set_locations(entry, function, spans, |this, pieces| this.composite(pieces, size));
            }
        }
        true
    }

    pub fn add_static(&mut self, parent: Entry, variable: Variable) {
        let data = &self.shared.declarations.variables[variable];
        let Storage::Static { symbol, is_external, is_defined, constant } = data.storage else { return };
        if !(self.shared.options.with_variables || is_external && is_defined) {
            return;
        }
        let entry = self.declare(parent, variable, None);
        self.set_flag(entry, gimli::DW_AT_external, is_external);
        self.set_flag(entry, gimli::DW_AT_declaration, !is_defined);
        match (symbol.filter(|_| is_defined).and_then(|symbol| self.static_location(symbol)), constant) {
            (None, Some(bits)) => {
                let size = self.shared.declarations.plain(data.ty).size.unwrap_or(0) as usize;
                self.set(entry, gimli::DW_AT_const_value, AttributeValue::Block(bits.to_le_bytes()[..size].to_vec()));
            }
            (location, _) => self.set_location(entry, location),
        }
    }
}
