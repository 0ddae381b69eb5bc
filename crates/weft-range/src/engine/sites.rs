//! Builds the [`Index`] in one walk over the dominator tree. No range is computed here.
//!
//! A site is opened where it begins, and closed when the walk leaves the part of the tree that it governs.

use super::guarantees::{Guarantee, guarantees};
use super::index::{BlockPlace, Cause, Entry, Index, Segment, Site};
use crate::infer::relates_values;
use crate::limits;
use crate::transfer::Operation;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::OnceCell;
use std::rc::Rc;
use weft_ir::{Block, Dominators, Edge, Function, Op, Symbols, Value};

/// The end of a site that has not been closed.
const OPEN: u32 = u32::MAX;

/// The index of one function, built for the first engine that needs it.
#[derive(Default)]
pub struct IndexCache(OnceCell<Rc<Index>>);

impl IndexCache {
    pub(crate) fn is_built(&self) -> bool {
        self.0.get().is_some()
    }

    pub(crate) fn get_or_build(&self, func: &Function, symbols: &Symbols, dominators: &Dominators) -> Rc<Index> {
        self.0.get_or_init(|| Rc::new(Builder::new(func, symbols, dominators).build())).clone()
    }
}

/// A dominator of the block that the walk has reached.
#[derive(Clone, Copy)]
struct Ancestor {
    block: Block,
    /// The innermost site at its end.
    site: u32,
}

struct Builder<'a> {
    func: &'a Function,
    symbols: &'a Symbols,
    dominators: &'a Dominators,
    index: Index,
    /// The innermost open site.
    innermost: u32,
    /// By depth in the dominator tree.
    ancestors: Vec<Ancestor>,
    /// By value: a site after which it is known not to be zero.
    non_zero_sites: Vec<u32>,
    /// By block: the site of one of its outgoing edges. The others have the same values.
    edge_sites: Vec<u32>,
    /// The values that need segments.
    crowded: Vec<Value>,
}

impl<'a> Builder<'a> {
    fn new(func: &'a Function, symbols: &'a Symbols, dominators: &'a Dominators) -> Self {
        let values = func.value_count();
        let blocks = func.block_count();
        let mut index = Index {
            positions: vec![0; values],
            blocks: vec![BlockPlace::default(); blocks],
            edges: vec![0; func.edge_count()],
            governors: Vec::with_capacity(values + blocks),
            sites: Vec::with_capacity(2 * blocks + 2),
            entries: Vec::with_capacity(4 * blocks + 2),
            last_entries: vec![0; values],
            segments: FxHashMap::default(),
            cycle_records: 0,
        };
        index.governors.push(0);
        index.sites.push(Site {
            cause: Cause::Nothing,
            start: 0,
            end: OPEN,
            outer: 0,
            first_entry: 0,
            entry_count: 0,
            is_relational: false,
        });
        index.entries.push(Entry { value: Value::new(0), site: 0, outer: 0, previous: 0, count: 0, related: 0 });

        Builder {
            func,
            symbols,
            dominators,
            index,
            innermost: 0,
            ancestors: Vec::new(),
            non_zero_sites: vec![0; values],
            edge_sites: vec![0; blocks],
            crowded: Vec::new(),
        }
    }

    fn build(mut self) -> Index {
        let func = self.func;
        for &block in self.dominators.preorder() {
            self.enter(block);
            for instruction in func.instructions(block) {
                self.index.positions[instruction.index()] = self.add_point();
                guarantees(func, self.symbols, instruction, |operand, guarantee| {
                    self.open_guarantee(instruction, operand, guarantee)
                });
            }
            self.leave(block);
        }

        for value in self.crowded {
            let segments = segments_of(&self.index, value);
            self.index.segments.insert(value, segments);
        }
        self.index
    }

    #[inline]
    fn next_point(&self) -> u32 {
        self.index.governors.len() as u32
    }

    #[inline]
    fn add_point(&mut self) -> u32 {
        let point = self.next_point();
        self.index.governors.push(self.innermost);
        point
    }

    fn enter(&mut self, block: Block) {
        let func = self.func;
        self.ancestors.truncate(self.dominators.depth(block) as usize);
        self.close_inside(self.ancestors.last().map_or(0, |parent| parent.site));

        let mut cycle = 0;
        if let &[edge] = func.incoming(block)
            && !self.ancestors.is_empty()
        {
            self.index.edges[edge.index()] = self.next_point();
            self.open_edge(edge);
        } else if self.enter_join(block) {
            cycle = self.index.cycle_records + 1;
            self.index.cycle_records += 1 + func.parameters(block).len() as u32;
        }

        let start = self.add_point();
        self.index.blocks[block.index()] = BlockPlace { start, cycle };
        for parameter in func.parameters(block) {
            self.index.positions[parameter.index()] = start;
        }
    }

