//! Enumerations: their enumerators, and the integer types that stand for them.

use rustc_hash::FxHashSet;
use weft_base::Loc;
use weft_pp::{Name, Standard};

use super::layer::TaggedTypes;
use crate::check::core::Core;
use crate::check::parts::scopes::{Entity, Space};
use crate::check::syntax::{Attributes, Marks, TypeChange};
use crate::constant::{integer, wide};
use crate::tree::{Bits, ExprId};
use crate::types::{Enum, EnumId, Enumerator, IntKind, Integer, Type, TypeKind};
use crate::unit::GlobalFlags;

const INT: Integer = Integer { bits: 32, signed: true };

const LONG: Integer = Integer { bits: 64, signed: true };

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

impl TaggedTypes<'_, '_> {
    /// Gives an enumeration the underlying type written after its colon.
    pub fn fix_underlying_type(&mut self, ty: Type, written: Type, loc: Loc) -> Option<Type> {
        let TypeKind::Enum(id) = self.core.unit.types.kind(ty) else { return None };
        if !matches!(self.core.unit.types.kind(written), TypeKind::Int(_) | TypeKind::Bool) {
            self.core.error(loc, "invalid 'enum' underlying type");
            return None;
        }
        let earlier = self.core.unit.types.enums[id].underlying.replace(written.unqualified());
        if earlier.is_some_and(|earlier| !self.core.unit.types.compatible(earlier, written.unqualified())) {
            self.core.error(loc, "'enum' underlying type incompatible with previous declaration");
        }
        Some(written.unqualified())
    }

    pub fn begin_enum(&self, ty: Type, fixed: Option<Type>) -> EnumBuilder {
        let TypeKind::Enum(id) = self.core.unit.types.kind(ty) else {
            panic!("an enumeration's tag names an enumeration")
        };
        let enums = &self.core.unit.types.enums;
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
        let (value, mut ty) = match written.and_then(|id| self.written_enumerator(id, name)) {
            Some(given) => given,
            None => self.next_enumerator(builder, loc),
        };

        let fits = |to| integer::fits(value, self.range_of(ty), to);
        if let Some(fixed) = builder.fixed {
            if !fits(self.range_of(fixed)) {
                self.core.error(loc, "enumerator value outside the range of underlying type");
            }
            ty = builder.ty;
        } else if fits(INT) {
            ty = Type::INT;
        } else {
            self.core.pedantic_before(Standard::C23, loc, "ISO C restricts enumerator values to range of 'int'");
        }

        builder.last = Some((value, ty));
        let maybe_unused = attributes.flags.contains(GlobalFlags::UNUSED);
        self.core.unit.types.enums[builder.id].enumerators.push(Enumerator {
            name,
            value: value as i128,
            maybe_unused,
        });
        if let Some(earlier) = self.scopes.find_here(name, Space::Ordinary) {
            match earlier.entity {
                Entity::Enumerator { .. } if builder.repeated.remove(&name) => {}
                Entity::Enumerator { .. } => {
                    self.core.redeclared(name, earlier.loc, loc, "redeclaration of enumerator")
                }
                _ => self.core.different_kind(name, earlier.loc, loc),
            }
        }
        self.core.lint().check_shadowing(self.scopes, name, ty, loc);
        let entity = Entity::Enumerator { value: Bits::new(value), ty, enumeration: builder.id };
        self.scopes.declare(name, entity, attributes, loc);
    }

    fn range_of(&self, ty: Type) -> Integer {
        self.core.unit.types.integer(ty).expect("enumerators are integers")
    }

    fn written_enumerator(&mut self, id: ExprId, name: Name) -> Option<(u128, Type)> {
        let complaint = |core: &Core| format!("enumerator value for {} is not an integer constant", core.quote(name));
        let (value, range) = self.expressions().integer_constant(id, complaint)?;
        if range.is_wide() {
            return self.narrowed_enumerator(value, range, self.core.body.loc_of(id));
        }
        Some((value, self.core.unit.types.plain(self.core.body.type_of(id))))
    }

