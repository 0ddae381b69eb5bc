//! The unit's functions and variables as the IR describes them.

use weft_ir::source::{Declarations, LocalData, Origins, RoutineData, ScopeData, Storage, VariableData};
use weft_pp::{Interner, Name};

use super::types::TypeQueue;
use crate::options::Describe;
use crate::tree::{Body, LocalFlags};
use crate::unit::{Linkage, Unit};

#[derive(Default)]
pub struct Describer {
    declarations: Declarations,
    types: TypeQueue,
}

fn spelled(name: Option<Name>, names: &Interner) -> Box<str> {
    name.map_or("", |name| names.get(name)).into()
}

impl Describer {
    /// The locals of the result are numbered like those of the body.
    pub fn begin_function(&mut self, unit: &Unit, body: &Body, names: &Interner) -> Origins {
        let Declarations { variables, scopes, routines, .. } = &mut self.declarations;
        let (global, types) = (&unit.globals[body.function], &unit.types);
        let scope = scopes.push(ScopeData { routine: routines.next_key(), parent: None });
        routines.push(RoutineData {
            name: spelled(global.name, names),
            ty: self.types.number(types, global.ty, None),
            location: global.loc,
            scope,
            is_external: global.linkage == Linkage::External,
        });
        let (first, mut origins) = (variables.next_key(), Origins::default());
        for local in body.locals.values() {
            let storage = match types.size(local.ty) {
                _ if local.flags.contains(LocalFlags::PARAMETER) => Storage::Parameter,
                None if types.is_variably_modified(local.ty) => Storage::Allocated,
                _ => Storage::Automatic,
            };
            let (name, ty) = (spelled(local.name, names), self.types.number(types, local.ty, Some(first)));
            let variable = variables.push(VariableData { name, ty, location: local.loc, scope: Some(scope), storage });
            origins.locals.push(LocalData { variable });
        }
        origins
    }

    pub fn finish(self, unit: &Unit, names: &Interner, wanted: Describe) -> Declarations {
        let types = self.types.finish(&unit.types, names, wanted == Describe::Everything);
        Declarations { types, ..self.declarations }
    }
}
