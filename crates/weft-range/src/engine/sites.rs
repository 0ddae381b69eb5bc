//! Builds the [`Index`] in one walk over the dominator tree. No range is computed here.

use super::index::{BlockPlace, Cause, Entry, Index, Segment, Site};
use crate::infer::relates_values;
use crate::limits;
use crate::transfer::Operation;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_ir::{Block, Dominators, Edge, Function, FunctionFlags, Op, Promises, Symbols, Type, Value};

/// An access this close to null faults, so it shows that its pointer is not null.
const NULL_PAGE: i64 = 4096;

type Slice = SmallVec<[Value; limits::VALUES_PER_SITE]>;

/// What an instruction that has run says of one of its operands.
#[derive(Clone, Copy)]
pub enum Guarantee {
    NonZero,
    BelowWidth,
}

/// Reports each operand that the instruction would have been undefined without a guarantee for.
#[inline]
pub fn guarantees(func: &Function, symbols: &Symbols, instruction: Value, mut report: impl FnMut(Value, Guarantee)) {
    let operand = |index| func.operand(instruction, index);
    let null_faults = !func.flags.contains(FunctionFlags::NULL_IS_VALID);
    let promised = || func.promises(instruction).contains(Promises::IN_RANGE);
    let mut accessed = |mut pointer: Value, offset: i32| {
        if func.op(pointer) == Op::PtrAdd
            && func.as_i64(func.operand(pointer, 1)).is_some_and(|near| (0..NULL_PAGE).contains(&near))
            && func.promises(pointer).contains(Promises::IN_RANGE)
        {
            pointer = func.operand(pointer, 0);
        }
        if null_faults && (0..NULL_PAGE).contains(&offset.into()) {
            report(pointer, Guarantee::NonZero);
        }
    };
    match func.op(instruction) {
        // Volatile accesses are how programs fault on purpose, and reach devices at address zero.
        Op::Load | Op::Store if func.access(instruction).volatile => {}
        Op::Load | Op::Store => accessed(operand(0), func.offset(instruction)),
        Op::AtomicLoad | Op::AtomicStore | Op::AtomicUpdate | Op::CompareExchange => accessed(operand(0), 0),
        op @ (Op::MemCopy | Op::MemMove | Op::MemSet) if func.as_i64(operand(2)).is_some_and(|length| length > 0) => {
            (0..if op == Op::MemSet { 1 } else { 2 }).for_each(|index| accessed(operand(index), 0));
        }
        Op::Call => {
            let required =
                func.callee(instruction).map_or(1, |callee| u64::from(symbols[callee].non_null_arguments) << 1);
            if required != 0 {
                let listed = func.operands(instruction).take(33).enumerate();
                let pointers = listed.filter(|&(index, it)| required >> index & 1 != 0 && func.ty(it) == Type::PTR);
                pointers.for_each(|(_, pointer)| accessed(pointer, 0));
            }
        }
        Op::SDiv | Op::UDiv | Op::SRem | Op::URem => report(operand(1), Guarantee::NonZero),
        Op::Shl | Op::LShr | Op::AShr if promised() => report(operand(1), Guarantee::BelowWidth),
        Op::Clz | Op::Ctz if promised() => report(operand(0), Guarantee::NonZero),
        _ => {}
    }
}

#[derive(Clone, Copy, Default)]
struct Progress {
    /// The value's innermost entry at the point that the walk has reached.
    innermost: u32,
    /// Its newest entry, whether or not that is still open.
    newest: u32,
    /// A site after which it is known not to be zero.
    non_zero_since: u32,
}

struct Builder<'a> {
    func: &'a Function,
    dominators: &'a Dominators,
    index: Index,
    progress: Vec<Progress>,
    /// By entry: the same value's entry before it.
    earlier: Vec<u32>,
    /// By site: the block whose subtree it governs while it is open; none for one that governs only an edge.
    homes: Vec<Option<Block>>,
    is_open: Vec<bool>,
    innermost: u32,
    segments: Vec<(Value, Segment)>,
}

