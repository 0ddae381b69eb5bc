//! Work and output must grow no faster than the function.

use super::build::Builder;
use super::toy::{Op, Toy};
use crate::allocate::allocate;
use crate::mir::{Function, Reg};

fn assert_linear(shape: fn(usize) -> Function) {
    let [small, large] = [400, 3200].map(|size| allocate(shape(size), &Toy, true).1);
    assert!(large < small * 10, "eight times the input took {large} steps after {small}");
}

#[test]
fn many_values_through_a_loop_of_many_diamonds() {
    assert_linear(|size| {
        let (mut f, [a, b, _]) = Builder::new();
        let initial: Vec<Reg> = (0..size).map(|_| f.binary(Op::Mix, a, b)).collect();
        let head = f.block(10.0, size);
        let done = f.block(1.0, 0);
        f.jump(head, &initial);
        let mut values = f.enter(head);
        for index in 0..size {
            let side = f.block(5.0, 0);
            let join = f.block(10.0, 1);
            f.branch(values[index * 7 % size], 0.5, (side, &[]), (join, &[values[index]]));
            f.enter(side);
            let result = f.call();
            let sum = f.binary(Op::Add, values[index], result);
            f.jump(join, &[sum]);
            values[index] = f.enter(join)[0];
        }
        f.branch(a, 0.9, (head, &values), (done, &[]));
        f.enter(done);
        for &value in values.iter() {
            f.note(value);
        }
        f.ret(a);
        f.func
    });
}

#[test]
fn one_block_that_uses_its_values_in_reverse() {
    assert_linear(|size| {
        let (mut f, _) = Builder::new();
        let values: Vec<Reg> = (0..size).map(|_| f.call()).collect();
        let sum = values.iter().rev().fold(values[0], |sum, &value| f.binary(Op::Add, sum, value));
        f.ret(sum);
        f.func
    });
}

#[test]
fn a_ladder_that_releases_what_each_step_acquired() {
    assert_linear(|size| {
        let (mut f, [a, ..]) = Builder::new();
        let mut rungs = Vec::new();
        for _ in 0..size {
            let value = f.call();
            let onward = f.block(1.0, 0);
            let rung = f.block(1.0, 0);
            f.branch(value, 0.99, (onward, &[]), (rung, &[]));
            f.enter(onward);
            rungs.push((value, rung));
        }
        for (value, rung) in rungs.into_iter().rev() {
            f.note(value);
            f.jump(rung, &[]);
            f.enter(rung);
        }
        f.ret(a);
        f.func
    });
}
