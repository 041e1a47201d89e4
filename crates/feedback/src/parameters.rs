use crate::Error;
use serde::{Deserialize, Serialize};
use std::fmt;

/// How feedback documents become a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Method {
    /// The query, plus the documents' mean vector.
    Rocchio,
    /// The query, mixed with a relevance model of the documents.
    Rm3,
    /// The mean of the query's and the documents' vectors.
    Average,
    /// The text of the documents and the query.
    Concat,
    /// The query five times, and the first document.
    Query2Doc,
    /// The query, repeated in proportion to the documents' length, and the documents.
    Mugi,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 6] = [Self::Rocchio, Self::Rm3, Self::Average, Self::Concat, Self::Query2Doc, Self::Mugi];

    /// Whether it filters the documents' terms and keeps the best, where the others take them all.
    pub fn picks_terms(self) -> bool {
        matches!(self, Self::Rocchio | Self::Rm3 | Self::Average)
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        ["rocchio", "rm3", "average", "concat", "query2doc", "mugi"][self as usize]
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl std::str::FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let unknown =
            || format!("there is no feedback method {name:?}; choose one of: {}", Self::ALL.map(Self::name).join(", "));
        Self::ALL
            .into_iter()
            .find(|method| method.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::Invalid(unknown()))
    }
}

impl TryFrom<String> for Method {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}

/// The methods' parameters. The defaults are the paper's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameters {
    /// How many feedback terms are kept.
    pub terms: usize,
    /// A term in more than this share of the documents is not a feedback term.
    pub max_df: f64,
    /// Rocchio's weight for the query.
    pub alpha: f64,
    /// Rocchio's weight for the feedback.
    pub beta: f64,
    /// RM3's share for the query.
    pub lambda: f64,
    /// MuGI's divisor for the query's repeats.
    pub phi: f64,
    /// BM25's k1, with which RM3 scores a hypothetical document.
    pub k1: f64,
    /// BM25's b, likewise.
    pub b: f64,
}

impl Default for Parameters {
    fn default() -> Self {
        Self { terms: 128, max_df: 0.1, alpha: 1.0, beta: 0.75, lambda: 0.5, phi: 5.0, k1: 0.9, b: 0.4 }
    }
}

impl Parameters {
    /// Fails if one is out of range.
    pub fn check(&self) -> Result<(), Error> {
        let ranges = [
            ("max-df", self.max_df, 0.0..=1.0),
            ("alpha", self.alpha, 0.0..=1e6),
            ("beta", self.beta, 0.0..=1e6),
            ("lambda", self.lambda, 0.0..=1.0),
            ("phi", self.phi, 1e-6..=1e6),
        ];
        match ranges.into_iter().find(|(_, value, range)| !range.contains(value)) {
            Some((name, value, range)) => Err(Error::Invalid(format!(
                "{name} is {value}; make it a number from {} to {}",
                range.start(),
                range.end()
            ))),
            None => Ok(()),
        }
    }
}
