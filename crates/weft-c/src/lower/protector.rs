//! What the stack protector needs to know of the source: which functions ask for it, and what each slot holds.

use smallvec::{SmallVec, smallvec};
use weft_ir::{Function, SlotKind, StackProtector};

use super::source::Source;
use crate::options::Options;
use crate::types::{Type, TypeKind};
use crate::unit::GlobalFlags;

/// The default of `--param=ssp-buffer-size`.
const SHORTEST_BUFFER: u64 = 8;
/// An aggregate with more members than this, at all depths, is taken to hold a buffer.
const MOST_MEMBERS_SEARCHED: usize = 1024;

/// The protector of a function with these attributes.
pub fn with_attributes(attributes: GlobalFlags, options: &Options) -> Option<StackProtector> {
    let usual = options.code_options.stack_protector;
    let heeds_requests = usual.is_some() || options.explicit_stack_protector;
    if attributes.contains(GlobalFlags::NO_STACK_PROTECTOR) {
        None
    } else if attributes.contains(GlobalFlags::STACK_PROTECT) && heeds_requests {
        Some(StackProtector::All)
    } else {
        usual
    }
}

/// The kind of a slot for an object of this type. Only a protected function takes the time to find out.
#[inline]
pub fn slot_kind(source: &Source<'_>, func: &Function, ty: Type) -> SlotKind {
    if func.code_options.stack_protector.is_none() {
        return SlotKind::Unknown;
    }
    character_array_kind(source, ty).unwrap_or_else(|| aggregate_kind(source, ty))
}

/// Whether a parameter that is passed on the stack moves into a slot. One that can overflow must. The back end moves
/// the others if there is a canary, but a debugger would not follow that.
pub fn belongs_under_canary(source: &Source<'_>, func: &Function, ty: Type) -> bool {
    if func.code_options.stack_protector.is_none() {
        return false;
    }
    !source.options.optimize || slot_kind(source, func, ty) != SlotKind::Plain
}

fn character_array_kind(source: &Source<'_>, ty: Type) -> Option<SlotKind> {
    let types = source.types;
    let TypeKind::Array { mut element, .. } = types.kind(ty) else { return None };
    while let TypeKind::Array { element: inner, .. } = types.kind(element) {
        element = inner;
    }
    if !matches!(types.kind(element), TypeKind::Int(_)) || source.size(element) != 1 {
        return None;
    }

    // A flexible array has no size.
    let shortest = source.options.ssp_buffer_size.unwrap_or(SHORTEST_BUFFER);
    let is_short = types.size(ty).is_some_and(|size| size < shortest);
    Some(if is_short { SlotKind::ShortBuffer } else { SlotKind::Buffer })
}

fn aggregate_kind(source: &Source<'_>, ty: Type) -> SlotKind {
    let types = source.types;
    let mut kind = SlotKind::Plain;
    let mut pending: SmallVec<[Type; 8]> = smallvec![ty];
    let mut members = 0;
    while let Some(part) = pending.pop() {
        match types.kind(part) {
            TypeKind::Array { .. } if character_array_kind(source, part) == Some(SlotKind::Buffer) => {
                return SlotKind::HoldsBuffer;
            }
            TypeKind::Array { element, .. } => {
                kind = SlotKind::HoldsArray;
                pending.push(element);
            }
            TypeKind::Record(record) => {
                let fields = types.records[record].fields();
                members += fields.len();
                if members > MOST_MEMBERS_SEARCHED {
                    return SlotKind::HoldsBuffer;
                }
                pending.extend(fields.map(|field| types.fields[field].ty));
            }
            _ => {}
        }
    }
    kind
}
