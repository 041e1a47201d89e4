//! The envelope of every file: a magic number, a version, sections, and a checksum for each page.
//!
//! ```text
//! "daresay\0" | kind | version | sections… | page checksums | section ends | section count | seal
//! ```

mod map;
mod reader;
mod writer;

pub(crate) use reader::SealedFile;
pub(crate) use writer::SealedWriter;

pub(crate) const MAGIC: &[u8; 8] = b"daresay\0";
const HEADER: usize = 16;
/// Small enough that a first read checks little more than it needs.
const PAGE: usize = 1 << 14;

/// Four letters that say what a file holds.
pub(crate) type Kind = &'static [u8; 4];

/// What the manifest remembers of a file, so that no other can stand in for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub(crate) struct Seal {
    pub length: u64,
    pub checksum: u32,
}

/// Brings the bytes at `places` into the cache all at once, where reading them in turn would wait for each.
#[inline]
pub(crate) fn touch(bytes: &[u8], places: impl Iterator<Item = usize>) {
    std::hint::black_box(places.fold(0, |all, at| all ^ bytes.get(at).copied().unwrap_or(0)));
}
