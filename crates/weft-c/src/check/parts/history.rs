//! What the declarations of a global have said so far, beyond what lowering needs, and what `inline` comes to.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::pragmas::PragmaOptions;
use crate::format::style::Format;
use crate::types::{Type, Types};
use crate::unit::GlobalId;

#[derive(Clone, Copy, Default)]
struct Entry {
    /// How often expressions name it, and how often only to assign to it or to call it from itself.
    mentions: u32,
    idle_mentions: u32,
    is_implicit: bool,
    is_constexpr: bool,
    /// Its body is that of a GNU `extern inline`, which another definition may replace.
    is_replaceable: bool,
    /// Under GNU rules, a declaration says `inline` without `extern`.
    has_plain_inline: bool,
    /// A declaration makes the definition of this inline function an external one.
    has_external_definition: bool,
    format: Option<Format>,
}

/// What one declaration of a function says about `inline`.
#[derive(Clone, Copy)]
pub struct InlineDeclaration {
    /// Those of `-fgnu89-inline` and the attribute `gnu_inline`, and not C99's.
    pub follows_gnu_rules: bool,
    pub is_inline: bool,
    pub is_extern: bool,
    pub is_at_file_scope: bool,
}

#[derive(Default)]
pub struct History {
    entries: SecondaryMap<GlobalId, Entry>,
    /// The parameters of old-style definitions, as they are passed.
    old_style: FxHashMap<GlobalId, Box<[Type]>>,
    /// The pragmas under which a function was last declared, if there were any.
    pragma_options: FxHashMap<GlobalId, PragmaOptions>,
}

impl History {
    #[inline]
    pub fn mention(&mut self, id: GlobalId) {
        self.entries[id].mentions += 1;
    }

    pub fn is_mentioned(&self, id: GlobalId) -> bool {
        self.entries[id].mentions > 0
    }

    /// One of the mentions is no reason for the global to exist.
    pub fn discount_mention(&mut self, id: GlobalId) {
        self.entries[id].idle_mentions += 1;
    }

    pub fn is_read(&self, id: GlobalId) -> bool {
        self.entries[id].mentions > self.entries[id].idle_mentions
    }

    /// Whether the function has so far only been called without a declaration.
    pub fn is_implicit(&self, id: GlobalId) -> bool {
        self.entries[id].is_implicit
    }

    pub fn set_implicit(&mut self, id: GlobalId, is_implicit: bool) {
        self.entries[id].is_implicit = is_implicit;
    }

    pub fn is_constexpr(&self, id: GlobalId) -> bool {
        self.entries[id].is_constexpr
    }

    pub fn make_constexpr(&mut self, id: GlobalId) {
        self.entries[id].is_constexpr = true;
    }

    pub fn format(&self, id: GlobalId) -> Option<Format> {
        self.entries[id].format
    }

    pub fn set_format(&mut self, id: GlobalId, format: Format) {
        self.entries[id].format = Some(format);
    }

    pub fn remember_pragmas(&mut self, id: GlobalId, options: &PragmaOptions) {
        if !options.is_empty() {
            self.pragma_options.insert(id, options.clone());
        }
    }

    pub fn take_pragmas(&mut self, id: GlobalId) -> PragmaOptions {
        self.pragma_options.remove(&id).unwrap_or_default()
    }

    pub fn define_old_style(&mut self, id: GlobalId, passed: Box<[Type]>) {
        self.old_style.insert(id, passed);
    }

    /// Whether a prototype agrees with the function's old-style definition, if it has had one.
    pub fn fits_definition(&self, id: GlobalId, declared: Type, types: &Types) -> bool {
        let Some(defined) = self.old_style.get(&id) else { return true };
        let Some(signature) = types.signature(declared).filter(|signature| signature.prototyped) else { return true };
        let declared = types.parameters(signature);
        defined.len() == declared.len() && defined.iter().zip(declared).all(|(&a, &b)| types.compatible(a, b))
    }

    /// Whether the function's body is that of a GNU `extern inline`, which another definition may replace.
    pub fn is_replaceable(&self, id: GlobalId) -> bool {
        self.entries[id].is_replaceable
    }

    pub fn set_replaceable(&mut self, id: GlobalId, is_replaceable: bool) {
        self.entries[id].is_replaceable = is_replaceable;
    }

    /// Adds a declaration, and tells whether the function's body is now the external definition and no mere inline one.
    pub fn add_inline_declaration(&mut self, id: GlobalId, declaration: InlineDeclaration) -> bool {
        // Headers declare functions by the thousand, and the table would grow by one entry for each.
        if self.entries.get(id).is_none() {
            self.entries.resize(id.index() + 256);
        }
        let entry = &mut self.entries[id];
        if declaration.follows_gnu_rules {
            // The definition decides, unless a declaration says `inline` without `extern`.
            entry.has_plain_inline |= declaration.is_inline && !declaration.is_extern;
            entry.has_external_definition = entry.has_plain_inline || !entry.is_replaceable;
        } else if declaration.is_at_file_scope {
            entry.has_external_definition |= !declaration.is_inline || declaration.is_extern;
        }
        entry.has_external_definition
    }
}
