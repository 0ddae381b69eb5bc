//! The types, variables, scopes and functions of a unit, as its source declared them.

use crate::entities::Symbol;
use cranelift_entity::{PrimaryMap, entity_impl};
use weft_base::Loc;

macro_rules! entities {
    ($($name:ident $prefix:literal;)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

entities! {
    Type "type";
    Variable "variable";
    Scope "scope";
    Routine "routine";
}

#[derive(Clone, Debug, Default)]
pub struct Declarations {
    pub types: PrimaryMap<Type, TypeData>,
    pub variables: PrimaryMap<Variable, VariableData>,
    /// Each comes after its parent.
    pub scopes: PrimaryMap<Scope, ScopeData>,
    pub routines: PrimaryMap<Routine, RoutineData>,
    pub linked: Linked,
}

/// Where declarations came from that were read back for link-time optimization, when no source map is left.
#[derive(Clone, Debug, Default)]
pub struct Linked {
    pub units: Vec<UnitData>,
    pub files: Vec<Vec<u8>>,
    /// The file and the line of each location, from one.
    pub lines: Vec<(u32, u32)>,
}

/// One source that was compiled with `-g`.
#[derive(Clone, Debug)]
pub struct UnitData {
    pub name: Vec<u8>,
    /// What relative names are relative to.
    pub folder: Vec<u8>,
    pub has_variables: bool,
    /// Of DWARF.
    pub version: u16,
    /// Its declarations lie between the end of the unit before it and this.
    pub end: Extent,
}

/// How long the tables are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub types: usize,
    pub variables: usize,
    pub scopes: usize,
    pub routines: usize,
    pub files: usize,
    pub lines: usize,
}

#[derive(Clone, Debug, Default)]
pub struct TypeData {
    /// Of a basic type, a typedef or a tag; otherwise empty.
    pub name: Box<str>,
    pub location: Loc,
    /// None if the type is incomplete or its size varies.
    pub size: Option<u64>,
    /// It is, or is derived from, a variable-length array.
    pub is_varying: bool,
    pub kind: TypeKind,
}

#[derive(Clone, Debug, Default)]
pub enum TypeKind {
    #[default]
    Void,
    Basic(Encoding),
    /// A basic type whose most significant byte comes first.
    BigEndian(Encoding),
    Typedef(Type),
    Qualified(Qualifier, Type),
    Pointer(Type),
    Array {
        element: Type,
        length: Length,
    },
    Vector {
        element: Type,
        lanes: u32,
    },
    /// The members are listed only if the front end was asked for everything.
    Record {
        is_union: bool,
        members: Box<[Member]>,
    },
    /// `underlying` is none while it is incomplete.
    Enumeration {
        underlying: Option<Type>,
        enumerators: Box<[Enumerator]>,
    },
    Function {
        result: Type,
        parameters: Box<[Type]>,
        is_variadic: bool,
        is_prototyped: bool,
    },
}

/// How the bits of a basic type are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Boolean,
    Signed,
    Unsigned,
    SignedChar,
    UnsignedChar,
    Float,
    ComplexFloat,
    ComplexInteger,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Qualifier {
    Const,
    Volatile,
    Restrict,
    Atomic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Fixed(u64),
    Unknown,
    In(Variable),
}

#[derive(Clone, Debug)]
pub struct Member {
    /// Empty for an anonymous structure or union.
    pub name: Box<str>,
    pub ty: Type,
    pub offset: u64,
    /// Of a bit-field: its first bit, counted from `offset`, and its width.
    pub bits: Option<(u32, u16)>,
}

#[derive(Clone, Debug)]
pub struct Enumerator {
    pub name: Box<str>,
    pub value: i128,
}

#[derive(Clone, Debug)]
pub struct VariableData {
    /// Empty for one that the compiler made up, such as the length of an array.
    pub name: Box<str>,
    pub ty: Type,
    pub location: Loc,
    /// None at file scope, and in a block that has no code.
    pub scope: Option<Scope>,
    pub storage: Storage,
    /// What its slot or its binding holds is its address.
    pub is_indirect: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Parameter,
    Automatic,
    /// Without a symbol if nothing needed it.
    Static {
        symbol: Option<Symbol>,
        is_external: bool,
        is_defined: bool,
        /// The bytes of a small one that cannot change.
        constant: Option<u64>,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct ScopeData {
    pub routine: Routine,
    /// None for the scope of the parameters and of the outermost block.
    pub parent: Option<Scope>,
}

#[derive(Clone, Debug)]
pub struct RoutineData {
    pub name: Box<str>,
    pub ty: Type,
    pub location: Loc,
    pub scope: Scope,
    pub parameters: Box<[Variable]>,
    pub is_external: bool,
}

impl Declarations {
    pub fn extent_after(&self, earlier: Extent) -> Extent {
        Extent {
            types: earlier.types + self.types.len(),
            variables: earlier.variables + self.variables.len(),
            scopes: earlier.scopes + self.scopes.len(),
            routines: earlier.routines + self.routines.len(),
            files: earlier.files + self.linked.files.len(),
            lines: earlier.lines + self.linked.lines.len(),
        }
    }

    /// Takes in declarations that are numbered to follow these.
    pub(crate) fn append(&mut self, mut next: Declarations, rename: impl Fn(Symbol) -> Symbol) {
        for data in next.variables.values_mut() {
            if let Storage::Static { symbol: Some(symbol), .. } = &mut data.storage {
                *symbol = rename(*symbol);
            }
        }
        for (_, data) in next.types {
            self.types.push(data);
        }
        for (_, data) in next.variables {
            self.variables.push(data);
        }
        for (_, data) in next.scopes {
            self.scopes.push(data);
        }
        for (_, data) in next.routines {
            self.routines.push(data);
        }
        self.linked.units.append(&mut next.linked.units);
        self.linked.files.append(&mut next.linked.files);
        self.linked.lines.append(&mut next.linked.lines);
    }

    /// The type without its typedef names and qualifiers.
    pub fn plain(&self, mut ty: Type) -> &TypeData {
        while let TypeKind::Typedef(inner) | TypeKind::Qualified(_, inner) = self.types[ty].kind {
            ty = inner;
        }
        &self.types[ty]
    }

    /// Of a basic type or an enumeration.
    pub fn encoding(&self, ty: Type) -> Option<Encoding> {
        match self.plain(ty).kind {
            TypeKind::Basic(encoding) | TypeKind::BigEndian(encoding) => Some(encoding),
            TypeKind::Enumeration { underlying, .. } => self.encoding(underlying?),
            _ => None,
        }
    }

    pub fn is_signed(&self, ty: Type) -> bool {
        matches!(self.encoding(ty), Some(Encoding::Signed | Encoding::SignedChar))
    }
}
