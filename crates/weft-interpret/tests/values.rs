//! Values, control flow and plain accesses.

use weft_interpret::{Event, Interpreter, Reason};
use weft_ir::read_module;

/// Runs the last function of the text on one argument.
fn run(text: &str, argument: u128) -> Result<u128, Reason> {
    let module = read_module(format!("wir 2\n{text}\n").as_bytes()).unwrap();
    let function = module.functions.last().unwrap().symbol;
    Interpreter::new(&module).call(function, &[argument]).map(|results| results[0]).map_err(|stop| stop.reason)
}

fn run_body(body: &str, argument: u128) -> Result<u128, Reason> {
    run(
        &format!("func @f(%x: i32) -> i32 {{\nslot $s size 8 align 4\nentry:\n{}\n}}", body.replace("; ", "\n")),
        argument,
    )
}

const SWAPPING_LOOP: &str = "func @f(%n: i32) -> i32 {
entry:
    jump head(%n, 1, 2)
head(%left: i32, %a: i32, %b: i32):
    %next = sub %left, 1
    %more = ne %left, 0
    br %more, head(%next, %b, %a), done
done:
    ret %a
}";

#[test]
fn parameters_are_bound_in_parallel() {
    assert_eq!([2, 3].map(|turns| run(SWAPPING_LOOP, turns)), [Ok(1), Ok(2)]);
    assert_eq!(run(SWAPPING_LOOP, u32::MAX.into()), Err(Reason::OutOfSteps));
}

#[test]
fn a_watcher_sees_each_value() {
    let module = read_module(format!("wir 2\n{SWAPPING_LOOP}\n").as_bytes()).unwrap();
    let mut seen = Vec::new();
    let result = Interpreter::new(&module).watch(module.functions[0].symbol, &[0], &mut |step| {
        if let Event::Computed(value) = step.event {
            seen.push(step.bits(value).unwrap());
        }
    });
    assert_eq!((result, seen), (Ok(vec![1]), vec![0, 0, 1, 2, u32::MAX.into(), 0]));
}

#[test]
fn undefined_behaviour_is_named() {
    for (body, harmless, harmful, fault) in [
        ("%y = add nsw %x, 1; ret %y", 1, i32::MAX as u128, "signed overflow"),
        ("%y = udiv 7, %x; ret %y", 1, 0, "division by zero"),
        ("%i = zext.i64 %x; %p = ptr_add $s, %i; store %p, %x; ret 0", 4, 5, "access outside the pointer's object"),
        ("%c = eq %x, 0; br %c, a, b; a:; unreachable; b:; ret 0", 1, 0, "unreachable code"),
    ] {
        assert!(run_body(body, harmless).is_ok(), "{body}");
        assert_eq!(run_body(body, harmful), Err(Reason::Undefined(fault)));
    }
}

#[test]
fn only_the_bits_that_were_never_written_are_open() {
    let half_written = "%h = trunc.i16 %x; store $s, %h; %y = load.i32 $s";
    assert_eq!(run_body(&format!("{half_written}; %z = and %y, 255; ret %z"), 0x1234), Ok(0x34));
    assert_eq!(run_body(&format!("{half_written}; ret %y"), 0x1234), Err(Reason::Unspecified));
}

#[test]
fn a_nan_that_was_made_compares_exactly_but_has_no_fixed_bits() {
    let nan = "%f = sint_to_float.f32 %x; %n = fdiv %f, %f";
    assert_eq!(run_body(&format!("{nan}; %c = fne %n, %n; %y = zext.i32 %c; ret %y"), 0), Ok(1));
    assert_eq!(run_body(&format!("{nan}; %y = bitcast.i32 %n; ret %y"), 0), Err(Reason::Unspecified));
}

#[test]
fn a_slot_ends_with_its_call() {
    let text = "func @leak() -> ptr {\nslot $s size 4 align 4\nentry:\nret $s\n}
        func @f(%x: i32) -> i32 {\nentry:\n%p = call @leak() -> ptr\nstore %p, %x\nret 0\n}";
    assert_eq!(run(text, 0), Err(Reason::Undefined("access to an object whose life is over")));
}
