//! What is known about each variable that one line reads or assigns, and why.

use rustc_hash::FxHashMap;
use weft_ir::{Loc, Module, Op, Symbol, Type, Value};
use weft_opt::Cleaner;
use weft_pp::SourceMap;
use weft_range::{Cause, Point};

use crate::draft::Draft;
use crate::endings::Endings;
use crate::limits;
use crate::reasons::{Bounds, Reason, ReasonKind, reasons};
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
    /// Each with the place of its test, unless it follows from several.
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

impl Use<'_> {
    /// The variable's value in the copy.
    fn value(&self, study: &Study<'_>) -> Value {
        study.func.operand(self.probe, 0)
    }
}

/// A test of the source, as it holds on one edge.
struct Comparison {
    text: String,
    location: Loc,
    /// The operands, in the copy.
    sides: Vec<Value>,
}

/// For a module that no pass has touched. `is_on_line` says which places are meant.
pub fn explain(module: &Module, sources: &SourceMap, is_on_line: &dyn Fn(Loc) -> bool) -> Vec<Explanation> {
    let functions = Source::all(module, sources);
    let cleaner = Cleaner::new(&module.symbols);
    let endings = Endings::new(module);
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
    for suspect in &find_suspects(source) {
        Marked::new(suspect, &mut draft);
    }
    let marks: Vec<Value> = instructions.iter().map(|&instruction| draft.mark(instruction)).collect();
    let mut uses = probe_uses(source, &instructions, &mut draft);
    let copy = draft.finish(cleaner);

    study(source, &copy, cleaner, endings, |study| {
        uses.retain(|mention| may_run(study, mention.probe));
        let (facts, mut shown) = distinct_facts(study, &uses);
        shown.truncate(limits::COMPARED);

        let may_run = marks.iter().any(|&mark| may_run(study, mark));
        let relations = relations(study, &shown);
        Some(Explanation { function: func.symbol, location, may_run, facts, relations })
    })
}

/// Puts a probe after each of the instructions that reads or assigns a variable.
fn probe_uses<'a>(source: Source<'a>, instructions: &[Value], draft: &mut Draft) -> Vec<Use<'a>> {
    let func = source.func;
    let mut uses = Vec::new();
    for &instruction in instructions {
        let Some(name) = source.name_of(instruction) else { continue };
        let Some(next) = func.next(instruction) else { continue };

        let is_assigned = func.op(instruction) == Op::Store;
        let value = if is_assigned { func.operand(instruction, 1) } else { instruction };
        if !func.ty(value).is_vector() {
            uses.push(Use { name, instruction, is_assigned, probe: draft.probe(next, value) });
        }
    }
    uses
}

fn may_run(study: &mut Study<'_>, mark: Value) -> bool {
    study.block_of(mark).is_some_and(|block| study.may_run(block))
}

