//! What is looked for, and what is found.

use weft_ir::Loc;
use weft_pp::{Diagnostics, Warning};

/// GCC gives these by default for constants. Looking at ranges takes time, so that waits for `-Wall` or the name.
const ON_REQUEST: [Warning; 3] = [Warning::DivByZero, Warning::ShiftCountNegative, Warning::ShiftCountOverflow];

const WHEN_ENABLED: [Warning; 7] = [
    Warning::ArrayBounds,
    Warning::MaybeUninitialized,
    Warning::NonNull,
    Warning::NullDereference,
    Warning::StringopOverflow,
    Warning::StringopOverread,
    Warning::Uninitialized,
];

/// Whether any range warning is turned on, so that functions need outlines.
pub fn is_wanted(diagnostics: &Diagnostics) -> bool {
    let wanted = Wanted::new(diagnostics);
    !wanted.warnings.is_empty() || wanted.largest_alloca.is_some() || wanted.largest_array.is_some()
}

/// The range warnings that are turned on.
pub struct Wanted {
    warnings: Vec<Warning>,
    pub largest_alloca: Option<u64>,
    pub largest_array: Option<u64>,
}

impl Wanted {
    pub fn new(diagnostics: &Diagnostics) -> Wanted {
        let requested = ON_REQUEST.into_iter().filter(|&warning| diagnostics.requested(warning));
        let limit = |warning| diagnostics.limit(warning).filter(|_| diagnostics.enabled(warning));
        Wanted {
            warnings: requested.chain(WHEN_ENABLED).filter(|&warning| diagnostics.enabled(warning)).collect(),
            largest_alloca: limit(Warning::AllocaLargerThan),
            largest_array: limit(Warning::VlaLargerThan),
        }
    }

    pub fn has(&self, warning: Warning) -> bool {
        self.warnings.contains(&warning)
    }
}

pub struct Finding {
    pub warning: Warning,
    pub location: Loc,
    pub message: String,
    pub notes: Vec<(Loc, String)>,
}
