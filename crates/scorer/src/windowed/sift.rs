//! Adds skipped terms for a window with many candidates. Passing all of a term's postings through a filter of the
//! candidates is some five times cheaper than sweeping them, and beats a look-up for each candidate until few are left.

use super::Candidate;
use super::bounds::Bounds;
use super::lists::{Chunk, Lists};
use super::sweep::Sweep;
use crate::kernel::{Filter, Kernel, LANES};
use daresay_index::postings::WINDOW;

/// Sifting this many postings costs about as much as finding one.
const POSTINGS_PER_PROBE: usize = 400;
/// What starting on a term costs, in sifted postings.
const TERM_COST: usize = 400;
/// Candidates are weeded out, and the filter made anew, after this many postings for each.
const POSTINGS_PER_WEEDING: usize = 250;

#[derive(Default)]
pub(super) struct Sieve {
    picked: Vec<u16>,
}

/// One window's search.
pub(super) struct Sifted<'a> {
    pub lists: &'a Lists<'a>,
    pub bounds: &'a Bounds,
    pub window: usize,
    pub bar: f64,
}

impl Sieve {
    /// Takes terms from the end of the first `left` in skipping order while that pays, and returns how many remain.
    /// It leaves counters of `sweep` above 0.
    #[inline(always)]
    pub fn sift<K: Kernel>(
        &mut self,
        kernel: K,
        sweep: &mut Sweep,
        &Sifted { lists, bounds, window, bar }: &Sifted,
        mut left: usize,
        candidates: &mut Vec<Candidate>,
    ) -> usize {
        if !K::FILTERS {
            return left;
        }
        let next = |left: usize, candidates: usize| {
            let term = *bounds.order[..left].last()?;
            let chunk = lists.chunk(term, window);
            (chunk.range.len() + TERM_COST < candidates * POSTINGS_PER_PROBE).then_some((chunk, bounds.steps[term]))
        };
        let place = |candidate: &Candidate| candidate.document as usize % WINDOW;
        while next(left, candidates.len()).is_some() {
            let (mut filter, mut work) = (Filter::default(), 0);
            candidates.iter().for_each(|candidate| filter.insert(place(candidate)));
            while work < candidates.len() * POSTINGS_PER_WEEDING
                && let Some((chunk, steps)) = next(left, candidates.len())
            {
                sweep.add_chunk(&self.pick(kernel, &chunk, &filter), steps, |_| {});
                work += chunk.range.len() + TERM_COST;
                left -= 1;
            }
            let (rest, mut kept) = (bounds.skipped[left], 0);
            for at in 0..candidates.len() {
                let mut candidate = candidates[at];
                candidate.estimate = candidate.estimate.saturating_add(sweep.take_counter(place(&candidate)));
                candidates[kept] = candidate;
                kept += usize::from(bounds.may_reach(candidate, &rest, bar));
            }
            candidates.truncate(kept);
        }
        left
    }

    /// The postings that may be in `filter`.
    #[inline(always)]
    fn pick<'a>(&'a mut self, kernel: impl Kernel, chunk: &Chunk<'a>, filter: &Filter) -> Chunk<'a> {
        let (length, mut count) = (chunk.range.len(), 0);
        let Some(padded) = chunk.padded() else { return chunk.clone() };
        if self.picked.len() < length + LANES {
            self.picked.resize(length + LANES, 0);
        }
        let picked = &mut self.picked[..];
        for (postings, first) in padded.iter().zip((0..).step_by(LANES)) {
            kernel.prefetch(postings.as_ptr().wrapping_add(chunk.ahead()));
            let passed = kernel.may_match(postings, length - first, filter);
            picked[count..][..LANES].copy_from_slice(&kernel.compress(postings, passed));
            count += passed.count_ones() as usize;
        }
        Chunk { all: picked, range: 0..count }
    }
}
