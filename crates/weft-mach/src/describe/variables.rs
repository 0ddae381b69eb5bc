//! Where each variable can be found.
//!
//! A bound variable is wherever its value is, at the instructions of the binding's places. One in memory is there,
//! except at instructions that were displaced or whose memory lags.
//!
//! Cost: a budget of steps in proportion to the function; the variables that it does not reach are optimized out.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use weft_base::Loc;
use weft_ir::source::{Binding, Declarations, Origins, Part, Place, Variable};

use super::pieces::{Sighting, compose};
use super::runs::Runs;
use super::scopes::Scopes;
use super::stints::Stints;
use crate::mir::{
    Code, FrameAddress, Located, Name, PReg, Piece, Point, REGISTERS, Source, Spot, Stacked, Trace, Whereabouts,
};

const STEPS_PER_INSTRUCTION: usize = 192;
/// What a range costs that goes into the object.
const STEPS_PER_SPAN: usize = 24;
const STEPS_PER_FUNCTION: usize = 1 << 16;

type Span = (Range<Point>, Spot);

pub fn locate(
    code: &Code,
    trace: &Trace,
    declarations: &Declarations,
    scopes: &mut Scopes,
    stints: &Stints,
) -> (Vec<Located>, Vec<Span>) {
    let origins = &trace.origins;
    let mut locator = Locator::new(code, trace, stints);
    let scope_of =
        |scopes: &Scopes, variable: Variable, call| scopes.find(declarations.variables[variable].scope?, call);
    let mut located = Vec::new();
    let in_slots = trace.residents.iter().map(|&(local, address)| (local, address, None));
    let moved = trace.moved.iter().map(|&(local, address, offset)| (local, address, Some(offset)));
    for (local, address, offset) in in_slots.chain(moved) {
        let variable = origins.locals[local].variable;
        let call = origins.locals[local].call.expand();
        let (Some(scope), Some(home)) = (scope_of(scopes, variable, call), locator.stacked(address)) else { continue };
        let spot = offset.map_or(Spot::Contents(home, 0), |offset| Spot::Behind(home, offset));
        let whereabouts = locator.in_memory(spot, &scopes.copies[scope].ranges);
        located.push(Located { scope, variable, whereabouts });
    }
    let key = |it: &Located| (it.scope, it.variable);
    located.sort_by_key(key);
    let residents = located.len();
    let mut bound = Vec::from_iter(origins.bindings.iter().zip(&trace.sources).filter_map(|(binding, source)| {
        let scope = scope_of(scopes, binding.variable, origins.places[binding.first].call.expand())?;
        Some(((scope, binding.variable), binding, (*source)?))
    }));
    bound.sort_by_key(|it| it.0);
    for group in bound.chunk_by(|one, other| one.0 == other.0) {
        let (scope, variable) = group[0].0;
        if located[..residents].binary_search_by_key(&(scope, variable), key).is_err() {
            let data = &declarations.variables[variable];
            let size = declarations.plain(data.ty).size.unwrap_or(0);
            let is_whole = |part: Part| part == Part::leading(part.bytes) && part.end() >= size;
            let bindings = group.iter().map(|&(_, binding, source)| (binding, source));
            let whereabouts = if data.is_indirect || group.iter().all(|&(_, binding, _)| is_whole(binding.part)) {
                locator.in_values(bindings, scopes.hull(scope), data.is_indirect)
            } else {
                locator.in_pieces(bindings, scopes.hull(scope))
            };
            located.extend(whereabouts.map(|whereabouts| Located { scope, variable, whereabouts }));
        }
    }
    located.sort_by_key(key);
    for (number, copy) in scopes.copies.iter_mut().enumerate() {
        if copy.frame == number && scopes.has_lags[number] && !origins.lagging.is_empty() {
            copy.lagging = origins.lagging.clone();
            copy.current = locator.current(&copy.ranges);
            // Each will have the list written out.
            locator.steps = locator.steps.saturating_sub(STEPS_PER_SPAN * copy.lagging.len() * copy.current.len());
        }
    }
    (located, locator.spans)
}

