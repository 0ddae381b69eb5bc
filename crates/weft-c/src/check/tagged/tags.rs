//! Tags, and the members of structures and unions.

use weft_base::{Loc, limits};
use weft_pp::{Name, Standard, Warning};

use super::layer::TaggedTypes;
use crate::check::parts::pragmas::RecordPragmas;
use crate::check::parts::scopes::{Binding, Entity, Space};
use crate::check::syntax::{Attributes, Declaration, Marks, SpecifierFlags, TypeChange};
use crate::tree::ExprId;
use crate::types::{ArrayLength, Class, Integer, MemberDeclaration, Record, RecordId, RecordStyle, Type, TypeKind};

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

/// What a tag has meant before a use of it.
enum EarlierTag {
    None,
    /// The use means this type.
    Same(Type),
    /// The use defines this type again, as C23 allows.
    Repeated(Type),
}

impl TaggedTypes<'_, '_> {
    fn tag_kind(&self, ty: Type) -> TagKind {
        match self.core.unit.types.record(ty) {
            Some(record) if record.is_union => TagKind::Union,
            Some(_) => TagKind::Struct,
            None => TagKind::Enum,
        }
    }

    /// The type that a tag means here, declared if need be.
    pub fn tagged_type(&mut self, kind: TagKind, tag: Option<Name>, usage: TagUse, loc: Loc) -> Type {
        let Some(tag) = tag else { return self.new_tagged_type(kind, None, loc) };
        let ty = match self.earlier_tag(kind, tag, usage, loc) {
            EarlierTag::Same(ty) => return ty,
            // Inside a repeated definition, the tag still means the earlier one, which is complete.
            EarlierTag::Repeated(earlier) => return self.repeat_of(earlier, kind, tag, loc),
            EarlierTag::None => self.new_tagged_type(kind, Some(tag), loc),
        };

        if self.core.context.prototype && !(usage == TagUse::Definition && self.core.since(Standard::C23)) {
            let rest = "declared inside parameter list will not be visible outside of this definition or declaration";
            self.core.warn(Warning::Unnamed, loc, format!("'{} {}' {rest}", kind.word(), self.core.text(tag)));
        }
        self.scopes.bind(tag, Entity::Tag(ty), loc);
        ty
    }

    /// Reports an earlier meaning of the tag that conflicts with this use, and then ignores it.
    fn earlier_tag(&mut self, kind: TagKind, tag: Name, usage: TagUse, loc: Loc) -> EarlierTag {
        let binding = match usage {
            TagUse::Reference => self.scopes.find(tag, Space::Tag).copied(),
            TagUse::Declaration | TagUse::Definition => self.scopes.find_here(tag, Space::Tag),
        };
        let Some(Binding { entity: Entity::Tag(ty), loc: declared, .. }) = binding else { return EarlierTag::None };

        let is_defined = || match self.core.unit.types.kind(ty) {
            TypeKind::Enum(id) => !self.core.unit.types.enums[id].enumerators.is_empty(),
            _ => self.core.unit.types.is_complete(ty),
        };
        if self.tag_kind(ty) != kind {
            self.core.error(loc, format!("{} defined as wrong kind of tag", self.core.quote(tag)));
        } else if usage != TagUse::Definition {
            return EarlierTag::Same(ty);
        } else if self.tags.is_open(ty) {
            self.core.error(loc, format!("nested redefinition of '{} {}'", kind.word(), self.core.text(tag)));
        } else if !is_defined() {
            return EarlierTag::Same(ty);
        } else if self.core.since(Standard::C23) {
            return EarlierTag::Repeated(ty);
        } else {
            let what = if kind == TagKind::Enum { "redeclaration" } else { "redefinition" };
            self.core.error(loc, format!("{what} of '{} {}'", kind.word(), self.core.text(tag)));
            self.core.note(declared, "originally defined here");
        }
        EarlierTag::None
    }

    fn new_tagged_type(&mut self, kind: TagKind, tag: Option<Name>, loc: Loc) -> Type {
        match kind {
            TagKind::Enum => self.core.unit.types.declare_enum(tag, loc),
            TagKind::Struct | TagKind::Union => self.core.unit.types.declare_record(tag, kind == TagKind::Union, loc),
        }
    }

