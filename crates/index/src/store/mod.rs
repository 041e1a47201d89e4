//! A segment's `.records` file: each document's original fields in zstd blocks, and a table to find an id.

mod record;

pub use record::{Field, Record, Role};
pub(crate) use record::{decode_fields, encode_field};

use crate::sealed::{Seal, SealedFile, SealedWriter};
use crate::{Result, varint};
use std::cell::RefCell;

/// Records are gathered to this size: feedback reads eight scattered documents, so blocks stay small.
pub(crate) const BLOCK_BYTES: usize = 1 << 12;
pub(crate) const LARGEST_RECORD: usize = 1 << 30;
const LARGEST_BLOCK: usize = LARGEST_RECORD + (1 << 15);
const BLOCKS: usize = 0;
const TABLE: usize = 1;
const HASHES: usize = 2;
pub(crate) const SECTIONS: usize = 3;

/// Whole records, compressed together.
pub(crate) struct Block<Bytes> {
    pub documents: u32,
    pub raw_length: u32,
    pub bytes: Bytes,
}

pub(crate) struct StoreWriter {
    file: SealedWriter,
    table: Vec<u8>,
    documents: u32,
    /// An id's hash in the high half, and its document in the low.
    hashes: Vec<u64>,
}

impl StoreWriter {
    pub fn new(file: SealedWriter) -> Self {
        Self { file, table: Vec::new(), documents: 0, hashes: Vec::new() }
    }

    pub fn push_id(&mut self, id: &[u8]) {
        self.hashes.push(u64::from(crc32fast::hash(id)) << 32 | self.hashes.len() as u64);
    }

    pub fn push_block(&mut self, block: &Block<impl AsRef<[u8]>>) -> Result<()> {
        self.file.put(block.bytes.as_ref())?;
        self.documents = self.documents.saturating_add(block.documents);
        self.table.extend(self.file.position().to_le_bytes());
        self.table.extend(self.documents.to_le_bytes());
        self.table.extend(block.raw_length.to_le_bytes());
        Ok(())
    }

    pub fn memory(&self) -> usize {
        self.table.capacity() + 8 * self.hashes.capacity()
    }

    pub fn finish(mut self) -> Result<Seal> {
        self.file.end_section();
        self.file.put(&self.table)?;
        self.file.end_section();
        self.hashes.sort_unstable();
        self.file.put(bytemuck::cast_slice(&self.hashes))?;
        self.file.finish()
    }
}

pub(crate) struct Store {
    pub file: SealedFile,
}

/// Where a block ends, in bytes and in documents.
#[derive(Default)]
struct End {
    byte: usize,
    document: u32,
    raw_length: u32,
}

impl Store {
    pub fn blocks(&self) -> usize {
        self.file.section_length(TABLE) / 16
    }

    /// A block, and the number of its first document.
    pub fn block(&self, number: usize) -> Result<(Block<&[u8]>, u32)> {
        let (start, end) = (number.checked_sub(1).map_or(Ok(End::default()), |n| self.end(n))?, self.end(number)?);
        let bytes = self.file.read(BLOCKS, start.byte..end.byte)?;
        let documents = end.document.checked_sub(start.document).ok_or_else(|| self.malformed())?;
        Ok((Block { documents, raw_length: end.raw_length, bytes }, start.document))
    }

    pub fn record(&self, document: u32, id: String) -> Result<Record> {
        let (block, first) = self.block(partition_point(self.blocks(), |n| Ok(self.end(n)?.document <= document))?)?;
        let raw = decompress(&block).ok_or_else(|| self.malformed())?;
        let mut records = raw.as_slice();
        let fields = std::iter::from_fn(|| varint::take_bytes(&mut records)).nth(document.wrapping_sub(first) as usize);
        fields.and_then(|fields| Record::decode(id, fields)).ok_or_else(|| self.malformed())
    }

    /// The documents whose ids hash as `id` does.
    pub fn candidates(&self, id: &str) -> Result<Vec<u32>> {
        let hash = u64::from(crc32fast::hash(id.as_bytes()));
        let entry = |at| self.file.entry(HASHES, at).map(u64::from_le_bytes);
        let first_from =
            |least| partition_point(self.file.section_length(HASHES) / 8, |at| Ok(entry(at)? >> 32 < least));
        (first_from(hash)?..first_from(hash + 1)?).map(|at| Ok(entry(at)? as u32)).collect()
    }

    fn end(&self, block: usize) -> Result<End> {
        let entry = u128::from_le_bytes(self.file.entry(TABLE, block)?);
        Ok(End { byte: entry as u64 as usize, document: (entry >> 64) as u32, raw_length: (entry >> 96) as u32 })
    }

    fn malformed(&self) -> crate::Error {
        self.file.damaged("a block of records is malformed")
    }
}

/// Like the slice's, but it reads, and so checks, only the entries that it probes.
fn partition_point(length: usize, is_before: impl Fn(usize) -> Result<bool>) -> Result<usize> {
    let (mut low, mut high) = (0, length);
    while low < high {
        let middle = low.midpoint(high);
        if is_before(middle)? { low = middle + 1 } else { high = middle }
    }
    Ok(low)
}

fn decompress(block: &Block<&[u8]>) -> Option<Vec<u8>> {
    thread_local! {
        static CONTEXT: RefCell<zstd::bulk::Decompressor<'static>> = RefCell::default();
    }
    let capacity = Some(block.raw_length as usize).filter(|&length| length <= LARGEST_BLOCK)?;
    CONTEXT.with_borrow_mut(|context| context.decompress(block.bytes, capacity).ok())
}
