//! Merges the runs that wait in memory into a segment's terms. Each range of terms is merged on a thread of its own.

use super::BuildOptions;
use super::run::{MARK_EVERY, Run, sort_key, take_postings};
use crate::segment::{EncodedTerms, TermsWriter};
use crate::{Result, varint};
use std::cmp::Reverse;
use std::collections::VecDeque;
use std::collections::binary_heap::{BinaryHeap, PeekMut};
use std::thread::ScopedJoinHandle;

/// The marks sampled for each range: enough for ranges of about one size.
const SAMPLES: usize = 64;

/// Writes the terms of `runs`, each given with the number of its first document.
pub(super) fn flush(runs: &[(u32, Run)], writer: &mut TermsWriter, options: &BuildOptions) -> Result<()> {
    let stride = (options.range_bytes() / MARK_EVERY / SAMPLES).max(1);
    let mut sample: Vec<&[u8]> = runs.iter().flat_map(|(_, run)| run.marked_terms()).step_by(stride).collect();
    sample.sort_unstable();
    let ends = sample.iter().step_by(SAMPLES).skip(1).map(Some).chain([None]);
    let (documents, mut starts) = (writer.documents(), vec![0; runs.len()]);
    let mut append = |(range, _): (ScopedJoinHandle<EncodedTerms>, usize)| {
        writer.append(&range.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    };
    std::thread::scope(|scope| {
        let mut pending = VecDeque::new();
        for end in ends {
            let cut = runs.iter().zip(&mut starts).map(|((first, run), start)| {
                let end = end.map_or(run.bytes.len(), |end| run.offset_of(end));
                (*first, &run.bytes[std::mem::replace(start, end)..end])
            });
            let range: Vec<(u32, &[u8])> = cut.collect();
            let size: usize = range.iter().map(|(_, bytes)| bytes.len()).sum();
            while (pending.len() > options.workers()
                || size + pending.iter().map(|(_, size)| size).sum::<usize>() > options.flushing_bytes())
                && let Some(oldest) = pending.pop_front()
            {
                append(oldest)?;
            }
            pending.push_back((scope.spawn(move || merge(range, documents)), size));
        }
        pending.into_iter().try_for_each(append)
    })
}

fn merge(mut rests: Vec<(u32, &[u8])>, documents: u32) -> EncodedTerms {
    fn head<'r>(rest: &mut &'r [u8], run: usize) -> Option<Reverse<(u64, &'r [u8], usize)>> {
        varint::take_bytes(rest).map(|term| Reverse((sort_key(term), term, run)))
    }
    let mut heads: BinaryHeap<_> = rests.iter_mut().zip(0..).filter_map(|((_, rest), run)| head(rest, run)).collect();
    let (mut encoded, mut current): (_, &[u8]) = (EncodedTerms::new(documents), &[]);
    while let Some(mut least) = heads.peek_mut() {
        let Reverse((_, term, run)) = *least;
        if term != current {
            encoded.finish_term(current);
            current = term;
        }
        let (first, mut rest) = rests[run];
        take_postings(&mut rest, first, |document, tf| encoded.postings.push(document, tf));
        match head(&mut rest, run) {
            Some(following) => *least = following,
            None => drop(PeekMut::pop(least)),
        }
        rests[run].1 = rest;
    }
    encoded.finish_term(current);
    encoded
}
