//! The one answer to "may this be copied?".

use crate::limits::copying::LABELS_IN_INLINED_BODY;
use rustc_hash::FxHashSet;
use weft_ir::{Block, Definition, Function, Op, Symbol, Symbols, Value};

/// Where a copy is to go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    SameFunction,
    Caller,
}

/// Why code is not copied, from the mildest reason to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// The assembler would refuse a second definition.
    AsmDefinesLabel,
    /// In a caller it would see or grow the caller's frame.
    UsesOwnFrame,
    /// The arguments that it walks through are those of a real call.
    VariadicStart,
    /// A function has at most one, and its labels have one address each.
    ComputedJump,
    /// A copy would not agree with the addresses that the program holds.
    LabelAddresses,
    /// The second return goes to the one place that made the call.
    ReturnsTwice,
}

impl Obstacle {
    /// Whether the copy is still made if the program insists: with `always_inline`, or by an immediate that only a
    /// caller can make constant.
    pub fn yields_to_program(self) -> bool {
        matches!(self, Obstacle::UsesOwnFrame | Obstacle::AsmDefinesLabel)
    }

    pub fn reason(self) -> &'static str {
        match self {
            Obstacle::UsesOwnFrame => "it uses its own frame",
            Obstacle::AsmDefinesLabel => "its assembly defines a label",
            Obstacle::VariadicStart => "it reads variadic arguments",
            Obstacle::ComputedJump => "it has a computed goto",
            Obstacle::LabelAddresses => "the addresses of its labels are kept",
            Obstacle::ReturnsTwice => "it calls a function that returns twice",
        }
    }
}

/// What stands in the way of a copy of this instruction.
#[inline(always)]
pub fn obstacle(func: &Function, symbols: &Symbols, value: Value, destination: Destination) -> Option<Obstacle> {
    let leaves_function = destination == Destination::Caller;
    match func.op(value) {
        Op::Asm if defines_label(&func.inline_asm(value).template) => Some(Obstacle::AsmDefinesLabel),
        Op::IndirectJump => Some(Obstacle::ComputedJump),
        Op::SetJump => Some(Obstacle::ReturnsTwice),
        Op::Call if symbols.returns_twice(func, value) => Some(Obstacle::ReturnsTwice),
        Op::VaStart if leaves_function => Some(Obstacle::VariadicStart),
        Op::Alloca | Op::FrameAddress | Op::ReturnAddress if leaves_function => Some(Obstacle::UsesOwnFrame),
        _ => None,
    }
}

/// Whether the instruction may exist twice in its function.
pub fn may_copy(func: &Function, symbols: &Symbols, value: Value) -> bool {
    obstacle(func, symbols, value, Destination::SameFunction).is_none()
}

/// Whether the block may exist twice in its function.
pub fn may_copy_block(func: &Function, symbols: &Symbols, block: Block) -> bool {
    !func.is_landing(block) && func.instructions(block).all(|value| may_copy(func, symbols, value))
}

/// Whether an `asm` template may define a label that must be unique. Any doubtful colon counts as one.
#[inline(never)]
fn defines_label(template: &[u8]) -> bool {
    let mut colons = (0..template.len()).filter(|&index| template[index] == b':');
    colons.any(|colon| {
        let text = last_statement(&template[..colon]);
        may_be_name(text) && !may_repeat(text)
    })
}

/// What follows the last line, statement, label or `/* comment */`.
fn last_statement(text: &[u8]) -> &[u8] {
    let start = text.iter().rposition(|byte| b"\n;:/".contains(byte)).map_or(0, |separator| separator + 1);
    text[start..].trim_ascii()
}

/// A label begins its statement, so a colon after several words is in an operand, a string or a comment. Only quotes
/// and the braces of dialects can make a name of them.
fn may_be_name(text: &[u8]) -> bool {
    !text.iter().any(u8::is_ascii_whitespace) || text.ends_with(b"\"") || text.iter().any(|byte| b"{|}".contains(byte))
}

/// Whether this word may stand before a colon in any number of copies.
fn may_repeat(word: &[u8]) -> bool {
    let is_local_label = !word.is_empty() && word.iter().all(u8::is_ascii_digit);
    let is_numbered_by_copy = word.windows(2).any(|pair| pair == b"%=");
    let is_register = word.windows(2).any(|pair| pair == b"%%");
    is_local_label || is_numbered_by_copy || is_register
}

/// The labels whose addresses are in the module's data.
pub struct LabelsInData {
    labels: FxHashSet<Symbol>,
}

impl LabelsInData {
    pub fn new(symbols: &Symbols) -> LabelsInData {
        let mut labels = FxHashSet::default();
        for (_, data) in symbols.iter() {
            let Definition::Data(contents) = &data.definition else { continue };
            for relocation in &contents.relocations {
                let named = [Some(relocation.target), relocation.minus].into_iter().flatten();
                labels.extend(named.filter(|&symbol| symbols[symbol].definition == Definition::Label));
            }
        }
        LabelsInData { labels }
    }

    /// What the function's labels put in the way of a copy of its body.
    pub fn obstacle(&self, func: &Function) -> Option<Obstacle> {
        let is_in_data = func.labels.iter().any(|label| self.labels.contains(&label.symbol));
        if is_in_data || func.labels.len() > LABELS_IN_INLINED_BODY { Some(Obstacle::LabelAddresses) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::defines_label;

    #[test]
    fn only_labels_with_a_fixed_name_must_be_unique() {
        for template in ["here: wait", "wait\n\t.Lspot:", "1: wait; name1:", "spaced :", "%0:", "again%=:fixed:"] {
            assert!(defines_label(template.as_bytes()), "{template}");
        }
        for template in ["/* a note */ here:", "# a note\nhere:", "\"two words\":", "{wait |here:}"] {
            assert!(defines_label(template.as_bytes()), "{template}");
        }
        for template in ["# a note: wait", ".ascii \"key: value\"", "load %segment:8, %first"] {
            assert!(!defines_label(template.as_bytes()), "{template}");
        }
        for template in ["wait", "1: wait\n23:", "again%=: wait", "load %0,%%segment:8"] {
            assert!(!defines_label(template.as_bytes()), "{template}");
        }
    }
}
