//! Whether a function may use an intrinsic as it does.
//!
//! Immediates are checked only here, because inlining and folding may make them constant or remove their use.

use weft_target::intrinsics::{Parameter, ParameterKind};

use crate::select::parts::context::Context;
use crate::select::parts::intrinsic_use::IntrinsicUse;

pub fn check(cx: &Context<'_>, used: IntrinsicUse) -> Result<(), String> {
    if let Some(refusal) = used.intrinsic.refusal(cx.func.target.processors, cx.func.features) {
        return Err(refusal);
    }

    let arguments = used.intrinsic.parameters().iter().zip(cx.func.operands(used.value));
    for (position, (&parameter, argument)) in (1..).zip(arguments) {
        if parameter.is_immediate() && !cx.matcher.number(argument).is_some_and(|number| parameter.admits(number)) {
            let name = used.intrinsic.name();
            return Err(format!("argument {position} of '{name}' must be {}", requirement(parameter)));
        }
    }
    Ok(())
}

fn requirement(parameter: Parameter) -> String {
    match parameter.kind {
        ParameterKind::Immediate { limit } => format!("a constant from 0 to {}", limit - 1),
        ParameterKind::OneOf { numbers } => {
            let admitted = (0..=numbers.ilog2()).filter(|&number| parameter.admits(number.into()));
            let list: Vec<String> = admitted.map(|number| number.to_string()).collect();
            format!("one of the constants {}", list.join(", "))
        }
        _ => "a constant".to_owned(),
    }
}
