//! The unit's functions, scopes and variables as the IR describes them, and the place of each instruction.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_ir::source::{
    Binding, Declarations, Held, Local, LocalData, Origins, Part, Place, PlaceData, RoutineData, Scope, ScopeData,
    Storage, Variable, VariableData,
};
use weft_ir::{Function, Op, Symbol, Value};
use weft_pp::{Interner, Name, Preprocessor};

use super::numbering::Numbering;
use super::types::TypeQueue;
use crate::options::Describe;
use crate::tree::{Body, CaptureMode, Routine, StmtId, StmtKind};
use crate::types::{LocalId, TypeKind, Types};
use crate::unit::{Definition, Global, GlobalFlags, GlobalId, Linkage, Unit};

/// A change of scope.
#[derive(Clone, Copy)]
struct Mark {
    /// The number of the first value that is made after it.
    first_value: usize,
    scope: Scope,
}

#[derive(Default)]
pub struct Describer {
    wanted: Describe,
    declarations: Declarations,
    types: TypeQueue,
    /// The scope of each `static` variable in a block.
    statics: FxHashMap<GlobalId, Scope>,
    /// Of the function in hand: its variables, and each change of scope.
    numbering: Numbering,
    marks: Vec<Mark>,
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
        self.numbering.variable(local).expect("the function declares or captures it")
    }

    /// Until [`Self::end_function`], each slot is to name its local by the number that this has in the body.
    pub fn begin_function(
        &mut self,
        unit: &Unit,
        body: &Body,
        routine: &Routine<'_>,
        names: &Interner,
    ) -> Option<Box<Origins>> {
        if self.wanted == Describe::Nothing {
            return None;
        }
        let Declarations { variables, scopes, routines, .. } = &mut self.declarations;
        let global = &unit.globals[routine.function];
        let types = &unit.types;
        let scope = scopes.push(ScopeData { routine: routines.next_key(), parent: None });
        self.numbering = Numbering::new(body, types, routine, variables.next_key());
        self.marks = vec![Mark { first_value: 0, scope }];

        let mut origins = Origins { end: routine.end, ..Origins::default() };
        for local in self.numbering.locals(body).into_iter().map(|local| &body[local]) {
            let is_indirect = types.is_variably_modified(local.ty) && types.size(local.ty).is_none();
            let variable = variables.push(VariableData {
                name: spelled(local.name, names),
                ty: self.types.number_in(types, local.ty, &self.numbering),
                location: local.loc,
                scope: if local.name.is_none() { Some(scope) } else { None },
                storage: Storage::Automatic,
                is_indirect,
            });
            origins.locals.push(LocalData { variable, call: None.into() });
        }

        let parameters: Box<[Variable]> =
            routine.parameters.iter().map(|&it| self.variable(as_named(body, routine, it))).collect();
        self.declare(body, routine.statements, scope);
        for capture in routine.captures {
            let variable = self.variable(capture.local);
            let data = &mut self.declarations.variables[variable];
            data.scope = Some(scope);
            data.is_indirect |= capture.mode == CaptureMode::Reference;
        }
        for &parameter in &parameters {
            let data = &mut self.declarations.variables[parameter];
            data.scope = Some(scope);
            data.storage = Storage::Parameter;
        }

        self.declarations.routines.push(RoutineData {
            name: spelled(global.name, names),
            ty: self.types.number(types, global.ty, None),
            location: global.loc,
            scope,
            parameters,
            is_external: global.linkage == Linkage::External,
        });
        if self.wanted == Describe::Everything && routine.outlined.is_none() {
            // A debugger can then repeat any cast that the function makes, or one that is outlined from it.
            for expr in body.exprs.iter() {
                self.types.mention(types, expr.ty);
            }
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
                StmtKind::Refer { local, .. } => {
                    let variable = self.variable(local);
                    self.declarations.variables[variable].scope = Some(scope);
                    self.declarations.variables[variable].is_indirect = true;
                }
                StmtKind::Static(global) => {
                    self.statics.insert(global, scope);
                }
                _ => {}
            }
        }
    }

    /// Before a block is lowered. If it has a scope of its own, gives the one to go back to after it.
    pub fn open_scope(&mut self, body: &Body, statements: &[StmtId], func: &Function) -> Option<Scope> {
        let outer = self.marks.last()?.scope;
        let declares = |&it: &StmtId| {
            matches!(body[it].kind, StmtKind::Declare { .. } | StmtKind::Refer { .. } | StmtKind::Static(_))
        };
        if !statements.iter().any(declares) {
            return None;
        }

        let scopes = &mut self.declarations.scopes;
        let scope = scopes.push(ScopeData { routine: scopes[outer].routine, parent: Some(outer) });
        self.declare(body, statements, scope);
        self.continue_in(scope, func);
        Some(outer)
    }

    pub fn continue_in(&mut self, scope: Scope, func: &Function) {
        self.marks.push(Mark { first_value: func.value_count(), scope });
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
        if func.origins.is_some() {
            self.renumber_slots(func);
        }
        let Some(mut origins) = func.origins.take_if(|_| self.wanted >= Describe::Lines) else { return };
        let place = |source, scope| PlaceData { source, scope, call: None.into(), depth: 0, memory_lags: false };
        let outermost = self.marks[0].scope;
        origins.places.push(place(definition, outermost));

        let mut marks = &self.marks[..];
        // The location and scope of the last place, while further instructions may share it.
        let mut current = Some((definition, outermost));
        for value in (0..func.value_count()).map(Value::new) {
            if func.block_of(value).is_none() || func.op(value) == Op::Param {
                continue;
            }
            while marks.get(1).is_some_and(|next| next.first_value <= value.index()) {
                marks = &marks[1..];
            }

            let location = if value.index() < prologue { definition } else { func.location(value) };
            let scope = marks[0].scope;
            if current != Some((location, scope)) {
                origins.places.push(place(location, scope));
            }
            func.set_location(value, Place::new(origins.places.len() - 1).location(false));
            current = if func.op(value) == Op::Call { None } else { Some((location, scope)) };
        }

        let first = Place::ENTRY;
        let last = Place::new(origins.places.len() - 1);
        let part = Part::leading(8);
        let bound = |(variable, address)| Binding { variable, first, last, held: Held::Value(address, 0), part };
        origins.bindings.extend(self.in_memory.drain(..).map(bound));
        func.origins = Some(origins);
    }

    fn renumber_slots(&self, func: &mut Function) {
        for slot in func.slots.values_mut() {
            let position = slot.local.expand().and_then(|it| self.numbering.position(LocalId::new(it.index())));
            slot.local = position.map(Local::new).into();
        }
    }

    pub fn finish(
        mut self,
        unit: &Unit,
        pp: &Preprocessor,
        symbol: impl Fn(GlobalId) -> Option<Symbol>,
    ) -> Declarations {
        let types = &unit.types;
        let has_everything = self.wanted == Describe::Everything;
        for (id, global) in unit.globals.iter().filter(|_| self.wanted >= Describe::Lines) {
            let scope = self.statics.get(&id).copied();
            let is_external = global.linkage == Linkage::External;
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
    if !is_fixed || data.size > 8 || types.size(global.ty) != Some(data.size) {
        return None;
    }

    let mut bytes = [0; 8];
    for chunk in &data.chunks {
        bytes[chunk.offset as usize..][..chunk.bytes.len()].copy_from_slice(&chunk.bytes);
    }
    Some(u64::from_le_bytes(bytes))
}

/// An old-style parameter that is passed as another type comes in a nameless twin, declared at the same place.
fn as_named(body: &Body, routine: &Routine<'_>, parameter: LocalId) -> LocalId {
    let incoming = &body[parameter];
    if incoming.name.is_some() {
        return parameter;
    }

    for &statement in &routine.statements[..routine.preamble] {
        if let StmtKind::Declare { local, .. } = body[statement].kind
            && body[local].loc == incoming.loc
        {
            return local;
        }
    }
    parameter
}
