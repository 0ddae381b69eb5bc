//! The reloads, stores and copies that a web costs, given the register of each gap.
//!
//! Most gaps of a long web are blocks that it only passes through, in the place where it arrived. They cost nothing, so
//! the others are listed once, and each candidate is priced on that list.

use super::gaps::{Demand, Start, WebView};
use crate::allocate::limits;
use crate::mir::PReg;

#[derive(Default)]
pub struct Pricer {
    /// The gaps in which the web is mentioned, or may change its place.
    eventful: Vec<u32>,
    /// By gap.
    options: Vec<Options>,
}

/// Where the web may be in one gap.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Options {
    /// The register that it has already.
    planned: Option<PReg>,
    /// The candidates that it would hold, one bit for each.
    held: u8,
}

/// How often each thing happens.
#[derive(Default)]
struct Tally {
    reloads: f32,
    copies: f32,
    /// The value leaves a register, or is defined without one.
    departures: f32,
    definitions: f32,
}

impl Pricer {
    /// `held` has for each gap the candidates that the web would hold there. Returns those that it would hold anywhere.
    pub fn survey(&mut self, web: WebView<'_>, held: impl Iterator<Item = u8>) -> u8 {
        self.options.clear();
        self.options.extend(web.gaps.iter().zip(held).map(|(gap, held)| Options { planned: gap.reg, held }));
        let options = self.options.as_slice();

        let mut held_anywhere = 0;
        self.eventful.clear();
        for (index, (gap, &here)) in web.gaps.iter().zip(options).enumerate() {
            held_anywhere |= here.held;
            if !gap.is_whole_block()
                || gap.unlinked != 0.0
                || web.links_into(gap).iter().any(|link| options[link.from as usize] != here)
            {
                self.eventful.push(index as u32);
            }
        }
        held_anywhere
    }

    /// In reloads, as the plan has the web so far.
    pub fn present_price(&self, web: WebView<'_>) -> f32 {
        let options = &self.options[..web.gaps.len()];
        self.price(web, |index| options[index].planned)
    }

    /// The same if the web also takes the candidate with this number, which is `reg`.
    pub fn price_with(&self, web: WebView<'_>, candidate: usize, reg: PReg) -> f32 {
        let options = &self.options[..web.gaps.len()];
        let bit = 1 << candidate;
        self.price(web, |index| if options[index].held & bit != 0 { Some(reg) } else { options[index].planned })
    }

    #[inline(always)]
    fn price(&self, web: WebView<'_>, choice: impl Fn(usize) -> Option<PReg>) -> f32 {
        let mut tally = Tally::default();
        for &index in &self.eventful {
            tally.add_links(web, index as usize, &choice);
            tally.add_gap(web, index as usize, &choice);
        }

        // Stores go either wherever the value leaves a register or after each definition, whichever is cheaper.
        let stores = if web.floating { 0.0 } else { tally.departures.min(tally.definitions) };
        tally.reloads * web.reload_cost + stores * limits::STORE_COST + tally.copies * limits::COPY_COST
    }
}

impl Tally {
    /// What happens on the edges into the gap.
    #[inline]
    fn add_links(&mut self, web: WebView<'_>, index: usize, choice: &impl Fn(usize) -> Option<PReg>) {
        let here = choice(index);
        for link in web.links_into(&web.gaps[index]) {
            match (choice(link.from as usize), here) {
                (None, Some(_)) => self.reloads += link.frequency,
                (Some(_), None) => self.departures += link.frequency,
                (before, _) if before != here => self.copies += link.frequency,
                _ => {}
            }
        }
    }

    /// What happens at the gap's two mentions.
    #[inline]
    fn add_gap(&mut self, web: WebView<'_>, index: usize, choice: &impl Fn(usize) -> Option<PReg>) {
        let gap = &web.gaps[index];
        let [opener_demands, closer_demands] = gap.fixed;
        let before = if gap.start == Start::Use && index > 0 { choice(index - 1) } else { None };
        let defined = if gap.start == Start::Def { gap.frequency } else { gap.unlinked };
        self.definitions += defined;

        if let Some(reg) = choice(index) {
            let is_other = |other: Option<PReg>| other.is_some_and(|other| other != reg);
            let copies = u8::from(gap.start == Start::Def && is_other(opener_demands))
                + u8::from(is_other(before))
                + u8::from(is_other(closer_demands));
            self.copies += gap.frequency * f32::from(copies);
            if web.floating {
                self.reloads += gap.unlinked;
            }
            return;
        }

        self.departures += if before.is_some() { gap.frequency } else { defined };
        let Some(demand) = gap.closer else { return };
        let continues = web.gaps.get(index + 1).is_some_and(|next| next.start == Start::Use);
        let stays_loaded = continues && choice(index + 1).is_some();
        self.reloads += match demand {
            Demand::Folded if !stays_loaded => gap.frequency * limits::FOLDED_RELOAD_COST,
            Demand::Loaded if !stays_loaded => gap.frequency * (1.0 - limits::COPY_COST / web.reload_cost),
            _ => gap.frequency,
        };
        if closer_demands.is_some() && !stays_loaded {
            self.copies += gap.frequency;
        }
    }
}
