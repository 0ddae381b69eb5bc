//! The part of AddressSanitizer that adds symbols, and so needs the whole module.

use super::globals::register_globals;
use super::layout::lay_out_frame;
use crate::context::Session;
use weft_ir::shadow::FAKE_FRAME_CLASSES;
use weft_ir::{Attributes, Function, Module};

/// The library's variable that is not zero if frames are to be on the fake stack.
pub const USES_FAKE_STACK: &str = "__asan_option_detect_stack_use_after_return";

const FUNCTIONS: &str = "init version_mismatch_check_v8 register_globals unregister_globals handle_no_return \
    alloca_poison allocas_unpoison set_shadow_00 set_shadow_f8";

/// What a program calls to poison memory within an object.
const POISONERS: [&str; 2] = ["__asan_poison_memory_region", "__sanitizer_annotate_contiguous_container"];

pub fn prepare_redzones(session: &mut Session, module: &mut Module) {
    let guarded = module.guarded_globals.take();
    if guarded.is_none() && !module.functions.iter().any(Function::checks_addresses) {
        return;
    }
    let prepared = &mut session.sanitizers;
    prepared.poisons_by_hand = module.symbols.iter().any(|(_, data)| POISONERS.contains(&&*data.name));
    prepared.library.declare(&mut module.symbols, &mut session.summaries, USES_FAKE_STACK, Attributes::empty());
    for name in function_names() {
        prepared.library.declare_function(&mut module.symbols, &mut session.summaries, &name);
    }

    if let Some(guarded) = guarded {
        register_globals(session, module, guarded);
    }
    for index in 0..module.functions.len() {
        if module.functions[index].checks_addresses() && session.options.sanitizers.guards_stack {
            lay_out_frame(session, module, index);
        }
    }
}

fn function_names() -> Vec<String> {
    let mut names: Vec<String> = FUNCTIONS.split(' ').map(|name| format!("__asan_{name}")).collect();
    names.extend(["memcpy", "memmove", "memset", "strlen"].map(String::from));

    for verb in ["load", "store"] {
        names.push(format!("__asan_report_{verb}_n"));
        for size in ["1", "2", "4", "8", "16"] {
            names.push(format!("__asan_report_{verb}{size}"));
        }
        for size in ["1", "2", "4", "8", "16", "N"] {
            names.push(format!("__asan_{verb}{size}"));
            names.push(format!("__asan_{verb}{size}_noabort"));
        }
    }
    for class in 0..FAKE_FRAME_CLASSES {
        names.push(format!("__asan_stack_malloc_{class}"));
        names.push(format!("__asan_stack_free_{class}"));
    }
    names
}
