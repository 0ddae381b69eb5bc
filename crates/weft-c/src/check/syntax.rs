//! What the parser tells the checker about a declaration.

use bitflags::bitflags;
use weft_base::Loc;
use weft_pp::Name;
use weft_target::ConventionId;

use crate::contract::Contract;
use crate::format::style::Format;
use crate::options::Visibility;
use crate::types::{Qualifiers, Type};
use crate::unit::{Details, GlobalFlags, GlobalId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    None,
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

bitflags! {
    /// The attributes without arguments that the checker consumes itself.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u16 {
        const PACKED = 1;
        const MAY_ALIAS = 2;
        const TRANSPARENT_UNION = 4;
        const FALLTHROUGH = 8;
        const DEPRECATED = 16;
        const WEAKREF = 32;
        /// `aligned` was written, and no `packed` before it.
        const ALIGNED_FIRST = 64;
        const NON_STRING = 1 << 7;
        const MS_STRUCT = 1 << 8;
        const GCC_STRUCT = 1 << 9;
        const BIG_ENDIAN = 1 << 10;
        const LITTLE_ENDIAN = 1 << 11;
        const DESIGNATED_INIT = 1 << 12;
    }
}

impl Marks {
    pub const STORAGE_ORDER: Self = Self::BIG_ENDIAN.union(Self::LITTLE_ENDIAN);
    /// Those that only a structure or a union can take.
    pub const OF_RECORDS: Self = Self::MS_STRUCT.union(Self::GCC_STRUCT).union(Self::STORAGE_ORDER);
}

#[derive(Clone, Debug, Default)]
pub struct Attributes {
    pub flags: GlobalFlags,
    pub marks: Marks,
    /// The greatest alignment asked for, which is the one that an object or a member gets.
    pub align: Option<u32>,
    pub visibility: Option<Visibility>,
    pub format: Option<Format>,
    pub contract: Option<Box<Contract>>,
    pub convention: Option<ConventionId>,
    pub rare: Option<Box<RareAttributes>>,
}

#[derive(Clone, Debug, Default)]
pub struct RareAttributes {
    pub details: Details,
    /// In the order in which GCC applies them: each may undo an earlier one.
    pub type_changes: Vec<TypeChange>,
    /// How many of them come from `[[...]]` after the declared name. These stay first.
    pub changes_on_name: usize,
    pub alias: Option<String>,
    pub resolver: Option<String>,
    pub cleanup: Option<GlobalId>,
    pub deprecation: Option<String>,
    /// The functions and objects that `copy` names.
    pub models: Vec<GlobalId>,
}

/// An attribute that makes another type of a type.
#[derive(Clone, Copy, Debug)]
pub enum TypeChange {
    Aligned(u32),
    /// `warn_if_not_aligned`
    ExpectedAlignment(u32),
    Mode(Name),
    VectorSize(u64),
}

/// Attributes that stand inside a declarator.
#[derive(Clone, Debug)]
pub struct EmbeddedAttributes {
    pub attributes: Attributes,
    /// How many derivations lie between them and the name.
    pub position: usize,
    /// They are written `[[...]]`, and so mean exactly the type before them.
    pub is_standard: bool,
}

impl Attributes {
    pub fn rare(&mut self) -> &mut RareAttributes {
        self.rare.get_or_insert_default()
    }

    pub fn contract(&mut self) -> &mut Contract {
        self.contract.get_or_insert_default()
    }

    pub fn type_changes(&self) -> &[TypeChange] {
        self.rare.as_ref().map_or(&[], |rare| &rare.type_changes)
    }

    pub fn ask_alignment(&mut self, align: impl Into<Option<u32>>) {
        let Some(align) = align.into() else { return };
        if !self.marks.contains(Marks::PACKED) {
            self.marks |= Marks::ALIGNED_FIRST;
        }
        self.align = self.align.max(Some(align));
        self.rare().type_changes.push(TypeChange::Aligned(align));
    }

    pub fn expect_alignment(&mut self, align: u32) {
        self.rare().type_changes.push(TypeChange::ExpectedAlignment(align));
    }

