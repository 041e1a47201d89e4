//! Flags that several commands share.

mod model;
mod neural;
mod queries;
mod settings;
mod study;

pub(crate) use model::{ModelFlags, generate_for};
pub(crate) use neural::NeuralFlags;
pub(crate) use queries::{Job, QueryFlags};
pub(crate) use settings::SettingsFlags;
pub(crate) use study::StudyFlags;

use crate::failure::Result;
use daresay::{BuildOptions, Index};
use std::num::NonZeroUsize;
use std::path::PathBuf;

pub(crate) fn parse_memory(text: &str) -> daresay::Result<usize> {
    let memory = daresay::parse_size(text)?;
    BuildOptions { memory, ..Default::default() }.check()?;
    Ok(memory)
}

#[derive(clap::Args)]
pub(crate) struct IndexFlags {
    /// The index's folder; give several to use shards as one collection
    #[arg(long = "index", value_name = "DIR", required = true)]
    pub folders: Vec<PathBuf>,
}

impl IndexFlags {
    pub fn open(&self) -> Result<Index> {
        Ok(Index::open_shards(&self.folders)?)
    }
}

#[derive(clap::Args)]
pub(crate) struct ThreadFlags {
    /// Threads to use [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl ThreadFlags {
    pub fn count(&self) -> usize {
        self.threads.map_or_else(daresay::batch::all_threads, usize::from)
    }
}