    /// Opens the site of a block that may have several ways in. Returns whether one of them closes a cycle.
    fn enter_join(&mut self, block: Block) -> bool {
        let func = self.func;
        let dominators = self.dominators;
        let mut entering: SmallVec<[Edge; limits::MERGED_EDGES]> = SmallVec::new();
        let mut is_cyclic = false;
        let mut is_irreducible = false;
        for &edge in func.incoming(block) {
            let source = func.source(edge);
            if !dominators.is_reachable(source) {
                continue;
            }
            if dominators.preorder_index(source) < dominators.preorder_index(block) {
                entering.push(edge);
            } else {
                is_cyclic = true;
                is_irreducible |= !dominators.dominates(block, source);
            }
        }

        match entering[..] {
            _ if is_irreducible => {}
            [edge] => self.open_edge(edge),
            [_, _, ..] if entering.len() <= limits::MERGED_EDGES => self.open_join(block, &entering),
            _ => {}
        }
        is_cyclic
    }

    /// An edge that shares its target with others gets a point of its own.
    fn leave(&mut self, block: Block) {
        let func = self.func;
        let site = self.innermost;
        self.ancestors.push(Ancestor { block, site });
        for &edge in func.outgoing(block) {
            if func.incoming(func.target(edge)).len() > 1 {
                self.open_edge(edge);
                self.index.edges[edge.index()] = self.add_point();
                self.close_inside(site);
            }
        }
    }

    fn open_edge(&mut self, edge: Edge) {
        let func = self.func;
        let source = func.source(edge);
        let end = func.end_of(source);
        if !matches!(func.op(end), Op::Branch | Op::Switch) {
            return;
        }

        let sibling = self.edge_sites[source.index()];
        if sibling == 0 {
            let mut slice = Slice::new();
            fill_slice(&mut slice, func, func.operand(end, 0), limits::VALUES_PER_SITE);
            let is_relational = slice.iter().any(|&value| relates_values(func, value));
            self.open(Cause::Edge(edge), is_relational);
            self.add_entries(&slice);
            self.edge_sites[source.index()] = self.innermost;
        } else {
            let Site { first_entry, entry_count, is_relational, .. } = *self.index.site(sibling);
            self.open(Cause::Edge(edge), is_relational);
            for entry in first_entry..first_entry + u32::from(entry_count) {
                self.add_entry(self.index.entry(entry).value);
            }
        }
    }

    #[inline]
    fn open_guarantee(&mut self, instruction: Value, operand: Value, guarantee: Guarantee) {
        let earlier = self.non_zero_sites[operand.index()];
        let is_known = guarantee == Guarantee::NonZero && earlier != 0 && self.index.site(earlier).end == OPEN;
        if !is_known && !self.func.is_constant(operand) {
            self.open_new_guarantee(instruction, operand, guarantee);
        }
    }

    fn open_new_guarantee(&mut self, instruction: Value, operand: Value, guarantee: Guarantee) {
        self.open(Cause::After(instruction), false);
        if guarantee == Guarantee::NonZero {
            self.non_zero_sites[operand.index()] = self.innermost;
        }

        // That an element's address is not null says nothing of its base or its index.
        let op = self.func.op(operand);
        if op == Op::PtrAdd || !Operation::is_transparent(op) {
            self.add_entry(operand);
        } else {
            let mut slice = Slice::new();
            fill_slice(&mut slice, self.func, operand, limits::VALUES_PER_GUARANTEE);
            self.add_entries(&slice);
        }
    }

    /// Gives a join an entry for each value that is narrowed on every way from its immediate dominator, the fork.
    fn open_join(&mut self, join: Block, entering: &[Edge]) {
        let Some(&Ancestor { block: fork, .. }) = self.ancestors.last() else { return };
        let index = &self.index;
        let fork_end = index.position(self.func.end_of(fork));

        // Such a value is narrowed on the first way too.
        let first_arm = index.sites_at(index.on(entering[0])).take_while(|(_, site)| site.start > fork_end);
        let candidates = first_arm.flat_map(|(site, _)| index.entries_of(site)).take(limits::MERGE_SEARCH);
        let mut shared = Slice::new();
        for &Entry { value, .. } in candidates {
            if index.position(value) <= fork_end
                && shared.len() < limits::VALUES_PER_SITE
                && !shared.contains(&value)
                && self.is_narrowed_on_all(value, fork, entering)
            {
                shared.push(value);
            }
        }

        if !shared.is_empty() {
            self.open(Cause::Join(join), false);
            self.add_entries(&shared);
        }
    }

