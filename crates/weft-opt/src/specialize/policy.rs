//! Which functions may be copied, and for which constants.

use crate::context::Session;
use crate::copier::{Destination, Obstacle, obstacle};
use crate::limits::specialize::LARGEST_SPECIALIZED;
use crate::pass::Pass;
use crate::references::named_in_assembly;
use weft_ir::{Attributes, Function, Module, Op, Symbol, Symbols, Value};

/// An argument that a copy can be made for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constant {
    /// An integer, or a null pointer.
    Bits(u128),
    Callback(Symbol),
}

impl Constant {
    pub fn of(func: &Function, module: &Module, argument: Value) -> Option<Constant> {
        if func.op(argument) == Op::Const && func.ty(argument).is_int_or_ptr() {
            return func.as_bits(argument).map(Constant::Bits);
        }

        let (symbol, offset) = func.as_address(argument)?;
        let data = &module.symbols[symbol];
        // A direct call of these would put demands on the copy that the indirect one did not.
        let is_demanding = data.has(Attributes::RETURNS_TWICE | Attributes::ALWAYS_INLINE)
            || module.complaints.binary_search_by_key(&symbol, |complaint| complaint.function).is_ok();
        let is_callback = offset == 0 && data.has(Attributes::FUNCTION) && !is_demanding;
        if is_callback { Some(Constant::Callback(symbol)) } else { None }
    }
}

/// The functions whose calls must stay as they are: assembly may need the original, or each call is to be reported.
pub fn tied_to_their_names(module: &Module) -> impl Iterator<Item = Symbol> {
    named_in_assembly(module).into_iter().chain(module.complaints.iter().map(|complaint| complaint.function))
}

/// Whether a copy may stand in for the function, as far as that can be told without a walk over its body.
pub fn is_candidate(session: &Session, symbols: &Symbols, func: &Function) -> bool {
    let data = &symbols[func.symbol];
    let forbidding = Attributes::OPAQUE | Attributes::ALWAYS_INLINE | Attributes::RETURNS_TWICE | Attributes::LIBRARY;
    // The calls of a copy no longer show all of the arguments.
    let describes_result_by_arguments = data.size_arguments != 0 || data.computes.is_some() || data.touches.is_some();
    // Any other character may mean something to the linker, as `@` does.
    let has_plain_name = || data.name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));

    func.value_count() <= LARGEST_SPECIALIZED
        && symbols.definition_is_final(func.symbol)
        && !data.has(forbidding)
        && data.section.is_none()
        && !describes_result_by_arguments
        && !func.signature.variadic
        && func.signature.by_value.is_empty()
        && session.options.for_function(func).enables(Pass::Specialize)
        && !data.implements_block_operation()
        && has_plain_name()
}

/// What in the body stands in the way of a copy. The copy may be inlined, so it must be fit for that too.
pub fn find_obstacle(symbols: &Symbols, func: &Function) -> Option<Obstacle> {
    if !func.labels.is_empty() {
        return Some(Obstacle::LabelAddresses);
    }
    func.all_instructions().find_map(|value| obstacle(func, symbols, value, Destination::Caller))
}
