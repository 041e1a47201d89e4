use super::index::AnalyzerFlags;
use crate::failure::Result;
use crate::flags::IndexFlags;
use crate::{counted, note, say};
use daresay::{BuildOptions, Index, Mode, ciff};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Export {
    #[command(flatten)]
    index: IndexFlags,
    /// The CIFF file to write; `-` is standard output
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
}

#[derive(clap::Args)]
#[command(mut_arg("analyzer", |flag| flag.required(true).help("The analyzer that made the file's terms; Anserini's is english")))]
pub(crate) struct Import {
    /// The CIFF file, which may be compressed
    file: PathBuf,
    /// The folder to build in
    #[arg(long, value_name = "DIR")]
    index: PathBuf,
    /// Replace the index in the folder
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    analyzer: AnalyzerFlags,
}

impl Export {
    pub fn run(self) -> Result {
        Ok(ciff::export(&self.index.open()?, &self.output)?)
    }
}

impl Import {
    pub fn run(self) -> Result {
        let mode = if self.overwrite { Mode::Overwrite } else { Mode::Create };
        let options = BuildOptions { mode, analyzer: self.analyzer.chosen()?, ..Default::default() };
        ciff::import(&self.file, &self.index, &options, &note)?;
        say(&format!("imported {}", counted(Index::open(&self.index)?.reader().documents(), "documents")));
        Ok(())
    }
}