/// One fact for each range that a name has on the line, and the uses that the facts are about.
fn distinct_facts<'u, 'a>(study: &mut Study<'_>, uses: &'u [Use<'a>]) -> (Vec<Fact>, Vec<&'u Use<'a>>) {
    let mut facts = Vec::new();
    let mut shown = Vec::new();
    let mut ranges: FxHashMap<&str, Vec<String>> = FxHashMap::default();
    for mention in uses {
        let range = range_of(study, mention);
        let known = ranges.entry(mention.name).or_default();
        if known.len() < limits::RANGES_PER_NAME && !known.contains(&range) {
            known.push(range.clone());
            facts.push(fact(study, mention, range));
            shown.push(mention);
        }
    }
    (facts, shown)
}

fn range_of(study: &mut Study<'_>, mention: &Use<'_>) -> String {
    let value = mention.value(study);
    let range = study.range(value, Point::Before(mention.probe));
    let ty = study.func.ty(value);
    if !range.is_full() {
        describe(&range, ty, study.source.is_signed(mention.instruction))
    } else if ty == Type::PTR {
        "may be null".into()
    } else {
        "any value".into()
    }
}

fn fact(study: &mut Study<'_>, mention: &Use<'_>, range: String) -> Fact {
    let Use { name, instruction, is_assigned, probe } = *mention;
    let source = study.source;
    let original = if is_assigned { source.func.operand(instruction, 1) } else { instruction };
    let mut reasons = reasons(study, original, Point::Before(probe));

    // The line's own arithmetic is the last step from the other reasons to the range.
    if is_assigned && source.func.op(original).is_arithmetic() && !reasons.is_empty() {
        let text = format!("{name} = {}", source.expression(original));
        let own = Reason { location: source.location(instruction), kind: ReasonKind::Action, text };
        reasons.retain(|reason| *reason != own);
        reasons.push(own);
    }
    Fact { name: name.into(), is_assigned, range, reasons }
}

/// The comparisons with other variables that govern the line, then what can be proved between its own variables.
fn relations(study: &mut Study<'_>, uses: &[&Use<'_>]) -> Vec<(String, Option<Loc>)> {
    let mut found = Vec::new();
    let mut tested = Vec::new();
    for mention in uses {
        for Comparison { text, location, sides } in governing_comparisons(study, mention) {
            let relation = (text, Some(location));
            if !found.contains(&relation) {
                found.push(relation);
                tested.push(sides);
            }
        }
    }

    for (index, later) in uses.iter().enumerate() {
        for earlier in &uses[..index] {
            let left = earlier.value(study);
            let right = later.value(study);
            let is_tested = tested.iter().any(|sides| sides.contains(&left) && sides.contains(&right));
            if earlier.name != later.name
                && !is_tested
                && let Some(text) = proved(study, earlier, later)
            {
                found.push((text, None));
            }
        }
    }
    found
}

/// The comparisons without a constant that have narrowed a variable on the way to its use, from the first.
fn governing_comparisons(study: &mut Study<'_>, mention: &Use<'_>) -> Vec<Comparison> {
    let source = study.source;
    let func = study.func;
    let value = mention.value(study);
    let point = Point::Before(mention.probe);
    let causes: Vec<Cause> = study.ranges().narrowing_sites(value, point).take(limits::DOMINATORS).collect();

    let mut comparisons = Vec::new();
    for cause in causes.into_iter().rev() {
        let Cause::Edge(edge) = cause else { continue };
        let Some(test) = source.subject(edge).filter(|&test| source.func.op(test).is_test()) else { continue };
        let Some((location, text)) = source.condition(edge) else { continue };

        let sides: Vec<Value> = source.func.operands(test).map(|side| func.resolve(side)).collect();
        if !sides.iter().any(|&side| func.is_constant(side)) {
            comparisons.push(Comparison { text, location, sides });
        }
    }
    comparisons
}

/// How two variables compare, if their ranges alone do not show it.
fn proved(study: &mut Study<'_>, earlier: &Use<'_>, later: &Use<'_>) -> Option<String> {
    let source = study.source;
    let left = earlier.value(study);
    let right = later.value(study);
    let signed = source.is_signed(earlier.instruction);
    let is_comparable = study.func.ty(left) == study.func.ty(right)
        && signed == source.is_signed(later.instruction)
        && study.dominators.dominates(study.block_of(earlier.probe)?, study.block_of(later.probe)?);
    if !is_comparable {
        return None;
    }

    let point = Point::Before(later.probe);
    let left_range = study.range(left, point);
    let right_range = study.range(right, point);
    let left_bounds = Bounds::of(&left_range, signed)?;
    let right_bounds = Bounds::of(&right_range, signed)?;
    if left_bounds.high <= right_bounds.low || right_bounds.high <= left_bounds.low {
        return None;
    }

    let less = if signed { Op::SLt } else { Op::ULt };
    let at_most = if signed { Op::SLe } else { Op::ULe };
    let strongest_first =
        [(Op::Eq, true, "=="), (less, true, "<"), (at_most, false, ">"), (at_most, true, "<="), (less, false, ">=")];
    for (op, truth, operator) in strongest_first {
        if study.ranges().compare(op, left, right, point) == Some(truth) {
            return Some(format!("{} {operator} {}", earlier.name, later.name));
        }
    }
    None
}
