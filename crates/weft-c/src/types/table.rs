//! The table of all types in a unit.
//!
//! Pointers, arrays and vectors are interned. Function types are not: headers declare thousands and compare few.
//! A typedef, or an attribute on a type, makes a *variant*: a new row of the same kind.

use std::cell::RefCell;
use std::rc::Rc;

use cranelift_entity::PrimaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use weft_base::Loc;
use weft_pp::Name;
use weft_target::c_type::CType;
use weft_target::{ConventionId, Layout, Target};

use super::kind::{
    ArrayLength, EnumId, FloatKind, IntKind, Integer, LocalId, Qualifiers, RecordId, Signature, Type, TypeKind,
};
use super::numbers::Numbers;
use super::record::{Enum, Field, FieldId, Mode, Record};
use crate::format::style::Format;

/// What a variant adds to the type it was made from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Variant {
    /// The typedef's name, and the type it names.
    pub typedef: Option<(Name, Type)>,
    /// Replaces the natural alignment, even with a smaller one.
    pub align: Option<u32>,
    /// The alignment was given to a record that was incomplete, whose members may yet raise it.
    pub align_is_early: bool,
    pub may_alias: bool,
    /// From `warn_if_not_aligned`.
    pub expected_align: Option<u32>,
    /// An array in a record of the reverse storage order.
    pub is_reversed: bool,
    /// Not a `_BitInt` of the source, but the type in which a bit-field wider than `int` is computed with.
    pub is_of_bit_field: bool,
    pub transparent: bool,
    /// A pointer to functions that do not return.
    pub no_return: bool,
    /// Of a function, or of those that a pointer leads to.
    pub format: Option<Format>,
    /// Likewise: a bit for each parameter that is `nonnull`. It is kept only for the sanitizer.
    pub non_null: u32,
    pub maybe_unused: bool,
    /// A pointer that is this convention's `va_list`.
    pub va_list_of: Option<ConventionId>,
}

/// What would otherwise take a walk through all the dimensions of an array.
#[derive(Clone, Copy)]
struct ArrayFacts {
    /// If it is constant.
    size: Option<u64>,
    innermost: Type,
}

#[derive(Clone, Copy)]
struct Row {
    kind: TypeKind,
    /// Kept beside the kind because nearly every operator asks for it.
    integer: Option<Integer>,
    variably_modified: bool,
    /// The longest chain of pointers, arrays and functions in it.
    derivations: u32,
    array: Option<ArrayFacts>,
    /// For arrays: the first element type on the way in that is no array, or has an alignment of its own.
    aligned_like: Type,
    /// Its place among the variants, of which the first adds nothing.
    variant: u32,
    /// The row that a variant was made from, at any remove.
    plain: Type,
}

pub struct Types {
    rows: Vec<Row>,
    variants: Vec<Variant>,
    /// By their pointees. They are asked for far more often than the other interned types, and this key is quicker.
    pointers: FxHashMap<Type, Type>,
    interned: FxHashMap<TypeKind, Type>,
    of_bit_fields: FxHashMap<Integer, Type>,
    parameters: Vec<Type>,
    pub records: PrimaryMap<RecordId, Record>,
    pub fields: PrimaryMap<FieldId, Field>,
    pub enums: PrimaryMap<EnumId, Enum>,
    /// The values of the constants that 128 bits cannot hold.
    pub numbers: Numbers,
    /// The types that a calling convention has been asked about, and their parts.
    pub(super) descriptions: RefCell<FxHashMap<Type, Rc<CType>>>,
    /// C23 makes types with the same tag and the same members compatible.
    pub compares_members: bool,
    /// Some record has the reverse storage order. Most units have none, and skip all questions about it.
    pub has_reversed: bool,
    /// The pairs of functions and of tagged types that have been found compatible, and the composites of functions.
    /// Typedefs let a type use one part many times, and each line of source could double the work.
    pub(super) compatible_pairs: RefCell<FxHashSet<(Type, Type)>>,
    pub(super) composites: FxHashMap<(Type, Type), Type>,
    pub target: &'static Target,
    pub layout: &'static Layout,
    char_is_signed: bool,
}

