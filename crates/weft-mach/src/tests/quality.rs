//! What the finished code must and must not contain.

use super::build::Builder;
use super::toy::Op::{self, *};
use super::toy::Toy;
use crate::mir::{Class, Mem, Operand, Reg};
use crate::{FrameTooLarge, Goal, finish};

fn block_with(listing: &[Vec<Op>], op: Op) -> &[Op] {
    listing.iter().find(|block| block.contains(&op)).expect("some block has the instruction")
}

#[test]
fn loop_carried_values_need_no_copies() {
    let (mut f, [a, b, c]) = Builder::new();
    let body = f.block(10.0, 2);
    let done = f.block(1.0, 0);
    f.jump(body, &[a, b]);
    let carried = f.enter(body);
    let term = f.binary(Mix, carried[1], c);
    let sum = f.binary(Add, term, carried[0]);
    let count = f.binary(Sub, carried[1], c);
    f.branch(count, 0.9, (body, &[sum, count]), (done, &[]));
    f.enter(done);
    f.ret(sum);
    assert_eq!(f.listing(), [vec![], vec![Mix, Add, Sub, Compare, Branch], vec![Return]]);
}

/// A loop that uses five values, more than a call preserves, and calls on this share of its trips.
fn loop_with_call(share: f32) -> Vec<Vec<Op>> {
    let (mut f, [a, b, c]) = Builder::new();
    let values = [a, b, c, f.binary(Mix, a, b), f.binary(Mix, b, c)];
    let [head, calling, latch, done] = [100.0, 100.0 * share, 100.0, 1.0].map(|frequency| f.block(frequency, 0));
    f.jump(head, &[]);
    f.enter(head);
    for &value in values.iter() {
        f.note(value);
    }
    f.branch(a, share, (calling, &[]), (latch, &[]));
    f.enter(calling);
    f.call();
    f.jump(latch, &[]);
    f.enter(latch);
    f.branch(b, 0.99, (head, &[]), (done, &[]));
    f.enter(done);
    f.ret(c);
    f.listing()
}

#[test]
fn values_are_saved_around_a_cold_call() {
    let listing = loop_with_call(0.0001);
    assert_eq!(block_with(&listing, Note), [Note, Note, Note, Note, Note, Compare, Branch]);
    assert_eq!(block_with(&listing, Store), block_with(&listing, Call));
}

#[test]
fn values_are_stored_once_before_a_loop_with_a_hot_call() {
    let listing = loop_with_call(0.9);
    assert_eq!(listing.concat().iter().filter(|&&op| op == Store).count(), 2);
    assert_eq!(listing[0].iter().filter(|&&op| op == Store).count(), 2);
}

/// A loop that needs one constant and keeps this many other values busy.
fn loop_with_constant(busy: usize) -> Vec<Vec<Op>> {
    let (mut f, [a, ..]) = Builder::new();
    let constant = f.func.new_floating(Class::General, 8, Move.code(), &[Operand::Imm(500)]);
    let values: Vec<Reg> = (0..busy).map(|_| f.binary(Mix, a, a)).collect();
    let body = f.block(100.0, 0);
    let done = f.block(1.0, 0);
    f.jump(body, &[]);
    f.enter(body);
    f.note(constant);
    values.iter().chain(&values).for_each(|&value| f.note(value));
    f.branch(values[0], 0.99, (body, &[]), (done, &[]));
    f.enter(done);
    f.ret(values[0]);
    f.listing()
}

#[test]
fn a_constant_is_hoisted_when_there_is_room() {
    assert!(!block_with(&loop_with_constant(2), Note).contains(&Move));
}

#[test]
fn a_constant_is_remade_rather_than_displace_a_value() {
    let listing = loop_with_constant(6);
    assert!(!listing.concat().contains(&Store));
}

/// Returns at once on one side of a branch, and keeps an argument across a call on the other.
fn early_return(share: f32) -> Vec<Vec<Op>> {
    let (mut f, [a, b, _]) = Builder::new();
    let slow = f.block(1.0 - share, 0);
    let done = f.block(1.0, 1);
    f.branch(a, share, (done, &[a]), (slow, &[]));
    f.enter(slow);
    let result = f.call();
    let sum = f.binary(Add, result, b);
    f.call();
    let total = f.binary(Sub, sum, b);
    f.jump(done, &[total]);
    let returned = f.enter(done);
    f.ret(returned[0]);
    f.listing()
}

