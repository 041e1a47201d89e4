//! The fast path. It only ever decides which documents to score; every score comes from the exact formula.
//!
//! Window by window, [`sweep`] adds up 16-bit upper estimates from all but the common, light terms.
//! [`sift`] and [`refine`] add those for the few documents that could still reach the bar, and [`exact`]
//! scores the survivors. The bar is a guess at the final k-th score, made from a scattered sample of the
//! index; the stripes for which it proves too high are searched again.

mod bounds;
mod budget;
mod exact;
mod lists;
mod pass;
mod refine;
mod sift;
mod sweep;

use crate::formula::Scoring;
use crate::kernel::{Job, Kernel};
use crate::{Hit, Request, Result};
use bounds::Bounds;
use daresay_index::Address;
use daresay_index::postings::WINDOW;
use lists::Lists;
use pass::Pass;
use std::ops::Range;

/// Beyond this, rounding each term up by one leaves 16-bit counters too coarse.
const MOST_TERMS: usize = 16_384;
/// Bounds the tables of window starts, at four bytes an entry.
const MOST_STARTS: usize = 1 << 25;
/// Enough stripes for a fair sample early on.
const WANTED_STRIPES: usize = 48;
/// A stripe's postings should still be in the cache when its survivors are scored.
const WIDEST_STRIPE: usize = 8;

/// Neighbouring windows of one segment.
#[derive(Clone)]
struct Stripe {
    segment: usize,
    windows: Range<usize>,
}

/// A document that may reach the bar.
#[derive(Clone, Copy, Default)]
struct Candidate {
    document: u32,
    /// From the terms seen so far, in counter units.
    estimate: u16,
    length: u8,
}

/// All that the threads of one search share.
struct Plan<'a> {
    scoring: &'a Scoring<'a>,
    bounds: Bounds,
    segments: Vec<Lists<'a>>,
    documents: usize,
    k: usize,
    threads: usize,
}

pub(crate) fn can_resolve(scoring: &Scoring) -> bool {
    let starts = scoring.index.documents() as usize / WINDOW + 2 * scoring.lists.len();
    scoring.terms.len() <= MOST_TERMS && scoring.terms.len() * starts <= MOST_STARTS
}

pub(crate) fn search(scoring: &Scoring, request: &Request) -> Result<Vec<Hit>> {
    let segments =
        scoring.index.segments().iter().zip(&scoring.lists).map(|(segment, lists)| Lists::new(segment, lists));
    let (segments, documents) = (segments.collect::<Result<_>>()?, scoring.index.documents() as usize);
    request.instructions.run(&Plan {
        scoring,
        bounds: Bounds::new(scoring),
        segments,
        documents,
        k: request.k,
        threads: request.threads,
    })
}

impl Job for &Plan<'_> {
    type Output = Result<Vec<Hit>>;

    fn run<K: Kernel>(self, kernel: K) -> Result<Vec<Hit>> {
        let stripes = self.scattered_stripes();
        let threads = self.threads.clamp(1, stripes.len().div_ceil(4).max(1));
        let share = |thread: usize| {
            let mut pass = Pass::new(self, kernel);
            stripes.iter().skip(thread).step_by(threads).try_for_each(|stripe| pass.search(stripe)).map(|()| pass)
        };
        let mut pass = std::thread::scope(|scope| {
            let others: Vec<_> = (1..threads).map(|thread| scope.spawn(move || share(thread))).collect();
            let mut pass = share(0)?;
            for other in others {
                pass.absorb(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
            }
            Result::<_>::Ok(pass)
        })?;
        pass.make_good()?;
        pass.into_hits()
    }
}

impl Plan<'_> {
    /// Every stripe once, in an order whose every beginning is spread evenly over the collection.
    fn scattered_stripes(&self) -> Vec<Stripe> {
        let width = (self.documents / WINDOW / WANTED_STRIPES).clamp(1, WIDEST_STRIPE);
        let mut stripes = Vec::new();
        for (segment, lists) in self.segments.iter().enumerate() {
            let stripe = |first: usize| Stripe { segment, windows: first..lists.windows.min(first + width) };
            stripes.extend((0..lists.windows).step_by(width).map(stripe));
        }
        let mut order: Vec<usize> = (0..stripes.len()).collect();
        order.sort_unstable_by_key(|at| at.reverse_bits());
        order.into_iter().map(|at| stripes[at].clone()).collect()
    }
}

impl Stripe {
    fn key(&self) -> (usize, usize) {
        (self.segment, self.windows.start)
    }

    /// Whether one of `stripes`, which are sorted by key, holds the document.
    fn any_holds(stripes: &[Self], address: Address) -> bool {
        let (segment, window) = (address.segment as usize, address.document as usize / WINDOW);
        let before = &stripes[..stripes.partition_point(|stripe| stripe.key() <= (segment, window))];
        before.last().is_some_and(|stripe| stripe.segment == segment && stripe.windows.contains(&window))
    }
}