    fn is_narrowed_on_all(&self, value: Value, fork: Block, entering: &[Edge]) -> bool {
        let func = self.func;
        let index = &self.index;
        let fork_end = index.position(func.end_of(fork));
        // The edges of the fork's own branch, if they all come here, together say nothing.
        let fork_informs = func.outgoing(fork).len() > entering.len();

        // One bit for each edge.
        let mut covered = 0u32;
        let mut is_informative = false;
        let mut entry = index.last_entries[value.index()];
        for _ in 0..limits::MERGE_SEARCH {
            let site = index.site_of(entry);
            if site.start <= fork_end {
                break;
            }
            for (bit, &edge) in entering.iter().enumerate() {
                if (site.start..site.end).contains(&index.on(edge)) {
                    covered |= 1 << bit;
                    is_informative |= fork_informs || !matches!(site.cause, Cause::Edge(it) if func.source(it) == fork);
                }
            }
            entry = index.entry(entry).previous;
        }
        is_informative && covered.count_ones() as usize == entering.len()
    }

    /// Opens a site, as yet without entries.
    #[inline]
    fn open(&mut self, cause: Cause, is_relational: bool) {
        let site = Site {
            cause,
            start: self.next_point(),
            end: OPEN,
            outer: self.innermost,
            first_entry: self.index.entries.len() as u32,
            entry_count: 0,
            is_relational,
        };
        self.innermost = self.index.sites.len() as u32;
        self.index.sites.push(site);
    }

    fn add_entries(&mut self, values: &[Value]) {
        for &value in values {
            self.add_entry(value);
        }
    }

    /// Adds to the site that was opened last.
    #[inline(always)]
    fn add_entry(&mut self, value: Value) {
        let index = &mut self.index;
        let number = index.entries.len() as u32;
        let previous = std::mem::replace(&mut index.last_entries[value.index()], number);
        let entries = index.entries.as_slice();
        let sites = index.sites.as_mut_slice();
        let count = entries[previous as usize].count + 1;

        // The closed entries that are passed here are never passed again, since the new one leads around them.
        let mut outer = previous;
        while sites[entries[outer as usize].site as usize].end != OPEN {
            outer = entries[outer as usize].outer;
        }

        let site = &mut sites[self.innermost as usize];
        site.entry_count += 1;
        let related = if site.is_relational { number } else { entries[outer as usize].related };
        index.entries.push(Entry { value, site: self.innermost, outer, previous, count, related });
        if count == limits::LISTED_ENTRIES + 1 {
            self.crowded.push(value);
        }
    }

    /// Closes the open sites that lie inside this one.
    #[inline]
    fn close_inside(&mut self, outer: u32) {
        let end = self.next_point();
        while self.innermost != outer {
            let site = &mut self.index.sites[self.innermost as usize];
            site.end = end;
            self.innermost = site.outer;
        }
    }
}

type Slice = SmallVec<[Value; limits::VALUES_PER_SITE]>;

/// Lists the value and what feeds it, nearest first: its backward slice.
#[inline]
fn fill_slice(slice: &mut Slice, func: &Function, root: Value, limit: usize) {
    if !func.is_constant(root) {
        slice.push(root);
    }
    let mut next = 0;
    while let Some(&value) = slice.get(next) {
        next += 1;
        if !Operation::is_transparent(func.op(value)) {
            continue;
        }
        for operand in func.operands(value) {
            if !func.is_constant(operand) && slice.len() < limit && !slice.contains(&operand) {
                slice.push(operand);
            }
        }
    }
}

/// Flattens a value's nested entries. The innermost one changes wherever one starts or ends.
fn segments_of(index: &Index, value: Value) -> Vec<Segment> {
    let last = index.last_entries[value.index()];
    let mut entries = vec![0; index.entry(last).count as usize];
    let mut entry = last;
    for slot in entries.iter_mut().rev() {
        *slot = entry;
        entry = index.entry(entry).previous;
    }

    let mut segments = Vec::with_capacity(2 * entries.len());
    let mut innermost = 0;
    for next in entries.into_iter().chain([0]) {
        while innermost != index.entry(next).outer {
            let start = index.site_of(innermost).end;
            innermost = index.entry(innermost).outer;
            segments.push(Segment { start, entry: innermost });
        }
        if next != 0 {
            segments.push(Segment { start: index.site_of(next).start, entry: next });
            innermost = next;
        }
    }
    segments
}
