use super::{ModelFlags, SettingsFlags, generate_for};
use crate::failure::{Result, usage};
use crate::note;
use daresay::formats::hypothetical::Hypotheticals;
use daresay::formats::qrels;
use daresay::formats::topics::{Ask, Topic};
use daresay::{Index, Method, Query, topics};
use std::path::PathBuf;

/// What to search for, and where its feedback comes from.
#[derive(clap::Args)]
pub(crate) struct QueryFlags {
    /// One query
    #[arg(required_unless_present = "topics", conflicts_with = "topics")]
    query: Option<String>,
    /// A file of queries, as text or as weighted terms
    #[arg(long, value_name = "FILE")]
    topics: Option<PathBuf>,
    /// Keep to the topics that this file judges
    #[arg(long, value_name = "FILE", conflicts_with = "query")]
    qrels: Option<PathBuf>,
    /// Leave out the document whose id is the topic's (for ArguAna and Quora)
    #[arg(long, conflicts_with = "query")]
    remove_query: bool,
    /// Take feedback from the query's own top hits
    #[arg(long)]
    prf: bool,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    settings: SettingsFlags,
}

/// Where hypothetical documents come from.
#[derive(clap::Args)]
pub(crate) struct SourceFlags {
    /// Take feedback from the hypothetical documents in this file
    #[arg(long, value_name = "FILE", conflicts_with = "llm")]
    pub hypothetical: Option<PathBuf>,
    #[command(flatten)]
    pub model: ModelFlags,
}

/// The queries to run.
pub(crate) struct Job {
    /// Each with its topic's id.
    pub queries: Vec<(String, Query)>,
    /// To end with, once they have run.
    pub outcome: Result,
}

impl SourceFlags {
    pub fn is_given(&self) -> bool {
        self.hypothetical.is_some() || self.model.llm.is_some()
    }

    /// `by_text` finds a query in the file by its words, since it has no id.
    pub fn queries(&self, topics: Vec<Topic>, by_text: bool, method: Option<Method>) -> Result<Job> {
        if let Some(options) = self.model.options() {
            let (finished, outcome) = generate_for(&options.generator(method)?, topics)?;
            let queries = finished
                .into_iter()
                .map(|(topic, documents)| (topic.id, Query::from(topic.ask).hypothetical(documents)));
            return Ok(Job { queries: queries.collect(), outcome });
        }
        let file = self.hypothetical.as_ref().map(|path| Hypotheticals::read(path, &note)).transpose()?;
        let query = |topic: Topic| {
            let Some(file) = &file else { return Ok((topic.id, topic.ask.into())) };
            let text = topics::text(&topic)?;
            let documents = if by_text { file.for_query(text) } else { file.for_topic(&topic.id, text) }?;
            Ok((topic.id, Query::from(topic.ask).hypothetical(documents)))
        };
        Ok(Job { queries: topics.into_iter().map(query).collect::<Result<_>>()?, outcome: Ok(()) })
    }
}

impl QueryFlags {
    pub fn is_single(&self) -> bool {
        self.query.is_some()
    }

    /// Checks all that it can before a model is paid.
    pub fn job(&self, index: &Index) -> Result<Job> {
        let settings = self.settings.settings()?;
        if !self.prf && !self.source.is_given() {
            if self.settings.shapes_feedback() {
                return usage("feedback needs documents: give --hypothetical FILE, --llm MODEL or --prf");
            } else if settings.feedback.is_some() {
                note(
                    "this is plain BM25: the settings' feedback needs --hypothetical FILE, --llm MODEL or --prf".into(),
                );
            }
        }
        if self.prf {
            index.reader().require_text().map_err(daresay::Error::from)?;
        }
        let topics = match &self.topics {
            Some(path) => topics::load(
                path,
                self.qrels.as_ref().map(|path| qrels::read(path, &note)).transpose()?.as_ref(),
                &note,
            )?,
            None => vec![Topic { id: "1".into(), ask: Ask::Text(self.query.clone().unwrap_or_default()) }],
        };
        let Job { queries, outcome } = self.source.queries(topics, self.is_single(), settings.feedback)?;
        let complete = |(id, query): (String, Query)| {
            let query = query.prf(self.prf).settings(settings);
            let query = if self.remove_query { query.excluding(&id) } else { query };
            (id, query)
        };
        let queries: Vec<_> = queries.into_iter().map(complete).collect();
        if let Some(method) = queries.first().and_then(|(_, query)| query.method()) {
            self.settings.unused_by(method).for_each(|flag| note(format!("{method} does not use {flag}")));
        }
        Ok(Job { queries, outcome })
    }
}
