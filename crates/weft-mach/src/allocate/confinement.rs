//! Which values must stay in the registers that every instruction can name.
//!
//! Selection confines the operands of instructions with a short encoding only. More values follow from the moves that
//! allocation will add, and a web is confined as a whole so that one register can serve all of it.

use super::program::Program;
use super::webs::Webs;
use crate::mir::{Class, Reg, Role};

pub fn spread(program: &mut Program<'_>, webs: &Webs) {
    if !program.registers.can_confine() {
        return;
    }

    let least_bytes = program.target.conventions().least_unconfined_bytes;
    let is_too_narrow = |program: &Program<'_>, value: Reg| {
        program.values[value].class == Class::Vector && program.values[value].bytes < least_bytes
    };
    for value in program.values.keys() {
        if is_too_narrow(program, value) {
            program.values[value].is_confined = true;
        }
    }

    let moves = direct_moves(program);
    for &(receiver, source) in &moves {
        // The move between them may have the size of either.
        if is_too_narrow(program, receiver) || is_too_narrow(program, source) {
            program.values[receiver].is_confined = true;
            program.values[source].is_confined = true;
        }
    }
    for &(receiver, source) in &moves {
        // The instruction that makes a floating value may write straight to the receiver's register.
        if program.values[source].is_confined && program.values[source].floating().is_some() {
            program.values[receiver].is_confined = true;
        }
    }

    for leader in program.values.keys() {
        let members = webs.members(leader);
        if members.iter().any(|&member| program.values[member].is_confined) {
            for &member in members {
                program.values[member].is_confined = true;
            }
        }
    }
}

/// Each parameter with each of its arguments, and each result with the source that is tied to it.
fn direct_moves(program: &Program<'_>) -> Vec<(Reg, Reg)> {
    let mut moves = Vec::new();
    for block in program.func.blocks.keys() {
        for arrival in program.arrivals.at(block) {
            moves.extend(program.bindings(block, arrival));
        }
    }
    for mention in &program.mentions {
        let Role::Tied(position) = mention.role else { continue };
        let result = program.tied_result(mention.step, position);
        moves.push((result, mention.value));
        // Assignment may commute the sources.
        if program.is_binary(mention.step) {
            moves.push((result, program.mentions_at(mention.step)[2].value));
        }
    }
    moves
}
