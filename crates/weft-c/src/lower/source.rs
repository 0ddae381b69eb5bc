//! What lowering reads and never changes, and the questions that every part asks of it.

use weft_ir as ir;
use weft_pp::{Interner, SourceMap};

use super::linking::variable_align;
use super::value::Shape;
use crate::options::Options;
use crate::tree::{Body, ExprId, ExprKind, Routine};
use crate::types::{LocalId, Qualifiers, Type, TypeKind, Types};
use crate::unit::{GlobalId, Unit};

/// One function's tree, with all that it refers to.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub unit: &'a Unit,
    pub types: &'a Types,
    pub body: &'a Body,
    /// The function of the body that is being lowered.
    pub routine: &'a Routine<'a>,
    pub names: &'a Interner,
    pub sources: &'a SourceMap,
    /// The function's own, which attributes and pragmas may have changed.
    pub options: &'a Options,
    /// Without what this function asks for itself.
    pub unit_options: &'a Options,
}

impl<'a> Source<'a> {
    #[inline]
    pub fn shape(&self, ty: Type) -> Shape {
        Shape::of(self.types, ty)
    }

    #[inline]
    pub fn scalar_type(&self, ty: Type) -> ir::Type {
        match self.shape(ty) {
            Shape::Scalar(scalar) => scalar,
            shape => panic!("{shape:?} is not a scalar"),
        }
    }

    #[inline]
    pub fn is_signed(&self, ty: Type) -> bool {
        self.types.integer(ty).is_some_and(|integer| integer.signed)
    }

    #[inline]
    pub fn is_array(&self, ty: Type) -> bool {
        matches!(self.types.kind(ty), TypeKind::Array { .. })
    }

    #[inline]
    pub fn is_vector(&self, ty: Type) -> bool {
        matches!(self.types.kind(ty), TypeKind::Vector { .. })
    }

    #[inline]
    pub fn is_volatile(&self, ty: Type) -> bool {
        self.types.object_qualifiers(ty).contains(Qualifiers::VOLATILE)
    }

    /// Zero for an incomplete type.
    #[inline]
    pub fn size(&self, ty: Type) -> u64 {
        self.types.size(ty).unwrap_or(0)
    }

    #[inline]
    pub fn has_varying_size(&self, ty: Type) -> bool {
        self.types.is_variably_modified(ty) && self.types.size(ty).is_none()
    }

    pub fn local_align(&self, local: LocalId) -> u32 {
        let variable = &self.body[local];
        variable.align.unwrap_or_else(|| variable_align(self.types, variable.ty))
    }

    #[inline]
    pub fn constant_bits(&self, id: ExprId) -> Option<u128> {
        match self.body[id].kind {
            ExprKind::Constant(bits) => Some(bits.get()),
            _ => None,
        }
    }

    /// The name of the function itself.
    pub fn own_name(&self) -> Option<&'a str> {
        let name = self.unit.globals[self.routine.function].name?;
        Some(self.names.get(name))
    }

    /// The function that a call names, through any number of `*` and `&`.
    pub fn named_callee(&self, callee: ExprId) -> Option<GlobalId> {
        self.body.named_global(callee).filter(|&global| self.unit.is_function(global))
    }

    /// Whether pointers into members are to be marked for `__builtin_object_size`.
    #[inline]
    pub fn marks_members(&self) -> bool {
        self.unit.asks_member_sizes && self.options.optimize
    }
}
