//! The caller's side of a call.

use smallvec::{SmallVec, smallvec};
use weft_ir::{Attributes, ByValue, Signature, Value};
use weft_pp::Warning;
use weft_target::{Convention, Passing};

use super::emitter::Emitter;
use super::pieces::{self, PieceValues};
use crate::lower::passing::{self, Classifier, Naming, Shortfall};
use crate::lower::value::{Place, Rvalue, Shape};
use crate::types::Type;
use crate::unit::{Definition, Global, Linkage};

/// A call whose arguments have been evaluated.
pub struct Call<'c> {
    pub callee: Value,
    /// The frame of a nested function.
    pub static_chain: Option<Value>,
    /// With the convention and the variadic flags. The rest is filled in as the values are taken apart.
    pub signature: Signature,
    pub result: Type,
    pub arguments: &'c [(Rvalue, Type)],
    /// How many of them are not among those that `...` stands for.
    pub named_count: usize,
    /// The callee, if it is named.
    pub global: Option<&'c Global>,
    /// Where the result should go, if the callee has no other way to reach that place.
    pub destination: Option<Place>,
}

/// Calls a function that the source need not have declared.
pub fn call_named(emit: &mut Emitter<'_>, name: &str, result: Type, arguments: &[(Rvalue, Type)]) -> Rvalue {
    let callee = emit.helper_address(name, Attributes::empty());
    let call = Call {
        callee,
        static_chain: None,
        signature: Signature::default(),
        result,
        arguments,
        named_count: arguments.len(),
        global: None,
        destination: None,
    };
    emit_call(emit, call)
}

pub fn emit_call(emit: &mut Emitter<'_>, call: Call<'_>) -> Rvalue {
    // A callee that is known to lack the registers looks for its vectors in memory, whatever its caller has.
    let callee_bytes = callee_vector_bytes(emit, &call);
    let vector_bytes = passing::vector_bytes(emit.source.options).min(callee_bytes.unwrap_or(u64::MAX));
    if let Some(callee) = call.global.filter(|_| callee_bytes.is_none()) {
        note_presumption(emit, callee, vector_bytes);
    }

    let mut signature = call.signature;
    let mut classifier = Classifier::new(emit.types, signature.convention, vector_bytes);
    let mut operands: SmallVec<[Value; 8]> = SmallVec::new();

    let result = classifier.result(call.result);
    signature.results = passing::result_types(&result);
    signature.has_result_pointer = result == Passing::ByReference;
    let mut home = None;
    if signature.has_result_pointer || emit.source.shape(call.result) == Shape::Memory {
        let place = call.destination.unwrap_or_else(|| emit.temporary(call.result));
        if signature.has_result_pointer {
            operands.push(emit.address(place));
        }
        home = Some(place);
    }

    if let Some(chain) = call.static_chain {
        signature.has_static_chain = true;
        operands.push(chain);
    }
    for (index, &(value, ty)) in call.arguments.iter().enumerate() {
        let naming = if index < call.named_count { Naming::Named } else { Naming::Unnamed };
        match classifier.argument(ty, naming) {
            Passing::Word(word) => operands.push(pieces::widen_to_word(emit, value.scalar(), ty, word)),
            Passing::Pieces(pieces) => operands.extend(pieces::split(emit, value, ty, &pieces)),
            Passing::OnStack => {
                signature.by_value.push(by_value(emit, operands.len() as u32, ty, classifier.convention()));
                let place = emit.in_memory(value, ty);
                operands.push(emit.address(place));
            }
            Passing::ByReference => {
                // The callee may change what it is given.
                let copy = emit.temporary(ty);
                emit.store(copy, ty, value);
                operands.push(emit.address(copy));
            }
        }
    }
    for &shortfall in &classifier.shortfalls {
        let may_differ = match callee_bytes {
            Some(bytes) => shortfall.bytes <= bytes,
            None => call.global.is_none_or(|global| global.linkage == Linkage::External),
        };
        if may_differ {
            warn_of_shortfall(emit, shortfall);
        }
    }

    let instruction = emit.code.call(&signature, call.callee, &operands);
    call_result(emit, instruction, &result, call.result, home)
}

/// The widest vector that the callee takes in a register, if that is known and matters.
fn callee_vector_bytes(emit: &Emitter<'_>, call: &Call<'_>) -> Option<u64> {
    let may_hold_vector = |ty: Type| passing::word_type(emit.types, ty).is_none() && ty != Type::VOID;
    let matters = may_hold_vector(call.result) || call.arguments.iter().any(|&(_, ty)| may_hold_vector(ty));
    passing::vector_bytes_of_body(call.global.filter(|_| matters)?, emit.source.unit_options)
}

/// The body may yet turn out to lack the caller's registers.
fn note_presumption(emit: &mut Emitter<'_>, callee: &Global, vector_bytes: u64) {
    let comes_later = callee.linkage != Linkage::External && !matches!(callee.definition, Definition::Function);
    if let Some(name) = callee.name.filter(|_| comes_later) {
        let presumed = emit.module.presumed_vector_bytes.entry(name).or_default();
        *presumed = vector_bytes.max(*presumed);
    }
}

/// Each kind is reported once in a unit.
pub fn warn_of_shortfall(emit: &mut Emitter<'_>, shortfall: Shortfall) {
    if !emit.module.reported_shortfalls.contains(&shortfall) {
        emit.module.reported_shortfalls.push(shortfall);
        let Shortfall { feature, role, .. } = shortfall;
        let message = format!("{feature} vector {role} without {feature} enabled changes the ABI");
        emit.warn(Warning::Psabi, message);
    }
}

pub fn by_value(emit: &mut Emitter<'_>, argument: u32, ty: Type, convention: &Convention) -> ByValue {
    let size = i32::try_from(emit.source.size(passing::passed_type(emit.types, ty))).unwrap_or_else(|_| {
        emit.error("passing an argument of 2 GB or more is not supported");
        0
    });
    ByValue { argument, size: size as u32, align: passing::stack_align(emit.types, ty, convention) }
}

/// `home` is the memory for a result that needs some.
fn call_result(emit: &mut Emitter<'_>, call: Value, result: &Passing, ty: Type, home: Option<Place>) -> Rvalue {
    let pieces = match result {
        Passing::Word(_) => return pieces::narrow_from_word(emit, call, ty).into(),
        Passing::Pieces(pieces) => pieces,
        Passing::OnStack | Passing::ByReference => {
            return emit.load(home.expect("a result in memory has a home").without_type(), ty);
        }
    };
    let values: PieceValues = match pieces[..] {
        [_] => smallvec![call],
        _ => (0..).zip(pieces).map(|(index, piece)| emit.code.project(piece.ty, call, index)).collect(),
    };
    match home {
        Some(home) => {
            pieces::join_into(emit, home, ty, pieces, &values);
            Rvalue::Memory(home)
        }
        None if pieces.is_empty() => Rvalue::Void,
        None => pieces::join(emit, ty, pieces, &values),
    }
}
