//! From specifiers and a declarator to a type.

use weft_base::{Loc, limits};
use weft_pp::{Name, Standard, Warning};

use super::state::Checker;
use super::syntax::{Declaration, Marks};
use crate::tree::{ExprFlags, ExprId};
use crate::types::{ArrayLength, Class, FloatKind, Qualifiers, Signature, Type, TypeKind, Types};

use crate::unit::GlobalFlags;

/// One step of a declarator.
#[derive(Clone, Copy, Debug)]
pub enum Derivation {
    Pointer {
        qualifiers: Qualifiers,
        align: Option<u32>,
    },
    /// `decorated` if the brackets hold `static` or a qualifier.
    Array {
        length: ArrayLength,
        qualifiers: Qualifiers,
        decorated: bool,
    },
    Function(Signature),
}

impl Checker<'_> {
    /// Applies `derivations`, which are listed from the name outwards, to the declaration's type.
    pub fn derive(&mut self, declaration: &mut Declaration, derivations: &[Derivation], is_parameter: bool) {
        let (name, loc) = (declaration.name, declaration.loc);
        let mut ty = declaration.ty;
        if let Some(rare) = &declaration.attributes.rare {
            let (mode, vector_size) = (rare.mode.filter(|_| derivations.is_empty()), rare.vector_size);
            ty = mode.map_or(ty, |mode| self.with_mode(ty, mode, loc));
            ty = vector_size.map_or(ty, |size| self.vector_of(ty, size, loc));
        }
        if declaration.attributes.marks.contains(Marks::MAY_ALIAS) {
            ty = self.unit.types.vary(ty, |variant| variant.may_alias = true);
        }
        for (index, &derivation) in derivations.iter().enumerate().rev() {
            ty = match derivation {
                _ if ty.is_error() => break,
                Derivation::Pointer { qualifiers, align } => {
                    let pointer = self.unit.types.pointer(ty);
                    let pointer =
                        align.map_or(pointer, |_| self.unit.types.vary(pointer, |variant| variant.align = align));
                    self.qualify(pointer, qualifiers, loc)
                }
                Derivation::Array { length, qualifiers, decorated } => {
                    if decorated && !(is_parameter && index == 0) {
                        self.error(loc, "static or type qualifiers in non-parameter array declarator");
                    }
                    declaration.array_qualifiers = qualifiers;
                    self.array_of(ty, length, name, loc)
                }
                Derivation::Function(signature) => self.function_returning(ty, signature, name, loc),
            };
        }
        if declaration.attributes.marks.contains(Marks::MS_ABI) && !ty.is_error() {
            ty = self.with_microsoft_convention(ty, derivations, loc);
        }
        declaration.ty = ty;
    }

    /// The attribute's place in the declarator is not kept, so there must be just one function that it can mean.
    fn with_microsoft_convention(&mut self, ty: Type, derivations: &[Derivation], loc: Loc) -> Type {
        let types = &mut self.unit.types;
        let functions = derivations.iter().filter(|it| matches!(it, Derivation::Function(_))).count();
        let Some(mut signature) = types.signature(types.pointee(ty).unwrap_or(ty)).filter(|_| functions < 2) else {
            return self
                .refuse_type(loc, "attribute 'ms_abi' in this declarator is not supported; use a typedef".into());
        };
        signature.microsoft = true;
        let function = types.function(signature.result, signature);
        if types.pointee(ty).is_some() { types.pointer(function).with(ty.qualifiers()) } else { function }
    }

    /// Adds qualifiers, and reports those that the type cannot have.
    pub fn qualify(&mut self, ty: Type, qualifiers: Qualifiers, loc: Loc) -> Type {
        if qualifiers.is_empty() {
            return ty;
        }
        let types = &self.unit.types;
        let class = types.class(ty);
        let points_to_object = || types.pointee(types.innermost(ty)).is_some_and(|to| types.signature(to).is_none());
        if qualifiers.contains(Qualifiers::RESTRICT) && class != Class::Error && !points_to_object() {
            self.error(loc, "invalid use of 'restrict'");
        } else if qualifiers.contains(Qualifiers::ATOMIC) && matches!(class, Class::Array | Class::Function) {
            let what = if class == Class::Array { "array" } else { "function" };
            self.error(loc, format!("'_Atomic'-qualified {what} type"));
        } else if class != Class::Function {
            return self.unit.types.qualified(ty, qualifiers);
        }
        ty
    }

    fn refuse_type(&mut self, loc: Loc, message: String) -> Type {
        self.error(loc, message);
        Type::ERROR
    }

    fn subject(&self, name: Option<Name>) -> String {
        name.map_or("type name".to_owned(), |name| self.quote(name))
    }

    pub fn array_of(&mut self, element: Type, length: ArrayLength, name: Option<Name>, loc: Loc) -> Type {
        let types = &self.unit.types;
        let problem = match (types.class(element), types.size(element), length) {
            (Class::Void, ..) => format!("declaration of {} as array of voids", self.subject(name)),
            (Class::Function, ..) => format!("declaration of {} as array of functions", self.subject(name)),
            _ if !types.is_complete(element) => {
                format!("array type has incomplete element type {}", self.show(element))
            }
            (_, Some(size), _) if !size.is_multiple_of(types.align(element).into()) => {
                "alignment of array elements is greater than element size".to_owned()
            }
            (_, Some(size), ArrayLength::Fixed(length))
                if size.saturating_mul(length).max(length) > limits::OBJECT_BYTES =>
            {
                format!("size of array {} exceeds maximum object size '{}'", self.quote(name), limits::OBJECT_BYTES)
            }
            _ => return self.unit.types.array(element, length),
        };
        self.refuse_type(loc, problem)
    }

    fn function_returning(&mut self, result: Type, signature: Signature, name: Option<Name>, loc: Loc) -> Type {
        let what = match self.unit.types.class(result) {
            Class::Array => "an array",
            Class::Function => "a function",
            _ => return self.unit.types.function(result.unqualified(), signature),
        };
        self.error(loc, format!("{} declared as function returning {what}", self.subject(name)));
        self.unit.types.function(Type::INT, signature)
    }

    /// The meaning of the expression between an array's brackets. A length that varies joins `pending_sizes`.
    pub fn array_length(&mut self, id: ExprId, name: Option<Name>) -> ArrayLength {
        let value = self.value(id);
        let loc = self.loc_of(value);
        let array = |this: &Self| name.map_or("unnamed array".to_owned(), |name| format!("array {}", this.quote(name)));
        let Some(int) = self.unit.types.integer(self.type_of(value)) else {
            if !self.type_of(value).is_error() {
                self.error(loc, format!("size of {} has non-integer type", array(self)));
            }
            return ArrayLength::Fixed(1);
        };
        let has_effects = self.flagged(value, ExprFlags::EFFECTS);
        match (!has_effects).then(|| self.evaluate_integer(value)).flatten() {
            Some(bits) if int.signed && (bits as i128) < 0 => {
                self.error(loc, format!("size of {} is negative", array(self)))
            }
            Some(bits) if bits > limits::OBJECT_BYTES.into() => {
                self.error(loc, format!("size of {} is too large", array(self)))
            }
            Some(bits) => {
                if bits == 0 {
                    self.pedantic(loc, "ISO C forbids zero-size array");
                }
                return ArrayLength::Fixed(bits as u64);
            }
            None => {
                if self.wants(Warning::Vla) && !self.context.extension {
                    self.warn(Warning::Vla, loc, format!("ISO C90 forbids variable length {}", array(self)));
                } else {
                    self.pedantic_before(Standard::C99, loc, "ISO C90 forbids variable length array");
                }
                let length = self.convert(value, Type::ULONG);
                let (assignment, local) = self.stash(length);
                self.pending_sizes.push(assignment);
                return ArrayLength::Variable(local);
            }
        }
        ArrayLength::Fixed(1)
    }

    /// Applies the attributes that a typedef or a type name puts on its type.
    pub fn attributed_type(&mut self, declaration: &Declaration) -> Type {
        let (align, transparent) =
            (declaration.attributes.align, declaration.attributes.marks.contains(Marks::TRANSPARENT_UNION));
        if declaration.ty.is_error() || declaration.name.is_none() && align.is_none() {
            return declaration.ty;
        }
        self.unit.types.vary(declaration.ty, |variant| {
            variant.typedef = declaration.name.map(|name| (name, declaration.ty)).or(variant.typedef);
            variant.align = align.or(variant.align);
            variant.transparent |= transparent;
            variant.maybe_unused |= declaration.attributes.flags.contains(GlobalFlags::UNUSED);
        })
    }

    /// The type that `mode` makes of `ty`.
    pub fn with_mode(&mut self, ty: Type, mode: Name, loc: Loc) -> Type {
        let text = self.text(mode).trim_matches('_');
        let digits =
            text.strip_prefix('V').map(|rest| rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count()));
        let (lanes, text) = digits.map_or((None, text), |(lanes, scalar)| (lanes.parse::<u64>().ok(), scalar));
        let types = &self.unit.types;
        let signed = types.integer(ty).is_some_and(|int| int.signed);
        let integer = |bytes| (Types::integer_of_size(bytes, signed).expect("a size of an integer"), Class::Integer);
        let float = |kind| (Type::float(kind), if text.ends_with('C') { Class::Complex } else { Class::Float });
        let (scalar, class) = match text {
            "QI" | "byte" => integer(1),
            "HI" => integer(2),
            "SI" => integer(4),
            "DI" | "word" | "pointer" | "unwind_word" | "libgcc_cmp_return" | "libgcc_shift_count" => integer(8),
            "TI" => integer(16),
            "SF" | "SC" => float(FloatKind::Float),
            "DF" | "DC" => float(FloatKind::Double),
            "XF" | "XC" => float(FloatKind::LongDouble),
            "TF" | "TC" => float(FloatKind::Float128),
            _ => return self.refuse_type(loc, format!("machine mode '{text}' is not supported")),
        };
        if types.class(ty) == Class::Pointer && types.size(scalar) == Some(8) || ty.is_error() {
            return ty;
        }
        if types.class(ty) != class {
            return self.refuse_type(loc, format!("mode '{text}' applied to inappropriate type"));
        }
        let moded =
            if class == Class::Complex { self.unit.types.complex(scalar) } else { scalar }.with(ty.qualifiers());
        lanes.map_or(moded, |lanes| {
            self.vector_of(moded, lanes.saturating_mul(self.unit.types.size(scalar).unwrap_or(1)), loc)
        })
    }

    fn vector_of(&mut self, element: Type, bytes: u64, loc: Loc) -> Type {
        let types = &self.unit.types;
        let size = types.size(element).filter(|_| types.class(element).is_real() && !types.is_bool(element));
        let message = match size {
            _ if element.is_error() => return element,
            None => "invalid vector type for attribute 'vector_size'".to_owned(),
            Some(_) if bytes == 0 => "zero vector size".to_owned(),
            Some(size) if !bytes.is_multiple_of(size) => {
                "vector size not an integral multiple of component size".to_owned()
            }
            Some(size) if !(bytes / size).is_power_of_two() => {
                format!("number of vector components {} not a power of two", bytes / size)
            }
            Some(_) if bytes > limits::VECTOR_BYTES => {
                format!("vector size exceeds the limit of {} bytes", limits::VECTOR_BYTES)
            }
            Some(size) => {
                let kind = TypeKind::Vector { element: types.plain(element), lanes: (bytes / size) as u32 };
                return self.unit.types.intern(kind).with(element.qualifiers());
            }
        };
        self.refuse_type(loc, message)
    }

    /// The value of an argument of `aligned` or `_Alignas`; zero if it is faulty.
    pub fn alignment(&mut self, id: ExprId) -> u32 {
        match self.small_constant(id, |_| "requested alignment is not an integer constant".to_owned()) {
            None | Some(0) => {}
            Some(align) if align < 0 || align & (align - 1) != 0 => {
                self.error(self.loc_of(id), format!("requested alignment '{align}' is not a positive power of 2"));
            }
            Some(align) if align > limits::ALIGNMENT.into() => {
                self.error(
                    self.loc_of(id),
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
        if declaration.alignas < self.unit.types.align(declaration.ty) {
            let name = self.quote(declaration.name);
            self.error(declaration.loc, format!("'_Alignas' specifiers cannot reduce alignment of {name}"));
        }
        declaration.attributes.align.max(Some(declaration.alignas))
    }
}
