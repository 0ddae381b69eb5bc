//! The text of version 1. `tests/command/version-1.sh` at the root runs what that release stored.

use weft_ir::{Function, Module, print_module, verify};
use weft_migrate::{open, read_module};

const GRAMMAR: &str = include_str!("version-1-grammar.wir");

fn printed(mut module: Module) -> String {
    module.functions.iter_mut().for_each(Function::compact);
    print_module(&module)
}

fn migrated(text: &str) -> String {
    let module = read_module(text.as_bytes()).unwrap();
    for func in &module.functions {
        assert!(verify(func, &module.symbols).is_ok());
    }
    printed(module)
}

#[test]
fn the_whole_grammar_opens_value_for_value() {
    let (module, _) = open(GRAMMAR.as_bytes()).unwrap();
    let instructions: usize = module.functions.iter().map(|func| func.all_instructions().count()).sum();
    assert_eq!((module.symbols.count(), instructions), (20, 114));
}

#[test]
fn what_was_migrated_is_the_current_version() {
    let text = migrated(GRAMMAR);
    assert_eq!(printed(weft_ir::read_module(text.as_bytes()).unwrap()), text);
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let saved = format!("\u{feff}{}", GRAMMAR.replace('\n', "\r\n"));
    assert_eq!(migrated(&saved), migrated(GRAMMAR));
}

#[test]
fn strings_comments_and_names_are_left_alone() {
    let text = migrated("wir 1\ndata @v128 = size 9, 0: \"v128 1;\" ; v128 2\nfunc @has_bmi() {\nentry:\nret\n}\n");
    assert!(text.contains("@v128") && text.contains("\"v128 1;\"") && !text.contains("features"), "{text}");
}

#[test]
fn flags_become_features() {
    let text = migrated("wir 1\nfunc @f() has_bmi2 null_is_valid has_popcnt own_instructions_only {\nentry:\nret\n}\n");
    assert!(text.contains("null_is_valid exact_features features \"popcnt,bmi2\""), "{text}");
}

#[test]
fn only_functions_of_version_1_are_kept_from_specialization() {
    let is_kept = |version: u32| {
        migrated(&format!("wir {version}\nfunc @f() {{\nentry:\nret\n}}\n")).contains("without \"specialize\"")
    };
    assert!(is_kept(1));
    assert!(!is_kept(2));
}

#[test]
fn only_the_library_s_functions_are_described() {
    assert!(migrated("wir 1\ndeclare @calloc malloc library\n").contains("sized_by 3"));
    assert!(!migrated("wir 1\ndeclare @calloc malloc\n").contains("sized_by"));
}

/// A call that passes 2.5 to an `ms_abi` function whose body ignores it.
fn call_of_ignoring_function(properties: &str) -> String {
    let types = [["i64"; 6].as_slice(), &["f64"; 4], &["i64"; 4]].concat();
    let parameters: Vec<String> = types.iter().enumerate().map(|(index, ty)| format!("%p{index}: {ty}")).collect();
    let mut arguments: Vec<String> = types.iter().map(|ty| format!("{ty} undef")).collect();
    arguments[6] = "f64 2.5".into();

    let callee = format!("func @hook({}) preserves_more {{\nentry:\nret\n}}", parameters.join(", "));
    let caller = format!("func @f() {{\nentry:\ncall @hook({})\nret\n}}", arguments.join(", "));
    let text = migrated(&format!("wir 1\ndeclare @hook {properties}\n{callee}\n{caller}\n"));
    text.lines().find(|line| line.contains("call @hook")).unwrap().into()
}

#[test]
fn a_call_keeps_its_floats_for_a_definition_that_may_replace_the_body() {
    assert!(call_of_ignoring_function("weak").contains("f64 2.5"));
    assert!(call_of_ignoring_function("internal").contains("ms_abi"));
}

#[test]
fn faults_keep_their_line() {
    let body =
        |flags: &str, line: &str| format!("wir 1\nfunc @f(%v: v128, %n: i64) {flags} {{\nentry:\n{line}\nret\n}}\n");
    for (text, line, words) in [
        (body("", "%w = lanes mul.i8 %v, %v"), 4, "operation on lanes"),
        (body("", "%w = lanes add.i8 %v"), 4, "two operands"),
        (body("", "%w = lanes add.i8 %v, %missing"), 4, "defined above"),
        (body("", "%w = pair %v, %n"), 4, "asm"),
        (body("preserves_more", ""), 2, "preserves_more"),
        ("wir 3\n".to_owned(), 1, "has version 3"),
    ] {
        let fault = read_module(text.as_bytes()).err().expect(words);
        assert!(fault.line == line && fault.message.contains(words), "{fault} instead of {words} on line {line}");
    }
}
