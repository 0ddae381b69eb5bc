//! The strings that the format argument of a call can be.

use weft_base::Loc;

use crate::check::warnings::lint::Lint;
use crate::contract::bit;
use crate::tree::{ExprId, ExprKind, LocalFlags};
use crate::types::{Class, Type};
use crate::unit::{Definition, GlobalId};

/// How deeply conditionals and translations are looked into.
const DEEPEST: u32 = 32;

/// A format whose text is known.
pub struct Literal {
    /// All of its array, from where the format begins.
    pub bytes: Vec<u8>,
    /// The literal itself, or the name of a constant array.
    origin: ExprId,
    /// How far into that the format begins.
    skipped: usize,
}

pub enum Choice {
    Literal(Literal),
    Wide(Loc),
    /// It is surely no literal.
    Variable,
    /// It may be a constant to GCC, whose optimizer sees more of them.
    Unknown,
}

impl Lint<'_> {
    pub(super) fn format_choices(&self, format: ExprId) -> Vec<Choice> {
        let mut choices = Vec::new();
        self.gather_choices(format, 0, DEEPEST, &mut choices);
        choices
    }

    fn gather_choices(&self, id: ExprId, skipped: usize, depth: u32, choices: &mut Vec<Choice>) {
        let Some(depth) = depth.checked_sub(1) else { return choices.push(Choice::Unknown) };
        match self.body[id].kind {
            ExprKind::Convert(inner) => self.gather_choices(inner, skipped, depth, choices),
            ExprKind::Conditional { then, otherwise, .. } => {
                self.gather_choices(then, skipped, depth, choices);
                self.gather_choices(otherwise, skipped, depth, choices);
            }
            ExprKind::PointerAdd { pointer, index, subtract } => match self.body.bits_of(index).map(u16::try_from) {
                Some(Ok(step)) if !subtract => {
                    self.gather_choices(pointer, skipped + usize::from(step), depth, choices)
                }
                _ => choices.push(Choice::Variable),
            },
            ExprKind::Call { callee, arguments } => {
                let translated = self.body.direct_callee(callee).map_or(0, |global| self.translated_formats(global));
                if translated == 0 {
                    choices.push(Choice::Variable);
                }
                for (index, &argument) in self.body[arguments].iter().enumerate() {
                    if translated & bit(index) != 0 {
                        self.gather_choices(argument, skipped, depth, choices);
                    }
                }
            }
            ExprKind::AddressOf(place) => match self.body[place].kind {
                ExprKind::Deref(pointer) if self.class_of(place) != Class::Array => {
                    self.gather_choices(pointer, skipped, depth, choices);
                }
                _ => choices.push(self.array_choice(place, skipped)),
            },
            ExprKind::Load(place) => choices.push(self.variable_choice(place)),
            _ => choices.push(Choice::Unknown),
        }
    }

    fn translated_formats(&self, function: GlobalId) -> u32 {
        let global = &self.unit.globals[function];
        match global.library {
            Some("gettext") => bit(0),
            Some("dgettext" | "dcgettext") => bit(1),
            _ => global.contract.as_ref().map_or(0, |contract| contract.translated_formats),
        }
    }

    fn array_choice(&self, array: ExprId, skipped: usize) -> Choice {
        let element = self.unit.types.innermost(self.body.type_of(array));
        let bytes = match self.body[array].kind {
            ExprKind::String(id) if self.unit.strings[id].unit > 1 => return Choice::Wide(self.body.loc_of(array)),
            ExprKind::String(id) => Some(self.unit.strings[id].bytes.to_vec()),
            ExprKind::Global(id) if element.is_const() && element.unqualified() == Type::CHAR => self.constant_text(id),
            _ => None,
        };
        match bytes {
            Some(bytes) if skipped < bytes.len() => {
                Choice::Literal(Literal { bytes: bytes[skipped..].to_vec(), origin: array, skipped })
            }
            _ => self.variable_choice(array),
        }
    }

    /// Up to its terminator, since an array may well be longer than its string.
    fn constant_text(&self, array: GlobalId) -> Option<Vec<u8>> {
        let Definition::Data(data) = &self.unit.globals[array].definition else { return None };
        let [chunk] = &data.chunks[..] else { return None };
        let mut text: Vec<u8> = chunk.bytes.iter().copied().take_while(|&byte| byte != 0).collect();
        if chunk.offset != 0 || text.len() as u64 == data.size {
            return None;
        }
        text.push(0);
        Some(text)
    }

    fn variable_choice(&self, place: ExprId) -> Choice {
        let is_parameter = match self.body[place].kind {
            ExprKind::Local(local) => self.body[local].flags.contains(LocalFlags::PARAMETER),
            ExprKind::String(_) => return Choice::Unknown,
            _ => false,
        };
        let is_constant = self.unit.types.innermost(self.body.type_of(place)).is_const() && !is_parameter;
        if is_constant { Choice::Unknown } else { Choice::Variable }
    }

    pub(super) fn start_of(&self, literal: &Literal) -> Loc {
        self.body.loc_of(literal.origin)
    }

    /// Where the byte at `offset` is written, in the directive that begins at `start`.
    pub(super) fn place_in(&self, literal: &Literal, start: usize, offset: usize) -> Loc {
        // The end of a directive may come from a macro such as `PRIu64`, which is not where the fault is.
        let token = self.body.string_token(literal.origin, literal.skipped + start);
        let is_split = self.body.string_token(literal.origin, literal.skipped + offset).loc != token.loc;
        let offset = literal.skipped + if is_split { start } else { offset };
        self.pp.sources.inside_literal(token.loc, offset - token.offset as usize)
    }
}
