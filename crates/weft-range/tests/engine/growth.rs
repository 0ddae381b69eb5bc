//! The engine's work grows in proportion to the function, and one question costs only what it depends on.

use std::fmt::Write;
use weft_ir::{Dominators, Function, Module, Op, Value, read_module};
use weft_range::{Point, Ranges, Work};

/// A function of `%c: i8`, `%x: i64` and `%p: ptr` with one stretch of text for each number below `count`.
fn generate(count: usize, first: &str, stretch: impl Fn(usize, usize) -> String, last: &str) -> Module {
    let mut text =
        format!("wir 2\ndeclare @step\nfunc @f(%c: i8, %x: i64, %p: ptr) -> i64 {{\nentry:\n{first}\njump s0\n");
    (0..count).for_each(|at| writeln!(text, "s{at}:\n{}", stretch(at, at + 1)).unwrap());
    writeln!(text, "s{count}:\n{}\nout:\nret 0\n}}", last.replace('#', &count.to_string())).unwrap();
    read_module(text.replace("; ", "\n").as_bytes()).unwrap()
}

/// A block for each call, each adding to a sum: a cache by value and block fills quadratically.
fn accumulating(count: usize) -> Module {
    let stretch = |at, next| {
        format!(
            "%r{at} = call @step(%i{at}) -> i8; %w{at} = zext.i64 %r{at}; %i{next} = add nsw %i{at}, %w{at}; \
             %e{at} = load.i1 %p; br %e{at}, out, s{next}"
        )
    };
    generate(count, "%i0 = zext.i64 %c", stretch, "ret %i#")
}

/// Each test cuts another hole in one value, nested as deeply as the function is long.
fn else_if(count: usize) -> Module {
    let stretch = |at, next| format!("%t{at} = eq %x, {}; br %t{at}, out, s{next}", at * 7919 % 100_003);
    generate(count, "", stretch, "ret %x")
}

/// An ascending chain of values, with tests that follow from it only by transitivity.
fn ascending(count: usize) -> Module {
    let stretch = |at: usize, next| {
        format!(
            "%v{next} = load.i64 %p[{}]; %up{at} = slt %v{at}, %v{next}; br %up{at}, t{at}, out; t{at}:; \
             %far{at} = slt %v{}, %v{next}; br %far{at}, s{next}, out",
            8 * next,
            at * 7919 % (at + 1)
        )
    };
    generate(count, "%v0 = load.i64 %p", stretch, "ret %v#")
}

/// One loop after another, each starting where the last one stopped.
fn looping(count: usize) -> Module {
    let stretch = |at, next| {
        format!(
            "jump h{at}(%i{at}); h{at}(%i{next}: i64):; %n{at} = add nsw %i{next}, 2; \
             %more{at} = slt %n{at}, {}; br %more{at}, h{at}(%n{at}), s{next}",
            1000 + at
        )
    };
    generate(count, "%i0 = zext.i64 %c", stretch, "ret %i#")
}

fn with_ranges(module: &Module, ask: impl FnOnce(&Function, &mut Ranges<'_>)) -> Work {
    let func = &module.functions[0];
    let dominators = Dominators::new(func);
    let mut ranges = Ranges::new(func, &module.symbols, &dominators);
    ask(func, &mut ranges);
    ranges.work()
}

/// The return of the value that the chain ends in.
fn last_return(func: &Function) -> Value {
    func.all_instructions().find(|&it| func.op(it) == Op::Return && !func.is_constant(func.operand(it, 0))).unwrap()
}

/// Asks from the end first, which makes the longest chains of dependencies.
fn ask_everything(func: &Function, ranges: &mut Ranges<'_>) {
    ranges.at(func.operand(last_return(func), 0), Point::Before(last_return(func)));
    func.blocks().for_each(|block| _ = ranges.taken_edge(block));
}

#[test]
fn work_and_entries_grow_linearly() {
    for shape in [accumulating, else_if, ascending, looping] {
        let [small, large] = [1000, 4000].map(|count| with_ranges(&shape(count), ask_everything));
        let counts = |work: Work| [work.entries, work.evaluations, work.recomputations, work.goals];
        let is_linear = counts(small).iter().zip(counts(large)).all(|(&small, large)| large <= small * 9 / 2);
        assert!(is_linear && small.evaluations >= 1000, "{small:?} grew to {large:?}");
    }
}

#[test]
fn the_end_of_a_long_chain_gets_its_exact_range() {
    with_ranges(&accumulating(20_000), |func, ranges| {
        assert_eq!(ranges.of(func.operand(last_return(func), 0)).unsigned_bounds(), Some((0, 255 * 20_001)));
    });
}

#[test]
fn one_question_evaluates_only_what_it_depends_on() {
    let work = with_ranges(&accumulating(4000), |func, ranges| {
        let third_sum = func.all_instructions().filter(|&it| func.op(it) == Op::Add).nth(2).unwrap();
        assert_eq!(ranges.at(third_sum, Point::Before(last_return(func))).unsigned_bounds(), Some((0, 255 * 4)));
    });
    assert!(work.evaluations <= 12, "{work:?}");
}
