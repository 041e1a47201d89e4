use crate::failure::Result;
use crate::flags::ThreadFlags;
use crate::{counted, progress, say};
use daresay::formats::collection::Schema;
use daresay::{Analyzer, BuildOptions, Mode, Reading};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// Files, folders or archives; `-` is standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The folder to build in
    #[arg(long, value_name = "DIR")]
    index: PathBuf,
    #[command(flatten)]
    threads: ThreadFlags,
    /// The bound on the build's memory
    #[arg(long, value_name = "SIZE", default_value = "2G", value_parser = crate::flags::parse_memory)]
    memory: usize,
    /// Store no records: smaller, but without snippets, `doc`, --prf, --rerank, or `embed` from text
    #[arg(long)]
    no_text: bool,
    /// Add to the index in the folder
    #[arg(long, conflicts_with = "overwrite")]
    append: bool,
    /// Replace the index in the folder
    #[arg(long)]
    overwrite: bool,
    /// List bad records and go on, instead of stopping
    #[arg(long)]
    skip_bad: bool,
    /// The field that holds the id
    #[arg(long, value_name = "NAME")]
    id_field: Option<String>,
    /// A field to index; give several to join them
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    text_field: Vec<String>,
    #[command(flatten)]
    analyzer: AnalyzerFlags,
}

#[derive(clap::Args)]
pub(super) struct AnalyzerFlags {
    /// english, english-unstemmed, whitespace, or a Snowball language such as french [default: english]
    #[arg(long, value_name = "NAME", value_parser = Analyzer::named)]
    analyzer: Option<Analyzer>,
    /// A file of stop words, in place of the analyzer's
    #[arg(long, value_name = "FILE")]
    stop_words: Option<PathBuf>,
}

impl AnalyzerFlags {
    pub fn chosen(self) -> Result<Option<Analyzer>> {
        let Some(path) = self.stop_words else { return Ok(self.analyzer) };
        Ok(Some(self.analyzer.unwrap_or_else(Analyzer::english).with_stop_words(daresay::formats::words::read(&path)?)))
    }
}

impl Flags {
    pub fn run(self) -> Result {
        let mode = match (self.append, self.overwrite) {
            (true, _) => Mode::Append,
            (_, true) => Mode::Overwrite,
            _ => Mode::Create,
        };
        let (analyzer, store_text) = (self.analyzer.chosen()?, self.no_text.then_some(false));
        let options = BuildOptions {
            mode,
            analyzer,
            store_text,
            threads: self.threads.count(),
            memory: self.memory,
            ..Default::default()
        };
        let schema = Schema { id_field: self.id_field, text_fields: self.text_field };
        let start = std::time::Instant::now();
        let built = progress::build(
            &self.inputs,
            &self.index,
            options,
            &Reading { schema, skip_bad: self.skip_bad, ..Default::default() },
        )?;
        let skipped = if self.skip_bad {
            format!(", and skipped {}", counted(built.skipped, "bad records"))
        } else {
            String::new()
        };
        say(&format!(
            "indexed {} in {:.1} s{skipped}",
            counted(built.documents, "documents"),
            start.elapsed().as_secs_f64()
        ));
        Ok(())
    }
}
