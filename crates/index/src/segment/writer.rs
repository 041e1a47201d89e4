use super::{DOCS, POSTINGS, Part, RECORDS, TERMS};
use crate::ids::DocsWriter;
use crate::manifest::SegmentInfo;
use crate::postings::PostingsWriter;
use crate::sealed::SealedWriter;
use crate::store::StoreWriter;
use crate::{Error, Result, varint};
use std::path::{Path, PathBuf};

fn create(part: Part, folder: &Path, number: u64) -> Result<SealedWriter> {
    SealedWriter::create(part.path(folder, number), part.kind)
}

/// The first half of writing a segment: its documents, in order.
pub(crate) struct SegmentWriter {
    folder: PathBuf,
    pub info: SegmentInfo,
    docs: DocsWriter,
    pub store: Option<StoreWriter>,
}

impl SegmentWriter {
    pub fn create(folder: &Path, number: u64, stores_text: bool) -> Result<Self> {
        let docs = DocsWriter::new(create(DOCS, folder, number)?);
        let store = stores_text.then(|| create(RECORDS, folder, number)).transpose()?.map(StoreWriter::new);
        Ok(Self { folder: folder.into(), info: SegmentInfo { number, ..Default::default() }, docs, store })
    }

    /// The caller adds the exact length to `info.total_length`.
    pub fn push_document(&mut self, id: &[u8], length_byte: u8) -> Result<()> {
        self.info.documents += 1;
        self.info.filled_documents += u32::from(length_byte > 0);
        self.info.longest = self.info.longest.max(length_byte);
        if let Some(store) = &mut self.store {
            store.push_id(id);
        }
        self.docs.push(id, length_byte)
    }

    pub fn memory(&self) -> usize {
        self.docs.lengths.capacity() * 5 / 4 + self.store.as_ref().map_or(0, StoreWriter::memory)
    }

    pub fn start_terms(self) -> Result<TermsWriter> {
        let Self { folder, mut info, docs, store } = self;
        info.docs_seal = docs.finish()?;
        info.records_seal = store.map(StoreWriter::finish).transpose()?;
        let (postings, file) = (PostingsWriter::new(info.documents), create(POSTINGS, &folder, info.number)?);
        let terms = create(TERMS, &folder, info.number)?;
        let path = terms.path.clone();
        let dictionary = fst::MapBuilder::new(terms).map_err(fst_error(&path))?;
        Ok(TermsWriter { path, info, dictionary, file, postings })
    }
}

/// The second half: its terms, in byte order.
pub(crate) struct TermsWriter {
    path: PathBuf,
    info: SegmentInfo,
    dictionary: fst::MapBuilder<SealedWriter>,
    file: SealedWriter,
    pub postings: PostingsWriter,
}

impl TermsWriter {
    pub fn documents(&self) -> u32 {
        self.info.documents
    }

    /// Files the postings pushed since the last term, if there are any, under `term`.
    pub fn finish_term(&mut self, term: &[u8]) -> Result<()> {
        if self.postings.pending() == 0 {
            return Ok(());
        }
        self.info.postings += self.postings.pending() as u64;
        let start = self.file.position();
        self.postings.finish_term(&mut self.file, start).map_err(Error::io(&self.file.path))?;
        self.dictionary.insert(term, start).map_err(fst_error(&self.path))
    }

    /// Adds terms that come after all those so far.
    pub fn append(&mut self, encoded: &EncodedTerms) -> Result<()> {
        // They were aligned for an even offset.
        if self.file.position() % 2 == 1 {
            self.file.put(&[0])?;
        }
        let (first, mut terms) = (self.file.position(), encoded.terms.as_slice());
        for (term, start) in std::iter::from_fn(|| varint::take_bytes(&mut terms)).zip(&encoded.starts) {
            self.dictionary.insert(term, first + start).map_err(fst_error(&self.path))?;
        }
        self.info.postings += encoded.count;
        self.file.put(&encoded.entries)
    }

    pub fn finish(mut self) -> Result<SegmentInfo> {
        self.info.terms_seal = self.dictionary.into_inner().map_err(fst_error(&self.path))?.finish()?;
        self.info.postings_seal = self.file.finish()?;
        Ok(self.info)
    }
}

/// Neighbouring terms, encoded apart from their [`TermsWriter`] so that threads can share the work.
pub(crate) struct EncodedTerms {
    pub postings: PostingsWriter,
    /// Each preceded by its length.
    terms: Vec<u8>,
    /// Where each term is in `entries`.
    starts: Vec<u64>,
    entries: Vec<u8>,
    count: u64,
}

impl EncodedTerms {
    pub fn new(documents: u32) -> Self {
        let (terms, starts, entries) = Default::default();
        Self { postings: PostingsWriter::new(documents), terms, starts, entries, count: 0 }
    }

    /// As [`TermsWriter::finish_term`].
    pub fn finish_term(&mut self, term: &[u8]) {
        if self.postings.pending() == 0 {
            return;
        }
        self.count += self.postings.pending() as u64;
        varint::put_bytes(&mut self.terms, term);
        let start = self.entries.len() as u64;
        self.starts.push(start);
        self.postings.finish_term(&mut self.entries, start).expect("a Vec takes every write");
    }
}

fn fst_error(path: &Path) -> impl FnOnce(fst::Error) -> Error {
    move |error| match error {
        fst::Error::Io(cause) => Error::Io { path: path.into(), cause },
        fst::Error::Fst(problem) => Error::Refused(problem.to_string()),
    }
}
