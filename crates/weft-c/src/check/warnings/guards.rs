//! Statements that look as if an `if`, an `else` or a loop governed them, but that it does not.

use weft_base::Loc;
use weft_pp::{Position, Token, TokenKind, Warning};

use super::lint::Lint;

const TAB_WIDTH: usize = 8;

/// Longer lines are not measured, which keeps the work linear in a file without line breaks.
const LONGEST_LINE: usize = 4096;

/// A keyword whose body has no braces, with the first token of that body and the first token after it.
#[derive(Clone, Copy)]
pub struct Guarded {
    pub keyword: Token,
    pub body: Token,
    pub next: Token,
}

/// Where a token appears to a reader.
#[derive(Clone, Copy)]
struct Appearance {
    loc: Loc,
    position: Position,
    column: usize,
    /// The column of the first thing on its line.
    indentation: usize,
}

fn width(text: &[u8]) -> usize {
    text.iter().fold(0, |column, &byte| if byte == b'\t' { (column / TAB_WIDTH + 1) * TAB_WIDTH } else { column + 1 })
}

fn indentation(line: &[u8]) -> usize {
    width(&line[..line.len() - line.trim_ascii_start().len()])
}

impl Lint<'_> {
    pub fn check_guarded(&mut self, guarded: Guarded) {
        if guarded.next.kind == TokenKind::Semi {
            return;
        }
        if self.wants(Warning::MultistatementMacros) && self.splits_macro(guarded) {
            self.warn(Warning::MultistatementMacros, guarded.body.loc, "macro expands to multiple statements");
            let keyword = self.quote(guarded.keyword.name());
            self.note(
                guarded.keyword.loc,
                format!("some parts of macro expansion are not guarded by this {keyword} clause"),
            );
        }

        if self.wants(Warning::MisleadingIndentation) && self.is_indented_misleadingly(guarded) == Some(true) {
            let keyword = self.quote(guarded.keyword.name());
            self.warn(
                Warning::MisleadingIndentation,
                guarded.keyword.loc,
                format!("this {keyword} clause does not guard..."),
            );
            let rest = "but the latter is misleadingly indented as if it were guarded by the";
            self.note(guarded.next.loc, format!("...this statement, {rest} {keyword}"));
        }
    }

    /// Whether one call of a macro gives the body and what follows it, but not the keyword.
    fn splits_macro(&self, Guarded { keyword, body, next }: Guarded) -> bool {
        let sources = &self.pp.sources;
        sources.are_from_same_call(body.loc, next.loc)
            && sources.root(keyword.loc) != sources.root(body.loc)
            && !sources.is_in_arguments(keyword.loc)
    }

    fn appearance(&self, loc: Loc) -> Option<Appearance> {
        let position = self.pp.sources.position(loc)?;
        let line = self.pp.sources.line_text(loc);
        let column = width(line.get(..position.column as usize - 1)?);
        Some(Appearance { loc, position, column, indentation: indentation(line) })
    }

    /// The places where the three tokens are to be judged: in a macro's definition if it holds them all.
    fn visible_places(&self, guarded: Guarded) -> Option<[Loc; 3]> {
        let sources = &self.pp.sources;
        let places = [guarded.keyword.loc, guarded.body.loc, guarded.next.loc];
        let [keyword, body, next] = places.map(|loc| sources.root(loc));
        let is_in_order = keyword < body && body < next;
        let is_plain = !places.into_iter().any(|loc| sources.is_in_arguments(loc));
        if is_in_order && is_plain && !sources.has_line_directives() { Some([keyword, body, next]) } else { None }
    }

    fn is_indented_misleadingly(&self, guarded: Guarded) -> Option<bool> {
        if guarded.next.kind == TokenKind::RBrace {
            return None;
        }
        let [keyword, body, next] = self.visible_places(guarded)?;
        if self.pp.sources.line_text(keyword).len() > LONGEST_LINE
            || self.pp.sources.line_text(next).len() > LONGEST_LINE
        {
            return None;
        }
        let keyword = self.appearance(keyword)?;
        let body = self.appearance(body)?;
        let next = self.appearance(next)?;
        if keyword.position.file != next.position.file || body.position.file != next.position.file {
            return None;
        }

        let follows_keyword = body.position.line == keyword.position.line;
        if next.position.line == body.position.line {
            return Some(!follows_keyword || keyword.column == keyword.indentation);
        }
        if guarded.body.kind == TokenKind::Semi {
            let opens_block = guarded.next.kind == TokenKind::LBrace && next.column == keyword.indentation;
            return Some(follows_keyword && (next.column > keyword.indentation || opens_block));
        }

        let is_else = self.pp.names.get(guarded.keyword.name()) == "else";
        let is_indented = body.column > keyword.indentation && (is_else || body.column != keyword.column);
        Some(next.column == body.column && is_indented && !self.has_outdent(body, next)?)
    }

    /// Whether a line between two tokens, such as an `#endif`, starts further left than they do.
    fn has_outdent(&self, body: Appearance, next: Appearance) -> Option<bool> {
        let text = self.pp.sources.text_between(body.loc, next.loc)?;
        let mut lines = text.split(|&byte| byte == b'\n').skip(1);
        Some(lines.any(|line| !line.trim_ascii().is_empty() && indentation(line) < body.column))
    }
}
