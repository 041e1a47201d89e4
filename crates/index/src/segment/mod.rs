//! A run of documents with its own dictionary, postings, ids and records. It never changes.

mod dictionary;
mod writer;

pub(crate) use writer::{EncodedTerms, SegmentWriter, TermsWriter};

use crate::ids::{self, Docs};
use crate::manifest::SegmentInfo;
use crate::postings::{self, Postings};
use crate::sealed::{Kind, SealedFile};
use crate::store::{self, Record, Store};
use crate::{Error, Result};
use std::path::{Path, PathBuf};

/// Keeps one term's postings small enough to hold while they are written.
pub(crate) const MOST_DOCUMENTS: usize = 1 << 26;

/// One of a segment's files.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub extension: &'static str,
    pub kind: Kind,
    pub sections: usize,
}

const TERMS: Part = Part { extension: "terms", kind: b"TERM", sections: 1 };
const POSTINGS: Part = Part { extension: "postings", kind: b"POST", sections: 1 };
const DOCS: Part = Part { extension: "docs", kind: b"DOCS", sections: ids::SECTIONS };
const RECORDS: Part = Part { extension: "records", kind: b"RECS", sections: store::SECTIONS };
pub(crate) const PARTS: [Part; 4] = [TERMS, POSTINGS, DOCS, RECORDS];

impl Part {
    pub fn path(self, folder: &Path, number: u64) -> PathBuf {
        folder.join(format!("{number:06}.{}", self.extension))
    }
}

/// A segment, open for reading.
pub struct Segment {
    pub(crate) info: SegmentInfo,
    terms: SealedFile,
    postings: SealedFile,
    pub(crate) docs: Docs,
    store: Option<Store>,
}

impl Segment {
    pub(crate) fn open(folder: &Path, info: &SegmentInfo) -> Result<Self> {
        let open =
            |part: Part, seal| SealedFile::open(part.path(folder, info.number), part.kind, part.sections, Some(seal));
        let docs = Docs { file: open(DOCS, info.docs_seal)? };
        if docs.count() != info.documents as usize || !(1..=MOST_DOCUMENTS).contains(&docs.count()) {
            return Err(docs.file.damaged("it does not hold the documents that the manifest counts"));
        }
        let store = info.records_seal.map(|seal| open(RECORDS, seal)).transpose()?.map(|file| Store { file });
        let (terms, postings) = (open(TERMS, info.terms_seal)?, open(POSTINGS, info.postings_seal)?);
        Ok(Self { info: info.clone(), terms, postings, docs, store })
    }

    /// The number of documents, empty ones included.
    pub fn documents(&self) -> u32 {
        self.info.documents
    }

    /// The number of postings.
    pub fn posting_count(&self) -> u64 {
        self.info.postings
    }

    /// Each document's [length byte](crate::length).
    pub fn lengths(&self) -> Result<&[u8]> {
        self.docs.lengths()
    }

    /// The greatest of [`Segment::lengths`].
    pub fn longest(&self) -> u8 {
        self.info.longest
    }

    /// A document's external id.
    pub fn id(&self, document: u32) -> Result<String> {
        self.docs.id(document)
    }

    /// The postings of each of `terms` that the segment has.
    pub fn postings(&self, terms: &[&str]) -> Result<Vec<Option<Postings<'_>>>> {
        self.starts(terms)?.into_iter().map(|start| start.map(|start| self.postings_at(start)).transpose()).collect()
    }

    /// The error for postings that contradict the rest of the segment.
    pub fn contradiction(&self) -> Error {
        self.postings.damaged("a posting names a document that the segment lacks")
    }

    pub(crate) fn add_document_frequencies(&self, terms: &[&str], sums: &mut [u64]) -> Result<()> {
        for (start, sum) in self.starts(terms)?.into_iter().zip(sums) {
            if let Some(start) = start {
                *sum += postings::document_frequency(&self.postings, start)?;
            }
        }
        Ok(())
    }

    /// Where each term's entry is in the postings, which is about to be read.
    fn starts(&self, terms: &[&str]) -> Result<Vec<Option<u64>>> {
        let starts = dictionary::look_up(self.dictionary()?.as_fst(), terms);
        self.postings.touch(0, starts.iter().flatten().map(|&start| start as usize));
        Ok(starts)
    }

    pub(crate) fn postings_at(&self, start: u64) -> Result<Postings<'_>> {
        Postings::read(&self.postings, start, self.info.documents)
    }

    /// Checked whole on first use, since the fst library trusts its bytes.
    pub(crate) fn dictionary(&self) -> Result<fst::Map<&[u8]>> {
        fst::Map::new(self.terms.section(0)?).map_err(|_| self.terms.damaged("the dictionary is malformed"))
    }

    pub(crate) fn store(&self) -> Result<&Store> {
        self.store.as_ref().ok_or_else(|| Error::NoText(self.folder().into()))
    }

    pub(crate) fn folder(&self) -> &Path {
        self.terms.path.parent().unwrap_or(&self.terms.path)
    }

    pub(crate) fn record(&self, document: u32) -> Result<Record> {
        self.store()?.record(document, self.id(document)?)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &SealedFile> {
        [&self.terms, &self.postings, &self.docs.file].into_iter().chain(self.store.as_ref().map(|store| &store.file))
    }
}

/// Calls `visit` with each term of `segments` in byte order, and its postings in each segment that has it.
pub(crate) fn for_each_term<'a, E: From<Error>>(
    segments: &'a [Segment],
    mut visit: impl FnMut(&[u8], &[(usize, Postings<'a>)]) -> Result<(), E>,
) -> Result<(), E> {
    use fst::Streamer;
    let dictionaries = segments.iter().map(Segment::dictionary).collect::<Result<Vec<_>>>()?;
    let mut union = dictionaries.iter().collect::<fst::map::OpBuilder>().union();
    let mut lists = Vec::new();
    while let Some((term, starts)) = union.next() {
        lists.clear();
        for start in starts {
            lists.push((start.index, segments[start.index].postings_at(start.value)?));
        }
        lists.sort_unstable_by_key(|&(segment, _)| segment);
        visit(term, &lists)?;
    }
    Ok(())
}
