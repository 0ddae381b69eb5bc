//! The comments that own up to falling into a `case`, at each level of `-Wimplicit-fallthrough`.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;

impl Lint<'_> {
    /// Whether such a comment stands just before the label at `label`, which follows the token at `previous`.
    pub fn owns_up_to_falling(&self, previous: Loc, mut label: Loc) -> bool {
        let sources = &self.pp.sources;
        let level = self.pp.diagnostics.strictness(Warning::ImplicitFallthrough);
        while let Some((call, text)) = sources.text_in_definition(previous, label) {
            if ends_by_owning_up(text, level) {
                return true;
            }
            label = call;
        }
        sources.text_between(previous, label).is_none_or(|text| ends_by_owning_up(text, level))
    }
}

/// Whether one of the comments after the last token of `text` owns up.
fn ends_by_owning_up(mut text: &[u8], level: u8) -> bool {
    let mut is_found = false;
    while let Some(&first) = text.first() {
        let (comment, rest) = match text {
            [b'/', b'*', rest @ ..] => split_at_first(rest, b"*/"),
            [b'/', b'/', rest @ ..] => split_at_first(rest, b"\n"),
            _ => {
                is_found &= first.is_ascii_whitespace();
                text = &text[1..];
                continue;
            }
        };
        is_found |= owns_up(&String::from_utf8_lossy(comment), level);
        text = rest;
    }
    is_found
}

fn split_at_first<'t>(text: &'t [u8], end: &[u8]) -> (&'t [u8], &'t [u8]) {
    match text.windows(end.len()).position(|window| window == end) {
        Some(length) => (&text[..length], &text[length + end.len()..]),
        None => (text, &[]),
    }
}

fn owns_up(comment: &str, level: u8) -> bool {
    let is_for_lint = matches!(comment, "-fallthrough" | "@fallthrough@")
        || comment.trim_end_matches([' ', '\t']) == "lint -fallthrough";
    match level {
        1 => true,
        2 => mentions_falling(&comment.to_ascii_lowercase()),
        3 => is_for_lint || is_usual_phrase(comment),
        4 => is_for_lint || matches!(comment.trim_matches([' ', '\t']), "FALLTHRU" | "FALLTHROUGH"),
        _ => false,
    }
}

fn mentions_falling(comment: &str) -> bool {
    comment.split("fall").skip(1).any(|rest| {
        let rest = rest.strip_prefix('s').unwrap_or(rest).trim_start_matches([' ', '\t', '-']);
        rest.starts_with("thru") || rest.starts_with("through")
    })
}

/// What is left after the first of `prefixes` that fits.
fn after_any<'t>(text: &'t str, prefixes: &[&str]) -> Option<&'t str> {
    prefixes.iter().find_map(|prefix| text.strip_prefix(prefix))
}

/// Such as "FALLTHRU", "Else, falls through." and "intentional fall-through - why".
fn is_usual_phrase(comment: &str) -> bool {
    const PADDING: [char; 4] = [' ', '\t', '.', '!'];
    let text = comment.trim_start_matches(PADDING);
    let upper = after_any(text, &["ELSE, ", "ELSE ", "INTENTIONAL ", "INTENTIONALLY "]).unwrap_or(text);
    let title = after_any(text, &["Else, ", "Else ", "Intentional ", "Intentionally "]).unwrap_or(text);
    let lower = after_any(text, &["else, ", "else ", "intentional ", "intentionally "]).unwrap_or(title);

    let rest = if let Some(rest) = after_any(upper, &["FALLS ", "FALL ", "FALL-", "FALL"]) {
        after_any(rest, &["THROUGH", "THRU"])
    } else if let Some(rest) = after_any(title, &["Falls ", "Fall ", "Fall-"]) {
        after_any(rest, &["Through", "Thru", "through", "thru"])
    } else {
        let rest = after_any(title, &["Fall"]).or(after_any(lower, &["falls ", "fall ", "fall-", "fall"]));
        rest.and_then(|rest| after_any(rest, &["through", "thru"]))
    };
    let Some(rest) = rest.map(|rest| rest.trim_start_matches(PADDING)) else { return false };
    rest.is_empty() || rest.starts_with('-') && !rest.contains('\n')
}
