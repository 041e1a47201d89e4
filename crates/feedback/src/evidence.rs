use crate::vector::Vector;
use crate::{Error, ExpandedTerm, Expansion, LeftOut, Method, Origin, Parameters, Reason, methods};
use daresay_analysis::Analyzer;
use daresay_stats::{Statistics, Totals};

/// A term this rare passes whatever the collection's size; otherwise none would under ten documents.
const ALWAYS_RARE: u64 = 5;

/// A feedback document.
#[derive(Clone, Copy, Debug)]
pub struct Document<'a> {
    text: &'a str,
    score: Option<f64>,
}

impl<'a> Document<'a> {
    /// One that a model wrote.
    pub fn hypothetical(text: &'a str) -> Self {
        Self { text, score: None }
    }

    /// One that a first search found with this score.
    pub fn retrieved(text: &'a str, score: f64) -> Self {
        Self { text, score: Some(score) }
    }
}

pub(crate) struct Counted {
    pub counts: Vector,
    pub characters: usize,
    /// Its first-pass score, if it was retrieved.
    pub score: Option<f64>,
}

/// A query and its feedback documents, analysed once, with the statistics of their terms.
pub struct Evidence {
    /// In byte order.
    pub(crate) terms: Vec<String>,
    pub(crate) dfs: Vec<u64>,
    pub(crate) totals: Totals,
    pub(crate) query: Counted,
    pub(crate) documents: Vec<Counted>,
}

impl Evidence {
    /// Analyses the texts, and asks `statistics` about all their terms in one batch.
    pub fn new<'a>(
        query: &str,
        documents: impl IntoIterator<Item = Document<'a>>,
        analyzer: &Analyzer,
        statistics: &dyn Statistics,
    ) -> Result<Self, Error> {
        let mut numbers: foldhash::HashMap<String, usize> =
            foldhash::HashMap::with_capacity_and_hasher(512, Default::default());
        let mut analyse = |Document { text, score }: Document| {
            let mut occurrences = Vec::with_capacity(text.len() / 6);
            analyzer.for_each_term(text, |term, _| {
                let next = numbers.len();
                occurrences
                    .push(numbers.get(term).copied().unwrap_or_else(|| *numbers.entry(term.into()).or_insert(next)));
            });
            (occurrences, text.chars().count(), score)
        };
        let query = analyse(Document::hypothetical(query));
        let documents: Vec<_> = documents.into_iter().map(analyse).collect();

        let mut sorted: Vec<(String, usize)> = numbers.into_iter().collect();
        sorted.sort_unstable();
        let mut ranks = vec![0; sorted.len()];
        sorted.iter().enumerate().for_each(|(rank, &(_, number))| ranks[number] = rank);
        let count = |(occurrences, characters, score): (Vec<usize>, _, _)| Counted {
            counts: Vector::counts(occurrences.into_iter().map(|number| ranks[number]).collect()),
            characters,
            score,
        };
        let terms: Vec<String> = sorted.into_iter().map(|(term, _)| term).collect();
        let dfs = statistics.document_frequencies(&terms.iter().map(String::as_str).collect::<Vec<_>>())?;
        let (query, documents) = (count(query), documents.into_iter().map(count).collect());
        Ok(Self { terms, dfs, totals: statistics.totals(), query, documents })
    }

    /// The weighted query that `method` makes.
    pub fn expand(&self, method: Method, parameters: &Parameters) -> Result<Expansion, Error> {
        parameters.check()?;
        Ok(methods::expand(self, method, parameters))
    }

    /// The documents' terms that `expansion`, made by `method` with `parameters`, does not have.
    pub fn left_out(&self, expansion: &Expansion, method: Method, parameters: &Parameters) -> Vec<LeftOut> {
        let kept: foldhash::HashSet<&str> = expansion.weights().map(|(term, _)| term).collect();
        let filters = method.picks_terms();
        let strict = method == Method::Rm3 && self.documents.iter().all(|document| document.score.is_some());
        let absent = (0..self.terms.len()).filter(|&term| !kept.contains(self.terms[term].as_str()));
        let explain = |term: usize| {
            let reason = self.objection(term, parameters, strict).filter(|_| filters).unwrap_or(Reason::BelowTheCut);
            LeftOut { term: self.terms[term].clone(), df: self.dfs[term], reason }
        };
        absent.map(explain).collect()
    }

    /// Why the filter drops a term, if it does.
    pub(crate) fn objection(&self, term: usize, parameters: &Parameters, alphanumeric_only: bool) -> Option<Reason> {
        let (text, df) = (&self.terms[term], self.dfs[term]);
        match text.chars().count() {
            ..2 => Some(Reason::TooShort),
            21.. => Some(Reason::TooLong),
            _ if df > ALWAYS_RARE && df as f64 / self.totals.documents as f64 > parameters.max_df => {
                Some(Reason::TooCommon)
            }
            _ if alphanumeric_only && !text.chars().all(char::is_alphanumeric) => Some(Reason::NotAlphanumeric),
            _ => None,
        }
    }

    /// `query_share` × `query` + `feedback_share` × `feedback`.
    pub(crate) fn expansion(
        &self,
        query_share: f64,
        query: &Vector,
        feedback_share: f64,
        feedback: &Vector,
    ) -> Expansion {
        let origin = |term| match (
            query_share > 0.0 && query.get(term).is_some(),
            feedback_share > 0.0 && feedback.get(term).is_some(),
        ) {
            (true, true) => Origin::Both,
            (true, false) => Origin::Query,
            (false, _) => Origin::Feedback,
        };
        let mut weights = Vector::sum(self.terms.len(), [(query_share, query), (feedback_share, feedback)]).0;
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        let describe = |(term, weight): (usize, f64)| ExpandedTerm {
            term: self.terms[term].clone(),
            weight,
            df: self.dfs[term],
            origin: origin(term),
        };
        Expansion { terms: weights.into_iter().map(describe).collect() }
    }
}
