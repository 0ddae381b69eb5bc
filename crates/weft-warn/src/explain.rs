//! What is known about each variable that one line reads or assigns, and why.

use rustc_hash::FxHashMap;
use weft_ir::{Loc, Module, Op, Symbol, Type, Value};
use weft_opt::Cleaner;
use weft_pp::SourceMap;
use weft_range::{Cause, Point};

use crate::draft::Draft;
use crate::endings::Endings;
use crate::limits;
use crate::reasons::{Reason, ReasonKind, reasons};
use crate::source::Source;
use crate::spelling::describe;
use crate::study::{Study, study};
use crate::unset::{Marked, find_suspects};

/// About the part of one function that is on the line.
pub struct Explanation {
    pub function: Symbol,
    /// Some instruction's place on the line.
    pub location: Loc,
    pub may_run: bool,
    pub facts: Vec<Fact>,
    /// Each with the place that taught it, unless it follows from several.
    pub relations: Vec<(String, Option<Loc>)>,
}

pub struct Fact {
    pub name: String,
    /// It is about the value that the line gives the variable.
    pub is_assigned: bool,
    pub range: String,
    pub reasons: Vec<Reason>,
}

/// A mention on the line.
struct Use<'a> {
    name: &'a str,
    /// The original store or read.
    instruction: Value,
    is_assigned: bool,
    probe: Value,
}

/// For a module that no pass has touched. `is_on_line` says which places are meant.
pub fn explain(module: &Module, sources: &SourceMap, is_on_line: &dyn Fn(Loc) -> bool) -> Vec<Explanation> {
    let functions = Source::all(module, sources);
    let cleaner = Cleaner::new(&module.symbols);
    let endings = Endings::new(&functions);
    functions.into_iter().filter_map(|source| explain_function(source, &cleaner, &endings, is_on_line)).collect()
}

fn explain_function(
    source: Source<'_>,
    cleaner: &Cleaner<'_>,
    endings: &Endings,
    is_on_line: &dyn Fn(Loc) -> bool,
) -> Option<Explanation> {
    let func = source.func;
    let instructions: Vec<Value> =
        func.all_instructions().filter(|&value| is_on_line(source.location(value))).collect();
    let location = source.location(*instructions.first()?);
    let mut draft = Draft::new(source, endings);
    find_suspects(source).iter().for_each(|suspect| _ = Marked::new(suspect, &mut draft));
    let marks: Vec<Value> = instructions.iter().map(|&instruction| draft.mark(instruction)).collect();
    let mut uses: Vec<Use<'_>> = Vec::new();
    for &instruction in &instructions {
        let (Some(name), Some(next)) = (source.name_of(instruction), func.next(instruction)) else { continue };
        let is_assigned = func.op(instruction) == Op::Store;
        let value = if is_assigned { func.operand(instruction, 1) } else { instruction };
        if !func.ty(value).is_vector() {
            uses.push(Use { name, instruction, is_assigned, probe: draft.probe(next, value) });
        }
    }
    let copy = draft.finish(cleaner);
    study(source, &copy, cleaner, endings, |study| {
        let may_run = |study: &mut Study<'_>, mark| study.block_of(mark).is_some_and(|block| study.may_run(block));
        uses.retain(|it| may_run(study, it.probe));
        let mut facts = Vec::new();
        let mut shown = Vec::new();
        let mut ranges: FxHashMap<&str, Vec<String>> = FxHashMap::default();
        for it in &uses {
            let range = range_of(study, it);
            let known = ranges.entry(it.name).or_default();
            if known.len() < limits::RANGES_PER_NAME && !known.contains(&range) {
                known.push(range.clone());
                facts.push(fact(study, it, range));
                shown.push(it);
            }
        }
        shown.truncate(limits::COMPARED);
        let may_run = marks.iter().any(|&mark| may_run(study, mark));
        Some(Explanation { function: func.symbol, location, may_run, facts, relations: relations(study, &shown) })
    })
}

