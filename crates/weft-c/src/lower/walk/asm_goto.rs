//! The template of an `asm goto`.
//!
//! The IR's `asm` never jumps. So the template's labels become *stubs* at its end, each of which puts its number in one
//! more output, and branches on that output follow the statement. Falling out of the template is stub 0.

use weft_target::Assembly;

use crate::tree::Asm;

/// The template numbers its labels from `first_label`. The stubs write to the operand numbered `output`.
pub fn with_stubs(assembly: &Assembly, asm: &Asm, first_label: usize, output: usize) -> Vec<u8> {
    let mut text = Vec::new();
    let mut rest = &asm.template[..];
    while let Some(percent) = rest.iter().position(|&byte| byte == b'%') {
        text.extend(&rest[..percent]);
        rest = &rest[percent..];

        let (number, length) = operand_reference(rest);
        match number.and_then(|number| number.checked_sub(first_label)) {
            Some(label) if label < asm.labels.len() => text.extend(format!(".Lgoto%=_{}", label + 1).bytes()),
            // A number beyond the labels must not reach the operands that come after them here.
            Some(_) => text.extend(format!("%{}", output + 1).bytes()),
            None => text.extend(&rest[..length]),
        }
        rest = &rest[length..];
    }
    text.extend(rest);

    for stub in 0..=asm.labels.len() {
        let instructions = (assembly.set_and_jump)(output, stub, ".Lgoto%=_end");
        text.extend(format!("\n.Lgoto%=_{stub}:\n\t{instructions}").bytes());
    }
    text.extend(b"\n.Lgoto%=_end:");
    text
}

/// The operand that the `%` at the start of `text` names, if any, and the length of that sequence.
fn operand_reference(text: &[u8]) -> (Option<usize>, usize) {
    let start = match text.get(1) {
        Some(b'%') => return (None, 2),
        Some(letter) if letter.is_ascii_alphabetic() => 2,
        _ => 1,
    };
    let end = start + text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    (String::from_utf8_lossy(&text[start..end]).parse().ok(), end)
}
