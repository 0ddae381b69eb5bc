//! Each promise about memory or about a function, kept and broken. In the texts, `;` ends a line.

use weft_interpret::{Interpreter, Reason};
use weft_ir::read_module;

const ENDED: &str = "access to an object whose life is over";
const OUTSIDE: &str = "access outside the pointer's object";
const RESTRICT: &str = "access that breaks 'restrict' or 'malloc'";
const TAG: &str = "load that breaks its alias tag";

const SUCCESS: Reason = Reason::Exit(0);

/// `main` has the slots `$a` and `$b`, of which the second ends where the first begins.
fn run(definitions: &str, body: &str, is_strict: bool) -> Reason {
    let text = format!(
        "wir 2; data @g align 8 = size 8; data @k read_only = size 8; declare @malloc; declare @free; {definitions};
        func @main() -> i32 {{; slot $a size 8 align 8; slot $b size 8 align 8; entry:; {body}; ret 0; }};"
    );
    let module = read_module(text.replace(';', "\n").as_bytes()).unwrap_or_else(|fault| panic!("{fault:?}\n{text}"));
    let mut interpreter = Interpreter::new(&module);
    if is_strict {
        interpreter.be_strict();
    }
    interpreter.run_program().unwrap().stop.reason
}

/// The program is defined with `kept` for each `?`, and has this fault with `broken`.
#[track_caller]
fn check(definitions: &str, body: &str, [kept, broken]: [&str; 2], fault: &'static str) {
    let with = |words| run(&definitions.replace('?', words), &body.replace('?', words), true);
    assert_eq!(with(kept), SUCCESS);
    assert_eq!(with(broken), Reason::Undefined(fault));
}

#[test]
fn a_load_agrees_with_the_tag_of_the_last_store() {
    let body = "store tag(2, 5) $a, i32 1; %x = load.i32 ? $a";
    check("", body, ["tag(2, 5)", "tag(7, 5)"], TAG);
    check("", body, ["tag(2, 0)", "tag(2, 6)"], TAG);
    check("", "store tag(2, 0) $a[4], i32 1; %x = load.i16 tag(1, 0) $a[?]", ["2", "3"], TAG);
}

#[test]
fn a_store_changes_the_type() {
    let body = "store tag(2, 0) $a, i32 1; ?; %x = load.f32 tag(7, 0) $a";
    for retyping in ["store tag(7, 0) $a, f32 0", "store $a, i32 1", "mem_move $a, $a, 4", "end_lifetime $a"] {
        check("", body, [retyping, "store $a, i16 1"], TAG);
    }
}

#[test]
fn a_load_that_may_have_been_moved_does_harm_only_when_it_is_used() {
    let load = "store tag(2, 0) $a, i32 1; %x = load.i32 tag(7, 0) $a";
    assert_eq!(run("", load, false), SUCCESS);
    assert_eq!(run("", &format!("{load}; ret %x; rest:"), false), Reason::UnspecifiedAfterBrokenLoad);

    let callee = "func @f(%p: ptr restrict) -> i32 {; entry:; store %p, i32 0; %x = load.i32 @g; ret %x; }";
    let call = "%x = call @f(@g) -> i32";
    assert_eq!(run(callee, call, false), SUCCESS);
    assert_eq!(run(callee, &format!("{call}; ret %x; rest:"), false), Reason::UnspecifiedAfterBrokenLoad);
}

#[test]
fn restrict_forbids_a_second_way_to_a_byte_that_is_written() {
    let callee = |body| format!("func @f(%p: ptr restrict, %q: ptr) {{; entry:; {body}; ret; }}");
    for body in
        ["store %p, i32 1; %x = load.i32 %q", "%x = load.i32 %p; store %q, i32 1", "store %p, i32 1; store %q, i32 1"]
    {
        check(&callee(body), "call @f($a, ?)", ["$a+4", "$a+3"], RESTRICT);
    }
    check(&callee("%x = load.i32 %p; ?"), "call @f($a, $a)", ["%y = load.i32 %q", "mem_set %q, 0, 1"], RESTRICT);
}

