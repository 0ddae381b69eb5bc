//! What the table holds for one instruction.

use weft_mach::{InstFlags, InstInfo, RegSet, Role};
use weft_target::Features;

use super::encoding::{Encoding, Encodings, Scheme};
use super::field::{COUNT, DEST, Field, TIED};
use super::registers::{R11, RAX, RCX, RDI, RSI, xmm};

#[derive(Debug)]
pub struct Row {
    pub mnemonic: &'static str,
    /// As the legacy form has them. [`Form::field`](super::Form::field) gives those of any form.
    pub fields: &'static [Field],
    pub encodings: [Option<Encoding>; 4],
    pub scheme: Scheme,
    /// What a processor needs to run the legacy form.
    pub(super) feature: Features,
    /// For the plain form, the one that works on memory, and those with a length.
    pub(super) info: [InstInfo; 3],
}

impl Row {
    pub(super) const fn new(
        mnemonic: &'static str,
        fields: &'static [Field],
        encodings: Encodings,
        feature: Features,
        info: [InstInfo; 3],
    ) -> Row {
        Row { mnemonic, fields, encodings: encodings.by_width, scheme: encodings.scheme, feature, info }
    }

    /// Whether it begins `DEST, TIED`, and so has a form that works on memory.
    pub fn can_update_memory(&self) -> bool {
        let [dest, tied, ..] = self.fields else { return false };
        dest.place == DEST.place && dest.class == DEST.class && tied.role == TIED.role
    }

    /// Whether its mnemonic is already that of a form with a length.
    pub(super) fn is_spelled_extended(&self) -> bool {
        self.mnemonic.starts_with(['v', '{'])
    }
}

/// What an instruction touches beside its operands.
#[derive(Clone, Copy)]
pub(super) struct Effects {
    flags: InstFlags,
    clobbers: RegSet,
}

impl Effects {
    const fn with(self, flags: InstFlags) -> Effects {
        Effects { flags: self.flags.union(flags), ..self }
    }

    const fn clobbering(self, clobbers: RegSet) -> Effects {
        Effects { clobbers, ..self }
    }
}

pub(super) const NONE: Effects = Effects { flags: InstFlags::empty(), clobbers: RegSet::EMPTY };
pub(super) const SETS: Effects = NONE.with(InstFlags::WRITES_FLAGS);
pub(super) const TESTS: Effects = NONE.with(InstFlags::READS_FLAGS);
pub(super) const CARRIES: Effects = SETS.with(InstFlags::READS_FLAGS);
pub(super) const LOADS: Effects = NONE.with(InstFlags::PLAIN_LOAD);
pub(super) const CALLS: Effects = SETS.with(InstFlags::CALL);
pub(super) const OPAQUE: Effects = SETS.with(InstFlags::EARLY_CLOBBERS).with(InstFlags::UNIQUE);
pub(super) const COPIES: Effects = NONE.clobbering(RegSet::of(&[RDI, RSI, RCX]));
pub(super) const FILLS: Effects = NONE.clobbering(RegSet::of(&[RDI, RCX]));
pub(super) const POPS_SHADOW: Effects = SETS.clobbering(RegSet::of(&[RAX, RCX]));
pub(super) const PROBES: Effects = SETS.clobbering(RegSet::of(&[R11]));
pub(super) const NARROWS: Effects = NONE.with(InstFlags::NARROWS_VECTORS);
/// The lower sixteen.
pub(super) const CLEARS_VECTORS: Effects = NONE.clobbering(RegSet(0xffff << xmm(0).0));

/// The longest row, with a mask and an old value.
const MOST_OPERANDS: usize = 9;

/// The roles in the forms with a length. One list serves every masking, since what a form lacks comes last.
pub(super) const fn extended_roles(fields: &[Field]) -> [Role; MOST_OPERANDS] {
    let mut roles = [Role::Use; MOST_OPERANDS];
    let mut position = 0;
    while position < fields.len() {
        roles[position] = fields[position].extended().role;
        position += 1;
    }
    roles[position + 1] = Role::Tied(0);
    roles
}

pub(super) const fn info(
    name: &'static str,
    roles: &'static [Role],
    extended_roles: &'static [Role],
    Effects { flags, clobbers }: Effects,
) -> [InstInfo; 3] {
    let plain = InstInfo { name, roles, clobbers, flags };
    let in_memory: &[Role] = match roles {
        [_, _, Role::UseIn(_)] => &[Role::Use, COUNT.role],
        [_, _, _, Role::UseIn(_)] => &[Role::Use, Role::Use, COUNT.role],
        _ => &[Role::Use; 3],
    };
    [plain, InstInfo { roles: in_memory, ..plain }, InstInfo { roles: extended_roles, ..plain }]
}
