//! The plan for one vector loop, with its time and its size. A scalar loop may get a wide one, and a narrow one after it.

use super::candidate::Candidate;
use super::carried::{OrderedReduction, Outcome};
use super::refusal::Refusal;
use super::transfers::StoreRun;
use super::translate::{Carried, First, RangeAt, Reliances, Translator, Width};
use crate::limits::vectorize::{
    MASK_TEST_INSTRUCTIONS, REDUCTION_EPILOGUE_SIZE, SELECTION_EPILOGUE_SIZE, SLOW_INSTRUCTION_TIME, VECTOR_FRAME_SIZE,
    VECTOR_LOOP_OVERHEAD,
};
use crate::vector_code::{Cost, Node, Plan};
use weft_ir::Function;

pub struct Stage {
    /// The vectorization factor: how many iterations one vector iteration does.
    pub factor: u32,
    pub code: Plan,
    /// The lanes that leave the loop early.
    pub exit_mask: Option<Node>,
    pub stores: Vec<StoreRun>,
    pub carried: Vec<Carried>,
    pub ordered: Vec<OrderedReduction>,
    pub outcomes: Vec<Outcome>,
    pub reliances: Reliances,
}

impl Stage {
    pub fn new(func: &Function, candidate: &Candidate, width: Width, range_at: RangeAt<'_>) -> Result<Stage, Refusal> {
        let mut translator = Translator::new(func, candidate, width, range_at);
        let mut exit_mask = translator.exit_mask()?;
        if let Some(mask) = exit_mask.filter(|_| candidate.is_aligned_search) {
            exit_mask = Some(translator.without_early_lanes(mask)?);
        }
        let stores = translator.store_runs()?;

        let mut ordered = Vec::new();
        let mut outcomes = Vec::new();
        for reduction in &candidate.reductions {
            if reduction.is_ordered {
                ordered.push(translator.ordered_reduction(reduction)?);
            } else {
                outcomes.push(translator.reduction(reduction)?);
            }
        }
        for selection in &candidate.selections {
            outcomes.push(translator.selection(selection)?);
        }
        for &parameter in &candidate.recurrences {
            outcomes.push(translator.recurrence(parameter)?);
        }

        // A counter that steps after its last use needs no second register.
        let Translator { plan: code, mut carried, reliances, .. } = translator;
        carried.sort_by_key(|carried| matches!(carried.first, First::Counter(_) | First::Stamps));
        Ok(Stage { factor: width.factor, code, exit_mask, stores, carried, ordered, outcomes, reliances })
    }

    /// The masked stores, which run only if some lanes are on and some off.
    fn masked_stores(&self) -> impl Iterator<Item = Node> + '_ {
        self.stores.iter().flat_map(|run| &run.condition).flat_map(|condition| condition.masked.iter().copied())
    }

    fn cost(&self) -> Cost {
        let stores = self.stores.iter().flat_map(|run| run.whole.iter().copied()).chain(self.masked_stores());
        let nexts = self.carried.iter().map(|carried| carried.next);
        let terms = self.ordered.iter().flat_map(|reduction| &reduction.terms).map(|&(_, vector)| vector);
        let mut cost = self.code.cost_of(stores.chain(nexts).chain(terms.clone()).chain(self.exit_mask));

        // Each lane of an ordered term is extracted and added.
        cost.instructions += 2 * self.factor * terms.count() as u32;
        let store_tests = 2 * self.stores.iter().filter(|run| run.condition.is_some()).count() as u32;
        cost.instructions += MASK_TEST_INSTRUCTIONS * (store_tests + u32::from(self.exit_mask.is_some()));
        cost.instructions += VECTOR_LOOP_OVERHEAD;
        cost
    }

    /// Of one vector iteration, in instructions.
    pub fn time(&self) -> f32 {
        let cost = self.cost();
        let masked: u32 = self.masked_stores().map(|store| self.code.instructions_of(store)).sum();
        (cost.instructions - masked / 2) as f32 + SLOW_INSTRUCTION_TIME * cost.slow_instructions as f32
    }

    /// Of the loop and of what comes before and after it.
    pub fn size(&self) -> u32 {
        let epilogue_size = |outcome: &Outcome| match outcome {
            Outcome::Selection(_) => SELECTION_EPILOGUE_SIZE,
            Outcome::Reduction { .. } | Outcome::LastLane { .. } | Outcome::Extreme { .. } => REDUCTION_EPILOGUE_SIZE,
        };
        let cost = self.cost();
        let epilogues: u32 = self.outcomes.iter().map(epilogue_size).sum();
        cost.instructions + cost.uniform_instructions + epilogues + VECTOR_FRAME_SIZE
    }
}