pub fn build(func: &Function, symbols: &Symbols, dominators: &Dominators) -> Index {
    let (values, blocks) = (func.value_count(), func.block_count());
    let mut index = Index {
        positions: vec![0; values],
        blocks: vec![BlockPlace::default(); blocks],
        edges: vec![0; func.edge_count()],
        governors: Vec::with_capacity(values + blocks),
        sites: Vec::with_capacity(2 * blocks),
        entries: Vec::with_capacity(4 * blocks),
        first_segments: vec![0; values + 1],
        segments: Vec::new(),
        cycle_records: 0,
    };
    index.governors.push(0);
    index.sites.push(Site { cause: Cause::Nothing, start: 0, outer: 0, first_entry: 0 });
    index.entries.push(Entry { value: Value::new(0), site: 0, outer: 0, related: 0 });
    let (progress, segments) = (vec![Progress::default(); values], Vec::with_capacity(8 * blocks));
    let (earlier, homes, is_open) = (vec![0], vec![None], vec![false]);
    let mut builder = Builder { func, dominators, index, progress, earlier, homes, is_open, innermost: 0, segments };
    for &block in dominators.preorder() {
        builder.enter(block);
        for instruction in func.instructions(block) {
            builder.index.positions[instruction.index()] = builder.next_point();
            guarantees(func, symbols, instruction, |operand, guarantee| {
                builder.vouch(block, instruction, operand, guarantee)
            });
        }
        builder.leave(block);
    }
    builder.finish()
}

