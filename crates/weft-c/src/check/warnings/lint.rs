//! What the warnings about one construct may look at.

use weft_base::Loc;
use weft_pp::{Name, Preprocessor, Warning};

use super::notes::Notes;
use crate::check::report::quote;
use crate::constant::locals::LocalConstants;
use crate::options::Options;
use crate::tree::{Body, ExprId};
use crate::types::{Class, EnumId, RecordId, Type, TypeKind};
use crate::unit::{GlobalId, Unit};

/// It reads the tree and never changes it, so no warning can alter a program.
pub struct Lint<'a> {
    pub(in crate::check) body: &'a Body,
    /// Mutable only so that a message can spell a type that the program never wrote.
    pub(in crate::check) unit: &'a mut Unit,
    pub(in crate::check) pp: &'a mut Preprocessor,
    pub(in crate::check) notes: &'a mut Notes,
    pub(in crate::check) options: &'a Options,
    /// None at file scope.
    pub(in crate::check) function: Option<GlobalId>,
    pub(in crate::check) constants: &'a LocalConstants,
    /// The construct will never be evaluated.
    pub(in crate::check) is_dead: bool,
}

impl Lint<'_> {
    #[inline]
    pub(super) fn wants(&self, warning: Warning) -> bool {
        self.pp.diagnostics.enabled(warning)
    }

    #[cold]
    pub(super) fn warn(&mut self, warning: Warning, loc: Loc, message: impl Into<String>) {
        self.pp.diagnostics.warn(warning, loc, message);
    }

    #[cold]
    pub(super) fn note(&mut self, loc: Loc, message: impl Into<String>) {
        self.pp.diagnostics.note(loc, message);
    }

    /// For a warning about a value, which is pointless where there will be none.
    pub fn warn_if_live(&mut self, warning: Warning, loc: Loc, message: impl Into<String>) {
        if !self.is_dead {
            self.warn(warning, loc, message);
        }
    }

    /// Whether a token comes from the body of a macro, or from the arguments of one.
    pub(super) fn is_in_macro(&self, loc: Loc) -> bool {
        self.pp.sources.is_from_macro(loc) || self.pp.sources.is_in_arguments(loc)
    }

    #[inline]
    pub(super) fn kind_of(&self, id: ExprId) -> TypeKind {
        self.unit.types.kind(self.body.type_of(id))
    }

    #[inline]
    pub(super) fn class_of(&self, id: ExprId) -> Class {
        self.unit.types.class(self.body.type_of(id))
    }

    pub(super) fn pointee_of(&self, id: ExprId) -> Option<Type> {
        self.unit.types.pointee(self.body.type_of(id))
    }

    pub(super) fn quote(&self, name: impl Into<Option<Name>>) -> String {
        quote(self.pp, name)
    }

    pub(super) fn spell(&self, ty: Type) -> String {
        self.unit.types.spelling(ty, &self.pp.names)
    }

    fn show_tagged(&self, word: &str, tag: Option<Name>) -> String {
        format!("'{word} {}'", tag.map_or("<anonymous>", |tag| self.pp.names.get(tag)))
    }

    pub(super) fn show_enumeration(&self, id: EnumId) -> String {
        self.show_tagged("enum", self.unit.types.enums[id].tag)
    }

    pub(super) fn show_record(&self, id: RecordId) -> String {
        let record = &self.unit.types.records[id];
        self.show_tagged(if record.is_union { "union" } else { "struct" }, record.tag)
    }

    pub(super) fn show(&self, ty: Type) -> String {
        self.unit.types.quoted(ty, &self.pp.names)
    }
}
