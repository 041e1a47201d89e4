//! Everything that writes an index.

mod duplicates;
mod flush;
mod import;
mod inverter;
mod merge;
mod run;
mod terms;
mod transaction;
mod vectors;
mod vocabulary;
mod workers;
mod writer;

pub(crate) use duplicates::check_ids;
pub use import::{TermSink, import};
pub use merge::merge;
pub use vectors::VectorWriter;
pub use writer::IndexWriter;

use crate::{Error, Result, segment, store};
use daresay_analysis::Analyzer;
use std::sync::Arc;

const LEAST_MEMORY: usize = 64 << 20;

/// What to do about an index that is already in the folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Refuse.
    #[default]
    Create,
    /// Add to it. There must be one.
    Append,
    /// Replace it, at the moment when the new one is whole.
    Overwrite,
}

/// What a build or merge is about to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Stage {
    Reading,
    WritingSegment,
    CheckingIds,
    Committing,
    CleaningUp,
}

/// How to build an index.
#[derive(Clone)]
pub struct BuildOptions {
    /// What to do about an existing index.
    pub mode: Mode,
    /// `None` is the existing index's when appending, and otherwise English.
    pub analyzer: Option<Analyzer>,
    /// Whether to store records. `None` is the existing index's choice when appending, and otherwise yes.
    pub store_text: Option<bool>,
    /// The number of threads that analyse text.
    pub threads: usize,
    /// The bound on the build's memory, in bytes.
    pub memory: usize,
    /// Ends a segment at this many documents, if memory has not ended it sooner.
    pub segment_documents: usize,
    /// Identifies the input. An interrupted build with the same fingerprint is continued.
    pub fingerprint: Option<String>,
    /// Told of each stage as it starts.
    pub on_stage: Arc<dyn Fn(Stage) + Send + Sync>,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            mode: Mode::Create,
            analyzer: None,
            store_text: None,
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            memory: 2 << 30,
            segment_documents: segment::MOST_DOCUMENTS,
            fingerprint: None,
            on_stage: Arc::new(|_| {}),
        }
    }
}

/// How the memory bound is shared out.
impl BuildOptions {
    /// The largest record, in bytes. One is held several times over on its way in.
    pub fn largest_record(&self) -> usize {
        (self.memory / 8).min(store::LARGEST_RECORD)
    }

    /// Fails if the memory is too little for any build.
    pub fn check(&self) -> Result<()> {
        if self.memory < LEAST_MEMORY {
            return Err(Error::Refused(format!(
                "a build needs at least {}M of memory; raise --memory",
                LEAST_MEMORY >> 20
            )));
        }
        Ok(())
    }

    /// Inverted text waiting to become a segment.
    fn run_bytes(&self) -> usize {
        (self.memory - LEAST_MEMORY / 3) / 100 * 45
    }

    fn workers(&self) -> usize {
        self.threads.clamp(1, self.memory / (16 << 20))
    }

    /// Text for one worker at a time. Text whose words are all different takes some 30 times its size.
    fn batch_bytes(&self) -> usize {
        (self.memory / self.workers() / 128).min(8 << 20)
    }

    /// The runs that one thread merges at a time, unless one term has more.
    fn range_bytes(&self) -> usize {
        self.batch_bytes() / 2
    }

    /// The runs that are being merged at once. They take up to 12 times their size meanwhile.
    fn flushing_bytes(&self) -> usize {
        self.memory / 96
    }

    /// The distinct terms that a worker may hold, at some 150 bytes each. Only a huge record comes near it.
    fn most_terms(&self) -> usize {
        self.memory / 256
    }

    /// The id table and the longest postings list are held whole, at up to 16 bytes a document.
    fn most_segment_documents(&self) -> usize {
        self.segment_documents.clamp(1, segment::MOST_DOCUMENTS.min(self.memory / 32))
    }
}
