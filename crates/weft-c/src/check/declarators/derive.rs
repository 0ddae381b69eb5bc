//! From specifiers and a declarator to a type.

use weft_base::{Loc, limits};
use weft_ir::Sanitizers;
use weft_pp::{Name, Standard, Warning};

use super::layer::Declarators;
use crate::builtin::Builtin;
use crate::check::core::Core;
use crate::check::syntax::{Declaration, Marks, SpecifierFlags};
use crate::tree::{ExprFlags, ExprId};
use crate::types::{ArrayLength, Class, Qualifiers, Signature, Type};
use crate::unit::GlobalFlags;

/// One step of a declarator.
#[derive(Clone, Copy, Debug)]
pub enum Derivation {
    Pointer(Qualifiers),
    /// With the qualifiers and the `static` that the brackets hold.
    Array {
        length: ArrayLength,
        qualifiers: Qualifiers,
        is_static: bool,
    },
    Function(Signature),
}

/// What a declarator is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Declares {
    /// Also a function.
    Object,
    Member,
    Parameter,
    /// A typedef or a type name.
    Type,
}

impl Declarators<'_, '_> {
    /// Applies `derivations`, which are listed from the name outwards, to the declaration's type.
    pub fn derive(&mut self, declaration: &mut Declaration, derivations: &[Derivation], declares: Declares) {
        let name = declaration.name;
        let loc = declaration.loc;
        if declaration.attributes.marks.contains(Marks::MAY_ALIAS) {
            // Whoever writes `*(int __attribute__((may_alias)) *)p` means the `int`.
            declaration.ty = self.core.unit.types.aliasing(declaration.ty);
        }

        let mut deferred = None;
        for (index, &derivation) in derivations.iter().enumerate().rev() {
            if !declaration.embedded.is_empty() {
                self.place_attributes(declaration, &derivations[..=index], &mut deferred);
            }
            let ty = declaration.ty;
            declaration.ty = match derivation {
                _ if ty.is_error() => break,
                Derivation::Pointer(qualifiers) => {
                    let pointer = self.core.unit.types.pointer(ty);
                    self.qualify(pointer, qualifiers, loc)
                }
                Derivation::Array { length, qualifiers, is_static } => {
                    let is_decorated = is_static || !qualifiers.is_empty();
                    if is_decorated && !(declares == Declares::Parameter && index == 0) {
                        self.core.error(loc, "static or type qualifiers in non-parameter array declarator");
                    }
                    declaration.array_qualifiers = qualifiers;
                    declaration.flags.set(SpecifierFlags::STATIC_BOUND, is_static);
                    self.array_of(ty, length, name, loc)
                }
                Derivation::Function(signature) => {
                    if !(ty.qualifiers() - Qualifiers::ATOMIC).is_empty() {
                        let message = "type qualifiers ignored on function return type";
                        let is_in_specifiers = index + 1 == derivations.len();
                        self.core.warn(
                            Warning::IgnoredQualifiers,
                            if is_in_specifiers { declaration.start } else { loc },
                            message,
                        );
                    }
                    self.function_returning(ty, signature, name, loc)
                }
            };
        }

        if !declaration.embedded.is_empty() {
            if declares != Declares::Type && self.core.unit.types.class(declaration.ty) == Class::Array {
                declaration.drop_repeated_alignments();
            }
            self.place_attributes(declaration, &[], &mut deferred);
        }

        if let Some(deferred) = deferred {
            declaration.attributes.merge(deferred);
        }
        let attributes = &declaration.attributes;
        if attributes.rare.is_some()
            || attributes.convention.is_some()
            || attributes.format.is_some()
            || !attributes.marks.is_empty()
            || attributes.flags.contains(GlobalFlags::NORETURN)
        {
            self.attribute_declared_type(declaration, declares);
        }
        if self.core.options.sanitization.has(Sanitizers::NONNULL_ATTRIBUTE) {
            self.share_non_null(declaration);
        }
        if self.core.unit.types.depth(declaration.ty) as usize > limits::type_depth() {
            let message = format!("nesting of types exceeds the limit of {} levels", limits::type_depth());
            declaration.ty = self.refuse_type(loc, message);
        }
    }

    /// Adds qualifiers, and reports those that the type cannot have.
    pub fn qualify(&mut self, ty: Type, qualifiers: Qualifiers, loc: Loc) -> Type {
        if qualifiers.is_empty() {
            return ty;
        }
        let types = &self.core.unit.types;
        let class = types.class(ty);
        let points_to_object = || types.pointee(types.innermost(ty)).is_some_and(|to| types.signature(to).is_none());
        if qualifiers.contains(Qualifiers::RESTRICT) && class != Class::Error && !points_to_object() {
            self.core.error(loc, "invalid use of 'restrict'");
        } else if qualifiers.contains(Qualifiers::ATOMIC) && matches!(class, Class::Array | Class::Function) {
            let what = if class == Class::Array { "array" } else { "function" };
            self.core.error(loc, format!("'_Atomic'-qualified {what} type"));
        } else if (qualifiers | types.address_space(ty)).contains(Qualifiers::SEGMENTS) {
            self.core.error(loc, "incompatible address space qualifiers '__seg_fs' and '__seg_gs'");
        } else if qualifiers.intersects(Qualifiers::SEGMENTS) && class == Class::Function {
            self.core.error(loc, "function type qualified by an address space");
        } else if class != Class::Function {
            return self.core.unit.types.qualified(ty, qualifiers);
        }
        ty
    }

    pub fn refuse_type(&mut self, loc: Loc, message: String) -> Type {
        self.core.error(loc, message);
        Type::ERROR
    }

