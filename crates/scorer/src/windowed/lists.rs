//! The query's postings in one segment, with direct access to each window's.

use crate::Result;
use crate::kernel::{Kernel, LANES, first_lanes};
use daresay_index::Segment;
use daresay_index::postings::{Postings, WINDOW, offset};
use std::ops::Range;

pub(super) struct Lists<'a> {
    pub segment: &'a Segment,
    pub lengths: &'a [u8],
    pub windows: usize,
    pub postings: &'a [Option<Postings<'a>>],
    all: Vec<&'a [u16]>,
    /// By term, then by window.
    starts: Vec<u32>,
}

impl<'a> Lists<'a> {
    pub fn new(segment: &'a Segment, postings: &'a [Option<Postings<'a>>]) -> Result<Self> {
        let lengths = segment.lengths()?;
        let windows = lengths.len().div_ceil(WINDOW);
        let mut starts = vec![0; postings.len() * (windows + 1)];
        for (list, starts) in postings.iter().zip(starts.chunks_exact_mut(windows + 1)) {
            list.iter().try_for_each(|list| list.window_starts(starts))?;
        }
        let all = postings.iter().map(|list| list.map_or(&[][..], |list| list.all)).collect();
        Ok(Self { segment, lengths, windows, postings, all, starts })
    }

    /// Starts fetching the beginning of each term's postings in `windows`, all at once.
    #[inline(always)]
    pub fn prefetch(&self, kernel: impl Kernel, terms: &[usize], windows: &Range<usize>) {
        const POSTINGS_A_LINE: usize = 32;
        const LINES: usize = 6;
        for &term in terms {
            let starts = &self.starts[term * (self.windows + 1)..];
            let (start, end) = (starts[windows.start] as usize, starts[windows.end] as usize);
            for at in (start..end + POSTINGS_A_LINE).step_by(POSTINGS_A_LINE).take(LINES) {
                kernel.prefetch(self.all[term].as_ptr().wrapping_add(at));
            }
        }
    }

    #[inline(always)]
    pub fn chunk(&self, term: usize, window: usize) -> Chunk<'a> {
        let at = term * (self.windows + 1) + window;
        Chunk { all: self.all[term], range: self.starts[at] as usize..self.starts[at + 1] as usize }
    }

    /// The frequency in posting `index` of a term's chunk.
    #[inline(always)]
    pub fn tf(&self, term: usize, window: usize, index: usize) -> Result<u32> {
        let list = self.postings[term].as_ref().ok_or_else(|| self.segment.contradiction())?;
        Ok(list.tf(self.chunk(term, window).range.start + index)?)
    }
}

/// One term's postings in one window.
#[derive(Clone)]
pub(super) struct Chunk<'a> {
    pub all: &'a [u16],
    pub range: Range<usize>,
}

impl<'a> Chunk<'a> {
    #[inline(always)]
    pub fn postings(&self) -> &'a [u16] {
        &self.all[self.range.clone()]
    }

    /// How many postings ahead to prefetch: the next window's follow these, and are about as many.
    #[inline(always)]
    pub fn ahead(&self) -> usize {
        self.range.len().max(128) + 32
    }

    /// The postings and whatever follows them, in whole vectors; `None` at the end of the list.
    #[inline(always)]
    pub fn padded(&self) -> Option<&'a [[u16; LANES]]> {
        self.all[self.range.start..].as_chunks().0.get(..self.range.len().div_ceil(LANES))
    }

    /// Where a document's posting would be if the postings were spread evenly.
    #[inline(always)]
    pub fn guess(&self, wanted: usize) -> usize {
        self.range.start + wanted * self.range.len() / WINDOW
    }

    /// The index in `all` of the posting at offset `wanted`: two interpolations, then one vector compare.
    #[inline(always)]
    pub fn find(&self, kernel: impl Kernel, wanted: usize) -> Option<usize> {
        let Range { start, end } = self.range;
        if let Some(last_block) = self.all.len().checked_sub(LANES) {
            let guess = self.guess(wanted).min(self.all.len() - 1);
            let error =
                ((wanted as isize - offset(self.all[guess]) as isize) * (end - start) as isize) >> WINDOW.ilog2();
            let centred = guess.saturating_add_signed(error - LANES as isize / 2);
            let first = centred.min(end.saturating_sub(LANES)).max(start).min(last_block);
            let block = self.all[first..].first_chunk()?;
            let before = |index: usize| first_lanes(index.saturating_sub(first));
            let found = kernel.matches(block, wanted as u16) & before(end) & !before(start);
            let brackets = ((first <= start) | (offset(block[0]) <= wanted))
                & ((first + LANES >= end) | (offset(block[LANES - 1]) >= wanted));
            if brackets {
                return (found != 0).then(|| first + found.trailing_zeros() as usize);
            }
        }
        self.postings().binary_search_by_key(&wanted, |&posting| offset(posting)).ok().map(|at| start + at)
    }
}
