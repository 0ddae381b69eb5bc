//! The tables of a function, and the ways to read its values.

use super::instruction::{Instruction, ValueData};
use super::revision::Revision;
use crate::asm::InlineAsm;
use crate::code_options::{CodeOptions, SlotKind};
use crate::entities::{Block, Edge, Slot, Symbol, Value};
use crate::flags::{Access, FunctionFlags, Promises};
use crate::interner::Interner;
use crate::optimization::{Level, Optimization};
use crate::pool::{self, List, Pool};
use crate::profile::Profile;
use crate::sanitizers::{Sanitization, Sanitizers};
use crate::signature::Signature;
use crate::source::{Local, Origins};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap};
use hashbrown::HashTable;
use std::iter::successors;
use std::sync::Arc;
use weft_base::Loc;
use weft_ops::Type;
use weft_ops::{Class, Op};
use weft_target::{Features, Target};

#[derive(Clone)]
pub struct Function {
    pub symbol: Symbol,
    /// That of its module.
    pub target: &'static Target,
    /// The parameters' types are those of the entry block.
    pub signature: Signature,
    pub flags: FunctionFlags,
    /// All the optional instructions that the processor has whenever this function runs.
    pub features: Features,
    pub code_options: CodeOptions,
    pub sanitization: Sanitization,
    pub optimization: Option<Box<Optimization>>,
    /// Bit `i` is set if parameter `i` is `restrict`.
    pub restrict_parameters: u32,
    pub slots: PrimaryMap<Slot, SlotData>,
    pub labels: Vec<Label>,
    /// None unless the front end was asked to describe the source.
    pub origins: Option<Box<Origins>>,
    /// None while its probabilities are guesses.
    pub(super) profile: Option<Profile>,
    pub(super) values: PrimaryMap<Value, ValueData>,
    pub(super) blocks: PrimaryMap<Block, BlockData>,
    pub(super) edges: PrimaryMap<Edge, EdgeData>,
    pub(super) value_lists: Pool<Value>,
    pub(super) edge_lists: Pool<Edge>,
    pub(super) rare: Option<Box<RareTables>>,
    pub(super) scaffolding: Option<Box<Scaffolding>>,
    pub(super) revision: Revision,
    /// The last revision of the graph in which every block was known to be reachable.
    pub(super) pruned_graph: u32,
}

/// What most functions have none of.
#[derive(Clone, Default)]
pub(super) struct RareTables {
    pub wide_constants: Vec<u128>,
    pub vector_constants: Interner<u8>,
    /// The indices of each shuffle.
    pub shuffles: Interner<u16>,
    /// Those that are not [`Signature::common`].
    pub signatures: Vec<Signature>,
    pub case_tables: Vec<Arc<[Case]>>,
    pub assembly: Vec<Arc<InlineAsm>>,
}

/// What only editing needs. Each part is built by the first edit that wants it, and [`Function::compact`] drops all.
#[derive(Clone, Default)]
pub(super) struct Scaffolding {
    pub constants: Option<HashTable<Value>>,
    /// By block, as far as the last that was removed.
    pub removed: Vec<bool>,
    /// Each edge's place among its target's incoming edges, so that unlinking it from a long list costs O(1).
    pub incoming_places: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotData {
    pub size: u64,
    pub align: u32,
    pub kind: SlotKind,
    /// The variable that it holds, in the function's origins.
    pub local: PackedOption<Local>,
    pub role: SlotRole,
}

/// For debuggers: how a slot takes part in a frame with redzones, whose address is known only at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotRole {
    Ordinary,
    /// It holds the address of that frame.
    FrameAddress,
    /// It is empty, and its variable lies so many bytes into that frame.
    Moved(i32),
}

impl SlotData {
    pub fn new(size: u64, align: u32) -> SlotData {
        SlotData { size, align, kind: SlotKind::Unknown, local: None.into(), role: SlotRole::Ordinary }
    }
}

