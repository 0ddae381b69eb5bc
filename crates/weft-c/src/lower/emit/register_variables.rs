//! Local variables that name their register, as in `register long number asm("name")`.
//!
//! One that the program assigns is an ordinary variable, which only `asm` statements put in its register. One that it
//! never assigns *mirrors* the register, and is read from there each time.

use weft_ir::{AsmOperand, InlineAsm};
use weft_target::Register;

use super::asm_operands::register_type;
use super::emitter::Emitter;
use crate::lower::source::Source;
use crate::tree::{ExprId, ExprKind, LocalFlags};
use crate::types::{Class, LocalId};

/// The local variable that an operand of `asm` is, if it has a register.
pub fn named_by(source: &Source<'_>, id: ExprId) -> Option<(LocalId, Register)> {
    let ExprKind::Local(local) = bare_operand(source, id) else { return None };
    Some((local, source.body[local].register?))
}

/// The register of the global variable that an operand of `asm` is, if it has one.
pub fn global_named_by(source: &Source<'_>, id: ExprId) -> Option<Register> {
    let ExprKind::Global(global) = bare_operand(source, id) else { return None };
    source.unit.globals[global].register()
}

fn bare_operand(source: &Source<'_>, id: ExprId) -> ExprKind {
    let body = source.body;
    let is_pointer = |id: ExprId| source.types.class(body[id].ty) == Class::Pointer;
    match body[id].kind {
        ExprKind::Load(place) => bare_operand(source, place),
        ExprKind::Convert(value) if is_pointer(id) && is_pointer(value) => bare_operand(source, value),
        kind => kind,
    }
}

pub fn mirrors_register(source: &Source<'_>, local: LocalId) -> bool {
    let variable = &source.body[local];
    let is_stack_pointer = variable.register == Some(source.options.target.assembly.stack_pointer);
    is_stack_pointer || !variable.flags.contains(LocalFlags::ASSIGNED)
}

/// Where a variable is declared without an initializer, it begins with what its register holds.
#[cold]
pub fn begin(emit: &mut Emitter<'_>, local: LocalId) {
    if let Some(read) = reading(&emit.source, local) {
        // It is dropped if the variable is assigned before it is read.
        store_result(emit, local, InlineAsm { pure: true, ..read });
    }
}

/// Before each read of a variable that mirrors its register.
#[cold]
pub fn refresh(emit: &mut Emitter<'_>, local: LocalId, register: Register) {
    match reading(&emit.source, local) {
        Some(read) => store_result(emit, local, read),
        None => {
            let name = (emit.source.options.target.assembly.register_name)(register);
            emit.error(format!("reading the register '{name}' through this variable is not supported"));
        }
    }
}

/// The `asm` that gives what the variable's register holds, if the target has one for its type.
fn reading(source: &Source<'_>, local: LocalId) -> Option<InlineAsm> {
    let variable = &source.body[local];
    let ty = register_type(source, variable.ty)?;
    let read = (source.options.target.assembly.read_register)(variable.register?, ty)?;

    let output = AsmOperand { constraint: read.constraint.into(), ty, is_output: true, in_memory: false };
    Some(InlineAsm { template: read.template.into_bytes(), operands: vec![output], ..InlineAsm::default() })
}

fn store_result(emit: &mut Emitter<'_>, local: LocalId, asm: InlineAsm) {
    let results = emit.code.inline_asm_results(asm, &[]);
    let place = emit.local_place(local);
    emit.store_bytes(place, results[0]);
}
