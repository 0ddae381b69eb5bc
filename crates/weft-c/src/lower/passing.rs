//! Asks a calling convention how the result and the arguments of one call travel.

use smallvec::SmallVec;
use weft_ir as ir;
use weft_target::{ArgumentPlaces, Convention, ConventionId, Passing, Pieces, Situation};

use super::value::Shape;
use crate::options::Options;
use crate::types::{Signature, Type, TypeKind, Types};
use crate::unit::{Global, GlobalFlags};

/// Whether a parameter stands for an argument, or `...` does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Named,
    Unnamed,
}

/// To be asked about the result first, and then about each argument in order.
pub struct Classifier<'a> {
    types: &'a Types,
    places: ArgumentPlaces,
    /// The size of the widest vector register, where it is wider than those that every processor has.
    vector_bytes: u64,
    /// Why some value cannot be passed. The answer about it was a stand-in.
    pub refusal: Option<String>,
}

impl<'a> Classifier<'a> {
    #[inline]
    pub fn new(types: &'a Types, convention: ConventionId, vector_bytes: u64) -> Classifier<'a> {
        let places = ArgumentPlaces::new(types.target.convention(convention));
        Classifier { types, places, vector_bytes, refusal: None }
    }

    pub fn convention(&self) -> &'static Convention {
        self.places.convention
    }

    pub fn result(&mut self, ty: Type) -> Passing {
        if let Some(word) = word_type(self.types, ty) {
            return Passing::Word(word);
        }
        if self.types.kind(ty) == TypeKind::Void {
            return Passing::Pieces(Pieces::new());
        }

        let answer = (self.convention().classify_result)(&self.types.description(ty), self.vector_bytes);
        let passing = self.unless_refused(answer);
        if passing == Passing::ByReference {
            self.places.result_pointer();
        }
        passing
    }

    #[inline]
    pub fn argument(&mut self, ty: Type, naming: Naming) -> Passing {
        let Some(word) = word_type(self.types, ty) else { return self.unusual_argument(ty, naming) };
        self.places.scalar(word);
        Passing::Word(word)
    }

    fn unusual_argument(&mut self, ty: Type, naming: Naming) -> Passing {
        let description = self.types.description(passed_type(self.types, ty));
        let situation =
            Situation { places: &self.places, vector_bytes: self.vector_bytes, is_unnamed: naming == Naming::Unnamed };
        let answer = (self.convention().classify_argument)(&description, &situation);

        let passing = self.unless_refused(answer);
        if let Passing::Pieces(pieces) = &passing {
            for piece in pieces {
                self.places.scalar(piece.ty);
            }
        } else if passing == Passing::ByReference {
            self.places.scalar(ir::Type::PTR);
        }
        passing
    }

    fn unless_refused(&mut self, answer: Result<Passing, String>) -> Passing {
        answer.unwrap_or_else(|refusal| {
            self.refusal.get_or_insert(refusal);
            Passing::ByReference
        })
    }
}

/// The size of the widest vector register that a call may use, under the options of the function that makes it or
/// receives it.
pub fn vector_bytes(options: &Options, callee: Option<&Global>) -> u64 {
    // Nothing else will see a call of such a function, so its two sides may agree on memory whatever their features.
    if callee.is_some_and(|it| it.flags.contains(GlobalFlags::ALWAYS_INLINE)) {
        return 0;
    }
    (options.target.processors.vector_argument_bytes)(options.features)
}

/// The type of the [`Passing::Word`] that a value travels as, if it does.
#[inline]
pub fn word_type(types: &Types, ty: Type) -> Option<ir::Type> {
    match Shape::of(types, ty) {
        Shape::Scalar(ir::Type::I8 | ir::Type::I16) => Some(ir::Type::I32),
        Shape::Scalar(word @ (ir::Type::I32 | ir::Type::I64 | ir::Type::PTR | ir::Type::F32 | ir::Type::F64)) => {
            Some(word)
        }
        _ => None,
    }
}

/// The type that decides how an argument travels: a transparent union goes as its first member.
pub fn passed_type(types: &Types, ty: Type) -> Type {
    let first = types.record(ty).filter(|_| types.is_transparent_union(ty)).and_then(|union| union.fields().next());
    // A pointer takes the register that the union would, and another member may be no pointer.
    first.map(|field| types.fields[field].ty).filter(|&member| types.pointee(member).is_none()).unwrap_or(ty)
}

/// The alignment of an argument on the stack.
pub fn stack_align(types: &Types, ty: Type, convention: &Convention) -> u32 {
    types.natural_align(passed_type(types, ty)).max(convention.word_bytes)
}

/// The results in the IR's signature.
#[inline]
pub fn result_types(result: &Passing) -> SmallVec<[ir::Type; 4]> {
    match result {
        Passing::Word(word) => SmallVec::from_slice(&[*word]),
        Passing::Pieces(pieces) => pieces.iter().map(|piece| piece.ty).collect(),
        Passing::OnStack | Passing::ByReference => SmallVec::new(),
    }
}

/// Whether a call may hand the callee the address of memory that C does not speak of.
pub fn may_pass_addresses(types: &Types, signature: Signature) -> bool {
    let mut classifier = Classifier::new(types, signature.convention, 0);
    if classifier.result(signature.result) == Passing::ByReference {
        return true;
    }
    if !classifier.convention().passes_by_reference {
        return false;
    }
    let is_by_reference = |&ty: &Type| classifier.argument(ty, Naming::Named) == Passing::ByReference;
    signature.variadic || !signature.prototyped || types.parameters(signature).iter().any(is_by_reference)
}
