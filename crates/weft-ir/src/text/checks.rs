//! The words of a `check` that come before its operands: `recover site 7 line 5 pointer null align 8`.

use super::scanner::{Read, Scanner};
use crate::check::{Check, PointerTests, Test};
use crate::sanitizers::Reaction;

pub(super) fn spell(check: Check) -> String {
    let mut text = format!("{} site {}", check.reaction.name(), check.site);
    if check.line != check.site {
        text += &format!(" line {}", check.line);
    }
    let Test::Pointer(tests) = check.test else { return text };

    text += " pointer";
    for (is_tested, word) in [(tests.null, " null"), (tests.wraps_up, " wraps_up"), (tests.wraps_down, " wraps_down")] {
        if is_tested {
            text += word;
        }
    }
    if tests.align > 1 {
        text += &format!(" align {}", tests.align);
    }
    if tests.size > 0 {
        text += &format!(" size {}", tests.size);
    }
    text
}

pub(super) fn read(input: &mut Scanner<'_>) -> Read<Check> {
    let reaction = input.expect_word("`recover`, `abort` or `trap`", Reaction::from_name)?;
    let start = *input;
    input.expect_keyword("site")?;
    let site: u32 = input.number()?;
    let line: u32 = if input.keyword("line") { input.number()? } else { site };
    if site >= Check::SITES || line > site || site - line >= Check::SITES_ON_LINE {
        return start.fail("the site or its line is out of range");
    }

    let test = if input.keyword("pointer") { Test::Pointer(pointer_tests(input)?) } else { Test::Condition };
    Ok(Check { test, reaction, site, line })
}

fn pointer_tests(input: &mut Scanner<'_>) -> Read<PointerTests> {
    let start = *input;
    let tests = PointerTests {
        null: input.keyword("null"),
        wraps_up: input.keyword("wraps_up"),
        wraps_down: input.keyword("wraps_down"),
        align: if input.keyword("align") { input.number()? } else { 1 },
        size: if input.keyword("size") { input.number()? } else { 0 },
    };
    if !tests.align.is_power_of_two() || tests.size > PointerTests::LARGEST_SIZE {
        return start.fail("the alignment is no power of two, or the size is too large");
    }
    Ok(tests)
}
