//! The target's intrinsics, which are declared when a program first uses them.
//!
//! A header lists no functions: `#pragma weft intrinsics "HEADER"` makes its rows of the target's table visible. Each
//! then behaves like an inline function. A call is the operation itself, the program may declare the name again or
//! define it, and its address is that of a function which the unit gets at its end.

use smallvec::SmallVec;
use weft_base::Loc;
use weft_pp::Name;
use weft_target::intrinsics::{Element, Indirection, Intrinsic, SignatureType, Visibility};

use super::state::Checker;
use crate::builtin::Builtin;
use crate::tree::{ExprId, LocalFlags, StmtKind};
use crate::types::{IntKind, Qualifiers, Type, TypeKind, Types};
use crate::unit::{Definition, Global, GlobalFlags, GlobalId, Linkage};

fn c_type(types: &mut Types, described: SignatureType) -> Type {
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

fn function_type(types: &mut Types, intrinsic: Intrinsic) -> Type {
    let result = c_type(types, intrinsic.result());
    let parameters: SmallVec<[Type; 4]> = intrinsic.parameters().iter().map(|it| c_type(types, it.ty)).collect();
    let signature = types.signature_of(&parameters, false, true);
    types.function(result, signature)
}

impl Checker<'_> {
    /// `#pragma weft intrinsics`.
    pub fn show_intrinsics(&mut self, header: &str, loc: Loc) {
        match self.options.target.intrinsics.header(header) {
            Some(header) => self.pragmas.add_intrinsic_header(header),
            None => self.error(loc, format!("there is no header of intrinsics named '{header}'")),
        }
    }

    fn visible_intrinsic(&self, name: Name) -> Option<Intrinsic> {
        let headers = self.pragmas.intrinsic_headers();
        let text = self.text(name);
        if headers.is_empty() && !text.starts_with("__builtin_") {
            return None;
        }

        let intrinsic = self.options.target.intrinsics.find(text)?;
        match intrinsic.visibility() {
            Visibility::Everywhere => Some(intrinsic),
            Visibility::Header(header) if headers.contains(&header) => Some(intrinsic),
            Visibility::Header(_) | Visibility::Internal => None,
        }
    }

    /// The function that a name without a declaration stands for, if it is that of a visible intrinsic.
    pub fn intrinsic_function(&mut self, name: Name, loc: Loc) -> Option<ExprId> {
        let intrinsic = self.visible_intrinsic(name)?;
        let id = self.scopes.linked(name).unwrap_or_else(|| {
            let ty = function_type(&mut self.unit.types, intrinsic);
            let id = self.unit.globals.push(Global::new(Some(name), ty, loc, Linkage::External));
            self.history.set_replaceable(id, true);
            self.scopes.link(name, id);
            id
        });
        Some(self.global_place(id, loc))
    }

    /// The intrinsic that a function is: it has one's name and type, and the program has not defined it.
    fn intrinsic_of(&mut self, id: GlobalId) -> Option<Intrinsic> {
        let global = &self.unit.globals[id];
        if !matches!(global.definition, Definition::None) || global.linkage != Linkage::External {
            return None;
        }
        let declared = global.ty;
        let intrinsic = self.visible_intrinsic(global.name?)?;

        let expected = function_type(&mut self.unit.types, intrinsic);
        if self.unit.types.compatible(declared, expected) { Some(intrinsic) } else { None }
    }

    /// The operation that stands for a direct call, if the callee is an intrinsic. The arguments have been converted.
    pub fn intrinsic_call(&mut self, callee: GlobalId, arguments: &[ExprId], result: Type, loc: Loc) -> Option<ExprId> {
        let intrinsic = self.intrinsic_of(callee)?;
        // Without a prototype the arguments are only promoted, so the function itself must take them.
        if !self.unit.types.signature(self.unit.globals[callee].ty)?.prototyped {
            return None;
        }

        // The call does not need the function.
        if let Some(position) = self.body.references.iter().rposition(|&global| global == callee) {
            self.body.references.swap_remove(position);
        }
        Some(self.operation(Builtin::Intrinsic(intrinsic.id), arguments, result, loc))
    }

    /// Gives a body to each intrinsic that the unit has named. Only those whose address is needed are ever lowered.
    pub fn define_intrinsics(&mut self) {
        for id in self.unit.globals.keys() {
            if self.history.is_mentioned(id)
                && let Some(intrinsic) = self.intrinsic_of(id)
            {
                self.define_intrinsic(id, intrinsic);
            }
        }
    }

    /// `static inline R name(A a, B b) { return name(a, b); }`, with the features that the intrinsic needs.
    fn define_intrinsic(&mut self, id: GlobalId, intrinsic: Intrinsic) {
        let global = &mut self.unit.globals[id];
        let loc = global.loc;
        global.linkage = Linkage::Internal;
        global.definition = Definition::Function;
        global.flags |= GlobalFlags::INLINE | GlobalFlags::ALWAYS_INLINE;
        if !intrinsic.features().is_baseline() {
            let features = self.options.target.processors.spell(intrinsic.features());
            global.details.get_or_insert_default().target = Some(features);
        }
        self.function.begin(id);
        self.body.function = id;

        let mut arguments = Vec::new();
        for parameter in intrinsic.parameters() {
            let ty = c_type(&mut self.unit.types, parameter.ty);
            let local = self.body.new_local(None, ty, loc, LocalFlags::PARAMETER | LocalFlags::MAYBE_UNUSED);
            self.body.parameters.push(local);
            arguments.push(self.body.local_value(local, loc));
        }
        let result = c_type(&mut self.unit.types, intrinsic.result());
        let value = self.operation(Builtin::Intrinsic(intrinsic.id), &arguments, result, loc);

        self.begin_body();
        if result == Type::VOID {
            self.emit(StmtKind::Expr(value), loc);
        } else {
            self.return_statement(Some(value), loc);
        }
        self.finish_function(loc);
        self.end_external_declaration();
    }
}
