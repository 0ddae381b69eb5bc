//! The faults with strings that the original shows by itself. The copy only confirms that their places can be reached.

use weft_ir::demand::{Demand, DemandKind};
use weft_ir::{Op, Value};
use weft_pp::Warning;

use super::lengths::constant_length;
use crate::finding::Finding;
use crate::limits;
use crate::objects::{Located, Size, introduce, locate, split};
use crate::site::{Site, call_from};
use crate::source::Source;
use crate::study::Study;

/// The bytes between two arguments of one call, if they are visibly in the same object.
pub fn distance(source: Source<'_>, one: Value, other: Value) -> Option<u64> {
    let func = source.func;
    let one = split(func, one).filter(|it| it.index.is_none())?;
    let other = split(func, other).filter(|it| it.index.is_none())?;

    let is_same = match (func.op(one.base), func.op(other.base)) {
        (Op::SlotAddress, Op::SlotAddress) => func.as_slot_address(one.base)?.0 == func.as_slot_address(other.base)?.0,
        (Op::Address, Op::Address) => func.as_address(one.base)?.0 == func.as_address(other.base)?.0,
        (Op::Load, Op::Load) => {
            let name = source.name_of(one.base).filter(|name| !name.contains("..."));
            name.is_some() && name == source.name_of(other.base) && is_undisturbed(source, one.base, other.base)
        }
        _ => false,
    };
    if is_same { u64::try_from(one.offset.abs_diff(other.offset)).ok() } else { None }
}

/// Whether nothing is written between two loads.
fn is_undisturbed(source: Source<'_>, one: Value, other: Value) -> bool {
    let func = source.func;
    let between = std::iter::successors(Some(one.min(other)), |&value| func.next(value)).take(limits::NEARBY);
    between.take_while(|&value| !func.has_effect(value)).any(|value| value == one.max(other))
}

pub fn overlap(
    study: &mut Study<'_>,
    site: &Site<'_>,
    written: Value,
    other: Value,
    count: Option<Value>,
) -> Option<Finding> {
    let function = site.function;
    let distance = distance(study.source, written, other)?;
    let (least, most) = match count {
        Some(count) => study.range(site.value(study, count), site.point()).unsigned_bounds()?,
        None => (1, u64::MAX),
    };

    let message = if distance == 0 && most > 0 {
        let name = study.source.quoted(written);
        format!("'{function}' is given the same pointer{name} twice, but one of the parameters is 'restrict'")
    } else if least > distance {
        format!("'{function}' copies {least} bytes between places that are {distance} apart; use 'memmove'")
    } else {
        return None;
    };
    Some(site.finding(Warning::Restrict, message, Vec::new()))
}

/// An array that is too small to hold the string that it is compared with.
pub struct Hopeless {
    array: Value,
    size: u64,
    length: u64,
}

pub fn hopeless_comparison(source: Source<'_>, demand: &Demand) -> Option<Hopeless> {
    let Source { func, symbols, .. } = source;
    let DemandKind::StringComparison { left, right, bound } = demand.kind else { return None };
    let (array, length) = match (constant_length(func, symbols, left), constant_length(func, symbols, right)) {
        (Some(length), None) => (right, length),
        (None, Some(length)) => (left, length),
        _ => return None,
    };
    let Located { base, size: Size::Fixed(size), offset: 0, index: None } = locate(func, symbols, array)? else {
        return None;
    };
    let bound = bound.map_or(Some(u128::MAX), |bound| func.as_bits(bound))?;
    if length < size || bound <= size.into() {
        return None;
    }

    // The order of the two may still be of use.
    let call = call_from(source, source.instruction_at(demand.spot)?)?;
    let test = func.next(call).filter(|&next| matches!(func.op(next), Op::Eq | Op::Ne))?;
    if func.operand(test, 0) == call { Some(Hopeless { array: base, size, length }) } else { None }
}

pub fn comparison(source: Source<'_>, site: &Site<'_>) -> Option<Finding> {
    let Hopeless { array, size, length } = hopeless_comparison(source, site.demand)?;
    let (object, note) = introduce(source, source.func, array);
    let function = site.function;
    let message =
        format!("'{function}' is never zero here: {object} has {size} bytes, too few for a string of length {length}");
    Some(site.finding(Warning::StringCompare, message, note.into_iter().collect()))
}

/// Whether a constant array has no zero from the pointer on.
pub fn is_unterminated(source: Source<'_>, pointer: Value) -> bool {
    let Some((symbol, offset)) = source.func.as_address(pointer) else { return false };
    let Some(data) = source.symbols.constant_data(symbol).filter(|data| data.relocations.is_empty()) else {
        return false;
    };
    let [run] = &data.runs[..] else { return false };
    let rest = usize::try_from(offset).ok().and_then(|offset| run.bytes.get(offset..));
    let is_whole = run.offset == 0 && run.bytes.len() as u64 == data.size;
    is_whole && rest.is_some_and(|rest| !rest.contains(&0))
}

pub fn unterminated(source: Source<'_>, site: &Site<'_>, pointer: Value) -> Finding {
    let (object, note) = introduce(source, source.func, pointer);
    let message = format!("'{}' reads past the end of {object}, which has no terminating null", site.function);
    site.finding(Warning::StringopOverread, message, note.into_iter().collect())
}