/// A place in the code whose address is taken.
///
/// A function has at most one `IndirectJump`, which is never copied. Each of its successors is a
/// *landing block*: a label's own block, with no other predecessor and no parameters, which is never
/// copied, merged into its predecessor or bypassed. Its edge therefore never needs splitting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    pub symbol: Symbol,
    /// None if no jump can reach it; the symbol is then any address within the function.
    pub block: Option<Block>,
}

/// The values from `low` to `high`, read as unsigned, go to the switch's successor of this number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub low: u64,
    pub high: u64,
    pub successor: u32,
}

/// Where an instruction is put.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Before(Value),
    /// After the last instruction of a block that has no terminator yet.
    End(Block),
}

#[derive(Clone)]
pub(super) struct BlockData {
    pub first: PackedOption<Value>,
    pub last: PackedOption<Value>,
    pub parameters: List<Value, 1>,
    pub incoming: List<Edge, 2>,
    pub outgoing: List<Edge, 2>,
}

impl Default for BlockData {
    fn default() -> BlockData {
        let parameters = pool::empty();
        let incoming = pool::empty();
        let outgoing = pool::empty();
        BlockData { first: None.into(), last: None.into(), parameters, incoming, outgoing }
    }
}

#[derive(Clone)]
pub(super) struct EdgeData {
    pub source: Block,
    pub target: Block,
    pub arguments: List<Value, 1>,
    pub probability: f32,
}

impl Function {
    /// A function with an empty entry block.
    pub fn new(target: &'static Target, symbol: Symbol, signature: Signature) -> Function {
        let mut blocks = PrimaryMap::new();
        blocks.push(BlockData::default());
        Function {
            symbol,
            target,
            signature,
            flags: FunctionFlags::empty(),
            features: Features::BASELINE,
            code_options: CodeOptions::default(),
            sanitization: Sanitization::default(),
            optimization: None,
            restrict_parameters: 0,
            slots: PrimaryMap::new(),
            labels: Vec::new(),
            origins: None,
            profile: None,
            values: PrimaryMap::new(),
            blocks,
            edges: PrimaryMap::new(),
            value_lists: Pool::new(),
            edge_lists: Pool::new(),
            rare: None,
            scaffolding: None,
            revision: Revision::default(),
            pruned_graph: 0,
        }
    }

    /// Whether AddressSanitizer is still to check its accesses.
    #[inline]
    pub fn checks_addresses(&self) -> bool {
        self.sanitization.has(Sanitizers::ADDRESS)
    }

    /// Whether that or ThreadSanitizer is, so that an access which the source does not make could draw a report.
    #[inline]
    pub fn watches_accesses(&self) -> bool {
        self.sanitization.has(Sanitizers::ADDRESS | Sanitizers::THREAD)
    }

    /// The level that it asks for, whatever the module's is.
    #[inline]
    pub fn own_level(&self) -> Option<Level> {
        self.optimization.as_ref()?.level
    }

    #[inline]
    pub(super) fn rare(&self) -> &RareTables {
        static NONE: RareTables = RareTables {
            wide_constants: Vec::new(),
            vector_constants: Interner::new(),
            shuffles: Interner::new(),
            signatures: Vec::new(),
            case_tables: Vec::new(),
            assembly: Vec::new(),
        };
        self.rare.as_deref().unwrap_or(&NONE)
    }

    #[inline]
    fn removed(&self) -> &[bool] {
        self.scaffolding.as_ref().map_or(&[], |it| &it.removed)
    }

    /// No edge leads to it.
    #[inline]
    pub fn entry(&self) -> Block {
        Block::new(0)
    }

