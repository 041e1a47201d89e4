use crate::failure::Result;
use daresay::{BuildOptions, Index, Mode};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// Indexes to join into --index; with none, its own segments are joined
    #[arg(value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// The index to write; it may be one of the sources
    #[arg(long, value_name = "DIR")]
    index: PathBuf,
    /// The bound on the merge's memory
    #[arg(long, value_name = "SIZE", default_value = "2G", value_parser = crate::flags::parse_memory)]
    memory: usize,
    /// Replace an index there that is not among the sources
    #[arg(long, conflicts_with = "append")]
    overwrite: bool,
    /// Add the sources to the index that is there
    #[arg(long)]
    append: bool,
}

impl Flags {
    pub fn run(mut self) -> Result {
        if self.sources.is_empty() || self.append {
            self.sources.insert(0, self.index.clone());
        }
        let mode = if self.overwrite { Mode::Overwrite } else { Mode::Create };
        daresay::merge(&self.sources, &self.index, &BuildOptions { mode, memory: self.memory, ..Default::default() })?;
        let index = Index::open(&self.index)?;
        crate::say(&format!(
            "merged {}; segments: {}",
            crate::counted(index.reader().documents(), "documents"),
            index.reader().segments().len()
        ));
        Ok(())
    }
}
