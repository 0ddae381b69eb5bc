//! How much code may be added: what time saved is worth in space, and the allowance that bounds a function's growth.
//!
//! Every pass that duplicates code weighs the copy first, and then takes its size from the allowance. Sizes are those of
//! [`crate::cost`].

use crate::cost;
use crate::limits::copying::{
    ALLOWANCE_BASE, ALLOWANCE_PERCENT, FLATTENING_ALLOWANCE, GROWTH_PER_CYCLE, HOTTEST_FREQUENCY, INLINING_ALLOWANCE,
    INLINING_FRAME_BYTES, INLINING_FRAME_FACTOR, MODULE_ALLOWANCE_BASE, NEGLIGIBLE_FREQUENCY, VALUES_PER_MODULE_GROWTH,
};
use crate::limits::profile::{GREATEST_PAID_HEAT, HOT_GROWTH_PER_CYCLE};
use weft_ir::{Function, Module, Profile};

/// Converts time saved into the growth that it justifies.
#[derive(Clone, Copy)]
pub enum Rate {
    /// For a function that should be small: only a copy that adds nothing pays.
    ForSize,
    Guessed,
    Measured(Profile),
}

impl Rate {
    /// For a function that should be fast.
    pub fn for_speed(profile: Option<Profile>) -> Rate {
        profile.map_or(Rate::Guessed, Rate::Measured)
    }

    /// The instructions worth adding to save `cycles` at a place of this frequency.
    ///
    /// The fourth root allows for guesses compounding: what lies behind ten guessed branches is seldom that rare. A
    /// count is trusted further, but not in full, since the program will meet other input than it was trained on.
    pub fn worth(self, cycles: f32, frequency: f32) -> f32 {
        match self {
            Rate::Guessed if frequency >= NEGLIGIBLE_FREQUENCY => {
                GROWTH_PER_CYCLE * cycles * frequency.min(HOTTEST_FREQUENCY).sqrt().sqrt()
            }
            Rate::Measured(profile) if profile.reaches(frequency) => {
                HOT_GROWTH_PER_CYCLE * cycles * profile.heat(frequency).min(GREATEST_PAID_HEAT).sqrt()
            }
            _ => 0.0,
        }
    }
}

/// What a function grows by, which decides how far it may.
#[derive(Clone, Copy, Default)]
pub enum Purpose {
    /// Copies of its own blocks, each made for what is known there.
    #[default]
    Specializing,
    Inlining,
    /// Inlining of every call, which the attribute `flatten` asks for.
    Flattening,
}

/// An amount of code, with the stack that it needs.
#[derive(Clone, Copy)]
struct Budget {
    /// Negative once it is overdrawn.
    size: i64,
    frame_bytes: u64,
}

impl Budget {
    fn for_function(func: &Function, purpose: Purpose) -> Budget {
        match purpose {
            Purpose::Specializing => Budget { size: ALLOWANCE_BASE, frame_bytes: 0 },
            Purpose::Inlining => Budget {
                size: INLINING_ALLOWANCE.max(cost::function_size(func).into()),
                frame_bytes: INLINING_FRAME_BYTES.max(cost::frame_bytes(func).saturating_mul(INLINING_FRAME_FACTOR)),
            },
            Purpose::Flattening => Budget { size: FLATTENING_ALLOWANCE, frame_bytes: u64::MAX },
        }
    }
}

/// The growth that is left to one function in one stage of the pipeline. It follows the function's size.
#[derive(Default)]
pub struct Allowance {
    purpose: Purpose,
    left: Option<Budget>,
    /// The share of the function's size is still to be added. Measuring is a walk, and the base is enough for most.
    lacks_share: bool,
}

impl Allowance {
    pub fn new(purpose: Purpose) -> Allowance {
        Allowance { purpose, left: None, lacks_share: false }
    }

    /// The growth that is left to a whole module, for copies of its functions.
    pub fn for_module(module: &Module) -> Allowance {
        let values: usize = module.functions.iter().map(Function::value_count).sum();
        let size = MODULE_ALLOWANCE_BASE + (values / VALUES_PER_MODULE_GROWTH) as i64;
        Allowance { purpose: Purpose::Specializing, left: Some(Budget { size, frame_bytes: 0 }), lacks_share: false }
    }

    /// What is left, as far as a request for `wanted` needs to know it.
    fn left(&mut self, func: &Function, wanted: u32) -> &mut Budget {
        let left = self.left.get_or_insert_with(|| {
            self.lacks_share = matches!(self.purpose, Purpose::Specializing);
            Budget::for_function(func, self.purpose)
        });
        if self.lacks_share && left.size < wanted.into() {
            let grown = ALLOWANCE_BASE - left.size;
            let original_size = (i64::from(cost::function_size(func)) - grown).max(0);
            left.size += original_size * ALLOWANCE_PERCENT / 100;
            self.lacks_share = false;
        }
        left
    }

    /// False, with nothing taken, if there is not that much left.
    #[must_use]
    pub fn take(&mut self, func: &Function, size: u32) -> bool {
        self.take_with_frame(func, size, 0)
    }

    /// The same for code that brings slots with it.
    #[must_use]
    pub fn take_with_frame(&mut self, func: &Function, size: u32, frame_bytes: u64) -> bool {
        let left = self.left(func, size);
        if left.size < size.into() || left.frame_bytes < frame_bytes {
            return false;
        }

        left.size -= i64::from(size);
        left.frame_bytes -= frame_bytes;
        true
    }

    /// Accounts for growth that is known only after the copying, which may overdraw the allowance. It then refuses even
    /// a copy without instructions, which would need the same repair again.
    pub fn charge(&mut self, func: &Function, size: u32) {
        self.left(func, size).size -= i64::from(size);
    }

    pub fn is_overdrawn(&self) -> bool {
        self.left.is_some_and(|left| left.size < 0)
    }
}
