//! Where `--html` writes its page, and whether anything else is made.

use std::path::PathBuf;

use weft_c::Describe;

use super::settings::{Argument, Language, Page, Settings, Stage};
use crate::failure::{Outcome, fail};

pub fn ask(settings: &mut Settings, function: &str) -> Outcome {
    if function.is_empty() {
        return fail("'--html=' must be followed by the name of a function");
    }
    let path = PathBuf::from(function.replace('/', "_") + ".html");
    settings.page = Some(Page { function: function.into(), path });
    Ok(())
}

pub fn settle(settings: &mut Settings) -> Outcome {
    let Some(page) = &mut settings.page else { return Ok(()) };
    let has_ir = |argument: &&Argument| {
        matches!(argument, Argument::Source(_, Language::C | Language::Header | Language::Preprocessed | Language::Ir))
    };
    if settings.arguments.iter().filter(has_ir).count() != 1 || settings.stage <= Stage::Preprocess {
        return fail("'--html' needs exactly one source that is compiled");
    }
    let asks_for_no_stage = settings.stage == Stage::Link && settings.run.is_none();
    let names_the_page = |output: &mut PathBuf| {
        output.extension().is_some_and(|suffix| suffix == "html") || asks_for_no_stage && output.as_os_str() == "-"
    };
    let named = settings.output.take_if(names_the_page);
    if named.is_some() || asks_for_no_stage && settings.output.is_none() {
        settings.stage = Stage::Check;
    }
    if let Some(path) = named {
        page.path = path;
    }
    settings.c.describe = settings.c.describe.max(Describe::Variables);
    Ok(())
}
