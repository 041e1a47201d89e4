//! A segment's `.docs` file: external ids in blocks that share a prefix, and one-byte lengths.

use crate::sealed::{Seal, SealedFile, SealedWriter, touch};
use crate::{Result, varint};

const BLOCK: usize = 32;
const BLOCKS: usize = 0;
const OFFSETS: usize = 1;
const LENGTHS: usize = 2;
pub(crate) const SECTIONS: usize = 3;

pub(crate) struct DocsWriter {
    file: SealedWriter,
    /// Buffers for the ids of the open block.
    block: [Vec<u8>; BLOCK],
    offsets: Vec<u64>,
    pub lengths: Vec<u8>,
}

impl DocsWriter {
    pub fn new(file: SealedWriter) -> Self {
        Self { file, block: Default::default(), offsets: vec![0], lengths: Vec::new() }
    }

    pub fn push(&mut self, id: &[u8], length: u8) -> Result<()> {
        id.clone_into(&mut self.block[self.lengths.len() % BLOCK]);
        self.lengths.push(length);
        if self.lengths.len().is_multiple_of(BLOCK) { self.write_block(BLOCK) } else { Ok(()) }
    }

    fn write_block(&mut self, count: usize) -> Result<()> {
        let ids = &self.block[..count];
        let common = |id: &Vec<u8>| id.iter().zip(&ids[0]).take_while(|(a, b)| a == b).count();
        let prefix = ids.iter().map(common).min().unwrap_or(0);
        let even = ids.iter().all(|id| id.len() == ids[0].len());
        let mut bytes = Vec::with_capacity(256);
        varint::put_bytes(&mut bytes, &ids[0][..prefix]);
        varint::put(&mut bytes, if even { (ids[0].len() - prefix + 1) as u32 } else { 0 });
        for id in ids {
            if even { bytes.extend(&id[prefix..]) } else { varint::put_bytes(&mut bytes, &id[prefix..]) }
        }
        self.file.put(&bytes)?;
        self.offsets.push(self.file.position());
        Ok(())
    }

    pub fn finish(mut self) -> Result<Seal> {
        if let open @ 1.. = self.lengths.len() % BLOCK {
            self.write_block(open)?;
        }
        self.file.end_section();
        self.file.put(bytemuck::cast_slice(&self.offsets))?;
        self.file.end_section();
        self.file.put(&self.lengths)?;
        self.file.finish()
    }
}

pub(crate) struct Docs {
    pub file: SealedFile,
}

impl Docs {
    pub fn count(&self) -> usize {
        self.file.section_length(LENGTHS)
    }

    pub fn lengths(&self) -> Result<&[u8]> {
        self.file.section(LENGTHS)
    }

    pub fn id(&self, document: u32) -> Result<String> {
        self.locate(document)?.read()
    }

    #[inline]
    pub fn locate(&self, document: u32) -> Result<Located<'_>> {
        Ok(Located { docs: self, block: self.block_bytes(document as usize / BLOCK)?, at: document as usize % BLOCK })
    }

    pub fn for_each_id(&self, mut visit: impl FnMut(u32, &[u8]) -> Result<()>) -> Result<()> {
        let mut id = Vec::new();
        for first in (0..self.count()).step_by(BLOCK) {
            let mut block = Block::read(self.block_bytes(first / BLOCK)?).ok_or_else(|| self.malformed())?;
            block.prefix.clone_into(&mut id);
            for document in first..self.count().min(first + BLOCK) {
                id.truncate(block.prefix.len());
                id.extend(block.suffix(0).ok_or_else(|| self.malformed())?);
                visit(document as u32, &id)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn block_bytes(&self, number: usize) -> Result<&[u8]> {
        let offsets = self.file.read(OFFSETS, 8 * number..8 * number + 16)?.as_chunks().0;
        let [start, end] = [0, 1].map(|at| u64::from_le_bytes(offsets[at]) as usize);
        self.file.read(BLOCKS, start..end)
    }

    fn malformed(&self) -> crate::Error {
        self.file.damaged("a block of ids is malformed")
    }
}

/// An id whose bytes are yet to be read.
pub(crate) struct Located<'a> {
    docs: &'a Docs,
    block: &'a [u8],
    at: usize,
}

impl Located<'_> {
    /// Fetches what `read` will need, so that many ids' cache misses overlap.
    #[inline]
    pub fn touch(&self) {
        touch(self.block, [0, self.block.len() * self.at / BLOCK].into_iter());
    }

    #[inline]
    pub fn read(&self) -> Result<String> {
        let bytes = Block::read(self.block).and_then(|mut block| Some([block.prefix, block.suffix(self.at)?].concat()));
        bytes.and_then(|bytes| String::from_utf8(bytes).ok()).ok_or_else(|| self.docs.malformed())
    }
}

struct Block<'a> {
    prefix: &'a [u8],
    /// The length of every suffix, if they are alike.
    width: Option<usize>,
    suffixes: &'a [u8],
}

impl<'a> Block<'a> {
    #[inline]
    fn read(mut suffixes: &'a [u8]) -> Option<Self> {
        let (prefix, width) = (varint::take_bytes(&mut suffixes)?, varint::take(&mut suffixes)?);
        Some(Self { prefix, width: (width as usize).checked_sub(1), suffixes })
    }

    /// Passes over `skip` suffixes and takes the next.
    #[inline]
    fn suffix(&mut self, skip: usize) -> Option<&'a [u8]> {
        match self.width {
            Some(width) => self.suffixes.split_off(..(skip + 1) * width).map(|taken| &taken[skip * width..]),
            None => std::iter::from_fn(|| varint::take_bytes(&mut self.suffixes)).nth(skip),
        }
    }
}
