//! Any bytes are refused, or become valid IR.

#![no_main]

use weft_ir::{Output, print_function, verify};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    weft_fuzz_targets::with_preprocessor(text, |preprocessor| {
        let module = weft_c::compile(preprocessor, &weft_c::Options::default(), Output::PositionIndependentExecutable);
        for func in module.functions.iter().filter(|_| preprocessor.diagnostics.error_count() == 0) {
            if let Err(fault) = verify(func, &module.symbols) {
                panic!("{fault}\n{}", print_function(func, &module.symbols));
            }
        }
    });
});
