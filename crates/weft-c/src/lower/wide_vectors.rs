//! Refuses to pass a vector that GCC would put in a register of AVX, since the two would look in different places.

use super::context::Lowerer;
use crate::types::{Type, TypeKind};
use crate::unit::{GlobalFlags, GlobalId};

impl Lowerer<'_> {
    /// For the definition of `function`, or a call of it from the current one.
    #[inline]
    pub(super) fn check_wide_vectors(&mut self, function: Option<GlobalId>, passed: impl Iterator<Item = Type>) {
        let register_bytes = (self.options.target.processors.vector_argument_bytes)(self.options.features);
        if register_bytes <= 16 {
            return;
        }
        // No call of it is left for anything else to see.
        if function.is_some_and(|id| self.unit.globals[id].flags.contains(GlobalFlags::ALWAYS_INLINE)) {
            return;
        }
        for ty in passed {
            if let Some(size @ (32 | 64)) = self.types.size(ty)
                && self.is_one_vector(ty, size)
                && size <= register_bytes
            {
                return self.error(format!(
                    "passing or returning a vector of {size} bytes where AVX is enabled is not supported"
                ));
            }
        }
    }

    /// Whether the ABI sees a vector of this size in the type, and nothing that needs another kind of register.
    fn is_one_vector(&self, ty: Type, size: u64) -> bool {
        let mut has_whole = false;
        let mut pending = vec![ty];
        while let Some(part) = pending.pop() {
            let bytes = self.types.size(part).unwrap_or(0);
            match self.types.kind(part) {
                _ if bytes == 0 => {}
                TypeKind::Vector { .. } if bytes >= 8 => has_whole |= bytes == size,
                TypeKind::Float(kind) if self.types.format(kind).bits() != 80 => {}
                TypeKind::Complex(element) if bytes <= 8 => pending.push(element),
                TypeKind::Array { element, .. } if bytes <= 8 || self.types.size(element) == Some(bytes) => {
                    pending.push(element)
                }
                TypeKind::Record(record) => {
                    let fields = || self.types.records[record].fields().map(|field| &self.types.fields[field]);
                    if fields().any(|field| field.offset >= 8 && self.types.size(field.ty) > Some(0)) {
                        return false;
                    }
                    pending.extend(fields().filter(|field| !field.is_padding()).map(|field| field.ty));
                }
                _ => return false,
            }
        }
        has_whole
    }
}
