use crate::{Analyzer, Error, Hit, Query, Record, Result, Role, Statistics, TermScore, Totals};
use daresay_index::{FORMAT_VERSION, IndexReader};
use daresay_scorer::{Request, WeightedQuery};
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

/// An index, or several shards searched as one collection, as it stood when it was opened.
pub struct Index {
    pub(crate) reader: IndexReader,
    sharded: bool,
    /// Each shard's approximate index, once one has been asked for.
    #[cfg(feature = "neural")]
    pub(crate) graphs: std::sync::OnceLock<Vec<daresay_neural::Graph>>,
}

/// What an index holds.
#[derive(Clone, Debug, serde::Serialize)]
#[allow(missing_docs)]
pub struct Info {
    pub documents: u64,
    /// Documents with no terms, which do not count in N.
    pub empty_documents: u64,
    pub terms: u64,
    pub distinct_terms: u64,
    pub postings: u64,
    pub average_length: f64,
    pub segments: usize,
    pub bytes: u64,
    pub stores_text: bool,
    /// Documents that have a vector.
    pub vectors: u64,
    pub vector_model: Option<String>,
    pub analyzer: &'static str,
    pub stop_words: usize,
    pub format_version: u32,
}

impl Index {
    /// Opens the index in `folder`.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Self::open_shards(&[folder])
    }

    /// Opens indexes that were built apart. They rank exactly as one index of all their documents would.
    pub fn open_shards(folders: &[impl AsRef<Path>]) -> Result<Self> {
        Ok(Self {
            reader: IndexReader::open(folders)?,
            sharded: folders.len() > 1,
            #[cfg(feature = "neural")]
            graphs: Default::default(),
        })
    }

    /// The best documents for a query, by score and then by id.
    pub fn search(&self, query: &Query) -> Result<Vec<Hit>> {
        self.top(query, &self.weights(query)?, query.k)
    }

    /// Searches on `threads` threads, and returns the hits in the order of `queries`.
    pub fn search_all(&self, queries: &[Query], threads: usize) -> Result<Vec<Vec<Hit>>> {
        crate::batch::map(queries, threads, |query| self.search(query))
    }

    /// What each term adds to the score of each of a query's `hits`.
    pub fn explain(&self, query: &Query, hits: &[Hit]) -> Result<Vec<Vec<TermScore>>> {
        let addresses: Vec<_> = hits.iter().map(|hit| hit.address).collect();
        Ok(self.request(query, &self.weights(query)?, 0).explain(&addresses)?)
    }

    /// The stored fields of a hit from this index.
    pub fn record(&self, hit: &Hit) -> Result<Record> {
        Ok(self.reader.record(hit.address)?)
    }

    /// The stored fields of the document with this id, if there is one.
    pub fn document(&self, id: &str) -> Result<Option<Record>> {
        Ok(self.reader.find(id)?.map(|address| self.reader.record(address)).transpose()?)
    }

    /// The analyzer of the index and its queries.
    pub fn analyzer(&self) -> &Analyzer {
        self.reader.analyzer()
    }

    /// How often each term is in `text`.
    pub fn term_counts(&self, text: &str) -> BTreeMap<String, u32> {
        let mut counts = BTreeMap::new();
        self.analyzer().for_each_term(text, |term, _| *counts.entry(term.into()).or_default() += 1);
        counts
    }

    /// In how many documents, and how often in all, an analysed term occurs.
    pub fn term_statistics(&self, term: &str) -> Result<(u64, u64)> {
        let (mut documents, mut occurrences) = (0, 0);
        for segment in self.reader.segments() {
            for postings in segment.postings(&[term])?.into_iter().flatten() {
                documents += postings.all.len() as u64;
                postings.for_each(|_, tf| occurrences += u64::from(tf))?;
            }
        }
        Ok((documents, occurrences))
    }

    /// Counts and sizes.
    pub fn info(&self) -> Result<Info> {
        let (reader, totals) = (&self.reader, self.totals());
        let model =
            reader.vectors().iter().find_map(|shard| serde_json::from_str::<serde_json::Value>(shard.model()?).ok());
        Ok(Info {
            documents: reader.documents(),
            empty_documents: reader.documents().saturating_sub(totals.documents),
            terms: totals.terms,
            distinct_terms: reader.distinct_terms()?,
            postings: reader.segments().iter().fold(0, |sum, segment| segment.posting_count().saturating_add(sum)),
            average_length: if totals.documents == 0 { 0.0 } else { totals.average_length() },
            segments: reader.segments().len(),
            bytes: reader.bytes(),
            stores_text: reader.stores_text(),
            vectors: reader.vectors().iter().map(|shard| shard.embedded()).sum(),
            vector_model: model.and_then(|model| Some(model["name"].as_str()?.into())),
            analyzer: self.analyzer().name(),
            stop_words: self.analyzer().stop_words().len(),
            format_version: FORMAT_VERSION,
        })
    }

    /// Checks every checksum, and that shards share no id.
    pub fn verify(&self) -> Result<()> {
        self.reader.verify()?;
        if self.sharded {
            self.reader.check_ids(1 << 30)?;
        }
        Ok(())
    }

    /// The layer underneath.
    pub fn reader(&self) -> &IndexReader {
        &self.reader
    }

    pub(crate) fn statistics<'a>(&'a self, query: &'a Query) -> &'a dyn Statistics {
        query.statistics.as_deref().map_or(&self.reader as &dyn Statistics, |whole| whole)
    }

    pub(crate) fn top(&self, query: &Query, weights: &WeightedQuery, k: usize) -> Result<Vec<Hit>> {
        let spare = usize::from(query.excluded.is_some() && k != daresay_scorer::MOST_HITS);
        let mut hits = self.request(query, weights, k.saturating_add(spare)).search()?;
        hits.retain(|hit| Some(&hit.id) != query.excluded.as_ref());
        hits.truncate(k);
        self.check_distinct(&hits).map(|()| hits)
    }

    /// Comparing all the shards' ids would take seconds at every start, so only hits are compared.
    pub(crate) fn check_distinct(&self, hits: &[Hit]) -> Result<()> {
        let mut seen = HashSet::new();
        match hits.iter().filter(|_| self.sharded).find(|hit| !seen.insert(&hit.id)) {
            Some(hit) => Err(Error::DuplicateId {
                id: hit.id.clone(),
                first: "in one shard".into(),
                second: "in another".into(),
            }),
            None => Ok(()),
        }
    }

    fn request<'a>(&'a self, query: &'a Query, weights: &'a WeightedQuery, k: usize) -> Request<'a> {
        let statistics = query.statistics.is_some().then(|| self.statistics(query));
        Request {
            bm25: query.settings.bm25(),
            statistics,
            threads: query.threads,
            ..Request::new(&self.reader, weights, k)
        }
    }
}

impl Statistics for Index {
    fn totals(&self) -> Totals {
        self.reader.totals()
    }

    fn document_frequencies(&self, terms: &[&str]) -> Result<Vec<u64>, daresay_stats::Error> {
        self.reader.document_frequencies(terms)
    }
}

/// A record as a JSON object: `id`, then its fields, with values that were not strings as they were written.
pub fn record_json(record: &Record) -> String {
    let string = |text: &str| serde_json::Value::from(text).to_string();
    // A record may have a field of its own called `id`, beside the one that identifies it.
    let mut id_name = String::from("id");
    while record.get(&id_name).is_some() {
        id_name.insert(0, '_');
    }
    let mut json = format!("{{\"{id_name}\":{}", string(&record.id));
    for field in &record.fields {
        let value = if field.role == Role::Json { field.value.replace('\n', " ") } else { string(&field.value) };
        json += &format!(",{}:{value}", string(&field.name));
    }
    json + "}"
}