    #[inline]
    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// A bound on value numbers, for sizing side tables.
    #[inline]
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// A bound on block numbers.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// A bound on edge numbers.
    #[inline]
    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// The blocks that have not been removed, by number.
    pub fn blocks(&self) -> impl Iterator<Item = Block> + '_ {
        let removed = self.removed();
        self.blocks.keys().filter(move |block| removed.get(block.index()) != Some(&true))
    }

    /// How many [`Self::blocks`] there are.
    pub fn remaining_block_count(&self) -> usize {
        let removed: u32 = self.removed().iter().map(|&is_removed| u32::from(is_removed)).sum();
        self.block_count() - removed as usize
    }

    #[inline]
    pub fn is_removed(&self, block: Block) -> bool {
        self.removed().get(block.index()) == Some(&true)
    }

    #[inline]
    pub fn parameters(&self, block: Block) -> &[Value] {
        self.value_lists.get(&self.blocks[block].parameters)
    }

    /// The block's instructions, its terminator last. To edit on the way, step with [`Self::next`].
    #[inline]
    pub fn instructions(&self, block: Block) -> impl Iterator<Item = Value> + '_ {
        successors(self.first(block), |&value| self.next(value))
    }

    #[inline]
    pub fn instructions_backward(&self, block: Block) -> impl Iterator<Item = Value> + '_ {
        successors(self.last(block), |&value| self.previous(value))
    }

    /// Every instruction that is in a block, in no particular order.
    pub fn all_instructions(&self) -> impl Iterator<Item = Value> + '_ {
        self.values.iter().filter(|(_, data)| data.block.is_some() && data.op != Op::Param).map(|(value, _)| value)
    }

    /// Those of [`Self::all_instructions`] whose operation is wanted, at a third of the cost. `is_wanted` must refuse
    /// what is no instruction: constants, `Param` and `Forward`.
    #[inline]
    pub fn instructions_where(&self, is_wanted: impl Fn(Op) -> bool) -> impl Iterator<Item = Value> {
        let mut rest = self.values.values();
        std::iter::from_fn(move || {
            let found = rest.find(|data| is_wanted(data.op))?;
            debug_assert!(found.block.is_some() && found.op != Op::Param, "{} is no instruction", found.op.name());
            Some(Value::new(self.values.len() - rest.len() - 1))
        })
    }

    /// Every instruction with this operation.
    #[inline]
    pub fn instructions_with(&self, wanted: Op) -> impl Iterator<Item = Value> {
        self.instructions_where(move |op| op == wanted)
    }

    /// Tells of each operand of each instruction: first the user, and then the operand.
    #[inline(always)]
    pub(crate) fn for_each_operand(&self, mut visit: impl FnMut(Value, Value)) {
        // What is no instruction has no operands, and so needs no test of its own.
        for (user, data) in self.values.iter() {
            match data.op.arity() {
                Some(0) => {}
                Some(1) => visit(user, self.resolve(data.words[0])),
                Some(2) => {
                    visit(user, self.resolve(data.words[0]));
                    visit(user, self.resolve(data.words[1]));
                }
                _ => {
                    for operand in self.operands(user) {
                        visit(user, operand);
                    }
                }
            }
        }
    }

    #[inline]
    pub fn first(&self, block: Block) -> Option<Value> {
        self.blocks[block].first.expand()
    }

    #[inline]
    pub fn last(&self, block: Block) -> Option<Value> {
        self.blocks[block].last.expand()
    }

    #[inline]
    pub fn next(&self, value: Value) -> Option<Value> {
        self.values[value].next.expand()
    }

    #[inline]
    pub fn previous(&self, value: Value) -> Option<Value> {
        self.values[value].previous.expand()
    }

    /// None for a constant, and for a value that was deleted or replaced.
    #[inline]
    pub fn block_of(&self, value: Value) -> Option<Block> {
        self.values[value].block.expand()
    }

    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self.values[value].op
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    #[inline]
    pub fn location(&self, value: Value) -> Loc {
        self.values[value].location
    }

    #[inline]
    pub fn instruction(&self, value: Value) -> Instruction {
        let data = &self.values[value];
        let aux = if data.op.arity() == Some(3) { 0 } else { data.word(2) };
        Instruction { op: data.op, ty: data.ty, bits: data.bits, aux }
    }

    #[inline]
    pub fn aux(&self, value: Value) -> u32 {
        self.values[value].word(2)
    }

    #[inline]
    pub fn promises(&self, value: Value) -> Promises {
        self.instruction(value).promises()
    }

    /// Of a load, a store or a block operation.
    #[inline]
    pub fn access(&self, value: Value) -> Access {
        Access::unpack(self.values[value].bits)
    }

    /// Of a load or a store.
    #[inline]
    pub fn offset(&self, value: Value) -> i32 {
        self.aux(value) as i32
    }

    /// What stands for `value` now: itself, unless it was replaced.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while self.values[value].op == Op::Forward {
            let target = self.values[value].words[0];
            if target == value {
                break;
            }
            value = target;
        }
        value
    }

    #[inline]
    pub(super) fn stored_operands(&self, value: Value) -> &[Value] {
        let data = &self.values[value];
        match data.op.arity() {
            // With the bound in the pattern, one comparison both rules out a list and checks the slice.
            Some(arity @ ..=3) => &data.words[..arity],
            _ => self.value_lists.get(data.list()),
        }
    }

    /// Without the arguments on a terminator's edges.
    #[inline]
    pub fn operands(&self, value: Value) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone + '_ {
        self.stored_operands(value).iter().map(|&operand| self.resolve(operand))
    }

    #[inline]
    pub fn operand(&self, value: Value, index: usize) -> Value {
        self.resolve(self.stored_operands(value)[index])
    }

    /// The first two operands of an operation that has at least two, and a fixed number.
    #[inline]
    pub fn operand_pair(&self, value: Value) -> (Value, Value) {
        let data = &self.values[value];
        debug_assert!(data.op.arity() >= Some(2), "{} has no pair of operands", data.op.name());
        (self.resolve(data.words[0]), self.resolve(data.words[1]))
    }

    /// The function that a call names directly.
    #[inline(always)]
    pub fn callee(&self, call: Value) -> Option<Symbol> {
        debug_assert_eq!(self.op(call), Op::Call);
        let address = self.resolve(self.value_lists.get(self.values[call].list())[0]);
        let (symbol, offset) = self.as_address(address)?;
        (offset == 0).then_some(symbol)
    }

    #[inline]
    pub fn call_signature(&self, call: Value) -> &Signature {
        let index = self.aux(call) as usize;
        let common = Signature::common();
        common.get(index).unwrap_or_else(|| &self.rare().signatures[index - common.len()])
    }

    pub fn inline_asm(&self, asm: Value) -> &InlineAsm {
        &self.rare().assembly[self.aux(asm) as usize]
    }

    /// The text of every `asm` in the function, and of any deleted since the last [`Self::compact`].
    pub fn templates(&self) -> impl Iterator<Item = &[u8]> {
        self.rare().assembly.iter().map(|asm| asm.template.as_slice())
    }

    #[inline]
    pub fn is_pure_asm(&self, value: Value) -> bool {
        self.op(value) == Op::Asm && self.inline_asm(value).pure
    }

    /// Sorted and disjoint.
    pub fn cases(&self, switch: Value) -> &[Case] {
        &self.rare().case_tables[self.aux(switch) as usize]
    }

    /// Whether the instruction must stay even if its result is unused. Every call counts.
    #[inline(always)]
    pub fn has_effect(&self, value: Value) -> bool {
        let faults_count = self.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS);
        match self.op(value).class() {
            Class::Constant | Class::Pure | Class::Pinned => false,
            Class::Division => faults_count,
            Class::Read => faults_count || self.access(value).volatile,
            Class::Effect => !self.is_pure_asm(value),
            Class::Terminator => true,
        }
    }
}