    /// What `warn_if_not_aligned` says.
    pub fn expected_alignment(&self) -> Option<u32> {
        self.type_changes().iter().rev().find_map(|change| match *change {
            TypeChange::ExpectedAlignment(align) => Some(align),
            _ => None,
        })
    }

    /// Moves the changes from `first` on, which were written last, before the others but those on the name.
    pub fn apply_first(&mut self, first: usize) {
        if let Some(rare) = &mut self.rare {
            rare.type_changes[rare.changes_on_name..].rotate_left(first - rare.changes_on_name);
        }
    }

    /// Adds attributes that were written in another place.
    pub fn merge(&mut self, other: Attributes) {
        let Attributes { flags, marks, align, visibility, format, contract, convention, rare } = other;
        self.flags |= flags;
        self.marks |= marks;
        self.align = self.align.max(align);
        self.visibility = self.visibility.or(visibility);
        self.format = self.format.or(format);
        self.convention = self.convention.or(convention);
        if let Some(contract) = contract {
            self.contract().merge(&contract);
        }
        let Some(rare) = rare else { return };
        let RareAttributes { details, type_changes, changes_on_name: _, alias, resolver, cleanup, deprecation, models } =
            *rare;
        let own = self.rare();
        own.details.merge(details);
        own.type_changes.extend(type_changes);
        own.models.extend(models);
        own.alias = own.alias.take().or(alias);
        own.resolver = own.resolver.take().or(resolver);
        own.cleanup = own.cleanup.or(cleanup);
        own.deprecation = own.deprecation.take().or(deprecation);
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct SpecifierFlags: u16 {
        const THREAD_LOCAL = 1;
        const INLINE = 2;
        const NORETURN = 4;
        const CONSTEXPR = 8;
        /// No type was written.
        const IMPLICIT_INT = 16;
        /// The type is that of the initializer.
        const INFERRED = 32;
        /// The type was written with `struct`, `union` or `enum`.
        const TAGGED = 64;
        const ALIGNAS = 128;
        /// The type says `signed`, itself or through a typedef that `-funsigned-bitfields` had recorded.
        const SIGNED = 1 << 8;
        /// The brackets of an array parameter hold `static`.
        const STATIC_BOUND = 1 << 9;
    }
}

/// The specifiers of a declaration; after a declarator has been applied, the whole declaration of one name.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Option<Name>,
    pub loc: Loc,
    /// Where the specifiers begin.
    pub start: Loc,
    pub ty: Type,
    pub storage: Storage,
    pub flags: SpecifierFlags,
    /// From `_Alignas`; zero asks for nothing.
    pub alignas: u32,
    /// Those in the brackets of an array parameter.
    pub array_qualifiers: Qualifiers,
    pub attributes: Attributes,
    /// From the name outwards, until the declarator is applied.
    pub embedded: Vec<EmbeddedAttributes>,
}

impl Declaration {
    pub fn new(ty: Type, loc: Loc) -> Self {
        Declaration {
            name: None,
            loc,
            start: loc,
            ty,
            storage: Storage::None,
            flags: SpecifierFlags::empty(),
            alignas: 0,
            array_qualifiers: Qualifiers::empty(),
            attributes: Attributes::default(),
            embedded: Vec::new(),
        }
    }

    /// A copy of these specifiers, for one declarator to complete.
    #[inline]
    pub fn for_declarator(&self) -> Self {
        let owns_memory = self.attributes.contract.is_some() || self.attributes.rare.is_some();
        let attributes = if owns_memory {
            self.attributes.clone()
        } else {
            Attributes { contract: None, rare: None, ..self.attributes }
        };
        Declaration { attributes, embedded: Vec::new(), ..*self }
    }

    pub fn has_storage_class(&self) -> bool {
        self.storage != Storage::None || self.has(SpecifierFlags::CONSTEXPR | SpecifierFlags::THREAD_LOCAL)
    }

    pub fn has(&self, flag: SpecifierFlags) -> bool {
        self.flags.intersects(flag)
    }
}