    /// A repeated definition is taken for the same type, until its closing brace shows otherwise.
    fn repeat_of(&mut self, earlier: Type, kind: TagKind, tag: Name, loc: Loc) -> Type {
        let ty = self.new_tagged_type(kind, Some(tag), loc);
        let types = &mut self.core.unit.types;
        match (types.kind(earlier), types.kind(ty)) {
            (TypeKind::Record(old), TypeKind::Record(new)) => types.records[new].original = types.records[old].original,
            (TypeKind::Enum(old), TypeKind::Enum(new)) => types.enums[new].original = types.enums[old].original,
            _ => unreachable!("the two have the same kind of tag"),
        }
        ty
    }

    /// Checks one member of a structure or union.
    pub fn member_declaration(&mut self, declaration: &Declaration, width: Option<ExprId>) -> MemberDeclaration {
        let Declaration { name, loc, mut ty, .. } = *declaration;
        let types = &self.core.unit.types;
        let problem = match types.class(ty) {
            Class::Function => Some(format!("field {} declared as a function", self.core.quote(name))),
            _ if !types.address_space(ty).is_empty() => {
                let space = types.address_space(ty).spelling();
                Some(format!("'{space}' specified for structure field {}", self.core.quote(name)))
            }
            Class::Void => Some(format!("variable or field {} declared void", self.core.quote(name))),
            Class::Record if !types.is_complete(ty) && name.is_none() => {
                Some("unnamed field has incomplete type".to_owned())
            }
            Class::Record if !types.is_complete(ty) => {
                Some(format!("field {} has incomplete type", self.core.quote(name)))
            }
            _ if types.is_variably_modified(ty) && !self.core.function.is_open() && !self.core.context.prototype => {
                Some(format!("variably modified {} at file scope", self.core.quote(name)))
            }
            _ => None,
        };

        if let Some(problem) = problem {
            self.core.error(loc, problem);
            ty = Type::ERROR;
        }
        let width = width.and_then(|width| self.bit_field_width(declaration, width));
        if width.is_some()
            && self.core.options.unsigned_bit_fields
            && !declaration.has(SpecifierFlags::SIGNED)
            && let TypeKind::Int(kind) = self.core.unit.types.kind(ty)
            && self.core.unit.types.integer(ty).is_some_and(|int| int.signed)
        {
            ty = Type::int(kind.unsigned()).with(ty.qualifiers());
        }
        let align = self.declarators().declared_alignment(declaration);
        let packed = declaration.attributes.marks.contains(Marks::PACKED);
        let expected_align = self.expected_alignment(declaration, width.is_some());
        MemberDeclaration { name, ty, width, align, packed, is_embedded: false, expected_align, loc }
    }

    /// The most that `warn_if_not_aligned` asks for, on a member or on its type.
    fn expected_alignment(&mut self, declaration: &Declaration, is_bit_field: bool) -> Option<u32> {
        let types = &self.core.unit.types;
        let element = types.innermost(declaration.ty);
        let of_typedef = types.variant(declaration.ty).expected_align.or(types.variant(element).expected_align);
        let of_type = of_typedef.or_else(|| self.tags.expected_alignment(types.kind(element)));
        let expected = declaration.attributes.expected_alignment().max(of_type)?;
        if !is_bit_field {
            return Some(expected);
        }

        let name = self.core.quote(declaration.name);
        let message = match of_type {
            Some(_) => format!("cannot declare bit-field {name} with 'warn_if_not_aligned' type"),
            None => format!("'warn_if_not_aligned' may not be specified for {name}"),
        };
        self.core.error(declaration.loc, message);
        None
    }

    fn bit_field_width(&mut self, declaration: &Declaration, width: ExprId) -> Option<u16> {
        let Declaration { name, loc, ty, .. } = *declaration;
        let width = self
            .expressions()
            .small_constant(width, |core| format!("bit-field {} width not an integer constant", core.quote(name)))?;
        let problem = match self.core.unit.types.integer(ty) {
            None if ty.is_error() => return None,
            None => "bit-field {} has invalid type",
            Some(_) if ty.is_atomic() => "bit-field {} has atomic type",
            Some(_) if declaration.has(SpecifierFlags::ALIGNAS) => "alignment specified for bit-field {}",
            Some(_) if width < 0 => "negative width in bit-field {}",
            Some(_) if width == 0 && name.is_some() => "zero width for bit-field {}",
            Some(int) if width > int.bits.into() => "width of {} exceeds its type",
            Some(int) => {
                self.core.lint().check_enumeration_width(declaration, Integer { bits: width as u16, ..int });
                return Some(width as u16);
            }
        };
        self.core.error(loc, problem.replace("{}", &self.core.quote(name)));
        None
    }

