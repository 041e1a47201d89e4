use crate::manifest::Manifest;
use crate::postings::Postings;
use crate::sealed::SealedFile;
use crate::segment::{self, Segment};
use crate::{Error, Record, Result, Vectors};
use daresay_analysis::Analyzer;
use daresay_stats::{Statistics, Totals};
use std::path::Path;

/// Where a document is in one [`IndexReader`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub struct Address {
    pub segment: u32,
    pub document: u32,
}

/// One index, or several read as one collection, as they stood when opened. Threads may share it.
pub struct IndexReader {
    segments: Vec<Segment>,
    vectors: Vec<Vectors>,
    analyzer: Analyzer,
    totals: Totals,
    stores_text: bool,
}

impl IndexReader {
    /// Opens the indexes in `folders`, which must share an analyzer.
    pub fn open(folders: &[impl AsRef<Path>]) -> Result<Self> {
        let mut whole: Option<Self> = None;
        for (number, folder) in folders.iter().map(AsRef::as_ref).enumerate() {
            let (manifest, segments, vectors) = open_current(folder)?;
            let analyzer = manifest.analyzer(folder)?;
            let empty = || Self {
                segments: Vec::new(),
                vectors: Vec::new(),
                analyzer: analyzer.clone(),
                totals: Totals::default(),
                stores_text: true,
            };
            let whole = whole.get_or_insert_with(empty);
            if whole.analyzer != analyzer {
                let (a, b) = (folders[0].as_ref().display(), folder.display());
                return Err(Error::Refused(format!(
                    "{a} and {b} have different analyzers or stop lists; build them alike"
                )));
            }
            if folders[..number]
                .iter()
                .any(|earlier| earlier.as_ref().canonicalize().ok() == folder.canonicalize().ok())
            {
                return Err(Error::Refused(format!("the index {} is given twice; give it once", folder.display())));
            }
            for Segment { info, .. } in &segments {
                whole.totals =
                    whole.totals + Totals { documents: info.filled_documents.into(), terms: info.total_length };
            }
            whole.segments.extend(segments);
            whole.vectors.push(vectors);
            whole.stores_text &= manifest.stores_text;
        }
        whole.ok_or_else(|| Error::Refused("no index was named".into()))
    }

    /// The segments, in the order in which their documents were added.
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    /// Each index's vectors, in the order in which the indexes were named.
    pub fn vectors(&self) -> &[Vectors] {
        &self.vectors
    }

    /// The analyzer that made the index's terms, and so must make its queries'.
    pub fn analyzer(&self) -> &Analyzer {
        &self.analyzer
    }

    /// The number of documents, empty ones included.
    pub fn documents(&self) -> u64 {
        self.segments.iter().map(|segment| u64::from(segment.documents())).sum()
    }

    /// Whether every document's record is stored.
    pub fn stores_text(&self) -> bool {
        self.stores_text
    }

    /// Fails, naming the index, unless every document's record is stored.
    pub fn require_text(&self) -> Result<()> {
        self.segments.iter().try_for_each(|segment| segment.store().map(drop))
    }

    /// The size of its files.
    pub fn bytes(&self) -> u64 {
        self.files().map(SealedFile::size).sum()
    }

    /// The number of distinct terms.
    pub fn distinct_terms(&self) -> Result<u64> {
        if let [only] = &self.segments[..] {
            return Ok(only.dictionary()?.len() as u64);
        }
        use fst::Streamer;
        let dictionaries = self.segments.iter().map(Segment::dictionary).collect::<Result<Vec<_>>>()?;
        let mut union = dictionaries.iter().collect::<fst::map::OpBuilder>().union();
        Ok(std::iter::from_fn(|| union.next().map(drop)).count() as u64)
    }

