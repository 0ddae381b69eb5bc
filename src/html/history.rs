//! Who is who from pass to pass: lasting numbers for values, blocks and slots, and what became of each value.
//!
//! The IR's numbers last until it is compacted, which keeps the order, so a walk of both versions carries ours over.
//! A replaced value leaves a forwarding address. A copy is known by having its original's operation and location.

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use weft_base::Loc;
use weft_ir::source::Declarations;
use weft_ir::{Block, Edge, Function, Op, Slot, Type, Value, reverse_postorder};

/// The passes that duplicate code, and what the paths that they make are called.
const COPIERS: &[(&str, Option<&str>)] = &[
    ("thread", Some("threaded")),
    ("peel", Some("peeled")),
    ("thread-early", Some("threaded")),
    ("thread-loops", Some("threaded")),
    ("thread-regions", Some("threaded")),
    ("split", Some("split")),
    ("isolate", Some("isolated")),
    ("rotate", None),
    ("unroll", None),
    ("unroll-arrays", None),
    ("last-unroll", None),
    ("unswitch", None),
    ("screen", None),
    ("partial-unroll", None),
];

#[derive(Default)]
pub struct Life {
    pub location: Loc,
    /// The first column that has it.
    born: usize,
    /// The first column that lacks it.
    ended: Option<usize>,
    original: Option<u32>,
    successor: Option<u32>,
    /// What it was found to be, if that is a constant.
    constant: Option<String>,
    variable: Option<Box<str>>,
    /// The kind of path that it was copied for.
    mark: Option<&'static str>,
}

impl Life {
    pub fn to_json(&self, place: Option<u32>) -> Json {
        json!([place, self.born, self.ended, self.original, self.successor, self.constant, self.variable])
    }
}

/// Keyed by the IR's present numbers.
#[derive(Default)]
struct Tables {
    values: FxHashMap<Value, u32>,
    blocks: FxHashMap<Block, u32>,
    slots: FxHashMap<Slot, u32>,
    marked_edges: FxHashMap<Edge, &'static str>,
}

#[derive(Default)]
pub struct History {
    pub lives: Vec<Life>,
    pub slot_names: Vec<String>,
    namesakes: FxHashMap<Box<str>, u32>,
    block_count: u32,
    marked_blocks: FxHashMap<u32, &'static str>,
    now: Tables,
    previous: Option<Function>,
}

fn values_in_order(func: &Function) -> impl Iterator<Item = Value> {
    let own = |block| func.parameters(block).iter().copied().chain(func.instructions(block));
    reverse_postorder(func).into_iter().flat_map(own)
}

fn edges_in_order(func: &Function) -> impl Iterator<Item = Edge> {
    reverse_postorder(func).into_iter().flat_map(|block| func.outgoing(block).iter().copied())
}

/// With repeats, in an order that compacting keeps.
pub fn slots_in_order(func: &Function) -> impl Iterator<Item = Slot> {
    let instructions = values_in_order(func).filter(|&value| func.op(value) != Op::Param);
    let uses =
        instructions.flat_map(|it| func.operands(it)).chain(edges_in_order(func).flat_map(|it| func.arguments(it)));
    uses.filter_map(|value| Some(func.as_slot_address(value)?.0))
}

fn carry<K: std::hash::Hash + Eq, V: Copy>(
    table: &FxHashMap<K, V>,
    old: impl IntoIterator<Item = K>,
    new: impl IntoIterator<Item = K>,
) -> FxHashMap<K, V> {
    old.into_iter().zip(new).filter_map(|(old, new)| Some((new, *table.get(&old)?))).collect()
}

impl History {
    pub fn value(&self, value: Value) -> u32 {
        self.now.values[&value]
    }

    pub fn block(&self, block: Block) -> u32 {
        self.now.blocks[&block]
    }

    pub fn slot(&self, slot: Slot) -> u32 {
        self.now.slots[&slot]
    }

