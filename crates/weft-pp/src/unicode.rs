//! Characters beyond ASCII: which may be part of an identifier, and what to call those that were pasted in by mistake.

/// Annex D of C11, less the characters that cannot be seen.
const IDENTIFIER_RANGES: &[(u32, u32)] = &[
    (0xa8, 0xa8),
    (0xaa, 0xaa),
    (0xad, 0xad),
    (0xaf, 0xaf),
    (0xb2, 0xb5),
    (0xb7, 0xba),
    (0xbc, 0xbe),
    (0xc0, 0xd6),
    (0xd8, 0xf6),
    (0xf8, 0x167f),
    (0x1681, 0x180d),
    (0x180f, 0x1fff),
    (0x200c, 0x200d),
    (0x203f, 0x2040),
    (0x2054, 0x2054),
    (0x2070, 0x218f),
    (0x2460, 0x24ff),
    (0x2776, 0x2793),
    (0x2c00, 0x2dff),
    (0x2e80, 0x2fff),
    (0x3004, 0x3007),
    (0x3021, 0x302f),
    (0x3031, 0xd7ff),
    (0xf900, 0xfd3d),
    (0xfd40, 0xfdcf),
    (0xfdf0, 0xfe44),
    (0xfe47, 0xfefe),
    (0xff10, 0xff19),
    (0xff21, 0xff3a),
    (0xff3f, 0xff3f),
    (0xff41, 0xff5a),
    (0xff5f, 0xfffd),
    (0x1_0000, 0xe_fffd),
];

/// The UTF-8 character that `text` starts with.
pub(crate) fn first_char(text: &[u8]) -> Option<char> {
    text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

/// The character that a `\u` or `\U` at the start of `text` names, and the length of that.
pub(crate) fn escaped_char(text: &[u8]) -> Option<(char, usize)> {
    let [b'\\', letter @ (b'u' | b'U'), digits @ ..] = text else { return None };
    let digits = digits.get(..if *letter == b'u' { 4 } else { 8 })?;
    let code = digits.iter().try_fold(0, |code, &digit| Some(code << 4 | char::from(digit).to_digit(16)?))?;
    Some((char::from_u32(code)?, 2 + digits.len()))
}

/// The identifier character beyond ASCII that `text` starts with, in UTF-8 or as `\u` or `\U`, and its length.
pub(crate) fn identifier_char(text: &[u8]) -> Option<(char, usize)> {
    let (character, length) = escaped_char(text).or_else(|| first_char(text).map(|it| (it, it.len_utf8())))?;
    let code = u32::from(character);
    IDENTIFIER_RANGES.iter().any(|&(low, high)| (low..=high).contains(&code)).then_some((character, length))
}

/// The error for text that is no token of C.
pub(crate) fn describe_stray(text: &[u8]) -> String {
    if let Some(&quote) = text.iter().find(|byte| matches!(byte, b'"' | b'\'')) {
        return format!("missing terminating {} character", char::from(quote));
    }
    let Some(character) = first_char(text) else {
        return format!("stray '\\{:o}' in program; outside comments and strings, a source must be UTF-8", text[0]);
    };
    let hint = match character {
        '!'..='~' => return format!("stray '{}' in program", String::from_utf8_lossy(text)),
        '\0'..='\x7f' => return format!("stray '\\{:o}' in program", text[0]),
        '\u{a0}' | '\u{2007}' | '\u{202f}' => "; this is a no-break space, not ' '",
        '\u{2000}'..='\u{200a}' | '\u{3000}' => "; this is a typographic space, not ' '",
        '\u{200b}' | '\u{2060}' => "; this is a zero-width space",
        '\u{feff}' => "; this is a byte-order mark, which belongs only at the start of a file",
        '\u{201c}'..='\u{201f}' => "; this is a curly quote, not '\"'",
        '\u{2018}'..='\u{201b}' | '\u{2032}' => "; this is a curly quote, not \"'\"",
        '\u{2010}'..='\u{2015}' | '\u{2212}' => "; this is a typographic dash, not '-'",
        '\u{d7}' => "; this is a multiplication sign, not '*'",
        '\u{2026}' => "; this is an ellipsis, not '...'",
        '\u{ff01}'..='\u{ff5e}' => "; this is full-width punctuation, not ASCII",
        _ if reorders_text(character) => "; this changes the direction of text",
        _ => "",
    };
    format!("stray U+{:04X} in program{hint}", u32::from(character))
}

/// Whether showing this character would make the text around it read in another order.
pub(crate) fn reorders_text(character: char) -> bool {
    matches!(character, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
