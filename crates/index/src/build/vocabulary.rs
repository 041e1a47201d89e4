//! Turns text into term numbers, and remembers each token's number so that a common word is stemmed once.

use super::terms::{KEY_BYTES, Terms};
use daresay_analysis::Analyzer;
use std::ops::Range;

/// The number of a token that the analyzer drops.
const DROPPED: u32 = u32::MAX;
/// Tokens are looked up this many at a time, so that their cache misses overlap.
const GROUP: usize = 128;
/// Stands for a token too long to remember. UTF-8 has no byte 0xFE, so no entry has it.
const NO_KEY: u128 = 0xfe;
/// No token is all padding.
const EMPTY: u128 = u128::MAX;

pub(super) struct Vocabulary {
    analyzer: Analyzer,
    /// A key in the high 96 bits and its number in the low 32. A newcomer replaces what was in its place.
    remembered: Vec<u128>,
    pub terms: Terms,
    most_terms: usize,
    term: String,
    spans: Vec<Range<usize>>,
}

impl Vocabulary {
    pub fn new(analyzer: Analyzer, size: usize, most_terms: usize) -> Self {
        let (terms, term, spans) = Default::default();
        Self { analyzer, remembered: vec![EMPTY; size.next_power_of_two()], terms, most_terms, term, spans }
    }

    /// Whether terms are being lost for want of room.
    pub fn is_full(&self) -> bool {
        self.terms.len() >= self.most_terms
    }

    /// Appends the number of each term of `text`.
    pub fn number(&mut self, text: &str, out: &mut Vec<u32>) {
        let Self { analyzer, remembered, terms, most_terms, term, spans } = self;
        let mut number_of = |token: &str| {
            if terms.len() >= *most_terms || !analyzer.term_of(token, term) {
                return DROPPED;
            }
            terms.number(term.as_bytes())
        };
        analyzer.for_each_token(text, |span| {
            spans.push(span);
            if spans.len() == GROUP {
                look_up(text, spans, remembered, &mut number_of, out);
            }
        });
        look_up(text, spans, remembered, &mut number_of, out);
    }

    /// Starts again if there are more terms than remembered tokens. Numbers given before are then void.
    pub fn bound(&mut self) {
        if self.terms.len() > self.remembered.len() {
            self.remembered.fill(EMPTY);
            self.terms = Terms::default();
        }
    }
}

/// Hits, misses and stop words come at random, so they are sorted out by counting and not by branching.
#[inline(never)]
fn look_up(
    text: &str,
    spans: &mut Vec<Range<usize>>,
    remembered: &mut [u128],
    number_of: &mut impl FnMut(&str) -> u32,
    out: &mut Vec<u32>,
) {
    let mask = remembered.len() - 1;
    let place =
        |key: u128| ((key as u64 ^ (key >> 41) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & mask;
    let (mut found, mut missed, mut misses) = ([0u32; GROUP], [0u8; GROUP], 0);
    for (at, span) in spans.iter().enumerate() {
        let key = key(text.as_bytes(), span);
        let entry = remembered[place(key)];
        (found[at], missed[misses % GROUP]) = (entry as u32, at as u8);
        misses += usize::from(entry >> 32 != key);
    }
    for at in missed[..misses].iter().map(|&at| usize::from(at)) {
        found[at] = number_of(&text[spans[at].clone()]);
        let key = key(text.as_bytes(), &spans[at]);
        if key != NO_KEY {
            remembered[place(key)] = key << 32 | u128::from(found[at]);
        }
    }
    let mut kept = 0;
    for at in 0..spans.len() {
        let number = found[at];
        found[kept % GROUP] = number;
        kept += usize::from(number != DROPPED);
    }
    out.extend(&found[..kept]);
    spans.clear();
}

/// A short token's bytes, padded with 0xFF.
#[inline(always)]
fn key(text: &[u8], span: &Range<usize>) -> u128 {
    let length = span.len().min(KEY_BYTES);
    let bytes = text[span.start..].first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 16];
        padded[..length].copy_from_slice(&text[span.start..][..length]);
        padded
    });
    if span.len() > KEY_BYTES {
        NO_KEY
    } else {
        (u128::from_le_bytes(bytes) | u128::MAX << (8 * length)) & u128::MAX >> 32
    }
}
