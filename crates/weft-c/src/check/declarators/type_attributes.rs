//! Where an attribute lands, and what it makes of a type.
//!
//! An attribute among the specifiers, or after the whole declarator, belongs to the declaration. One inside the
//! declarator belongs to the type that has been derived up to its place. If it cannot apply to that type, GCC defers
//! it, unless a pointer is derived next:
//!
//! ```c
//! void *__attribute__((malloc)) make(void);              // deferred to `make`
//! void (__attribute__((noreturn)) *handler(void))(int);  // dropped: it says nothing about `handler`
//! ```

use rustc_hash::FxHashSet;
use weft_base::{Loc, limits};
use weft_ir::Sanitizers;
use weft_pp::{Name, Warning};
use weft_target::ConventionId;

use super::derive::{Declares, Derivation};
use super::layer::Declarators;
use crate::check::syntax::{Attributes, Declaration, EmbeddedAttributes, Marks, TypeChange};
use crate::types::{Class, FloatKind, Signature, Type, TypeKind};
use crate::unit::GlobalFlags;

/// The flags that GCC keeps on a function's type. It keeps the others on the declaration.
const FUNCTION_TYPE_FLAGS: GlobalFlags =
    GlobalFlags::RETURNS_NONNULL.union(GlobalFlags::WARN_UNUSED_RESULT).union(GlobalFlags::REALIGNS_STACK);

impl Attributes {
    /// Takes out those that describe a function's type.
    fn take_for_function_type(&mut self) -> Attributes {
        let mut taken = Attributes {
            flags: self.flags & FUNCTION_TYPE_FLAGS,
            convention: self.convention.take(),
            format: self.format.take(),
            contract: self.contract.take(),
            ..Attributes::default()
        };

        self.flags -= FUNCTION_TYPE_FLAGS;
        if let Some(arguments) = self.rare.as_mut().and_then(|rare| rare.details.alloc_size.take()) {
            taken.rare().details.alloc_size = Some(arguments);
        }
        if let Some(rare) = self.rare.as_mut().filter(|rare| !rare.details.accesses.is_empty()) {
            taken.rare().details.accesses = std::mem::take(&mut rare.details.accesses);
        }
        taken
    }
}

impl Declaration {
    /// On the array type of an object or a member, GCC ignores an alignment that the declarator has given it before.
    pub fn drop_repeated_alignments(&mut self) {
        let mut seen = FxHashSet::default();
        for rare in self.embedded.iter_mut().rev().filter_map(|embedded| embedded.attributes.rare.as_mut()) {
            rare.type_changes.retain(|&change| match change {
                TypeChange::Aligned(align) => seen.insert(align),
                _ => true,
            });
        }
    }
}

impl Declarators<'_, '_> {
    /// Applies the attributes that stand just outside the derivations that are `left`. What the type so far cannot
    /// take joins `deferred`, which is tried again with the next attributes, and at last goes to the declaration.
    pub fn place_attributes(
        &mut self,
        declaration: &mut Declaration,
        left: &[Derivation],
        deferred: &mut Option<Attributes>,
    ) {
        while let Some(embedded) = declaration.embedded.pop_if(|embedded| embedded.position >= left.len()) {
            let EmbeddedAttributes { mut attributes, is_standard, .. } = embedded;
            let loc = declaration.loc;
            let next = left.last();
            declaration.ty = self.consume_type_attributes(declaration.ty, &mut attributes, loc);
            if !is_standard && let Some(earlier) = deferred.take() {
                attributes.merge(earlier);
            }
            // This one only silences warnings, so it may as well cover the whole declaration.
            declaration.attributes.flags |= attributes.flags & GlobalFlags::UNUSED;
            attributes.flags -= GlobalFlags::UNUSED;

            let mut for_function = attributes.take_for_function_type();
            if self.function_in(declaration.ty).is_some() {
                if let Some(convention) = for_function.convention.take() {
                    declaration.ty = self.with_convention(declaration.ty, convention, loc);
                }
                declaration.ty = self.with_non_null(declaration.ty, &for_function);
                // The others are promises and checks, which only the declaration of a function has room for.
                if next.is_none() {
                    declaration.attributes.merge(for_function);
                }
            } else if !is_standard && matches!(next, Some(Derivation::Function(_))) {
                deferred.get_or_insert_default().merge(for_function);
            } else if let Some(convention) = for_function.convention {
                self.warn_misplaced_convention(convention, loc);
            }

            if is_standard || matches!(next, Some(Derivation::Pointer(_))) {
                self.drop_declaration_attributes(&attributes, loc);
            } else {
                deferred.get_or_insert_default().merge(attributes);
            }
        }
    }

