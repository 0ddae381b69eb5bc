//! References to globals, and their definitions.

use weft_base::Loc;

use super::state::Core;
use crate::tree::{ExprId, ExprKind};
use crate::types::Type;
use crate::unit::{Data, Definition, GlobalId};

impl Core<'_> {
    pub fn global_place(&mut self, global: GlobalId, loc: Loc) -> ExprId {
        self.history.mention(global);
        if self.function.id() == Some(global) {
            self.history.discount_mention(global);
        }
        self.body.references.push(global);
        self.body.leaf(ExprKind::Global(global), self.unit.globals[global].ty, loc)
    }

    /// The global register variable that a place is, or is a part of.
    #[inline]
    pub fn global_register_variable(&self, place: ExprId) -> Option<GlobalId> {
        match self.body[self.body.whole_object(place)].kind {
            ExprKind::Global(global) if self.unit.globals[global].register().is_some() => Some(global),
            _ => None,
        }
    }

    pub fn is_mentioned(&self, global: GlobalId) -> bool {
        self.history.is_mentioned(global)
    }

    /// Follows the references of an object that has just been defined, if it is needed.
    pub fn definition_arrived(&mut self, id: GlobalId) {
        self.reach.add_definition(id, &mut self.unit, &self.options, self.pp);
    }

    /// Gives a static object its initial contents, and the type that they completed.
    pub fn define_static(&mut self, id: GlobalId, ty: Type, data: Data) {
        let global = &mut self.unit.globals[id];
        global.ty = ty;
        global.definition = Definition::Data(Box::new(data));
        self.definition_arrived(id);
    }
}
