//! Any bytes are refused, or become a module whose own text can be read back.

#![no_main]

use weft_ir::{print_module, read_module};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok(module) = read_module(text) {
        let printed = print_module(&module);
        if let Err(fault) = read_module(printed.as_bytes()) {
            panic!("{fault:?}\n{printed}");
        }
    }
});