    fn subject(&self, name: Option<Name>) -> String {
        name.map_or("type name".to_owned(), |name| self.core.quote(name))
    }

    pub fn array_of(&mut self, element: Type, length: ArrayLength, name: Option<Name>, loc: Loc) -> Type {
        let types = &self.core.unit.types;
        let problem = match (types.class(element), types.size(element), length) {
            (Class::Void, ..) => format!("declaration of {} as array of voids", self.subject(name)),
            (Class::Function, ..) => format!("declaration of {} as array of functions", self.subject(name)),
            _ if !types.is_complete(element) => {
                format!("array type has incomplete element type {}", self.core.show(element))
            }
            (_, Some(size @ 1..), _) if size < types.align(element).into() => {
                "alignment of array elements is greater than element size".to_owned()
            }
            (_, Some(size), _) if !size.is_multiple_of(types.align(element).into()) => {
                "size of array element is not a multiple of its alignment".to_owned()
            }
            (_, Some(size), ArrayLength::Fixed(length))
                if size.saturating_mul(length).max(length) > limits::OBJECT_BYTES =>
            {
                format!(
                    "size of array {} exceeds maximum object size '{}'",
                    self.core.quote(name),
                    limits::OBJECT_BYTES
                )
            }
            _ => return self.core.unit.types.array(element, length),
        };
        self.refuse_type(loc, problem)
    }

    fn function_returning(&mut self, result: Type, signature: Signature, name: Option<Name>, loc: Loc) -> Type {
        let what = match self.core.unit.types.class(result) {
            Class::Array => "an array",
            Class::Function => "a function",
            _ => return self.core.unit.types.function(result.unqualified(), signature),
        };
        self.core.error(loc, format!("{} declared as function returning {what}", self.subject(name)));
        self.core.unit.types.function(Type::INT, signature)
    }

    /// The meaning of the expression between an array's brackets. A length that varies joins the pending sizes.
    pub fn array_length(&mut self, id: ExprId, declaration: &Declaration) -> ArrayLength {
        let name = declaration.name;
        let value = self.expressions().value(id);
        let loc = self.core.body.loc_of(value);
        let array = |core: &Core| name.map_or("unnamed array".to_owned(), |name| format!("array {}", core.quote(name)));
        let Some(int) = self.core.unit.types.integer(self.core.body.type_of(value)) else {
            if !self.core.body.type_of(value).is_error() {
                self.core.error(loc, format!("size of {} has non-integer type", array(self.core)));
            }
            return ArrayLength::Fixed(1);
        };

        let has_effects = self.core.body.flagged(value, ExprFlags::EFFECTS);
        let constant = if has_effects { None } else { self.core.constants().integer(value) };
        match constant {
            Some(bits) if int.signed && (bits as i128) < 0 => {
                self.core.error(loc, format!("size of {} is negative", array(self.core)))
            }
            Some(bits) if bits > limits::OBJECT_BYTES.into() => {
                self.core.error(loc, format!("size of {} is too large", array(self.core)))
            }
            Some(bits) => {
                if bits == 0 {
                    self.core.pedantic(loc, "ISO C forbids zero-size array");
                }
                return ArrayLength::Fixed(bits as u64);
            }
            None => {
                if self.core.wants(Warning::Vla) && !self.core.context.extension {
                    self.core.warn(Warning::Vla, loc, format!("ISO C90 forbids variable length {}", array(self.core)));
                } else {
                    self.core.pedantic_before(Standard::C99, loc, "ISO C90 forbids variable length array");
                }
                let mut length = value;
                if self.core.sanitizes(Sanitizers::VLA_BOUND) {
                    let reported_at = if name.is_some() { declaration.loc } else { loc };
                    if int.is_wide() {
                        length = self.expressions().convert(length, if int.signed { Type::LONG } else { Type::ULONG });
                    }
                    let ty = self.core.body.type_of(length);
                    length = self.core.body.function_of(Builtin::ArrayLength, &[length], ty, reported_at);
                }
                let length = self.expressions().convert(length, Type::ULONG);
                let (assignment, local) = self.core.body.stash(length);
                self.core.function.sizes.push(assignment);
                return ArrayLength::Variable(local);
            }
        }
        ArrayLength::Fixed(1)
    }

    /// The value of an argument of `aligned` or `_Alignas`; zero if it is faulty.
    pub fn alignment(&mut self, id: ExprId) -> u32 {
        match self.expressions().small_constant(id, |_| "requested alignment is not an integer constant".to_owned()) {
            None | Some(0) => {}
            Some(align) if align < 0 || align & (align - 1) != 0 => {
                self.core.error(
                    self.core.body.loc_of(id),
                    format!("requested alignment '{align}' is not a positive power of 2"),
                );
            }
            Some(align) if align > limits::ALIGNMENT.into() => {
                self.core.error(
                    self.core.body.loc_of(id),
                    format!("requested alignment '{align}' exceeds maximum {}", limits::ALIGNMENT),
                );
            }
            Some(align) => return align as u32,
        }
        0
    }

    /// The alignment that a declaration asks for by attribute and by `_Alignas`.
    pub fn declared_alignment(&mut self, declaration: &Declaration) -> Option<u32> {
        if declaration.alignas == 0 {
            return declaration.attributes.align;
        }
        if declaration.alignas < self.core.unit.types.align(declaration.ty) {
            let name = self.core.quote(declaration.name);
            self.core.error(declaration.loc, format!("'_Alignas' specifiers cannot reduce alignment of {name}"));
        }
        declaration.attributes.align.max(Some(declaration.alignas))
    }
}
