//! The best k documents so far. Ties are settled by external id, which is read as late as possible.

use crate::{Hit, Result};
use daresay_index::{Address, IndexReader};
use std::cmp::Reverse;

/// How many tied documents may wait beyond k before their ids are read.
const MOST_TIES: usize = 1 << 14;

pub(crate) struct Top<'a> {
    index: &'a IndexReader,
    k: usize,
    pool: Vec<(f32, Address)>,
    /// At least k documents score this much, or it is 0.
    pub floor: f32,
    trim_at: usize,
}

impl<'a> Top<'a> {
    pub fn new(index: &'a IndexReader, k: usize) -> Self {
        Self { index, k, pool: Vec::new(), floor: 0.0, trim_at: 2 * k + 64 }
    }

    pub fn len(&self) -> usize {
        self.pool.len()
    }

    #[inline]
    pub fn offer(&mut self, score: f32, address: Address) -> Result<()> {
        if score >= self.floor {
            self.pool.push((score, address));
            if self.pool.len() >= self.trim_at {
                self.trim()?;
            }
        }
        Ok(())
    }

    /// The score at `rank`, counted from 1.
    pub fn score_at(&mut self, rank: usize) -> Option<f32> {
        let at = rank.checked_sub(1).filter(|&at| at < self.pool.len())?;
        // Scores are never negative, so their bits order as they do.
        Some(self.pool.select_nth_unstable_by_key(at, |(score, _)| Reverse(score.to_bits())).1.0)
    }

    /// Raises the floor to the k-th score, and drops what is below it.
    pub fn trim(&mut self) -> Result<()> {
        if let Some(kth) = self.score_at(self.k) {
            self.floor = kth;
            self.pool.retain(|&(score, _)| score >= kth);
        }
        if self.pool.len() > self.k + MOST_TIES {
            self.pool = self.ranked()?.into_iter().map(|hit| (hit.score, hit.address)).collect();
        }
        self.trim_at = 2 * self.pool.len().max(self.k) + 64;
        Ok(())
    }

    pub fn absorb(&mut self, other: Self) {
        self.pool.extend(other.pool);
    }

    /// Forgets documents that are about to be offered again. The floor stays, since they still exist.
    pub fn forget(&mut self, again: impl Fn(Address) -> bool) {
        self.pool.retain(|&(_, address)| !again(address));
    }

    pub fn into_hits(mut self) -> Result<Vec<Hit>> {
        self.trim()?;
        self.ranked()
    }

    fn ranked(&mut self) -> Result<Vec<Hit>> {
        self.pool.sort_unstable_by_key(|(score, _)| Reverse(score.to_bits()));
        let ids = self.index.ids(self.pool.iter().map(|&(_, address)| address))?;
        let hit = |(id, &(score, address))| Hit { id, score, address };
        let mut hits: Vec<Hit> = ids.into_iter().zip(&self.pool).map(hit).collect();
        hits.chunk_by_mut(|a, b| a.score == b.score).for_each(|tied| tied.sort_unstable_by(|a, b| a.id.cmp(&b.id)));
        hits.truncate(self.k);
        Ok(hits)
    }
}
