//! What a call or a function needs beyond the types of its arguments.
//!
//! The front end has already taken aggregates apart: what travels in registers is a scalar argument
//! or result, narrow integers are widened to `i32`, and a result in memory is a pointer passed first
//! and returned. Scalars take the next register of their kind, then the stack.

use smallvec::SmallVec;
use std::sync::LazyLock;
use weft_ops::Type;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// At most two.
    pub results: SmallVec<[Type; 2]>,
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
        Signature { results: (result != Type::VOID).then_some(result).into_iter().collect(), ..Signature::default() }
    }

    /// Whether the signature makes sense for arguments of these types.
    pub(crate) fn check(&self, arguments: &[Type]) -> Result<(), &'static str> {
        let passable = |ty: &Type| ty.is_first_class() && *ty != Type::I128;
        let copyable =
            |it: &ByValue| arguments.get(it.argument as usize) == Some(&Type::PTR) && it.align.is_power_of_two();
        if self.results.len() > 2 {
            Err("there are more than two results")
        } else if !self.results.iter().chain(arguments).all(passable) {
            Err("an argument or a result cannot have this type")
        } else if !self.by_value.iter().all(copyable) {
            Err("an argument passed by value is not a pointer, or has an impossible alignment")
        } else {
            Ok(())
        }
    }

    /// The type of a call's value.
    pub fn result_type(&self) -> Type {
        Type::of_results(&self.results)
    }
}
