//! From a finished function and its trace to what a debugger is told: lines, scopes, and where each variable is.
//!
//! | Step | Its question |
//! |---|---|
//! | [`stints`] | Over which instructions does each register or slot hold each value? |
//! | [`lines`] | Where does each line begin? |
//! | [`scopes`] | Which instructions belong to each block and each inlined call? |
//! | [`variables`] | Where do a binding's places meet the stints of its value? |
//! | [`pieces`] | Which parts of a variable can be found at the same time? |

mod lines;
mod pieces;
mod runs;
mod scopes;
mod stints;
mod variables;

use std::sync::Arc;

use weft_base::Loc;
use weft_ir::source::{Declarations, Place};

use self::scopes::Scopes;
use crate::mir::{Description, Finished, Line};

/// Turns the function's trace, if it has one, into its description. Its instructions get their source locations back.
pub fn describe(
    func: &mut Finished,
    declarations: &Declarations,
    with_variables: bool,
    line_of: &dyn Fn(Loc) -> Option<Line>,
) {
    let Some(mut trace) = func.trace.take() else { return };
    let stints = stints::find(&mut func.code, &trace);
    let code = &func.code;
    let origins = &trace.origins;
    let rows = lines::rows(code, origins, line_of);
    let mut scopes = Scopes::new(code, origins, declarations, line_of);
    let routine = declarations.scopes[origins.places[Place::ENTRY].scope].routine;
    if !with_variables {
        trace.residents.clear();
        trace.moved.clear();
        trace.sources.clear();
    }
    let (variables, spans) = variables::locate(code, &trace, declarations, &mut scopes, &stints);
    let cold_part = func.cold_part().map(|position| 2 * position);
    func.description =
        Some(Arc::new(Description { routine, rows, cold_part, scopes: scopes.finish(), variables, spans }));
    for inst in func.code.insts.iter_mut() {
        inst.loc = trace.origins.in_source(inst.loc);
    }
}
