//! The exact scores of one window's survivors. Their postings are first picked out of every term's, and then
//! scored in one loop, since a loop for each term would mostly pay for its unpredictable end.

use super::Candidate;
use super::lists::{Chunk, Lists};
use crate::Result;
use crate::formula::{Scoring, term_score};
use crate::kernel::{Filter, Kernel, LANES};
use daresay_index::postings::{ESCAPE, WINDOW, offset};

/// Walking this many postings costs about as much as finding one.
const POSTINGS_PER_PROBE: usize = 14;
/// The same, with a filter.
const FILTERED_POSTINGS_PER_PROBE: usize = 200;
/// With more survivors, a filter passes too much to pay.
const MOST_FILTERED: usize = 512;
/// Picked postings are scored while they still fit in the first-level cache.
const MOST_PICKED: usize = 2048;

#[derive(Default)]
pub(super) struct Exact<'a> {
    /// For each document of the window, its slot: its place among the survivors plus one. All 0 between windows.
    slots: Vec<u16>,
    /// By slot. Slot 0 takes what a filter passes by mistake.
    sums: Vec<f64>,
    inverse_norms: Vec<f32>,
    /// The terms that `picked` is from.
    sources: Vec<Source<'a>>,
    /// Indexes into the sources' postings, source after source.
    picked: Vec<u16>,
    /// Where a source's part of `picked` starts, its number; elsewhere 0.
    changes: Vec<u16>,
}

struct Source<'a> {
    postings: &'a [u16],
    weight: f32,
    term: u16,
}

impl<'a> Exact<'a> {
    /// One sum for each of `survivors`, which share a window.
    #[inline(always)]
    pub fn score<K: Kernel>(
        &mut self,
        kernel: K,
        scoring: &Scoring,
        lists: &Lists<'a>,
        survivors: &[Candidate],
    ) -> Result<&[f64]> {
        let window = survivors[0].document as usize / WINDOW;
        let places = || survivors.iter().map(|survivor| survivor.document as usize % WINDOW);
        self.slots.resize(WINDOW, 0);
        places().zip(1..).for_each(|(place, slot)| self.slots[place] = slot);
        self.sums.clear();
        self.sums.resize(survivors.len() + 1, 0.0);
        self.inverse_norms.clear();
        self.inverse_norms.push(1.0);
        self.inverse_norms.extend(survivors.iter().map(|survivor| scoring.inverse_norms[usize::from(survivor.length)]));
        let (filters, mut filter) = (K::FILTERS && survivors.len() <= MOST_FILTERED, Filter::default());
        places().filter(|_| filters).for_each(|place| filter.insert(place));
        let longest_walk = survivors.len() * if filters { FILTERED_POSTINGS_PER_PROBE } else { POSTINGS_PER_PROBE };
        let mut count = 0;
        for (number, term) in scoring.terms.iter().enumerate() {
            let chunk = lists.chunk(number, window);
            let postings = chunk.postings();
            let room = count + postings.len().min(longest_walk).max(survivors.len()) + LANES;
            if self.picked.len() < room {
                self.picked.resize(room + MOST_PICKED, 0);
                self.changes.resize(room + MOST_PICKED, 0);
            }
            self.changes[count] = self.sources.len() as u16;
            self.sources.push(Source { postings, weight: term.weight, term: number as u16 });
            let picked = &mut self.picked[count..];
            count += if postings.len() > longest_walk {
                probe(kernel, &chunk, places(), picked)
            } else if filters && let Some(padded) = chunk.padded() {
                sift(kernel, padded, postings.len(), &filter, picked)
            } else {
                walk(postings, &self.slots, picked)
            };
            if count >= MOST_PICKED {
                self.add_picked(std::mem::take(&mut count), lists, window)?;
            }
        }
        self.add_picked(count, lists, window)?;
        places().for_each(|place| self.slots[place] = 0);
        Ok(&self.sums[1..])
    }

    #[inline(always)]
    fn add_picked(&mut self, count: usize, lists: &Lists, window: usize) -> Result<()> {
        let (slots, sums, sources, mut number) = (&self.slots[..WINDOW], &mut self.sums[..], &self.sources[..], 0);
        let inverse_norms = &self.inverse_norms[..sums.len()];
        for (&index, &change) in self.picked[..count].iter().zip(&self.changes) {
            number = change.max(number);
            let source = &sources[usize::from(number)];
            let posting = source.postings[usize::from(index)];
            let slot = usize::from(slots[offset(posting)]);
            let tf = match posting & 3 {
                ESCAPE => lists.tf(source.term.into(), window, index.into())?,
                code => u32::from(code) + 1,
            };
            sums[slot] += f64::from(term_score(source.weight, tf, inverse_norms[slot]));
        }
        self.changes.iter_mut().take(count + 1).for_each(|change| *change = 0);
        self.sources.clear();
        Ok(())
    }
}

/// This and the next two write indexes into a chunk's postings to `picked`, and return how many.
#[inline(always)]
fn probe(kernel: impl Kernel, chunk: &Chunk, places: impl Iterator<Item = usize>, picked: &mut [u16]) -> usize {
    let mut count = 0;
    for place in places {
        let found = chunk.find(kernel, place);
        picked[count] = found.unwrap_or(0).wrapping_sub(chunk.range.start) as u16;
        count += usize::from(found.is_some());
    }
    count
}

#[inline(always)]
fn sift(kernel: impl Kernel, padded: &[[u16; LANES]], length: usize, filter: &Filter, picked: &mut [u16]) -> usize {
    let (mut indexes, mut count) = (std::array::from_fn(|lane| lane as u16), 0);
    for (postings, first) in padded.iter().zip((0..).step_by(LANES)) {
        let passed = kernel.may_match(postings, length - first, filter);
        picked[count..][..LANES].copy_from_slice(&kernel.compress(&indexes, passed));
        count += passed.count_ones() as usize;
        indexes.iter_mut().for_each(|index| *index = index.wrapping_add(LANES as u16));
    }
    count
}

#[inline(always)]
fn walk(postings: &[u16], slots: &[u16], picked: &mut [u16]) -> usize {
    let (slots, mut count) = (&slots[..WINDOW], 0);
    for (index, &posting) in postings.iter().enumerate() {
        picked[count] = index as u16;
        count += usize::from(slots[offset(posting)] != 0);
    }
    count
}
