//! Puts a check before each access that needs one.
//!
//! ```text
//!                                    check_access 8 aligned phase 0 %p, @__asan_report_load8
//! %a = load.ptr %p                   check_access 4 aligned phase 0 %p[8], @__asan_report_store4
//! store %p[8], i32 1          =>     %a = load.ptr %p
//! %b = load.ptr %p                   store %p[8], i32 1
//!                                    %b = load.ptr %p
//! ```

use super::known::Extent;
use super::plan::{Check, plan_checks};
use super::unintercepted::{Region, UninterceptedCall};
use crate::changed::Changed;
use crate::context::Context;
use crate::instrument::accesses::{Direction, emit_lane_accesses};
use crate::instrument::library::{Library, builder_for_calls};
use crate::memory::Base;
use weft_ir::{AccessCheck, Builder, Function, Instruction, Op, Reaction, Sanitizers, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    InLine,
    /// The library checks, and exits after a report.
    Call,
    /// The library checks, and may come back after a report.
    RecoveringCall,
}

pub fn check_accesses(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if !func.checks_addresses() {
        return Changed::Nothing;
    }
    let start = func.revision();
    let plan = plan_checks(func, cx);
    let library = &cx.sanitizers.library;

    let count: usize = plan.groups.iter().map(|group| group.len()).sum();
    let form = if func.sanitization.reaction(Sanitizers::ADDRESS) == Reaction::Recover {
        Form::RecoveringCall
    } else if count >= cx.options.sanitizers.call_threshold {
        Form::Call
    } else {
        Form::InLine
    };

    for group in &plan.groups {
        for check in group {
            place_check(func, library, check, group[0].instruction, form);
        }
    }
    for &masked in &plan.masked_accesses {
        check_lanes(func, library, masked, form);
    }
    for &operation in &plan.library_calls {
        call_interceptor(func, library, operation);
    }
    for call in &plan.unintercepted_calls {
        check_call(func, library, call, form);
    }
    Changed::between(start, func.revision())
}

/// `first` is the first access of the check's group.
fn place_check(func: &mut Function, library: &Library, check: &Check, first: Value, form: Form) {
    if form == Form::InLine && check.extent.size <= AccessCheck::LARGEST.into() {
        let location = func.location(check.instruction);
        emit_instruction(&mut Builder { location, ..Builder::before(func, first) }, library, check);
    } else if let Some(mut builder) = builder_for_calls(func, check.instruction) {
        emit_call(&mut builder, library, check, form);
    }
}

fn verb(direction: Direction) -> &'static str {
    if direction == Direction::Write { "store" } else { "load" }
}

fn ending(form: Form) -> &'static str {
    if form == Form::RecoveringCall { "_noabort" } else { "" }
}

fn emit_instruction(builder: &mut Builder<'_>, library: &Library, check: &Check) {
    let Extent { base, offset, size, is_aligned } = check.extent;
    let suffix = if is_aligned { size.to_string() } else { "_n".to_owned() };
    let reporter = builder.address(library.symbol(&format!("__asan_report_{}{suffix}", verb(check.direction))), 0);
    let pointer = base.pointer(builder);

    let instruction = Instruction::check_access(AccessCheck { size: size as u8, is_aligned, phase: check.phase });
    builder.emit(instruction.with_offset(offset), &[pointer, reporter]);
}

fn emit_call(builder: &mut Builder<'_>, library: &Library, check: &Check, form: Form) {
    let Extent { base, offset, size, is_aligned } = check.extent;
    let pointer = base.pointer(builder);
    let address = builder.with_immediate(Op::PtrAdd, pointer, offset.into());

    if is_aligned {
        library.call(builder, &format!("__asan_{}{size}{}", verb(check.direction), ending(form)), &[address]);
    } else {
        let length = builder.int(Type::I64, size as i64);
        check_region(builder, library, &Region { start: address, length, direction: check.direction }, form);
    }
}

fn check_region(builder: &mut Builder<'_>, library: &Library, region: &Region, form: Form) {
    let name = format!("__asan_{}N{}", verb(region.direction), ending(form));
    library.call(builder, &name, &[region.start, region.length]);
}

fn check_call(func: &mut Function, library: &Library, unintercepted: &UninterceptedCall, form: Form) {
    let Some(mut builder) = builder_for_calls(func, unintercepted.call) else { return };
    for region in unintercepted.emit_regions(&mut builder, library) {
        check_region(&mut builder, library, &region, form);
    }
}

fn check_lanes(func: &mut Function, library: &Library, masked: Value, form: Form) {
    for lane in emit_lane_accesses(&mut Builder::before(func, masked), masked) {
        let extent = Extent { base: Base::Pointer(lane.pointer), offset: 0, size: lane.size, is_aligned: true };
        let check = Check { instruction: masked, direction: lane.direction, extent, phase: None };
        place_check(func, library, &check, masked, form);
    }
}

/// The back end would do a short block operation in line.
fn call_interceptor(func: &mut Function, library: &Library, operation: Value) {
    let mut arguments: Vec<Value> = func.operands(operation).collect();
    let op = func.op(operation);
    let Some(mut builder) = builder_for_calls(func, operation) else { return };

    let name = match op {
        Op::MemCopy => "memcpy",
        Op::MemMove => "memmove",
        _ => {
            arguments[1] = builder.convert(Op::ZExt, Type::I32, arguments[1]);
            "memset"
        }
    };
    library.call(&mut builder, name, &arguments);
    func.remove(operation);
}