impl Types {
    pub fn new(target: &'static Target, char_is_signed: bool) -> Self {
        let mut types = Types {
            rows: Vec::with_capacity(1536),
            variants: vec![Variant::default()],
            pointers: FxHashMap::with_capacity_and_hasher(200, Default::default()),
            interned: FxHashMap::default(),
            of_bit_fields: FxHashMap::default(),
            parameters: Vec::with_capacity(2048),
            records: PrimaryMap::new(),
            fields: PrimaryMap::new(),
            enums: PrimaryMap::new(),
            numbers: Numbers::default(),
            descriptions: RefCell::default(),
            compares_members: false,
            has_reversed: false,
            compatible_pairs: RefCell::default(),
            composites: FxHashMap::default(),
            target,
            layout: target.layout,
            char_is_signed,
        };

        let basic = [TypeKind::Error, TypeKind::Void, TypeKind::Bool, TypeKind::NullPointer];
        for kind in basic.into_iter().chain(IntKind::ALL.map(TypeKind::Int)).chain(FloatKind::ALL.map(TypeKind::Float))
        {
            types.add(kind);
        }
        let void_pointer = types.pointer(Type::VOID);
        assert_eq!(void_pointer, Type::VOID_POINTER, "the fixed rows are in the order of their constants");
        types
    }

    #[inline]
    fn add(&mut self, kind: TypeKind) -> Type {
        let integer = match kind {
            TypeKind::Bool => Some(Integer { bits: 1, signed: false }),
            TypeKind::Int(IntKind::Char) => Some(Integer { bits: 8, signed: self.char_is_signed }),
            TypeKind::Int(int) => Some(Integer { bits: int.bits(self.layout), signed: int != int.unsigned() }),
            TypeKind::BitInt(integer) => Some(integer),
            _ => None,
        };

        let variably_modified = self.has_varying_part(kind);
        let array = match kind {
            TypeKind::Array { element, length } => Some(self.array_facts(element, length)),
            _ => None,
        };
        let above = |part: Type| self.rows[part.index()].derivations + 1;
        let derivations = match kind {
            TypeKind::Array { element: inner, .. } | TypeKind::Pointer(inner) => above(inner),
            TypeKind::Function(signature) => {
                self.parameters(signature).iter().copied().map(above).fold(above(signature.result), u32::max)
            }
            _ => 0,
        };

        let plain = Type::row(self.rows.len());
        let aligned_like = match kind {
            TypeKind::Array { element, .. } => match &self.rows[element.index()] {
                inner if inner.array.is_some() && self.variant(element).align.is_none() => inner.aligned_like,
                // GCC lays an array out before it makes the elements `_Atomic`.
                _ => element.unqualified(),
            },
            _ => plain,
        };

        self.rows.push(Row { kind, integer, variably_modified, derivations, array, aligned_like, variant: 0, plain });
        plain
    }

    #[inline]
    fn has_varying_part(&self, kind: TypeKind) -> bool {
        match kind {
            TypeKind::Array { length: ArrayLength::Variable(_) | ArrayLength::Unspecified, .. } => true,
            TypeKind::Array { element: inner, .. } | TypeKind::Pointer(inner) => self.is_variably_modified(inner),
            TypeKind::Function(signature) => self.is_variably_modified(signature.result),
            TypeKind::Record(id) => self.records[id].varying_size.is_some(),
            _ => false,
        }
    }

    /// Makes a record variably modified, and with it the types that were derived from it while it was incomplete.
    pub fn set_varying_size(&mut self, record: Type, size: LocalId) {
        let TypeKind::Record(id) = self.kind(record) else { panic!("only a record has members") };
        self.records[id].varying_size = Some(size);
        for index in self.rows[record.index()].plain.index()..self.rows.len() {
            self.rows[index].variably_modified = self.has_varying_part(self.rows[index].kind);
        }
    }

    fn array_facts(&self, element: Type, length: ArrayLength) -> ArrayFacts {
        let size = match length {
            ArrayLength::Fixed(length) => self.size(element).map(|size| size.saturating_mul(length)),
            _ => None,
        };
        ArrayFacts { size, innermost: self.innermost(element) }
    }