    /// The type that specifiers make with the `[[...]]` after them.
    pub fn with_standard_attributes(&mut self, ty: Type, attributes: Attributes, loc: Loc) -> Type {
        let mut declaration = Declaration::new(ty, loc);
        declaration.embedded.push(EmbeddedAttributes { attributes, position: 0, is_standard: true });
        self.place_attributes(&mut declaration, &[], &mut None);
        declaration.ty
    }

    /// Applies, and takes out, the attributes that any type can take or that GCC ignores on one.
    fn consume_type_attributes(&mut self, ty: Type, attributes: &mut Attributes, loc: Loc) -> Type {
        self.drop_alignment_of_packed_enum(ty, attributes, loc);
        let ty = self.changed_type(ty, attributes, Declares::Type, loc);
        if attributes.marks.contains(Marks::PACKED) {
            self.core.warn(
                Warning::Attributes,
                loc,
                format!("'packed' attribute ignored for type {}", self.core.show(ty)),
            );
        }
        if attributes.visibility.take().is_some() {
            self.core.warn(Warning::Attributes, loc, "'visibility' attribute ignored on a type");
        }

        attributes.marks -= Marks::OF_RECORDS;
        attributes.marks -= Marks::PACKED | Marks::MAY_ALIAS | Marks::TRANSPARENT_UNION | Marks::DEPRECATED;
        attributes.align = None;
        if let Some(rare) = &mut attributes.rare {
            rare.type_changes.clear();
        }
        ty
    }

    /// GCC takes `aligned` to conflict with an enumeration's `packed`, until an attribute makes another type of it.
    fn drop_alignment_of_packed_enum(&mut self, ty: Type, attributes: &mut Attributes, loc: Loc) {
        if !matches!(self.core.unit.types.kind(ty), TypeKind::Enum(id) if self.core.unit.types.enums[id].packed) {
            return;
        }
        let is_alignment = |change: &&TypeChange| matches!(change, TypeChange::Aligned(_));
        let count = attributes.type_changes().iter().take_while(is_alignment).count();
        if count > 0 {
            attributes.rare().type_changes.drain(..count);
            let message = "ignoring attribute 'aligned' because it conflicts with attribute 'packed'";
            self.core.warn(Warning::Attributes, loc, message);
        }
    }

    fn drop_declaration_attributes(&mut self, attributes: &Attributes, loc: Loc) {
        let names_something = attributes.rare.as_ref().is_some_and(|rare| {
            rare.alias.is_some() || rare.resolver.is_some() || rare.cleanup.is_some() || rare.details.section.is_some()
        });
        if names_something || !attributes.flags.is_empty() {
            self.core.warn(
                Warning::Attributes,
                loc,
                "an attribute for declarations does not apply to types; it is ignored",
            );
        }
    }

    /// Applies the attributes of a whole declaration to its type.
    pub fn attribute_declared_type(&mut self, declaration: &mut Declaration, declares: Declares) {
        if declares == Declares::Type && declaration.name.is_none() {
            self.drop_alignment_of_packed_enum(declaration.ty, &mut declaration.attributes, declaration.loc);
        }
        if matches!(declares, Declares::Object | Declares::Parameter)
            && declaration.attributes.expected_alignment().is_some()
        {
            let message =
                format!("'warn_if_not_aligned' may not be specified for {}", self.core.quote(declaration.name));
            self.core.error(declaration.loc, message);
        }
        declaration.ty = self.changed_type(declaration.ty, &declaration.attributes, declares, declaration.loc);
        let types = &mut self.core.unit.types;
        if declaration.attributes.flags.contains(GlobalFlags::NORETURN)
            && types.pointee(declaration.ty).is_some_and(|pointee| types.signature(pointee).is_some())
        {
            declaration.ty = types.vary(declaration.ty, |variant| variant.no_return = true);
        }

        // A function keeps its own format. Only a pointer or a typedef needs its type to carry one.
        let function = if declares == Declares::Type {
            types.pointee(declaration.ty).or(Some(declaration.ty))
        } else {
            types.pointee(declaration.ty)
        };
        if let Some(format) = declaration.attributes.format
            && function.is_some_and(|function| types.signature(function).is_some())
        {
            declaration.ty = types.vary(declaration.ty, |variant| variant.format = Some(format));
        }
        if declaration.attributes.marks.contains(Marks::NON_STRING) {
            self.core.unit.non_strings.insert(declaration.loc);
        }

        if let Some(convention) = declaration.attributes.convention
            && !declaration.ty.is_error()
        {
            declaration.ty = self.with_convention(declaration.ty, convention, declaration.loc);
        }
    }

