//! Branches must land on their blocks, and be short when they can.

use fastrand::Rng;
use iced_x86::{Decoder, FlowControl};
use weft_mach::{Block, Finished, Opcode, Operand};

use super::assembler::both_ways;
use super::samples::tested;
use crate::encode;
use crate::table::{Cc, Op};

/// Each block is some one-byte no-ops and a branch; the one jump table lists them all.
fn function(blocks: &[(usize, u32, Option<Cc>)], mut is_aligned: impl FnMut() -> bool) -> Finished {
    let mut function = Finished { block_count: blocks.len(), ..Finished::default() };
    function.tables.push((0..blocks.len() as u32).map(Block::from_u32).collect());
    for (block, &(filler, to, condition)) in (0..).zip(blocks) {
        let code = &mut function.code;
        let to = Operand::Block(Block::from_u32(to));
        if is_aligned() {
            code.push(Opcode::ALIGN, &[Operand::Imm(4), Operand::Imm(10)]);
        }
        code.push(Opcode::LABEL, &[Operand::Block(Block::from_u32(block))]);
        (0..filler).for_each(|_| code.push(Op::Nop.into(), &[]));
        match condition {
            Some(condition) => code.push(Op::Jcc.into(), &[to, condition.into()]),
            None => code.push(Op::Jmp.into(), &[to]),
        }
    }
    function
}

fn random_blocks(random: &mut Rng) -> Vec<(usize, u32, Option<Cc>)> {
    let block = |at: u32| {
        let to = (at + random.u32(0..20)).saturating_sub(10).min(499);
        (random.usize(0..30), to, Cc::ALL.get(random.usize(0..20)).copied())
    };
    (0..500).map(block).collect()
}

fn assert_lands(blocks: &[(usize, u32, Option<Cc>)], function: &Finished) {
    let encoded = encode(tested(), function);
    let branches = Decoder::new(64, &encoded.code, 0).into_iter().filter(|it| it.flow_control() != FlowControl::Next);
    let expected = blocks.iter().map(|block| u64::from(encoded.tables[0][block.1 as usize]));
    assert!(branches.map(|branch| branch.near_branch_target()).eq(expected));
}

#[test]
fn branches_are_as_short_as_the_assemblers() {
    let [ours, theirs] = both_ways(&function(&random_blocks(&mut Rng::with_seed(2)), || false));
    assert!(ours == theirs);
}

#[test]
fn the_assembler_sizes_branches_alike_across_padding() {
    let mut random = Rng::with_seed(4);
    for _ in 0..20 {
        let blocks = random_blocks(&mut random);
        let [ours, theirs] = both_ways(&function(&blocks, || random.u8(0..4) == 0));
        assert!(ours == theirs);
    }
}

#[test]
fn the_assembler_is_left_to_choose_where_padding_cannot_matter() {
    let blocks = [(3, 0, None), (200, 0, None)];
    assert!(encode::dictated_branches(&function(&blocks, || true)).is_empty());
}

#[test]
fn branches_land_across_padding() {
    let mut random = Rng::with_seed(3);
    for _ in 0..20 {
        let blocks = random_blocks(&mut random);
        assert_lands(&blocks, &function(&blocks, || random.u8(0..4) == 0));
    }
}

#[test]
fn a_chain_that_lengthens_one_branch_per_round_is_settled_in_a_few() {
    // Each branch spans the next, and only just reaches while that one is short.
    let mut blocks: Vec<_> = (0..2000).map(|block| (125, block + 2, None)).collect();
    blocks.extend([(200, 0, None), (0, 0, None)]);
    assert_lands(&blocks, &function(&blocks, || false));
}
