//! Redzones around variable-length arrays and what `alloca` gives.
//!
//! ```text
//!                                    %room = alloca %size + 96, 32
//! %array = alloca %size, 16    =>    %array = ptr_add %room, 32
//!                                    call @__asan_alloca_poison(%array, %size)
//! stack_restore %saved               call @__asan_allocas_unpoison(...)
//!                                    stack_restore %saved
//! ```

use crate::instrument::library::{Library, builder_for_calls};
use weft_ir::shadow::REDZONE;
use weft_ir::{Builder, Function, Instruction, Op, Type, Value};

/// `exit` is the function's only return, if it has one.
pub fn guard_allocas(func: &mut Function, library: &Library, exit: Option<Value>) {
    let instructions: Vec<Value> = func.all_instructions().collect();
    for value in instructions {
        match func.op(value) {
            Op::Alloca => add_redzones(func, library, value),
            Op::StackRestore => clear_before_restoring(func, library, value),
            _ => {}
        }
    }

    if let Some(exit) = exit {
        let on_entry = lowest_allocated(&mut Builder::at_start(func));
        let mut builder = Builder::before(func, exit);
        let lowest = lowest_allocated(&mut builder);
        library.call(&mut builder, "__asan_allocas_unpoison", &[lowest, on_entry]);
    }
}

/// Where the latest allocation begins. The stack pointer is lower by the room for the arguments of calls.
fn lowest_allocated(builder: &mut Builder<'_>) -> Value {
    let nothing = builder.int(Type::I64, 0);
    builder.emit(Instruction::new(Op::Alloca, Type::PTR).with_aux(1), &[nothing])
}

fn add_redzones(func: &mut Function, library: &Library, alloca: Value) {
    let size = func.operand(alloca, 0);
    let align = func.aux(alloca).max(REDZONE as u32);
    let Some(mut builder) = builder_for_calls(func, alloca) else { return };

    // The library poisons up to the next multiple of the redzone, and one more.
    let padded = builder.with_immediate(Op::Add, size, i64::from(align) + 2 * REDZONE as i64);
    let room = builder.emit(Instruction::new(Op::Alloca, Type::PTR).with_aux(align), &[padded]);
    let object = builder.with_immediate(Op::PtrAdd, room, align.into());
    library.call(&mut builder, "__asan_alloca_poison", &[object, size]);
    func.replace(alloca, object);
}

/// Afterwards would be too late for a signal handler, whose frame may lie there.
fn clear_before_restoring(func: &mut Function, library: &Library, restore: Value) {
    let saved = func.operand(restore, 0);
    let Some(mut builder) = builder_for_calls(func, restore) else { return };

    let lowest = lowest_allocated(&mut builder);
    let current = builder.emit(Instruction::new(Op::StackSave, Type::PTR), &[]);
    let [saved, current] = [saved, current].map(|pointer| builder.convert(Op::PtrToInt, Type::I64, pointer));
    let released = builder.binary(Op::Sub, saved, current);
    let end = builder.binary(Op::PtrAdd, lowest, released);
    library.call(&mut builder, "__asan_allocas_unpoison", &[lowest, end]);
}
