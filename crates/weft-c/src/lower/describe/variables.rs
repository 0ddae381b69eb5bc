//! The unit's functions, scopes and variables as the IR describes them, and the place of each instruction.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_ir::source::{
    Binding, Declarations, Held, LocalData, Origins, Place, PlaceData, RoutineData, Scope, ScopeData, Storage,
    Variable, VariableData,
};
use weft_ir::{Function, Op, Symbol, Value};
use weft_pp::{Interner, Name, Preprocessor};

use super::types::TypeQueue;
use crate::options::Describe;
use crate::tree::{Body, StmtId, StmtKind};
use crate::types::{LocalId, TypeKind, Types};
use crate::unit::{Definition, Global, GlobalFlags, GlobalId, Linkage, Unit};

#[derive(Default)]
pub struct Describer {
    wanted: Describe,
    declarations: Declarations,
    types: TypeQueue,
    /// The scope of each `static` variable in a block.
    statics: FxHashMap<GlobalId, Scope>,
    /// Of the function in hand: its first variable, and each change of scope with the first value made after it.
    first_local: usize,
    marks: Vec<(usize, Scope)>,
    /// The parameters that stay where the caller put them, with their addresses.
    in_memory: Vec<(Variable, Value)>,
}

fn spelled(name: Option<Name>, names: &Interner) -> Box<str> {
    name.map_or("", |name| names.get(name)).into()
}

impl Describer {
    pub fn new(wanted: Describe) -> Describer {
        Describer { wanted, ..Describer::default() }
    }

    fn variable(&self, local: LocalId) -> Variable {
        Variable::new(self.first_local + local.index())
    }

    /// The locals of the result are numbered like those of the body.
    pub fn begin_function(&mut self, unit: &Unit, body: &Body, names: &Interner) -> Option<Box<Origins>> {
        if self.wanted == Describe::Nothing {
            return None;
        }
        let Declarations { variables, scopes, routines, .. } = &mut self.declarations;
        let (global, types) = (&unit.globals[body.function], &unit.types);
        let scope = scopes.push(ScopeData { routine: routines.next_key(), parent: None });
        let (first, mut origins) = (variables.next_key(), Origins { end: body.end, ..Origins::default() });
        (self.first_local, self.marks) = (first.index(), vec![(0, scope)]);
        for local in body.locals.values() {
            let is_indirect = types.is_variably_modified(local.ty) && types.size(local.ty).is_none();
            let variable = variables.push(VariableData {
                name: spelled(local.name, names),
                ty: self.types.number(types, local.ty, Some(first)),
                location: local.loc,
                scope: local.name.is_none().then_some(scope),
                storage: Storage::Automatic,
                is_indirect,
            });
            origins.locals.push(LocalData { variable, call: None.into() });
        }
        let parameters: Box<[Variable]> = body.parameters.iter().map(|&it| self.variable(as_named(body, it))).collect();
        self.declare(body, &body[body.statements], scope);
        for &parameter in &parameters {
            let data = &mut self.declarations.variables[parameter];
            (data.scope, data.storage) = (Some(scope), Storage::Parameter);
        }
        self.declarations.routines.push(RoutineData {
            name: spelled(global.name, names),
            ty: self.types.number(types, global.ty, None),
            location: global.loc,
            scope,
            parameters,
            is_external: global.linkage == Linkage::External,
        });
        if self.wanted == Describe::Everything {
            // A debugger can then repeat any cast that the function makes.
            body.exprs.iter().for_each(|expr| self.types.mention(types, expr.ty));
        }
        Some(Box::new(origins))
    }

    fn declare(&mut self, body: &Body, statements: &[StmtId], scope: Scope) {
        for &statement in statements {
            match body[statement].kind {
                StmtKind::Declare { local, .. } => {
                    let variable = self.variable(local);
                    self.declarations.variables[variable].scope = Some(scope);
                }
                StmtKind::Static(global) => _ = self.statics.insert(global, scope),
                _ => {}
            }
        }
    }

    /// Before a block is lowered. If it has a scope of its own, gives the one to go back to after it.
    pub fn open_scope(&mut self, body: &Body, statements: &[StmtId], func: &Function) -> Option<Scope> {
        let &(_, outer) = self.marks.last()?;
        let declares = |&it: &StmtId| matches!(body[it].kind, StmtKind::Declare { .. } | StmtKind::Static(_));
        statements.iter().any(declares).then_some(())?;
        let scopes = &mut self.declarations.scopes;
        let scope = scopes.push(ScopeData { routine: scopes[outer].routine, parent: Some(outer) });
        self.declare(body, statements, scope);
        self.continue_in(scope, func);
        Some(outer)
    }