    /// Calls `visit` with each term in byte order, and its postings in each segment (by number) that has it.
    pub fn for_each_term<'a, E: From<Error>>(
        &'a self,
        visit: impl FnMut(&[u8], &[(usize, Postings<'a>)]) -> Result<(), E>,
    ) -> Result<(), E> {
        segment::for_each_term(&self.segments, visit)
    }

    /// The external id at an address that this reader gave.
    pub fn id(&self, address: Address) -> Result<String> {
        self.segment(address)?.id(address.document)
    }

    /// The ids at many addresses, faster than one by one.
    pub fn ids(&self, addresses: impl ExactSizeIterator<Item = Address>) -> Result<Vec<String>> {
        let (mut located, mut ids) = (Vec::with_capacity(addresses.len()), Vec::with_capacity(addresses.len()));
        for address in addresses {
            located.push(self.segment(address)?.docs.locate(address.document)?);
        }
        located.iter().for_each(|id| id.touch());
        for id in located {
            ids.push(id.read()?);
        }
        Ok(ids)
    }

    /// The stored record at an address that this reader gave.
    pub fn record(&self, address: Address) -> Result<Record> {
        self.segment(address)?.record(address.document)
    }

    /// Finds a document by its external id. This needs stored text.
    pub fn find(&self, id: &str) -> Result<Option<Address>> {
        for (number, segment) in (0..).zip(&self.segments) {
            for document in segment.store()?.candidates(id)? {
                if segment.id(document)? == id {
                    return Ok(Some(Address { segment: number, document }));
                }
            }
        }
        Ok(None)
    }

    /// The address of the document that was added after `ordinal` others.
    pub fn address(&self, mut ordinal: u64) -> Option<Address> {
        for (number, segment) in (0..).zip(&self.segments) {
            match ordinal.checked_sub(segment.documents().into()) {
                Some(rest) => ordinal = rest,
                None => return Some(Address { segment: number, document: ordinal as u32 }),
            }
        }
        None
    }

    /// Checks every checksum of every file.
    pub fn verify(&self) -> Result<()> {
        self.files().try_for_each(SealedFile::verify)
    }

    /// Fails if two documents share an id, as indexes built apart can. It uses about half of `memory` bytes.
    pub fn check_ids(&self, memory: usize) -> Result<()> {
        crate::build::check_ids(&self.segments, memory)
    }

    fn files(&self) -> impl Iterator<Item = &SealedFile> {
        self.segments.iter().flat_map(Segment::files).chain(self.vectors.iter().flat_map(Vectors::files))
    }

    fn segment(&self, address: Address) -> Result<&Segment> {
        let segment =
            self.segments.get(address.segment as usize).filter(|segment| address.document < segment.documents());
        segment.ok_or_else(|| Error::Refused("the document is not in this index".into()))
    }
}

impl Statistics for IndexReader {
    fn totals(&self) -> Totals {
        self.totals
    }

    fn document_frequencies(&self, terms: &[&str]) -> Result<Vec<u64>, daresay_stats::Error> {
        let mut sums = vec![0; terms.len()];
        let added = self.segments.iter().try_for_each(|segment| segment.add_document_frequencies(terms, &mut sums));
        added.map(|()| sums).map_err(|error| daresay_stats::Error::Source(error.into()))
    }
}

pub(crate) fn open_segments(folder: &Path, manifest: &Manifest) -> Result<Vec<Segment>> {
    manifest.segments.iter().map(|info| Segment::open(folder, info)).collect()
}

/// A writer may replace the manifest and remove its files while they are being opened.
fn open_current(folder: &Path) -> Result<(Manifest, Vec<Segment>, Vectors)> {
    loop {
        let manifest = Manifest::read(folder)?;
        match (open_segments(folder, &manifest), Vectors::open(folder, &manifest.vectors, manifest.documents())) {
            (Err(_), _) | (_, Err(_)) if Manifest::read(folder)? != manifest => {}
            (segments, vectors) => return Ok((manifest, segments?, vectors?)),
        }
    }
}
