//! The *counted graph* of a function: its control flow as the source has it.
//!
//! Its *nodes* and *arcs* differ from the IR's blocks and edges in two ways. The blocks that lowering makes up for one
//! operation, such as `va_arg` or a sanitizer's check, are one node, so the graph is the same whatever the flags. And a
//! call ends its node, which gets a *fake* arc to the exit:
//!
//! ```text
//! entry:                         ENTRY -> 2
//!     call @step()               2 -> 3, and 2 -> EXIT (fake)
//!     br %done, out, more        3 -> 4, 3 -> 5
//! ```
//!
//! So as much flows out of a node as flows in, even if the callee exits or leaves by `longjmp`. If a call returns more
//! often than it is made, as `setjmp` and `fork` do, the fake arc's count is negative.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use weft_ir::{Block, Edge, Function, LandmarkKind, Landmarks, Loc, Op, Value, reverse_postorder};

/// Nodes are numbered as gcov wants them: the entry, the exit, the others in source order, and one that all returns pass.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node(u32);
entity_impl!(Node, "node");

pub const ENTRY: Node = Node(0);
pub const EXIT: Node = Node(1);

/// Where in the IR control is known to take an arc.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    Before(Value),
    Along(Edge),
    /// The arc from the node that all returns pass.
    Returned,
    Fake,
}

#[derive(Clone, Copy, Debug)]
pub struct Arc {
    pub from: Node,
    pub to: Node,
    pub site: Site,
}

pub struct Graph {
    /// The places of each node's code.
    pub lines: PrimaryMap<Node, Vec<Loc>>,
    /// Sorted by where they come from.
    pub arcs: Vec<Arc>,
    /// The node in which each block begins.
    pub node_of: SecondaryMap<Block, PackedOption<Node>>,
}

impl Graph {
    pub fn of(func: &Function, landmarks: &Landmarks) -> Graph {
        let mut builder = GraphBuilder::new(func, landmarks);
        let blocks = reverse_postorder(func);
        for &block in &blocks {
            builder.walk(block);
        }
        for &block in &blocks {
            builder.connect(block);
        }
        builder.finish()
    }

    pub fn node_count(&self) -> usize {
        self.lines.len()
    }

    pub fn arcs_from(&self, node: Node) -> &[Arc] {
        let first = self.arcs.partition_point(|arc| arc.from < node);
        let end = self.arcs.partition_point(|arc| arc.from <= node);
        &self.arcs[first..end]
    }

    /// Whether the node has no code, and only leads on to another.
    pub fn is_forwarder(&self, node: Node) -> bool {
        self.lines[node].is_empty() && matches!(self.arcs_from(node), [Arc { site: Site::Along(_), .. }])
    }
}

/// A node before it has its final number.
#[derive(Default)]
struct Draft {
    /// Sorts the nodes into source order.
    rank: usize,
    lines: Vec<Loc>,
    has_call: bool,
}

struct GraphBuilder<'a> {
    func: &'a Function,
    landmarks: &'a Landmarks,
    drafts: PrimaryMap<Node, Draft>,
    arcs: Vec<Arc>,
    /// The node that all returns pass.
    returned: Node,
    /// The nodes in which each block begins and ends, once it has been walked.
    first_node: SecondaryMap<Block, PackedOption<Node>>,
    last_node: SecondaryMap<Block, PackedOption<Node>>,
    /// Whether the block begins a node, so that each edge to it is an arc.
    is_head: SecondaryMap<Block, bool>,
}

impl<'a> GraphBuilder<'a> {
    fn new(func: &'a Function, landmarks: &'a Landmarks) -> Self {
        let mut drafts = PrimaryMap::from_iter([Draft::default(), Draft::default()]);
        let returned = drafts.push(Draft { rank: usize::MAX, ..Draft::default() });
        GraphBuilder {
            func,
            landmarks,
            drafts,
            arcs: vec![Arc { from: returned, to: EXIT, site: Site::Returned }],
            returned,
            first_node: SecondaryMap::new(),
            last_node: SecondaryMap::new(),
            is_head: SecondaryMap::new(),
        }
    }

    /// Lowering numbers instructions in source order, but for a `try`, which it adds afterwards.
    fn add_node(&mut self, first: Value) -> Node {
        let first = if self.func.op(first) == Op::Try { self.func.next(first).unwrap_or(first) } else { first };
        self.drafts.push(Draft { rank: first.index(), ..Draft::default() })
    }

