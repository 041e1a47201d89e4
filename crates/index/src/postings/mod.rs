//! A term's documents, laid out to be scored where they are mapped.
//!
//! Documents are cut into windows of 16,384. A posting is 16 bits: the document's offset in its window,
//! then two bits for a frequency of 1, 2, 3 or "more". There is no bit packing and there are no skip
//! lists, since unpacking would cost as much as scoring: a directory says how many postings each window has.

mod writer;

pub(crate) use writer::PostingsWriter;

use crate::sealed::SealedFile;
use crate::{Result, varint};

/// The number of documents in a window.
pub const WINDOW: usize = 1 << 14;
/// The low bits of a posting whose frequency is 4 or more, and kept apart.
pub const ESCAPE: u16 = 3;
/// Postings between two running counts of escapes.
const SAMPLE: usize = 128;
const LONGEST_HEADER: usize = 20;

/// A posting's document, counted from the start of its window.
#[inline(always)]
pub fn offset(posting: u16) -> usize {
    usize::from(posting >> 2)
}

/// The bytes of each escaped frequency.
fn escape_width(max_tf: u32) -> usize {
    (max_tf.max(1).ilog2() as usize / 8 + 1).next_power_of_two()
}

struct Header {
    df: usize,
    max_tf: u32,
    directory: usize,
    escapes: usize,
    end: usize,
}

impl Header {
    fn read(file: &SealedFile, start: usize) -> Result<Self> {
        let mut bytes = file.read(0, start..start.saturating_add(LONGEST_HEADER).min(file.section_length(0)))?;
        let before = bytes.len();
        let mut next = || varint::take(&mut bytes).ok_or_else(|| file.damaged("a term's header is malformed"));
        let (df, max_tf, directory) = (next()? as usize, next()?, next()? as usize);
        let escapes = if max_tf > u32::from(ESCAPE) { next()? as usize } else { 0 };
        Ok(Self { df, max_tf, directory, escapes, end: start + before - bytes.len() })
    }
}

/// Reads only as much of a term as its document frequency needs.
pub(crate) fn document_frequency(file: &SealedFile, start: u64) -> Result<u64> {
    Ok(Header::read(file, start as usize)?.df as u64)
}

/// One term's postings in one segment, with their checksums verified.
#[derive(Clone, Copy)]
pub struct Postings<'a> {
    /// The postings, window after window, each window's in order.
    pub all: &'a [u16],
    /// The term's highest frequency in one document.
    pub max_tf: u32,
    file: &'a SealedFile,
    documents: u32,
    directory: &'a [u8],
    samples: &'a [[u8; 4]],
    escapes: &'a [u8],
}

impl<'a> Postings<'a> {
    pub(crate) fn read(file: &'a SealedFile, start: u64, documents: u32) -> Result<Self> {
        let header = Header::read(file, start as usize)?;
        let padded = (header.end + header.directory).next_multiple_of(2) - header.end;
        let samples = if header.escapes > 0 { header.df.saturating_sub(1) / SAMPLE } else { 0 };
        let length = padded + 2 * header.df + 4 * samples + header.escapes * escape_width(header.max_tf);
        let bytes = file.read(0, header.end..header.end + length)?;
        let (all, rest) = bytes[padded..].split_at(2 * header.df);
        let (samples, escapes) = rest.split_at(4 * samples);
        let all = bytemuck::try_cast_slice(all).map_err(|_| file.damaged("postings are misaligned"))?;
        let (directory, samples) = (&bytes[..header.directory], samples.as_chunks().0);
        Ok(Self { all, max_tf: header.max_tf, file, documents, directory, samples, escapes })
    }

    /// Writes where each window's postings start in [`Postings::all`], and lastly where they end.
    /// `starts` has one more entry than the segment has windows.
    pub fn window_starts(&self, starts: &mut [u32]) -> Result<()> {
        let (first, counts) = starts.split_at_mut(1);
        first[0] = 0;
        let mut total = 0u64;
        let mut add = |count: u32, start: &mut u32| {
            total += u64::from(count);
            *start = total as u32;
        };
        if self.all.len() < counts.len() {
            counts.fill(0);
            let (mut gaps, mut window) = (self.directory, 0);
            while let Some(gap) = varint::take(&mut gaps) {
                window += gap as usize;
                *counts.get_mut(window).ok_or_else(|| self.malformed())? += 1;
            }
            counts.iter_mut().for_each(|start| add(*start, start));
        } else if self.directory.len() == counts.len() {
            self.directory.iter().zip(counts).for_each(|(&count, start)| add(count.into(), start));
        } else if self.directory.len() == 2 * counts.len() {
            let wide = self.directory.as_chunks().0.iter();
            wide.zip(counts).for_each(|(&count, start)| add(u16::from_le_bytes(count).into(), start));
        } else {
            return Err(self.malformed());
        }
        if total == self.all.len() as u64 { Ok(()) } else { Err(self.malformed()) }
    }

    /// The term's frequency in the document of posting `index`.
    #[inline]
    pub fn tf(&self, index: usize) -> Result<u32> {
        let code = self.all[index] & 3;
        if code != ESCAPE {
            return Ok(u32::from(code) + 1);
        }
        let block = index / SAMPLE;
        let before =
            block.checked_sub(1).and_then(|at| self.samples.get(at)).map_or(0, |&count| u32::from_le_bytes(count));
        let within: u16 = self.all[block * SAMPLE..index].iter().map(|posting| u16::from(posting & 3 == ESCAPE)).sum();
        self.escaped(before as usize + usize::from(within))
    }

    /// Calls `visit` with each document, in order, and the term's frequency in it.
    pub fn for_each(&self, mut visit: impl FnMut(u32, u32)) -> Result<()> {
        let windows = (self.documents as usize).div_ceil(WINDOW);
        let (mut escapes, mut least) = (0.., 0);
        let mut visit_window = |window: usize, postings: &[u16]| {
            for &posting in postings {
                let document = window * WINDOW + offset(posting);
                if !(least..self.documents as usize).contains(&document) {
                    return Err(self.malformed());
                }
                least = document + 1;
                match posting & 3 {
                    ESCAPE => visit(document as u32, self.escaped(escapes.next().unwrap_or_default())?),
                    code => visit(document as u32, u32::from(code) + 1),
                }
            }
            Ok(())
        };
        // Most terms are rare, and must not cost as much as the segment has windows.
        if self.all.len() < windows {
            let (mut gaps, mut window) = (self.directory, 0);
            for posting in self.all.chunks(1) {
                window += varint::take(&mut gaps).ok_or_else(|| self.malformed())? as usize;
                visit_window(window, posting)?;
            }
            return if gaps.is_empty() { Ok(()) } else { Err(self.malformed()) };
        }
        let mut starts = vec![0; windows + 1];
        self.window_starts(&mut starts)?;
        let mut ranges = starts.array_windows().map(|&[start, end]| start as usize..end as usize).enumerate();
        ranges.try_for_each(|(window, range)| visit_window(window, &self.all[range]))
    }

    fn escaped(&self, rank: usize) -> Result<u32> {
        let width = escape_width(self.max_tf);
        let bytes = self.escapes.get(rank * width..(rank + 1) * width).ok_or_else(|| self.malformed())?;
        let tf = bytes.iter().rev().fold(0, |tf, &byte| tf << 8 | u32::from(byte));
        if (4..=self.max_tf).contains(&tf) { Ok(tf) } else { Err(self.malformed()) }
    }

    #[cold]
    fn malformed(&self) -> crate::Error {
        self.file.damaged("a term's postings are malformed")
    }
}
