//! Calls of the target's intrinsics, and the aligned loads that may be folded into them.

use weft_ir::{self as ir, Instruction, Value};
use weft_target::intrinsics::IntrinsicId;

use super::context::Lowerer;
use super::value::{Place, Rvalue, Shape};
use crate::tree::{ExprId, ExprKind};
use crate::types::Type;

impl Lowerer<'_> {
    pub(super) fn intrinsic(&mut self, id: IntrinsicId, arguments: &[Value]) -> Option<Value> {
        let target = self.options.target;
        let intrinsic = target.intrinsics.get(id);

        // As in GCC, only a call that may run needs the features.
        if self.code.is_reachable()
            && let Some(refusal) = intrinsic.refusal(target.processors, self.options.features)
        {
            self.error(refusal);
        }

        let result = self.code.use_intrinsic(intrinsic, arguments);
        if intrinsic.result().ir_type() == ir::Type::VOID { None } else { Some(result) }
    }

    /// Whether the object is `*p` or `p[i]`, of a vector type that is aligned to its size and may alias anything. The
    /// pointer must be a stored one: an address that is taken here may be that of a packed member.
    pub(super) fn is_aligned_vector(&self, object: ExprId) -> bool {
        let ty = self.body[object].ty;
        let ExprKind::Deref(mut pointer) = self.body[object].kind else { return false };
        let Shape::Scalar(vector) = self.shape(ty) else { return false };
        if !vector.is_vector() || ty.is_volatile() || !self.types.may_alias(ty) || self.types.align(ty) < vector.bytes()
        {
            return false;
        }

        loop {
            match self.body[pointer].kind {
                ExprKind::Convert(inner) | ExprKind::PointerAdd { pointer: inner, .. } => pointer = inner,
                kind => return matches!(kind, ExprKind::Load(_)),
            }
        }
    }

    pub(super) fn load_aligned(&mut self, place: Place, ty: Type) -> Rvalue {
        let (base, offset) = self.base_and_offset(place);
        let load = Instruction::aligned_load(self.scalar_type(ty)).with_offset(offset);
        self.code.emit(load, &[base]).into()
    }
}
