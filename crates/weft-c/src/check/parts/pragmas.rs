//! What the pragmas so far have set.

use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_pp::Name;
use weft_target::intrinsics::Header;

use crate::options::{Options, Visibility};

/// What `#pragma GCC target` and `optimize` say about the functions declared from here on.
#[derive(Clone, Default)]
pub struct PragmaOptions {
    pub target: Vec<String>,
    pub optimize: Vec<String>,
}

impl PragmaOptions {
    pub fn is_empty(&self) -> bool {
        self.target.is_empty() && self.optimize.is_empty()
    }
}

/// Only the last of equal words counts, so repeating a pragma does not make the list grow.
pub fn append_words(list: &mut Vec<String>, words: impl IntoIterator<Item = String>) {
    for word in words {
        list.retain(|earlier| *earlier != word);
        list.push(word);
    }
}

/// `#pragma weak name`, or `#pragma weak name = target`.
pub struct WeakPragma {
    pub name: Name,
    pub target: Option<Name>,
    pub loc: Loc,
}

/// A `pop` that has no `push`.
pub struct Unmatched;

/// What the pragmas say about a record, as they stand at its closing brace.
#[derive(Clone, Copy)]
pub struct RecordPragmas {
    /// The greatest alignment of a member.
    pub pack: Option<u32>,
    pub is_big_endian: bool,
}

struct SavedPack {
    label: Option<Name>,
    pack: Option<u32>,
}

#[derive(Default)]
pub struct Pragmas {
    pack: Option<u32>,
    is_big_endian: bool,
    saved_packs: Vec<SavedPack>,
    visibilities: Vec<Visibility>,
    weak: Vec<WeakPragma>,
    link_names: FxHashMap<Name, String>,
    options: PragmaOptions,
    saved_options: Vec<PragmaOptions>,
    accesses_float_environment: bool,
    forbids_contraction: bool,
    intrinsic_headers: Vec<Header>,
    unsupported_prefixes: Vec<String>,
}

impl Pragmas {
    pub fn new(options: &Options) -> Pragmas {
        Pragmas { pack: options.pack_struct, is_big_endian: options.big_endian_records, ..Pragmas::default() }
    }

    /// The headers whose intrinsics are visible.
    pub fn intrinsic_headers(&self) -> &[Header] {
        &self.intrinsic_headers
    }

    pub fn add_intrinsic_header(&mut self, header: Header) {
        if !self.intrinsic_headers.contains(&header) {
            self.intrinsic_headers.push(header);
        }
    }

    /// `#pragma weft unsupported`: how the names begin that GCC's header declares and ours does not.
    pub fn add_unsupported_prefixes(&mut self, prefixes: &[&str]) {
        self.unsupported_prefixes.extend(prefixes.iter().map(|&prefix| prefix.to_owned()));
    }

    pub fn has_unsupported_prefix(&self, name: &str) -> bool {
        self.unsupported_prefixes.iter().any(|prefix| name.starts_with(prefix))
    }

    pub fn for_records(&self) -> RecordPragmas {
        RecordPragmas { pack: self.pack, is_big_endian: self.is_big_endian }
    }

    pub fn set_big_endian(&mut self, is_big_endian: bool) {
        self.is_big_endian = is_big_endian;
    }

    pub fn set_pack(&mut self, pack: Option<u32>) {
        self.pack = pack;
    }

    pub fn push_pack(&mut self, label: Option<Name>) {
        self.saved_packs.push(SavedPack { label, pack: self.pack });
    }

    /// Goes back to the `push` with this label, or else to the last.
    pub fn pop_pack(&mut self, label: Option<Name>) -> Result<(), Unmatched> {
        let last = self.saved_packs.len().checked_sub(1).ok_or(Unmatched)?;
        let position = match label {
            Some(_) => self.saved_packs.iter().rposition(|saved| saved.label == label).unwrap_or(last),
            None => last,
        };
        self.pack = self.saved_packs[position].pack;
        self.saved_packs.truncate(position);
        Ok(())
    }

    pub fn visibility(&self) -> Option<Visibility> {
        self.visibilities.last().copied()
    }

    pub fn push_visibility(&mut self, visibility: Visibility) {
        self.visibilities.push(visibility);
    }

    pub fn pop_visibility(&mut self) -> Result<(), Unmatched> {
        self.visibilities.pop().ok_or(Unmatched)?;
        Ok(())
    }

    /// It takes effect at the end of the unit, since it may come before any declaration of the name.
    pub fn add_weak(&mut self, pragma: WeakPragma) {
        self.weak.push(pragma);
    }

    pub fn take_weak(&mut self) -> Vec<WeakPragma> {
        std::mem::take(&mut self.weak)
    }

    /// `#pragma redefine_extname`. The first for a name wins.
    pub fn rename(&mut self, name: Name, link_name: &str) {
        self.link_names.entry(name).or_insert_with(|| link_name.to_owned());
    }

    #[inline]
    pub fn link_name(&self, name: Name) -> Option<&str> {
        self.link_names.get(&name).map(String::as_str)
    }

    pub fn options(&self) -> &PragmaOptions {
        &self.options
    }

    pub fn add_target(&mut self, words: &[&str]) {
        append_words(&mut self.options.target, words.iter().map(|&word| word.to_owned()));
    }

    pub fn add_optimize(&mut self, flags: Vec<String>) {
        append_words(&mut self.options.optimize, flags);
    }

    pub fn push_options(&mut self) {
        self.saved_options.push(self.options.clone());
    }

    pub fn pop_options(&mut self) -> Result<(), Unmatched> {
        self.options = self.saved_options.pop().ok_or(Unmatched)?;
        Ok(())
    }

    pub fn reset_options(&mut self) {
        self.options = PragmaOptions::default();
    }

    pub fn set_contraction(&mut self, is_allowed: bool) {
        self.forbids_contraction = !is_allowed;
    }

    /// Whether `#pragma STDC FP_CONTRACT` is off at file scope.
    pub fn forbids_contraction(&self) -> bool {
        self.forbids_contraction
    }

    /// Whether `#pragma STDC FENV_ACCESS` is on at file scope.
    pub fn accesses_float_environment(&self) -> bool {
        self.accesses_float_environment
    }

    pub fn set_float_environment_access(&mut self, is_on: bool) {
        self.accesses_float_environment = is_on;
    }
}
