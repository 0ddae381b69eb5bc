//! Stands in until `weft_c` exports these two names.
pub const HOST: weft_pp::Host =
    weft_pp::Host { keywords: &[], header: |_| None, has_builtin: |_| false, has_attribute: |_| false };
pub fn compile(pp: &mut weft_pp::Preprocessor, _: &weft_c::Options, output: weft_ir::Output) -> weft_ir::Module {
    pp.diagnostics.error(weft_base::Loc::NONE, "parsing C is not supported");
    weft_ir::Module::new(output)
}
