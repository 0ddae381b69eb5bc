//! Structures, unions and enumerations: their tags, members and enumerators.

use rustc_hash::FxHashSet;
use weft_base::{Loc, limits};
use weft_pp::{Name, Standard, Warning};

use super::parts::scopes::{Entity, Space};
use super::state::Checker;
use super::syntax::{Attributes, Declaration, Marks, SpecifierFlags, TypeChange};
use crate::constant::integer;
use crate::tree::{Bits, ExprId};
use crate::types::{
    ArrayLength, Class, Enum, EnumId, Enumerator, Integer, MemberDeclaration, Record, RecordStyle, Type, TypeKind,
};

use crate::unit::GlobalFlags;

const INT: Integer = Integer { bits: 32, signed: true };
const LONG: Integer = Integer { bits: 64, signed: true };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TagKind {
    Struct,
    Union,
    Enum,
}

impl TagKind {
    fn word(self) -> &'static str {
        match self {
            TagKind::Struct => "struct",
            TagKind::Union => "union",
            TagKind::Enum => "enum",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TagUse {
    Reference,
    /// `struct tag;`
    Declaration,
    Definition,
}

/// An enumeration whose closing brace has not been reached.
pub struct EnumBuilder {
    ty: Type,
    id: EnumId,
    /// The underlying type, if it was written.
    fixed: Option<Type>,
    /// The last enumerator's value and type.
    last: Option<(u128, Type)>,
    /// In a repeated definition, the earlier enumerators that have not come again yet.
    repeated: FxHashSet<Name>,
}

impl Checker<'_> {
    fn tag_kind(&self, ty: Type) -> TagKind {
        match self.unit.types.record(ty) {
            Some(record) if record.is_union => TagKind::Union,
            Some(_) => TagKind::Struct,
            None => TagKind::Enum,
        }
    }

    /// The type that a tag means here, declared if need be.
    pub fn tagged_type(&mut self, kind: TagKind, tag: Option<Name>, usage: TagUse, loc: Loc) -> Type {
        let earlier = tag.and_then(|tag| match usage {
            TagUse::Reference => self.scopes.find(tag, Space::Tag).copied(),
            _ => self.scopes.find_here(tag, Space::Tag),
        });
        let mut repeated = None;
        if let Some(binding) = earlier
            && let Entity::Tag(ty) = binding.entity
        {
            let spelling = || format!("'{} {}'", kind.word(), self.text(binding.name));
            let is_defined = match self.unit.types.kind(ty) {
                TypeKind::Enum(id) => !self.unit.types.enums[id].enumerators.is_empty(),
                _ => self.unit.types.is_complete(ty),
            };
            if self.tag_kind(ty) != kind {
                self.error(loc, format!("{} defined as wrong kind of tag", self.quote(tag)));
            } else if usage != TagUse::Definition {
                return ty;
            } else if self.tags.is_open(ty) {
                self.error(loc, format!("nested redefinition of {}", spelling()));
            } else if !is_defined {
                return ty;
            } else if self.since(Standard::C23) {
                repeated = Some(ty);
            } else {
                let what = if kind == TagKind::Enum { "redeclaration" } else { "redefinition" };
                self.error(loc, format!("{what} of {}", spelling()));
                self.note(binding.loc, "originally defined here");
            }
        }
        let ty = match kind {
            TagKind::Enum => self.unit.types.declare_enum(tag, loc),
            _ => self.unit.types.declare_record(tag, kind == TagKind::Union, loc),
        };
        // A repeated definition is taken for the same type, until its closing brace shows otherwise.
        let types = &mut self.unit.types;
        match (repeated.map(|earlier| types.kind(earlier)), types.kind(ty)) {
            (Some(TypeKind::Record(old)), TypeKind::Record(new)) => {
                types.records[new].original = types.records[old].original
            }
            (Some(TypeKind::Enum(old)), TypeKind::Enum(new)) => types.enums[new].original = types.enums[old].original,
            _ => {}
        }
        if let Some(tag) = tag {
            if self.context.prototype && !(usage == TagUse::Definition && self.since(Standard::C23)) {
                let spelling = format!("'{} {}'", kind.word(), self.text(tag));
                let rest =
                    "declared inside parameter list will not be visible outside of this definition or declaration";
                self.warn(Warning::Unnamed, loc, format!("{spelling} {rest}"));
            }
            // Inside a repeated definition, the tag still means the earlier one, which is complete.
            if repeated.is_none() {
                self.scopes.bind(tag, Entity::Tag(ty), loc);
            }
        }
        ty
    }

    /// Checks one member of a structure or union.
    pub fn member_declaration(&mut self, declaration: &Declaration, width: Option<ExprId>) -> MemberDeclaration {
        let Declaration { name, loc, mut ty, .. } = *declaration;
        let types = &self.unit.types;
        let problem = match types.class(ty) {
            Class::Function => Some(format!("field {} declared as a function", self.quote(name))),
            Class::Void => Some(format!("variable or field {} declared void", self.quote(name))),
            Class::Record if !types.is_complete(ty) => Some(format!("field {} has incomplete type", self.quote(name))),
            _ if types.is_variably_modified(ty) && !self.function.is_open() && !self.context.prototype => {
                Some(format!("variably modified {} at file scope", self.quote(name)))
            }
            _ if types.has_variable_size(ty) => Some("a member of variable size is not supported".to_owned()),
            _ => None,
        };
        if let Some(problem) = problem {
            self.error(loc, problem);
            ty = Type::ERROR;
        }
        let width = width.and_then(|width| self.bit_field_width(declaration, width));
        if width.is_some()
            && self.options.unsigned_bit_fields
            && !declaration.has(SpecifierFlags::SIGNED)
            && let TypeKind::Int(kind) = self.unit.types.kind(ty)
            && self.unit.types.integer(ty).is_some_and(|int| int.signed)
        {
            ty = Type::int(kind.unsigned()).with(ty.qualifiers());
        }
        let align = self.declared_alignment(declaration);
        MemberDeclaration { name, ty, width, align, packed: declaration.attributes.marks.contains(Marks::PACKED), loc }
    }

    fn bit_field_width(&mut self, declaration: &Declaration, width: ExprId) -> Option<u8> {
        let Declaration { name, loc, ty, .. } = *declaration;
        let width =
            self.small_constant(width, |this| format!("bit-field {} width not an integer constant", this.quote(name)))?;
        let (before, after) = match self.unit.types.integer(ty) {
            None if ty.is_error() => return None,
            None => ("bit-field ", " has invalid type"),
            Some(_) if ty.is_atomic() => ("bit-field ", " has atomic type"),
            Some(_) if declaration.has(SpecifierFlags::ALIGNAS) => ("alignment specified for bit-field ", ""),
            Some(_) if width < 0 => ("negative width in bit-field ", ""),
            Some(_) if width == 0 && name.is_some() => ("zero width for bit-field ", ""),
            Some(int) if width > int.bits.into() => ("width of ", " exceeds its type"),
            Some(_) => return Some(width as u8),
        };
        self.error(loc, format!("{before}{}{after}", self.quote(name)));
        None
    }

    /// Completes a structure or union. `pack` is what `#pragma pack` said at its closing brace.
    pub fn define_record(
        &mut self,
        ty: Type,
        members: &[MemberDeclaration],
        attributes: &Attributes,
        pack: Option<u32>,
        loc: Loc,
    ) {
        let TypeKind::Record(id) = self.unit.types.kind(ty) else { return };
        self.tags.remember_attributes(TypeKind::Record(id), attributes);
        self.check_flexible_members(members, self.unit.types.records[id].is_union);
        let style = RecordStyle {
            packed: attributes.marks.contains(Marks::PACKED) || self.options.all_packed,
            align: attributes.type_changes().iter().rev().find_map(|change| match *change {
                TypeChange::Aligned(align) => Some(align),
                _ => None,
            }),
            max_member_align: if self.options.all_packed { self.options.pack_struct } else { pack },
            max_gap_align: self.options.pack_struct,
        };
        self.unit.types.define_record(id, members, style);
        let transparent = attributes.marks.contains(Marks::TRANSPARENT_UNION) && self.check_transparency(ty, loc);
        let record = &mut self.unit.types.records[id];
        record.may_alias = attributes.marks.contains(Marks::MAY_ALIAS);
        record.transparent = transparent;
        if record.size > limits::OBJECT_BYTES {
            record.size = 1;
            self.error(loc, format!("type {} is too large", self.show(ty)));
        }
        for duplicate in self.members.index(&self.unit.types, id) {
            let field = self.unit.types.fields[duplicate];
            self.error(field.loc, format!("duplicate member {}", self.quote(field.name)));
        }
        let Record { original, tag, .. } = self.unit.types.records[id];
        if let Some(tag) = tag.filter(|_| original != id) {
            self.scopes.bind(tag, Entity::Tag(ty), loc);
            if !self.unit.types.same_members(id, original) {
                self.error(loc, format!("redefinition of struct or union {}", self.quote(tag)));
            }
        }
    }

    fn check_flexible_members(&mut self, members: &[MemberDeclaration], is_union: bool) {
        for (index, member) in members.iter().enumerate() {
            let TypeKind::Array { length: ArrayLength::Unknown, .. } = self.unit.types.kind(member.ty) else {
                continue;
            };
            if is_union {
                self.error(member.loc, "flexible array member in union");
            } else if index + 1 < members.len() {
                self.error(member.loc, "flexible array member not at end of struct");
            } else if members[..index].iter().all(|other| other.name.is_none() && other.width.is_some()) {
                self.error(member.loc, "flexible array member in a struct with no named members");
            } else {
                self.pedantic_before(Standard::C99, member.loc, "ISO C90 does not support flexible array members");
            }
        }
    }

    /// Gives an enumeration the underlying type written after its colon.
    pub fn fix_underlying_type(&mut self, ty: Type, written: Type, loc: Loc) -> Option<Type> {
        let TypeKind::Enum(id) = self.unit.types.kind(ty) else { return None };
        if !matches!(self.unit.types.kind(written), TypeKind::Int(_) | TypeKind::Bool) {
            self.error(loc, "invalid 'enum' underlying type");
            return None;
        }
        let earlier = self.unit.types.enums[id].underlying.replace(written.unqualified());
        if earlier.is_some_and(|earlier| !self.unit.types.compatible(earlier, written.unqualified())) {
            self.error(loc, "'enum' underlying type incompatible with previous declaration");
        }
        Some(written.unqualified())
    }

    pub fn begin_enum(&self, ty: Type, fixed: Option<Type>) -> EnumBuilder {
        let TypeKind::Enum(id) = self.unit.types.kind(ty) else { panic!("an enumeration's tag names an enumeration") };
        let enums = &self.unit.types.enums;
        let repeated = enums[enums[id].original].enumerators.iter().map(|enumerator| enumerator.name).collect();
        EnumBuilder { ty, id, fixed, last: None, repeated }
    }

    pub fn enumerator(
        &mut self,
        builder: &mut EnumBuilder,
        name: Name,
        written: Option<ExprId>,
        attributes: &Attributes,
        loc: Loc,
    ) {
        let complaint = |this: &Self| format!("enumerator value for {} is not an integer constant", this.quote(name));
        let given = written.and_then(|id| {
            Some((self.integer_constant(id, complaint)?.0, self.unit.types.plain(self.body.type_of(id))))
        });
        let range = |this: &Self, ty| this.unit.types.integer(ty).expect("enumerators are integers");
        let (value, mut ty) = match (given, builder.last) {
            (Some(given), _) => given,
            (None, None) => (0, Type::INT),
            (None, Some((last, ty))) if last != range(self, ty).max() => (last.wrapping_add(1), ty),
            (None, Some((last, ty))) if self.since(Standard::C23) && range(self, ty).bits < 64 => {
                (last + 1, Type::LONG)
            }
            (None, Some((last, ty))) if self.since(Standard::C23) && range(self, ty) == LONG => (last + 1, Type::ULONG),
            (None, Some(last)) => {
                self.error(loc, "overflow in enumeration values");
                last
            }
        };
        let fits = |to| integer::fits(value, range(self, ty), to);
        if let Some(fixed) = builder.fixed {
            if !fits(range(self, fixed)) {
                self.error(loc, "enumerator value outside the range of underlying type");
            }
            ty = builder.ty;
        } else if fits(INT) {
            ty = Type::INT;
        } else {
            self.pedantic_before(Standard::C23, loc, "ISO C restricts enumerator values to range of 'int'");
        }
        builder.last = Some((value, ty));
        let maybe_unused = attributes.flags.contains(GlobalFlags::UNUSED);
        self.unit.types.enums[builder.id].enumerators.push(Enumerator { name, value: value as i128, maybe_unused });
        if let Some(earlier) = self.scopes.find_here(name, Space::Ordinary) {
            match earlier.entity {
                Entity::Enumerator { .. } if builder.repeated.remove(&name) => {}
                Entity::Enumerator { .. } => self.redeclared(name, earlier.loc, loc, "redeclaration of enumerator"),
                _ => self.different_kind(name, earlier.loc, loc),
            }
        }
        self.scopes.declare(name, Entity::Enumerator { value: Bits::new(value), ty }, attributes, loc);
    }

    pub fn finish_enum(&mut self, builder: EnumBuilder, attributes: &Attributes, loc: Loc) {
        self.tags.remember_attributes(TypeKind::Enum(builder.id), attributes);
        self.unit.types.enums[builder.id].may_alias = attributes.marks.contains(Marks::MAY_ALIAS);
        if builder.fixed.is_none() {
            self.choose_underlying_type(&builder, attributes, loc);
        }
        let Enum { original, tag, .. } = self.unit.types.enums[builder.id];
        if let Some(tag) = tag.filter(|_| original != builder.id) {
            self.scopes.bind(tag, Entity::Tag(builder.ty), loc);
            if !self.unit.types.same_enumerators(builder.id, original) {
                self.error(loc, format!("conflicting redefinition of enum {}", self.quote(tag)));
            }
        }
    }

    fn choose_underlying_type(&mut self, builder: &EnumBuilder, attributes: &Attributes, loc: Loc) {
        let values = || self.unit.types.enums[builder.id].enumerators.iter().map(|enumerator| enumerator.value);
        let low = values().min().unwrap_or(0);
        let high = values().max().unwrap_or(0);
        let holds = |int: Integer| low >= int.min() && (high < 0 || high as u128 <= int.max());
        // GCC takes `packed` and `aligned` to conflict on an enumeration, and keeps the first.
        let packed = attributes.marks & (Marks::PACKED | Marks::ALIGNED_FIRST) == Marks::PACKED;
        let smallest = if packed || self.options.short_enums { 1 } else { 4 };
        let bytes = [1, 2, 4, 8]
            .into_iter()
            .find(|&bytes| bytes >= smallest && holds(Integer { bits: bytes * 8, signed: low < 0 }));
        if bytes.is_none() {
            self.tolerate(loc, "enumeration values exceed range of largest integer");
        }
        let mut underlying =
            self.unit.types.integer_of_size(bytes.unwrap_or(8).into(), low < 0).expect("a size of an integer");
        for &change in attributes.type_changes() {
            if let TypeChange::Mode(mode) = change {
                underlying =
                    Some(self.with_mode(underlying, mode, loc)).filter(|ty| !ty.is_error()).unwrap_or(underlying);
            }
        }
        self.unit.types.enums[builder.id].underlying = Some(underlying);
        self.unit.types.enums[builder.id].packed = packed;
        if holds(INT) {
            return;
        }
        let int = self.unit.types.integer(underlying).expect("it is an integer");
        let all = self.since(Standard::C23);
        for enumerator in &self.unit.types.enums[builder.id].enumerators {
            if let Some(binding) = self.scopes.find_mut(enumerator.name, Space::Ordinary)
                && (all || i32::try_from(enumerator.value).is_err())
            {
                binding.entity =
                    Entity::Enumerator { value: Bits::new(int.wrap(enumerator.value as u128)), ty: builder.ty };
            }
        }
    }

    /// Declares the types that GCC predefines.
    pub fn declare_builtin_types(&mut self) {
        self.declare_va_lists();
        for (name, ty) in [
            ("__int128_t", Type::int(crate::types::IntKind::Int128)),
            ("__uint128_t", Type::int(crate::types::IntKind::UInt128)),
        ] {
            self.predefine_typedef(name, ty);
        }
        for &(name, format) in self.options.target.platform.float_names {
            let ty = self.unit.types.float_with_format(format).expect("a target names only formats that it has");
            self.predefine_typedef(name, ty);
        }
    }
}
