//! Adds a window's postings into counters that stay in the first-level cache, and finds the high ones.

use super::Candidate;
use super::bounds::{Bounds, Gate, step};
use super::lists::{Chunk, Lists};
use crate::Result;
use crate::kernel::Kernel;
use daresay_index::postings::{WINDOW, offset};

/// With fewer postings than this, visiting them again is cheaper than scanning the counters.
const SPARSE: usize = 192;

const GROUP: usize = 8;
/// From entry `GROUP - n` on, the first n are all ones.
static LIVE: [u64; 2 * GROUP] = [!0, !0, !0, !0, !0, !0, !0, !0, 0, 0, 0, 0, 0, 0, 0, 0];

#[repr(align(64))]
struct Counters([u16; WINDOW]);

pub(super) struct Sweep {
    /// All 0 between windows.
    counters: Box<Counters>,
    /// Offsets that passed the length-blind test.
    passed: Vec<u16>,
}

/// The terms being swept in one window.
pub(super) struct Swept<'a> {
    pub lists: &'a Lists<'a>,
    pub terms: &'a [usize],
    pub window: usize,
}

impl Swept<'_> {
    /// The counters that the window's documents use, in blocks of 64.
    fn blocks(&self) -> usize {
        (self.lists.lengths.len() - self.window * WINDOW).min(WINDOW).div_ceil(64)
    }
}

impl Sweep {
    pub fn new() -> Self {
        Self { counters: Box::new(Counters([0; WINDOW])), passed: Vec::new() }
    }

    /// Returns the number of postings added.
    #[inline(always)]
    pub fn add(&mut self, kernel: impl Kernel, swept: &Swept, bounds: &Bounds) -> usize {
        let mut total = 0;
        for &term in swept.terms {
            let chunk = swept.lists.chunk(term, swept.window);
            self.add_chunk(&chunk, bounds.steps[term], |group| kernel.prefetch(group.wrapping_add(chunk.ahead())));
            total += chunk.range.len();
        }
        total
    }

    #[inline(always)]
    pub fn add_chunk(&mut self, chunk: &Chunk, steps: u64, before_group: impl Fn(*const u16)) {
        let counters = &mut self.counters.0;
        let mut add = |posting: u16, steps: u64| {
            let counter = &mut counters[offset(posting)];
            *counter = counter.wrapping_add(step(steps, posting));
        };
        let (groups, rest) = chunk.postings().as_chunks::<GROUP>();
        for group in groups {
            before_group(group.as_ptr());
            (*group).into_iter().for_each(|posting| add(posting, steps));
        }
        // A whole group, with steps of 0 past the end, costs less than a loop whose length is a surprise.
        match chunk.all[chunk.range.end - rest.len()..].first_chunk::<GROUP>() {
            Some(&group) => {
                let lanes = &LIVE[GROUP - rest.len()..][..GROUP];
                group.into_iter().zip(lanes).for_each(|(posting, live)| add(posting, steps & live));
            }
            None => rest.iter().for_each(|&posting| add(posting, steps)),
        }
    }

    #[inline(always)]
    pub fn take_counter(&mut self, offset: usize) -> u16 {
        std::mem::take(&mut self.counters.0[offset])
    }

    /// A counter value that at least `count` documents reach, and not many more; or 1.
    #[inline(always)]
    pub fn cut(&self, kernel: impl Kernel, swept: &Swept, count: usize) -> u16 {
        let mut cut = 0;
        for bit in (2..16).rev() {
            let mut reached = 0;
            for block in &self.counters.0.as_chunks().0[..swept.blocks()] {
                reached += kernel.at_least(block, cut | 1 << bit).count_ones() as usize;
            }
            cut |= u16::from(reached >= count) << bit;
            if (count..=count + count / 4).contains(&reached) {
                break;
            }
        }
        cut.max(1)
    }

    /// Moves the documents that pass `gate` to `candidates`, and returns how many needed a look at their length.
    #[inline(always)]
    pub fn take(
        &mut self,
        kernel: impl Kernel,
        swept: &Swept,
        postings: usize,
        gate: &Gate,
        candidates: &mut Vec<Candidate>,
    ) -> Result<usize> {
        self.passed.clear();
        if postings < SPARSE {
            self.revisit(swept, gate.least);
        } else {
            self.scan(kernel, swept, gate.least);
        }
        let (first, mut kept) = (swept.window * WINDOW, candidates.len());
        let lengths = &swept.lists.lengths[first..];
        candidates.resize(kept + self.passed.len(), Candidate::default());
        for &at in &self.passed {
            let at = usize::from(at) % WINDOW;
            let &length = lengths.get(at).ok_or_else(|| swept.lists.segment.contradiction())?;
            // Taking the counter also keeps a document that was passed twice from being kept twice.
            let estimate = std::mem::take(&mut self.counters.0[at]);
            candidates[kept] = Candidate { document: (first + at) as u32, estimate, length };
            kept += usize::from(estimate >= gate.by_length[usize::from(length)]);
        }
        candidates.truncate(kept);
        Ok(self.passed.len())
    }

    /// `sifted` says that other terms were added too.
    #[inline(always)]
    pub fn clear(&mut self, swept: &Swept, postings: usize, sifted: bool) {
        if postings < SPARSE && !sifted {
            for &term in swept.terms {
                swept
                    .lists
                    .chunk(term, swept.window)
                    .postings()
                    .iter()
                    .for_each(|&posting| self.counters.0[offset(posting)] = 0);
            }
        } else {
            self.counters.0[..64 * swept.blocks()].fill(0);
        }
    }

    #[inline(always)]
    fn revisit(&mut self, swept: &Swept, least: u16) {
        let mut count = 0;
        self.passed.resize(SPARSE, 0);
        for &term in swept.terms {
            for &posting in swept.lists.chunk(term, swept.window).postings() {
                self.passed[count] = offset(posting) as u16;
                count += usize::from(self.counters.0[offset(posting)] >= least);
            }
        }
        self.passed.truncate(count);
    }

    /// The blocks with a high counter are listed first, without a branch, since which they are is unpredictable.
    #[inline(always)]
    fn scan(&mut self, kernel: impl Kernel, swept: &Swept, least: u16) {
        let (mut marked, mut count) = ([(0u64, 0u16); WINDOW / 64], 0);
        for (number, block) in self.counters.0.as_chunks().0[..swept.blocks()].iter().enumerate() {
            let marks = kernel.at_least(block, least);
            marked[count % (WINDOW / 64)] = (marks, 64 * number as u16);
            count += usize::from(marks != 0);
        }
        let lengths = swept.lists.lengths[swept.window * WINDOW..].as_ptr();
        for &(mut marks, first) in &marked[..count] {
            kernel.prefetch(lengths.wrapping_add(first.into()));
            while marks != 0 {
                self.passed.push(first + marks.trailing_zeros() as u16);
                marks &= marks - 1;
            }
        }
    }
}
