use super::hits::{Format, Presenter};
use crate::failure::{Result, usage};
use crate::flags::{Job, NeuralFlags, QueryFlags, ThreadFlags};
use crate::{note, progress};
use daresay::formats::{self, Output};
use daresay::neural::Retriever;
use daresay::{BuildOptions, Hit, Index, Query, Reading, batch, topics};
use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;

const NEURAL_GROUP: usize = 256;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The index's folder; give several to search shards as one collection
    #[arg(long, value_name = "DIR", required_unless_present = "collection")]
    index: Vec<PathBuf>,
    /// Index this collection for this search alone, in place of --index
    #[arg(long, value_name = "INPUT", conflicts_with = "index")]
    collection: Vec<PathBuf>,
    /// Hits a query [default: 10 for one query, 1000 for topics]
    #[arg(short, value_name = "N")]
    k: Option<NonZeroUsize>,
    /// Write to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: table for one query, trec for topics]
    #[arg(long)]
    format: Option<Format>,
    /// Show each hit's score, term by term
    #[arg(long)]
    explain: bool,
    /// Show the hypothetical documents and the chosen terms
    #[arg(long)]
    show_feedback: bool,
    /// bm25, dense or hybrid
    #[arg(long, default_value = "bm25")]
    retriever: Retriever,
    #[command(flatten)]
    threads: ThreadFlags,
    #[command(flatten)]
    queries: QueryFlags,
    #[command(flatten)]
    neural: NeuralFlags,
}

impl Flags {
    pub fn run(self) -> Result {
        let (single, threads) = (self.queries.is_single(), self.threads.count());
        let format = self.format.unwrap_or(if single { Format::Table } else { Format::Trec });
        if format == Format::Trec && (self.explain || self.show_feedback) {
            return usage(
                "a TREC run has no room for --explain or --show-feedback; add --format table or --format json",
            );
        }
        let (index, _scratch) = self.open()?;
        let pipeline = self.neural.pipeline(&index, self.retriever)?;
        if self.explain && !pipeline.is_lexical() {
            return usage("--explain is for BM25 scores; leave out --retriever and --rerank");
        }
        let mut output = Output::create(self.output.as_deref())?;
        let Job { queries, outcome } = self.queries.job(&index)?;
        let k = self.k.map_or(if single { 10 } else { 1000 }, usize::from);
        let complete = |(id, query): (String, Query)| (id, query.top(k).threads(if single { threads } else { 1 }));
        let queries: Vec<_> = queries.into_iter().map(complete).collect();

        let bold = self.output.is_none() && std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let presenter = Presenter {
            index: &index,
            format,
            explain: self.explain,
            show_feedback: self.show_feedback,
            bold,
            headings: !single,
        };
        let mut without_hits = Vec::new();
        let bar = progress::counter("queries");
        // Vectors are read once for a whole group. A lexical search streams instead, and so keeps every thread busy.
        for group in queries.chunks(if pipeline.is_lexical() { queries.len().max(1) } else { NEURAL_GROUP }) {
            let mut found = vec![None; group.len()];
            if !pipeline.is_lexical() {
                bar.set_length(queries.len() as u64);
                let group: Vec<Query> = group.iter().map(|(_, query)| query.clone()).collect();
                found = pipeline.search_all(&index, &group, threads)?.into_iter().map(Some).collect();
                bar.inc(group.len() as u64);
            }
            let present = |((id, query), found): &(&(String, Query), Option<Vec<Hit>>)| {
                presenter.present(id, query, found.as_deref())
            };
            batch::for_each(
                &group.iter().zip(found).collect::<Vec<_>>(),
                threads,
                present,
                |((id, _), _), (no_hits, text)| {
                    without_hits.extend(no_hits.then(|| id.clone()));
                    Ok(output.write(|out| out.write_all(&text))?)
                },
            )?;
        }
        bar.finish_and_clear();
        output.finish()?;
        if !without_hits.is_empty() {
            let which = if single { "the query".into() } else { format!("the topics {}", topics::list(&without_hits)) };
            note(format!("no hits for {which}: every word is a stop word, has no weight, or is not in the index"));
        }
        outcome
    }

    /// The index, and the folder to remove afterwards if it was built for this search.
    fn open(&self) -> Result<(Index, Option<tempfile::TempDir>)> {
        if self.collection.is_empty() {
            return Ok((Index::open_shards(&self.index)?, None));
        }
        let scratch = tempfile::tempdir().map_err(formats::Error::io("a temporary folder"))?;
        let options = BuildOptions { threads: self.threads.count(), ..Default::default() };
        progress::build(&self.collection, scratch.path(), options, &Reading::default())?;
        Ok((Index::open(scratch.path())?, Some(scratch)))
    }
}
