//! What the stack protector needs to know of the source: which functions ask for it, and what each slot holds.

use smallvec::{SmallVec, smallvec};
use weft_ir::{SlotKind, StackProtector};

use super::context::Lowerer;
use crate::options::Options;
use crate::types::{Type, TypeKind};
use crate::unit::GlobalFlags;

/// The default of `--param=ssp-buffer-size`.
const SHORTEST_BUFFER: u64 = 8;
/// An aggregate with more members than this, at all depths, is taken to hold a buffer.
const MOST_MEMBERS_SEARCHED: usize = 1024;

/// The protector of a function with these attributes, where the options give it `usual`.
pub(super) fn with_attributes(
    usual: Option<StackProtector>,
    attributes: GlobalFlags,
    options: &Options,
) -> Option<StackProtector> {
    let heeds_requests = usual.is_some() || options.explicit_stack_protector;
    if attributes.contains(GlobalFlags::NO_STACK_PROTECTOR) {
        None
    } else if attributes.contains(GlobalFlags::STACK_PROTECT) && heeds_requests {
        Some(StackProtector::All)
    } else {
        usual
    }
}

impl Lowerer<'_> {
    /// The kind of a slot for an object of this type. Only a protected function takes the time to find out.
    #[inline]
    pub(super) fn slot_kind(&self, ty: Type) -> SlotKind {
        if self.code.code_options.stack_protector.is_none() {
            return SlotKind::Unknown;
        }
        self.character_array_kind(ty).unwrap_or_else(|| self.aggregate_kind(ty))
    }

    /// Whether a parameter that is passed on the stack moves into a slot. One that can overflow must. The back end
    /// moves the others if there is a canary, but a debugger would not follow that.
    pub(super) fn belongs_under_canary(&self, ty: Type) -> bool {
        self.code.code_options.stack_protector.is_some()
            && (!self.options.optimize || self.slot_kind(ty) != SlotKind::Plain)
    }

    fn character_array_kind(&self, ty: Type) -> Option<SlotKind> {
        let TypeKind::Array { mut element, .. } = self.types.kind(ty) else { return None };
        while let TypeKind::Array { element: inner, .. } = self.types.kind(element) {
            element = inner;
        }
        if !matches!(self.types.kind(element), TypeKind::Int(_)) || self.size(element) != 1 {
            return None;
        }
        // A flexible array has no size.
        let is_short =
            self.types.size(ty).is_some_and(|size| size < self.options.ssp_buffer_size.unwrap_or(SHORTEST_BUFFER));
        Some(if is_short { SlotKind::ShortBuffer } else { SlotKind::Buffer })
    }

    fn aggregate_kind(&self, ty: Type) -> SlotKind {
        let mut kind = SlotKind::Plain;
        let mut pending: SmallVec<[Type; 8]> = smallvec![ty];
        let mut members = 0;
        while let Some(part) = pending.pop() {
            match self.types.kind(part) {
                TypeKind::Array { .. } if self.character_array_kind(part) == Some(SlotKind::Buffer) => {
                    return SlotKind::HoldsBuffer;
                }
                TypeKind::Array { element, .. } => {
                    kind = SlotKind::HoldsArray;
                    pending.push(element);
                }
                TypeKind::Record(record) => {
                    let fields = self.types.records[record].fields();
                    members += fields.len();
                    if members > MOST_MEMBERS_SEARCHED {
                        return SlotKind::HoldsBuffer;
                    }
                    pending.extend(fields.map(|field| self.types.fields[field].ty));
                }
                _ => {}
            }
        }
        kind
    }
}
