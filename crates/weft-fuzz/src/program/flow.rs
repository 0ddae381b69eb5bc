//! Random switches and loops, among them loops with several entries and loops through a computed jump.

use weft_ir::{
    Access, Attributes, Block, Case, Data, Definition, Label, Linkage, Op, Relocation, SymbolData, Type, Value,
};

use super::body::{Body, Header, SAFE_INDEXES};
use super::expression::is_ordinary;

impl Body<'_> {
    /// Ends the block with a switch among these targets, of which the first is the default.
    fn switch_among(&mut self, value: Value, targets: &[Block]) {
        let ty = self.func.ty(value);
        let spread = self.pick(&[1, 1, 1, 3, 40]);
        let mut low = if self.chance(75) { 0 } else { self.shared.style.number(self.random, ty).saturating_sub(2) };
        let mut cases = Vec::new();
        for _ in 0..targets.len() * self.pick(&[1, 1, 3]) {
            let high = low + self.pick(&[0, 0, 0, 0, 1, 5]);
            if high <= ty.mask() {
                cases.push(Case {
                    low: low as u64,
                    high: high as u64,
                    successor: self.random.u32(1..targets.len() as u32),
                });
            }
            low = high + self.random.u128(1..=spread);
        }
        self.at().switch(value, cases, targets);
    }

    pub fn switch(&mut self) {
        let ty = self.ordinary_type();
        let value = if self.random.bool() { self.value(ty) } else { self.below(ty, 8) };
        let mut arms: Vec<_> = (0..self.random.usize(2..7)).map(|_| self.new_join()).collect();
        self.switch_among(value, &arms.iter().map(|arm| arm.block).collect::<Vec<_>>());
        for (arm, edge) in arms.iter_mut().zip(self.func.outgoing(self.block).to_vec()) {
            self.arrive(arm, edge);
        }
        let mut after = self.new_join();
        while let Some(arm) = arms.pop() {
            self.resume_at(arm);
            self.statements();
            let falls_through = self.chance(25);
            self.jump_to(arms.last_mut().filter(|_| falls_through).unwrap_or(&mut after));
        }
        self.resume_at(after);
    }

    /// Runs `inside` on a counter and all the variables that may change, while only the others are writable.
    fn with_counter(&mut self, inside: impl FnOnce(&mut Self, usize, &[usize])) {
        let Some(counter) = self.writable_variable(is_ordinary) else { return };
        let outer = self.writable.clone();
        let share = self.pick(&[30, 60, 100]);
        self.writable = outer.iter().copied().filter(|&it| it != counter && self.chance(share)).collect();
        let changing = [&self.writable[..], &[counter]].concat();
        self.loop_depth += 1;
        inside(self, counter, &changing);
        self.loop_depth -= 1;
        self.writable = outer;
    }

    /// The first value, the step, the test that the counter has arrived, and the bound. Some never arrive, and their
    /// programs are dropped. Also says whether the counter is a safe index.
    fn progression(&mut self, ty: Type) -> (Value, i64, Op, Value, bool) {
        let count = match self.random.bool() {
            true => self.func.int(ty, self.random.i64(1..=SAFE_INDEXES.into())),
            false => self.below(ty, SAFE_INDEXES),
        };
        let is_index = self.chance(60);
        let start = match self.random.bool() {
            _ if is_index => self.func.int(ty, 0),
            true => self.constant(ty),
            false => self.expression(ty, 0),
        };
        let step = if is_index { 1 } else { self.pick(&[1, 1, -1, -1, 2, 3, -4]) };
        let distance = self.at().with_immediate(Op::Mul, count, step);
        let bound = self.at().binary(Op::Add, start, distance);
        let strict = if is_index { Op::SLe } else { self.pick(&[Op::SLt, Op::ULt]) };
        (start, step, self.pick(&[Op::Eq, Op::SLe, Op::ULe, strict]), bound, is_index)
    }

    pub fn counted_loop(&mut self) {
        self.with_counter(|body, counter, changing| {
            let (start, step, test, bound, is_index) = body.progression(body.type_of(counter));
            let has_arrived = |body: &mut Self| {
                let now = body.values[counter];
                let at = &mut body.at();
                if step > 0 { at.binary(test, bound, now) } else { at.binary(test, now, bound) }
            };
            body.values[counter] = start;
            let header = body.new_header(changing);
            let mut after = body.new_join();
            let tests_at_top = body.chance(60);
            if !tests_at_top {
                let is_empty = has_arrived(body);
                body.jump_if(is_empty, &mut after);
            }
            body.jump_to_header(&header);
            body.resume_at_header(&header);
            if tests_at_top {
                let is_done = has_arrived(body);
                body.jump_if(is_done, &mut after);
            }
            let outer_indexes = body.indexes.len();
            let next = body.new_join();
            body.indexes.extend(is_index.then_some(body.values[counter]));
            body.escapes.extend([after, next]);
            if is_index && body.chance(40) {
                body.strided_access(body.values[counter]);
            }
            body.statement();
            body.statements();
            body.indexes.truncate(outer_indexes);
            let [mut next, mut after] = [(); 2].map(|()| body.escapes.pop().expect("the loop's own escapes"));
            body.jump_to(&mut next);
            body.resume_at(next);
            let now = body.values[counter];
            body.values[counter] = body.at().with_immediate(Op::Add, now, step);
            if !tests_at_top {
                let is_done = has_arrived(body);
                body.jump_if(is_done, &mut after);
            }
            body.jump_to_header(&header);
            body.resume_at(after);
        });
    }

    /// A loop that only fills or copies, by a moving pointer.
    pub fn sweep(&mut self) {
        let (start, element, _) = self.stretch(true);
        let (source, source_element, _) = self.stretch(false);
        let filler = self.stored_value(element);
        let count = self.below(self.shared.style.types[0], SAFE_INDEXES);
        let end = self.element_at(start, element, count);
        let [header, inside, after] = [(); 3].map(|()| self.func.add_block());
        let [to, from] = [(); 2].map(|()| self.func.add_parameter(header, Type::PTR));
        self.at().jump(header, &[start, source]);
        self.block = header;
        let test = self.pick(&[Op::Ne, Op::ULt]);
        let goes_on = self.at().binary(test, to, end);
        self.at().branch(goes_on, inside, after);
        self.block = inside;
        let access = self.access(element, None);
        let copies = source_element == element && self.random.bool();
        let value = if copies { self.at().load(element, from, 0, access) } else { filler };
        self.at().store(to, 0, value, access);
        let next = [to, from].map(|pointer| self.at().with_immediate(Op::PtrAdd, pointer, element.bytes().into()));
        self.at().jump(header, &next);
        self.block = after;
    }

    /// A few blocks that jump among themselves at will, until a counter runs out.
    pub fn tangle(&mut self) {
        self.with_counter(|body, counter, changing| {
            body.values[counter] = body.func.int(body.type_of(counter), body.random.i64(2..12));
            let nodes: Vec<Header> = (0..body.random.usize(2..5)).map(|_| body.new_header(changing)).collect();
            // A state machine: this block does nothing but choose the next by a variable.
            let dispatch = body.writable_variable(is_ordinary).map(|state| (body.new_header(changing), state));
            let mut after = body.new_join();
            body.transfer(&nodes, dispatch.as_ref());
            for node in &nodes {
                body.resume_at_header(node);
                body.statements();
                let now = body.values[counter];
                let is_done = body.at().with_immediate(Op::Eq, now, 0);
                body.jump_if(is_done, &mut after);
                body.values[counter] = body.at().with_immediate(Op::Sub, now, 1);
                body.transfer(&nodes, dispatch.as_ref());
            }
            if let Some((dispatch, state)) = &dispatch {
                body.resume_at_header(dispatch);
                match body.func.labels.is_empty() && body.chance(30) {
                    true => body.computed_jump(body.values[*state], &nodes),
                    false => body.switch_to_nodes(body.values[*state], &nodes),
                }
            }
            body.resume_at(after);
        });
    }

    fn transfer(&mut self, nodes: &[Header], dispatch: Option<&(Header, usize)>) {
        let [first, second] = [(); 2].map(|()| &nodes[self.random.usize(..nodes.len())]);
        match (self.random.u8(..8), dispatch) {
            (0..=3, Some((dispatch, state))) => {
                if self.chance(70) {
                    self.values[*state] = self.func.int(self.type_of(*state), self.random.i64(0..5));
                }
                self.jump_to_header(dispatch);
            }
            (4, _) => self.jump_to_header(first),
            _ => {
                let condition = self.condition();
                let edges = self.at().branch(condition, first.block, second.block);
                for (edge, node) in edges.into_iter().zip([first, second]) {
                    self.bind(edge, node);
                }
            }
        }
    }

    fn switch_to_nodes(&mut self, state: Value, nodes: &[Header]) {
        self.switch_among(state, &nodes.iter().map(|node| node.block).collect::<Vec<_>>());
        let edges = self.func.outgoing(self.block).to_vec();
        for (edge, node) in edges.into_iter().zip(nodes) {
            self.bind(edge, node);
        }
    }

    fn computed_jump(&mut self, state: Value, nodes: &[Header]) {
        let mut add_symbol = |definition, attributes| {
            let named = SymbolData::new(format!("{}_{}", self.shared.name, self.symbols.count()), attributes);
            self.symbols.add(SymbolData { linkage: Linkage::Private, definition, align: 8, ..named })
        };
        let labels: Vec<_> = nodes.iter().map(|_| add_symbol(Definition::Label, Attributes::empty())).collect();
        let entry = |(offset, &target)| Relocation { offset, size: 8, target, addend: 0, minus: None };
        let relocations = (0..).step_by(8).zip(&labels).map(entry).collect();
        let contents = Data { size: 8 * nodes.len() as u64, runs: Vec::new(), relocations };
        let table = add_symbol(Definition::Data(contents.into()), Attributes::READ_ONLY);

        let table = self.func.address(table, 0);
        let index = self.at().with_immediate(Op::URem, state, nodes.len() as i64);
        let entry = self.element_at(table, Type::PTR, index);
        let address = self.at().load(Type::PTR, entry, 0, Access::PLAIN);
        self.at().statement(Op::IndirectJump, &[address]);
        let dispatch = self.block;
        for (symbol, node) in labels.into_iter().zip(nodes) {
            self.block = self.func.add_block();
            self.func.add_edge(dispatch, self.block, &[]);
            self.func.labels.push(Label { symbol, block: Some(self.block) });
            self.jump_to_header(node);
        }
    }
}
