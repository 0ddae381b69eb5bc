//! Any bytes can be preprocessed and printed, or are refused.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    weft_fuzz_targets::with_preprocessor(text, |preprocessor| drop(preprocessor.print(Default::default())));
});
