//! Compiling one function under watch, and putting the page together.

use std::sync::{Arc, Mutex};

use serde_json::{Value as Json, json};
use weft_base::Loc;
use weft_ir::{Function, Module, Symbol};
use weft_mach::ObjectOptions;
use weft_opt::{Optimizer, Serial, Sighting, Watch};
use weft_pp::{SourceMap, printable};
use weft_x64::Backend;

use super::columns::Columns;
use super::excerpt::Excerpt;
use crate::command::{Page, Settings, suggestion};
use crate::failure::{Outcome, fail};
use crate::generate::object_options;
use crate::system::files;

const UNPOISONED: &str = "a panic ends the process";

pub fn write_page(settings: &Settings, page: &Page, module: &Module, sources: &SourceMap) -> Outcome {
    let name_of = |func: &Function| &*module.symbols[func.symbol].name;
    let Some(func) = module.functions.iter().find(|func| name_of(func) == page.function) else {
        let hint = match suggestion("", &page.function, module.functions.iter().map(name_of)) {
            hint if hint.is_empty() => " (a static function that nothing uses is not)".into(),
            hint => hint,
        };
        return fail(format!("'--html': no function '{}' is compiled here{hint}", page.function));
    };
    let mut excerpt = Excerpt::new(module, sources);
    let (columns, assembly) = watch(settings, module, func);

    let values: Json = columns.history.lives.iter().map(|life| life.to_json(excerpt.place(life.location))).collect();
    let remarks = columns.remarks.iter().map(|(column, remark)| {
        let place = excerpt.place(remark.location);
        let text = printable(remark.text.as_bytes());
        let column = column.min(&(columns.list.len() - 1)).to_owned();
        json!({ "column": column, "pass": remark.pass, "missed": remark.missed, "place": place, "text": text })
    });
    let remarks: Json = remarks.collect();
    let assembly = match assembly {
        Ok(lines) => lines.into_iter().map(|(text, location)| json!([text, excerpt.place(location)])).collect(),
        Err(why) => json!(why),
    };
    let data = json!({
        "name": printable(page.function.as_bytes()),
        "level": format!("-{:?}", settings.optimizer.level),
        "source": excerpt.sections(),
        "values": values,
        "lines": columns.lines(),
        "columns": columns.list,
        "remarks": remarks,
        "assembly": assembly,
    });
    files::protect(&page.path, settings.inputs())?;
    files::write(&page.path, render(&data).into_bytes().into())
}

/// Lines of assembly with their locations, or why there are none.
type Assembly = Result<Vec<(String, Loc)>, String>;

fn watch(settings: &Settings, module: &Module, func: &Function) -> (Columns, Assembly) {
    let columns = Arc::new(Mutex::new(Columns::default()));
    let seen = Arc::clone(&columns);
    let declarations = module.declarations.clone();
    let see = move |sighting: &Sighting<'_>| seen.lock().expect(UNPOISONED).see(sighting, &declarations);
    see(&Sighting { pass: "front end", func, symbols: &module.symbols, calls: None, remarks: &[] });

    let watch = Some(Watch { function: Some(func.symbol), see: Arc::new(see) });
    let options = weft_opt::Options { watch, remarks: true, missed_remarks: true, ..settings.optimizer.clone() };
    let mut module = module.clone();
    let optimizer = Optimizer::start(options, &mut module, &Serial);
    let assembly = finish(settings, &optimizer, module, func.symbol);
    (std::mem::take(&mut *columns.lock().expect(UNPOISONED)), assembly)
}

fn finish(settings: &Settings, optimizer: &Optimizer, mut module: Module, symbol: Symbol) -> Assembly {
    let backend = Backend::new(&mut module, settings.backend);
    let Some(func) = module.functions.iter_mut().find(|func| func.symbol == symbol) else {
        return Err("This function has no code of its own: it was inlined into its callers, or is not called. \
            See a caller's page, or add -fno-inline."
            .into());
    };
    optimizer.finish(func, &module.symbols);
    let mut code = backend.compile(func.clone(), &module.symbols).map_err(|refusal| refusal.message)?;
    weft_mach::describe(&mut code, &module.declarations, false, &|_| None);
    let options = ObjectOptions { unwind_tables: false, ..object_options(settings, b"") };
    let mut starts: Vec<(usize, Loc)> = Vec::new();
    let note = |offset, location| starts.push((offset, location));
    let text = weft_x64::print_noting(symbol, &code, &module.symbols, &options, note).map_err(|it| it.message)?.text;
    let ends = starts.iter().skip(1).map(|start| start.0).chain([text.len()]);
    let lines = starts.iter().zip(ends).flat_map(|(&(start, location), end)| {
        let lines = text[start..end].split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        lines.map(move |line| (printable(line), if line[0] == b'\t' { location } else { Loc::NONE }))
    });
    Ok(lines.collect())
}

fn render(data: &Json) -> String {
    // Without a `<`, no string can end the script element or open a comment in it.
    let data = data.to_string().replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026");
    let script = [include_str!("assets/layout.js"), include_str!("assets/graph.js"), include_str!("assets/page.js")];
    include_str!("assets/page.html")
        .replacen("/* style */", include_str!("assets/page.css"), 1)
        .replacen("/* script */", &script.concat(), 1)
        .replacen("/* data */", &data, 1)
}
