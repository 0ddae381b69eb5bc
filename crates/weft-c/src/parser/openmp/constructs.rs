//! The statement after a directive, inside each of the directive's constructs in turn.

use weft_pp::TokenKind;

use crate::builtin::Builtin;
use crate::check::builtin_names::SEQUENTIAL;
use crate::check::parts::switches::Switches;
use crate::openmp::atomic::memory_order;
use crate::openmp::clauses::Clauses;
use crate::openmp::directive::Directive;
use crate::openmp::vocabulary::Construct::{self, *};
use crate::parser::state::{Parsed, Parser};
use crate::tree::{StmtId, StmtKind};

impl Parser<'_> {
    /// The construct at this position in the directive, with those after it and the statement.
    pub(super) fn construct(&mut self, directive: &mut Directive, position: usize) -> Parsed<()> {
        let Some(&construct) = directive.constructs.get(position) else { return self.associated_statement(directive) };
        if construct.has_loop() && directive.nest.is_none() {
            self.loop_headers(directive, position)?;
        }

        self.builder(directive.loc).enter(construct, directive);
        let outcome = match construct {
            Parallel | Teams | Task | Taskloop | Target => self.region(construct, directive, position),
            For | Distribute => self.shared_loop(construct, directive, position),
            Sections => self.sections(directive),
            Atomic => self.atomic(directive),
            Ordered if directive.clauses.has("depend") => self.stand_alone(construct, directive),
            Simd | Loop | Single | Scope | Master | Masked | Critical | Ordered | Taskgroup | TargetData => {
                self.inline_construct(construct, directive, position)
            }
            _ => self.stand_alone(construct, directive),
        };
        self.openmp.open.pop();
        outcome
    }

    fn associated_statement(&mut self, directive: &mut Directive) -> Parsed<()> {
        if directive.nest.is_some() {
            return self.shared_body(directive);
        }
        let statement = self.structured_block(Switches::default(), Self::sub_statement)?;
        self.check.flow.blocks.push(statement);
        Ok(())
    }

    /// Parses what no jump may enter or leave. `switches` says whether it may `continue`.
    pub(super) fn structured_block(
        &mut self,
        switches: Switches,
        parse: impl FnOnce(&mut Self) -> Parsed<StmtId>,
    ) -> Parsed<StmtId> {
        let outer_switches = std::mem::replace(&mut self.check.flow.switches, switches);
        let outer_block = self.check.flow.labels.enter_structured_block();
        let statement = parse(self);
        self.check.flow.labels.leave_structured_block(outer_block);
        self.check.flow.switches = outer_switches;
        statement
    }

    /// A block with what `parse` makes, and with the private copies if this is the construct that owns them.
    fn with_copies(
        &mut self,
        construct: Construct,
        directive: &mut Directive,
        parse: impl FnOnce(&mut Self, &mut Directive) -> Parsed<()>,
    ) -> Parsed<StmtId> {
        let is_owner = construct == directive.owner();
        self.block(|this| {
            if is_owner {
                this.instantiate_reductions(directive)?;
                this.builder(directive.loc).privatize(directive);
            }
            parse(this, directive)?;
            if is_owner {
                this.builder(directive.loc).finish_reductions(directive);
            }
            Ok(())
        })
    }

    fn region(&mut self, construct: Construct, directive: &mut Directive, position: usize) -> Parsed<()> {
        let loc = directive.loc;
        if construct == Parallel {
            self.builder(loc).locate_thread_variables(&mut directive.clauses);
        } else if construct.is_deferred() && construct == directive.owner() {
            self.builder(loc).take_snapshots(&mut directive.clauses);
        }

        let region = self.builder(loc).begin_region(directive);
        let body = self.with_copies(construct, directive, |this, directive| {
            if construct == Parallel {
                this.builder(loc).copy_in(&directive.clauses);
            } else if construct == Taskloop {
                this.builder(loc).receive_chunk(directive, region.frame);
            }
            this.construct(directive, position + 1)
        });

        // The function must be ended even after a syntax error.
        let statement = *body.as_ref().unwrap_or(&self.check.core.body.statement(StmtKind::Empty, loc));
        let end = self.previous;
        let mut builder = self.builder(loc);
        let closure = builder.finish_region(region, statement, directive, end);
        builder.launch(construct, directive, closure);
        body.map(drop)
    }

    fn shared_loop(&mut self, construct: Construct, directive: &mut Directive, position: usize) -> Parsed<()> {
        let loc = directive.loc;
        let statement = self.with_copies(construct, directive, |this, directive| {
            let chunk = this.builder(loc).begin_chunk(directive);
            let body = this.block(|this| this.construct(directive, position + 1))?;
            this.builder(loc).each_chunk(construct, directive, chunk, body);
            Ok(())
        })?;
        self.check.flow.blocks.push(statement);
        if construct == For {
            self.builder(loc).end_shared_loop(directive);
        }
        Ok(())
    }

    fn inline_construct(&mut self, construct: Construct, directive: &mut Directive, position: usize) -> Parsed<()> {
        let body = self.with_copies(construct, directive, |this, directive| this.construct(directive, position + 1))?;
        let clauses = &directive.clauses;
        let mut builder = self.builder(directive.loc);
        match construct {
            Single => builder.single(directive, body),
            Master | Masked => builder.masked(clauses, body),
            Critical => builder.critical(clauses.critical_name, body),
            Ordered => builder.ordered(clauses, body),
            Taskgroup => builder.between("GOMP_taskgroup_start", "GOMP_taskgroup_end", &[], body),
            _ => builder.append(body),
        }
        if construct == Scope && directive.ends_in_barrier() {
            builder.barrier("GOMP_barrier");
        }
        Ok(())
    }

    fn stand_alone(&mut self, construct: Construct, directive: &Directive) -> Parsed<()> {
        let clauses: &Clauses = &directive.clauses;
        let mut builder = self.builder(directive.loc);
        match construct {
            Barrier => builder.barrier("GOMP_barrier"),
            Flush => builder.fence(Builtin::AtomicThreadFence, memory_order(clauses).unwrap_or(SEQUENTIAL)),
            Taskwait => builder.wait_for_tasks(clauses),
            Taskyield => builder.run("GOMP_taskyield", &[]),
            Ordered => builder.order_iterations(clauses),
            Cancel | CancellationPoint => builder.cancel(construct, clauses),
            TargetEnterData | TargetExitData | TargetUpdate => builder.move_data(clauses),
            _ => unreachable!("'{}' does not stand alone", construct.name()),
        }
        Ok(())
    }

    fn sections(&mut self, directive: &mut Directive) -> Parsed<()> {
        let loc = directive.loc;
        let statement = self.with_copies(Sections, directive, |this, directive| {
            this.expect(TokenKind::LBrace)?;
            let mut sections = Vec::new();
            while !this.eat(TokenKind::RBrace) {
                if this.construct_here() == Some(Section) {
                    let rest = this.check.core.pp.pragma(this.token)[2..].to_vec();
                    this.parse_line(&rest, |_| Ok(()))?;
                    this.advance();
                }
                sections.push(this.structured_block(Switches::default(), |this| this.block(Self::section_items))?);
            }
            this.builder(loc).each_section(&directive.clauses, &sections);
            Ok(())
        })?;
        self.check.flow.blocks.push(statement);
        self.builder(loc).end_sections(directive);
        Ok(())
    }

    fn section_items(&mut self) -> Parsed<()> {
        loop {
            self.block_item()?;
            if self.at(TokenKind::RBrace) || self.construct_here() == Some(Section) {
                return Ok(());
            }
        }
    }

    fn atomic(&mut self, directive: &Directive) -> Parsed<()> {
        let loc = self.token.loc;
        let has_braces = directive.clauses.has("capture") && self.eat(TokenKind::LBrace);
        let mut expressions = vec![self.expression()?];
        self.expect(TokenKind::Semi)?;
        if has_braces {
            expressions.push(self.expression()?);
            self.expect(TokenKind::Semi)?;
            self.expect(TokenKind::RBrace)?;
        }
        self.builder(loc).atomic(&directive.clauses, &expressions);
        Ok(())
    }
}