fn range_of(study: &mut Study<'_>, it: &Use<'_>) -> String {
    let value = study.func.operand(it.probe, 0);
    let range = study.range(value, Point::Before(it.probe));
    let ty = study.func.ty(value);
    match range.is_full() {
        true if ty == Type::PTR => "may be null".into(),
        true => "any value".into(),
        false => describe(&range, ty, study.source.is_signed(it.instruction)),
    }
}

fn fact(study: &mut Study<'_>, it: &Use<'_>, range: String) -> Fact {
    let source = study.source;
    let point = Point::Before(it.probe);
    let original = if it.is_assigned { source.func.operand(it.instruction, 1) } else { it.instruction };
    let mut reasons = reasons(study, original, point);
    if it.is_assigned && source.func.op(original).is_arithmetic() && !reasons.is_empty() {
        let text = format!("{} = {}", it.name, source.expression(original));
        let own = Reason { location: source.location(it.instruction), kind: ReasonKind::Action, text };
        reasons.retain(|reason| *reason != own);
        reasons.push(own);
    }
    Fact { name: it.name.into(), is_assigned: it.is_assigned, range, reasons }
}

/// The comparisons with other variables that govern the line, then what can be proved between its own variables.
fn relations(study: &mut Study<'_>, uses: &[&Use<'_>]) -> Vec<(String, Option<Loc>)> {
    let source = study.source;
    let func = study.func;
    let mut found = Vec::new();
    let mut tested = Vec::new();
    for it in uses {
        let value = func.operand(it.probe, 0);
        let point = Point::Before(it.probe);
        let causes: Vec<Cause> = study.ranges().narrowing_sites(value, point).take(limits::DOMINATORS).collect();
        for edge in causes.into_iter().rev().filter_map(|it| if let Cause::Edge(edge) = it { Some(edge) } else { None })
        {
            let Some(test) = source.subject(edge).filter(|&test| source.func.op(test).is_test()) else { continue };
            let sides: Vec<Value> = source.func.operands(test).map(|side| func.resolve(side)).collect();
            let relation = source.condition(edge).map(|(location, text)| (text, Some(location)));
            if let Some(relation) =
                relation.filter(|it| !sides.iter().any(|&side| func.is_constant(side)) && !found.contains(it))
            {
                found.push(relation);
                tested.push(sides);
            }
        }
    }
    for (index, later) in uses.iter().enumerate() {
        for earlier in uses[..index].iter().filter(|earlier| earlier.name != later.name) {
            let pair = [earlier, later].map(|it| func.operand(it.probe, 0));
            if !tested.iter().any(|sides| pair.iter().all(|value| sides.contains(value))) {
                found.extend(proved(study, earlier, later).map(|text| (text, None)));
            }
        }
    }
    found
}

/// How two variables compare, if their ranges alone do not show it.
fn proved(study: &mut Study<'_>, earlier: &Use<'_>, later: &Use<'_>) -> Option<String> {
    let source = study.source;
    let func = study.func;
    let point = Point::Before(later.probe);
    let [left, right] = [earlier, later].map(|it| func.operand(it.probe, 0));
    let signed = source.is_signed(earlier.instruction);
    let is_comparable = func.ty(left) == func.ty(right)
        && signed == source.is_signed(later.instruction)
        && study.dominators.dominates(study.block_of(earlier.probe)?, study.block_of(later.probe)?);
    let [one, other] =
        [left, right].map(|value| is_comparable.then(|| study.range(value, point).spans(signed)).flatten());
    let [one, other] = [one?, other?].map(|spans| Some((spans.first()?.0, spans.last()?.1)));
    if one?.1 <= other?.0 || other?.1 <= one?.0 {
        return None;
    }
    let (less, at_most) = if signed { (Op::SLt, Op::SLe) } else { (Op::ULt, Op::ULe) };
    let candidates =
        [(Op::Eq, true, "=="), (less, true, "<"), (at_most, false, ">"), (at_most, true, "<="), (less, false, ">=")];
    let holds =
        candidates.into_iter().find(|&(op, truth, _)| study.ranges().compare(op, left, right, point) == Some(truth))?;
    Some(format!("{} {} {}", earlier.name, holds.2, later.name))
}
