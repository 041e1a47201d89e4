use crate::{Expansion, Method, Settings, Snapshot};
use daresay_formats::topics::Ask;
use std::sync::Arc;

/// What to search for, and how. With no source of feedback it is plain BM25.
#[derive(Clone, Debug)]
#[must_use]
pub struct Query {
    pub(crate) ask: Ask,
    pub(crate) hypothetical: Option<Vec<String>>,
    pub(crate) prf: bool,
    pub(crate) retrieved: Option<Vec<(String, f64)>>,
    pub(crate) k: usize,
    pub(crate) settings: Settings,
    pub(crate) excluded: Option<String>,
    pub(crate) threads: usize,
    pub(crate) statistics: Option<Arc<Snapshot>>,
}

impl From<Ask> for Query {
    fn from(ask: Ask) -> Self {
        let settings = Settings::default();
        Self {
            ask,
            hypothetical: None,
            prf: false,
            retrieved: None,
            k: 10,
            settings,
            excluded: None,
            threads: 1,
            statistics: None,
        }
    }
}

impl Query {
    /// Words, which the index's analyzer turns into terms.
    pub fn new(text: impl Into<String>) -> Self {
        Ask::Text(text.into()).into()
    }

    /// Terms as the index holds them, with weights.
    pub fn weighted<S: Into<String>>(weights: impl IntoIterator<Item = (S, f64)>) -> Self {
        Ask::Weights(weights.into_iter().map(|(term, weight)| (term.into(), weight)).collect()).into()
    }

    /// Expands the query from passages that would answer it.
    pub fn hypothetical<S: Into<String>>(self, documents: impl IntoIterator<Item = S>) -> Self {
        Self { hypothetical: Some(documents.into_iter().map(Into::into).collect()), ..self }
    }

    /// Expands the query from its own top hits (pseudo-relevance feedback). This needs stored text.
    pub fn prf(self, prf: bool) -> Self {
        Self { prf, ..self }
    }

    /// Like [`Query::prf`], with the texts and scores of a first search that was run elsewhere, as over shards.
    pub fn retrieved(self, documents: Vec<(String, f64)>) -> Self {
        Self { prf: true, retrieved: Some(documents), ..self }
    }

    /// Asks for `k` hits; the default is 10.
    pub fn top(self, k: usize) -> Self {
        Self { k, ..self }
    }

    /// Sets every parameter, the feedback method included.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Chooses the feedback method.
    pub fn feedback(mut self, method: Method) -> Self {
        self.settings.feedback = Some(method);
        self
    }

    /// Leaves out the document with this id, from the hits and from feedback.
    pub fn excluding(self, id: impl Into<String>) -> Self {
        Self { excluded: Some(id.into()), ..self }
    }

    /// Spreads this one query over several threads, which pays on millions of documents.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Uses the statistics of a whole collection, of which the index is one shard.
    pub fn statistics(self, whole: impl Into<Arc<Snapshot>>) -> Self {
        Self { statistics: Some(whole.into()), ..self }
    }

    /// The same search with its feedback done, from what [`Index::expand`](crate::Index::expand) gave for it.
    pub fn expanded(&self, expansion: &Expansion) -> Self {
        let Self { k, settings, threads, .. } = *self;
        let (excluded, statistics) = (self.excluded.clone(), self.statistics.clone());
        Self { k, settings, excluded, threads, statistics, ..Self::weighted(expansion.weights()) }
    }

    /// The words, unless the query is weighted terms.
    pub fn text(&self) -> Option<&str> {
        match &self.ask {
            Ask::Text(text) => Some(text),
            Ask::Weights(_) => None,
        }
    }

    pub(crate) fn words(&self) -> crate::Result<&str> {
        self.text().ok_or_else(|| {
            crate::Error::Invalid("a weighted query is searched as it is; feedback and models need words".into())
        })
    }

    /// The hypothetical documents that feedback will use.
    pub fn documents(&self) -> &[String] {
        let all = self.hypothetical.as_deref().unwrap_or_default();
        &all[..all.len().min(self.settings.fb_docs.unwrap_or(usize::MAX))]
    }

    pub(crate) fn checked_documents(&self) -> crate::Result<&[String]> {
        if self.hypothetical.is_some() && self.documents().iter().all(|document| document.trim().is_empty()) {
            let text = self.words()?;
            return Err(crate::Error::Invalid(format!(
                "the hypothetical documents for {text:?} are empty; give some, or search without"
            )));
        }
        Ok(self.documents())
    }

    /// The feedback method that will be used, if there is a source of feedback.
    pub fn method(&self) -> Option<Method> {
        let usual = if self.hypothetical.is_some() { Some(Method::Rocchio) } else { self.prf.then_some(Method::Rm3) };
        usual.map(|usual| self.settings.feedback.unwrap_or(usual))
    }
}