    /// Completes a structure or union.
    pub fn define_record(
        &mut self,
        ty: Type,
        members: &[MemberDeclaration],
        attributes: &Attributes,
        pragmas: RecordPragmas,
        loc: Loc,
        end: Loc,
    ) {
        let TypeKind::Record(id) = self.core.unit.types.kind(ty) else { return };
        self.tags.remember_attributes(TypeKind::Record(id), attributes);
        self.check_flexible_members(members, self.core.unit.types.records[id].is_union);
        let style = self.record_style(attributes, pragmas);

        self.core.unit.types.define_record(id, members, style);
        let is_big_endian = attributes.marks.contains(Marks::BIG_ENDIAN)
            || pragmas.is_big_endian && !attributes.marks.contains(Marks::LITTLE_ENDIAN);
        if is_big_endian {
            self.core.unit.types.reverse_record(id);
        }
        self.core.lint().check_record(id, members, attributes, end);
        if members.iter().any(|member| self.core.unit.types.has_variable_size(member.ty)) {
            self.core.pedantic(loc, "a member of a structure or union cannot have a variably modified type");
            self.lay_out_at_run_time(ty, members, style);
        }
        self.core.lint().check_expected_alignments(id, members, style.align, end);
        self.core.lint().check_punned_orders(id);

        let transparent =
            attributes.marks.contains(Marks::TRANSPARENT_UNION) && self.declarators().check_transparency(ty, loc);
        let record = &mut self.core.unit.types.records[id];
        record.may_alias = attributes.marks.contains(Marks::MAY_ALIAS);
        record.transparent = transparent;
        if record.size > limits::OBJECT_BYTES {
            record.size = 1;
            self.core.error(loc, format!("type {} is too large", self.core.show(ty)));
        }

        self.index_members(id);
        let Record { original, tag, .. } = self.core.unit.types.records[id];
        if let Some(tag) = tag.filter(|_| original != id) {
            self.scopes.bind(tag, Entity::Tag(ty), loc);
            if !self.core.unit.types.same_members(id, original) {
                self.core.error(loc, format!("redefinition of struct or union {}", self.core.quote(tag)));
            }
        }
    }

    fn record_style(&self, attributes: &Attributes, pragmas: RecordPragmas) -> RecordStyle {
        let options = &self.core.options;
        RecordStyle {
            packed: attributes.marks.contains(Marks::PACKED) || options.all_packed,
            align: attributes.type_changes().iter().rev().find_map(|change| match *change {
                TypeChange::Aligned(align) => Some(align),
                _ => None,
            }),
            max_member_align: if options.all_packed { options.pack_struct } else { pragmas.pack },
            max_gap_align: options.pack_struct,
            biggest_alignment: options.biggest_alignment(),
            has_whole_units: attributes.marks.contains(Marks::MS_STRUCT)
                || options.whole_units && !attributes.marks.contains(Marks::GCC_STRUCT),
        }
    }

    fn index_members(&mut self, id: RecordId) {
        let typedefs_are_names = self.core.options.plan9_extensions;
        for (name, field) in self.core.members.index(&self.core.unit.types, id, typedefs_are_names) {
            let loc = self.core.unit.types.fields[field].loc;
            self.core.error(loc, format!("duplicate member {}", self.core.quote(name)));
        }
    }

    fn check_flexible_members(&mut self, members: &[MemberDeclaration], is_union: bool) {
        for (index, member) in members.iter().enumerate() {
            let TypeKind::Array { length: ArrayLength::Unknown, .. } = self.core.unit.types.kind(member.ty) else {
                continue;
            };
            if is_union {
                self.core.error(member.loc, "flexible array member in union");
            } else if index + 1 < members.len() {
                self.core.error(member.loc, "flexible array member not at end of struct");
            } else if members[..index].iter().all(|other| other.name.is_none() && other.width.is_some()) {
                self.core.error(member.loc, "flexible array member in a struct with no named members");
            } else {
                self.core.pedantic_before(Standard::C99, member.loc, "ISO C90 does not support flexible array members");
            }
        }
    }
}
