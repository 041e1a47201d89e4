//! A batch's postings in term order, packed to wait in memory until there are enough for a segment.

use crate::varint;

/// Bytes between two marks.
pub(super) const MARK_EVERY: usize = 1 << 10;

#[derive(Default)]
pub(super) struct Run {
    /// For each term: its bytes; then each document's gap, doubled and odd if a frequency above 1 follows; then 0.
    pub bytes: Vec<u8>,
    /// Entry n is where the term starts that holds byte n × `MARK_EVERY`.
    marks: Vec<usize>,
}

impl Run {
    /// `occurrences` holds a document's number once for each time that the term is in it, in order.
    pub fn push_term(&mut self, term: &[u8], occurrences: &[u16]) {
        let (bytes, mut next) = (&mut self.bytes, 0);
        let start = bytes.len();
        varint::put_bytes(bytes, term);
        for repeats in occurrences.chunk_by(u16::eq) {
            let document = u32::from(repeats[0]) + 1;
            varint::put(bytes, (document - next) << 1 | u32::from(repeats.len() > 1));
            if repeats.len() > 1 {
                varint::put(bytes, repeats.len() as u32);
            }
            next = document;
        }
        bytes.push(0);
        self.marks.resize(bytes.len().div_ceil(MARK_EVERY), start);
    }

    /// An exact copy: shrinking in place would leave holes that the next run is too large for.
    pub fn compact(&self) -> Self {
        Self { bytes: self.bytes.clone(), marks: self.marks.clone() }
    }

    pub fn memory(&self) -> usize {
        self.bytes.len() + size_of_val(self.marks.as_slice())
    }

    /// A term for every `MARK_EVERY` bytes.
    pub fn marked_terms(&self) -> impl Iterator<Item = &[u8]> {
        self.marks.iter().map(|&start| self.term_at(start))
    }

    /// Where the terms from `least` on start.
    pub fn offset_of(&self, least: &[u8]) -> usize {
        let before = &self.marks[..self.marks.partition_point(|&start| self.term_at(start) < least)];
        let mut rest = &self.bytes[before.last().copied().unwrap_or(0)..];
        loop {
            let start = self.bytes.len() - rest.len();
            if varint::take_bytes(&mut rest).is_none_or(|term| term >= least) {
                return start;
            }
            // Only the end of a term's postings is a zero byte.
            rest = rest.splitn(2, |&byte| byte == 0).nth(1).unwrap_or_default();
        }
    }

    fn term_at(&self, start: usize) -> &[u8] {
        varint::take_bytes(&mut &self.bytes[start..]).unwrap_or_default()
    }
}

/// Takes the postings that follow a term, for a run that starts at document `first`.
#[inline(always)]
pub(super) fn take_postings(rest: &mut &[u8], first: u32, mut visit: impl FnMut(u32, u32)) {
    let mut next = first;
    while let Some(code @ 1..) = varint::take(rest) {
        next += code >> 1;
        visit(next - 1, if code & 1 == 1 { varint::take(rest).unwrap_or(1) } else { 1 });
    }
}

/// Orders most pairs of terms without touching their bytes.
#[inline]
pub(super) fn sort_key(term: &[u8]) -> u64 {
    let short = || term.iter().zip(1..).fold(0, |key, (&byte, place)| key | u64::from(byte) << (64 - 8 * place));
    term.first_chunk().map_or_else(short, |&start| u64::from_be_bytes(start))
}
