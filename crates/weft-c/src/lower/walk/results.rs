//! How the function hands back its result.

use smallvec::smallvec;
use weft_ir::Value;
use weft_target::Passing;

use crate::lower::emit::emitter::Emitter;
use crate::lower::emit::parameters::next_restrict_parameter;
use crate::lower::emit::pieces::{self, PieceValues};
use crate::lower::passing::result_types;
use crate::lower::value::{Place, Rvalue};
use crate::types::Type;

pub struct Results {
    ty: Type,
    passing: Passing,
    /// Where a result in memory goes.
    pointer: Option<Value>,
}

impl Results {
    /// Before any parameter is received.
    pub fn new(emit: &mut Emitter<'_>, ty: Type, passing: Passing) -> Results {
        // The convention promises that the callee can reach the result in no other way.
        let pointer = if passing == Passing::ByReference { Some(next_restrict_parameter(emit)) } else { None };
        Results { ty, passing, pointer }
    }

    /// The caller's memory, for a result that goes there. `ret` then has no operands.
    pub fn place(&self) -> Option<Place> {
        self.pointer.map(Place::untyped)
    }

    /// The operands of `ret`, for any other result.
    pub fn operands(&self, emit: &mut Emitter<'_>, value: Rvalue) -> PieceValues {
        if let Rvalue::Void = value {
            return result_types(&self.passing).iter().map(|&ty| emit.code.undef(ty)).collect();
        }
        match &self.passing {
            &Passing::Word(word) => smallvec![pieces::widen_to_word(emit, value.scalar(), self.ty, word)],
            Passing::Pieces(pieces) => pieces::split(emit, value, self.ty, pieces),
            Passing::OnStack | Passing::ByReference => unreachable!("a result in memory has a place"),
        }
    }
}
