//! The frequencies of a function whose probabilities were measured.

use weft_ir::{Dominators, Frequencies, Loops, read_module};

/// Of the blocks in the order of the text.
fn frequencies(heading: &str, body: &str) -> Vec<f32> {
    let text = format!("wir 2\nfunc @f(%c: i1) {heading} {{\n{body}}}\n");
    let module = read_module(text.as_bytes()).unwrap();
    let func = &module.functions[0];
    let dominators = Dominators::new(func);
    let frequencies = Frequencies::new(func, &dominators, &Loops::new(func, &dominators));
    func.blocks().map(|block| frequencies.of(block)).collect()
}

fn assert_close(found: &[f32], wanted: &[f32]) {
    let is_close = |(found, wanted): (&f32, &f32)| (found / wanted - 1.0).abs() < 1e-3;
    assert!(found.len() == wanted.len() && found.iter().zip(wanted).all(is_close), "{found:?} is not {wanted:?}");
}

const LONG_LOOP: &str = "entry:\n jump head\nhead:\n br %c, head ~1, done ~0.000000001\ndone:\n ret\n";

#[test]
fn a_loop_may_be_longer_than_a_float_can_tell_from_endless() {
    assert_close(&frequencies("calls 1 greatest 2000000000 hot 10", LONG_LOOP), &[1.0, 1e9, 1.0]);
}

#[test]
fn no_block_runs_more_often_than_the_greatest_count() {
    assert_close(&frequencies("calls 2 greatest 1000 hot 10", LONG_LOOP), &[1.0, 500.0, 5e-7]);
}

#[test]
fn a_cycle_with_two_ways_in_is_exact() {
    let body = "entry:\n br %c, left ~0.5, right ~0.5\nleft:\n jump right\n\
        right:\n br %c, left ~0.99, done ~0.01\ndone:\n ret\n";
    assert_close(&frequencies("calls 1 greatest 1000 hot 10", body), &[1.0, 99.5, 100.0, 1.0]);
}

#[test]
fn impossible_counts_are_refused() {
    for heading in ["calls 5 greatest 4 hot 10", "calls 1 greatest 1 hot 0", "calls -1 greatest 1 hot 10"] {
        let text = format!("wir 2\nfunc @f() {heading} {{\nentry:\n ret\n}}\n");
        assert_eq!(read_module(text.as_bytes()).err().unwrap().message, "no run can have these counts");
    }
}
