//! The flags of `optimize` attributes and pragmas: the command line's own parser, run on a copy of its settings.

use std::sync::Arc;

use weft_base::Support;
use weft_c::{FlagFault, FlagReader};
use weft_ir::{CodeFlags, CodeOptions, FunctionFlags, Optimization};
use weft_opt::Level;

use super::apply::apply_flag;
use super::math::MathRules;
use super::settings::Settings;
use super::{inventory, switches};
use crate::failure::Failure;

/// The flags with a value that may differ from function to function.
const VALUED: [&str; 7] = [
    "-O",
    "-fpatchable-function-entry=",
    "-fexcess-precision=",
    "-ffp-contract=",
    "-ftrivial-auto-var-init=",
    "-fstack-reuse=",
    "-falign-functions=",
];

/// The refused flags that GCC would apply to a function. It ignores the others there, with a warning.
#[rustfmt::skip]
const REFUSED: [&str; 8] = [
    "-fharden-compares", "-fharden-conditional-branches", "-flive-patching",
    "-fno-reg-struct-return", "-fsignaling-nans", "-fsingle-precision-constant",
    "-fstack-check", "-fwrapv-pointer",
];

/// The command's settings, from which those of a function start.
#[derive(Debug)]
struct UnitSettings(Settings);

/// Lets a function ask for other options than the unit's, which are settled.
pub fn settle(settings: &mut Settings) {
    let unit = UnitSettings(Settings { arguments: Vec::new(), preprocessor: Default::default(), ..settings.clone() });
    settings.c.flag_reader = Some(Arc::new(unit));
    settings.optimizer.added_code_options = CodeOptions { stack_protector: None, ..settings.c.code_options };
    // The link does not see this command line.
    if settings.lto {
        state_optimization(settings, None);
    }
}

/// What follows from several flags together.
pub fn settle_function(settings: &mut Settings) {
    let is_thorough = !matches!(settings.optimizer.level, Level::O0 | Level::Og | Level::O1);
    let c = &mut settings.c;
    c.optimize = settings.optimizer.level != Level::O0;
    c.favours_debugger = settings.optimizer.level == Level::Og;
    c.exceptions = settings.exceptions.unwrap_or(c.function_flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS));
    settings.optimizer.sanitizers.expects_unwinding = c.exceptions;
    let omits_tables = matches!(settings.unwind_tables, [Some(false), None | Some(false)]) && !c.exceptions;
    c.code_options.flags.set(CodeFlags::NO_UNWIND_TABLES, omits_tables);
    if c.no_builtin {
        c.function_flags |= FunctionFlags::NO_LIBRARY_IDIOMS;
    }

    let math = settings.math.rules();
    c.function_flags = (c.function_flags - MathRules::FLAGS) | math.flags;
    if !is_thorough {
        c.function_flags -= FunctionFlags::CONTRACT;
    }
    c.rounding_math = math.flags.contains(FunctionFlags::ROUNDING_MATH);
    c.no_math_errno = math.ignores_errno;
    c.complex_rules = math.complex_rules();

    let of_level = [(c.optimize, "__OPTIMIZE__"), (settings.optimizer.level == Level::Os, "__OPTIMIZE_SIZE__")];
    let macros = of_level.into_iter().chain(math.macros());
    c.optimize_macros = macros.filter(|&(is_set, _)| is_set).map(|(_, name)| name).collect();
}

/// Has each function carry the passes that are turned on and off, and a level if it has its own.
fn state_optimization(settings: &mut Settings, level: Option<Level>) {
    let switches = settings.optimizer.switches.stored();
    let own = Optimization { level, switches };
    settings.c.optimization = (own != Optimization::default()).then(|| Box::new(own));
}

pub fn concerns_one_function(flag: &str) -> bool {
    let is_switch = |text: &str| switches::concerns_one_function(text.strip_prefix("no-").unwrap_or(text));
    flag.strip_prefix("-f").is_some_and(is_switch) || VALUED.iter().any(|name| flag.starts_with(name))
}

/// For a flag about the layout of types, whether it only repeats the unit's choice. GCC lets `optimize` change that,
/// but Weft lays out the types of a whole unit in one way.
fn keeps_layout(settings: &Settings, flag: &str) -> Option<bool> {
    let text = flag.strip_prefix("-f")?;
    let (name, on) = text.strip_prefix("no-").map_or((text, true), |name| (name, false));
    match name {
        "short-enums" => Some(on == settings.c.short_enums),
        "short-wchar" => Some(on == settings.c.short_wchar),
        "pack-struct" => Some(on == settings.c.all_packed),
        _ => name.starts_with("pack-struct=").then_some(false),
    }
}

impl FlagReader for UnitSettings {
    fn read(&self, flags: &[String]) -> Result<weft_c::Options, FlagFault> {
        let mut settings = self.0.clone();
        for flag in flags {
            let is_known = || match inventory::support(flag) {
                Some(Support::Inert) => flag.starts_with("-f"),
                Some(Support::Refused) => REFUSED.iter().any(|name| flag.starts_with(name)),
                Some(Support::Implemented) | None => false,
            };
            if let Some(keeps_layout) = keeps_layout(&settings, flag) {
                if !keeps_layout {
                    return Err(FlagFault::Refused(format!("'{flag}' is supported only on the command line")));
                }
            } else if !concerns_one_function(flag) && !is_known() {
                return Err(FlagFault::Bad);
            } else if let Err(Failure::Message(why)) = apply_flag(&mut settings, flag.as_ref(), &mut Vec::new()) {
                return Err(FlagFault::Refused(why));
            }
        }
        let level = flags.iter().any(|flag| flag.starts_with("-O")).then_some(settings.optimizer.level);
        // An `always_inline` body may still end up in optimized code.
        settings.c.no_strict_aliasing |= level == Some(Level::O0);
        settle_function(&mut settings);
        state_optimization(&mut settings, level);
        Ok(settings.c)
    }
}
