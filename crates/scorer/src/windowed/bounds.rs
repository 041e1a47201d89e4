//! Upper bounds on scores, derived for each query so that k1 and b stay free. All are in counter units.
//!
//! A term scores w · g(tf · inv), where g(x) = x / (1 + x) and inv depends on the document's length.
//! Counters add w · g at one reference length, rounded up. A shorter document gains most when tf is 1, so
//! its counter times `factors[length]` bounds those terms' true sum.

use super::Candidate;
use crate::formula::Scoring;
use daresay_index::length;

/// The formula's four `f32` roundings move a term's score by less than w · 2⁻²², and rounding the sum moves
/// it by less than w · 2⁻²⁴ a term.
const MARGIN: f64 = 1.0 / (1 << 21) as f64;
/// Covers the roundings of numbers too small for `MARGIN` to hold.
const LEAST_MARGIN: f64 = f32::MIN_POSITIVE as f64;
/// The reference length ÷ the average. Estimates are loose for documents longer than the reference, and for
/// repeated terms in those much shorter.
const REFERENCE: f32 = 1.6;

/// The first terms in skipping order, taken together.
#[derive(Clone, Copy, Default)]
pub(super) struct Skipped {
    count: f64,
    /// Σ w, with margins.
    weights: f64,
    /// Σ √w.
    roots: f64,
    /// The sum of each term's own highest score.
    ceiling: f64,
    pub postings: f64,
}

impl Skipped {
    /// The most that these terms can add to a document with this much room (its length × inv).
    ///
    /// Their frequencies sum to at most its length, and by Cauchy–Schwarz Σ w / (1 + tf · inv) is then at
    /// least (Σ √w)² / (room + count). With dozens of terms this is half the sum of their own bounds.
    #[inline(always)]
    pub fn most(&self, room: f64) -> f64 {
        let shared = self.weights - self.roots * self.roots / (room + self.count);
        if shared < self.ceiling { shared } else { self.ceiling }
    }
}

pub(super) struct Bounds {
    /// Counter units in one unit of score.
    pub scale: f64,
    /// What a posting of each term adds to a counter: four 16-bit steps, by the posting's low bits.
    pub steps: Vec<u64>,
    /// The terms, those most worth skipping first.
    pub order: Vec<usize>,
    /// Entry n describes `order[..n]`.
    pub skipped: Vec<Skipped>,
    /// By length byte.
    pub factors: [f64; 256],
    pub rooms: [f64; 256],
    pub longest: usize,
    pub usual_room: f64,
    pub most_room: f64,
}

#[inline(always)]
pub(super) fn step(steps: u64, posting: u16) -> u16 {
    steps.wrapping_shr(u32::from(posting) << 4) as u16
}

fn saturation(x: f64) -> f64 {
    if x.is_finite() { x / (1.0 + x) } else { 1.0 }
}

impl Bounds {
    pub fn new(scoring: &Scoring) -> Self {
        let longest =
            scoring.index.segments().iter().map(|segment| usize::from(segment.longest())).max().unwrap_or(0).max(1);
        let inverse = |byte: usize| f64::from(scoring.inverse_norms[byte.clamp(1, 255)]);
        let reference_byte = usize::from(length::encode((REFERENCE * scoring.average_length) as u32)).min(longest);
        let reference = inverse(reference_byte);
        let (mut factors, mut rooms) = ([1.0; 256], [f64::INFINITY; 256]);
        for (byte, factor) in factors.iter_mut().enumerate().take(reference_byte) {
            *factor = (saturation(inverse(byte)) / saturation(reference).max(f64::MIN_POSITIVE)).max(1.0);
        }
        for (byte, room) in (0..255).zip(&mut rooms).take(longest + 1) {
            *room = f64::from(length::decode(byte + 1) - 1).max(1.0) * inverse(byte.into()) + f64::MIN_POSITIVE;
        }
        // A reference so long that its inv is 0 gives no scale to multiply, so the shortest length stands in.
        let reference = if reference > 0.0 { reference } else { inverse(1) };

        let terms = 0..scoring.terms.len();
        let lists = |term: usize| scoring.lists.iter().filter_map(move |lists| lists[term].as_ref());
        let max_tfs: Vec<f64> =
            terms.clone().map(|term| lists(term).map(|list| list.max_tf).max().unwrap_or(1).max(1).into()).collect();
        let postings: Vec<f64> =
            terms.clone().map(|term| lists(term).map(|list| list.all.len() as f64).sum()).collect();
        let weight = |term: usize| f64::from(scoring.terms[term].weight);
        let most =
            |term: usize, tf: f64, inverse: f64| weight(term) * (saturation(tf * inverse) + MARGIN) + LEAST_MARGIN;

        let heaviest_sum: f64 = terms.clone().map(|term| most(term, max_tfs[term], reference)).sum();
        let scale = (usize::from(u16::MAX) - terms.len()) as f64 / heaviest_sum;
        let steps = terms.clone().map(|term| {
            let step = |tf: f64| (scale * most(term, tf.min(max_tfs[term]), reference)) as u64 + 1;
            step(1.0) | step(2.0) << 16 | step(3.0) << 32 | step(f64::INFINITY) << 48
        });

        let worth: Vec<f64> = terms.clone().map(|term| weight(term) / postings[term]).collect();
        let mut order: Vec<usize> = terms.clone().collect();
        order.sort_unstable_by(|&a, &b| worth[a].total_cmp(&worth[b]));
        let sums = order.iter().scan(Skipped::default(), |sum, &term| {
            sum.count += 1.0;
            sum.weights += scale * most(term, 1.0, f64::INFINITY);
            sum.roots += (scale * weight(term)).sqrt();
            sum.ceiling += scale * most(term, max_tfs[term], inverse(1));
            sum.postings += postings[term];
            Some(*sum)
        });
        let skipped = [Skipped::default()].into_iter().chain(sums).collect();
        let (usual_room, most_room) = (rooms[reference_byte], rooms[..=longest].iter().copied().fold(0.0, f64::max));
        Self { scale, steps: steps.collect(), order, skipped, factors, rooms, longest, usual_room, most_room }
    }

    /// Whether `candidate` can still reach `bar`, when only `rest` is not in its estimate.
    #[inline(always)]
    pub fn may_reach(&self, candidate: Candidate, rest: &Skipped, bar: f64) -> bool {
        let length = usize::from(candidate.length);
        f64::from(candidate.estimate) * self.factors[length] + rest.most(self.rooms[length]) >= bar
    }

    /// The least counter with which a document can reach `bar` while `skip` terms are left out.
    pub fn gate(&self, bar: f64, skip: usize) -> Gate {
        let (skipped, mut by_length) = (self.skipped[skip], [1; 256]);
        for (byte, least) in by_length.iter_mut().enumerate().take(self.longest + 1) {
            *least = (((bar - skipped.most(self.rooms[byte])) / self.factors[byte]) as u16).max(1);
        }
        Gate { least: by_length[1..=self.longest].iter().copied().min().unwrap_or(1), by_length }
    }
}

pub(super) struct Gate {
    /// For a document of any length.
    pub least: u16,
    pub by_length: [u16; 256],
}
