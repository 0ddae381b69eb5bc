//! What a second run of `simplify` looks at again, and what it still finds.

use super::walk::simplify;
use crate::context::{Context, Session};
use crate::options::{Level, Options};
use weft_ir::{Function, Op, Type, Value, read_module};

/// Simplifies the function, lets `edit` change it, and simplifies it again. Returns the operations that are left, and
/// how many computations the second run revisited.
fn after_edit(body: &str, edit: impl FnOnce(&mut Function)) -> (Vec<Op>, u64) {
    let mut module = read_module(format!("wir 2\n{body}\n").as_bytes()).unwrap();
    let session = Session::new(Options { level: Level::O2, measure: true, ..Options::default() }, &module.symbols);
    let mut cx: Context<'_> = session.context(&module.symbols);
    let func = &mut module.functions[0];

    simplify(func, &mut cx);
    edit(func);
    cx.report.counts.clear();
    simplify(func, &mut cx);

    let revisited = cx.report.counts.get(&("", "computations revisited")).copied().unwrap_or(0);
    (func.all_instructions().map(|value| func.op(value)).collect(), revisited)
}

fn first(func: &Function, op: Op) -> Value {
    func.all_instructions().find(|&value| func.op(value) == op).unwrap()
}

const TWO_EXPRESSIONS: &str = "func @f(%x: i32, %y: i32) -> i32, i32 {
    entry:
        %a = add %x, %y
        %b = xor %a, %x
        %c = mul %x, %y
        ret %b, %c
    }";

#[test]
fn an_unchanged_function_has_nothing_to_revisit() {
    let (ops, revisited) = after_edit(TWO_EXPRESSIONS, |_| {});
    assert_eq!(ops, [Op::Add, Op::Xor, Op::Mul, Op::Return]);
    assert_eq!(revisited, 0);
}

#[test]
fn a_changed_operand_reaches_its_users_and_no_others() {
    let (ops, revisited) = after_edit(TWO_EXPRESSIONS, |func| {
        let zero = func.int(Type::I32, 0);
        func.set_operand(first(func, Op::Add), 1, zero);
    });
    assert_eq!(ops, [Op::Mul, Op::Return]);
    assert_eq!(revisited, 2);
}

#[test]
fn a_settled_computation_finds_a_new_dominating_twin() {
    let (ops, _) = after_edit(TWO_EXPRESSIONS, |func| {
        let sum = first(func, Op::Add);
        let (x, y) = func.operand_pair(sum);
        func.rewrite(sum, func.instruction(first(func, Op::Mul)), &[x, y]);
    });
    assert_eq!(ops, [Op::Mul, Op::Xor, Op::Return]);
}

#[test]
fn a_rule_that_waits_for_a_single_use_is_tried_again() {
    let body = "func @f(%x: i32, %y: i32, %p: ptr) -> i32 {
    entry:
        %difference = sub %x, %y
        store %p, %difference
        %negated = sub i32 0, %difference
        ret %negated
    }";
    let (ops, _) = after_edit(body, |_| {});
    assert_eq!(ops, [Op::Sub, Op::Store, Op::Sub, Op::Return]);

    // The rule's new `sub %y, %x` is numbered after the return.
    let (ops, _) = after_edit(body, |func| func.remove(first(func, Op::Store)));
    assert_eq!(ops, [Op::Sub, Op::Return, Op::Sub]);
}

#[test]
fn a_removed_store_lets_a_load_be_forwarded() {
    let body = "func @f(%p: ptr, %q: ptr) -> i32, i32 {
    entry:
        %before = load.i32 %p
        store %q, i32 1
        %after = load.i32 %p
        ret %before, %after
    }";
    let (ops, _) = after_edit(body, |func| func.remove(first(func, Op::Store)));
    assert_eq!(ops, [Op::Load, Op::Return]);
}
