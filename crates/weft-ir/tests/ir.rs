//! The text form's promise and refusals, and the graph analyses against their definitions.

use weft_ir::*;

#[test]
fn faults_are_named_with_their_line() {
    let body = |lines: &str| format!("wir 2\nfunc @f(%c: i1, %x: i32) {{\nentry:\n{lines}\n}}\n");
    for (text, line, words) in [
        ("int main;".to_owned(), 1, "not Weft IR"),
        ("wir 3\n".to_owned(), 1, "has version 3"),
        ("wir 2\ndata @x = size 1, 0: \"ab\"\n".to_owned(), 2, "outside the object"),
        (body("%y = add %x, %c\nret"), 4, "add cannot take"),
        (body("%y = add %x, 4294967296\nret"), 4, "fits here"),
        (body("%y = and nsw %x, 1\nret"), 4, "no such promise"),
        (body("%y = intrinsic nonesuch(%x)\nret"), 4, "an intrinsic of the target"),
        (body("%y = sadd_sat %x, %x\nret"), 4, "sadd_sat cannot take"),
        (body("%v = splat.i32x4 %x\n%y = add nsw %v, %v\nret"), 5, "no such promise"),
        (body("%v = splat.i32x4 %x\n%y = add %v, <1, 2>\nret"), 5, "all those of i32x4"),
        (body("%v = splat.i32x4 %x\n%y = fadd %v, %v\nret"), 5, "fadd cannot take"),
        (body("%v = splat.i32x4 %x\n%y = zext.i64x2 %v\nret"), 5, "zext cannot take"),
        (body("%v = splat.i32x4 %x\n%y = extract %v, 4\nret"), 5, "extract cannot take"),
        (body("%v = splat.i32x4 %x\n%y = shuffle %v, %v, [0, 8]\nret"), 5, "shuffle cannot take"),
        (body("%v = splat.i32x4 %x\n%y = shuffle %v, %v, [0, 1, 2]\nret"), 5, "no vector has 3 lanes"),
        (body("%v = splat.i32x128 %x\nret"), 4, "an operation"),
        (body("call @g()\nret"), 4, "not declared"),
        (body("%y = add %x, 1"), 3, "no terminator"),
        (body("jump next\nnext(%y: i32):\nret"), 4, "do not match"),
        (body("br %c, a, b\na:\n%y = add %x, 1\njump b\nb:\n%z = add %y, 1\nret"), 9, "does not dominate"),
        (body("%t = try\njump a\na:\nend_try %t, b, b\nb:\nret"), 7, "not the last 'try'"),
        (body("hold_float_exceptions null, 7\nret"), 4, "no float has this width"),
        (body("%t = try\nbr %t, a, a\na:\nret"), 5, "only 'end_try'"),
        (body("%t = try\ncall null()\ncall null()\nend_try %t, a, a\na:\nret"), 7, "more than one call"),
        (
            body("%t = try\n%y = call null() -> i32\nend_try %t, a, b\na:\nret\nb:\n%z = add %y, 1\nresume"),
            10,
            "unwound",
        ),
    ] {
        let fault = read_module(text.as_bytes()).err().expect(words);
        assert!(fault.line == line && fault.message.contains(words), "{fault} instead of {words} on line {line}");
    }
}

fn random_graph(random: &mut fastrand::Rng) -> Function {
    let mut func = Function::new(Default::default(), Symbol::from_u32(0), Signature::default());
    let others: Vec<Block> = (0..random.usize(1..14)).map(|_| func.add_block()).collect();
    for block in func.blocks().collect::<Vec<_>>() {
        for _ in 0..random.usize(1..4) {
            func.add_edge(block, others[random.usize(..others.len())], &[]);
        }
    }
    func
}

/// The blocks that can be reached from `start` without entering `barred`.
fn reached(func: &Function, start: Block, barred: Option<Block>) -> Vec<Block> {
    let mut found = Vec::new();
    let mut pending = vec![start];
    while let Some(block) = pending.pop() {
        if Some(block) != barred && !found.contains(&block) {
            found.push(block);
            pending.extend(func.successors(block));
        }
    }
    found
}

#[test]
fn dominators_and_loops_meet_their_definitions() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..500 {
        let func = random_graph(&mut random);
        let dominators = Dominators::new(&func);
        let loops = Loops::new(&func, &dominators);
        let live = reached(&func, func.entry(), None);
        for &above in &live {
            let avoiding = reached(&func, func.entry(), Some(above));
            let latches: Vec<Block> =
                func.predecessors(above).filter(|it| live.contains(it) && !avoiding.contains(it)).collect();
            assert_eq!(loops.is_header(above), !latches.is_empty());
            for &below in &live {
                assert_eq!(dominators.dominates(above, below), !avoiding.contains(&below));
                if let Some(headed) = loops.of(above).filter(|_| !latches.is_empty()) {
                    let inside =
                        below == above || reached(&func, below, Some(above)).iter().any(|it| latches.contains(it));
                    assert_eq!(
                        (loops.contains(headed, below), loops.blocks(headed).contains(&below)),
                        (inside, inside)
                    );
                }
            }
        }
    }
}

#[test]
fn only_the_reached_blocks_remain_and_are_counted() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..200 {
        let mut func = random_graph(&mut random);
        let dominators = Dominators::new(&func);
        let has_unreached = func.block_count() > dominators.order().len();

        assert_eq!(func.keep_only_reached(|block| dominators.is_reachable(block)), has_unreached);
        assert!(func.blocks().all(|block| dominators.is_reachable(block)));
        assert_eq!(func.remaining_block_count(), dominators.order().len());
    }
}

#[test]
fn a_search_by_operation_passes_over_what_was_deleted() {
    let text = "wir 2\nfunc @f(%x: i32) -> i32 {\nentry:\n%a = add %x, 1\n%b = add %a, 2\n%c = mul %b, %b\nret %c\n}\n";
    let func = &mut read_module(text.as_bytes()).unwrap().functions[0];
    let body: Vec<_> = func.instructions(func.entry()).collect();
    assert_eq!(func.instructions_with(func.op(body[0])).collect::<Vec<_>>(), body[..2]);

    func.replace(body[1], body[0]);
    assert_eq!(func.instructions_with(func.op(body[0])).collect::<Vec<_>>(), body[..1]);
    assert_eq!(func.instructions_where(|op| op.is_terminator()).collect::<Vec<_>>(), body[3..]);
}

#[test]
fn a_loop_runs_as_often_as_its_exit_implies() {
    let text = "wir 2\nfunc @f(%c: i1) {\nentry:\njump head\nhead:\nbr %c, head ~0.875, done ~0.125\ndone:\nret\n}\n";
    let func = &read_module(text.as_bytes()).unwrap().functions[0];
    let dominators = Dominators::new(func);
    let frequencies = Frequencies::new(func, &dominators, &Loops::new(func, &dominators));
    assert_eq!(func.blocks().map(|block| frequencies.of(block)).collect::<Vec<_>>(), [1.0, 8.0, 1.0]);
}