/// For each place, the first and the last number in an order that has what was inlined at a call follow that call.
fn ranks(origins: &Origins) -> SecondaryMap<Place, (u32, u32)> {
    let mut sizes = vec![1; origins.places.len()];
    for (place, data) in origins.places.iter().rev() {
        if let Some(call) = data.call.expand() {
            sizes[call.index()] += sizes[place.index()];
        }
    }
    let mut ranks = SecondaryMap::<Place, (u32, u32)>::with_capacity(sizes.len());
    let mut outermost = 0;
    // A call's last number rises as the places inside it are given theirs.
    for (place, data) in &origins.places {
        let taken: &mut u32 = match data.call.expand() {
            Some(call) => &mut ranks[call].1,
            None => &mut outermost,
        };
        let rank = *taken + 1;
        *taken += sizes[place.index()];
        ranks[place] = (rank, rank);
    }
    ranks
}

struct Locator<'a> {
    trace: &'a Trace,
    stints: &'a Stints,
    ranks: SecondaryMap<Place, (u32, u32)>,
    /// Keyed by the rank of their place.
    by_place: Runs,
    /// Keyed by whether memory may be other than the source has it.
    by_doubt: Runs,
    steps: usize,
    spans: Vec<Span>,
    ranges: Vec<Range<Point>>,
}

