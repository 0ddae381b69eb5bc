//! `-fpatchable-function-entry`: one-byte `nop`s around a function's entry, which a tracer may overwrite.

use weft_ir::{CodeFlags, CodeOptions};
use weft_mach::{Finished, PatchStart};

use crate::table::Op;

const ENDBR_BYTES: u16 = 4;

/// Runs before the entry is marked as a branch target, since that mark must stay first.
pub(crate) fn add_area(func: &mut Finished, options: CodeOptions) {
    let area = options.patch_area;
    let code = &mut func.code;
    let body = std::mem::take(&mut code.insts);
    code.loc = body.first().map_or(code.loc, |first| first.loc);
    for _ in 0..area.after {
        code.push(Op::Nop.into(), &[]);
    }
    code.insts.extend(body);

    func.patch_start = Some(match area.before {
        0 if options.has(CodeFlags::CF_PROTECTION) => PatchStart::After(ENDBR_BYTES),
        bytes => PatchStart::Before(bytes),
    });
}