#[test]
fn a_pointer_stays_based_on_a_parameter_through_memory_numbers_and_calls() {
    let inner = "func @inner(%r: ptr restrict) {; entry:; store %r, i32 2; ret; }";
    for way in [
        "store @g, ?; %r = load.ptr @g; store %r, i32 2",
        "%n = ptr_to_int ?; %r = int_to_ptr %n; store %r, i32 2",
        "call @inner(?)",
    ] {
        let callee = format!("{inner}; func @f(%p: ptr restrict, %q: ptr) {{; entry:; store %p, i32 1; {way}; ret; }}");
        check(&callee, "call @f($a, $a); store $a, i32 3", ["%p", "%q"], RESTRICT);
    }
}

#[test]
fn equal_addresses_lead_to_different_objects() {
    let body = "%end = ptr_add $b, 8; %same = eq %end, $a; br %same, yes, no; no:; trap; yes:; ?";
    check("", body, ["store $a, i8 0", "store %end, i8 0"], OUTSIDE);
    check("", body, ["store %end[-1], i8 0", "store $a[-1], i8 0"], OUTSIDE);
    check("", "%far = ptr_add $a, 4096; %back = ptr_add %far, ?; store %back, i8 0", ["-4096", "-4097"], OUTSIDE);
}

#[test]
fn a_number_reaches_only_an_exposed_object() {
    let body = "?; %n = ptr_to_int $b; %m = add %n, 8; %p = int_to_ptr %m; store %p, i8 0";
    for exposure in ["%e = ptr_to_int $a", "store @g, $a; %e = load.i8 @g"] {
        let hidden = "store @g, $a; %e = load.ptr @g";
        check("", body, [exposure, hidden], "access through a number that is the address of no exposed object");
    }
}

#[test]
fn a_lifetime_ends() {
    let body = "store @g, $a; end_lifetime ?; %p = load.ptr @g; store %p, i8 0; store $a, i8 0";
    check("", body, ["$b", "$a"], ENDED);
    assert_eq!(run("", &body.replace('?', "$a"), false), SUCCESS);
    assert_eq!(
        run("", "store $a, i32 0; end_lifetime $a; %x = load.i32 $a; ret %x; rest:", false),
        Reason::Unspecified
    );

    let body = "%p = alloca 4, 4; %s = stack_save; %q = alloca 4, 4; stack_restore %s; %r = alloca 4, 4; store ?, i8 0";
    check("", body, ["%p", "%q"], ENDED);
    let body = "%p = call @malloc(i64 4) -> ptr; %q = call @malloc(i64 4) -> ptr; call @free(%q)";
    check("", &format!("{body}; store ?, i8 0"), ["%p", "%q"], ENDED);
    check("", &format!("{body}; call @free(?)"), ["%p", "%q"], "release of what is not an allocated block");
}

#[test]
fn the_stack_is_given_back_or_overflows() {
    let body = "jump head(0); head(%i: i32):; %s = stack_save; %p = alloca 1048576, 16; ?; %j = add %i, 1;
        %more = slt %j, 9; br %more, head(%j), done; done:";
    assert_eq!(run("", &body.replace('?', "stack_restore %s"), false), SUCCESS);
    assert_eq!(run("", &body.replace('?', ""), false), Reason::OutOfStack);
}

#[test]
fn a_jump_needs_a_living_frame_and_a_marked_call() {
    let library = "declare @_setjmp returns_twice; declare @longjmp no_return";
    let saver = "func @save() -> i32 {; entry:; %r = call @_setjmp(@g) -> i32; ret %r; }";
    let body = "%r = call ? -> i32; %again = ne %r, 0; br %again, done, go; go:; call @longjmp(@g, i32 0); trap; done:";
    check(&format!("{library}; {saver}"), body, ["@_setjmp(@g)", "@save()"], "'longjmp' to a call that has ended");
    let fault = "'setjmp' is not marked 'returns_twice'";
    check("declare @_setjmp ?", "%r = call @_setjmp(@g) -> i32", ["returns_twice", ""], fault);
}

#[test]
fn unwinding_takes_the_second_edge_unless_it_breaks_a_promise() {
    let leaver = "declare @pthread_exit; declare @leave ?; func @leave() {; entry:; call @pthread_exit(null); ret; }";
    let body = "%t = try; call @leave(); end_try %t, returned, landed; returned:; trap; landed:";
    check(leaver, body, ["cold", "no_unwind"], "a 'no_unwind' function unwinds");
}

#[test]
fn only_unwinding_can_be_resumed() {
    let body = "%t = try; call ?; end_try %t, next, next; next:; resume; unused:";
    let fault = "'resume' where nothing has unwound";
    check("declare @pthread_exit", body, ["@pthread_exit(null)", "@free(null)"], fault);
}

