//! The table of macros.
//!
//! Definitions are only ever added, so a call that is under way survives an `#undef`. Most macros are never used, so
//! a definition stays as text until it is, unless it is the user's and may hold an error.

use std::ops::Range;

use weft_base::Loc;

use crate::names::Name;
use crate::token::{Token, flag};

/// Room for the macros of a dozen standard headers, and for the tokens of those that get used.
const USUAL_MACROS: usize = 2560;
const USUAL_TOKENS: usize = 4096;

/// A macro whose expansion is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Timestamp,
    Pragma,
    HasInclude,
    HasIncludeNext,
    HasEmbed,
    HasFunction,
    HasAttribute,
    HasStandardAttribute,
}

pub(crate) const BUILTINS: &[(&str, Builtin)] = &[
    ("__FILE__", Builtin::File),
    ("__FILE_NAME__", Builtin::FileName),
    ("__BASE_FILE__", Builtin::BaseFile),
    ("__LINE__", Builtin::Line),
    ("__COUNTER__", Builtin::Counter),
    ("__INCLUDE_LEVEL__", Builtin::IncludeLevel),
    ("__DATE__", Builtin::Date),
    ("__TIME__", Builtin::Time),
    ("__TIMESTAMP__", Builtin::Timestamp),
    ("_Pragma", Builtin::Pragma),
    ("__has_include", Builtin::HasInclude),
    ("__has_include_next", Builtin::HasIncludeNext),
    ("__has_embed", Builtin::HasEmbed),
    ("__has_builtin", Builtin::HasFunction),
    ("__has_attribute", Builtin::HasAttribute),
    ("__has_cpp_attribute", Builtin::HasAttribute),
    ("__has_c_attribute", Builtin::HasStandardAttribute),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Still text.
    Unread,
    Object,
    Function {
        variadic: bool,
    },
    Builtin(Builtin),
    /// Not a macro: a name that `#pragma GCC poison` forbids.
    Poisoned,
}

/// The most that a macro's body asks of substitution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Work {
    #[default]
    Copy,
    Parameters,
    /// `#`, `##` or `__VA_OPT__`.
    Operators,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MacroId(pub u32);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Macro {
    pub shape: Shape,
    /// Its expansion is being read.
    pub active: bool,
    pub work: Work,
    /// The main file defines it, and nothing has expanded or tested it yet.
    pub awaits_use: bool,
    /// The name in the `#define`.
    pub loc: Loc,
    /// Offsets in the text: the start of the name, its end, and the end of the line.
    pub name_start: u32,
    pub name_end: u32,
    pub line_end: u32,
    /// Indices in [`Macros::tokens`]: the parameters, then the body.
    pub parameters_start: u32,
    pub body_start: u32,
    pub body_end: u32,
}

impl Macro {
    pub fn new(shape: Shape, loc: Loc) -> Macro {
        Macro {
            shape,
            active: false,
            work: Work::Copy,
            awaits_use: false,
            loc,
            name_start: 0,
            name_end: 0,
            line_end: 0,
            parameters_start: 0,
            body_start: 0,
            body_end: 0,
        }
    }

    /// All that follows the name.
    pub fn text(&self) -> Range<usize> {
        self.name_end as usize..self.line_end as usize
    }

    pub fn parameters(&self) -> Range<usize> {
        self.parameters_start as usize..self.body_start as usize
    }

    pub fn body(&self) -> Range<usize> {
        self.body_start as usize..self.body_end as usize
    }
}

pub(crate) struct Macros {
    /// By name: one more than the macro's number, or zero.
    bindings: Vec<u32>,
    list: Vec<Macro>,
    /// In a body, a token's location is its distance from the macro's name.
    pub tokens: Vec<Token>,
}

impl Default for Macros {
    fn default() -> Macros {
        Macros {
            bindings: Vec::new(),
            list: Vec::with_capacity(USUAL_MACROS),
            tokens: Vec::with_capacity(USUAL_TOKENS),
        }
    }
}

impl Macros {
    #[inline(always)]
    pub fn lookup(&self, name: Name) -> Option<MacroId> {
        self.bindings.get(name.index())?.checked_sub(1).map(MacroId)
    }

    /// The macro that this token may call. Paints the token if it may not.
    #[inline(always)]
    pub fn callable(&self, token: &mut Token) -> Option<MacroId> {
        let id = self.lookup(token.ident()?)?;
        if self[id].active {
            token.flags |= flag::PAINTED;
        }
        if token.has(flag::PAINTED) { None } else { Some(id) }
    }

    #[inline]
    pub fn is_defined(&self, name: Name) -> bool {
        self.lookup(name).is_some_and(|id| self[id].shape != Shape::Poisoned)
    }

    /// The same, where the program asks, which counts as a use.
    pub fn test(&mut self, name: Name) -> bool {
        if let Some(id) = self.lookup(name) {
            self[id].awaits_use = false;
        }
        self.is_defined(name)
    }

    #[inline]
    pub fn add(&mut self, definition: Macro) -> MacroId {
        self.list.push(definition);
        MacroId(self.list.len() as u32 - 1)
    }

    #[inline]
    pub fn bind(&mut self, name: Name, id: Option<MacroId>) {
        if self.bindings.len() <= name.index() {
            self.bindings.resize((name.index() + 1).next_power_of_two(), 0);
        }
        self.bindings[name.index()] = id.map_or(0, |id| id.0 + 1);
    }

    /// The macros now defined, oldest first.
    pub fn defined(&self) -> Vec<(Name, MacroId)> {
        let names = (0..self.bindings.len() as u32).map(Name);
        let mut defined: Vec<_> = names.filter_map(|name| Some((name, self.lookup(name)?))).collect();
        defined.sort_by_key(|(_, id)| id.0);
        defined
    }
}

impl std::ops::Index<MacroId> for Macros {
    type Output = Macro;

    #[inline(always)]
    fn index(&self, id: MacroId) -> &Macro {
        &self.list[id.0 as usize]
    }
}

impl std::ops::IndexMut<MacroId> for Macros {
    #[inline(always)]
    fn index_mut(&mut self, id: MacroId) -> &mut Macro {
        &mut self.list[id.0 as usize]
    }
}
