use crate::failure::{Result, usage};
use crate::flags::{ModelFlags, generate_for};
use crate::{counted, note, say};
use daresay::formats::{Output, hypothetical, qrels};
use daresay::topics;
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// A file of queries
    #[arg(long, value_name = "FILE")]
    topics: PathBuf,
    /// Keep to the topics that this file judges
    #[arg(long, value_name = "FILE")]
    qrels: Option<PathBuf>,
    /// The file to write, for `search --hypothetical`
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    model: ModelFlags,
}

impl Flags {
    pub fn run(self) -> Result {
        let Some(options) = self.model.options() else {
            return usage("name a model: --llm local, or --llm MODEL --endpoint URL");
        };
        let topics =
            topics::load(&self.topics, self.qrels.map(|path| qrels::read(&path, &note)).transpose()?.as_ref(), &note)?;
        // Tried before the model is paid, and made after, so that a killed job leaves no stray file.
        drop(Output::create(
            Some(self.output.as_path()).filter(|path| !path.exists() || path.is_file() || path.is_dir()),
        )?);
        let (finished, outcome) = generate_for(&options.generator(None)?, topics)?;
        let mut output = Output::create(Some(&self.output))?;
        for (topic, documents) in &finished {
            let query = topics::text(topic)?;
            output.write(|out| hypothetical::write(out, &topic.id, query, documents))?;
        }
        output.finish()?;
        say(&format!("{} has the documents of {}", self.output.display(), counted(finished.len() as u64, "topics")));
        outcome
    }
}