    /// No enumeration is as wide as a wide `_BitInt`, so the value gets the first standard type that holds it.
    fn narrowed_enumerator(&mut self, value: u128, range: Integer, loc: Loc) -> Option<(u128, Type)> {
        let types = &self.core.unit.types;
        for ty in [Type::LONG, Type::ULONG, Type::int(IntKind::Int128), Type::int(IntKind::UInt128)] {
            if wide::fits(types, value, range, self.range_of(ty)) {
                return Some((wide::convert(types, value, range, self.range_of(ty)), ty));
            }
        }
        self.core.error(loc, "enumerator value outside the range of 'intmax_t'");
        None
    }

    /// One more than the last. C23 moves on to a wider type where it has to.
    fn next_enumerator(&mut self, builder: &EnumBuilder, loc: Loc) -> (u128, Type) {
        let Some((last, ty)) = builder.last else { return (0, Type::INT) };
        let range = self.range_of(ty);
        if last != range.max() {
            (last.wrapping_add(1), ty)
        } else if self.core.since(Standard::C23) && range.bits < 64 {
            (last + 1, Type::LONG)
        } else if self.core.since(Standard::C23) && range == LONG {
            (last + 1, Type::ULONG)
        } else {
            self.core.error(loc, "overflow in enumeration values");
            (last, ty)
        }
    }

    pub fn finish_enum(&mut self, builder: EnumBuilder, attributes: &Attributes, loc: Loc) {
        self.tags.remember_attributes(TypeKind::Enum(builder.id), attributes);
        self.declarators().ignore_attributes_of_records(attributes.marks, loc);
        self.core.unit.types.enums[builder.id].may_alias = attributes.marks.contains(Marks::MAY_ALIAS);
        if builder.fixed.is_none() {
            self.choose_underlying_type(&builder, attributes, loc);
        }
        let Enum { original, tag, .. } = self.core.unit.types.enums[builder.id];
        if let Some(tag) = tag.filter(|_| original != builder.id) {
            self.scopes.bind(tag, Entity::Tag(builder.ty), loc);
            if !self.core.unit.types.same_enumerators(builder.id, original) {
                self.core.error(loc, format!("conflicting redefinition of enum {}", self.core.quote(tag)));
            }
        }
    }

    fn choose_underlying_type(&mut self, builder: &EnumBuilder, attributes: &Attributes, loc: Loc) {
        let values = || self.core.unit.types.enums[builder.id].enumerators.iter().map(|enumerator| enumerator.value);
        let low = values().min().unwrap_or(0);
        let high = values().max().unwrap_or(0);
        let holds = |int: Integer| low >= int.min() && (high < 0 || high as u128 <= int.max());
        // GCC takes `packed` and `aligned` to conflict on an enumeration, and keeps the first.
        let packed = attributes.marks & (Marks::PACKED | Marks::ALIGNED_FIRST) == Marks::PACKED;
        let smallest = if packed || self.core.options.short_enums { 1 } else { 4 };
        let bytes = [1, 2, 4, 8]
            .into_iter()
            .find(|&bytes| bytes >= smallest && holds(Integer { bits: bytes * 8, signed: low < 0 }));
        if bytes.is_none() {
            self.core.tolerate(loc, "enumeration values exceed range of largest integer");
        }

        let mut underlying =
            self.core.unit.types.integer_of_size(bytes.unwrap_or(8).into(), low < 0).expect("a size of an integer");
        for &change in attributes.type_changes() {
            if let TypeChange::Mode(mode) = change {
                underlying = Some(self.declarators().with_mode(underlying, mode, loc))
                    .filter(|ty| !ty.is_error())
                    .unwrap_or(underlying);
            }
        }

        self.core.unit.types.enums[builder.id].underlying = Some(underlying);
        self.core.unit.types.enums[builder.id].packed = packed;
        if holds(INT) {
            return;
        }
        let int = self.core.unit.types.integer(underlying).expect("it is an integer");
        let all = self.core.since(Standard::C23);
        for enumerator in &self.core.unit.types.enums[builder.id].enumerators {
            if let Some(binding) = self.scopes.find_mut(enumerator.name, Space::Ordinary)
                && (all || i32::try_from(enumerator.value).is_err())
            {
                let value = Bits::new(int.wrap(enumerator.value as u128));
                binding.entity = Entity::Enumerator { value, ty: builder.ty, enumeration: builder.id };
            }
        }
    }
}