#[test]
fn an_early_return_builds_no_frame() {
    let listing = early_return(0.5);
    assert_eq!(listing[0], [Compare, Branch]);
    assert!(listing.contains(&vec![Return]));
}

#[test]
fn a_rare_early_return_is_not_worth_a_copy() {
    assert_eq!(early_return(0.001)[0][0], Push);
}

#[test]
fn a_loop_is_turned_to_test_last_and_cold_code_goes_to_the_end() {
    let (mut f, [a, b, _]) = Builder::new();
    let [cold, head, body, done] = [0.001, 10.0, 9.0, 1.0].map(|frequency| f.block(frequency, 0));
    f.branch(a, 0.001, (cold, &[]), (head, &[]));
    f.enter(cold);
    f.binary(Mix, a, b);
    f.jump(head, &[]);
    f.enter(head);
    f.branch(b, 0.9, (body, &[]), (done, &[]));
    f.enter(body);
    f.note(a);
    f.jump(head, &[]);
    f.enter(done);
    f.ret(a);
    assert_eq!(f.listing()[1..], [vec![Note], vec![Compare, Branch], vec![Return], vec![Mix, Jump]]);
}

/// How many copies it takes to shift twice by a count that a later call keeps out of the count register.
fn copies_for_two_shifts(call_between: bool) -> usize {
    let (mut f, _) = Builder::new();
    let count = f.call();
    let first = f.call();
    let mut shifted = f.binary(Shift, first, count);
    if call_between {
        f.note(shifted);
        shifted = f.call();
    }
    let twice = f.binary(Shift, shifted, count);
    f.note(twice);
    f.call();
    f.ret(count);
    let code = f.listing().concat();
    code.windows(2).filter(|pair| *pair == [Move, Shift]).count()
}

#[test]
fn a_copy_in_a_fixed_register_is_reused_until_it_is_destroyed() {
    assert_eq!([false, true].map(copies_for_two_shifts), [1, 2]);
}

/// A loop of two equally likely sides, whose last block has this many instructions before its test.
fn jumps_in_a_diamond_loop(latch_length: usize) -> usize {
    let (mut f, [a, b, _]) = Builder::new();
    let [head, left, right, latch, done] = [10.0, 5.0, 5.0, 10.0, 1.0].map(|frequency| f.block(frequency, 0));
    f.jump(head, &[]);
    f.enter(head);
    f.branch(a, 0.5, (left, &[]), (right, &[]));
    for (side, value) in [(left, a), (right, b)] {
        f.enter(side);
        f.note(value);
        f.jump(latch, &[]);
    }
    f.enter(latch);
    for _ in 0..latch_length {
        f.note(a);
    }
    f.branch(b, 0.9, (head, &[]), (done, &[]));
    f.enter(done);
    f.ret(a);
    f.listing().iter().filter(|block| *block == &[Note, Jump]).count()
}

#[test]
fn only_a_short_test_is_copied_in_place_of_a_jump() {
    assert_eq!([0, 3].map(jumps_in_a_diamond_loop), [0, 1]);
}

#[test]
fn a_frame_beyond_any_displacement_is_refused() {
    let (mut f, [a, ..]) = Builder::new();
    let slot = f.func.new_slot(1 << 32, 8);
    f.func.code.push(Store.code(), &[Mem::slot(slot).into(), a.into()]);
    f.ret(a);
    assert_eq!(finish(f.func, &Toy, Goal::Speed).err(), Some(FrameTooLarge));
}

#[test]
fn a_vector_outlives_calls_in_a_callee_saved_register() {
    let (mut b, [first, ..]) = Builder::new();
    let vector = b.func.new_virtual(Class::Vector, 16);
    b.func.code.push(Op::Move.code(), &[vector.into(), first.into()]);
    for _ in 0..4 {
        b.call();
        b.note(vector);
    }
    let result = b.call();
    b.ret(result);

    // One store saves the caller's value and one load restores it; the vector itself never goes to memory.
    let listing = b.listing().concat();
    let count = |op| listing.iter().filter(|&&listed| listed == op).count();
    assert_eq!((count(Op::Store), count(Op::Move)), (1, 2), "{listing:?}");
}
