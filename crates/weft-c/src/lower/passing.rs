//! Asks a calling convention how the result and the arguments of one call travel.

use smallvec::SmallVec;
use weft_ir as ir;
use weft_target::c_type::{CType, Kind};
use weft_target::{ArgumentPlaces, Convention, ConventionId, Passing, Pieces, Situation};

use super::value::Shape;
use crate::options::Options;
use crate::types::{Signature, Type, TypeKind, Types};
use crate::unit::{Definition, Global, GlobalFlags};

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
    /// The vectors that went to memory for lack of a feature.
    pub shortfalls: Vec<Shortfall>,
}

/// A vector that code with some feature would pass differently.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shortfall {
    pub feature: &'static str,
    pub bytes: u64,
    /// "argument" or "return", as the warning has it.
    pub role: &'static str,
}

impl<'a> Classifier<'a> {
    #[inline]
    pub fn new(types: &'a Types, convention: ConventionId, vector_bytes: u64) -> Classifier<'a> {
        let places = ArgumentPlaces::new(types.target.convention(convention));
        Classifier { types, places, vector_bytes, shortfalls: Vec::new() }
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

        if self.types.has_variable_size(ty) {
            self.places.result_pointer();
            return Passing::ByReference;
        }

        let description = self.types.description(ty);
        self.note_shortfall(&description, "return");
        let passing = (self.convention().classify_result)(&description, self.vector_bytes);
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
        if self.types.has_variable_size(ty) {
            self.places.scalar(ir::Type::PTR);
            return Passing::ByReference;
        }

        let description = self.types.description(passed_type(self.types, ty));
        let situation =
            Situation { places: &self.places, vector_bytes: self.vector_bytes, is_unnamed: naming == Naming::Unnamed };
        let passing = (self.convention().classify_argument)(&description, &situation);
        if naming == Naming::Named {
            self.note_shortfall(&description, "argument");
        }

        if let Passing::Pieces(pieces) = &passing {
            for piece in pieces {
                self.places.scalar(piece.ty);
            }
        } else if passing == Passing::ByReference {
            self.places.scalar(ir::Type::PTR);
        }
        passing
    }

    fn note_shortfall(&mut self, ty: &CType, role: &'static str) {
        if matches!(ty.kind, Kind::Vector(_))
            && ty.size > self.vector_bytes
            && let Some(feature) = (self.convention().feature_for_vector)(ty)
        {
            self.shortfalls.push(Shortfall { feature, bytes: ty.size, role });
        }
    }
}

/// The size of the widest vector that a function with these options passes in a register.
pub fn vector_bytes(options: &Options) -> u64 {
    (options.target.processors.vector_argument_bytes)(options.features)
}

/// The same for a callee, if this unit has its body. Otherwise a caller must take the callee to
/// have the features that it has itself.
pub fn vector_bytes_of_body(callee: &Global, unit_options: &Options) -> Option<u64> {
    let is_defined = matches!(callee.definition, Definition::Function);
    if !is_defined && !callee.flags.contains(GlobalFlags::ALWAYS_INLINE) {
        return None;
    }

    Some(vector_bytes(&callee.options(unit_options)))
}

/// The type of the [`Passing::Word`] that a value travels as, if it does.
#[inline]
pub fn word_type(types: &Types, ty: Type) -> Option<ir::Type> {
    match Shape::of(types, ty) {
        Shape::Scalar(ir::Type::I16) if types.is_half(ty) => None,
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
        return types.parameters(signature).iter().any(|&ty| types.has_variable_size(ty));
    }
    let is_by_reference = |&ty: &Type| classifier.argument(ty, Naming::Named) == Passing::ByReference;
    signature.variadic || !signature.prototyped || types.parameters(signature).iter().any(is_by_reference)
}
