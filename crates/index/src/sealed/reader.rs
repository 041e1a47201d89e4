use super::{HEADER, Kind, MAGIC, PAGE, Seal, touch};
use crate::{Error, FORMAT_VERSION, Result};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A mapped file that checks each page once, before any of its bytes are handed out.
pub(crate) struct SealedFile {
    pub path: PathBuf,
    map: memmap2::Mmap,
    /// Where the first section starts, then where each one ends.
    bounds: Vec<usize>,
    body: usize,
    checked_pages: Vec<AtomicU64>,
}

impl SealedFile {
    pub fn open(path: PathBuf, kind: Kind, sections: usize, expected: Option<Seal>) -> Result<Self> {
        let map = match super::map::map(&path) {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => {
                return Err(Error::damaged(&path, "it is missing"));
            }
            mapped => mapped.map_err(Error::io(&path))?,
        };
        let word = |at: usize| map.get(at..).and_then(<[u8]>::first_chunk).map(|&bytes| u32::from_le_bytes(bytes));
        let Some(found) = word(12).filter(|_| map.starts_with(MAGIC) && &map[8..12] == kind) else {
            return Err(Error::damaged(&path, "it does not start as a daresay file of its kind does"));
        };
        if found != FORMAT_VERSION {
            return Err(Error::Version { path, what: "format", found, expected: FORMAT_VERSION });
        }
        let seal = Seal { length: map.len() as u64, checksum: word(map.len() - 4).unwrap_or_default() };
        if let Some(expected) = expected.filter(|expected| expected.length != seal.length) {
            return Err(Error::damaged(
                &path,
                format!("it has {} bytes, and should have {}", seal.length, expected.length),
            ));
        }
        let Some(bounds) = read_footer(&map, sections).filter(|_| expected.is_none_or(|expected| expected == seal))
        else {
            return Err(Error::damaged(&path, "its end is cut off or changed"));
        };
        let body = bounds[sections];
        let checked_pages = (0..body.div_ceil(PAGE * 64)).map(|_| AtomicU64::new(0)).collect();
        Ok(Self { path, map, bounds, body, checked_pages })
    }

    pub fn size(&self) -> u64 {
        self.map.len() as u64
    }

    pub fn section_length(&self, section: usize) -> usize {
        self.bounds[section + 1] - self.bounds[section]
    }

    pub fn section(&self, section: usize) -> Result<&[u8]> {
        self.read(section, 0..self.section_length(section))
    }

    #[inline]
    pub fn read(&self, section: usize, range: Range<usize>) -> Result<&[u8]> {
        if range.start > range.end || range.end > self.section_length(section) {
            return Err(self.damaged("an offset points outside its section"));
        }
        let range = self.bounds[section] + range.start..self.bounds[section] + range.end;
        self.check(range.start / PAGE..range.end.div_ceil(PAGE))?;
        Ok(&self.map[range])
    }

    /// See [`touch`].
    pub fn touch(&self, section: usize, places: impl Iterator<Item = usize>) {
        touch(&self.map[self.bounds[section]..], places);
    }

    /// Entry `index` of a section that is a table of `N`-byte entries.
    #[inline]
    pub fn entry<const N: usize>(&self, section: usize, index: usize) -> Result<[u8; N]> {
        let bytes = self.read(section, index.saturating_mul(N)..index.saturating_add(1).saturating_mul(N))?;
        Ok(bytes.as_chunks().0[0])
    }

    pub fn verify(&self) -> Result<()> {
        self.check(0..self.body.div_ceil(PAGE))
    }

    #[cold]
    pub fn damaged(&self, problem: &str) -> Error {
        Error::damaged(&self.path, problem)
    }

    #[inline]
    fn check(&self, pages: Range<usize>) -> Result<()> {
        let mut page = pages.start;
        while page < pages.end {
            match (self.checked_pages[page / 64].load(Relaxed) >> (page % 64)).trailing_ones() {
                0 => self.check_page(page)?,
                run => page += run as usize,
            }
        }
        Ok(())
    }

    #[cold]
    fn check_page(&self, page: usize) -> Result<()> {
        let bytes = page * PAGE..self.body.min((page + 1) * PAGE);
        if crc32fast::hash(&self.map[bytes.clone()]).to_le_bytes() != self.map[self.body + 4 * page..][..4] {
            return Err(self.damaged(&format!("bytes {} to {} fail their checksum", bytes.start, bytes.end)));
        }
        self.checked_pages[page / 64].fetch_or(1 << (page % 64), Relaxed);
        Ok(())
    }
}

fn read_footer(file: &[u8], sections: usize) -> Option<Vec<usize>> {
    let (sealed, seal) = file.split_last_chunk::<4>()?;
    let (rest, count) = sealed.split_last_chunk::<4>()?;
    let (rest, ends) = rest.split_at(rest.len().checked_sub(8 * sections)?);
    let ends = ends.as_chunks().0.iter().map(|&end| u64::from_le_bytes(end) as usize);
    let bounds: Vec<usize> = [HEADER].into_iter().chain(ends).collect();
    let body = bounds[sections];
    let sound = u32::from_le_bytes(*count) as usize == sections
        && bounds.is_sorted()
        && rest.len().checked_sub(body)? == 4 * body.div_ceil(PAGE)
        && crc32fast::hash(&sealed[body..]) == u32::from_le_bytes(*seal);
    sound.then_some(bounds)
}
