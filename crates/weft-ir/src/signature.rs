//! What a call or a function needs beyond the types of its arguments.
//!
//! The front end has already taken aggregates apart, as the calling convention says: what travels in registers is a
//! scalar argument or result, and narrow integers are widened to `i32`. The back end finds each scalar's place.

use smallvec::SmallVec;
use std::sync::LazyLock;
use weft_ops::Type;
use weft_target::{Convention, ConventionId};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub convention: ConventionId,
    /// At most as many as the convention allows.
    pub results: SmallVec<[Type; 4]>,
    /// The first argument is the address of a result in memory, and there are no other results. The convention says
    /// where it travels, and whether the callee hands it back; the IR never sees it come back.
    pub has_result_pointer: bool,
    /// The first argument, after any result pointer, is a *static chain*: the pointer by which a nested function finds
    /// the variables around it. It has a register of its own, so a trampoline can add it and leave the others in place.
    pub has_static_chain: bool,
    /// In the order of the arguments.
    pub by_value: Vec<ByValue>,
    /// Also set on a call without a prototype.
    pub variadic: bool,
    /// On a call: the variadic arguments of the enclosing inlined function follow the listed ones.
    pub forwards_pack: bool,
}

/// A pointer argument that stands for a copy, on the stack, of what it points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ByValue {
    /// Counted from 0, without the callee.
    pub argument: u32,
    pub size: u32,
    pub align: u32,
}

/// Between them, the results of nearly all calls.
const COMMON_RESULTS: [Type; 8] =
    [Type::VOID, Type::I32, Type::PTR, Type::I64, Type::I8, Type::I16, Type::F64, Type::F32];

impl Signature {
    /// The signatures that all functions share: a common result, and scalar arguments that may be variadic.
    pub(crate) fn common() -> &'static [Signature; 2 * COMMON_RESULTS.len()] {
        static COMMON: LazyLock<[Signature; 2 * COMMON_RESULTS.len()]> = LazyLock::new(|| {
            std::array::from_fn(|at| Signature {
                variadic: at % 2 == 1,
                ..Signature::returning(COMMON_RESULTS[at / 2])
            })
        });
        &COMMON
    }

    /// Its place in [`Self::common`].
    pub(crate) fn common_index(&self) -> Option<usize> {
        let result = COMMON_RESULTS.iter().position(|&ty| ty == self.result_type())?;
        Some(2 * result + usize::from(self.variadic)).filter(|&index| Self::common()[index] == *self)
    }

    /// For scalar arguments and one result, or none if it is `VOID`.
    pub fn returning(result: Type) -> Signature {
        let mut signature = Signature::default();
        if result != Type::VOID {
            signature.results.push(result);
        }
        signature
    }

    /// Whether a call with this signature puts its arguments where a function with the other looks for them.
    pub fn places_arguments_like(&self, other: &Signature) -> bool {
        self.convention == other.convention
            && self.has_result_pointer == other.has_result_pointer
            && self.has_static_chain == other.has_static_chain
    }

    /// Which argument is the static chain.
    #[inline]
    pub fn static_chain(&self) -> Option<u32> {
        if self.has_static_chain { Some(self.has_result_pointer.into()) } else { None }
    }

    /// Whether the signature makes sense for arguments of these types, under its convention.
    pub(crate) fn check(&self, convention: &Convention, arguments: &[Type]) -> Result<(), &'static str> {
        let is_argument = |&ty: &Type| ty.is_first_class() && (convention.admits_argument)(ty);
        let is_result = |&ty: &Type| ty.is_first_class() && (convention.admits_result)(ty);
        let is_copyable =
            |it: &ByValue| arguments.get(it.argument as usize) == Some(&Type::PTR) && it.align.is_power_of_two();
        let is_plain_pointer = |index: u32| {
            arguments.get(index as usize) == Some(&Type::PTR) && self.by_value.iter().all(|it| it.argument != index)
        };

        if self.results.len() > convention.most_results {
            Err("there are more results than the calling convention allows")
        } else if !arguments.iter().all(is_argument) || !self.results.iter().all(is_result) {
            Err("an argument or a result cannot have this type")
        } else if convention.passes_by_reference && !self.by_value.is_empty() {
            Err("the calling convention passes nothing by value on the stack")
        } else if !self.by_value.iter().all(is_copyable) {
            Err("an argument passed by value is not a pointer, or has an impossible alignment")
        } else if self.has_result_pointer && !(is_plain_pointer(0) && self.results.is_empty()) {
            Err("a result pointer must be a plain pointer, and the only result")
        } else if !self.static_chain().is_none_or(is_plain_pointer) {
            Err("a static chain must be a plain pointer")
        } else {
            Ok(())
        }
    }

    /// The type of a call's value.
    pub fn result_type(&self) -> Type {
        Type::of_results(&self.results)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_convention_limits_the_results() {
        let usual = weft_target::DEFAULT.convention(ConventionId::USUAL);
        let four = Signature { results: SmallVec::from_slice(&[Type::F64; 4]), ..Signature::default() };
        assert!(four.check(&Convention { most_results: 3, ..*usual }, &[]).is_err());
        assert!(four.check(&Convention { most_results: 4, ..*usual }, &[]).is_ok());
    }
}
