//! The objects that a pointer can point into.

use smallvec::SmallVec;
use weft_ir::{Block, Loc, Op, Value};
use weft_range::Point;

use crate::limits;
use crate::source::base_of;
use crate::study::Study;
use crate::witness::{Rigour, find_arrival};

/// How a pointer comes to point into an object that it should not.
pub struct Origin {
    /// The value that the object begins at, or a constant address within it.
    pub object: Value,
    /// None if it always does. Otherwise the conditions under which it does.
    pub conditions: Option<Vec<(Loc, String)>>,
}

/// Without what has been added, and without the calls that return their first argument.
pub fn root_of(study: &Study<'_>, pointer: Value) -> Value {
    let func = study.func;
    let mut root = base_of(func, pointer);
    for _ in 0..limits::CHAIN {
        match study.library_callee(root) {
            Some("memcpy" | "memmove" | "memset" | "strcat" | "strcpy" | "strncat" | "strncpy" | "stpcpy") => {
                root = base_of(func, func.operand(root, 1));
            }
            _ => break,
        }
    }
    root
}

/// One of the objects, if the pointer leads to a culprit whichever way it came.
fn certain_object(study: &Study<'_>, pointer: Value, is_culprit: &dyn Fn(Value) -> bool) -> Option<Value> {
    let mut object = None;
    let mut seen: SmallVec<[Value; 8]> = SmallVec::new();
    let mut pending: SmallVec<[Value; 8]> = SmallVec::from_slice(&[pointer]);
    while let Some(next) = pending.pop() {
        let root = root_of(study, next);
        if seen.contains(&root) {
            continue;
        }
        seen.push(root);

        let choices = study.alternatives(root);
        if is_culprit(root) {
            object = Some(root);
        } else if choices.is_empty() || seen.len() > limits::SLICE as usize {
            return None;
        }
        pending.extend(choices);
    }
    object
}

/// Whether a pointer that is used in a block leads to a culprit: always, or on a path that leaves no doubt.
pub fn find_origin(
    study: &mut Study<'_>,
    pointer: Value,
    block: Block,
    rigour: Rigour,
    is_culprit: &dyn Fn(Value) -> bool,
) -> Option<Origin> {
    if let Some(object) = certain_object(study, pointer, is_culprit) {
        return if study.may_run(block) { Some(Origin { object, conditions: None }) } else { None };
    }

    let func = study.func;
    let root = root_of(study, pointer);
    let choices = study.alternatives(root);
    for (index, &choice) in choices.iter().enumerate() {
        let Some(object) = certain_object(study, choice, is_culprit) else { continue };
        let home = func.block_of(root)?;
        if func.op(root) == Op::Param {
            if let Some(witness) = find_arrival(study, func.incoming(home)[index], block, rigour) {
                return Some(Origin { object, conditions: Some(witness.notes(study)) });
            }
        } else if study.is_unavoidable(home, block) && study.may_run(block) {
            let is_chosen = index == 0;
            if study.ranges().truth(func.operand(root, 0), Point::End(block)) != Some(!is_chosen) {
                return Some(Origin { object, conditions: Some(Vec::new()) });
            }
        }
    }
    None
}