    /// Gives the block's instructions to nodes.
    fn walk(&mut self, block: Block) {
        let mut node = self.begin(block);
        self.first_node[block] = node.into();

        for value in self.func.instructions(block) {
            for kind in self.landmarks.before(value) {
                match kind {
                    LandmarkKind::Line(location) => self.drafts[node].lines.push(location),
                    LandmarkKind::Call => self.drafts[node].has_call = true,
                    LandmarkKind::Return => {
                        let next = self.add_node(value);
                        self.arcs.push(Arc { from: node, to: next, site: Site::Before(value) });
                        node = next;
                    }
                    LandmarkKind::Decision | LandmarkKind::InnerLatch => {}
                }
            }
        }
        self.last_node[block] = node.into();
    }

    /// The node in which a block begins.
    fn begin(&mut self, block: Block) -> Node {
        let first = self.func.first(block).expect("a finished block");
        if block == self.func.entry() {
            let node = self.drafts.push(Draft { lines: vec![self.landmarks.start], ..Draft::default() });
            self.arcs.push(Arc { from: ENTRY, to: node, site: Site::Before(first) });
            return node;
        }
        if let Some(node) = self.continued_node(block) {
            return node;
        }
        self.is_head[block] = true;
        // A hook may have been put before the block's own code.
        self.add_node(self.func.instructions(block).min().unwrap_or(first))
    }

    /// The one node from which all edges to the block come, unless the source chooses among them or one closes a loop
    /// that the source has.
    fn continued_node(&self, block: Block) -> Option<Node> {
        let mut common = None;
        for &edge in self.func.incoming(block) {
            let source = self.func.source(edge);
            if self.landmarks.before(self.func.end_of(source)).any(|kind| kind == LandmarkKind::InnerLatch) {
                continue;
            }
            let node = self.last_node[source].expand()?;
            if self.ends_in_decision(source) || common.is_some_and(|common| common != node) {
                return None;
            }
            common = Some(node);
        }
        common
    }

    fn ends_in_decision(&self, block: Block) -> bool {
        let end = self.func.end_of(block);
        match self.func.op(end) {
            Op::Jump => false,
            Op::Branch => self.landmarks.before(end).any(|kind| kind == LandmarkKind::Decision),
            _ => true,
        }
    }

    /// Adds the arcs that leave by the block's terminator.
    fn connect(&mut self, block: Block) {
        let from = self.last_node[block].expect("the block has been walked");
        let end = self.func.end_of(block);
        if self.func.op(end) == Op::Return {
            self.arcs.push(Arc { from, to: self.returned, site: Site::Before(end) });
        }
        for &edge in self.func.outgoing(block) {
            let target = self.func.target(edge);
            if self.is_head[target] {
                let to = self.first_node[target].expect("the block has been walked");
                self.arcs.push(Arc { from, to, site: Site::Along(edge) });
            }
        }
    }

    fn add_fake_arcs(&mut self) {
        let mut leads_on: SecondaryMap<Node, bool> = SecondaryMap::new();
        for arc in &self.arcs {
            leads_on[arc.from] = true;
        }
        for (from, draft) in &self.drafts {
            if from != EXIT && (draft.has_call || !leads_on[from]) {
                self.arcs.push(Arc { from, to: EXIT, site: Site::Fake });
            }
        }
    }

    fn finish(mut self) -> Graph {
        self.add_fake_arcs();

        let mut order: Vec<Node> = self.drafts.keys().collect();
        order.sort_by_key(|&node| self.drafts[node].rank);
        let mut lines = PrimaryMap::new();
        let mut renumbered = SecondaryMap::with_default(ENTRY);
        for node in order {
            renumbered[node] = lines.push(std::mem::take(&mut self.drafts[node].lines));
        }

        for arc in &mut self.arcs {
            arc.from = renumbered[arc.from];
            arc.to = renumbered[arc.to];
        }
        self.arcs.sort_by_key(|arc| arc.from);
        for node in self.first_node.values_mut() {
            *node = node.map(|node| renumbered[node]).into();
        }
        Graph { lines, arcs: self.arcs, node_of: self.first_node }
    }
}