#[test]
fn data_is_as_its_symbol_says() {
    check("", "store ?, i8 0", ["@g", "@k"], "write to read-only data");
    check("data @h align ? = alias @g", "", ["8", "16"], "an alias claims more alignment than its target has");
    let body = "%n = ptr_to_int @h; %low = and %n, 63; %status = trunc.i32 %low; ret %status; rest:";
    assert_eq!(run("data @odd = size 1; data @h align 64 = size 1", body, false), SUCCESS);
    assert_ne!(run("data @odd = size 1; data @h = size 1", body, false), SUCCESS);
}

/// A function with these properties, which takes a pointer and returns one.
fn function(properties: &str, body: &str) -> String {
    format!("declare @f {properties}; func @f(%p: ptr) -> ptr {{; slot $own size 8 align 8; entry:; {body}; }}")
}

const CALL: &str = "%r = call @f($a) -> ptr; store $a, i8 0";

#[test]
fn pure_and_const_functions_keep_to_their_own_memory() {
    let writes = "a 'pure' or 'const' function writes memory";
    check(&function("pure", "%x = load.i8 %p; store ?, %x; ret %p"), CALL, ["$own", "%p"], writes);
    check(&function("const", "store ?, i8 0; ret %p"), CALL, ["$own", "@g"], writes);
    check(&function("const", "%x = load.i8 ?; ret %p"), CALL, ["@k", "%p"], "a 'const' function reads memory");
    let printer = format!("declare @putchar; {}", function("?", "call @putchar(i32 10); ret %p"));
    check(&printer, CALL, ["", "pure"], "a 'pure' or 'const' function has a side effect");

    let jumper = function("?", "call @longjmp(@g, i32 1); unreachable");
    let body = "%j = call @_setjmp(@g) -> i32; %again = ne %j, 0; br %again, done, go; go:; %r = call @f($a) -> ptr; trap; done:";
    let definitions = format!("declare @_setjmp returns_twice; declare @longjmp; {jumper}");
    check(&definitions, body, ["no_return", "pure"], "a 'pure' or 'const' function does not return");
}

#[test]
fn arguments_and_results_are_as_promised() {
    let exits = format!("declare @exit; {}", function("no_return", "?"));
    check(&exits, CALL, ["call @exit(i32 0); unreachable", "ret %p"], "a 'no_return' function returns");
    let fault = "a 'returns_non_null' function returns null";
    check(&function("returns_non_null", "ret ?"), CALL, ["%p", "null"], fault);
    check(
        &function("non_null 1", "ret %p"),
        "%r = call @f(?) -> ptr",
        ["$a", "null"],
        "null for a 'non_null' argument",
    );

    let allocator = function("malloc", "%new = call @malloc(i64 4) -> ptr; ret ?");
    for kept in ["%new", "@g"] {
        check(&allocator, "%r = call @f($a) -> ptr; store %r, i8 0; store $a, i8 0", [kept, "%p"], RESTRICT);
    }
    let twice = "%r = call @f(@g) -> ptr; %s = call @f(?) -> ptr; store %r, i8 0; store %s, i8 0";
    check(&function("malloc", "ret %p"), twice, ["@g+1", "@g"], RESTRICT);
    let sized = "declare @f sized_by 3; func @f(%n: i32, %m: i32) -> ptr {; entry:; ret @g+2; }";
    check(sized, "%r = call @f(i32 2, i32 ?) -> ptr", ["3", "4"], "a 'sized_by' function returns too small an object");
}

#[test]
fn an_alias_makes_its_own_promises() {
    let definitions = format!("declare @other no_return = alias @f; {}", function("", "ret %p"));
    check(&definitions, "%r = call ?($a) -> ptr", ["@f", "@other"], "a 'no_return' function returns");
}

#[test]
fn what_is_beyond_the_interpreter_is_named() {
    let unsupported = |what: &str| Reason::Unsupported(what.into());
    assert_eq!(run("declare @fork", "call @fork()", true), unsupported("the function 'fork'"));
    assert_eq!(run("data @environ", "%p = load.ptr @environ", true), unsupported("the address of 'environ'"));
    assert_eq!(run("", "asm \"nop\"", true), unsupported("'asm' with text"));
    assert_eq!(run("", "asm \"\", clobber \"memory\"", true), SUCCESS);
}
