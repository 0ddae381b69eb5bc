//! The way from one function's IR to its finished machine code.

use weft_base::activity::enter_pass;
use weft_ir::{CodeFlags, Function, Module, Symbol, Symbols};
use weft_mach::{Finished, Goal};

use crate::access_checks;
use crate::bans;
use crate::branch_targets;
use crate::checks::stubs;
use crate::legalize::legalize;
use crate::naked;
use crate::options::{Options, Unsupported, goal_at};
use crate::patching;
use crate::profiler::Profiler;
use crate::protector;
use crate::reserved;
use crate::runtime::Runtime;
use crate::select::select;
use crate::target::X64;
use crate::zeroing::Zeroing;

/// What all the functions of a unit share. They may be compiled in parallel.
pub struct Backend {
    options: Options,
    runtime: Runtime,
    profiler: Profiler,
}

impl Backend {
    /// Declares the library functions that emitted code may call.
    pub fn new(module: &mut Module, options: Options) -> Backend {
        let profiler = Profiler::declare(&mut module.symbols, &module.functions);
        Backend { options, runtime: Runtime::declare(module), profiler }
    }

    /// The functions that the back end has added to the module.
    pub fn own_functions(&self) -> impl Iterator<Item = (Symbol, Finished)> + '_ {
        self.runtime.check_entries.code()
    }

    pub fn compile(&self, mut func: Function, symbols: &Symbols) -> Result<Finished, Unsupported> {
        enter_pass("select");
        let profile = func.profile();
        let goal = match func.own_level() {
            Some(level) => goal_at(level),
            None if self.options.goal == Goal::Speed && profile.is_some_and(|it| !it.has_run()) => Goal::Size,
            None => self.options.goal,
        };
        let options = Options { goal, ..self.options };
        let is_naked = func.code_options.has(CodeFlags::NAKED);
        if is_naked {
            naked::settle(&mut func);
        }
        reserved::settle(&mut func);
        protector::settle(&mut func);
        let selected = legalize(&mut func, symbols, &self.runtime, &options)
            .and_then(|()| select(&func, symbols, &self.runtime, &options))
            .and_then(|selected| bans::check_selected(&func, symbols, &selected).map(|()| selected));
        let mut selected =
            selected.map_err(|refusal| Unsupported { location: func.in_source(refusal.location), ..refusal })?;
        if let (Some(trace), Some(origins)) = (&mut selected.trace, func.origins.take()) {
            trace.origins = *origins;
        }
        selected.profile = profile.filter(|it| it.has_run() && goal != Goal::CompileTime);
        selected.may_have_cold_part = goal == Goal::Speed
            && !func.code_options.has(CodeFlags::NO_COLD_PART)
            && symbols[func.symbol].section.is_none();
        selected.is_checked = self.options.check_allocation;
        let location = symbols[func.symbol].location;
        reserved::check(&func, &selected).map_err(|message| Unsupported::new(message, location))?;
        let has_checks = stubs::are_needed(&func, &selected);
        if has_checks {
            // A stub's call would overwrite it.
            func.code_options.flags |= CodeFlags::NO_RED_ZONE;
        }
        let code_options = func.code_options;
        let target = X64::new(options.goal, &func, &selected);
        let has_landing_pads = selected.exception.is_some();
        let zeroing = Zeroing::new(&func);
        let has_detours = selected.has_detours;
        drop(func);
        let mut finished = weft_mach::finish(selected, &target, options.goal)
            .map_err(|_| Unsupported::new("a stack frame this large is not supported", location))?;
        if is_naked && naked::has_frame(&finished) {
            return Err(Unsupported::new("a naked function that needs a stack frame is not supported", location));
        }
        if has_detours {
            access_checks::expand(&mut finished, symbols.target.platform.shadow_offset as i32);
        }
        if has_checks {
            stubs::add(&mut finished, &target);
        }
        if has_landing_pads {
            finished.personality = Some(self.runtime.get("__gcc_personality_v0"));
        }
        if let Some(zeroing) = zeroing {
            zeroing.apply(&mut finished.code);
        }
        if code_options.has(CodeFlags::CALLS_PROFILER) {
            self.profiler.call_on_entry(&mut finished.code, code_options.flags);
        }
        if !code_options.patch_area.is_empty() {
            patching::add_area(&mut finished, code_options);
        }
        if code_options.has(CodeFlags::CF_PROTECTION) {
            branch_targets::mark(&mut finished, symbols);
        }
        bans::assert_kept(code_options, &finished.code);
        Ok(finished)
    }
}
