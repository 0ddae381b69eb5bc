//! The answers to single questions, where the place matters.

use weft_ir::{Block, Dominators, Function, Module, Op, Value, read_module};
use weft_range::{Point, Ranges};

pub fn read(signature: &str, body: &str) -> Module {
    let text = format!("wir 2\nfunc @f{signature} {{\nentry:\n{}\n}}\n", body.replace("; ", "\n"));
    read_module(text.as_bytes()).unwrap()
}

pub fn first(func: &Function, op: Op) -> Value {
    func.all_instructions().find(|&value| func.op(value) == op).unwrap()
}

pub fn block_with(func: &Function, op: Op) -> Block {
    func.block_of(first(func, op)).unwrap()
}

fn ask(module: &Module, questions: impl FnOnce(&Function, Ranges<'_>)) {
    let func = &module.functions[0];
    questions(func, Ranges::new(func, &module.symbols, &Dominators::new(func)));
}

#[test]
fn a_fact_from_an_instruction_holds_only_after_it() {
    let body = "%bits = ptr_to_int %p; %v = load.i64 %p; %q = udiv %v, %bits; ret %q";
    ask(&read("(%p: ptr) -> i64", body), |func, mut ranges| {
        let bits = first(func, Op::PtrToInt);
        let load = first(func, Op::Load);
        let division = first(func, Op::UDiv);
        assert!(!ranges.of(bits).is_non_zero() && !ranges.at(bits, Point::Before(load)).is_non_zero());
        assert!(ranges.at(bits, Point::After(load)).is_non_zero());
        assert!(!ranges.may_trap(division, Point::Before(division)));
        assert!(ranges.may_trap(division, Point::Before(load)));
        assert!(ranges.may_trap(load, Point::After(division)));
    });
}

#[test]
fn a_division_may_trap_above_its_guard_and_by_overflow() {
    let body = "%big = slt -2, %d; br %big, test, out; test:; %some = ne %d, 0; br %some, divide, out; \
                divide:; %q = sdiv %n, %d; %r = urem %q, %d; ret %r; out:; ret 0";
    ask(&read("(%n: i32, %d: i32) -> i32", body), |func, mut ranges| {
        let signed = first(func, Op::SDiv);
        let unsigned = first(func, Op::URem);
        let guarded = block_with(func, Op::SDiv);
        assert!(ranges.may_trap(signed, Point::Start(guarded)));
        assert!(!ranges.may_trap(unsigned, Point::Start(guarded)));
        assert!(ranges.may_trap(unsigned, Point::End(block_with(func, Op::Ne))));
    });
}

#[test]
fn an_edge_into_a_join_has_its_own_facts() {
    let body = "%small = ult %x, 10; br %small, join, other; other:; jump join; join:; ret %x";
    ask(&read("(%x: i32) -> i32", body), |func, mut ranges| {
        let x = func.parameters(func.entry())[0];
        let edges = func.outgoing(func.entry());
        assert_eq!(ranges.at(x, Point::Edge(edges[0])).to_string(), "[0, 9]");
        assert_eq!(format!("{:#}", ranges.at(x, Point::Edge(edges[1]))), "[10, 4294967295]");
        assert!(ranges.at(x, Point::Start(block_with(func, Op::Return))).is_full());
    });
}

#[test]
fn a_count_of_trips_bounds_the_other_values_of_a_loop() {
    let body = "jump head(%x, 0); head(%rest: i32, %n: i32):; %more = ne %rest, 0; br %more, body, out; \
                body:; %less = udiv %rest, 10; %next = add nsw %n, 1; jump head(%less, %next); out:; ret %n";
    ask(&read("(%x: i32) -> i32", body), |func, mut ranges| {
        let header = block_with(func, Op::Ne);
        assert_eq!(ranges.max_trips(header), Some(10));
        assert_eq!(ranges.of(func.parameters(header)[1]).to_string(), "[0, 10]");
    });
}

#[test]
fn a_test_of_a_counters_low_half_bounds_the_trips_unless_it_may_always_hold() {
    for (test, most) in [("slt %low, %few", Some(6)), ("sle %low, %few", Some(7)), ("sle %low, %x", None)] {
        let body = format!(
            "%few = and %x, 7; jump head(0); head(%i: i64):; %next = add nsw %i, 1; %low = trunc.i32 %next; \
             %more = {test}; br %more, head(%next), out; out:; ret %x"
        );
        ask(&read("(%x: i32) -> i32", &body), |func, mut ranges| {
            let trips = ranges.max_trips(block_with(func, Op::Trunc));
            assert_eq!(trips.filter(|&trips| trips <= u32::MAX.into()), most, "{test}");
        });
    }
}

#[test]
fn wide_integers_have_ranges() {
    let body = "%a = zext.i128 %x; %b = sext.i128 %y; %s = add %a, %b; ret %x";
    ask(&read("(%x: i64, %y: i8) -> i64", body), |func, mut ranges| {
        assert_eq!(ranges.of(first(func, Op::Add)).to_string(), "[-128, 18446744073709551742]");
    });
}