impl<'a> Locator<'a> {
    fn new(code: &Code, trace: &'a Trace, stints: &'a Stints) -> Locator<'a> {
        let origins = &trace.origins;
        let end = 2 * code.position();
        let ranks = if trace.sources.is_empty() { SecondaryMap::new() } else { ranks(origins) };
        let insts = (0..).step_by(2).zip(&code.insts).filter(|it| !it.1.opcode.is_pseudo());
        let mut has_begun = false;
        let places = insts.clone().take_while(|_| !trace.sources.is_empty()).map(|(point, inst)| {
            has_begun |= inst.loc != Loc::NONE;
            let is_unknown = has_begun && inst.loc == Loc::NONE;
            (point, if is_unknown { u32::MAX } else { ranks[Place::of(inst.loc).unwrap_or(Place::ENTRY)].0 })
        });
        let doubts = insts.map(|(point, inst)| {
            let lags = origins.places[Place::of(inst.loc).unwrap_or(Place::ENTRY)].memory_lags;
            (point, u32::from(lags || Place::is_displaced(inst.loc)))
        });
        let by_place = Runs::new(places, end);
        let by_doubt = Runs::new(doubts, end);
        let steps = STEPS_PER_FUNCTION + STEPS_PER_INSTRUCTION * code.insts.len();
        Locator { trace, stints, ranks, by_place, by_doubt, steps, spans: Vec::new(), ranges: Vec::new() }
    }

    fn stacked(&self, FrameAddress { slot, displacement, align }: FrameAddress) -> Option<Stacked> {
        let depth = slot.map_or(Some(0), |slot| Some(self.trace.depths[slot]).filter(|&depth| depth > 0))?;
        let frame_align = slot.and(self.trace.realignment).unwrap_or(1);
        Some(Stacked { frame_align, offset: displacement.checked_sub(depth)?, align })
    }

    /// The parts of these ranges where memory is as the source has it.
    fn current(&mut self, ranges: &[Range<Point>]) -> Vec<Range<Point>> {
        let mut found = Vec::new();
        for range in ranges {
            if self.steps == 0 {
                break;
            }
            self.steps -= 1;
            self.by_doubt.select(range.clone(), 0..=0, &mut self.steps, &mut found);
        }
        found
    }

    fn in_memory(&mut self, spot: Spot, ranges: &[Range<Point>]) -> Whereabouts {
        if self.by_doubt.greatest() == 0 {
            return Whereabouts::Always(spot);
        }
        let current = self.current(ranges);
        let first = self.spans.len();
        if current == ranges {
            return Whereabouts::Always(spot);
        }
        self.steps = self.steps.saturating_sub(STEPS_PER_SPAN * current.len());
        self.spans.extend(current.into_iter().map(|range| (range, spot)));
        Whereabouts::Sometimes(first..self.spans.len())
    }

    fn in_values<'b>(
        &mut self,
        bindings: impl Iterator<Item = (&'b Binding, Source)>,
        hull: Range<Point>,
        is_indirect: bool,
    ) -> Option<Whereabouts> {
        let first = self.spans.len();
        for (binding, source) in bindings {
            self.find(binding, source, &hull, is_indirect);
        }
        let mut own = self.spans.split_off(first);
        own.sort_unstable_by_key(|span| span.0.start);
        own.dedup_by(|next, last| {
            let (last_range, last_spot) = last;
            let (range, spot) = next;
            range.start = range.start.max(last_range.end);
            if last_range.end == range.start && last_spot == spot {
                last_range.end = last_range.end.max(range.end);
            }
            range.end <= last_range.end
        });
        match &own[..] {
            [] => None,
            [(range, spot)] if *range == hull && !matches!(spot, Spot::Register(..)) => {
                Some(Whereabouts::Always(*spot))
            }
            _ => {
                self.spans.extend(own);
                Some(Whereabouts::Sometimes(first..self.spans.len()))
            }
        }
    }

    fn in_pieces<'b>(
        &mut self,
        bindings: impl Iterator<Item = (&'b Binding, Source)>,
        hull: Range<Point>,
    ) -> Option<Whereabouts> {
        let first = self.spans.len();
        let mut sightings = Vec::new();
        for (binding, source) in bindings {
            self.find(binding, source, &hull, false);
            for (range, spot) in self.spans.drain(first..) {
                sightings.push(Sighting { range, piece: Piece { part: binding.part, spot } });
            }
        }
        let compositions = compose(sightings, &mut self.steps);
        if compositions.is_empty() { None } else { Some(Whereabouts::InPieces(compositions)) }
    }

    /// Adds the spans over which the binding holds and its value can be found.
    fn find(&mut self, binding: &Binding, source: Source, hull: &Range<Point>, is_indirect: bool) {
        let spot = match source {
            Source::Named(name, plus) => return self.in_stints(binding, name, plus, hull, is_indirect),
            Source::Contents(address, plus) => self.stacked(address).map(|it| Spot::Contents(it, plus)),
            Source::FrameAddress(address, plus) => self.stacked(address).map(|it| Spot::FrameAddress(it, plus)),
            Source::Bits(bits) => Some(Spot::Bits(bits)),
            Source::Address(symbol, plus) => Some(Spot::Address(symbol, plus)),
            Source::Virtual(..) | Source::Argument(..) => unreachable!("allocation has named it"),
        };
        if let Some(spot) = spot {
            self.add(binding, hull.clone(), spot, is_indirect);
        }
    }

    fn in_stints(&mut self, binding: &Binding, name: Name, plus: i32, hull: &Range<Point>, is_indirect: bool) {
        let stints = self.stints.of(name);
        for stint in &stints[stints.partition_point(|stint| stint.to <= hull.start)..] {
            if stint.from >= hull.end || self.steps == 0 {
                break;
            }
            self.steps -= 1;
            let spot = match usize::from(stint.storage).checked_sub(REGISTERS) {
                None => Some(Spot::Register(PReg(stint.storage), plus)),
                Some(number) => {
                    let address = FrameAddress { slot: Some(self.trace.followed[number]), displacement: 0, align: 1 };
                    self.stacked(address).map(|it| Spot::Contents(it, plus))
                }
            };
            let within = stint.from.max(hull.start)..stint.to.min(hull.end);
            if let Some(spot) = spot {
                self.add(binding, within.clone(), spot, is_indirect);
            }
        }
    }

    fn add(&mut self, binding: &Binding, within: Range<Point>, spot: Spot, is_indirect: bool) {
        let mut ranges = std::mem::take(&mut self.ranges);
        let places = self.ranks[binding.first].0..=self.ranks[binding.last].1;
        self.by_place.select(within, places, &mut self.steps, &mut ranges);
        if is_indirect {
            ranges = self.current(&ranges);
        }
        self.steps = self.steps.saturating_sub(STEPS_PER_SPAN * ranges.len());
        self.spans.extend(ranges.drain(..).map(|range| (range, spot)));
        self.ranges = ranges;
    }
}