    pub fn continue_in(&mut self, scope: Scope, func: &Function) {
        self.marks.push((func.value_count(), scope));
    }

    pub fn leave_in_memory(&mut self, parameter: LocalId, address: Value) {
        if self.wanted >= Describe::Lines {
            let variable = self.variable(parameter);
            self.declarations.variables[variable].is_indirect = true;
            self.in_memory.push((variable, address));
        }
    }

    /// Turns the instructions' locations into places. The first `prologue` values receive the parameters.
    pub fn end_function(&mut self, func: &mut Function, definition: Loc, prologue: usize) {
        let Some(mut origins) = func.origins.take_if(|_| self.wanted >= Describe::Lines) else { return };
        let place = |source, scope| PlaceData { source, scope, call: None.into(), depth: 0, memory_lags: false };
        origins.places.push(place(definition, self.marks[0].1));
        let (mut marks, mut current) = (&self.marks[..], Some((definition, self.marks[0].1)));
        for value in (0..func.value_count()).map(Value::new) {
            if func.block_of(value).is_none() || func.op(value) == Op::Param {
                continue;
            }
            while marks.get(1).is_some_and(|next| next.0 <= value.index()) {
                marks = &marks[1..];
            }
            let here = (if value.index() < prologue { definition } else { func.location(value) }, marks[0].1);
            if current.replace(here) != Some(here) {
                origins.places.push(place(here.0, here.1));
            }
            func.set_location(value, Place::new(origins.places.len() - 1).location(false));
            current = current.filter(|_| func.op(value) != Op::Call);
        }
        let (first, last) = (Place::ENTRY, Place::new(origins.places.len() - 1));
        let bound = |(variable, address)| Binding { variable, first, last, held: Held::Value(address, 0), bytes: 8 };
        origins.bindings.extend(self.in_memory.drain(..).map(bound));
        func.origins = Some(origins);
    }

    pub fn finish(
        mut self,
        unit: &Unit,
        pp: &Preprocessor,
        symbol: impl Fn(GlobalId) -> Option<Symbol>,
    ) -> Declarations {
        let (types, has_everything) = (&unit.types, self.wanted == Describe::Everything);
        for (id, global) in unit.globals.iter().filter(|_| self.wanted >= Describe::Lines) {
            let (scope, is_external) = (self.statics.get(&id).copied(), global.linkage == Linkage::External);
            let is_defined = !matches!(global.definition, Definition::None);
            let is_of_interest =
                global.flags.contains(GlobalFlags::NEEDED) || is_defined && !pp.sources.is_system(global.loc);
            let is_visible = global.name.is_some() && (global.linkage != Linkage::None || scope.is_some());
            if is_of_interest && is_visible && types.signature(global.ty).is_none() {
                self.declarations.variables.push(VariableData {
                    name: spelled(global.name, &pp.names),
                    ty: self.types.number(types, global.ty, None),
                    location: global.loc,
                    scope,
                    storage: Storage::Static {
                        symbol: symbol(id),
                        is_external,
                        is_defined,
                        constant: small_constant(global, types),
                    },
                    is_indirect: false,
                });
            }
        }
        // Their constants are `int`s, so no expression need mention them.
        for ty in types.all().filter(|_| has_everything) {
            if matches!(types.kind(ty), TypeKind::Enum(id) if !pp.sources.is_system(types.enums[id].loc)) {
                self.types.mention(types, ty);
            }
        }
        Declarations { types: self.types.finish(types, &pp.names, has_everything), ..self.declarations }
    }
}

fn small_constant(global: &Global, types: &Types) -> Option<u64> {
    let Definition::Data(data) = &global.definition else { return None };
    let is_fixed = global.ty.is_const() && !global.ty.is_volatile() && data.relocations.is_empty();
    (is_fixed && data.size <= 8 && types.size(global.ty) == Some(data.size)).then(|| {
        let mut bytes = [0; 8];
        data.chunks.iter().for_each(|it| bytes[it.offset as usize..][..it.bytes.len()].copy_from_slice(&it.bytes));
        u64::from_le_bytes(bytes)
    })
}

/// An old-style parameter that is passed as another type comes in a nameless twin, declared at the same place.
fn as_named(body: &Body, parameter: LocalId) -> LocalId {
    let incoming = &body[parameter];
    let declared = body[body.statements][..body.preamble].iter().filter_map(|&it| match body[it].kind {
        StmtKind::Declare { local, .. } => Some(local),
        _ => None,
    });
    declared.take_while(|_| incoming.name.is_none()).find(|&it| body[it].loc == incoming.loc).unwrap_or(parameter)
}
