//! What is known about each function without looking at its body.

use crate::globals::{Globals, Touch};
use crate::limits::memory::SUMMARY_REGIONS;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_ir::{Attributes, ConventionId, Function, Symbol, SymbolData, Symbols, Usage, Value};
use weft_range::{CallRanges, Range};

/// Memory that a function reaches, in its caller's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// The variables in the function's [`Summaries::globals`].
    Globals,
    /// The bytes reached through an argument; without them, any in its object.
    Argument(u32, Option<Bytes>),
}

impl Region {
    fn whole_object(self) -> Region {
        match self {
            Region::Globals => self,
            Region::Argument(index, _) => Region::Argument(index, None),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bytes {
    pub offset: i64,
    pub size: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Regions {
    Only(SmallVec<[Region; 1]>),
    /// All memory that has escaped, and all that the arguments point into.
    Anything,
}

impl Regions {
    pub fn none() -> Regions {
        Regions::Only(SmallVec::new())
    }

    /// The objects that the arguments in a mask point into.
    fn through(arguments: u32) -> Regions {
        let chosen = (0..u32::BITS).filter(|index| arguments >> index & 1 != 0);
        Regions::Only(chosen.map(|index| Region::Argument(index, None)).collect())
    }

    pub fn add(&mut self, region: Region) {
        match self {
            Regions::Only(regions) if regions.contains(&region) => {}
            Regions::Only(regions) if regions.len() < SUMMARY_REGIONS => regions.push(region),
            _ => *self = Regions::Anything,
        }
    }

    /// Grows until it covers `other` too.
    fn cover(&mut self, other: &Regions, detail: Detail) {
        let Regions::Only(others) = other else {
            *self = Regions::Anything;
            return;
        };

        for &region in others {
            let Regions::Only(own) = self else { return };
            let whole = region.whole_object();
            if own.contains(&region) || own.contains(&whole) {
                continue;
            }
            if detail == Detail::Bytes {
                self.add(region);
            } else {
                own.retain(|known| known.whole_object() != whole);
                self.add(whole);
            }
        }
    }
}

/// How exactly a region is recorded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Bytes,
    Objects,
}

#[derive(Clone, Debug)]
pub struct Summary {
    /// Those that were declared, and those inferred from a body that cannot be replaced.
    pub attributes: Attributes,
    /// That of the body which it was inferred from. A call under another numbers the arguments differently.
    pub convention: Option<ConventionId>,
    pub reads: Regions,
    pub writes: Regions,
    /// Bit `i` is set if nothing derived from argument `i` outlives the call.
    pub borrowed_arguments: u32,
    /// It comes back to its caller: it neither exits, nor jumps away, nor runs forever.
    pub returns: bool,
    pub ranges: Boundary,
}

/// The ranges of a function's result and of some of its parameters, by their numbers.
#[derive(Clone, Debug, Default)]
pub struct Boundary {
    pub result: Option<Box<Range>>,
    pub parameters: Vec<(usize, Range)>,
}

impl Summary {
    fn declared(data: &SymbolData) -> Summary {
        let returns = data.has(Attributes::PURE | Attributes::CONST);
        let mut summary = Summary {
            attributes: data.attributes,
            convention: None,
            reads: if data.has(Attributes::CONST) { Regions::none() } else { Regions::Anything },
            writes: if returns { Regions::none() } else { Regions::Anything },
            borrowed_arguments: 0,
            returns,
            ranges: Boundary::default(),
        };
        if let Some(touches) = data.touches {
            summary.reads = Regions::through(touches.read);
            summary.writes = Regions::through(touches.written);
            summary.borrowed_arguments = touches.borrowed;
            summary.returns = true;
        }
        summary
    }

    /// Whether it comes from the body, and not from the declaration alone.
    pub fn is_inferred(&self) -> bool {
        self.convention.is_some()
    }

    pub fn borrows(&self, argument: usize) -> bool {
        self.borrowed_arguments.unbounded_shr(argument as u32) & 1 != 0
    }
}

/// The memory that the summaries take, and that of their sets of globals.
pub struct SummaryFootprint {
    pub summaries: Usage,
    pub sets: Usage,
    pub set_count: usize,
}

pub struct Summaries {
    all: Vec<Summary>,
    /// Most functions touch no global, or may touch any, and have no entry.
    globals: FxHashMap<Symbol, Globals>,
}

impl Summaries {
    pub fn declared(symbols: &Symbols) -> Summaries {
        Summaries {
            all: symbols.iter().map(|(_, data)| Summary::declared(data)).collect(),
            globals: FxHashMap::default(),
        }
    }

    /// For the symbol that is added to the module next.
    pub fn declare(&mut self, data: &SymbolData) {
        self.all.push(Summary::declared(data));
    }

    pub fn set(&mut self, function: Symbol, summary: Summary, globals: Globals) {
        *self.of_mut(function) = summary;
        if !globals.is_empty() {
            self.globals.insert(function, globals);
        }
    }

    pub fn take_globals(&mut self, function: Symbol) -> Globals {
        self.globals.remove(&function).unwrap_or_default()
    }

    /// Lets a function's summary allow all that `found` touches and keeps. Returns whether that changed it.
    pub fn weaken(&mut self, function: Symbol, found: &Summary, found_globals: &Globals, detail: Detail) -> bool {
        let old_globals = self.take_globals(function);
        let old = self.of(function);
        let mut globals = old_globals.clone();
        let mut new = old.clone();

        new.borrowed_arguments &= found.borrowed_arguments;
        new.reads.cover(&found.reads, detail);
        new.writes.cover(&found.writes, detail);
        for (touch, regions) in [(Touch::Load, &mut new.reads), (Touch::Store, &mut new.writes)] {
            if *regions == Regions::Anything || globals.include(found_globals, touch).is_err() {
                *regions = Regions::Anything;
                globals.remove_all(touch);
            }
        }

        let is_weaker = new.reads != old.reads
            || new.writes != old.writes
            || new.borrowed_arguments != old.borrowed_arguments
            || globals != old_globals;
        self.set(function, new, globals);
        is_weaker
    }

    /// Of a call's callee, whose summary has [`Region::Globals`].
    pub fn globals(&self, func: &Function, call: Value) -> &Globals {
        func.callee(call).and_then(|callee| self.globals.get(&callee)).expect("a summary's globals are in the table")
    }

    pub fn footprint(&self) -> SummaryFootprint {
        let mut summaries = Usage::default();
        summaries.count_vec(&self.all);
        for Summary { reads, writes, ranges, .. } in &self.all {
            for regions in [reads, writes] {
                if let Regions::Only(list) = regions
                    && list.spilled()
                {
                    summaries.count::<Region>(list.len(), list.capacity());
                }
            }
            summaries.count_vec(&ranges.parameters);
            if ranges.result.is_some() {
                summaries.count::<Range>(1, 1);
            }
        }

        let mut sets = Usage::default();
        sets.count::<(Symbol, Globals)>(self.globals.len(), self.globals.capacity());
        for set in self.globals.values() {
            set.measure(&mut sets);
        }
        SummaryFootprint { summaries, sets, set_count: self.globals.len() }
    }

    pub fn of(&self, symbol: Symbol) -> &Summary {
        &self.all[symbol.as_u32() as usize]
    }

    pub fn of_mut(&mut self, symbol: Symbol) -> &mut Summary {
        &mut self.all[symbol.as_u32() as usize]
    }

    /// None for an indirect call, a call under another convention than the callee's, and a symbol that the back end
    /// added.
    #[inline]
    pub fn of_callee(&self, func: &Function, call: Value) -> Option<&Summary> {
        self.of_direct_call(func, call, func.callee(call)?)
    }

    /// The same, for one who has the callee at hand.
    #[inline]
    pub fn of_direct_call(&self, func: &Function, call: Value, callee: Symbol) -> Option<&Summary> {
        let summary = self.all.get(callee.as_u32() as usize)?;
        match summary.convention {
            Some(own) if own != func.call_signature(call).convention => None,
            _ => Some(summary),
        }
    }

    /// Whether the call is direct, and its callee has one of these attributes.
    pub fn call_has(&self, func: &Function, call: Value, attributes: Attributes) -> bool {
        self.of_callee(func, call).is_some_and(|summary| summary.attributes.intersects(attributes))
    }
}

impl CallRanges for Summaries {
    fn result(&self, function: Symbol) -> Option<&Range> {
        self.all.get(function.as_u32() as usize)?.ranges.result.as_deref()
    }

    fn parameter(&self, function: Symbol, index: usize) -> Option<&Range> {
        let (_, range) = self.of(function).ranges.parameters.iter().find(|&&(known, _)| known == index)?;
        Some(range)
    }
}
