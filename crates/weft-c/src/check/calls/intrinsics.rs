//! The target's intrinsics, which are declared when a program first uses them.
//!
//! A header lists no functions: `#pragma weft intrinsics "HEADER"` makes its rows of the target's table visible. Each
//! then behaves like an inline function. A call is the operation itself, the program may declare the name again or
//! define it, and its address is that of a function which the unit gets at its end.

use smallvec::SmallVec;
use weft_base::Loc;
use weft_pp::Name;
use weft_target::intrinsics::{Element, Indirection, Intrinsic, SignatureType, Visibility};

use super::layer::Calls;
use crate::builtin::Builtin;
use crate::tree::ExprId;
use crate::types::{IntKind, Qualifiers, Type, TypeKind, Types};
use crate::unit::{Definition, GlobalId, Linkage};

/// The C type of an intrinsic's parameter or result.
pub fn intrinsic_type(types: &mut Types, described: SignatureType) -> Type {
    let element = match described.element {
        Element::Void => Type::VOID,
        Element::Char => Type::CHAR,
        Element::UChar => Type::UCHAR,
        Element::Short => Type::int(IntKind::Short),
        Element::UShort => Type::USHORT,
        Element::Int => Type::INT,
        Element::UInt => Type::UINT,
        Element::LongLong => Type::int(IntKind::LongLong),
        Element::ULongLong => Type::int(IntKind::ULongLong),
        Element::Float => Type::FLOAT,
        Element::Double => Type::DOUBLE,
    };

    let value = match described.lanes {
        Some(lanes) => {
            let vector = types.intern(TypeKind::Vector { element, lanes: lanes.into() });
            types.aliasing(vector)
        }
        None => element,
    };

    match described.indirection {
        Indirection::None => value,
        Indirection::Pointer => types.pointer(value),
        Indirection::ConstPointer => types.pointer(value.with(Qualifiers::CONST)),
    }
}

pub fn intrinsic_function_type(types: &mut Types, intrinsic: Intrinsic) -> Type {
    let result = intrinsic_type(types, intrinsic.result());
    let parameters: SmallVec<[Type; 4]> =
        intrinsic.parameters().iter().map(|it| intrinsic_type(types, it.ty)).collect();
    let signature = types.signature_of(&parameters, false, true);
    types.function(result, signature)
}

impl Calls<'_, '_> {
    pub fn visible_intrinsic(&self, name: Name) -> Option<Intrinsic> {
        let headers = self.pragmas.intrinsic_headers();
        let text = self.core.text(name);
        if headers.is_empty() && !text.starts_with("__builtin_") {
            return None;
        }

        let intrinsic = self.core.options.target.intrinsics.find(text)?;
        match intrinsic.visibility() {
            Visibility::Everywhere => Some(intrinsic),
            Visibility::Header(header) if headers.contains(&header) => Some(intrinsic),
            Visibility::Header(_) | Visibility::Internal => None,
        }
    }

    /// The intrinsic that a function is: it has one's name and type, and the program has not defined it.
    pub fn intrinsic_of(&mut self, id: GlobalId) -> Option<Intrinsic> {
        let global = &self.core.unit.globals[id];
        if !matches!(global.definition, Definition::None) || global.linkage != Linkage::External {
            return None;
        }
        let declared = global.ty;
        let intrinsic = self.visible_intrinsic(global.name?)?;

        let expected = intrinsic_function_type(&mut self.core.unit.types, intrinsic);
        if self.core.unit.types.compatible(declared, expected) { Some(intrinsic) } else { None }
    }

    /// The operation that stands for a direct call, if the callee is an intrinsic. The arguments have been converted.
    pub fn intrinsic_call(&mut self, callee: GlobalId, arguments: &[ExprId], result: Type, loc: Loc) -> Option<ExprId> {
        let intrinsic = self.intrinsic_of(callee)?;
        // Without a prototype the arguments are only promoted, so the function itself must take them.
        if !self.core.unit.types.signature(self.core.unit.globals[callee].ty)?.prototyped {
            return None;
        }

        // The call does not need the function.
        if let Some(position) = self.core.body.references.iter().rposition(|&global| global == callee) {
            self.core.body.references.swap_remove(position);
        }
        Some(self.core.body.operation(Builtin::Intrinsic(intrinsic.id), arguments, result, loc))
    }
}
