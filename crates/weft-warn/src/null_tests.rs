//! A test for null of a parameter that is declared `nonnull`. Other compilers delete such a test.

use weft_ir::outline::{Role, Variable};
use weft_ir::{Op, Type, Value};
use weft_pp::Warning;

use crate::finding::Finding;
use crate::source::Source;

pub fn find_null_tests(source: Source<'_>) -> Vec<Finding> {
    let parameters = source.outline.variables.iter().filter(|it| it.role == Role::NonNullParameter);
    parameters.flat_map(|parameter| tests_of(source, parameter)).collect()
}

/// Those that surely see the value that was passed.
fn tests_of(source: Source<'_>, parameter: &Variable) -> Vec<Finding> {
    let func = source.func;
    let is_its_address = |value: Value| func.as_slot_address(value).is_some_and(|(slot, _)| slot == parameter.slot);
    let is_its_value = |value: Value| func.op(value) == Op::Load && is_its_address(func.operand(value, 0));
    let is_null = |value: Value| func.ty(value) == Type::PTR && func.as_bits(value) == Some(0);

    let mut tests = Vec::new();
    let mut stores = Vec::new();
    for value in func.all_instructions() {
        match func.op(value) {
            Op::Load => {}
            Op::Store if is_its_address(func.operand(value, 0)) => stores.push(value),
            Op::Eq | Op::Ne if func.operands(value).any(is_its_value) && func.operands(value).any(is_null) => {
                tests.push(value);
            }
            _ if func.operands(value).any(is_its_address) => return Vec::new(),
            _ => {}
        }
    }

    // The first store receives it.
    stores.sort_unstable();
    if let Some(&assignment) = stores.get(1) {
        tests.retain(|&test| test < assignment && func.block_of(test) == Some(func.entry()));
    }
    let name = source.outline.spelled(parameter.name);
    let finding = |test| Finding {
        warning: Warning::NonNullCompare,
        location: source.location(test),
        message: format!("'nonnull' argument '{name}' compared to NULL"),
        notes: Vec::new(),
    };
    tests.into_iter().map(finding).collect()
}
