//! Looks up the skipped terms for a stripe's candidates, dropping each as soon as it cannot reach the bar.
//! Going a term at a time lets the cache misses of different candidates overlap.

use super::Candidate;
use super::bounds::{Bounds, step};
use super::lists::Lists;
use crate::kernel::Kernel;
use daresay_index::postings::WINDOW;
use std::ops::Range;

/// Candidates, window by window, that wait to be refined.
#[derive(Default)]
pub(super) struct Waiting {
    candidates: Vec<Candidate>,
    /// For each window, how many skipped terms its candidates lack, and where they are.
    windows: Vec<(usize, Range<usize>)>,
}

impl Waiting {
    /// Takes one window's candidates, which lack the first `left` terms in skipping order.
    #[inline(always)]
    pub fn push(&mut self, left: usize, candidates: &mut Vec<Candidate>) {
        if !candidates.is_empty() {
            let start = self.candidates.len();
            self.candidates.append(candidates);
            self.windows.push((left, start..self.candidates.len()));
        }
    }

    /// Moves those that may reach `bar` to `candidates`, each window's together. Returns the number of look-ups.
    #[inline(always)]
    pub fn refine(
        &mut self,
        kernel: impl Kernel,
        lists: &Lists,
        bounds: &Bounds,
        bar: f64,
        candidates: &mut Vec<Candidate>,
    ) -> usize {
        self.windows.sort_by_key(|&(left, _)| left);
        let mut probes = 0;
        while let Some((most, window)) = self.windows.pop() {
            candidates.extend(&self.candidates[window]);
            for left in (self.windows.last().map_or(0, |&(left, _)| left)..most).rev() {
                if candidates.is_empty() {
                    break;
                }
                probes += candidates.len();
                look_up(kernel, lists, bounds, left, bar, candidates);
            }
        }
        self.candidates.clear();
        probes
    }
}

/// Adds the term at place `left` in skipping order.
#[inline(always)]
fn look_up(
    kernel: impl Kernel,
    lists: &Lists,
    bounds: &Bounds,
    left: usize,
    bar: f64,
    candidates: &mut Vec<Candidate>,
) {
    let term = bounds.order[left];
    for candidate in candidates.iter() {
        let chunk = lists.chunk(term, candidate.document as usize / WINDOW);
        let guess = chunk.all.as_ptr().wrapping_add(chunk.guess(candidate.document as usize % WINDOW));
        kernel.prefetch(guess.wrapping_sub(16));
        kernel.prefetch(guess.wrapping_add(16));
    }
    let (steps, rest, mut kept) = (bounds.steps[term], bounds.skipped[left], 0);
    for at in 0..candidates.len() {
        let mut candidate = candidates[at];
        let chunk = lists.chunk(term, candidate.document as usize / WINDOW);
        if let Some(index) = chunk.find(kernel, candidate.document as usize % WINDOW) {
            candidate.estimate = candidate.estimate.saturating_add(step(steps, chunk.all[index]));
        }
        candidates[kept] = candidate;
        kept += usize::from(bounds.may_reach(candidate, &rest, bar));
    }
    candidates.truncate(kept);
}
