//! Bit-fields that are too narrow for their enumerations.

use weft_pp::Warning;

use super::lint::Lint;
use super::widths::holds;
use crate::check::syntax::Declaration;
use crate::types::{Integer, TypeKind};

impl Lint<'_> {
    pub fn check_enumeration_width(&mut self, declaration: &Declaration, field: Integer) {
        let TypeKind::Enum(id) = self.unit.types.kind(declaration.ty) else { return };
        if field.bits > 0 && self.unit.types.enums[id].enumerators.iter().any(|it| !holds(field, it.value)) {
            let message = format!("{} is narrower than values of its type", self.quote(declaration.name));
            self.warn(Warning::Unnamed, declaration.loc, message);
        }
    }
}
