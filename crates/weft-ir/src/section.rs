//! The text of a `section` attribute.
//!
//! GCC copies it into a `.section` directive, so programs write the rest of that directive themselves, and a `#` to
//! make a comment of what GCC adds: `pool,"aw",@nobits#`.

/// The flags that the text may state.
const FLAG_LETTERS: &str = "awxMSTRe";
const TYPES: [&str; 6] = ["progbits", "nobits", "note", "init_array", "fini_array", "preinit_array"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SectionText<'a> {
    pub name: &'a str,
    /// The assembler's letters, which replace those that the contents would call for.
    pub flags: Option<&'a str>,
    /// Without its `@`.
    pub kind: Option<&'a str>,
    pub entry_size: u8,
}

impl<'a> SectionText<'a> {
    /// What is no directive that can be parsed is all name.
    pub fn of(text: &'a str) -> SectionText<'a> {
        SectionText::parse(text).unwrap_or(SectionText::named(text))
    }

    fn named(name: &'a str) -> SectionText<'a> {
        SectionText { name, flags: None, kind: None, entry_size: 0 }
    }

    /// None if it states more than a name, the usual flags, a type and the size of an entry.
    pub fn parse(text: &'a str) -> Option<SectionText<'a>> {
        // Flags are written in quotes, so any other comma belongs to the name.
        if text.contains(',') && !text.contains('"') {
            return Some(SectionText::named(text));
        }
        let end = text.find(['#', '\n', ';']).into_iter().chain(text.find("//")).min();
        let mut fields = text[..end.unwrap_or(text.len())].split(',').map(|field| field.trim().trim_matches('"'));
        let name = fields.next()?;
        let flags = fields.next().or(end.map(|_| ""));
        let kind = fields.next().map(|kind| kind.trim_start_matches(['@', '%']));
        let entry_size = fields.next().map_or(Some(0), |size| size.parse().ok())?;
        let is_known = flags.unwrap_or("").chars().all(|letter| FLAG_LETTERS.contains(letter))
            && kind.is_none_or(|kind| TYPES.contains(&kind));
        (is_known && fields.next().is_none()).then_some(SectionText { name, flags, kind, entry_size })
    }
}