    pub fn block_mark(&self, func: &Function, block: Block) -> Option<&'static str> {
        let mut work = func.instructions(block).filter(|&value| func.op(value) != Op::Jump);
        let copied_for = work.find_map(|value| self.lives[self.value(value) as usize].mark);
        copied_for.or(self.marked_blocks.get(&self.block(block)).copied())
    }

    pub fn edge_mark(&self, edge: Edge) -> Option<&'static str> {
        self.now.marked_edges.get(&edge).copied()
    }

    /// The function has been compacted, and is otherwise as it was.
    pub fn renumber(&mut self, func: &Function) {
        let Some(old) = self.previous.replace(func.clone()) else { return };
        self.now = Tables {
            values: carry(&self.now.values, values_in_order(&old), values_in_order(func)),
            blocks: carry(&self.now.blocks, reverse_postorder(&old), reverse_postorder(func)),
            slots: carry(&self.now.slots, slots_in_order(&old), slots_in_order(func)),
            marked_edges: carry(&self.now.marked_edges, edges_in_order(&old), edges_in_order(func)),
        };
    }

    /// Takes in what a pass has done, which is to be shown in this column.
    pub fn advance(&mut self, pass: &str, func: &Function, declarations: &Declarations, column: usize) {
        let old = self.previous.replace(func.clone());
        let copier = COPIERS.iter().find(|row| row.0 == pass).zip(old.as_ref());
        let key = |func: &Function, value| (func.op(value), func.ty(value), func.location(value));
        let mut originals: FxHashMap<(Op, Type, Loc), u32> = FxHashMap::default();
        if let Some((_, old)) = copier {
            let placed = values_in_order(old).filter(|&value| old.location(value) != Loc::NONE);
            for value in placed {
                originals.entry(key(old, value)).or_insert(self.value(value));
            }
        }
        let mark = copier.and_then(|(row, _)| row.1);

        let mut present = FxHashMap::default();
        for value in values_in_order(func) {
            let number = self.now.values.get(&value).copied().unwrap_or_else(|| {
                let location = func.in_source(func.location(value));
                let original = originals.get(&key(func, value));
                let variable = original.and_then(|&it| self.lives[it as usize].variable.clone());
                let original = original.copied();
                let mark = mark.filter(|_| original.is_some());
                self.lives.push(Life { location, born: column, original, variable, mark, ..Life::default() });
                self.lives.len() as u32 - 1
            });
            present.insert(value, number);
        }
        let former = std::mem::replace(&mut self.now.values, present);
        for value in old.iter().flat_map(values_in_order) {
            if !self.now.values.contains_key(&value) {
                self.end(former[&value], func, func.resolve(value), column);
            }
        }
        if let Some(old) = &old {
            self.mark_paths(old, func, mark);
        }
        self.number_blocks_and_slots(func, declarations);
        self.name_values(func, declarations);
    }

    /// A path's edges are those that its pass made or moved. Where one has since been closed up, its block is marked.
    fn mark_paths(&mut self, old: &Function, func: &Function, mark: Option<&'static str>) {
        let mut targets: FxHashMap<Edge, Block> = edges_in_order(old).map(|edge| (edge, old.target(edge))).collect();
        for edge in edges_in_order(func) {
            let is_moved = targets.remove(&edge) != Some(func.target(edge));
            self.now.marked_edges.extend(mark.filter(|_| is_moved).map(|mark| (edge, mark)));
        }
        for edge in edges_in_order(old).filter(|edge| targets.contains_key(edge)) {
            let block = old.source(edge);
            if let Some(mark) = mark.or(self.edge_mark(edge)).filter(|_| old.outgoing(block).len() == 1) {
                self.marked_blocks.insert(self.block(block), mark);
            }
        }
    }

    fn end(&mut self, number: u32, func: &Function, successor: Value, column: usize) {
        let life = &mut self.lives[number as usize];
        life.ended = Some(column);
        life.successor = self.now.values.get(&successor).copied();
        life.constant = func.as_bits(successor).and_then(|bits| match func.ty(successor) {
            Type::I1 => Some(bits.to_string()),
            ty if ty.is_int_or_ptr() => Some(ty.signed(bits).to_string()),
            ty => ty.is_float().then(|| format!("{:?}", weft_ir::float_to_f64(ty, bits))),
        });
        if let (Some(successor), Some(variable)) = (life.successor, life.variable.clone()) {
            self.lives[successor as usize].variable.get_or_insert(variable);
        }
    }

    fn number_blocks_and_slots(&mut self, func: &Function, declarations: &Declarations) {
        for block in reverse_postorder(func) {
            self.now.blocks.entry(block).or_insert_with(|| {
                self.block_count += 1;
                self.block_count - 1
            });
        }
        for slot in slots_in_order(func) {
            self.now.slots.entry(slot).or_insert_with(|| {
                let name = variable_name(func, slot, declarations).unwrap_or("tmp");
                let count = self.namesakes.entry(name.into()).and_modify(|count| *count += 1).or_insert(1);
                self.slot_names.push(if *count == 1 { format!("${name}") } else { format!("${name}.{count}") });
                self.slot_names.len() as u32 - 1
            });
        }
    }

    /// What is loaded from the whole of a variable, or stored there, is called after it.
    fn name_values(&mut self, func: &Function, declarations: &Declarations) {
        for access in values_in_order(func) {
            let moved = match func.op(access) {
                Op::Load => access,
                Op::Store => func.operand(access, 1),
                _ => continue,
            };
            if let (Some((slot, _)), Some(&number)) =
                (func.as_slot_address(func.operand(access, 0)), self.now.values.get(&moved))
                && func.slots[slot].size == u64::from(func.ty(moved).bytes().next_power_of_two())
                && let Some(name) = variable_name(func, slot, declarations)
            {
                self.lives[number as usize].variable.get_or_insert_with(|| name.into());
            }
        }
    }
}

fn variable_name<'a>(func: &Function, slot: Slot, declarations: &'a Declarations) -> Option<&'a str> {
    Some(&*declarations.variables[func.variable_in(slot)?].name).filter(|name| !name.is_empty())
}
