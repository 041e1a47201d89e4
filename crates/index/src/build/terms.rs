//! Numbers distinct terms in the order in which they are met.

use foldhash::HashMap;

/// The longest text that is its own key.
pub(super) const KEY_BYTES: usize = 12;
/// Fills a key. UTF-8 has no such byte.
const PADDING: u8 = 0xff;

#[derive(Default)]
pub(super) struct Terms {
    /// Most terms are short, and finding one of those follows no pointer.
    short: HashMap<[u8; KEY_BYTES], u32>,
    long: HashMap<Box<[u8]>, u32>,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Terms {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, number: usize) -> &[u8] {
        &self.bytes[number.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[number]]
    }

    pub fn number(&mut self, term: &[u8]) -> u32 {
        let (new, mut key) = (self.ends.len() as u32, [PADDING; KEY_BYTES]);
        let number = match key.get_mut(..term.len()) {
            Some(start) => {
                start.copy_from_slice(term);
                *self.short.entry(key).or_insert(new)
            }
            None => self.long.get(term).copied().unwrap_or_else(|| *self.long.entry(term.into()).or_insert(new)),
        };
        if number == new {
            self.bytes.extend(term);
            self.ends.push(self.bytes.len());
        }
        number
    }
}