    /// The one plain type of this kind, which must be a derived one.
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        if let TypeKind::Pointer(pointee) = kind {
            return self.pointer(pointee);
        }
        if let Some(&known) = self.interned.get(&kind) {
            return known;
        }
        let new = self.add(kind);
        self.interned.insert(kind, new);
        new
    }

    #[inline]
    pub fn pointer(&mut self, pointee: Type) -> Type {
        match self.pointers.get(&pointee) {
            Some(&known) => known,
            None => self.add_pointer(pointee),
        }
    }

    #[inline(never)]
    fn add_pointer(&mut self, pointee: Type) -> Type {
        let new = self.add(TypeKind::Pointer(pointee));
        self.pointers.insert(pointee, new);
        new
    }

    pub fn array(&mut self, element: Type, length: ArrayLength) -> Type {
        self.intern(TypeKind::Array { element, length })
    }

    /// A signature with these parameters, whose result is `void` until the caller sets it.
    pub fn signature_of(&mut self, parameters: &[Type], variadic: bool, prototyped: bool) -> Signature {
        let first_parameter = self.parameters.len() as u32;
        let parameter_count = parameters.len() as u32;
        self.parameters.extend_from_slice(parameters);
        Signature {
            result: Type::VOID,
            first_parameter,
            parameter_count,
            variadic,
            prototyped,
            convention: ConventionId::USUAL,
        }
    }

    pub fn function(&mut self, result: Type, signature: Signature) -> Type {
        self.add(TypeKind::Function(Signature { result, ..signature }))
    }

    /// A new, incomplete structure or union.
    pub fn declare_record(&mut self, tag: Option<Name>, is_union: bool, loc: Loc) -> Type {
        let record = self.records.push(Record {
            tag,
            is_union,
            loc,
            complete: false,
            size: 0,
            varying_size: None,
            align: 1,
            may_alias: false,
            transparent: false,
            mode: Mode::Block,
            depth: 0,
            has_explicit_alignment: false,
            is_all_padding: false,
            original: self.records.next_key(),
            owner: self.records.next_key(),
            is_reversed: false,
            holder: None,
            has_const_member: false,
            has_volatile_member: false,
            first_field: 0,
            field_count: 0,
        });
        self.add(TypeKind::Record(record))
    }

    /// A new, incomplete enumeration.
    pub fn declare_enum(&mut self, tag: Option<Name>, loc: Loc) -> Type {
        let original = self.enums.next_key();
        let id = self.enums.push(Enum {
            tag,
            loc,
            underlying: None,
            packed: false,
            may_alias: false,
            original,
            enumerators: Vec::new(),
        });
        self.add(TypeKind::Enum(id))
    }

    /// A type like `of`, with the same qualifiers, that differs as `change` says.
    pub fn vary(&mut self, of: Type, change: impl FnOnce(&mut Variant)) -> Type {
        let mut variant = *self.variant(of);
        change(&mut variant);
        self.rows.push(Row { variant: self.variants.len() as u32, ..self.rows[of.index()] });
        self.variants.push(variant);
        Type::row(self.rows.len() - 1).with(of.qualifiers())
    }

    /// The type that a bit-field wider than `int` is promoted to, if it has these values.
    pub fn of_bit_field(&mut self, values: Integer) -> Type {
        if let Some(&known) = self.of_bit_fields.get(&values) {
            return known;
        }
        let precise = self.intern(TypeKind::BitInt(values));
        let ty = self.vary(precise, |variant| variant.is_of_bit_field = true);
        self.of_bit_fields.insert(values, ty);
        ty
    }

    /// Adds qualifiers; those of an array go to its elements.
    pub fn qualified(&mut self, ty: Type, qualifiers: Qualifiers) -> Type {
        if qualifiers.is_empty() {
            return ty;
        }
        let TypeKind::Array { element, length } = self.kind(ty) else {
            return ty.with(qualifiers);
        };
        let element = self.qualified(element, qualifiers);
        self.array_like(ty, element, length)
    }

    /// The type with this alignment, or with none of its own.
    pub fn aligned(&mut self, ty: Type, align: Option<u32>) -> Type {
        if self.variant(ty).align == align || ty.is_error() {
            return ty;
        }
        let is_early = self.record(ty).is_some_and(|record| !record.complete);
        self.vary(ty, |variant| {
            variant.align = align;
            variant.align_is_early = is_early;
        })
    }

    /// The type with the attribute `may_alias`. An array is accessed through its elements, so they get it.
    pub fn aliasing(&mut self, ty: Type) -> Type {
        match self.kind(ty) {
            _ if self.may_alias(self.innermost(ty)) || ty.is_error() => ty,
            TypeKind::Array { element, length } => {
                let element = self.aliasing(element);
                self.array_like(ty, element, length)
            }
            _ => self.vary(ty, |variant| variant.may_alias = true),
        }
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        self.rows[ty.index()].kind
    }

    pub fn all(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.rows.len()).map(Type::row)
    }

    #[inline]
    pub fn variant(&self, ty: Type) -> &Variant {
        &self.variants[self.rows[ty.index()].variant as usize]
    }

    /// The same type, with its qualifiers, but without a typedef name or attributes.
    pub fn without_attributes(&self, ty: Type) -> Type {
        self.rows[ty.index()].plain.with(ty.qualifiers())
    }

    pub fn parameters(&self, signature: Signature) -> &[Type] {
        &self.parameters[signature.first_parameter as usize..][..signature.parameter_count as usize]
    }

    /// The values of an integer type, enumerations included. `_Bool` has one bit.
    #[inline]
    pub fn integer(&self, ty: Type) -> Option<Integer> {
        let row = &self.rows[ty.index()];
        match row.kind {
            TypeKind::Enum(id) => self.rows[self.enums[id].underlying?.index()].integer,
            _ => row.integer,
        }
    }

    /// The values of a `_BitInt` of more than 128 bits.
    #[inline]
    pub fn wide_integer(&self, ty: Type) -> Option<Integer> {
        match self.kind(ty) {
            TypeKind::BitInt(integer) if integer.is_wide() => Some(integer),
            _ => None,
        }
    }

    #[inline]
    pub fn is_wide_integer(&self, ty: Type) -> bool {
        self.wide_integer(ty).is_some()
    }

    pub fn float(&self, ty: Type) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = self.kind(ty) { Some(kind) } else { None }
    }

    /// Whether this is `_Float16`.
    #[inline]
    pub fn is_half(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Float(FloatKind::Float16))
    }

    pub fn format(&self, kind: FloatKind) -> weft_ir::Type {
        kind.format(self.layout)
    }

    /// The format of a real floating type.
    pub fn float_format(&self, ty: Type) -> Option<weft_ir::Type> {
        Some(self.format(self.float(ty)?))
    }

    /// The most usual type that has this format, if the target has one.
    pub fn float_with_format(&self, format: weft_ir::Type) -> Option<Type> {
        let usual = [FloatKind::Float, FloatKind::Double, FloatKind::LongDouble, FloatKind::Float128];
        usual.into_iter().find(|&kind| self.format(kind) == format).map(Type::float)
    }

    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Pointer(pointee) = self.kind(ty) { Some(pointee) } else { None }
    }

    pub fn signature(&self, ty: Type) -> Option<Signature> {
        if let TypeKind::Function(signature) = self.kind(ty) { Some(signature) } else { None }
    }

    pub fn record(&self, ty: Type) -> Option<&Record> {
        if let TypeKind::Record(id) = self.kind(ty) { Some(&self.records[id]) } else { None }
    }

    /// The element type under all the dimensions of an array; any other type itself.
    pub fn innermost(&self, ty: Type) -> Type {
        self.rows[ty.index()].array.map_or(ty, |array| array.innermost)
    }

    /// How deep a walk of the type goes, if it enters the records that an object holds but not those it points to.
    #[inline]
    pub fn depth(&self, ty: Type) -> u32 {
        self.rows[ty.index()].derivations + self.record(self.innermost(ty)).map_or(0, |record| record.depth)
    }

    /// The qualifiers of an object of this type, which may be an array.
    pub fn object_qualifiers(&self, ty: Type) -> Qualifiers {
        self.innermost(ty).qualifiers()
    }

    /// The qualifier of the named address space that an object lies in. The generic one has none.
    #[inline]
    pub fn address_space(&self, ty: Type) -> Qualifiers {
        self.object_qualifiers(ty) & Qualifiers::SEGMENTS
    }

    /// The same for what a pointer leads to.
    #[inline]
    pub fn pointee_address_space(&self, pointer: Type) -> Qualifiers {
        self.pointee(pointer).map_or(Qualifiers::empty(), |pointee| self.address_space(pointee))
    }

    /// Whether a variable-length array is any part of the type's derivation, or a record of variable size is.
    pub fn is_variably_modified(&self, ty: Type) -> bool {
        self.rows[ty.index()].variably_modified
    }

    /// Whether an access of this type may touch an object of any type because an attribute says so.
    pub fn may_alias(&self, ty: Type) -> bool {
        match self.kind(ty) {
            _ if self.variant(ty).may_alias => true,
            TypeKind::Record(id) => self.records[id].may_alias,
            TypeKind::Enum(id) => self.enums[id].may_alias,
            _ => false,
        }
    }

    /// Whether an array or a record holds no value at all.
    pub fn is_all_padding(&self, ty: Type) -> bool {
        self.size(ty) == Some(0) || self.record(self.innermost(ty)).is_some_and(|record| record.is_all_padding)
    }

    /// Whether `aligned` or `_Alignas` had a say in the alignment of the type or of a part of it.
    pub fn has_explicit_alignment(&self, mut ty: Type) -> bool {
        loop {
            match self.kind(ty) {
                _ if self.variant(ty).align.is_some() => return true,
                TypeKind::Array { element, .. } => ty = element,
                TypeKind::Record(id) => return self.records[id].has_explicit_alignment,
                _ => return false,
            }
        }
    }

    /// The size in bytes, unless the type is incomplete or its size varies.
    /// `void` and functions have size 1, as in GNU C.
    pub fn size(&self, ty: Type) -> Option<u64> {
        let bytes = |bits: u16| u64::from(bits).div_ceil(8).next_power_of_two();
        Some(match self.kind(ty) {
            TypeKind::Error | TypeKind::Void | TypeKind::Bool | TypeKind::Function(_) => 1,
            TypeKind::Int(kind) => bytes(kind.bits(self.layout)),
            TypeKind::BitInt(integer) if integer.is_wide() => u64::from(integer.bits).div_ceil(64) * 8,
            TypeKind::BitInt(integer) => bytes(integer.bits),
            TypeKind::Enum(id) => self.size(self.enums[id].underlying?)?,
            TypeKind::Float(kind) => bytes(self.format(kind).bits() as u16),
            TypeKind::Complex(part) => 2 * self.size(part)?,
            TypeKind::Pointer(_) | TypeKind::NullPointer => self.layout.pointer_bytes.into(),
            TypeKind::Array { .. } => self.rows[ty.index()].array?.size?,
            TypeKind::Vector { element, lanes } => self.size(element)? * u64::from(lanes),
            TypeKind::Record(id) => Some(&self.records[id]).filter(|it| it.complete && it.varying_size.is_none())?.size,
        })
    }

    pub fn align(&self, mut ty: Type) -> u32 {
        loop {
            let row = &self.rows[ty.index()];
            let variant = self.variant(ty);
            let align = match (variant.align, row.kind) {
                (Some(align), _) if variant.align_is_early => align.max(self.natural_align(ty)),
                (Some(align), _) => align,
                (None, TypeKind::Array { .. }) => {
                    ty = row.aligned_like;
                    continue;
                }
                (None, _) => self.natural_align(ty),
            };
            if ty.is_atomic()
                && let Some(size @ (2 | 4 | 8 | 16)) = self.size(ty)
            {
                return align.max(size as u32);
            }
            return align;
        }
    }

    /// The alignment without what a typedef's attribute says, which is the one that argument passing goes by.
    pub fn natural_align(&self, ty: Type) -> u32 {
        match self.kind(ty) {
            TypeKind::Record(id) => self.records[id].align,
            TypeKind::Array { element: part, .. } | TypeKind::Complex(part) => self.align(part.unqualified()),
            TypeKind::BitInt(integer) if integer.bits > 64 => self.layout.wide_bit_int_alignment,
            _ => self.size(ty).map_or(1, |size| size.min(1 << 28) as u32),
        }
    }
}