impl Builder<'_> {
    fn position(&self) -> u32 {
        self.index.governors.len() as u32
    }

    #[inline]
    fn next_point(&mut self) -> u32 {
        self.index.governors.push(self.innermost);
        self.position() - 1
    }

    fn enter(&mut self, block: Block) {
        let (func, dominators) = (self.func, self.dominators);
        while self.homes[self.innermost as usize].is_some_and(|home| !dominators.dominates(home, block)) {
            self.close();
        }
        let (mut entering, mut cyclic, mut irreducible) =
            (SmallVec::<[Edge; limits::MERGED_EDGES]>::new(), false, false);
        for &edge in func.incoming(block).iter().filter(|&&edge| dominators.is_reachable(func.source(edge))) {
            if dominators.preorder_index(func.source(edge)) < dominators.preorder_index(block) {
                entering.push(edge);
            } else {
                cyclic = true;
                irreducible |= !dominators.dominates(block, func.source(edge));
            }
        }
        match entering[..] {
            _ if irreducible => {}
            [edge] => self.open_edge(edge, Some(block)),
            [_, _, ..] if entering.len() <= limits::MERGED_EDGES => self.open_join(block, &entering),
            _ => {}
        }
        let start = self.next_point();
        self.index.blocks[block.index()] =
            BlockPlace { start, cycle: if cyclic { self.index.cycle_records + 1 } else { 0 } };
        if cyclic {
            self.index.cycle_records += 1 + func.parameters(block).len() as u32;
        }
        func.parameters(block).iter().for_each(|parameter| self.index.positions[parameter.index()] = start);
        if let &[edge] = func.incoming(block) {
            self.index.edges[edge.index()] = start;
        }
    }

    /// An edge that shares its target with others gets a point of its own.
    fn leave(&mut self, block: Block) {
        let func = self.func;
        for &edge in func.outgoing(block).iter().filter(|&&edge| func.incoming(func.target(edge)).len() > 1) {
            let outer = self.innermost;
            self.open_edge(edge, None);
            self.index.edges[edge.index()] = self.next_point();
            if self.innermost != outer {
                self.close();
            }
        }
    }

    fn open_edge(&mut self, edge: Edge, home: Option<Block>) {
        let end = self.func.end_of(self.func.source(edge));
        if matches!(self.func.op(end), Op::Branch | Op::Switch) {
            let slice = self.slice(self.func.operand(end, 0), limits::VALUES_PER_SITE);
            let relational = slice.iter().any(|&value| relates_values(self.func, value));
            self.open(Cause::Edge(edge), home, &slice, relational);
        }
    }

    #[inline]
    fn vouch(&mut self, block: Block, instruction: Value, operand: Value, guarantee: Guarantee) {
        let (func, non_zero) = (self.func, matches!(guarantee, Guarantee::NonZero));
        if func.is_constant(operand) || non_zero && self.is_open[self.progress[operand.index()].non_zero_since as usize]
        {
            return;
        }
        // That an element's address is not null says nothing of its base or its index.
        let slice = self.slice(operand, if func.op(operand) == Op::PtrAdd { 1 } else { limits::VALUES_PER_SITE / 4 });
        self.open(Cause::After(instruction), Some(block), &slice, false);
        if non_zero {
            self.progress[operand.index()].non_zero_since = self.innermost;
        }
    }

    /// The value and what feeds it, nearest first.
    fn slice(&self, root: Value, limit: usize) -> Slice {
        let (func, mut slice, mut next) = (self.func, Slice::new(), 0);
        if !func.is_constant(root) {
            slice.push(root);
        }
        while let Some(&value) = slice.get(next) {
            if Operation::is_transparent(func.op(value)) {
                for operand in func.operands(value) {
                    if slice.len() < limit && !func.is_constant(operand) && !slice.contains(&operand) {
                        slice.push(operand);
                    }
                }
            }
            next += 1;
        }
        slice
    }

    /// Gives a join an entry for each value that learns something on every way from its dominator.
    fn open_join(&mut self, block: Block, entering: &[Edge]) {
        let Some(parent) = self.dominators.parent(block) else { return };
        let (index, fork) = (&self.index, self.index.position(self.func.end_of(parent)));
        let mut shared = Slice::new();
        let sites = index.sites_at(index.on(entering[0])).take_while(|(_, site)| site.start > fork);
        let entries = sites.flat_map(|(site, _)| index.entries_of(site));
        for value in entries.take(limits::MERGE_SEARCH).map(|entry| entry.value) {
            let wanted =
                index.position(value) <= fork && shared.len() < limits::VALUES_PER_SITE && !shared.contains(&value);
            if wanted && self.learns_on_all(value, parent, entering) {
                shared.push(value);
            }
        }
        if !shared.is_empty() {
            self.open(Cause::Join(block), Some(block), &shared, false);
        }
    }

    /// The two edges of the dominator's own branch do not count alone, as together they say nothing.
    fn learns_on_all(&self, value: Value, parent: Block, entering: &[Edge]) -> bool {
        let (func, index) = (self.func, &self.index);
        let (fork, mut covered, mut informative) = (func.end_of(parent), 0u32, false);
        let entries =
            std::iter::successors(Some(self.progress[value.index()].newest), |&it| Some(self.earlier[it as usize]));
        for entry in entries.take(limits::MERGE_SEARCH) {
            let number = index.entry(entry).site;
            let (site, home) = (index.site(number), self.homes[number as usize]);
            if site.start <= index.position(fork) {
                break;
            }
            let governs = |edge: Edge| match home {
                Some(home) => self.dominators.dominates(home, func.source(edge)),
                None => site.start == index.on(edge),
            };
            let governed = entering.iter().fold(0, |bits, &edge| bits << 1 | u32::from(governs(edge)));
            let is_fork = matches!(site.cause, Cause::Edge(edge) if func.source(edge) == parent);
            informative |= governed != 0 && (!is_fork || func.outgoing(parent).len() > entering.len());
            covered |= governed;
        }
        informative && covered.count_ones() as usize == entering.len()
    }

    fn open(&mut self, cause: Cause, home: Option<Block>, values: &[Value], relational: bool) {
        let (site, start, first_entry) =
            (self.index.sites.len() as u32, self.position(), self.index.entries.len() as u32);
        self.index.sites.push(Site { cause, start, outer: self.innermost, first_entry });
        self.homes.push(home);
        self.is_open.push(true);
        self.innermost = site;
        for (&value, entry) in values.iter().zip(first_entry..) {
            let progress = &mut self.progress[value.index()];
            let related = if relational { entry } else { self.index.entry(progress.innermost).related };
            self.index.entries.push(Entry { value, site, outer: progress.innermost, related });
            self.earlier.push(progress.newest);
            (progress.innermost, progress.newest) = (entry, entry);
            self.segments.push((value, Segment { start, entry }));
        }
    }

    fn close(&mut self) {
        let (number, start) = (self.innermost, self.position());
        for entry in self.index.entries_of(number) {
            self.progress[entry.value.index()].innermost = entry.outer;
            self.segments.push((entry.value, Segment { start, entry: entry.outer }));
        }
        self.is_open[number as usize] = false;
        self.innermost = self.index.site(number).outer;
    }

    /// Sorts the segments by value, keeping their order.
    fn finish(self) -> Index {
        let Builder { mut index, segments, .. } = self;
        segments.iter().for_each(|(value, _)| index.first_segments[value.index()] += 1);
        let mut total = 0;
        for end in &mut index.first_segments {
            total += *end;
            *end = total;
        }
        index.segments = vec![Segment::default(); segments.len()];
        for &(value, segment) in segments.iter().rev() {
            index.first_segments[value.index()] -= 1;
            index.segments[index.first_segments[value.index()] as usize] = segment;
        }
        index
    }
}
