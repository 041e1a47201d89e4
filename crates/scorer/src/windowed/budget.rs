//! Chooses how many terms to skip. Each one skipped saves its postings and lets more candidates through,
//! and how many more is learnt from the stripes already searched. No choice here can change a result.

use super::bounds::Bounds;
use daresay_index::postings::WINDOW;

/// Costs, in units of one swept posting.
const CHUNK_COST: f64 = 50.0;
const PROBE_COST: f64 = 30.0;
const CANDIDATE_COST: f64 = 6.0;
/// The work of refining grows about as this power of 1 ÷ (the bar − the skipped terms' bound).
const STEEPNESS: i32 = 6;

pub(super) struct Budget {
    windows: f64,
    /// One window's cost of refining × its gap to the power of `STEEPNESS`.
    difficulty: Option<f64>,
    gap: f64,
}

impl Budget {
    pub fn new(documents: usize) -> Self {
        Self { windows: (documents as f64 / WINDOW as f64).max(1.0), difficulty: None, gap: 0.0 }
    }

    pub fn choose(&mut self, bounds: &Bounds, bar: f64) -> usize {
        let terms = bounds.order.len();
        let postings = |skip: usize| (bounds.skipped[terms].postings - bounds.skipped[skip].postings) / self.windows;
        let gap = |skip: usize| bar - bounds.skipped[skip].most(bounds.usual_room);
        let difficulty = self.difficulty.unwrap_or_else(|| 0.2 * postings(0) * (0.6 * bar).powi(STEEPNESS));
        let (mut best, mut least) = (0, f64::INFINITY);
        // A document with only skipped terms is never seen, so it must be unable to reach the bar.
        for skip in (0..terms).take_while(|&skip| bounds.skipped[skip].most(bounds.most_room) < bar) {
            let every_posting_a_candidate = postings(skip) * (CANDIDATE_COST + PROBE_COST * (skip as f64).sqrt());
            let refining = (difficulty / gap(skip).powi(STEEPNESS)).min(every_posting_a_candidate);
            let cost = postings(skip) + CHUNK_COST * (terms - skip) as f64 + refining;
            if cost < least {
                (best, least) = (skip, cost);
            }
        }
        self.gap = gap(best);
        best
    }

    /// Records what the last choice led to.
    pub fn learn(&mut self, windows: usize, candidates: usize, probes: usize) {
        let cost = (CANDIDATE_COST * candidates as f64 + PROBE_COST * (probes + 1) as f64) / windows as f64;
        let seen = cost * self.gap.powi(STEEPNESS);
        self.difficulty = Some(self.difficulty.map_or(seen, |before| 0.7 * before + 0.3 * seen));
    }
}