    fn changed_type(&mut self, mut ty: Type, attributes: &Attributes, declares: Declares, loc: Loc) -> Type {
        let may_alias = attributes.marks.contains(Marks::MAY_ALIAS) || self.core.unit.types.variant(ty).may_alias;
        for &change in attributes.type_changes() {
            ty = match change {
                _ if ty.is_error() => break,
                TypeChange::Aligned(align) if declares == Declares::Type => {
                    self.core.unit.types.aligned(ty, Some(align))
                }
                TypeChange::ExpectedAlignment(align) if declares == Declares::Type => {
                    self.core.unit.types.vary(ty, |variant| variant.expected_align = Some(align))
                }
                TypeChange::Aligned(_) | TypeChange::ExpectedAlignment(_) => ty,
                TypeChange::Mode(mode) => self.with_mode(ty, mode, loc),
                TypeChange::VectorSize(bytes) => self.with_vector_size(ty, bytes, loc),
            };
        }

        if declares != Declares::Type || self.core.unit.types.record(ty).is_none() {
            self.ignore_attributes_of_records(attributes.marks, loc);
        } else if attributes.marks.intersects(Marks::STORAGE_ORDER) {
            ty = self.core.unit.types.record_in_order(ty, attributes.marks.contains(Marks::BIG_ENDIAN));
        }
        if may_alias {
            ty = self.core.unit.types.aliasing(ty);
        }
        if attributes.marks.contains(Marks::TRANSPARENT_UNION)
            && declares == Declares::Type
            && !ty.is_error()
            && self.check_transparency(ty, loc)
        {
            ty = self.core.unit.types.vary(ty, |variant| variant.transparent = true);
        }
        ty
    }

    /// For the attributes of something that is no structure or union.
    pub fn ignore_attributes_of_records(&mut self, marks: Marks, loc: Loc) {
        let names = [
            (Marks::MS_STRUCT, "ms_struct"),
            (Marks::GCC_STRUCT, "gcc_struct"),
            (Marks::STORAGE_ORDER, "scalar_storage_order"),
        ];
        for (mark, name) in names {
            if marks.intersects(mark) {
                self.core.warn(Warning::Attributes, loc, format!("'{name}' attribute ignored"));
            }
        }
    }

    /// Whether the type can take `transparent_union`. Warns if not.
    pub fn check_transparency(&mut self, ty: Type, loc: Loc) -> bool {
        let is_possible = self.core.unit.types.can_be_transparent(ty);
        if !is_possible {
            let message =
                format!("'transparent_union' attribute ignored: {} cannot be made transparent", self.core.show(ty));
            self.core.warn(Warning::Attributes, loc, message);
        }
        is_possible
    }

    /// The type that a typedef gives its name to.
    pub fn typedef_type(&mut self, declaration: &Declaration, name: Name) -> Type {
        if declaration.ty.is_error() {
            return declaration.ty;
        }
        self.core.unit.types.vary(declaration.ty, |variant| {
            variant.typedef = Some((name, declaration.ty));
            variant.maybe_unused |= declaration.attributes.flags.contains(GlobalFlags::UNUSED);
        })
    }

    /// A repeated typedef keeps the attributes that it had, and its alignment can only grow.
    pub fn merge_typedefs(&mut self, old: Type, new: Type) -> Type {
        let types = &mut self.core.unit.types;
        let align = if types.has_explicit_alignment(new) {
            Some(types.align(old).max(types.align(new)))
        } else {
            types.variant(old).align
        };
        let composite = types.composite(old, new);
        let merged = types.aligned(composite, align);
        if types.variant(new).transparent { types.vary(merged, |variant| variant.transparent = true) } else { merged }
    }

    /// The function that a type is, or points to.
    fn function_in(&self, ty: Type) -> Option<Signature> {
        let types = &self.core.unit.types;
        types.signature(types.pointee(ty).unwrap_or(ty))
    }

    /// Gives a declaration's `nonnull` to its type, and that of a function's type to the declaration, where it outlasts
    /// a redeclaration.
    pub fn share_non_null(&mut self, declaration: &mut Declaration) {
        declaration.ty = self.with_non_null(declaration.ty, &declaration.attributes);
        let types = &self.core.unit.types;
        let parameters = types.variant(declaration.ty).non_null;
        if parameters != 0 && types.signature(declaration.ty).is_some() {
            declaration.attributes.contract().non_null |= parameters;
        }
    }

    /// Lets the type carry a `nonnull`, so that calls through pointers are checked too.
    fn with_non_null(&mut self, ty: Type, attributes: &Attributes) -> Type {
        let parameters = attributes.contract.as_ref().map_or(0, |contract| contract.non_null);
        let is_checked = self.core.options.sanitization.has(Sanitizers::NONNULL_ATTRIBUTE);
        if parameters == 0 || !is_checked || self.function_in(ty).is_none() {
            return ty;
        }
        self.core.unit.types.vary(ty, |variant| variant.non_null |= parameters)
    }

