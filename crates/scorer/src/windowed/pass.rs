//! One thread's way through its stripes, and the bar that it holds documents to.

use super::bounds::Gate;
use super::budget::Budget;
use super::exact::Exact;
use super::refine::Waiting;
use super::sift::{Sieve, Sifted};
use super::sweep::{Sweep, Swept};
use super::{Candidate, Plan, Stripe};
use crate::kernel::Kernel;
use crate::top::Top;
use crate::{Hit, Result};
use daresay_index::Address;
use daresay_index::postings::WINDOW;

pub(super) struct Pass<'a, K> {
    plan: &'a Plan<'a>,
    kernel: K,
    sweep: Sweep,
    exact: Exact<'a>,
    sieve: Sieve,
    /// How many terms the last window sifted.
    sifted: usize,
    waiting: Waiting,
    budget: Budget,
    candidates: Vec<Candidate>,
    top: Top<'a>,
    /// Probably a little below the final k-th score.
    guess: f32,
    /// The documents searched so far.
    seen: usize,
    /// `seen`, and the size of `top`, when the guess was made.
    guessed_at: (usize, usize),
    /// Each stripe searched, and the bar that it was held to.
    searched: Vec<(Stripe, f32)>,
}

impl<'a, K: Kernel> Pass<'a, K> {
    pub fn new(plan: &'a Plan<'a>, kernel: K) -> Self {
        let (sweep, budget, top) = (Sweep::new(), Budget::new(plan.documents), Top::new(plan.scoring.index, plan.k));
        let (exact, sieve, waiting, candidates, searched) = Default::default();
        Self {
            plan,
            kernel,
            sweep,
            exact,
            sieve,
            sifted: 0,
            waiting,
            budget,
            candidates,
            top,
            guess: 0.0,
            seen: 0,
            guessed_at: (0, 0),
            searched,
        }
    }

    pub fn search(&mut self, stripe: &Stripe) -> Result<()> {
        let mut windows = stripe.windows.clone();
        while !windows.is_empty() {
            // With no bar yet every match is a candidate, so go a window at a time until there is one.
            let end = if self.bar() > 0.0 { windows.end } else { windows.start + 1 };
            self.search_at_one_bar(Stripe { segment: stripe.segment, windows: windows.start..end })?;
            windows.start = end;
        }
        Ok(())
    }

    pub fn absorb(&mut self, other: Self) {
        self.top.absorb(other.top);
        self.searched.extend(other.searched);
    }

    /// Searches again, with no guess, wherever the bar was above what the k-th score has turned out to be.
    pub fn make_good(&mut self) -> Result<()> {
        self.top.trim()?;
        let floor = self.top.floor;
        let mut again: Vec<Stripe> =
            self.searched.drain(..).filter(|(_, bar)| *bar > floor).map(|(stripe, _)| stripe).collect();
        again.sort_unstable_by_key(Stripe::key);
        self.top.forget(|address| Stripe::any_holds(&again, address));
        (self.guess, self.seen) = (0.0, self.plan.documents);
        again.iter().try_for_each(|stripe| self.search(stripe))
    }

    pub fn into_hits(self) -> Result<Vec<Hit>> {
        self.top.into_hits()
    }

    fn bar(&self) -> f32 {
        self.guess.max(self.top.floor)
    }

    fn bar_in_counter_units(&self) -> f64 {
        f64::from(self.bar()) * self.plan.bounds.scale
    }

