//! Texts to vectors, the nearest vectors to a query, and a cross-encoder's scores.
//!
//! ```no_run
//! use daresay_neural::{Embedder, ModelChoice};
//!
//! let embedder = Embedder::open(&ModelChoice::new("sentence-transformers/all-MiniLM-L6-v2"))?;
//! let vectors = embedder.passages(&["Otters hold hands."])?;
//! # Ok::<(), daresay_neural::Error>(())
//! ```

mod approximate;
mod bert;
mod embedder;
pub mod exact;
pub mod npy;
mod ops;
mod reranker;
mod sentence;
mod served;

pub use approximate::Graph;
pub use embedder::{Embedder, ModelChoice, ModelRecord};
pub use reranker::Reranker;

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model or a vector index failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The server or the model hub failed.
    #[error(transparent)]
    Remote(#[from] daresay_remote::Error),
    /// The model cannot be loaded or run, or is not the index's.
    #[error("{0}")]
    Model(String),
    /// Vectors cannot be read or indexed.
    #[error("{0}")]
    Vectors(String),
}

impl From<candle_core::Error> for Error {
    fn from(error: candle_core::Error) -> Self {
        Self::Model(format!("the model cannot be run: {error}"))
    }
}

impl From<tokenizers::Error> for Error {
    fn from(error: tokenizers::Error) -> Self {
        Self::Model(format!("the model's tokenizer failed: {error}"))
    }
}
