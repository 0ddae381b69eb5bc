//! What the warnings about one construct may look at.

use weft_base::Loc;
use weft_pp::{Preprocessor, Warning};

use crate::tree::Body;
use crate::types::Type;
use crate::unit::Unit;

/// It reads the tree and never changes it, so no warning can alter a program.
pub struct Lint<'a> {
    pub(super) body: &'a Body,
    /// Mutable only so that a message can spell a type that the program never wrote.
    pub(super) unit: &'a mut Unit,
    pub(super) pp: &'a mut Preprocessor,
    /// The construct will never be evaluated.
    pub(super) is_dead: bool,
}

impl<'a> Lint<'a> {
    #[inline]
    pub fn new(body: &'a Body, unit: &'a mut Unit, pp: &'a mut Preprocessor, is_dead: bool) -> Self {
        Lint { body, unit, pp, is_dead }
    }

    #[inline]
    pub(super) fn wants(&self, warning: Warning) -> bool {
        self.pp.diagnostics.enabled(warning)
    }

    #[cold]
    pub(super) fn warn(&mut self, warning: Warning, loc: Loc, message: impl Into<String>) {
        self.pp.diagnostics.warn(warning, loc, message);
    }

    /// For a warning about a value, which is pointless where there will be none.
    pub fn warn_if_live(&mut self, warning: Warning, loc: Loc, message: impl Into<String>) {
        if !self.is_dead {
            self.warn(warning, loc, message);
        }
    }

    pub(super) fn show(&self, ty: Type) -> String {
        self.unit.types.quoted(ty, &self.pp.names)
    }
}
