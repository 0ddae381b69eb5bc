//! The rows of the line table.
//!
//! A row begins where the line or the inlined copy changes, and at each block, since a debugger that steps into the
//! middle of a row does not stop. Code without a place keeps the line before it.

use weft_base::Loc;
use weft_ir::source::{Origins, Place};

use crate::mir::{Code, Line, Opcode, Operand, Point, Row};

pub fn rows(code: &Code, origins: &Origins, line_of: &dyn Fn(Loc) -> Option<Line>) -> Vec<Row> {
    let first = line_of(origins.places[Place::ENTRY].source);
    let mut rows = Vec::from_iter(first.map(|line| Row { point: 0, line, is_statement: true, ends_prologue: false }));
    let body = end_of_prologue(code, origins);
    let mut source = Loc::NONE;
    let mut line = None;
    let mut call = None;
    let mut blocks = 0;
    let mut begins_block = false;
    for (point, inst) in (0..).step_by(2).zip(&code.insts) {
        if inst.opcode == Opcode::LABEL {
            blocks += 1;
            begins_block = blocks > 1;
        }
        if inst.opcode.is_pseudo() || inst.loc == Loc::NONE {
            continue;
        }
        if std::mem::replace(&mut source, origins.in_source(inst.loc)) != source {
            line = line_of(source);
        }
        let Some(line) = line else { continue };
        let own_call = Place::of(inst.loc).and_then(|place| origins.places[place].call.expand());
        let ends_prologue = Some(point) == body;
        let is_statement = ends_prologue || !Place::is_displaced(inst.loc);
        let goes_on = rows.last().is_some_and(|last| last.line == line && last.is_statement >= is_statement);
        if std::mem::take(&mut begins_block) | (std::mem::replace(&mut call, own_call) != own_call)
            || ends_prologue
            || !goes_on
        {
            rows.push(Row { point, line, is_statement, ends_prologue });
        }
    }
    rows
}

/// Where a breakpoint on the function goes: an instruction that runs once for each call, with the arguments in place.
fn end_of_prologue(code: &Code, origins: &Origins) -> Option<Point> {
    let mut blocks = 0;
    let mut latest = None;
    for (point, &inst) in (0..).step_by(2).zip(&code.insts) {
        blocks += u32::from(inst.opcode == Opcode::LABEL);
        if inst.opcode.is_pseudo() || inst.loc == Loc::NONE {
            continue;
        } else if blocks > 1 {
            // Unoptimized, the arguments are not in their slots any sooner.
            return if origins.is_bound { latest.or(Some(0)) } else { Some(point) };
        }
        let is_body = origins.in_source(inst.loc) != origins.places[Place::ENTRY].source;
        let branches = matches!(code.operands(inst).first(), Some(Operand::Block(_)));
        if is_body && !Place::is_displaced(inst.loc) || branches {
            return Some(point);
        }
        latest = Some(point);
    }
    latest
}
