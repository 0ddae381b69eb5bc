//! Running a stage on a module.

use super::bodies::{Body, ModuleContext, body};
use super::functions::{run_pass, run_stage};
use super::stages::{AFTER_INLINING, Functions, ModuleStep, Moment};
use crate::context::{Context, Session};
use crate::options::{Level, Options};
use crate::pass::Pass;
use crate::report::MemoryReport;
use crate::summary::SummaryFootprint;
use crate::workers::{self, Workers};
use weft_ir::{Footprint, Function, Module};

pub fn run_module_stage(stage: &[ModuleStep], session: &mut Session, module: &mut Module, workers: &dyn Workers) {
    let clean_up = |func: &mut Function, cx: &mut Context<'_>| run_stage(AFTER_INLINING, func, cx);
    let mut cx = ModuleContext { session, module, workers, clean_up: &clean_up };

    for &step in stage {
        match step {
            ModuleStep::Whole(pass) => run_on_module(pass, &mut cx),
            ModuleStep::Each(functions, stage) => {
                let is_chosen = |options: &Options, func: &Function| is_among(functions, options, func);
                on_functions(&mut cx, is_chosen, |func, cx| run_stage(stage, func, cx));
            }
            ModuleStep::Measure(moment) => measure(moment, cx.session, cx.module),
        }
    }
}

/// For `--passes`: runs each as it is, with no clean-up.
pub fn run_chosen_passes(passes: &[Pass], session: &mut Session, module: &mut Module, workers: &dyn Workers) {
    let mut cx = ModuleContext { session, module, workers, clean_up: &|_, _| {} };

    for &pass in passes {
        // A pass over a module expects compact bodies.
        if matches!(body(pass), Body::OnModule(_)) {
            run_on_module(Pass::Compact, &mut cx);
        }
        run_on_module(pass, &mut cx);
        // The inliner takes a function into its one caller on the understanding that the original goes.
        if matches!(pass, Pass::Inline | Pass::Summaries | Pass::Speculate) {
            run_on_module(Pass::Unreferenced, &mut cx);
        }
    }
}

fn run_on_module(pass: Pass, cx: &mut ModuleContext<'_>) {
    match body(pass) {
        Body::OnModule(run) => run(cx),
        Body::OnFunction(_) => on_functions(cx, |_, _| true, |func, cx| _ = run_pass(pass, func, cx)),
    }
}

fn is_among(functions: Functions, options: &Options, func: &Function) -> bool {
    match functions {
        Functions::OfUnit => !options.is_linked,
        Functions::OfLink => options.is_linked,
        Functions::Unoptimized => func.own_level().unwrap_or(options.level) == Level::O0,
    }
}

fn on_functions(
    cx: &mut ModuleContext<'_>,
    is_chosen: impl Fn(&Options, &Function) -> bool,
    work: impl Fn(&mut Function, &mut Context<'_>) + Sync,
) {
    let session = &*cx.session;
    let Module { functions, symbols, .. } = cx.module;
    let chosen: Vec<&mut Function> = functions.iter_mut().filter(|func| is_chosen(&session.options, func)).collect();
    workers::map(cx.workers, chosen, |func| session.with_context(func, symbols, &work));
}

fn measure(moment: Moment, session: &Session, module: &Module) {
    let wanted = session.options.footprints;
    let moment = match moment {
        Moment::BeforeInlining if wanted.before_inlining => "before inlining",
        Moment::AfterInlining if wanted.after_inlining => "after inlining",
        _ => return,
    };

    let (symbols, data) = module.symbols.footprint();
    let SummaryFootprint { summaries, sets, set_count: global_sets } = session.summaries.footprint();
    let beside = [("symbols", symbols), ("initial data", data), ("summaries", summaries), ("sets of globals", sets)];
    session.report_memory(MemoryReport { moment, bodies: Footprint::of(&module.functions), beside, global_sets });
}