    fn with_convention(&mut self, ty: Type, convention: ConventionId, loc: Loc) -> Type {
        let Some(mut signature) = self.function_in(ty) else {
            self.warn_misplaced_convention(convention, loc);
            return ty;
        };
        if signature.convention == convention {
            return ty;
        }
        if signature.convention != ConventionId::USUAL {
            self.refuse_two_conventions(signature.convention, convention, loc);
        }

        signature.convention = convention;
        let types = &mut self.core.unit.types;
        let function = types.function(signature.result, signature);
        if types.pointee(ty).is_some() { types.pointer(function).with(ty.qualifiers()) } else { function }
    }

    pub fn refuse_two_conventions(&mut self, first: ConventionId, second: ConventionId, loc: Loc) {
        let [first, second] = [first, second].map(|id| self.core.unit.types.target.convention(id).name);
        self.core.error(loc, format!("'{first}' and '{second}' attributes are not compatible"));
    }

    fn warn_misplaced_convention(&mut self, convention: ConventionId, loc: Loc) {
        let name = self.core.unit.types.target.convention(convention).name;
        self.core.warn(Warning::Attributes, loc, format!("'{name}' attribute only applies to function types"));
    }

    /// The type that `mode` makes of `ty`.
    pub fn with_mode(&mut self, ty: Type, mode: Name, loc: Loc) -> Type {
        let text = self.core.text(mode).trim_matches('_');
        let digits =
            text.strip_prefix('V').map(|rest| rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count()));
        let (lanes, text) = digits.map_or((None, text), |(lanes, scalar)| (lanes.parse::<u64>().ok(), scalar));
        let types = &self.core.unit.types;
        let signed = types.integer(types.real_part(ty)).is_none_or(|int| int.signed);
        let integer_class = if text.starts_with('C') { Class::Complex } else { Class::Integer };
        let integer = |bytes| (types.integer_of_size(bytes, signed).expect("a size of an integer"), integer_class);
        let float = |kind| (Type::float(kind), if text.ends_with('C') { Class::Complex } else { Class::Float });
        let (scalar, class) = match text {
            "QI" | "CQI" | "byte" => integer(1),
            "HI" | "CHI" => integer(2),
            "SI" | "CSI" => integer(4),
            "DI" | "CDI" | "word" | "pointer" | "unwind_word" | "libgcc_cmp_return" | "libgcc_shift_count" => {
                integer(8)
            }
            "TI" | "CTI" => integer(16),
            "HF" | "HC" => float(FloatKind::Float16),
            "SF" | "SC" => float(FloatKind::Float),
            "DF" | "DC" => float(FloatKind::Double),
            "XF" | "XC" if types.layout.long_double == weft_ir::Type::F80 => float(FloatKind::LongDouble),
            "TF" | "TC" => float(FloatKind::Float128),
            _ => return self.refuse_type(loc, format!("machine mode '{text}' is not supported")),
        };

        if types.class(ty) == Class::Pointer && class == Class::Integer && types.size(scalar) == Some(8)
            || ty.is_error()
        {
            return self.core.unit.types.aligned(ty, None);
        }
        if types.class(ty) != class {
            return self.refuse_type(loc, format!("mode '{text}' applied to inappropriate type"));
        }

        let moded =
            if class == Class::Complex { self.core.unit.types.complex(scalar) } else { scalar }.with(ty.qualifiers());
        lanes.map_or(moded, |lanes| {
            self.vector_of(moded, lanes.saturating_mul(self.core.unit.types.size(scalar).unwrap_or(1)), loc)
        })
    }

    /// `vector_size` reaches through pointers, arrays and results to the innermost type.
    fn with_vector_size(&mut self, ty: Type, bytes: u64, loc: Loc) -> Type {
        let mut layers = Vec::new();
        let mut inner = ty;
        while let TypeKind::Pointer(next)
        | TypeKind::Array { element: next, .. }
        | TypeKind::Function(Signature { result: next, .. }) = self.core.unit.types.kind(inner)
        {
            layers.push(inner);
            inner = next;
        }

        let vector = self.vector_of(inner, bytes, loc);
        layers.into_iter().rfold(vector, |inner, layer| match self.core.unit.types.kind(layer) {
            _ if inner.is_error() => inner,
            TypeKind::Array { length, .. } => self.array_of(inner, length, None, loc),
            TypeKind::Function(signature) => self.core.unit.types.function(inner, signature),
            _ => self.core.unit.types.pointer(inner).with(layer.qualifiers()),
        })
    }

    fn vector_of(&mut self, element: Type, bytes: u64, loc: Loc) -> Type {
        let types = &self.core.unit.types;
        let size = types
            .size(element)
            .filter(|_| types.class(element).is_real() && !types.is_bool(element) && !types.is_wide_integer(element));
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
                return self.core.unit.types.intern(kind).with(element.qualifiers());
            }
        };
        self.refuse_type(loc, message)
    }
}
