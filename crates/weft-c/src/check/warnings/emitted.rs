//! What draws a warning only in a function that reaches the object file.

use weft_pp::{Preprocessor, Warning};

use crate::builtin::Builtin;
use crate::tree::{Body, ExprKind};
use crate::types::Class;
use crate::unit::{GlobalFlags, GlobalId, Linkage, Unit};

pub fn check(unit: &Unit, body: &Body, pp: &mut Preprocessor) {
    let function = &unit.globals[body.function];
    if function.flags & (GlobalFlags::ALWAYS_INLINE | GlobalFlags::INLINE) == GlobalFlags::ALWAYS_INLINE {
        pp.diagnostics.warn(Warning::Attributes, function.loc, "'always_inline' function is not declared 'inline'");
    }
    if pp.diagnostics.enabled(Warning::FrameAddress) || pp.diagnostics.enabled(Warning::Alloca) {
        check_builtins(body, pp);
    }
    if pp.diagnostics.enabled(Warning::AggregateReturn) {
        check_aggregate_results(unit, body, pp);
    }
    if pp.diagnostics.enabled(Warning::SyncNand) {
        note_sync_nands(body, pp);
    }
}

/// GCC gives a note that no flag makes an error, once in a unit for each of the two functions.
fn note_sync_nands(body: &Body, pp: &mut Preprocessor) {
    for &(name, loc) in &body.sync_nands {
        let message = format!("'{name}' changed semantics in GCC 4.4");
        if !pp.diagnostics.list().iter().any(|earlier| earlier.message == message) {
            pp.diagnostics.remark(loc, message);
        }
    }
}

/// GCC says nothing of a function that it has inlined everywhere.
fn check_aggregate_results(unit: &Unit, body: &Body, pp: &mut Preprocessor) {
    let stays = |id: GlobalId| {
        unit.globals[id].linkage == Linkage::External && !unit.globals[id].flags.contains(GlobalFlags::INLINE)
    };
    let function = &unit.globals[body.function];
    let result = unit.types.signature(function.ty).map(|signature| unit.types.class(signature.result));
    if result == Some(Class::Record) && stays(body.function) {
        pp.diagnostics.warn(Warning::AggregateReturn, function.loc, "function returns an aggregate");
    }

    for node in &body.exprs {
        if let ExprKind::Call { callee, .. } = node.kind
            && unit.types.class(node.ty) == Class::Record
            && body.direct_callee(callee).is_none_or(stays)
        {
            pp.diagnostics.warn(Warning::AggregateReturn, node.loc, "function call has aggregate value");
        }
    }
}

fn check_builtins(body: &Body, pp: &mut Preprocessor) {
    for node in &body.exprs {
        let ExprKind::Builtin { builtin, arguments } = node.kind else { continue };
        let name = match builtin {
            Builtin::FrameAddress => "__builtin_frame_address",
            Builtin::ReturnAddress => "__builtin_return_address",
            Builtin::Alloca => {
                pp.diagnostics.warn(Warning::Alloca, pp.sources.outside_system_macros(node.loc), "use of 'alloca'");
                continue;
            }
            _ => continue,
        };
        if body.bits_of(body[arguments][0]) != Some(0) {
            let message = format!("calling '{name}' with a nonzero argument is unsafe");
            pp.diagnostics.warn(Warning::FrameAddress, node.loc, message);
        }
    }
}
