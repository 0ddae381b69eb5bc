//! Which accesses C's type rules keep apart.
//!
//! A tag holds the kind of scalar and the innermost structure member on the way to it. A member is known by its offset
//! and its name, not by its structure: that is the same in every unit, and it spares the programs that reach one
//! structure through another that begins alike.

use std::hash::{Hash, Hasher};

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHasher;
use weft_ir::AliasTag;
use weft_pp::Interner;

use crate::types::{FieldId, FloatKind, IntKind, Type, TypeKind, Types};

/// How an access reached its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    /// By its name or through a pointer, which may point to a member of anything.
    Direct,
    Member(u16),
    /// Through a union, a `may_alias` type or a cast in plain sight.
    Untyped,
}

impl Path {
    pub fn tag(self, types: &Types, ty: Type) -> AliasTag {
        let member = match self {
            Path::Direct => 0,
            Path::Member(member) => member,
            Path::Untyped => return AliasTag::ANY,
        };
        match scalar_kind(types, ty) {
            Some(kind) if !types.may_alias(ty) => AliasTag::new(kind, member.into()),
            _ => AliasTag::ANY,
        }
    }
}

/// Integers of one size share a kind, as do all pointers. Characters have none.
fn scalar_kind(types: &Types, ty: Type) -> Option<u32> {
    Some(match types.kind(ty) {
        TypeKind::Int(IntKind::Char | IntKind::SChar | IntKind::UChar) => return None,
        TypeKind::Int(kind) => kind.bits(types.layout).ilog2() - 3,
        TypeKind::Enum(id) => return scalar_kind(types, types.enums[id].underlying?),
        TypeKind::Bool => 5,
        TypeKind::Pointer(_) | TypeKind::NullPointer => 6,
        TypeKind::Float(FloatKind::Float16) => 8,
        TypeKind::Float(kind) => 5 + types.format(kind).bits() / 16,
        _ => return None,
    })
}

#[derive(Default)]
pub struct AliasTags {
    /// Zero for a member that has not been accessed.
    numbers: SecondaryMap<FieldId, u16>,
}

impl AliasTags {
    /// The path to a member of `record`, which was reached by `outer`.
    pub fn member(&mut self, types: &Types, names: &Interner, outer: Path, record: Type, id: FieldId) -> Path {
        let field = &types.fields[id];
        if outer == Path::Untyped || types.records[field.record].is_union || types.may_alias(record) {
            return Path::Untyped;
        }
        if self.numbers[id] == 0 {
            let mut hasher = FxHasher::default();
            // First members go by many names in the headers that structures share.
            (field.offset, field.name.filter(|_| field.offset > 0).map(|name| names.get(name))).hash(&mut hasher);
            self.numbers[id] = (hasher.finish() % u64::from(AliasTag::MAX_MEMBER)) as u16 + 1;
        }
        Path::Member(self.numbers[id])
    }
}