    fn search_at_one_bar(&mut self, stripe: Stripe) -> Result<()> {
        let (kernel, bounds, lists) = (self.kernel, &self.plan.bounds, &self.plan.segments[stripe.segment]);
        self.seen += lists.lengths.len().min(stripe.windows.end * WINDOW) - stripe.windows.start * WINDOW;
        let has_bar = self.bar() > 0.0;
        let skip = if has_bar { self.budget.choose(bounds, self.bar_in_counter_units()) } else { 0 };
        let (mut gate, mut passed) = (bounds.gate(self.bar_in_counter_units(), skip), 0);
        lists.prefetch(kernel, &bounds.order[skip.saturating_sub(self.sifted)..], &stripe.windows);
        for window in stripe.windows.clone() {
            let swept = Swept { lists, terms: &bounds.order[skip..], window };
            let postings = kernel.enable(
                #[inline(always)]
                || self.sweep.add(kernel, &swept, bounds),
            );
            if !has_bar && postings > 2 * self.wanted_rank() {
                self.seed(stripe.segment, &swept, postings)?;
                gate = bounds.gate(self.bar_in_counter_units(), skip);
            }
            passed += kernel.enable(
                #[inline(always)]
                || self.sweep.take(kernel, &swept, postings, &gate, &mut self.candidates),
            )?;
            let sifted = Sifted { lists, bounds, window, bar: self.bar_in_counter_units() };
            let left = kernel.enable(
                #[inline(always)]
                || self.sieve.sift(kernel, &mut self.sweep, &sifted, skip, &mut self.candidates),
            );
            self.sifted = skip - left;
            self.sweep.clear(&swept, postings, left < skip);
            self.waiting.push(left, &mut self.candidates);
        }
        let bar = self.bar_in_counter_units();
        let probes = kernel.enable(
            #[inline(always)]
            || self.waiting.refine(kernel, lists, bounds, bar, &mut self.candidates),
        );
        if has_bar {
            self.budget.learn(stripe.windows.len(), passed, probes);
        }
        self.searched.push((stripe.clone(), self.bar()));
        self.score_candidates(stripe.segment)?;
        let (seen, held) = self.guessed_at;
        if self.seen > seen + seen / 4 || self.top.len().abs_diff(held) > held / 8 {
            self.guess_again()
        } else {
            Ok(())
        }
    }

    /// Gets a first bar from the window's most promising documents.
    fn seed(&mut self, segment: usize, swept: &Swept, postings: usize) -> Result<()> {
        let (kernel, wanted) = (self.kernel, self.wanted_rank());
        kernel.enable(
            #[inline(always)]
            || {
                let least = self.sweep.cut(kernel, swept, wanted + 2);
                self.sweep.take(kernel, swept, postings, &Gate { least, by_length: [1; 256] }, &mut self.candidates)
            },
        )?;
        self.score_candidates(segment)?;
        self.guess_again()
    }

    fn score_candidates(&mut self, segment: usize) -> Result<()> {
        let (kernel, scoring, lists) = (self.kernel, self.plan.scoring, &self.plan.segments[segment]);
        let window = |candidate: &Candidate| candidate.document as usize / WINDOW;
        for survivors in self.candidates.chunk_by(|a, b| window(a) == window(b)) {
            let exact = &mut self.exact;
            let sums = kernel.enable(
                #[inline(always)]
                move || exact.score(kernel, scoring, lists, survivors),
            )?;
            for (survivor, &sum) in survivors.iter().zip(sums) {
                self.top.offer(sum as f32, Address { segment: segment as u32, document: survivor.document })?;
            }
        }
        self.candidates.clear();
        Ok(())
    }

    /// The rank, among the documents seen, that the final k-th is unlikely to fall below.
    fn wanted_rank(&self) -> usize {
        let expected = self.plan.k as f64 * self.seen as f64 / self.plan.documents as f64;
        ((expected + 2.0 * expected.sqrt() + 2.0) as usize).min(self.plan.k)
    }

    fn guess_again(&mut self) -> Result<()> {
        let rank = self.wanted_rank();
        if rank == self.plan.k {
            self.guess = 0.0;
            self.top.trim()?;
        } else {
            // Too few documents have reached the last guess, so it was too high.
            self.guess = self.top.score_at(rank).unwrap_or(0.9 * self.guess);
        }
        self.guessed_at = (self.seen, self.top.len());
        Ok(())
    }
}
